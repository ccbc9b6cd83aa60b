"""Checking at start-up what bots need of the machine, so that its faults are never theirs."""

import mmap
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec

Need = Literal["read", "write", "execute", "clock", "memory", "files", "syscalls"]
Role = Literal["python", "program", "build", "zygote"]
"""What a confined process is: a bot in Python, one that has a command, a build or a zygote."""
Problems = dict[Need, str]
"""For each need that was tried, what is wrong and what to do about it, or "" if it holds."""

_ANOTHER_DISK = "set TMPDIR to a folder on another disk"
_FAILURES: dict[Need, str] = {
    "read": "bots cannot read Python's libraries ({}); make them readable, or install tourney"
    " somewhere else",
    "write": f"bots cannot write to their scratch folders ({{}}); {_ANOTHER_DISK}",
    "execute": "compiled bots cannot run from the temporary folder, which may be mounted noexec"
    f" ({{}}); {_ANOTHER_DISK}",
    "clock": "a bot's CPU time cannot be read ({}); try another --isolation, or another machine",
    "memory": "a bot's memory cannot be measured ({}), so --memory has no effect; mount /proc,"
    " or use another machine",
}


class MachineCheck(msgspec.Struct):
    """The result of trying one thing that bots need."""

    need: Need
    ok: bool
    problem: str


def try_need(need: Need, attempt: Callable[[], object]) -> Problems:
    """Call `attempt`, and return a problem if it raised or returned 0."""
    try:
        cause = "it reads as 0" if attempt() == 0 else ""
    except Exception as error:
        cause = str(error)
    return {need: cause and _FAILURES[need].format(cause)}


def try_scratch_folder(home: Path) -> Problems:
    """Check that this process can write a file in `home`, and run a program from there."""
    file = home / "trial"

    def execute() -> None:
        if sys.platform == "linux":  # the same right that starting a program takes, and quicker
            with file.open("rb") as program:
                mmap.mmap(program.fileno(), 1, mmap.MAP_PRIVATE, mmap.PROT_EXEC).close()

    written = try_need("write", lambda: file.write_bytes(b"x"))
    return written if written["write"] else written | try_need("execute", execute)
