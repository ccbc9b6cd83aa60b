"""Reading a log: a file of records, one mailed game, or a run's folder. See also `ladder`."""

import copy
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from hashlib import sha256
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tourney.bots.entrant import HOUSE, Entrant, name_key
from tourney.errors import TourneyError, unknown
from tourney.files import TemporaryFolder
from tourney.log import jsonl, merkle
from tourney.log.archive import archive_folder, load_archived
from tourney.log.jsonl import read_document, reading
from tourney.log.manifest import EVIDENCE_FILE, GAMES_FILE, MANIFEST, Manifest
from tourney.log.record import Evidence, Record, encode_line, installed_game
from tourney.log.seal import Export, hash_document, make_plan, make_seal
from tourney.progress import Advance, counting, progress
from tourney.settings import Limits
from tourney.settings.workspace import LOGS


class Log(ABC):
    """The records of a log. Iterate over it for all of them, or `find` one by its id.

    Nothing is held in memory. What cannot be read raises TourneyError when it is reached.
    """

    path: Path
    names: list[str] = []
    """The bots of a tournament or a ladder."""
    limits: Limits | None = None
    unfinished = False
    """Whether more games may come."""
    manifest: Manifest | None = None
    """Only a run has one."""
    export: Export | None = None
    """What came with its game, if it is an export."""
    plan: str | None = None
    """The hash of all that was fixed before a run was played."""
    seal: str | None = None
    """The hash of a finished run's plan and all its games."""
    cut: str | None = None
    """Once it has been read: a sentence that says where it is cut off, if it is."""

    @abstractmethod
    def __iter__(self) -> Iterator[Record]: ...

    @abstractmethod
    def _find(self, id: int) -> Record: ...

    @abstractmethod
    def evidence(self, record: Record) -> Evidence | None:
        """Return the times, prints and reasons that are kept beside `record`, if there are any."""

    @abstractmethod
    def with_evidence(self) -> Iterator[tuple[Record, Evidence | None]]:
        """Yield each record with its evidence."""

    @property
    def digest(self) -> str:
        """The SHA-256 of its records, as tourney writes them."""
        raise TourneyError(f"{self.path} has no digest, but each run in it has one.")

    def find(self, id: int) -> Record:
        """Return the record with that id. Raises TourneyError if there is none."""
        if not hasattr(id, "__index__"):
            raise TypeError(f"A game's id is a whole number, not {id!r:.80}.")
        return self._find(id)

    def locate(self, id: int) -> tuple["Log", int]:
        """Return the log that stores game `id`, and the game's id in that log."""
        return self, id

    def progress(self, doing: str) -> AbstractContextManager[Advance]:
        """Show a stage of work that goes through all its games."""
        return progress(doing, self.manifest.schedule.games if self.manifest else None)

    def rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each seat of each game, as `pandas.DataFrame` takes."""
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

    def resolve_name(self, bot: str) -> str:
        """Return a bot's name as the log spells it. Raises TourneyError if `names` lacks it."""
        if not self.names or bot in self.names:
            return bot
        for name in self.names:
            if name_key(name) == name_key(bot):
                return name
        raise self.no_such_bot(bot, self.names)

    def no_such_bot(self, name: str, names: Iterable[str]) -> TourneyError:
        """Return the error for a bot that is not among this log's `names`."""
        for entry in self.manifest.left_out if self.manifest else ():
            if name_key(entry.bot) == name_key(name):
                return TourneyError(f"{entry.bot} was left out of this run. {entry.reason}")
        return unknown("bot in this log", name, names)

    def _no_such_game(self, id: int, reason: str | None = None) -> TourneyError:
        reason = reason or "`tourney games` lists those that it has."
        return TourneyError(f"{self.path} has no game {id}: {reason}")

    def as_run(self, needed_by: str) -> "Run":
        """Return this log if it is a run. Otherwise raise TourneyError, naming what needs one."""
        raise TourneyError(f"{self.path} is not a run's folder, which {needed_by} needs.")

    def as_tournament(self, needed_by: str) -> "Run":
        """Return this log as `as_run` does, but refuse a practice game too."""
        if self.manifest and self.manifest.kind == "tournament":
            return self.as_run(needed_by)
        raise TourneyError(f"{self.path} is not a tournament's folder, which {needed_by} needs.")

    def __len__(self) -> int:
        """Count its games, which reads the whole log."""
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<Log {self.path}>"


class GameFile(Log):
    """A file of records, or a folder that holds one. The games stand if its evidence is damaged."""

    evidence_damage: str | None = None
    """The first thing that `with_evidence` found wrong with the evidence."""

    def __init__(self, path: Path, folder: Path | None = None) -> None:
        """Open the games at `path`. If that is a zip, `folder` is where it was unpacked."""
        self.path, self.folder = path, folder or path
        games = _plain_or_gzipped(self.folder / GAMES_FILE if self.folder.is_dir() else path)
        if games is None:
            raise TourneyError(f"{path} is not a run: it holds no {GAMES_FILE}.")
        self._games = games
        self._hashes: tuple[str, str] | None = None

    def _read(self, first: int = 0) -> Iterator[tuple[Record, bytes]]:
        """Yield the records from id `first` on, each with its line."""
        try:
            yield from jsonl.read_lines(self._games, Record, first)
        except jsonl.CutOff as error:
            self.cut = str(error)

    def _read_counted(self) -> Iterator[tuple[Record, bytes]]:
        """Yield all the records that count, each with its line."""
        return self._read()

    def _read_evidence(self, first: int = 0) -> Iterator[Evidence] | None:
        """Return the evidence from id `first` on, or None if there is no file of it."""
        path = _plain_or_gzipped(self.folder / EVIDENCE_FILE)
        return (each for each, _ in jsonl.read_lines(path, Evidence, first)) if path else None

    def __iter__(self) -> Iterator[Record]:
        digest, tree = sha256(), merkle.Tree()
        for record, line in self._read_counted():
            digest.update(line)
            tree.add(merkle.leaf(line))
            yield record
        if not (tree.size or self.manifest):
            raise TourneyError(self.cut or f"{self.path} holds no games.")
        self._hashes = digest.hexdigest(), tree.root()

    def hashes(self) -> tuple[str, str]:
        """Return the digest and the Merkle root of the records, which are read at most once."""
        if self._hashes is None:
            with self.progress("Reading") as advance:
                deque(counting(self, advance), maxlen=0)
        assert self._hashes
        return self._hashes

    @property
    def digest(self) -> str:
        return self.hashes()[0]

    def _find(self, id: int) -> Record:
        for record, _ in self._read(id):
            if record.id == id:
                return record
        raise self._no_such_game(id, "the run is not finished." if self.unfinished else self.cut)

    def between(self, first: int, stop: int) -> Iterator[Record]:
        """Yield the records from id `first` up to `stop`. The file must be in order."""
        return takewhile(lambda record: record.id < stop, (each for each, _ in self._read(first)))

    def evidence(self, record: Record) -> Evidence | None:
        lines = self._read_evidence(record.id) or ()
        with suppress(TourneyError):
            return next((evidence for evidence in lines if evidence.fits(record)), None)
        return None

    def with_evidence(self) -> Iterator[tuple[Record, Evidence | None]]:
        """Yield each record with its evidence, and note any damage to that."""
        if (lines := self._read_evidence()) is None:
            yield from ((record, None) for record in self)
            return
        ahead = self._next_evidence(lines)
        for record in self:
            while ahead and ahead.id < record.id:
                ahead = self._next_evidence(lines)
            fits = ahead and ahead.fits(record)
            if not fits and ahead != Evidence(record.id, []):
                self._note_damage(f"The evidence has no line that fits game {record.id}.")
            yield record, ahead if fits else None
        if not self.unfinished and self._next_evidence(lines):
            self._note_damage("The evidence has more lines than there are games.")

    def _next_evidence(self, lines: Iterator[Evidence]) -> Evidence | None:
        try:
            return next(lines, None)
        except TourneyError as error:
            self._note_damage(str(error))
            return None

    def _note_damage(self, damage: str) -> None:
        self.evidence_damage = self.evidence_damage or damage


class BotsGames(GameFile):
    """One bot's games in a finished run. It is quick, as it decodes few of the other lines."""

    def __init__(self, run: GameFile, bot: str) -> None:
        super().__init__(run.path, run.folder)
        self.limits, self._bot = run.limits, bot

    def __iter__(self) -> Iterator[Record]:
        def is_anothers(line: bytes) -> bool:
            """Return whether a line is a game without the name, which an escape might spell."""
            return not (name in line or b"\\u" in line) and jsonl.peek_id(line) > 0

        name = f'"{self._bot}"'.encode()
        lines = jsonl.read_lines(self._games, Record, skip=is_anothers)
        return (record for record, _ in lines if self._bot in record.seats)

    def with_evidence(self) -> Iterator[tuple[Record, Evidence | None]]:
        def read_evidence() -> Iterator[Evidence]:
            """Yield the line for whichever game has been reached."""
            if path := _plain_or_gzipped(self.folder / EVIDENCE_FILE):
                lines = jsonl.read_lines(path, Evidence, skip=lambda x: 0 < jsonl.peek_id(x) < at)
                yield from (evidence for evidence, _ in lines if evidence.id >= at)

        found, at = read_evidence(), 0
        for record in self:
            at = record.id
            evidence = self._next_evidence(found)
            yield record, evidence if evidence and evidence.fits(record) else None


class SingleGame(GameFile):
    """An export or a lone record, which may have been saved in any layout or form of Unicode."""

    def __init__(self, path: Path, data: bytes) -> None:
        super().__init__(path)
        with jsonl.reading(path):
            value = jsonl.parse_game(data)
            if isinstance(value, list):
                raise TourneyError("it is a JSON array. Put each game on its own line: jq -c '.[]'")
            if isinstance(value, dict) and "record" in value:
                self.export = jsonl.convert(value, Export, "an export")
                self.limits = self.export.limits
                installed_game(self.export.record.game, self.export.plugin)
            self._record = self.export.record if self.export else jsonl.convert(value, Record)
            self._record.check()

    def _read(self, first: int = 0) -> Iterator[tuple[Record, bytes]]:
        yield self._record, encode_line(self._record)

    def _read_evidence(self, first: int = 0) -> Iterator[Evidence] | None:
        return iter([self.export.evidence]) if self.export and self.export.evidence else None


def _plain_or_gzipped(path: Path) -> Path | None:
    """Return `path` or its gzipped form, whichever exists."""
    return next(map(jsonl.ordinary_file, filter(Path.exists, (path, Path(f"{path}.gz")))), None)


class Run(GameFile):
    """A run's folder. Its manifest stays as it was when the run was opened."""

    manifest: Manifest
    limits: Limits

    def __init__(self, path: Path, unpacked: TemporaryFolder | None = None) -> None:
        """Open the run at `path`. If that is a zip, `unpacked` holds its files."""
        self._unpacked = unpacked  # which then lasts as long as this does
        self.manifest = read_manifest(unpacked.path if unpacked else path)
        super().__init__(path, unpacked.path if unpacked else None)
        self.limits = self.manifest.settings.limits
        self.unfinished = self.manifest.digest is None
        if self.manifest.kind == "tournament":
            self.names = [bot.name for bot in self.manifest.entrants]

    def _read_counted(self) -> Iterator[tuple[Record, bytes]]:
        return self._read_whole_rounds() if self.unfinished else self._read()

    def _read_whole_rounds(self) -> Iterator[tuple[Record, bytes]]:
        """Yield the games, without the part of a round that a killed run may end with."""
        held: list[tuple[Record, bytes]] = []
        for _, games in groupby(self._read(), lambda game: game[0].round):
            yield from held
            held = list(games)
        if held and held[-1][0].id % self.manifest.schedule.games_per_round == 0:
            yield from held

    def _find(self, id: int) -> Record:
        if (last := self.manifest.schedule.games) and not 1 <= id <= last:
            raise self._no_such_game(id, f"its ids run from 1 to {last}.")
        return super()._find(id)

    @cached_property
    def plan(self) -> str:  # type: ignore[override]
        return hash_document(make_plan(self.manifest))

    @property
    def seal(self) -> str | None:  # type: ignore[override]
        return None if self.unfinished else hash_document(make_seal(self.manifest, *self.hashes()))

    def finished(self) -> "Run":
        """Return this run as it will be once its manifest has the digest of its games."""
        manifest = replace(self.manifest, plan=self.plan, digest=self.digest)
        run = copy.copy(self)
        run.manifest, run.unfinished = manifest, False
        return run

    def archived_bot(self, name: str) -> Entrant | None:
        """Return the entrant of that name as it played, or None. Raises TourneyError."""
        for bot in self.manifest.entrants:
            is_kept = bot.origin == HOUSE or archive_folder(self.path, bot.name).exists()
            if name_key(bot.name) == name_key(name) and is_kept:
                return load_archived(self.path, bot)
        return None

    def as_run(self, needed_by: str) -> "Run":
        return self


def read_manifest(folder: Path) -> Manifest:
    """Read and check the manifest of the run in `folder`."""
    manifest = read_document(folder / MANIFEST, Manifest, "a run's manifest")
    with reading(folder / MANIFEST):
        manifest.check()
    return manifest


def tournaments() -> dict[Path, Manifest]:
    """Return the tournaments under `logs/`, with the oldest first."""
    runs = {}
    for path in LOGS.glob(f"*/{MANIFEST}"):
        with suppress(TourneyError, OSError):
            if (manifest := read_manifest(path.parent)).kind == "tournament":
                runs[path.parent] = manifest
    return dict(sorted(runs.items(), key=lambda item: (item[1].started, item[0])))
