"""Adjusting Python for a bot, so that everyday code works, and takes the same chance each time.

Nothing here gives a bot a right that it lacks: the kernel still refuses all that it did.
"""

import os
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial, wraps
from importlib.machinery import PathFinder
from types import ModuleType, SimpleNamespace
from typing import Any

home = ""
"""The scratch folder of the bot in this process, once there is one."""

# For each library, the functions that seed its generator, get its state and set its state.
_GENERATORS = {
    "numpy.random": ("seed", "get_state", "set_state"),
    "torch": ("manual_seed", "get_rng_state", "set_rng_state"),
}
_ACTIONS: dict[str, Callable[[Any], None]] = {}


def after_import(name: str, action: Callable[[Any], None]) -> None:
    """Call `action` with the module: now if it is loaded, and otherwise as soon as it is."""
    if name in sys.modules:
        action(sys.modules[name])
        return
    _ACTIONS[name] = action
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    """An import hook that runs the actions of `after_import`."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        spec: Any = PathFinder.find_spec(name, path) if name in _ACTIONS else None
        if spec is None or spec.loader is None:
            return None
        run = spec.loader.exec_module

        def run_and_act(module: Any) -> None:
            run(module)
            _ACTIONS[name](module)

        spec.loader.exec_module = run_and_act
        return spec


def seed_generators(seed: int) -> None:
    """Seed `random` now, and NumPy and torch now or as soon as they are imported."""
    random.seed(seed)
    for library, (function, _, _) in _GENERATORS.items():
        after_import(library, partial(_seed_library, function, seed % 2**32))


def _seed_library(function: str, seed: int, module: Any) -> None:
    if hasattr(module, function):  # a bot's own file may have the library's name
        getattr(module, function)(seed)


@contextmanager
def generators_preserved() -> Iterator[None]:
    """Put the generators back as they were when the block ends."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        for library, (_, get_state, set_state) in _GENERATORS.items():
            stack.callback(after_import, library, lambda module: None)  # cancels a pending seed
            if hasattr(module := sys.modules.get(library), get_state):
                stack.callback(getattr(module, set_state), getattr(module, get_state)())
        yield


def loaded_modules(folder: str) -> Iterator[tuple[str, ModuleType]]:
    """Yield the name and the module of each one that was loaded from `folder`."""
    for name, module in list(sys.modules.items()):
        attributes = getattr(module, "__dict__", {})
        places = [attributes.get("__file__"), *(attributes.get("__path__") or ())]
        if any(str(place).startswith(folder + os.sep) for place in places):
            yield name, module


def pickle_name_lookup(folder: str) -> Callable[[str], Any]:
    """Return a `__getattr__` for `__main__` that finds names in the bot's modules.

    That is where a pickle looks for the classes of the training script that saved it.
    """

    def find(name: str) -> Any:
        for _, module in () if name.startswith("__") else loaded_modules(folder):
            if name in vars(module):
                return vars(module)[name]
        raise AttributeError(f"module '__main__' has no attribute {name!r}")

    return find


def install_shims() -> None:
    """Patch the standard library for a confined process. Call this before the bot is imported."""
    os.chmod, os.utime = _skip_at_home(os.chmod), _skip_at_home(os.utime)
    after_import("multiprocessing.pool", _patch_thread_pool)


def _skip_at_home(change: Callable[..., None]) -> Any:
    """Return `change`, made to do nothing to the files in `home`.

    Copying a file sets its mode and times, and the kernel can only refuse that for every file.
    """

    @wraps(change)
    def skipped(path: Any, *values: Any, **options: Any) -> None:
        real = "" if isinstance(path, int) else os.path.realpath(os.fsdecode(path))
        if home and (real + os.sep).startswith(home + os.sep):
            os.stat(path)  # a file that is not there is still an error
        else:
            change(path, *values, **options)

    return skipped


def _patch_thread_pool(pool: Any) -> None:
    """Make a ThreadPool use the locks of threads, and not those in /dev/shm."""
    from multiprocessing.queues import SimpleQueue

    set_up = pool.ThreadPool._setup_queues

    def set_up_for_threads(self: Any) -> None:
        self._ctx = SimpleNamespace(SimpleQueue=lambda: SimpleQueue(ctx=threading))
        set_up(self)

    pool.ThreadPool._setup_queues = set_up_for_threads
