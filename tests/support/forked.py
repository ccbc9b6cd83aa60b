"""Typing many commands quickly, each in a fork of one process that has imported tourney."""

import multiprocessing
import os
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tourney import cli

TIME_LIMIT = 1.5  # CPU seconds, after which a command gets Ctrl-C, and must take that well too
STALLED = 60  # the same, in seconds on the clock


def _become_command(words, folder, errors):
    import resource

    os.chdir(folder)
    os.dup2(nothing := os.open(os.devnull, os.O_RDWR), 0)
    os.dup2(nothing, 1)
    os.dup2(os.open(errors, os.O_WRONLY), 2)
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, -1))
    sys.argv = ["tourney", *words]
    cli.main()


def run_forked(words, folder):
    """Return a command's exit status, and what it wrote to standard error."""
    context = multiprocessing.get_context("forkserver")
    commands = [f"tourney.cli.{name}" for section in cli.COMMANDS.values() for name in section]
    context.set_forkserver_preload(["psutil", "tourney.api", *commands])
    with tempfile.NamedTemporaryFile() as errors:
        process = context.Process(target=_become_command, args=(words, folder, errors.name))
        process.start()
        deadline = time.monotonic() + STALLED
        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(process.pid)
            while process.is_alive():
                if time.monotonic() > deadline or sum(watched.cpu_times()[:2]) > TIME_LIMIT:
                    watched.send_signal(signal.SIGINT)
                    break
                process.join(0.05)
        process.join(STALLED)
        process.kill()
        return process.exitcode, Path(errors.name).read_text(errors="replace")
