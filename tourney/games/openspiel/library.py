"""Which of OpenSpiel's games fit, and loading one with its parameters."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import pyspiel

from tourney import Option, TourneyError

Kind = pyspiel.GameType

_TABLE_SIZES = range(2, 9)
_PLAYERS = ("players", "num_players", "numPlayers")
# A log must not name files to read, and all chance must come from the deal.
_WITHHELD = ("instances_file", "boards_file", "seed", "random_start_player", "calcOddsNumSims")
_COLOURS = "ansi_color_output"  # escape codes in a view's text
_FOR_TWO = ("universal_poker",)  # its default blinds and stacks are, and it crashes with more

_TRIAL_SECONDS = 20
_TRIAL = """
import json, random, sys, pyspiel
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
try:
    state = pyspiel.load_game(sys.argv[1], json.loads(sys.argv[2])).new_initial_state()
    rng = random.Random(0)
    if state.is_terminal():
        raise ValueError("the game is over before it begins")
    for _ in range(200):
        if not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
except Exception as error:
    print(error if isinstance(error, (pyspiel.SpielError, ValueError)) else "a trial game fails")
    sys.exit(1)
"""


@cache
def kinds() -> dict[str, Any]:
    """Return what OpenSpiel says of each game that it has, by name."""
    return {kind.short_name: kind for kind in pyspiel.registered_games()}


def why_unplayable(name: str) -> str:
    """Return why a game does not fit a tournament, or "" if it does."""
    kind = kinds()[name]
    if not kind.default_loadable:
        return "it is no game by itself, but is made from another game or from a file"
    if kind.dynamics == Kind.Dynamics.MEAN_FIELD:
        return "it is played by a whole population, and not at a table"
    if not table_sizes(name):
        return "it is for one player, and a table seats 2 to 8"
    if kind.chance_mode == Kind.ChanceMode.SAMPLED_STOCHASTIC:
        return "it draws its own chance, so that its games could not be verified"
    if not (kind.provides_information_state_string or kind.provides_observation_string):
        return "it cannot say in text what a seat knows"
    return ""


@cache
def table_sizes(name: str) -> tuple[int, ...]:
    """Return the table sizes that load with no other parameter. OpenSpiel may declare more."""
    kind, sizes = kinds()[name], []
    for players in (2,) if name in _FOR_TWO else _TABLE_SIZES:
        if kind.min_num_players <= players <= kind.max_num_players:
            with suppress(TourneyError):
                load(name, players, {})
                sizes.append(players)
    return tuple(sizes)


def parameters(name: str, chosen: Mapping[str, Any]) -> list[Option]:
    """Return a game's options. A default may follow a chosen one, as hex's rows do its size."""
    declared = kinds()[name].parameter_specification
    usual = declared | load(name, table_sizes(name)[0], {}).get_parameters()
    options = [
        _option(key, usual[key])
        for key in sorted(declared)
        if key not in (*_PLAYERS, *_WITHHELD, _COLOURS)
    ]
    settled = {each.name: each.settle(chosen[each.name]) for each in options if each.name in chosen}
    defaults = usual | load(name, table_sizes(name)[0], settled).get_parameters()
    return [option._replace(default=defaults[option.name]) for option in options]


def _option(name: str, default: Any) -> Option:
    if isinstance(default, str):
        return Option(name, default, most=1000)
    most = max(100, 10 * round(abs(default)))
    return Option(name, default, -most if isinstance(default, float) else min(0, default), most)


def load(name: str, players: int, options: Mapping[str, Any]) -> Any:
    """Return OpenSpiel's own game. Raises TourneyError for a wrong table size or option."""
    return _load(name, players, tuple(options.items()))


@lru_cache(maxsize=64)
def _load(name: str, players: int, options: tuple[tuple[str, Any], ...]) -> Any:
    """Load a game. Parameters other than the defaults are first tried in another process."""
    declared = kinds()[name].parameter_specification
    given: dict[str, Any] = {key: players for key in _PLAYERS if key in declared}
    given |= {_COLOURS: False} if _COLOURS in declared else {}
    game = _load_quietly(name, given)
    reported = game.get_parameters()  # hanabi reports none, and reads its declared 0 as "unset"
    chosen = {key: value for key, value in options if key in declared}
    if any(value != reported.get(key, declared[key]) for key, value in chosen.items()):
        given |= {key: value for key, value in chosen.items() if key in reported or value}
        _try_in_another_process(name, json.dumps(given, sort_keys=True))
        game = _load_quietly(name, given)
    if game.num_players() != players:
        raise TourneyError(f"With these options, {name} is not for {players} players.")
    return game


def replay_history(
    name: str, players: int, options: tuple[Any, ...], history: tuple[int, ...]
) -> Any:
    """Return the state that a history of actions leads to."""
    state, done = load(name, players, dict(options)).new_initial_state(), 0
    while done < len(history):
        if state.is_simultaneous_node():
            state.apply_actions(history[done : done + players])
            done += players
        else:
            state.apply_action(history[done])
            done += 1
    return state


def _load_quietly(name: str, given: dict[str, Any]) -> Any:
    """Load a game with standard error shut, as OpenSpiel prints each error that it raises."""
    errors = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        game = pyspiel.load_game(name, given)
        game.new_initial_state()
    except pyspiel.SpielError as error:
        raise _refusal(name, str(error)) from None
    finally:
        os.dup2(errors, 2)
        os.close(errors)
    return game


@cache
def _try_in_another_process(name: str, given: str) -> None:
    """Raise TourneyError for parameters that crash OpenSpiel or fill the memory."""
    try:
        trial = subprocess.run(
            [sys.executable, "-P", "-c", _TRIAL, name, given],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TRIAL_SECONDS,
            encoding="utf-8",
            errors="replace",
        )
    except subprocess.TimeoutExpired:
        raise _refusal(name, f"a trial game took over {_TRIAL_SECONDS} seconds") from None
    except PermissionError:  # this is a confined bot's process, which only the bot itself risks
        return
    if trial.returncode:
        raise _refusal(name, trial.stdout or "it crashes")


def _refusal(name: str, reason: str) -> TourneyError:
    reason = re.sub(r"^\S*/", "", " ".join(reason.split()))[:200].rstrip(".")
    return TourneyError(f"OpenSpiel cannot play {name} with these options: {reason}.")
