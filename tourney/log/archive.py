"""The copies of its entrants that a run keeps. It keeps none of a house bot, which it names."""

import re
from pathlib import Path

from msgspec.structs import asdict, replace

from tourney.bots.entrant import IN_PROCESS, Entrant, Files, check_name, hash_files
from tourney.bots.installed import house_name
from tourney.bots.reading import read_files
from tourney.bots.recipe import RECIPE
from tourney.errors import TourneyError
from tourney.log.jsonl import reading
from tourney.log.manifest import ARCHIVE, MANIFEST, EntrantInfo
from tourney.text import shorten

# A folder's hash is that of such a listing, so a lone file that held one could pass for the folder.
_LISTING = re.compile(rb"(?:[0-9a-f]{64}  [^\n]+\n){2,}+")


def archive_folder(run: Path, name: str) -> Path:
    """Return the folder for a run's copy of a bot."""
    return run / ARCHIVE / check_name(name)


def load_archived(run: Path, entered: EntrantInfo) -> Entrant:
    """Return an entrant as it played. Raises TourneyError if its copy is missing or changed."""
    if house_name(entered.origin, entered.entry):
        # The installed code plays. A copy in the folder, as runs once had, is never loaded.
        return Entrant(**asdict(replace(entered, built="")))
    if entered.origin == IN_PROCESS:
        raise TourneyError(
            f"{entered.name} was a class that played inside a script or a notebook, so the run has"
            " no copy that can be asked again. To have that, put the class in a file and name that."
        )
    return Entrant(**asdict(entered), files=read_archived_files(run, entered), from_stranger=True)


def read_archived_files(run: Path, entered: EntrantInfo) -> Files:
    """Read a run's copy of a bot. Raises TourneyError unless it is the one that played."""
    folder = archive_folder(run, entered.name)
    if not folder.exists() and house_name(entered.origin, entered.entry):
        return {}
    with reading(folder):
        if not folder.is_dir():
            raise TourneyError(f"the run's copy of {entered.name} is missing")
        files = read_files(folder)
    is_listing = len(files) == 1 and any(map(_LISTING.fullmatch, files.values()))
    if is_listing or hash_files(files) != (entered.built or entered.hash):
        raise TourneyError(f"{folder} is not the bot that played: {MANIFEST} has another hash.")
    if entered.origin != IN_PROCESS and not _has_entry(files, entered.entry):
        entry = shorten(entered.entry, 80)
        raise TourneyError(f"{MANIFEST} starts {folder} from {entry!r}, but it has no such file.")
    return files


def _has_entry(files: Files, entry: str) -> bool:
    """Return whether the file or module that a bot starts from is among its files."""
    place = entry.partition(":")[0]
    if place.endswith(".py") or entry == RECIPE:
        return place in files
    module = place.partition(".")[0]
    return any(re.split("[./]", path.removeprefix("src/"))[0] == module for path in files)
