"""Counting a ladder fairly, although some of its tables have played much more than others.

Each table is counted by itself, so that it can be dropped when one of its bots is replaced. The
tables are then added up with weights that make them count alike, as they do in a round robin.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from math import fsum
from typing import Any

from tourney.log.ladder import Ladder, Place, most_opponents
from tourney.log.reader import Run
from tourney.ratings.tally import Blocks, Repeats, Series, Tally

_GROUPS = 64  # rounds are pooled into so many groups, whose spread gives the intervals
_ROWS_A_RUN = 6  # and a run's into so many, to compare the spread within runs and between them
_COUNTS = ("meetings", "shares", "games", "wins", "faults", "microseconds", "moves")  # of a tally


class TableCounts:
    """The games between one set of versions. It is kept small, as 300 bots have 45,000 tables."""

    def __init__(self, repeats: Repeats) -> None:
        self.games, self.repeats = 0, repeats
        self.rounds: dict[Place, int] = {}
        self.counts: dict[tuple[str, Any], float] = defaultdict(int)
        self.groups: dict[int, int] = {}
        """The row of each group in `series`, which is by bot or, for a duel, by its two bots."""
        self.series: dict[tuple[str, ...], Series] = defaultdict(Series)
        self.by_run: dict[str, Series] = defaultdict(Series)
        """The same games with a block of rows for each run, as a run starts its own processes."""

    def add(self, place: Place, tally: Tally, is_sample: bool) -> None:
        """Take in the tally of the games that one run played at this table."""
        first_row = _ROWS_A_RUN * len(self.rounds)
        self.games, self.rounds[place] = self.games + tally.total, len(tally.rounds)
        for name in _COUNTS:
            for key, count in getattr(tally, name).items():
                self.counts[name, key] += count
        played = [*(((bot,), one) for bot, one in tally.series.items()), *tally.duels.items()]
        for (round, _), row in tally.rounds.items():
            # The luck of a sample of opponents is the same in each round, so its run is one group.
            group = (place.number if is_sample else 7 * place.number + round) % _GROUPS
            group_row = self.groups.setdefault(group, len(self.groups))
            run_row = first_row + row % _ROWS_A_RUN
            for bots, one in played:
                self.series[bots].add(group_row, one.points[row], one.opponents[row])
            for bot, one in tally.series.items():
                self.by_run[bot].add(run_row, one.points[row], one.opponents[row])

    def blocks(self) -> Blocks:
        """Return the rows of each run in `by_run`, with the oldest run first."""
        starts = {place: _ROWS_A_RUN * index for index, place in enumerate(self.rounds)}
        return [range(starts[place], starts[place] + _ROWS_A_RUN) for place in sorted(starts)]


class Tables(dict[frozenset[str], TableCounts]):
    """A ladder's games, by the names at the table."""

    def __init__(self) -> None:
        self.by_bot: dict[str, dict[frozenset[str], TableCounts]] = defaultdict(dict)

    def add_run(self, ladder: Ladder, place: Place, run: Run) -> None:
        """Count those games of a run that are between current versions."""
        settings, tallies = ladder.lineup.settings, dict[frozenset[str], Tally]()
        for record, evidence in ladder.games_in(place, run):
            if (bots := frozenset(record.seats)) not in tallies:
                tallies[bots] = Tally(settings.against)
                tallies[bots].repeats = self.get(bots, tallies[bots]).repeats  # of all its runs
            tallies[bots].add(record, evidence)
        opponents = 0 if settings.against else len(run.manifest.settings.against)
        for bots, tally in tallies.items():
            table = self.setdefault(bots, TableCounts(tally.repeats))
            table.add(place, tally, opponents == most_opponents(settings.contest.sides))
            for bot in bots:
                self.by_bot[bot][bots] = table

    def drop(self, bot: str) -> None:
        """Forget the tables at which `bot` sits."""
        for bots in self.by_bot.pop(bot, ()):
            del self[bots]
            for other in bots - {bot}:
                del self.by_bot[other][bots]


class LadderTally(Tally):
    """A ladder's tally. Scores and ratings are weighted, but games, wins and faults are not."""

    def __init__(self, ladder: Ladder, tables: Tables) -> None:
        settings = ladder.lineup.settings
        super().__init__(settings.against, batch_rounds=1)  # its rows are groups, not rounds
        self.game, self.players = settings.game, settings.players
        self.scoring = settings.contest.scoring
        self._weighted = defaultdict[tuple[str, str, int], float](float)
        # In an order of their own, so that no sum depends on which run ended first.
        self._tables = [tables[bots] for bots in sorted(tables, key=sorted)]
        for group in sorted({group for table in self._tables for group in table.groups}):
            self.rounds[group, ""] = len(self.rounds)
        # With the harmonic mean, a bot's weights add up to as many games as they are worth.
        worth = {
            bot: len(own) / fsum(1 / table.games for table in own.values())
            for bot, own in tables.by_bot.items()
            if own
        }
        for table in self._tables:
            self._add_table(table, worth)

    def _add_table(self, table: TableCounts, worth: Mapping[str, float]) -> None:
        """Add one table, so that it counts for each bot as `worth` games."""
        rows = [self.rounds[group, ""] for group in table.groups]
        for bots, series in table.series.items():
            total = self.series[bots[0]] if len(bots) == 1 else self.duels[bots[0], bots[1]]
            weight = min(worth[bot] for bot in bots) / table.games
            for row, points, opponents in zip(rows, series.points, series.opponents, strict=True):
                total.add(row, weight * points, weight * opponents)
        weight = min(worth[bot] for bot in table.by_run) / table.games
        for (name, key), count in table.counts.items():
            getattr(self, name)[key] += count
            if name == "meetings":
                self._weighted[key] += weight * count
        self.repeats.update(table.repeats)
        self.total += table.games

    def strata(self) -> dict[str, list[tuple[Series, Blocks]]]:
        """Split each bot's games by table, so that a run is compared with that table's others."""
        strata = defaultdict(list)
        for table in self._tables:
            for bot, series in table.by_run.items():
                strata[bot].append((series, table.blocks()))
        return strata

    def round_count(self) -> int:
        """Return the most rounds that any table has played."""
        return max((sum(table.rounds.values()) for table in self._tables), default=0)

    def rated_meetings(self) -> Mapping[tuple[str, str, int], float]:
        return self._weighted


def tally_ladder(ladder: Ladder, without: Collection[str]) -> Tally:
    """Count the games between a ladder's current versions, but for those of some bots."""
    tables = Tables()
    for place, run in ladder.runs():
        tables.add_run(ladder, place, run)
    for bot in without:
        tables.drop(bot)
    return LadderTally(ladder, tables)
