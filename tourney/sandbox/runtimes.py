"""Bots that are started by a command: finding the program, and telling it the limits."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from tourney.sandbox.hints import find_hint
from tourney.sandbox.protocol import Forfeit

NPM_PROGRAMS = "node_modules/.bin"

_NOT_A_PROGRAM = (11, 193, 206, 216)  # Windows's codes: bad format, too long, other processor
_BESIDE_THE_HEAP = 100  # MB that a runtime needs for itself


def find_program(
    name: str, directory: Path, private: Sequence[Path] | None, purpose: str = "command"
) -> str:
    """Return the path of a command's first word. Raise Forfeit if there is no such program.

    The entry's own programs in `directory` come first. None that is `private` is used.
    """
    if name in ("python", "python3"):
        return sys.executable
    exe = ".exe" if sys.platform == "win32" else ""
    for own in (directory / name, directory / f"{name}{exe}", directory / NPM_PROGRAMS / name):
        if own.is_file() and own.resolve().is_relative_to(directory.resolve()):
            own.chmod(0o755)  # zips and archives lose the mode
            return str(own)
    for found in find_installed(name, private):
        return str(found)
    raise Forfeit("crash", describe_missing(name, purpose, private))


def find_installed(name: str, private: Sequence[Path] | None = None) -> Iterator[Path]:
    """Yield each program of this name on PATH that is not private, and for a shim the real one."""
    for folder in search_path():
        found = shutil.which(name, path=folder)
        if found and os.path.isabs(found):
            program = _follow_shim(Path(found)) if _is_shim(found) else Path(found)
            if program and without_private(private or (), [program]):
                yield program


def _is_shim(program: str) -> bool:
    return sys.platform != "win32" and Path(program).parent.name == "shims"


@cache
def _follow_shim(shim: Path) -> Path | None:
    """Return the program that a version manager, such as asdf or mise, runs for one of its shims.

    A shim itself needs the user's home folder and settings, which no bot or build is given. The
    manager is asked in the home folder, since the working folder may have come from someone else.
    """
    manager = shim.parent.parent.name.lstrip(".")  # as in ~/.asdf/shims
    if shim.resolve().name == manager:  # mise's shims are links to itself
        manager = str(shim.resolve())
    with suppress(OSError, subprocess.SubprocessError):
        ask = [manager, "which", shim.name]
        answer = subprocess.run(ask, cwd=Path.home(), input=b"", capture_output=True, timeout=30)
        if (
            program := Path(os.fsdecode(answer.stdout.strip()))
        ).is_absolute() and program.is_file():
            return program
    return None


def runtime_paths(program: str, private: Sequence[Path]) -> list[str]:
    """Return an installed program and its libraries, which a bot that it runs may read."""
    if program == sys.executable:  # every bot can read Python
        return []
    real = Path(program).resolve()
    # Otherwise an entry could open any folder named `lib`, by naming a program beside it.
    is_on_path = real in map(Path.resolve, find_installed(Path(program).name))
    beside = library_folders(real.parent.parent) if is_on_path and real.parent.name == "bin" else []
    return without_private(private, [real, *beside])


def library_folders(prefix: Path) -> list[Path]:
    """Return what a runtime needs from beside its `bin`. Only a JDK keeps its settings there."""
    names = ["lib", "conf", "release"] if (prefix / "release").is_file() else ["lib"]
    return [prefix / name for name in names]


def without_private(private: Sequence[Path], paths: Iterable[Path]) -> list[str]:
    """Return the real paths of those that exist and do not lie in a private folder.

    The root folder does not count as one, although a container may start tourney there.
    """
    folders = [folder for folder in private if folder != folder.parent]
    real = dict.fromkeys(path.resolve() for path in paths if os.path.exists(path))
    return [str(path) for path in real if not any(map(path.is_relative_to, folders))]


def search_path() -> list[str]:
    """Return the folders of PATH, without those that depend on the working folder."""
    return list(filter(os.path.isabs, os.get_exec_path()))


def is_bad_program(error: OSError, program: str) -> bool:
    """Return whether `error` is the program's fault, and not the machine's."""
    return error.filename == program or getattr(error, "winerror", None) in _NOT_A_PROGRAM


def describe_missing(program: str, purpose: str, private: Sequence[Path] | None) -> str:
    """Return the reason why a program cannot be used, and who has to do what about it."""
    needs = f"Its {purpose} needs the program {program!r}, which"
    if "/" in program and not os.path.isabs(program):
        return f"{needs} is not in its folder."
    if any(find_installed(program, private)):
        cause = "is installed where the sandbox cannot read it"
        fix = "install it under /usr/local"
    elif any(find_installed(program)):
        cause = "lies in the folder that tourney was started in, where the sandbox can read nothing"
        fix = "start tourney in a folder of its own, or install the program somewhere else"
    elif shim := shutil.which(program):
        cause = f"is only a shim, {shim}, whose version manager names no real program"
        fix = "choose a global version in that manager, or put the real program's folder on PATH"
    elif hint := find_hint(f"Not installed: {program}"):
        return f"{needs} is not installed here. {hint}"
    else:
        cause, fix = "is not installed here", "install it, unless that name is misspelt"
    return f"{needs} {cause}. This is no fault of the entry: the organiser has to {fix}."


def runtime_variables(memory: int) -> dict[str, str]:
    """Return the environment variables that tell runtimes a memory limit, in MB.

    Left alone, a runtime sizes its heap for the whole machine, and collects garbage too late.
    """
    heap = max(memory - _BESIDE_THE_HEAP, memory // 2)
    share = f"RAMPercentage={100 * heap / memory:.1f}"  # unlike -Xmx, this gives way to any -Xms
    return {
        "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={memory}m -XX:Max{share} -XX:Min{share}"
        " -XX:ActiveProcessorCount=1 -XX:-UsePerfData -Djava.io.tmpdir=.",
        "NODE_OPTIONS": f"--max-old-space-size={heap}",
        "GOMEMLIMIT": f"{heap}MiB",
    }
