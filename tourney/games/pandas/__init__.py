"""Trash Pandas: rules P1 to P16."""

from tourney.games.pandas.game import TrashPandas
from tourney.games.pandas.view import TrashPandasView

__all__ = ["TrashPandas", "TrashPandasView"]
