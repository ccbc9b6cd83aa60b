"""What `run` prints around its games."""

from pathlib import Path

from rich.filesize import decimal

from tourney.arena.forecast import Forecast
from tourney.arena.planning import PlannedRun
from tourney.arena.schedule import FEWER_GAMES
from tourney.display.console import print_json, print_result, print_status
from tourney.games import game_named
from tourney.games.registry import is_openspiel
from tourney.log.lineage import describe_changes, fairness_warnings
from tourney.log.manifest import Manifest
from tourney.log.reader import Run
from tourney.log.trust import excessive_demand
from tourney.progress import note, warn
from tourney.ratings.render import show_standings
from tourney.ratings.standings import Standings
from tourney.ratings.tally import Tally
from tourney.settings import Limits
from tourney.text import command, escape_controls, format_duration, join_words, pluralize, shorten

_VERY_MANY_GAMES = 400_000
_VERY_LONG = 3600  # seconds


def describe_time(limits: Limits) -> str:
    """Return the CPU time that a bot has, such as `1 s a move`."""
    move = f"{format_duration(limits.move_time)} a move"
    if limits.game_time is None:
        return move
    game = f"{format_duration(limits.game_time)} a game"
    return f"{game} and {move}" if limits.move_time < limits.game_time else game


def limits_line(confinement: str, limits: Limits) -> str:
    """Return the line that says how bots are confined and limited."""
    if confinement == "none":
        return "Confinement: none, and no limits"
    return (
        f"Confinement: {confinement}; {describe_time(limits)},"
        f" {format_duration(limits.startup_time)} to start, {limits.memory:,} MB"
    )


def describe_run(manifest: Manifest, confinement: str) -> list[str]:
    """Return the lines that say who plays what, how often and within which limits."""
    settings, size = manifest.settings, manifest.schedule
    game, sides = game_named(settings.game), settings.contest.sides
    usual = game.settle_options({}) if is_openspiel(game.name) else {}  # some have dozens
    options = "".join(
        f", {key}={shorten(escape_controls(str(value)), 40)}"
        for key, value in settings.options.items()
        if value != usual.get(key)
    )
    entries = [bot.name for bot in manifest.entrants if bot.name not in settings.against]
    against = f", against {join_words(settings.against)}" if settings.against else ""
    return [
        f"{game.title}{options}: {join_words(entries)}{against}",
        f"{pluralize(settings.rounds, 'round')} x"
        f" {pluralize(size.games_per_round // sides, 'table')}"
        f" x {sides} seatings = {pluralize(size.games, 'game')}",
        limits_line(confinement, settings.limits),
        *(describe_changes(manifest.parent) if manifest.parent else ()),
    ]


def announce(run: PlannedRun, confinement: str) -> None:
    """Say what is about to be played, and warn of what the organiser may want to change first."""
    for line in describe_run(run.manifest, confinement):
        note(line)
    warn_about(run)


def warn_about(run: PlannedRun, seconds: float | None = None) -> None:
    """Warn of who is left out, of unfair deals, and of a run that takes very many `seconds`."""
    manifest, seed = run.manifest, run.manifest.seed
    for entry in manifest.left_out:
        warn(f"{entry.bot} is left out. {entry.reason}")
    for warning in fairness_warnings(manifest.parent) if manifest.parent else ():
        warn(warning)
    has_rivals = sum(not bot.is_house for bot in run.entrants) > 1
    if has_rivals and (len(seed) < 24 or len(set(seed)) < 9):
        warn(
            "This seed is guessable, and a bot that guesses it can work out the cards."
            " For a contest, leave out --seed or give 32 random hex digits."
        )
    if manifest.schedule.games > _VERY_MANY_GAMES or (seconds or 0) > _VERY_LONG:
        estimate = " --dry-run estimates its cost." if seconds is None else ""
        warn(f"This is a very large run. {FEWER_GAMES}{estimate}")


def describe_copied(copied: int, parent: Run, manifest: Manifest) -> str:
    """Return the line that says how many games come from the parent."""
    left = manifest.schedule.games - copied
    return f"{pluralize(copied, 'game')} copied from {parent.path}, and {left:,} to play"


def resume_command(path: Path, manifest: Manifest, isolation: str) -> str:
    """Return the command that resumes a run, with the flags that the run cannot ask for."""
    words = ["run", "--resume", str(path)]
    words += ["--beacon", "VALUE"] if manifest.awaits_beacon else []
    is_weak = isolation in ("none", "process") or manifest.confinement != "sandbox"
    words += ["--isolation", isolation] if is_weak else []
    words += (
        ["--trust-limits"] if excessive_demand(manifest.settings.limits, manifest.schedule) else []
    )
    return command(*words)


def show_forecast(run: PlannedRun, forecast: Forecast, as_json: bool) -> None:
    """Print what a run would play, and what that would cost."""
    warn_about(run, forecast.seconds)
    if as_json:
        print_json(forecast)
        return
    for line in describe_run(run.manifest, run.manifest.confinement):
        print_result(line)
    if run.parent:
        print_result(describe_copied(forecast.copied, run.parent, run.manifest))
    time = format_duration(max(1, round(forecast.seconds)))
    print_result(
        f"About {decimal(int(forecast.disk_bytes))} of disk,"
        f" and roughly {time} on {pluralize(forecast.cores, 'core')}."
    )
    print_result("This was a dry run: nothing was written.", "dim")


def show_frozen(run: Run, isolation: str, as_json: bool) -> None:
    """Print a frozen run's plan, and how to play it."""
    manifest = run.manifest
    if as_json:
        hashes = {"plan": run.plan, "seal": None, "commitment": manifest.commitment}
        facts = {"beacon_source": manifest.beacon_source, "games": manifest.schedule.games}
        print_json({"log": str(run.path), **hashes, **facts})
    show = print_status if as_json else print_result
    show(f"Log: {run.path}")
    show(f"Plan: {run.plan}")
    show("The run is frozen. Publish the plan now: it fixes the bots, the settings and the seed.")
    when = "Once the beacon is known, play it" if manifest.awaits_beacon else "Then play it"
    show(f"{when}: {resume_command(run.path, manifest, isolation)}")


def show_finished(run: Run, tally: Tally, table: Standings, as_json: bool) -> None:
    """Print a run's table, where it is, and its seal."""
    if as_json:
        print_json(table)
    else:
        print_result()
        show_standings(table, tally)
        print_result()
    show = print_status if as_json else print_result
    show(f"Log: {run.path}")
    show(f"Seal: {table.seal}")
    show("Publish the seal with the results, and anybody can check that no game was changed later.")
    if any(row.faults for row in table.standings):
        show(f"To find the faults: {command('games', run.path, '--fault', 'any')}")
