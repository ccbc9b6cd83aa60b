"""Checking a stored table against its games."""

from math import isclose
from typing import Any

import msgspec

from tourney.log.jsonl import MAX_BYTES, read_document
from tourney.log.manifest import METHODS, STANDINGS_FILE, stored_version
from tourney.log.reader import Run
from tourney.ratings.standings import Standing, Standings
from tourney.ratings.table import ROUNDING, compute_standings
from tourney.ratings.tally import Repeats, Tally
from tourney.text import join_words, shorten
from tourney.verify.report import Failure, Report

# These depend on the method of rating. All other keys are facts.
_JUDGEMENTS = {"interval", "payoff_interval", "ahead_of", "more_rounds", "rank_range", "remarks"}
_FIELDS = (*msgspec.structs.fields(Standings), *msgspec.structs.fields(Standing))
_LATER_KEYS = {field.name for field in _FIELDS if not field.required}
_BYTES_A_PAIR = 500  # each bot's row names every other bot


def check_table(run: Run, tally: Tally, report: Report) -> None:
    """Check the run's table against the tally of its games, if it has a final one."""
    if not (run.folder / STANDINGS_FILE).exists():
        report.skip("table", f"There is no {STANDINGS_FILE}.")
    elif run.unfinished and tally.total == run.manifest.schedule.games:
        report.unsure("table", "The run has all its games and a table, but is marked unfinished.")
    elif run.unfinished:
        report.skip("table", "The run is unfinished. `tourney standings` gives its table so far.")
    elif difference := _compare_table(run, tally, report):
        problem = f"{STANDINGS_FILE} does not follow from the run: {difference}."
        if not (report.other_release and tally.scoring.bounds):
            raise Failure("table", problem)
        report.unsure("table", f"The installed release may have other payoffs. {problem}")


def _compare_table(run: Run, tally: Tally, report: Report) -> str | None:
    """Describe the first false fact of the table, or verdict if today's method made the table."""
    limit = 2 * MAX_BYTES + _BYTES_A_PAIR * len(tally.games) ** 2
    stored = read_document(run.folder / STANDINGS_FILE, dict[str, Any], "a table", limit)
    rows = stored["standings"] if isinstance(stored.get("standings"), list) else []
    rows = [row if isinstance(row, dict) else {} for row in rows]
    is_current = stored_version(run.manifest, "ratings") == METHODS["ratings"]
    if not is_current and "repeats" not in stored:
        tally.repeats = Repeats()  # such a table rated every game, repeated or not
    table = compute_standings(run, tally, published={str(r.get("bot")): r.get("mu") for r in rows})
    due, unknown = msgspec.json.decode(msgspec.json.encode(table)), set[str]()
    parts = [*zip(rows, due["standings"], strict=False), (stored, due)]
    stored["standings"], due["standings"] = f"{len(rows)} rows", f"{len(table.standings)} rows"
    for number, (theirs, ours) in enumerate(parts, 1):
        unknown |= theirs.keys() - ours.keys()
        skipped = set() if is_current else _JUDGEMENTS | (_LATER_KEYS - theirs.keys())
        for key, value in ours.items():
            slack = ROUNDING if key == "sigma" else 1e-9
            if key not in skipped and not _is_alike(theirs.get(key, ...), value, slack):
                found = shorten(repr(theirs[key]), 80) if key in theirs else "missing"
                owner = "its" if ours is due else f"row {number}'s"
                return f"{owner} {key} is {found}, but should be {shorten(repr(value), 80)}"
    if keys := shorten(join_words(sorted(unknown)), 200):
        report.unsure("table", f"The table has unknown keys, which cannot be checked: {keys}.")
    earlier = "Its facts follow from the games. An earlier method made its intervals and verdicts,"
    report.passed("table", "" if is_current else f"{earlier} which were not checked.")
    return None


def _is_alike(stored: Any, due: Any, slack: float) -> bool:
    """Return whether two JSON values differ only as machines' maths libraries do."""
    if stored == due or type(stored) is not type(due):
        return bool(stored == due)
    if isinstance(due, dict):
        return stored.keys() == due.keys() and all(_is_alike(stored[k], due[k], slack) for k in due)
    if isinstance(due, list) and len(stored) == len(due):
        return all(_is_alike(one, other, slack) for one, other in zip(stored, due, strict=True))
    return isinstance(due, float) and isclose(stored, due, abs_tol=slack)
