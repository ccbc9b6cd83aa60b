"""Trashed: the turns of Trash Can, with stops and thefts (rules T1 to T3)."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from tourney.errors import TourneyError
from tourney.games.contract import Option, View
from tourney.games.engine import MOST_SLOTS, Actions, CommonEvent
from tourney.games.events import EventType
from tourney.games.grid import events
from tourney.games.grid.core import NUMBERS
from tourney.games.grid.trash_can import TrashCan
from tourney.games.grid.view import Options, TrashedView


class Trashed(TrashCan):
    name: ClassVar[str] = "trashed"
    title: ClassVar[str] = "Trashed"
    view_type: ClassVar[type[View]] = TrashedView
    event_types: ClassVar[Sequence[EventType]] = events.OF_TRASHED
    sections: ClassVar[Sequence[str]] = ("The grid games", "Turns with a discard pile", "Trashed")
    default_slots: ClassVar[int] = MOST_SLOTS
    default_wins: ClassVar[int] = 3

    def __init__(self, players: int, deal: str, options: dict[str, int]) -> None:
        super().__init__(players, deal, options)
        self.wild = "wild"

    @classmethod
    def offered_options(cls, chosen: Mapping[str, int]) -> Sequence[Option]:
        return [
            *super().offered_options(chosen),
            Option("wilds", 4, 1, 12),
            Option("stops", 8, 0, 12),
            Option("trasheds", 4, 0, 12),
        ]

    @classmethod
    def settle_options(cls, chosen: Mapping[str, Any]) -> dict[str, int]:
        options = super().settle_options(chosen)
        total = options["wilds"] + options["stops"] + options["trasheds"]
        if total < 8:
            raise TourneyError(f"wilds, stops and trasheds must add up to at least 8, not {total}.")
        return options

    @classmethod
    def pack(cls, options: Options) -> dict[str, int]:
        specials = {"wild": options.wilds, "stop": options.stops, "trashed": options.trasheds}
        return dict.fromkeys(NUMBERS, 4) | specials

    @classmethod
    def all_actions(cls, players: int, options: Mapping[str, int]) -> Actions:
        thefts = [
            _theft(seat, number)
            for seat in range(players)
            for number in NUMBERS[: options["slots"]]
        ]
        return super().all_actions(players, options) + tuple(thefts)

    def step(self, action: str) -> None:
        if self.phase == "trash":
            _, victim, slot = action.split()
            self.on_trash(int(victim), int(slot))
            self.play_on()
        else:
            super().step(action)

    def deal_hand(self) -> None:
        self.face_down = [[] for _ in range(self.players)]  # gathered, so none stays
        super().deal_hand()
        self.discard = [self.deck.pop()]

    def next_leader(self) -> int:
        return 0

    def discard_event(self) -> CommonEvent:
        return events.STOPPED if self.held == "stop" else events.DISCARD  # T1

    def can_play(self, seat: int, card: str) -> bool:
        return bool(self._thefts(seat)) if card == "trashed" else super().can_play(seat, card)

    def play_held(self) -> bool:
        if self.held != "trashed":
            return super().play_held()
        self.ask(self.holder, "trash", self._thefts(self.holder))
        return True

    def _thefts(self, seat: int) -> tuple[str, ...]:
        """List each number that an opponent shows and whose slot is face down for `seat` (T2)."""
        mine, thefts = self.grids[seat], []
        for victim, grid in enumerate(self.grids):
            for own, shown, number in zip(mine, grid, NUMBERS):  # noqa: B905 - grids differ in size
                if own is None and shown == number:
                    thefts.append(_theft(victim, number))
        return tuple(thefts)

    def on_trash(self, victim: int, slot: int) -> None:
        """Take the number from an opponent's slot, and leave the trashed card there (T2)."""
        self.grids[victim][slot - 1] = "trashed"
        self.held = NUMBERS[slot - 1]
        self.note(events.TRASH, seat=self.holder, other=victim, slot=slot, card=self.held)


def _theft(victim: int, number: str) -> str:
    return f"trash {victim} {number}"
