"""The temporary folders of bots' processes."""

import errno
import itertools
import os
import re
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tourney.errors import DiskFull

MAX_BYTES = 64 << 20
MAX_FILES = 1000
UMASK = 0o022  # of every bot and build

# How a write that found no room ends, in the words of the system, SQLite, NumPy and torch.
_NO_ROOM = (
    rf"No space left|not enough space|Errno {errno.ENOSPC}\b|ENOSPC|Bus error"
    r"|disk is full|requested and \d+ written|file write failed"
)
_numbers = itertools.count(1)


class Quota(NamedTuple):
    """The most that a folder may hold."""

    size: int
    items: int  # files and folders


def quota(sizes: Mapping[str, int]) -> Quota:
    """Return what the scratch folder of a bot with files of these sizes may hold."""
    folders = {name[: slash.start()] for name in sizes for slash in re.finditer("/", name)}
    return Quota(MAX_BYTES + sum(sizes.values()), MAX_FILES + len(sizes) + len(folders))


def new_path(root: Path, purpose: str) -> Path:
    """Return a path under `root` that this process has not used."""
    return root / f"{purpose}-{next(_numbers)}"


def reset_modes(folder: Path) -> None:
    """Give a folder that this process has filled the modes that a bot's own umask would have."""
    if sys.platform != "win32" and folder.stat().st_mode & 0o777 != 0o777 & ~UMASK:
        for path in [folder, *folder.rglob("*")]:
            runs = path.is_dir() or path.stat().st_mode & 0o100
            path.chmod((0o777 if runs else 0o666) & ~UMASK)


def raise_if_disk_full(folder: Path, error_text: str) -> None:
    """Raise RunnerFailure if a bot has failed for want of room on the disk that holds `folder`.

    The file that filled the disk may have gone by now. So a bot that reports a full disk is
    believed if the disk has less room than it was promised.
    """
    is_reported = re.search(_NO_ROOM, error_text)
    is_full = shutil.disk_usage(folder).free < (MAX_BYTES if is_reported else 1 << 20)
    if is_reported and sys.platform != "win32" and (disk := os.statvfs(folder)).f_files:
        is_full |= disk.f_favail < MAX_FILES  # on a disk that counts its files
    if is_full:
        raise DiskFull(
            f"The disk that holds {folder.parent} is full. Each bot needs {MAX_BYTES >> 20} MB"
            " there. Make room, or set TMPDIR to a folder on another disk."
        )


def exceeds_quota(scratch: Path | str, open_files: dict[int, int], limit: Quota) -> bool:
    """Return whether a folder and the deleted `open_files` together hold more than `limit`."""
    sizes, waiting, count = dict(open_files), [str(scratch)], 0
    while waiting:
        try:
            with os.scandir(waiting.pop()) as items:
                for item in items:
                    count += 1
                    if count > limit.items:
                        return True
                    if item.is_dir(follow_symlinks=False):
                        waiting.append(item.path)
                    else:
                        sizes[item.inode()] = item.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # what cannot be measured could hide anything
            return True
    return sum(sizes.values()) > limit.size


def remove(*folders: Path | str) -> None:
    """Remove folders, however deep and with whatever modes a bot has left them."""
    for folder in folders:
        with suppress(RecursionError):
            shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            _remove_without_recursion(folder)


def _remove_without_recursion(folder: Path | str) -> None:
    """Remove a folder, by moving the contents of each subfolder up until none is left."""
    while items := list(os.scandir(folder)):
        for item in items:
            if not item.is_dir(follow_symlinks=False):
                os.unlink(item.path)
                continue
            os.chmod(item.path, 0o700)
            for inner in list(os.scandir(item.path)):
                if inner.is_dir(follow_symlinks=False):
                    os.chmod(inner.path, 0o700)
                os.rename(inner.path, os.path.join(folder, os.urandom(8).hex()))
            os.rmdir(item.path)
    os.rmdir(folder)
