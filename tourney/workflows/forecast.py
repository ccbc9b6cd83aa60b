"""What a plan will cost, judged from a few trial games that are not kept."""

import time
from math import ceil, factorial
from statistics import fmean
from typing import NamedTuple

import msgspec

from tourney.arena.referee import open_table
from tourney.arena.trials import trial_games
from tourney.entrants.entrant import Entrant
from tourney.hosting.host import Host
from tourney.hosting.protocol import Forfeit
from tourney.runs.record import line_of
from tourney.workflows.tournament import Plan

_GAMES = 8  # at each trial table,
_SECONDS = 1.0  # or fewer if they take this long


class Forecast(msgspec.Struct):
    games: int
    disk_bytes: int
    seconds: float


class _Trial(NamedTuple):
    start: float  # seconds to start a batch
    game: float
    size: float


def forecast(host: Host, plan: Plan, cores: int) -> Forecast:
    settings, size = plan.manifest.settings, plan.manifest.schedule
    hosts = [entrant for entrant in plan.entrants if entrant.name in settings.against]
    entries = [entrant for entrant in plan.entrants if entrant.name not in settings.against]
    each = 1 if hosts else settings.players
    trials = []
    for first in range(0, len(entries), each):  # every entry sits at one table, at least
        table = _going_round(entries, first, each)
        table += _going_round(hosts, first, settings.players - each)
        trials.append(_trial(host, plan, table))
    mean = _Trial(*map(fmean, zip(*trials, strict=True)))
    # Under --tables a seating seldom recurs, so most games pay for starting their bots.
    recurrence = (
        1
        if settings.tables
        else min(settings.rounds, size.batch_rounds) / factorial(settings.players - 1)
    )
    batches = ceil(size.games / max(1, recurrence))
    seconds = (size.games * mean.game + batches * mean.start) / min(cores, batches)
    return Forecast(size.games, round(size.games * mean.size), round(seconds, 1))


def _going_round(entrants: list[Entrant], first: int, count: int) -> list[Entrant]:
    return [entrants[place % len(entrants)] for place in range(first, first + count)]


def _trial(host: Host, plan: Plan, entrants: list[Entrant]) -> _Trial:
    settings = plan.manifest.settings
    costs, sizes = [], []
    began = time.perf_counter()
    with open_table(host, settings.contest, settings.limits, entrants) as referee:
        for player in referee.players.values():
            try:
                player.greet()
            except Forfeit:
                continue
        start = time.perf_counter() - began
        # CPU time, as a bot that sleeps is soon benched. The deals are not the run's own.
        before = time.process_time()
        for record, evidence in trial_games(referee, "forecast", range(1, _GAMES + 1)):
            thinking = (
                0
                if host.confinement == "none"
                else sum(sum(seat.times) for seat in evidence.seats) / 1e6
            )
            costs.append(time.process_time() - before + thinking)
            before = time.process_time()
            sizes.append(len(line_of(record)) + len(line_of(evidence)))
            if time.perf_counter() > began + start + _SECONDS:
                break
    return _Trial(start, fmean(costs), fmean(sizes))
