"""Writing files whole, locking them, and keeping them from the other accounts of this machine."""

import atexit
import os
import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path

from tourney.errors import TourneyError


def write_atomic(path: Path, data: bytes | Iterable[bytes], private: bool = False) -> None:
    """Write a file whole or not at all. Only its owner can read a `private` one."""
    draft = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        error.filename = str(path)  # and not the draft, which the user has never heard of
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def make_private(path: Path | int) -> None:
    """Take away all access but the owner's, from a file, a folder or an open file.

    Devices and pipes are left alone, as is whatever this account may not change.
    """
    if os.name == "posix":
        with suppress(OSError):
            mode = os.stat(path).st_mode
            if mode & 0o077 and (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                os.chmod(path, stat.S_IMODE(mode) & ~0o077)


def make_private_folder(path: Path) -> None:
    """Create a folder that only its owner can enter, or close the one that is there."""
    path.mkdir(0o700, parents=True, exist_ok=True)
    make_private(path)


def open_private(path: str, flags: int) -> int:
    """Open a file that only its owner can read. Give this to `open` as its `opener`."""
    descriptor = os.open(path, flags, 0o600)
    make_private(descriptor)
    return descriptor


def lock(path: Path, if_taken: str) -> AbstractContextManager[object]:
    """Take the lock at `path`, which the result releases. Raises TourneyError with `if_taken`."""
    import filelock

    try:
        return filelock.FileLock(path).acquire(timeout=0)
    except filelock.Timeout:
        raise TourneyError(if_taken) from None


class TemporaryFolder:
    """A private folder that lasts until it is closed or forgotten, or this process is killed."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(dir=temporary_root()))
        self._remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Remove the folder and all that it holds."""
        self._remove()


@cache
def temporary_root() -> Path:
    """Return a folder that a second process removes when this one ends, in whatever way."""
    import subprocess

    root = Path(tempfile.mkdtemp(prefix="tourney-")).resolve()
    remove = "import shutil, sys; sys.stdin.read(1); shutil.rmtree(sys.argv[1], True)"
    cleaner = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", remove, root],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=root.parent,
        start_new_session=True,  # out of the reach of Ctrl-C, and of a kill of our group
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    atexit.register(cleaner.communicate, b"\n")  # a forked child may keep the pipe open
    return root
