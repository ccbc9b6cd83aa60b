"""What `run` prints before it plays."""

from tourney.games import game_named
from tourney.text import counted, listed
from tourney.ui.numbers import disk, duration
from tourney.ui.terminal.console import print_result, print_status, warn
from tourney.workflows.forecast import Forecast
from tourney.workflows.tournament import REMEDIES, Plan

_VERY_MANY_GAMES = 400_000
_VERY_LONG = 3600  # seconds


def plan_lines(plan: Plan) -> list[str]:
    manifest = plan.manifest
    settings, size = manifest.settings, manifest.schedule
    options = "".join(f", {key}={value}" for key, value in settings.options.items())
    entries = [entrant.name for entrant in plan.entrants if entrant.name not in settings.against]
    against = f", against {listed(settings.against)}" if settings.against else ""
    limits = (
        f"{duration(settings.move_time)} a move, {duration(settings.startup_time)} to start,"
        f" {settings.memory:,} MB"
    )
    return [
        f"{game_named(settings.game).title}{options}: {listed(entries)}{against}",
        f"{counted(settings.rounds, 'round')} x"
        f" {counted(size.games_per_round // settings.players, 'table')}"
        f" x {settings.players} seatings = {counted(size.games, 'game')}",
        "Confinement: none, and no limits"
        if manifest.confinement == "none"
        else f"Confinement: {manifest.confinement}; {limits}",
    ]


def warn_about(plan: Plan, forecast: Forecast | None = None) -> None:
    for entry in plan.manifest.left_out:
        warn(f"{entry.bot} is left out. {entry.reason}")
    for notice in plan.notices:
        warn(notice)
    if plan.manifest.schedule.games > _VERY_MANY_GAMES or (
        forecast and forecast.seconds > _VERY_LONG
    ):
        warn(
            f"This is a very large run. {REMEDIES}"
            + ("" if forecast else " --dry-run estimates its cost.")
        )


def announce(plan: Plan) -> None:
    for line in plan_lines(plan):
        print_status(line)
    warn_about(plan)


def show_forecast(plan: Plan, forecast: Forecast, jobs: int) -> None:
    for line in plan_lines(plan):
        print_result(line)
    print_result(
        f"About {disk(forecast.disk_bytes)} of disk,"
        f" and roughly {duration(max(1, round(forecast.seconds)))} on {counted(jobs, 'core')}."
    )
    print_result("This was a dry run: nothing was written.", "dim")
