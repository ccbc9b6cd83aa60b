"""Which bots the games can tell apart, and the places that each may therefore hold."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, permutations
from math import comb, dist, fsum, hypot, inf, sqrt
from typing import NamedTuple

from tourney.ratings.intervals import Score, batch_variances, block_spread, critical_z, student_z
from tourney.ratings.tally import Table, Tally

_BROKEN_BOTS = 2  # so few may have far worse rounds than the rest, and widen nobody else's margin
_MOST_ROUNDS = 2**31 - 1

Pair = tuple[str, str]


class Lead(NamedTuple):
    """How far one bot's score is above another's."""

    size: float
    variance: float
    """Taken round by round, so that the luck of a shared deal cancels."""
    scores: tuple[Score, ...]


class Verdicts:
    """Which leads are larger than luck can explain.

    Student's test can speak after a few rounds, but is fooled by a bot whose rare bad rounds have
    not come yet. So each lead allows for one round as bad as other bots of the field have had.
    """

    def __init__(self, tally: Tally) -> None:
        self.tally, self.rounds = tally, len(tally.rounds)
        self.all_repeat = tally.repeats.everywhere()
        self.repeating = tally.repeats.tables()
        self._repeating_at = defaultdict[str, list[Table]](list)
        for table in self.repeating:
            for bot in table:
                self._repeating_at[bot].append(table)
        self._blocks = tally.blocks()
        self._batch_variances = batch_variances(tally)
        self.scores = {bot: self._score(bot) for bot in tally.series}
        shortfalls = sorted((score.worst_shortfall for score in self.scores.values()), reverse=True)
        self._shortfall = max(shortfalls[_BROKEN_BOTS:], default=0.0)
        self._pairs = comb(len(self.scores), 2)
        self._ahead = self._clear_leads()

    def is_ahead(self, bot: str, other: str) -> bool:
        """Return whether the games show that `bot` is better than `other`."""
        return (bot, other) in self._ahead

    def more_rounds(self, bot: str, other: str) -> int | None:
        """Estimate how many more rounds would show that `bot` is ahead, if its lead held."""
        lead, z = self._lead(bot, other), critical_z(self._pairs - len(self._ahead))

        def is_enough(more: int) -> bool:
            return self._z_score(lead, 1 + more / self.rounds) > z

        more = bisect_left(range(_MOST_ROUNDS), True, lo=1, key=is_enough)
        return round(more, 2 - len(str(more))) if more < _MOST_ROUNDS else None

    def _score(self, bot: str, other: str | None = None) -> Score:
        """Return a bot's score against the whole field, or else against one `other`."""
        tally, from_batches = self.tally, self._batch_variances[bot]
        series, games = tally.series[bot], tally.games[bot]
        if other:
            series = tally.duels[bot, other]
            games = sum(tally.meetings[bot, other, halves] for halves in range(3))
            own = block_spread(series, self._blocks).excess(len(self.scores) - 1)
            from_batches = max(own, from_batches, self._batch_variances[other])
        # A table that repeats is one result, of variance 1/4. If all do, it is as after one round.
        tables = [table for table in self._repeating_at[bot] if other in (None, *table)]
        repeats = fsum((self.repeating[table] / games) ** 2 / 4 for table in tables)
        rounds, has_payoffs = 0 if other else self.rounds, tally.scoring.bounds is not None
        return Score(series, rounds, has_payoffs, inf if self.all_repeat else repeats, from_batches)

    def _lead(self, bot: str, other: str) -> Lead:
        """Return the lead of `bot` over `other`, which may be negative."""
        if (bot, other) in self.tally.duels:  # in a gauntlet, they met different opponents
            duel = self._score(bot, other)
            return Lead(duel.value - 0.5, hypot(*duel.errors) ** 2, (duel,))
        mine, theirs = self.scores[bot], self.scores[other]
        variance = dist(mine.errors, theirs.errors) ** 2
        return Lead(mine.value - theirs.value, variance, (mine, theirs))

    def _clear_leads(self) -> set[Pair]:
        """Return the pairs with a verdict, by Holm's method: each one lowers the next one's bar."""
        z_scores = {
            (bot, other): self._z_score(self._lead(bot, other))
            for (bot, mine), (other, theirs) in permutations(self.scores.items(), 2)
            if (bot, other) in self.tally.duels or mine.value > theirs.value
        }
        clear = set[Pair]()
        for pair in sorted(z_scores, key=z_scores.__getitem__, reverse=True):
            if z_scores[pair] <= critical_z(self._pairs - len(clear)):
                break
            clear.add(pair)
        return clear

    def _z_score(self, lead: Lead, growth: float = 1.0) -> float:
        """Return the z of `lead`, or what it would be after `growth` times as many rounds."""
        scores = lead.scores
        rounds = min(score.effective_rounds for score in scores)
        if rounds < 2:
            return 0.0
        floor = max(
            # As an interval's floor for rounds of two games, and half of it for rounds of many.
            sum(score.variance_floor / 2 + 2 / score.opponents**2 for score in scores),
            (self._shortfall / rounds) ** 2,
            sum(score.tail_variance for score in scores),
        )
        # One bot's good batch may be the other's bad one, so their deviations are added.
        from_batches = sum(sqrt(score.batch_variance) for score in scores) ** 2
        from_repeats = sum(score.repeat_variance for score in scores)
        variance = (lead.variance + from_batches) / growth + floor / growth**2 + from_repeats
        return student_z(lead.size, variance, rounds * growth)


def rank_ranges(ahead_of: Mapping[str, Iterable[str]]) -> dict[str, tuple[int, int]]:
    """Return each bot's best and worst possible place, given whom each is ahead of."""
    below = {bot: ahead_of.keys() & others for bot, others in ahead_of.items()}
    above = Counter(chain.from_iterable(below.values()))
    return {bot: (1 + above[bot], len(below) - len(below[bot])) for bot in below}


def assign_places(
    merit: Mapping[str, float], ahead_of: Mapping[str, Iterable[str]]
) -> dict[str, tuple[int, tuple[int, int]]]:
    """Return each bot's place by `merit`, which equals share, and the range of its true place."""
    ranges = rank_ranges(ahead_of)
    return {
        bot: (1 + sum(other > own for other in merit.values()), ranges[bot])
        for bot, own in merit.items()
    }
