"""What one action is worth against another, by playing both out in the same imagined world."""

from collections.abc import Callable
from random import Random
from typing import Any

from tourney.games import Game
from tourney.house.judge import chances, is_nearly_over
from tourney.house.policies import policy

_LONGEST = 2000  # moves, for a game that random play may never finish
# Work is counted in steps, each of which takes about as long as one move.
_STEPS_TO_SET_UP = 8
_EVENTS_IN_A_STEP = 5


class Rollouts:
    """The house's `greedy` plays every seat, or random moves do in a game that has no `greedy`.

    If the house can estimate a position, they stop once the turn has passed `turns` times.
    """

    def __init__(self, game: str, turns: int) -> None:
        self._turns = turns
        self.steps = 0.0
        """All the work done so far. Unlike the time, it is the same on every machine."""
        self._worlds = Random("review")
        self._greedy = policy(game, "greedy")
        self._params = policy(game, "PARAMS") or {}
        self._can_estimate = policy(game, "lead") is not None

    def gain(self, view: Any, chose: str, better: str) -> float:
        """How much `better` adds to the seat's chances, in one world that fits its view."""
        world, luck = view.sample(self._worlds), self._worlds.getrandbits(64)
        self.steps += _STEPS_TO_SET_UP
        after_better = self._play_out(world.copy(), better, view, luck)
        return after_better - self._play_out(world, chose, view, luck)

    def _play_out(self, game: Game, action: str, view: Any, luck: int) -> float:
        choose = self._policy(luck)
        stops_early = self._can_estimate and not is_nearly_over(view)
        turn, turns_left = view.turn if stops_early else None, self._turns
        for _ in range(_LONGEST):
            game.apply(action)
            if game.actor is None:
                break
            now = game.view(game.actor)
            self.steps += 1 + len(now.events) / (_EVENTS_IN_A_STEP * game.players)
            if stops_early and now.turn != turn:
                turn, turns_left = now.turn, turns_left - 1
                if not turns_left:
                    break
            action = choose(now)
        return chances(game, view.seat)

    def _policy(self, luck: int) -> Callable[[Any], Any]:
        if self._greedy:
            return lambda view: self._greedy(view, self._params)
        rng = Random(luck)
        return lambda view: rng.choice(view.legal)
