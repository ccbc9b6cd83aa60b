"""Which bots the games can tell apart, and the places that each may therefore hold."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from tourney.ratings.intervals import Score, z_for_verdicts
from tourney.ratings.tally import Tally


class Lead(NamedTuple):
    size: float
    margin: float
    rounds: int


class Verdicts:
    """Which leads are larger than luck can explain."""

    def __init__(self, tally: Tally) -> None:
        self.tally, self.rounds = tally, len(tally.rounds)
        self.scores = {bot: Score(series, self.rounds) for bot, series in tally.series.items()}
        self.z = z_for_verdicts(len(self.scores))

    def lead(self, bot: str, other: str) -> Lead:
        if (bot, other) in self.tally.duels:
            # In a gauntlet these two scores were made against different opponents.
            duel = Score(self.tally.duels[bot, other])
            return Lead(duel.value - 0.5, duel.margin(self.z), duel.rounds)
        mine, theirs = self.scores[bot], self.scores[other]
        return Lead(mine.value - theirs.value, mine.margin_against(theirs, self.z), self.rounds)

    def is_ahead(self, bot: str, other: str) -> bool:
        met_directly = (bot, other) in self.tally.duels
        if not met_directly and self.scores[bot].value <= self.scores[other].value:
            return False
        lead = self.lead(bot, other)
        return lead.size > lead.margin


def rank_ranges(ahead_of: Mapping[str, Iterable[str]]) -> dict[str, tuple[int, int]]:
    """Each bot's best and worst possible place among these bots, given whom each is ahead of."""
    below = {bot: ahead_of.keys() & others for bot, others in ahead_of.items()}
    above = Counter(chain.from_iterable(below.values()))
    return {bot: (1 + above[bot], len(below) - len(below[bot])) for bot in below}
