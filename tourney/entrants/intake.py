"""Entries as they really arrive: files, folders, zips, and a course site's zip of all three."""

import io
import re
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
    read_files,
)
from tourney.entrants.zips import unzip
from tourney.errors import TourneyError

MAX_ARCHIVE_BYTES = 500 << 20  # unpacked, with all the zips inside it
MAX_ARCHIVE_FILES = 10_000
MAX_NESTING = 3  # zips inside zips

# How course sites name a student's folder, and each file that a student sent.
_MOODLE = re.compile(r"(.+)_\d+_assignsubmission_file_?", re.IGNORECASE)
_CANVAS = re.compile(r"(.+?)(?:_LATE)?_(\d+)_\d+_(.+)", re.IGNORECASE)
_SAYS_NOTHING = re.compile(
    r"(archive|bots?|code|download|entry|files?|src|submission)[\s()\d]*", re.IGNORECASE
)
_NO_ENTRY = re.compile(r"logs|tests?|test_.*\.py|conftest\.py")  # in an author's working folder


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
    is_file: bool = False  # rather than a folder
    is_students: bool = False  # named by a course site


def arrivals(path: Path) -> list[Arrival]:
    source, flaws = path.as_posix(), dict[str, str]()
    budget = Budget(MAX_ARCHIVE_BYTES, MAX_ARCHIVE_FILES, "an archive")
    try:
        if path.is_dir():
            bundle = _Bundle(source, path.resolve().name, read_files(path, budget, flaws), flaws)
        elif path.suffix.lower() == ".zip":
            bundle = _Bundle(source, path.stem, unzip(path, budget, flaws), flaws, nesting=1)
        else:
            return [Arrival(source, entrant_at(path))]
    except TourneyError as error:
        return [Arrival(source, None, str(error))]
    return list(_entries_in(bundle, budget, is_one=False))


def _entries_in(bundle: _Bundle, budget: Budget, is_one: bool) -> Iterator[Arrival]:
    """`is_one` says that the bundle is one entrant's, whatever it wraps."""
    try:
        bundle = _unpacked(bundle, budget)
        parts = [] if bundle.is_file else _parts(bundle)
        if not parts or _is_a_bot(bundle, parts, is_one):
            yield _arrival(bundle)
        elif len(parts) == 1:
            yield from _entries_in(_unwrapped(parts[0], bundle), budget, is_one)
        elif is_one:
            raise TourneyError("It holds several folders or zips. Send one bot.")
        else:
            for part in parts:
                yield from _entries_in(part, budget, is_one=True)
    except TourneyError as error:
        yield Arrival(bundle.source, None, str(error))


def _unpacked(bundle: _Bundle, budget: Budget) -> _Bundle:
    for name, data in bundle.files.items() if bundle.is_file else ():
        if name.lower().endswith(".zip"):
            if bundle.nesting >= MAX_NESTING:
                raise TourneyError(f"It has zips inside zips more than {MAX_NESTING} deep.")
            files = unzip(io.BytesIO(data), budget, bundle.flaws)
            return bundle._replace(files=files, nesting=bundle.nesting + 1, is_file=False)
    return bundle


def _unwrapped(part: _Bundle, wrapping: _Bundle) -> _Bundle:
    """The outer name is the one that tells entrants apart, unless it is as bare as `Archive`."""
    if wrapping.is_students or not (part.is_students or _SAYS_NOTHING.fullmatch(wrapping.title)):
        return part._replace(title=wrapping.title, is_students=wrapping.is_students)
    return part


def _is_a_bot(bundle: _Bundle, parts: list[_Bundle], is_one: bool) -> bool:
    """Rather than a wrapping, or a collection of several people's entries."""
    candidates = bot_files(bundle.files)
    if candidates in (["bot.py"], [RECIPE], [PROJECT]) or (is_one and candidates):
        return True
    others = [part for part in parts if part.is_students or list(part.files) != candidates]
    return len(candidates) == 1 and not any(map(_looks_like_an_entry, others))


def _looks_like_an_entry(part: _Bundle) -> bool:
    return part.is_students or any(
        name.lower().endswith((".zip", RECIPE)) or defines_a_bot(name, data)
        for name, data in part.files.items()
    )


def _parts(bundle: _Bundle) -> list[_Bundle]:
    """Each folder, zip and Python file at the top, and each student's files, as a bundle."""
    grouped: defaultdict[str, dict[str, str]] = defaultdict(dict)  # paths inside, and outside
    for path in sorted({*bundle.files, *bundle.flaws}):
        top, _, rest = path.partition("/")
        if not rest and (sent := _CANVAS.fullmatch(top)):
            grouped[f"{sent[1]}_{sent[2]}_0_*"][sent[3]] = path
        elif (rest or top.lower().endswith((".py", ".zip"))) and not _NO_ENTRY.fullmatch(top):
            grouped[top][rest or top] = path
    return [_part(bundle, top, paths) for top, paths in grouped.items()]


def _part(bundle: _Bundle, top: str, paths: dict[str, str]) -> _Bundle:
    first = next(iter(paths.values()))
    is_file = len(paths) == 1 and "/" not in first
    student = _MOODLE.fullmatch(top) or _CANVAS.fullmatch(top)
    return _Bundle(
        f"{bundle.source}/{first.partition('/')[0]}",
        student[1] if student else PurePosixPath(top).stem if is_file else top,
        {inner: bundle.files[path] for inner, path in paths.items() if path in bundle.files},
        {inner: bundle.flaws[path] for inner, path in paths.items() if path in bundle.flaws},
        bundle.nesting,
        is_file,
        is_students=student is not None,
    )


def _arrival(bundle: _Bundle) -> Arrival:
    for flaw in bundle.flaws.values():
        raise TourneyError(flaw)
    Budget().spend_on({name: len(data) for name, data in bundle.files.items()})
    folders = {parent.as_posix() for name in bundle.files for parent in PurePosixPath(name).parents}
    for name in folders & bundle.files.keys():
        raise TourneyError(f"{name} is both a file and a folder.")
    titles = [
        bundle.title,
        *(name[:-3] for name in bot_files(bundle.files) if name.endswith(".py")),
    ]
    title = next((title for title in titles if not _SAYS_NOTHING.fullmatch(title)), bundle.title)
    return Arrival(bundle.source, entrant_of(name_for(title), bundle.source, bundle.files))
