"""The Landlock rules, which decide the files that a bot may touch."""

import os
from collections.abc import Iterable
from pathlib import Path

import py_landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope

from tourney.hosting.linux.readable import runtime_paths, shared_paths, sparing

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


class FileRules:
    """Raises LandlockError if the kernel has no Landlock."""

    def __init__(self, private: list[Path]) -> None:
        abi = py_landlock.get_abi_version()
        self.stops_emptying = abi >= _TRUNCATE_ABI
        self._private = private
        self._rights = int(get_supported_fs(abi))
        self._handled = py_landlock.RulesetAttr()
        self._handled.handled_access_fs = self._rights
        self._handled.handled_access_net = get_supported_net(abi)
        self._handled.scoped = get_supported_scope(abi)
        self.shared = self._reading(shared_paths())
        """The rights that every bot has, by path."""

    def _reading(self, roots: Iterable[Path]) -> dict[str, int]:
        return {
            str(path): _READ * whole | _LIST * path.is_dir()
            for path, whole in sparing(roots, self._private)
        }

    def enforce(self, directory: str, home: str, program: str | None) -> None:
        grants = self.shared | dict.fromkeys((directory, f"/proc/{os.getpid()}"), _READ | _LIST)
        if program:
            grants = self._reading(runtime_paths(Path(program))) | grants
            grants = {
                path: rights | _EXECUTE * bool(rights & _READ) for path, rights in grants.items()
            }
        grants[os.devnull] = _READ | _WRITE
        grants[home] = _READ | _LIST | _WRITE | _REARRANGE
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
