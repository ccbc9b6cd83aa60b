"""Canvas."""

import re

from tourney.course.archives import Listing, is_archive
from tourney.course.entries import uses
from tourney.course.senders import Sender
from tourney.course.sites.uploads import (
    Entry,
    Sent,
    Upload,
    entries_by_sender,
    files_of,
)
from tourney.text import listed

_NAME = re.compile(
    r"(?:(?P<name>[^/]*?)_)??(?P<late>LATE_)?"
    r"(?!20\d\d_[01]?\d_)"  # as in ada_2026_10_01.py, which is a date
    r"(?P<id>anon_[a-z0-9]{5}|(?<=_)\d+)_"
    r"(?:(?P<number>\d{1,20})_(?P<path>.+)|(?:text|link)\.html)",
    re.IGNORECASE | re.DOTALL,
)
_SENT_AGAIN = re.compile(r"-\d+(?=(\.tar)?\.[^.]+$)")


def entries(files: Listing) -> list[Entry]:
    return entries_by_sender(files, upload_at, _canvas_names)


def upload_at(path: str) -> Upload | None:
    """`roebo_LATE_101_9002_bot.py`, `LATE_anon_Qq7Lm_9003_bot.py` or `licy_103_text.html`."""
    if not (found := _NAME.fullmatch(path)):
        return None
    sender = Sender(found["name"] or found["id"], found["id"], "canvas")
    return Upload(sender, found["path"], bool(found["late"]), int(found["number"] or 0))


def _canvas_names(sent: Sent) -> tuple[Listing, str]:
    """Canvas adds `-1` to a name that the student has used before. Imports need the old name."""
    files = files_of(sent)
    code = [file for path, file in files.items() if path.endswith((".py", ".toml"))]
    restored: Listing = {}
    newest: dict[str, str] = {}
    older = []
    for path, file in files.items():
        name = _SENT_AGAIN.sub("", path, count=1)
        if name != path and any(uses(source.head(), path) for source in code):
            name = path
        if name in restored and not (name.endswith((".py", ".toml")) or is_archive(name)):
            restored |= {newest[name]: restored[name]}  # data, which may be a series
            restored[path] = file
        elif name in restored:
            older.append(newest[name])
        restored[name], newest[name] = file, path
    return restored, f"A newer file takes the place of {listed(older)}." * bool(older)
