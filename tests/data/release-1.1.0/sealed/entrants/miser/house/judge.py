"""How a game stands, for `search`."""

from functools import reduce
from math import exp
from operator import add
from typing import Any

from tourney import Game

from .policies import policy


def chances(game: Game, seat: int) -> float:
    """The share of its opponents that a seat can expect to finish ahead of.

    Before the end, this needs a `lead` in the game's `house.py`, or goes by the ranks so far.
    """
    lead = policy(game.name, "lead")
    if game.actor is None or lead is None:
        ranks = list(game.ranks())
        mine = ranks.pop(seat)
        return sum((mine < rank) + (mine <= rank) for rank in ranks) / 2 / len(ranks)
    views = [game.view(other) for other in range(game.players)]
    me = views.pop(seat)
    # Not `sum`, which rounds floats in another way from Python 3.12.
    return float(reduce(add, [1 / (1 + exp(-lead(me, rival))) for rival in views]) / len(views))


def is_nearly_over(view: Any) -> bool:
    """Then playing to the end is quick, and better than any estimate."""
    test = policy(view.game, "is_nearly_over")
    return bool(test and test(view))
