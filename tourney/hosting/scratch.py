"""The temporary folders of bots' processes."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

MAX_BYTES = 64 << 20
MAX_FILES = 1000


def furnish(scratch: Path, directory: Path) -> None:
    """Make a working folder in which relative paths find the bot's own files."""
    scratch.mkdir()
    for item in directory.iterdir():
        try:
            (scratch / item.name).symlink_to(item)
        except OSError:  # Windows allows links only to some users
            (shutil.copytree if item.is_dir() else shutil.copy)(item, scratch / item.name)


def overflows(scratch: Path, open_files: dict[int, int]) -> bool:
    """Whether a folder is past the limits. `open_files` gives sizes by inode, deleted ones too."""
    sizes, waiting, count = dict(open_files), [str(scratch)], 0
    while waiting:
        try:
            with os.scandir(waiting.pop()) as items:
                for item in items:
                    count += not item.is_symlink() or os.path.dirname(item.path) != str(scratch)
                    if count > MAX_FILES:
                        return True
                    if item.is_dir(follow_symlinks=False):
                        waiting.append(item.path)
                    else:
                        sizes[item.inode()] = item.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # what cannot be measured could hide anything
            return True
    return sum(sizes.values()) > MAX_BYTES


def remove(folder: Path) -> None:
    """Remove a folder, however deep and with whatever modes a bot has left it."""
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        moved = 0
        while items := list(os.scandir(folder)):
            for item in items:
                if not item.is_dir(follow_symlinks=False):
                    os.unlink(item.path)
                    continue
                os.chmod(item.path, 0o700)
                for inner in list(os.scandir(item.path)):
                    if inner.is_dir(follow_symlinks=False):
                        os.chmod(inner.path, 0o700)
                    moved += 1
                    os.rename(inner.path, folder / f".{id(items)}-{moved}")
                os.rmdir(item.path)
        folder.rmdir()
