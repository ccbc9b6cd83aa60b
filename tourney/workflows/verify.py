"""Checking a log without the bots: against the rules, itself, and what was published."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from math import isclose
from typing import Any

import msgspec

from tourney.arena.batch import Progress
from tourney.arena.benching import STRIKES, Strikes
from tourney.arena.schedule import Schedule
from tourney.errors import TourneyError
from tourney.ratings.table import new_tally, standings_of
from tourney.replay.moves import Discrepancy, Replay
from tourney.runs.evidence import Evidence
from tourney.runs.folder import archived
from tourney.runs.log import Log
from tourney.runs.manifest import (
    ARCHIVE,
    MANIFEST,
    PERSON,
    STANDINGS_FILE,
    Manifest,
    commitment_to,
)
from tourney.runs.parsing import read_document
from tourney.runs.record import Record
from tourney.text import counted, listed, shortened

NOT_RERUN = "that the bots really chose these moves and made these faults"


@dataclass
class Audit:
    games: int = 0
    proved: list[str] = field(default_factory=list)
    not_proved: list[str] = field(default_factory=list)
    discrepancy: Discrepancy | None = None


def published_hash(flag: str, text: str | None) -> str | None:
    if text is None:
        return None
    digits = text.strip().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise TourneyError(
            f"{flag} takes the 64 hex digits that the run printed, not {shortened(text, 70)!r}."
        )
    return digits


def verify(log: Log, commitment: str | None, digest: str | None, progress: Progress) -> Audit:
    """Stops at the first discrepancy. Raises TourneyError for a log that cannot be read."""
    if commitment and not log.manifest:
        raise TourneyError(
            "Only a run's folder holds the seed, so only it can meet a --commitment."
        )
    if digest and next(iter(log), None) and log.export:
        raise TourneyError(
            "A digest covers a whole run, and an export is one game. Verify the run's folder."
        )
    audit = Audit()
    try:
        run = _RunChecks(log, log.manifest, audit) if log.manifest else None
        for record, evidence in log.with_evidence():
            if run:
                run.check_place(record)
            Replay(record).check()
            if evidence:
                _check_evidence(log, record, evidence)
            if run:
                run.count(record)
            audit.games += 1
            progress(1)
        audit.proved.append(
            f"in {counted(audit.games, 'game')}, every move was legal and by the right seat,"
            " and the scores, ranks, forfeits and stand-ins' moves follow from the rules"
        )
        if log.cut and not log.unfinished:
            raise Discrepancy(log.cut.rstrip("."))
        if run:
            run.conclude()
        else:
            _check_export(log)
            audit.not_proved.append(
                "that these bots sat in these seats, that the deals come from a run's seed,"
                " or that no game is missing: verify the run's folder"
            )
        _check_published(log, commitment, digest, audit)
    except Discrepancy as discrepancy:
        audit.discrepancy = discrepancy
    audit.not_proved.append(NOT_RERUN)
    return audit


def _check_evidence(log: Log, record: Record, evidence: Evidence) -> None:
    """Each decision that was put to a bot has a time, and each fault a reason."""
    for seat, seat_evidence in enumerate(evidence.seats):
        fault, name = record.fault_of(seat), record.seats[seat]
        if name == PERSON and name not in log.names:
            continue  # there is no clock on a person
        made = [mover for mover, _ in record.moves[: fault.move if fault else None]].count(seat)
        if len(seat_evidence.times) not in (made, made + bool(fault)):
            raise Discrepancy(
                f"{name} makes {counted(made, 'move')} in the record, but the times kept beside it"
                f" show {counted(len(seat_evidence.times), 'decision')}",
                record.id,
            )
        if fault and not seat_evidence.reason:
            raise Discrepancy(
                f"{name} forfeits, but no reason is kept beside the record",
                record.id,
                fault.move + 1,
            )


def _check_export(log: Log) -> None:
    export = log.export
    if export and set(export.hashes) | {PERSON} != {*export.record.seats, PERSON}:
        raise Discrepancy(
            f"its seats are not the export's entrants, {listed(export.hashes)}", export.record.id
        )


def _check_published(log: Log, commitment: str | None, digest: str | None, audit: Audit) -> None:
    if commitment and log.manifest:
        actual = commitment_to(log.manifest.seed)
        if actual != commitment:
            raise Discrepancy(f"The seed is not the one committed to: its SHA-256 is {actual}")
        audit.proved.append("the seed is the one that the published commitment fixed")
    elif log.manifest:
        audit.not_proved.append(
            "that the seed was fixed before the run: give the published --commitment"
        )
    if digest:
        if log.digest != digest:
            raise Discrepancy(f"The log is not the published one: its digest is {log.digest}")
        audit.proved.append("the log is the one that the published digest fixed")
    elif not log.export:
        audit.not_proved.append(
            "that this is the log that was published: give the published --digest"
        )


class _RunChecks:
    def __init__(self, log: Log, manifest: Manifest, audit: Audit) -> None:
        self.log, self.manifest, self.audit = log, manifest, audit
        if commitment_to(manifest.seed) != manifest.commitment:
            raise Discrepancy(f"The seed in {MANIFEST} does not match the commitment beside it")
        self.due = None
        if manifest.kind == "tournament":
            schedule = Schedule(
                [entrant.name for entrant in manifest.entrants],
                manifest.settings.contest,
                manifest.seed,
            )
            if schedule.size != manifest.schedule:
                raise Discrepancy(
                    f"The schedule in {MANIFEST} does not follow from its settings and entrants"
                )
            self.due = schedule.games()
        self.tally = new_tally(log)
        self.stretch = 0
        self.strikes = defaultdict[tuple[tuple[str, ...], int], Strikes](
            Strikes
        )  # by seating and seat

    def check_place(self, record: Record) -> None:
        settings = self.manifest.settings
        if (record.game, record.options) != (settings.game, settings.options):
            raise Discrepancy(
                f"the run's game is {settings.game} with the options {settings.options}", record.id
            )
        if self.due is None:
            return
        fixture, seats = next(self.due, (None, ()))
        if fixture is None:
            raise Discrepancy(
                f"the schedule has only {counted(self.manifest.schedule.games, 'game')}", record.id
            )
        if record.id != fixture.id:
            raise Discrepancy(
                f"it is missing, or out of order: game {record.id} stands in its place", fixture.id
            )
        for what, found, due in (
            ("round", record.round, fixture.round),
            ("seats", listed(record.seats), listed(seats)),
            ("deal", record.deal, fixture.deal),
        ):
            if found != due:
                raise Discrepancy(
                    f"it has the {what} {found}, but the seed and the schedule give {due}",
                    record.id,
                )

    def count(self, record: Record) -> None:
        self.tally.add(record)
        stretch = self.manifest.schedule.stretch_of(record.round)
        if stretch != self.stretch:
            self.stretch = stretch
            self.strikes.clear()
        for seat, name in enumerate(record.seats if record.faults or self.strikes else ()):
            fault, place = record.fault_of(seat), (record.seats, seat)
            if fault and fault.kind == "benched" and not self.strikes[place].benched:
                raise Discrepancy(
                    f"{name} is benched without {STRIKES} strikes in a row before it", record.id, 1
                )
            # A record does not say whether a fault before the first move was a failure to load.
            self.strikes[place].after_game(
                fault.kind if fault else None, bool(fault and not fault.move)
            )

    def conclude(self) -> None:
        log, manifest, audit = self.log, self.manifest, self.audit
        if self.due is not None:
            if audit.games < manifest.schedule.games and not log.unfinished:
                raise Discrepancy(
                    f"it is missing: the log ends after {audit.games:,}"
                    f" of {manifest.schedule.games:,} games",
                    audit.games + 1,
                )
            so_far = " so far" if log.unfinished else ""
            audit.proved.append(
                f"each deal comes from the seed, and the schedule is whole{so_far},"
                " with the right bots in the right seats"
            )
        if log.unfinished:
            audit.not_proved.append(
                "the rest of this partial run,"
                f" which has {audit.games:,} of its {manifest.schedule.games:,} games"
            )
        else:
            if log.digest != manifest.digest:
                raise Discrepancy(
                    f"The games' digest is {log.digest}, but {MANIFEST} has {manifest.digest}"
                )
            self._check_standings()
        self._check_archive()

    def _check_standings(self) -> None:
        path = self.log.path / STANDINGS_FILE
        if not path.exists():
            self.audit.not_proved.append(
                f"that any published table is right: there is no {STANDINGS_FILE}"
            )
            return
        stored = read_document(path, dict[str, Any], "a table of standings")
        due = msgspec.json.decode(msgspec.json.encode(standings_of(self.log, self.tally)))
        if difference := _difference(stored, due, ""):
            raise Discrepancy(f"{STANDINGS_FILE} does not follow from the games: {difference}")
        self.audit.proved.append("the standings follow from the games")

    def _check_archive(self) -> None:
        if not (self.log.path / ARCHIVE).is_dir():
            return
        for entered in self.manifest.entrants:
            try:
                archived(self.log.path, entered)
            except TourneyError as error:
                raise Discrepancy(str(error).rstrip(".")) from None
        self.audit.proved.append(f"the copies of the entrants have the hashes in {MANIFEST}")


def _difference(stored: Any, due: Any, place: str) -> str | None:
    if isinstance(stored, dict) and isinstance(due, dict) and stored.keys() == due.keys():
        parts = [
            (stored[key], due[key], f"{due['bot']}'s {key}" if "bot" in due else f"{place} {key}")
            for key in due
        ]
    elif isinstance(stored, list) and isinstance(due, list) and len(stored) == len(due):
        parts = [(one, other, place) for one, other in zip(stored, due, strict=True)]
    elif stored == due or _rounds_alike(stored, due, place):
        return None
    else:
        return (
            f"{place.strip() or 'it'} is {shortened(repr(stored), 80)},"
            f" but should be {shortened(repr(due), 80)}"
        )
    return next(filter(None, (_difference(*part) for part in parts)), None)


def _rounds_alike(stored: Any, due: Any, place: str) -> bool:
    """The last digit of a rating may differ between machines' maths libraries."""
    slack = 0.0015 if place.endswith(("'s mu", "'s sigma")) else 1e-9
    return type(stored) is float and type(due) is float and isclose(stored, due, abs_tol=slack)
