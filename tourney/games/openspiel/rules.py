"""One of OpenSpiel's games as a `Rules`. The true state stays here, and only views leave."""

from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from random import Random
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from tourney import EventType, Option, Rules, TourneyError
from tourney.games.openspiel import SpielView
from tourney.games.openspiel.cards import EVENT_READERS, EVENT_TYPES
from tourney.games.openspiel.flaws import tensor_leak
from tourney.games.openspiel.grids import read_cells
from tourney.games.openspiel.library import (
    Kind,
    kinds,
    load,
    parameters,
    replay_history,
    table_sizes,
)

BEGIN = EventType("O1", "begin", "The game begins.")
MOVE = EventType("O2", "move", "{seat} plays {token}.")
CHANCE = EventType("O3", "chance", "Chance gives {token}.")
TURN = EventType("O4", "turn", "{seat} is to move.", "private")
HIDDEN_MOVE = EventType("O4", "move", "{seat} plays {token}.", "private")
HIDDEN_CHANCE = EventType("O4", "chance", "Chance gives {token}.", "private")  # seen by no seat
END = EventType("O5", "end", "The game is over.")

_IN_PAIRS = ("bridge", "cribbage", "euchre", "spades", "tiny_bridge_4p")  # OpenSpiel does not say
_WORDS = 1 << 32  # that a stream can give


class OpenSpielRules(Rules):
    """The rules of any of OpenSpiel's games. `rules_for` makes a subclass for each."""

    spiel_name: ClassVar[str]
    view_type = SpielView
    event_types: ClassVar[Sequence[EventType]] = (
        BEGIN,
        MOVE,
        CHANCE,
        TURN,
        HIDDEN_MOVE,
        HIDDEN_CHANCE,
        END,
    )
    phase_rules = {"move": "O2", "simultaneous": "A11"}
    scoring_rule = "O5"

    state: Any
    """OpenSpiel's own. In a sample, a bot may use it with OpenSpiel's algorithms."""

    @classmethod
    def offered_options(cls, chosen: Mapping[str, Any]) -> list[Option]:
        options = parameters(cls.spiel_name, chosen)
        game = load(cls.spiel_name, cls.seats[0], {each.name: each.default for each in options})
        kind = game.get_type()
        would_repeat = (
            kind.chance_mode == Kind.ChanceMode.DETERMINISTIC
            and kind.dynamics == Kind.Dynamics.SEQUENTIAL
            and not _hides(game)
        )
        moves = min(4, game.max_game_length() // 8 * 2) if would_repeat else 0
        return [*options, Option("opening", moves, 0, 100)]

    @classmethod
    def payoff_bounds(cls, players: int, options: Mapping[str, Any]) -> tuple[float, float] | None:
        game = load(cls.spiel_name, players, options)
        bounds = game.min_utility(), game.max_utility()
        is_zero_sum = game.get_type().utility == Kind.Utility.ZERO_SUM
        return None if is_zero_sum and players == 2 and bounds == (-1, 1) else bounds

    @classmethod
    def seats_by_side(cls, players: int, options: Mapping[str, Any]) -> Sequence[Sequence[int]]:
        return [(0, 2), (1, 3)] if cls.spiel_name in _IN_PAIRS and players == 4 else ()

    @classmethod
    def can_sample(cls, options: Mapping[str, Any]) -> bool:
        return not _hides(load(cls.spiel_name, cls.seats[0], options))

    def begin(self) -> None:
        self.set_up(load(self.spiel_name, self.players, self.options).new_initial_state())
        self.advance(BEGIN)
        self.random_opening(self.options["opening"])

    def set_up(self, state: Any) -> None:
        """Take `state` as the position."""
        kind = state.get_game().get_type()
        self.state, self.chance = state, self.stream("chance")
        self.hides = kind.information == Kind.Information.IMPERFECT_INFORMATION
        self.has_info_state = kind.provides_information_state_string
        self.numbers: dict[int, dict[str, int]] = {}  # for each seat that is asked, by name

    def legal(self) -> tuple[str, ...]:
        # Naming the actions costs far more than playing one. So `choices` holds their numbers
        # until somebody asks for the names.
        if self.choices and type(self.choices[0]) is not str:
            self.numbers = {self.asked: self.name_actions(self.asked, self.choices)}
            self.choices = tuple(self.numbers[self.asked])
        return self.choices

    def legal_numbers(self) -> tuple[Any, ...]:
        """Return OpenSpiel's number for each of the actor's actions."""
        is_named = self.choices and type(self.choices[0]) is str
        return tuple(self.numbers[self.asked].values()) if is_named else self.choices

    def find_action(self, answer: object) -> str | None:
        """Return the legal action that has this name, number or spelling in OpenSpiel, if any."""
        seat, action_text = self.asked, self.state.action_to_string
        if type(answer) is int and answer in self.legal_numbers():
            name: str = action_text(seat, answer).lower() if self.spiel_name == "chess" else ""
            if name and not name.startswith("bx"):  # only a bishop and a pawn can share a name
                self.numbers[seat][name] = answer
                return name
            return self.legal()[self.legal_numbers().index(answer)]
        if type(answer) is not str or self.actor is None:
            return None
        if answer in self.numbers[seat] or answer in self.legal():
            return answer
        numbers = [n for n in self.state.legal_actions(seat) if action_text(seat, n) == answer]
        return self.find_action(numbers[0]) if len(numbers) == 1 else None

    def apply(self, action: Any) -> None:
        name = self.find_action(action)
        if name is None or self.observer:
            self.legal()  # which the error and the observer's views show
        if name is None:
            raise self.illegal_action(action)
        self.take_one_step(name)
        self.take_forced_steps()

    def step(self, action: Any) -> None:
        if self.phase == "simultaneous":
            self.state.apply_actions([self.numbers[seat][action[seat]] for seat in action])
            self.advance()
        else:
            seat = self.asked
            self.state.apply_action(self.numbers[seat][action])
            self.advance(HIDDEN_MOVE if self.hides else MOVE, seat=seat, token=action)

    def take_chance(self) -> int:
        """Draw the outcome of the chance node that is due from the deal (O3), and return it."""
        numbers, odds = zip(*self.state.chance_outcomes(), strict=True)
        totals = list(accumulate(odds))
        return int(numbers[bisect(totals, self.chance.below(_WORDS) / _WORDS * totals[-1])])

    def advance(self, event: EventType | None = None, **fields: Any) -> None:
        """Take any chance that is due, tell of `event` and of that, and ask for the next action.

        Chance goes first, as some games cannot describe a state in which it is still to come.
        """
        outcomes = []
        while self.state.is_chance_node():
            number = self.take_chance()
            outcomes.append(self.state.action_to_string(self.state.current_player(), number))
            self.state.apply_action(number)
        read_events = EVENT_READERS.get(self.spiel_name)
        if event and not (read_events and fields):
            self.note(event, **fields)
        if read_events:
            for kind, values in read_events(self.state, **fields):
                self.note(kind, **values)
        elif outcomes:
            self.note(HIDDEN_CHANCE if self.hides else CHANCE, token="; ".join(outcomes))
        if self.state.is_terminal():
            self.note(END)
        elif self.hides and not read_events:
            # So that a seat's replay shows what it knew when it decided.
            for seat in self.movers():
                self.note(TURN, seat=seat)
        self.ask_next()

    def movers(self) -> Sequence[int]:
        """Return the seats that choose now."""
        together = self.state.is_simultaneous_node()
        return range(self.players) if together else [self.state.current_player()]

    def ask_next(self) -> None:
        """Ask for the action that the state is waiting for, or end the game."""
        state, seat = self.state, self.state.current_player()
        if seat >= 0:
            self.actor = self.asked = seat
            self.phase, self.choices = "move", tuple(state.legal_actions())
            self.numbers = {seat: {}}
            if len(self.choices) == 1:  # it is taken at once, by its name
                self.legal()
        elif state.is_terminal():
            self.end()
        else:
            self.numbers = {
                # A seat that is out of the game has no action, and OpenSpiel then takes a 0.
                seat: self.name_actions(seat, state.legal_actions(seat)) or {"wait": 0}
                for seat in self.movers()
            }
            actions = {seat: list(numbers) for seat, numbers in self.numbers.items()}
            self.ask_together("simultaneous", actions, reveal=not self.hides)

    def name_actions(self, seat: int, numbers: Sequence[Any]) -> dict[str, int]:
        """Return the number of each of a seat's legal actions, by its name (O2)."""
        action_text = self.state.action_to_string
        names = [action_text(seat, number).strip().lower() for number in numbers]
        if len(set(names)) < len(names):  # such as the bishop's and the pawn's bxc8
            uses = Counter(names)
            names = [
                name if uses[name] == 1 else f"{name} #{number}"
                for name, number in zip(names, numbers, strict=True)
            ]
        return dict(zip(names, numbers, strict=True))

    def merits(self) -> list[tuple[Any, ...]]:
        bounds = self.payoff_bounds(self.players, self.options)
        if bounds is None:
            return [(round(payoff),) for payoff in self.state.returns()]
        # Were OpenSpiel's bounds wrong, a bot that passed them would otherwise stop the whole run.
        return [(min(max(payoff, bounds[0]), bounds[1]),) for payoff in self.state.returns()]

    def view(self, seat: int, extra: Sequence[str] = (), omitted: Sequence[str] = ()) -> Any:
        """Return what `seat` may know, with the `extra` fields filled and the `omitted` empty."""
        seat = self.seat_number(seat)
        is_asked, is_open = seat == self.actor, not self.hides
        view = SpielView(
            self.name,
            seat,
            self.legal() if is_asked and "legal" not in omitted else (),
            () if "events" in omitted else self.events(seat),
            self.result() if self.phase == "over" else None,
            self.phase,
            "" if "text" in omitted else self.text(seat),
            self.players,
            tuple(self.options.items()),
            str(self.state) if is_open and "picture" not in omitted else "",
            tuple(self.state.history()) if is_open and "history" not in omitted else (),
            self.legal_numbers() if is_asked else (),
        )
        return replace(view, **{name: self.extra(name, seat) for name in extra}) if extra else view

    def text(self, seat: int) -> str:
        """Return what `seat` knows, in OpenSpiel's words."""
        state = self.state
        describe = (
            state.information_state_string if self.has_info_state else state.observation_string
        )
        text: str = describe(seat)
        # Bridge shows every hand at its end, and repeated Leduc poker after each of its hands.
        may_show_all = state.is_terminal() or self.spiel_name == "repeated_leduc_poker"
        if self.hides and may_show_all and text == str(state):
            return text[text.index("Tricks:") :] if self.spiel_name == "hearts" else ""
        return text

    def extra(self, field: str, seat: int) -> tuple[Any, ...]:
        """Return a field that is filled only on request. Raises TourneyError if there is none."""
        if field == "cells":
            if cells := () if self.hides else read_cells(self.name, str(self.state)):
                return cells
        elif getattr(self.state.get_game().get_type(), f"provides_{field}"):
            if leak := tensor_leak(self.name, field):
                raise TourneyError(f"The {field} of {self.name} is withheld, as {leak}.")
            return tuple(getattr(self.state, field)(seat))
        raise TourneyError(f"The game {self.name} has no {field}.")

    def copy_state(self, original: Any) -> None:
        for name, value in vars(original).items():  # only the two below change in place
            setattr(self, name, value)
        self.state, self.chance = original.state.clone(), original.chance.copy()

    @classmethod
    def sample(cls, view: SpielView, rng: Random) -> Self:
        state = _replayed(cls.spiel_name, view.players, view.options, view.history)
        game = cls(view.players, f"{rng.getrandbits(128):032x}", dict(view.options))
        game.set_up(state.clone())
        if game.hides:
            # OpenSpiel can redraw what is hidden only from the true state, which no bot may have.
            raise TourneyError(f"The game {cls.name} hides something, so it has no `sample`.")
        game.ask_next()
        return game


def _hides(game: Any) -> bool:
    return bool(game.get_type().information == Kind.Information.IMPERFECT_INFORMATION)


_replayed = lru_cache(maxsize=1)(replay_history)  # a search samples one view many times


@cache
def rules_for(short_name: str) -> type[OpenSpielRules]:
    """Return the rules of a game that fits, by OpenSpiel's name for it."""

    class OneGame(OpenSpielRules):
        spiel_name = short_name
        name = f"openspiel:{short_name}"
        title = kinds()[short_name].long_name
        seats = table_sizes(short_name)
        if short_name in EVENT_TYPES:
            event_types = (BEGIN, *EVENT_TYPES[short_name], END)

    return OneGame
