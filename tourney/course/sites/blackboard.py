"""Blackboard."""

import re

from tourney.course.archives import Listing
from tourney.course.senders import Sender
from tourney.course.sites.uploads import (
    Entry,
    Sent,
    Upload,
    entries_by_sender,
    files_of,
)

_NAME = re.compile(
    r"[^/]+_(?P<id>[^/_]+)_attempt_(?P<number>\d{4}(?:-\d\d){5})(?:_(?P<path>.+)|\.txt)", re.DOTALL
)


def entries(files: Listing) -> list[Entry]:
    return entries_by_sender(files, upload_at, _last_attempt)


def upload_at(path: str) -> Upload | None:
    """`Week 1_broe_attempt_2026-10-01-09-41-00_bot.py`, where `broe` is the user's name."""
    if not (found := _NAME.fullmatch(path)):
        return None
    sender = Sender(found["id"], found["id"], "blackboard")
    return Upload(sender, found["path"], number=int(found["number"].replace("-", "")))


def _last_attempt(sent: Sent) -> tuple[Listing, str]:
    return files_of([item for item in sent if item[0].number == sent[-1][0].number]), ""
