"""A game as a Gymnasium environment, in which the learner has one seat and bots have the rest."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from tourney.arena.referee import start_message
from tourney.bots.discovery import AnyBot, resolve
from tourney.bots.entrant import Entrant
from tourney.errors import IllegalAction, NoSandbox, TourneyError
from tourney.games import DEFAULT_GAME, game_named, new_game
from tourney.games.encoder import Encoder
from tourney.games.scoring import scoring_for
from tourney.learning.episodes import GameEnv, deal, legal_action, rewards
from tourney.sandbox.players.base import Player
from tourney.sandbox.players.inprocess import InProcessPlayer
from tourney.sandbox.protocol import Forfeit
from tourney.settings import Limits
from tourney.text import pluralize

Features = NDArray[np.float32]
Step = tuple[Features, float, bool, bool, dict[str, Any]]


def gym_env(
    game: str = DEFAULT_GAME,
    opponents: AnyBot | Sequence[AnyBot] = "greedy",
    *,
    seat: int | None = None,
    render_mode: str | None = None,
    **options: int,
) -> "AgainstEnv":
    """Return a Gymnasium environment against `opponents`: names, paths or subclasses of Bot.

    They sit clockwise from the learner, whose `seat` is drawn for each game unless it is given.
    In a game of teams each fills a side, and so does the learner.
    """
    bots: list[Any] = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    rules, players = game_named(game), options.pop("players", None)
    settled = rules.settle_options(options)
    sides = {size: len(scoring_for(rules, size, settled).sides) for size in rules.seats}
    if players is None:
        players = next((size for size in sides if sides[size] == len(bots) + 1), len(bots) + 1)
    encoder = Encoder(game, players, **options)
    if sides[players] != len(bots) + 1:
        wanted = pluralize(sides[players] - 1, "opponent")
        raise TourneyError(f"A table for {players} needs {wanted}, not {len(bots)}.")
    return AgainstEnv(encoder, list(map(_load_opponent, bots)), seat, render_mode)


def _load_opponent(bot: AnyBot) -> Entrant:
    """Return an opponent as an entrant. Raises TourneyError for other people's code."""
    entrant = resolve(bot)
    if entrant.from_stranger:
        raise NoSandbox(
            f"{entrant.name} was submitted or comes from a run's folder, so it counts as other"
            " people's code, and an environment runs its opponents in this process with no sandbox."
            f" If you trust it with all your own rights, copy {entrant.origin} to a folder of your"
            " own, and give the path of the copy."
        )
    return entrant


class AgainstEnv(GameEnv, Env[Features, Any]):
    """A game against bots, whose mask is `action_masks()`, and `action_mask` in each `info`.

    An action that it rules out forfeits the game, as in a tournament, with a reward of -1.
    """

    def __init__(
        self, encoder: Encoder, opponents: list[Entrant], seat: int | None, render_mode: str | None
    ) -> None:
        if seat is not None and seat not in range(encoder.players):
            raise TourneyError(f"The seats are 0 to {encoder.players - 1}, not {seat!r}.")
        super().__init__(encoder, render_mode)
        self._opponents, self._fixed_seat, self._is_playing = opponents, seat, False
        self.observation_space = Box(0, 1, (len(encoder.features),), np.float32)
        self.action_space = Discrete(len(encoder.actions))
        self._actions: list[str] = []  # of all seats, in this game
        self._scoring = scoring_for(game_named(encoder.game), encoder.players, encoder.options)
        self._players: dict[tuple[int, int], Player] = {}
        self._seat_learner(seat or 0)
        table = f"{encoder.game} with {encoder.players} players"
        for other, bot in self._bots.items():
            with self._opponent(other) as player:
                if not player.greet().plays(encoder.game, encoder.players):
                    raise TourneyError(f"{bot.name} does not play {table}.")

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        """Deal a game, and play it up to the learner's first decision."""
        super().reset(seed=seed)
        self._begin_episode()
        self._is_playing = True
        return self._observe()

    def step(self, action: Any) -> Step:
        """Take the learner's action, and let the opponents play up to its next decision."""
        if not self._is_playing:
            raise ResetNeeded("No game is in play. Call reset() to deal one.")
        try:
            self._apply(legal_action(self.encoder, self.game, action))
        except IllegalAction as error:
            return self._end(-1.0, forfeit=str(error))
        self._play_opponents()
        if self.game.actor is None:
            return self._end(rewards(self.game)[self.seat])
        features, info = self._observe()
        return features, 0.0, False, False, info

    def _end(self, reward: float, **more: str) -> Step:
        self._is_playing = False
        features, info = self._observe()
        return features, reward, True, False, {**info, **more, "scores": self.game.scores()}

    def action_masks(self) -> NDArray[np.bool_]:
        """Return whether each action is legal now. Stable-Baselines3 looks for this name."""
        return self.encoder.mask(self.game.view(self.seat))

    def render(self) -> Any:
        """Draw the board as the learner sees it."""
        if not hasattr(self, "game"):
            raise ResetNeeded("There is no game to render. Call reset() to deal one.")
        seats = range(self.encoder.players)
        names = [self._bots[seat].name if seat in self._bots else "learner" for seat in seats]
        return self._draw(self.seat, names)

    def close(self) -> None:
        for player in self._players.values():
            player.close()

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_players"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Load new opponents and show them the game so far, as a bot cannot be copied."""
        vars(self).update(state)
        self._players = {}
        if self._is_playing:
            encoder = self.encoder
            past = new_game(encoder.game, encoder.players, self.game.deal, **encoder.options)
            self._start_opponents()
            for action in self._actions:
                if past.actor in self._bots:
                    with self._opponent(past.actor) as player:
                        player.act(past)
                past.apply(action)

    def _seat_learner(self, seat: int) -> None:
        """Seat the learner. Each other seat gets a place: which opponent, and which seat of its."""
        sides = self._scoring.sides
        own = sides.index(self._scoring.side_of(seat))
        others = enumerate(sides[own + 1 :] + sides[:own])
        self.seat = seat
        self._places = {other: (bot, side.index(other)) for bot, side in others for other in side}
        self._bots = {other: self._opponents[bot] for other, (bot, _) in self._places.items()}

    def _deal(self) -> None:
        rng, seat = Random(self.np_random.bytes(16)), self._fixed_seat
        self.game = deal(self.encoder, rng)
        self._seat_learner(rng.randrange(self.game.players) if seat is None else seat)
        self._actions = []
        self._start_opponents()
        self._play_opponents()

    def _start_opponents(self) -> None:
        for seat in self._bots:
            with self._opponent(seat) as player:
                player.take_evidence()  # or it would pile up
                player.start(start_message(self.game, seat, Limits()))  # which nothing enforces

    def _apply(self, action: str) -> None:
        self.game.apply(action)
        self._actions.append(action)

    def _play_opponents(self) -> None:
        """Play on until the learner is to decide, or the game is over."""
        game = self.game
        while game.actor in self._bots:
            with self._opponent(game.actor) as player:
                self._apply(player.act(game))
        if game.actor is not None:
            self.seat = game.actor  # in a team, the learner has more than one
            return
        for seat in self._bots:
            with self._opponent(seat) as player:
                player.finish(game.view(seat))

    @contextmanager
    def _opponent(self, seat: int) -> Iterator[Player]:
        """Yield the player in a seat, and turn its fault into an error that names it."""
        bot, place = self._bots[seat], self._places[seat]
        if place not in self._players:
            # Seeding the global generators at each game would upset the learner's own draws.
            self._players[place] = InProcessPlayer(bot, seeds_generators=False)
        try:
            yield self._players[place]
        except Forfeit as fault:
            self._is_playing = False
            raise TourneyError(f"The opponent {bot.name} failed. {fault.reason}") from None

    def _observe(self) -> tuple[Features, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        view = self.game.view(self.seat)
        mask = self.encoder.mask(view).astype(np.int8)
        return self.encoder.encode(view), {"action_mask": mask, "seat": self.seat}
