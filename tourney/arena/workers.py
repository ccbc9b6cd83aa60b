"""One worker of a pool: a process that calls the functions that it is sent."""

import copyreg
import os
import pickle
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tourney.bots.entrant import FilesOnDisk
from tourney.errors import TourneyError
from tourney.sandbox.host import Host

_REPORT_EVERY = 0.1  # seconds


class Call(NamedTuple):
    """A function for a worker to call, and its arguments."""

    host: tuple[Any, ...] | None  # the arguments of `open_host_like`
    task: Callable[..., Any]
    arguments: tuple[Any, ...]
    reports_progress: bool


@cache
def open_host_like(isolation: str, private: tuple[Path, ...], trusting: bool, least: str) -> Host:
    """Return this worker's host, which must give at `least` the confinement of the pool's."""
    host = Host(isolation, private, trusting)
    host.require(least)
    return host


class _Reports:
    """The way back to the pool. A report is a count of games, an error, or a count and a result."""

    def __init__(self) -> None:
        self._pipe, self.unreported, self._last_report = sys.stdout.buffer, 0, 0.0

    def send(self, report: object) -> None:
        """Send one report."""
        pickle.dump(report, self._pipe)
        self._pipe.flush()
        self.unreported, self._last_report = 0, time.monotonic()

    def advance(self, games: int) -> None:
        """Count more games, and report them now and then."""
        self.unreported += games
        if time.monotonic() > self._last_report + _REPORT_EVERY:
            self.send(self.unreported)


def main() -> None:
    """Make the calls that come on standard input, until it closes."""
    calls, reports = sys.stdin.buffer, _Reports()
    sys.stdout = sys.stderr  # a game that prints must not garble the reports
    copyreg.pickle(FilesOnDisk, FilesOnDisk.reduce_for_parent)
    inbox: queue.Queue[Call] = queue.Queue(1)

    def listen() -> None:
        """Queue each call, and end the process as soon as the pool has gone."""
        try:
            while True:
                inbox.put(pickle.load(calls))
        except (EOFError, OSError, pickle.UnpicklingError):
            pass  # the runner has gone, perhaps in the middle of a batch
        except Exception:
            traceback.print_exc()
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            like, task, arguments, reports_progress = inbox.get()
            host = [open_host_like(*like)] if like else []
            result = task(*host, *arguments, *[reports.advance] * reports_progress)
            reports.send((reports.unreported, result))
    except (TourneyError, OSError) as error:
        with suppress(OSError):
            reports.send(error)
    os._exit(1)
