"""Which run the ladder plays next.

Runs go side by side in three lanes, so that none waits for another kind: a new version's `first`
result, `deeper` results in idle time, and whatever has a `slow` bot in it.
"""

import random
from collections.abc import Callable, Mapping
from math import ceil, comb
from statistics import fmean
from typing import Literal, NamedTuple

from tourney.runs.ladder import MAX_GAMES, most_opponents
from tourney.workflows.tournament.ladder.results import Results

Lane = Literal["first", "deeper", "slow"]
SLOW = 0.25  # seconds for a game
_FIRST_ROUNDS = 6  # with fewer, an interval says next to nothing
_SECONDS: dict[Lane, float] = {"first": 6, "deeper": 30, "slow": 30}  # that a run should take
_FULL_FIELD = 30  # opponents: with more, a version plays as many games, but fewer against each


class Match(NamedTuple):
    """One run, in which `bot` meets `opponents` as in a gauntlet."""

    lane: Lane
    bot: str
    opponents: list[str]
    rounds: int


class Matchmaker:
    """`clocked` has all the bots that can play, with the seconds a game in their latest run."""

    def __init__(
        self, results: Results, clocked: Mapping[str, float], playing: Callable[[], list[Match]]
    ) -> None:
        self._results, self._playing = results, playing
        self._games, self._paces = dict[str, int](), dict[str, float]()
        for bot in clocked:
            self._games[bot], thinking = results.games_and_seconds(bot)
            self._paces[bot] = max(thinking, clocked[bot])
        settings = results.lineup.settings
        self._benchmarks, self._sides = list(settings.against), settings.contest.sides
        share = min(1.0, _FULL_FIELD / max(1, len(self._benchmarks) or len(clocked) - 1))
        self._goal = max(min(_FIRST_ROUNDS, settings.rounds), ceil(share * settings.rounds))

    def next_match(self, lane: Lane, turns: Mapping[str, int]) -> Match | None:
        """Among new versions, the sender whose last turn is longest ago comes first."""
        busy = {*self._benchmarks, *(m.bot for m in self._playing())}
        waiting = sorted(
            (self._games[bot], turns.get(bot, 0), bot)
            for bot in self._paces.keys() - busy
            if lane == "slow" or bool(self._games[bot]) == (lane == "deeper")
        )
        return next(filter(None, (self._match_for(bot, lane) for *_, bot in waiting)), None)

    def _match_for(self, bot: str, lane: Lane) -> Match | None:
        met = self._results.rounds_with(bot)
        rivals = self._benchmarks or self._rivals(bot, lane)
        rivals = sorted(random.sample(rivals, len(rivals)), key=met.__getitem__)
        done = self._results.exhausted(bot) | self._being_met(bot)
        due = [other for other in rivals if met[other] < self._goal and other not in done]
        if lane == "slow" and not self._is_slow(bot):
            due = list(filter(self._is_slow, due))
        if not due or len(rivals) < self._sides - 1:
            return None
        rounds = min(self._goal - met[due[0]], max(_FIRST_ROUNDS, 2 * met[due[0]]))
        opponents = [other for other in due if met[other] + rounds <= self._goal]
        opponents = self._benchmarks or opponents[: most_opponents(self._sides)]
        spare = (other for other in rivals if other not in opponents)
        opponents = [*opponents, *spare][: max(len(opponents), self._sides - 1)]
        if lane != "slow" and any(map(self._is_slow, (bot, *opponents))):
            return None
        return self._shortened(Match(lane, bot, opponents, rounds))

    def _rivals(self, bot: str, lane: Lane) -> list[str]:
        """A version with no games may turn out to be slow, so it is met only to fill a table."""
        able = [
            other
            for other in self._paces
            if other != bot and (lane == "slow" or not self._is_slow(other))
        ]
        proven = [other for other in able if self._games[other]]
        unproven = [other for other in able if not self._games[other]]
        return proven + unproven[: max(0, self._sides - 1 - len(proven))]

    def _being_met(self, bot: str) -> set[str]:
        return {match.bot for match in self._playing() if bot in match.opponents}

    def _is_slow(self, bot: str) -> bool:
        return self._paces[bot] > SLOW

    def _shortened(self, match: Match) -> Match:
        """Fewer rounds, and then fewer opponents, until it fits its lane."""
        while True:
            opponents, seats = match.opponents, self._sides - 1
            games = match.rounds * comb(len(opponents), seats) * self._sides
            pace = self._paces[match.bot] + seats * fmean(map(self._paces.__getitem__, opponents))
            if games <= MAX_GAMES and games * pace <= _SECONDS[match.lane]:
                return match
            if match.rounds > 1:
                match = match._replace(rounds=match.rounds // 2)
            elif len(opponents) > seats and not self._benchmarks:
                match = match._replace(opponents=opponents[:-1])
            else:
                return match
