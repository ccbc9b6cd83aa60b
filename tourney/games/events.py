"""What happens in a game, and how much of it each seat sees.

A game only notes each step, as a plain tuple `(step, *values)`. An `Event` is made from a note
when somebody looks, so a rollout makes none.
"""

from string import Formatter
from typing import Any, Literal

import msgspec


class Event(msgspec.Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True, gc=False):
    """One step of a game. A field is `None` where it does not apply, or is hidden from the seat."""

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


Seen = Literal["open", "secret", "private"]


class Step:
    """A kind of event. The placeholders of its `story` name the values that a note gives.

    The cards of a `secret` step are seen only by the seats involved. A `private` step is not seen
    at all by the others.
    """

    def __init__(
        self, rule: str, kind: str, story: str, seen: Seen = "open", card: str | None = None
    ) -> None:
        self.rule, self.kind, self.story, self.seen = rule, kind, story, seen
        self.card = card  # tells apart two plays under one rule
        self.fields = [name for _, name, _, _ in Formatter().parse(story) if name]
        _STEPS.append(self)


Note = tuple[Any, ...]
_MOST_REMEMBERED = 20_000
_STEPS: list[Step] = []


def story_for(event: Event) -> str:
    """The words for an event from a view, which does not carry its step."""
    alike = (step for step in _STEPS if (step.rule, step.kind) == (event.rule, event.kind))
    return next(step.story for step in alike if step.card in (None, event.card))


def event_of(note: Note, seat: int | None = None) -> Event | None:
    """The event as `seat` sees it, or whole if no seat is given."""
    step: Step = note[0]
    values = dict(zip(step.fields, note[1:], strict=True))
    if "cards" in values:
        values["count"] = len(values["cards"])
    if step.seen != "open" and seat is not None and seat not in _involved(values):
        if step.seen == "private":
            return None
        values.update(card=None, cards=None)
    return Event(step.kind, step.rule, **values)


def _involved(values: dict[str, Any]) -> tuple[int | None, ...]:
    return values.get("seat"), values.get("other")


class Sight(dict[Note | Event, tuple[Event, ...]]):
    """For each note, the event that a seat sees, if any. Few notes differ, so each is made once."""

    def __init__(self, seat: int) -> None:
        self.seat = seat

    def __missing__(self, note: Note | Event) -> tuple[Event, ...]:
        # A sampled game starts from the finished events of the view that it came from.
        event = note if isinstance(note, Event) else event_of(note, self.seat)
        if len(self) > _MOST_REMEMBERED:  # the hands that can be dealt are very many
            self.clear()
        seen = self[note] = (event,) if event else ()
        return seen
