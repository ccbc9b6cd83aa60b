"""Holding records to the rules, on all cores once there are enough of them."""

from collections import deque
from concurrent.futures import Future

import msgspec

from tourney.arena.batch import Progress, unwatched
from tourney.arena.runner import result_of, usable_cores
from tourney.arena.workers import Worker, Workers
from tourney.replay.moves import Discrepancy, Replay
from tourney.runs.record import Record

_ALONE = 2000  # games: fewer are done before a worker could start
_CHUNK = 500


class Replays:
    """`add` and `finish` raise the Discrepancy of the first record that breaks a rule."""

    def __init__(self, jobs: int | None, progress: Progress) -> None:
        self.checked = 0
        self._progress = progress
        self._workers = Workers(jobs or usable_cores(), unwatched)
        self._chunk: list[Record] = []
        self._sent: deque[tuple[bytes, Future[int], int]] = deque()

    def add(self, record: Record) -> None:
        if self.checked < _ALONE or self._workers.jobs == 1:
            Replay(record).check()
            self._count(1)
            return
        self._chunk.append(record)
        if len(self._chunk) == _CHUNK:
            self._send(keep=self._workers.capacity())

    def finish(self) -> None:
        self._send(keep=0)

    def _send(self, keep: int) -> None:
        if self._chunk:
            packed = msgspec.json.encode(self._chunk)
            self._sent.append((packed, self._workers.call(_count_legal, packed), len(self._chunk)))
            self._chunk = []
        while len(self._sent) > keep:
            packed, future, size = self._sent.popleft()
            self._count(legal := result_of(future))
            if legal < size:
                self._sent.clear()
                Replay(_unpacked(packed)[legal]).check()

    def _count(self, games: int) -> None:
        self.checked += games
        self._progress(games)

    def close(self) -> None:
        self._workers.close()


def _unpacked(packed: bytes) -> list[Record]:
    return msgspec.json.decode(packed, type=list[Record])


def _count_legal(worker: Worker, packed: bytes) -> int:
    """How many records come before the first that breaks a rule."""
    records = _unpacked(packed)
    for index, record in enumerate(records):
        try:
            Replay(record).check()
        except Discrepancy:
            return index
    return len(records)
