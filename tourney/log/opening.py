"""Opening whichever kind of log a path holds."""

import os
import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from tourney.errors import TourneyError
from tourney.files import TemporaryFolder
from tourney.log.jsonl import read_start, reading
from tourney.log.ladder import Ladder
from tourney.log.manifest import GAMES_FILE, LINEUP_FILE, MANIFEST, PUBLIC_FILES
from tourney.log.reader import GameFile, Log, Run, SingleGame, tournaments
from tourney.settings.workspace import LOGS

MAX_UNPACKED = 4 << 30  # bytes
_MAX_EXPANSION = 500  # a log of the most repetitive games shrinks far less than this
_SECOND_RECORD = re.compile(rb'\n\{(?:"|\Z)')


def open_log(path: str | os.PathLike[str] | None = None) -> Log:
    """Open a run or its zip, a ladder, an export or a file of records; by default the newest run.

    Raises TourneyError if there is none.
    """
    place = _newest_run() if path is None else Path(path)
    if not place.exists() and (LOGS / place).is_dir():
        place = LOGS / place
    if not place.exists():
        raise TourneyError(f"There is no {place}. Give a run, an export or a file of records.")
    if place.name.removesuffix(".gz") in PUBLIC_FILES and (place.parent / MANIFEST).exists():
        place = place.parent if place.is_file() else place
    if (place / LINEUP_FILE).is_file():
        return Ladder(place)
    if (place / MANIFEST).exists():
        return Run(place)
    start = b"" if place.is_dir() or place.suffix == ".gz" else read_start(place)
    if start.startswith(b"PK"):
        with reading(place):
            return Run(place, _unpack(place))
    if start.strip() and not _SECOND_RECORD.search(start.lstrip()):
        return SingleGame(place, start)
    return GameFile(place)


def _newest_run() -> Path:
    if runs := list(tournaments()):
        return runs[-1]
    raise TourneyError(f"There is no tournament under {LOGS}/. Name a log, or type `tourney run`.")


def _unpack(path: Path) -> TemporaryFolder:
    """Unpack the files of a run's public copy. No name from the zip ever becomes a path."""
    folder = TemporaryFolder()
    try:
        with zipfile.ZipFile(path) as archive:
            for name, member in _find_members(archive, path.stat().st_size).items():
                with archive.open(member) as source, (folder.path / name).open("wb") as target:
                    shutil.copyfileobj(source, target)  # which stops at the declared size
    except TourneyError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise TourneyError(f"it is a damaged or incomplete zip ({error})") from None
    return folder


def _find_members(archive: zipfile.ZipFile, size: int) -> dict[str, zipfile.ZipInfo]:
    """Return the run's files by name, in whichever folder of the zip they are."""
    members: dict[str, zipfile.ZipInfo] = {}
    for member in archive.infolist():
        name = PurePosixPath(member.filename.replace("\\", "/")).name
        if name not in PUBLIC_FILES:
            continue
        if members.setdefault(name, member) is not member:
            raise TourneyError(f"it holds {name} twice, so it is not the zip of one run")
        is_encrypted = member.flag_bits & 1
        if is_encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise TourneyError("it has a password or an unusual compression. Unpack it first")
    if missing := {MANIFEST, GAMES_FILE} - members.keys():
        raise TourneyError(f"it holds no {max(missing)}")
    if sum(each.file_size for each in members.values()) > min(MAX_UNPACKED, _MAX_EXPANSION * size):
        raise TourneyError(
            f"it unpacks to over {MAX_UNPACKED >> 30} GB, or {_MAX_EXPANSION} times its own size"
        )
    return members
