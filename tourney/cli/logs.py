"""Opening the log and the game that a command's arguments name."""

from tourney.errors import TourneyError
from tourney.log.ladder import Ladder
from tourney.log.opening import open_log
from tourney.log.reader import Log
from tourney.log.record import Record
from tourney.progress import note, warn
from tourney.text import command


def read_log(path: str | None) -> Log:
    """Open a log, or else the newest run, and say if its results are not final."""
    log = open_log(path)
    if path is None:
        note(f"Reading {log.path}, the newest run.")
    if isinstance(log, Ladder):
        note("This is a live contest's ladder, so its results are provisional.")
    elif log.unfinished:
        warn(
            "This run is not finished, so its results are partial: only whole rounds count."
            f" To finish it: {command('run', '--resume', log.path)}"
        )
    return log


def read_game(path: str | None, id: str | None) -> tuple[Log, Record]:
    """Return the game that `[LOG] [ID]` names. A lone number is an id, and none means the first."""
    if id is None and path is not None and is_id(path):
        path, id = None, path
    if id is not None and not is_id(id):
        raise TourneyError(
            f"A game's id is a number, not {id[:40]!r}. The log comes first, then the id."
        )
    log = read_log(path)
    if id is not None:
        return log, log.find(parse_id(id))
    if (first := next(iter(log), None)) is None:
        raise TourneyError(f"{log.path} has no finished games yet.")
    if log.manifest and log.manifest.schedule.games > 1:
        note(f"You gave no ID, so this is game {first.id}. `tourney games` lists the others.")
    return log, first


def read_stored_game(path: str | None, id: str | None) -> tuple[Log, Record]:
    """Return a game as `read_game` does, but a ladder's as the run that played it stores it."""
    log, record = read_game(path, id)
    run, id_in_run = log.locate(record.id)
    if run is log:
        return log, record
    note(f"Game {record.id} of the ladder is game {id_in_run} of {run.path}.")
    return run, run.find(id_in_run)


def parse_id(text: str) -> int:
    """Return the id that `text` spells, as in `4312`, `4,312` or `#4312`."""
    return int(text.replace(",", "").lstrip("#"))


def is_id(text: str) -> bool:
    """Return whether `text` spells a game's id."""
    return len(text) < 30 and text.replace(",", "").lstrip("#").isdecimal()


def check_seat(seat: int | None, players: int) -> None:
    """Raise TourneyError for a `--seat` that the table does not have."""
    if seat is not None and not 0 <= seat < players:
        raise TourneyError(
            f"--seat takes a number from 0 to {players - 1} in this game, not {seat}."
        )
