"""The events that the built-in games make most often."""

from collections.abc import Iterable
from typing import Any

from tourney.games.events import MAX_SEATS, EventType, Note


class CommonEvent:
    """A type of event that is about a seat and at most two other things.

    Few such events differ, so each is made once and then shared by all games.
    """

    def __init__(
        self, rule: str, kind: str, story: str, seen: Any = "open", card: str | None = None
    ) -> None:
        self.type = EventType(rule, kind, story, seen, card)
        self.made: list[dict[object, dict[object, Note]]] = [{} for _ in range(MAX_SEATS)]

    def make(self, seat: int, first: object, second: object) -> Note:
        given = ("seat", "card") if self.type.card else ("seat",)
        names = [name for name in self.type.fields if name not in given]
        values = [value for value in (first, second) if value is not None]
        fields = dict(zip(names, values, strict=True))
        note = self.type.note(seat=seat if "seat" in self.type.fields else None, **fields)
        self.made[seat].setdefault(first, {})[second] = note
        return note


def types_of(items: Iterable[object]) -> tuple[EventType, ...]:
    """The types of event among `items`, for a game's `event_types`."""
    kinds = [item.type if isinstance(item, CommonEvent) else item for item in items]
    return tuple([kind for kind in kinds if isinstance(kind, EventType)])
