"""Playing the ladder's matches, one after another, on a pool of their own."""

import random
import shutil
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from tourney.arena.field import Field
from tourney.arena.planning import PlannedRun, create_folder, plan_run, random_seed
from tourney.arena.play import open_pool, play
from tourney.arena.schedule import Schedule
from tourney.arena.tournament import finish_run
from tourney.bots.entrant import Entrant, make_names_unique, write_files
from tourney.errors import TourneyError
from tourney.log.archive import archive_folder
from tourney.log.ladder import Place
from tourney.log.reader import Run
from tourney.ratings.tally import Tally
from tourney.sandbox.host import Host
from tourney.server.ladder.history import Step
from tourney.server.ladder.matches import RUN_SECONDS, SLOW, Match
from tourney.server.ladder.results import discard
from tourney.settings import Config
from tourney.settings.workspace import LADDER

_WARM_UP = 4  # seconds that a match may need to get going, whatever its bots
_BOT_FILES = LADDER / ".bots"


class Lane:
    """A pool, and the one match that is being played on it, on new deals."""

    def __init__(self, host: Host, config: Config, jobs: int) -> None:
        self._host, self._config, self._thread = host, config, ThreadPoolExecutor(1)
        self._machine = replace(config.machine, jobs=jobs)
        self.pool = open_pool(host, self._machine, lasting=True)
        self.match: Match | None = None

    def start(self, match: Match, bots: Mapping[str, Entrant], place: Place) -> None:
        """Begin a run at `place`, or a comparison with the version that played there."""
        self.bot, self.opponents = bots[match.bot], [bots[name] for name in match.opponents]
        self.place, self._began, self._games = place, time.monotonic(), list[int]()
        self.match, play = match, self._play_step if match.previous else self._play_run
        self.result: Future[Run | Step] = self._thread.submit(play, match)

    def abandon(self) -> None:
        """End the match, even in the middle of a game."""
        self.pool.close()
        self._thread.submit(int).result()  # which waits until it has cleared up
        self.match, self.pool = None, open_pool(self._host, self._machine, lasting=True)

    @property
    def pace(self) -> float:
        """Return the seconds that a game has taken so far."""
        return (time.monotonic() - self._began) / max(1, sum(self._games))

    @property
    def is_overdue(self) -> bool:
        """Return whether the match has taken longer than quick bots need."""
        allowed = min(_WARM_UP + SLOW * sum(self._games), 3 * RUN_SECONDS)
        return time.monotonic() > self._began + allowed

    def _play_run(self, match: Match) -> Run:
        """Play a run in the ladder's folder. One that fails leaves nothing behind."""
        path, planned = LADDER / self.place.name, self._plan(match, self.bot)
        try:
            with create_folder(PlannedRun(planned.manifest, []), str(path)) as folder:
                for bot in planned.entrants:
                    _archive(bot, path)
                blocks = Schedule.of(planned.manifest).blocks()
                for games in play(
                    self.pool, planned.setup(path), blocks, advance=self._games.append
                ):
                    folder.append(games)
                return finish_run(folder).log
        except BaseException:
            discard(path)
            raise

    def _play_step(self, match: Match) -> Step:
        """Play both versions on the same deals. The games are not kept."""
        if (previous := Run(LADDER / self.place.name).archived_bot(match.bot)) is None:
            raise TourneyError(f"{LADDER / self.place.name} has lost its copy of {match.bot}.")
        previous = make_names_unique([*self.opponents, self.bot, previous])[-1]
        planned, tally = self._plan(match, self.bot, previous), Tally()
        blocks = Schedule.of(planned.manifest).blocks()
        for games in play(self.pool, planned.setup(), blocks, advance=self._games.append):
            tally.add_played(games)
        gain = tally.series[match.bot].mean() - tally.series[previous.name].mean()
        return Step(gain, 0 if tally.repeats.everywhere() else match.rounds)

    def _plan(self, match: Match, *entries: Entrant) -> PlannedRun:
        config = replace(self._config, contest=replace(self._config.contest, rounds=match.rounds))
        planned = plan_run(self._host, config, Field.of([*entries], self.opponents), random_seed())
        # Shuffled, or the games' numbers and seats would give away the order of the real names.
        against = tuple(random.sample(match.opponents, len(match.opponents)))
        planned.change(settings=replace(planned.manifest.settings, against=against))
        return planned


def _archive(bot: Entrant, run: Path) -> None:
    """Give a run its copy of a bot. With hard links, each version takes its room only once."""
    if not bot.files:  # a house bot
        return
    stored = _BOT_FILES / sha256(repr(bot.contents).encode()).hexdigest()
    if not stored.exists():
        _BOT_FILES.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_BOT_FILES) as temporary:
            write_files(bot.files, draft := Path(temporary, "bot"))
            with suppress(OSError):  # another job has just stored it
                draft.rename(stored)
    shutil.copytree(stored, archive_folder(run, bot.name), copy_function=_link_or_copy)


def _link_or_copy(source: str, target: str) -> None:
    try:
        Path(target).hardlink_to(source)
    except OSError:  # this disk has no links, or the file has as many as it can
        shutil.copy(source, target)
