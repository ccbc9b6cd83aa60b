"""A bot that plays from a process of its own: the referee's side of the protocol."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from tourney.entrants.entrant import Entrant
from tourney.hosting.players.base import Player
from tourney.hosting.process import BotProcess
from tourney.hosting.protocol import (
    PROTOCOL,
    Act,
    Finish,
    Forfeit,
    Greeting,
    Hello,
    Malformed,
    Reply,
    Start,
    illegal,
    malformed,
    parse,
)
from tourney.settings import Limits
from tourney.text import shortened

_encode = msgspec.json.Encoder().encode
_AN_ACTION = 'a reply such as {"action": "roll"}'
_MAX_REMEMBERED = 500


class HostedPlayer(Player):
    """If a fault ends its process, the next game gets a new one."""

    process: BotProcess

    def __init__(self, entrant: Entrant, limits: Limits, launch: Callable[[], BotProcess]) -> None:
        super().__init__()
        self.entrant, self.limits, self._launch = entrant, limits, launch
        self.table: Sequence[HostedPlayer] = ()
        self.sent: list[bytes] | None = None
        """Set this to a list, and each message is added to it as it is sent."""
        self._greeting: Greeting | None = None  # of the process that is running
        self._sees_the_end = True
        self._actions: dict[bytes, str] = {}  # the few replies that recur, already parsed

    def greet(self) -> Greeting:
        if self._greeting and not self.process.fault:
            return self._greeting
        self._greeting = None
        process = self.process = self._launch()
        process.allowance, process.grace = self.limits.startup_time, self.limits.startup_time + 1
        expected = f'a greeting such as {{"protocol": {PROTOCOL}}}'
        try:
            line = self._exchange(Hello(PROTOCOL, self.entrant.params))
            greeting = parse(line, Greeting, expected)
            if greeting.protocol is None:
                raise malformed(line, expected)
            if greeting.protocol != PROTOCOL:
                raise Forfeit(
                    "crash",
                    f"It speaks protocol {greeting.protocol}, and tourney speaks {PROTOCOL}.",
                )
        except Forfeit as fault:
            if fault.kind == "timeout":
                fault.reason = f"It did not start within --startup-time. {fault.reason}"
            self._end_process(fault)
            raise
        process.allowance, process.grace = self.limits.move_time, 1 + 3 * self.limits.move_time
        self._greeting = greeting
        running = [player.process for player in self.table if player._greeting]
        for each in running:
            each.rivals = [other for other in running if other is not each]
        return greeting

    def start(self, start: Start) -> None:
        self.greet()
        start.deadline = self.process.cpu + self.limits.move_time
        self._notify(start)

    def act(self, view: Any) -> str:
        process = self.process
        try:
            line = process.exchange(self._line(Act(view, process.cpu + process.allowance)))
            action = self._actions.get(line) or self._action_in(line)
        except Forfeit as fault:
            self._suffer(fault)
            raise
        finally:
            self.evidence.times.append(int(process.used * 1e6))
            if process.output:
                self._take_output()
        if action not in view.legal:
            raise illegal(repr(shortened(action, 200)), view.legal)
        return action

    def _action_in(self, line: bytes) -> str:
        action = parse(line, Reply, _AN_ACTION).action
        if action is None:
            raise malformed(line, _AN_ACTION)
        if len(self._actions) < _MAX_REMEMBERED and len(line) < 100:
            self._actions[line] = action
        return action

    def finish(self, view: Any) -> None:
        if self._sees_the_end:
            try:
                self._notify(Finish(view, self.process.cpu + self.limits.move_time))
            finally:
                # A fault here costs no game, so it must not waste time again.
                self._sees_the_end = not self.process.fault

    def _notify(self, message: msgspec.Struct) -> None:
        try:
            line = self._exchange(message)
            if line != b"{}\n" and parse(line, Reply, "the reply {}").action is not None:
                raise malformed(line, "the reply {}")
        except Forfeit as fault:
            self._suffer(fault)
            raise

    def _exchange(self, message: msgspec.Struct) -> bytes:
        try:
            return self.process.exchange(self._line(message))
        finally:
            self._take_output()

    def _line(self, message: msgspec.Struct) -> bytes:
        line = _encode(message) + b"\n"
        if self.sent is not None:
            self.sent.append(line)
        return line

    def _suffer(self, fault: Forfeit) -> None:
        if isinstance(fault, Malformed) or fault.kind == "memory":
            self._end_process(fault)

    def _end_process(self, fault: Forfeit) -> None:
        self.process.stop(fault)
        self._take_output()

    def _take_output(self) -> None:
        process = self.process
        self.peak_memory = max(self.peak_memory, process.peak_memory)
        if size := len(process.output):
            self.keep_output(bytes(process.output[:size]))
            del process.output[:size]

    def close(self) -> None:
        if hasattr(self, "process"):
            self.process.close()
