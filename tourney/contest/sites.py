"""How each course site names the files of a download.

A site's reader returns the entries that it recognises. The roster, which may be empty, settles a
name that could be split in two ways.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from tourney.bots.archives import is_archive
from tourney.bots.layout import read_head
from tourney.contest.entries import Entry, Listing, group_by, list_folder, mentions, shared_start
from tourney.contest.identity import normalize_name
from tourney.contest.receipts import ANONYMOUS, Member, Sender
from tourney.contest.roster import Roster
from tourney.text import join_words


def _join_files(parts: Iterable[Entry | None]) -> list[Entry]:
    """Join the files that one sender handed in at one time. The last says how late they are."""
    groups = group_by(filter(None, parts), lambda part: (part.sender, part.sent))
    ids = Counter(sender.id for sender in {own[0].sender for own in groups})
    entries = []
    for own in groups:
        own.sort(key=lambda part: part.attempt or 0)
        files = {name: path for part in own for name, path in part.files.items()}
        sender, items = own[-1].sender, [item for part in own for item in part.items]
        if ids[sender.id] > 1:  # then it is no id
            sender = Sender(sender.name, "", sender.site, sender.members)
        entries.append(own[-1]._replace(sender=sender, files=files, items=items))
    return entries


def _read_sender(name: str, id: str, site: str, dash: str, roster: Roster) -> Sender:
    """Return a sender. In `Group 3-Ann-Marie Abe`, the roster tells the group from its member."""
    words = [] if roster.knows(name) else name.split(dash)
    splits = [(dash.join(words[:cut]), dash.join(words[cut:])) for cut in range(1, len(words))]
    if known := [split for split in splits if roster.knows(*split)]:
        group, member = max(known, key=lambda split: roster.knows(*split))
        return Sender(group, "", site, (Member(member, id),))
    return Sender(name, id, site)


# Moodle

_MOODLE = re.compile(
    r"(?P<name>[^/]+?)(?:_(?P<id>\d+))?_{1,2}assignsubmission_(?P<kind>[a-z]+)_?/?(?P<path>.*)",
    re.IGNORECASE | re.DOTALL,
)
# What stands for every name when marking is blind. For other languages, the worksheet tells.
_NAMELESS = re.compile(r"partic?ipante?|partecipante|teilnehmer(in)?|deelnemer|участник|参[与加]者")


def _read_moodle(listing: Listing, roster: Roster) -> list[Entry]:
    """Read `Bo Roe_11_assignsubmission_file/bot.py`, or the same with `_` for the slash."""
    parts = []
    for found in filter(None, map(_MOODLE.fullmatch, listing)):
        name, id, item = found["name"], found["id"] or "", found[0]
        if _NAMELESS.fullmatch(normalize_name(name)) or (id and roster.is_participant(name + id)):
            name = f"{ANONYMOUS} {id}"
        files = {found["path"]: listing[item]} if found["kind"].lower() == "file" else {}
        parts.append(Entry(_read_sender(name, id, "moodle", "-", roster), files, [item]))
    return _join_files(parts)


# Blackboard

_BLACKBOARD = re.compile(
    r"(?P<start>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<path>.+)|\.txt)",
    re.DOTALL,
)


def _read_blackboard(listing: Listing, roster: Roster) -> list[Entry]:
    """Read names such as `Week 1_broe_attempt_2026-10-01-09-41-00_bot.py`, from the user `broe`."""
    names, parts = filter(None, map(_BLACKBOARD.fullmatch, listing)), []
    for assignment in group_by(names, lambda found: found["start"].partition("_")[0]):
        title = _find_title({found["start"] for found in assignment}, roster)
        for found in assignment:
            user, item = found["start"].removeprefix(title), found[0]
            files = {found["path"]: listing[item]} if found["path"] else {}
            with suppress(ValueError, OSError):  # a name with no such time is not Blackboard's
                sent = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S").timestamp()
                sender, attempt = Sender(user, user, "blackboard"), found["time"].replace("-", "")
                parts.append(Entry(sender, files, [item], None, int(attempt), sent))
    return _join_files(parts)


def _find_title(starts: set[str], roster: Roster) -> str:
    """Return the title and its last `_`. Both a title and a user's name may have more of those."""
    shared = shared_start(starts)
    titles = {shared[: found.end()] for found in re.finditer("_", shared[:300])} - starts

    def merit(title: str) -> tuple[int, bool, int]:
        """Score a title by the user names that it leaves."""
        users = [start.removeprefix(title) for start in starts]
        is_likely = not any(re.search(r" |^\d+_", user) for user in users)
        # With several users, all that they share is the title, unless it parts words by spaces.
        longest_wins = len(starts) > 1 and " " not in title
        known = sum(roster.has_id(user) or roster.knows(user) for user in users)
        return known, is_likely, len(title) if longest_wins else -len(title)

    return max(titles, key=merit, default="")


# Brightspace

_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- "
    r"(?P<time>(?P<date>(?:(?! - )[^/]){0,25}?\b(?P<year>20\d\d))\b,?\s+"
    r"(?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)\s*(?P<half>[AP]\.?M\.?)?)(?:/| - )(?P<path>.*)",
    re.IGNORECASE | re.DOTALL,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def _read_brightspace(listing: Listing, roster: Roster) -> list[Entry]:
    """Read `397063-2557369 - Bo Roe - Sep 24, 2026 926 PM`, as a folder or before ` - FILE`."""

    def read_file(found: re.Match[str]) -> Entry:
        sender = _read_sender(found["name"], found["id"], "brightspace", " - ", roster)
        return Entry(
            sender, {found["path"]: listing[found[0]]}, [found[0]], None, *_read_time(found)
        )

    # A time that cannot be read still tells two attempts apart.
    times = group_by(
        filter(None, map(_BRIGHTSPACE.fullmatch, listing)), lambda found: found["time"]
    )
    return [entry for names in times for entry in _join_files(map(read_file, names))]


def _read_time(found: re.Match[str]) -> tuple[int | None, float | None]:
    """Return the attempt's number and its time, if its date is in English."""
    date, hour, minute = found["date"].lower(), int(found["hour"]), int(found["minute"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"][0] in "Pp" else 0)
    try:
        (month,) = (n for n, name in enumerate(_MONTHS, 1) if re.search(rf"\b{name}", date))
        (day,) = re.findall(r"\b\d\d?\b", date)
        time = datetime(int(found["year"]), month, int(day), hour, minute)
    except ValueError:
        return None, None
    return int(f"{time:%Y%m%d%H%M}"), time.timestamp()


# Canvas

# All that follows the sender's name.
_CANVAS = re.compile(
    r"(?P<late>LATE_)?"
    r"(?!20\d\d_[01]?\d_)"  # as in ada_2026_10_01.py, which is a date
    r"(?P<id>anon_[a-z0-9]{5}|(?<=_)\d+)_"
    r"(?:(?P<number>\d{1,18})_(?P<path>.+)|(?:text|link)\.html)",
    re.IGNORECASE | re.DOTALL,
)
_QUIZ = re.compile(r"([^/]*?)(\d{1,18})_question_\d+_(\d{1,18})_(.+)", re.DOTALL)
_SENT_AGAIN = re.compile(
    r"-([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+)(?=(\.[A-Za-z]\w*)*(\.\w+)?$)"
)
_CODE = re.compile(r"[^.]*|.*\.(py|toml|sh|c|cc|cpp|h|hpp|java|rs|go|js|mjs|ts)")


def _read_canvas(listing: Listing, roster: Roster) -> list[Entry]:
    """Read `roebo_LATE_101_9002_bot.py`, `LATE_anon_Qq7Lm_9003_bot.py` or `licy_103_text.html`.

    In `team_1_125_9002_bot.py` the user may be 1 or 125. The roster knows, and without one a very
    small number is more likely to be part of a name.
    """

    def merit(part: Entry) -> tuple[int, bool]:
        name, id = part.sender.name, part.sender.id
        return roster.knows(name) + roster.has_id(id), len(id) > 2

    parts = (max(_list_readings(*file), key=merit, default=None) for file in listing.items())
    return list(map(_restore_names, _join_files(parts)))


def _list_readings(item: str, path: Path) -> Iterator[Entry]:
    """Yield each way to read a name. A quiz's is like `roe_bo101_question_5501_9001_bot.py`."""
    if found := _QUIZ.fullmatch(item):
        name, digits, number, own = found.groups()
        for cut in range(len(digits)):  # a name may end in digits of its own
            sender = Sender((name + digits[:cut]).strip("_") or digits, digits[cut:], "canvas")
            yield Entry(sender, {own: path}, [item], None, int(number))
        return
    for start in (0, *(line.end() for line in re.finditer("_", item.partition("/")[0][:300]))):
        if found := _CANVAS.fullmatch(item, start):
            sender = Sender(item[:start].removesuffix("_") or found["id"], found["id"], "canvas")
            files = {found["path"]: path} if found["path"] else {}
            yield Entry(
                sender, files, [item], bool(found["late"]), int(found["number"] or 0) or None
            )
            if found["late"] or found["id"].startswith("anon"):
                return


def _restore_names(entry: Entry) -> Entry:
    """Take off the `-1` or the UUID that Canvas adds to a name that the student used before.

    Imports and compilers need the name that the student gave.
    """
    code = [file for path, file in entry.files.items() if _CODE.fullmatch(path)]
    restored: Listing = {}
    newest: dict[str, str] = {}
    older = []
    for path, file in entry.files.items():
        name = _SENT_AGAIN.sub("", path, count=1)
        if name != path and any(mentions(read_head(source), path) for source in code):
            name = path
        if name in restored and not (_CODE.fullmatch(name) or is_archive(name)):
            restored |= {newest[name]: restored[name], path: file}  # data, which may be a series
        elif name in restored:
            older.append(newest[name])
        restored[name], newest[name] = file, path
    warning = f"A newer file takes the place of {join_words(older)}." if older else ""
    return entry._replace(files=restored, warning=warning)


# Gradescope

METADATA = "submission_metadata.yml"
_KEYS = ":name", ":sid", ":email"


class _Details(msgspec.Struct, rename=lambda field: f":{field}"):
    """What the list says of one submission."""

    submitters: list[dict[str, str]] = []
    created_at: str = ""


def _read_gradescope(listing: Listing, roster: Roster) -> list[Entry]:
    """Return each submission. Its number changes each time, so a sender is known by student ids."""
    if METADATA not in listing:
        return []
    listed = _read_metadata(listing[METADATA])
    folders = [item[:-1] for item in listing if re.fullmatch(r"submission_\d+/", item)]
    entries = []
    for folder in dict.fromkeys([*folders, *listed]):
        details, path, sent = listed.get(folder, _Details()), listing.get(f"{folder}/"), None
        rows = ([row.get(key, "").strip() for key in _KEYS] for row in details.submitters)
        members = tuple(Member(name or email or id, id, email) for name, id, email in rows)
        id = "+".join(sorted(one.id or one.email or one.name for one in members)) or folder
        sender = Sender(
            join_words(one.name for one in members) or folder, id, "gradescope", members
        )
        with suppress(ValueError, OverflowError, OSError):  # as in `2026-10-01 09:41:00.000 Z`
            sent = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", details.created_at)).timestamp()
        files = {"": path} if path and list_folder(path) else {}
        attempt = int(re.sub("[^0-9]", "", folder)[-18:] or 0) or None
        warning = "" if members else f"{METADATA} does not say who sent it."
        entries.append(Entry(sender, files, [f"{folder}/"], None, attempt, sent, warning))
    return entries


def _read_metadata(path: Path) -> dict[str, _Details]:
    """Return each submission's details. A damaged part costs only its own."""
    import yaml

    listed = {}
    with suppress(yaml.YAMLError, OSError, AttributeError, RecursionError):
        # Some exports mark the end of a document between the submissions.
        text = re.sub(rb"(?m)^(\.\.\.|---)[ \r]*$", b"", path.read_bytes())
        # This loader leaves every value as text, so an id keeps its leading zeros.
        for folder, details in yaml.load(text, yaml.BaseLoader).items():
            with suppress(msgspec.ValidationError):
                listed[folder] = msgspec.convert(details, _Details)
    return listed


SITES = {
    "moodle": _read_moodle,
    "blackboard": _read_blackboard,
    "brightspace": _read_brightspace,
    "canvas": _read_canvas,
    "gradescope": _read_gradescope,
}
