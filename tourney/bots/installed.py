"""The installed bots, which the `tourney.bots` entry points declare: plugins, and the house's.

A house bot has no files: a run names it, and tourney has the code.
"""

import os
import sys
from functools import cache
from hashlib import sha256
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from random import Random
from typing import Any, NamedTuple

from tourney.bot import Bot
from tourney.bots.entrant import GROUP, HOUSE, Entrant
from tourney.errors import unknown

SLOW = ("search", "champion")  # they play only when named, and in a process of their own


class Plugin(NamedTuple):
    """An entry point that declares a bot."""

    name: str
    origin: str
    entry: str


def plugins() -> list[Plugin]:
    """Return the installed bots, with the house's first so that no package can take their names."""
    found = set()
    for point in entry_points(group=GROUP):
        entry = f"{point.module}:{point.attr}" if point.attr else point.module
        if entry.startswith("tourney.house."):
            found.add(Plugin(point.name, HOUSE, entry))
        else:  # the name of its distribution is slow to read
            origin = f"plugin {point.dist.name if point.dist else point.module}"
            found.add(Plugin(point.name, origin, entry))
    return sorted(found, key=lambda plugin: (plugin.origin != HOUSE, plugin))


@cache
def house_entries() -> dict[str, str]:
    """Return each house bot's entry by its name. Unlike plugins, these cannot come and go."""
    own = (bot for bot in plugins() if bot.origin == HOUSE)
    return {bot.name: bot.entry.removeprefix("tourney.") for bot in own}


def locate(entry: str) -> Path | None:
    """Return the file or folder of an entry's top-level module, without running any of it."""
    top = entry.partition(":")[0].partition(".")[0]
    if not top.isidentifier() or top in sys.stdlib_module_names or top in ("tourney", "__main__"):
        return None
    spec = PathFinder.find_spec(top, [os.getcwd()])
    if spec is None or spec.origin is None:  # a plain folder does not hide an installed package
        spec = find_spec(top) or spec
    place = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(place) if place else None


def plugin_paths() -> list[Path]:
    """Return where plugins are installed. They are entries, so no other bot may read them."""
    return [path for plugin in plugins() if (path := locate(plugin.entry))]


def house_name(origin: str, entry: str) -> str | None:
    """Return the name of the house bot that an entrant's origin and entry stand for, if any.

    A stranger's `run.json` can say anything, so an entry is only ever looked up, never imported.
    """
    entries = house_entries() if origin == HOUSE else {}
    return next((name for name in entries if entries[name] == entry), None)


def house_entrant(name: str) -> Entrant:
    """Return a house bot as an entrant. Its hash is that of its entry, as it has no files."""
    if not (entry := house_entries().get(name)):
        raise unknown("house bot", str(name), house_entries())
    return Entrant(name, HOUSE, entry, sha256(entry.encode()).hexdigest())


def house_class(name: str) -> type[Bot]:
    """Import and return the class of a house bot."""
    cls: type[Bot] = resolve_name(f"tourney.{house_entrant(name).entry}")
    return cls


def house_bot(name: str, seed: int = 0, **params: Any) -> Bot:
    """Return a house bot that is ready to `act(view)`, as an opponent or for rollouts.

    `seed` seeds its `rng`, and `params` are what `--param` would set. Raises TourneyError for a
    name or a param that it does not have.
    """
    cls = house_class(name)
    for key in params.keys() - cls.params.keys():
        raise unknown(f"param of {name}", key, cls.params)
    bot = cls()
    bot.rng, bot.params = Random(seed), {**cls.params, **params}
    return bot
