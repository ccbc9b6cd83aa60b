"""Games in a file: JSON Lines with any evidence beside them, or one game that was mailed."""

from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import takewhile
from pathlib import Path

from tourney.errors import TourneyError
from tourney.log import jsonl, merkle
from tourney.log.base import Log
from tourney.log.evidence import Evidence
from tourney.log.manifest import EVIDENCE_FILE, GAMES_FILE
from tourney.log.record import Record, encode_line, installed_game
from tourney.log.seal import Export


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
            len(self)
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
        name = f'"{self._bot}"'.encode()  # an escape might spell it too
        lines = jsonl.read_lines(self._games, Record, skip=lambda x: not (name in x or b"\\u" in x))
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
