"""How sure a score is. The games of a round share a deal, so the round is the unit."""

from math import dist, hypot, inf, sqrt
from statistics import NormalDist

from tourney.ratings.tally import Series

_Z95 = NormalDist().inv_cdf(0.975)
_FALSE_VERDICTS = 0.03  # for a whole table: well under the 5% promised, as z is approximate


class Score:
    """The share of opponents that a bot finished ahead of, a tie counting half."""

    def __init__(self, series: Series, rounds: int = 0) -> None:
        """Scores that are to be compared must be given the same number of `rounds`."""
        opponents = sum(series.opponents)
        self.rounds = len(series.opponents) - series.opponents.count(0)
        self.value = sum(series.halves) / (2 * opponents)
        rows = zip(series.halves, series.opponents, strict=True)
        errors = [(halves / 2 - self.value * met) / opponents for halves, met in rows]
        self.errors = (*errors, *[0.0] * (rounds - len(errors)))
        """What each round added to the error of `value`."""
        # A little doubt, so that a short run of equal scores is not taken for certainty.
        self.floor = 2 / (opponents * self.rounds)

    def margin(self, z: float) -> float:
        return _margin(hypot(*self.errors) ** 2 + self.floor, self.rounds, z)

    def interval(self) -> tuple[float, float]:
        margin = self.margin(_Z95)
        return max(0.0, self.value - margin), min(1.0, self.value + margin)

    def margin_against(self, other: "Score", z: float) -> float:
        """For the difference of two scores, round by round, so that shared luck cancels."""
        squares = dist(self.errors, other.errors) ** 2
        return _margin(squares + self.floor + other.floor, min(self.rounds, other.rounds), z)


def _margin(variance: float, rounds: int, z: float) -> float:
    """As in Wilson's interval, the spread is taken about the value being tested, not the estimate.

    That is honest over a handful of rounds, where a t-interval is not, and free over many.
    """
    return z * sqrt(variance * rounds / (rounds - z * z)) if rounds > z * z else inf


def clearly_below_half(score: float, rounds: int, tests: int) -> bool:
    """For one of several `tests`. It assumes the widest spread that a round's score can have."""
    z = NormalDist().inv_cdf(1 - _FALSE_VERDICTS / tests)
    return (0.5 - score) * 2 * sqrt(rounds) > z


def z_for_verdicts(bots: int) -> float:
    """Bonferroni's correction, for every pair of bots in both directions."""
    return NormalDist().inv_cdf(1 - _FALSE_VERDICTS / max(2, bots * (bots - 1)))


def more_rounds(lead: float, margin: float, rounds: int, z: float) -> int | None:
    """About how many more rounds would show a lead of this size, if it held."""
    if lead <= 1e-9 or margin == inf:
        return None
    more = max(1, round((rounds - z * z) * ((margin / lead) ** 2 - 1)))
    return round(more, 2 - len(str(more)))
