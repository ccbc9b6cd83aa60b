"""The course of `tourney run`: the plan, the bar, and the table or the way to resume."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from tourney.arena.runner import usable_cores
from tourney.cli.options import warned
from tourney.entrants.discovery import resolve_all
from tourney.errors import TourneyError
from tourney.hosting.host import Host
from tourney.runs.folder import RunFolder, writing
from tourney.runs.log import open_log
from tourney.settings import ALL_KEYS, Config, configure
from tourney.text import command
from tourney.ui.terminal.console import print_json, print_result, print_status
from tourney.ui.terminal.progress import progress_bar
from tourney.ui.terminal.run import announce, show_forecast, warn_about
from tourney.ui.terminal.standings import show_standings
from tourney.workflows import tournament
from tourney.workflows.field import open_host
from tourney.workflows.forecast import forecast


def begin(flags: dict[str, Any], dry_run: bool, as_json: bool) -> None:
    config = configure(flags, from_file=ALL_KEYS)
    named = resolve_all(config.bots)
    with warned(open_host(config, *named)) as host:
        plan = tournament.new_plan(host, config, named)
        if dry_run:
            _estimate(host, plan, config, as_json)
            return
        announce(plan)
        tournament.check_cluster(host, plan, config)
        with tournament.create(plan, config.out) as folder:
            _play(host, plan, folder, config, as_json)


def resume(run: str, flags: dict[str, Any], as_json: bool) -> None:
    log = open_log(run)
    if log.manifest is None:
        raise TourneyError(f"{run} is not a run's folder, so it cannot be resumed.")
    config = configure(
        {"out": str(log.path)} | flags, {"isolation": log.manifest.settings.isolation}, ()
    )
    with writing(log.path) as folder, warned(open_host(config)) as host:
        plan = tournament.resumed_plan(host, folder, flags.get("isolation"))
        announce(plan)
        _play(host, plan, folder, config, as_json)


def _estimate(host: Host, plan: tournament.Plan, config: Config, as_json: bool) -> None:
    cores = min(config.machine.jobs or usable_cores(), usable_cores())
    estimate = forecast(host, plan, cores)
    warn_about(plan, estimate)
    if as_json:
        names = [entrant.name for entrant in plan.entrants]
        facts = {
            "rounds": config.contest.rounds,
            "bots": names,
            "left_out": plan.manifest.left_out,
            "cores": cores,
        }
        print_json(msgspec.structs.asdict(estimate) | facts)
    else:
        show_forecast(plan, estimate, cores)


def _play(
    host: Host, plan: tournament.Plan, folder: RunFolder, config: Config, as_json: bool
) -> None:
    with _resumable(folder):
        print_status(f"Commitment: {plan.manifest.commitment}")
        with progress_bar(plan.manifest.schedule.games, "Playing") as progress:
            outcome = tournament.play(host, plan, folder, config, progress)
    closing: Callable[[str], None] = print_status
    if as_json:
        print_json(outcome.standings)
    else:
        closing = print_result
        print_result()
        show_standings(outcome.standings, outcome.tally)
        print_result()
    closing(f"Log: {folder.path}")
    closing(f"Digest: {outcome.standings.digest}")
    if any(row.faults for row in outcome.standings.standings):
        closing(f"To find the faults: {command('games', folder.path, '--fault', 'any')}")


@contextmanager
def _resumable(folder: RunFolder) -> Iterator[None]:
    hint = f"No finished round is lost. To go on: {command('run', '--resume', folder.path)}"
    try:
        yield
    except KeyboardInterrupt:
        print_status(f"Interrupted. {hint}")
        raise
    except (TourneyError, OSError) as error:
        error.add_note(hint)
        raise
