"""Progress, notes and warnings on standard error."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from threading import Event, Thread
from typing import Any

from tourney.display.console import console, print_status
from tourney.progress import Advance, Reporter, ignore
from tourney.text import escape_controls, format_duration

_QUICK = 0.7  # seconds; work that is done by then needs no bar
_TICK = 0.25  # seconds between drawings
_SLOW_TICK = 10  # seconds between lines, where there is no terminal to draw on


class TerminalReporter(Reporter):
    """Shows one bar at a time. A stage within another stage gets none."""

    _has_bar = False

    @contextmanager
    def progress(self, doing: str, total: int | None, unit: str) -> Iterator[Advance]:
        """Show a bar for one stage of work, unless one is shown already."""
        if self._has_bar:
            yield ignore
            return
        counts, is_done = deque[int](), Event()
        thread = Thread(target=_show_bar, args=(doing, total, unit, counts, is_done), daemon=True)
        thread.start()
        self._has_bar = True
        try:
            yield counts.append  # which is quick enough to call at every move
        finally:
            self._has_bar = False
            is_done.set()
            thread.join()

    def note(self, text: str) -> None:
        print_status(text)

    def warn(self, text: str) -> None:
        print_status(f"Warning: {text}", "yellow")


def _show_bar(doing: str, total: int | None, unit: str, counts: deque[int], is_done: Event) -> None:
    """Draw the sum of `counts` until the work is done. With no terminal, print it now and then."""
    terminal = console(stderr=True)
    if is_done.wait(_QUICK):
        return
    from rich import progress

    number = progress.MofNCompleteColumn() if total else "{task.completed:,}"
    clock = [progress.TimeRemainingColumn(), "left"] if total else [progress.TimeElapsedColumn()]
    title, amount = progress.TextColumn("{task.description}", markup=False), [number, f"{unit},"]
    columns: list[Any] = [title, progress.BarColumn(), *(amount if unit else []), *clock]
    bar = progress.Progress(
        *columns, console=terminal, transient=True, auto_refresh=False, redirect_stdout=False
    )
    task = bar.add_task(escape_controls(doing), total=total)
    with bar if terminal.is_terminal else nullcontext():
        while True:
            # Rich leaves the first count out of its speed, and so a resumed run's old games.
            more = sum(counts.popleft() for _ in range(len(counts)))
            bar.update(task, advance=more, refresh=terminal.is_terminal)
            if not terminal.is_terminal:
                print_status(_describe(doing, bar.tasks[0], unit))
            if is_done.wait(_TICK if terminal.is_terminal else _SLOW_TICK):
                return


def _describe(doing: str, task: Any, unit: str) -> str:
    """Return the line that stands in for a bar."""
    if not unit:
        return f"{doing}..."
    total, left = f" of {task.total:,}" if task.total else "", task.time_remaining
    unit = unit.removesuffix("s") if task.completed == 1 and not task.total else unit
    rest = f", about {format_duration(max(1, left))} left" if left else " so far"
    return f"{doing}: {task.completed:,}{total} {unit}{rest}."
