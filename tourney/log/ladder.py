"""The ladder of a live contest: a folder of small runs, read as one log."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tourney.errors import TourneyError
from tourney.log.jsonl import read_document
from tourney.log.manifest import LINEUP_FILE, EntrantInfo, Settings
from tourney.log.reader import Log, Run
from tourney.log.record import Evidence, Record
from tourney.settings import Limits

MAX_GAMES = 9999  # in one run, so that game 17 of run 123 can be called game 1230017
_MOST_OPPONENTS = {2: 16, 3: 6, 4: 5}  # by the sides at a table

GameWithEvidence = tuple[Record, Evidence | None]


class Version(msgspec.Struct, frozen=True):
    """The newest version of a bot."""

    entrant: EntrantInfo
    since: int
    """The number of the first run that it can have played in."""


class Lineup(msgspec.Struct, frozen=True):
    """What is played, and by whom. No other games count."""

    format: int
    settings: Settings
    versions: dict[str, Version]

    def counts(self, bot: str, run: int) -> bool:
        """Return whether the newest version of `bot` is the one that played in run number `run`."""
        return bot in self.versions and self.versions[bot].since <= run


class Place(NamedTuple):
    """The number and the only entry of a ladder's run, which together name its folder."""

    number: int
    bot: str

    @property
    def name(self) -> str:
        return f"{self.number:06}-{self.bot}"


def most_opponents(sides: int) -> int:
    """Return how many opponents one run may have. In a larger field, it meets a sample."""
    return _MOST_OPPONENTS.get(sides, sides)


def game_id(run: int, id_in_run: int) -> int:
    """Return a game's id on the ladder, given its run's number and its id there."""
    return run * (MAX_GAMES + 1) + id_in_run


def split_game_id(id: int) -> tuple[int, int]:
    """Return the number of the run that played a ladder's game, and the game's id there."""
    return divmod(id, MAX_GAMES + 1)


def read_lineup(folder: Path) -> Lineup:
    """Read the lineup of the ladder in `folder`."""
    return read_document(folder / LINEUP_FILE, Lineup, "a ladder's lineup")


def list_places(folder: Path) -> list[Place]:
    """Return the place of every run in a ladder's folder, with the oldest first."""
    names = (re.fullmatch(r"(\d{6,})-(.+)", path.name) for path in folder.iterdir())
    return sorted(Place(int(name[1]), name[2]) for name in names if name)


class Ladder(Log):
    """The games between the newest versions. Give `places` to read only those runs."""

    limits: Limits
    unfinished = True

    def __init__(
        self, path: Path, lineup: Lineup | None = None, places: Iterable[Place] | None = None
    ) -> None:
        self.path, self.lineup, self._places = path, lineup or read_lineup(path), places
        self.names = list(self.lineup.versions)
        self.limits = self.lineup.settings.limits

    def runs(self) -> Iterator[tuple[Place, Run]]:
        """Yield the finished runs, without opening those of versions that were replaced."""
        for place in list_places(self.path) if self._places is None else self._places:
            if self.lineup.counts(place.bot, place.number) and (run := self.finished(place)):
                yield place, run

    def finished(self, place: Place) -> Run | None:
        """Return the run at `place`, or None if it is unfinished or gone."""
        try:
            return None if (run := Run(self.path / place.name)).unfinished else run
        except (TourneyError, OSError):
            if (self.path / place.name).exists():
                raise
            return None  # the server has just given it up

    def games_in(self, place: Place, run: Run) -> Iterator[GameWithEvidence]:
        """Yield the games of `run` that count, under their ids on the ladder."""
        current = {bot for bot in run.names if self.lineup.counts(bot, place.number)}
        for record, evidence in run.with_evidence():
            if current.issuperset(record.seats):
                id = game_id(place.number, record.id)
                yield replace(record, id=id), evidence and replace(evidence, id=id)

    def with_evidence(self) -> Iterator[GameWithEvidence]:
        return (game for place, run in self.runs() for game in self.games_in(place, run))

    def __iter__(self) -> Iterator[Record]:
        return (record for record, _ in self.with_evidence())

    def locate(self, id: int) -> tuple[Run, int]:
        """Return the run that played game `id`, and its id there. It need not count any more."""
        number, id_in_run = split_game_id(id)
        for path in self.path.glob(f"{number:06}-*"):
            run = self.finished(Place(number, path.name.partition("-")[2]))
            if run and 0 < id_in_run <= run.manifest.schedule.games:
                return run, id_in_run
        raise self._no_such_game(id)

    def _find(self, id: int) -> Record:
        run, id_in_run = self.locate(id)
        return replace(run.find(id_in_run), id=id)

    def evidence(self, record: Record) -> Evidence | None:
        run, id_in_run = self.locate(record.id)
        evidence = run.evidence(replace(record, id=id_in_run))
        return evidence and replace(evidence, id=record.id)
