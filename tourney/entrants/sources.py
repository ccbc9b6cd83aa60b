"""Reading a bot's files, and telling which of them is the bot."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from tourney.entrants.entrant import GROUP, PROJECT, RECIPE, Entrant, Files, hash_of, name_for
from tourney.errors import TourneyError
from tourney.settings.toml import parse_toml
from tourney.text import decode, encoding_of, listed

MAX_BYTES = 50 << 20
MAX_FILES = 2000
MAX_DEPTH = 16

_LITTER = {"__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"}
_BOT_CLASS = re.compile(rb"\bclass\s+\w{1,200}\s*\([^)]{0,200}\bBot\b")


def is_litter(name: str) -> bool:
    """What systems and tools leave in a folder, and is no part of a bot."""
    return name.startswith(".") or name in _LITTER or name.endswith(".egg-info")


class Budget:
    """Refuses more files or bytes than the limit, before they are read."""

    def __init__(self, size: int = MAX_BYTES, files: int = MAX_FILES, what: str = "a bot") -> None:
        self.size, self.files, self.what = size, files, what
        self._size = self._files = 0

    def spend(self, path: str, size: int) -> None:
        self._size += size
        self._files += 1
        if self._size > self.size:
            raise TourneyError(
                f"It is larger than {self.size >> 20} MB, the limit for {self.what}."
            )
        if self._files > self.files:
            raise TourneyError(f"It has more than {self.files:,} files, the limit for {self.what}.")
        if path.count("/") > MAX_DEPTH:
            raise TourneyError(f"Its folders are nested more than {MAX_DEPTH} deep.")

    def spend_on(self, sizes: Mapping[str, int]) -> None:
        """All or nothing, so that one refused archive leaves room for the others."""
        before = self._size, self._files
        try:
            for path, size in sizes.items():
                self.spend(path, size)
        except TourneyError:
            self._size, self._files = before
            raise


def read_files(
    path: Path, budget: Budget | None = None, flaws: dict[str, str] | None = None
) -> Files:
    """A file, or all in a folder. Raises TourneyError if it is too large.

    A path that cannot be taken, such as a link, is noted in `flaws` if given, and else refused.
    """
    budget, found_flaws = budget or Budget(), {} if flaws is None else flaws
    try:
        if path.is_dir():
            found = list(_walk(path, "", budget, found_flaws))
        elif path.is_file():
            found = [(path.name, path)]
            budget.spend(path.name, path.stat().st_size)
        else:
            raise TourneyError("It is not an ordinary file.")
        if flaws is None and found_flaws:
            raise TourneyError(min(found_flaws.values()))
        return {name: file.read_bytes() for name, file in sorted(found)}
    except OSError as error:
        raise TourneyError(f"Cannot read {error.filename}: {error.strerror}.") from None


def _walk(
    folder: Path, prefix: str, budget: Budget, flaws: dict[str, str]
) -> Iterator[tuple[str, Path]]:
    with os.scandir(folder) as items:
        for item in items:
            name, path = prefix + item.name, Path(item.path)
            if is_litter(item.name):
                continue
            if not name.isprintable():
                flaws[ascii(name)[1:-1]] = (
                    f"The name of its file {name!r} is not plain text. Rename it."
                )
            elif item.is_symlink() or not (item.is_file() or item.is_dir()):
                flaws[name] = f"{name} is a link or a special file. Put a real copy in its place."
            elif item.is_file():
                budget.spend(name, item.stat().st_size)
                yield name, path
            elif not (path / "pyvenv.cfg").exists():
                budget.spend(name, 0)
                yield from _walk(path, name + "/", budget, flaws)


def defines_a_bot(name: str, data: bytes) -> bool:
    """By the look of its text, as nothing may be run here."""
    if not name.endswith(".py") or name.rpartition("/")[2].startswith("test_"):
        return False
    return bool(_BOT_CLASS.search(_as_utf8(data)))


def bot_files(files: Files) -> list[str]:
    """The files at the top of a folder that could be its bot."""
    for name in (RECIPE, "bot.py"):
        if name in files:
            return [name]
    if _entry_points(files):
        return [PROJECT]
    sources = sorted(name for name in files if name.endswith(".py") and "/" not in name)
    bots = [name for name in sources if defines_a_bot(name, files[name])]
    return bots or (sources if len(sources) == 1 else [])


def _entry_points(files: Files) -> list[str]:
    """Those of a plugin's project, which can thus be entered without being installed."""
    try:
        points = parse_toml(files[PROJECT])["project"]["entry-points"][GROUP]
        return [str(entry).replace(" ", "") for entry in points.values()]
    except (KeyError, TypeError, AttributeError, TourneyError):
        return []


def entrant_of(name: str, origin: str, files: Files, entry: str | None = None) -> Entrant:
    if entry is None:
        candidates = bot_files(files)
        if not candidates:
            only = f" It has only {listed(files)}." if 0 < len(files) < 4 else ""
            raise TourneyError(
                f"It holds no bot.py, no {RECIPE}, and no other file with a Bot class.{only}"
            )
        if len(candidates) > 1:
            raise TourneyError(
                f"{listed(candidates)} each hold a Bot. Name the one to play bot.py."
            )
        entry = _entry_points(files)[0] if candidates == [PROJECT] else candidates[0]
    files = {path: _as_utf8(data) if path.endswith(".py") else data for path, data in files.items()}
    entrant = Entrant(name, origin, entry, hash_of(files), files)
    entrant.command()  # a wrong recipe is refused now, not at the first game
    return entrant


def entrant_at(path: Path) -> Entrant:
    """The bot in a `.py` file or a folder."""
    if path.name in (RECIPE, "bot.py") and not _is_shared(path.parent):
        path = path.parent
    if path.is_file() and path.suffix != ".py":
        remedy = (
            "`tourney submit` unpacks it"
            if path.suffix == ".zip"
            else "its name must end in .py; a folder will do too"
        )
        raise TourneyError(f"It is not a Python file: {remedy}.")
    title = Path(os.path.abspath(path)).name if path.is_dir() else path.stem
    if not path.name.isprintable():
        raise TourneyError("Its file name is not plain text. Rename it.")
    return entrant_of(name_for(title), PurePosixPath(path).as_posix(), read_files(path))


def _is_shared(folder: Path) -> bool:
    """Whether a folder is where people work, rather than one bot's own."""
    return folder.resolve() in (Path.cwd(), Path.cwd() / "bots", *Path.cwd().parents)


def _as_utf8(source: bytes) -> bytes:
    """Python cannot read the UTF-16 that some Windows tools write."""
    if encoding_of(source[:4]) == "utf-8-sig":
        return source
    try:
        return decode(source).encode()
    except UnicodeError:
        return source
