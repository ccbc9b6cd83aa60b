"""The bots that a learner plays against. They run in the learner's process, with no limits."""

import sys
import time
from pathlib import Path
from typing import Any

from tourney.bot import MOVE_TIME, Bot
from tourney.entrants.discovery import resolve
from tourney.errors import TourneyError
from tourney.hosting.child.guest import as_legal
from tourney.hosting.child.loading import greeting_of
from tourney.hosting.host import Host
from tourney.hosting.players.base import Player
from tourney.hosting.players.house import house_player
from tourney.hosting.protocol import Greeting, Start
from tourney.settings.parts import Limits

Opponent = str | Path | type[Bot]


def player_for(opponent: Opponent, host: Host) -> Player:
    if isinstance(opponent, type) and issubclass(opponent, Bot):
        return _ClassPlayer(opponent)
    if not isinstance(opponent, str | Path):
        raise TourneyError(
            f"An opponent is a bot's name or path, or a subclass of Bot, not {opponent!r}."
        )
    entrant = resolve(str(opponent))
    return house_player(entrant) or host.player(entrant, Limits())


class _ClassPlayer(Player):
    def __init__(self, cls: type[Bot]) -> None:
        super().__init__()
        self.cls = cls

    def greet(self) -> Greeting:
        return greeting_of(self.cls)

    def start(self, start: Start) -> None:
        file = getattr(sys.modules.get(self.cls.__module__), "__file__", None)  # none in a notebook
        self.bot = self.cls._seated(
            int(start.seed, 16), {}, Path(file or "").parent, self._deadline()
        )

    def act(self, view: Any) -> str:
        self.bot._deadline = self._deadline()
        return as_legal(self.bot.act(view), view)

    def finish(self, view: Any) -> None:
        self.bot.finish(view)

    @staticmethod
    def _deadline() -> float:
        """It is not enforced, but a bot may think for as long as `time_left()` allows."""
        return time.process_time() + MOVE_TIME
