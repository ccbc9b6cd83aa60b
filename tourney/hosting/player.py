"""Whoever fills a seat, as the referee sees it."""

from abc import ABC, abstractmethod
from typing import Any

from tourney.hosting.protocol import MAX_OUTPUT, Forfeit, Greeting, Start
from tourney.records.evidence import Conduct

MAX_BATCH_OUTPUT = 128 << 10
_CUT = "\n[The rest of its output is not kept.]\n"


class Player(ABC):
    """It plays one game after another. `greet`, `start`, `act` and `finish` raise Forfeit."""

    def __init__(self) -> None:
        self.conduct = Conduct()
        self.peak_memory = 0
        """In bytes, where it is measured."""
        self._room, self._batch_room = MAX_OUTPUT, MAX_BATCH_OUTPUT

    def greet(self) -> Greeting:
        """Load the bot, unless it is loaded."""
        return Greeting()

    def start(self, start: Start) -> None:  # noqa: B027 - not every player needs it
        """Begin a game."""

    @abstractmethod
    def act(self, view: Any) -> str:
        """One of `view.legal`."""

    def finish(self, view: Any) -> None:  # noqa: B027
        """See the end of a game."""

    def close(self) -> None:  # noqa: B027
        """Play no more."""

    def note(self, fault: Forfeit, context: str = "") -> None:
        self.conduct.reason, self.conduct.traceback = context + fault.reason, fault.traceback

    def take_conduct(self) -> Conduct:
        """What it did since this was last called."""
        conduct, self.conduct = self.conduct, Conduct()
        self._room = min(MAX_OUTPUT, self._batch_room) if self._batch_room > 0 else -1
        return conduct

    def keep_output(self, data: bytes) -> None:
        if self._room >= 0:
            text = data[: self._room].decode(errors="replace") + _CUT * (len(data) > self._room)
            self.conduct.output.append((len(self.conduct.times), text))
            self._batch_room -= min(len(data), self._room)
            self._room -= len(data)
