"""Progress, on standard error."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tourney.text import duration
from tourney.ui.terminal.console import console, print_status

_PIPED_EVERY = 10  # seconds between lines, where there is no terminal to draw a bar on


@contextmanager
def progress_bar(total: int | None, doing: str) -> Iterator[Callable[[int], None]]:
    """Yields a function that any thread may call with a number of games done."""
    if not console(stderr=True).is_terminal:
        yield _Lines(total, doing).advance
        return
    from rich import progress

    bar = progress.Progress(
        progress.TextColumn(doing),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("games,"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    task, begun = bar.add_task("", total=total), threading.Event()

    def advance(games: int) -> None:
        if begun.is_set():
            bar.advance(task, games)
        else:  # the games of a resumed run must not count towards its speed
            begun.set()
            bar.reset(task, completed=games)

    with bar:
        yield advance


class _Lines:
    def __init__(self, total: int | None, doing: str) -> None:
        self.total, self.doing = total, doing
        self.done = self.first = 0
        self.began = self.told = time.monotonic()
        self.lock = threading.Lock()

    def advance(self, games: int) -> None:
        with self.lock:
            self.first = self.first or games or 1
            self.done += games
            now = time.monotonic()
            if now > self.told + _PIPED_EVERY and self.total and self.done > self.first:
                left = (self.total - self.done) * (now - self.began) / (self.done - self.first)
                print_status(
                    f"{self.doing}: {self.done:,} of {self.total:,} games,"
                    f" about {duration(max(1, round(left)))} left."
                )
                self.told = now
