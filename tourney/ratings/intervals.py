"""How sure a score is. The games of a round share a deal, so the round is the unit."""

from math import fsum, hypot, inf, log1p, sqrt
from statistics import NormalDist

from tourney.ratings.tally import Series

LEVEL = 1e-9  # a smaller lead is only rounding
_Z95 = NormalDist().inv_cdf(0.975)
_FALSE_VERDICTS = 0.03  # for a whole table: well under the 5% promised, as z is approximate


class Score:
    """A bot's mean points from an opponent in a game, which lie between 0 and 1."""

    def __init__(
        self, series: Series, rounds: int = 0, of_payoffs: bool = False, repeated: float = 0.0
    ) -> None:
        """Scores that are to be compared must be given the same number of `rounds`.

        `repeated` is the variance that comes from games which merely repeat, and so never shrinks.
        """
        self.repeated = repeated
        self.opponents = opponents = sum(series.opponents)
        self.rounds = len(series.opponents) - series.opponents.count(0)
        self.full_rounds = opponents**2 / sum(met * met for met in series.opponents)
        """How many rounds of one size would say as much as its own, if those differ in size."""
        self.value = fsum(series.points) / opponents
        rows = zip(series.points, series.opponents, strict=True)
        errors = [(points - self.value * met) / opponents for points, met in rows]
        self.errors = (*errors, *[0.0] * (rounds - len(errors)))
        """What each round added to the error of `value`."""
        self.slump = -min(errors) * self.full_rounds
        """How far its worst round fell short of `value`."""
        # A little doubt, so that a short run of equal scores is not taken for certainty.
        self.doubt = 2 / (opponents * self.rounds)
        # A rare deal may pay the least or the most at every table, and may not have come yet.
        furthest = max(self.value, 1 - self.value)
        self.jackpot = 2 * (furthest / self.full_rounds) ** 2 if of_payoffs else 0.0

    def interval(self) -> tuple[float, float]:
        variance = hypot(*self.errors) ** 2 + max(self.doubt, self.jackpot) + self.repeated
        margin = wilson_margin(variance, self.rounds, _Z95)
        return max(0.0, self.value - margin), min(1.0, self.value + margin)


def wilson_margin(variance: float, rounds: float, z: float) -> float:
    """As in Wilson's interval, the spread is taken about the value being tested, not the estimate.

    It assumes nothing of how rounds vary, and so can say nothing until they pass z squared.
    """
    return z * sqrt(variance * rounds / (rounds - z * z)) if rounds > z * z else inf


def student_z(lead: float, variance: float, rounds: float) -> float:
    """The z that is as unlikely as this lead by Student's t, in a closed form that errs low."""
    if lead <= LEVEL or rounds < 2:
        return 0.0
    return sqrt((rounds - 1.5) * log1p(lead**2 / (variance * rounds))) if variance else inf


def clearly_below_half(score: float, rounds: int, tests: int) -> bool:
    """For one of several `tests`. It assumes the widest spread that a round's score can have."""
    z = NormalDist().inv_cdf(1 - _FALSE_VERDICTS / tests)
    return (0.5 - score) * 2 * sqrt(rounds) > z


def z_for_verdicts(pairs: int) -> float:
    """Bonferroni's correction, for so many pairs of bots in both directions."""
    return NormalDist().inv_cdf(1 - _FALSE_VERDICTS / (2 * max(1, pairs)))
