"""Keeping a pool busy with batches, and putting their games back in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec

from tourney.arena.batch import BatchSetup, Progress, play_batch
from tourney.arena.schedule import Batch, Seating
from tourney.arena.workers import Worker, Workers
from tourney.entrants.classes import ClassEntrant
from tourney.hosting.host import Host
from tourney.runs.record import Played

_WAKE = 1  # second: a wait with no end would keep Ctrl-C out on Windows


class Job(Protocol):
    @property
    def seats(self) -> Seating: ...


J = TypeVar("J", bound=Job)
T = TypeVar("T")
Task = Callable[[Host, BatchSetup, J, Progress], T]


class Pool(Protocol):
    def capacity(self) -> int:
        """How many batches to keep submitted."""

    def submit(self, batch: Batch) -> Future[list[Played]]: ...
    def close(self) -> None: ...


class Spool(Protocol):
    """Batches that wait for the rest of their stretch, by id. A dict will do."""

    def __contains__(self, id: int, /) -> bool: ...
    def __getitem__(self, id: int, /) -> list[Played]: ...
    def __setitem__(self, id: int, games: list[Played], /) -> None: ...
    def __delitem__(self, id: int, /) -> None: ...


class LocalPool(Generic[J, T]):
    """Does one task at many tables: in this process, or in one for each core."""

    def __init__(
        self, task: Task[J, T], host: Host, setup: BatchSetup, jobs: int | None, progress: Progress
    ) -> None:
        self.task, self.host, self.setup, self.progress = task, host, setup, progress
        classes = any(isinstance(bot, ClassEntrant) for bot in setup.entrants.values())
        jobs = 1 if classes or host.confinement == "none" else jobs or usable_cores()
        self._workers = Workers(jobs, progress) if jobs > 1 else None
        self._brief = msgspec.structs.replace(setup, entrants={}), tuple(host.private)

    def capacity(self) -> int:
        return self._workers.capacity() if self._workers else 1

    def submit(self, job: J) -> Future[T]:
        if self._workers:
            table = [self.setup.entrants[name] for name in job.seats]
            return self._workers.call(_in_a_worker, self.task, *self._brief, job, needs=table)
        future: Future[T] = Future()
        future.set_result(self.task(self.host, self.setup, job, self.progress))
        return future

    def close(self) -> None:
        if self._workers:
            self._workers.close()


def _in_a_worker(
    worker: Worker, task: Task[J, T], setup: BatchSetup, private: tuple[Path, ...], job: J
) -> T:
    host = workers_host(setup.isolation, private)
    host.require(setup.confinement)
    setup = msgspec.structs.replace(setup, entrants=worker.entrants)
    return task(host, setup, job, worker.progress)


@cache
def workers_host(isolation: str, private: tuple[Path, ...]) -> Host:
    return Host(isolation, private)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_pool(
    host: Host, setup: BatchSetup, jobs: int | None, cluster: str | None, progress: Progress
) -> closing[Pool]:
    if not cluster:
        return closing(LocalPool(play_batch, host, setup, jobs, progress))
    from tourney.arena.cluster import Cluster

    return closing(Cluster(cluster, setup, progress))


def result_of(future: Future[T]) -> T:
    while not wait([future], _WAKE).done:
        pass
    return future.result()


def play_stretches(
    pool: Pool, stretches: Iterable[list[Batch]], spool: Spool, progress: Progress
) -> Iterator[list[Played]]:
    """Each stretch's games, by id. A batch that the spool already has is not played again."""
    begun: deque[tuple[list[int], set[int]]] = deque()  # its batches, and those still missing
    running: dict[Future[list[Played]], tuple[int, set[int]]] = {}

    def collect(until_fewer_than: int) -> Iterator[list[Played]]:
        while True:
            while begun and not begun[0][1]:
                ids, _ = begun.popleft()
                yield sorted(game for id in ids for game in spool[id])
                for id in ids:
                    del spool[id]
            if len(running) < until_fewer_than:
                return
            for future in wait(running, _WAKE, FIRST_COMPLETED).done:
                id, missing = running.pop(future)
                spool[id] = future.result()
                missing.remove(id)

    for batches in stretches:
        missing = {batch.id for batch in batches if batch.id not in spool}
        begun.append(([batch.id for batch in batches], missing))
        for batch in batches:
            if batch.id in missing:
                running[pool.submit(batch)] = batch.id, missing
                yield from collect(pool.capacity())
            else:
                progress(len(batch.fixtures))
    yield from collect(1)
