"""Trashed: the turns of Trash Can, with stops and thefts (rules T1 to T3)."""

from collections.abc import Mapping, Sequence
from typing import Any

from tourney.errors import TourneyError
from tourney.games.contract import PLAYERS, Option
from tourney.games.events import Step
from tourney.games.grid import steps
from tourney.games.grid.core import with_slot
from tourney.games.grid.trash_can import TrashCan
from tourney.games.grid.view import Options, TrashedView


class Trashed(TrashCan):
    __slots__ = ()
    name = "trashed"
    title = "Trashed"
    view_type = TrashedView
    sections = ("The grid games", "Turns with a discard pile", "Trashed")
    wild = "wild"
    default_slots = 10
    default_wins = 3
    unfilled = frozenset([None, "trashed"])  # T3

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
    def pack(cls, options: Options) -> list[str]:
        return _NUMBERS + (
            ["wild"] * options.wilds + ["stop"] * options.stops + ["trashed"] * options.trasheds
        )

    def deal_hand(self) -> None:
        self.face_down = [()] * self.players  # gathered, so none stays
        super().deal_hand()
        self.discard = (self.deck.pop(),)

    def next_leader(self) -> int:
        return 0

    def discard_step(self) -> Step:
        return steps.STOPPED if self.held == "stop" else steps.DISCARD  # T1

    def can_play(self, seat: int, card: str) -> bool:
        return bool(self._thefts(seat)) if card == "trashed" else super().can_play(seat, card)

    def play_held(self) -> bool:
        if self.held != "trashed":
            return super().play_held()
        self.ask(self.holder, "trash", self._thefts(self.holder))
        return True

    def _thefts(self, seat: int) -> tuple[str, ...]:
        """T2: each number that an opponent shows and whose slot is face down for `seat`."""
        wanted = [slot for slot, card in enumerate(self.grids[seat], 1) if card is None]
        return tuple(
            f"trash {victim} {slot}"
            for victim, grid in enumerate(self.grids)
            for slot in wanted
            if slot <= len(grid) and grid[slot - 1] == str(slot)
        )

    def on_trash(self, target: tuple[int, int]) -> None:
        victim, slot = target
        self.grids[victim] = with_slot(self.grids[victim], slot, "trashed")
        self.held = str(slot)
        self.notes.append((steps.TRASH, self.holder, victim, slot, self.held))
        self.play_on()


Trashed.actions = {
    f"trash {seat} {slot}": (Trashed.on_trash, (seat, slot))
    for seat in range(max(PLAYERS))
    for slot in range(1, 11)
} | dict(TrashCan.actions)
_NUMBERS = [str(number) for number in range(1, 11) for _ in range(4)]
