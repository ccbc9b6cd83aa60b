"""What a fault does to a game (rules A7 to A9)."""

import msgspec

from tourney.games.chance import Stream
from tourney.games.contract import Game, Result, View
from tourney.games.events import EventType
from tourney.games.scoring import scoring_of

FORFEIT = EventType("A7", "forfeit", "{seat} forfeits the game.")

FORFEIT_RULE = 2
"""The version of what a forfeit does to a game of payoffs. Games of ranks are the same in both.

In version 1, which stored logs still follow, the game ends when one side is left, and pays that
side the most. In version 2, stand-ins play the game out.
"""


class Forfeits:
    """The seats that have forfeited one game, and their stand-ins."""

    def __init__(self, game: Game, rule: int = FORFEIT_RULE) -> None:
        self.game, self.rule = game, rule
        self.stand_ins: dict[int, Stream] = {}

    def add(self, seat: int) -> None:
        """Give a stand-in to the seat and to each of its partners."""
        for each in scoring_of(self.game).side_of(seat):
            self.stand_ins[each] = Stream(self.game.deal, f"stand-in/{each}")

    def is_game_over(self) -> bool:
        """Return whether the forfeits so far leave nothing to play for."""
        scoring = scoring_of(self.game)
        sides_left = sum(side[0] not in self.stand_ins for side in scoring.sides)
        # The last side has the first rank already, but it must still earn its payoff.
        return sides_left < (1 if scoring.bounds and self.rule > 1 else 2)

    def stand_in_move(self, seat: int) -> str:
        """Draw the stand-in's next action from the deal (A8)."""
        legal = sorted(self.game.legal())
        return legal[self.stand_ins[seat].below(len(legal))]

    def last_view(self, seat: int, result: Result) -> View:
        """Return what a seat sees at the end, also of a game that a forfeit cut short."""
        view: View = self.game.view(seat)
        return msgspec.structs.replace(view, legal=(), result=result) if self.stand_ins else view

    def result(self) -> Result:
        """Return the game's result, with each forfeited seat tied last and on the least payoff."""
        result, out = self.game.result(), self.stand_ins
        if not out:
            return result
        scoring, scores = scoring_of(self.game), result.scores
        if scoring.bounds:
            least, most = scoring.bounds
            if self.rule == 1 and self.is_game_over():
                scores = (most,) * len(scores)
            scores = tuple(least if seat in out else score for seat, score in enumerate(scores))
        merits = [() if seat in out else (-rank,) for seat, rank in enumerate(result.ranks)]
        return Result(scores, scoring.ranks(merits))
