"""What every way of training shares: dealing games, reading actions and giving rewards."""

from collections.abc import Callable
from operator import index
from random import Random
from typing import SupportsIndex

from tourney.errors import IllegalAction, TourneyError
from tourney.games import Game, new_game
from tourney.games.chance import random_deal
from tourney.learning.encoder import Encoder

_MOST_DEALS = 1000


def deal(encoder: Encoder, rng: Random) -> Game:
    return new_game(encoder.game, encoder.players, random_deal(rng), **encoder.options)


def first_unfinished(begin: Callable[[], Game]) -> Game:
    """An episode needs a decision, and a very short game may end before it comes to one."""
    for _ in range(_MOST_DEALS):
        game = begin()
        if game.actor is not None:
            return game
    raise TourneyError(f"With these options, {_MOST_DEALS} games gave nothing to decide.")


def legal_action(encoder: Encoder, game: Game, number: SupportsIndex) -> str:
    """The action with that number. Raises IllegalAction unless the actor may take it."""
    try:
        place = index(number)
    except TypeError:
        raise IllegalAction(f"An action is given by its number, not as {number!r}.") from None
    if not 0 <= place < len(encoder.actions):
        raise IllegalAction(f"Actions are numbered 0 to {len(encoder.actions) - 1}, not {place}.")
    action = encoder.actions[place]
    if action not in game.legal():
        raise IllegalAction(
            f"Action {place} ({action}) is not legal now. Choose one that the mask allows."
        )
    return action


def rewards(game: Game) -> list[float]:
    """For each seat, the opponents that it beat less those that beat it, as a share of them all."""
    ranks = game.ranks()
    return [
        sum((mine < other) - (mine > other) for other in ranks) / (len(ranks) - 1) for mine in ranks
    ]
