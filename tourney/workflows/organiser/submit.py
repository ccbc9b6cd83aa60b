"""Checking entries and filing them under `bots/`."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from tourney.arena.pool import Pool, usable_cores
from tourney.course.downloads import read_downloads
from tourney.course.drafts import Draft, draft_of, read_draft
from tourney.course.filing import file_bot, locked, place_for
from tourney.course.ledger import Account, Receipt, append_receipt
from tourney.course.naming import Names, filed_paths, hash_at
from tourney.entrants.discovery import FoundBot, find_all
from tourney.entrants.entrant import check_name
from tourney.entrants.paths import as_unicode, shown, some_of
from tourney.errors import TourneyError
from tourney.hosting.host import Host
from tourney.ratings.progress import Bars
from tourney.settings import Config
from tourney.text import listed
from tourney.workflows.organiser.similarity import find_copies
from tourney.workflows.organiser.vetting import vet


class Request(NamedTuple):
    sources: Sequence[Path]
    name: str | None = None
    layout: str | None = None
    only: str | None = None
    replace: bool = False
    dry_run: bool = False


class Taken(msgspec.Struct):
    """How one source was split into entries."""

    source: str
    layout: str
    entries: int
    ignored: list[str]


class Intake(msgspec.Struct):
    entries: list[Receipt]
    downloads: list[Taken]


def submit(
    host: Host, config: Config, request: Request, bars: Bars, waiting: Callable[[], None]
) -> Intake:
    """`waiting` is called if another submit must finish first."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tourney-")))
        drafts, downloads = _read(request, folder, bars)
        if not request.dry_run:
            stack.enter_context(locked(waiting))
        names = Names(drafts)
        names.settle(request.name)
        for draft in drafts:
            _compare_with_filed(draft, request.replace)
            if request.name and request.replace and not _old_version(draft):
                draft.warnings.append(_nothing_to_replace(request.name))
        jobs = min(config.machine.jobs or usable_cores(), len(drafts))
        with Pool(host, config.machine.isolation, jobs) as pool:
            _vet_all(pool, drafts, config, bars)
            _remark_on_copies(pool, drafts, config, bars)
        _finish(drafts, names, request.dry_run)
    return Intake([draft.receipt for draft in drafts], downloads)


def _read(request: Request, folder: Path, bars: Bars) -> tuple[list[Draft], list[Taken]]:
    if request.name is not None:
        check_name(request.name)
    drafts: list[Draft] = []
    downloads = []
    with bars(None, "Reading", "entries") as advance:
        for download in read_downloads(request.sources, request.layout):
            source, *ignored = map(as_unicode, [download.source, *download.ignored])
            downloads.append(Taken(source, download.layout, len(download.entries), ignored))
            for entry in download.entries:
                if request.only in (None, entry.sender.id, entry.sender.name):
                    drafts.append(draft_of(download, entry, folder / str(len(drafts))))
                    advance(1)
    if not drafts and request.only is not None:
        raise TourneyError(f"No sender here has the id or name {request.only!r}.")
    if not drafts:
        ignored = [path for download in downloads for path in download.ignored]
        raise TourneyError(
            f"There is no entry here.{f' It has only {some_of(ignored)}.' * bool(ignored)}"
        )
    if request.name and len(drafts) > 1:
        raise TourneyError(
            f"--name names one entry, and there are {len(drafts):,} entries here."
            " Choose one with --only or, if they are parts of one bot, give --layout single."
        )
    return drafts, downloads


def _old_version(draft: Draft) -> Path | None:
    return next(iter(filed_paths(draft.receipt.account)), None)


def _compare_with_filed(draft: Draft, replace: bool) -> None:
    receipt, old = draft.receipt, _old_version(draft)
    if draft.is_refused or old is None:
        return
    if hash_at(old) == receipt.hash:
        receipt.status, receipt.path = "unchanged", shown(old)
    elif not replace and receipt.sender.site:
        draft.refuse("It is a new version of this sender's bot. Give --replace to file it.")
    elif not replace:
        draft.refuse(
            f"{shown(old)} is a different bot of that name. Give --replace, or another --name."
        )


def _nothing_to_replace(name: str) -> str:
    """A mistyped name would leave its sender's old bot playing."""
    close = get_close_matches(name, [bot.name for bot in find_all() if not bot.is_house])
    hint = f" Did you mean {listed(close, 'or')}?" if close else ""
    return f"No bot named {name} was filed, so this one replaces nothing.{hint}"


def _as_found(draft: Draft) -> FoundBot:
    assert draft.folder
    name, source = draft.receipt.account, draft.receipt.source
    return FoundBot(name, source, partial(read_draft, name, source, draft.folder))


def _vet_all(pool: Pool, drafts: list[Draft], config: Config, bars: Bars) -> None:
    due = [
        draft
        for draft in drafts
        if draft.receipt.status == "accepted" or (draft.is_in_place and not draft.is_refused)
    ]
    with bars(len(due), "Checking", "entries") as advance:
        advance(0)
        verdicts = pool.map(vet, [(_as_found(draft), config) for draft in due])
        for draft, verdict in zip(due, verdicts, strict=True):
            advance(1)
            draft.warnings += verdict.warnings
            if verdict.refusal:
                left_out = f" Build folders and .gitignore leave out {some_of(draft.skipped)}."
                draft.refuse(verdict.refusal + (left_out if draft.skipped else ""))


def _remark_on_copies(pool: Pool, drafts: list[Draft], config: Config, bars: Bars) -> None:
    playing = [draft for draft in drafts if not draft.is_refused]
    entries = {draft.receipt.account: _as_found(draft) for draft in playing}
    others = {bot.name: bot for bot in find_all() if not bot.shadowed and bot.name not in entries}
    with bars(None, "Comparing", "trials") as advance:
        likeness = find_copies(pool, entries, others, config, advance)
    for draft in playing:
        draft.receipt.same_as, unsure = likeness[draft.receipt.account]
        if unsure:
            draft.warnings.append(
                f"It was too slow to tell whether it plays as {listed(unsure, 'or')} does."
            )


def _finish(drafts: list[Draft], names: Names, dry_run: bool) -> None:
    """File each bot, and then write its line, so that the ledger never claims too much."""
    filed: dict[str, Receipt] = {}
    for draft in drafts:
        receipt, old, earlier = draft.receipt, _old_version(draft), names.earlier(draft)
        receipt.bot = receipt.account if draft.folder else None
        if draft.is_refused:
            receipt.path = None
            if old and not draft.is_in_place and shown(old) not in receipt.reason:
                receipt.reason += f" The earlier version, {shown(old)}, still plays."
        elif twin := filed.get(receipt.account):
            receipt.status, receipt.path = "unchanged", twin.path
            continue
        else:
            receipt.reason = as_unicode(" ".join(draft.warnings))
            filed[receipt.account] = receipt
            if receipt.status == "accepted":
                _file(draft, old, dry_run)
        if not dry_run and _is_news(receipt, earlier):
            receipt.time = datetime.now(UTC).isoformat(timespec="seconds")
            append_receipt(receipt)


def _file(draft: Draft, old: Path | None, dry_run: bool) -> None:
    assert draft.folder
    place = place_for(draft.receipt.account, draft.folder)
    draft.receipt.path = shown(place)
    if not dry_run and (kept := file_bot(draft.folder, place, old)):
        draft.receipt.replaced = shown(kept)


def _is_news(receipt: Receipt, earlier: Account | None) -> bool:
    """The same download, given again, adds nothing to the ledger."""

    def gist(line: Receipt) -> tuple[object, ...]:
        return line.sender, line.late, line.hash, line.status == "refused" and line.reason

    return receipt.status == "accepted" or not earlier or gist(earlier.latest) != gist(receipt)
