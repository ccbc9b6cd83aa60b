"""Starting a fresh Python that has tourney and its libraries, and nothing of this process."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent.parent

_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
_NEEDED = ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "PATHEXT")

# The package is loaded by its path: its parent may be a checkout, with logs and entries in it.
_BOOT = """\
import sys, importlib.util as u
sys.path[:] = {path!r}
spec = u.spec_from_file_location("tourney", {init!r})
spec.loader.exec_module(sys.modules.setdefault("tourney", u.module_from_spec(spec)))
__import__({module!r}, fromlist=["main"]).main()
"""


def library_paths() -> list[str]:
    """The parts of `sys.path` that hold Python's own and installed libraries."""
    import msgspec

    homes = (
        Path(sys.base_prefix, "lib"),
        Path(sys.base_prefix, "lib64"),
        Path(sys.base_prefix, "DLLs"),
    )
    beside = (Path(os.__file__).parent, Path(msgspec.__file__).parent.parent)
    return [
        str(path)
        for path in map(Path, filter(None, sys.path))
        if path.name in ("site-packages", "dist-packages")
        or path in beside
        or any(map(path.is_relative_to, homes))
    ]


def scrubbed_environment() -> dict[str, str]:
    return (
        {name: os.environ[name] for name in _NEEDED if name in os.environ}
        | {f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD}
        | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "LANG": "C.UTF-8", "TZ": "UTC"}
    )


def home_at(scratch: str) -> dict[str, str]:
    return dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), scratch)


def python_running(module: str) -> list[str]:
    """The command that calls `main()` of one of tourney's modules."""
    boot = _BOOT.format(path=library_paths(), init=str(PACKAGE / "__init__.py"), module=module)
    return [sys.executable, "-P", "-c", boot]


def start(command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start a process out of the reach of Ctrl-C: its parent decides when and how it ends."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(command, start_new_session=True, **options)
