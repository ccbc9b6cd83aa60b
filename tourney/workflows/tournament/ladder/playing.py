"""Keeping the ladder going: starting runs, counting them as they end, and pausing when it must."""

import shutil
import threading
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from statistics import fmean
from typing import Protocol

from msgspec.structs import replace

from tourney.arena.batch import Progress
from tourney.arena.pool import Pool
from tourney.arena.runner import AnyPool, open_pool
from tourney.entrants.entrant import Entrant, key_of
from tourney.errors import TourneyError, is_disk_full
from tourney.hosting.host import Host
from tourney.ratings.standings import Standings
from tourney.ratings.tally import Tally
from tourney.runs.folder import is_being_written
from tourney.runs.ladder import Ladder, Place, places_in
from tourney.runs.log import Run
from tourney.runs.manifest import Settings
from tourney.settings import Config
from tourney.settings.workspace import LADDER
from tourney.workflows.tournament.field import Field
from tourney.workflows.tournament.ladder.field import LiveField
from tourney.workflows.tournament.ladder.matches import SLOW, Match, Matchmaker
from tourney.workflows.tournament.ladder.results import Results
from tourney.workflows.tournament.preparing import create, info_of, prepare, random_seed
from tourney.workflows.tournament.run import Watcher, play

_LOOK_EVERY, _RETRY_AFTER = 1, 5  # seconds
_MAKE_WAY_AFTER = 3  # seconds, after which another new version may start beside a first run
_MOST_FIRSTS = 3
_WARM_UP = 3  # seconds that a run may need to get going, whatever its bots
_PATIENCE = 10  # seconds, after which a quick run that has turned out slow is given up


class Listener(Protocol):
    def show(self, table: Standings, tally: Tally) -> None: ...
    def warn(self, text: str) -> None: ...


class _GivenUp(Exception):
    pass


class _Play(Watcher):
    """One run that is being played."""

    def __init__(self, match: Match, number: int) -> None:
        self.match, self.place = match, Place(number, match.bot)
        self.began, self.games = time.monotonic(), 0
        self.is_wanted = True
        self.end: Run | Exception | None = None
        self.bars = self._bars

    @property
    def age(self) -> float:
        return time.monotonic() - self.began

    @property
    def pace(self) -> float:
        return max(0.0, self.age - _WARM_UP) / max(1, self.games)

    def _bars(self, total: int | None, doing: str, unit: str) -> AbstractContextManager[Progress]:
        return nullcontext(self._count if doing == "Playing" else lambda _: None)

    def _count(self, games: int) -> None:
        self.games += games
        is_slow = self.match.lane != "slow" and self.age > _PATIENCE and self.pace > SLOW
        if is_slow or not self.is_wanted:
            raise _GivenUp


class LiveLadder:
    """`keep_going` needs a thread of its own. Only a finished run is ever counted or shown."""

    def __init__(self, host: Host, config: Config, pool: Pool, listener: Listener) -> None:
        """`pool` is where bots are loaded. The games have pools of their own."""
        self._host, self._config, self._listener = host, config, listener
        self._woken = threading.Event()
        self.field = LiveField(host, config, pool, self.wake)
        against = tuple(sorted(bot.name for bot in self.field.benchmarks))
        contest = replace(config.contest, against=against, tables=None)
        self.results = Results(Settings.of(contest, config.limits, config.machine))
        self.table: Standings | None = None
        self.problem = ""
        """Why it is paused, in words that anybody may see."""
        self._plays: list[_Play] = []
        self._pools: set[AnyPool] = set()
        self._idle_pools = [self._open_pool()]  # so that a wrong --cluster is refused at once
        self._bots: dict[str, Entrant] = {}
        self._paces: dict[str, float] = {}  # by the clock, in each bot's latest run
        self._turns: dict[str, int] = {}  # the number of that run
        self._next_run = 1
        self._is_stopped = False
        self._is_changed = self._is_table_stale = True
        self._table_due = 0.0

    def playing(self) -> list[Match]:
        return [each.match for each in self._plays]

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._is_stopped = True
        self.wake()
        for pool in self._pools.copy():
            pool.close()

    def keep_going(self) -> None:
        self._load()
        while not self._is_stopped:
            self._woken.clear()
            try:
                self._step()
            except Exception as error:  # the site must go on taking uploads
                self._pause(error)
            self._woken.wait(_LOOK_EVERY)

    def _load(self) -> None:
        """Nobody has seen the games of a run that was cut short, so they are simply dropped."""
        places, lineup = places_in(LADDER), self.results.lineup
        since = (version.since for version in lineup.versions.values())
        self._next_run = max(1, places[-1].number + 1 if places else 1, *since)
        for hidden in LADDER.glob(".[0-9][0-9][0-9][0-9][0-9][0-9]*"):
            shutil.rmtree(hidden, ignore_errors=True)
        for place in places:
            path = LADDER / place.name
            try:
                if is_being_written(path) and Run(path).unfinished:
                    _discard(path)
                for _, run in Ladder(LADDER, lineup, [place]).runs():
                    self.results.add(place, run)
            except (TourneyError, OSError) as error:
                self._listener.warn(f"The ladder cannot count {path}. {error}")

    def _pause(self, error: Exception) -> None:
        problem = "the server's disk is full" if is_disk_full(error) else "the server has a problem"
        if not self._is_stopped and problem != self.problem:
            self._listener.warn(f"The ladder is paused, as {problem}, and will try again. {error}")
        self.problem, self._is_changed = problem, True
        time.sleep(_RETRY_AFTER)

    def _step(self) -> None:
        if (refusals := self.field.refresh()) is not None:
            self._is_changed = True
            for refusal in refusals:
                self._listener.warn(f"{refusal.name} is left out. {refusal.reason}")
        ended = [each for each in self._plays if each.end]
        try:
            for each in ended:
                self._finish(each)
            if was_changed := self._is_changed:
                self._line_up()
            if ended or was_changed or any(each.match.lane == "first" for each in self._plays):
                self._start_runs()
        finally:
            self._show_table()

    def _line_up(self) -> None:
        bots, unloaded = {bot.name: bot for bot in self.field.bots()}, self.field.unloaded()
        entrants = {
            name: version.entrant
            for name, version in self.results.lineup.versions.items()
            if key_of(name) in unloaded
        }
        entrants |= {name: info_of(bot) for name, bot in bots.items()}
        for name in self.results.line_up(entrants, self._next_run, self.table):
            self._paces.pop(name, None)
            self._is_table_stale = True
            for each in self._plays:
                each.is_wanted &= each.match.bot != name
        self._bots, self._is_changed = bots, False

    def _start_runs(self) -> None:
        firsts = [each.age for each in self._plays if each.match.lane == "first"]
        busy = {each.match.lane for each in self._plays}
        clocked = {bot: self._paces.get(bot, 0.0) for bot in self._bots}
        matchmaker = Matchmaker(self.results, clocked, self.playing)
        has_room = len(firsts) < _MOST_FIRSTS and all(age > _MAKE_WAY_AFTER for age in firsts)
        if has_room and self._start(matchmaker.next_match("first", self._turns)):
            firsts.append(0)
        if "deeper" not in busy and all(age > _PATIENCE for age in firsts):
            self._start(matchmaker.next_match("deeper", self._turns))
        if "slow" not in busy:
            self._start(matchmaker.next_match("slow", self._turns))

    def _start(self, match: Match | None) -> bool:
        if match is None or self._is_stopped:
            return False
        field = Field.of([self._bots[match.bot]], [self._bots[bot] for bot in match.opponents])
        self._plays.append(started := _Play(match, self._next_run))
        self._turns[match.bot] = self._next_run
        self._next_run += 1
        pool = self._idle_pools.pop() if self._idle_pools else None
        threading.Thread(target=self._play, args=(started, field, pool), daemon=True).start()
        return True

    def _open_pool(self) -> AnyPool:
        self._pools.add(pool := open_pool(self._host, self._config.machine, lasting=True))
        return pool

    def _play(self, played: _Play, field: Field, pool: AnyPool | None) -> None:
        path = LADDER / played.place.name
        contest = replace(self.results.lineup.settings.contest, rounds=played.match.rounds)
        try:
            pool = pool or self._open_pool()
            run = prepare(self._host, replace(self._config, contest=contest), field, random_seed())
            with create(run, str(path), keeps_ledger=False) as folder:
                outcome = play(pool, run, folder, played)
            self._idle_pools.append(pool)
            played.end = outcome.log
        except Exception as error:
            if pool:  # its workers may still be busy
                self._pools.discard(pool)
                pool.close()
            _discard(path)
            played.end = error
        self.wake()

    def _finish(self, played: _Play) -> None:
        self._plays = [each for each in self._plays if each is not played]
        match, end = played.match, played.end
        if isinstance(end, Run):
            self.results.add(played.place, end)
            self.problem, self._is_table_stale = "", True
        elif not isinstance(end, _GivenUp):
            assert end
            raise end
        if played.is_wanted:
            # An opponent's share of the time is not held against it, if the run shows that share.
            thinking = (self.results.games_and_seconds(bot)[1] for bot in match.opponents)
            theirs = fmean(thinking) if isinstance(end, Run) else 0.0
            self._paces[match.bot] = played.pace - theirs * (self._config.contest.sides - 1)

    def _show_table(self) -> None:
        """A large table is slow to work out, so that gets at most a quarter of the time."""
        if self._is_table_stale and (began := time.monotonic()) >= self._table_due:
            self._is_table_stale = False
            self.table, tally = self.results.table()
            self._listener.show(self.table, tally)
            self._table_due = time.monotonic() + 3 * (time.monotonic() - began)


def _discard(run: Path) -> None:
    """It is hidden first, so that no reader meets half a run."""
    with suppress(OSError):
        shutil.rmtree(run.rename(run.with_name(f".{run.name}")))
