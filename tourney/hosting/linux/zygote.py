"""The parent of bots' processes on Linux: a fresh interpreter that forks one on request.

Forking takes a hundredth of the time of starting Python. This process never holds a seed, a deal or
an entrant's code, nor even its name: a child reads what it is to be from its own standard input.
When the referee goes, however it goes, the zygote kills its children and removes their folders.
"""

import faulthandler
import gc
import os
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import msgspec

from tourney.hosting import scratch
from tourney.hosting.child import guest
from tourney.hosting.interpreter import home_at
from tourney.hosting.linux.confinement import Confinement
from tourney.hosting.orders import Order, Ready


def main() -> None:
    control = socket.socket(fileno=0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    children: set[int] = set()
    root = None
    try:
        temporary, *private = map(os.fsdecode, msgspec.msgpack.decode(control.recv(1 << 17)))
        confinement = Confinement([Path(path) for path in (temporary, *private)])
        root = Path(tempfile.mkdtemp(prefix="tourney-", dir=temporary)).resolve()
        control.send(msgspec.json.encode(Ready(str(root), confinement.lacks)))
        gc.freeze()  # so that children do not copy the pages that a collection would touch
        _serve(control, confinement, children)
    except (ConnectionError, msgspec.DecodeError):
        pass  # the referee has gone
    finally:
        for pid in children:
            _end(pid)
        if root:
            scratch.remove(root)


def _serve(control: socket.socket, confinement: Confinement, children: set[int]) -> None:
    """Three descriptors ask for a child, and get its id. An id ends it, and gets its exit code."""
    while True:
        request, pipes, _, _ = socket.recv_fds(control, 64, 3)
        if not request:
            return
        if pipes:
            if (answer := os.fork()) == 0:
                control.detach()
                _become_bot(pipes, confinement)
            children.add(answer)
            for pipe in pipes:
                os.close(pipe)
        else:
            children.remove(int(request))
            answer = _end(int(request))
        control.send(b"%d" % answer)


def _end(pid: int) -> int:
    for kill in (os.kill, os.killpg):  # without seccomp it may have children
        with suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _become_bot(pipes: list[int], confinement: Confinement) -> NoReturn:
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.setpgid(0, 0)
        for target, pipe in enumerate(pipes):
            os.dup2(pipe, target)
            os.close(pipe)
        line = b""
        while not line.endswith(b"\n"):
            line += os.read(0, 1 << 16) or sys.exit()
        order = msgspec.json.decode(line, type=Order)
        os.chdir(order.home)
        os.environ.update(home_at(order.home) | order.environment)
        tempfile.tempdir = None
        sys.dont_write_bytecode = True
        program = Path(order.command[0]) if order.command else None
        confinement.enforce(Path(order.directory), Path(order.home), program)
        os.write(1, b"\n")  # what fails from here on is the bot's doing
        if order.command:
            os.execv(order.command[0], order.command)
        faulthandler.register(signal.SIGUSR1, 2)
        guest.serve(Path(order.directory), order.entry)
    except Exception:
        traceback.print_exc(limit=-1)
    finally:
        os._exit(1)
