"""Where the bot lies in a folder, and which of the files there are part of it.

A bot's main file is its `bot.toml`, its `bot.py`, a plugin's `pyproject.toml`, or else the file
with a `Bot` class. The bot is the outermost folder that has a main file. Nothing is imported to
find that out.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from tourney.bots.archives import ENVIRONMENT_MARKS
from tourney.bots.entrant import GROUP, PROJECT
from tourney.bots.paths import IS_A_LINK, MAX_DEPTH, MAX_FILES, check_path, is_ignored
from tourney.bots.recipe import BUILD_MARKS, RECIPE, parse_recipe
from tourney.errors import TourneyError
from tourney.settings.toml import parse_toml
from tourney.settings.workspace import BOTS, LOGS
from tourney.text import decode, shorten

MAX_SEARCHED = 10_000  # files around a bot

_HEAD = 1 << 20  # bytes of a file that are read to tell what it is
_BOT_CLASS = re.compile(rb"\bclass\s+\w{1,200}\s*\([^)]{0,200}\bBot\b")
_SUBCLASS = re.compile(rb"\bclass\s+\w{1,200}\s*\(")
_LIKE_A_BOT = re.compile(rb"\bdef\s+act\s*\(\s*self\b|\btourney\.house\b")
_LAST_RESORTS = {"test", "tests", "build", "dist", "target", "node_modules", "site-packages"}
_NOT_INSTALLED = re.compile(r"build|dist|docs|tests?|(README|LICEN[CS]E)[^/]*|[^/]*\.lock")


def whole_bot(path: Path) -> Path:
    """Return the folder of a `bot.py` or `bot.toml`, unless people work there. Else `path`."""
    if path.name not in (RECIPE, "bot.py"):
        return path
    shared = (Path.cwd(), Path.cwd() / BOTS, *Path.cwd().parents)
    return path if path.parent.resolve() in shared else path.parent


def find_bots(folder: Path) -> list[Path]:
    """Return the main file of each bot in `folder`. Archives are not opened."""
    return search_folder(folder)[0]


def search_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the main file of each bot in `folder`, and all the files that were looked at.

    A bot among tests or the products of a build counts only if there is no other.
    """
    found: list[Path] = []
    seen: list[Path] = []
    waiting = [folder]
    for current in waiting:
        paths = [path for path in sorted(current.iterdir()) if not is_ignored(path.name)]
        folders = [path for path in paths if path.is_dir() and not path.is_symlink()]
        files = sorted(set(paths) - set(folders))
        seen += files
        if len(seen) + len(waiting) > MAX_SEARCHED:
            raise TourneyError(f"It has more than {MAX_SEARCHED:,} files, the limit for an entry.")
        main = _main_files(files)
        found += main
        if not main or current.name == BOTS.name:  # whose folders are bots of their own
            check_path(current.relative_to(folder).as_posix(), 2 * MAX_DEPTH)
            waiting += [path for path in folders if not _is_left_out(path, is_top=True)]
    likely = [path for path in found if _LAST_RESORTS.isdisjoint(path.relative_to(folder).parts)]
    return likely or found, seen


def _main_files(files: list[Path]) -> list[Path]:
    """Return those among one folder's `files` that have the best claim to be a bot's main file."""
    claims: list[Callable[[Path], object]] = [
        lambda path: path.name == RECIPE,
        lambda path: import_name(path.name) == "bot.py",
        lambda path: path.name == PROJECT and read_entry_points(path),
        lambda path: _BOT_CLASS.search(_read_source(path)),
        defines_bot,
    ]
    return next(filter(None, (list(filter(claim, files)) for claim in claims)), [])


def defines_bot(path: Path) -> bool:
    """Return whether `path` is Python that seems to define a bot, or a subclass of one."""
    code = _read_source(path)
    return bool(_BOT_CLASS.search(code) or (_LIKE_A_BOT.search(code) and _SUBCLASS.search(code)))


def _read_source(path: Path) -> bytes:
    """Return the start of a Python file that is not a test, or else nothing."""
    is_source = path.suffix.lower() == ".py" and not path.name.startswith("test_")
    return as_utf8(read_head(path)) if is_source else b""


def read_head(path: Path) -> bytes:
    """Return enough of a file to tell what it is, or nothing if it is a link or a special file."""
    if path.is_symlink() or not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_HEAD)


def as_utf8(source: bytes) -> bytes:
    """Return Python source as Python can read it, which UTF-16 from Windows tools is not."""
    if not json.detect_encoding(source).startswith("utf-8"):
        with suppress(UnicodeError):
            return decode(source).encode()
    return source


def import_name(path: str) -> str:
    """Return `path` with a suffix such as `.PY` in lower case, so that Python can import it."""
    return f"{path[:-3]}.py" if path.lower().endswith(".py") else path


def read_entry_points(project: Path) -> dict[str, str]:
    """Return the bots that a `pyproject.toml` declares, each as `module:Class` under its name."""
    try:
        points = parse_toml(read_head(project))["project"]["entry-points"][GROUP]
        return {name: str(entry).replace(" ", "") for name, entry in points.items()}
    except (KeyError, TypeError, AttributeError, TourneyError):
        return {}


def list_bot_files(main: Path) -> dict[str, Path]:
    """Return the files that count in the bot whose main file is `main`, by path within the bot."""
    home = main.parent
    is_built = main.name == RECIPE and bool(parse_recipe(read_head(main)).build)

    def skip(folder: Path) -> bool:
        top = folder.name if folder.parent == home else ""
        is_cargos = top == "target" and _has_any(home, "Cargo.toml")
        is_product = is_built and (is_cargos or _has_any(folder, *BUILD_MARKS))
        is_not_installed = main.name == PROJECT and bool(_NOT_INSTALLED.fullmatch(top))
        return is_product or is_not_installed or _is_left_out(folder, bool(top))

    files = list_files(home, skip)
    for name in list(files):
        if import_name(name) not in files:
            files[import_name(name)] = files.pop(name)
    return _as_installed(files) if main.name == PROJECT else files


def _is_left_out(folder: Path, is_top: bool) -> bool:
    """Return whether `folder` is a virtual environment, or holds what tourney has logged."""
    is_run = _has_any(folder, "run.json") and _has_any(folder, "entrants")
    return is_run or (is_top and folder.name == LOGS.name) or _has_any(folder, *ENVIRONMENT_MARKS)


def _has_any(folder: Path, *names: str) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def _as_installed(files: dict[str, Path]) -> dict[str, Path]:
    """Return a plugin's files without docs and tests, and with its package moved up from `src/`."""
    entry = next(iter(read_entry_points(files[PROJECT]).values()))
    top = re.split("[.:]", entry)[0]
    for prefix in ("", "src/"):
        is_in_package = re.compile(rf"{prefix}{re.escape(top)}(\.py$|/)").match
        if any(map(is_in_package, files)):
            return {
                name.removeprefix(prefix) if is_in_package(name) else name: path
                for name, path in files.items()
                if is_in_package(name) or not _NOT_INSTALLED.fullmatch(name)
            }
    raise TourneyError(
        f"Its {PROJECT} names the bot {shorten(entry, 80)}, whose code is not among its files."
    )


def list_files(
    folder: Path, skip: Callable[[Path], bool] = lambda inner: _has_any(inner, "pyvenv.cfg")
) -> dict[str, Path]:
    """Return the files under `folder` by path, up to one more than a bot may have.

    Ignored names are left out, and so are the folders that `skip` picks. Raises TourneyError for a
    link, a special file or a name that a bot's file may not have.
    """

    def walk(current: Path, prefix: str) -> Iterator[tuple[str, Path]]:
        """Yield each file under `current`, with its path from `prefix` on."""
        for path in sorted(current.iterdir()):
            name = prefix + path.name
            if is_ignored(path.name, prefix) or (path.is_dir() and skip(path)):
                continue
            check_path(name)
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                raise TourneyError(f"{name} {IS_A_LINK}")
            yield from walk(path, f"{name}/") if path.is_dir() else [(name, path)]

    return dict(islice(walk(folder, ""), MAX_FILES + 1))
