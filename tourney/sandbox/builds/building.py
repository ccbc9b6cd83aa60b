"""Building an entry from its source, unless the workspace has kept that build."""

import os
import pickle
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePath
from typing import IO, cast

import msgspec

from tourney.bots.entrant import Entrant, Files, FilesOnDisk, hash_files, write_files
from tourney.bots.reading import read_files
from tourney.bots.recipe import RECIPE, Recipe
from tourney.errors import RunnerFailure, TourneyError
from tourney.files import make_private_folder, write_atomic
from tourney.sandbox import interpreter, scratch
from tourney.sandbox.builds import toolchains
from tourney.sandbox.builds.failures import explain_failure
from tourney.sandbox.builds.supervisor import BuildJob, BuildLimits, BuildResult
from tourney.sandbox.protocol import Forfeit
from tourney.sandbox.runtimes import find_installed, find_program, runtime_variables
from tourney.settings.workspace import BUILDS
from tourney.text import decode, shorten

LIMITS = BuildLimits()
MAX_CACHED = 2 << 30  # bytes
# An entry holds no links, so it has lost those in node_modules/.bin. This makes them again.
_LINK_NPM_PROGRAMS = ["npm", "rebuild", "--ignore-scripts"]
_SOURCE = re.compile(r"(.*\.(sh|mk|[ch](c|pp|xx)?|java|kt|rs|go)|(.*/)?makefile)", re.IGNORECASE)


def build_bot(
    entrant: Entrant, recipe: Recipe, folder: Path, private: Sequence[Path] | None
) -> Entrant:
    """Return the entrant with the files that its build leaves, from the cache if they are there."""
    # An unconfined build may have used what the sandbox hides, so it is kept apart.
    key = f"{entrant.hash} {sys.platform} {platform.machine()} {private is not None}"
    cached = BUILDS / sha256(key.encode()).hexdigest()
    files = load_cached(cached)
    if files is None:
        outdated = list(filter(recipe.names, entrant.files))
        left = build(recipe.build, entrant.files, folder, private, outdated)
        files = {**left, RECIPE: entrant.files[RECIPE]}
        store_cached(cached, files)
    return msgspec.structs.replace(entrant, files=FilesOnDisk(files), built=hash_files(files))


def load_cached(file: Path) -> Files | None:
    """Return the files of a cached build, or None if it is missing or damaged."""
    try:
        files = msgspec.msgpack.decode(file.read_bytes(), type=dict[str, bytes])
    except (OSError, msgspec.DecodeError):
        return None
    if any(path.anchor or ".." in path.parts for path in map(PurePath, files)):
        return None  # the workspace may have come from someone else
    with suppress(OSError):
        file.touch()
    return files


def store_cached(file: Path, files: Files) -> None:
    """Cache a build if the folder can be written, and evict those that were used longest ago."""
    with suppress(OSError):
        make_private_folder(BUILDS)
        write_atomic(file, msgspec.msgpack.encode(dict(files)))
        kept = {path: path.stat() for path in BUILDS.iterdir()}
        room = MAX_CACHED
        for path in sorted(kept, key=lambda path: -kept[path].st_mtime):
            room -= kept[path].st_size
            if room < 0:
                path.unlink()


def build(
    command: list[str],
    source: Files,
    folder: Path,
    private: Sequence[Path] | None,
    outdated: Sequence[str] = (),
) -> Files:
    """Run a build in a new, temporary `folder`, and return the files that it leaves.

    It is confined unless `private` is None. It finds the `outdated` files older than the rest.
    Raises Forfeit if it fails.
    """
    entry, home = folder / "entry", folder / "home"
    try:
        home.mkdir(parents=True)
        write_files({name: _normalize_source(name, data) for name, data in source.items()}, entry)
        for name in source:
            (entry / name).chmod(0o755)  # an entry has no modes, and any file may be a tool
            # Or make would go by the order in which they were written.
            os.utime(entry / name, (1e9, 1e9) if name in outdated else (1.5e9, 1.5e9))
        scratch.reset_modes(folder)
        is_npm_project = (entry / "node_modules").is_dir() and any(find_installed("npm", private))
        for step in [_LINK_NPM_PROGRAMS, command] if is_npm_project else [command]:
            job = _make_job(step, folder, private)
            result = _run_supervisor(job)
            if result.status or result.stopped:
                scratch.raise_if_disk_full(folder, result.output)
                raise explain_failure(result, job)
        return _read_products(entry)
    except OSError as error:
        scratch.raise_if_disk_full(folder.parent, str(error))
        raise
    finally:
        scratch.remove(folder)


def _read_products(entry: Path) -> Files:
    """Return the files that a build has left. Raise Forfeit if they break an entry's limits."""
    try:
        files = dict(read_files(entry))
        for path in files:
            if path.startswith(f"{RECIPE}/"):
                raise TourneyError(f"It cannot have a file named {shorten(path, 60)}.")
    except TourneyError as error:
        raise Forfeit("crash", f"What its build leaves cannot be a bot. {error}") from None
    return files


def _normalize_source(name: str, data: bytes) -> bytes:
    """Return a source file as UTF-8 with Unix line ends, which shells and compilers expect."""
    if not _SOURCE.fullmatch(name) or "vendor" in name.split("/"):  # cargo checks those files' sums
        return data
    with suppress(UnicodeError):
        data = decode(data).encode()
    return re.sub(rb"\r\n?", b"\n", data)


def _make_job(command: list[str], folder: Path, private: Sequence[Path] | None) -> BuildJob:
    """Return the job that runs one command in a build's folder."""
    name, entry = command[0], folder / "entry"
    environment = toolchains.environment(name, entry, private)
    environment |= interpreter.home_variables(str(folder / "home"))
    environment |= runtime_variables(LIMITS.memory // 2)
    program = find_program(name, entry, private, "build")
    readable = [] if private is None else toolchains.readable_paths(name, private)
    return BuildJob([program, *command[1:]], folder, environment, LIMITS, private, readable)


def _run_supervisor(job: BuildJob) -> BuildResult:
    """Run a job in a supervisor's process, and return its result."""
    # In our own process group, so that Ctrl-C stops a build that another thread waits for.
    with subprocess.Popen(
        interpreter.python_command("tourney.sandbox.builds.supervisor"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        env=interpreter.clean_environment() | {"TMPDIR": tempfile.gettempdir()},
        preexec_fn=interpreter.make_preexec(job.limits.disk << 20),
    ) as supervisor:
        with suppress(BrokenPipeError):
            cast(IO[bytes], supervisor.stdin).write(pickle.dumps(job))
        answer = cast(IO[bytes], supervisor.stdout).read()
    if supervisor.returncode:
        cause = answer.decode(errors="replace").strip().rpartition("\n")[2] or "it was killed"
        raise RunnerFailure(f"The process that looks after a build has ended: {cause}.")
    return msgspec.json.decode(answer, type=BuildResult)
