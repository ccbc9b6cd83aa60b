"""Estimating what a run will cost, from a few games that are not kept."""

import time
from itertools import count
from math import ceil, factorial
from statistics import fmean

import msgspec

from tourney.arena.benching import STRIKES
from tourney.arena.planning import PlannedRun
from tourney.arena.play import play
from tourney.arena.pool import Pool, usable_cores
from tourney.arena.reuse import unchanged_batches
from tourney.arena.schedule import Batch, Fixture, Seating
from tourney.games.chance import round_deal
from tourney.log.manifest import LeftOut
from tourney.progress import progress
from tourney.sandbox.host import Host

_SECONDS = 0.5  # Each table is sampled once, and then more often until this has passed.


class Forecast(msgspec.Struct):
    """What `run --dry-run --json` prints."""

    games: int
    disk_bytes: int
    seconds: float
    copied: int
    rounds: int
    bots: list[str]
    left_out: tuple[LeftOut, ...]
    cores: int


def forecast(host: Host, run: PlannedRun, jobs: int | None) -> Forecast:
    """Return a run's cost: that of a sampled batch, times the number of its batches."""
    manifest = run.manifest
    settings, games = manifest.settings, manifest.schedule.games
    # Under --tables a seating seldom recurs, so most games pay for starting their bots.
    rounds = 1 if settings.tables else min(settings.rounds, manifest.schedule.batch_rounds)
    batch_games = max(1, rounds / factorial(settings.contest.sides - 1))
    tables, costs, began = _sample_tables(run), [], time.monotonic()
    with Pool(host, 1) as pool, progress("Trying", unit="tables") as advance:
        for number in count():
            costs.append(_measure(pool, run, _make_batch(tables, number), batch_games))
            advance(1)
            if len(costs) >= len(tables) and time.monotonic() > began + _SECONDS:
                break
    copied = sum(map(len, unchanged_batches(run.parent, manifest))) if run.parent else 0
    cores = min(jobs or usable_cores(), usable_cores())
    batch_seconds, game_bytes = map(fmean, zip(*costs, strict=True))
    seconds = round(batch_seconds * ceil((games - copied) / batch_games / cores), 1)
    size, bots = round(games * game_bytes), [entrant.name for entrant in run.entrants]
    return Forecast(games, size, seconds, copied, settings.rounds, bots, manifest.left_out, cores)


def _sample_tables(run: PlannedRun) -> list[Seating]:
    """Return a few tables, such that every entry sits at one."""
    contest = run.manifest.settings.contest
    entries = [bot.name for bot in run.entrants if bot.name not in contest.against]
    each = 1 if contest.against else contest.sides
    tables = []
    for first in range(0, len(entries), each):
        names = [entries[(first + n) % len(entries)] for n in range(each)]
        others = range(first, first + contest.sides - each)
        names += [contest.against[n % len(contest.against)] for n in others]
        tables.append(contest.scoring.seating(names))
    return tables


def _make_batch(tables: list[Seating], number: int) -> Batch:
    """Return two games at the next table, on deals that are never the run's own."""
    seats = tables[number % len(tables)]
    return Batch([Fixture(id, id, round_deal(f"forecast/{number}", id), seats) for id in (1, 2)])


def _measure(pool: Pool, run: PlannedRun, batch: Batch, games: float) -> tuple[float, float]:
    """Return the seconds that `games` take, of which one starts the bots, and a game's bytes."""
    times = [time.perf_counter()]  # by the wall, which also counts a bot that sleeps
    (played,) = play(pool, run.setup(), [[batch]], lambda _: times.append(time.perf_counter()))
    records = [game.read_record() for game in played]
    if all(any(fault.kind == "timeout" for fault in record.faults) for record in records):
        games = min(games, STRIKES)  # the bot will be benched
    seconds = times[1] - times[0] + (times[2] - times[1]) * (games - 1)
    return seconds, fmean(len(game.record) + len(game.evidence) for game in played)
