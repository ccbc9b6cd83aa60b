"""Writing a run's folder, so that being killed at any moment loses nothing that was finished.

A run holds a secret seed, people's names and their code, so the folder is private. So is each thing
in it, because a folder that `--out` names may belong to another account, and then stays open.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path

import msgspec

from tourney.bots.entrant import Entrant, write_files
from tourney.errors import TourneyError
from tourney.files import lock, make_private, make_private_folder, open_private, write_atomic
from tourney.log.archive import archive_folder
from tourney.log.jsonl import peek_id
from tourney.log.manifest import (
    ARCHIVE,
    EVIDENCE_FILE,
    GAMES_FILE,
    MANIFEST,
    STANDINGS_FILE,
    Manifest,
)
from tourney.log.public_names import save_public_names
from tourney.log.reader import Run, read_manifest
from tourney.log.record import Played, encode_line, format_json
from tourney.progress import counting
from tourney.text import command

_LOCK = ".lock"
_PENDING = "batches"


def check_free(path: Path) -> None:
    """Raise TourneyError unless a new run can be put at `path` without overwriting anything."""
    if (path / MANIFEST).exists():
        raise TourneyError(
            f"{path} already holds a run. Choose another --out. If it was cut short, finish it:"
            f" {command('run', '--resume', path)}"
        )
    if path.exists() and (not path.is_dir() or any(item.name != _LOCK for item in path.iterdir())):
        raise TourneyError(f"{path} is in use, and tourney never overwrites. Choose another --out.")


def create_run(path: Path, manifest: Manifest, entrants: Iterable[Entrant], numbered: bool) -> Path:
    """Create a run and return its folder. If `numbered`, a name that is taken gets a number."""

    def fill(folder: Path) -> None:
        """Write the first files, with the manifest last."""
        make_private(folder)
        make_private_folder(folder / ARCHIVE)
        for entrant in entrants:
            if entrant.files:  # a house bot has none
                write_files(entrant.files, archive_folder(folder, entrant.name))
        save_public_names(folder, manifest)
        (folder / GAMES_FILE).touch(0o600)
        write_atomic(folder / MANIFEST, format_json(manifest), private=True)

    if path.is_dir() and not numbered:  # it may be the working folder or a mount, so it stays
        with _lock(path):
            check_free(path)
            fill(path)
        return path
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.mkdir(0o700, parents=True)
        fill(draft)
        place, numbers = path, count(2)
        while True:  # another tourney may take a name at any moment
            if not numbered:
                check_free(place)
            try:
                return draft.rename(place)
            except OSError:
                if not place.exists():
                    raise
            place = path.with_name(f"{path.name}-{next(numbers)}") if numbered else path
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _lock(path: Path) -> AbstractContextManager[object]:
    return lock(path / _LOCK, f"Another tourney is writing {path}. Wait for it, or stop it.")


@contextmanager
def open_for_writing(path: Path) -> Iterator["RunFolder"]:
    """Lock a run and yield it. Raises TourneyError if another process is writing it."""
    for item in (*path.iterdir(), *(path / _PENDING).glob("*")):
        if item.is_symlink() or not (item.is_file() or item.is_dir()):  # it may lead anywhere
            raise TourneyError(f"{item} is a link or a special file. Put a real copy in its place.")
    with _lock(path):
        folder = RunFolder(path)
        make_private(path)
        yield folder


class RunFolder:
    """A run that this process alone is writing.

    It is also a mapping, kept on disk, of the batches that wait for the rest of their block.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = read_manifest(path)

    def update(self, **changes: object) -> None:
        """Change fields of the manifest, and store it."""
        self.manifest = msgspec.structs.replace(self.manifest, **changes)
        write_atomic(self.path / MANIFEST, format_json(self.manifest), private=True)

    @property
    def is_blank(self) -> bool:
        """Whether it holds no game yet."""
        return not (self.path / _PENDING).exists() and next(iter(Run(self.path)), None) is None

    def truncate_to_whole_blocks(self) -> int:
        """Cut the files back to the last whole block, and return how many games that keeps."""
        size, games = self.manifest.schedule, self.path / GAMES_FILE
        kept = length = 0
        as_written = games.exists()
        run = Run(self.path)
        with (
            open(games if as_written else os.devnull, "rb") as raw,
            run.progress("Reading") as advance,
        ):
            for id, record in enumerate(counting(run, advance), 1):
                if record.id != id:
                    raise TourneyError(f"{games} was edited: game {id} is not in its place.")
                line = encode_line(record)
                as_written = as_written and raw.read(len(line)) == line
                if id % size.games_per_block == 0 or id == size.games:
                    kept, length = id, raw.tell()
        if kept == size.games and self.manifest.digest:
            return kept
        if as_written:
            os.truncate(games, length)
        else:
            lines = (encode_line(record) for record in run if record.id <= kept)
            write_atomic(games, lines, private=True)
        self._truncate_evidence(kept)
        return kept

    def _truncate_evidence(self, kept: int) -> None:
        """Remove the evidence of the games after id `kept`, and any torn last line."""
        with open(self.path / EVIDENCE_FILE, "a+b", opener=open_private) as file:
            file.seek(0)
            whole = takewhile(lambda line: line.endswith(b"\n") and peek_id(line) <= kept, file)
            file.truncate(sum(map(len, whole)))

    def append(self, games: list[Played]) -> None:
        """Add games to the log, and wait until they are on disk. Their evidence goes first."""
        evidence, records = [game.evidence for game in games], [game.record for game in games]
        for name, lines in ((EVIDENCE_FILE, evidence), (GAMES_FILE, records)):
            with open(self.path / name, "ab", opener=open_private) as file:
                file.writelines(lines)
                file.flush()
                os.fsync(file.fileno())

    def finish(self, run: Run, standings: object) -> None:
        """Store the table and the hashes, unless they are stored already and may be published."""
        if self.manifest.digest is None:
            write_atomic(self.path / STANDINGS_FILE, format_json(standings), private=True)
            self.update(plan=run.plan, digest=run.digest)
        shutil.rmtree(self.path / _PENDING, ignore_errors=True)
        with suppress(OSError):
            (self.path / _LOCK).unlink()

    def _batch_file(self, id: int) -> Path:
        return self.path / _PENDING / f"{id}.msgpack"

    def __contains__(self, id: int) -> bool:
        try:
            return bool(self[id])
        except (FileNotFoundError, msgspec.DecodeError):  # a torn one is played again
            return False

    def __getitem__(self, id: int) -> list[Played]:
        return msgspec.msgpack.decode(self._batch_file(id).read_bytes(), type=list[Played])

    def __setitem__(self, id: int, games: list[Played]) -> None:
        self._batch_file(id).parent.mkdir(0o700, exist_ok=True)
        self._batch_file(id).write_bytes(msgspec.msgpack.encode(games))

    def __delitem__(self, id: int) -> None:
        self._batch_file(id).unlink()
