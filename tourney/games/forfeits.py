"""What a fault does to a game (rules A7 and A8)."""

import msgspec

from tourney.games.chance import Stream
from tourney.games.contract import Game, Result, View
from tourney.games.engine import ranked
from tourney.games.events import EventType

FORFEIT = EventType("A7", "forfeit", "{seat} forfeits the game.")


class Forfeits:
    """The seats that have forfeited one game, and their stand-ins."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.stand_ins: dict[int, Stream] = {}

    def add(self, seat: int) -> None:
        self.stand_ins[seat] = Stream(self.game.deal, f"stand-in/{seat}")

    def end_the_game(self) -> bool:
        return self.game.players - len(self.stand_ins) < 2

    def stand_in_move(self, seat: int) -> str:
        legal = sorted(self.game.legal())
        return legal[self.stand_ins[seat].below(len(legal))]

    def last_view(self, seat: int, result: Result) -> View:
        """What a seat sees at the end, also of a game that a forfeit cut short."""
        view: View = self.game.view(seat)
        return msgspec.structs.replace(view, legal=(), result=result) if self.stand_ins else view

    def result(self) -> Result:
        """The scores as they stand, and the ranks with every forfeit tied last."""
        merits = self.game.merits()
        standing = [() if seat in self.stand_ins else merit for seat, merit in enumerate(merits)]
        return Result(tuple(merit[0] for merit in merits), ranked(standing))
