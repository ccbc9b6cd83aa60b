"""Bot tournaments at four card games.

The names in `__all__` are the public API, with those of `tourney.learning` and those that a new
game takes from `tourney.games.board` and `tourney.games.encoding`. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "2.0.0"

__all__ = [
    "Bot",
    "Card",
    "Event",
    "EventType",
    "Game",
    "IllegalAction",
    "Known",
    "Log",
    "Option",
    "Phase",
    "Record",
    "Result",
    "Review",
    "Rules",
    "Standings",
    "Token",
    "TourneyError",
    "TrashCanView",
    "TrashPandasView",
    "TrashView",
    "TrashedView",
    "View",
    "check_game",
    "compare",
    "decisions",
    "events",
    "house_bot",
    "new_game",
    "open_log",
    "review",
    "run",
    "standings",
    "tune",
]

if TYPE_CHECKING:
    from tourney.arena.tournament import run
    from tourney.author.compare import compare
    from tourney.bot import Bot
    from tourney.bots.house import house_bot
    from tourney.errors import IllegalAction, TourneyError
    from tourney.games import Event, Game, View, new_game
    from tourney.games.checking import check_game
    from tourney.games.contract import Option, Result
    from tourney.games.events import EventType
    from tourney.games.grid import TrashCanView, TrashedView, TrashView
    from tourney.games.pandas import TrashPandasView
    from tourney.games.pandas.cards import Card, Token
    from tourney.games.pandas.view import Known, Phase
    from tourney.games.plugin import Rules
    from tourney.log.opening import open_log
    from tourney.log.reader import Log
    from tourney.log.record import Record
    from tourney.ratings.standings import Standings
    from tourney.ratings.table import standings
    from tourney.replay.frames import events
    from tourney.replay.moves import decisions
    from tourney.reviews.report import Review
    from tourney.reviews.review import review
    from tourney.tuning.tune import tune
else:
    # Loaded on first use, so that `--help` and a bot's process pay only for what they touch.
    _HOMES = {
        "bot": ["Bot"],
        "errors": ["IllegalAction", "TourneyError"],
        "games": ["Event", "Game", "View", "new_game"],
        "bots.house": ["house_bot"],
        "games.checking": ["check_game"],
        "games.contract": ["Option", "Result"],
        "games.events": ["EventType"],
        "games.pandas.cards": ["Card", "Token"],
        "games.pandas.view": ["Known", "Phase"],
        "games.plugin": ["Rules"],
        "replay.frames": ["events"],
        "games.grid": ["TrashCanView", "TrashedView", "TrashView"],
        "games.pandas": ["TrashPandasView"],
        "ratings.table": ["standings"],
        "log.reader": ["Log"],
        "log.opening": ["open_log"],
        "log.record": ["Record"],
        "replay.moves": ["decisions"],
        "ratings.standings": ["Standings"],
        "reviews.report": ["Review"],
        "reviews.review": ["review"],
        "author.compare": ["compare"],
        "tuning.tune": ["tune"],
        "arena.tournament": ["run"],
    }

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"tourney.{home}"), name)
        raise AttributeError(f"module 'tourney' has no attribute {name!r}")

    def __dir__():
        return __all__
