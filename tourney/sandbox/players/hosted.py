"""A bot that plays in a process of its own: the referee's side of the protocol."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil, inf
from typing import Any

import msgspec

from tourney.bots.entrant import Entrant
from tourney.log.record import SeatEvidence
from tourney.sandbox.players.base import BotPlayer
from tourney.sandbox.process import BotProcess, NoAnswer
from tourney.sandbox.protocol import (
    MAX_OUTPUT,
    PROTOCOL,
    Act,
    Finish,
    Forfeit,
    Greeting,
    Hello,
    Malformed,
    Message,
    Start,
    parse_reply,
)
from tourney.settings import Limits

_encode = msgspec.json.Encoder().encode
_MAX_BATCH_OUTPUT = 128 << 10
_CUT = "\n[The rest of its output is not kept.]\n"
_FLUSH = (
    " If it did write its reply, the reply is stuck in a buffer: end it with a newline and flush"
    " standard output."
)


def sleep_allowance(limits: Limits) -> float:
    """Return the seconds that a bot may spend asleep or blocked in one game."""
    return 3 + 3 * limits.move_time


class ProcessPlayer(BotPlayer):
    """A bot that is held to `limits` in a process of its own.

    The process starts when it is first needed, and again after a fatal fault.
    """

    process: BotProcess

    def __init__(self, entrant: Entrant, limits: Limits, launch: Callable[[], BotProcess]) -> None:
        super().__init__()
        self.entrant, self.limits, self._launch = entrant, limits, launch
        self.table: Sequence[ProcessPlayer] = ()
        """The players whose processes are watched while this one thinks."""
        self.sent: list[bytes] | None = None
        """Set this to a list, and each message is added to it as it is sent."""
        self._sees_the_end = True
        self._room, self._batch_room = MAX_OUTPUT, _MAX_BATCH_OUTPUT  # for its prints

    def greet(self) -> Greeting:
        self.used = 0.0
        if self._greeting and not self.process.fault:
            return self._greeting
        self._greeting = None
        process = self.process = self._launch()
        self._clock = partial(getattr, process, "cpu")
        process.grace, process.memory_limit = 1 + self.limits.startup_time, self.limits.memory
        try:
            greeting: Greeting = self._send(Hello(PROTOCOL, self.entrant.params))
        except Forfeit as fault:
            if process.needs_restart:
                self.evidence.output.clear()
                return self.greet()
            if fault.kind == "timeout" and _FLUSH not in fault.reason:
                fault.reason = f"It did not start within --startup-time. {fault.reason}"
            raise
        finally:
            self.used += process.slept
        process.grace = 1 + 3 * self.limits.move_time
        process.sleep_limit = sleep_allowance(self.limits)
        self._greeting = greeting
        running = [player.process for player in self.table if player._greeting]
        for each in running:
            each.rivals = [other for other in running if other is not each]
        return greeting

    def finish(self, view: Any) -> None:
        if self._sees_the_end:
            try:
                super().finish(view)
            finally:
                # A fault here costs no game, so it must not waste time again.
                self._sees_the_end = not self.process.fault

    def _send(self, message: Message) -> Any:
        process, limits, kind = self.process, self.limits, type(message)
        if kind is Start:
            process.slept = 0.0
        left = inf  # of the time for the game, to the millisecond
        if limits.game_time and kind not in (Hello, Finish):
            left = ceil(1000 * (limits.game_time - self.spent)) / 1000
        allowed = limits.startup_time if kind is Hello else limits.move_time
        process.cpu_limit = allowed if allowed < left else left
        line = _encode(message) + b"\n"
        if self.sent is not None:
            self.sent.append(line)
        try:
            return parse_reply(process.exchange(line), kind)
        except Forfeit as fault:
            process.raise_if_host_error(self.entrant.name, fault.reason + fault.traceback)
            if fault.kind == "timeout" and process.used > left:
                fault.reason = f"Its {limits.game_time:g} s for the game ran out. {fault.reason}"
            if isinstance(fault, NoAnswer) and self.entrant.command():
                fault.reason += _FLUSH
            if kind is Hello or isinstance(fault, Malformed) or fault.kind == "memory":
                process.stop(fault)  # it cannot go on after that
            raise
        finally:
            self.used = process.used
            if process.output or process.peak_memory:
                self._take_output(len(self.evidence.times) + (kind is Act))

    def _take_output(self, decision: int) -> None:
        """Record the process's peak memory, and as much of its prints as there is room for."""
        process = self.process
        self.peak_memory, process.peak_memory = max(self.peak_memory, process.peak_memory), 0
        if size := len(process.output):
            if self._room >= 0:
                text = process.output[: self._room].decode(errors="replace")
                ending = _CUT if size > self._room else ""
                self.evidence.output.append((decision, text + ending))
                self._batch_room -= min(size, self._room)
                self._room -= size
            del process.output[:size]

    def take_evidence(self) -> SeatEvidence:
        if hasattr(self, "process"):
            self.slept = self.process.slept
        self._room = min(MAX_OUTPUT, self._batch_room) if self._batch_room > 0 else -1
        return super().take_evidence()

    def close(self) -> None:
        if hasattr(self, "process"):
            self.process.close()
