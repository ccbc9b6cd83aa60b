"""The SQLite file that holds a contest's participants, their identities and their submissions.

A version's files are stored before its row, and the version that counts is copied into `bots/`
after the commit. So a crash leaves at worst an unused file, or a copy that the next change makes.
The journal is SQLite's default one, because WAL does not work on network drives.
"""

import secrets
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from tourney.bots.entrant import name_key
from tourney.contest.deadlines import Deadlines, Lateness
from tourney.contest.files import find_in_bots, mark_submitted, place_in_bots
from tourney.contest.receipts import Member, Receipt, Sender
from tourney.errors import DiskFull, RunnerFailure, TourneyError
from tourney.settings.workspace import PLACING

_SCHEMA = """
CREATE TABLE participant (
    id INTEGER PRIMARY KEY, bot TEXT, name TEXT, kind TEXT, public_name TEXT, link TEXT,
    extension REAL, is_withdrawn INTEGER DEFAULT 0, chosen INTEGER, counting INTEGER,
    placed INTEGER, bot_key TEXT UNIQUE, link_hash BLOB UNIQUE);
CREATE TABLE person (
    id INTEGER PRIMARY KEY, participant INTEGER, name TEXT, site_id TEXT, email TEXT);
CREATE TABLE identity (
    value TEXT, source TEXT, person INTEGER, PRIMARY KEY (value, source, person));
CREATE TABLE submission (id INTEGER PRIMARY KEY, participant INTEGER, status TEXT, json TEXT);
CREATE TABLE question (sender TEXT PRIMARY KEY, text TEXT, people TEXT);
CREATE TABLE setting (key TEXT PRIMARY KEY, value TEXT);
CREATE INDEX unplaced ON participant (id) WHERE counting IS NOT placed;
CREATE INDEX members ON person (participant);
CREATE INDEX identities ON identity (person);
CREATE INDEX history ON submission (participant);
CREATE INDEX pending ON submission (id) WHERE status = 'pending';
PRAGMA user_version = 1;
"""
_LOCK_TIMEOUT = 600  # seconds to wait for another process's change


class Participant(NamedTuple):
    """A person or a team, with one bot."""

    id: int
    bot: str
    name: str
    kind: str
    """`PERSON`, `GROUP` for a roster's team, `JOINED`, or "" if only a file's name is known."""
    public_name: str | None
    """What pages call the bot, if its people are not to be named. It is `bot`, unless that is a
    real name from an earlier release."""
    link: str | None
    """The secret part of the address of their own page."""
    extension: float | None
    is_withdrawn: bool
    chosen: int | None
    """The submission that was picked to count. It does until a newer one comes on time."""
    counting: int | None
    placed: int | None
    """The submission that was last copied into `bots/`."""

    @property
    def label(self) -> str:
        """Return both names, for the organiser."""
        return f"{self.bot} ({self.name})" if self.kind and self.name != self.bot else self.bot

    @property
    def is_playing(self) -> bool:
        """Return whether a version counts, and nobody has moved it out of `bots/`."""
        return bool(self.counting and find_in_bots(self.bot))


class Submission(msgspec.Struct, eq=False):
    """One entry. Those that are accepted are a participant's versions, numbered from 1."""

    receipt: Receipt
    received: float
    sent: float | None = None
    """When the sender handed it in, if that is known."""
    is_marked_late: bool | None = None
    """What a course site says."""
    participant: int = 0
    status: Literal["pending", "accepted", "unchanged", "refused"] = "pending"
    sent_by: int | None = None
    people: list[int] = []
    """Who belonged to its participant when it came."""
    files: dict[str, str] = {}
    """The hash of each file. A version that was lost before an import has none."""
    id: int = 0
    """It is 0 until the submission is saved."""

    @property
    def hash(self) -> str | None:
        """Return the hash of its bot, if one could be read."""
        return self.receipt.hash


class Store:
    """A contest's state. Threads may share it. With no path, it is a scratch one in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self.path, self._thread = path, threading.local()
        self.kept: dict[str, Path] = {}
        """For each bot that was edited by hand and then replaced, where it is now."""
        if not path:
            self._database.executescript(_SCHEMA)

    @classmethod
    def open(cls, path: Path) -> "Store":
        """Return the store in that file. Raises TourneyError if this release cannot read it."""
        store = cls(path.absolute())
        if store.query("PRAGMA user_version") != [(1,)]:
            raise TourneyError(f"{path} is damaged, or comes from a newer release of tourney.")
        return store

    @property
    def _database(self) -> sqlite3.Connection:
        """This thread's connection, which is opened on first use."""
        if not hasattr(self._thread, "database"):
            self._thread.database = sqlite3.connect(
                self.path or ":memory:",
                timeout=_LOCK_TIMEOUT,
                isolation_level=None,
                factory=_Connection,
                check_same_thread=False,
            )
        return self._thread.database  # type: ignore[no-any-return]

    def copy(self, path: Path | None = None) -> "Store":
        """Return a copy in that file or, for a trial that leaves no trace, in memory."""
        copy = Store(path)
        with self._explaining():
            self._database.backup(copy._database)
        return copy

    def close(self) -> None:
        self._database.close()

    def query(self, sql: str, *values: object) -> list[Any]:
        """Run one statement, and return its rows."""
        with self._explaining():
            return self._database.execute(sql, values).fetchall()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise DiskFull(f"The disk that holds {self.path} is full.") from None
            raise RunnerFailure(f"Cannot use the contest's store, {self.path}: {error}.") from None

    def _insert(self, table: str, **values: object) -> int:
        marks = ", ".join("?" * len(values))
        self.query(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", *values.values())
        return int(self.query("SELECT last_insert_rowid()")[0][0])

    def update(self, table: str, id: int, **values: object) -> None:
        """Set some columns of one row."""
        columns = ", ".join(f"{column} = ?" for column in values)
        self.query(f"UPDATE {table} SET {columns} WHERE id = ?", *values.values(), id)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make changes whole or not at all, and then bring `bots/` into line with them."""
        with self._locked():
            yield
            unplaced = self._unplaced()
            if unplaced:
                PLACING.mkdir(exist_ok=True)  # which makes a run refuse until it is gone
        if unplaced or (self.path and PLACING.exists()):
            with self._locked():
                for participant in self._unplaced():
                    self._place(participant)
                shutil.rmtree(PLACING, ignore_errors=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.query("BEGIN IMMEDIATE")
        try:
            yield
            self.query("COMMIT")
        finally:
            self._database.rollback()

    def _unplaced(self) -> list[Participant]:
        return self.participants("counting IS NOT placed") if self.path else []

    def _place(self, participant: Participant) -> None:
        """Put the version that counts into `bots/`, or take the bot out if none does."""
        versions = self.versions(participant)
        new = next((one for one in versions if one.id == participant.counting), None)
        stored = {version.hash for version in versions if version.files}
        hash, files = (new.hash, new.files) if new else (None, {})
        mark_submitted(participant.bot, hash, participant.public_name)
        if kept := place_in_bots(participant.bot, hash, files, stored):
            self.kept[participant.bot] = kept
        self.update("participant", participant.id, placed=participant.counting)

    def setting(self, key: str) -> Any:
        """Return what `remember` stored, or None."""
        rows = self.query("SELECT value FROM setting WHERE key = ?", key)
        return msgspec.json.decode(rows[0][0]) if rows else None

    def remember(self, key: str, value: object) -> None:
        self.query("REPLACE INTO setting VALUES (?, ?)", key, to_json(value))

    # Participants and their people

    def participants(self, where: str = "1", *values: object) -> list[Participant]:
        """Return the participants that meet an SQL condition, the oldest first."""
        columns = ", ".join(Participant._fields)
        rows = self.query(f"SELECT {columns} FROM participant WHERE {where} ORDER BY id", *values)
        return list(map(Participant._make, rows))

    def participant(self, id: int) -> Participant:
        """Return the participant with this id."""
        return self.participants("id = ?", id)[0]

    def find_by_bot(self, bot: str) -> Participant | None:
        """Return the participant whose bot has this name, in any letter case, or None."""
        return next(iter(self.participants("bot_key = ?", name_key(bot))), None)

    def find_by_person(self, person: int) -> Participant:
        """Return the participant that a person is, or whose team they are in."""
        return self.participants("id = (SELECT participant FROM person WHERE id = ?)", person)[0]

    def find_by_link(self, secret: str) -> Participant | None:
        """Return the participant whose link has this secret, or None."""
        return next(iter(self.participants("link_hash = ?", _hash_link(secret))), None)

    def public_names(self) -> dict[str, str]:
        """Return the public name of each bot whose people are not to be named."""
        return dict(self.query("SELECT bot, public_name FROM participant WHERE public_name != ''"))

    def add_participant(
        self, bot: str, name: str, kind: str, public_name: str | None
    ) -> Participant:
        """Add a participant with no people, and return it."""
        values = {"bot": bot, "name": name, "kind": kind, "public_name": public_name}
        return self.participant(self._insert("participant", bot_key=name_key(bot), **values))

    def delete(self, participant: Participant) -> None:
        """Forget a participant, with their people and their submissions."""
        for person in self.members(participant):
            self.forget_person(person)
        self.query("DELETE FROM submission WHERE participant = ?", participant.id)
        self.query("DELETE FROM participant WHERE id = ?", participant.id)

    def set_link(self, participant: Participant, secret: str = "") -> str:
        """Give a participant that secret or a fresh one in place of the old, and return it."""
        secret = secret or secrets.token_hex(16)
        self.update("participant", participant.id, link=secret, link_hash=_hash_link(secret))
        return secret

    def add_person(self, participant: Participant, member: Member) -> int:
        """Add a person to a participant, and return the person's id."""
        values = {"name": member.name, "site_id": member.id, "email": member.email}
        return self._insert("person", participant=participant.id, **values)

    def forget_person(self, person: int) -> None:
        """Make somebody nobody's member. Their row stays, so that its number is not used again."""
        self.query("DELETE FROM identity WHERE person = ?", person)
        self.update("person", person, participant=None)

    def members(self, participant: Participant) -> dict[int, Member]:
        """Return a participant's people, by their numbers."""
        sql = "SELECT id, name, site_id, email FROM person WHERE participant = ? ORDER BY id"
        return {id: Member(*rest) for id, *rest in self.query(sql, participant.id)}

    def as_sender(self, participant: Participant) -> Sender:
        """Return a participant as receipts name them."""
        members = tuple(self.members(participant).values())
        id = members[0].id if len(members) == 1 else ""
        return Sender(participant.name, id, participant.kind, members)

    # Submissions

    def submissions(self, where: str, *values: object) -> list[Submission]:
        """Return the submissions that meet an SQL condition, from the oldest."""
        rows = self.query(f"SELECT json FROM submission WHERE {where} ORDER BY id", *values)
        return [msgspec.json.decode(json, type=Submission) for (json,) in rows]

    def history(self, participant: Participant) -> list[Submission]:
        """Return a participant's submissions that have been checked, from the oldest."""
        return self.submissions("participant = ? AND status != 'pending'", participant.id)

    def versions(self, participant: Participant) -> list[Submission]:
        """Return a participant's accepted submissions, from version 1."""
        return self.submissions("participant = ? AND status = 'accepted'", participant.id)

    def save(self, submission: Submission) -> None:
        """Write a submission. A new one gets its id, and its participant's people."""
        if not submission.id:
            submission.id = self._insert("submission", participant=submission.participant)
            owner = self.participant(submission.participant)
            submission.people = submission.people or list(self.members(owner))
        fields = {name: getattr(submission, name) for name in Submission.__struct_fields__}
        self.update("submission", submission.id, status=submission.status, json=to_json(fields))

    # Which version counts

    def deadlines(self, participant: Participant | None = None) -> Deadlines:
        """Return the contest's deadlines, with that participant's extension."""
        deadlines = Deadlines(*self.setting("deadlines") or ())
        return deadlines.extend(participant.extension) if participant else deadlines

    def set_deadlines(self, deadlines: Deadlines) -> None:
        """Change the deadlines, and with them the versions that count."""
        if deadlines != self.deadlines():
            self.remember("deadlines", deadlines)
            for participant in self.participants():
                self.recount(participant)

    def has_extension(self, participant: Participant) -> bool:
        """Return whether a participant's deadline is later than the contest's present one."""
        return self.deadlines(participant) != self.deadlines()

    def lateness(self, participant: Participant, submission: Submission) -> Lateness:
        """Return how late a submission is.

        A site's mark knows nothing of an extension, so one voids it. An earlier week's extension
        voids only the marks of the entries that came before this week's deadline.
        """
        deadlines, mark = self.deadlines(participant), submission.is_marked_late
        if mark and participant.extension:
            is_void = self.has_extension(participant) or submission.received <= (deadlines.due or 0)
            mark = None if is_void else mark
        return deadlines.measure(submission.sent, mark)

    def lateness_level(self, participant: Participant, submission: Submission) -> int:
        """Return 2 if a submission is too late to count, 1 if it missed the deadline, or else 0."""
        lateness = self.lateness(participant, submission)
        return bool(lateness.is_late and self.deadlines().due) + lateness.is_too_late

    def recount(self, participant: Participant, **changes: object) -> Participant:
        """Change some of a participant's columns, and settle which of their versions counts.

        That is the chosen one, else the newest that was on time, else the newest that was late.
        A version that was sent again unchanged has both of those times.
        """
        if changes:
            self.update("participant", participant.id, **changes)
        participant = self.participant(participant.id)
        history = [one for one in self.history(participant) if one.status != "refused"]
        is_dated, versions, merits = all(one.sent for one in history), {}, []
        for one in history:
            if one.status == "accepted" and (one.files or one.id == participant.placed):
                versions[one.hash] = one.id
            id, lateness_level = versions.get(one.hash), self.lateness_level(participant, one)
            if id and (lateness_level < 2 or id == participant.chosen):
                age = one.sent if is_dated else one.received, one.receipt.attempt or 0, one.id
                merits.append((id == participant.chosen, -lateness_level, age, id))
        counting = max(merits)[-1] if merits and not participant.is_withdrawn else None
        self.update("participant", participant.id, counting=counting)
        return participant._replace(counting=counting)

    def extend(self, participant: Participant, due: float) -> Participant:
        """Give a participant that deadline. The contest's own takes an extension back."""
        if (usual := self.deadlines().due) is None:
            raise TourneyError("This contest has no deadline to extend. Set one in tourney.toml.")
        if due < usual:
            raise TourneyError("An extension must not lie before the contest's own deadline.")
        return self.recount(participant, extension=due if due > usual else None)

    def use(self, participant: Participant, number: int) -> Participant:
        """Make that version count, and put it back if the bot was withdrawn."""
        versions = self.versions(participant)
        if not 1 <= number <= len(versions):
            has = f"versions 1 to {len(versions)}" if versions else "no version that was accepted"
            raise TourneyError(f"There is no version {number}: {participant.name} has {has}.")
        if not (version := versions[number - 1]).files:
            raise TourneyError(f"The files of version {number} were gone before the import.")
        return self.recount(participant, chosen=version.id, is_withdrawn=0, placed=None)


class _Connection(sqlite3.Connection):
    """A connection that closes with the thread that used it."""

    def __del__(self) -> None:
        self.close()


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _hash_link(secret: str) -> bytes:
    """Return what a link is looked up by, so that the time of a look-up tells nothing of it."""
    return sha256(secret.encode(errors="replace")).digest()
