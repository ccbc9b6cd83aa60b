"""Finding the bots in `bots/` and in plugins, and the bot that a user has named."""

import inspect
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn, TypeAlias

from msgspec.structs import replace

from tourney.bot import Bot
from tourney.bots.entrant import HOUSE, IN_PROCESS, Entrant, check_name, make_name, name_key
from tourney.bots.installed import SLOW, house_entrant, house_name, locate, plugins
from tourney.bots.paths import display_path, is_ignored
from tourney.bots.reading import load_bot, load_package, make_entrant
from tourney.errors import TourneyError, unknown
from tourney.settings.workspace import BOTS
from tourney.text import join_words

AnyBot: TypeAlias = str | os.PathLike[str] | type[Bot]


class FoundBot(NamedTuple):
    """A bot that has been found but not yet read. `read` may raise TourneyError."""

    name: str
    origin: str
    read: Callable[[], Entrant]
    shadowed: bool = False  # whether another bot has its name

    @property
    def key(self) -> str:
        """Return the form of its name by which names are compared."""
        return name_key(self.name)

    @property
    def is_local(self) -> bool:
        """Return whether it lies in `bots/`."""
        return self.origin.startswith(f"{BOTS}/")

    @property
    def is_house(self) -> bool:
        """Return whether it is one of tourney's own bots."""
        return self.origin == HOUSE

    @property
    def is_slow(self) -> bool:
        """Return whether it is a house bot that plays only when it is named."""
        return self.is_house and self.name in SLOW


def local_paths() -> dict[str, list[Path]]:
    """Return the paths in `bots/`, by their bot's key. Two under one key are a clash."""
    paths = defaultdict(list)
    for path in sorted(BOTS.iterdir()) if BOTS.is_dir() else []:
        ignored = is_ignored(path.name) or path.name.startswith(("_", "test_"))
        if not ignored and (path.is_dir() or path.suffix in (".py", ".zip")):
            paths[name_key(local_name(path))].append(path)
    return dict(paths)


def check_local_name(name: str) -> None:
    """Raise TourneyError unless a bot in `bots/` may have this name."""
    if check_name(name).startswith("test_"):
        raise TourneyError(f"In {BOTS}/, {name} would be taken for a test. Give it another name.")


def local_name(path: Path) -> str:
    """Return the name of the bot at `path`, or the path's own if it gives none."""
    try:
        return make_name(path.name if path.is_dir() else path.stem)
    except TourneyError:
        return ascii(path.name).strip("'")


def find_all() -> list[FoundBot]:
    """Return the local, house and plugin bots. Of two with one name, the first wins."""
    known = []
    for paths in local_paths().values():
        # A zip that lies beside what was unpacked from it is no rival.
        paths = [path for path in paths if path.suffix != ".zip"] or paths
        clash = f"{join_words(map(display_path, paths))} give the same name. Rename or remove one."
        for path in paths:
            read = partial(load_bot, path) if len(paths) == 1 else partial(_refuse, clash)
            known.append(FoundBot(local_name(path), display_path(path), read))
    holders = {bot.key: bot.origin for bot in known}
    for plugin in plugins():
        holder = holders.setdefault(name_key(plugin.name), plugin.origin)
        taken = f"Its name is taken by {'a house bot' if holder == HOUSE else holder}."
        is_shadowed = holder != plugin.origin
        read = partial(_refuse, taken) if is_shadowed else partial(installed_entrant, *plugin)
        known.append(FoundBot(plugin.name, plugin.origin, read, is_shadowed))
    return known


def installed_entrant(name: str, origin: str, entry: str) -> Entrant:
    """Return an installed bot as an entrant, whose files are its whole package."""
    if entry.startswith("tourney.") and (house := house_name(HOUSE, entry.partition(".")[2])):
        return house_entrant(house).named(name)
    path = locate(entry)
    if path is None:
        raise TourneyError(f"There is no module {entry.partition(':')[0]!r} here, or installed.")
    return load_package(path, check_name(name), origin, entry)


def _refuse(reason: str) -> NoReturn:
    raise TourneyError(reason)


def resolve(bot: AnyBot, known: list[FoundBot] | None = None) -> Entrant:
    """Return the entrant that a BOT argument means. Raises TourneyError."""
    if isinstance(bot, type) and issubclass(bot, Bot):
        return _class_entrant(bot)
    if not isinstance(bot, str | os.PathLike):
        given = "an instance of it" if isinstance(bot, Bot) else f"{bot!r:.80}"
        raise TourneyError(f"A bot is a name, a path or a subclass of tourney.Bot, not {given}.")
    text = os.fspath(bot)
    name, equals, rest = text.partition("=")
    is_renamed = equals and "/" not in name and not os.path.exists(text)
    text = rest if is_renamed else text
    read = _choose_reader(text, known or find_all())
    try:
        entrant = read()
    except TourneyError as error:
        raise TourneyError(f"Cannot enter {text}. {error}") from None
    return entrant.named(check_name(name)) if is_renamed else entrant


def _class_entrant(cls: type[Bot]) -> Entrant:
    """Return a class as an entrant. Its one file is its source, only for people to read."""
    if inspect.isabstract(cls):
        raise TourneyError(f"{cls.__name__} has no method act. Add `def act(self, view):`.")
    try:
        source = inspect.getsource(cls)
    except (OSError, TypeError):
        source = f"The source of the class {cls.__qualname__} was not available.\n"
    files = {"source.txt": source.encode()}
    return replace(make_entrant(make_name(cls.__name__), IN_PROCESS, cls.__name__, files), cls=cls)


def load_submission(bot: str) -> Entrant:
    """Return the bot at the path `bot`, or else the installed plugin of that name."""
    if os.path.exists(bot):
        return load_bot(Path(bot))
    find = _find_by_name(bot, find_all())
    if find is None or find.is_house:
        raise TourneyError(f"There is no file, folder or installed plugin {bot}.")
    return find.read()


def _find_by_name(bot: str, known: list[FoundBot]) -> FoundBot | None:
    """Return the bot of that name, if there is one."""
    name = name_key(bot).replace(" ", "-")
    return next((find for find in known if find.key == name), None)


def _choose_reader(bot: str, known: list[FoundBot]) -> Callable[[], Entrant]:
    """Return a function that reads `bot`: a name, or else a path, or else `place:Class`."""
    if find := _find_by_name(bot, known):
        return find.read
    if os.path.exists(bot):
        return partial(load_bot, Path(bot))
    place, _, cls = bot.rpartition(":")
    if cls.isidentifier() and os.path.exists(place):
        return partial(_load_class, Path(place), cls)
    if cls.isidentifier() and re.fullmatch(r"\w+(\.\w+)*", place) and not place.endswith(".py"):
        return partial(installed_entrant, make_name(cls), f"module {place}", bot)
    if re.search(r"[/\\]|\.py\b", bot):
        there = BOTS / bot
        hint = f" Did you mean {there}?" if os.path.exists(there) else ""
        raise TourneyError(f"There is no file or folder {place or bot}.{hint}")
    if os.path.exists(f"{bot}.py"):
        raise TourneyError(f"No bot is named {bot}. For the file here, write {bot}.py")
    raise unknown("bot", bot, dict.fromkeys(find.name for find in known))


def _load_class(path: Path, cls: str) -> Entrant:
    entrant = load_bot(path)
    return replace(entrant, name=make_name(cls), entry=f"{entrant.entry}:{cls}")


def resolve_all(bots: Iterable[AnyBot]) -> list[Entrant]:
    """Return the entrants that BOT arguments mean. Raises TourneyError if two share a name."""
    entrants: dict[str, Entrant] = {}
    known = find_all()
    for bot in bots:
        entrant = resolve(bot, known)
        if entrants.setdefault(entrant.key, entrant) is not entrant:
            hint = f"Enter one under another name: {entrant.name}2={bot}"
            hint = "Rename the class." if isinstance(bot, type) else hint
            raise TourneyError(f"Two bots are named {entrant.name}. {hint}")
    return list(entrants.values())
