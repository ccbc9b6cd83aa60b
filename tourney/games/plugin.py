"""The base class for a game that a plugin adds."""

import inspect
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from random import Random
from typing import Any, Self

import msgspec

from tourney.errors import TourneyError
from tourney.games.chance import Stream, random_deal
from tourney.games.declarations import blamed, mistake
from tourney.games.engine import Engine
from tourney.games.events import Event, EventType

_WANTED = {"card": "a string", "cards": "a list of strings", "token": "a string"}


class Rules(Engine):
    """Subclass this to add a game.

    Set `name`, `title`, `seats`, `view_type` and `event_types`, and write `begin`, `step`,
    `merits`, `view` and `sample`. Keep the game's state in attributes of your own.
    """

    def __init__(self, players: int, deal: str, options: dict[str, int]) -> None:
        if inspect.isabstract(type(self)):  # a compiled base class does not check this itself
            raise TypeError(f"{type(self).__name__} does not define all the methods of a game.")
        super().__init__(players, deal, options)

    # These are declared again here because a compiled class forgets which methods are abstract.

    @abstractmethod
    def begin(self) -> None:
        """Deal, and `ask` for the first action."""

    @abstractmethod
    def step(self, action: str) -> None:
        """Carry out one action for `self.actor`, and then `ask` for the next or `end`."""

    @abstractmethod
    def merits(self) -> list[tuple[int, ...]]:
        """For each seat, its score and then its tie-breaks. The greater tuple is ahead."""

    @abstractmethod
    def view(self, seat: int) -> Any:
        """What that seat may know, from `make_view`."""

    @classmethod
    @abstractmethod
    def sample(cls, view: Any, rng: Random) -> Self:
        """A game that would give this view, with all that is hidden drawn from `rng`."""

    @classmethod
    def imagined(cls, players: int, rng: Random, **options: int) -> Self:
        """For `sample` to fill in: a game with no cards yet, whose future chance is from `rng`."""
        return cls(players, random_deal(rng), cls.settle_options(options))

    def stream(self, label: str) -> Stream:
        """Chance that the deal fixes, with `shuffled(items)` and `below(n)`.

        The same label always gives the same stream, so keep it or use a new label each time.
        """
        return Stream(self.deal, label)

    def ask(self, seat: int, phase: str, actions: Sequence[str]) -> None:
        """Give `seat` the next decision. If there is only one action, it is taken unasked."""
        if isinstance(actions, str):
            raise mistake(self.name, f"`ask` needs a list of actions, such as [{actions!r}].")
        actions = (*actions,)  # always a new tuple, by which a step is seen to have asked
        if seat not in range(self.players):
            raise mistake(
                self.name, f"It asks seat {seat!r}, but the table has {self.players} seats."
            )
        if not actions or not all(type(action) is str for action in actions):
            raise mistake(
                self.name,
                f"In the phase {phase}, `ask` needs one or more strings as actions,"
                f" not {actions!r}.",
            )
        super().ask(seat, phase, actions)

    def end(self) -> None:
        """End the game."""
        super().end()

    def note(self, kind: EventType, **fields: Any) -> None:
        """Tell the seats of an event, with a value for each placeholder in its story."""
        if kind not in self.event_types:
            raise mistake(
                self.name, f"It notes the event {kind.kind}, which is not in `event_types`."
            )
        if set(fields) | ({"card"} if kind.card else set()) != set(kind.fields):
            problem = f"`note` takes a value for each placeholder in {kind.story!r}, not {fields}."
            raise mistake(self.name, problem)
        if "cards" in fields:
            fields["cards"] = tuple(fields["cards"])
        for name, value in fields.items():
            try:
                msgspec.convert({"kind": "", "rule": "", name: value}, Event)
            except msgspec.ValidationError:
                wanted = _WANTED.get(name, "a whole number")
                problem = f"`note` needs `{name}` as {wanted}, not {value!r:.80}."
                raise mistake(self.name, problem) from None
        super().note(kind, **fields)
        if self.observer is not None:  # a replay will draw the game as it is now
            with self._blaming():
                self.view(0)

    def make_view(self, seat: int, **fields: Any) -> Any:
        """A `view_type` for `seat`, with these fields and those that every view has."""
        seat = self.seat_number(seat)
        legal = self.choices if seat == self.actor else ()
        result = self.result() if self.actor is None else None
        shared = self.name, seat, legal, self.events(seat), result
        return self.view_type(*shared, **{"phase": self.phase} | fields)

    def copy_state(self, original: Any) -> None:
        for name, value in deepcopy(getattr(original, "__dict__", {})).items():
            setattr(self, name, value)

    def take_first_step(self) -> None:
        with self._blaming():
            self.begin()
        if not self.choices:
            raise mistake(self.name, "`begin` must call `ask`.")
        self._check_merits()

    def apply(self, action: Any) -> None:
        if action not in self.choices:
            raise self.refusal(action)
        self.take_one_step(action)
        self.take_forced_steps()

    def take_one_step(self, action: str) -> None:
        offered = self.choices
        with self._blaming():
            super().take_one_step(action)
        if self.choices is offered:
            raise mistake(self.name, f"`step({action!r})` must `ask` or `end`.")
        if self.actor is None:
            self._check_merits()

    def _check_merits(self) -> None:
        with self._blaming():
            merits = list(self.merits())
        if len(merits) != self.players or not all(
            type(merit) is tuple and merit and type(merit[0]) is int for merit in merits
        ):
            raise mistake(
                self.name,
                "`merits` must give a tuple for each seat, which starts with its score as a whole"
                f" number, as in [(7,), (3,)]. It gave {merits!r:.80}.",
            )

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except TourneyError:
            raise
        except Exception as error:
            raise blamed(self.name, error) from error
