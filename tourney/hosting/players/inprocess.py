"""A Python bot in the referee's own process, with no limits, for debugging."""

import math
import operator
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from tourney.entrants.entrant import Entrant
from tourney.hosting.child.guest import Guest, as_legal
from tourney.hosting.child.loading import explained
from tourney.hosting.players.base import Player
from tourney.hosting.protocol import Forfeit, Greeting, Start


class LocalPlayer(Player):
    """With modules and a global `random` of its own, so that it plays as in a process."""

    def __init__(self, entrant: Entrant, directory: Path) -> None:
        super().__init__()
        self.entrant = entrant
        self.guest = Guest(directory, entrant.entry)
        # Two places where a debugger can step in.
        self.through: Callable[[Callable[[Any], Any], Any], Any] = operator.call
        self.on_error: Callable[[BaseException], None] | None = None
        self._greeting: Greeting | None = None
        self._move_time = math.inf
        self._modules: dict[str, ModuleType] = {}
        self._path = sys.path[:]
        self._chance = random.getstate()
        self._numpy_chance: Any = None

    def greet(self) -> Greeting:
        if self.entrant.command():
            raise Forfeit("crash", "Only a Python bot can run in tourney's own process.")
        if self._greeting is None:
            with self._in_its_world():
                self._greeting = self.guest.hello(self.entrant.params)
        return self._greeting

    def start(self, start: Start) -> None:
        self.greet()
        self._move_time = start.move_time
        start.deadline = time.process_time() + start.move_time
        with self._in_its_world():
            self.guest.start(start)

    def act(self, view: Any) -> str:
        began = time.process_time()
        try:
            with self._in_its_world():
                self.guest.bot._deadline = began + self._move_time
                return as_legal(self.through(self.guest.bot.act, view), view)
        finally:
            self.evidence.times.append(int((time.process_time() - began) * 1e6))

    def finish(self, view: Any) -> None:
        with self._in_its_world():
            self.guest.finish(view, time.process_time() + self._move_time)

    @contextmanager
    def _in_its_world(self) -> Iterator[None]:
        outer_path, outer_chance = sys.path, random.getstate()
        sys.path = self._path
        sys.modules.update(self._modules)
        known = len(sys.modules)
        random.setstate(self._chance)
        if self._numpy_chance:
            sys.modules["numpy.random"].set_state(self._numpy_chance)
        try:
            with redirect_stdout(sys.stderr):
                yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if self.on_error:
                self.on_error(error)
            raise explained(error, self.guest.directory) from None
        finally:
            if len(sys.modules) != known:
                self._modules = {
                    name: module for name, module in list(sys.modules.items()) if self._owns(module)
                }
            for name in self._modules:
                sys.modules.pop(name, None)
            if "numpy.random" in sys.modules:
                self._numpy_chance = sys.modules["numpy.random"].get_state()
            self._chance, sys.path = random.getstate(), outer_path
            random.setstate(outer_chance)

    def _owns(self, module: ModuleType) -> bool:
        about = getattr(module, "__dict__", {})
        places = [about.get("__file__"), *(about.get("__path__") or ())]
        return any(str(place).startswith(str(self.guest.directory)) for place in places)
