"""A tournament, from its settings to its finished folder."""

import os
import platform
import secrets
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tourney import __version__
from tourney.arena.batch import BatchSetup, Progress, unwatched
from tourney.arena.runner import open_pool, play_stretches
from tourney.arena.schedule import Schedule
from tourney.entrants.discovery import BOTS, resolve_all
from tourney.entrants.entrant import Entrant
from tourney.errors import TourneyError
from tourney.games import game_named
from tourney.games.registry import plugin_of
from tourney.hosting.host import CONFINEMENTS, Host
from tourney.hosting.protocol import PROTOCOL
from tourney.ratings.table import Standings, standings_of, tally_of
from tourney.ratings.tally import Tally
from tourney.runs.folder import RunFolder, archived, check_free, create_run, write_whole, writing
from tourney.runs.log import LOGS, Log
from tourney.runs.manifest import (
    LEDGER_FILE,
    STANDINGS_FILE,
    Confinement,
    EntrantInfo,
    LeftOut,
    Manifest,
    ScheduleSize,
    Settings,
    commitment_to,
)
from tourney.runs.record import FORMAT, indented
from tourney.settings import Config, configure
from tourney.workflows.field import assemble, open_host

MAX_GAMES_A_ROUND = 1_000_000
REMEDIES = (
    "--tables N plays a sample of the tables, --against BOT a gauntlet,"
    " and --cluster adds machines."
)


def random_seed() -> str:
    return secrets.token_hex(16)


@dataclass
class Plan:
    """A run that is ready to be played, or to be played on."""

    manifest: Manifest
    entrants: list[Entrant]
    notices: list[str]

    def schedule(self) -> Schedule:
        return schedule_of(self.manifest)

    def setup(self, run: Path | str = "") -> BatchSetup:
        entrants = {entrant.name: entrant for entrant in self.entrants}
        settings = self.manifest.settings
        return BatchSetup(
            settings.contest,
            settings.limits,
            settings.isolation,
            entrants,
            self.manifest.confinement,
            str(run),
        )


class Outcome(NamedTuple):
    log: Log
    tally: Tally
    standings: Standings


def schedule_of(manifest: Manifest) -> Schedule:
    schedule = Schedule(
        [entrant.name for entrant in manifest.entrants], manifest.settings.contest, manifest.seed
    )
    schedule.size = msgspec.structs.replace(
        schedule.size, batch_rounds=manifest.schedule.batch_rounds
    )
    return schedule


def manifest_for(
    settings: Settings,
    seed: str,
    size: ScheduleSize,
    entrants: list[Entrant],
    confinement: Confinement,
) -> Manifest:
    return Manifest(
        format=FORMAT,
        kind="tournament",
        started=datetime.now(UTC).isoformat(timespec="microseconds"),
        seed=seed,
        commitment=commitment_to(seed),
        settings=settings,
        schedule=size,
        versions={
            "tourney": __version__,
            "rules": game_named(settings.game).rules_version,
            "protocol": PROTOCOL,
            "python": platform.python_version(),
            "trueskill": version("trueskill"),
        },
        confinement=confinement,
        entrants=tuple(
            EntrantInfo(bot.name, bot.hash, bot.origin, bot.entry, bot.params) for bot in entrants
        ),
        left_out=(),
        plugin=plugin_of(settings.game),
    )


def new_plan(host: Host, config: Config, named: list[Entrant]) -> Plan:
    if config.out:
        check_free(Path(config.out))
    field = assemble(host, config, named, resolve_all(config.contest.against))
    against = tuple(sorted(entrant.name for entrant in field.against))
    contest = msgspec.structs.replace(config.contest, against=against)
    settings = Settings.of(contest, config.limits, config.machine)
    seed = config.seed or random_seed()
    size = Schedule([entrant.name for entrant in field.entrants], contest, seed).size
    manifest = manifest_for(settings, seed, size, field.entrants, host.confinement)
    if _guessable(seed) and not all(entrant.is_house for entrant in field.entrants):
        field.notices.append(
            "This seed is guessable, and a bot that guesses it can work out the cards."
            " For a contest, leave out --seed or give 32 random hex digits."
        )
    left_out: tuple[LeftOut, ...] = tuple(field.left_out)
    return Plan(msgspec.structs.replace(manifest, left_out=left_out), field.entrants, field.notices)


def _guessable(seed: str) -> bool:
    return len(seed) < 24 or len(set(seed)) < 9


def create(plan: Plan, out: str | None) -> AbstractContextManager[RunFolder]:
    manifest = plan.manifest
    if manifest.schedule.games_per_round > MAX_GAMES_A_ROUND:
        raise TourneyError(f"One round would be over {MAX_GAMES_A_ROUND:,} games. {REMEDIES}")
    title = manifest.settings.game if manifest.kind == "tournament" else "practice"
    path = Path(out) if out else LOGS / f"{title}-{datetime.now():%Y%m%d-%H%M%S}"
    ledger = BOTS / LEDGER_FILE if manifest.kind == "tournament" else None
    return writing(create_run(path, manifest, plan.entrants, ledger, numbered=not out))


def resumed_plan(host: Host, folder: RunFolder, isolation: str | None) -> Plan:
    """With the archived entrants. The confinement may weaken only if an `isolation` is given."""
    manifest = folder.manifest
    if manifest.kind != "tournament":
        raise TourneyError(f"{folder.path} is a practice game, which cannot be resumed.")
    if isolation is None:
        host.require(manifest.confinement)
    else:
        folder.update(
            settings=msgspec.structs.replace(manifest.settings, isolation=isolation),
            confinement=min(manifest.confinement, host.confinement, key=CONFINEMENTS.index),
        )
    return Plan(
        folder.manifest, [archived(folder.path, entered) for entered in manifest.entrants], []
    )


def check_cluster(host: Host, plan: Plan, config: Config) -> None:
    """So that a wrong address or worker leaves no empty run behind."""
    if config.machine.cluster:
        with open_pool(host, plan.setup(), config.machine.jobs, config.machine.cluster, unwatched):
            pass


def play(host: Host, plan: Plan, folder: RunFolder, config: Config, progress: Progress) -> Outcome:
    """Play whatever the folder lacks."""
    done = folder.mend()
    progress(done)
    with open_pool(
        host, plan.setup(folder.path), config.machine.jobs, config.machine.cluster, progress
    ) as pool:
        for games in play_stretches(pool, plan.schedule().stretches(done), folder, progress):
            folder.append(games)
    return conclude(folder)


def conclude(folder: RunFolder) -> Outcome:
    log = Log(folder.path)
    tally = tally_of(log)
    table = msgspec.structs.replace(standings_of(log, tally), partial=False, digest=log.digest)
    if log.unfinished:  # a digest that may have been published is never replaced
        write_whole(folder.path / STANDINGS_FILE, [indented(table)])
        folder.update(digest=log.digest)
        log.manifest = folder.manifest
    folder.tidy()
    return Outcome(log, tally, table)


def run(*bots: str | os.PathLike[str], **settings: Any) -> Log:
    """Play a tournament, as `tourney run` does, and return its log. Nothing is printed.

    The settings are the flags' names: `game`, `rounds`, `players`, `seed`, `house`, `against`,
    `tables`, `jobs`, `out`, `move_time`, `startup_time`, `memory`, `isolation` and `cluster`; and
    the dicts `options` (for `--rule`) and `params` (by bot). `tourney.toml` is not read.
    Raises TourneyError for a wrong one, or for a named bot that does not load.
    """
    plain = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in settings.items()
    }
    if type(plain.get("seed")) is int:
        plain["seed"] = str(plain["seed"])
    config = configure(plain, from_file=())
    named = resolve_all([os.fspath(bot) for bot in (*bots, *config.bots)])
    with open_host(config, *named) as host:
        plan = new_plan(host, config, named)
        check_cluster(host, plan, config)
        with create(plan, config.out) as folder:
            return play(host, plan, folder, config, unwatched).log
