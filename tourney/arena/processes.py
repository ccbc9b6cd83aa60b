"""Calling functions that host bots, in a process for each core.

These are plain subprocesses, because `multiprocessing` would import the caller's script again, and
leaves its workers behind when the caller is killed.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from tourney.arena.batch import Progress
from tourney.errors import RunnerFailure, TourneyError
from tourney.hosting import interpreter
from tourney.hosting.host import Host

T = TypeVar("T")


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)  # both ends are tourney's own
    pipe.flush()


class Processes:
    """Each has a host like this one. With one job, or no isolation, the host itself is used."""

    def __init__(self, host: Host, isolation: str, jobs: int) -> None:
        self._host, self._is_alone = host, jobs == 1 or host.confinement == "none"
        self._briefing = (isolation, host.confinement, list(map(os.fsencode, host.private)))
        self._threads = ThreadPoolExecutor(jobs)
        self._own = threading.local()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False

    def map(
        self, function: Callable[..., T], calls: Iterable[tuple[object, ...]], progress: Progress
    ) -> list[T]:
        """`function(host, *arguments)` for each call. It must be one of tourney's own functions."""

        def call(arguments: tuple[object, ...]) -> T:
            is_alone = self._is_alone
            result: T = (
                function(self._host, *arguments) if is_alone else self._call(function, arguments)
            )
            progress(1)
            return result

        return list((map if self._is_alone else self._threads.map)(call, calls))

    def _call(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        try:
            orders, reports = self._pipes()
            _send(orders, (function, arguments))
            failure, result = pickle.load(reports)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise RunnerFailure(
                "A worker process ended unexpectedly. Was it killed, or short of memory?"
            ) from None
        if failure:
            raise RunnerFailure(failure)
        return result

    def _pipes(self) -> Any:
        """Of this thread's process, which starts on first use."""
        if not hasattr(self._own, "pipes"):
            command = interpreter.python_running(__name__)
            with self._lock:
                if self._closed:
                    raise EOFError
                process = interpreter.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                self._processes.append(process)
            self._own.pipes = process.stdin, process.stdout
            _send(self._own.pipes[0], self._briefing)
        return self._own.pipes

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._processes:
            process.kill()  # its zygote or keeper sees it go, and clears up
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(OSError), process:
                pass


def main() -> None:
    orders, reports = sys.stdin.buffer, sys.stdout.buffer
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(orders))
        finally:
            os._exit(0)  # the caller has gone, perhaps in the middle of a call

    threading.Thread(target=listen, daemon=True).start()
    isolation, confinement, private = inbox.get()
    try:
        host = Host(isolation, [Path(os.fsdecode(path)) for path in private])
        host.require(confinement)
        while True:
            function, arguments = inbox.get()
            _send(reports, ("", function(host, *arguments)))
    except (TourneyError, OSError) as error:
        with suppress(OSError):
            _send(reports, (str(error), None))
    os._exit(1)
