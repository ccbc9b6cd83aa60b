"""Trash Can: draw or take, play on, discard (rules C1 to C3)."""

from typing import ClassVar

from tourney.games.events import Step
from tourney.games.grid import steps
from tourney.games.grid.core import PLACINGS, GridGame
from tourney.games.grid.view import GridView, TrashCanView


class TrashCan(GridGame):
    __slots__ = ()
    name = "trash-can"
    title = "Trash Can"
    view_type: ClassVar[type[GridView]] = TrashCanView
    sections: ClassVar[tuple[str, ...]] = (
        "The grid games",
        "Turns with a discard pile",
        "Trash Can",
    )
    default_slots = 8

    def start_turn(self, seat: int) -> None:
        self.turn = self.holder = seat
        self.notes.append((steps.TURN, seat))
        can_take = self.discard and self.can_play(seat, self.discard[-1])
        self.ask(seat, "draw", ("draw", "take") if can_take else ("draw",))

    def on_take(self, _: None) -> None:
        self.held, self.discard = self.discard[-1], self.discard[:-1]
        self.notes.append((steps.TAKE, self.turn, self.held))
        self.play_on()

    def on_draw(self, _: None) -> None:
        if not self.deck:  # C2
            discards = sorted(self.discard[:-1], key=self.pack(self.setting).index)
            self.deck, self.discard = self.shuffles.shuffled(discards)[::-1], self.discard[-1:]
            self.reshuffled = True
            self.notes.append((steps.RESHUFFLE, len(self.deck)))
        self.held = self.deck.pop()
        self.notes.append((steps.DRAW, self.turn, self.held))
        self.play_on()

    actions = {"take": (on_take, None), "draw": (on_draw, None), **PLACINGS}

    def play_on(self) -> None:
        while not self.gone_out:
            if not self.can_play(self.turn, self.held):
                self.notes.append((self.discard_step(), self.turn, self.discard_held()))
                self.start_turn((self.turn + 1) % self.players)
                return
            if self.play_held():
                return
        self.end_hand()  # C3

    def discard_step(self) -> Step:
        return steps.DISCARD
