"""Whoever fills a seat, as the referee sees it."""

from collections.abc import Callable
from typing import Any

from tourney.errors import TourneyError
from tourney.games.registry import is_openspiel
from tourney.log.record import SeatEvidence
from tourney.sandbox.protocol import Act, Finish, Forfeit, Greeting, Message, Start, illegal


class Player:
    """One bot or person, who plays one game after another.

    `greet`, `start`, `act` and `finish` raise Forfeit for whatever the bot does wrong.
    """

    def __init__(self) -> None:
        self.evidence = SeatEvidence()
        self.peak_memory = 0
        """In bytes, where it is measured."""
        self.used = 0.0
        """The CPU seconds of its last answer, where it is clocked. Loading counts sleep too."""
        self.slept = 0.0
        """The seconds that it spent asleep or blocked in its latest game, where that is known."""
        self.spent = 0.0
        """The CPU seconds of its start and its moves in its latest game."""
        self._greeting: Greeting | None = None  # while the bot is loaded

    def greet(self) -> Greeting:
        """Load the bot if it is not loaded, and return what it says about itself."""
        return Greeting()

    def start(self, start: Start) -> None:
        """Begin a game."""

    def act(self, game: Any) -> str:
        """Show the player the actor's view, and return the action that it chooses.

        This is the one place that judges whether an answer is legal.
        """
        bot = self._greeting
        if bot and (bot.extra_fields or bot.omitted_fields) and is_openspiel(game.name):
            try:
                view = game.view(game.actor, bot.extra_fields, bot.omitted_fields)
            except TourneyError as error:
                raise Forfeit("crash", f"{error} Take that out of its extra_fields.") from None
        else:
            view = game.view(game.actor)
        answer = self.answer(view)
        if type(answer) is str and answer in view.legal:
            return answer
        action: str | None = game.find_action(answer) if is_openspiel(game.name) else None
        if action is None:
            raise illegal(answer, game.legal(), view.numbers if is_openspiel(game.name) else ())
        return action

    def answer(self, view: Any) -> str | int:
        """Return whatever the bot answers, legal or not."""
        raise NotImplementedError

    def finish(self, view: Any) -> None:
        """Show the end of a game."""

    def close(self) -> None:
        """Unload the bot. The next `greet` or `start` loads it again."""

    def note(self, fault: Forfeit, context: str = "") -> None:
        """Record a fault in the evidence."""
        self.evidence.reason, self.evidence.traceback = context + fault.reason, fault.traceback

    def take_evidence(self) -> SeatEvidence:
        """Return the times, prints and fault that were recorded since the last call."""
        evidence, self.evidence = self.evidence, SeatEvidence()
        return evidence


class BotPlayer(Player):
    """A bot, which gets the protocol's messages, and is told the time that each `Start` gives."""

    _clock: Callable[[], float]
    """Returns the reading of the bot's own clock."""
    _asked_at = 0.0
    """That reading at its latest message."""

    def start(self, start: Start) -> None:
        self.greet()
        self._start, self.spent = start, 0.0
        start.deadline = self._deadline(min(start.move_time, start.game_time or start.move_time))
        try:
            self._send(start)
        finally:
            self.spent = self.used
            self.evidence.start_time = int(self.used * 1e6) if start.game_time else 0

    def answer(self, view: Any) -> Any:
        seconds, left = self._start.move_time, self._start.game_time
        if left:
            left = max(0.0, left - self.spent)
            seconds = min(seconds, left)
        try:
            return self._send(Act(view, self._deadline(seconds), left))
        finally:
            self.spent += self.used
            self.evidence.times.append(int(self.used * 1e6))

    def finish(self, view: Any) -> None:
        self._send(Finish(view, self._deadline(self._start.move_time)))

    def _deadline(self, seconds: float) -> float:
        """Note the time of a message, and return the bot's clock `seconds` later."""
        self._asked_at = self._clock()
        return self._asked_at + seconds

    def _send(self, message: Message) -> Any:
        """Give the bot a message, set `used`, and return its greeting, its action or None."""
        raise NotImplementedError
