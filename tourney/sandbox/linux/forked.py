"""Confined processes on Linux, forked by the zygote."""

import itertools
import os
import pickle
import re
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec

from tourney.bots.entrant import Entrant
from tourney.errors import RunnerFailure
from tourney.sandbox import interpreter, scratch
from tourney.sandbox.checks import Problems
from tourney.sandbox.hints import NO_MOVES, REFUSED_MOVE
from tourney.sandbox.linux.cores import Cores
from tourney.sandbox.linux.meters import cpu_clock_id, read_usage
from tourney.sandbox.linux.preload import NEEDS_OWN_IMPORTS, Imports, Preloaded, scan_imports
from tourney.sandbox.process import TICK, BotProcess, LaunchSpec, Usage
from tourney.sandbox.protocol import MAX_REPLY
from tourney.sandbox.runtimes import runtime_paths

_ZYGOTE_ENDED = "The process that starts bots has ended. Was it killed, or short of memory?"
# For a line such as `#!/usr/bin/env python3`. The sandbox can read no programs but these.
_PATH = f"{os.path.dirname(sys.executable)}:/usr/local/bin:/usr/bin:/bin"
_MAX_ZYGOTES = 24
_TICK_MS = int(1000 * TICK)
_STACK_WAIT_MS = 300  # on a busy machine, a bot may wait that long for its core


class Zygote:
    """The referee's connection to one zygote."""

    def __init__(self, control: socket.socket, loaded: Preloaded) -> None:
        self.control, self.loaded = control, loaded
        self.excluded: set[str] = set()  # the hashes of bots that must import its library alone
        self._lock = threading.Lock()

    def ask(self, request: bytes, *pipes: int) -> bytes:
        """Send a request, with any file descriptors, and return the answer."""
        with self._lock, suppress(OSError):
            socket.send_fds(self.control, [request], pipes)
            if answer := self.control.recv(1 << 16):
                return answer
        raise RunnerFailure(_ZYGOTE_ENDED)

    def fork_with_library(self, name: str) -> "Zygote | None":
        """Start a child zygote that also loads a library. Return None if it cannot be shared."""
        control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.ask(name.encode(), theirs.fileno())
        if answer := control.recv(1 << 16):
            return Zygote(control, msgspec.json.decode(answer, type=Preloaded))
        control.close()
        return None


class ForkLauncher:
    """The starter of confined bots, each of which is forked by a zygote."""

    def __init__(self, private: Sequence[Path], hash_seed: int = 0) -> None:
        self._private, reset = private, interpreter.make_preexec(scratch.MAX_BYTES)
        control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                interpreter.python_command("tourney.sandbox.linux.zygote"),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=interpreter.clean_environment(hash_seed) | {"PATH": _PATH},
                preexec_fn=reset,
                process_group=0,  # out of the reach of Ctrl-C, but in this session
            )
        self._cores, self._lock = Cores(), threading.Lock()
        self._first = Zygote(control, Preloaded())
        self._others: dict[tuple[str, ...], Zygote | None] = {}  # by the libraries that each has
        self._imports: dict[tuple[str, str], Imports] = {}  # by a bot's hash and entry
        answer = self._first.ask(pickle.dumps([Path(tempfile.gettempdir()).resolve(), *private]))
        root, self.problems = msgspec.json.decode(answer, type=tuple[str, Problems])
        self.root = Path(root)

    def launch(self, spec: LaunchSpec, entrant: Entrant) -> BotProcess:
        """Start a bot, and return its process once it is confined."""
        if spec.command and not Path(spec.command[0]).is_relative_to(spec.directory):
            spec.runtime = runtime_paths(spec.command[0], self._private)
        zygote = self._first if spec.command else self._choose_zygote(entrant)
        return ForkedProcess(spec, entrant.hash, zygote, self._cores)

    def _choose_zygote(self, entrant: Entrant) -> Zygote:
        """Return the zygote that has loaded the most of a bot's libraries, and no others."""
        if (key := (entrant.hash, entrant.entry)) not in self._imports:
            self._imports[key] = scan_imports(entrant.files, entrant.entry)
        zygote, (libraries, own) = self._first, self._imports[key]
        for names in itertools.accumulate((name,) for name in libraries):
            with self._lock:
                if names not in self._others and len(self._others) < _MAX_ZYGOTES:
                    self._others[names] = zygote.fork_with_library(names[-1])
            child = self._others.get(names)
            # A bot's own file with the name of a module would have been imported in its place.
            if not child or entrant.hash in child.excluded or child.loaded.modules & own:
                break
            zygote = child
        return zygote

    def on_one_core(self) -> AbstractContextManager[None]:
        """Return a context in which all bots that start share one core."""
        return self._cores.table()

    def close(self) -> None:
        """End the zygotes, which kill their bots and remove their folders."""
        for zygote in filter(None, [*reversed(self._others.values()), self._first]):
            zygote.control.close()
        if self._process.wait() and self.root.is_absolute():  # killed, so it could not clear up
            scratch.remove(self.root)


class ForkedProcess(BotProcess):
    """A confined bot, which the referee talks to over pipes with no thread in between."""

    def __init__(self, spec: LaunchSpec, bot_hash: str, zygote: Zygote, cores: Cores) -> None:
        """Fork the process, send it its launch spec, and wait until it is confined."""
        super().__init__(spec)
        self._bot_hash, self._zygote = bot_hash, zygote
        stdin, self._messages = os.pipe()
        self._replies, stdout = os.pipe()
        self._prints, stderr = os.pipe()
        self._pipes = [self._messages, self._replies, self._prints]  # while they are open
        try:
            self.pid = int(zygote.ask(b"fork", stdin, stdout, stderr))
        finally:
            for pipe in (stdin, stdout, stderr):
                os.close(pipe)
        cores.pin(self.pid)
        os.set_blocking(self._messages, False)
        os.set_blocking(self._prints, False)
        self._clock_id = cpu_clock_id(self.pid)
        self._poller = select.poll()
        self._poller.register(self._replies, select.POLLIN)
        self._poller.register(self._prints, select.POLLIN)
        self._only_a_reply = [(self._replies, select.POLLIN)]
        self._unread = b""
        if not self.exchange(msgspec.json.encode(spec) + b"\n", lambda: None):
            raise self.setup_error()
        self.cpu = self.clock() - zygote.loaded.seconds

    def exchange(self, message: bytes, tick: Callable[[], None]) -> bytes:
        """Send a line and return the reply, usually with one write, one poll and one read."""
        try:
            sent = os.write(self._messages, message)
        except OSError:
            sent = 0
        # Nearly always: the message went whole, and the next thing to happen is one whole line.
        ready = self._poller.poll(_TICK_MS) if sent == len(message) and not self._unread else None
        if ready == self._only_a_reply:
            line = os.read(self._replies, 256)
            if line.find(b"\n") == len(line) - 1:
                return line
            self._unread = line
        return self._exchange_slowly(message[sent:], tick, waited=ready == [])

    def _exchange_slowly(self, unsent: bytes, tick: Callable[[], None], waited: bool) -> bytes:
        """Finish an exchange of any length, and collect what the bot prints meanwhile."""
        next_tick = time.monotonic() + (0 if waited else TICK)
        while len(self._unread) <= MAX_REPLY and (unsent or b"\n" not in self._unread):
            if unsent:
                unsent = self._send(unsent)
            if time.monotonic() >= next_tick:
                tick()
                next_tick = time.monotonic() + TICK
            for pipe, _ in self._poller.poll(_TICK_MS):
                data = os.read(pipe, 1 << 16)
                if pipe == self._prints:
                    self.record_stderr(data)
                    if not data:
                        self._poller.unregister(pipe)
                elif not data:
                    return b""
                else:
                    self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        return line + b"\n"

    def _send(self, data: bytes) -> bytes:
        """Write what fits into the bot's input, and return the rest."""
        try:
            return data[os.write(self._messages, data) :]
        except BlockingIOError:
            return data
        except BrokenPipeError:  # what it wrote before it went still counts
            return b""

    def clock(self) -> float:
        try:
            return time.clock_gettime(self._clock_id)
        except OSError:  # only its parent's death takes a child's clock away
            raise RunnerFailure(_ZYGOTE_ENDED) from None

    def usage(self) -> Usage:
        return read_usage(self.pid, sum(self._zygote.loaded.mapped.values()))

    def pids(self) -> Sequence[int]:
        return [self.pid]

    def machine_fault(self, error_text: str) -> str:
        """Return the cause if the bot failed because Landlock is too old to let files move."""
        if re.search(REFUSED_MOVE, error_text):
            with suppress(Exception):  # there may be no Landlock at all
                from py_landlock import get_abi_version

                return NO_MOVES if get_abi_version() == 1 else ""
        return ""

    def python_stack(self) -> str:
        """Signal a Python bot to print its stack, and return that."""
        self.record_stderr(self._read_prints())
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGUSR1)  # at which the zygote has set it to print its stack
        self._poller.poll(_STACK_WAIT_MS)
        time.sleep(2 * TICK)  # it is written in many small pieces
        return self._read_prints().decode(errors="replace")

    def _read_prints(self) -> bytes:
        """Return what it has printed since the last read, without waiting."""
        with suppress(BlockingIOError):
            return os.read(self._prints, 1 << 16)
        return b""

    def end(self) -> int:
        """Have the zygote kill it, close its pipes, and return its exit code."""
        try:
            code = int(self._zygote.ask(b"%d" % self.pid))
            self.record_stderr(self._read_prints())
        finally:
            while self._pipes:
                os.close(self._pipes.pop())
        if code == NEEDS_OWN_IMPORTS and self._zygote.loaded.used_random:
            self._zygote.excluded.add(self._bot_hash)
            self.needs_restart = True
        return code
