"""The games that count on the ladder, kept in memory so that each run is read only once."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from tourney.errors import TourneyError
from tourney.files import make_private_folder, write_atomic
from tourney.games import game_named
from tourney.log.ladder import Ladder, Lineup, Place, Version, list_places, read_lineup
from tourney.log.lineage import version_key
from tourney.log.manifest import LINEUP_FILE, EntrantInfo, Settings, stored_version
from tourney.log.reader import Run
from tourney.log.record import FORMAT, format_json
from tourney.ratings.ladder import LadderTally, Tables
from tourney.ratings.standings import Standings
from tourney.ratings.table import compute_standings
from tourney.ratings.tally import Tally
from tourney.server.ladder.history import Outcome, VersionHistory, read_history, save_history
from tourney.server.terminal import warn
from tourney.settings.workspace import LADDER


class Results:
    """The versions and their games. Only the ladder's own thread changes them."""

    def __init__(self, settings: Settings) -> None:
        """Go on with the folder's lineup, unless its games were played under other conditions."""
        make_private_folder(LADDER)
        versions = {}
        if (LADDER / LINEUP_FILE).exists():
            old = read_lineup(LADDER)
            alike = replace(old.settings, rounds=settings.rounds, isolation=settings.isolation)
            versions = old.versions if alike == settings else {}
        self.log = Ladder(LADDER, Lineup(FORMAT, settings, versions))
        self.history, self.next_run = read_history(), 1
        self._runs = defaultdict[tuple[str, str], set[Place]](set)

    @property
    def lineup(self) -> Lineup:
        return self.log.lineup

    def version(self, bot: str, hash: str) -> VersionHistory:
        """Return the history of one version of a bot, which is empty at first."""
        return self.history.setdefault(bot, {}).setdefault(hash, VersionHistory())

    def newest(self, bot: str) -> VersionHistory:
        """Return the history of the version that counts."""
        return self.version(bot, self.lineup.versions[bot].entrant.hash)

    def find_place(self, bot: str, previous: str = "") -> Place:
        """Return the place for a new run of `bot`, or the last at which its `previous` played."""
        if previous:
            return self.version_runs(bot, previous)[0]
        self.next_run += 1
        return Place(self.next_run - 1, bot)

    def version_runs(self, bot: str, hash: str) -> list[Place]:
        """Return the runs that a version played in, newest first, also if they count no more."""
        return sorted(self._runs.get((bot, hash), set()).copy(), reverse=True)

    def load(self) -> None:
        """Count the folder's runs. Nobody has seen the games of an unfinished one, so it goes."""
        self._tables = Tables()
        since = (version.since for version in self.lineup.versions.values())
        self.next_run = max([self.next_run, *since])
        for place in list_places(LADDER):
            self.next_run = max(self.next_run, place.number + 1)
            try:
                if run := self.log.finished(place):
                    self.add(place, run)
                else:
                    discard(LADDER / place.name)
            except TourneyError as error:
                warn(f"The ladder cannot count {LADDER / place.name}. {error}")

    def add(self, place: Place, run: Run) -> None:
        """Count those games of a finished run that are between the current versions."""
        for bot in run.manifest.entrants:
            self._runs[bot.name, bot.hash].add(place)
        if not self.lineup.counts(place.bot, place.number):
            return
        game = game_named(self.lineup.settings.game)
        if stored_version(run.manifest, "rules") == game.rules_version:
            self._tables.add_run(self.log, place, run)
        else:  # the game was upgraded, so the table starts afresh
            self.set_versions({})

    def set_versions(self, entrants: Mapping[str, EntrantInfo]) -> None:
        """Make these the versions that count. A new one is compared with the last that played."""
        old = self.lineup.versions
        kept = {
            name: old[name]
            for name, entrant in entrants.items()
            if name in old and version_key(old[name].entrant) == version_key(entrant)
        }
        for name in entrants.keys() - kept.keys():
            new = self.version(name, entrants[name].hash)
            played = {
                hash: runs for hash in self.history[name] if (runs := self.version_runs(name, hash))
            }
            if (last := max(played, key=played.__getitem__, default="")) != entrants[name].hash:
                new.previous, new.steps = last, []
        versions = {name: Version(entrants[name], self.next_run) for name in entrants} | kept
        lineup = replace(self.lineup, versions=dict(sorted(versions.items())))
        write_atomic(LADDER / LINEUP_FILE, format_json(lineup))
        self.log = Ladder(LADDER, lineup)
        for name in old.keys() - kept.keys():
            self._tables.drop(name)

    def has_games(self, bot: str) -> bool:
        return bool(self._tables.by_bot[bot])

    def rounds_by_opponent(self, bot: str) -> Counter[str]:
        """Return on how many deals `bot` has met each other bot. Games that repeat count as all."""
        met, total = dict[tuple[str, Place], int](), Counter[str]()
        for bots, table in self._tables.by_bot[bot].items():
            repeats = table.repeats.everywhere()
            for other, (place, rounds) in product(bots - {bot}, table.rounds.items()):
                met[other, place] = self.lineup.settings.rounds if repeats else rounds
        for (other, _), rounds in met.items():
            total[other] += rounds
        return total

    def update_table(self) -> tuple[Standings, Tally]:
        """Work out the table, and keep each entry's line of it as the result of its version."""
        tally = LadderTally(self.log, self._tables)
        table = compute_standings(self.log, tally)
        for row, place, _ in table.placed:
            figures = row.score, row.games, row.faults, row.interval
            self.newest(row.bot).outcome = Outcome(place, len(table.placed), *figures)
        save_history(self.history)
        return table, tally


def discard(run: Path) -> None:
    """Delete a run. It is hidden first, so that no reader meets half of it."""
    shutil.rmtree(hidden := run.with_name(f".{run.name}"), ignore_errors=True)
    with suppress(OSError):
        shutil.rmtree(run.rename(hidden))
