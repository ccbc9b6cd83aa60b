"""Starting a fresh process that inherits nothing: no state of ours, and no setting of the shell."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from tourney.errors import RunnerFailure
from tourney.games.registry import registrations
from tourney.sandbox.scratch import UMASK

PACKAGE = Path(__file__).resolve().parent.parent

_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
_SEARCHED = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_NEEDED = (
    "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE", "SYSTEMDRIVE", "SYSTEMROOT", "WINDIR",
)  # fmt: skip
# Under the names of POSIX and of Windows, so that a bot finds the same on both.
_USER = ("LOGNAME", "USER", "USERNAME")
_HOME = ("HOME", "TMPDIR", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP", "USERPROFILE")

_SIZES = {"STACK": 8 << 20, "NOFILE": 256, "MEMLOCK": 64 << 10}
_NONE = ("CORE", "MSGQUEUE", "NICE", "RTPRIO")
_UNLIMITED = ("CPU", "AS", "DATA", "FSIZE")  # tourney measures these itself
# These count all of the user's processes or have no effect, so they are as high as they can be.
_AT_LEAST = {"NPROC": 512, "SIGPENDING": 64, "RSS": 0, "RTTIME": 0}

# Packages are found by their own paths: a parent may be a checkout, with logs and entries in it.
# Imports make no garbage, so the collector waits until they are done.
_BOOT = """\
import gc, sys, importlib.util as u
gc.disable()
sys.path[:] = {path!r}
class Packages:
    def find_spec(name, *_, files={files!r}):
        return u.spec_from_file_location(name, files[name]) if name in files else None
sys.meta_path.insert(0, Packages)
from tourney.games.registry import REGISTERED, Registration
REGISTERED.update((name, Registration(*game)) for name, game in {games!r}.items())
main = __import__({module!r}, fromlist=["main"]).main
gc.enable()
main()
"""


def own_packages() -> dict[str, Path]:
    """Return where tourney and the plugins that add games are installed, by package name."""
    places = {game.package: game.location() for game in registrations().values()}
    return {name: place for name, place in places.items() if place} | {"tourney": PACKAGE}


def library_paths() -> list[str]:
    """Return the parts of `sys.path` that hold Python's own and installed libraries."""
    # Homebrew's prefix is a link, and its `sys.path` is not, so only real paths can be compared.
    homes = [
        Path(prefix, name).resolve()
        for prefix in (sys.base_prefix, sys.base_exec_prefix)
        for name in ("lib", "lib64", "DLLs")
    ]
    beside = [Path(os.__file__).parent.resolve(), Path(msgspec.__file__).parent.parent.resolve()]
    return [
        str(path)
        for path in map(Path, filter(None, sys.path))
        if path.name in ("site-packages", "dist-packages")
        or (real := path.resolve()) in beside
        or any(map(real.is_relative_to, homes))
    ]


def clean_environment(hash_seed: int = 0) -> dict[str, str]:
    """Return fixed settings, and of the shell's only where programs and libraries are installed."""
    searched = {
        name: os.pathsep.join(filter(os.path.isabs, os.environ[name].split(os.pathsep)))
        for name in _SEARCHED
        if name in os.environ
    }
    return (
        searched
        | {name: os.environ[name] for name in _NEEDED if name in os.environ}
        | {f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD}
        | dict.fromkeys(_USER, "bot")
        | {"PYTHONHASHSEED": str(hash_seed), "PYTHONUTF8": "1", "LANG": "C.UTF-8", "TZ": "UTC"}
    )


def home_variables(scratch: str) -> dict[str, str]:
    """Return the environment variables that make `scratch` the home and temporary folder."""
    return dict.fromkeys(_HOME, scratch)


def python_command(module: str, *arguments: str) -> list[str]:
    """Return the command that calls `main()` of one of tourney's modules in a fresh Python."""
    files = {
        name: str(place / "__init__.py" if place.is_dir() else place)
        for name, place in own_packages().items()
    }
    games = {name: tuple(game) for name, game in registrations().items()}
    boot = _BOOT.format(path=library_paths(), files=files, games=games, module=module)
    return [sys.executable, "-P", "-c", boot, *arguments]


def start(command: list[str], **options: Any) -> Any:
    """Start a process out of the reach of Ctrl-C: its parent decides when and how it ends."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(command, start_new_session=True, **options)


def make_preexec(largest_file: int | None = None) -> Callable[[], None] | None:
    """Return the `preexec_fn` for a bot or a build, or for the process that forks them.

    It must come before `exec`, at which a program sizes its stacks. Raises RunnerFailure if a hard
    limit of this process is too low.
    """
    if sys.platform == "win32":
        return None
    import resource

    wanted = dict.fromkeys(_NONE, 0) | dict.fromkeys(_UNLIMITED, resource.RLIM_INFINITY) | _SIZES
    if largest_file:
        wanted["FSIZE"] = largest_file + 1
    limits = {}
    for name, needed in (wanted | _AT_LEAST).items():
        if (limit := getattr(resource, f"RLIMIT_{name}", None)) is None:
            continue
        soft, hard = resource.getrlimit(limit)
        if hard != resource.RLIM_INFINITY and (needed == resource.RLIM_INFINITY or hard < needed):
            try:
                resource.setrlimit(limit, (soft, needed))
            except (ValueError, OSError):
                raise RunnerFailure(
                    f"Bots cannot be given their usual limits: RLIMIT_{name} has the hard limit"
                    f" {hard:,}. Start tourney where `ulimit -Ha` shows a higher one, or none."
                ) from None
        limits[limit] = wanted.get(name, resource.getrlimit(limit)[1])
    ignored = [each for each in signal.valid_signals() if signal.getsignal(each) == signal.SIG_IGN]

    def reset() -> None:
        """Set the limits, the umask and the signals of the new process."""
        for limit, value in limits.items():
            with suppress(ValueError, OSError):  # macOS may not let the stack's limit change
                resource.setrlimit(limit, (value, value))
        os.umask(UMASK)
        for each in ignored:
            signal.signal(each, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])

    return reset
