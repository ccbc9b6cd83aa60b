"""The games that can be named: the built-in ones, OpenSpiel's, and those of plugins."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NamedTuple

import msgspec

from tourney.errors import TourneyError, missing_extra, unknown
from tourney.games.contract import View
from tourney.games.declarations import check_declarations, plugin_error
from tourney.games.engine import Engine

GROUP = "tourney.games"
OPENSPIEL = "openspiel"  # the extra, and what its games' names start with
DEFAULT_GAME = "trash-pandas"


class Registration(NamedTuple):
    """An entry point, and the distribution that declares it."""

    target: str
    distribution: str
    version: str

    @property
    def package(self) -> str:
        return re.split("[.:]", self.target)[0]

    def location(self) -> Path | None:
        """Return the folder of its package, or the file of its lone module."""
        spec = find_spec(self.package) if self.package.isidentifier() else None
        place = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
        return Path(place).resolve() if place else None


class GamePlugin(msgspec.Struct, frozen=True):
    """What a run records of a game that is not one of tourney's own."""

    name: str
    version: str
    hash: str


_BUILT_IN = {
    DEFAULT_GAME: Registration("tourney.games.pandas:TrashPandas", "", ""),
    "trashed": Registration("tourney.games.grid:Trashed", "", ""),
    "trash-can": Registration("tourney.games.grid:TrashCan", "", ""),
    "trash": Registration("tourney.games.grid:Trash", "", ""),
}
# A confined process cannot look for entry points, so its parent fills this in.
REGISTERED: dict[str, Registration] = {}


def registrations() -> dict[str, Registration]:
    """Return the entry point of each installed game, in the order in which games are listed."""
    if not REGISTERED:
        from importlib.metadata import entry_points

        REGISTERED.update(_BUILT_IN)  # first, so that no plugin can take their names
        for point in sorted(entry_points(group=GROUP), key=lambda point: (point.name, point.value)):
            if point.dist and point.name not in REGISTERED:
                plugin = point.dist.name, point.dist.version
                REGISTERED[point.name] = Registration(point.value, *plugin)
    return REGISTERED


def game_named(name: str) -> type[Engine]:
    """Return the game that `name` means, in any letter case and with any separator between words.

    Raises TourneyError if there is none, or if its plugin does not load.
    """
    if name in registrations():
        return _load(name)
    if name.lower().partition(":")[0] == OPENSPIEL:
        return _openspiel_game(name.partition(":")[2])
    if found := _match(name, registrations()):
        return _load(found)
    if find_spec("pyspiel") and (found := _match(name, _openspiel_library().kinds())):
        raise TourneyError(f"Unknown game: {name!r}. Did you mean {OPENSPIEL}:{found}?")
    hint = f"`tourney rules {OPENSPIEL}` lists the classic games, such as {OPENSPIEL}:chess."
    raise TourneyError(f"{unknown('game', name, registrations())} {hint}")


def _match(wanted: str, names: Iterable[str]) -> str | None:
    """Return the name that differs from `wanted` only in letter case and separators."""
    letters = re.compile(r"[\s_-]").sub
    return next((name for name in names if letters("", name) == letters("", wanted.lower())), None)


def load_view_type(name: str) -> type[View]:
    """Return a game's class of view, loading as little as it can: a bot pays for the time."""
    if is_openspiel(name):
        from tourney.games.openspiel import SpielView

        return SpielView
    return game_named(name).view_type


def is_built_in(name: str) -> bool:
    """Return whether a game is one of tourney's own four."""
    return name in _BUILT_IN


def is_openspiel(name: str) -> bool:
    """Return whether a game is one of OpenSpiel's."""
    return name.startswith(f"{OPENSPIEL}:")


def openspiel_games() -> list[type[Engine]]:
    """Return those of OpenSpiel's games that can be played. `all_games` leaves them out."""
    library = _openspiel_library()
    games = [_openspiel_game(name) for name in library.kinds() if not library.why_unplayable(name)]
    return [one for one in games if not _find_flaw(one.name, one.seats[0], {})]


def check_playable(name: str, players: int, options: Mapping[str, Any]) -> None:
    """Refuse new play of a game that leaks or scores wrongly. Its stored runs are still read."""
    if flaw := is_openspiel(name) and _find_flaw(name, players, options):
        raise TourneyError(f"The game {name} cannot be played fairly: {flaw}.")


def _find_flaw(name: str, players: int, options: Mapping[str, Any]) -> str:
    from tourney.games.openspiel.flaws import find_flaw

    return find_flaw(name, players, game_named(name).settle_options(options))


def _openspiel_library() -> ModuleType:
    if find_spec("pyspiel") is None:
        raise missing_extra("Playing OpenSpiel's games", OPENSPIEL)
    return import_module("tourney.games.openspiel.library")


@cache
def _openspiel_game(wanted: str) -> type[Engine]:
    """Return one of OpenSpiel's games. Raises TourneyError if it has none that fits."""
    library = _openspiel_library()
    from difflib import get_close_matches

    from tourney.games.openspiel.rules import rules_for

    if (name := _match(wanted, library.kinds())) is None:
        nearest = get_close_matches(wanted.lower()[:80], library.kinds(), n=1)
        hint = f" Did you mean {OPENSPIEL}:{nearest[0]}?" if nearest else ""
        hint = " Give its parameters with --rule KEY=VALUE." if "(" in wanted else hint
        listing = f"To list them: tourney rules {OPENSPIEL}"
        raise TourneyError(f"OpenSpiel has no game {wanted[:80]!r}.{hint} {listing}")
    if obstacle := library.why_unplayable(name):
        raise TourneyError(f"OpenSpiel's {name} does not fit a tournament: {obstacle}.")
    return rules_for(name)


@cache
def _load(name: str) -> type[Engine]:
    """Import a registered game, and check what a plugin's declares. Raises TourneyError."""
    registration = registrations()[name]
    try:
        game: type[Engine] = resolve_name(registration.target)
        if not is_built_in(name):
            check_declarations(game, name)
    except Exception as error:  # whatever a plugin's import raises is the plugin's mistake
        cause = error if isinstance(error, TourneyError) else plugin_error(name, error)
        problem = f"The plugin {registration.distribution} does not load."
        raise TourneyError(f"{problem} {cause}") from None
    return game


def all_games() -> list[type[Engine]]:
    """Return the installed games that load. One broken plugin must not stop the other games."""
    return [_load(name) for name in registrations() if name not in broken_games()]


@cache
def broken_games() -> dict[str, str]:
    """Return the reason for each game that does not load."""
    reasons = {}
    for name in registrations():
        try:
            _load(name)
        except TourneyError as error:
            reasons[name] = str(error)
    return reasons


def describe_plugin(name: str) -> GamePlugin | None:
    """Return a plugin's version and the hash of its Python files, or None for a built-in game.

    OpenSpiel is compiled, and differs from system to system, so its hash is over its version.
    """
    if is_openspiel(name):
        from importlib.metadata import version

        release = version("open_spiel")
        return GamePlugin("open_spiel", release, sha256(release.encode()).hexdigest())
    registration = registrations()[name]
    if is_built_in(name) or (root := registration.location()) is None:
        return None
    paths = sorted(path.relative_to(root.parent).as_posix() for path in root.rglob("*.py"))
    hashes = (
        f"{sha256((root.parent / path).read_bytes()).hexdigest()}  {path}\n"
        for path in paths or [root.name]
    )
    digest = sha256("".join(hashes).encode()).hexdigest()
    return GamePlugin(registration.distribution, registration.version, digest)
