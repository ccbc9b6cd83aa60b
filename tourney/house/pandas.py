"""For bots that were written when greedy's Trash Pandas lived here."""

from tourney.games.pandas.house import PARAMS as WEIGHTS
from tourney.games.pandas.house import greedy as choose

__all__ = ["WEIGHTS", "choose"]
