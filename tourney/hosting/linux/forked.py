"""Confined processes on Linux, forked by the zygote."""

import ctypes
import os
import re
import select
import signal
import socket
import stat
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from tourney.errors import RunnerFailure
from tourney.hosting import interpreter
from tourney.hosting.orders import Order, Ready
from tourney.hosting.process import TICK, BotProcess, Usage
from tourney.hosting.protocol import MAX_REPLY

_STATUS = re.compile(rb"^(VmHWM|VmPTE|VmSwap|Threads):\s+(\d+)", re.MULTILINE)
_ORPHANED = "The process that starts bots has ended. Was it killed?"
_TICK_MS = int(1000 * TICK)


class Zygote:
    """The referee's end of the zygote."""

    def __init__(self, private: list[Path]) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = interpreter.start(
                interpreter.python_running("tourney.hosting.linux.zygote"),
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=interpreter.scrubbed_environment(),
            )
        self._lock = threading.Lock()
        self._cores: set[int] | None = None
        paths = [Path(tempfile.gettempdir()).resolve(), *private]
        ready = msgspec.json.decode(
            self.ask(msgspec.msgpack.encode(list(map(os.fsencode, paths)))), type=Ready
        )
        self.root, self.lacks = Path(ready.root), ready.lacks

    def ask(self, request: bytes, *pipes: int) -> bytes:
        with self._lock, suppress(OSError):
            socket.send_fds(self._control, [request], pipes)
            if answer := self._control.recv(1 << 16):
                return answer
        raise RunnerFailure(_ORPHANED)

    def launch(self, order: Order, memory_limit: int) -> BotProcess:
        process = ForkedProcess(self, order, memory_limit)
        if self._cores:
            os.sched_setaffinity(process.pid, self._cores)
        process.set_up(msgspec.json.encode(order) + b"\n")
        return process

    @contextmanager
    def on_one_core(self) -> Iterator[None]:
        """Keep this thread and new bots on one core: a reply from another is six times slower."""
        allowed = os.sched_getaffinity(0)
        with _a_free_core(allowed) as core:
            if core is not None:
                with suppress(OSError):  # a container may refuse, which costs only speed
                    os.sched_setaffinity(0, {core})
                    self._cores = {core}
            try:
                yield
            finally:
                if self._cores:
                    os.sched_setaffinity(0, allowed)
                self._cores = None

    def close(self) -> None:
        self._control.close()
        self._process.wait()


@contextmanager
def _a_free_core(allowed: set[int]) -> Iterator[int | None]:
    """One that no other referee on this machine has taken, or two could share while another idles.

    The claim is the name of a socket that never listens. The kernel frees it however we end.
    """
    current = ctypes.CDLL(None).sched_getcpu()
    with socket.socket(socket.AF_UNIX) as claim:
        for core in sorted(allowed, key=lambda core: core != current):
            try:
                claim.bind(f"\0tourney-core-{core}")
            except OSError:
                continue
            yield core
            return
        yield None


class ForkedProcess(BotProcess):
    def __init__(self, zygote: Zygote, order: Order, memory_limit: int) -> None:
        super().__init__(Path(order.home), memory_limit)
        stdin, self._messages = os.pipe()
        self._replies, stdout = os.pipe()
        self._prints, stderr = os.pipe()
        self._zygote, self._order = zygote, order
        try:
            self.pid = int(zygote.ask(b"fork", stdin, stdout, stderr))
        finally:
            for pipe in (stdin, stdout, stderr):
                os.close(pipe)
        os.set_blocking(self._messages, False)
        os.set_blocking(self._prints, False)
        self._clock_id = ~self.pid << 3 | 2  # what clock_getcpuclockid gives
        self._poller = select.poll()
        self._poller.register(self._replies, select.POLLIN)
        self._poller.register(self._prints, select.POLLIN)
        self._only_a_reply = [(self._replies, select.POLLIN)]
        self._unread = b""

    def set_up(self, order: bytes) -> None:
        """Wait until it is confined. No bot's code has run yet, so a failure is no bot's fault."""
        os.write(self._messages, order)
        if os.read(self._replies, 1) != b"\n":
            raise RunnerFailure(
                f"A bot's process could not be set up: {self.stop(None).traceback.strip()}"
            )
        self.cpu = self.clock()

    def exchange(self, message: bytes) -> bytes:
        if self.fault:
            raise self.fault
        try:
            sent = os.write(self._messages, message)
        except OSError:
            sent = 0
        # Nearly always: the message went whole, and the next thing to happen is one whole line.
        if (
            sent == len(message)
            and not self._unread
            and self._poller.poll(_TICK_MS) == self._only_a_reply
        ):
            line = os.read(self._replies, 256)
            if line.find(b"\n") == len(line) - 1:
                self.settle()
                return line
            self._unread = line
        return self._exchange_patiently(message[sent:])

    def _exchange_patiently(self, unsent: bytes) -> bytes:
        next_tick = time.monotonic() + TICK
        while unsent or b"\n" not in self._unread[: MAX_REPLY + 1]:
            if unsent:
                unsent = self._send(unsent)
            if len(self._unread) > MAX_REPLY:
                raise self.too_long(self._unread)
            for pipe, _ in self._poller.poll(_TICK_MS):
                data = os.read(pipe, 1 << 16)
                if pipe == self._prints:
                    self.heard(data)
                    if not data:
                        self._poller.unregister(pipe)
                elif not data:
                    raise self.stop(None)
                else:
                    self._unread += data
            if time.monotonic() >= next_tick:
                self.tick()
                next_tick = time.monotonic() + TICK
        line, _, self._unread = self._unread.partition(b"\n")
        self.settle()
        return line + b"\n"

    def _send(self, data: bytes) -> bytes:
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
            raise RunnerFailure(_ORPHANED) from None

    def usage(self) -> Usage:
        about, status = f"/proc/{self.pid}", _status(f"/proc/{self.pid}")
        if b"VmHWM" not in status:  # its first thread has ended, but another may live on
            for thread in os.listdir(f"{about}/task")[-1:]:
                about += f"/task/{thread}"
                status = _status(about)
        threads, open_files = status.pop(b"Threads", 0), {}
        with suppress(OSError):
            for name in os.listdir(f"{about}/fd"):
                file = os.stat(f"{about}/fd/{name}")
                if stat.S_ISREG(file.st_mode) and not file.st_nlink:
                    open_files[file.st_ino] = file.st_size
        return Usage(1024 * sum(status.values()), threads, open_files)

    def whereabouts(self) -> str:
        if self._order.command:
            return ""
        with suppress(BlockingIOError):
            self.heard(os.read(self._prints, 1 << 16))
        os.kill(self.pid, signal.SIGUSR1)  # to which the zygote has set its stack to be printed
        time.sleep(5 * TICK)
        with suppress(BlockingIOError):
            stack = os.read(self._prints, 1 << 16).decode(errors="replace")
            if own := re.search(
                rf'"{re.escape(self._order.directory)}/(.{{1,200}})", line (\d{{1,9}})', stack
            ):
                return f"{own[1]}, line {own[2]}"
        return ""

    def end(self) -> int:
        try:
            code = int(self._zygote.ask(b"%d" % self.pid))
            with suppress(BlockingIOError):
                self.heard(os.read(self._prints, 1 << 16))
        finally:
            for pipe in (self._messages, self._replies, self._prints):
                os.close(pipe)
        return code


def _status(about: str) -> dict[bytes, int]:
    with suppress(OSError), open(f"{about}/status", "rb", buffering=0) as file:
        return {name: int(value) for name, value in _STATUS.findall(file.read(8192))}
    return {}
