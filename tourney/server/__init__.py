"""`tourney serve`: a site at which entrants submit for themselves, and follow the ladder."""

from tourney.errors import TourneyError

NO_SUCH_PAGE = "There is no such page."
UNKNOWN_LINK = "This link is not known here. It may have been replaced. Ask the organiser."


class Refused(TourneyError):
    """A request that the site turns down, with its HTTP status. Its words are fit to be shown."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(status, reason)  # so that a worker can send it
        self.status, self.reason = status, reason
