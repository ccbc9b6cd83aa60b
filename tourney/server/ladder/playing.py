"""The ladder's loop: it starts matches, counts them as they end, and pauses when it must.

Matches are played side by side in three lanes, so that none waits for another kind. One is kept for
the first games of new versions. In idle time a lane for quick bots and one for slow bots deepen the
table, by turns with comparing each new version with the one before it.
"""

import threading
import time
from collections.abc import Callable

from msgspec.structs import replace

from tourney.arena.planning import describe_entrant
from tourney.arena.pool import usable_cores
from tourney.arena.schedule import Schedule
from tourney.bots.entrant import Entrant, name_key
from tourney.errors import is_disk_full
from tourney.log.ladder import Place
from tourney.log.manifest import Settings
from tourney.log.reader import Run
from tourney.ratings.standings import Standings
from tourney.ratings.tally import Tally
from tourney.sandbox.host import Host
from tourney.server.ladder.field import LiveField
from tourney.server.ladder.history import VersionHistory, save_history
from tourney.server.ladder.lane import Lane
from tourney.server.ladder.matches import SLOW, Match, Matchmaker
from tourney.server.ladder.results import Results
from tourney.settings import Config

_POLL_EVERY, _RETRY_AFTER = 1, 5  # seconds
_MIN_WAIT = 0.1  # seconds between steps, so that a rush of uploads leaves time for the pages

Show = Callable[[Standings, Tally], None]
Warn = Callable[[str], None]


class LiveLadder:
    """A ladder that is being played. `keep_going` needs a thread of its own."""

    def __init__(self, host: Host, config: Config, show: Show, warn: Warn) -> None:
        """Open the ladder of the working folder. `show` will be given each new table."""
        self._show, self._warn, self._woken = show, warn, threading.Event()
        self.wake = self._woken.set
        self.field = LiveField(host, config, self.wake)
        against = tuple(sorted(bot.name for bot in self.field.benchmarks))
        config = replace(config, contest=replace(config.contest, against=against, tables=None))
        if against:
            Schedule(["an entry", *against], config.contest, "")  # it refuses too few for a table
        self.results = Results(Settings.of(config.contest, config.limits, config.machine))
        self.problem = ""
        """Why it is paused, in words that anybody may see."""
        jobs = config.machine.jobs or usable_cores()
        # The lanes for idle time leave a core to uploads and first games.
        self._lanes = [Lane(host, config, max(1, most)) for most in (jobs, jobs - 1, jobs - 1)]
        self._first, _, self._slow = self._lanes
        self._bots: dict[str, Entrant] = {}
        self._table_due = 0.0
        self._is_loaded = self._is_table_stale = self._is_stopped = False

    def playing(self) -> list[Match]:
        """Return the matches that are being played."""
        return [match for lane in self._lanes if (match := lane.match)]

    def stop(self) -> None:
        """End the loop and its matches. An unfinished run is dropped."""
        self._is_stopped = True
        for pool in (self.field.pool, *(lane.pool for lane in self._lanes)):
            pool.close()

    def keep_going(self) -> None:
        """Run the loop until `stop`. After a failure it waits, and starts again from the folder."""
        while not self._is_stopped:
            self._woken.clear()
            try:
                self._step()
            except Exception as error:  # the site must go on taking uploads
                if not self._is_stopped:
                    self._pause(error)
            time.sleep(_MIN_WAIT)
            self._woken.wait(_POLL_EVERY)

    def _pause(self, error: Exception) -> None:
        problem = "the server's disk is full" if is_disk_full(error) else "the server has a problem"
        if problem != self.problem:
            self._warn(f"The ladder is paused, as {problem}, and will try again. {error}")
        self.problem, self._is_loaded = problem, False
        time.sleep(_RETRY_AFTER)

    def _step(self) -> None:
        if is_restart := not self._is_loaded:
            for lane in self._lanes:
                if lane.match:
                    lane.abandon()
            self.results.load(self._warn)
            self._is_loaded = True
        if is_new_field := self.field.refresh(self._warn) or is_restart:
            self._update_versions()
        ended = [lane for lane in self._lanes if lane.match and self._settle(lane, lane.match)]
        if ended or is_new_field:
            self._is_table_stale = True
            for lane in self._lanes:
                if not (lane.match or self._is_stopped):
                    self._start(lane)
        # A large table is slow to work out, so it gets a sixth of the time.
        if self._is_table_stale and (began := time.monotonic()) >= self._table_due:
            self._show(*self.results.update_table())
            save_history(self.results.history)
            self._is_table_stale = False
            self._table_due = time.monotonic() + 5 * (time.monotonic() - began)
        if ended or not self.playing():
            self.problem = ""

    def _update_versions(self) -> None:
        """Line up the bots that can play. One that is still being loaded keeps its old version."""
        bots, loading = {bot.name: bot for bot in self.field.bots()}, self.field.loading
        entrants = {
            name: version.entrant
            for name, version in self.results.lineup.versions.items()
            if (bots[name] is self._bots.get(name) if name in bots else name_key(name) in loading)
        }
        entrants |= {
            name: describe_entrant(bot) for name, bot in bots.items() if name not in entrants
        }
        self.results.set_versions(entrants)
        self._bots = bots

    def _start(self, lane: Lane) -> None:
        """Start the next match that is due in a free lane, if there is one."""
        results, is_slow = self.results, lane is self._slow
        paces = {name: self._history(bot).pace for name, bot in self._bots.items()}
        matchmaker = Matchmaker(results, paces)
        match = matchmaker.next_run(is_slow, lane is self._first, self.playing())
        can_wait = match is None or (results.has_games(match.bot) and not lane.compared_last)
        if lane is not self._first and can_wait:
            match = self._next_comparison_step(matchmaker, is_slow) or match
        if match is None:
            return
        if match.previous:
            place = results.runs_of(match.bot, match.previous)[0]
        else:
            place = Place(results.next_run, match.bot)
            results.turns[match.bot], results.next_run = place.number, place.number + 1
        lane.start(match, self._bots, place)
        lane.result.add_done_callback(lambda _: self.wake())

    def _next_comparison_step(self, matchmaker: Matchmaker, is_slow: bool) -> Match | None:
        """Return a step for the version that has waited longest for its verdict."""
        results, busy = self.results, {match.bot for match in self.playing() if match.previous}
        for name in sorted(
            self._bots.keys() - busy, key=lambda n: results.lineup.versions[n].since
        ):
            new = self._history(self._bots[name])
            if results.has_games(name) and results.runs_of(name, new.previous) and not new.verdict:
                pace = results.version(name, new.previous).pace or 0
                match = matchmaker.comparison_step(name, new.previous, pace)
                if match and match.is_slow == is_slow:
                    return match
        return None

    def _settle(self, lane: Lane, match: Match) -> bool:
        """Count a match that has ended, or give up one that must. Return whether it is over."""
        version = self._history(lane.bot)
        if not self._is_current(lane.bot):
            lane.abandon()
        elif not lane.result.done():
            if not match.is_slow and lane.is_overdue:
                late = self.results.version(match.bot, match.previous or lane.bot.hash)
                late.pace = lane.pace
                lane.abandon()
        elif error := lane.result.exception():
            lane.abandon()
            # A bot's large files go when it is replaced, and that is no failure of the server's.
            if all(map(self._is_current, lane.opponents)):
                version.previous = "" if match.previous else version.previous
                raise error
        elif isinstance(result := lane.result.result(), Run):
            self._note_pace(lane)
            self.results.add(lane.place, result)
            lane.match = None
        else:
            version.steps.append(result)
            lane.match = None
        return lane.match is None

    def _note_pace(self, lane: Lane) -> None:
        """Put a run's pace down to its own bot, unless an opponent is known to be slow."""
        opponents, pace = list(map(self._history, lane.opponents)), lane.pace
        if all((one.pace or 0) <= SLOW for one in opponents):
            self._history(lane.bot).pace = pace
        for one in opponents:
            if one.pace is None and pace <= SLOW:
                one.pace = pace

    def _history(self, bot: Entrant) -> VersionHistory:
        return self.results.version(bot.name, bot.hash)

    def _is_current(self, bot: Entrant) -> bool:
        """Return whether `bot` is still the version that counts."""
        return bot.name in self._bots and self._bots[bot.name].hash == bot.hash
