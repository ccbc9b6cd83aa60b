"""The standings as CSV."""

import csv
import io
import re

from tourney.ratings.table import Standings
from tourney.ratings.tally import Tally
from tourney.ui.terminal.console import safe

COLUMNS = (
    "rank", "bot", "mu", "sigma", "games", "wins", "faults", "score", "interval_low",
    "interval_high", "ahead_of", "ms_per_move", "status", "reason",
)  # fmt: skip

# What a spreadsheet would take for a formula, or turn into a number or a date.
_NOT_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\d\s.,:/%eE+-]+$")


def as_text(text: str) -> str:
    text = safe(text)
    return f"'{text}" if _NOT_TEXT.match(text) and not text.isalpha() else text


def as_csv(table: Standings, tally: Tally) -> bytes:
    file = io.StringIO()
    writer = csv.DictWriter(file, COLUMNS)
    writer.writeheader()
    for row in table.standings:
        seconds = tally.seconds_a_move(row.bot)
        writer.writerow(
            {
                name: getattr(row, name)
                for name in ("rank", "mu", "sigma", "games", "wins", "faults")
            }
            | {
                "bot": as_text(row.bot),
                "score": round(row.score, 6),
                "interval_low": round(row.interval[0], 6),
                "interval_high": round(row.interval[1], 6),
                "ahead_of": as_text(" ".join(row.ahead_of)),
                "ms_per_move": "" if seconds is None else round(1000 * seconds, 3),
                "status": "partial" if table.partial else "rated",
            }
        )
    for entry in table.left_out:
        writer.writerow(
            {"bot": as_text(entry.bot), "status": "left out", "reason": as_text(entry.reason)}
        )
    for name in table.without:
        writer.writerow({"bot": as_text(name), "status": "disqualified"})
    text = file.getvalue()
    # Excel needs the mark to see UTF-8.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
