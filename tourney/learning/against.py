"""A game as a Gymnasium environment, in which the learner has one seat and bots have the rest."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike, fspath
from random import Random
from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from tourney.arena.referee import start_for
from tourney.bot import MOVE_TIME, Bot
from tourney.entrants.classes import class_entrant
from tourney.entrants.discovery import resolve
from tourney.entrants.entrant import Entrant
from tourney.errors import IllegalAction, TourneyError
from tourney.games import DEFAULT_GAME, Game
from tourney.hosting.host import Host
from tourney.hosting.players.base import Player
from tourney.hosting.players.house import house_player
from tourney.hosting.protocol import Forfeit
from tourney.learning.encoder import Encoder
from tourney.learning.episodes import deal, first_unfinished, legal_action, rewards
from tourney.settings.parts import Limits

Features = NDArray[np.float32]
Opponent = str | PathLike[str] | type[Bot]


def gym_env(
    game: str = DEFAULT_GAME,
    opponents: Opponent | Sequence[Opponent] = "greedy",
    *,
    seat: int | None = None,
    **options: int,
) -> "AgainstEnv":
    """A Gymnasium environment against `opponents`: bots' names or paths, or subclasses of Bot.

    They sit clockwise from the learner, whose `seat` is drawn for each game unless it is given.
    """
    bots = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    players = options.pop("players", len(bots) + 1)
    if players != len(bots) + 1:
        raise TourneyError(f"A table for {players} needs {players - 1} opponents, not {len(bots)}.")
    return AgainstEnv(Encoder(game, players, **options), list(map(_entrant, bots)), seat)


def _entrant(bot: object) -> Entrant:
    if isinstance(bot, type) and issubclass(bot, Bot):
        return class_entrant(bot)
    if isinstance(bot, str | PathLike):
        return resolve(fspath(bot))
    raise TourneyError(f"An opponent is a bot's name or path, or a subclass of Bot, not {bot!r}.")


class AgainstEnv(Env[Features, Any]):
    """The mask comes from `action_masks()`, and is also in each `info` as `action_mask`.

    An action that it rules out forfeits the game, as in a tournament, with a reward of -1.
    """

    game: Game
    seat: int

    def __init__(self, encoder: Encoder, opponents: list[Entrant], seat: int | None) -> None:
        if seat is not None and seat not in range(encoder.players):
            raise TourneyError(f"The seats are 0 to {encoder.players - 1}, not {seat!r}.")
        self.encoder, self._fixed_seat, self._is_playing = encoder, seat, False
        self.observation_space = Box(0, 1, (len(encoder.features),), np.float32)
        self.action_space = Discrete(len(encoder.actions))
        self._host = Host("none", [])
        self._names = [bot.name for bot in opponents]
        self._players = [house_player(bot) or self._host.player(bot, Limits()) for bot in opponents]
        for place, name in enumerate(self._names):
            with self._opponent(place) as player:
                if not player.greet().plays(encoder.game, encoder.players):
                    raise TourneyError(
                        f"{name} does not play {encoder.game} with {encoder.players} players."
                    )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        super().reset(seed=seed)
        first_unfinished(self._begin)
        self._is_playing = True
        return self._observe()

    def step(self, action: Any) -> tuple[Features, float, bool, bool, dict[str, Any]]:
        if not self._is_playing:
            raise ResetNeeded("No game is in play. Call reset() to deal one.")
        try:
            self.game.apply(legal_action(self.encoder, self.game, action))
        except IllegalAction as error:
            reward, ending = -1.0, {"forfeit": str(error)}
        else:
            self._play_opponents()
            if self.game.actor is not None:
                features, info = self._observe()
                return features, 0.0, False, False, info
            reward, ending = rewards(self.game)[self.seat], {}
        self._is_playing = False
        features, info = self._observe()
        return features, reward, True, False, {**info, **ending, "scores": self.game.scores()}

    def action_masks(self) -> NDArray[np.bool_]:
        """For each action, whether it is legal now. Stable-Baselines3 looks for this name."""
        return self.encoder.mask(self.game.view(self.seat))

    def close(self) -> None:
        self._host.close()

    def _begin(self) -> Game:
        encoder, rng = self.encoder, Random(self.np_random.bytes(16))
        game = self.game = deal(encoder, rng)
        self.seat = rng.randrange(game.players) if self._fixed_seat is None else self._fixed_seat
        for place, seat in enumerate(self._opponent_seats()):
            with self._opponent(place) as player:
                player.take_evidence()  # or it would pile up
                player.start(start_for(game, seat, MOVE_TIME))
        self._play_opponents()
        return game

    def _play_opponents(self) -> None:
        game, seats = self.game, self._opponent_seats()
        while game.actor is not None and game.actor != self.seat:
            with self._opponent(seats.index(game.actor)) as player:
                game.apply(player.act(game.view(game.actor)))
        if game.actor is None:
            for place, seat in enumerate(seats):
                with self._opponent(place) as player:
                    player.finish(game.view(seat))

    def _opponent_seats(self) -> list[int]:
        players = self.encoder.players
        return [(self.seat + step) % players for step in range(1, players)]

    @contextmanager
    def _opponent(self, place: int) -> Iterator[Player]:
        try:
            yield self._players[place]
        except Forfeit as fault:
            self._is_playing = False
            raise TourneyError(
                f"The opponent {self._names[place]} failed. {fault.reason}"
            ) from None

    def _observe(self) -> tuple[Features, dict[str, Any]]:
        view = self.game.view(self.seat)
        mask = self.encoder.mask(view).astype(np.int8)
        return self.encoder.encode(view), {"action_mask": mask, "seat": self.seat}
