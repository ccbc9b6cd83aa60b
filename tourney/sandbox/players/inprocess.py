"""A Python bot that plays inside the referee's process, with no sandbox and no limits."""

import os
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import product
from pathlib import Path
from time import perf_counter, process_time
from typing import Any
from weakref import finalize

from tourney.bots.entrant import Entrant, write_files
from tourney.bots.installed import house_class, house_name
from tourney.errors import TourneyError
from tourney.files import temporary_root
from tourney.log.record import SeatEvidence
from tourney.sandbox import scratch
from tourney.sandbox.child.loading import exception_to_forfeit
from tourney.sandbox.child.runner import BotRunner
from tourney.sandbox.child.shims import generators_preserved, loaded_modules, pickle_name_lookup
from tourney.sandbox.interpreter import PACKAGE
from tourney.sandbox.players.base import BotPlayer
from tourney.sandbox.protocol import PROTOCOL, Forfeit, Greeting, Hello, Message

_LOADED: dict[Path, Entrant] = {}  # the bot in each temporary folder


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
        self._folder: Path | None = None  # the copy of its files from which it is imported
        self._cleanup = ExitStack()

    def greet(self) -> Greeting:
        if self._greeting is None:
            if self.entrant.command():
                raise Forfeit("crash", "Only a Python bot can run in tourney's own process.")
            self.close()
            if self._seeds_generators:
                self._cleanup.enter_context(generators_preserved())
            if isinstance(self.runner.entry, str):
                folder = Path(tempfile.mkdtemp(dir=temporary_root()))
                _LOADED[folder] = self.entrant
                self._cleanup.callback(finalize(self, _unload, folder))
                write_files(self.entrant.files, folder)
                self._folder = self.runner.directory = folder
                self._lookup = pickle_name_lookup(str(folder))
            self._greeting = self._send(Hello(PROTOCOL, self.entrant.params))
            self._check_modules()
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

    def take_evidence(self) -> SeatEvidence:
        self._check_modules()  # it may have imported more in the game
        return super().take_evidence()

    def close(self) -> None:
        self._cleanup.close()
        self._greeting = self._folder = None

    def _send(self, message: Message) -> Any:
        folder = self._folder
        try:
            return self._send_in(folder, message) if folder else self.runner.receive(message)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if self.on_error:
                self.on_error(error)
            if not folder:
                raise exception_to_forfeit(error, Path.cwd(), _name_in_traceback) from None
            self._check_modules()
            fault = exception_to_forfeit(error, folder)
            scratch.raise_if_disk_full(folder.parent, fault.reason + fault.traceback)
            raise fault from None
        finally:
            self.used = self._clock() - self._asked_at

    def _send_in(self, folder: Path, message: Message) -> Any:
        """Give the bot a message in its own folder, with its prints sent to standard error."""
        main, before, stdout = vars(sys.modules["__main__"]), os.getcwd(), sys.stdout
        os.chdir(folder)
        sys.stdout, main["__getattr__"] = sys.stderr, self._lookup
        try:
            return self.runner.receive(message)
        finally:
            sys.stdout = stdout
            main.pop("__getattr__", None)
            os.chdir(before)

    def _check_modules(self) -> None:
        """Raise TourneyError if importing a helper of this bot would give another bot's module."""
        own = self.entrant
        files = {*own.files} - {own.entry.partition(":")[0]} if self._folder else ()
        helpers = (file.removesuffix(".py") for file in files if file.endswith(".py"))
        for helper, (folder, other) in product(helpers, _LOADED.copy().items()):
            name = helper.removesuffix("/__init__").replace("/", ".")
            module = sys.modules.get(name) or sys.modules.get(f"bot.{name}")  # a relative import
            is_theirs = str(getattr(module, "__file__", "")).startswith(f"{folder}{os.sep}")
            if is_theirs and other.hash != own.hash:
                raise TourneyError(
                    f"{other.name} and {own.name} each have a module named {name}, so one"
                    " process cannot hold both bots. Rename one of the two modules."
                )


def _unload(folder: Path) -> None:
    """Forget the modules that came from a bot's folder, and remove it."""
    del _LOADED[folder]
    for name, _ in loaded_modules(str(folder)):
        del sys.modules[name]
    with suppress(ValueError):
        sys.path.remove(str(folder))
    scratch.remove(folder)


def _name_in_traceback(file: str) -> str | None:
    """Return what a class's author calls a file, such as `Cell In[3]`, or None for a library's."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if cell := shell and getattr(shell.compile, "format_code_name", lambda _: None)(file):
        return " ".join(cell)
    libraries = PACKAGE, Path(sysconfig.get_path("stdlib"))
    if any(map(Path(file).is_relative_to, libraries)) or file.startswith("<frozen"):
        return None
    return None if {"site-packages", "dist-packages"} & {*Path(file).parts} else file
