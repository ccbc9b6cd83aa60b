"""Builds a Windows Python with tourney in it, and runs it under Wine.

Usage: python tests/wine/run.py FOLDER [PYTHON'S ARGUMENTS]...
It needs `wine`, `micromamba` and `uv`. FOLDER keeps the Python for the next time.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent.parent
VERSION = "3.12"


def call(*command):
    subprocess.run(list(map(str, command)), check=True)


def wine(*command):
    """Its exit status. Python under Wine works only if its output goes to a pipe."""
    with subprocess.Popen(
        ["wine", *map(str, command)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        while data := process.stdout.read1():
            os.write(1, data)
    return process.returncode


def build_python(base, venv):
    conda = ("--platform", "win-64", "--channel", "conda-forge", f"python={VERSION}")
    shutil.rmtree(base, ignore_errors=True)
    call("micromamba", "create", "--quiet", "--yes", "--prefix", base, *conda)
    shutil.rmtree(base / "lib", ignore_errors=True)  # to Windows, it would hide Lib
    for command in (
        ("wineboot", "--init"),
        ("reg", "add", r"HKCU\Software\Wine", "/v", "Version", "/d", "win10", "/f"),
        (base / "python.exe", "-m", "venv", "--without-pip", venv),
    ):
        if wine(*command):
            sys.exit(f"Wine could not run {command[0]}.")


def install_tourney(packages):
    target = ("--target", packages, "--python-platform", "windows", "--python-version", VERSION)
    with tempfile.TemporaryDirectory() as built:
        # In one step, uv would install the Linux msgspec that it had fetched for the build.
        call("uv", "build", "--quiet", "--wheel", "--out-dir", built, PROJECT)
        wanted = ("--upgrade", "--reinstall", *Path(built).glob("*.whl"), "pytest")
        call("uv", "pip", "install", "--quiet", "--link-mode", "copy", *target, *wanted)
    shutil.copy(HERE / "sitecustomize.py", packages)


def main(folder, *arguments):
    for program in ("wine", "micromamba", "uv"):
        if not shutil.which(program):
            sys.exit(f"This needs the program `{program}`. Install it, and try again.")
    folder = Path(folder).resolve()
    base, venv = folder / "python", folder / "venv"
    os.environ.update(
        LANG="C.UTF-8",
        TOURNEY_COMPILE="no",  # this machine's compiler makes nothing that Windows can load
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="mscoree=;mshtml=",
        WINEPATH=f"Z:{base / 'Library' / 'bin'}".replace("/", "\\"),
        WINEPREFIX=str(folder / "prefix"),
    )
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # starting is slow enough under Wine
    python = venv / "Scripts" / "python.exe"
    if not python.exists():
        folder.mkdir(parents=True, exist_ok=True)
        build_python(base, venv)
    install_tourney(venv / "Lib" / "site-packages")
    return wine(python, *arguments)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
