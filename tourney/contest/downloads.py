"""Splitting what the organiser gives into entries.

A folder or an archive is a collection if a course site named its files, or if it holds several
things that may be bots and has no sign of being one bot. Anything else is one sender's entry.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tourney.bots.archives import PackedFile, UnpackLimit, archive_stem, is_archive, unpack
from tourney.bots.discovery import load_submission
from tourney.bots.entrant import MAX_NAME, PROJECT, as_word
from tourney.bots.layout import defines_bot, find_bots, read_head, whole_bot
from tourney.bots.paths import is_ignored
from tourney.bots.recipe import RECIPE
from tourney.contest.entries import Entry, Listing, group_by, list_folder, mentions, shared_start
from tourney.contest.receipts import SINGLE, Member, Sender
from tourney.contest.roster import Roster
from tourney.contest.sites import METADATA, SITES
from tourney.errors import RunnerFailure, TourneyError, unknown
from tourney.settings.workspace import BOTS

_LONG_PREFIX = 20  # characters
_MAX_WRAPPERS = 6
_LARGE = 100_000  # bytes
# What lies beside the entries, or beside the bot in an author's working folder.
_NO_ENTRY = re.compile(
    r"(logs|tests?|docs?|data|images|build|dist|node_modules)/|test_.*\.py|conftest\.py"
    r"|(readme|licen[cs]e|requirements)(\.\w+)?|index\.html?"
    r"|.*\.(csv|tsv|xlsx?|md|toml|jsonl?|ya?ml|lock|log)",
    re.IGNORECASE,
)


class Download(NamedTuple):
    """The entries that one source holds."""

    source: Path
    layout: str
    entries: list[Entry]
    ignored: list[Path]
    """The files and folders that are nobody's."""


def is_in_bots(path: Path) -> bool:
    """Return whether `path` is a bot that lies in `bots/` already."""
    return path.parent.resolve() == BOTS.resolve() and not is_archive(path.name)


class DownloadReader:
    """Reads downloads, and unpacks them into `scratch`. `layout` overrules what their names say."""

    def __init__(self, scratch: Path, layout: str | None, roster: Roster) -> None:
        if layout and layout not in (*_READERS, SINGLE):
            raise unknown("layout", layout, (*_READERS, SINGLE))
        self._layout, self._roster = layout, roster
        self._folders = (scratch / str(number) for number in count())
        self._packed: dict[Path, PackedFile] = {}

    def read(self, sources: Sequence[Path]) -> Iterator[Download]:
        """Yield a download for each source.

        Sources that are one entry each come last, together with their neighbours. That is how
        `download/*` gives the same senders as `download`.
        """
        paths = dict.fromkeys(map(_name_source, sources))
        neighbours, loose = Counter(path.parent for path in paths), defaultdict[Path, Listing](dict)
        for path in paths:
            item = path.name + "/" * path.is_dir()
            if not path.exists() or is_in_bots(path):
                entry = Entry(Sender(path.name.removesuffix(".py")), {item: path}, [item])
                yield Download(path.parent, SINGLE, [entry], [])
            elif self._layout != SINGLE and (
                whole := self._open(path, neighbours[path.parent] > 1)
            ):
                yield whole
            else:
                loose[path.parent][item] = path.resolve() if path.is_symlink() else path
        for folder, listing in loose.items():
            layout = "plain" if self._layout in (SINGLE, "repositories") else self._layout
            download = self._split(folder, listing, layout)
            is_plain = download.layout in ("plain", "repositories")
            yield download._replace(layout=SINGLE) if is_plain else download

    def _open(self, path: Path, among_others: bool) -> Download | None:
        """Return a collection without what wraps it, or None if it is one sender's entry."""
        layout, source, quota = self._layout, path, UnpackLimit()
        is_senders = layout in (None, *SITES) and self._is_from_site({path.name: path})
        ignored: list[Path] = []
        for depth in range(_MAX_WRAPPERS):
            if (depth and path.is_symlink()) or (listing := self._list(path, quota)) is None:
                break
            is_sites = self._is_from_site(listing)
            if not is_sites and (is_senders or (not layout and _is_one(listing, among_others))):
                break
            held = [item for item in _candidates(listing) if _may_hold_bot(item)]
            wraps = len(held) == 1 and not held[0].lower().endswith(".py")
            if wraps and not depth and path.is_dir():  # which may hold a class of one
                wraps = layout in (None, *SITES) and not os.path.exists(path / held[0] / ".git")
            elif not (wraps or len(held) > 1 or layout or is_sites):
                break
            if is_sites or not wraps:
                download = self._split(source, listing, layout, may_ignore=True)
                return download._replace(ignored=ignored + download.ignored)
            ignored += [source / item for item in listing if item != held[0]]
            source, path = source / held[0], listing[held[0]]
        return None

    def _list(self, path: Path, quota: UnpackLimit) -> Listing | None:
        """Return what a folder or an archive holds, or None for anything else."""
        try:
            if is_archive(path.name) and path.suffix != ".whl" and path.is_file():
                if packed := self._packed.pop(path, None):
                    packed.extract(path)
                self._packed |= unpack(path, path := next(self._folders), quota, _may_stay_packed)
            return list_folder(path) if path.is_dir() else None
        except RunnerFailure:
            raise
        except (TourneyError, PermissionError):
            return None  # as an entry, it is refused with the reason

    def _is_from_site(self, listing: Listing) -> bool:
        """Return whether a site named these files. A bot's `weights_10_200_x.npy` is not enough."""
        if self._layout in SITES:
            return bool(SITES[self._layout](listing, self._roster))
        _, entries, rest = _read_with(SITES, listing, Roster())
        sent = sum(
            entry.sender.site != "canvas" or not entry.files or any(map(_is_code, entry.files))
            for entry in entries
        )
        if "bot.py" in listing or RECIPE in listing:
            return sent > 1
        return METADATA in listing or bool(sent or (entries and not _candidates(rest)))

    def _split(
        self, source: Path, listing: Listing, layout: str | None, may_ignore: bool = False
    ) -> Download:
        """Return a listing's entries. A file that the organiser named alone is never ignored."""
        is_named = len(listing) == 1 and not may_ignore
        shown = {item: p for item, p in listing.items() if is_named or not is_ignored(p.name)}
        sites = [site for site in SITES if layout in (None, site)]
        names, entries, rest = _read_with(sites, shown, self._roster)
        if layout in SITES and not entries:
            raise TourneyError(f"Nothing in {source} is named as the layout {layout} names it.")
        rest = rest if is_named else _candidates(rest)
        last = "repositories" if not layout and _are_repositories(rest) else "plain"
        others = ["prefix", last] if layout in (None, "prefix") else [layout or ""]
        more_names, more, _ = _read_with(others, {} if layout in SITES else rest, self._roster)
        entries = [entry._replace(packed=self._find_packed(entry)) for entry in entries + more]
        taken = {item for entry in entries for item in entry.items}
        ignored = [source / item for item in listing if item not in taken]
        return Download(source, " and ".join(names + more_names) or last, entries, ignored)

    def _find_packed(self, entry: Entry) -> dict[Path, PackedFile]:
        """Return those of an entry's files that were left in their zips."""
        tops = entry.files.values() if self._packed else ()
        paths = (path for top in tops for path in (top, *top.rglob("*")))
        return {path: self._packed[path] for path in paths if path in self._packed}


def _may_stay_packed(name: str, size: int) -> bool:
    """Return whether a file is large, and has no text that tells the senders or the bots apart."""
    return size > _LARGE and not name.lower().endswith((".py", METADATA))


def _name_source(source: Path) -> Path:
    """Return the path that a source stands for, with a name of its own. Raises TourneyError."""
    if not source.exists():
        load_submission(str(source))
    path = whole_bot(source)
    return Path(os.path.abspath(path)) if path.name in ("", "..") else path


def _candidates(listing: Listing) -> Listing:
    """Return the files and folders that somebody may have sent."""
    return {
        item: path
        for item, path in listing.items()
        if not (is_ignored(path.name) or _NO_ENTRY.fullmatch(item))
        and not os.path.exists(path / "pyvenv.cfg")
    }


def _may_hold_bot(item: str) -> bool:
    return _is_code(item) or item.lower().endswith((".rar", ".7z"))


def _is_one(listing: Listing, among_others: bool) -> bool:
    """Return whether a folder is one bot's. `among_others` says that its neighbours were named."""
    signs = {"bot.py", RECIPE, PROJECT, ".git/", ".git"}
    if among_others:
        signs |= {item for item in listing if item.lower().startswith("readme")}
    if among_others or len(listing) > 1:  # alone, these may only wrap a collection
        signs |= {"src/", "bots/"}
    others = _candidates(listing)
    bots = list(filter(defines_bot, others.values()))
    return not signs.isdisjoint(listing) or (
        len(bots) == 1
        and all(
            mentions(read_head(bots[0]), item.rstrip("/"))
            for item, path in others.items()
            if _holds_another(item, path)
        )
    )


def _holds_another(item: str, path: Path) -> bool:
    """Return whether this is an archive, or a folder with a bot, beside a bot's file."""
    if not item.endswith("/"):
        return _may_hold_bot(item) and path.suffix.lower() != ".py"
    try:
        return bool(find_bots(path))
    except (TourneyError, OSError):
        return True  # so that it is refused as an entry of its own


def _are_repositories(listing: Listing) -> bool:
    marks = (path.glob(mark) for path in listing.values() for mark in (".git", "[Rr][Ee][Aa][Dd]*"))
    return all(item.endswith("/") for item in listing) and any(map(any, marks))


# The layouts that no site made, in which a sender is known only by a file's name


def _read_plain(listing: Listing, roster: Roster) -> list[Entry]:
    """Return an entry for each file, folder and archive. A report named like one goes with it."""
    # GitHub Classroom names a repository `ASSIGNMENT-LOGIN`, and a roster may have that login.
    start = re.sub("[^-]*$", "", shared_start([as_word(_stem(item)) for item in listing]))
    entries = []
    for group in group_by(listing, _stem):
        name, code = as_word(_stem(group[0])), list(filter(_is_code, group)) or group[:1]
        members = (Member(name, other_ids=(name.removeprefix(start),)),) if start else ()
        documents = [item for item in group if item not in code]
        for item in code:
            entries.append(Entry(Sender(name, members=members), {item: listing[item]}, [item]))
        entries[-1].items.extend(documents)
    return entries


def _read_repositories(listing: Listing, roster: Roster) -> list[Entry]:
    """Return an entry for each folder."""
    return _read_plain({item: path for item, path in listing.items() if item.endswith("/")}, roster)


def _read_prefixed(listing: Listing, roster: Roster) -> list[Entry]:
    """Read names such as `Card tournament, autumn term_ada_bot.py`, from the sender `ada`."""
    bots = {item for item, path in listing.items() if _is_packed(item) or defines_bot(path)}
    entries = []
    for group in group_by(listing, lambda item: item[:_LONG_PREFIX]):
        start = re.sub(r"[^ _-]*$", "", shared_start(group))
        if len(start) < _LONG_PREFIX or len(bots.intersection(group)) < 2:
            continue
        owners = {item: re.split("_| - ", _stem(item).removeprefix(start))[0] for item in group}
        for own in group_by(group, owners.get):
            if len(own) > 1 and len(bots.intersection(own)) == 1:  # a bot and its helpers
                name = start + owners[own[0]]
                files = {item.removeprefix(name).lstrip("_- "): listing[item] for item in own}
                entries.append(Entry(_shorten(name, start), files, own))
            else:
                entries += [Entry(_shorten(_stem(i), start), {i: listing[i]}, [i]) for i in own]
    return entries


def _shorten(name: str, start: str) -> Sender:
    return Sender(as_word(name if len(as_word(name)) <= MAX_NAME else name.removeprefix(start)))


def _stem(item: str) -> str:
    return item[:-1] if item.endswith("/") else archive_stem(item)


def _is_packed(item: str) -> bool:
    return item.endswith("/") or is_archive(item)


def _is_code(item: str) -> bool:
    """Return whether a name in a listing is that of a Python file, a folder or an archive."""
    return item.lower().endswith(".py") or _is_packed(item)


_READERS = SITES | {
    "repositories": _read_repositories,
    "prefix": _read_prefixed,
    "plain": _read_plain,
}


def _read_with(
    layouts: Iterable[str], listing: Listing, roster: Roster
) -> tuple[list[str], list[Entry], Listing]:
    """Let each layout take what the others leave. Return who took any, the entries and the rest."""
    names, entries = [], []
    for layout in layouts:
        if found := _READERS[layout](listing, roster):
            names.append(layout)
            entries += found
            taken = {item for entry in found for item in entry.items}
            listing = {item: path for item, path in listing.items() if item not in taken}
    return names, entries, listing
