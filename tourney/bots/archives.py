"""Unpacking zips, wheels and tar archives that anybody may have made.

Only folders and ordinary files are ever written. A member that cannot be taken becomes a
placeholder: a small file that holds the reason. It refuses the bot that it is part of, and so one
bad file in a class's download costs only the person who sent it.
"""

import lzma
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from tourney.bots.paths import IS_A_LINK, MAX_DEPTH, check_path, check_size, is_ignored
from tourney.errors import DiskFull, TourneyError, is_disk_full
from tourney.text import escape_controls, shorten

ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")  # either makes a folder a virtual environment

_SUFFIX = re.compile(r"\.(zip|whl|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_PLACEHOLDER = b"\0not unpacked\0"
_LEAST_SIZE = 8 << 10  # what any member counts for, so that even listing them has an end
_MAX_HEADER = 1 << 20
_MAX_DEPTH = 2 * MAX_DEPTH  # a bot's own folders, and those that wrap it
_READ_ERRORS = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError,
    EOFError, OSError, NotImplementedError, ValueError, RuntimeError, OverflowError, IndexError,
)  # fmt: skip


@dataclass
class UnpackLimit:
    """The most that some archives may unpack to, together."""

    what: str = "a download"
    max_bytes: int = 8 << 30
    max_files: int = 1_000_000
    _bytes: int = 0
    _files: int = 0

    def spend(self, size: int = 0, files: int = 0) -> None:
        """Count more bytes, or files and folders, and raise TourneyError if that passes a limit."""
        self._bytes += size
        self._files += files
        if self._bytes > self.max_bytes or self._files > self.max_files:
            limits = f"{self.max_bytes >> 30} GB", f"{self.max_files:,} files and folders"
            excess = limits[self._files > self.max_files]
            raise TourneyError(f"It unpacks to more than {excess}, the limit for {self.what}.")


class _ArchiveItem(NamedTuple):
    """A file in an archive or, if its path ends in a slash, a folder."""

    path: str
    size: int
    open: Callable[[], IO[bytes] | None]
    problem: str = ""  # the rest of a sentence that starts with its path


class PackedFile(NamedTuple):
    """A file that `unpack` has checked, and left in its zip."""

    archive: Path
    number: int

    def extract(self, target: Path) -> None:
        """Write it to `target`. Raises TourneyError if it is damaged."""
        with (
            _reading(f"{target.name} cannot be read", target.parent),
            zipfile.ZipFile(self.archive) as archive,
            archive.open(archive.infolist()[self.number]) as source,
            target.open("wb") as copy,
        ):
            shutil.copyfileobj(source, copy)


def is_archive(name: str) -> bool:
    """Return whether `name` is that of an archive which `unpack` can open."""
    return bool(_SUFFIX.search(name))


def archive_stem(name: str) -> str:
    """Return a file's name without its suffix, which may be a double one such as `.tar.gz`."""
    return _SUFFIX.sub("", name) if is_archive(name) else Path(name).stem


def unpack(
    archive: Path,
    folder: Path,
    quota: UnpackLimit | None = None,
    can_wait: Callable[[str, int], bool] | None = None,
) -> dict[Path, PackedFile]:
    """Extract `archive` into `folder`. Raises TourneyError if it is damaged or too large.

    Hidden files and virtual environments are left empty, as no bot has a use for them. So is each
    file of a zip whose path and size `can_wait` picks, and those are returned.
    """
    refuse_placeholder(archive)
    folder.mkdir(parents=True, exist_ok=True)
    is_zip = archive.suffix.lower() in (".zip", ".whl")
    failure = f"{archive.name} is not a {'zip' if is_zip else 'tar archive'} that can be read"
    with _reading(failure, folder), archive.open("rb") as file:
        quota = quota or UnpackLimit()
        members = list((_list_zip if is_zip else _list_tar)(file, quota))
        numbers, packed = {member: number for number, member in enumerate(members)}, {}
        for member in _without_ignored(members, quota):
            waits = is_zip and can_wait and member.size and can_wait(member.path, member.size)
            try:
                with _reading(f"{member.path} cannot be read", folder):
                    _extract(member._replace(open=lambda: None) if waits else member, folder)
                if waits and (folder / member.path).is_file():
                    packed[folder / member.path] = PackedFile(archive, numbers[member])
            except DiskFull:
                raise
            except TourneyError as error:
                _write_placeholder(member.path, folder, str(error))
    return {path: one for path, one in packed.items() if not path.stat().st_size}  # no placeholder


def refuse_placeholder(path: Path) -> None:
    """Raise TourneyError, with the reason, if `path` stands for a member that was not unpacked."""
    with path.open("rb") as file:
        if file.read(len(_PLACEHOLDER)) == _PLACEHOLDER:
            raise TourneyError(escape_controls(file.read(1000).decode(errors="replace")))


def _list_zip(file: IO[bytes], quota: UnpackLimit) -> Iterator[_ArchiveItem]:
    """Yield each item of a zip, and count its size against the limit."""
    archive = zipfile.ZipFile(file)
    for info in archive.infolist():
        name, problem = info.filename, ""
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if stat.S_ISLNK(info.external_attr >> 16):
            problem = IS_A_LINK
        elif info.flag_bits & 1:
            problem = "needs a password. Make a zip without one."
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            problem = "is compressed in an unusual way. Make an ordinary zip."
        quota.spend(max(info.file_size, _LEAST_SIZE))
        yield _ArchiveItem(_normalize(name), info.file_size, partial(archive.open, info), problem)


def _list_tar(file: IO[bytes], quota: UnpackLimit) -> Iterator[_ArchiveItem]:
    """Yield each item of a tar archive, and count its size against the limit."""
    archive = tarfile.open(fileobj=file, tarinfo=_TarHeader, encoding="utf-8")  # noqa: SIM115
    for info in archive:
        quota.spend(max(info.size + info.offset_data - info.offset, _LEAST_SIZE))
        path = _normalize(info.name + "/" * info.isdir())
        problem = "" if info.isfile() or info.isdir() else IS_A_LINK
        yield _ArchiveItem(path, info.size, partial(archive.extractfile, info), problem)
    # At a damaged header, tarfile stops as if that were the end.
    archive.fileobj.seek(archive.offset)
    rest = archive.fileobj.read(_MAX_HEADER)
    if not rest or rest.strip(b"\0"):
        raise tarfile.ReadError("it is damaged, or cut short")


class _TarHeader(tarfile.TarInfo):
    """A header of limited size. tarfile would read a name of any length into memory."""

    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        if self.size < 0 or (self.size > _MAX_HEADER and not self.isfile()):
            raise tarfile.TarError("one of its headers is too large")
        return super()._proc_member(archive)  # type: ignore[misc]


def _normalize(name: str) -> str:
    """Return a member's path with single forward slashes. An absolute one starts with `..`."""
    name = name[:2000].replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if parts and re.match("/|[A-Za-z]:/", name):
        parts.insert(0, "..")
    return "/".join(parts) + "/" * (bool(parts) and name.endswith("/"))


def _without_ignored(members: list[_ArchiveItem], quota: UnpackLimit) -> list[_ArchiveItem]:
    """Return `members`, with one empty file or folder in place of each that is ignored.

    This spends `quota` on each file and folder that extracting them would make.
    """
    marks = rf"(.+)/(?:{'|'.join(map(re.escape, ENVIRONMENT_MARKS))})(?:/|$)"
    environments = {found[1] for member in members if (found := re.match(marks, member.path))}
    kept, seen = [], set()
    for member in members:
        folder = ""
        for name in member.path.rstrip("/").split("/")[: _MAX_DEPTH + 1]:
            path = folder + name
            if is_new := path not in seen:
                quota.spend(files=1)
                seen.add(path)
            if is_ignored(name, folder) or path in environments:
                kept += [_ArchiveItem(member.path[: len(path) + 1], 0, lambda: None)] * is_new
                break
            folder = f"{path}/"
        else:
            kept += [member] if member.path else []
    return kept


def _extract(member: _ArchiveItem, folder: Path) -> None:
    """Write one item into `folder`. Raises TourneyError if no bot may have it."""
    check_path(member.path.rstrip("/"), _MAX_DEPTH)
    if member.problem:
        raise TourneyError(f"{member.path} {member.problem}")
    if not is_archive(member.path):
        check_size({member.path: member.size})
    target = folder / member.path
    try:
        if member.path.endswith("/"):
            target.mkdir(parents=True, exist_ok=True)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as copy:
            if source := member.open():
                with source:
                    shutil.copyfileobj(source, copy)
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise TourneyError(f"{member.path} occurs twice in the archive.") from None


def _write_placeholder(path: str, folder: Path, reason: str) -> None:
    """Write `reason` to a file at `path`, or as near to it as a file can be."""
    place = folder
    for name in path.rstrip("/").split("/"):
        try:
            check_path(f"{place.relative_to(folder).as_posix()}/{name}", _MAX_DEPTH)
        except TourneyError:
            place /= re.sub(r"[^\w -]", "_", name[:60]) + "_"
            break
        place /= name
        if place.is_file():
            break
    while place.is_dir():
        place /= "_"
    place.parent.mkdir(parents=True, exist_ok=True)
    place.write_bytes(_PLACEHOLDER + shorten(reason, 500).encode(errors="backslashreplace"))


@contextmanager
def _reading(failure: str, folder: Path) -> Iterator[None]:
    """Turn the many errors of zipfile and tarfile into a TourneyError that starts `failure`."""
    try:
        yield
    except TourneyError:
        raise
    except _READ_ERRORS as error:
        if isinstance(error, OSError) and is_disk_full(error):
            raise DiskFull(f"The disk that holds {folder} is full.") from None
        cause = getattr(error, "strerror", None) or str(error).partition(":\n")[0]
        raise TourneyError(f"{failure} ({cause or 'it is cut short'}).") from None
