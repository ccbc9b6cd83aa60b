"""The global sources of chance that a bot may use in place of `self.rng`."""

import random
import sys
from functools import partial
from typing import Any, NamedTuple

from tourney.hosting.child.shims import after_import


class _Library(NamedTuple):
    """The names of a module's functions."""

    seed: str
    get_state: str
    set_state: str


_LIBRARIES = {
    "numpy.random": _Library("seed", "get_state", "set_state"),
    "torch": _Library("manual_seed", "get_rng_state", "set_rng_state"),
}


class Generators:
    """Those of `random`, NumPy and torch. Bots that share a process each have their own set."""

    in_use: "Generators"

    def __init__(self) -> None:
        self._seed: int | None = None
        self._random: Any = None
        self._states: dict[str, Any] = {}

    def seed(self, seed: int) -> None:
        self.use()
        self._seed = seed
        random.seed(seed)
        for name in _LIBRARIES:
            after_import(name, _SEEDERS[name])

    def use(self) -> None:
        """Put the set that was in use aside, and carry on from where this one was."""
        other = Generators.in_use
        if other is self:
            return
        Generators.in_use = self
        other._random = random.getstate()
        if self._random:
            random.setstate(self._random)
        for name, library in _LIBRARIES.items():
            module = sys.modules.get(name)
            if module and hasattr(module, library.get_state):
                other._states[name] = getattr(module, library.get_state)()
                if name in self._states:
                    getattr(module, library.set_state)(self._states[name])
                else:  # another bot has imported it since
                    _seed_library(library, module)


def _seed_library(library: _Library, module: Any) -> None:
    seed = Generators.in_use._seed
    if seed is not None and hasattr(module, library.seed):  # a bot's own file may have the name
        getattr(module, library.seed)(seed % 2**32)


_SEEDERS = {name: partial(_seed_library, library) for name, library in _LIBRARIES.items()}
PROCESS_OWN = Generators.in_use = Generators()
"""The set that this process had before any bot came."""
