"""Which names a bot's files may have, and how many and how large they may be."""

import heapq
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from tourney.errors import TourneyError
from tourney.text import join_words, shorten

MAX_BYTES = 50 << 20
MAX_FILES = 2000
MAX_DEPTH = 16
IS_A_LINK = "is a link or a special file. Put a real copy in its place."

_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 700
_IGNORED = {"__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"}
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*\\]|[. ](/|$)|(^|/)(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *([./]|$)', re.IGNORECASE
)


def is_ignored(name: str, folder: str = "") -> bool:
    """Return whether `name`, in `folder`, is hidden or was left by a system or a tool.

    Cargo needs its `.cargo/`, and the hidden files of vendored crates, whose checksums it checks.
    """
    if "/vendor/" in f"/{folder}/" and name.startswith("."):
        return name.startswith("._") or name in (".git", ".gitignore", ".DS_Store")
    is_hidden = name.startswith(".") and name not in ("..", ".cargo")
    return is_hidden or name in _IGNORED or name.endswith(".egg-info")


def display_path(path: Path) -> str:
    """Return `path` with forward slashes, and with any bytes that are not text spelt out."""
    return path.as_posix().encode(errors="backslashreplace").decode()


def join_some(paths: Iterable[str], most: int = 5) -> str:
    """Join the first few of `paths` into a phrase that counts the rest."""
    names = [shorten(path, 100) for path in paths]
    return join_words(
        names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    )


def is_plain_text(name: str) -> bool:
    """Return whether `name` is Unicode text with no control codes."""
    return name.isprintable() or all(unicodedata.category(c) not in ("Cc", "Cs") for c in name)


def windows_can_hold(path: str) -> bool:
    """Return whether Windows allows a file to have this path."""
    return not _NOT_ON_WINDOWS.search(path)


def can_be_written(path: str) -> bool:
    """Return whether this system allows a file to have this path."""
    return os.name != "nt" or windows_can_hold(path)


def check_path(path: str, max_depth: int = MAX_DEPTH) -> None:
    """Raise TourneyError unless a bot's file may have this path within its folder."""
    if not is_plain_text(path):
        raise TourneyError(f"The name of its file {path[:200]!a} is not plain text. Rename it.")
    parts = path.encode().split(b"/")
    if b".." in parts:
        raise TourneyError(f"{shorten(path, 200)} leads out of the folder.")
    if len(parts) > max_depth + 1:
        raise TourneyError(f"Its folders are nested more than {MAX_DEPTH} deep.")
    if len(path.encode()) > _MAX_PATH_BYTES or max(map(len, parts)) > _MAX_NAME_BYTES:
        raise TourneyError(f"The name of its file {shorten(path, 60)} is too long. Rename it.")
    check_writable_name(path)


def check_writable_name(path: str) -> None:
    """Raise TourneyError if a bot's file has a path that this system does not allow."""
    if not can_be_written(path):
        raise TourneyError(f"Windows cannot hold a file named {path}. Rename it, or use Linux.")


def check_letter_case(paths: Collection[str]) -> None:
    """Raise TourneyError if two of `paths` would clash on macOS or Windows."""
    taken = Counter(path.casefold() for path in paths)
    taken.update({str(folder) for path in taken for folder in PurePosixPath(path).parents})
    for path in paths:
        if taken[path.casefold()] > 1:
            raise TourneyError(f"The path {path} occurs twice, in different letter case.")


def check_size(sizes: Mapping[str, int]) -> None:
    """Raise TourneyError if these files are too much for a bot, and name those most to blame."""
    if sum(sizes.values()) > MAX_BYTES:
        largest = heapq.nlargest(3, sizes, key=sizes.__getitem__)
        named = [f"{shorten(path, 100)} ({_format_size(sizes[path])})" for path in largest]
        raise TourneyError(
            f"It is larger than {MAX_BYTES >> 20} MB, the limit for a bot. The largest of its"
            f" files: {join_words(named)}."
        )
    if len(sizes) > MAX_FILES:
        folders = Counter("/".join(path.split("/")[:-1][:2]) for path in sizes)
        folder, count = folders.most_common()[0]
        where = f" {count:,} of them are in {shorten(folder, 100)}/." if folder else ""
        raise TourneyError(f"It has more than {MAX_FILES:,} files, the limit for a bot.{where}")


def _format_size(size: int) -> str:
    return f"{size / (1 << 20):,.1f} MB" if size >> 17 else "under 0.1 MB"
