"""Where each participant stands: who has sent what and when, and who has sent nothing."""

from collections.abc import Mapping
from datetime import UTC, datetime

import msgspec

from tourney.contest.receipts import Attendance, Member
from tourney.contest.roster import Roster
from tourney.contest.store import Participant, Store, Submission


class SubmissionStatus(msgspec.Struct):
    """One entry that somebody sent."""

    version: int | None
    status: str
    source: str
    hash: str | None
    sent: datetime | None
    """When it was handed in, if that is known."""
    received: datetime
    late: bool | None
    seconds_late: float | None
    reason: str


class ParticipantStatus(msgspec.Struct):
    """One person or team, with all that they sent."""

    name: str
    bot: str
    public_name: str
    members: list[Member]
    status: str
    version: int | None
    """The one that counts."""
    extension: datetime | None
    submissions: list[SubmissionStatus]


class ContestStatus(msgspec.Struct):
    """All that `tourney contest status` reports."""

    deadline: datetime | None
    late_until: datetime | None
    participants: list[ParticipantStatus]
    questions: list[str]
    """For each entry that could not be given to anybody, how to answer."""


def contest_status(store: Store) -> ContestStatus:
    """Return where everybody stands, in the order of their names."""
    everyone = sorted(list_participants(store), key=lambda one: one.name.casefold())
    due, late_until = map(_as_time, store.deadlines())
    questions = [text for (text,) in store.query("SELECT text FROM question")]
    return ContestStatus(due, late_until, [describe(store, one) for one in everyone], questions)


def list_participants(store: Store) -> list[Participant]:
    """Return the participants, but for those that everybody has left and that have no bot."""
    return store.participants("counting OR id IN (SELECT participant FROM person)")


def describe(store: Store, participant: Participant) -> ParticipantStatus:
    """Return where one participant stands."""
    lines = store.submissions("participant = ?", participant.id)
    versions = [line.id for line in lines if line.status == "accepted"]
    numbers = {id: number for number, id in enumerate(versions, 1)}

    def describe_line(line: Submission) -> SubmissionStatus:
        receipt, (late, seconds, _) = line.receipt, store.lateness(participant, line)
        what = numbers.get(line.id), line.status, receipt.source, line.hash
        times = _as_time(line.sent), datetime.fromtimestamp(line.received, UTC)
        return SubmissionStatus(*what, *times, late, seconds, receipt.reason)

    if is_playing := participant.is_playing:
        status = "playing"
    elif participant.is_withdrawn or participant.counting:
        status = "withdrawn"
    elif any(line.status == "pending" for line in lines):
        status = "being checked"
    else:
        status = "too late" if versions else "refused" if lines else "sent nothing"
    return ParticipantStatus(
        participant.name,
        participant.bot,
        participant.public_name or participant.bot,
        list(store.members(participant).values()),
        status,
        numbers.get(participant.counting or 0) if is_playing else None,
        _as_time(participant.extension if store.has_extension(participant) else None),
        list(map(describe_line, lines)),
    )


def _as_time(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def find_unclear(store: Store) -> set[int]:
    """Return the people who may have sent an entry that is still to be given to somebody."""
    rows = store.query("SELECT people FROM question")
    return {person for (people,) in rows for person in msgspec.json.decode(people)}


def take_attendance(store: Store, roster: Roster, people: Mapping[int, int]) -> Attendance:
    """Return what a roster leaves open. `people` has the person on each of its rows."""
    sql = "SELECT p.id, participant FROM person p JOIN submission USING (participant)"
    senders = dict(store.query(sql))
    unclear, listed = find_unclear(store), set(people.values())
    names = {person: roster.rows[number].name for number, person in people.items()}
    known = {participant for person, participant in senders.items() if person in listed}
    strangers = dict.fromkeys(one for one in senders.values() if one not in known)
    return Attendance(
        [name for person, name in names.items() if person not in senders and person not in unclear],
        [name for person, name in names.items() if person in unclear],
        [store.participant(id).bot for id in strangers],
    )
