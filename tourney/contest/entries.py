"""One sender's entry in a download, and the bot that it holds."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from tourney.bots.archives import PackedFile, archive_stem
from tourney.bots.discovery import load_submission
from tourney.bots.entrant import Entrant, FilesOnDisk, as_word
from tourney.bots.paths import IS_A_LINK, can_be_written
from tourney.bots.reading import locate_bot
from tourney.bots.recipe import RECIPE
from tourney.contest.receipts import Sender
from tourney.errors import TourneyError, is_disk_full
from tourney.files import TemporaryFolder

T = TypeVar("T")
Listing = dict[str, Path]  # what is at the top of a folder; a folder's name ends in a slash
_SAYS_NOTHING = re.compile(
    r"(?i)(archive|bots?|code|downloads?|entry|entries|files?|inbox|src|submissions?|)[-\d]*"
)


class Entry(NamedTuple):
    """What one sender handed in, in one attempt."""

    sender: Sender
    files: Listing
    """Under the names that the sender gave them. A folder under "" holds the rest."""
    items: list[str]
    """The files and folders at the top of the download that they came from."""
    is_marked_late: bool | None = None
    attempt: int | None = None
    """A number that is higher for whatever reached the site later, if the site gives one."""
    sent: float | None = None
    warning: str = ""
    packed: dict[Path, PackedFile] = {}
    """Its large files, which are empty on the disk and still lie in their zips."""


def load_entry(entry: Entry) -> Entrant:
    """Return an entry's bot, under the name that its files give it. Raises TourneyError."""
    if not entry.files:
        raise TourneyError("No file was sent, at most some text or a link. Upload the bot.")
    (item, path), *others = entry.files.items()
    if not os.path.lexists(path):
        return load_submission(str(path))
    is_whole = item in ("", path.name, f"{path.name}/") and item not in ("bot.py", RECIPE)
    is_wheel = item.endswith(".whl")  # whose file is named after its version
    with TemporaryFolder() as folder:
        if others or path.is_symlink() or not is_whole:
            path = _gather(entry.files, entry.packed, folder)
        elif entry.packed:
            path = _gather({path.name: path}, entry.packed, folder) / path.name
        bot, location = locate_bot(path, None if is_wheel else "entry")
        files = FilesOnDisk(bot.files)  # a copy that outlasts the folder
    # The outer name tells senders apart, unless it is as bare as `Archive`.
    inner = (as_word(archive_stem(part)) for part in location.split("/"))
    titles = [bot.name] if is_wheel else [entry.sender.name, *inner]
    telling = (title for title in titles if not _SAYS_NOTHING.fullmatch(title))
    return replace(bot, name=next(telling, entry.sender.name), files=files)


def _gather(files: Listing, packed: dict[Path, PackedFile], folder: Path) -> Path:
    """Copy a sender's files into `folder` under the names that the sender gave, and return it."""

    def copy(source: str | Path, target: str | Path) -> None:
        if Path(source) in packed:
            packed[Path(source)].extract(Path(target))
        else:
            shutil.copyfile(source, target)

    for name, path in files.items():
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            raise TourneyError(f"{name} {IS_A_LINK}")
        if name.rstrip("/") in (".", "..") or not can_be_written(name):
            raise TourneyError(f"A bot cannot have a file named {name}.")
        try:
            if path.is_dir():
                shutil.copytree(path, folder / name, True, copy_function=copy, dirs_exist_ok=True)
            elif not (folder / name).is_symlink():
                copy(path, folder / name)
        except OSError as error:
            if is_disk_full(error):
                raise
            raise TourneyError(f"{name} cannot be read: {error.strerror or error}.") from None
    return folder


def mentions(source: bytes, name: str) -> bool:
    """Return whether source code seems to import or open the file or folder of that name."""
    module, whole = (
        re.escape(text).encode(errors="replace") for text in (name.removesuffix(".py"), name)
    )
    pattern = rb"""(?m)^[ \t]*(import|from)\b.{0,200}[ .,]%b\b|["']%b["'/]""" % (module, whole)
    return bool(re.search(pattern, source))


def list_folder(folder: Path) -> Listing:
    """Return what is at the top of a folder. A link to a folder is listed as a file."""
    paths = sorted(folder.iterdir())
    return {path.name + "/" * (path.is_dir() and not path.is_symlink()): path for path in paths}


def shared_start(texts: Iterable[str]) -> str:
    """Return the longest text with which they all start."""
    return os.path.commonprefix(list(texts))  # noqa: RUF071


def group_by(items: Iterable[T], key: Callable[[T], object]) -> list[list[T]]:
    """Return the items that share a key together, in the order in which they came."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
