"""Many games stepped at once, for self-play."""

from collections.abc import Iterable
from itertools import repeat
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tourney.errors import IllegalAction, TourneyError
from tourney.games import DEFAULT_GAME, Game
from tourney.games.encoder import Encoder
from tourney.learning.episodes import deal, legal_action, rewards


class Decisions(NamedTuple):
    """The decisions that are due. Each array has a row for each game that is not over."""

    games: NDArray[np.intp]
    """The number of the game, from 0."""
    seats: NDArray[np.intp]
    """The seat that decides."""
    features: NDArray[np.float32]
    """Its view, as `Encoder.encode` gives it."""
    masks: NDArray[np.bool_]
    """Its legal actions, as `Encoder.mask` gives them."""


class ManyGames:
    """Games that are dealt together, and stepped together until the last one is over."""

    encoder: Encoder
    """The features and actions that its arrays stand for."""
    games: list[Game]
    """The games of the last `reset`, to look at."""

    def __init__(
        self, game: str = DEFAULT_GAME, players: int = 2, *, seed: int | None = None, **options: int
    ) -> None:
        self.encoder = Encoder(game, players, **options)
        self.games = []
        self._rng = Random(seed)
        self._playing: list[int] = []

    def reset(self, count: int) -> Decisions:
        """Deal `count` new games."""
        if count < 1:
            raise TourneyError(f"Deal at least one game, not {count}.")
        self.games = [deal(self.encoder, self._rng) for _ in range(count)]
        self._playing = list(range(count))
        return self._decisions()

    def step(self, actions: ArrayLike) -> Decisions:
        """Take an action, by its number, for each row of the last decisions.

        Raises IllegalAction, and changes no game, if any of them is not legal.
        """
        numbers = np.asarray(actions)
        games = [self.games[number] for number in self._playing]
        if numbers.shape != (len(games),):
            raise IllegalAction(
                f"Give one action for each of the {len(games)} games in play, not an array of"
                f" shape {numbers.shape}."
            )
        names = list(map(legal_action, repeat(self.encoder), games, numbers.tolist()))
        for game, name in zip(games, names, strict=True):
            game.apply(name)
        return self._decisions()

    def rewards(self) -> NDArray[np.float32]:
        """Return the rewards by game and seat, from -1 to 1. They are 0 until a game is over."""
        nothing = [0.0] * self.encoder.players
        return np.array(
            [rewards(game) if game.actor is None else nothing for game in self.games], np.float32
        )

    def scores(self) -> NDArray[Any]:
        """Return the points by game and seat, as they stand. Only payoffs may be fractions."""
        return np.array([game.scores() for game in self.games])

    def _decisions(self) -> Decisions:
        """Return the decision that is due in each game that is not over."""
        encoder, games = self.encoder, self.games
        self._playing = [number for number in self._playing if games[number].actor is not None]
        views = [game.view(game.actor) for game in games if game.actor is not None]
        return Decisions(
            np.array(self._playing, np.intp),
            np.array([view.seat for view in views], np.intp),
            _rows(map(encoder.encode_bytes, views), len(encoder.features)).astype(np.float32),
            _rows(map(encoder.mask_bytes, views), len(encoder.actions)).astype(bool),
        )


def _rows(rows: Iterable[bytes], width: int) -> NDArray[np.uint8]:
    return np.frombuffer(b"".join(rows), np.uint8).reshape(-1, width)
