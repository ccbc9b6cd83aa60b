"""Playing a schedule. Every command that sets bots against each other does so through `play`."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import TYPE_CHECKING, TypeAlias

from tourney.arena.batch import Setup
from tourney.arena.cluster import Cluster
from tourney.arena.pool import WAKE, Pool
from tourney.arena.schedule import Batch
from tourney.log.record import Played
from tourney.progress import Advance, ignore
from tourney.sandbox.host import Host
from tourney.settings import Machine

if TYPE_CHECKING:  # a trial has no folder, and need not wait for this import
    from tourney.log.folder import RunFolder

AnyPool: TypeAlias = Pool | Cluster


def open_pool(host: Host, machine: Machine, lasting: bool = False) -> AnyPool:
    """Return the cluster that the settings name, or else a pool of this machine's cores."""
    if machine.cluster:
        return Cluster(machine.cluster, machine.isolation, host.confinement)
    return Pool(host, machine.jobs, lasting)


def play(
    pool: AnyPool,
    setup: Setup,
    blocks: Iterable[list[Batch]],
    advance: Advance = ignore,
    folder: "RunFolder | None" = None,
) -> Iterator[list[Played]]:
    """Play blocks of batches, and yield each block's games in the order of their ids.

    The pool is kept busy with later blocks meanwhile. A finished batch waits for the rest of its
    block in `folder`, if there is one, and one that is there already is not played again. To stop
    early, stop iterating and close the pool.
    """
    finished: RunFolder | dict[int, list[Played]] = folder or {}
    begun: deque[tuple[list[int], set[int]]] = deque()  # a block's batches, and those still missing
    running: dict[Future[list[Played]], tuple[int, set[int]]] = {}

    def collect(until_fewer_than: int) -> Iterator[list[Played]]:
        """Wait until fewer batches run, and meanwhile yield each block that is complete."""
        while True:
            while begun and not begun[0][1]:
                ids, _ = begun.popleft()
                yield sorted(game for id in ids for game in finished[id])
                for id in ids:
                    del finished[id]
            if len(running) < until_fewer_than:
                return
            for future in wait(running, WAKE, FIRST_COMPLETED).done:
                id, missing = running.pop(future)
                finished[id] = future.result()
                missing.remove(id)

    for batches in blocks:
        missing = {batch.id for batch in batches if batch.id not in finished}
        begun.append(([batch.id for batch in batches], missing))
        for batch in batches:
            if batch.id in missing:
                running[pool.play(setup, batch, advance)] = batch.id, missing
                yield from collect(pool.capacity())
            else:
                advance(len(batch.fixtures))
    yield from collect(1)
