"""Confining a process on Linux, with as much as is seen to work on this machine.

Landlock guards its files, and seccomp everything else.
"""

import ctypes
import ctypes.util
import errno
import os
import signal
import time
from collections.abc import Iterable
from pathlib import Path

import msgspec

from tourney.sandbox import scratch
from tourney.sandbox.checks import Problems, Role, try_need, try_scratch_folder
from tourney.sandbox.interpreter import library_paths, own_packages
from tourney.sandbox.linux.meters import cpu_clock_id, read_usage

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS, _SIGKILL = 1, 38, 9
_CAP_DAC_READ_SEARCH = 1 << 2
_LIBRARIES = {"c": "libc.so.6", "seccomp": "libseccomp.so.2"}
_LINUX_DISK = (
    "; keep Python, tourney and TMPDIR on a Linux disk, not on a Windows drive or a folder that is"
    " shared with a container"
)

_libc = ctypes.CDLL(None, use_errno=True)
_prctl, _capset = _libc.prctl, _libc.capset
_Header, _Capabilities = ctypes.c_uint32 * 2, ctypes.c_uint32 * 6


class Restrictions:
    """The rules of Landlock and seccomp, prepared once and enforced in each forked process.

    They are first tried on a process in `root`, and whichever does not work is left out.
    """

    def __init__(self, private: list[Path], root: Path) -> None:
        self.problems: Problems = {"files": "", "syscalls": ""}
        # Both libraries ask this, which starts a program each time and finds nothing on Alpine.
        find_library, ctypes.util.find_library = ctypes.util.find_library, _LIBRARIES.get  # type: ignore[assignment]
        try:
            from tourney.sandbox.linux.landlock import FileRules

            self._files: FileRules | None = FileRules(private)
        except Exception as error:  # no module, no kernel support, or a container's own filter
            self._disable_landlock(f"Landlock is not available ({error})")
        try:
            from tourney.sandbox.linux.syscalls import Filter

            self._syscalls: Filter | None = Filter()
        except (ImportError, RuntimeError, OSError) as error:
            self._disable_seccomp(f"{error}; install libseccomp")
        ctypes.util.find_library = find_library
        if self._files and not self._files.stops_emptying:
            self.problems["files"] = "Landlock is older than Linux 6.2's, so bots can empty files"
        self._keep_what_works(root)

    def enforce(
        self, role: Role, own: list[str], readable: list[str], programs: Iterable[str] = ()
    ) -> None:
        """Confine this process for good. It must have one thread, and have run no bot's code.

        It may change its `own` folders, and read the `readable` ones and those parts of `programs`
        that are not private. Raises ChildProcessError if the kernel refuses the seccomp filter.
        """
        _drop_privileges()
        if self._files:
            self._files.enforce(role, own, readable, programs)
        if self._syscalls and role != "zygote":  # which has to fork
            self._syscalls.enforce(role)

    def _disable_landlock(self, cause: str, hint: str = "") -> None:
        self._files = None
        self.problems["files"] = f"{cause}, so bots can read and change files{hint}"

    def _disable_seccomp(self, cause: str) -> None:
        self._syscalls = None
        self.problems["syscalls"] = (
            f"seccomp is not available ({cause}), so bots can open sockets and start processes"
        )

    def _keep_what_works(self, root: Path) -> None:
        """Disable each restriction that fails here, and record what holds with the rest."""
        found = self._probe(root / "trial")
        denied = {need for need, problem in found.items() if os.strerror(errno.EACCES) in problem}
        if "syscalls" in found:
            self._disable_seccomp(found["syscalls"])
        elif "files" in found:
            self._disable_landlock(f"Landlock is not available ({found['files']})")
        elif self._files and denied & {"read", "write"}:
            what = "Python's libraries" if "read" in denied else f"the folder {root.parent}"
            self._disable_landlock(f"Landlock's grants do not hold for {what}", _LINUX_DISK)
        else:
            self.problems = found | self.problems
            return
        self._keep_what_works(root)

    def _probe(self, home: Path) -> Problems:
        """Fork a confined process, measure it from outside, and return that with its own report."""
        home.mkdir()
        reader, writer = os.pipe()
        if (pid := os.fork()) == 0:
            try:
                os.write(writer, msgspec.json.encode(self._check_from_inside(home)))
                signal.pause()  # to be measured
            finally:
                os._exit(1)
        try:
            os.close(writer)
            if not (answer := os.read(reader, 1 << 16)):
                return {"read": "a confined process dies at once; try another machine"}
            # In a list, since it has only just started, and a coarse clock may rightly show 0.
            clock = try_need("clock", lambda: [time.clock_gettime(cpu_clock_id(pid))])
            memory = try_need("memory", lambda: read_usage(pid).memory)
            return msgspec.json.decode(answer, type=Problems) | clock | memory
        finally:
            os.close(reader)
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            scratch.remove(home)

    def _check_from_inside(self, home: Path) -> Problems:
        """Confine this process, and report what it can and cannot do."""
        libraries = [*map(os.path.realpath, library_paths()), *map(str, own_packages().values())]
        rules = self._files
        try:
            self.enforce("python", [str(home)], [])
        except ChildProcessError as error:
            return {"syscalls": str(error)}
        except Exception as error:
            if not rules:
                raise
            return {"files": str(error) or type(error).__name__}

        def read_libraries() -> None:
            for path in libraries:
                if path in rules.shared if rules else os.path.exists(path):  # a private one is not
                    os.close(os.open(path, os.O_RDONLY))

        found = try_need("read", read_libraries)
        if rules and not try_need("read", lambda: os.listdir(home.parent))["read"]:
            found["files"] = "it accepts rules but does not apply them"
        return found if found["read"] else found | try_scratch_folder(home)


def _drop_privileges() -> None:
    """Give up all capabilities for good, and ask to be killed when the parent ends.

    Root keeps its right to pass through folders, since Python may live in another user's.
    """
    keep = _CAP_DAC_READ_SEARCH if os.geteuid() == 0 else 0
    header = _Header(0x20080522, 0)  # version 3, this process
    if _capset(header, _Capabilities(keep, keep)):  # in a container, root may lack even that one
        _capset(header, _Capabilities())
    _prctl(_PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0)
    _prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
