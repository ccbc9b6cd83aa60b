"""One game in the log."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

import msgspec

FORMAT = 1

FaultKind = Literal["crash", "illegal", "timeout", "memory", "benched"]
Number = Annotated[int, msgspec.Meta(ge=1, le=1 << 53)]
Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 53)]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]


class Fault(msgspec.Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """A seat's forfeit. `move` is how many moves came before it."""

    seat: Count
    kind: FaultKind
    move: Count


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """One game, with all that it takes to play it again."""

    format: int
    id: Number
    round: Number
    game: str
    rules: int
    options: Mapping[str, int]
    deal: str
    seats: tuple[Name, ...]
    moves: tuple[tuple[int, str], ...]
    scores: tuple[int, ...]
    ranks: tuple[int, ...]
    faults: tuple[Fault, ...]

    def fault_of(self, seat: int) -> Fault | None:
        return next((fault for fault in self.faults if fault.seat == seat), None)

    def winner(self) -> str | None:
        """The bot that came first alone, if one did."""
        return self.seats[self.ranks.index(1)] if self.ranks.count(1) == 1 else None


class Played(NamedTuple):
    """A game as its two lines in a run's files."""

    id: int
    record: bytes
    evidence: bytes


_encode = msgspec.json.Encoder().encode


def line_of(document: msgspec.Struct) -> bytes:
    """The one spelling in which a document is written, and which the digest covers."""
    return _encode(document) + b"\n"


def indented(document: object) -> bytes:
    return msgspec.json.format(_encode(document), indent=2) + b"\n"
