"""Keeping a pool busy with batches, and putting their games back in order."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from typing import Protocol

from tourney.arena.batch import BatchSetup, Progress, play_batch
from tourney.arena.schedule import Batch
from tourney.hosting.host import Host
from tourney.runs.record import Played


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


class ThisProcess:
    def __init__(self, host: Host, setup: BatchSetup, progress: Progress) -> None:
        self.host, self.setup, self.progress = host, setup, progress

    def capacity(self) -> int:
        return 1

    def submit(self, batch: Batch) -> Future[list[Played]]:
        future: Future[list[Played]] = Future()
        future.set_result(play_batch(self.host, self.setup, batch, self.progress))
        return future

    def close(self) -> None:
        pass


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_pool(
    host: Host, setup: BatchSetup, jobs: int | None, cluster: str | None, progress: Progress
) -> closing[Pool]:
    jobs = jobs or usable_cores()
    if cluster:
        from tourney.arena.cluster import Cluster

        return closing(Cluster(cluster, setup, progress))
    if jobs == 1 or host.confinement == "none":
        return closing(ThisProcess(host, setup, progress))
    from tourney.arena.workers import Workers

    return closing(Workers(jobs, setup, host.private, progress))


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
            # Waking each second lets Ctrl-C through on Windows.
            for future in wait(running, 1, FIRST_COMPLETED).done:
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
