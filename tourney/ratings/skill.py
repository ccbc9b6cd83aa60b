"""TrueSkill, fitted to all results at once by expectation propagation.

Each kind of result (this bot beat that one, or drew with it) sends each of its two bots a Gaussian
message. A bot's rating is the prior times every message to the power of its count. A Gaussian is
kept as its precision and its precision times its mean, since a product is then a sum.

The update is that of `trueskill.rate` for two players, written out for speed.
Stored tables depend on the damping, the centring and the rule for stopping.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from math import erfc, exp, fsum, pi, sqrt
from typing import NamedTuple

from trueskill import BETA, MU, SIGMA, calc_draw_margin

from tourney.progress import Advance, ignore

MAX_PASSES = 60  # a bot that never wins or never loses drifts for ever
_SETTLED = 2e-4  # the fit ends when no rating moves by this much in a pass
_AT_REST = 1e-4  # a result is not worked out again while both its bots move by less
_MANY_OPPONENTS = 30
_FAST_DECAY = 0.62  # a pass's moves as a share of the last one's, in a fit that is settling well
_NOISE = 2 * BETA**2  # the variance of the difference between two performances
_ROOT_HALF, _ROOT_TWO_OVER_PI = sqrt(0.5), sqrt(2 / pi)

MeetingCounts = Mapping[tuple[str, str, int], float]


class Skill(NamedTuple):
    """A rating and its standard deviation."""

    mu: float
    sigma: float


@dataclass(slots=True)
class _Outcome:
    """All the games in which `first` beat `second`, or drew with it, and its two messages."""

    first: int
    second: int
    drawn: bool
    count: float
    share: float  # how much of one message to take out of a rating before it is worked out again
    messages: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    step: float = 0.5  # how much of the way its messages move in a pass


class _Beliefs:
    """The bots' ratings, by their numbers."""

    def __init__(self, bots: int) -> None:
        self.precisions = [SIGMA**-2] * bots
        self.weighted = [MU * SIGMA**-2] * bots
        self.offset = 0.0  # of the scale that the messages are on

    def skills(self) -> list[Skill]:
        """Return each bot's rating as it stands."""
        pairs = zip(self.precisions, self.weighted, strict=True)
        return [Skill(weighted / precision, precision**-0.5) for precision, weighted in pairs]

    def centre(self) -> None:
        """Fix the field's mean, of which results say nothing, so that it does not settle slowly.

        Moving the prior to the mean does the same as moving every message the other way.
        """
        offset = fsum(skill.mu for skill in self.skills()) / len(self.weighted) - MU
        pull = (offset - self.offset) * SIGMA**-2
        self.weighted = [weighted + pull for weighted in self.weighted]
        self.offset = offset

    def update(self, results: list[_Outcome], draw_margin: float) -> None:
        """Move each message towards what its result says, given all the other results."""
        old_precisions, old_weighted = self.precisions[:], self.weighted[:]
        precisions, weighted = self.precisions, self.weighted
        for result in results:
            a, b, share, step = result.first, result.second, result.share, result.step
            a_precision, a_weighted, b_precision, b_weighted = result.messages
            a_variance = 1.0 / (old_precisions[a] - share * a_precision)
            b_variance = 1.0 / (old_precisions[b] - share * b_precision)
            a_mean = (old_weighted[a] - share * a_weighted) * a_variance
            b_mean = (old_weighted[b] - share * b_weighted) * b_variance
            variance = _NOISE + a_variance + b_variance
            spread = sqrt(variance)
            correction = _draw if result.drawn else _win
            try:
                v, w = correction((a_mean - b_mean) / spread, draw_margin / spread)
            except ZeroDivisionError:  # too great an upset: the old messages stand
                continue
            if not 0.0 < w < 1.0:
                continue
            v *= spread
            a_rest, b_rest = variance - w * a_variance, variance - w * b_variance
            a_gain = step * (w / a_rest - a_precision)
            b_gain = step * (w / b_rest - b_precision)
            a_shift = step * ((w * a_mean + v) / a_rest - a_weighted)
            b_shift = step * ((w * b_mean - v) / b_rest - b_weighted)
            result.messages = (
                a_precision + a_gain,
                a_weighted + a_shift,
                b_precision + b_gain,
                b_weighted + b_shift,
            )
            count = result.count
            precisions[a] += count * a_gain
            precisions[b] += count * b_gain
            weighted[a] += count * a_shift
            weighted[b] += count * b_shift


def _win(lead: float, margin: float) -> tuple[float, float]:
    """Return TrueSkill's v and w: how far a win moves the lead and shrinks its variance."""
    x = lead - margin
    v = _ROOT_TWO_OVER_PI * exp(-0.5 * x * x) / erfc(-x * _ROOT_HALF)
    return v, v * (v + x)


def _draw(lead: float, margin: float) -> tuple[float, float]:
    """Return TrueSkill's v and w for a draw."""
    high, low = margin - abs(lead), -margin - abs(lead)
    scale = _ROOT_TWO_OVER_PI / (erfc(-high * _ROOT_HALF) - erfc(-low * _ROOT_HALF))
    at_high, at_low = scale * exp(-0.5 * high * high), scale * exp(-0.5 * low * low)
    v = at_low - at_high
    return -v if lead < 0.0 else v, v * v + high * at_high - low * at_low


def _anchored(results: list[_Outcome], bots: int) -> set[int]:
    """Return the bots that met most of a large field, and both beat and lost to many."""
    wins = Counter(result.first for result in results if not result.drawn)
    losses = Counter(result.second for result in results if not result.drawn)
    pairs = {frozenset((result.first, result.second)) for result in results}
    met = Counter(chain.from_iterable(pairs))
    mixed = (bot for bot in met if min(wins[bot], losses[bot]) >= _MANY_OPPONENTS)
    return {bot for bot in mixed if met[bot] > bots / 2}


def fit(
    bots: Sequence[str], meetings: MeetingCounts, sides: int, advance: Advance = ignore
) -> dict[str, Skill]:
    """Return each bot's rating.

    `meetings` counts the games that gave a bot 2, 1 or 0 half-points against an opponent.
    """
    number = {bot: index for index, bot in enumerate(bots)}
    kinds = sorted(
        (number[bot], number[other], halves == 1, count / (sides - 1))
        for (bot, other, halves), count in meetings.items()
        if halves == 2 or (halves == 1 and bot < other)
    )
    unsettled = results = [_Outcome(*kind, min(1.0, kind[3])) for kind in kinds]
    total = fsum(result.count for result in results)
    draws = fsum(result.count for result in results if result.drawn)
    draw_margin = calc_draw_margin(min(0.9, (draws + 0.5) / (total + 5)), 2)
    beliefs = _Beliefs(len(bots))
    anchored, moves = _anchored(results, len(bots)), []
    for _ in range(MAX_PASSES if results else 0):
        before, offset = beliefs.skills(), beliefs.offset
        beliefs.update(unsettled, draw_margin)
        beliefs.centre()
        advance(1)
        changes = [
            (new.mu - old.mu, abs(new.sigma - old.sigma))
            for old, new in zip(before, beliefs.skills(), strict=True)
        ]
        drift = beliefs.offset - offset
        if all(abs(mu - drift) + sigma < _SETTLED for mu, sigma in changes):
            break
        # Once these are seen to settle quickly, full steps reach the same ratings sooner.
        moves.append(max((abs(changes[bot][0]) for bot in anchored), default=0.0))
        if len(moves) > 3 and moves[-1] < _FAST_DECAY * moves[-2]:
            for result in results:
                if result.first in anchored and result.second in anchored:
                    result.step = 1.0
            anchored.clear()
        moving = [abs(mu) + sigma >= _AT_REST for mu, sigma in changes]
        unsettled = [result for result in results if moving[result.first] or moving[result.second]]
    skills = (Skill(mu - beliefs.offset, sigma) for mu, sigma in beliefs.skills())
    return dict(zip(bots, skills, strict=True))
