"""Measuring one action against another, by playing both out in the same sampled world."""

from collections.abc import Iterable
from math import inf, sqrt
from random import Random
from typing import Any

from tourney.games import Game
from tourney.house.judge import chances, is_nearly_over
from tourney.house.policies import policy
from tourney.progress import Advance
from tourney.reviews.judging import Opinion

BATCH = 8  # pairs of rollouts
_MAX_PAIRS = 96  # for a decision that is being ranked
_MAX_MOVES = 2000  # for a game that random play may never finish
_TURNS = 2  # after which a position is estimated, if the game has an estimate
_PRIOR = 0.05  # added to the squares, so that a few equal gains are not taken for certainty
# Work is counted in steps, each of which takes about as long as one move.
_STEPS_TO_SET_UP = 8
_EVENTS_IN_A_STEP = 5


class Gains:
    """The running mean of some gains, and its standard error."""

    def __init__(self) -> None:
        self.count, self._sum, self._squares = 0, 0.0, _PRIOR

    def add(self, gain: float) -> None:
        self.count += 1
        self._sum += gain
        self._squares += gain * gain

    @property
    def mean(self) -> float:
        return self._sum / max(1, self.count)

    @property
    def error(self) -> float:
        return sqrt(self._squares - self._sum * self.mean) / max(1, self.count)

    def upper_bound(self, errors: float = 2) -> float:
        """Return the mean plus that many standard errors, or infinity before any gain is known."""
        return self.mean + errors * self.error if self.count else inf


class Rollouts:
    """A player of positions, with `greedy` in every seat, or random moves if the game has none."""

    def __init__(self, game: str, unit: float, budget: int, advance: Advance) -> None:
        self.unit = unit
        """What a good game is worth over a bad one. Payoffs may use little of their range."""
        self.budget, self._advance = budget, advance
        self.steps = 0.0
        """All the work done so far. Unlike the time, it is the same on every machine."""
        self._worlds = Random("review")
        self._greedy = policy(game, "greedy")
        self._params = policy(game, "PARAMS") or {}
        self._can_estimate = policy(game, "lead") is not None

    def gain(self, case: Opinion) -> float:
        """Return what the judge's action gains, in `unit`, in one world that fits the view."""
        view, before = case.view, int(self.steps)
        world, seed = view.sample(self._worlds), self._worlds.getrandbits(64)
        self.steps += _STEPS_TO_SET_UP
        gain = self._play_out(world.copy(), case.better, view, seed)
        gain -= self._play_out(world, case.chose, view, seed)
        self._advance(int(self.steps) - before)
        return gain / self.unit

    def rank(self, cases: Iterable[Opinion], steps: float, least: float) -> dict[Gains, Opinion]:
        """Return the cases by their gains, the largest first, after about `steps` of work.

        The work goes to the case that may be the best, while any may gain more than `least`.
        """
        tried, until = {Gains(): case for case in cases}, self.steps + steps
        promising = list(tried)
        while promising and self.steps < until:
            gains = max(promising, key=Gains.upper_bound)
            for _ in range(BATCH):
                gains.add(self.gain(tried[gains]))
            if gains.count >= _MAX_PAIRS or gains.upper_bound(1.5) <= least:
                promising.remove(gains)
        return dict(sorted(tried.items(), key=lambda item: -item[0].mean))

    def _play_out(self, game: Game, action: str, view: Any, seed: int) -> float:
        """Return the seat's chances after `action` and the rollout."""
        rng = None if self._greedy else Random(seed)
        stops_early = self._can_estimate and not is_nearly_over(view)
        turn, turns_left = view.turn if stops_early else None, _TURNS
        for made in range(_MAX_MOVES):
            game.apply(action)
            if game.actor is None:
                break
            now = game.view(game.actor)
            self.steps += 1 + len(now.events) / (_EVENTS_IN_A_STEP * game.players)
            if stops_early and now.turn != turn:
                turn, turns_left = now.turn, turns_left - 1
                if not turns_left:
                    break
            if rng is None:
                action = self._greedy(now, self._params)
            else:  # random play would seldom punish a move that lets the opponent win at once
                action = (not made and self._winning_action(game, now)) or rng.choice(now.legal)
        return chances(game, view.seat)

    def _winning_action(self, game: Game, view: Any) -> str | None:
        """Return an action that ends the game with the best result for the seat to move, if any."""
        for action in view.legal:
            self.steps += 1
            after = game.copy()
            after.apply(action)
            if after.actor is None and chances(after, view.seat) == 1:
                return str(action)
        return None
