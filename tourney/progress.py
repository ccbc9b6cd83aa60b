"""Reporting work as it goes: progress, notes and warnings.

Nothing is shown unless a reporter is set. The command line sets one that writes to standard error.
So a command and the Python API call the same function, and only the command prints.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Advance = Callable[[int], None]
"""A function that any thread may call with how many more units of work are done."""


def ignore(count: int) -> None:
    """Do nothing. This is the `Advance` of a caller that shows no progress."""


class Reporter:
    """Where progress, notes and warnings go. This base class shows none of them."""

    def progress(self, doing: str, total: int | None, unit: str) -> AbstractContextManager[Advance]:
        return nullcontext(ignore)

    def note(self, text: str) -> None:
        pass

    def warn(self, text: str) -> None:
        pass


SILENT = Reporter()
_reporter = ContextVar("reporter", default=SILENT)


@contextmanager
def reporting_to(reporter: Reporter) -> Iterator[None]:
    """Send this thread's reports to `reporter`. Other threads stay silent."""
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)


def progress(
    doing: str, total: int | None = None, unit: str = "games"
) -> AbstractContextManager[Advance]:
    """Show one stage of work, as in `with progress("Playing", 800) as advance:`."""
    return _reporter.get().progress(doing, total, unit)


def counting(items: Iterable[T], advance: Advance) -> Iterator[T]:
    """Yield the items, and count each as a unit of work."""
    for item in items:
        yield item
        advance(1)


def note(text: str) -> None:
    """Tell the user something about the work that is not part of its result."""
    _reporter.get().note(text)


def warn(text: str) -> None:
    """Tell the user of something that they may want to act on."""
    _reporter.get().warn(text)
