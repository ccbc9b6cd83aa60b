"""An entrant, which is a bot under a name: its files, their hash, and the rules for names."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from tourney.bots.paths import check_writable_name
from tourney.bots.recipe import RECIPE, Recipe, parse_recipe
from tourney.errors import RunnerFailure, TourneyError
from tourney.files import TemporaryFolder

HOUSE, IN_PROCESS = "house", "in-process class"  # two origins
GROUP = "tourney.bots"  # of entry points
PROJECT = "pyproject.toml"
MAX_NAME = 40
_MAX_IN_MEMORY = 1 << 20  # bytes, for one bot

Files = Mapping[str, bytes]  # by path within the bot's folder, with forward slashes


class Entrant(msgspec.Struct, frozen=True):
    """A bot under a name, with the files that it had when it was read."""

    name: str
    origin: str
    """A path, `plugin DISTRIBUTION`, `module NAME` or `house`."""
    entry: str
    """`FILE.py`, `bot.toml` or `MODULE`. A Python one may end in `:Class`."""
    hash: str
    files: Files = {}
    params: dict[str, Any] = {}
    built: str = ""
    """Once it is built, `files` are what the build left, and this is their hash. `hash` is still
    that of its source."""
    from_stranger: bool = False
    """Whether it is other people's code, which runs outside the sandbox only by consent."""
    cls: Any = None
    """For a bot that was given as a class, as in a notebook: that class. It plays in process."""

    @property
    def key(self) -> str:
        """Return the form of its name by which names are compared."""
        return name_key(self.name)

    @property
    def is_house(self) -> bool:
        """Return whether it is one of tourney's own bots."""
        return self.origin == HOUSE and not self.files  # a folder may be named house

    @property
    def contents(self) -> tuple[str, ...]:
        """Return a key that entrants with the same files share. A hash alone may omit a name."""
        return (self.built or self.hash, *self.files)

    def with_params(self, params: Mapping[str, Any]) -> "Entrant":
        """Return it with these params in place of its own."""
        return msgspec.structs.replace(self, params=dict(sorted(params.items())))

    def named(self, name: str) -> "Entrant":
        """Return it under another name."""
        return msgspec.structs.replace(self, name=name)

    def copied_to(self, folder: Path) -> "Entrant":
        """Return it to be played from the copy of its files in `folder`, which nobody edits."""
        if not isinstance(self.files, FilesOnDisk):
            return self
        return msgspec.structs.replace(self, files=self.files.copied_to(folder))

    def with_private_copy(self) -> "Entrant":
        """Return it with a temporary copy of its large files, so that the originals may change."""
        return msgspec.structs.replace(self, files=FilesOnDisk(dict(self.files)))

    def recipe(self) -> Recipe | None:
        """Return what its `bot.toml` says, or None for a Python bot."""
        return parse_recipe(self.files[RECIPE]) if self.entry == RECIPE else None

    def command(self) -> list[str] | None:
        """Return the command that starts it, or None for a Python bot."""
        recipe = self.recipe()
        return recipe.command if recipe else None


class FilesOnDisk(Mapping[str, bytes]):
    """A bot's files as they were when it was read, by path within the bot.

    The smallest, which are those that people edit, are kept in memory. Of each of the others there
    is only a path and a hash, and reading one that has changed raises RunnerFailure.
    """

    def __init__(
        self, sources: Mapping[str, Path | bytes], temporary: TemporaryFolder | None = None
    ) -> None:
        """Read `sources`, and keep the `temporary` folder in which they lie, if they do."""
        self.sizes = {
            name: source.stat().st_size if isinstance(source, Path) else len(source)
            for name, source in sorted(sources.items())
        }
        self.hashes: dict[str, str] = {}
        self.large: dict[str, Path] = {}
        self._small: dict[str, bytes] = {}
        self._written: dict[str, int] = {}  # the time of our own copies, which need no second hash
        total = 0
        for name in sorted(sources, key=self.sizes.__getitem__):
            source, total = sources[name], total + self.sizes[name]
            data = source.read_bytes() if isinstance(source, Path) else source
            self.hashes[name] = sha256(data).hexdigest()
            if total <= _MAX_IN_MEMORY:
                self._small[name] = data
            elif isinstance(source, Path):
                self.large[name] = source.absolute()
            else:
                temporary = temporary or TemporaryFolder()
                self.large[name] = temporary.path / f"large-{len(self.large)}"
                self.large[name].write_bytes(data)
                self._written[name] = self.large[name].stat().st_mtime_ns
        self._temporary = temporary if self.large else None

    def copied_to(self, folder: Path) -> "FilesOnDisk":
        """Return the same files, to be read from the copy just written to `folder`."""
        files = copy(self)
        files.large = {name: folder.absolute() / name for name in self.large}
        files._written = {name: path.stat().st_mtime_ns for name, path in files.large.items()}
        return files

    def __getstate__(self) -> dict[str, Any]:
        """Leave the temporary folder out of a copy or a pickle. It stays this one's to remove."""
        return vars(self) | {"_temporary": None}

    def reduce_for_parent(self) -> Any:
        """Return how a worker pickles this, as its temporary folders end when it does."""
        return (FilesOnDisk, (dict(self),)) if self._temporary else self.__reduce_ex__(2)

    def __getitem__(self, name: str) -> bytes:
        if name in self._small:
            return self._small[name]
        path = self.large[name]
        with suppress(FileNotFoundError):
            data = path.read_bytes()
            is_untouched = path.stat().st_mtime_ns == self._written.get(name)
            if is_untouched or sha256(data).hexdigest() == self.hashes[name]:
                return data
        raise RunnerFailure(f"{path} has changed since its bot was read. Give the command again.")

    def __contains__(self, name: object) -> bool:
        return name in self.sizes

    def __iter__(self) -> Iterator[str]:
        return iter(self.sizes)

    def __len__(self) -> int:
        return len(self.sizes)


def file_sizes(files: Files) -> Mapping[str, int]:
    """Return the size of each of a bot's files, without reading any."""
    if isinstance(files, FilesOnDisk):
        return files.sizes
    return {name: len(data) for name, data in files.items()}


def hash_files(files: Files) -> str:
    """Return a lone file's SHA-256, or else that of what `sha256sum` prints for them, sorted."""
    known = files.hashes if isinstance(files, FilesOnDisk) else {}
    hashes = {path: known.get(path) or sha256(files[path]).hexdigest() for path in sorted(files)}
    if len(hashes) == 1:
        return next(iter(hashes.values()))
    listing = "".join(f"{digest}  {path}\n" for path, digest in hashes.items())
    return sha256(listing.encode()).hexdigest()


def write_files(files: Files, folder: Path) -> None:
    """Write a bot's files into `folder`, and make its programs and scripts executable."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        check_writable_name(name)
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if data.startswith((b"\x7fELF", b"#!")):  # zips and archives lose the mode
            path.chmod(0o755)


def name_key(name: str) -> str:
    """Return `name` without letter case, which the disks of macOS and Windows ignore too."""
    return name.casefold()


def make_names_unique(entrants: Iterable[Entrant]) -> list[Entrant]:
    """Return the entrants, with a number after each name that an earlier one has."""
    named: dict[str, Entrant] = {}
    for entrant in entrants:
        name, number = entrant.name, 1
        while name_key(name) in named:
            number += 1
            name = f"{entrant.name[: MAX_NAME - 1 - len(str(number))]}-{number}"
        named[name_key(name)] = entrant.named(name)
    return list(named.values())


def _is_letter(char: str) -> bool:
    """Return whether `char` is a letter, a digit, or a mark such as a vowel in Hindi."""
    return char.isalnum() or unicodedata.category(char).startswith("M")


def as_word(title: str) -> str:
    """Return `Ada Bot (1)` as `Ada-Bot`. The result may be empty, or too long for a name."""
    title = re.sub(
        r"\(\d+\)$|[\u200c\u200d\ufe00-\ufe0f]", "", unicodedata.normalize("NFC", title).strip()
    )
    words = "".join(char if _is_letter(char) or char in "-_" else " " for char in title).split()
    return re.sub(r"^[\W_]+", "", "-".join(words)).rstrip("-_")


def make_name(title: str) -> str:
    """Return the name that a file or folder with this `title` gives its bot."""
    name = as_word(title)[:MAX_NAME].rstrip("-")
    if not name:
        raise TourneyError(
            f"No name can be made from {title!r}. Rename it, with letters or digits."
        )
    return name


def check_name(name: str) -> str:
    """Return `name`, or raise TourneyError if no bot may have it."""
    is_word = name[:1].isalnum() and all(_is_letter(char) or char in "-_" for char in name)
    if not is_word or len(name) > MAX_NAME:
        raise TourneyError(
            f"{name[:80]!r} cannot name a bot. Use up to {MAX_NAME} letters, digits, - and _,"
            " and start with a letter or digit."
        )
    return name
