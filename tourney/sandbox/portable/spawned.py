"""Unconfined bots, started by means that every system has, and cleared up by a watchdog."""

import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

import psutil

from tourney.errors import RunnerFailure
from tourney.sandbox import interpreter, scratch
from tourney.sandbox.checks import try_need, try_scratch_folder
from tourney.sandbox.portable.process_tree import ProcessTree, kill_process_tree
from tourney.sandbox.process import TICK, BotProcess, LaunchSpec
from tourney.sandbox.protocol import MAX_REPLY, not_started
from tourney.sandbox.runtimes import is_bad_program

_RUNNER = "tourney.sandbox.child.runner"
_PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


class SpawnLauncher:
    """The starter of unconfined bots, each of which is a fresh program."""

    def __init__(self, hash_seed: int = 0) -> None:
        self.environment = interpreter.clean_environment(hash_seed)
        self.preexec = interpreter.make_preexec()
        self._watchdog = interpreter.start(
            interpreter.python_command(__name__, tempfile.gettempdir()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=self.environment,
        )
        with self._watchdog.stdout as answer:
            root = answer.readline().decode().strip()
        if not root:
            raise RunnerFailure("The process that looks after bots did not start.")
        self.root = Path(root)
        # A bot will have this process's rights, so this one can stand in for it.
        self.problems = try_scratch_folder(self.root)
        self.problems |= try_need("clock", lambda: sum(psutil.Process().cpu_times()[:2]))
        self.problems |= try_need("memory", lambda: psutil.Process().memory_info().rss)

    def launch(self, spec: LaunchSpec, entrant: object) -> BotProcess:
        """Start a bot, and return its process."""
        try:
            return SpawnedProcess(self, spec)
        except OSError as error:
            if spec.command and is_bad_program(error, spec.command[0]):
                raise not_started(error) from None
            raise

    def tell_watchdog(self, pid: int) -> None:
        """Tell the watchdog that a process has started or, the second time, that it has ended."""
        with suppress(OSError):
            self._watchdog.stdin.write(b"%d\n" % pid)

    def on_one_core(self) -> AbstractContextManager[None]:
        """Return a context that does nothing, since only the sandbox chooses cores."""
        return nullcontext()

    def close(self) -> None:
        """End the watchdog, which kills the bots and removes their folders."""
        self._watchdog.stdin.close()
        self._watchdog.wait()


class SpawnedProcess(ProcessTree, BotProcess):
    """An unconfined bot. Threads wait on its pipes, as Windows cannot do so with a time limit."""

    clock_tolerance = 0.02

    def __init__(self, launcher: SpawnLauncher, spec: LaunchSpec) -> None:
        BotProcess.__init__(self, spec)
        command = spec.command or interpreter.python_command(_RUNNER, spec.directory, spec.entry)
        env = launcher.environment | spec.environment
        super().__init__(command, cwd=spec.home, env=env, preexec_fn=launcher.preexec, **_PIPES)
        launcher.tell_watchdog(self.child.pid)
        self._launcher, self._has_replied = launcher, False
        self._messages: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._read_stderr, daemon=True)
        self._listener.start()
        threading.Thread(target=self._relay_messages, daemon=True).start()
        if not spec.command:  # the bot is not charged for the start of Python
            if not self.exchange(b"", lambda: None):
                raise self.setup_error()
            self.cpu = self.clock()

    def _relay_messages(self) -> None:
        """Write each message and read its reply, until the process is ended."""
        while (message := self._messages.get()) is not None:
            with suppress(OSError):  # what it wrote before it went still counts
                self.child.stdin.write(message)
                self.child.stdin.flush()
            self._replies.put(self.child.stdout.readline(MAX_REPLY + 1))
        with suppress(OSError), self.child.stdout:
            self.child.stdin.close()

    def _read_stderr(self) -> None:
        with self.child.stderr as pipe:
            while data := pipe.read1(1 << 16):
                self.record_stderr(data)

    def exchange(self, message: bytes, tick: Callable[[], None]) -> bytes:
        """Hand a line to the relaying thread, and wait until that has the reply."""
        self._messages.put(message)
        while True:
            try:
                line = self._replies.get(timeout=TICK)
                break
            except queue.Empty:
                tick()
        if not line.endswith(b"\n") and len(line) <= MAX_REPLY:
            self.wait(0.2)  # its pipes close a moment before it has an exit code
            return b""
        if not self._has_replied:  # by now a launcher has started the real program
            self._has_replied = True
            self.refresh()
        return line

    def end(self) -> int:
        self.kill()
        self._launcher.tell_watchdog(self.child.pid)
        self._messages.put(None)
        self._listener.join(1)
        return int(self.child.returncode)


def main() -> None:
    """Be the watchdog: make the bots' temporary folder, and clear up when the referee has gone."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    root = Path(tempfile.mkdtemp(prefix="tourney-", dir=sys.argv[1])).resolve()
    with suppress(OSError):
        os.write(1, f"{root}\n".encode())
    running: set[int] = set()
    for line in sys.stdin:
        running ^= {int(line)}
    for pid in running:
        kill_process_tree(pid)
    scratch.remove(root)
