"""The contract that every game keeps."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from random import Random
from typing import Any, ClassVar, NamedTuple, Self

import msgspec

from tourney.errors import IllegalAction, TourneyError, unknown
from tourney.games.events import Event, Note, Sight
from tourney.text import listed

PLAYERS = (2, 3, 4)
MAX_SEATS = 8
_SIGHTS = [Sight(seat) for seat in range(max(PLAYERS))]


class Result(msgspec.Struct, frozen=True, gc=False):
    """How a game ended."""

    scores: tuple[int, ...]
    """Each seat's score."""
    ranks: tuple[int, ...]
    """Each seat's rank; 1 is best."""


class View(msgspec.Struct, frozen=True, gc=False):
    """All that one seat may know."""

    game: str
    """The name of the game."""
    seat: int
    """Your seat, from 0."""
    legal: tuple[str, ...]
    """The actions open to you, in a stable order; empty when the decision is not yours."""
    events: tuple[Event, ...]
    """What you saw since you were last asked."""
    result: Result | None
    """The scores and ranks, once the game is over."""

    @abstractmethod
    def sample(self, rng: Random) -> "Game":
        """A full game that agrees with this view, with all that is unseen drawn from `rng`."""


class Option(NamedTuple):
    name: str
    default: int
    least: int
    most: int


@dataclass(slots=True, eq=False, repr=False)
class Game:
    """A game in progress.

    `actor`, `legal`, `apply`, `view`, `copy`, `scores` and `ranks` are public. A subclass writes
    the abstract methods and `actions`, notes each step in `notes`, and ends each action with an
    `ask`.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    seats: ClassVar[tuple[int, ...]] = PLAYERS
    view_type: ClassVar[type[View]]
    actions: ClassVar[Mapping[str, tuple[Callable[[Any, Any], None], Any]]]
    """For each action there can be: the method that carries it out, and its argument."""
    sections: ClassVar[tuple[str, ...]]  # its headings in RULES.md
    phase_rules: ClassVar[Mapping[str, str]]  # the rule that says what is legal in each phase
    scoring_rule: ClassVar[str]
    scoresheet_key: ClassVar[str]
    ranking_rule: ClassVar[str]
    tie_breaks: ClassVar[tuple[str, ...]]  # the words for each merit after the score
    rules_version: ClassVar[int] = 1

    players: int
    deal: str
    options: Any
    actor: int | None = None
    """The seat that decides now, which is not always whose turn it is. `None` when over."""
    phase: Any = "over"
    choices: tuple[str, ...] = ()
    notes: list[Note | Event] = field(default_factory=list)
    last_asked: list[int] = field(default_factory=list)  # how many notes there were, for each seat

    def start(self) -> Self:
        """Deal, and run on to the first decision."""
        self.begin()
        while len(self.choices) == 1:
            self.step(self.choices[0])
        return self

    def legal(self) -> tuple[str, ...]:
        """The actor's actions, in a stable order. Empty when the game is over."""
        return self.choices

    def apply(self, action: str) -> None:
        """Take `action` for the actor, and run on to the next decision (A3).

        Raises IllegalAction, and changes nothing, if it is not one of `legal()`.
        """
        if self.actor is None or action not in self.choices:
            reason = (
                f"choose from {', '.join(self.choices)}" if self.choices else "the game is over"
            )
            raise IllegalAction(f"{action!r} is not legal: {reason}")
        self.last_asked[self.actor] = len(self.notes)
        actions = self.actions
        while True:  # `step`, spelt out: this is the engine's inner loop
            carry_out, value = actions[action]
            carry_out(self, value)
            if len(self.choices) != 1:
                return
            action = self.choices[0]

    @abstractmethod
    def view(self, seat: int) -> Any:
        """What `seat` may know now."""

    def copy(self) -> Self:
        """An independent game with the same past and the same chance to come."""
        game = type(self)(*_STATE_OF[type(self)](self))
        game.notes = self.notes[:]
        game.last_asked = self.last_asked[:]
        return game

    def scores(self) -> tuple[int, ...]:
        """Each seat's score as the game stands."""
        return tuple(merit[0] for merit in self.merits())

    def ranks(self) -> tuple[int, ...]:
        """Each seat's rank as the game stands: 1 plus the number of seats ahead of it (A6)."""
        return ranked(self.merits())

    @abstractmethod
    def begin(self) -> None:
        """Deal, and ask for the first action."""

    @abstractmethod
    def merits(self) -> list[tuple[int, ...]]:
        """For each seat its score and then its tie-breaks. The greater tuple is ahead."""

    @abstractmethod
    def scoresheet(self) -> dict[str, list[str]]:
        """Where the points came from: for each heading, a cell for each seat."""

    @classmethod
    def offered_options(cls, chosen: Mapping[str, int]) -> Sequence[Option]:
        """The game's options. The range of one may depend on what is `chosen` for an earlier."""
        return ()

    @classmethod
    def check_players(cls, players: object) -> None:
        if type(players) is not int or players not in cls.seats:
            raise TourneyError(f"A table seats {listed(cls.seats, 'or')} players, not {players!r}.")

    @classmethod
    def option_names(cls) -> list[str]:
        return [option.name for option in cls.offered_options({})]

    @classmethod
    def settle_options(cls, chosen: Mapping[str, Any]) -> dict[str, int]:
        """Every option's value, sorted by name. Raises TourneyError for a wrong one."""
        names = cls.option_names()
        for name in chosen:
            if name not in names:
                raise unknown(f"option for {cls.name}", name, names)
        whole = {name: value for name, value in chosen.items() if type(value) is int}
        settled = {}
        for name, default, least, most in cls.offered_options(whole):
            value = settled[name] = chosen.get(name, default)
            if type(value) is not int or not least <= value <= most:
                raise TourneyError(
                    f"The option {name} takes a whole number from {least} to {most}, not {value!r}."
                )
        return dict(sorted(settled.items()))

    def step(self, action: str) -> None:
        """Carry out one legal action, be it forced or chosen."""
        carry_out, value = self.actions[action]
        carry_out(self, value)

    def ask(self, seat: int | None, phase: str, choices: tuple[str, ...]) -> None:
        self.actor = seat
        self.phase = phase
        self.choices = choices

    def events(self, seat: int) -> tuple[Event, ...]:
        events: tuple[Event, ...] = ()
        seen = _SIGHTS[seat]
        for note in self.notes[self.last_asked[seat] :]:
            events += seen[note]
        return events

    def result(self) -> Result:
        return Result(self.scores(), self.ranks())

    def remember(self, view: View) -> Self:
        """Give a sampled game the recent past of the view that it came from."""
        self.notes = list(view.events)
        self.last_asked = [len(self.notes)] * self.players
        self.last_asked[view.seat] = 0
        return self

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __repr__(self) -> str:
        return f"<{self.title} for {self.players}, {self.phase}, actor {self.actor}>"


class _StateReaders(dict[type[Game], Callable[[Game], tuple[Any, ...]]]):
    def __missing__(self, kind: type[Game]) -> Callable[[Game], tuple[Any, ...]]:
        return self.setdefault(kind, attrgetter(*(item.name for item in fields(kind))))


_STATE_OF = _StateReaders()  # all of a game's fields in one call, for a quick copy


def ranked(merits: Sequence[Any]) -> tuple[int, ...]:
    return tuple([1 + sum([other > merit for other in merits]) for merit in merits])
