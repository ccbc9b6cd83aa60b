"""TRASH: cards are passed on, and each hand is played out (rules H1 to H4)."""

from tourney.games.grid import steps
from tourney.games.grid.core import PLACINGS, GridGame
from tourney.games.grid.view import TrashView


class Trash(GridGame):
    __slots__ = ()
    name = "trash"
    title = "TRASH"
    view_type = TrashView
    sections = ("The grid games", "TRASH")

    def start_turn(self, seat: int) -> None:
        self.turn = self.holder = seat
        self.notes.append((steps.TRASH_TURN, seat))
        self.ask(seat, "draw", ("draw",))

    def on_draw(self, _: None) -> None:
        self.held = self.deck.pop()
        self.notes.append((steps.TRASH_DRAW, self.turn, self.held))
        self.play_on()

    actions = {"draw": (on_draw, None), **PLACINGS}

    def play_on(self) -> None:
        while (taker := self._taker()) is not None:
            if taker != self.holder:
                giver, self.holder = self.holder, taker
                self.notes.append((steps.PASS_ON, giver, self.held, taker))
            if self.play_held():
                return
        self.notes.append((steps.UNWANTED, self.discard_held(), self.holder))
        if self.gone_out:  # H4
            self.end_hand()
        else:
            self.start_turn((self.turn + 1) % self.players)  # H3

    def _taker(self) -> int | None:
        """H2: the first who is still in and can play the held card, from its holder clockwise."""
        for offset in range(self.players):
            seat = (self.holder + offset) % self.players
            if seat not in self.gone_out and self.can_play(seat, self.held):
                return seat
        return None
