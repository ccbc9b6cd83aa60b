"""`tourney.run` and `tourney.compare`: the commands' own workflows, for a script or a notebook."""

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

from tourney.bot import Bot
from tourney.entrants.classes import ClassEntrant, class_entrant
from tourney.entrants.discovery import resolve_all, told_apart
from tourney.entrants.entrant import Entrant
from tourney.errors import TourneyError
from tourney.runs.log import Log
from tourney.settings import Config, configure
from tourney.workflows.tournament import compare as comparing
from tourney.workflows.tournament.compare import MARGIN, MAX_ROUNDS, Comparison
from tourney.workflows.tournament.field import open_host
from tourney.workflows.tournament.run import Lineup, Watcher, begin

AnyBot: TypeAlias = str | os.PathLike[str] | type[Bot]


def run(*bots: AnyBot, **settings: Any) -> Log:
    """Play a tournament, as `tourney run` does, and return its log. Nothing is printed.

    A bot is a name, a path or a `Bot` class. A class plays in this process, with no limits.
    The settings are the flags' names: `game`, `rounds`, `players`, `seed`, `house`, `against`,
    `tables`, `jobs`, `out`, `move_time`, `startup_time`, `memory`, `isolation` and `cluster`; and
    the dicts `options` (for `--rule`) and `params` (by bot). `tourney.toml` is not read.
    Raises TourneyError for a wrong one, or for a named bot that does not load.
    """
    named = _entrants([*bots, *_several(settings.pop("bots", ()))])
    against = _entrants(_several(settings.pop("against", ())))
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
    pair = told_apart([*_entrants([first]), *_entrants([second])])
    config = _configured(settings | {"rounds": max_rounds}, pair)
    with open_host(config, *pair) as host:
        return comparing.compare(host, config, pair, margin, lambda _: None)


def _several(bots: Any) -> Sequence[Any]:
    return list(bots) if isinstance(bots, list | tuple | set | frozenset) else [bots]


def _entrants(bots: Sequence[Any]) -> list[Entrant]:
    words = [os.fspath(bot) for bot in bots if isinstance(bot, str | os.PathLike)]
    entrants = resolve_all(words)
    for bot in bots:
        if isinstance(bot, type) and issubclass(bot, Bot):
            entrant = class_entrant(bot)
            if entrant.name.casefold() in (other.name.casefold() for other in entrants):
                raise TourneyError(f"Two bots are named {entrant.name}. Rename the class.")
            entrants.append(entrant)
        elif isinstance(bot, Bot):
            raise TourneyError(
                f"Give the class {type(bot).__name__} itself, not an instance of it:"
                " each game makes its own."
            )
        elif not isinstance(bot, str | os.PathLike):
            raise TourneyError(
                f"A bot is a name, a path or a subclass of tourney.Bot, not {bot!r:.80}."
            )
    return entrants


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
