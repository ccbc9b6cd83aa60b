"""The compilers that this machine has, and what a build needs in order to use them."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from tourney.hosting.interpreter import scrubbed_environment

_PROGRAMS = """
    make cmake ninja cc c++ gcc g++ clang clang++ gfortran javac java kotlinc cargo rustc go node
    ghc ocamlopt zig
"""
_SYSTEM = "/usr/include /usr/local/include /dev/zero"
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
# What lies beside a toolchain's `bin`. Its other neighbours may be the organiser's own files.
_PARTS = "lib lib64 libexec include conf release jmods *-linux-gnu share/cmake*"
_SETTINGS = (
    "JAVA_HOME", "RUSTUP_TOOLCHAIN", "DEVELOPER_DIR", "SDKROOT", "INCLUDE", "LIB", "LIBPATH",
)  # fmt: skip


def readable_paths(program: str) -> list[Path]:
    """What a confined build may read, beside all that a bot may."""
    paths = [*map(Path, _SYSTEM.split()), _rustup() / "toolchains", _rustup() / "settings.toml"]
    for installed in _installed(program):
        paths += _toolchain_of(installed.resolve())
    return list(dict.fromkeys(path.resolve() for path in paths if path.exists()))


def environment(program: str, confined: bool) -> dict[str, str]:
    settings = {name: os.environ[name] for name in _SETTINGS if name in os.environ}
    settings |= {"RUSTUP_HOME": str(_rustup()), "CARGO_NET_OFFLINE": "true"}
    if confined:  # a folder that it cannot read would hide the programs of later ones
        folders = {*_SYSTEM_PATH, *(str(path.parent) for path in _installed(program))}
        settings["PATH"] = os.pathsep.join(
            folder for folder in os.get_exec_path() if os.path.normpath(folder) in folders
        )
    return scrubbed_environment() | settings


def _installed(program: str) -> Iterator[Path]:
    """A build's own program counts only if it is on the path: an entry must not pick any file."""
    for name in [*_PROGRAMS.split(), os.path.basename(program)]:
        if (found := shutil.which(name)) and os.path.isabs(found):
            yield Path(found)


def _toolchain_of(program: Path) -> list[Path]:
    prefix = program.parent.parent
    if program.parent.name != "bin":
        return [program]
    if (prefix / "pkg" / "tool").is_dir():  # Go's, which compiles its own library
        return [prefix]
    parts = [path for part in _PARTS.split() for path in prefix.glob(part)]
    is_personal = prefix in (Path.home().resolve(), Path.home().resolve() / ".local")
    return [program if is_personal else program.parent, *parts]


def _rustup() -> Path:
    return Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup").absolute()
