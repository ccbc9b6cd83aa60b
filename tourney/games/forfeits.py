"""What a fault does to a game (rules A7 and A8)."""

import msgspec

from tourney.games.chance import Stream
from tourney.games.contract import Game, Result, View
from tourney.games.events import EventType
from tourney.games.scoring import scoring_of

FORFEIT = EventType("A7", "forfeit", "{seat} forfeits the game.")


class Forfeits:
    """The seats that have forfeited one game, and their stand-ins."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.stand_ins: dict[int, Stream] = {}

    def add(self, seat: int) -> None:
        """Its whole side forfeits."""
        for each in scoring_of(self.game).side_of(seat):
            self.stand_ins[each] = Stream(self.game.deal, f"stand-in/{each}")

    def end_the_game(self) -> bool:
        return sum(side[0] not in self.stand_ins for side in scoring_of(self.game).sides) < 2

    def stand_in_move(self, seat: int) -> str:
        legal = sorted(self.game.legal())
        return legal[self.stand_ins[seat].below(len(legal))]

    def last_view(self, seat: int, result: Result) -> View:
        """What a seat sees at the end, also of a game that a forfeit cut short."""
        view: View = self.game.view(seat)
        return msgspec.structs.replace(view, legal=(), result=result) if self.stand_ins else view

    def result(self) -> Result:
        """The game's own, with every forfeit tied last."""
        result, out = self.game.result(), self.stand_ins
        if not out:
            return result
        scoring, scores = scoring_of(self.game), result.scores
        if scoring.bounds:
            # With anything less for the last side left, a forfeit could cut a rival's winnings.
            least, most = scoring.bounds
            kept = (most,) * len(scores) if self.end_the_game() else scores
            scores = tuple(least if seat in out else score for seat, score in enumerate(kept))
        merits = [() if seat in out else (-rank,) for seat, rank in enumerate(result.ranks)]
        return Result(scores, scoring.ranks(merits))
