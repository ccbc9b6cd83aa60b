"""The bookkeeping that all games share: whose decision it is, and who has seen what.

`Game` documents its own methods. This class is compiled, along with the built-in games.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from operator import index
from typing import Any, Final, Self

from mypy_extensions import mypyc_attr

from tourney.errors import IllegalAction
from tourney.games.contract import Game, Result, View
from tourney.games.events import MAX_SEATS, Event, EventType, Note

Actions = tuple[str, ...]

MOST_SLOTS: Final = 10  # in a grid
_NO_NUMBER: Final = max(MAX_SEATS, MOST_SLOTS) + 1


class CommonEvent:
    """A type of event that is about a seat, and at most one other thing and a seat or slot.

    The built-in games make these most often. Few differ, so each is made once and then shared.
    """

    def __init__(
        self, rule: str, kind: str, story: str, seen: Any = "open", card: str | None = None
    ) -> None:
        self.type = EventType(rule, kind, story, seen, card)
        self.made: list[list[dict[object, Note]]] = [
            [{} for _ in range(_NO_NUMBER + 1)] for _ in range(MAX_SEATS)
        ]

    def make(self, seat: int, what: object, number: int) -> Note:
        """Build the note for these values."""
        given = ("seat", "card") if self.type.card else ("seat",)
        names = [name for name in self.type.fields if name not in given]
        values = [] if what is None else [what]
        if number != _NO_NUMBER:
            values.append(number)
        fields = dict(zip(names, values, strict=True))
        return self.type.note(seat=seat if "seat" in self.type.fields else None, **fields)


def collect_event_types(items: Iterable[object]) -> tuple[EventType, ...]:
    """Return the types of event among `items`, for a game's `event_types`."""
    kinds = [item.type if isinstance(item, CommonEvent) else item for item in items]
    return tuple([kind for kind in kinds if isinstance(kind, EventType)])


@mypyc_attr(allow_interpreted_subclasses=True)
class Engine(Game):
    """A game as a state machine. The rules write `begin` and `step`, which `ask` or `end`."""

    # So that `vars` holds only the rules' own state. Python is also slower past 29 items there.
    __slots__ = (
        "actor", "asked", "choices", "deal", "last_asked", "notes", "observer", "options", "phase",
        "players",
    )  # fmt: skip

    def __init__(self, players: int, deal: str, options: dict[str, Any]) -> None:
        self.players: int = players
        self.deal: str = deal
        self.options: dict[str, Any] = options
        self.actor: int | None = None
        self.asked: int = 0  # the latest actor, which unlike `actor` is always a seat
        self.phase: Any = "over"
        self.choices: Actions = ()
        self.observer: Callable[[EventType, Note], object] | None = None
        self.notes: list[Note] = []
        self.last_asked: list[int] = [0] * players  # how many notes there were, for each seat

    @abstractmethod
    def begin(self) -> None:
        """Deal, and `ask` for the first action."""

    @abstractmethod
    def step(self, action: str) -> None:
        """Carry out one legal action, forced or chosen. Then `ask` for the next, or `end`."""

    @abstractmethod
    def merits(self) -> list[tuple[int, ...]]: ...

    @abstractmethod
    def copy_state(self, original: Any) -> None:
        """Copy the cards, and all other state that the rules keep, from `original`."""

    def ask(self, seat: int, phase: str, actions: Actions) -> None:
        """Give `seat` the next decision, between these actions."""
        self.actor = self.asked = seat
        self.phase = phase
        self.choices = actions

    def end(self) -> None:
        """End the game."""
        self.actor, self.phase, self.choices = None, "over", ()

    def note(self, kind: EventType, **fields: Any) -> None:
        """Tell the seats of an event, with a value for each placeholder in its story."""
        self.notes.append(kind.note(**fields))
        if self.observer is not None:
            self.observer(kind, self.notes[-1])

    def announce(
        self, kind: CommonEvent, seat: int, what: object = None, number: int = _NO_NUMBER
    ) -> None:
        """Note a common event. The other values come in the order of the event's story."""
        made = kind.made[seat][number]
        note = made.get(what)
        if note is None:
            note = made[what] = kind.make(seat, what, number)
        self.notes.append(note)
        if self.observer is not None:
            self.observer(kind.type, note)

    def start(self) -> Self:
        """Deal, and run on to the first decision."""
        self.take_first_step()
        self.take_forced_steps()
        return self

    def legal(self) -> Actions:
        return self.choices

    def illegal_action(self, action: object) -> IllegalAction:
        """Return the error for an action that is not legal now."""
        reason = f"choose from {', '.join(self.choices)}" if self.choices else "the game is over"
        return IllegalAction(f"{action!r} is not legal: {reason}")

    def apply(self, action: Any) -> None:  # any type, so that a wrong one is an IllegalAction
        if action not in self.choices:
            raise self.illegal_action(action)
        self.last_asked[self.asked] = len(self.notes)
        self.step(action)
        while len(self.choices) == 1:  # the inner loop of every search, so it is spelt out
            self.step(self.choices[0])

    def take_first_step(self) -> None:
        """Deal, but leave the forced steps that follow to the caller."""
        self.begin()

    def take_one_step(self, action: str) -> None:
        """Take one action, but leave the forced steps that follow to the caller."""
        if len(self.choices) > 1:
            self.last_asked[self.asked] = len(self.notes)
        self.step(action)

    def take_forced_steps(self) -> None:
        """Take the only legal action until there is a choice or the game is over (A3)."""
        while len(self.choices) == 1:
            self.take_one_step(self.choices[0])

    def seat_number(self, seat: Any) -> int:
        """Return `seat` as a plain `int`. Raises TypeError or IndexError if it is no seat."""
        try:
            number = seat if type(seat) is int else index(seat)
        except TypeError:
            over = " Once a game is over, its actor is None." if seat is None else ""
            raise TypeError(f"A seat is a whole number, not {seat!r}.{over}") from None
        if not 0 <= number < self.players:
            raise IndexError(f"The seats are 0 to {self.players - 1}, not {number}.")
        return number

    def events(self, seat: int) -> tuple[Event, ...]:
        """Return the events that `seat` has seen since it was last asked."""
        notes, events = self.notes, []
        for at in range(self.last_asked[seat], len(notes)):
            event = notes[at][seat]
            if event is not None:
                events.append(event)
        return tuple(events)

    def result(self) -> Result:
        merits = self.merits()
        return Result(tuple([merit[0] for merit in merits]), rank_merits(merits))

    def scores(self) -> tuple[int, ...]:
        return tuple([merit[0] for merit in self.merits()])

    def ranks(self) -> tuple[int, ...]:
        return rank_merits(self.merits())

    def copy(self) -> Self:
        game = type(self)(self.players, self.deal, self.options)
        game.actor, game.asked = self.actor, self.asked
        game.phase, game.choices = self.phase, self.choices
        game.notes, game.last_asked = self.notes.copy(), self.last_asked.copy()
        game.copy_state(self)
        return game

    def remember(self, view: View) -> Self:
        seats = self.players
        self.notes = [tuple([event] * seats) for event in view.events]
        self.last_asked = [len(self.notes)] * seats
        self.last_asked[view.seat] = 0
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.players, self.deal, self.options), self.__getstate__()


def rank_merits(merits: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    """Return the rank of each merit: 1 plus the number of greater ones."""
    return tuple([1 + len([other for other in merits if other > merit]) for merit in merits])
