"""Measuring a process together with all that it has started.

The program that a command names is often only a launcher for the real one, as is the python.exe of
a virtual environment on Windows.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

import psutil

from tourney.sandbox import interpreter
from tourney.sandbox.process import StartedProcesses, Usage

_REFRESH_EVERY = 0.25  # seconds; a refresh reads the whole table of processes


class ProcessTree(StartedProcesses):
    """A new process, which has all the user's rights, and its descendants."""

    def __init__(self, command: list[str], **options: Any) -> None:
        self.child = interpreter.start(command, **options)
        self._root = psutil.Process(self.child.pid)
        self._members = [self._root]
        self._next_refresh = 0.0
        self._spent: dict[psutil.Process, float] = {}  # those that have ended too
        self._threads: dict[psutil.Process, int] = {}
        self._clock = 0.0

    def refresh(self) -> None:
        """Look again for the root's descendants."""
        with suppress(psutil.Error):
            self._members = [self._root, *self._root.children(recursive=True)]
        self._threads.clear()
        self._next_refresh = time.monotonic() + _REFRESH_EVERY

    def clock(self) -> float:
        """Return their CPU seconds. Only Linux adds those of an ended child to its parent's."""
        with_children = 0.0
        for member in self._current_members():
            with suppress(psutil.Error):
                times = member.cpu_times()
                self._spent[member] = max(self._spent.get(member, 0.0), times.user + times.system)
                with_children += sum(times[:4])
        self._clock = max(self._clock, with_children, sum(self._spent.values()))
        return self._clock

    def usage(self) -> Usage:
        """Return the sums of their memory and threads. Deleted files cannot be seen here."""
        memory = threads = 0
        for member in self._current_members():
            with suppress(psutil.Error):
                memory += member.memory_info().rss
                # On Windows a count reads the whole table too, so it lasts until the next refresh.
                if sys.platform != "win32" or member not in self._threads:
                    self._threads[member] = member.num_threads()
                threads += self._threads[member]
        return Usage(memory, threads, {})

    def pids(self) -> list[int]:
        return [member.pid for member in self._current_members()]

    def _current_members(self) -> list[psutil.Process]:
        """Return the root and its descendants, as they were a moment ago."""
        if time.monotonic() >= self._next_refresh:
            self.refresh()
        return self._members

    def wait(self, seconds: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return int(self.child.wait(seconds))
        return None

    def kill(self) -> None:
        kill_process_tree(self.child.pid)
        self.child.wait()


def kill_process_tree(pid: int) -> None:
    """Kill a process, its descendants and its process group."""
    tree = []
    with suppress(psutil.Error):
        tree = [parent := psutil.Process(pid), *parent.children(recursive=True)]
    for process in tree:
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)  # its orphans
