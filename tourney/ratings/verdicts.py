"""Which bots the games can tell apart, and the places that each may therefore hold."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, permutations
from math import comb, dist, fsum, hypot, inf
from typing import NamedTuple

from tourney.ratings.intervals import LEVEL, Score, student_z, wilson_margin, z_for_verdicts
from tourney.ratings.repeats import Table
from tourney.ratings.tally import Tally

_BROKEN_BOTS = 2  # so few may have far worse rounds than the rest, and widen nobody else's margin
_MORE_ROUNDS = range(1, 2**31)

Pair = tuple[str, str]


class Lead(NamedTuple):
    size: float
    variance: float
    """Taken round by round, so that the luck of a shared deal cancels."""
    scores: tuple[Score, ...]


class Verdicts:
    """Which leads are larger than luck can explain.

    Student's test can speak after a few rounds, but is fooled by a bot whose rare bad rounds have
    not come yet. So each lead is doubted by one round as bad as other bots of the field have had.
    """

    counts_repeats_once = True

    def __init__(self, tally: Tally) -> None:
        self.tally, self.rounds = tally, len(tally.rounds)
        self.of_payoffs = tally.scoring.bounds is not None
        self.all_repeat = self.counts_repeats_once and tally.repeats.everywhere()
        self.repeating = tally.repeats.tables() if self.counts_repeats_once else {}
        self._repeating_at = defaultdict[str, list[Table]](list)
        for table in self.repeating:
            for bot in table:
                self._repeating_at[bot].append(table)
        self.scores = {
            bot: Score(series, self.rounds, self.of_payoffs, self._repeated(bot))
            for bot, series in tally.series.items()
        }
        slumps = sorted((score.slump for score in self.scores.values()), reverse=True)
        self._slump = max(slumps[_BROKEN_BOTS:], default=0.0)
        self._pairs = comb(len(self.scores), 2)
        self._ahead = self._clear_leads()

    def is_ahead(self, bot: str, other: str) -> bool:
        return (bot, other) in self._ahead

    def more_rounds(self, bot: str, other: str) -> int | None:
        """About how many more rounds would show that `bot` is ahead, if its lead held."""
        lead = self._lead(bot, other)
        more = self._rounds_to_show(lead) if lead.size > LEVEL else None
        return more and round(more, 2 - len(str(more)))

    def _repeated(self, bot: str, opponent: str | None = None) -> float:
        """A table that repeats is one result, which is given the widest variance there is: 1/4."""
        if self.all_repeat:
            return inf  # as after a single round
        tables = [table for table in self._repeating_at[bot] if opponent in (None, *table)]
        games = self.tally.games[bot]
        if opponent:
            games = sum(self.tally.meetings[bot, opponent, halves] for halves in range(3))
        return fsum((self.repeating[table] / games) ** 2 / 4 for table in tables)

    def _lead(self, bot: str, other: str) -> Lead:
        if (bot, other) in self.tally.duels:
            # In a gauntlet these two scores were made against different opponents.
            duel = Score(
                self.tally.duels[bot, other], 0, self.of_payoffs, self._repeated(bot, other)
            )
            return Lead(duel.value - 0.5, hypot(*duel.errors) ** 2, (duel,))
        mine, theirs = self.scores[bot], self.scores[other]
        variance = dist(mine.errors, theirs.errors) ** 2
        return Lead(mine.value - theirs.value, variance, (mine, theirs))

    def _leads(self) -> Iterator[tuple[Pair, Lead]]:
        for pair in permutations(self.scores, 2):
            if pair in self.tally.duels or self.scores[pair[0]].value > self.scores[pair[1]].value:
                yield pair, self._lead(*pair)

    def _clear_leads(self) -> set[Pair]:
        """By Holm's steps: the clearest goes first, and each that passes lowers the next's bar."""
        clearness = {pair: self._z_of(lead) for pair, lead in self._leads()}
        clear = set[Pair]()
        for pair in sorted(clearness, key=clearness.__getitem__, reverse=True):
            if clearness[pair] <= z_for_verdicts(self._pairs - len(clear)):
                break
            clear.add(pair)
        return clear

    def _z_of(self, lead: Lead, growth: float = 1.0) -> float:
        """With `growth`, what it would be after that many times as many rounds."""
        rounds = min(score.full_rounds for score in lead.scores)
        if rounds < 2:
            return 0.0
        # As an interval's doubt for rounds of two games, and half of it for rounds of many.
        least = sum(score.doubt / 2 + 2 / score.opponents**2 for score in lead.scores)
        doubt = max(least, (self._slump / rounds) ** 2, sum(score.jackpot for score in lead.scores))
        repeated = sum(score.repeated for score in lead.scores)
        variance = lead.variance / growth + doubt / growth**2 + repeated
        return student_z(lead.size, variance, rounds * growth)

    def _rounds_to_show(self, lead: Lead) -> int | None:
        z = z_for_verdicts(self._pairs - len(self._ahead))

        def is_enough(more: int) -> bool:
            return self._z_of(lead, 1 + more / self.rounds) > z

        too_few = bisect_left(_MORE_ROUNDS, True, key=is_enough)
        return too_few + 1 if too_few < len(_MORE_ROUNDS) else None


class FirstVerdicts(Verdicts):
    """Version 1 of the ratings, by which the runs of releases 1.0 and 1.1 are still judged."""

    counts_repeats_once = False

    def _clear_leads(self) -> set[Pair]:
        self._z = z_for_verdicts(self._pairs)
        return {pair for pair, lead in self._leads() if lead.size > self._margin(lead)}

    def _margin(self, lead: Lead) -> float:
        rounds = min(score.rounds for score in lead.scores)
        doubt = sum(score.doubt for score in lead.scores)
        return wilson_margin(lead.variance + doubt, rounds, self._z)

    def _rounds_to_show(self, lead: Lead) -> int | None:
        if (margin := self._margin(lead)) == inf:
            return None
        rounds = lead.scores[0].rounds if len(lead.scores) == 1 else self.rounds
        return max(1, round((rounds - self._z**2) * ((margin / lead.size) ** 2 - 1)))


def rank_ranges(ahead_of: Mapping[str, Iterable[str]]) -> dict[str, tuple[int, int]]:
    """Each bot's best and worst possible place among these bots, given whom each is ahead of."""
    below = {bot: ahead_of.keys() & others for bot, others in ahead_of.items()}
    above = Counter(chain.from_iterable(below.values()))
    return {bot: (1 + above[bot], len(below) - len(below[bot])) for bot in below}
