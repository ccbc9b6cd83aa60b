"""Reading a bot from a file, a folder, an archive or a plugin's wheel.

Every command reads a bot through `load_bot`, so the hash that its author sees is the hash that
plays.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import PathDistribution
from itertools import product
from pathlib import Path

from tourney.bots import layout
from tourney.bots.archives import UnpackLimit, archive_stem, is_archive, refuse_placeholder, unpack
from tourney.bots.entrant import GROUP, PROJECT, Entrant, Files, FilesOnDisk, hash_files, make_name
from tourney.bots.paths import (
    IS_A_LINK,
    check_letter_case,
    check_path,
    check_size,
    display_path,
    join_some,
)
from tourney.bots.recipe import RECIPE, find_products, parse_recipe
from tourney.bots.submitted import is_from_stranger
from tourney.errors import DiskFull, TourneyError, is_disk_full
from tourney.files import TemporaryFolder

MAX_NESTING = 3  # archives inside archives

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_HINTS = {
    r"\.ipynb": "is a notebook. Export it as a Python script (`jupyter nbconvert --to script`,"
    " or in Colab: File, Download, Download .py), and send the .py file.",
    r"\.(rar|7z|gz|bz2|xz|zst)": "is a kind of archive that tourney cannot open. Send a zip.",
    r"\.py\.\w+": "must be renamed, so that its name ends in .py.",
    r"\.(js|mjs|ts|java|jar|c|cc|cpp|rs|go|rb|exe)": "is not Python, so it needs a folder with a"
    f" {RECIPE} that says how to build and start it. For an example, type `tourney new NAME"
    " --template cpp`, or the same with java or javascript.",
}


def load_bot(path: Path, name: str | None = None) -> Entrant:
    """Return the bot at `path`, under `name` or else the name that the path gives it.

    Raises TourneyError, with a reason that its author can act on.
    """
    return locate_bot(path, name)[0]


def locate_bot(path: Path, name: str | None = None) -> tuple[Entrant, str]:
    """Return what `load_bot` does, and where the bot's main file lies within `path`."""
    path = layout.whole_bot(path)
    title = Path(os.path.abspath(path)).name
    search = _BotSearch()
    with _reading():
        main, location = search.find_bot(path)
        if main == path:
            check_path(title)
        paths = {layout.import_name(title): path} if main == path else layout.list_bot_files(main)
        entry = layout.import_name(main.name)
        contents = _select_contents(paths, entry)
        if main.name == PROJECT:
            declared, entry = next(iter(layout.read_entry_points(main).items()))
            contents[PROJECT] = _declare_plugin(declared, entry)
            name = name or (make_name(declared) if path.suffix == ".whl" else None)
        files = FilesOnDisk(contents, search.temporary)
    name = name or make_name(title if path.is_dir() else archive_stem(title))
    return make_entrant(name, display_path(path), entry, files, is_from_stranger(path)), location


def load_package(path: Path, name: str, origin: str, entry: str) -> Entrant:
    """Return the bot `entry`, a `module:Class` in the installed package or module at `path`."""
    with _reading():
        paths = {path.name: path}
        if path.is_dir():
            paths = {f"{path.name}/{key}": file for key, file in layout.list_files(path).items()}
        contents = _select_contents(paths, entry)
        if origin.startswith("plugin "):
            contents[PROJECT] = _declare_plugin(name, entry)
        return make_entrant(name, origin, entry, FilesOnDisk(contents), is_from_stranger(path))


def make_entrant(
    name: str, origin: str, entry: str, files: Files, from_stranger: bool = False
) -> Entrant:
    """Return an entrant with exactly these files, and their hash."""
    return Entrant(name, origin, entry, hash_files(files), files, from_stranger=from_stranger)


def read_files(path: Path) -> FilesOnDisk:
    """Return a file, or all in a folder that are not ignored, as a run or a build has left them."""
    with _reading():
        paths = layout.list_files(path) if path.is_dir() else {path.name: path}
        check_size({name: file.stat().st_size for name, file in paths.items()})
        return FilesOnDisk(paths)


def _declare_plugin(name: str, entry: str) -> bytes:
    """Return a `pyproject.toml` that says no more than which class of a package is the bot.

    With it a plugin has the same files, whether it is read as source, as a wheel or installed.
    """
    name, entry = (json.dumps(text, ensure_ascii=False) for text in (name, entry.replace(" ", "")))
    return f'[project.entry-points."{GROUP}"]\n{name} = {entry}\n'.encode()


def _select_contents(paths: Mapping[str, Path], entry: str) -> dict[str, Path | bytes]:
    """Check a bot's files, drop what an earlier build has left, and convert UTF-16 source."""
    if entry == RECIPE:
        refuse_placeholder(paths[RECIPE])
        products = find_products(paths, parse_recipe(paths[RECIPE].read_bytes()))
        paths = {name: path for name, path in paths.items() if name not in products}
    check_size({name: path.stat().st_size for name, path in paths.items()})
    check_letter_case(paths)
    contents: dict[str, Path | bytes] = dict(paths)
    for name, path in paths.items():
        refuse_placeholder(path)
        if layout.read_head(path).startswith(_LFS_POINTER):
            raise TourneyError(
                f"{name} is a Git LFS pointer, and not the file that it stands for. Run `git lfs"
                " pull` in a clone and send the files from there, or delete it if it is not needed."
            )
        if name.endswith(".py") and (source := path.read_bytes()) != layout.as_utf8(source):
            contents[name] = layout.as_utf8(source)
    return contents


class _BotSearch:
    """The search for one bot, which unpacks archives for as long as it has found none."""

    def __init__(self) -> None:
        self.temporary: TemporaryFolder | None = None
        self._quota = UnpackLimit("an entry", 1 << 30, 30_000)
        self._seen: dict[Path, str] = {}  # each file, and its path as its author knows it

    def find_bot(self, path: Path) -> tuple[Path, str]:
        """Return the main file of the only bot at `path`, and its path as its author knows it."""
        if not path.is_dir() and not path.is_file():
            raise TourneyError("It is not an ordinary file." if path.exists() else "It is missing.")
        self._seen = {path: path.name} if path.is_file() else {}
        found = self._search(path, "", 0) if path.is_dir() or is_archive(path.name) else []
        if len(found) > 1:
            raise TourneyError(
                f"It holds several bots: {join_some(self._seen[main] for main in found)}."
                " Keep only the one that is to play, or put that one at the top as bot.py."
            )
        # Loading a lone Python file tells its author more than we could.
        found = found or [file for file in self._seen if file.suffix.lower() == ".py"]
        if len(found) != 1:
            raise TourneyError(self._explain_absence(path))
        if found[0] != path:
            self._refuse_unusable(found[0])
        return found[0], self._seen[found[0]]

    def _search(self, path: Path, prefix: str, depth: int) -> list[Path]:
        """Return the main files in a folder or an archive, which lies in `depth` others."""
        folder = path
        if not path.is_dir():
            if (depth := depth + 1) > MAX_NESTING:
                raise TourneyError(f"It has archives inside archives more than {MAX_NESTING} deep.")
            self.temporary = self.temporary or TemporaryFolder()
            folder = self.temporary.path / str(len(os.listdir(self.temporary.path)))
            unpack(path, folder, self._quota)
            if path.suffix.lower() == ".whl":
                _convert_wheel(folder, self._seen[path])
        found, files = layout.search_folder(folder)
        self._seen |= {file: prefix + display_path(file.relative_to(folder)) for file in files}
        for archive in [] if found else [file for file in files if is_archive(file.name)]:
            self._refuse_unusable(archive)
            found += self._search(archive, f"{self._seen[archive]}/", depth)
        return found

    def _refuse_unusable(self, file: Path) -> None:
        if file.is_symlink() or not file.is_file():
            raise TourneyError(f"{self._seen[file]} {IS_A_LINK}")
        refuse_placeholder(file)

    def _explain_absence(self, path: Path) -> str:
        """Return the likeliest reason why there is no bot at `path`."""
        for file in self._seen:
            self._refuse_unusable(file.resolve() if file == path else file)
        names = [name for name in self._seen.values() if not is_archive(name)]
        if names == [RECIPE] and not path.is_dir():
            return f"A {RECIPE} needs the files beside it. Name their folder instead."
        for (suffix, hint), name in product(_HINTS.items(), names):
            if re.search(f"{suffix}$", name, re.IGNORECASE):
                return f"{name} {hint}"
        contents = f" It has only {join_some(names)}." if names else ""
        return f"It holds no bot.py, no {RECIPE}, and no other file with a Bot class.{contents}"


def _convert_wheel(folder: Path, wheel: str) -> None:
    """Replace an unpacked wheel's metadata with a `pyproject.toml` that declares its bot."""
    for metadata in list(folder.glob("*.dist-info/")):
        try:
            points = list(PathDistribution(metadata).entry_points.select(group=GROUP))
        except (ValueError, TypeError):
            raise TourneyError(f"The entry points of {wheel} cannot be read.") from None
        if len(points) > 1:
            names = join_some(point.name for point in points)
            raise TourneyError(f"{wheel} declares several bots: {names}. Keep only one.")
        shutil.rmtree(metadata)
        for point in points:
            (folder / PROJECT).write_bytes(_declare_plugin(point.name, point.value))


@contextmanager
def _reading() -> Iterator[None]:
    """Turn a failure to read a bot's file into a TourneyError that names the file."""
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            raise DiskFull(f"The disk that holds {error.filename} is full.") from None
        raise TourneyError(f"Cannot read {error.filename}: {error.strerror}.") from None
