"""What a confined bot may read, beside its own files."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from tourney.hosting.interpreter import library_paths, own_packages

_SYSTEM = """
    /bin /lib /lib32 /lib64 /usr/bin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share
    /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/share /nix/store
    /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/mime.types
    /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""


def shared_paths() -> list[Path]:
    """The system's programs and libraries, Python's, tourney itself and the games."""
    python = [
        *own_packages().values(),
        Path(sys.executable),
        Path(sys.prefix, "pyvenv.cfg"),
        Path(sys.base_prefix, "lib"),
    ]
    paths = [*map(Path, _SYSTEM.split() + library_paths()), *Path("/etc").glob("java*"), *python]
    return list(dict.fromkeys(path.resolve() for path in paths if path.exists()))


def runtime_paths(program: Path) -> list[Path]:
    """A language's program and its libraries, wherever they were installed."""
    program = program.resolve()
    home = program.parent.parent
    beside = [home / "lib", home / "conf", home / "release"] if program.parent.name == "bin" else []
    return [program, *(path.resolve() for path in beside if path.exists())]


def sparing(roots: Iterable[Path], private: list[Path]) -> Iterator[tuple[Path, bool]]:
    """Each root, cut up so as to leave out the private paths inside it.

    Landlock only grants, and a grant covers all beneath it. So a folder on the way to a private
    path is yielded with False, to be listed but not read, and its other children one by one.
    """
    for root in roots:
        inside = [path for path in private if path.is_relative_to(root)]
        if root in inside:
            continue
        yield root, not inside
        if inside:
            children = (child for child in root.iterdir() if not child.is_symlink())
            yield from sparing(children, inside)
