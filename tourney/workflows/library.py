"""`tourney.run` and `tourney.compare`: the commands' own workflows, for a script or a notebook."""

import os
from collections.abc import Sequence
from typing import Any

from tourney.entrants.classes import ClassEntrant
from tourney.entrants.discovery import AnyBot, resolve, resolve_all, told_apart
from tourney.entrants.entrant import Entrant
from tourney.errors import TourneyError
from tourney.runs.log import Log
from tourney.settings import Config, configure
from tourney.workflows.admission import open_host, require
from tourney.workflows.tournament import compare as comparing
from tourney.workflows.tournament.compare import MARGIN, MAX_ROUNDS, Comparison
from tourney.workflows.tournament.run import Lineup, Watcher, begin


def run(*bots: AnyBot, **settings: Any) -> Log:
    """Play a tournament, as `tourney run` does, and return its log. Nothing is printed.

    A bot is a name, a path or a `Bot` class. A class plays in this process, with no limits.
    The settings are the flags' names: `game`, `rounds`, `players`, `seed`, `house`, `against`,
    `tables`, `jobs`, `out`, `move_time`, `startup_time`, `memory`, `isolation` and `cluster`; and
    the dicts `options` (for `--rule`) and `params` (by bot). `tourney.toml` is not read.
    Raises TourneyError for a wrong one, or for a named bot that does not load.
    """
    named = resolve_all([*bots, *_several(settings.pop("bots", ()))])
    against = resolve_all(_several(settings.pop("against", ())))
    config = _configured(settings | {"against": [bot.name for bot in against]}, named + against)
    return begin(config, Watcher(), lineup=Lineup(named, against)).log


def compare(
    first: AnyBot,
    second: AnyBot,
    *,
    margin: float = MARGIN,
    max_rounds: int = MAX_ROUNDS,
    **settings: Any,
) -> Comparison:
    """Play until it is clear which of two bots is better, as `tourney compare` does.

    The result has the keys of that command's `--json` as attributes. Its `verdict` is the first
    bot's: `better`, `worse`, `equal` (to within `margin` of a score of 0.5) or `undecided`.
    The bots and the settings are those of `run`, but for the ones that choose a schedule.
    """
    for name in sorted(settings.keys() & {"rounds", "against", "tables", "house", "bots"}):
        raise TourneyError(f"compare takes no {name}. It plays two bots for up to max_rounds.")
    comparing.check_bounds(margin, max_rounds)
    pair = told_apart([resolve(first), resolve(second)])
    config = _configured(settings | {"rounds": max_rounds}, pair)
    with open_host(config, *pair) as host:
        pair = [require(host, bot, config).entrant for bot in pair]
        return comparing.compare(host, config, pair, margin, lambda _: None)


def _several(bots: Any) -> Sequence[Any]:
    return list(bots) if isinstance(bots, list | tuple | set | frozenset) else [bots]


def _configured(settings: dict[str, Any], entrants: list[Entrant]) -> Config:
    plain = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in settings.items()
    }
    if type(plain.get("seed")) is int:
        plain["seed"] = str(plain["seed"])
    if plain.get("cluster") and any(isinstance(bot, ClassEntrant) for bot in entrants):
        raise TourneyError("A class cannot be sent to a cluster. Put it in a file, and name that.")
    return configure(plain, from_file=())
