"""The seccomp allow-list. A system call that is not here fails with EPERM."""

import ctypes
import errno
import os
import struct
from contextlib import suppress
from typing import Any

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

from tourney.sandbox.checks import Role

# Landlock decides which files these may touch.
_FILES = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 lseek _llseek sendfile
    open openat creat close dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate copy_file_range
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 fadvise64
    getdents getdents64 readlink readlinkat getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
"""
_MEMORY = (
    "brk munmap mremap mprotect madvise msync membarrier get_mempolicy"
    " pkey_alloc pkey_free pkey_mprotect"
)
_THREADS = """
    futex futex_waitv set_robust_list set_tid_address rseq arch_prctl exit exit_group
    sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_max sched_get_priority_min getcpu restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending sigaltstack
"""
_WAITING = """
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 timerfd_create timerfd_settime timerfd_gettime
    nanosleep clock_nanosleep pause alarm setitimer getitimer
"""
_FACTS = """
    getpid getppid gettid getuid geteuid getgid getegid getgroups getresuid getresgid getpgrp capget
    uname sysinfo getrandom getrusage getrlimit times time gettimeofday clock_gettime clock_getres
"""
# For the two ends of a `socketpair`, which asyncio needs. They can reach nothing else.
_PAIRS = "sendto recvfrom getsockname getpeername getsockopt shutdown"
# A build starts processes and makes links. With no capabilities, it can only keep its own user.
_BUILDING = """
    execve execveat fork vfork wait4 waitid setsid setpgid getsid getpgid getpriority close_range
    setresuid setresgid setrlimit link linkat symlink symlinkat truncate splice mincore
    timer_create timer_settime timer_delete
"""
# Landlock cannot confine these, so for a build they succeed and do nothing.
_ATTRIBUTES = """
    chmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes futimesat utimensat
"""

_THREAD_FLAGS = 0x10000 | 0x400  # CLONE_THREAD, with the same open files
_ESCAPE_FLAGS = 0x7E82_8000  # CLONE_PARENT, CLONE_UNTRACED and the new namespaces
_MAP_SHARED, _MAP_ANONYMOUS = 0x01, 0x20
_FCNTLS = (0, 1, 2, 3, 4, 1030, 5, 36)  # duplicate a descriptor, its flags, and F_GETLK
_LOCKS = (6, 7, 37, 38)  # F_SETLK and its kin
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # ask of a terminal, set flags
_SEQPACKET = 5
_PRCTLS = (15, 16)  # name a thread
_OWN_PID = 0x7EA5_1DE5  # no process has this id; each bot's own is put in its place
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2

_prctl = ctypes.CDLL(None).prctl


class _Program(ctypes.Structure):
    """A seccomp filter as the kernel takes it: `struct sock_fprog`."""

    _fields_ = [("length", ctypes.c_ushort), ("code", ctypes.c_char_p)]


class Filter:
    """The seccomp filter, compiled once, as that would be a quarter of the cost of each start."""

    def __init__(self) -> None:
        rules = _allow_list()
        for name in ("kill", "tgkill"):
            rules.add_rule(ALLOW, name, Arg(0, EQ, _OWN_PID))
        rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _THREAD_FLAGS, _THREAD_FLAGS))
        self._compiled = {"python": _compile(rules)}
        rules.add_rule(ALLOW, "execve")
        self._compiled["program"] = _compile(rules)

    def enforce(self, role: Role) -> None:
        """Put a filter in force for good. Raises ChildProcessError if the kernel refuses it."""
        code = _compile(_build_rules()) if role == "build" else self._compiled[role]
        code = code.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
        program = _Program(len(code) // 8, code)  # an instruction has 8 bytes
        if _prctl(_PR_SET_SECCOMP, _MODE_FILTER, ctypes.byref(program), 0, 0):
            raise ChildProcessError("the kernel refuses the filter")


def _build_rules() -> Any:
    """Return the rules of a build, which may also start processes."""
    rules = _allow_list()
    _add(rules, ALLOW, _BUILDING)
    _add(rules, ERRNO(0), _ATTRIBUTES)
    _add(rules, ERRNO(errno.ENOTSUP), "fallocate getxattr lgetxattr fgetxattr fsetxattr")
    for flags in (0, _THREAD_FLAGS):
        rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _ESCAPE_FLAGS | _THREAD_FLAGS, flags))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0))
    # Rust's programs hear through such a pair whether a process has started.
    rules.add_rule(ALLOW, "socketpair", Arg(0, EQ, 1), Arg(1, MASKED_EQ, 0xF, _SEQPACKET))
    return rules


def _compile(rules: Any) -> bytes:
    reader, writer = os.pipe()
    with open(reader, "rb") as code:
        with open(writer, "wb") as file:
            rules.export_bpf(file)
        return code.read()


def _add(rules: Any, action: int, names: str) -> None:
    for name in names.split():
        # An older libseccomp lacks some.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(action, name)


def _allow_list() -> Any:
    """Return the rules that bots and builds share."""
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    # As a tree, not a list: the kernel runs the filter on every call's number as it takes it.
    with suppress(OSError):  # libseccomp before 2.5 cannot
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)
    _add(rules, ALLOW, " ".join([_FILES, _MEMORY, _THREADS, _WAITING, _FACTS, _PAIRS]))
    for name, position, values in (
        ("fcntl", 1, _FCNTLS),
        ("ioctl", 1, _IOCTLS),
        ("prctl", 0, _PRCTLS),
    ):
        for value in values:
            rules.add_rule(ALLOW, name, Arg(position, EQ, value))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")  # its flags are unreadable; libc tries clone
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    rules.add_rule(ALLOW, "socketpair", Arg(0, EQ, 1), Arg(1, MASKED_EQ, 0xF, 1))  # local, stream

    # Shared anonymous memory can be held without counting as resident.
    both = _MAP_SHARED | _MAP_ANONYMOUS
    for flags in (0, _MAP_SHARED, _MAP_ANONYMOUS):
        rules.add_rule(ALLOW, "mmap", Arg(3, MASKED_EQ, both, flags))
    rules.add_rule(ERRNO(errno.ENOMEM), "mmap", Arg(3, MASKED_EQ, both, both))

    # A lock on a shared library would be a signal to other bots, so locks only pretend to work.
    rules.add_rule(ERRNO(0), "flock")
    for value in _LOCKS:
        rules.add_rule(ERRNO(0), "fcntl", Arg(1, EQ, value))

    # Copying a file sets the copy's mode and lists the attributes. Neither does anything here.
    rules.add_rule(ERRNO(0), "fchmod")
    _add(rules, ERRNO(errno.ENOTSUP), "listxattr llistxattr flistxattr")
    return rules
