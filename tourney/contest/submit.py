"""`submit`: taking in downloads and files, from reading them to recording each entry."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock

from tourney.arena.pool import Pool, usable_cores
from tourney.bots.entrant import name_key
from tourney.bots.paths import display_path, join_some
from tourney.contest.attempts import explain_obstacle, select_attempts
from tourney.contest.deadlines import read_deadlines
from tourney.contest.downloads import SINGLE, Download, DownloadReader, is_in_bots, load_entry
from tourney.contest.enrolment import Enrolment, Matches
from tourney.contest.files import find_in_bots
from tourney.contest.identity import search_participant
from tourney.contest.intake import Candidate, record, vet
from tourney.contest.opening import open_store, read_store
from tourney.contest.receipts import Receipt, Sender, refusing
from tourney.contest.roster import read_roster
from tourney.contest.similarity import remark_on_copies
from tourney.contest.sites.entries import Entry, group_by
from tourney.contest.status import Attendance, take_attendance
from tourney.contest.store import Store, to_json
from tourney.errors import TourneyError
from tourney.files import TemporaryFolder
from tourney.progress import progress
from tourney.sandbox.host import Host
from tourney.settings import Config
from tourney.settings.workspace import STORE

_DRAFT = "In Moodle it is a draft, and was never handed in."


class Request(NamedTuple):
    """What the organiser asks `submit` to do."""

    sources: Sequence[Path]
    name: str | None = None
    layout: str | None = None
    only: str | None = None
    replace: bool = False
    dry_run: bool = False
    teams: bool | None = None
    """The answer to whether the roster's groups are teams."""


class Taken(msgspec.Struct):
    """How one source was split into entries."""

    source: str
    layout: str
    entries: int
    ignored: list[str]


class Intake(msgspec.Struct):
    """All that `submit` reports."""

    entries: list[Receipt]
    downloads: list[Taken]
    nothing_new: list[dict[str, str]] = []
    """Each `bot` that still plays, although its `sender` has no entry in these downloads."""
    attendance: Attendance | None = None
    """If there is a roster."""


def submit(host: Host, config: Config, request: Request) -> Intake:
    """Check every entry in the sources, record it, and put the versions that count into `bots/`."""
    host.check_runs_strangers("Entries are other people's code")
    roster, deadlines = read_roster(config.terms.roster), read_deadlines(config.terms)
    with TemporaryFolder() as scratch:
        batch = _Batch(DownloadReader(scratch, request.layout, roster), request)
        store = read_store().copy() if request.dry_run else open_store()
        # Another `submit` waits for this lock. A live contest's uploads do not.
        with nullcontext() if request.dry_run else FileLock(STORE / "submit.lock"):
            with store.transaction():
                store.set_deadlines(deadlines)
                if request.teams is not None:
                    store.remember("teams", request.teams)
                enrolment = Enrolment(store, roster, config.terms.real_names)
                candidates = batch.identify(store, enrolment)
            _check_all(host, config, store, candidates)
            drafts = {enrolment.people[n] for n, row in roster.rows.items() if row.is_draft}
            for candidate in candidates:
                if candidate.participant:
                    if drafts.intersection(store.members(store.participant(candidate.participant))):
                        candidate.remarks.append(_DRAFT)
                    record(store, candidate)
    present = {candidate.receipt.account for candidate in candidates}
    absent = [
        {"bot": one.bot, "sender": one.name}
        for one in (() if batch.is_one_file or request.only else store.participants("counting"))
        if one.bot not in present and one.is_playing
    ]
    attendance = take_attendance(store, roster, enrolment.people) if roster else None
    return Intake([one.receipt for one in candidates], batch.downloads, absent, attendance)


def _check_all(host: Host, config: Config, store: Store, candidates: list[Candidate]) -> None:
    """Try each bot that does not play already, and look for copies among those that pass."""
    due = [one for one in candidates if not one.is_refused]
    new = [one for one in due if not one.is_playing()]
    with Pool(host, min(config.machine.jobs or usable_cores(), len(due) or 1)) as pool:
        with progress("Checking", len(new), "entries") as advance:
            advance(0)
            receipts = pool.map(vet, [(candidate, config) for candidate in new])
            for candidate, receipt in zip(new, receipts, strict=True):
                candidate.receipt = receipt
                advance(1)
        if accepted := [one for one in due if not one.is_refused]:
            remark_on_copies(pool, config, store, accepted)


class _Batch:
    """The entries of one `submit`. Making it reads them all."""

    def __init__(self, reader: DownloadReader, request: Request) -> None:
        self._reader, self._request, self._began = reader, request, time.time()
        self.downloads: list[Taken] = []
        self._candidates: list[Candidate] = []
        self._others: list[Sender] = []  # whom --only leaves out, and who may be namesakes
        with progress("Reading", unit="entries") as advance:
            for download in reader.read(request.sources):
                source, ignored = display_path(download.source), map(display_path, download.ignored)
                count = len({entry.sender for entry in download.entries})
                self.downloads.append(Taken(source, download.layout, count, list(ignored)))
                for entry in download.entries:
                    self._read(download, entry)
                    advance(1)
        senders = len({candidate.receipt.sender for candidate in self._candidates})
        if not senders and request.only is not None:
            raise TourneyError(f"No sender here has the id or name {request.only!r}.")
        if not senders:
            names = join_some(path for taken in self.downloads for path in taken.ignored)
            raise TourneyError(f"There is no entry here.{names and f' It has only {names}.'}")
        if request.name and senders > 1:
            raise TourneyError(
                f"--name names one entry, and there are {senders:,} entries here."
                " Choose one with --only or, if they are parts of one bot, give --layout single."
            )
        self.is_one_file = len(self._candidates) == 1 and self.downloads[-1].layout == SINGLE

    def _read(self, download: Download, entry: Entry) -> None:
        """Add an entry, unless `--only` leaves it out, and find its bot's hash."""
        sender, items = entry.sender, [display_path(Path(item)) for item in entry.items]
        source = display_path(download.source / items[0])
        names = None, source, sender.id, sender.name, *(one.id for one in sender.people)
        if self._request.only not in names:
            self._others.append(sender)
            return
        receipt = Receipt(source, None, "accepted", sender=sender, files=items)
        receipt.attempt, receipt.warnings = entry.attempt, [entry.warning] if entry.warning else []
        candidate = Candidate(receipt, self._began, entry.sent, entry.is_marked_late)
        self._candidates.append(candidate)
        candidate.read = partial(load_entry, entry, self._reader.packed)
        with refusing(receipt):
            receipt.hash = (bot := candidate.read()).hash
            if not sender.site and bot.name != sender.name and not is_in_bots(Path(source)):
                receipt.sender = Sender(bot.name)

    def identify(self, store: Store, enrolment: Enrolment) -> list[Candidate]:
        """Give each entry its participant, and return those that are not passed over."""
        request, taken = self._request, []
        senders = [*(candidate.receipt.sender for candidate in self._candidates), *self._others]
        self._forget_refused_files(store)
        is_first = not (request.name or store.participants("counting"))
        matches = enrolment.match_senders(senders, check_fit=is_first)
        for own in group_by(self._candidates, lambda one: one.receipt.sender):
            with refusing(*(one.receipt for one in own)):
                self._enrol(store, enrolment, own, matches[own[0].receipt.sender])
        for own in group_by(self._candidates, lambda one: one.receipt.account or one):
            owner = own[0].participant
            taken += select_attempts(store, store.participant(owner), own) if owner else own
        for one in taken:
            may_be_old = bool(request.name) or self.is_one_file
            if reason := explain_obstacle(store, one, request.replace, may_be_old):
                one.receipt.status, one.receipt.reason, one.participant = "refused", reason, 0
        return taken

    def _forget_refused_files(self, store: Store) -> None:
        """Forget a file that was refused, if it is back as a download or under another name."""
        receipts = [candidate.receipt for candidate in self._candidates]
        names = {self._request.name or receipt.sender.name for receipt in receipts}
        sources = {one.source for one in receipts} | {one.source for one in self.downloads}
        sources |= set(map(name_key, names))
        for one in store.participants("kind = '' AND counting IS NULL AND NOT is_withdrawn"):
            known = {name_key(one.bot), *(line.receipt.source for line in store.history(one))}
            if one.bot not in names and known & sources and not store.versions(one):
                store.delete(one)

    def _enrol(
        self, store: Store, enrolment: Enrolment, own: list[Candidate], matches: Matches
    ) -> None:
        """Give one sender's entries their participant. Raises TourneyError."""
        request, sender = self._request, own[0].receipt.sender
        in_place = is_in_bots(Path(own[0].receipt.source))
        if name := request.name or (sender.name if in_place else None):
            if request.replace and not (search_participant(store, name) or find_in_bots(name)):
                own[0].remarks.append(f"Nobody was named {name}, so this one replaces nothing.")
            # The name of a file that came by mail says nothing of whose the next such file is.
            participant = enrolment.answer(
                sender, matches if sender.site or request.only else {}, name
            )
        else:
            participant = enrolment.enrol(sender, matches)
        store.query("DELETE FROM question WHERE sender = ?", to_json(sender))
        people = [match.person for match in matches.values()]
        sent_by = people[0] if len(people) == 1 and not enrolment.find_team(sender) else None
        for one in own:
            one.participant, one.sent_by, one.is_chosen = participant.id, sent_by, bool(name)
            one.receipt.account = participant.bot
            one.receipt.merged = enrolment.merged[participant.id]
