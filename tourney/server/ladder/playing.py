"""The ladder's loop: it starts matches, counts them as they end, and pauses when it must.

Matches are played side by side in three lanes, so that none waits for another kind. One is kept for
the first games of new versions. In idle time a lane for quick bots and one for slow bots deepen the
table, and compare each new version with the one before it.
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
from tourney.log.manifest import Settings
from tourney.log.reader import Run
from tourney.ratings.standings import Standings
from tourney.ratings.tally import Tally
from tourney.sandbox.host import Host
from tourney.server.ladder.field import LiveField
from tourney.server.ladder.lane import Lane
from tourney.server.ladder.matches import SLOW, Match, Matchmaker
from tourney.server.ladder.results import Results
from tourney.server.terminal import warn
from tourney.settings import Config

_POLL_EVERY, _RETRY_AFTER = 1, 5  # seconds
_MIN_WAIT = 0.1  # seconds between steps, so that a rush of uploads leaves time for the pages

Show = Callable[[Standings, Tally], None]


class LiveLadder:
    """A ladder that is being played. `keep_going` needs a thread of its own."""

    def __init__(self, host: Host, config: Config, show: Show) -> None:
        """Open the ladder of the working folder. `show` will be given each new table."""
        self._show, self._wake_event, self._is_stopped = show, threading.Event(), False
        self.wake = self._wake_event.set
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

    def playing(self) -> list[Match]:
        """Return the matches that are being played."""
        return [match for lane in self._lanes if (match := lane.match)]

    def stop(self) -> None:
        """End the loop and its matches. An unfinished run is dropped."""
        self._is_stopped = True
        for pool in (self.field.pool, *(lane.pool for lane in self._lanes)):
            pool.close()

    def keep_going(self) -> None:
        """Play until `stop`. After a failure it waits, and starts again from the folder."""
        while not self._is_stopped:
            try:
                self._play()
            except Exception as error:  # the site must go on taking uploads
                if not self._is_stopped:
                    cause = "'s disk is full" if is_disk_full(error) else " has a problem"
                    self.problem = f"the server{cause}"
                    warn(f"The ladder is paused, as {self.problem}, and will try again. {error}")
                    time.sleep(_RETRY_AFTER)

    def _play(self) -> None:
        """Take in new versions, start and settle runs, and update the table, until stopped."""
        for lane in self._lanes:
            if lane.match:
                lane.abandon()
        self.results.load()
        self.field.scan()
        bots, is_changed, is_table_stale, table_due = self._line_up(), True, True, 0.0
        while not self._is_stopped:
            self._wake_event.clear()
            if self.field.refresh():
                bots, is_changed = self._line_up(), True
            ended = [lane for lane in self._lanes if self._settle(lane, bots)]
            if ended or is_changed:
                self._start_matches(bots)
                is_changed, is_table_stale = False, True
            # A large table is slow to work out, so it gets a sixth of the time.
            if is_table_stale and (began := time.monotonic()) >= table_due:
                self._show(*self.results.update_table())
                is_table_stale, table_due = False, began + 6 * (time.monotonic() - began)
            if ended or not self.playing():
                self.problem = ""
            time.sleep(_MIN_WAIT)
            self._wake_event.wait(_POLL_EVERY)

    def _line_up(self) -> dict[str, Entrant]:
        """Return the bots that can play, and make them count. One that is loading keeps its row."""
        bots, old = self.field.bots(), self.results.lineup.versions
        waiting = {name: old[name].entrant for name in old if name_key(name) in self.field.loading}
        self.results.set_versions(waiting | {name: describe_entrant(bots[name]) for name in bots})
        return bots

    def _start_matches(self, bots: dict[str, Entrant]) -> None:
        """Give each free lane the next match that is due in it, if there is one."""
        first, _, slow = self._lanes
        for lane in self._lanes:
            if lane.match is None and not self._is_stopped:
                matchmaker = Matchmaker(self.results, bots, self.playing())
                if match := matchmaker.choose(slow=lane is slow, only_new=lane is first):
                    lane.start(match, bots, self.results.find_place(match.bot, match.previous))
                    lane.result.add_done_callback(lambda _: self.wake())

    def _settle(self, lane: Lane, bots: dict[str, Entrant]) -> bool:
        """Count a match that has ended, or give up one that must. Return whether it is over."""
        if (match := lane.match) is None:
            return False
        version = self.results.version(match.bot, lane.bot.hash)
        if bots.get(match.bot) is not lane.bot:
            lane.abandon()
        elif not lane.result.done():
            if not match.is_slow and lane.is_overdue:
                self.results.version(match.bot, match.previous or lane.bot.hash).pace = lane.pace
                lane.abandon()
        elif error := lane.result.exception():
            lane.abandon()
            # A bot's large files go when it is replaced, and that is no failure of the server's.
            if all(bots.get(bot.name) is bot for bot in lane.opponents):
                version.previous = "" if match.previous else version.previous
                raise error
        else:
            if isinstance(result := lane.result.result(), Run):
                self._note_pace(lane)
                self.results.add(lane.place, result)
            else:
                version.steps.append(result)
            lane.match = None
        return lane.match is None

    def _note_pace(self, lane: Lane) -> None:
        """Put a run's pace down to its own bot, unless an opponent is known to be slow."""
        own, *others = (self.results.version(b.name, b.hash) for b in (lane.bot, *lane.opponents))
        if all((one.pace or 0) <= SLOW for one in others):
            own.pace = lane.pace
        for one in others:
            if one.pace is None and lane.pace <= SLOW:
                one.pace = lane.pace
