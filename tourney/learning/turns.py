"""A game as a PettingZoo environment, in which the learner plays every seat."""

from copy import deepcopy
from random import Random
from typing import Any, SupportsIndex

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Space
from pettingzoo import AECEnv  # type: ignore[import-untyped]
from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]

from tourney.games import DEFAULT_GAME
from tourney.games.encoder import Encoder
from tourney.learning.episodes import GameEnv, deal, legal_action, rewards


def env(
    game: str = DEFAULT_GAME, players: int = 2, *, render_mode: str | None = None, **options: int
) -> AECEnv:
    """Return a PettingZoo AEC environment, whose agents are `player_0`, `player_1` and so on."""
    return OrderEnforcingWrapper(TurnsEnv(Encoder(game, players, **options), render_mode))


class TurnsEnv(GameEnv, AECEnv):  # type: ignore[misc]
    """A game whose observations hold the features as `observation`, and `action_mask`."""

    def __init__(self, encoder: Encoder, render_mode: str | None) -> None:
        super().__init__(encoder, render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(encoder.players)]
        features, actions = len(encoder.features), len(encoder.actions)
        seen = Dict(
            observation=Box(0, 1, (features,), np.float32),
            action_mask=Box(0, 1, (actions,), np.int8),
        )
        # A space has a generator of its own, so each agent gets a copy.
        self.observation_spaces = {agent: deepcopy(seen) for agent in self.possible_agents}
        self.action_spaces = {agent: Discrete(actions) for agent in self.possible_agents}
        self._rng = Random()

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: SupportsIndex | None = None, options: object = None) -> None:
        """Deal a new game."""
        if seed is not None:
            self._rng.seed(int(seed))
        self._begin_episode()
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._advance()

    def observe(self, agent: str) -> dict[str, Any]:
        view = self.game.view(self.possible_agents.index(agent))
        return {
            "observation": self.encoder.encode(view),
            "action_mask": self.encoder.mask(view).astype(np.int8),
        }

    def step(self, action: Any) -> None:
        if self.game.actor is None:
            self._was_dead_step(action)
        else:
            self.game.apply(legal_action(self.encoder, self.game, action))
            self._advance()

    def render(self) -> str | None:
        """Draw the board as the agent that is to act sees it."""
        return self._draw(self.possible_agents.index(self.agent_selection), self.possible_agents)

    def close(self) -> None:
        """Do nothing. PettingZoo asks for this method beside `render`."""

    def _deal(self) -> None:
        self.game = deal(self.encoder, self._rng)

    def _advance(self) -> None:
        if self.game.actor is not None:
            self.agent_selection = self.agents[self.game.actor]
        else:
            self.rewards = dict(zip(self.agents, rewards(self.game), strict=True))
            self._accumulate_rewards()
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos = {agent: {"scores": self.game.scores()} for agent in self.agents}
        if self.render_mode == "human":
            self.render()
