"""A pool of worker processes, one for each of this machine's cores.

These are plain subprocesses, because `multiprocessing` would import the caller's script again, and
leaves its workers behind when the caller is killed. Only tourney writes what they unpickle.
"""

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from subprocess import PIPE
from typing import Any, Self, TypeVar

from tourney.arena import workers
from tourney.arena.batch import Setup, play_batch
from tourney.arena.schedule import Batch
from tourney.arena.workers import Call
from tourney.errors import RunnerFailure, TourneyError
from tourney.log.record import Played
from tourney.progress import Advance, ignore
from tourney.sandbox import interpreter
from tourney.sandbox.host import Host

T = TypeVar("T")
WAKE = 1  # second: a wait with no end would keep Ctrl-C out on Windows
_WORKER_LOST = "A worker process ended unexpectedly. Was it killed, or short of memory?"
_LIFETIME = 1000  # calls, for a worker of a lasting pool


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Calls `task(host, *arguments)`, where a task is one of tourney's own functions.

    A pool with no host calls `task(*arguments)`.

    Each worker has a host like this one. With one job, or no isolation, there are no workers, and
    the host itself is used.

    A `lasting` pool is a server's. It always has workers, and replaces each now and then, so that
    old versions do not pile up in it.
    """

    def __init__(self, host: Host | None, jobs: int | None, lasting: bool = False) -> None:
        self._host = host
        is_unconfined = host and host.confinement == "none"
        self._jobs = 1 if is_unconfined and not lasting else jobs or usable_cores()
        self._is_lasting = lasting
        self._threads = ThreadPoolExecutor(self._jobs)
        self._idle: list[_Worker] = []
        self._workers: set[_Worker] = set()
        self._lock = threading.Lock()
        self._closed = False

    def capacity(self) -> int:
        """Return how many calls to keep submitted."""
        return 2 * self._jobs if self._jobs > 1 else 1

    def play(self, setup: Setup, batch: Batch, advance: Advance) -> Future[list[Played]]:
        """Start playing a batch. One with a class of the caller's plays in this process."""
        setup = setup.at_table(batch.seats)
        if any(bot.cls for bot in setup.entrants.values()):
            return self._call_here(play_batch, (setup, batch), advance)
        return self.submit(play_batch, (setup, batch), advance)

    def submit(
        self, task: Callable[..., T], arguments: tuple[Any, ...], advance: Advance | None = None
    ) -> Future[T]:
        """Start a call. If `advance` is given, the task gets it as its last argument."""
        if self._jobs == 1 and not self._is_lasting:
            return self._call_here(task, arguments, advance)
        host = self._host
        like = (host.isolation, host.private, host.trusting, host.confinement) if host else None
        call = Call(like, task, arguments, advance is not None)
        return self._threads.submit(self._call_worker, call, advance or ignore)

    def map(
        self,
        task: Callable[..., T],
        calls: Iterable[tuple[Any, ...]],
        advance: Advance | None = None,
    ) -> Iterator[T]:
        """Yield each call's result, in order. An error from `calls` comes in its turn too."""
        begun: deque[Future[T]] = deque()

        def collect(keep: int) -> Iterator[T]:
            while len(begun) > keep:
                if wait([begun[0]], WAKE).done:
                    begun[0].result()  # a call that failed stays first, so that none passes it
                    yield begun.popleft().result()

        try:
            for arguments in calls:
                begun.append(self.submit(task, arguments, advance))
                yield from collect(self.capacity() - 1)
        except TourneyError:
            yield from collect(0)
            raise
        yield from collect(0)

    def _call_here(
        self, task: Callable[..., T], arguments: tuple[Any, ...], advance: Advance | None
    ) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(task(*filter(None, [self._host]), *arguments, *filter(None, [advance])))
        return future

    def _call_worker(self, call: Call, advance: Advance) -> Any:
        """Make a call on an idle worker, and return its result. A worker that fails is killed."""
        worker = self._acquire_worker()
        try:
            result = worker.call(call, advance)
        except BaseException:
            self._kill(worker)
            raise
        if self._is_lasting and worker.calls >= _LIFETIME:
            self._kill(worker)
        else:
            self._idle.append(worker)
        return result

    def _acquire_worker(self) -> "_Worker":
        """Return an idle worker, starting one if there is none."""
        with self._lock:
            if self._closed:
                raise RunnerFailure(_WORKER_LOST)
            if self._idle:
                return self._idle.pop()
            self._workers.add(worker := _Worker())
        return worker

    def _kill(self, worker: "_Worker") -> None:
        worker.process.kill()  # its zygote or watchdog sees it go, and clears up
        with suppress(OSError), worker.process:
            self._workers.discard(worker)

    def close(self) -> None:
        """Kill the workers, and fail the calls that have not begun."""
        with self._lock:
            self._closed = True
        for worker in self._workers.copy():
            worker.process.kill()
        self._threads.shutdown()  # `wait` would never see a call that was cancelled
        for worker in self._workers.copy():
            self._kill(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Worker:
    """The pool's end of the pipes to one worker process."""

    def __init__(self) -> None:
        command = interpreter.python_command(workers.__name__)
        self.process: Any = interpreter.start(command, stdin=PIPE, stdout=PIPE)
        self.calls = 0

    def call(self, call: Call, advance: Advance) -> Any:
        """Have the worker make a call, and return its result or raise its error."""
        self.calls += 1
        try:
            pickle.dump(call, self.process.stdin)
            self.process.stdin.flush()
            while isinstance(report := pickle.load(self.process.stdout), int):
                advance(report)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise RunnerFailure(_WORKER_LOST) from None
        if isinstance(report, Exception):
            raise report
        unreported, result = report
        advance(unreported)
        return result
