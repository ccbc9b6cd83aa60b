"""A process for each core, which calls the functions that it is sent.

These are plain subprocesses, because `multiprocessing` would import the caller's script again, and
leaves its workers behind when the caller is killed. Only tourney writes what they unpickle.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, NamedTuple, TypeVar

import msgspec

from tourney.entrants.entrant import Entrant
from tourney.entrants.spill import spilled
from tourney.errors import RunnerFailure, TourneyError
from tourney.hosting import interpreter

T = TypeVar("T")

_REPORT_EVERY = 0.1  # seconds


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def portable(entrant: Entrant) -> Entrant:
    """With all its files in memory, so that it can be sent to another process."""
    return msgspec.structs.replace(entrant, files=dict(entrant.files))


class _Link(NamedTuple):
    orders: IO[bytes]
    reports: IO[bytes]
    entrants: set[str]  # those that the worker has


class Workers:
    def __init__(self, jobs: int, progress: Callable[[int], None]) -> None:
        self.jobs, self.progress = jobs, progress
        self._threads = ThreadPoolExecutor(jobs)
        self._own = threading.local()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False

    def capacity(self) -> int:
        return 2 * self.jobs

    def call(
        self, function: Callable[..., T], *arguments: object, needs: Iterable[Entrant] = ()
    ) -> Future[T]:
        """A worker calls `function(worker, *arguments)`. It is sent each entrant only once."""
        return self._threads.submit(self._call, (function, arguments), needs)

    def _call(self, order: object, needs: Iterable[Entrant]) -> Any:
        try:
            link = self._link()
            for entrant in needs:
                if entrant.name not in link.entrants:
                    _send(link.orders, portable(entrant))
                    link.entrants.add(entrant.name)
            _send(link.orders, order)
            while isinstance(report := pickle.load(link.reports), int):
                self.progress(report)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise RunnerFailure(
                "A worker process ended unexpectedly. Was it killed, or short of memory?"
            ) from None
        if isinstance(report, str):
            raise RunnerFailure(report)
        untold, result = report
        self.progress(untold)
        return result

    def _link(self) -> _Link:
        """To this thread's worker, which starts on first use."""
        link: _Link | None = getattr(self._own, "link", None)
        if link is None:
            command = interpreter.python_running(__name__)
            with self._lock:
                if self._closed:
                    raise EOFError
                process = interpreter.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                self._processes.append(process)
            assert process.stdin
            assert process.stdout
            link = self._own.link = _Link(process.stdin, process.stdout, set())
        return link

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._processes:
            process.kill()  # its zygote or keeper sees it go, and clears up
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(OSError), process:
                pass


class Worker:
    """The other end. It reports a count of games, a failure in words, or a count and a result."""

    def __init__(self, reports: IO[bytes]) -> None:
        self.entrants: dict[str, Entrant] = {}
        self._reports = reports
        self._untold, self._last_told = 0, 0.0

    def progress(self, games: int) -> None:
        self._untold += games
        if time.monotonic() > self._last_told + _REPORT_EVERY:
            _send(self._reports, self._untold)
            self._untold, self._last_told = 0, time.monotonic()

    def obey(self, order: Any) -> None:
        if isinstance(order, Entrant):
            self.entrants[order.name] = msgspec.structs.replace(order, files=spilled(order.files))
            return
        function, arguments = order
        result = function(self, *arguments)
        _send(self._reports, (self._untold, result))
        self._untold = 0


def main() -> None:
    orders, reports = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # a game that prints must not garble the reports
    inbox: queue.Queue[Any] = queue.Queue(1)

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(orders))
        finally:
            os._exit(0)  # the runner has gone, perhaps in the middle of a batch

    threading.Thread(target=listen, daemon=True).start()
    worker = Worker(reports)
    try:
        while True:
            worker.obey(inbox.get())
    except (TourneyError, OSError) as error:
        with suppress(OSError):
            _send(reports, str(error))
    os._exit(1)
