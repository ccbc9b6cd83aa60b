"""OpenSpiel's games have no `greedy`. This keeps `search` within its second for a move."""

from tourney import Game


def move_cost(game: Game) -> int:
    """Naming the legal actions is most of the work. At yacht, it is listing every roll of five."""
    return 120 if game.name == "openspiel:yacht" else 2 + len(game.legal()) * 2 // 3
