"""The contract that every game keeps. It is never compiled, so it keeps its docstrings."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from random import Random
from types import ModuleType
from typing import Any, ClassVar, NamedTuple, Self

import msgspec

from tourney.errors import TourneyError, unknown
from tourney.games.events import Event, EventType, Note
from tourney.text import join_words


class Result(msgspec.Struct, frozen=True, gc=False):
    """How a game ended."""

    scores: tuple[int | float, ...]
    """Each seat's score. Only a payoff can be a fraction."""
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

    def sample(self, rng: Random) -> "Game":
        """Return a full game that agrees with this view, drawing all that is unseen from `rng`."""
        if not hasattr(rng, "getrandbits"):
            raise TypeError(f"sample takes a random.Random, such as self.rng, not {rng!r:.80}.")
        return _find_game(self).sample(self, rng).remember(self)

    def _repr_html_(self) -> str:
        return _notebook_html(self)


class Option(NamedTuple):
    """A setting of a game, which `--rule NAME=VALUE` changes.

    It takes values of the same kind as its default: a whole number, a fraction, true or false, or
    text. A number lies from `least` to `most`, and text has at most `most` characters.
    """

    name: str
    default: Any
    least: float = 0
    most: float = 1000

    def takes(self) -> str:
        """Describe the values that the option accepts."""
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return f"text of up to {self.most} characters"
        kind = "number" if isinstance(self.default, float) else "whole number"
        return f"a {kind} from {self.least} to {self.most}"

    def settle(self, value: Any) -> Any:
        """Return the value as a log holds it. Raises TourneyError for a wrong one."""
        kind = type(self.default)
        if kind is str and type(value) in (str, int, float) and len(str(value)) <= self.most:
            return str(value)  # `--rule` reads digits as a number
        if kind is bool and type(value) is bool:
            return value
        is_number = kind in (int, float) and type(value) in (int, kind)
        if is_number and self.least <= value <= self.most:
            return kind(value)
        raise TourneyError(f"The option {self.name} takes {self.takes()}, not {value!r:.80}.")


class Game(ABC):
    """A game in progress. `new_game` and `view.sample` make one.

    A bot may use `actor`, `players`, `legal`, `apply`, `view`, `copy`, `scores` and `ranks`. To
    add a game of your own, subclass `Rules`.
    """

    __slots__ = ()

    name: ClassVar[str]
    title: ClassVar[str]
    view_type: ClassVar[type[View]]
    event_types: ClassVar[Sequence[EventType]] = ()
    seats: ClassVar[Sequence[int]] = (2, 3, 4)  # the table sizes
    rules_version: ClassVar[int] = 1
    # What replays and `verify` cite.
    sections: ClassVar[Sequence[str]] = ()  # its headings in a rulebook that it shares
    phase_rules: ClassVar[Mapping[str, str]] = {}  # the rule that says what is legal in each phase
    scoring_rule: ClassVar[str] = ""
    scoresheet_key: ClassVar[str] = ""
    ranking_rule: ClassVar[str] = ""
    tie_breaks: ClassVar[Sequence[str]] = ()  # the words for each merit after the score

    players: int = 0
    """How many seats there are."""
    actor: int | None = None
    """The seat that decides now, which is not always whose turn it is. `None` when over."""
    deal: str
    options: dict[str, Any]
    phase: Any
    choices: tuple[str, ...]
    observer: Callable[[EventType, Note], object] | None
    """Told of each event as it happens. A copy has no observer."""

    def __init_subclass__(cls) -> None:
        with suppress(AttributeError, TypeError):  # a base class, or a mistake that is named later
            if "name" in vars(cls):
                _DEFINED[cls.name, cls.view_type] = cls

    # Playing

    @abstractmethod
    def legal(self) -> tuple[str, ...]:
        """Return the actor's actions in a stable order, or none if the game is over."""

    @abstractmethod
    def apply(self, action: str) -> None:
        """Take `action` for the actor, and run on to the next decision (A3).

        Raises IllegalAction, and changes nothing, if it is not one of `legal()`.
        """

    @abstractmethod
    def view(self, seat: int) -> Any:
        """Return what `seat` may know now."""

    @abstractmethod
    def copy(self) -> Self:
        """Return an independent game with the same past and the same chance to come."""

    @abstractmethod
    def scores(self) -> tuple[float, ...]:
        """Return each seat's score as the game stands."""

    @abstractmethod
    def ranks(self) -> tuple[int, ...]:
        """Return each seat's rank as the game stands: 1 plus the sides ahead of it (A6)."""

    @abstractmethod
    def result(self) -> Result:
        """Return the scores and the ranks together."""

    @abstractmethod
    def remember(self, view: View) -> Self:
        """Give a sampled game the recent past of the view that it came from."""

    # The rules

    @abstractmethod
    def merits(self) -> list[tuple[Any, ...]]:
        """Return each seat's score and then its tie-breaks. The greater tuple is ahead."""

    @classmethod
    @abstractmethod
    def sample(cls, view: Any, rng: Random) -> "Game":
        """Return a game that would give this view, drawing all that is unseen from `rng`."""

    @classmethod
    def can_sample(cls, options: Mapping[str, Any]) -> bool:
        """Return whether `view.sample` works. `search` and the list of mistakes need it."""
        return True

    @classmethod
    def payoff_bounds(cls, players: int, options: Mapping[str, Any]) -> Sequence[float] | None:
        """Return the least and the most that a seat can score, if the score is the aim (A9).

        `None` says that the aim is to finish ahead, by however little.
        """
        return None

    @classmethod
    def seats_by_side(cls, players: int, options: Mapping[str, Any]) -> Sequence[Sequence[int]]:
        """Return the seats of each team, as in `[(0, 2), (1, 3)]`, or none without teams (A10)."""
        return ()

    def points_by_source(self) -> dict[str, list[int]]:
        """Return each seat's points under a heading for each source of points."""
        return {}

    def scoresheet(self) -> dict[str, list[str]]:
        """Return `points_by_source` as the text that is shown at the end of a replay."""
        return {name: list(map(str, points)) for name, points in self.points_by_source().items()}

    @classmethod
    def all_actions(cls, players: int, options: Mapping[str, Any]) -> tuple[str, ...]:
        """Return every action that can ever be legal in a fixed order, or none if not declared."""
        return ()

    @classmethod
    def offered_options(cls, chosen: Mapping[str, Any]) -> Sequence[Option]:
        """Return the game's options. The range of one may depend on an earlier one in `chosen`."""
        return ()

    @classmethod
    def check_players(cls, players: object) -> None:
        """Raise TourneyError unless the game can be played by that many players."""
        if type(players) is not int or players not in cls.seats:
            sizes = join_words(cls.seats, "or")
            raise TourneyError(f"A table seats {sizes} players, not {players!r}.")

    @classmethod
    def settle_options(cls, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """Return every option's value, sorted by name. Raises TourneyError for a wrong one."""
        kinds = {option.name: type(option.default) for option in cls.offered_options({})}
        for name in chosen:
            if name not in kinds:
                raise unknown(f"option for {cls.name}", name, kinds)
        fitting = {name: value for name, value in chosen.items() if type(value) is kinds[name]}
        settled = {
            option.name: option.settle(chosen.get(option.name, option.default))
            for option in cls.offered_options(fitting)
        }
        return dict(sorted(settled.items()))

    @classmethod
    @cache
    def part(cls, name: str) -> ModuleType | None:
        """Import a module of the game's folder, such as `board`, or return None if it has none."""
        package = sys.modules[cls.__module__].__package__
        found = package and find_spec(f"{package}.{name}")
        return import_module(found.name) if found and found.origin else None

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def _repr_html_(self) -> str:
        return _notebook_html(self)

    def __repr__(self) -> str:
        return f"<{self.title} for {self.players}, {self.phase}, actor {self.actor}>"


# Also the games that are not installed, such as one that `check_game` is given.
_DEFINED: dict[tuple[str, type[View]], type[Game]] = {}


def _find_game(view: View) -> type[Game]:
    """Find the game of a view by its name, as several games may share one class of view."""
    if game := _DEFINED.get((view.game, type(view))):
        return game
    from tourney.games.registry import game_named

    return game_named(view.game)


def _notebook_html(thing: object) -> str:
    # The one call up the layers: Jupyter asks the object itself, and pages are drawn far above it.
    html: str = import_module("tourney.replay.board").board_html(thing)
    return html
