"""A confined build, whose processes are followed with ptrace.

Tracing needs no root, user namespace or cgroup, and root cannot escape it as it can RLIMIT_NPROC.
Each new process or thread waits until it has been counted, and the kernel kills them all if the
tracer dies.
"""

import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tourney.sandbox.builds.supervisor import BuildJob
from tourney.sandbox.linux.cores import Cores
from tourney.sandbox.linux.meters import cpu_clock_id, read_usage
from tourney.sandbox.linux.restrictions import Restrictions
from tourney.sandbox.process import StartedProcesses, Usage

_TRACE_ME, _CONTINUE, _SET_OPTIONS, _GET_EVENT = 0, 7, 0x4200, 0x4201
_FORK, _VFORK, _CLONE, _EXEC, _EXIT = 1, 2, 3, 4, 6  # events
_KILL_WITH_TRACER = 1 << 20
_OPTIONS = _KILL_WITH_TRACER | sum(1 << event for event in (_FORK, _VFORK, _CLONE, _EXEC, _EXIT))
_THREADS_TOO = 0x40000000  # __WALL
_PR_SET_CHILD_SUBREAPER = 36

_libc = ctypes.CDLL(None)
_libc.ptrace.argtypes = [ctypes.c_long] * 4


class TracedBuild(StartedProcesses):
    """The processes of a confined build. Raises SubprocessError if the machine forbids tracing."""

    def __init__(self, job: BuildJob, private: Sequence[Path], options: dict[str, Any]) -> None:
        self._folder, self._max_tasks = job.folder, job.limits.tasks
        restrictions = Restrictions([Path(os.environ["TMPDIR"]).resolve(), *private], job.folder)

        def confine() -> None:
            if _libc.ptrace(_TRACE_ME, 0, 0, 0):
                raise PermissionError
            Cores().pin(0)
            # Its own folders, and not their parent, so that they stay in place.
            own = list(map(str, job.folder.iterdir()))
            restrictions.enforce("build", own, [], job.toolchains)

        _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # its orphans are ours to clear away
        self.child = subprocess.Popen(
            job.command, preexec_fn=confine, start_new_session=True, **options
        )
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        self._tasks = {self.child.pid}  # with those that have ended and still hold an id
        self._clocks: dict[int, float] = {}  # of its processes
        self._spent = -time.process_time()  # by processes that have gone
        os.waitpid(self.child.pid, 0)  # it stops before its first instruction
        _libc.ptrace(_SET_OPTIONS, self.child.pid, 0, _OPTIONS)
        _libc.ptrace(_CONTINUE, self.child.pid, 0, 0)

    def wait(self, seconds: float) -> int | None:
        """Count and resume the tasks that stop, until the child ends or the time is up."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            task, status = os.waitpid(-1, os.WNOHANG | _THREADS_TOO)
            if not task:
                signal.sigtimedwait([signal.SIGCHLD], left)
            elif os.WIFSTOPPED(status):
                self._count(task, status >> 16)
                if len(self._tasks) > self._max_tasks:
                    break
                self._resume(task, status >> 16, os.WSTOPSIG(status))
            elif task == self.child.pid:
                return os.waitstatus_to_exitcode(status)
        return None

    def _count(self, task: int, event: int) -> None:
        """Record a stopped task and any child that it has made. We may hear of either first."""
        self._tasks.add(task)
        if event in (_FORK, _VFORK, _CLONE):
            new = ctypes.c_ulong(task)
            _libc.ptrace(_GET_EVENT, task, 0, ctypes.addressof(new))
            self._tasks.add(new.value)
        self._tasks = set(filter(_exists, self._tasks))

    def _resume(self, task: int, event: int, stop_signal: int) -> None:
        if event == _EXIT:
            self._read_clock(task)
        if event in (_FORK, _VFORK, _EXIT):
            _make_executable(self._folder)
        is_its_own = not event and stop_signal != signal.SIGSTOP  # with which a traced task starts
        _libc.ptrace(_CONTINUE, task, 0, stop_signal if is_its_own else 0)

    def _read_clock(self, task: int) -> None:
        with suppress(OSError):  # a thread has none, and its process's counts for it
            self._clocks[task] = time.clock_gettime(cpu_clock_id(task))

    def clock(self) -> float:
        """Return the build's CPU seconds, with our own work for it, which would else be free."""
        for pid in self._clocks.keys() - self._tasks:
            self._spent += self._clocks.pop(pid)
        return self._spent + sum(self._clocks.values()) + time.process_time()

    def usage(self) -> Usage:
        """Return the sums over all its processes, counting tasks that ended since the last look."""
        counted = len(self._tasks)
        self._tasks = set(filter(_exists, self._tasks))
        for task in self._tasks:
            self._read_clock(task)
        usages = [read_usage(pid) for pid in self.pids()]
        open_files = {inode: size for each in usages for inode, size in each.open_files.items()}
        return Usage(sum(each.memory for each in usages), counted, open_files)

    def pids(self) -> Sequence[int]:
        return [pid for pid in self._clocks if pid in self._tasks]

    def kill(self) -> None:
        """Kill every task, also those that start meanwhile, and reap them."""
        for task in self._tasks:
            _kill(task)
        with suppress(ChildProcessError):
            while True:
                task, status = os.waitpid(-1, _THREADS_TOO)
                if os.WIFSTOPPED(status):  # it is new, or on its way out
                    _kill(task)


def _exists(task: int) -> bool:
    try:
        os.getpgid(task)
    except ProcessLookupError:
        return False
    return True


def _kill(task: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(task, signal.SIGKILL)
    _libc.ptrace(_CONTINUE, task, 0, 0)


def _make_executable(folder: Path) -> None:
    """Make each file in a build's folder executable, since its own chmod does nothing."""
    with suppress(OSError, RecursionError):
        for _, _, names, parent in os.fwalk(folder):
            for name in names:
                with suppress(OSError):
                    if not os.stat(name, dir_fd=parent, follow_symlinks=False).st_mode & 0o100:
                        # Never through a link, which the build could put there at any moment.
                        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                        with open(os.open(name, flags, dir_fd=parent), "rb") as file:
                            os.fchmod(file.fileno(), 0o700)
