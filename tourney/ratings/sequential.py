"""A confidence sequence for a score between 0 and 1: valid however often it is looked at.

To test "the true score is at most m", bet a share of one's wealth on each round beating m. If that
were true no gambler would ever grow 40-fold, except with probability 1/40 (Ville's inequality). The
interval is every m that neither this gambler nor its mirror image has ruled out.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import exp, fsum, log, log1p
from statistics import fmean, pvariance
from typing import Literal

from tourney.ratings.intervals import block_spread_of_scores, wilson_margin

Verdict = Literal["better", "worse", "equal", "undecided"]

MIN_BLOCKS = 3  # fewer may all agree by luck, even if each process picks a style at random
_STAKES = (0.03, 0.06, 0.12, 0.25, 0.5, 0.9)  # wealth is split, as small edges need small bets
_WEALTH_TO_REJECT = 40  # 1/40 on each side is 5% in all


def sequential_interval(scores: Sequence[float], batch_rounds: int = 1) -> tuple[float, float]:
    """Return the 95% interval of the true score, from a score for each round so far.

    If the blocks of `batch_rounds` disagree, rounds count for less, down to one for each block.
    So they do while the blocks are few, since those may agree by luck.
    """
    spread = block_spread_of_scores(scores, batch_rounds)
    design_effect: float = min(batch_rounds, len(scores))
    if spread.degrees:
        seen, unseen = 1 + spread.excess() / spread.within, batch_rounds / spread.degrees**2
        design_effect = min(batch_rounds, max(seen, unseen))
    counts = {score: count / design_effect for score, count in Counter(scores).items()}
    mirrored = {1 - score: count for score, count in counts.items()}
    return _lower_bound(counts), 1 - _lower_bound(mirrored)


def choose_verdict(difference: tuple[float, float], margin: float) -> Verdict:
    """Return the verdict that the interval of one bot's lead over another gives."""
    low, high = difference
    if low > 0:
        return "better"
    if high < 0:
        return "worse"
    return "equal" if low >= -margin and high <= margin else "undecided"


def fixed_interval(scores: Sequence[float], batch_rounds: int = 1) -> tuple[float, float]:
    """Return a narrower 95% interval, which is valid only for a number of rounds set beforehand."""
    rounds, mean = len(scores), fmean(scores)
    floor = 1 / rounds  # a short run of equal scores must not be taken for certainty
    from_batches = block_spread_of_scores(scores, batch_rounds).excess()
    variance = (pvariance(scores) + floor) / rounds + from_batches
    margin = wilson_margin(variance, rounds, 1.96)
    return max(0.0, mean - margin), min(1.0, mean + margin)


def _lower_bound(scores: Mapping[float, float]) -> float:
    """Return the lowest mean that is not ruled out, given how often each score came."""
    low, high = 0.0, 1.0
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if _ruled_out(scores, middle) else (low, middle)
    return low


def _ruled_out(scores: Mapping[float, float], mean: float) -> bool:
    """Return whether betting on a true score above `mean` has won enough to reject it."""
    growths = [
        fsum(count * log1p(stake * (score / mean - 1)) for score, count in scores.items())
        for stake in _STAKES
    ]
    best = max(growths)
    wealth = best + log(fsum(exp(growth - best) for growth in growths) / len(_STAKES))
    return wealth >= log(_WEALTH_TO_REJECT)
