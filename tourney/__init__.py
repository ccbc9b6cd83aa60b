"""Bot tournaments at four card games.

The names in `__all__` are the public API. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "1.0.0"

__all__ = [
    "Bot",
    "Event",
    "Game",
    "IllegalAction",
    "Record",
    "TourneyError",
    "TrashCanView",
    "TrashPandasView",
    "TrashView",
    "TrashedView",
    "View",
    "decisions",
    "new_game",
    "open_log",
    "run",
    "standings",
]

if TYPE_CHECKING:
    from tourney.bot import Bot
    from tourney.errors import IllegalAction, TourneyError
    from tourney.games import Event, Game, View, new_game
    from tourney.games.grid import TrashCanView, TrashedView, TrashView
    from tourney.games.pandas import TrashPandasView
    from tourney.ratings.table import standings
    from tourney.replay.moves import decisions
    from tourney.runs.log import open_log
    from tourney.runs.record import Record
    from tourney.workflows.tournament import run
else:
    # Loaded on first use, so that `--help` and a bot's process pay only for what they touch.
    _HOMES = {
        "bot": ["Bot"],
        "errors": ["IllegalAction", "TourneyError"],
        "games": ["Event", "Game", "View", "new_game"],
        "games.grid": ["TrashCanView", "TrashedView", "TrashView"],
        "games.pandas": ["TrashPandasView"],
        "ratings.table": ["standings"],
        "runs.log": ["open_log"],
        "runs.record": ["Record"],
        "replay.moves": ["decisions"],
        "workflows.tournament": ["run"],
    }

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"tourney.{home}"), name)
        raise AttributeError(f"module 'tourney' has no attribute {name!r}")

    def __dir__():
        return __all__
