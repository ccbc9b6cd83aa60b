"""How `search` plays OpenSpiel's games to their end. They have no `greedy`."""

from random import Random
from typing import Any

from tourney.games.openspiel.library import Kind


def move_cost(game: Any) -> int:
    """Return what the actor's move takes from the budget of `search`."""
    return _cost(game.name, len(game.legal()))


def _cost(game: str, actions: int) -> int:
    return 120 if game == "openspiel:yacht" else 2 + actions * 2 // 3  # yacht lists every roll


def play_at_random(game: Any, rng: Random, budget: int) -> int:
    """Play on as `game.apply(rng.choice(game.legal()))` would, and return the budget that is left.

    This works on OpenSpiel's own state, and so names no action and tells of no event.
    """
    state = game.state
    if game.actor is None or state.get_game().get_type().dynamics != Kind.Dynamics.SEQUENTIAL:
        return budget
    while budget >= 0 and not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(game.take_chance())
        elif len(numbers := state.legal_actions()) == 1:
            state.apply_action(numbers[0])
        else:
            budget -= _cost(game.name, len(numbers))
            state.apply_action(rng.choice(numbers))
    game.advance()
    return budget
