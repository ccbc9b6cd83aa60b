"""The parent of bots' processes on Linux: a fresh interpreter that forks one on request.

Forking takes a hundredth of the time of starting Python. This process never holds a seed, a deal or
an entrant's code, nor even its name: a child reads what it is to be from its own standard input.
When the referee goes, however it goes, the zygote kills its children and removes their folders.

A child can also load a heavy library, and be the zygote of the bots that import it.
"""

import ctypes
import faulthandler
import fcntl
import gc
import os
import pickle
import signal
import socket
import sys
import tempfile
import termios
import traceback
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NoReturn

import msgspec

from tourney.sandbox import scratch
from tourney.sandbox.checks import Role
from tourney.sandbox.child import runner, shims
from tourney.sandbox.linux import preload
from tourney.sandbox.linux.restrictions import Restrictions
from tourney.sandbox.process import LaunchSpec
from tourney.sandbox.protocol import Reply, not_started

_MAX_LOADING = 300  # seconds
# `os.fork` would also renew Python's locks and threads, of which a zygote has none in use.
_fork = ctypes.PyDLL(None).fork
_decode_spec = msgspec.json.Decoder(LaunchSpec).decode


def main() -> NoReturn:
    """Check the sandbox, report to the referee, and serve its requests until it goes."""
    control = socket.socket(fileno=0)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it has to outlive the referee
    faulthandler.register(signal.SIGUSR1, 2)
    _detach_terminal()
    shims.install_shims()
    runner.prepare_decoders()  # a page that is ready before the fork costs a bot nothing
    with suppress(ConnectionError, EOFError), ExitStack() as stack:  # the referee may have gone
        temporary, *private = pickle.loads(control.recv(1 << 17))
        try:
            root = Path(tempfile.mkdtemp(prefix="tourney-", dir=temporary)).resolve()
            stack.callback(scratch.remove, root)
            restrictions = Restrictions([temporary, *private], root)
        except OSError as error:
            problem = f"no process with a folder can be made for it ({error})"
            control.send(msgspec.json.encode(["", {"write": problem}]))
        else:
            control.send(msgspec.json.encode([str(root), restrictions.problems]))
            ZygoteServer(restrictions, root, preload.Preloaded()).serve(control)
    os._exit(0)  # the referee waits, and Python's own exit is slow


def _detach_terminal() -> None:
    """Give up the controlling terminal, but stay in the referee's session.

    The scheduler treats each session as a group, and on a busy machine a referee and its bots in
    different groups wait long for each other.
    """
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:  # there may be none
        fcntl.ioctl(terminal, termios.TIOCNOTTY)


class ZygoteServer(msgspec.Struct):
    """The zygote's side of its socket, and what its children inherit."""

    restrictions: Restrictions
    root: Path
    loaded: preload.Preloaded

    def serve(self, control: socket.socket) -> None:
        """Answer the referee's requests until it closes the socket, and then kill all children.

        Three pipes ask for a bot, and a library's name with a socket asks for a zygote. Either gets
        the child's id. An id ends that child, and gets its exit code.
        """
        gc.freeze()  # so that children do not copy the pages that a collection would touch
        children: set[int] = set()
        try:
            while True:
                request, pipes, _, _ = socket.recv_fds(control, 64, 3)
                if not request:
                    return
                if pipes:
                    children.add(answer := self._fork(control, request.decode(), pipes))
                else:
                    children.remove(int(request))
                    answer = _kill_child(int(request))
                control.send(b"%d" % answer)
        finally:
            for pid in children:
                _kill_child(pid)

    def _fork(self, control: socket.socket, request: str, pipes: list[int]) -> int:
        """Fork a bot or a zygote, with `pipes` as its standard streams, and return its id."""
        pid: int = _fork()
        if pid < 0:  # the machine is short of memory or processes: the referee says so
            sys.exit()
        if pid:
            for pipe in pipes:
                os.close(pipe)
            return pid
        try:
            control.detach()
            for target, pipe in enumerate(pipes):
                os.dup2(pipe, target)
                os.close(pipe)
            if len(pipes) == 1:
                self._become_zygote(request)
            else:
                self._become_bot()
        except Exception:
            traceback.print_exc(limit=-1)
        finally:
            os._exit(1)

    def _become_zygote(self, library: str) -> None:
        """Load a library and serve as a zygote. If that fails, bots import it themselves."""
        os.dup2(1, 2)
        # A library must find the machine as a bot would, or joblib would count on processes.
        self.restrictions.enforce("zygote", [str(self.root)], ["/proc"])
        signal.alarm(_MAX_LOADING)
        loaded = preload.load(library, self.loaded)
        signal.alarm(0)
        if loaded:
            control = socket.socket(fileno=0)
            control.send(msgspec.json.encode(loaded))
            ZygoteServer(self.restrictions, self.root, loaded).serve(control)

    def _become_bot(self) -> None:
        """Read a launch spec from standard input, confine this process, and run the bot."""
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.setpgid(0, 0)
        spec = _decode_spec(runner.read_line(0))
        os.chdir(spec.home)
        for name, value in spec.environment.items():
            os.environ[name] = value
        tempfile.tempdir, shims.home = None, spec.home
        role: Role = "program" if spec.command else "python"
        readable = [spec.directory, f"/proc/{os.getpid()}"]
        self.restrictions.enforce(role, [spec.home], readable, spec.runtime)
        os.write(1, b"\n")  # what fails from here on is the bot's doing
        if spec.command:
            _execute(spec.command)
        runner_class = preload.RandomGuardRunner if self.loaded.used_random else runner.BotRunner
        runner.serve(Path(spec.directory), spec.entry, runner_class)


def _kill_child(pid: int) -> int:
    """Kill a child and its process group, and return its exit code."""
    for kill in (os.kill, os.killpg):  # without seccomp it may have children
        with suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _execute(command: list[str]) -> NoReturn:
    """Replace this process with a bot's command, or report why it did not start."""
    if command[0] == sys.executable:
        os.environ["PYTHONPATH"] = str(Path(__file__).with_name("startup"))
    try:
        os.execv(command[0], command)
    except OSError as error:
        reply = Reply(fault="crash", reason=not_started(error).reason)
        os.write(1, msgspec.json.encode(reply) + b"\n")
        sys.exit(1)
