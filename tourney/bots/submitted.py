"""What a run knows of a contest: the marks that `submit` and `serve` leave in `bots/`."""

from contextlib import suppress
from pathlib import Path

from tourney.errors import TourneyError
from tourney.settings.workspace import (
    BOTS,
    DATABASE,
    OLD_INBOX,
    OLD_LEDGER,
    PLACING,
    STORE,
    SUBMITTED,
    WAITING,
)
from tourney.text import pluralize

WITHDRAWN = "withdrawn"  # in place of the hash of a bot that the contest has taken out


def is_from_stranger(path: Path) -> bool:
    """Return whether `path` came through `submit`, or lies among the bots of a run's folder."""
    path = path.resolve()
    for inner in (path, *path.parents):
        if inner.name == "entrants" and inner.with_name("run.json").exists():
            return True
        if (inner.parent / DATABASE.relative_to(BOTS)).exists():
            marks = inner.parent / SUBMITTED.relative_to(BOTS)
            return inner.name.startswith(".") or (marks / inner.name.removesuffix(".py")).exists()
        if (inner.parent / OLD_LEDGER.name).is_file():  # until it is imported, any bot may be
            return True
    return (path / STORE.name).exists() or (path / OLD_LEDGER.name).is_file()


def has_contest(folder: Path = Path()) -> bool:
    """Return whether any release has taken entries or served a contest in that folder."""
    return any((folder / path).exists() for path in (DATABASE, OLD_LEDGER, OLD_INBOX))


def is_in_contest(run: Path) -> bool:
    """Return whether a run may be a contest's: by its ledger, its place or the working folder."""
    folders = (Path(), *run.resolve().parents)
    return (run / OLD_LEDGER.name).is_file() or any(map(has_contest, folders))


def read_mark(bot: str) -> tuple[str | None, str]:
    """Return the hash that a bot was handed in with, or `WITHDRAWN`, and any public name.

    A mark with only a hash is that of a bot whose own name is its public one.
    """
    with suppress(OSError, ValueError):
        hash, space, public_name = (SUBMITTED / bot).read_text("utf-8").partition(" ")
        return hash, public_name if space else bot
    return None, ""


def submitted_hash(bot: str) -> str | None:
    """Return the hash that a bot in `bots/` had when it was handed in, or `WITHDRAWN`."""
    return read_mark(bot)[0]


def check_no_upload_waits() -> None:
    """Raise TourneyError if an entry has been taken, and is not yet in `bots/`."""
    folders = WAITING.glob("*") if DATABASE.exists() else OLD_INBOX.glob("*/ticket.json")
    if waiting := len(list(folders)):
        raise TourneyError(
            f"The live contest has taken {pluralize(waiting, 'upload')} that it has not yet"
            " checked. Let `tourney serve` run until it has, and then play."
        )
    if PLACING.exists() or (not DATABASE.exists() and (BOTS / ".filing").exists()):
        raise TourneyError(
            f"A change to {BOTS}/ is under way, or was cut short. To finish it, type"
            " `tourney contest status`, and then play."
        )
