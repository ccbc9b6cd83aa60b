"""Bot tournaments at four card games.

The names below are the public API, with those of `tourney.learning` and those that a new
game takes from `tourney.games.board` and `tourney.games.encoding`. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "2.0.0"

if TYPE_CHECKING:
    from tourney.arena.tournament import run as run
    from tourney.author.compare import compare as compare
    from tourney.bot import Bot as Bot
    from tourney.bots.installed import house_bot as house_bot
    from tourney.errors import IllegalAction as IllegalAction
    from tourney.errors import TourneyError as TourneyError
    from tourney.games import Event as Event
    from tourney.games import Game as Game
    from tourney.games import View as View
    from tourney.games import new_game as new_game
    from tourney.games.checking import check_game as check_game
    from tourney.games.contract import Option as Option
    from tourney.games.contract import Result as Result
    from tourney.games.events import EventType as EventType
    from tourney.games.grid import TrashCanView as TrashCanView
    from tourney.games.grid import TrashedView as TrashedView
    from tourney.games.grid import TrashView as TrashView
    from tourney.games.pandas import TrashPandasView as TrashPandasView
    from tourney.games.pandas.cards import Card as Card
    from tourney.games.pandas.cards import Token as Token
    from tourney.games.pandas.view import Known as Known
    from tourney.games.pandas.view import Phase as Phase
    from tourney.games.plugin import Rules as Rules
    from tourney.log.opening import open_log as open_log
    from tourney.log.reader import Log as Log
    from tourney.log.record import Record as Record
    from tourney.ratings.standings import Standings as Standings
    from tourney.ratings.table import standings as standings
    from tourney.replay.frames import events as events
    from tourney.replay.moves import decisions as decisions
    from tourney.reviews.report import Review as Review
    from tourney.reviews.review import review as review
    from tourney.tuning.tune import tune as tune

    __all__: list[str]
else:
    # Loaded on first use, so that `--help` and a bot's process pay only for what they touch.
    _HOMES = {
        "arena.tournament": ["run"],
        "author.compare": ["compare"],
        "bot": ["Bot"],
        "bots.installed": ["house_bot"],
        "errors": ["IllegalAction", "TourneyError"],
        "games": ["Event", "Game", "View", "new_game"],
        "games.checking": ["check_game"],
        "games.contract": ["Option", "Result"],
        "games.events": ["EventType"],
        "games.grid": ["TrashCanView", "TrashedView", "TrashView"],
        "games.pandas": ["TrashPandasView"],
        "games.pandas.cards": ["Card", "Token"],
        "games.pandas.view": ["Known", "Phase"],
        "games.plugin": ["Rules"],
        "log.opening": ["open_log"],
        "log.reader": ["Log"],
        "log.record": ["Record"],
        "ratings.standings": ["Standings"],
        "ratings.table": ["standings"],
        "replay.frames": ["events"],
        "replay.moves": ["decisions"],
        "reviews.report": ["Review"],
        "reviews.review": ["review"],
        "tuning.tune": ["tune"],
    }
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"tourney.{home}"), name)
        raise AttributeError(f"module 'tourney' has no attribute {name!r}")

    def __dir__():
        return __all__
