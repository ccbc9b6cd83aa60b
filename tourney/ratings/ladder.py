"""Counting a ladder fairly, although some of its tables have played much more than others.

Each table is counted by itself, so that it can be dropped when one of its bots is replaced. The
tables are then added up with weights that make them count alike, as they do in a round robin.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from math import fsum

from msgspec.structs import replace

from tourney.log.ladder import Ladder, Place, most_opponents
from tourney.log.reader import Run
from tourney.ratings.tally import Blocks, Series, Tally

_GROUPS = 64  # rounds are pooled into so many groups, whose spread gives the intervals
_ROWS_A_RUN = 6  # and a run's into so many, to compare the spread within runs and between them


@dataclass
class Table:
    """The games between one set of versions."""

    tally: Tally
    rounds: Counter[Place] = field(default_factory=Counter)
    by_run: Tally = field(default_factory=lambda: Tally(batch_rounds=_ROWS_A_RUN))
    """The same games, with a block for each run, as a run starts its own processes."""


class Tables(dict[frozenset[str], Table]):
    """A ladder's games, by the names at the table."""

    def add_run(self, ladder: Ladder, place: Place, run: Run) -> set[frozenset[str]]:
        """Count those games of a run that are between current versions, and return their tables."""
        settings, counted = ladder.lineup.settings, set()
        opponents = 0 if settings.against else len(run.manifest.settings.against)
        # The luck of a sample of opponents is the same in every round, so such a run is one unit.
        is_sample = opponents == most_opponents(settings.contest.sides)
        for record, evidence in ladder.games_in(place, run):
            counted.add(bots := frozenset(record.seats))
            if bots not in self:
                self[bots] = Table(Tally(settings.against))
            group = (place.number if is_sample else 7 * place.number + record.round) % _GROUPS
            self[bots].tally.add(replace(record, round=group, deal=""), evidence)
            row = _ROWS_A_RUN * place.number + record.round % _ROWS_A_RUN + 1
            self[bots].by_run.add(replace(record, round=row, deal="", moves=()))
            self[bots].rounds[place] = record.round
        return counted


class LadderTally(Tally):
    """A ladder's tally. Scores and ratings are weighted, but games, wins and faults are not."""

    def __init__(self, ladder: Ladder, tables: Mapping[frozenset[str], Table]) -> None:
        settings = ladder.lineup.settings
        super().__init__(settings.against, batch_rounds=1)  # its rows are groups, not rounds
        self.game, self.players = settings.game, settings.players
        self.scoring = settings.contest.scoring
        self._rounds = max((table.rounds.total() for table in tables.values()), default=0)
        self._weighted = defaultdict[tuple[str, str, int], float](float)
        self._by_run = [table.by_run for table in tables.values()]
        # In an order of their own, so that no sum depends on which run ended first.
        tallies = [tables[bots].tally for bots in sorted(tables, key=sorted)]
        for key in sorted({key for tally in tallies for key in tally.rounds}):
            self.rounds[key] = len(self.rounds)
        sizes = defaultdict[str, list[int]](list)
        for tally in tallies:
            for bot in tally.games:
                sizes[bot].append(tally.total)
        # With the harmonic mean, a bot's weights add up to as many games as they are worth.
        worth = {bot: len(games) / fsum(1 / n for n in games) for bot, games in sizes.items()}
        for tally in tallies:
            self._add_table(tally, worth)

    def _add_table(self, table: Tally, worth: Mapping[str, float]) -> None:
        """Add one table, so that it counts for each bot as `worth` games."""
        rows = [self.rounds[key] for key in table.rounds]
        for bot, series in table.series.items():
            _add_series(self.series[bot], series, rows, worth[bot] / table.total)
        for pair, series in table.duels.items():
            weight = min(worth[bot] for bot in pair) / table.total
            _add_series(self.duels[pair], series, rows, weight)
        weight = min(worth[bot] for bot in table.games) / table.total
        for kind, count in table.meetings.items():
            self._weighted[kind] += weight * count
        for pair, share in table.shares.items():
            self.shares[pair] += share
        for name in ("meetings", "games", "wins", "faults", "microseconds", "moves"):
            getattr(self, name).update(getattr(table, name))
        self.repeats.update(table.repeats)
        self.total += table.total

    def strata(self) -> dict[str, list[tuple[Series, Blocks]]]:
        """Split each bot's games by table, so that a run is compared with that table's others."""
        strata = defaultdict(list)
        for tally in self._by_run:
            for bot, series in tally.series.items():
                strata[bot].append((series, tally.blocks()))
        return strata

    def round_count(self) -> int:
        """Return the most rounds that any table has played."""
        return self._rounds

    def rated_meetings(self) -> Mapping[tuple[str, str, int], float]:
        return self._weighted


def _add_series(total: Series, series: Series, rows: list[int], weight: float) -> None:
    for row, points, opponents in zip(rows, series.points, series.opponents, strict=False):
        total.add(row, weight * points, weight * opponents)


def tally_ladder(ladder: Ladder, without: Collection[str]) -> Tally:
    """Count the games between a ladder's current versions, but for those of some bots."""
    tables = Tables()
    for place, run in ladder.runs():
        tables.add_run(ladder, place, run)
    return LadderTally(ladder, {bots: tables[bots] for bots in tables if bots.isdisjoint(without)})
