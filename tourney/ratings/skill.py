"""TrueSkill, fitted to all results at once by expectation propagation.

Each kind of result (this bot beat that one, or drew with it) sends each of its two bots a Gaussian
message. A bot's rating is the prior times every message to the power of its count.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import fsum, sqrt
from typing import NamedTuple

import trueskill

MAX_PASSES = 60  # a bot that never wins or never loses drifts for ever
_SETTLED = 2e-4


class Skill(NamedTuple):
    mu: float
    sigma: float


class Gaussian(NamedTuple):
    """In the form in which a product is a sum."""

    precision: float = 0.0
    weighted_mean: float = 0.0

    @classmethod
    def of(cls, mu: float, sigma: float) -> "Gaussian":
        return cls(sigma**-2, mu * sigma**-2)

    def times(self, other: "Gaussian", power: float) -> "Gaussian":
        return Gaussian(self[0] + power * other[0], self[1] + power * other[1])

    def skill(self) -> Skill:
        return Skill(self.weighted_mean / self.precision, 1 / sqrt(self.precision))


@dataclass
class _Result:
    bots: tuple[str, str]
    drawn: bool
    count: float
    messages: list[Gaussian] = field(default_factory=lambda: [Gaussian(), Gaussian()])


def fit(
    bots: Sequence[str], meetings: Mapping[tuple[str, str, int], int], players: int
) -> dict[str, Skill]:
    """`meetings` counts the games that gave a bot 2, 1 or 0 half-points against an opponent."""
    results = [
        _Result((bot, other), halves == 1, count / (players - 1))
        for (bot, other, halves), count in sorted(meetings.items())
        if halves == 2 or (halves == 1 and bot < other)
    ]
    total = fsum(result.count for result in results)
    draws = fsum(result.count for result in results if result.drawn)
    # Skill does not drift, and `rate` mishandles a tie that it was told is impossible.
    model = trueskill.TrueSkill(tau=0, draw_probability=min(0.9, (draws + 0.5) / (total + 5)))
    beliefs = _beliefs(bots, results)
    for _ in range(MAX_PASSES if results else 0):
        for result in results:
            _update(result, beliefs, model)
        before, beliefs = beliefs, _centred(bots, results)
        pairs = ((before[bot].skill(), beliefs[bot].skill()) for bot in bots)
        if all(abs(old.mu - new.mu) + abs(old.sigma - new.sigma) < _SETTLED for old, new in pairs):
            break
    return {bot: belief.skill() for bot, belief in beliefs.items()}


def _update(result: _Result, beliefs: Mapping[str, Gaussian], model: trueskill.TrueSkill) -> None:
    share = min(1.0, result.count)
    without = [
        beliefs[bot].times(message, -share)
        for bot, message in zip(result.bots, result.messages, strict=True)
    ]
    try:
        rated = model.rate(
            [(model.create_rating(*belief.skill()),) for belief in without],
            [0, 0 if result.drawn else 1],
        )
    except (FloatingPointError, ZeroDivisionError):  # too great an upset; the old messages stand
        return
    for side, (rating,) in enumerate(rated):
        news = Gaussian.of(rating.mu, rating.sigma).times(without[side], -1)
        if news.precision >= 0:
            result.messages[side] = Gaussian().times(result.messages[side], 0.5).times(news, 0.5)


def _beliefs(bots: Sequence[str], results: list[_Result]) -> dict[str, Gaussian]:
    factors = {bot: [Gaussian.of(trueskill.MU, trueskill.SIGMA)] for bot in bots}
    for result in results:
        for bot, message in zip(result.bots, result.messages, strict=True):
            factors[bot].append(Gaussian().times(message, result.count))
    return {bot: Gaussian(*map(fsum, zip(*terms, strict=True))) for bot, terms in factors.items()}


def _centred(bots: Sequence[str], results: list[_Result]) -> dict[str, Gaussian]:
    """Results say nothing of the field's mean, which would otherwise settle very slowly."""
    drift = (
        fsum(belief.skill().mu for belief in _beliefs(bots, results).values()) / len(bots)
        - trueskill.MU
    )
    for result in results:
        result.messages = [
            Gaussian(precision, mean - precision * drift) for precision, mean in result.messages
        ]
    return _beliefs(bots, results)
