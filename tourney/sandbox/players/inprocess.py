"""A Python bot that plays inside the referee's process, with no sandbox and no limits."""

import sys
import sysconfig
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

from tourney.bots.entrant import Entrant
from tourney.bots.installed import house_class, house_name
from tourney.log.record import SeatEvidence
from tourney.sandbox import scratch
from tourney.sandbox.child.generators import generators_preserved
from tourney.sandbox.child.loading import exception_to_forfeit
from tourney.sandbox.child.runner import BotRunner
from tourney.sandbox.interpreter import PACKAGE
from tourney.sandbox.players.base import BotPlayer
from tourney.sandbox.players.folder import BotFolder
from tourney.sandbox.protocol import PROTOCOL, Forfeit, Greeting, Hello, Message


class InProcessPlayer(BotPlayer):
    """A house bot, a class of the caller's, or a bot whose files the caller trusts.

    Such bots share the process's global random generators. With `seeds_generators`, each game
    seeds those, and `close` puts them back.
    """

    def __init__(self, entrant: Entrant, seeds_generators: bool = True) -> None:
        super().__init__()
        self.entrant = entrant
        house = self._house = house_name(entrant.origin, entrant.entry)
        self._seeds_generators = seeds_generators and not house
        self.runner = BotRunner(PACKAGE, entrant.entry, self._seeds_generators)
        if house:
            self.runner.entry = house_class(house)
        elif entrant.cls:  # one in a notebook has no file
            file = getattr(sys.modules.get(entrant.cls.__module__), "__file__", None)
            self.runner.entry = entrant.cls
            self.runner.directory = Path(file).absolute().parent if file else Path.cwd()
        # A house bot never waits, and the CPU clock would cost more than its move.
        self._clock = perf_counter if house else process_time
        self.on_error: Callable[[BaseException], None] | None = None
        """Where a debugger can step in."""
        self._folder: BotFolder | None = None
        self._cleanup = ExitStack()

    def greet(self) -> Greeting:
        if self._greeting is None:
            if self.entrant.command():
                raise Forfeit("crash", "Only a Python bot can run in tourney's own process.")
            self.close()
            if self._seeds_generators:
                self._cleanup.enter_context(generators_preserved())
            if isinstance(self.runner.entry, str):
                self._folder = BotFolder(self.entrant)
                self._cleanup.callback(self._folder.close)
                self.runner.directory = self._folder.path
            self._greeting = self._send(Hello(PROTOCOL, self.entrant.params))
            if self._folder:
                self._folder.check_modules()
        self.used = 0.0  # no limit holds its loading
        return self._greeting

    def answer(self, view: Any) -> Any:
        """Return the bot's answer. A house bot is called directly, as it reads no clock."""
        if not self._house or self.on_error:
            return super().answer(view)
        began = perf_counter()
        try:
            return self.runner.bot.act(view)
        except Exception as error:  # as from a param that makes no sense
            raise exception_to_forfeit(error, Path.cwd(), _name_in_traceback) from None
        finally:
            used = self.used = perf_counter() - began
            self.spent += used
            self.evidence.times.append(int(used * 1e6))

    def _send(self, message: Message) -> Any:
        began, folder, receive = self._clock(), self._folder, self.runner.receive
        try:
            return folder.call(receive, message) if folder else receive(message)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if self.on_error:
                self.on_error(error)
            if not folder:
                raise exception_to_forfeit(error, Path.cwd(), _name_in_traceback) from None
            folder.check_modules()
            fault = exception_to_forfeit(error, folder.path)
            scratch.raise_if_disk_full(folder.path.parent, fault.reason + fault.traceback)
            raise fault from None
        finally:
            self.used = self._clock() - began

    def take_evidence(self) -> SeatEvidence:
        if self._folder:
            self._folder.check_modules()  # it may have imported more in the game
        return super().take_evidence()

    def close(self) -> None:
        self._cleanup.close()
        self._greeting = self._folder = None


def _name_in_traceback(file: str) -> str | None:
    """Return what a class's author calls a file, such as `Cell In[3]`, or None for a library's."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if cell := shell and getattr(shell.compile, "format_code_name", lambda _: None)(file):
        return " ".join(cell)
    libraries = PACKAGE, Path(sysconfig.get_path("stdlib"))
    if any(map(Path(file).is_relative_to, libraries)) or file.startswith("<frozen"):
        return None
    return None if {"site-packages", "dist-packages"} & {*Path(file).parts} else file
