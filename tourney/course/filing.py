"""Putting a bot into `bots/`, with no version lost and no two submits in each other's way."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from tourney.entrants.entrant import write_files
from tourney.entrants.paths import to_disk
from tourney.entrants.sources import read_files
from tourney.settings.workspace import BOTS, REPLACED


@contextmanager
def locked(waiting: Callable[[], None]) -> Iterator[None]:
    """Hold `bots/` alone. `waiting` is called if another submit must finish first."""
    BOTS.mkdir(exist_ok=True)
    lock = FileLock(BOTS / ".lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        waiting()
        held = lock.acquire()
    with held:
        yield


def place_for(name: str, draft: Path) -> Path:
    """A lone file takes the bot's name. In a folder no file is renamed, as others may import it."""
    first, *others = draft.iterdir()
    is_lone = not others and first.is_file() and first.suffix == ".py"
    return BOTS / to_disk(f"{name}.py" if is_lone else name)


def file_bot(draft: Path, place: Path, old: Path | None) -> Path | None:
    """Returns where the old version is kept."""
    kept = None
    with tempfile.TemporaryDirectory(prefix=".", dir=BOTS) as near:
        copy = Path(near, "bot")
        write_files(read_files(draft), copy)
        if old:
            shelves = (REPLACED / f"{place.stem}-{number}" for number in count(1))
            shelf = next(shelf for shelf in shelves if not shelf.exists())
            shelf.mkdir(parents=True)
            kept = Path(shutil.move(old, shelf))
        (next(copy.iterdir()) if place.suffix else copy).rename(place)
    return kept
