"""Entries as they really arrive: files, folders, zips, and a course site's zip of all three."""

import io
import re
import stat
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tourney.entrants.entrant import PROJECT, RECIPE, Entrant, Files, name_for
from tourney.entrants.sources import (
    Budget,
    bot_files,
    defines_a_bot,
    entrant_at,
    entrant_of,
    is_litter,
    read_files,
)
from tourney.errors import TourneyError

MAX_ARCHIVE_BYTES = 500 << 20  # unpacked, with all the zips inside it
MAX_ARCHIVE_FILES = 10_000
MAX_NESTING = 3  # zips inside zips

# What Moodle adds to a student's name, and Canvas between the name and the file's.
_SITE_MARKS = re.compile(r"_\d+_assignsubmission_file_?$|(_LATE)?_\d+_\d+_.*$", re.IGNORECASE)
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    NotImplementedError,
    ValueError,
    RuntimeError,
)


class Arrival(NamedTuple):
    """One entry, or else why it cannot be taken."""

    source: str
    entrant: Entrant | None
    problem: str = ""


class _Bundle(NamedTuple):
    source: str
    title: str
    files: Files
    flaws: dict[str, str]  # why a path cannot be taken, so that only its own entry is refused
    nesting: int = 0


def arrivals(path: Path) -> list[Arrival]:
    source = path.as_posix()
    budget = Budget(MAX_ARCHIVE_BYTES, MAX_ARCHIVE_FILES, "an archive")
    try:
        if path.is_dir():
            flaws: dict[str, str] = {}
            bundle = _Bundle(source, path.resolve().name, read_files(path, budget, flaws), flaws)
        elif path.suffix.lower() == ".zip":
            bundle = _unzipped(source, path.stem, path, budget, 1)
        else:
            return [Arrival(source, entrant_at(path))]
    except TourneyError as error:
        return [Arrival(source, None, str(error))]
    return list(_entries_in(bundle, budget))


def _unzipped(
    source: str, title: str, file: Path | io.BytesIO, budget: Budget, nesting: int
) -> _Bundle:
    """In memory, so that nothing is left behind. Sizes are checked before anything is unpacked."""
    if nesting > MAX_NESTING:
        raise TourneyError(f"It has zips inside zips more than {MAX_NESTING} deep.")
    if isinstance(file, Path) and file.stat().st_size > MAX_ARCHIVE_BYTES:
        budget.spend(file.name, file.stat().st_size)
    bundle = _Bundle(source, title, {}, {}, nesting)
    try:
        with zipfile.ZipFile(file) as archive:
            members = _members(archive, bundle.flaws)
            budget.spend_on({name: member.file_size for name, member in members.items()})
            for name, member in members.items():
                with archive.open(member) as stream:
                    bundle.files[name] = stream.read(member.file_size)
    except TourneyError:
        raise
    except _UNREADABLE as error:
        raise TourneyError(f"It is not a zip that can be read ({error}).") from None
    return bundle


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


def _entries_in(bundle: _Bundle, budget: Budget, is_one: bool = False) -> Iterator[Arrival]:
    """`is_one` says that the bundle is one entrant's, and named after them, whatever it wraps."""
    parts = _parts(bundle)
    lone = next(iter(parts.values())) if len(parts) == 1 else None
    try:
        if _is_a_bot(bundle, parts, is_one) or (lone and _is_plain_file(lone, bundle)):
            yield _arrival(bundle)
        elif lone and not is_one:
            yield from _entries_in(_opened(lone, budget), budget)
        elif lone:
            yield from _entries_in(_opened(lone, budget)._replace(title=bundle.title), budget, True)
        elif is_one and len(parts) > 1:
            raise TourneyError("It holds several folders or zips. Send one bot.")
        elif not parts:
            yield _arrival(bundle)  # which says what it lacks
        else:
            for part in parts.values():
                yield from _one_entry(part, budget)
    except TourneyError as error:
        yield Arrival(bundle.source, None, str(error))


def _one_entry(part: _Bundle, budget: Budget) -> Iterator[Arrival]:
    try:
        yield from _entries_in(_opened(part, budget), budget, is_one=True)
    except TourneyError as error:
        yield Arrival(part.source, None, str(error))


def _is_a_bot(bundle: _Bundle, parts: dict[str, _Bundle], is_one: bool) -> bool:
    """Rather than a wrapping, or a collection of several people's entries."""
    candidates = bot_files(bundle.files)
    if candidates in (["bot.py"], [RECIPE], [PROJECT]) or (is_one and candidates):
        return True
    others = [part for name, part in parts.items() if name not in candidates]
    return len(candidates) == 1 and not any(_looks_like_an_entry(part) for part in others)


def _is_plain_file(part: _Bundle, bundle: _Bundle) -> bool:
    """Rather than a folder or a zip, which has more inside."""
    name = part.source.rpartition("/")[2]
    return name in bundle.flaws or (name in bundle.files and not name.lower().endswith(".zip"))


def _looks_like_an_entry(part: _Bundle) -> bool:
    return any(
        name.lower().endswith((".zip", "/bot.py", RECIPE))
        or _SITE_MARKS.search(part.title)
        or defines_a_bot(name, data)
        for name, data in part.files.items()
    )


def _parts(bundle: _Bundle) -> dict[str, _Bundle]:
    """Each folder, zip and Python file at the top, as a bundle of its own."""
    grouped: defaultdict[str, list[str]] = defaultdict(list)
    for name in sorted({*bundle.files, *bundle.flaws}):
        top, slash, _ = name.partition("/")
        if slash or top.lower().endswith((".py", ".zip")) or _SITE_MARKS.search(top):
            grouped[top].append(name)
    parts = {}
    for top, names in grouped.items():
        files = {
            name.removeprefix(top + "/"): bundle.files[name]
            for name in names
            if name in bundle.files
        }
        flaws = {
            name.removeprefix(top + "/"): bundle.flaws[name]
            for name in names
            if name in bundle.flaws
        }
        title = top if names != [top] else PurePosixPath(top).stem
        parts[top] = _Bundle(f"{bundle.source}/{top}", title, files, flaws, bundle.nesting)
    return parts


def _opened(part: _Bundle, budget: Budget) -> _Bundle:
    name = part.source.rpartition("/")[2]
    if name.lower().endswith(".zip") and list(part.files) == [name]:
        return _unzipped(
            part.source, part.title, io.BytesIO(part.files[name]), budget, part.nesting + 1
        )
    return part


def _arrival(bundle: _Bundle) -> Arrival:
    for flaw in bundle.flaws.values():
        raise TourneyError(flaw)
    Budget().spend_on({name: len(data) for name, data in bundle.files.items()})
    folders = {parent.as_posix() for name in bundle.files for parent in PurePosixPath(name).parents}
    for name in folders & bundle.files.keys():
        raise TourneyError(f"{name} is both a file and a folder.")
    name = name_for(_SITE_MARKS.sub("", bundle.title))
    return Arrival(bundle.source, entrant_of(name, bundle.source, bundle.files))
