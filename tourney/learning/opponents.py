"""The bots that a learner plays against. They run in the learner's process, with no limits."""

import math
import sys
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from tourney.bot import Bot
from tourney.entrants.discovery import resolve
from tourney.entrants.entrant import write_files
from tourney.errors import TourneyError
from tourney.hosting.child.guest import as_legal
from tourney.hosting.child.loading import greeting_of
from tourney.hosting.players.base import Player
from tourney.hosting.players.house import house_player
from tourney.hosting.players.inprocess import LocalPlayer
from tourney.hosting.protocol import Greeting, Start

Opponent = str | type[Bot]


def player_for(opponent: Opponent, scratch: Path) -> Player:
    if isinstance(opponent, type) and issubclass(opponent, Bot):
        return _ClassPlayer(opponent)
    if not isinstance(opponent, str):
        raise TourneyError(
            f"An opponent is a bot's name or path, or a subclass of Bot, not {opponent!r}."
        )
    entrant = resolve(opponent)
    if player := house_player(entrant):
        return player
    folder = Path(mkdtemp(dir=scratch))
    write_files(entrant.files, folder)
    return LocalPlayer(entrant, folder)


class _ClassPlayer(Player):
    def __init__(self, cls: type[Bot]) -> None:
        super().__init__()
        self.cls = cls

    def greet(self) -> Greeting:
        return greeting_of(self.cls)

    def start(self, start: Start) -> None:
        file = getattr(sys.modules.get(self.cls.__module__), "__file__", None)  # none in a notebook
        self.bot = self.cls._seated(int(start.seed, 16), {}, Path(file or "").parent, math.inf)

    def act(self, view: Any) -> str:
        return as_legal(self.bot.act(view), view)

    def finish(self, view: Any) -> None:
        self.bot.finish(view)
