"""Splitting what the organiser gives into entries, and finding the bot in each.

A folder or an archive is a collection if a course site named its files, or if it holds several
things that may be bots and has no sign of being one bot. Anything else is one sender's entry.
"""

import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tourney.bots.archives import PackedFile, Quota, archive_stem, is_archive, unpack
from tourney.bots.discovery import load_submission
from tourney.bots.entrant import PROJECT, Entrant, FilesOnDisk, as_word
from tourney.bots.layout import defines_bot, find_bots, read_head, whole_bot
from tourney.bots.paths import IS_A_LINK, can_be_written, is_ignored
from tourney.bots.reading import locate_bot
from tourney.bots.recipe import RECIPE
from tourney.contest.receipts import Sender
from tourney.contest.roster import Roster
from tourney.contest.sites import READERS, SITES, read_with
from tourney.contest.sites.entries import Entry, Listing, list_folder, mentions
from tourney.contest.sites.gradescope import METADATA
from tourney.contest.sites.plain import is_code
from tourney.errors import RunnerFailure, TourneyError, is_disk_full, unknown
from tourney.files import TemporaryFolder
from tourney.settings.workspace import BOTS

SINGLE = "single"
_MAX_WRAPPERS = 6
_LARGE = 100_000  # bytes
# What lies beside the entries, or beside the bot in an author's working folder.
_NO_ENTRY = re.compile(
    r"(logs|tests?|docs?|data|images|build|dist|node_modules)/|test_.*\.py|conftest\.py"
    r"|(readme|licen[cs]e|requirements)(\.\w+)?|index\.html?"
    r"|.*\.(csv|tsv|xlsx?|md|toml|jsonl?|ya?ml|lock|log)",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"(?i)(archive|bots?|code|downloads?|entry|entries|files?|inbox|src|submissions?|)[-\d]*"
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
        if layout and layout not in (*READERS, SINGLE):
            raise unknown("layout", layout, (*READERS, SINGLE))
        self._layout, self._roster = layout, roster
        self._folders = (scratch / str(number) for number in count())
        self.packed: dict[Path, PackedFile] = {}
        """The large files, which are empty in `scratch` and still lie in their zips."""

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
        layout, source, quota = self._layout, path, Quota()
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

    def _list(self, path: Path, quota: Quota) -> Listing | None:
        """Return what a folder or an archive holds, or None for anything else."""
        try:
            if is_archive(path.name) and path.suffix != ".whl" and path.is_file():
                if packed := self.packed.pop(path, None):
                    packed.extract(path)
                self.packed |= unpack(path, path := next(self._folders), quota, _may_stay_packed)
            return list_folder(path) if path.is_dir() else None
        except RunnerFailure:
            raise
        except (TourneyError, PermissionError):
            return None  # as an entry, it is refused with the reason

    def _is_from_site(self, listing: Listing) -> bool:
        """Return whether a site named these files. A bot's `weights_10_200_x.npy` is not enough."""
        if self._layout in SITES:
            return bool(SITES[self._layout](listing, self._roster))
        _, entries, rest = read_with(SITES, listing, Roster())
        sent = sum(
            entry.sender.site != "canvas" or not entry.files or any(map(is_code, entry.files))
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
        names, entries, rest = read_with(sites, shown, self._roster)
        if layout in SITES and not entries:
            raise TourneyError(f"Nothing in {source} is named as the layout {layout} names it.")
        rest = rest if is_named else _candidates(rest)
        last = "repositories" if not layout and _are_repositories(rest) else "plain"
        others = ["prefix", last] if layout in (None, "prefix") else [layout or ""]
        more_names, more, _ = read_with(others, {} if layout in SITES else rest, self._roster)
        taken = {item for entry in entries + more for item in entry.items}
        ignored = [source / item for item in listing if item not in taken]
        return Download(source, " and ".join(names + more_names) or last, entries + more, ignored)


def _may_stay_packed(name: str, size: int) -> bool:
    """Return whether a file is large, and has no text that tells the senders or the bots apart."""
    return size > _LARGE and not name.lower().endswith((".py", METADATA))


def load_entry(entry: Entry, packed: Mapping[Path, PackedFile]) -> Entrant:
    """Return an entry's bot, under the name that its files give it. Raises TourneyError."""
    if not entry.files:
        raise TourneyError("No file was sent, at most some text or a link. Upload the bot.")
    (item, path), *others = entry.files.items()
    if not os.path.lexists(path):
        return load_submission(str(path))
    is_whole = item in ("", path.name, f"{path.name}/") and item not in ("bot.py", RECIPE)
    is_wheel = item.endswith(".whl")  # whose file is named after its version
    with TemporaryFolder() as folder:
        if others or path.is_symlink() or not is_whole:
            path = _gather(entry.files, packed, folder)
        elif any(file.is_relative_to(path) for file in packed):
            path = _gather({path.name: path}, packed, folder) / path.name
        bot, location = locate_bot(path, None if is_wheel else "entry")
        files = FilesOnDisk(bot.files)  # a copy that outlasts the folder
    # The outer name tells senders apart, unless it is as bare as `Archive`.
    inner = (as_word(archive_stem(part)) for part in location.split("/"))
    titles = [bot.name] if is_wheel else [entry.sender.name, *inner]
    telling = (title for title in titles if not _SAYS_NOTHING.fullmatch(title))
    return replace(bot, name=next(telling, entry.sender.name), files=files)


def _gather(files: Listing, packed: Mapping[Path, PackedFile], folder: Path) -> Path:
    """Copy a sender's files into `folder` under the names that the sender gave, and return it."""

    def copy(source: str | Path, target: str | Path) -> None:
        if Path(source) in packed:
            packed[Path(source)].extract(Path(target))
        else:
            shutil.copyfile(source, target)

    for name, path in files.items():
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            raise TourneyError(f"{name} {IS_A_LINK}")
        if name.rstrip("/") in (".", "..") or not can_be_written(name):
            raise TourneyError(f"A bot cannot have a file named {name}.")
        try:
            if path.is_dir():
                shutil.copytree(path, folder / name, True, copy_function=copy, dirs_exist_ok=True)
            elif not (folder / name).is_symlink():
                copy(path, folder / name)
        except OSError as error:
            if is_disk_full(error):
                raise
            raise TourneyError(f"{name} cannot be read: {error.strerror or error}.") from None
    return folder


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
    return is_code(item) or item.lower().endswith((".rar", ".7z"))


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
