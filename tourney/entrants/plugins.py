"""Bots that are installed: those of the `tourney.bots` entry points, and any `module:Class`."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from tourney.entrants.entrant import GROUP, HOUSE, Entrant
from tourney.entrants.sources import entrant_of, read_files
from tourney.errors import TourneyError

SLOW = ("search",)  # house bots that play only when named


class Plugin(NamedTuple):
    name: str
    origin: str
    entry: str


def plugins() -> list[Plugin]:
    """House bots first, so that no other package can take their names."""
    found = {
        Plugin(
            point.name,
            HOUSE
            if is_house(point.value)
            else f"plugin {point.dist.name if point.dist else point.module}",
            f"{point.module}:{point.attr}" if point.attr else point.module,
        )
        for point in entry_points(group=GROUP)
    }
    return sorted(found, key=lambda plugin: (plugin.origin != HOUSE, plugin))


def is_house(entry: str) -> bool:
    return entry.startswith("tourney.house.")


def installed_entrant(name: str, origin: str, entry: str) -> Entrant:
    """With a copy of its whole package. A house bot too, so that a run outlives an upgrade."""
    if is_house(entry):
        path: Path | None = Path(__file__).parent.parent / "house"
        origin, entry = HOUSE, entry.removeprefix("tourney.")
    else:
        path = locate(entry)
    if path is None:
        raise TourneyError(f"There is no module {entry.partition(':')[0]!r} here, or installed.")
    prefix = f"{path.name}/" if path.is_dir() else ""
    return entrant_of(
        name, origin, {prefix + key: data for key, data in read_files(path).items()}, entry
    )


def locate(entry: str) -> Path | None:
    """The file or folder of an entry's top-level module, found without running any of it."""
    top = entry.partition(":")[0].partition(".")[0]
    if not top.isidentifier() or top in sys.stdlib_module_names or top in ("tourney", "__main__"):
        return None
    spec = PathFinder.find_spec(top, [os.getcwd()])
    if spec is None or spec.origin is None:  # a plain folder does not hide an installed package
        spec = find_spec(top) or spec
    if spec is None:
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(place) if place else None


def plugin_paths() -> list[Path]:
    """Where outside plugins are installed. They are entries, so no other bot may read them."""
    return [path for plugin in plugins() if (path := locate(plugin.entry))]
