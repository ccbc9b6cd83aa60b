"""What happens in a game, and how much of it each seat sees."""

from string import Formatter
from typing import Any, Literal

import msgspec

from tourney.errors import TourneyError, unknown


class Event(msgspec.Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True, gc=False):
    """Something that happened. A field is `None` where it does not apply, or is hidden."""

    kind: str
    """What happened: `roll`, `draw`, `place` and so on."""
    rule: str
    """The number of the rule behind it."""
    seat: int | None = None
    """Who did it, or to whom it happened."""
    other: int | None = None
    """The second seat involved, such as the victim of a theft."""
    card: str | None = None
    """The card involved."""
    cards: tuple[str, ...] | None = None
    """The cards dealt or drawn."""
    count: int | None = None
    """How many cards, or the number of the hand."""
    token: str | None = None
    """The token, or the face of the die."""
    slot: int | None = None
    """The slot of a grid, from 1."""


MAX_SEATS = 8
WHOLE = MAX_SEATS
Note = tuple[Event | None, ...]
"""One event as each seat sees it, if it does. At the index `WHOLE`, nothing is hidden."""

_MOST_REMEMBERED = 20_000  # for one type of event: the hands that can be dealt are very many
_PLACEHOLDERS = Event.__struct_fields__[2:]


class EventType:
    """One kind of thing that can happen in a game, under a rule, with a sentence that tells it.

    Each placeholder in `story` is a field of `Event`, such as `{seat}` or `{card}`. The game gives
    their values to `note`, in that order. The cards of a `secret` event are seen only by its
    `seat` and `other`. A `private` event is not seen at all by the other seats. `card` tells apart
    two types that have the same rule and kind.
    """

    __slots__ = ("card", "fields", "kind", "notes", "rule", "seen", "story")

    def __init__(
        self,
        rule: str,
        kind: str,
        story: str,
        seen: Literal["open", "secret", "private"] = "open",
        card: str | None = None,
    ) -> None:
        self.rule, self.kind, self.story, self.seen, self.card = rule, kind, story, seen, card
        self.fields = [name for _, name, _, _ in Formatter().parse(story) if name is not None]
        self.notes: dict[tuple[Any, ...], Note] = {}  # few events differ, so each is made once
        if seen not in ("open", "secret", "private"):
            raise TourneyError(f"The event {kind} must be open, secret or private, not {seen!r}.")
        for name in self.fields:
            if name not in _PLACEHOLDERS:
                raise unknown(f"placeholder in the story of the event {kind}", name, _PLACEHOLDERS)

    def new_note(self, values: tuple[Any, ...]) -> Note:
        if len(values) != len(self.fields):
            raise TourneyError(
                f"The event {self.kind} takes a value for each placeholder in {self.story!r},"
                f" but was given {values!r}."
            )
        fields = dict(zip(self.fields, values, strict=True))
        if "cards" in fields:
            fields["count"] = len(fields["cards"])
        whole = Event(self.kind, self.rule, **fields)
        to_others = {
            "open": whole,
            "secret": msgspec.structs.replace(whole, card=None, cards=None),
            "private": None,
        }[self.seen]
        note = [to_others] * MAX_SEATS + [whole]
        for seat in (whole.seat, whole.other):
            if seat is not None:
                note[seat] = whole
        if len(self.notes) > _MOST_REMEMBERED:
            self.notes.clear()
        return self.notes.setdefault(values, tuple(note))

    def matches(self, event: Event) -> bool:
        return (self.rule, self.kind) == (event.rule, event.kind) and self.card in (
            None,
            event.card,
        )
