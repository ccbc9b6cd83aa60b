"""Asking a run's copies of its bots again, which catches a move or fault that a bot never made."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain, cycle, groupby, islice
from math import inf
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tourney.arena.ask import Answer, ask
from tourney.arena.benching import STRIKES, Strikes
from tourney.arena.loading import open_host
from tourney.arena.pool import Pool
from tourney.arena.render import limits_line
from tourney.arena.schedule import Seating
from tourney.bots.entrant import Entrant
from tourney.log.archive import load_archived
from tourney.log.manifest import Manifest, python_versions, this_python
from tourney.log.reader import Run
from tourney.log.record import Fault, Record, encode_line
from tourney.progress import Advance, ignore, note, progress
from tourney.sandbox.host import Host
from tourney.sandbox.players.base import Player
from tourney.sandbox.players.process import ProcessPlayer, sleep_allowance
from tourney.settings import Config, Limits
from tourney.text import format_duration, join_words, pluralize
from tourney.verify.report import Failure, Report

SLACK = 2  # one machine may be this many times slower than another
CLOCK_GRAIN = 0.02  # seconds
# The faults that depend on the machine and end a bot's process, and the share of its limit that a
# bot must use to confirm one.
_LIMIT_FAULTS = {"timeout": 1 / SLACK, "memory": 0.8}
# A bot that differs from the log plays one more batch for each of these, and is told that multiple
# of its time, as if on a slower or a faster machine. Even with one choice between two moves, a bot
# that chooses by chance gives the same answer every time only once in 2 ** 24.
_PACES = (1, 0.5, 1.5) * 8
_VARIES = "It also disagrees with itself. It may read the clock, or not keep to its seed"
_IDS_SHOWN = 10


class Finding(NamedTuple):
    """A point at which asking again gives something other than what the log has."""

    bot: str
    kind: str  # "moves", "timeout" or "memory"
    id: int
    move: int
    problem: str
    detail: str = ""  # the bot's own words, which may hold an address or a temporary path
    excuse: str = ""  # why the moves may differ in an honest run
    used: float = 0  # of the limit, in seconds or MB
    limit: float = inf


def usage(kind: str, answer: Answer, limits: Limits) -> tuple[float, float]:
    """Return what an answer used of its memory, or of the time that it came nearest, and that."""
    if kind == "memory":
        return answer.megabytes, limits.memory
    if answer.move == 0 and answer.load_seconds is None:
        return answer.seconds, limits.startup_time
    return max(
        (answer.seconds, limits.move_time),
        (answer.load_seconds or 0, limits.startup_time),
        (answer.slept, sleep_allowance(limits)),
        (answer.spent, limits.game_time or inf),
        key=lambda pair: pair[0] / pair[1],
    )


def confirms(kind: str, answer: Answer, limits: Limits) -> bool:
    """Return whether an answer passes a limit, or comes near enough to bear out such a fault."""
    used, limit = usage(kind, answer, limits)
    has_fault = answer.fault is not None and answer.fault.kind in _LIMIT_FAULTS
    return has_fault or used >= _LIMIT_FAULTS[kind] * limit


@dataclass
class SeatCheck:
    """A check, fed one game at a time, of the bot in one seat. It adds to `findings`."""

    player: Player
    seat: int
    limits: Limits
    told: Limits
    """What the bot is told that it has."""
    was_limited: bool
    """Whether the run held this bot to the limits."""
    is_measured: bool
    """Whether this machine measures and stops a bot."""
    findings: list[Finding]

    def __post_init__(self) -> None:
        # The strikes that the bot may have had in the run, and those that it must have had.
        self._possible, self._certain = (Strikes(self.limits.startup_time) for _ in range(2))
        self._in_step = True  # whether its process has seen all that it had in the run
        self._has_unconfirmed, self._new_faults, self._excuse = False, 0, ""

    def add(self, record: Record) -> None:
        """Ask the bot about the next game of its batch."""
        self._id, self._bot = record.id, record.seats[self.seat]
        fault, first_of_side = record.fault_of(self.seat), record.fault_by(self._bot)
        if fault and fault.kind == "benched":
            if not (self._possible.reason or self._has_unconfirmed):
                self._mismatch(1, f"{self._bot} is benched, but asking again shows no reason")
        elif self._certain.reason:
            self._mismatch(1, f"{self._bot} plays, but should have been benched")
        elif first_of_side and first_of_side.move == 0 and first_of_side.seat < self.seat:
            self._excuse = "Its partner forfeited a game that it may or may not have been shown"
        else:
            answers = self._ask(record, fault)
            self._compare_game(answers, fault)
            if fault or not first_of_side:  # a partner's fault counts for nothing
                load = answers[0].load_seconds if answers else 0
                kind, failed = fault.kind if fault else None, bool(fault) and load is None
                self._possible.after_game(kind, failed, SLACK * (load or 0))
                self._certain.after_game(kind, failed)

    def _ask(self, record: Record, fault: Fault | None) -> list[Answer]:
        count = None
        if self._new_faults >= STRIKES:  # as in a run, it wastes no more time
            count = 0
        elif fault and fault.kind in _LIMIT_FAULTS and not self.is_measured:
            # With no limits it might never answer, so stop before the fault.
            count = 1 + record.count_moves(self.seat) if fault.move else 0
        return list(islice(ask(self.player, record, self.seat, self.told), count))

    def _compare_game(self, answers: list[Answer], fault: Fault | None) -> None:
        """Compare a bot's answers in one game with the record's moves and its `fault`."""
        at_fault = []  # the answers at which the record's fault may have come
        for answer in answers:
            if answer.move is None:
                if confirms("timeout", answer, self.limits):
                    self._excuse = "Its finish() may have passed a limit in the run, unrecorded"
            elif fault and answer.recorded is None and (answer.move or not fault.move):
                at_fault.append(answer)
            else:
                self._compare(answer, max(1, answer.move), None)
        if fault and fault.kind in _LIMIT_FAULTS:
            if not (
                self.is_measured and any(confirms(fault.kind, a, self.limits) for a in at_fault)
            ):
                for answer in at_fault or [Answer(1)]:
                    self._note_unconfirmed(fault.kind, "a", answer)
            self.player.close()  # the fault ended its process in the run
            self.player.peak_memory, self._in_step = 0, True
        elif fault and at_fault:
            self._compare(at_fault[-1], fault.move + 1, fault.kind)

    def _compare(self, answer: Answer, move: int, logged: str | None) -> None:
        """Compare an answer with the record, which has an action there or the fault `logged`."""
        kind = answer.fault.kind if answer.fault else None
        if kind in _LIMIT_FAULTS:
            self._note_unconfirmed(kind, "no", answer)
            self._new_faults += 1
        elif kind != logged or (not kind and answer.action != answer.recorded):
            was, now = _describe(logged, answer.recorded), _describe(kind, answer.action)
            detail = f" ({answer.fault.reason.rstrip('.')})" if answer.fault else ""
            if self._in_step:  # otherwise an earlier finding says why it may differ
                problem = f"the log has {was} by {self._bot}, but asking again gives {now}"
                self._mismatch(move, problem, detail)
        if kind and kind != logged:
            self._in_step = False
        if self.was_limited and not (kind or logged):
            used, limit = usage("timeout", answer, self.limits)
            if used > SLACK * limit + CLOCK_GRAIN:
                self._note_unconfirmed("timeout", "no", answer)

    def _note_unconfirmed(self, kind: str, article: str, answer: Answer) -> None:
        """Note a fault of a limit, of which the log has "a" or "no", and asking again does not."""
        used, limit = usage(kind, answer, self.limits)
        problem = f"the log has {article} {'timeout' if kind == 'timeout' else 'memory fault'}"
        self.findings.append(Finding(self._bot, kind, self._id, 0, problem, used=used, limit=limit))
        self._has_unconfirmed = True

    def _mismatch(self, move: int, problem: str, detail: str = "") -> None:
        finding = Finding(self._bot, "moves", self._id, move, problem, detail, self._excuse)
        self.findings.append(finding)


def _describe(fault: str | None, action: str | None) -> str:
    return f"the fault {fault}" if fault else repr(action) if action else "no fault"


class _RecordedBatch(NamedTuple):
    """The games that one process of each bot played in a row."""

    bots: dict[int, Entrant]
    """The bots to ask, by seat."""
    lines: list[bytes]
    limits: Limits
    was_limited: bool
    pace: float = 1


def check_rerun(run: Run, report: Report, config: Config) -> None:
    """Ask every bot about its games, in a run that the other checks found no fault with."""
    if not report.can_replay:
        report.skip("rerun", "It needs the release of the game that the run used.")
        return
    bots = {bot.name: load_archived(run.path, bot) for bot in run.manifest.entrants}
    with open_host(config) as host:
        host.check_may_run(*bots.values())
        note(f"Asking the bots again. {limits_line(host.confinement, run.limits)}")
        with Pool(host, config.machine.jobs) as pool, progress("Asking", report.games) as advance:
            found = list(pool.map(_ask_batch, zip(_batches(run, bots)), advance))
        groups = defaultdict[tuple[bool, str, str], list[Finding]](list)
        for finding in sorted(chain.from_iterable(found)):
            is_move = finding.kind == "moves"
            groups[is_move, finding.bot, "" if is_move else finding.problem].append(finding)
        for (is_move, bot, _), alike in sorted(groups.items()):
            ids, first = sorted({finding.id for finding in alike}), alike[0]
            if not is_move:
                _report_unconfirmed_faults(alike, ids, host.confinement != "none", report)
                continue
            cause = first.excuse or _other_cause(bots[bot], first, run.manifest, report)
            asked = zip(_batches(run, bots), found, strict=True)
            if not cause and _repeats_itself(bot, asked, host):
                again = f"It gave the same answers {len(_PACES)} more times"
                raise Failure("rerun", f"{first.problem}{first.detail}. {again}", *first[2:4])
            message = f"in game {first.id}, at move {first.move}, {first.problem}{first.detail}"
            report.unsure("rerun", f"{bot}: {message}. {cause or _VARIES}.", bot, "moves", ids)
    report.passed("rerun")


def _batches(run: Run, bots: dict[str, Entrant]) -> Iterator[_RecordedBatch]:
    """Yield the run's batches in the order of their first games."""
    for _, records in groupby(run, lambda record: run.manifest.schedule.block_index(record.round)):
        lines = defaultdict[Seating, list[bytes]](list)
        for record in records:
            lines[record.seats].append(encode_line(record))
        for seats, games in lines.items():
            seated = {seat: bots[name] for seat, name in enumerate(seats)}
            yield _RecordedBatch(seated, games, run.limits, run.manifest.confinement != "none")


def _ask_batch(host: Host, batch: _RecordedBatch, advance: Advance) -> list[Finding]:
    """Ask each of a batch's bots about all its games, one bot after another."""
    records = [msgspec.json.decode(line, type=Record) for line in batch.lines]
    findings, limits, is_measured = list[Finding](), batch.limits, host.confinement != "none"
    told = _with_times(limits, lambda seconds, _: batch.pace * seconds)
    for seat, bot in batch.bots.items():
        faults = {fault.kind for record in records if (fault := record.fault_of(seat))}
        with host.table([bot], _relax(limits, batch.was_limited, "timeout" in faults)) as (player,):
            # Tourney's own quick bots play inside the referee, where no limit holds them.
            was_limited = batch.was_limited and isinstance(player, ProcessPlayer)
            check = SeatCheck(player, seat, limits, told, was_limited, is_measured, findings)
            for index, record in enumerate(records):
                check.add(record)
                advance(index % len(batch.bots) == seat)  # each game counts for one of its seats
    return findings


def _with_times(limits: Limits, change: Callable[[float, float], float]) -> Limits:
    """Return the limits with each time replaced by `change(that time, the usual one)`."""
    usual = {"move_time": Limits().move_time, "startup_time": Limits().startup_time, "game_time": 1}
    times = {name: change(old, usual[name]) for name in usual if (old := getattr(limits, name))}
    return replace(limits, **{name: min(max(new, 0.001), 86_400) for name, new in times.items()})


def _relax(limits: Limits, was_limited: bool, timed_out: bool) -> Limits:
    """Return limits with room for a slower machine, so that tight ones hide no move.

    A bot that timed out gets less room, as it will use all that it has.
    """
    if not was_limited:
        limits = replace(limits, memory=max(Limits().memory, min(SLACK * limits.memory, 1 << 24)))
    least = 0 if was_limited and timed_out else 1
    return _with_times(limits, lambda own, usual: max(SLACK * own + CLOCK_GRAIN, least * usual))


def _repeats_itself(
    bot: str, asked: Iterator[tuple[_RecordedBatch, list[Finding]]], host: Host
) -> bool:
    """Return whether a bot departs from the log in just the same way each time that it is asked.

    Whole batches are compared, so that luck at one decision is not enough.
    """

    def departures(found: list[Finding]) -> list[tuple[int, int, str]]:
        return [(f.id, f.move, f.problem) for f in found if (f.bot, f.kind) == (bot, "moves")]

    differing = ((batch, departures(found)) for batch, found in asked if departures(found))
    # In this process, strings are hashed in a way that the run's own processes did not share.
    separate = Host("process", host.private, host.trusting) if host.isolation == "none" else None
    with separate or nullcontext(host) as where:
        for pace, (batch, before) in zip(_PACES, cycle(differing)):
            seats = {seat: each for seat, each in batch.bots.items() if each.name == bot}
            again = _ask_batch(where, batch._replace(bots=seats, pace=pace), ignore)
            if departures(again) != before:
                return False
    return True


def _other_cause(bot: Entrant, first: Finding, manifest: Manifest, report: Report) -> str:
    """Return what differs between the run and this machine and could change a bot's moves."""
    if report.other_release:
        return "Another release of the game is installed, which may show it other views"
    if first.detail.startswith((" (ImportError", " (ModuleNotFoundError")):
        return "It imports something that this machine lacks, and the run's may have had"
    pythons, command = python_versions(manifest), bot.command()
    if bot.is_house:  # since release 1.1.0, these move under every Python as they do under 3.11
        may_differ = manifest.versions.get("tourney") == "1.0.0" and pythons != ["3.11"]
        return "Release 1.0.0's house bots played otherwise under Python 3.12" if may_differ else ""
    if command and command[0] not in ("python", "python3"):
        return ""
    if manifest.confinement == "none":
        return "The run was played with no isolation, where the order of a set is left to chance"
    versions = f"it was played under {join_words(pythons)}, and this is {this_python()}"
    return f"The likely cause is Python: {versions}" if set(pythons) - {this_python()} else ""


def _report_unconfirmed_faults(
    alike: list[Finding], ids: list[int], is_measured: bool, report: Report
) -> None:
    """Record in one sentence a bot's timeouts or memory faults that did not repeat, or are new."""
    worst = max(alike, key=lambda finding: finding.used / finding.limit)
    amount = format_duration if worst.kind == "timeout" else "{:,.0f} MB".format
    now = f"asked again, it uses up to {amount(worst.used)} of its {amount(worst.limit)}"
    now = now if is_measured else "under --isolation none a bot cannot be measured"
    shown = join_words(ids[:_IDS_SHOWN] + ["more"] * (len(ids) > _IDS_SHOWN))
    message = f"{worst.bot}: {worst.problem} in {pluralize(len(ids), 'game')} ({shown}), but {now}."
    used = worst.used if is_measured else None
    report.unsure("rerun", message, worst.bot, worst.kind, ids, used, worst.limit)
