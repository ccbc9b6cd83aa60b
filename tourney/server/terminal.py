"""What `serve` prints."""

import time
from contextlib import suppress
from datetime import datetime

from tourney.contest.deadlines import Deadlines, format_time
from tourney.contest.receipts import Receipt
from tourney.contest.render import describe_receipt
from tourney.display.console import print_result
from tourney.display.reporter import TerminalReporter
from tourney.progress import warn
from tourney.server.times import countdown
from tourney.settings.workspace import LINKS
from tourney.text import pluralize

_CANNOT_PRINT = OSError, SystemExit  # on a full disk or a closed pipe, where rich exits


class Terminal:
    """Tells the organiser what happens. The site goes on even if nothing can be printed."""

    def __init__(self) -> None:
        self._last_warning, self._is_closed = ("", 0.0), False

    def show_upload(self, receipt: Receipt) -> None:
        line = f"{datetime.now():%H:%M:%S} {receipt.status:<10} {receipt.sender.name}"
        style = "red" if receipt.status == "refused" else ""
        with suppress(*_CANNOT_PRINT):
            print_result(f"{line}: {describe_receipt(receipt)}", style)

    def warn(self, text: str) -> None:
        """Print a warning, but not twice in a minute, as every open page may run into it."""
        last, when = self._last_warning
        if not self._is_closed and (text != last or time.monotonic() > when + 60):
            self._last_warning = text, time.monotonic()
            with suppress(*_CANNOT_PRINT):
                TerminalReporter().warn(text)  # a request's thread has no reporter

    def close(self, waiting: int) -> None:
        """Say what is left undone, and no more of the work that stopping cuts short."""
        if waiting:
            self.warn(f"Uploads not yet checked: {waiting}. `tourney serve` checks them.")
        self._is_closed = True


def show_opening(address: str, code: str, links: int, deadlines: Deadlines, final: str) -> None:
    """Print where the site is, and on what terms. `final` is the run that is published, if any."""
    print_result(f"The leaderboard is at {address}", "bold")
    if code:
        print_result(f"Teams join there with the code {code}", "bold")
    else:
        print_result(f"{LINKS} has {pluralize(links, 'link')}. Send each sender only their own.")
    due, closes = deadlines.due or 0, deadlines.closes
    if final:
        print_result(f"It shows {final} as the final result, and takes no more uploads.")
    elif closes and closes < time.time():
        warn(f"The deadline, {format_time(due)}, has passed, so uploads are refused.")
    elif closes:
        late = f" Those after {format_time(due)} are marked as late." if closes > due else ""
        left = countdown(closes - time.time())
        print_result(f"Uploads close at {format_time(closes)}, in {left}.{late}")
