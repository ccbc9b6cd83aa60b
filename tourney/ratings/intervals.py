"""A score and its uncertainty. The games of a round share a deal, so the round is the unit."""

from collections.abc import Iterable, Sequence
from math import fsum, hypot, inf, log, log1p, sqrt
from statistics import NormalDist, fmean, median
from typing import NamedTuple

from tourney.ratings.tally import Blocks, Series, Tally

_MIN_LEAD = 1e-9  # a smaller lead is only rounding
_Z95 = NormalDist().inv_cdf(0.975)
_FALSE_VERDICTS = 0.03  # for a whole table: well under the 5% promised, as z is approximate


class Score:
    """A bot's mean points from an opponent in a game, which lie between 0 and 1.

    Scores that are to be compared must be given the same number of `rounds`.
    """

    def __init__(
        self,
        series: Series,
        rounds: int = 0,
        has_payoffs: bool = False,
        repeat_variance: float = 0.0,
        batch_variance: float = 0.0,
    ) -> None:
        self.repeat_variance = repeat_variance
        """From games that merely repeat, so more rounds do not reduce it."""
        self.batch_variance = batch_variance
        """From processes that play differently from one another."""
        self.opponents = opponents = sum(series.opponents)
        self.rounds = len(series.opponents) - series.opponents.count(0)
        self.effective_rounds = opponents**2 / sum(met * met for met in series.opponents)
        """How many rounds of one size would say as much as its own, if those differ in size."""
        self.value = fsum(series.points) / opponents
        rows = zip(series.points, series.opponents, strict=True)
        errors = [(points - self.value * met) / opponents for points, met in rows]
        self.errors = (*errors, *[0.0] * (rounds - len(errors)))
        """What each round added to the error of `value`."""
        self.worst_shortfall = -min(errors) * self.effective_rounds
        """How far its worst round fell short of `value`."""
        # A short run of equal scores must not be taken for certainty.
        self.variance_floor = 2 / (opponents * self.rounds)
        # A rare deal may pay the least or the most at every table, and may not have come yet.
        furthest = max(self.value, 1 - self.value)
        self.tail_variance = 2 * (furthest / self.effective_rounds) ** 2 if has_payoffs else 0.0

    def interval(self, growth: float = 1.0) -> tuple[float, float]:
        """Return the true score's 95% interval, or what `growth` times the rounds would leave."""
        floor = max(self.variance_floor, self.tail_variance)
        variance = hypot(*self.errors) ** 2 / growth + floor / growth**2
        variance += self.repeat_variance + self.batch_variance / growth
        margin = wilson_margin(variance, self.rounds * growth, _Z95)
        return max(0.0, self.value - margin), min(1.0, self.value + margin)


def wilson_margin(variance: float, rounds: float, z: float) -> float:
    """Return an interval's half-width, with the spread taken about the value being tested.

    Like Wilson's, it assumes nothing of how rounds vary, so it needs more than z squared of them.
    """
    return z * sqrt(variance * rounds / (rounds - z * z)) if rounds > z * z else inf


def student_z(lead: float, variance: float, rounds: float) -> float:
    """Return the z that is as unlikely as `lead` by Student's t, in a closed form that errs low."""
    if lead <= _MIN_LEAD or rounds < 2:
        return 0.0
    return sqrt((rounds - 1.5) * log1p(lead**2 / (variance * rounds))) if variance else inf


def critical_z(pairs: int) -> float:
    """Return the z that a verdict needs among so many pairs, by Bonferroni's correction."""
    return NormalDist().inv_cdf(1 - _FALSE_VERDICTS / (2 * max(1, pairs)))


# How far a chi-squared statistic may pass its degrees of freedom and be put down to luck. Less
# would catch smaller differences, but would cost ordinary bots more of their verdicts.
_CHI_SQUARED_SLACK = 3


class Spread(NamedTuple):
    """Two estimates of the variance of a mean, which agree if its rounds are independent."""

    between: float = 0.0
    within: float = 0.0
    degrees: int = 0
    """The degrees of freedom of `between`."""
    imbalance: float = 1.0
    """How many times too small their difference is, where the blocks are of unequal size."""

    def excess(self, tests: int = 1, strict: bool = False) -> float:
        """Return the variance that the blocks add, or 0 if luck explains their differences.

        More is put down to luck among many `tests`, or if `strict`. Few blocks measure the
        variance poorly, so it is then enlarged.
        """
        slack = _CHI_SQUARED_SLACK + 2 * log(tests) + (2 * sqrt(self.degrees) if strict else 0)
        if (self.between - self.within) * self.degrees <= slack * self.within:
            return 0.0
        return (self.between - self.within) * self.imbalance * (1 + 3 / self.degrees)


def block_spread(series: Series, blocks: Blocks) -> Spread:
    """Return the spread of `series` between and within `blocks`."""
    rounds = dict(enumerate(zip(series.points, series.opponents, strict=True)))
    total = fsum(series.opponents)
    played = [[rounds[row] for row in rows if rounds.get(row, (0, 0))[1]] for rows in blocks]
    played = [block for block in played if block]
    degrees, within_degrees = len(played) - 1, sum(map(len, played)) - len(played)
    if degrees < 1 or within_degrees < 1:
        return Spread()
    mean, between, within, squared_sizes = fsum(series.points) / total, 0.0, 0.0, 0.0
    for block in played:
        points, size = map(fsum, zip(*block, strict=True))
        between += size * (points / size - mean) ** 2
        within += fsum(met * (won / met - points / size) ** 2 for won, met in block)
        squared_sizes += size**2
    return Spread(
        between / degrees / total,
        within / within_degrees / total + 1e-12,  # so that rounding is never taken for a difference
        degrees,
        degrees * squared_sizes / (total**2 - squared_sizes),
    )


def block_spread_of_scores(scores: Sequence[float], batch_rounds: int) -> Spread:
    """Return the spread of a score for each round, in blocks of `batch_rounds`."""
    series, rows = Series(), range(len(scores))
    for row, score in enumerate(scores):
        series.add(row, score)
    return block_spread(series, [rows[row : row + batch_rounds] for row in rows[::batch_rounds]])


def batch_variances(tally: Tally) -> dict[str, float]:
    """Return the variance that differences between its batches add to each bot's score.

    It is the largest of three estimates. A bot's whole rounds show the smallest differences, as
    the luck of the deal cancels in them. Its sides show differences that offset each other.
    The field's median covers a bot whose own batches happen to agree, where most bots' do not.
    """
    blocks, tests = tally.blocks(), max(1, len(tally.series) - 1)
    whole = {bot: block_spread(series, blocks) for bot, series in tally.series.items()}
    sides = {
        bot: _combine([block_spread(*part) for part in parts])
        for bot, parts in tally.strata().items()
    }
    # All bots' sides share the luck of the deal, which would pass for a trait of the field. They
    # are used only where whole rounds have no blocks, as on a ladder.
    own = whole if any(spread.degrees for spread in whole.values()) else sides
    field = _field_spread(own.values()).excess(strict=True)
    return {
        bot: max(
            whole[bot].excess(tests),
            sides[bot].excess(tests, strict=True),
            field * own[bot].within * own[bot].imbalance,
        )
        for bot in sides
    }


def _combine(parts: Sequence[Spread]) -> Spread:
    """Return the spread of the mean of `parts`, which weigh alike."""
    return Spread(
        fsum(part.between for part in parts) / len(parts) ** 2,
        fsum(part.within for part in parts) / len(parts) ** 2,
        sum(part.degrees for part in parts),
        fmean(part.imbalance for part in parts),
    )


def _field_spread(spreads: Iterable[Spread]) -> Spread:
    """Return the median bot's spread, in units of its own `within`."""
    known = [spread for spread in spreads if spread.degrees]
    if len(known) < 3:
        return Spread()
    # Each ratio is divided by the median that luck alone would give it (Wilson and Hilferty).
    ratio = median(one.between / one.within / (1 - 2 / 9 / one.degrees) ** 3 for one in known)
    return Spread(ratio, 1.0, sum(one.degrees for one in known) // 3)
