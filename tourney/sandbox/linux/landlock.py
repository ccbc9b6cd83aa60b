"""The Landlock rules, which decide the files that a bot may touch."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import py_landlock
from py_landlock import AccessFs, Scope
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope

from tourney.sandbox.checks import Role
from tourney.sandbox.interpreter import library_paths, own_packages

_SYSTEM = """
    /bin /lib /lib32 /lib64 /usr/bin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share
    /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/share /nix/store
    /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/mime.types
    /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
_TRUNCATE_ABI = 3  # before it, Landlock lets any file be emptied

# Plain numbers and strings: a forked process pays for each page of objects that it touches.
_LIST, _READ, _EXECUTE = map(int, (AccessFs.READ_DIR, AccessFs.READ_FILE, AccessFs.EXECUTE))
_WRITE = int(AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
_REARRANGE = int(
    AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.MAKE_SYM
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
)
_OWN = _READ | _LIST | _WRITE | _REARRANGE


class FileRules:
    """The paths that bots and builds may use. Raises LandlockError if there is no Landlock."""

    def __init__(self, private: list[Path]) -> None:
        abi = py_landlock.get_abi_version()
        self.stops_emptying = abi >= _TRUNCATE_ABI
        self._private = private
        self._imported = {Path(path).resolve() for path in library_paths()}
        self._imported.update(own_packages().values())
        self._rights = int(get_supported_fs(abi))
        self._handled = py_landlock.RulesetAttr()
        self._handled.handled_access_fs = self._rights
        self._handled.handled_access_net = get_supported_net(abi)
        self._handled.scoped = get_supported_scope(abi)
        try:
            os.close(py_landlock.create_ruleset(self._handled))
        except py_landlock.RulesetError:
            # Some kernels of RHEL 9 claim this scope and refuse it. Seccomp stops signals too.
            self._handled.scoped &= ~int(Scope.SIGNAL)
        self.shared = self._read_grants(_shared_paths(private))
        """The rights that every bot has, by path."""

    def _read_grants(self, roots: Iterable[Path]) -> dict[str, int]:
        """Return the rights, by path, to read all under `roots` that is not private."""
        # The right to list a folder covers all beneath it. So on the way to a private path, only a
        # folder that Python imports from has it.
        return {
            str(path): (_READ if whole else 0) | (_LIST if path.is_dir() else 0)
            for path, whole in _split_around_private(roots, self._private)
            if whole or path in self._imported
        }

    def enforce(
        self, role: Role, own: list[str], readable: list[str], programs: Iterable[str]
    ) -> None:
        """Take from this process every right to files but the shared ones and these.

        A program may run what it can read outside its `own` folders, and a build inside them too.
        """
        grants = self.shared | dict.fromkeys(readable, _READ | _LIST)
        if role in ("program", "build"):
            grants = self._read_grants(map(Path, programs)) | grants
            grants |= {path: rights | _EXECUTE for path, rights in grants.items() if rights & _READ}
        grants |= dict.fromkeys(own, _OWN | _EXECUTE if role == "build" else _OWN)
        grants[os.devnull] = _READ | _WRITE
        ruleset, rule = py_landlock.create_ruleset(self._handled), py_landlock.PathBeneathAttr()
        for path, rights in grants.items():
            try:
                rule.parent_fd = os.open(path, os.O_PATH)
            except FileNotFoundError:  # there is nothing to grant
                continue
            rule.allowed_access = rights & self._rights
            py_landlock.add_rule(ruleset, rule)
            os.close(rule.parent_fd)
        py_landlock.restrict_self(ruleset, None)
        os.close(ruleset)


def _shared_paths(private: list[Path]) -> list[Path]:
    """Return what every bot may read: the system's programs and libraries, Python and tourney."""
    base = Path(sys.base_prefix).resolve()
    python = [
        *own_packages().values(),
        Path(sys.executable),
        Path(sys.prefix, "pyvenv.cfg"),
        # A Python that is installed in the working folder shares `lib` with the user's own files.
        *(base.glob("lib/*.so*") if base in private else [base / "lib"]),
    ]
    paths = [*map(Path, _SYSTEM.split() + library_paths()), *Path("/etc").glob("java*"), *python]
    return list(dict.fromkeys(path.resolve() for path in paths if path.exists()))


def _split_around_private(
    roots: Iterable[Path], private: list[Path]
) -> Iterator[tuple[Path, bool]]:
    """Yield each root and True, or its parts if a private path lies inside it.

    Landlock only grants, and a grant covers all beneath it. So a folder on the way to a private
    path is yielded with False, as it cannot be read whole, and its other children one by one.
    """
    for root in roots:
        inside = [path for path in private if path.is_relative_to(root)]
        if root in inside:
            continue
        yield root, not inside
        if inside:
            children = (child for child in root.iterdir() if not child.is_symlink())
            yield from _split_around_private(children, inside)
