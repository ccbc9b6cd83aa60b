"""The heavy libraries that a zygote may load once, for all the bots that import them."""

import os
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import msgspec

from tourney.bot import Bot
from tourney.sandbox.child.runner import BotRunner
from tourney.sandbox.child.shims import seed_generators
from tourney.sandbox.linux.meters import mapped_files

# Nothing else is ever loaded. Each is loaded after those before it, so the dearest come first.
_LIBRARIES = """
    numpy torch sklearn pandas scipy.stats scipy.optimize scipy.special scipy.sparse joblib
    sklearn.ensemble sklearn.linear_model sklearn.neighbors sklearn.neural_network sklearn.svm
    sklearn.tree sklearn.preprocessing numpy.random
"""
LIBRARIES = tuple(_LIBRARIES.split())

# Those that run as a file loads: at the margin, or first under a `try` there.
_IMPORT = r"(?m)^(?:try:\s{1,40})?(?:from +([\w.]+) +)?import +(\([^)]{0,2000}|[^\n#;]{0,2000})"
_SETS_ENVIRONMENT = r"environ(\[.{0,80}\] *=[^=]|\.setdefault|\.update)|putenv"
_IMPORTABLE = ("", ".pyc", ".so")  # beside .py
_PICKLES = (".pkl", ".pickle", ".joblib")
NEEDS_OWN_IMPORTS = 75  # an exit status


class Imports(NamedTuple):
    """What a bot's source shows of its imports."""

    libraries: list[str]
    own: set[str]  # the names that its own files could be imported by


class Preloaded(msgspec.Struct):
    """What loading would have cost a bot, which is charged to each that is forked afterwards."""

    seconds: float = 0.0
    mapped: dict[int, int] = {}  # bytes of each library's file, which a fork does not take along
    modules: set[str] = set()  # all that were looked for, by the first part of their names
    used_random: bool = False  # as `rich` does when scikit-learn imports it


def scan_imports(files: Mapping[str, bytes], entry: str) -> Imports:
    """Return the heavy libraries that a bot's entry imports, itself or through its own modules."""
    own = defaultdict[str, list[str]](list)
    for path in map(PurePosixPath, files):
        if path.suffix == ".py":
            own[path.parent.name if path.stem == "__init__" else path.stem].append(str(path))
    top = {PurePosixPath(name.partition("/")[0]) for name in files}
    names = {path.name.partition(".")[0] for path in top if path.suffix in _IMPORTABLE} | {*own}
    place = entry.partition(":")[0]
    waiting = [place.removesuffix(".py")] if place.endswith(".py") else place.split(".")
    imported: set[str] = set()
    while waiting:
        for name in own.pop(waiting.pop(), ()):
            source = files[name].decode("utf-8-sig", "replace").replace("\r", "\n")
            if re.search(_SETS_ENVIRONMENT, source):  # which a library reads as it loads
                return Imports([], names)
            found = _imported_modules(source, files)
            waiting += (part for module in found for part in module.split("."))
            imported |= found
    wanted = {name for name in LIBRARIES for it in imported if f"{it}.".startswith(f"{name}.")}
    # All of them load NumPy, and two zygotes should not differ only by whether a bot says so.
    return Imports([name for name in LIBRARIES if wanted and name in {"numpy", *wanted}], names)


def _imported_modules(source: str, files: Mapping[str, bytes]) -> set[str]:
    """Return the modules that a file imports as it loads, and those that its pickles name."""
    modules = {
        f"{package}.{name}".lstrip(".")
        for package, names in re.findall(_IMPORT, source)
        for name in re.findall(r"(?:^|,)[\s(]*([\w.*]+)", names)
    }
    if re.search(r"\b(np|numpy)\.random\.", source) and "numpy" in modules:
        modules.add("numpy.random")
    for name in files:
        if name.endswith(_PICKLES) and name.rpartition("/")[2] in source:
            modules.update(re.findall(r"sklearn\.[a-z_]+", files[name][:4096].decode("latin-1")))
    return modules


def load(name: str, before: Preloaded) -> Preloaded | None:
    """Import a library, and return its cost. Return None if forks of this process could differ.

    A fork must behave exactly as a bot that had imported the library itself.
    """
    if name not in LIBRARIES:
        return None
    modules = set(before.modules)

    class ImportRecorder:
        @staticmethod
        def find_spec(module: str, *_: Any) -> None:
            modules.add(module.partition(".")[0])

    shared, began = _count_shared_resources(), time.process_time()
    seed_generators(0)
    sys.meta_path.insert(0, ImportRecorder)
    import_module(name)
    sys.meta_path.remove(ImportRecorder)
    seconds = before.seconds + time.process_time() - began
    mapped = Counter(before.mapped) | mapped_files()
    draw, others = random.random(), _draw_from_libraries()
    seed_generators(0)
    if _count_shared_resources() != shared or _draw_from_libraries() != others:
        return None
    return Preloaded(seconds, mapped, modules, before.used_random or random.random() != draw)


class RandomGuardRunner(BotRunner):
    """A runner that exits if the bot uses `random` as it loads, to be started without preloading.

    Its libraries have already drawn from `random`, which would shift the bot's own draws. Each game
    seeds `random` afresh, so later draws do not matter.
    """

    def load(self) -> tuple[type[Bot], list[str]]:
        """Import the bot, and exit if that has used `random`."""
        random.seed(os.urandom(16))  # so that any draw shows, and any seed
        untouched = random.getstate()
        try:
            return super().load()
        finally:
            if random.getstate() != untouched:
                os._exit(NEEDS_OWN_IMPORTS)


def _count_shared_resources() -> tuple[int, int, int]:
    """Count this process's threads, open files and shared writable mappings.

    After a fork, a thread could hold a lock for ever. Through a file or memory, bots could talk.
    """
    writable = Path("/proc/self/maps").read_text("latin-1").count(" rw-s ")
    return len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd")), writable


def _draw_from_libraries() -> list[object]:
    numpy, torch = sys.modules.get("numpy.random"), sys.modules.get("torch")
    return [numpy and numpy.random(), torch and torch.get_rng_state().tolist()]
