"""How a game stands between turns, for `search`."""

from math import exp, sqrt
from typing import Any

from tourney import Game, TrashPandasView

# These weights were fitted to the results of greedy's games against itself.
_IN_HAND = {
    "blammo": 2.5,
    "nanners": 2.3,
    "pie": 3.8,
    "feesh": 4.5,
    "yumyum": 1.0,
    "shiny": 3.7,
    "doggo": 10.6,
    "kitteh": 8.1,
}
# What first place gains over second, and second over having none.
_PRIZES = {"nanners": (7, 0), "pie": (4, 2), "feesh": (2, 3), "yumyum": (2, 2), "shiny": (3, 0)}


def chances(game: Game, seat: int) -> float:
    """The share of its opponents that a seat can expect to finish ahead of."""
    if game.actor is None:
        ranks = list(game.ranks())
        mine = ranks.pop(seat)
        return sum((mine < rank) + (mine <= rank) for rank in ranks) / 2 / len(ranks)
    views = [game.view(other) for other in range(game.players)]
    me = views.pop(seat)
    lead = _pandas_lead if isinstance(me, TrashPandasView) else _grid_lead
    return sum(1 / (1 + exp(-lead(me, rival))) for rival in views) / len(views)


def is_nearly_over(view: Any) -> bool:
    """Then playing to the end is quick, and better than any estimate."""
    return isinstance(view, TrashPandasView) and view.deck_size <= 5


def _pandas_lead(me: Any, rival: Any) -> float:
    deck: int = me.deck_size
    early = deck / (deck + 50)
    soon = 0.26 - 0.2 * early  # the share of a hand that will simply be stashed
    points = 2.6 * ((me.turn == me.seat) - (me.turn == rival.seat))
    points += early * (
        sum(map(_IN_HAND.__getitem__, me.hand)) - sum(map(_IN_HAND.__getitem__, rival.hand))
    )

    def counts(card: str) -> list[float]:
        return [view.stash.count(card) + soon * view.hand.count(card) for view in (me, rival)]

    mine, theirs = counts("blammo")
    points += mine - theirs
    for card, (first, second) in _PRIZES.items():
        mine, theirs = counts(card)
        points += first * (mine - theirs) / sqrt((mine - theirs) ** 2 + 2.4 + 0.6 * deck)
        points += 0.7 * (1 - early) * second * (min(mine, 1) - min(theirs, 1))
    return float(points / (2.8 + 0.05 * deck))


def _grid_lead(me: Any, rival: Any) -> float:
    def progress(seat: int) -> float:
        grid = me.grids[seat]
        return float(me.hands_won[seat] + 0.7 ** (grid.count(None) + grid.count("trashed")))

    return progress(me.seat) - progress(rival.seat)
