"""Telling an author why a build failed, and whether that is the machine's fault."""

import os
import re
import shutil
from pathlib import Path

from tourney.sandbox.builds.supervisor import BuildJob, BuildResult
from tourney.sandbox.hints import find_hint
from tourney.sandbox.process import JAVA_ECHO
from tourney.sandbox.protocol import Forfeit
from tourney.sandbox.runtimes import describe_missing
from tourney.text import shorten

_MAX_MESSAGES, _MAX_LINE = 8000, 1000  # characters

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# As compilers, the linker and package managers put it. Quoted source lines are indented.
_ERROR = re.compile(
    r"^(?:\S.{0,300}?[: ])?error(?:\[\w+\]| \w+)?: .*(?:\n +--> .*)?"
    r"|^\S+\.go:\d+.*|^\S.{0,300}?(?:undefined reference to|multiple definition of).*"
    r"|^(?:\[ERROR\]|ERROR:(?! Exception:)|Error:|npm (?:error|ERR!)(?!"
    r" code)) \S.*|^java\.[\w.]+Exception\b.*",
    re.MULTILINE,
)
# As a shell, make, env and rustc say that they cannot start a program.
_NOT_STARTED = re.compile(
    r"(?:^\S*(?:sh|make|make\[\d+\]|env): (?:(?:line )?\d+: )?['‘]?|linker `)([\w.+-]+)['’`]?:? "
    r"(?:(?:[Cc]ommand )?not found|No such file or directory|Permission denied)",
    re.MULTILINE,
)


def explain_failure(result: BuildResult, job: BuildJob) -> Forfeit:
    """Return a failed build's fault: one line as its reason, and its messages as its traceback."""
    output = _clean_output(result.output, job)
    error = _ERROR.search(output)
    if error and error.start() > _MAX_MESSAGES // 2:  # pages of warnings must not crowd it out
        output = "...\n" + output[error.start() :]
    messages = shorten(output, _MAX_MESSAGES)
    kind = "Unconfined" if job.private is None else "Confined"
    hint = find_hint(f"{kind} build: {Path(job.command[0]).stem}\n{messages}")
    if not hint and (missing := _describe_unusable_program(error[0] if error else output, job)):
        reason = missing
    elif result.stopped:
        reason = result.stopped
    else:
        line = shorten(" ".join((error[0] if error else _last_line(output)).split()), 300)
        silent = f"it printed nothing, and its exit status was {result.status}."
        reason = f"Its build failed: {line or silent}"
    if hint:
        reason += f" {hint}" if reason.endswith(".") else f". {hint}"
    return Forfeit("crash", reason, messages)


def _clean_output(output: str, job: BuildJob) -> str:
    """Return a build's output without colours, the JVM's echo, or the temporary folder's name."""
    lines = _COLOUR.sub("", output).replace(f"{job.folder / 'entry'}{os.sep}", "").splitlines()
    own = (line for line in lines if not line.startswith(JAVA_ECHO.decode()))
    return "\n".join(shorten(line, _MAX_LINE) for line in own).strip()


def _last_line(output: str) -> str:
    """Return the last line, but for make's report that something before it has failed."""
    lines = [line for line in output.splitlines() if not re.match(r"\S*make.*\] Error \d", line)]
    return lines[-1] if lines else output


def _describe_unusable_program(output: str, job: BuildJob) -> str:
    """Return why a program that the build could not start is the organiser's to install, or ""."""
    for program in dict.fromkeys(_NOT_STARTED.findall(output)):
        if not shutil.which(program, path=job.environment.get("PATH")):
            return describe_missing(program, "build", job.private)
    return ""
