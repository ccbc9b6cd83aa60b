"""The contract that a bot keeps."""

import random
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any, ClassVar, Self

MOVE_TIME = 1.0  # CPU seconds for a move, unless a contest says otherwise


class Bot(ABC):
    """Subclass this and write `act`. A new instance plays each game.

    `rng`, `params`, `directory` and `time_left()` are ready before `__init__` runs, so an
    `__init__` takes no arguments and need not call `super()`.
    """

    games: ClassVar[Sequence[str]] = ()
    """The games that it plays. Leave it out to play them all."""

    players: ClassVar[Sequence[int]] = ()
    """The table sizes that it plays at. Leave it out to play at them all."""

    needs_sample: ClassVar[bool] = False
    """Set this if it cannot do without `view.sample`. It then plays only the games that have it."""

    params: Mapping[str, Any] = {}
    """Its settings from `--param`, laid over any defaults that the class gives here."""

    _deadline: float | None = None

    @abstractmethod
    def act(self, view: Any) -> str:
        """Return one of `view.legal`."""

    def finish(self, view: Any) -> None:  # noqa: B027 - a hook, which a bot may leave out
        """See the end of the game. `view.result` holds the scores and ranks."""

    @cached_property
    def rng(self) -> random.Random:
        """Its own source of chance, seeded so that its games can be played again."""
        return random.Random(0)

    @cached_property
    def directory(self) -> Path:
        """The folder that holds its own files."""
        return Path(sys.modules[type(self).__module__].__file__ or "").parent

    def time_left(self) -> float:
        """The seconds of CPU time left for this move.

        Outside a run, as in a unit test, each call of `act` has one second.
        """
        now, deadline = time.process_time(), self._deadline
        if deadline is None:
            # No referee says when a move begins, so the deadline is kept with the call itself.
            move = _call_of_act()
            deadline = (move.f_locals if move else vars(self)).setdefault("<due>", now + MOVE_TIME)
        return max(0.0, deadline - now)

    @classmethod
    def _seated(cls, seed: int, params: Mapping[str, Any], directory: Path, until: float) -> Self:
        bot = cls.__new__(cls)
        bot.rng = random.Random(seed)
        bot.params = {**cls.params, **params}
        bot.directory = directory
        bot._deadline = until
        cls.__init__(bot)
        return bot


def _call_of_act() -> FrameType | None:
    """The outermost one in progress, as a bot may ask other bots while it thinks."""
    frame: FrameType | None = sys._getframe()
    found = None
    while frame:
        if frame.f_code.co_name == "act":
            found = frame
        frame = frame.f_back
    return found
