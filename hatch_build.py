"""Compiles the games with mypyc when a wheel is built. If it cannot, the same code runs as it is.

TOURNEY_COMPILE=no skips compiling, and TOURNEY_COMPILE=yes makes a failure to compile an error.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Under tourney/games/. A module that defines a Struct or a public class must stay out: compiled, a
# Struct is no longer frozen, and docstrings are lost.
COMPILED = """
    chance engine piles
    pandas/actions pandas/cards pandas/events pandas/features pandas/game
    pandas/table pandas/turn
    grid/core grid/events grid/features grid/trash grid/trash_can grid/trashed
"""
_SETUP = """
import sys
from mypyc.build import mypycify
from setuptools import setup
flags = ["--follow-imports=silent", "--ignore-missing-imports"]
options = {"opt_level": "2", "debug_level": "0", "group_name": "tourney.games._all"}
modules = mypycify(flags + sys.argv[1:], **options)
if sys.platform == "linux":  # so that the games' functions call each other directly
    for module in modules:
        module.extra_compile_args += ["-fno-semantic-interposition", "-fno-plt"]
setup(name="games", packages=[], ext_modules=modules, script_args=["-q", "build_ext", "--inplace"])
"""


def _compiled_in(folder: Path) -> bool:
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC")  # Windows finds its own
    if compiler and not shutil.which(compiler.split()[0]):
        return False
    sources = [f"tourney/games/{name}.py" for name in COMPILED.split()]
    return subprocess.run([sys.executable, "-c", _SETUP, *sources], cwd=folder).returncode == 0


class CompileGames(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        wanted = os.environ.get("TOURNEY_COMPILE", "auto")
        if wanted not in ("auto", "yes", "no"):
            raise ValueError(f"TOURNEY_COMPILE takes auto, yes or no, not {wanted!r}.")
        if wanted == "no" or version == "editable":  # a compiled module would hide later edits
            return
        self.scratch = tempfile.TemporaryDirectory()  # it lasts until the wheel is written
        folder = Path(self.scratch.name)
        shutil.copytree(Path(self.root, "tourney"), folder / "tourney")
        if not _compiled_in(folder):
            if wanted == "yes":
                raise RuntimeError("The games could not be compiled.")
            self.app.display_warning("The games could not be compiled, so they will be slower.")
            return
        for built in (folder / "tourney").rglob(f"*{sysconfig.get_config_var('EXT_SUFFIX')}"):
            build_data["force_include"][str(built)] = built.relative_to(folder).as_posix()
        build_data["pure_python"], build_data["infer_tag"] = False, True
