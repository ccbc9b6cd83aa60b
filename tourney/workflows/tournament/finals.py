"""Who is among the best of a run. `run --from --top` and `verify` share this."""

from collections.abc import Collection

from tourney.ratings.standings import Standing
from tourney.ratings.table import standings
from tourney.runs.log import Log


def best_first(log: Log, without: Collection[str]) -> list[Standing]:
    """In a gauntlet only the entries count, and they are graded by score."""
    against = log.manifest.settings.against if log.manifest else ()
    rows = standings(log, [name for name in without if name in log.names]).standings
    entries = [row for row in rows if row.bot not in against]
    return sorted(entries, key=lambda row: -row.score) if against else entries


def gatecrashers(ranked: list[Standing], top: int, entries: Collection[str]) -> list[str]:
    """Those who did not qualify and play all the same."""
    return [row.bot for row in ranked[top:] if row.bot in entries]
