"""A bot that plays in a process of its own, and is held to the limits there."""

import re
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from math import ceil, inf
from pathlib import Path
from typing import Any

import msgspec

from tourney.bots.entrant import Entrant
from tourney.errors import RunnerFailure
from tourney.log.record import SeatEvidence
from tourney.sandbox import scratch
from tourney.sandbox.hints import with_hint
from tourney.sandbox.players.base import BotPlayer
from tourney.sandbox.process import TICK, BotProcess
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

MAX_THREADS = 64
_MAX_BATCH_OUTPUT = 128 << 10
_INSPECT_EVERY = 0.005  # seconds of a bot's CPU time: too short to fill much memory or disk
_FREE_TICKS = 2  # of each wait, which may be spent in getting the message to the bot
_OUT_OF_MEMORY = r"java\.lang\.OutOfMemoryError|heap out of memory|std::bad_alloc"
_CUT = "\n[The rest of its output is not kept.]\n"
_FLUSH = (
    " If it did write its reply, the reply is stuck in a buffer: end it with a newline and flush"
    " standard output."
)
_encode = msgspec.json.Encoder().encode


def sleep_allowance(limits: Limits) -> float:
    """Return the seconds that a bot may spend asleep or blocked in one game."""
    return 3 + 3 * limits.move_time


class ProcessPlayer(BotPlayer):
    """A bot that is held to `limits` in a process of its own.

    The process starts when it is first needed, and again after a fatal fault.
    """

    def __init__(self, entrant: Entrant, limits: Limits, launch: Callable[[], BotProcess]) -> None:
        super().__init__()
        self.entrant, self.limits, self._launch = entrant, limits, launch
        self.table: Sequence[ProcessPlayer] = ()
        """The players whose limits are checked while this one thinks."""
        self.sent: list[bytes] | None = None
        """Set this to a list, and each message is added to it as it is sent."""
        self._fault: Forfeit | None = Forfeit("crash", "Its process has not started.")
        """Why it has no process, or None while it has one."""
        self._sees_the_end = True
        self._room, self._batch_room = MAX_OUTPUT, _MAX_BATCH_OUTPUT  # for its prints

    def greet(self) -> Greeting:
        self.used = 0.0
        if self._greeting and not self._fault:
            return self._greeting
        self._process = self._launch()
        self._spec = self._process.spec
        self._clock = partial(getattr, self._process, "cpu")
        self._greeting = self._fault = None
        self._answers, self._next_inspection, self.slept = 0, 0.0, 0.0
        try:
            greeting: Greeting = self._send(Hello(PROTOCOL, self.entrant.params))
        except Forfeit as fault:
            if self._process.needs_restart:
                self.evidence.output.clear()
                return self.greet()
            if fault.kind == "timeout" and _FLUSH not in fault.reason:
                fault.reason = f"It did not start within --startup-time. {fault.reason}"
            raise
        finally:
            self.used += self.slept
        self._greeting = greeting
        return greeting

    def finish(self, view: Any) -> None:
        if self._sees_the_end:
            try:
                super().finish(view)
            finally:
                # A fault here costs no game, so it must not waste time again.
                self._sees_the_end = not self._fault

    def take_evidence(self) -> SeatEvidence:
        self._room = min(MAX_OUTPUT, self._batch_room) if self._batch_room > 0 else -1
        return super().take_evidence()

    def close(self) -> None:
        self._stop(Forfeit("crash", "Its process was closed."))

    def _send(self, message: Message) -> Any:
        """Give the bot a message, and charge it for all its CPU time since its last reply."""
        process, limits, kind = self._process, self.limits, type(message)
        if kind is Start:
            self.slept = 0.0
        left = inf  # of the time for the game, to the millisecond
        if limits.game_time and kind not in (Hello, Finish):
            left = ceil(1000 * (limits.game_time - self.spent)) / 1000
        allowed = limits.startup_time if kind is Hello else limits.move_time
        self._cpu_limit, self._ticks = allowed if allowed < left else left, 0
        line = _encode(message) + b"\n"
        if self.sent is not None:
            self.sent.append(line)
        try:
            if self._fault or not (reply := process.exchange(line, self._tick)):
                raise self._stop(None)
            now = process.clock()
            self.used = now - process.cpu
            if now >= self._next_inspection or self.used > self._cpu_limit:
                self._inspect(now)
            process.cpu = now
            self._answers += 1
            return parse_reply(reply, kind)
        except Forfeit as fault:
            self._raise_if_machine_failed(fault.reason + fault.traceback)
            if fault.kind == "timeout" and self.used > left:
                fault.reason = f"Its {limits.game_time:g} s for the game ran out. {fault.reason}"
            if kind is Hello or isinstance(fault, Malformed) or fault.kind == "memory":
                self._stop(fault)  # it cannot go on after that
            raise
        finally:
            if process.output:
                self._take_output(len(self.evidence.times) + (kind is Act))

    def _tick(self) -> None:
        """Check its limits and its rivals', after one more TICK of waiting for its reply."""
        # Counting ticks, not reading the time, forgives a machine that was stalled or suspended.
        self._ticks += 1
        process, limits, waited = self._process, self.limits, self._ticks * TICK
        now = process.clock()
        self._inspect(now)
        grace = 1 + (3 * limits.move_time if self._greeting else limits.startup_time)
        if waited > grace + 25 * (now - process.cpu):
            reason = f"It gave no answer in {waited:.1f} s, asleep or blocked."
            raise self._stop(Forfeit("timeout", reason + (_FLUSH if self._spec.command else "")))
        self.slept = process.add_sleep(self.slept, TICK if self._ticks > _FREE_TICKS else 0, now)
        if self._greeting and self.slept > sleep_allowance(limits):
            limit = f"the limit of {sleep_allowance(limits):g} s for one game"
            reason = f"It was asleep or blocked for longer than {limit}."
            raise self._stop(Forfeit("timeout", reason))
        for rival in self.table:
            if rival is not self and not rival._fault:
                with suppress(Forfeit):  # which is raised again at its own next turn
                    rival._inspect(rival._process.clock())

    def _inspect(self, now: float) -> None:
        """Stop the bot and raise Forfeit if it has passed a limit on memory, time or disk."""
        self._next_inspection = now + _INSPECT_EVERY
        usage, used, memory = self._process.usage(), now - self._process.cpu, self.limits.memory
        self.peak_memory = max(self.peak_memory, usage.memory)
        kind = "memory"
        if usage.memory > memory << 20:
            reason = f"It held {usage.memory >> 20:,} MB; the limit is {memory:,} MB."
        elif used > self._cpu_limit + self._process.clock_tolerance:
            kind = "timeout"
            reason = f"It used {used:.3f} s of CPU time; the limit is {self._cpu_limit:g} s."
        elif usage.threads > MAX_THREADS:
            reason = f"It ran {usage.threads} threads; the limit is {MAX_THREADS}."
        elif scratch.exceeds_quota(self._spec.home, usage.open_files, self._spec.quota):
            limit = f"{scratch.MAX_BYTES >> 20} MB and {scratch.MAX_FILES:,} files"
            reason = f"Its scratch folder passed the limit of {limit}."
        else:
            return
        raise self._stop(Forfeit(kind, reason))

    def _stop(self, fault: Forfeit | None) -> Forfeit:
        """End the process, remove its folders and return its fault. Pass None if it has died."""
        if self._fault is None:
            self.used = max(0.0, self._process.clock() - self._process.cpu)
            if fault and fault.kind == "timeout":
                self._explain_timeout(fault)
            code = self._process.end()
            self._fault = fault or self._explain_exit(code)
            scratch.remove(self._spec.home, self._spec.directory)
        return self._fault

    def _explain_timeout(self, fault: Forfeit) -> None:
        """Add to the reason the bot's line that was running, and a hint if one applies."""
        stack = "" if self._spec.command else self._process.python_stack()
        if own := re.search(
            rf'"{re.escape(self._spec.home)}/(.{{1,200}})", line (\d{{1,9}})', stack
        ):
            fault.reason += f" It was stopped at {own[1]}, line {own[2]}."
        if self._answers and self.used > self._cpu_limit:  # it has loaded, and was not asleep
            move = self._answers - 1  # `hello` and `start` come before the first move
            fault.reason = with_hint(fault.reason, f"Timeout at move {move}\n{stack}")

    def _explain_exit(self, code: int) -> Forfeit:
        """Return the fault of a process that has ended by itself."""
        tail = self._process.tail.decode(errors="replace")
        if re.search(_OUT_OF_MEMORY, tail):
            reason = f"It ran out of memory; the limit is {self.limits.memory:,} MB."
            return Forfeit("memory", reason, tail)
        if code >= 0:
            reason = f"Its process ended with exit status {code}."
        elif code == -getattr(signal, "SIGKILL", 0):
            reason = "Its process was killed, or closed its end of the protocol."
        else:
            reason = f"Its process died of signal {-code} ({signal.strsignal(-code)})."
        return Forfeit("crash", with_hint(reason, tail), tail)

    def _raise_if_machine_failed(self, error_text: str) -> None:
        """Raise RunnerFailure if a full disk or an old kernel caused the bot's error."""
        scratch.raise_if_disk_full(Path(self._spec.home).parent, error_text)
        if cause := self._process.machine_fault(error_text):
            raise RunnerFailure(f"{self.entrant.name} cannot play on this machine: {cause}.")

    def _take_output(self, decision: int) -> None:
        """Record as much of the process's prints as there is room for."""
        output = self._process.output
        size = len(output)  # another thread may add more
        if self._room >= 0:
            text = output[: self._room].decode(errors="replace")
            self.evidence.output.append((decision, text + (_CUT if size > self._room else "")))
            self._batch_room -= min(size, self._room)
            self._room -= size
        del output[:size]
