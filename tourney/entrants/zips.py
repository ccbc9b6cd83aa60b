"""Unpacking a stranger's zip: in memory, so that nothing is left behind."""

import io
import re
import stat
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from tourney.entrants.entrant import Files
from tourney.entrants.sources import Budget, is_litter
from tourney.errors import TourneyError

_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    NotImplementedError,
    ValueError,
    RuntimeError,
)


def unzip(file: Path | io.BytesIO, budget: Budget, flaws: dict[str, str]) -> Files:
    """Sizes are checked before unpacking. A path that cannot be taken goes in `flaws`."""
    if isinstance(file, Path) and file.stat().st_size > budget.size:
        budget.spend(file.name, file.stat().st_size)
    files = {}
    try:
        with zipfile.ZipFile(file) as archive:
            members = _members(archive, flaws)
            budget.spend_on({name: member.file_size for name, member in members.items()})
            for name, member in members.items():
                with archive.open(member) as stream:
                    files[name] = stream.read(member.file_size)
    except TourneyError:
        raise
    except _UNREADABLE as error:
        raise TourneyError(f"It is not a zip that can be read ({error}).") from None
    return files


def _members(archive: zipfile.ZipFile, flaws: dict[str, str]) -> dict[str, zipfile.ZipInfo]:
    members: dict[str, zipfile.ZipInfo] = {}
    taken: set[str] = set()
    for member in archive.infolist():
        spelt = _spelling(member).replace("\\", "/")
        path = PurePosixPath(spelt)
        if path.is_absolute() or ".." in path.parts or re.match("[A-Za-z]:", spelt):
            raise TourneyError(f"Its path {spelt!r} leads out of the folder.")
        if spelt.endswith("/") or not path.parts or any(map(is_litter, path.parts)):
            continue
        name = path.as_posix()
        if stat.S_ISLNK(member.external_attr >> 16):
            flaws[name] = f"{name} is a link. Put a real copy in its place."
        elif member.flag_bits & 1:
            flaws[name] = f"{name} needs a password."
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            flaws[name] = f"{name} is compressed in an unusual way. Make an ordinary zip."
        elif name.casefold() in taken or not name.isprintable() or ":" in name:
            flaws[name] = f"The path {name!r} occurs twice, or cannot be used on every system."
        else:
            members[name] = member
        taken.add(name.casefold())
    return members


def _spelling(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without saying so."""
    try:
        return (
            member.filename
            if member.flag_bits & 0x800
            else member.filename.encode("cp437").decode()
        )
    except UnicodeError:
        return member.filename
