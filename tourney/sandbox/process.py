"""Running processes as the referee sees them: measured from outside, and spoken to in lines."""

import math
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from tourney.errors import RunnerFailure
from tourney.sandbox.protocol import MAX_OUTPUT
from tourney.sandbox.scratch import Quota

TICK = 0.01  # seconds between looks at a bot that has not answered
JAVA_ECHO = b"Picked up JAVA_TOOL_OPTIONS: "  # the JVM prints this line, and the bot did not
_STDERR_TAIL = 4000


class LaunchSpec(msgspec.Struct):
    """All that is needed to start one bot's process."""

    directory: str  # the bot's files, to read
    home: str  # its scratch folder
    entry: str
    quota: Quota  # for its scratch folder
    environment: dict[str, str]
    command: list[str] | None = None
    runtime: list[str] = []
    """The installed program that the command starts and its libraries, which the bot may read."""


class Usage(NamedTuple):
    """What a process holds at one moment."""

    memory: int  # bytes
    threads: int
    open_files: dict[int, int]  # the sizes of deleted files that are still open, by inode


class Processes(ABC):
    """The running processes of one bot or build."""

    _cpu_before = 0.0
    _machine_idle = math.inf

    @abstractmethod
    def clock(self) -> float:
        """Return the CPU seconds that all their threads have used."""

    @abstractmethod
    def usage(self) -> Usage:
        """Return the memory, threads and deleted files that they hold now."""

    @abstractmethod
    def pids(self) -> Sequence[int]:
        """Return the processes' ids."""

    def add_sleep(self, slept: float, seconds: float, cpu: float) -> float:
        """Return `slept` plus the last `seconds`, if they are asleep. `cpu` is their clock."""
        used, self._cpu_before = cpu - self._cpu_before, cpu
        return max(0.0, slept + seconds - used) if seconds and self._are_asleep() else slept

    def _are_asleep(self) -> bool:
        """Return whether none of them is running now, or waiting for a core or the disk."""
        if sys.platform == "linux" and (pids := self.pids()):
            return all(map(_is_asleep, pids))
        import psutil

        # Other systems do not tell a thread's state. But while a core is idle, none waits for one.
        before, self._machine_idle = self._machine_idle, psutil.cpu_times().idle
        return self._machine_idle > before


class StartedProcesses(Processes):
    """A child of this process, and all the processes that come from it."""

    child: Any  # its Popen

    @abstractmethod
    def wait(self, seconds: float) -> int | None:
        """Wait that long for the child, and return its exit status if it has ended."""

    @abstractmethod
    def kill(self) -> None:
        """Kill them all, and wait until the child has gone."""


class BotProcess(Processes):
    """A running bot. Its player holds it to its limits."""

    clock_tolerance = 0.0  # how far its CPU clock may be off

    def __init__(self, spec: LaunchSpec) -> None:
        self.spec = spec
        self.cpu = 0.0  # its clock at its last reply
        self.output = bytearray()  # the start of what it has printed and has not been taken
        self.tail = b""  # the end of all that it has printed
        self.needs_restart = False  # whether it ended so as to be started without preloading

    @abstractmethod
    def exchange(self, message: bytes, tick: Callable[[], None]) -> bytes:
        """Send a line and return the reply, and call `tick` every TICK meanwhile.

        A reply that is over the limit may be cut, and that of a process that has ended is empty.
        """

    @abstractmethod
    def end(self) -> int:
        """Kill it, collect the last of its output, and return its exit code."""

    def python_stack(self) -> str:
        """Return the stack of a Python bot as text, or "" if it cannot be read."""
        return ""

    def machine_fault(self, error_text: str) -> str:
        """Return what is wrong with this machine, if that caused the bot's error."""
        return ""

    def record_stderr(self, data: bytes) -> None:
        """Keep the start of what it prints and, for a crash, the end."""
        if data.startswith(JAVA_ECHO):
            data = data.partition(b"\n")[2]
        self.output += data[: max(0, MAX_OUTPUT + 1 - len(self.output))]
        self.tail = (self.tail + data)[-_STDERR_TAIL:]

    def setup_error(self) -> RunnerFailure:
        """End a process that failed before any of the bot's code ran, and return the error."""
        self.end()
        cause = self.tail.decode(errors="replace").strip()
        return RunnerFailure(f"A bot's process could not be set up: {cause}")


def _is_asleep(pid: int) -> bool:
    """Return whether every thread of a Linux process is asleep, stopped or dead."""
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/stat", "rb", buffering=0) as file:
                if file.read(256).rpartition(b") ")[2][:1] not in (b"S", b"T", b"Z"):
                    return False
        return True
    return False  # what cannot be seen is not held against it
