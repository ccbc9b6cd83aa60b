"""Holding each game to the rules, and to the evidence that is kept beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice

import msgspec

from tourney.arena.benching import STRIKES, Strikes
from tourney.arena.pool import Pool
from tourney.arena.schedule import Schedule, Seating, check_playable
from tourney.errors import TourneyError
from tourney.games.registry import describe_plugin
from tourney.log.manifest import (
    MANIFEST,
    PERSON,
    Manifest,
    commitment_to,
    rules_difference,
    stored_version,
)
from tourney.log.reader import GameFile, Run
from tourney.log.record import Evidence, Record
from tourney.progress import Advance
from tourney.replay.moves import Discrepancy, Replay
from tourney.text import pluralize
from tourney.verify.report import Failure, Report

_WITHOUT_WORKERS = 2000  # games: fewer are checked before a worker could start
_CHUNK = 500


def check_rules(
    log: GameFile, records: Iterator[Record], report: Report, advance: Advance, jobs: int | None
) -> None:
    """Play every record again. One that another release of the game rejects is unconfirmed."""
    _check_release(log, report)
    records = _check_forfeit_rule(log, records, report)
    for record in records if report.other_release else islice(records, _WITHOUT_WORKERS):
        try:
            if report.can_replay:
                Replay(record).check()
        except Discrepancy as error:
            if not report.other_release:
                raise
            report.can_replay = False
            report.unsure("rules", f"The installed release plays differently. {error}")
        report.games += 1
        advance(1)
    with Pool(None, jobs) as pool:
        for legal, illegal in pool.map(_first_illegal, _chunks(records)):
            report.games += legal
            advance(legal)
            if illegal:
                Replay(illegal).check()
    if log.cut and not log.unfinished:
        raise Failure("rules", log.cut)
    report.passed("rules")


def _check_release(log: GameFile, report: Report) -> None:
    """Leave a log unconfirmed if its game was not played by the code that is installed."""
    if run := log.manifest:
        game, rules, played = run.settings.game, stored_version(run, "rules"), run.plugin
    elif export := log.export:
        game, rules, played = export.record.game, export.record.rules, export.plugin
    else:
        return
    if difference := rules_difference(game, rules, played):
        report.unsure("rules", f"{difference} To settle this, install what the run used.")
    installed = describe_plugin(game)  # a built-in game has none, whatever its log says
    report.other_release = bool(played and installed and played.hash != installed.hash)


def _check_forfeit_rule(
    log: GameFile, records: Iterator[Record], report: Report
) -> Iterator[Record]:
    """Yield the records, and check that they all follow one version of the forfeit rule."""
    due, seen = stored_version(log.manifest, "forfeits") if log.manifest else 0, 0
    for record in records:
        yield record
        if record.depends_on_forfeit_rule():
            seen = record.forfeit_rule
            if seen != (due := due or seen):
                problem = f"the rest of the log follows version {due} of the forfeit rule"
                raise Discrepancy(problem, record.id, rule="A9")
    if seen == 1:
        report.notes.append(
            "Its forfeits follow version 1 of the forfeit rule, which pays the last side left the"
            " most. Only release 1.2.0 began runs under that rule."
        )


def _chunks(records: Iterator[Record]) -> Iterator[tuple[bytes]]:
    """Yield the records in chunks, each as the argument of a worker's call."""
    for first in records:
        chunk = [first]
        try:
            chunk.extend(islice(records, _CHUNK - 1))
        except TourneyError:  # a broken rule in an earlier game comes first
            yield (msgspec.json.encode(chunk),)
            raise
        yield (msgspec.json.encode(chunk),)


def _first_illegal(chunk: bytes) -> tuple[int, Record | None]:
    """Return how many games come before the first illegal one, and that game if there is one."""
    records = msgspec.json.decode(chunk, type=list[Record])
    for index, record in enumerate(records):
        try:
            Replay(record).check()
        except Discrepancy:
            return index, record
    return len(records), None


def check_evidence(log: GameFile, report: Report) -> Iterator[Record]:
    """Yield the log's records, and check each against its evidence."""
    uncovered = 0
    for record, evidence in log.with_evidence():
        yield record  # so that a broken rule is named before what follows from it
        if evidence:
            _check_seats(log, record, evidence)
        uncovered += evidence is None
    if log.evidence_damage:
        report.unsure("evidence", f"The times and reasons are damaged. {log.evidence_damage}")
    elif uncovered:
        report.skip("evidence", f"The log has no times for {pluralize(uncovered, 'game')}.")
    report.passed("evidence")


def _check_seats(log: GameFile, record: Record, evidence: Evidence) -> None:
    """Check that each decision of a bot has a time, and that each fault has a reason."""
    for seat, (name, kept) in enumerate(zip(record.seats, evidence.seats, strict=True)):
        if name == PERSON and name not in log.names:
            continue  # there is no clock on a person
        made, fault, times = record.count_moves(seat), record.fault_of(seat), len(kept.times)
        if times not in (made, made + bool(fault)):
            problem = f"{name} makes {made} moves, but the times kept beside it show {times}"
            raise Failure("evidence", problem, record.id)
        if fault and not kept.reason:
            problem = f"{name} forfeits, but no reason is kept beside the record"
            raise Failure("evidence", problem, record.id, fault.move + 1)


_Seat = tuple[Seating, int]
_failure = partial(Failure, "schedule")


def check_schedule(run: Run, records: Iterator[Record], report: Report) -> Iterator[Record]:
    """Yield the records, and check that each has the deal and the seats that the seed gives."""
    manifest, total, count = run.manifest, run.manifest.schedule.games, 0
    _check_seed(manifest)
    fixtures = _load_schedule(run).games() if manifest.kind == "tournament" else None
    due: dict[str, object] = {"game": manifest.settings.game, "options": manifest.settings.options}
    due["rules"] = stored_version(manifest, "rules")
    for count, record in enumerate(records, 1):
        if manifest.awaits_beacon:
            raise _failure("it was played without the beacon that the plan asks for", record.id)
        if fixtures is not None:
            if count > total:
                raise _failure(f"the schedule has only {total:,} games", record.id)
            if record.id != count:
                raise _failure(f"it is missing: game {record.id} stands in its place", count)
            due.update(next(fixtures)._asdict())
        for key, value in due.items():
            if (found := getattr(record, key)) != value:
                raise _failure(f"it has the {key} {found}, but the plan gives {value}", record.id)
        yield record
    so_far = f"{count:,} of its {total:,} games"
    if fixtures is None:
        report.skip("schedule", "This is a practice game, which has none.")
    elif run.unfinished:
        report.passed("schedule", f"The run is unfinished. It has {so_far}, as the seed gives.")
    elif count < total:
        raise _failure(f"it is missing: the log ends after {so_far}. {run.cut or ''}", count + 1)
    report.passed("schedule")


def _check_seed(manifest: Manifest) -> None:
    if commitment_to(manifest.seed) != manifest.commitment:
        raise _failure(f"The seed in {MANIFEST} does not match the commitment beside it")
    if manifest.beacon is not None and manifest.beacon_source is None:
        raise _failure(f"{MANIFEST} has a beacon, but its plan names no source for one")


def _load_schedule(run: Run) -> Schedule:
    """Return the schedule that the run's seed and settings give."""
    try:
        schedule = Schedule.of(run.manifest)
    except TourneyError as error:
        raise _failure(error) from None
    check_playable(schedule.size)
    size = schedule.size.games_per_round
    # Sampling a huge round is slow, so first see that it is there.
    if run.manifest.settings.tables and 0 < sum(1 for _ in islice(run, size)) < size:
        raise _failure("The log does not hold even one whole round of its schedule")
    return schedule


def check_benching(run: Run, records: Iterator[Record]) -> Iterator[Record]:
    """Yield the records, and check that a bot is benched when it must be and only if it may be.

    A record does not show how a start went, so any three faults may have benched a bot.
    """
    for _, block in groupby(records, lambda game: run.manifest.schedule.block_index(game.round)):
        strikes = defaultdict[_Seat, Strikes](partial(Strikes, run.limits.startup_time))
        faults = Counter[_Seat]()
        for record in block:
            yield record
            for seat, name in enumerate(record.seats):
                fault, place = record.fault_of(seat), (record.seats, seat)
                # A game that a partner forfeited counts neither for a seat nor against it.
                if fault is None and (place not in faults or record.fault_by(name)):
                    continue
                kind = fault.kind if fault else None
                if kind == "benched" and faults[place] < STRIKES:
                    raise _failure(f"{name} is benched without {STRIKES} strikes", record.id, 1)
                if kind != "benched" and strikes[place].reason:
                    raise _failure(f"{name} plays, but should have been benched", record.id, 1)
                strikes[place].after_game(kind, failed_to_load=False)
                faults[place] += fault is not None
