"""Watching who is on the ladder: whoever `tourney run` would enter at this moment."""

import os
import random
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from tourney.arena.field import house_bots
from tourney.arena.loading import Loaded, Refusal, load, try_load
from tourney.arena.pool import Pool
from tourney.bots.discovery import find_all, local_paths, resolve_all
from tourney.bots.entrant import Entrant, name_key
from tourney.sandbox.host import Host
from tourney.server.terminal import warn
from tourney.settings import Config

_LOADERS = 2  # processes


class LiveField:
    """The bots in `bots/`. Each that comes or changes is loaded, and nothing here waits for it."""

    def __init__(self, host: Host, config: Config, wake: Callable[[], None]) -> None:
        self._config, self._wake = config, wake
        named = resolve_all(config.contest.against)
        self.benchmarks = [load(host, bot, config).entrant for bot in named]
        self._least = 1 if named else config.contest.sides  # entries, to fill a table
        self._house = house_bots(host, config, self.benchmarks, self._least - 1)
        self.pool = Pool(host, _LOADERS, lasting=True)
        # These are all by a bot's key.
        self._stamps: dict[str, object] = {}
        self.loading: dict[str, Future[Loaded | Refusal]] = {}
        self._outcomes: dict[str, Loaded | Refusal] = {}

    def bots(self) -> dict[str, Entrant]:
        """Return those that can play now, by name. House bots join on request or to fill up."""
        entries = [one.entrant for one in self._outcomes.values() if isinstance(one, Loaded)]
        taken = {bot.key for bot in entries} | self.loading.keys()
        if self._config.house or 0 < len(taken) < self._least:
            entries += [bot for bot in self._house if bot.key not in taken]
        return {bot.name: bot for bot in (*entries, *self.benchmarks)}

    def is_benchmark(self, name: str) -> bool:
        return any(bot.key == name_key(name) for bot in self.benchmarks)

    def why_left_out(self, name: str) -> str:
        """Return why an entry cannot play, or "" if it can."""
        if self.is_benchmark(name):
            return "A bot that the entries play against has its name. Tell the organiser."
        outcome = self._outcomes.get(name_key(name))
        return outcome.reason if isinstance(outcome, Refusal) else ""

    def refresh(self) -> bool:
        """Take in the bots that have loaded, and return whether any has come, gone or changed."""
        if is_changed := _read_stamps() != self._stamps:
            self.scan()
        for key in (done := [key for key, loading in self.loading.items() if loading.done()]):
            self._outcomes[key] = outcome = self.loading.pop(key).result()
            if isinstance(outcome, Refusal):
                warn(f"{outcome.name} is left out. {outcome.reason}")
        return is_changed or bool(done)

    def scan(self) -> None:
        """Forget the versions that have gone, and start to load any that is not known."""
        stamps = _read_stamps()
        found = {
            bot.key: bot
            for bot in find_all()
            if not (bot.is_house or bot.shadowed or self.is_benchmark(bot.name))
        }
        same = {key for key in found if stamps.get(key) == self._stamps.get(key)}
        self.loading = {key: one for key, one in self.loading.items() if key in same}
        self._outcomes = {key: one for key, one in self._outcomes.items() if key in same}
        new = list(found.keys() - self.loading.keys() - self._outcomes.keys())
        random.shuffle(new)  # or the bots would come on to the board in the order of their names
        for key in new:
            self.loading[key] = self.pool.submit(try_load, (found[key], self._config))
            self.loading[key].add_done_callback(lambda _: self._wake())
        self._stamps = stamps


def _read_stamps() -> dict[str, object]:
    """Return what changes with each bot's version, as a submitted bot is renamed into place."""
    stamps: dict[str, object] = {}
    for key, paths in local_paths().items():
        with suppress(FileNotFoundError):
            stamps[key] = [(s.st_ino, s.st_size, s.st_mtime_ns) for s in map(os.stat, paths)]
    return stamps
