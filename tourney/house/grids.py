"""For bots that were written when greedy's grid games lived here."""

from tourney.games.grid.house import greedy as choose

__all__ = ["choose"]
