"""What the server prints while it runs. The site goes on even if nothing can be printed."""

import time
from contextlib import suppress
from functools import lru_cache

from tourney.display.console import print_result
from tourney.display.reporter import TerminalReporter

_CANNOT_PRINT = OSError, SystemExit  # on a full disk or a closed pipe, where rich exits


def report(text: str, style: str = "") -> None:
    """Print what has just happened, with the time."""
    with suppress(*_CANNOT_PRINT):
        print_result(f"{time.strftime('%H:%M:%S')} {text}", style)


def warn(text: str) -> None:
    """Print a warning, but only once in each minute, as every open page may run into it."""
    _warn_once(text, time.time() // 60)


@lru_cache
def _warn_once(text: str, _minute: float) -> None:
    with suppress(*_CANNOT_PRINT):
        TerminalReporter().warn(text)  # the server's threads have no reporter
