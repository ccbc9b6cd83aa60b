"""A confidence sequence for a score between 0 and 1: valid however often it is looked at.

To test "the true score is at most m", bet a share of one's wealth on each round beating m. If that
were true no gambler would ever grow 40-fold, except with probability 1/40 (Ville's inequality). The
interval is every m that neither this gambler nor its mirror image has ruled out.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import exp, fsum, log, log1p, sqrt
from statistics import fmean, pvariance
from typing import Literal

from tourney.ratings.intervals import wilson_margin

Verdict = Literal["better", "worse", "equal", "undecided"]

_STAKES = (0.03, 0.06, 0.12, 0.25, 0.5, 0.9)  # wealth is split, as small edges need small bets
_RICH = 40  # 1/40 on each side is 5% in all


class ConfidenceSequence:
    def __init__(self, scores: Iterable[float] = ()) -> None:
        self.scores = Counter(scores)

    def add(self, score: float) -> None:
        self.scores[score] += 1

    def interval(self) -> tuple[float, float]:
        mirrored = {1 - score: count for score, count in self.scores.items()}
        return _lower_bound(self.scores), 1 - _lower_bound(mirrored)

    def verdict(self, margin: float) -> Verdict:
        low, high = self.interval()
        return verdict_on((low - 0.5, high - 0.5), margin)


def verdict_on(difference: tuple[float, float], margin: float) -> Verdict:
    """From the interval of one bot's lead over another."""
    low, high = difference
    if low > 0:
        return "better"
    if high < 0:
        return "worse"
    return "equal" if low >= -margin and high <= margin else "undecided"


def swing_of(scores: Counter[float]) -> float:
    """Twice the spread of single games' scores, which is 1 for even wins and losses.

    Payoffs may use little of their range, so a difference that matters is measured against this.
    """
    mean = fsum(score * count for score, count in scores.items()) / scores.total()
    squares = fsum((score - mean) ** 2 * count for score, count in scores.items())
    return 2 * sqrt(squares / scores.total())


def fixed_interval(scores: Sequence[float]) -> tuple[float, float]:
    """For rounds whose number was settled beforehand. It is narrower, but valid for one look."""
    rounds, mean = len(scores), fmean(scores)
    # A little doubt is added, so that a short run of equal scores is not taken for certainty.
    margin = wilson_margin((pvariance(scores) + 1 / rounds) / rounds, rounds, 1.96)
    return max(0.0, mean - margin), min(1.0, mean + margin)


def _lower_bound(scores: dict[float, int]) -> float:
    low, high = 0.0, 1.0
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if _ruled_out(scores, middle) else (low, middle)
    return low


def _ruled_out(scores: dict[float, int], mean: float) -> bool:
    growths = [
        fsum(count * log1p(stake * (score / mean - 1)) for score, count in scores.items())
        for stake in _STAKES
    ]
    best = max(growths)
    return best + log(fsum(exp(growth - best) for growth in growths) / len(_STAKES)) >= log(_RICH)
