"""Calling a function that hosts bots many times, on all cores."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from tourney.arena.batch import Progress, unwatched
from tourney.arena.runner import result_of, workers_host
from tourney.arena.workers import Worker, Workers
from tourney.hosting.host import Host

T = TypeVar("T")


class Processes:
    """Each has a host like this one. With one job, or no isolation, the host itself is used."""

    def __init__(self, host: Host, isolation: str, jobs: int) -> None:
        self._host, self._brief = host, (isolation, host.confinement, tuple(host.private))
        is_alone = jobs == 1 or host.confinement == "none"
        self._workers = None if is_alone else Workers(jobs, unwatched)

    def map(
        self, function: Callable[..., T], calls: Iterable[tuple[object, ...]], progress: Progress
    ) -> list[T]:
        """`function(host, *arguments)` for each call. It must be one of tourney's own functions."""
        if self._workers:
            begun = [self._workers.call(_with_a_host, *self._brief, function, c) for c in calls]
            outcomes: Iterable[T] = map(result_of, begun)
        else:
            outcomes = (function(self._host, *call) for call in calls)
        results = []
        for result in outcomes:
            results.append(result)
            progress(1)
        return results

    def close(self) -> None:
        if self._workers:
            self._workers.close()


def _with_a_host(
    _: Worker,
    isolation: str,
    confinement: str,
    private: tuple[Path, ...],
    function: Callable[..., T],
    arguments: tuple[object, ...],
) -> T:
    host = workers_host(isolation, private)
    host.require(confinement)
    return function(host, *arguments)
