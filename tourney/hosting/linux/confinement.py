"""Shutting a process in, on Linux: Landlock for its files, and seccomp for everything else."""

import ctypes
import os
import resource
import signal
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tourney.hosting import scratch
from tourney.hosting.linux.readable import runtime_paths, shared_paths, sparing

_TRUNCATE_ABI = 3  # before it, Landlock lets any file be emptied
_MAX_OPEN_FILES = 256
_PR_SET_PDEATHSIG = 1
_CAP_DAC_READ_SEARCH = 1 << 2

_libc = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """All that can be prepared once, and then put in force in each forked process."""

    def __init__(self, private: list[Path]) -> None:
        self.private = private
        self.lacks: list[str] = []
        """Why this machine gives less than full confinement."""
        self.landlock = self._find_landlock()
        self.syscalls, self.rules = self._find_seccomp()
        self.shared = list(sparing(shared_paths(), private))
        self.python_rules = self.landlock and self._shared_rules(may_execute=False)

    def _find_landlock(self) -> Any:
        try:
            import py_landlock

            abi = py_landlock.get_abi_version()
        except Exception as error:  # no module, no kernel support, or a container's own filter
            self.lacks.append(
                f"Landlock is not available ({error}), so bots can read and change files"
            )
            return None
        if abi < _TRUNCATE_ABI:
            self.lacks.append("Landlock is older than Linux 6.2's, so bots can empty files")
        return py_landlock

    def _find_seccomp(self) -> tuple[Any, Any]:
        try:
            from tourney.hosting.linux import syscalls

            rules = syscalls.allow_list()
            if (pid := os.fork()) == 0:
                try:
                    syscalls.enforce(rules, os.getpid(), may_exec=False)
                    os._exit(0)
                finally:
                    os._exit(1)
            if os.waitpid(pid, 0)[1]:
                raise OSError("the kernel refuses the filter")
        except (ImportError, RuntimeError, OSError) as error:
            self.lacks.append(
                f"seccomp is not available ({error}; install libseccomp),"
                " so bots can open sockets and start processes"
            )
            return None, None
        return syscalls, rules

    def enforce(self, directory: Path, home: Path, program: Path | None) -> None:
        """Call this while the process has one thread, and before it runs any of a bot's code."""
        for limit, value in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_FSIZE, scratch.MAX_BYTES + 1),
            (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
        ):
            hard = resource.getrlimit(limit)[1]
            value = value if hard == resource.RLIM_INFINITY else min(value, hard)
            resource.setrlimit(limit, (value, value))
        _drop_capabilities()
        _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if self.landlock:
            self._restrict_files(directory, home, program)
        if self.syscalls:
            self.syscalls.enforce(self.rules, os.getpid(), may_exec=program is not None)

    def _shared_rules(self, may_execute: bool) -> Any:
        rights, rules = self.landlock.AccessFs, self.landlock.Landlock(strict=False)
        rules.add_path_rule(
            os.devnull, access=rights.READ_FILE | rights.WRITE_FILE | rights.TRUNCATE
        )
        return self._allow_reading(rules, self.shared, may_execute)

    def _allow_reading(
        self, rules: Any, paths: Iterable[tuple[Path, bool]], may_execute: bool
    ) -> Any:
        rights = self.landlock.AccessFs
        read = rights.READ_FILE | (rights.EXECUTE if may_execute else 0)
        for path, whole in paths:
            access = (read if whole else 0) | (rights.READ_DIR if path.is_dir() else 0)
            rules.add_path_rule(path, access=access)
        return rules

    def _restrict_files(self, directory: Path, home: Path, program: Path | None) -> None:
        rules, own = self.python_rules, [(directory, True), (Path("/proc", str(os.getpid())), True)]
        if program:
            rules = self._shared_rules(may_execute=True)
            own += sparing(runtime_paths(program), self.private)
        self._allow_reading(rules, own, may_execute=program is not None)
        rules.allow_read_write(home).add_path_rule(home, access=self.landlock.AccessFs.REFER)
        rules.apply()


def _drop_capabilities() -> None:
    """Root keeps only the right to pass through folders, in case Python lives in someone's home."""
    keep = _CAP_DAC_READ_SEARCH if os.geteuid() == 0 else 0
    header = (ctypes.c_uint32 * 2)(0x20080522, 0)  # version 3, this process
    for mask in (keep, 0):  # in a container, root may not have even that one
        if _libc.capset(header, (ctypes.c_uint32 * 6)(mask, mask, 0, 0, 0, 0)) == 0:
            return
