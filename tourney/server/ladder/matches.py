"""Choosing what the ladder plays next.

A bot's pace is the seconds that a game took in its latest run. A quick bot's runs have only quick
opponents. It meets a slow bot in that bot's own runs, which are played apart.
"""

import random
from collections.abc import Collection, Iterable
from itertools import chain
from math import ceil, comb
from statistics import fmean, median
from typing import NamedTuple

from tourney.log.ladder import MAX_GAMES, most_opponents
from tourney.server.ladder.results import Results

SLOW = 0.25  # seconds for a game
RUN_SECONDS = 8  # that a quick match should take. A slow one may take four times as long
_FIRST_ROUNDS = 6  # with fewer, an interval says next to nothing
_STEP_ROUNDS = 20
_FULL_FIELD = 30  # opponents: with more, a version plays as many games, but fewer against each


class Match(NamedTuple):
    """A gauntlet in which `bot` meets `opponents`."""

    bot: str
    opponents: list[str]
    rounds: int
    is_slow: bool
    previous: str = ""
    """For a step of a comparison, the hash of the earlier version that meets them too."""


class Matchmaker:
    """Makes a match among `bots`, to go beside those that are `playing`."""

    def __init__(self, results: Results, bots: Collection[str], playing: Collection[Match]) -> None:
        self._results, self._playing, settings = results, playing, results.lineup.settings
        self._benchmarks, self._seats = list(settings.against), settings.contest.sides - 1
        self._entries = [bot for bot in bots if bot not in self._benchmarks]
        random.shuffle(self._entries)  # the order of play is shown, and must not follow the names
        paces = {bot: results.newest(bot).pace for bot in bots}
        self._paces = {bot: pace for bot, pace in paces.items() if pace is not None}
        self._quick = {bot for bot, pace in self._paces.items() if pace <= SLOW}
        self._slow = self._paces.keys() - self._quick
        if not self._benchmarks and len(self._entries) - len(self._slow) <= self._seats:
            self._slow = set(self._entries)  # every table needs a slow bot
        self._usual_pace = median([self._paces[bot] for bot in self._quick] or [0])
        share = _FULL_FIELD / max(1, len(self._benchmarks) or len(results.lineup.versions) - 1)
        self._goal = min(settings.rounds, max(_FIRST_ROUNDS, ceil(share * settings.rounds)))

    def choose(self, slow: bool, only_new: bool) -> Match | None:
        """Return the first run of a new version or else, by lot, any bot's run or a comparison."""
        results = self._results
        by_age = sorted(self._entries, key=lambda bot: results.lineup.versions[bot].since)
        new = (bot for bot in by_age if not results.has_games(bot))
        idle = random.sample([self._runs(self._entries, slow), map(self._make_step, by_age)], 2)
        matches = chain(self._runs(new, slow), *(() if only_new else idle))
        return next((match for match in matches if match and match.is_slow == slow), None)

    def _runs(self, bots: Iterable[str], slow: bool) -> Iterable[Match | None]:
        return (self._make_run(bot, slow) for bot in bots if (bot in self._slow) == slow)

    def _rivals(self, bot: str) -> list[str]:
        """Return the bots that it is to meet, shuffled but with the quick ones first."""
        rivals = self._benchmarks or [other for other in self._entries if other != bot]
        return sorted(random.sample(rivals, len(rivals)), key=lambda one: one not in self._quick)

    def _make_run(self, bot: str, slow: bool) -> Match | None:
        """Return a run against the opponents that `bot` has met least, unless none is due."""
        met = self._results.rounds_by_opponent(bot)
        runs = [match for match in self._playing if not match.previous]
        # It is meeting these already, or they are being timed.
        busy = {one.bot for one in runs if bot in one.opponents or one.bot not in self._paces}
        rivals = [r for r in self._rivals(bot) if slow or self._benchmarks or r not in self._slow]
        due = [other for other in rivals if met[other] < self._goal and other not in busy]
        if not due or len(rivals) < self._seats or any(match.bot == bot for match in runs):
            return None
        # Any other opponent may be slow, so those are met last, and at one table at a time.
        due.sort(key=met.__getitem__)
        due = [other for other in due if other in self._quick] or due[: self._seats]
        rounds = min(self._goal - met[due[0]], max(_FIRST_ROUNDS, 2 * met[due[0]]))
        opponents = [other for other in due if met[other] + rounds <= self._goal]
        spare = [other for other in rivals if other not in opponents]
        opponents += spare[: max(0, self._seats - len(opponents))]
        opponents = self._benchmarks or opponents[: most_opponents(self._seats + 1)]
        theirs = fmean(self._paces.get(other, 0) for other in opponents)
        pace = max(self._paces.get(bot, self._usual_pace), theirs)
        return self._shorten(Match(bot, opponents, rounds, slow), pace)

    def _make_step(self, bot: str) -> Match | None:
        """Return a match of two versions of `bot` at a random table, if they await a verdict."""
        results, new = self._results, self._results.newest(bot)
        is_busy = any(match.bot == bot and match.previous for match in self._playing)
        is_ready = results.has_games(bot) and results.version_runs(bot, new.previous)
        if is_busy or new.verdict or not is_ready:
            return None
        rivals = random.sample(self._benchmarks, len(self._benchmarks)) or self._rivals(bot)
        if len(opponents := rivals[: self._seats]) < self._seats:
            return None
        pace = max(self._paces.get(each, 0) for each in (bot, *opponents))
        pace = max(pace, results.version(bot, new.previous).pace or 0)
        rounds = min(_STEP_ROUNDS, results.lineup.settings.rounds)
        return self._shorten(Match(bot, opponents, rounds, pace > SLOW, new.previous), 2 * pace)

    def _shorten(self, match: Match, pace: float) -> Match:
        """Cut a match to fit its time: first to a few rounds, then to one table, then further."""
        games = min(MAX_GAMES, RUN_SECONDS * (4 if match.is_slow else 1) / max(pace, 1e-9))
        for count in range(len(match.opponents), self._seats - 1, -1):
            rounds = int(games / comb(count, self._seats) / (self._seats + 1))
            if self._benchmarks or rounds >= min(match.rounds, _FIRST_ROUNDS):
                break
        rounds = max(1, min(rounds, match.rounds))
        return match._replace(opponents=match.opponents[:count], rounds=rounds)
