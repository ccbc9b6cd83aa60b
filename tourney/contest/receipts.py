"""Who sent an entry, and what became of it, as `submit --json` and a live contest report it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import msgspec

from tourney.errors import RunnerFailure, TourneyError

ANONYMOUS = "Participant"  # what Moodle calls everybody when marking is blind
SINGLE = "single"  # the layout of what is all one sender's

# In place of a course site: a roster's person, a roster's group, and a team that joined by name.
PERSON, GROUP, JOINED = "roster", "group", "joined"


class Member(msgspec.Struct, frozen=True):
    """One of the people behind an entry."""

    name: str
    id: str = ""
    email: str = ""
    other_ids: tuple[str, ...] = ()


class Sender(msgspec.Struct, frozen=True):
    """The person or team behind an entry, as a course site or a file's name gives them."""

    name: str
    id: str = ""
    site: str = ""
    members: tuple[Member, ...] = ()

    @property
    def people(self) -> tuple[Member, ...]:
        return self.members or (Member(self.name, self.id),)


class Receipt(msgspec.Struct):
    """What became of one entry."""

    source: str
    bot: str | None
    status: Literal["accepted", "unchanged", "refused"]
    reason: str = ""
    """Why it was refused or, if it was accepted, a warning."""
    hash: str | None = None
    path: str | None = None
    """Where it plays from. None if it is not the version that counts."""
    replaced: str | None = None
    """Where a bot that was edited by hand, and that this entry replaced, is kept."""
    time: str | None = None
    sender: Sender = Sender("")
    account: str = ""
    """The name that is kept for this participant's bot, whether or not there is one yet."""
    version: int | None = None
    late: bool | None = None
    """None if that cannot be known."""
    seconds_late: float | None = None
    files: list[str] = []
    """The files and folders of the download that are this sender's."""
    same_as: list[str] = []
    owner: Sender | None = None
    """The person or team whose bot it is."""
    attempt: int | None = None
    """A number that is higher for whatever reached the sender's site later."""
    passed_over: list[str] = []
    """Other attempts in the same download."""
    merged: list[str] = []
    """The bots that its team's members had of their own, which play no more."""
    details: str = ""
    """The traceback or the compiler's messages that go with a refusal."""
    warnings: list[str] = []
    """The sentences of an accepted entry's `reason` that are meant for its sender."""

    def for_sender(self) -> "Receipt":
        """Return a copy without the organiser's paths and remarks, which may name others."""
        reason = self.reason if self.status == "refused" else " ".join(self.warnings)
        return msgspec.structs.replace(self, reason=reason, same_as=[], path=None, replaced=None)

    def refuse(self, reason: str, details: str = "") -> None:
        """Mark the entry as refused, unless it is refused already."""
        if self.status != "refused":
            self.status, self.reason, self.details = "refused", reason, details


class Attendance(msgspec.Struct):
    """What a roster leaves open."""

    missing: list[str]
    """The people who have sent nothing."""
    unclear: list[str]
    """The people whose entry cannot be told from somebody else's."""
    not_on_roster: list[str]
    """The bots with a sender who is on no row."""


class SourceSummary(msgspec.Struct):
    """How one source was split into entries."""

    source: str
    layout: str
    entries: int
    ignored: list[str]


class SubmitReport(msgspec.Struct):
    """All that `submit` reports."""

    entries: list[Receipt]
    downloads: list[SourceSummary]
    nothing_new: list[dict[str, str]] = []
    """Each `bot` that still plays, although its `sender` has no entry in these downloads."""
    attendance: Attendance | None = None
    """If there is a roster."""


@contextmanager
def refusing(*receipts: Receipt) -> Iterator[None]:
    """Refuse those entries if the block raises TourneyError, unless this machine is at fault."""
    try:
        yield
    except RunnerFailure:
        raise
    except TourneyError as error:
        for receipt in receipts:
            receipt.refuse(str(error))
