"""Finding what a table's order hides."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import comb, dist

from tourney.ratings.intervals import Score, clearly_below_half, student_z, z_for_verdicts
from tourney.ratings.standings import Remark, Standing, Standings
from tourney.ratings.tally import Tally
from tourney.ratings.verdicts import Verdicts
from tourney.runs.manifest import EntrantInfo

_ENOUGH_GAMES = 20  # in fewer, different bots may well make the same moves
_ENOUGH_ROUNDS = 5  # in fewer, a lead in points may be the same each time by chance
_NEAR = 0.15  # to a score of 0 or 1


def remarks_on(
    table: Standings, verdicts: Verdicts, entrants: Sequence[EntrantInfo]
) -> tuple[Remark, ...]:
    placed = table.sections()[0].lines
    contenders = [row for row in table.standings if row.bot not in table.against]
    on_ranks = (
        *_disagreements(contenders, verdicts),
        *(remark for line in placed if line.place == 1 for remark in _defeats(line.row, table)),
    )
    return (*(() if table.payoff_bounds else on_ranks), *_copies(table, verdicts.tally, entrants))


def later_remarks(table: Standings, verdicts: Verdicts) -> tuple[Remark, ...]:
    """Those that came with version 2 of the ratings."""
    remarks = [*_points_against_order(table, verdicts)]
    if verdicts.repeating and not table.repeats:
        remarks.append(Remark("tables-repeat", tuple(sorted(set().union(*verdicts.repeating)))))
    return (*remarks, *(() if table.payoff_bounds else unfit_benchmarks(table)))


def _points_against_order(table: Standings, verdicts: Verdicts) -> Iterator[Remark]:
    """For the highest bot that lower ones clearly outscore, in the game's own points."""
    own = verdicts.tally.own_scores
    placed = [line for line in table.sections()[0].lines if line.row.bot in own]
    means = {line.row.bot: Score(own[line.row.bot], table.rounds) for line in placed}
    z = z_for_verdicts(comb(len(verdicts.scores), 2))

    def clearly_more(one: Score, other: Score) -> bool:
        rounds, variance = min(one.rounds, other.rounds), dist(one.errors, other.errors) ** 2
        return rounds >= _ENOUGH_ROUNDS and student_z(one.value - other.value, variance, rounds) > z

    bots = list(means)
    for index, bot in enumerate(bots):
        if richer := [low for low in bots[index + 1 :] if clearly_more(means[low], means[bot])]:
            yield Remark("points-disagree", (bot, *richer))
            return


def unfit_benchmarks(table: Standings) -> tuple[Remark, ...]:
    """If most of a gauntlet's entries score near 0 or 1: the groups that it cannot tell apart."""
    entries = [line.row for line in table.sections()[0].lines] if table.against else []
    groups = (
        Remark("benchmark-too-strong", tuple(row.bot for row in entries if row.score <= _NEAR)),
        Remark("benchmark-too-weak", tuple(row.bot for row in entries if row.score >= 1 - _NEAR)),
    )
    if 2 * sum(len(group.bots) for group in groups) <= len(entries):
        return ()
    return tuple(group for group in groups if len(group.bots) > 1)


def _disagreements(rows: list[Standing], verdicts: Verdicts) -> Iterator[Remark]:
    for index, row in enumerate(rows):
        outscoring = [
            other.bot
            for other in rows[index + 1 :]
            if other.mu < row.mu and verdicts.is_ahead(other.bot, row.bot)
        ]
        if outscoring:
            yield Remark("orders-disagree", (row.bot, *outscoring))


def _defeats(winner: Standing, table: Standings) -> Iterator[Remark]:
    def is_clear(games: int, score: float) -> bool:
        rounds = min(table.rounds, games // table.sides)  # a table plays every rotation
        return not table.repeats and clearly_below_half(score, rounds, len(winner.head_to_head))

    victors = [bot for bot, met in winner.head_to_head.items() if is_clear(met.games, met.score)]
    if victors:
        yield Remark("winner-loses", (winner.bot, *victors))


def _copies(table: Standings, tally: Tally, entrants: Sequence[EntrantInfo]) -> Iterator[Remark]:
    """Copies weigh only where they are some of the opponents that others meet, and not all."""
    opponents = sorted(tally.games.keys() & table.against if table.against else tally.games)
    alike = defaultdict[object, set[str]](set)
    for entrant in entrants:
        if entrant.name in opponents:
            bot_class = entrant.entry.partition(":")[2]
            alike[entrant.hash, bot_class, repr(entrant.params)].add(entrant.name)
    for bot in opponents:
        if tally.games[bot] >= _ENOUGH_GAMES and tally.fingerprints[bot]:
            alike[tally.fingerprints[bot]].add(bot)
    groups: list[set[str]] = []
    for bots in alike.values():
        apart = [group for group in groups if group.isdisjoint(bots)]
        groups = [*apart, bots.union(*(group for group in groups if group & bots))]
    for names in sorted(map(sorted, groups)):
        if 1 < len(names) < len(opponents):
            yield Remark("copies", tuple(names))
