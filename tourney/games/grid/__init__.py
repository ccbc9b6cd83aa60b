"""The three grid games: one core (rules G1 to G5), and what sets each apart."""

from tourney.games.grid.trash import Trash
from tourney.games.grid.trash_can import TrashCan
from tourney.games.grid.trashed import Trashed
from tourney.games.grid.view import GridView, TrashCanView, TrashedView, TrashView

__all__ = ["GridView", "Trash", "TrashCan", "TrashCanView", "TrashView", "Trashed", "TrashedView"]
