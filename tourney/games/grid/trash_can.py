"""Trash Can: draw or take, play on, discard (rules C1 to C3)."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Final

from tourney.games.contract import View
from tourney.games.engine import Actions, CommonEvent
from tourney.games.events import EventType
from tourney.games.grid import events
from tourney.games.grid.core import DRAW, GridGame, in_card_order
from tourney.games.grid.view import TrashCanView

_DRAW_OR_TAKE: Final[Actions] = ("draw", "take")


class TrashCan(GridGame):
    name: ClassVar[str] = "trash-can"
    title: ClassVar[str] = "Trash Can"
    view_type: ClassVar[type[View]] = TrashCanView
    event_types: ClassVar[Sequence[EventType]] = events.OF_TRASH_CAN
    sections: ClassVar[Sequence[str]] = ("The grid games", "Turns with a discard pile", "Trash Can")
    default_slots: ClassVar[int] = 8

    @classmethod
    def all_actions(cls, players: int, options: Mapping[str, int]) -> Actions:
        return _DRAW_OR_TAKE + super().all_actions(players, options)

    def step(self, action: str) -> None:
        if action == "take":
            self.on_take()
            self.play_on()
        else:
            super().step(action)

    def start_turn(self, seat: int) -> None:
        self.turn = self.holder = seat
        self.announce(events.TURN, seat)
        can_take = len(self.discard) > 0 and self.can_play(seat, self.discard[-1])
        self.ask(seat, "draw", _DRAW_OR_TAKE if can_take else DRAW)

    def on_take(self) -> None:
        """Take the top discard in hand."""
        self.held = self.discard.pop()
        self.announce(events.TAKE, self.turn, self.held)

    def on_draw(self) -> None:
        if not self.deck:  # C2
            discards = in_card_order(self.discard[:-1])
            self.deck, self.discard = self.shuffles.shuffled(discards)[::-1], self.discard[-1:]
            self.reshuffled = True
            self.note(events.RESHUFFLE, count=len(self.deck))
        self.held = self.deck.pop()
        self.announce(events.DRAW, self.turn, self.held)

    def play_on(self) -> None:
        while not self.gone_out:
            if not self.can_play(self.turn, self.held):
                self.announce(self.discard_event(), self.turn, self.discard_held())
                self.start_turn((self.turn + 1) % self.players)
                return
            if self.play_held():
                return
        self.end_hand()  # C3

    def discard_event(self) -> CommonEvent:
        """Return the event that tells of discarding the held card."""
        return events.DISCARD
