"""The person or team behind an entry, and how course sites write them in a file's name."""

import re
from typing import NamedTuple

import msgspec

ANONYMOUS = "Participant"  # what Moodle calls everybody when marking is blind

_CANVAS = re.compile(
    r"(?:(?P<name>[^/]*?)_)??(?P<late>LATE_)?"
    r"(?!20\d\d_[01]?\d_)"  # as in ada_2026_10_01.py, which is a date
    r"(?P<id>anon_[a-z0-9]{5}|(?<=_)\d+)_"
    r"(?:(?P<number>\d{1,20})_(?P<path>.+)|(?:text|link)\.html)",
    re.IGNORECASE | re.DOTALL,
)
_MOODLE = re.compile(
    r"(?P<name>[^/]+?)(?:_(?P<id>\d+))?_{1,2}assignsubmission_(?P<kind>[a-z]+)_?/?(?P<path>.*)",
    re.IGNORECASE | re.DOTALL,
)
_BLACKBOARD = re.compile(
    r"[^/]+_(?P<id>[^/_]+)_attempt_(?P<number>\d{4}(?:-\d\d){5})(?:_(?P<path>.+)|\.txt)", re.DOTALL
)


class Member(msgspec.Struct, frozen=True):
    name: str
    id: str = ""
    email: str = ""


class Sender(msgspec.Struct, frozen=True):
    name: str
    id: str = ""
    """The course site's id for them, if it gives one."""
    site: str = ""
    members: tuple[Member, ...] = ()

    @property
    def is_anonymous(self) -> bool:
        return self.id.startswith("anon_") or self.name == f"{ANONYMOUS} {self.id}"

    @property
    def has_lasting_id(self) -> bool:
        """Moodle's number belongs to one assignment. In the next, the same person has another."""
        return bool(self.id) and self.site != "moodle"

    def is_same(self, other: "Sender") -> bool:
        if (self.site, self.id) != (other.site, other.id):
            return False
        unnamed = self.is_anonymous or other.is_anonymous
        return self.has_lasting_id or unnamed or self.name == other.name

    def shares_a_member(self, other: "Sender") -> bool:
        mine, theirs = (
            {member.id or member.email or member.name for member in sender.members}
            for sender in (self, other)
        )
        return not mine.isdisjoint(theirs)


class Upload(NamedTuple):
    """What the name of one file in a download says."""

    sender: Sender
    path: str | None
    """What the sender called it. None for a page that the site wrote, as for a typed answer."""
    late: bool | None = None
    number: int = 0  # a later upload has a higher one


def canvas_upload(path: str) -> Upload | None:
    """`roebo_LATE_101_9002_bot.py`, `LATE_anon_Qq7Lm_9003_bot.py` or `licy_103_text.html`."""
    if not (found := _CANVAS.fullmatch(path)):
        return None
    sender = Sender(found["name"] or found["id"], found["id"], "canvas")
    return Upload(sender, found["path"], bool(found["late"]), int(found["number"] or 0))


def moodle_upload(path: str) -> Upload | None:
    """`Bo Roe_11_assignsubmission_file/bot.py`, or the same with `_` for the slash."""
    if not (found := _MOODLE.fullmatch(path)):
        return None
    name, id = found["name"], found["id"] or ""
    sender = Sender(f"{name} {id}" if name == ANONYMOUS else name, id, "moodle")
    return Upload(sender, found["path"] if found["kind"].lower() == "file" else None)


def blackboard_upload(path: str) -> Upload | None:
    """`Week 1_broe_attempt_2026-10-01-09-41-00_bot.py`, where `broe` is the user's name."""
    if not (found := _BLACKBOARD.fullmatch(path)):
        return None
    sender = Sender(found["id"], found["id"], "blackboard")
    return Upload(sender, found["path"], number=int(found["number"].replace("-", "")))
