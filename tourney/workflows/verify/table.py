"""Holding a stored table to its games. A key that came after the run is not asked of it."""

from math import isclose
from typing import Any

import msgspec

from tourney.ratings.table import standings_of
from tourney.ratings.tally import Tally
from tourney.replay.moves import Discrepancy
from tourney.runs.log import Run
from tourney.runs.manifest import MANIFEST, STANDINGS_FILE
from tourney.runs.parsing import MAX_CHARACTERS, read_document
from tourney.text import listed, shortened
from tourney.workflows.verify.audit import Audit

# What release 1.0.0 wrote, at the top and in a row, and what came with the plan.
_FIRST_KEYS = {
    "game", "players", "rounds", "games", "partial", "digest", "without", "left_out",
    "wins_by_seat", "standings", "bot", "rank", "mu", "sigma", "wins", "faults", "score",
    "interval", "ahead_of", "more_rounds", "faults_by_kind", "head_to_head",
}  # fmt: skip
_KEYS_WITH_A_PLAN = {"plan", "seal", "disqualified"}
_CHARACTERS_A_PAIR = 500  # each bot's row names every other bot


def check_table(log: Run, tally: Tally, audit: Audit) -> None:
    path = log.path / STANDINGS_FILE
    if not path.exists():
        audit.not_proved.append(f"that any published table is right: there is no {STANDINGS_FILE}")
        return
    limit = 2 * MAX_CHARACTERS + _CHARACTERS_A_PAIR * len(tally.games) ** 2
    stored = read_document(path, dict[str, Any], "a table of standings", limit)
    rows = stored.get("standings")
    rows = [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    table = standings_of(log, tally, published={str(row.get("bot")): row.get("mu") for row in rows})
    for place, (row, right) in enumerate(zip(rows, table.standings, strict=False), 1):
        if row.get("bot", right.bot) != right.bot:
            raise Discrepancy(
                f"{STANDINGS_FILE} does not follow from the games: row {place} should be"
                f" {right.bot}, but is {shortened(str(row['bot']), 80)}"
            )
    due = msgspec.json.decode(msgspec.json.encode(table))
    needed = _FIRST_KEYS | (_KEYS_WITH_A_PLAN if log.manifest.plan else set())
    unknown = set()
    for theirs, ours in [(stored, due), *zip(rows, due["standings"], strict=False)]:
        for key in ours.keys() - theirs.keys():
            if key in needed:
                raise Discrepancy(f"{STANDINGS_FILE} lacks the key {key}")
            del ours[key]
        for key in theirs.keys() - ours.keys():
            unknown.add(shortened(key, 40))
            del theirs[key]
    seals = stored.pop("seal", None), due.pop("seal", None)
    if difference := _difference(stored, due, ""):
        raise Discrepancy(f"{STANDINGS_FILE} does not follow from the games: {difference}")
    if seals[0] != seals[1]:
        raise Discrepancy(
            f"The run was edited after it was sealed. {STANDINGS_FILE} has the seal"
            f" {shortened(str(seals[0]), 80)}, but {MANIFEST} and the games give {seals[1]}"
        )
    if unknown:
        audit.doubt(
            f"{STANDINGS_FILE} holds what this tourney does not know, and so cannot check:"
            f" {listed(sorted(unknown)[:10])}."
        )
    audit.proved.append("the standings follow from the games")


def _difference(stored: Any, due: Any, place: str) -> str | None:
    if isinstance(stored, dict) and isinstance(due, dict) and stored.keys() == due.keys():
        parts = [
            (stored[key], due[key], f"{due['bot']}'s {key}" if "bot" in due else f"{place} {key}")
            for key in due
        ]
    elif isinstance(stored, list) and isinstance(due, list) and len(stored) == len(due):
        parts = [(one, other, place) for one, other in zip(stored, due, strict=True)]
    elif stored == due or _rounds_alike(stored, due, place):
        return None
    else:
        return (
            f"{place.strip() or 'it'} is {shortened(repr(stored), 80)},"
            f" but should be {shortened(repr(due), 80)}"
        )
    return next(filter(None, (_difference(*part) for part in parts)), None)


def _rounds_alike(stored: Any, due: Any, place: str) -> bool:
    """The last digit of a rating may differ between machines' maths libraries."""
    slack = 0.0015 if place.endswith("'s sigma") else 1e-9
    return type(stored) is float and type(due) is float and isclose(stored, due, abs_tol=slack)
