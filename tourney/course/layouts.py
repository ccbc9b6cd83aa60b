"""One reader for each way in which a download keeps its senders apart.

Each is given the files, and returns the entries among them that it recognises.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from hashlib import sha256
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar

import yaml

from tourney.course.finding import uses
from tourney.course.listing import (
    File,
    Listing,
    by_top,
    inside,
    is_archive,
    joined,
    stem_of,
)
from tourney.course.senders import (
    Member,
    Sender,
    Upload,
    blackboard_upload,
    canvas_upload,
    moodle_upload,
)
from tourney.entrants.entrant import MAX_NAME, as_word
from tourney.entrants.paths import as_unicode
from tourney.entrants.sources import defines_a_bot
from tourney.errors import TourneyError
from tourney.text import listed

T = TypeVar("T")

METADATA = "submission_metadata.yml"
_LONG_PREFIX = 20  # characters
_SENT_AGAIN = re.compile(r"-\d+(?=(\.tar)?\.[^.]+$)")


class Entry(NamedTuple):
    """What one sender handed in."""

    sender: Sender
    files: Listing
    """Under the names that the sender gave them."""
    items: list[str]
    """The files and folders at the top of the download that they came from."""
    late: bool | None = None
    title: str = ""
    """What to call the bot, if not as the sender."""
    warning: str = ""


def canvas(files: Listing) -> list[Entry]:
    return _uploaded(files, canvas_upload, _canvas_names)


def blackboard(files: Listing) -> list[Entry]:
    return _uploaded(files, blackboard_upload, _last_attempt)


def moodle(files: Listing) -> list[Entry]:
    return _as_teams(_uploaded(files, moodle_upload, lambda sent: (_named(sent), "")))


_Sent = list[tuple[Upload, File]]


def _uploaded(
    files: Listing,
    parse: Callable[[str], Upload | None],
    gather: Callable[[_Sent], tuple[Listing, str]],
) -> list[Entry]:
    """For a site that writes the sender into each name. `gather` may also give a warning."""
    senders: defaultdict[Sender, dict[str, tuple[Upload, File]]] = defaultdict(dict)
    for path, file in files.items():
        if upload := parse(path):
            senders[upload.sender][path] = upload, file
    ids, entries = Counter(sender.id for sender in senders), []
    for sender, sent in senders.items():
        own, warning = gather(sorted(sent.values(), key=lambda item: item[0].number))
        late = max(sent.values(), key=lambda item: item[0].number)[0].late
        items = list(by_top(dict.fromkeys(sent, File())))
        if ids[sender.id] > 1:  # then it is no id
            sender = Sender(sender.name, "", sender.site)
        entries.append(Entry(sender, own, items, late, warning=warning))
    return entries


def _named(sent: _Sent) -> Listing:
    return {upload.path: file for upload, file in sent if upload.path}


def _last_attempt(sent: _Sent) -> tuple[Listing, str]:
    return _named([item for item in sent if item[0].number == sent[-1][0].number]), ""


def _canvas_names(sent: _Sent) -> tuple[Listing, str]:
    """Canvas adds `-1` to a name that the student has used before. Imports need the old name."""
    files = _named(sent)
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


def _as_teams(entries: list[Entry]) -> list[Entry]:
    """Moodle used to give every member a copy of the team's files, as `Team A-Bo Roe`."""
    if not all("-" in entry.sender.name for entry in entries):
        return entries
    copies = _grouped(entries, lambda entry: (entry.sender.name.partition("-")[0], _hash(entry)))
    return list(map(_team, copies)) if len(copies) < len(entries) else entries


def _hash(entry: Entry) -> tuple[object, ...]:
    return tuple(
        (path, file.size, sha256(file.head()).digest()) for path, file in entry.files.items()
    )


def _team(copies: list[Entry]) -> Entry:
    names = [copy.sender.name for copy in copies]
    team = _shared_start(names).rpartition("-")[0]
    members = tuple(
        Member(copy.sender.name.removeprefix(f"{team}-"), copy.sender.id) for copy in copies
    )
    items = [item for copy in copies for item in copy.items]
    return Entry(Sender(team, "", "moodle", members), copies[0].files, items)


def gradescope(files: Listing) -> list[Entry]:
    """A submission's number changes each time, so a sender is known by the students' own ids."""
    if METADATA not in files:
        return []
    entries, tops = [], by_top(files)
    teams = _teams_in(files[METADATA])
    folders = [top[:-1] for top in tops if re.fullmatch(r"submission_\d+/", top)]
    for folder in dict.fromkeys([*folders, *teams]):
        members = teams.get(folder, ())
        id = "+".join(sorted(member.id or member.email or member.name for member in members))
        name = listed(member.name or member.email or member.id for member in members)
        sender = Sender(name or folder, id or folder, "gradescope", members)
        own = inside(tops.get(f"{folder}/", {}), f"{folder}/")
        warning = f"{METADATA} does not say who sent it." * (not members)
        entries.append(Entry(sender, own, [f"{folder}/"], warning=warning))
    return entries


def _teams_in(metadata: File) -> dict[str, tuple[Member, ...]]:
    def member(fields: dict[str, Any]) -> Member:
        texts = (fields.get(key) for key in (":name", ":sid", ":email"))
        return Member(
            *(as_unicode(text.strip()) if isinstance(text, str) else "" for text in texts)
        )

    try:
        # This loader leaves every value as text, so an id keeps its leading zeros.
        submissions = yaml.load(metadata.read(METADATA), yaml.BaseLoader)
        return {
            folder: tuple(map(member, details[":submitters"]))
            for folder, details in submissions.items()
            if isinstance(details, dict) and isinstance(details.get(":submitters"), list)
        }
    except (yaml.YAMLError, TourneyError, AttributeError, RecursionError):
        return {}


def repositories(files: Listing) -> list[Entry]:
    """Each folder is one sender's."""
    return plain({path: file for path, file in files.items() if "/" in path})


def prefix(files: Listing) -> list[Entry]:
    """Names such as `Card tournament, autumn term_ada_bot.py`, which differ only near the end."""
    entries: list[Entry] = []
    for group in _grouped(plain(files), lambda entry: entry.items[0][:_LONG_PREFIX]):
        shared = _shared_start([entry.items[0] for entry in group])
        start = re.sub(r"[^ _-]*$", "", shared)
        if len(start) >= _LONG_PREFIX and sum(map(_may_be_a_bot, group)) > 1:
            entries += _after(start, group)
    return entries


def _after(start: str, entries: list[Entry]) -> Iterable[Entry]:
    def owner(entry: Entry) -> str:
        return re.split("_| - ", stem_of(entry.items[0]).removeprefix(start))[0]

    for group in _grouped(entries, owner):
        if len(group) > 1 and sum(map(_may_be_a_bot, group)) == 1:  # a bot and its helpers
            name = start + owner(group[0])
            files = {
                path.removeprefix(name).lstrip("_- "): file
                for entry in group
                for path, file in entry.files.items()
            }
            items = [item for entry in group for item in entry.items]
            group = [Entry(Sender(as_word(name)), files, items)]
        for entry in group:
            whole = entry.sender.name
            yield entry._replace(title=whole[len(as_word(start)) :] * (len(whole) > MAX_NAME))


def _may_be_a_bot(entry: Entry) -> bool:
    return any(
        "/" in path or is_archive(path) or defines_a_bot(path, file.head())
        for path, file in entry.files.items()
    )


def plain(files: Listing) -> list[Entry]:
    """Each file, folder and archive is one sender's. A report named like one goes with it."""
    entries = []
    for group in _grouped(by_top(files).items(), lambda item: stem_of(item[0])):
        code = [item for item in group if is_code(item[0])] or group[:1]
        papers = [top for top, _ in group if top not in dict(code)]
        for top, own in code:
            entries.append(Entry(Sender(as_word(stem_of(top))), own, [top, *papers]))
            papers = []
    return entries


def is_code(top: str) -> bool:
    return top.lower().endswith(("/", ".py")) or is_archive(top)


Reader = Callable[[Listing], list[Entry]]
SITES: dict[str, Reader] = {
    "moodle": moodle,
    "blackboard": blackboard,
    "canvas": canvas,
    "gradescope": gradescope,
}
OTHERS: dict[str, Reader] = {"repositories": repositories, "prefix": prefix, "plain": plain}


def read_with(readers: dict[str, Reader], files: Listing) -> tuple[list[str], list[Entry], Listing]:
    """Each takes what the others leave. Returns those that took any, the entries and the rest."""
    names, entries = [], []
    for name, reader in readers.items():
        if found := reader(files):
            names.append(name)
            entries += found
            taken = {item for entry in found for item in entry.items}
            files = joined(own for top, own in by_top(files).items() if top not in taken)
    return names, entries, files


def _shared_start(texts: list[str]) -> str:
    columns = takewhile(lambda signs: len(set(signs)) == 1, zip(*texts, strict=False))
    return "".join(signs[0] for signs in columns)


def _grouped(items: Iterable[T], key: Callable[[T], object]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
