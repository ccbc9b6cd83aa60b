"""A referee for each core, in a process of its own.

These are plain subprocesses, because `multiprocessing` would import the caller's script again, and
leaves its workers behind when the caller is killed.
"""

import os
import queue
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import msgspec

from tourney.arena.batch import BatchSetup, Progress, play_batch
from tourney.arena.schedule import Batch
from tourney.errors import RunnerFailure, TourneyError
from tourney.hosting import interpreter
from tourney.hosting.host import Host
from tourney.runs.record import Played

T = TypeVar("T")
Report = int | str | list[Played]  # more games played, a failure, or the whole batch

_REPORT_EVERY = 0.1  # seconds


def _send(pipe: IO[bytes], message: object) -> None:
    data = msgspec.msgpack.encode(message)
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def _receive(pipe: IO[bytes], kind: Any) -> Any:
    size = int.from_bytes(pipe.read(8))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return msgspec.msgpack.decode(data, type=kind)


class Workers:
    def __init__(
        self, jobs: int, setup: BatchSetup, private: list[Path], progress: Progress
    ) -> None:
        self.jobs, self.progress = jobs, progress
        self._briefing = (setup, list(map(os.fsencode, private)))
        self._threads = ThreadPoolExecutor(jobs)
        self._own = threading.local()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False

    def capacity(self) -> int:
        return 2 * self.jobs

    def submit(self, batch: Batch) -> Future[list[Played]]:
        return self._threads.submit(self._play, batch)

    def _play(self, batch: Batch) -> list[Played]:
        told = 0
        try:
            orders, reports = self._pipes()
            _send(orders, batch)
            while isinstance(report := _receive(reports, Report), int):
                self.progress(report)
                told += report
        except (EOFError, BrokenPipeError):
            raise RunnerFailure(
                "A worker process ended unexpectedly. Was it killed, or short of memory?"
            ) from None
        if isinstance(report, str):
            raise RunnerFailure(report)
        self.progress(len(report) - told)
        return cast(list[Played], report)

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        """Of this thread's worker, which starts on first use."""
        if not hasattr(self._own, "pipes"):
            command = interpreter.python_running(__name__)
            with self._lock:
                if self._closed:
                    raise EOFError
                process = interpreter.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                self._processes.append(process)
            self._own.pipes = process.stdin, process.stdout
            _send(self._own.pipes[0], self._briefing)
        return cast(tuple[IO[bytes], IO[bytes]], self._own.pipes)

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
        with suppress(EOFError):
            inbox.put(_receive(orders, tuple[BatchSetup, list[bytes]]))
            while True:
                inbox.put(_receive(orders, Batch))
        os._exit(0)  # the runner has gone, perhaps in the middle of a batch

    threading.Thread(target=listen, daemon=True).start()
    setup, private = inbox.get()
    untold, last_told = 0, 0.0

    def progress(games: int) -> None:
        nonlocal untold, last_told
        untold += games
        if time.monotonic() > last_told + _REPORT_EVERY:
            _send(reports, untold)
            untold, last_told = 0, time.monotonic()

    try:
        host = Host(setup.isolation, [Path(os.fsdecode(path)) for path in private])
        host.require(setup.confinement)
        while True:
            _send(reports, play_batch(host, setup, inbox.get(), progress))
            untold = 0
    except (TourneyError, OSError) as error:
        with suppress(OSError):
            _send(reports, str(error))
    os._exit(1)
