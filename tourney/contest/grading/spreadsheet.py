"""The standings as CSV: by themselves, or added to a course's own sheet."""

import re
from itertools import count

from tourney.contest.aliases import PRIVATE_REASON, Aliases
from tourney.contest.grading.gradebook import escape_formula
from tourney.contest.grading.results import BotResult, ClassResults, list_results
from tourney.contest.opening import find_contest
from tourney.contest.render import warn_of_open_cases
from tourney.contest.roster import Roster
from tourney.contest.sheets import as_text, csv_bytes
from tourney.contest.store import Store
from tourney.log.reader import Log
from tourney.ratings.standings import Standings
from tourney.ratings.tally import Tally

_COLUMNS = (
    "rank", "bot", "mu", "sigma", "games", "wins", "faults", "score", "interval_low",
    "interval_high", "ahead_of", "ms_per_move", "status", "reason", "rank_range", "rank_best",
    "rank_worst", "role", "place", "place_best", "place_worst", "sender_id", "sender", "late",
)  # fmt: skip
_ADDED_COLUMNS = ("bot", "status", "late", "score", "place", "reason", "place_best", "place_worst")


def standings_csv(log: Log, table: Standings, tally: Tally, aliases: Aliases) -> bytes:
    """Return the table with each bot's sender, or under aliases with no sender and no reason."""
    results = list(list_results(table, find_contest(log), log).values())
    if aliases:
        absent = [
            BotResult(aliases.name(result.bot), result.status, result.reason and PRIVATE_REASON)
            for result in results
            if result.status in ("not entered", "refused")
        ]
        absent.sort(key=lambda result: result.bot)
        table, tally = aliases.table(table), aliases.tally(tally)
        results = [*list_results(table, Store(), log).values(), *absent]
    columns = [*_COLUMNS, *_more_columns(table, "payoff", "payoff_low", "payoff_high")]
    rows = [_cells(result, table) for result in results]
    for result, cells in zip(results, rows, strict=True):
        if result.row and (seconds := tally.seconds_a_move(result.bot)) is not None:
            cells["ms_per_move"] = round(1000 * seconds, 3)
    return csv_bytes([columns, *(map(cells.get, columns) for cells in rows)])


def roster_csv(log: Log, table: Standings, roster: Roster, is_named: bool) -> bytes:
    """Return the roster's sheet with each person's result added, if the run is fit to grade."""
    results, sheet = ClassResults(log, table, roster), roster.sheet
    if not is_named:
        results.check_no_trial(log.as_tournament("standings"))
    warn_of_open_cases(results.attendance())
    columns = [*_ADDED_COLUMNS, *_more_columns(table, "payoff")]
    top, width = sheet.header or 0, max(map(len, sheet.rows[sheet.header :]))
    rows = [list(map(escape_formula, row)) for row in sheet.rows]
    mark = "," if sheet.delimiter != "," and sheet.has_decimal_commas else "."
    for number, row in enumerate(rows[top:], -1):
        cells = _cells(results.by_row[number], table) if number in roster.rows else {}
        row += [""] * (width - len(row))
        for column in columns:
            cell = cells.get(column) if number >= 0 else _new_label(column, sheet.labels)
            text = "" if cell is None else str(cell)
            row.append(text.replace(".", mark) if isinstance(cell, float) else text)
    return csv_bytes(rows, sheet.delimiter, sheet.states_delimiter)


def _more_columns(table: Standings, *for_payoffs: str) -> list[str]:
    return [*(for_payoffs if table.payoff_bounds else ()), *(f"against_{b}" for b in table.against)]


def _new_label(column: str, labels: list[str]) -> str:
    """Return a label that the sheet lacks. It may have `column`, as when it was graded before."""
    names = (f"{column} {number}" if number > 1 else column for number in count(1))
    return next(name for name in names if name.casefold() not in labels)


def _cells(result: BotResult, table: Standings) -> dict[str, object]:
    """Return all that a sheet may say of a result, by column."""
    cells = result.row | {"bot": as_text(result.bot), "status": result.status}
    cells["reason"] = as_text(result.reason)
    if row := next((row for row in table.standings if row.bot == result.bot), None):
        cells["ahead_of"] = as_text(" ".join(row.ahead_of))
        cells["rank_range"] = "{} to {}".format(*row.rank_range)  # 2-5 would become a date
        for bot in row.head_to_head.keys() & table.against:
            met = row.head_to_head[bot]
            cells[f"against_{bot}"] = met.score if met.payoff is None else met.payoff
    if sender := result.sender:
        is_number = re.fullmatch(r"[1-9]\d{0,14}", sender.id)
        cells["sender_id"] = sender.id if is_number else as_text(sender.id)
        cells["sender"] = as_text(sender.name)
        cells["late"] = {True: "yes", False: "no", None: ""}[result.lateness.is_late]
    return {key: round(cell, 6) if isinstance(cell, float) else cell for key, cell in cells.items()}
