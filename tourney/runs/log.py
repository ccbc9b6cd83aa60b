"""A log as users hand it over: a run's folder, an export, or a file of records."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from tourney.errors import TourneyError, unknown
from tourney.runs import merkle
from tourney.runs.checks import check_record, installed_game, read_manifest
from tourney.runs.evidence import Evidence, Export
from tourney.runs.manifest import EVIDENCE_FILE, GAMES_FILE, MANIFEST, STANDINGS_FILE, Manifest
from tourney.runs.parsing import ordinary, typed
from tourney.runs.reader import Reader
from tourney.runs.record import Record
from tourney.runs.seal import hashed, plan_of, seal_of
from tourney.settings import Limits
from tourney.settings.workspace import LOGS


class Log:
    """The records of a log. Iterate over it for all of them, or `find` one by its id.

    Nothing is held in memory. What cannot be read raises TourneyError when it is reached.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        """The run's folder, or the file."""
        self.manifest: Manifest | None = None
        self.export: Export | None = None
        self.digest: str | None = None
        """Once read to its end: the SHA-256 of its records, as tourney writes them."""
        self.root: str | None = None
        """Once read to its end: the Merkle root of its records."""
        self.cut: str | None = None
        """Once read to its end: where the log breaks off, if it does."""
        self.evidence_damage: str | None = None
        """Once read to its end with its evidence: the first thing wrong with that, if any."""
        if path.is_dir():
            if (path / MANIFEST).exists():
                self.manifest = read_manifest(path)
            path = _stored(path / GAMES_FILE)
            if not path.exists():
                raise TourneyError(f"{self.path} is not a run: it holds no {GAMES_FILE}.")
        self._reader = Reader(path, Record, self._record_in, check_record)

    def __iter__(self) -> Iterator[Record]:
        digest, tree, last = sha256(), merkle.Tree(), None
        for last, line in self._whole_rounds() if self.unfinished else self._reader:
            digest.update(line)
            tree.add(merkle.leaf(line))
            yield last
        self.digest, self.root = digest.hexdigest(), tree.root()
        if self._reader.cut:
            after = f"after game {last.id}" if last else "before any whole game"
            self.cut = f"{self._reader.path} is cut off at {self._reader.cut}, {after}."
        if last is None and self.manifest is None:
            raise TourneyError(self.cut or f"{self.path} holds no games, so it is no tourney log.")

    def __len__(self) -> int:
        """How many games it holds. This reads the whole log."""
        if not self._reader.path.is_file():  # `list` asks, and must not drain a pipe by asking
            raise TypeError("A log that comes through a pipe has no length.")
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each seat of each game. `pandas.DataFrame` takes the list."""
        return [
            {
                "id": record.id,
                "round": record.round,
                "seat": seat,
                "bot": bot,
                "score": record.scores[seat],
                "rank": record.ranks[seat],
                "won": record.winner() == bot,
                "moves": sum(mover == seat for mover, _ in record.moves),
                "fault": fault.kind if (fault := record.fault_of(seat)) else None,
            }
            for record in self
            for seat, bot in enumerate(record.seats)
        ]

    def _whole_rounds(self) -> Iterator[tuple[Record, bytes]]:
        """A run that was killed in the middle of a write can end with part of a round."""
        assert self.manifest
        held: list[tuple[Record, bytes]] = []
        for _, games in groupby(self._reader, lambda item: item[0].round):
            yield from held
            held = list(games)
        if not held or held[-1][0].id % self.manifest.schedule.games_per_round == 0:
            yield from held

    def find(self, id: int) -> Record:
        """The record with that id. Raises TourneyError if there is none."""
        if not hasattr(id, "__index__"):
            raise TypeError(f"A game's id is a whole number, not {id!r:.80}.")
        last = self.manifest.schedule.games if self.manifest else None
        if last and not 1 <= id <= last:
            raise TourneyError(f"{self.path} has no game {id}: its ids run from 1 to {last}.")
        record = self._reader.find(id)
        if record is not None:
            return record
        if self._reader.cut:
            why = f"it is cut off at {self._reader.cut}"
        elif self.unfinished:
            why = "the run is not finished"
        else:
            why = "`tourney games` lists those that it has"
        raise TourneyError(f"{self.path} has no game {id}: {why}.")

    def between(self, first: int, stop: int) -> Iterator[Record]:
        return self._reader.between(first, stop)

    @property
    def unfinished(self) -> bool:
        return self.manifest is not None and self.manifest.digest is None

    @property
    def plan(self) -> str | None:
        """The hash of all that was fixed before a run was played."""
        return hashed(plan_of(self.manifest)) if self.manifest else None

    @property
    def seal(self) -> str | None:
        """Once a finished run is read to its end: the hash of its plan and all its games."""
        if self.manifest and not self.unfinished and self.digest and self.root:
            return hashed(seal_of(self.manifest, self.digest, self.root))
        return None

    @property
    def names(self) -> list[str]:
        """The bots of a tournament's folder. Other logs do not list theirs."""
        if self.manifest and self.manifest.kind == "tournament":
            return [entered.name for entered in self.manifest.entrants]
        return []

    def no_such_bot(self, name: str, names: Iterable[str]) -> TourneyError:
        for entry in self.manifest.left_out if self.manifest else ():
            if entry.bot == name:
                return TourneyError(f"{name} was left out of this run. {entry.reason}")
        return unknown("bot in this log", name, names)

    @property
    def limits(self) -> Limits | None:
        if self.manifest:
            return self.manifest.settings.limits
        return self.export.limits if self.export else None

    def evidence(self, record: Record) -> Evidence | None:
        reader = self._evidence_reader()
        found = self.export.evidence if self.export else None
        with suppress(TourneyError):  # the game stands without it
            found = reader.find(record.id) if reader else found
        return _fitting(found, record)

    def with_evidence(self) -> Iterator[tuple[Record, Evidence | None]]:
        """Each record with its evidence, as long as the two files are in the same order."""
        reader = self._evidence_reader()
        if reader is None:
            for record in self:
                yield record, _fitting(self.export.evidence if self.export else None, record)
            return
        stream = self._readable(reader)
        ahead = next(stream, None)
        for record in self:
            while ahead and ahead.id < record.id:
                ahead = next(stream, None)
            evidence = _fitting(ahead, record)
            if evidence is None and ahead != Evidence(record.id, []):
                self._damaged(f"{reader.path} has no line that fits game {record.id}.")
            yield record, evidence
        if not self.unfinished and next(stream, None):
            self._damaged(f"{reader.path} has more lines than there are games.")

    def _readable(self, reader: Reader[Evidence]) -> Iterator[Evidence]:
        try:
            yield from (evidence for evidence, _ in reader)
        except TourneyError as error:  # the games stand without it
            self._damaged(str(error))
        if reader.cut:
            self._damaged(f"{reader.path} is cut off at {reader.cut}.")

    def _damaged(self, how: str) -> None:
        self.evidence_damage = self.evidence_damage or how

    def _evidence_reader(self) -> Reader[Evidence] | None:
        path = _stored(self.path / EVIDENCE_FILE)
        if not self.path.is_dir() or not path.exists():
            return None
        return Reader(
            path, Evidence, lambda value: typed(value, Evidence, "evidence"), lambda _: None
        )

    def _record_in(self, value: Any) -> Record:
        if isinstance(value, dict) and value.get("kind") == "export":
            typed(value.get("record"), Record, "a game's record")
            self.export = typed(value, Export, "an export")
            record = self.export.record
            installed_game(record.game, self.export.plugin)
        else:
            record = typed(value, Record, "a game's record")
        return msgspec.structs.replace(record, options=dict(sorted(record.options.items())))

    def __repr__(self) -> str:
        return f"<Log {self.path}>"


def _fitting(evidence: Evidence | None, record: Record) -> Evidence | None:
    fits = evidence and evidence.id == record.id and len(evidence.seats) == len(record.seats)
    return evidence if fits else None


def _stored(path: Path) -> Path:
    zipped = path.with_name(path.name + ".gz")
    return ordinary(zipped if not path.exists() and zipped.exists() else path)


def open_log(path: str | os.PathLike[str] | None = None) -> Log:
    """A run's folder, an export or a file of records; by default the newest run under `logs/`.

    Raises TourneyError if there is none.
    """
    if path is None:
        return Log(newest_run())
    place = Path(path)
    if not place.exists() and (LOGS / place).is_dir():
        place = LOGS / place
    if not place.exists():
        raise TourneyError(
            f"There is no {place}. Give a run's folder, an export or a file of records."
        )
    part_of_run = place.name.removesuffix(".gz") in (MANIFEST, GAMES_FILE, STANDINGS_FILE)
    if place.is_file() and part_of_run and (place.parent / MANIFEST).exists():
        place = place.parent
    return Log(place)


def newest_run() -> Path:
    runs = []
    for path in LOGS.glob(f"*/{MANIFEST}"):
        with suppress(TourneyError, OSError):
            manifest = read_manifest(path.parent)
            if manifest.kind == "tournament":
                runs.append((manifest.started, path.parent))
    if not runs:
        raise TourneyError(
            f"There is no tournament under {LOGS}/. Name a log, or type `tourney run`."
        )
    return max(runs)[1]
