"""A tournament, from its settings to its finished folder. Start reading at `run_tournament`."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tourney.arena.field import Field, choose_field
from tourney.arena.forecast import Forecast, forecast
from tourney.arena.loading import open_host
from tourney.arena.next_run import Changes, plan_next_run
from tourney.arena.planning import PlannedRun, create_folder, plan_run, random_seed
from tourney.arena.play import AnyPool, open_pool, play
from tourney.arena.render import announce, describe_copied, resume_command
from tourney.arena.resume import reopen
from tourney.arena.reuse import unchanged_batches
from tourney.arena.schedule import Schedule
from tourney.bots.discovery import AnyBot, resolve_all
from tourney.bots.entrant import Entrant
from tourney.errors import TourneyError
from tourney.log.folder import RunFolder, check_free, open_for_writing
from tourney.log.reader import Log, Run
from tourney.progress import note, progress
from tourney.ratings.standings import Standings
from tourney.ratings.table import compute_standings, tally_log
from tourney.ratings.tally import Tally
from tourney.sandbox.host import Host
from tourney.settings import Config, configure
from tourney.text import escape_lines, pluralize


class RunRequest(NamedTuple):
    """A new run, as it was asked for."""

    config: Config
    named: Sequence[Entrant]
    """The entries. With none, those in `bots/` and in plugins play."""
    against: Sequence[Entrant]
    changes: Changes | None = None
    """With `--from`: the parent, and what is to change."""
    beacon_source: str | None = None


class FinishedRun(NamedTuple):
    """A run that has all its games, with their table."""

    log: Run
    tally: Tally
    standings: Standings


def run(*bots: AnyBot, **settings: Any) -> Log:
    """Play a tournament, as `tourney run` does, and return its log.

    A bot is a name, a path or a `Bot` class. A class plays in this process, with no limits. Nothing
    is printed, but for a warning with the cause of each bot's first forfeit.
    The settings are the flags' names: `game`, `rounds`, `players`, `seed`, `house`, `against`,
    `tables`, `jobs`, `out`, `move_time`, `game_time`, `startup_time`, `memory`, `isolation` and
    `cluster`; and the dicts `options` (for `--rule`) and `params` (by bot). `tourney.toml` is not
    read. Raises TourneyError for a wrong one, or for a named bot that does not load.
    """
    named = resolve_all([*bots, *as_list(settings.pop("bots", ()))])
    against = resolve_all(as_list(settings.pop("against", ())))
    config = configure(settings, from_file=())
    log, _, table = run_tournament(RunRequest(config, named, against))
    for row in table.standings:
        if row.faults:
            _log_first_forfeit(log, row.bot, row.faults)
    return log


def run_tournament(request: RunRequest) -> FinishedRun:
    """Choose and load the bots, fix the plan in a new folder, play every game, and rate them."""
    config = request.config
    with open_host(config, *request.named, *request.against) as host:
        planned = plan_tournament(host, request)
        announce(planned, host.confinement)
        # The pool comes first, so that a cluster's wrong address leaves no empty run behind.
        with (
            open_pool(host, config.machine) as pool,
            create_folder(planned, config.out) as folder,
            _offering_to_resume(folder, config),
        ):
            return play_run(pool, planned, folder)


def freeze_tournament(request: RunRequest) -> Run:
    """Fix a run's plan in a new folder, but play nothing."""
    with open_host(request.config, *request.named, *request.against) as host:
        planned = plan_tournament(host, request)
        announce(planned, host.confinement)
    with create_folder(planned, request.config.out) as folder:
        _copy_from_parent(planned, folder)
        return Run(folder.path)


def estimate_tournament(request: RunRequest) -> tuple[PlannedRun, Forecast]:
    """Plan a run and estimate its cost, but write nothing."""
    with open_host(request.config, *request.named, *request.against) as host:
        planned = plan_tournament(host, request)
        return planned, forecast(host, planned, request.config.machine.jobs)


def resume_tournament(path: Path, config: Config, beacon: str | None) -> FinishedRun:
    """Play the rest of a run that was frozen or interrupted."""
    with open_for_writing(path) as folder, open_host(config) as host:
        planned = reopen(host, folder, beacon)
        announce(planned, host.confinement)
        with _offering_to_resume(folder, config), open_pool(host, config.machine) as pool:
            return play_run(pool, planned, folder)


def plan_tournament(host: Host, request: RunRequest) -> PlannedRun:
    """Settle who plays what, and write nothing."""
    config, named, against, changes, beacon_source = request
    config.contest.check_playable()
    if config.out:
        check_free(Path(config.out))
    if changes:
        return plan_next_run(host, config, named, against, changes, beacon_source)
    field = choose_field(host, config, named, against, Field(), search=not named)
    planned = plan_run(host, config, field, config.seed or random_seed())
    planned.change(beacon_source=beacon_source)
    return planned


def play_run(pool: AnyPool, planned: PlannedRun, folder: RunFolder) -> FinishedRun:
    """Play the games that a run's folder lacks, and then rate and seal it."""
    _copy_from_parent(planned, folder)
    schedule, setup = Schedule.of(planned.manifest), planned.setup(folder.path)
    done = folder.truncate_to_whole_blocks()
    with progress("Playing", schedule.size.games) as advance:
        advance(done)
        for games in play(pool, setup, schedule.blocks(done), advance, folder):
            folder.append(games)
    return finish_run(folder)


def finish_run(folder: RunFolder) -> FinishedRun:
    """Rate and seal a run that has all its games."""
    played = Run(folder.path)
    tally = tally_log(played)
    log = played.finished()
    table = compute_standings(log, tally)
    folder.finish(log, table)
    return FinishedRun(log, tally, table)


def as_list(bots: Any) -> list[Any]:
    """Return a keyword's value, which is one bot or several, as a list."""
    return list(bots) if isinstance(bots, list | tuple | set | frozenset) else [bots]


def _copy_from_parent(planned: PlannedRun, folder: RunFolder) -> None:
    """Store the parent's unchanged batches as pending, so that the run needs its parent no more."""
    if planned.parent:
        copied = 0
        with progress("Copying") as advance:
            for games in unchanged_batches(planned.parent, planned.manifest, str(folder.path)):
                folder[games[0].id] = games
                copied += len(games)
                advance(len(games))
        note(describe_copied(copied, planned.parent, planned.manifest))


@contextmanager
def _offering_to_resume(folder: RunFolder, config: Config) -> Iterator[None]:
    """Tell the user how to go on, if the run is interrupted or fails."""
    again = resume_command(folder.path, folder.manifest, config.machine.isolation)
    hint = f"No finished round is lost. To go on: {again}"
    try:
        yield
    except KeyboardInterrupt:
        note(f"Interrupted. {hint}")
        raise
    except (TourneyError, OSError) as error:
        error.add_note(hint)
        raise


def _log_first_forfeit(log: Run, bot: str, count: int) -> None:
    """Log why a bot first forfeited. `warnings` would show it only once for a notebook's cell."""
    for record, evidence in log.with_evidence():
        if evidence and (fault := record.fault_by(bot)):
            seat = evidence.seats[fault.seat]
            lost = f"{bot} forfeited {pluralize(count, 'game')}. In game {record.id}: {seat.reason}"
            logging.getLogger("tourney").warning(
                "\n".join(escape_lines(f"{lost}\n{seat.traceback}"))
            )
            return
