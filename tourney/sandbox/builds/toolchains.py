"""The compilers that this machine has, and what a build needs in order to use them."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from tourney.sandbox.interpreter import clean_environment
from tourney.sandbox.runtimes import (
    NPM_PROGRAMS,
    find_installed,
    library_folders,
    search_path,
    without_private,
)

_PROGRAMS = """
    make cmake ninja cc c++ gcc g++ clang clang++ gfortran javac java kotlinc cargo rustc go node
    npm npx ghc ocamlopt zig
"""
_SYSTEM = "/usr/include /usr/local/include /dev/zero"
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
# What lies beside a toolchain's `bin`. Its other neighbours may be the organiser's own files.
_PARTS = "lib64 libexec include jmods *-linux-gnu share/cmake*"
_SETTINGS = (
    "JAVA_HOME", "RUSTUP_TOOLCHAIN", "DEVELOPER_DIR", "SDKROOT", "INCLUDE", "LIB", "LIBPATH",
)  # fmt: skip
# A package manager that waits for the network would use up the build's time, and name no cause.
_OFFLINE = {
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "PIP_NO_INDEX": "1",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
}


def readable_paths(program: str, private: Sequence[Path]) -> list[str]:
    """Return what a confined build may read, beside all that a bot may."""
    paths = [*map(Path, _SYSTEM.split()), _rustup() / "toolchains", _rustup() / "settings.toml"]
    for installed in _installed(program, private):
        paths += _toolchain_paths(installed.resolve())
    return without_private(private, paths)


def environment(program: str, entry: Path, private: Sequence[Path] | None) -> dict[str, str]:
    """Return a build's environment. It is confined unless `private` is None."""
    settings = {name: os.environ[name] for name in _SETTINGS if name in os.environ}
    path = f"{entry / NPM_PROGRAMS}{os.pathsep}{_build_path(program, private)}"
    settings |= {"RUSTUP_HOME": str(_rustup()), "PATH": path}
    return clean_environment() | _OFFLINE | settings


def _build_path(program: str, private: Sequence[Path] | None) -> str:
    """Return a build's PATH: the folders behind any shims, and then the user's own."""
    used = [str(path.parent) for path in _installed(program, private)]
    folders = list(map(os.path.normpath, search_path()))
    behind_shims = [folder for folder in used if folder not in folders]
    if private is not None:  # a folder that it cannot read would hide the programs of later ones
        folders = [folder for folder in folders if folder in (*_SYSTEM_PATH, *used)]
    return os.pathsep.join(dict.fromkeys(behind_shims + folders))


def _installed(program: str, private: Sequence[Path] | None) -> Iterator[Path]:
    """Yield the first program of each name on the path that is not private.

    A build's own program counts only if it is on the path: an entry must not pick any file.
    """
    for name in [*_PROGRAMS.split(), os.path.basename(program)]:
        yield from islice(find_installed(name, private), 1)


def _toolchain_paths(program: Path) -> list[Path]:
    """Return a compiler's own programs, libraries and headers."""
    prefix = program.parent.parent
    if program.parent.name != "bin":
        return [program]
    if (prefix / "pkg" / "tool").is_dir():  # Go's, which compiles its own library
        return [prefix]
    parts = [path for part in _PARTS.split() for path in prefix.glob(part)]
    is_personal = prefix in (Path.home().resolve(), Path.home().resolve() / ".local")
    return [program if is_personal else program.parent, *library_folders(prefix), *parts]


def _rustup() -> Path:
    return Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup").absolute()
