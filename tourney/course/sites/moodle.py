"""Moodle."""

import re
from hashlib import sha256

from tourney.course.archives import Listing
from tourney.course.senders import ANONYMOUS, Member, Sender
from tourney.course.sites.uploads import (
    Entry,
    Upload,
    entries_by_sender,
    files_of,
    grouped,
    shared_start,
)

_NAME = re.compile(
    r"(?P<name>[^/]+?)(?:_(?P<id>\d+))?_{1,2}assignsubmission_(?P<kind>[a-z]+)_?/?(?P<path>.*)",
    re.IGNORECASE | re.DOTALL,
)


def entries(files: Listing) -> list[Entry]:
    return _as_teams(entries_by_sender(files, upload_at, lambda sent: (files_of(sent), "")))


def upload_at(path: str) -> Upload | None:
    """`Bo Roe_11_assignsubmission_file/bot.py`, or the same with `_` for the slash."""
    if not (found := _NAME.fullmatch(path)):
        return None
    name, id = found["name"], found["id"] or ""
    sender = Sender(f"{name} {id}" if name == ANONYMOUS else name, id, "moodle")
    return Upload(sender, found["path"] if found["kind"].lower() == "file" else None)


def _as_teams(entries: list[Entry]) -> list[Entry]:
    """Moodle used to give every member a copy of the team's files, as `Team A-Bo Roe`."""
    if not all("-" in entry.sender.name for entry in entries):
        return entries
    copies = grouped(entries, lambda entry: (entry.sender.name.partition("-")[0], _hash(entry)))
    return list(map(_team, copies)) if len(copies) < len(entries) else entries


def _hash(entry: Entry) -> tuple[object, ...]:
    return tuple(
        (path, file.size, sha256(file.head()).digest()) for path, file in entry.files.items()
    )


def _team(copies: list[Entry]) -> Entry:
    names = [copy.sender.name for copy in copies]
    team = shared_start(names).rpartition("-")[0]
    members = tuple(
        Member(copy.sender.name.removeprefix(f"{team}-"), copy.sender.id) for copy in copies
    )
    items = [item for copy in copies for item in copy.items]
    return Entry(Sender(team, "", "moodle", members), copies[0].files, items)
