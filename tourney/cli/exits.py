"""How a command ends when it cannot finish: the message, and the exit status."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import typer

from tourney.errors import TourneyError

_UsageError: Any = typer.BadParameter.__base__  # Typer does not export it
_FAILED = 2
_INTERRUPTED = 130
_CLOSED_PIPE = 141  # what a shell reports for other programs


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Turn an error that a user can act on into a message and an exit status."""
    try:
        yield
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(_INTERRUPTED)
    except _UsageError as error:
        place = error.ctx.command_path if error.ctx else "tourney"
        if place.endswith(" run") and getattr(error, "option_name", "") == "--games":
            _fail("There is no --games. Give --rounds: each round is one deal, at every table.")
        _fail(error.format_message(), f"Type `{place} --help` to see how it is used.")
    except TourneyError as error:
        _fail(str(error), *getattr(error, "__notes__", ()))
    except OSError as error:
        cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
        _fail(cause, *getattr(error, "__notes__", ()))


@contextmanager
def ending_on_closed_pipe() -> Iterator[None]:
    """End quietly after `| head`. Typer would exit with 1, which here means a failed check."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(_CLOSED_PIPE) from None


def _is_closed_pipe(error: OSError) -> bool:
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.filename is None and not sys.stdout.isatty()
    return isinstance(error, BrokenPipeError)


def _fail(cause: str, *hints: str) -> NoReturn:
    from tourney.display.console import print_status

    print_status(f"Error: {cause}", "red")
    for hint in hints:
        print_status(hint)
    sys.exit(_FAILED)
