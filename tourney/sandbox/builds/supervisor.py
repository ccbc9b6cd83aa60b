"""A process that runs one build, holds it to its limits, and leaves nothing of it running.

It reads a pickled BuildJob on standard input, and writes a BuildResult as JSON. It stops early if
its input is closed, which happens however tourney ends, or if its folder goes.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import msgspec

from tourney.sandbox import scratch
from tourney.sandbox.process import StartedProcesses, Usage
from tourney.sandbox.runtimes import is_bad_program

MAX_OUTPUT = 1 << 20  # bytes
_TICK = 0.02  # seconds between looks at the build
_WALL_TIME_FACTOR = 10  # how many times longer than its limit a build may take on a busy machine
_STREAMS = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
_NOT_CONFINED = (
    "It cannot be built on this machine, which forbids ptrace or another part of a build's sandbox."
    " Use another machine or, for an entry that you trust, add --isolation process."
)


class BuildLimits(msgspec.Struct, frozen=True):
    """The limits of a build, each for all its processes together."""

    seconds: float = 60  # of CPU time and sleep
    memory: int = 2048  # MB
    tasks: int = 128  # processes and threads
    disk: int = 512  # MB
    files: int = 10_000


class BuildJob(msgspec.Struct):
    """One build to run."""

    command: list[str]
    folder: Path  # it holds `entry`, where the build starts, and `home`
    environment: dict[str, str] = {}
    limits: BuildLimits = BuildLimits()
    private: Sequence[Path] | None = None  # what it may not read, or None if it is not confined
    toolchains: Sequence[str] = ()  # what it may read, beyond what a bot may


class BuildResult(msgspec.Struct):
    """How a build ended, and what it printed."""

    status: int = 0
    output: str = ""
    stopped: str = ""  # why the build was stopped, or did not start


def main() -> None:
    """Run the job that comes on standard input, and write its result."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    job: BuildJob = pickle.load(sys.stdin.buffer)
    try:
        result = _run(job)
    except BaseException:
        scratch.remove(job.folder)
        raise
    sys.stdout.buffer.write(msgspec.json.encode(result))


def _run(job: BuildJob) -> BuildResult:
    """Start a build, traced if it is confined, and watch it."""
    options: dict[str, Any] = {"cwd": job.folder / "entry", "env": job.environment} | _STREAMS
    try:
        if sys.platform == "linux" and job.private is not None:
            from tourney.sandbox.linux.traced import TracedBuild

            processes: StartedProcesses = TracedBuild(job, job.private, options)
        else:
            from tourney.sandbox.portable.process_tree import ProcessTree

            processes = ProcessTree(job.command, **options)
    except subprocess.SubprocessError:
        return BuildResult(stopped=_NOT_CONFINED)
    except OSError as error:
        if not is_bad_program(error, job.command[0]):
            raise
        return BuildResult(stopped=f"Its build did not start: {error.strerror}.")
    return _supervise(processes, job)


def _supervise(processes: StartedProcesses, job: BuildJob) -> BuildResult:
    """Watch a build until it ends or passes a limit, and then kill all its processes."""
    output = bytearray()
    pipe = processes.child.stdout
    listener = threading.Thread(target=_read_output, args=(pipe, output), daemon=True)
    # This thread ends when tourney closes our input, or dies.
    parent_watcher = threading.Thread(target=os.read, args=(0, 1), daemon=True)
    began = time.monotonic()
    try:
        listener.start()
        parent_watcher.start()
        status, exceeded, slept = None, "", 0.0
        while status is None and not exceeded:
            status = processes.wait(_TICK)
            usage, cpu = processes.usage(), processes.clock()
            slept = processes.add_sleep(slept, _TICK, cpu)
            seconds = max(cpu + slept, (time.monotonic() - began) / _WALL_TIME_FACTOR)
            exceeded = _exceeded_limit(job, usage, seconds)
            if not (parent_watcher.is_alive() and os.path.exists(job.folder)):
                sys.exit(1)
    finally:
        processes.kill()
    listener.join(1)
    result = BuildResult(status or 0, output.decode(errors="replace"))
    if exceeded:
        result.stopped = f"Its build was stopped, because it passed the limit of {exceeded}."
    return result


def _read_output(pipe: IO[bytes], output: bytearray) -> None:
    while data := os.read(pipe.fileno(), 1 << 16):
        output += data[: MAX_OUTPUT - len(output)]


def _exceeded_limit(job: BuildJob, usage: Usage, seconds: float) -> str:
    """Return the limit that the build has passed, in words, or "" if none."""
    limits = job.limits
    if usage.threads > limits.tasks:
        return f"{limits.tasks} processes and threads at one time"
    if usage.memory > limits.memory << 20:
        return f"{limits.memory:,} MB of memory"
    if seconds > limits.seconds:
        return f"{limits.seconds:g} s"
    quota = scratch.Quota(limits.disk << 20, limits.files)
    if scratch.exceeds_quota(job.folder, usage.open_files, quota):
        return f"{limits.disk:,} MB and {limits.files:,} files on disk"
    return ""
