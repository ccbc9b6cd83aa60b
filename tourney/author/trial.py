"""A bot's trial, for `check` and `submit`: it takes each seat in turn against random players."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import msgspec

from tourney.arena.batch import Cutoff, Setup
from tourney.arena.loading import Loaded
from tourney.arena.play import play
from tourney.arena.pool import Pool
from tourney.arena.schedule import Batch, Fixture
from tourney.bots.entrant import Entrant, make_names_unique
from tourney.bots.installed import house_entrant
from tourney.games.chance import round_deal
from tourney.log.record import Evidence, Played, Record, SeatEvidence
from tourney.progress import Advance, progress
from tourney.ratings.tally import Tally
from tourney.sandbox.host import Host
from tourney.sandbox.identity import what_plays
from tourney.sandbox.players.base import Player
from tourney.settings import Contest, Limits

SEED = "trial"
GAMES = 24  # at each table,
ENOUGH_SECONDS = 1.0  # or as few as two, once the bot has taken this long there
TIME_LIMIT = 50  # seconds for all tables,
_FEWEST_MOVES = 10  # or the time of this many moves, if that is longer
_THINKING = 500  # microseconds: a bot searches if one move in ten takes longer
_ALLOWED = "A bot may think by the clock, but its games will not repeat, so none can be confirmed."


class Problem(msgspec.Struct):
    """One thing that is wrong with a bot."""

    kind: str  # that of a fault, or build, load, game, finish, unrepeatable or state
    reason: str
    reproduce: str = ""
    """The command that shows it again."""
    traceback: str = ""
    debug: str = ""
    """The command that puts the failing game to the bot under a debugger."""


class Trial(msgspec.Struct):
    """How a bot did at one game and table size."""

    game: str
    players: int
    games: int  # those that were finished
    forfeits: int
    moves: int  # the bot's own, also in a game that there was no time to finish
    score: float  # against random players
    payoff: float | None  # the mean, in a game of payoffs
    payoff_bounds: tuple[float, float] | None
    slowest: float  # seconds for one move
    wall_time: float  # the mean seconds that a game took in all, loading included
    ok: bool = True


class Checkup(msgspec.Struct):
    """The report on a bot, which `tourney check --json` prints."""

    bot: str
    hash: str
    limits: Limits
    plays: str  # which file and class
    ok: bool = True
    trials: list[Trial] = []
    untried: list[tuple[str, int]] = []  # the games and table sizes that there was no time for
    problems: list[Problem] = []
    warnings: list[str] = []
    memory: int = 0  # the most that it held, in MB
    asleep: float = 0.0  # the most seconds that it slept in one game
    spent: float = 0.0  # the most CPU seconds that it used in one game
    output: str = ""  # what it printed in its first failing game, or else in the first where it did

    def is_cut_short(self) -> bool:
        """Return whether time ran out before a game was finished at every table."""
        return bool(self.untried) or not all(trial.games for trial in self.trials)

    def add_usage(self, player: Player, game: SeatEvidence) -> None:
        """Take in what the bot used and printed in one game."""
        self.memory = max(self.memory, player.peak_memory >> 20)
        self.asleep = max(self.asleep, round(player.slept, 2))
        self.spent = max(self.spent, game.spent())
        self.output = self.output or game.printed()


def run_trials(
    host: Host,
    bot: Loaded,
    tables: Sequence[Contest],
    limits: Limits,
    seed: str = SEED,
    games: int | None = None,
    on_problem: Callable[[Problem, Record], None] = lambda *_: None,
) -> Checkup:
    """Play trial games at each table, play them again to see that they repeat, and report.

    Unless a number of `games` is given, a slow bot plays fewer, and all end within `TIME_LIMIT`.
    `on_problem` gets each new problem, with the last game that is needed to show it.
    """
    entrant, should_repeat = bot.entrant, True
    plays = what_plays(entrant, bot.greeting)
    checkup = Checkup(entrant.name, entrant.hash, limits, plays, warnings=list(bot.warnings))
    seconds = inf if games else max(TIME_LIMIT, _FEWEST_MOVES * limits.move_time)
    deadline = time.monotonic() + seconds
    most, enough = (games, inf) if games else (GAMES, ENOUGH_SECONDS)
    with progress("Playing trial games", unit="moves") as advance:
        for contest in tables:
            if (began := time.monotonic()) > deadline:
                checkup.untried.append((contest.game, contest.players))
                continue
            contest.check_playable()
            table = _TableTrial(host, entrant, contest, seed, checkup, advance)
            # A third of the time is kept for playing the games again.
            trial, played = table.try_bot(most, began + (deadline - began) * 2 / 3, enough)
            checkup.trials.append(trial)
            problem, seat = _first_failure(played, entrant.name)
            if problem and checkup.ok:
                checkup.output = seat.evidence.printed() or checkup.output
            if should_repeat and not problem:
                problem = table.check_repeats(played, deadline)
            if problem and problem.kind == "unrepeatable" and _searches(played):
                checkup.warnings.append(f"{problem.reason} {_ALLOWED}")
                should_repeat = False
            elif problem:
                trial.ok = checkup.ok = False
                if _identity(problem) not in map(_identity, checkup.problems):
                    checkup.problems.append(problem)
                    on_problem(problem, seat.record)
                if problem.kind in ("timeout", "memory"):
                    break  # finding the same at each table would be slow
    return checkup


def play_against_random(
    host: Host,
    bot: Entrant,
    contest: Contest,
    limits: Limits,
    seed: str,
    numbers: Sequence[int],
    cutoff: Cutoff | None = None,
) -> list[Played]:
    """Play the games with these numbers, in that order. A number decides the deal and the seat."""
    bots = make_names_unique([bot, *[house_entrant("random")] * (contest.sides - 1)])
    names, fixtures = [bot.name for bot in bots], []
    for number in numbers:
        shift = (number - 1) % len(names)
        seats = contest.scoring.seating(names[-shift:] + names[:-shift])
        fixtures.append(Fixture(number, number, round_deal(seed, number), seats))
    setup = Setup(contest, limits, {bot.name: bot for bot in bots}, cutoff=cutoff)
    with Pool(host, 1) as pool:
        (games,) = play(pool, setup, [[Batch(fixtures)]])
    return games


@dataclass
class _Timer:
    """The cutoff of a trial. It also counts the moves, and notes what the bot uses."""

    checkup: Checkup
    advance: Advance
    deadline: float
    enough: float = inf
    """The bot's own seconds, after which it stops at an even number of games unless it failed."""
    is_game_cut: bool = False

    def ends_game(self) -> bool:
        self.advance(1)
        self.is_game_cut = time.monotonic() > self.deadline
        return self.is_game_cut

    def ends_batch(self, record: Record, evidence: Evidence, players: Sequence[Player]) -> bool:
        for name, own, player in zip(record.seats, evidence.seats, players, strict=True):
            if name == self.checkup.bot:
                self.checkup.add_usage(player, own)
                self.enough = inf if own.reason else self.enough - own.spent() - player.slept
        return time.monotonic() > self.deadline or (self.enough < 0 and record.id % 2 == 0)


class _Seat(NamedTuple):
    """What the bot did in one seat of one game. In a game of teams it has several seats."""

    record: Record
    evidence: SeatEvidence


class _TableTrial(NamedTuple):
    """The bot at one game and table size."""

    host: Host
    bot: Entrant
    contest: Contest
    seed: str
    checkup: Checkup
    advance: Advance

    def try_bot(self, games: int, deadline: float, enough: float) -> tuple[Trial, list[_Seat]]:
        """Play up to so many games, and return this table's row of the report with the games."""
        timer, began = _Timer(self.checkup, self.advance, deadline, enough), time.monotonic()
        seats, scoring = self._play(range(1, games + 1), timer), self.contest.scoring
        records = list({seat.record.id: seat.record for seat in seats}.values())
        tally, name = Tally(), self.bot.name
        for record in records[:-1] if timer.is_game_cut else records:
            tally.add(record)
        score, times = tally.series[name].mean() if tally.total else 0.0, _move_times(seats)
        trial = Trial(
            self.contest.game,
            self.contest.players,
            games=tally.total,
            forfeits=tally.forfeits(name),
            moves=len(times),
            score=score,
            payoff=scoring.payoff(score) if scoring.bounds else None,
            payoff_bounds=scoring.bounds,
            slowest=max(times, default=0) / 1e6,
            wall_time=(time.monotonic() - began) / len(records),
        )
        return trial, seats

    def check_repeats(self, played: list[_Seat], deadline: float) -> Problem | None:
        """Play the games backwards. If one differs, play them again to tell state from chance."""
        records = {seat.record.id: seat.record for seat in played}
        forwards = list(records)

        def first_difference(numbers: list[int]) -> str | None:
            """Play these games, and describe the first move that is not as before."""
            timer = _Timer(self.checkup, self.advance, deadline)
            for record, evidence in self._play(numbers, timer):
                moves = zip(records[record.id].moves, record.moves, strict=False)
                for number, ((_, then), (_, now)) in enumerate(moves, 1):
                    if then != now:
                        return f"move {number} of trial game {record.id} was {now!r}, not {then!r}"
                if evidence.reason:
                    return f"trial game {record.id} had a fault ({evidence.reason.rstrip('.')})"
            return None

        if not (difference := first_difference(forwards[::-1])):
            return None
        if first_difference(forwards[::-1]) == difference and not first_difference(forwards):
            return Problem(
                "state",
                f"It carries state from one game to the next. In another order, {difference}."
                " Keep state on self, set in __init__, and not in the module or the class.",
            )
        return Problem(
            "unrepeatable",
            f"It played differently on the same seed: {difference}. The usual causes are the"
            " clock, a random generator other than self.rng, and the order of a set of objects.",
        )

    def _play(self, numbers: Sequence[int], timer: _Timer) -> list[_Seat]:
        """Play these games in a fresh process, and return the bot's own seats in them."""
        about = self.host, self.bot, self.contest, self.checkup.limits, self.seed
        played = play_against_random(*about, numbers, timer)
        games = ((game.read_record(), game.read_evidence()) for game in played)
        return [
            _Seat(record, own)
            for record, evidence in games
            for name, own in zip(record.seats, evidence.seats, strict=True)
            if name == self.bot.name
        ]


def _first_failure(played: list[_Seat], bot: str) -> tuple[Problem | None, _Seat]:
    """Return the bot's first forfeit, or else its first error in `finish`, and where it was.

    With neither, return None and the last game.
    """
    if not (failed := [seat for seat in played if seat.evidence.reason]):
        return None, played[-1]
    first = max(failed, key=lambda one: bool(one.record.fault_by(bot)))
    kind = fault.kind if (fault := first.record.fault_by(bot)) else "finish"
    return Problem(kind, first.evidence.reason, traceback=first.evidence.traceback), first


def _move_times(played: list[_Seat]) -> list[int]:
    return [microseconds for seat in played for microseconds in seat.evidence.times]


def _searches(played: list[_Seat]) -> bool:
    """Return whether the bot takes long enough over its moves to be thinking by the clock."""
    times = _move_times(played)
    return 10 * sum(microseconds >= _THINKING for microseconds in times) > len(times)


def _identity(problem: Problem) -> object:
    """Return what makes two problems the same one: their kind, and the line of code."""
    return problem.kind, re.findall(r"\([^(]*, line \d+\)", problem.reason)
