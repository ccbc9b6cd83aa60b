"""What `run`, `bots` and `submit` say."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from tourney.display.console import Column, console, say, styled, table_of, tell, warn
from tourney.display.numbers import disk, duration
from tourney.games import GAMES, PLAYERS
from tourney.text import counted, listed
from tourney.workflows.field import Candidate
from tourney.workflows.forecast import Forecast
from tourney.workflows.submit import Receipt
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
        f"{GAMES[settings.game].title}{options}: {listed(entries)}{against}",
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
        tell(line)
    warn_about(plan)


def show_forecast(plan: Plan, forecast: Forecast, jobs: int) -> None:
    for line in plan_lines(plan):
        say(line)
    say(
        f"About {disk(forecast.disk_bytes)} of disk,"
        f" and roughly {duration(max(1, round(forecast.seconds)))} on {counted(jobs, 'core')}."
    )
    say("This was a dry run: nothing was written.", "dim")


def bot_document(candidate: Candidate) -> dict[str, Any]:
    greeting = candidate.greeting
    return {
        "bot": candidate.find.name,
        "origin": candidate.find.origin,
        "hash": candidate.entrant and candidate.entrant.hash,
        "games": list(greeting.games or GAMES) if greeting else [],
        "players": list(greeting.players or PLAYERS) if greeting else [],
        "description": greeting.description if greeting else "",
        "slow": candidate.find.is_slow,
        "problem": candidate.problem or None,
    }


def show_bots(candidates: Sequence[Candidate]) -> None:
    rows = []
    for candidate in candidates:
        find, greeting = candidate.find, candidate.greeting
        plays = styled("does not load", "red")
        if greeting:
            seats = f" ({'/'.join(map(str, greeting.players))} players)" if greeting.players else ""
            plays = styled((", ".join(greeting.games) or "all games") + seats)
        about = greeting.description if greeting else ""
        if find.is_slow:
            about += " Plays only when named."
        rows.append(
            [styled(find.name, "bold"), styled(find.origin), plays, styled(about.strip(), "dim")]
        )
    console().print(
        table_of([Column("bot"), Column("from"), Column("plays"), Column("about")], rows)
    )
    for candidate in candidates:
        if candidate.problem:
            say(f"{candidate.find.name}: {candidate.problem}", "red")


def show_receipt(receipt: Receipt) -> None:
    if receipt.status == "refused":
        say(f"refused    {receipt.source}: {receipt.reason}", "red")
        return
    say(
        f"{receipt.status:<10} {receipt.source} as {receipt.path} ({(receipt.hash or '')[:12]})",
        "green" * (receipt.status == "accepted"),
    )
    if receipt.replaced:
        say(f"           The old version is kept as {receipt.replaced}.")
    if receipt.reason:
        say(f"           Warning: {receipt.reason}", "yellow")


def show_receipts_total(receipts: Sequence[Receipt], dry_run: bool) -> None:
    counts = Counter(receipt.status for receipt in receipts)
    total = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    say(f"{total}." + " This was a dry run: nothing was filed." * dry_run, "bold")
