"""The files of every version, each stored once under its hash, and their copies in `bots/`."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

from tourney.bots.entrant import Files, FilesOnDisk, write_files
from tourney.bots.reading import load_bot
from tourney.bots.submitted import WITHDRAWN
from tourney.errors import TourneyError
from tourney.files import write_atomic
from tourney.settings.workspace import BOTS, PLACING, REPLACED, STORE, SUBMITTED

_FILES = STORE / "files"


def store_files(files: Files) -> dict[str, str]:
    """Store the files that are not stored yet, and return the hash of each by its path."""
    _FILES.mkdir(exist_ok=True)
    hashes = {}
    for path, data in files.items():
        hashes[path] = sha256(data).hexdigest()
        if not (_FILES / hashes[path]).exists():
            write_atomic(_FILES / hashes[path], data, private=True)
    return hashes


def read_stored(hashes: dict[str, str]) -> Files:
    """Return the files that `store_files` gave those hashes."""
    return FilesOnDisk({path: _FILES / Path(hash).name for path, hash in hashes.items()})


def path_in_bots(bot: str, paths: Collection[str]) -> Path:
    """Return where a bot with those files lies. Only a lone Python file needs no folder."""
    first, *others = paths
    is_lone = not others and "/" not in first and first.endswith(".py")
    return BOTS / (f"{bot}.py" if is_lone else bot)


def find_in_bots(bot: str) -> Path | None:
    """Return the file or folder of that bot, if it is in `bots/`."""
    return next((path for path in (BOTS / bot, BOTS / f"{bot}.py") if path.exists()), None)


def hash_bot(path: Path) -> str | None:
    """Return the hash of the bot at `path`, or None if it cannot be read."""
    with suppress(TourneyError):
        return load_bot(path).hash
    return None


def mark_submitted(bot: str, hash: str | None, public_name: str | None) -> None:
    """Leave the mark by which a run knows that a bot is somebody else's, and what to call it."""
    SUBMITTED.mkdir(exist_ok=True)
    write_atomic(SUBMITTED / bot, f"{hash or WITHDRAWN} {public_name or ''}".encode(), private=True)


def place_in_bots(
    bot: str, hash: str | None, files: dict[str, str], stored: Collection[str | None]
) -> Path | None:
    """Put a stored version into `bots/`, or with none take the bot out. It can be done again.

    An old bot with hidden files, or with none of the `stored` hashes, has somebody's work by hand
    in it. Then it is kept, and its new path is returned.
    """
    old, new, kept = find_in_bots(bot), PLACING / "new", None
    old_hash = hash_bot(old) if old else None
    if hash and hash == old_hash:
        return None
    for folder in (new, PLACING / "old"):
        shutil.rmtree(folder, ignore_errors=True)
    write_files(read_stored(files), new)  # first, so that on a full disk the old version stays
    if old and (old_hash not in stored or any(old.glob(".*"))):
        shelves = (REPLACED / f"{bot}-{number}" for number in count(1))
        kept = next(shelf for shelf in shelves if not shelf.exists()) / old.name
    if old:
        (target := kept or PLACING / "old" / old.name).parent.mkdir(parents=True)
        old.rename(target)
    if files:
        place = path_in_bots(bot, files)
        (new / next(iter(files)) if place.suffix else new).rename(place)
    return kept
