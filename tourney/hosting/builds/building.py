"""Having a supervisor run one build, and telling its sender what went wrong."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

import msgspec

from tourney.entrants.entrant import Entrant, Files, hash_of, spilled, write_files
from tourney.entrants.recipe import RECIPE, Recipe
from tourney.entrants.sources import read_files
from tourney.errors import RunnerFailure, TourneyError
from tourney.hosting import interpreter, scratch
from tourney.hosting.builds import cache, toolchains
from tourney.hosting.builds.supervisor import BuildLimits, Job, Outcome, Sandbox
from tourney.hosting.protocol import Forfeit
from tourney.hosting.runtimes import JAVA_ECHO, not_installed, program_named, runtime_settings
from tourney.text import decode, shortened

LIMITS = BuildLimits()
_MAX_MESSAGES = 8000  # characters
_SOURCE = re.compile(r"(.*\.(sh|mk|[ch](c|pp|xx)?|java|kt|rs|go)|(.*/)?makefile)", re.IGNORECASE)

# As gcc, clang, javac, rustc, Go and the linker put it. Quoted source lines are indented.
_ERROR = re.compile(
    r"^(?:\S.{0,300}?[: ])?error(?:\[\w+\]| \w+)?: .*(?:\n +--> .*)?"
    r"|^\S+\.go:\d+.*|^\S.{0,300}?(?:undefined reference to|multiple definition of).*",
    re.MULTILINE,
)
# As a shell, make, env and rustc say that they cannot start a program.
_NOT_STARTED = re.compile(
    r"(?:^\S*(?:sh|make|make\[\d+\]|env): (?:(?:line )?\d+: )?['‘]?|linker `)([\w.+-]+)['’`]?:? "
    r"(?:(?:[Cc]ommand )?not found|No such file or directory|Permission denied)",
    re.MULTILINE,
)


def built(
    entrant: Entrant, recipe: Recipe, folder: Path, private: Sequence[Path] | None
) -> Entrant:
    """From the cache, or else by `build`."""
    place = cache.place_of(entrant.hash, confined=private is not None)
    files = cache.load(place)
    if files is None:
        outdated = list(filter(recipe.names, entrant.files))
        left = build(recipe.build, entrant.files, folder, private, outdated)
        files = {**left, RECIPE: entrant.files[RECIPE]}
        cache.store(place, files)
    return msgspec.structs.replace(entrant, files=spilled(files), built=hash_of(files))


def build(
    command: list[str],
    source: Files,
    folder: Path,
    private: Sequence[Path] | None,
    outdated: Sequence[str] = (),
) -> Files:
    """The files that a build leaves, in a new `folder` that is removed again. Raises Forfeit.

    It is confined unless `private` is None. It finds the `outdated` files older than the rest.
    """
    entry, home = folder / "entry", folder / "home"
    try:
        home.mkdir(parents=True)
        write_files({name: _cleaned(name, data) for name, data in source.items()}, entry)
        for name in source:  # so that make does not go by the order in which they were written
            os.utime(entry / name, (1e9, 1e9) if name in outdated else (1.5e9, 1.5e9))
        job = _job(command, folder, private)
        outcome = _supervised(job)
        if outcome.status or outcome.stopped or outcome.obstacle:
            scratch.check_room(folder, outcome.output)
            raise _failure(outcome, job)
        try:
            return read_files(entry)
        except TourneyError as error:
            raise Forfeit("crash", f"What its build leaves cannot be a bot. {error}") from None
    except OSError as error:
        scratch.check_room(folder.parent, str(error))
        raise
    finally:
        scratch.remove(folder)


def _cleaned(name: str, data: bytes) -> bytes:
    """A shell stumbles on the line ends of Windows, and compilers on its marks and encodings."""
    if not _SOURCE.fullmatch(name):
        return data
    with suppress(UnicodeError):
        data = decode(data).encode()
    return data.replace(b"\r\n", b"\n")


def _job(command: list[str], folder: Path, private: Sequence[Path] | None) -> Job:
    sandbox = None
    if private is not None:
        sandbox = Sandbox(
            list(map(os.fsencode, [Path(tempfile.gettempdir()).resolve(), *private])),
            list(map(os.fsencode, toolchains.readable_paths(command[0]))),
        )
    environment = toolchains.environment(command[0], confined=sandbox is not None)
    environment |= interpreter.home_at(str(folder / "home")) | runtime_settings(LIMITS.memory // 2)
    program = program_named(command[0], folder / "entry", "build")
    return Job([program, *command[1:]], str(folder), environment, LIMITS, sandbox)


def _supervised(job: Job) -> Outcome:
    # In our own process group, so that Ctrl-C stops a build that another thread waits for.
    with subprocess.Popen(
        interpreter.python_running("tourney.hosting.builds.supervisor"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        env=interpreter.scrubbed_environment(),
    ) as supervisor:
        with suppress(BrokenPipeError):
            cast(IO[bytes], supervisor.stdin).write(msgspec.json.encode(job) + b"\n")
        answer = cast(IO[bytes], supervisor.stdout).read()
    if supervisor.returncode:
        cause = answer.decode(errors="replace").strip().rpartition("\n")[2] or "it was killed"
        raise RunnerFailure(f"The process that looks after a build has ended: {cause}.")
    return msgspec.json.decode(answer, type=Outcome)


def _failure(outcome: Outcome, job: Job) -> Forfeit:
    lines = outcome.output.replace(f"{Path(job.folder, 'entry')}{os.sep}", "").splitlines()
    output = "\n".join(line for line in lines if not line.startswith(JAVA_ECHO.decode())).strip()
    error = _ERROR.search(output)
    reason = _fault_of_the_machine(outcome, error[0] if error else output, job) or outcome.stopped
    if not reason:
        first = " ".join((error[0] if error else _last_word(output)).split())
        silent = f"it printed nothing, and its exit status was {outcome.status}."
        reason = f"Its build failed: {shortened(first, 300) or silent}"
    # Pages of warnings must not crowd out the error.
    if error and error.start() > _MAX_MESSAGES // 2:
        output = "...\n" + output[error.start() :]
    return Forfeit("crash", reason, shortened(output, _MAX_MESSAGES))


def _last_word(output: str) -> str:
    """The last line, but for make's report that something before it has failed."""
    lines = [line for line in output.splitlines() if not re.match(r"\S*make.*\] Error \d", line)]
    return lines[-1] if lines else output


def _fault_of_the_machine(outcome: Outcome, output: str, job: Job) -> str:
    for program in _NOT_STARTED.findall(output):
        if not shutil.which(program):
            return not_installed(program, "build")
        if not shutil.which(program, path=job.environment.get("PATH")):
            return (
                f"Its build needs the program {program!r}, which is installed where the sandbox"
                " cannot read it. That is for the organiser to mend, by installing it under"
                " /usr/local."
            )
    if outcome.obstacle:
        return (
            f"It cannot be built on this machine: {outcome.obstacle}. That is no fault of the"
            " entry. Use another machine or, for an entry that you trust, add --isolation process."
        )
    return ""
