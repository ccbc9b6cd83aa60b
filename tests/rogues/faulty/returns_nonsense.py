from tourney import Bot


class ReturnsNonsense(Bot):
    """Returns text that is no action, and cannot be encoded."""

    def act(self, view):
        return "[/bold]\x1b[2J\ud800"
