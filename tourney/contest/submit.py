"""`submit`: taking in downloads and files, from reading them to recording each entry."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from tourney.arena.pool import Pool, usable_cores
from tourney.bots.entrant import name_key
from tourney.bots.paths import display_path, join_some
from tourney.contest.candidate import Candidate, check_candidate, is_recorded, record
from tourney.contest.deadlines import read_deadlines
from tourney.contest.downloads import DownloadReader, is_in_bots
from tourney.contest.enrolment import Enrolment, ask_about_teams, format_answer
from tourney.contest.entries import Entry, group_by, load_entry
from tourney.contest.files import find_in_bots
from tourney.contest.identity import search_participant
from tourney.contest.opening import open_store, read_store
from tourney.contest.receipts import (
    GROUP,
    SINGLE,
    Receipt,
    Sender,
    SourceSummary,
    SubmitReport,
    refusing,
)
from tourney.contest.roster import read_roster
from tourney.contest.similarity import remark_on_copies
from tourney.contest.status import take_attendance
from tourney.contest.store import Participant, Store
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


def submit(host: Host, config: Config, request: Request) -> SubmitReport:
    """Check every entry in the sources, record it, and put the versions that count into `bots/`."""
    host.check_runs_strangers("Entries are other people's code")
    roster, deadlines = read_roster(config.terms.roster), read_deadlines(config.terms)
    with TemporaryFolder() as scratch:
        batch = _Entries(DownloadReader(scratch, request.layout, roster), request)
        store = read_store().copy() if request.dry_run else open_store()
        # Another `submit` waits for this lock. A live contest's uploads do not.
        with nullcontext() if request.dry_run else FileLock(STORE / "submit.lock"):
            with store.transaction():
                store.set_deadlines(deadlines)
                enrolment = Enrolment(store, roster, config.terms.real_names, request.teams)
                candidates = batch.identify(store, enrolment)
            _check_all(host, config, store, candidates)
            drafts = {enrolment.people[n] for n, row in roster.rows.items() if row.is_draft}
            drafting = {store.find_by_person(person).id for person in drafts}
            for candidate in candidates:
                if candidate.participant in drafting:
                    candidate.remarks.append(_DRAFT)
                if candidate.participant:
                    record(store, candidate)
    present = {candidate.receipt.account for candidate in candidates}
    absent = [
        {"bot": one.bot, "sender": one.name}
        for one in (() if batch.is_one_file or request.only else store.participants("counting"))
        if one.bot not in present and one.is_playing
    ]
    attendance = take_attendance(store, roster, enrolment.people) if roster else None
    return SubmitReport([one.receipt for one in candidates], batch.downloads, absent, attendance)


def _check_all(host: Host, config: Config, store: Store, candidates: list[Candidate]) -> None:
    """Try each bot that does not play already, and look for copies among those that pass."""
    due = [one for one in candidates if not one.is_refused]
    new = [one for one in due if not one.is_playing()]
    with Pool(host, min(config.machine.jobs or usable_cores(), len(due) or 1)) as pool:
        with progress("Checking", len(new), "entries") as advance:
            advance(0)
            receipts = pool.map(check_candidate, [(candidate, config) for candidate in new])
            for candidate, receipt in zip(new, receipts, strict=True):
                candidate.receipt = receipt
                advance(1)
        if accepted := [one for one in due if not one.is_refused]:
            remark_on_copies(pool, config, store, accepted)


class _Entries:
    """The entries of one `submit`. Making it reads them all."""

    def __init__(self, reader: DownloadReader, request: Request) -> None:
        self._request, self._began = request, time.time()
        self.downloads: list[SourceSummary] = []
        self._candidates: list[Candidate] = []
        self._others: list[Sender] = []  # whom --only leaves out, and who may share a name
        with progress("Reading", unit="entries") as advance:
            for source, layout, entries, ignored in reader.read(request.sources):
                count, names = len({one.sender for one in entries}), map(display_path, ignored)
                self.downloads.append(
                    SourceSummary(display_path(source), layout, count, list(names))
                )
                for entry in entries:
                    self._read(entry, display_path(source / display_path(Path(entry.items[0]))))
                    advance(1)
        senders = len({candidate.receipt.sender for candidate in self._candidates})
        if not senders and request.only is not None:
            raise TourneyError(f"No sender here has the id or name {request.only!r}.")
        if not senders:
            files = join_some(path for taken in self.downloads for path in taken.ignored)
            raise TourneyError(f"There is no entry here.{files and f' It has only {files}.'}")
        if request.name and senders > 1:
            raise TourneyError(
                f"--name names one entry, and there are {senders:,} entries here."
                " Choose one with --only or, if they are parts of one bot, give --layout single."
            )
        self.is_one_file = len(self._candidates) == 1 and self.downloads[-1].layout == SINGLE

    def _read(self, entry: Entry, source: str) -> None:
        """Add an entry, unless `--only` leaves it out, and find its bot's hash."""
        sender, items = entry.sender, [display_path(Path(item)) for item in entry.items]
        names = None, source, sender.id, sender.name, *(one.id for one in sender.people)
        if self._request.only not in names:
            self._others.append(sender)
            return
        receipt = Receipt(source, None, "accepted", sender=sender, files=items)
        receipt.attempt, receipt.warnings = entry.attempt, [entry.warning] if entry.warning else []
        read = partial(load_entry, entry)
        self._candidates.append(
            Candidate(receipt, self._began, entry.sent, entry.is_marked_late, read=read)
        )
        with refusing(receipt):
            receipt.hash = (bot := read()).hash
            if not sender.site and bot.name != sender.name and not is_in_bots(Path(source)):
                receipt.sender = Sender(bot.name)

    def identify(self, store: Store, enrolment: Enrolment) -> list[Candidate]:
        """Give each entry its participant, and return those that are not passed over."""
        request, taken = self._request, []
        senders = [*(candidate.receipt.sender for candidate in self._candidates), *self._others]
        self._forget_refused_files(store)
        is_first = not (request.name or store.participants("counting"))
        enrolment.match_senders(senders, check_fit=is_first)
        for own in group_by(self._candidates, lambda one: one.receipt.sender):
            with refusing(*(one.receipt for one in own)):
                self._enrol(store, enrolment, own)
        for own in group_by(self._candidates, lambda one: one.receipt.account or one):
            owner = own[0].participant
            taken += _select_attempts(store, store.participant(owner), own) if owner else own
        for one in taken:
            if reason := self._explain_obstacle(store, one):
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

    def _enrol(self, store: Store, enrolment: Enrolment, own: list[Candidate]) -> None:
        """Give one sender's entries their participant. Raises TourneyError."""
        request, sender = self._request, own[0].receipt.sender
        in_place = is_in_bots(Path(own[0].receipt.source))
        if name := request.name or (sender.name if in_place else None):
            if request.replace and not (search_participant(store, name) or find_in_bots(name)):
                own[0].remarks.append(f"Nobody was named {name}, so this one replaces nothing.")
            # The name of a file that came by mail says nothing of whose the next such file is.
            participant = enrolment.answer(sender, name, remember=bool(sender.site or request.only))
        else:
            participant = enrolment.enrol(sender)
        enrolment.close_question(sender)
        for one in own:
            one.participant, one.is_chosen = participant.id, bool(name)
            one.sent_by, one.receipt.account = enrolment.find_person(sender), participant.bot
            one.receipt.merged = enrolment.merged[participant.id]

    def _explain_obstacle(self, store: Store, candidate: Candidate) -> str:
        """Return why an entry must not take the place of its sender's bot, or nothing if it may."""
        old = candidate.participant and find_in_bots(candidate.receipt.account)
        if not old or candidate.is_in_bots():
            return ""
        participant, path = store.participant(candidate.participant), display_path(old)
        may_be_old = self._request.name or self.is_one_file
        if not may_be_old and _is_older(store, participant, candidate):
            answer = format_answer(candidate.receipt.sender, participant.bot)
            remedy = f" To go back to it, submit again with {answer}." if candidate.hash else ""
            return f"It is older than {path}, which still plays.{remedy}"
        if self._request.replace or candidate.is_refused or is_recorded(store, candidate):
            return ""
        if participant.kind:
            return "It is a new version of this sender's bot. Give --replace to file it."
        return f"{path} is another bot of that name. Give --replace, or another --name."


def _select_attempts(
    store: Store, participant: Participant, own: list[Candidate]
) -> list[Candidate]:
    """Return the last entry, and each that a late one follows, which may count in its place.

    Where nothing says which of different bots is the newest, they are all refused.
    """
    own = sorted(own, key=lambda one: one.receipt.attempt or 0)
    by_member = {one.sent_by: one.hash for one in store.versions(participant) if one.sent_by}
    by_member |= {one.sent_by: one.hash for one in own if one.hash and one.sent_by}
    if participant.kind == GROUP and len({*by_member.values()}) > 1 and not store.setting("teams"):
        raise ask_about_teams(participant.name)
    attempts, sites = [one.receipt.attempt for one in own], {one.receipt.sender.site for one in own}
    if all(attempts) and attempts.count(attempts[-1]) == len(sites) == 1:
        kept = [
            one
            for one, following in pairwise(own)
            if store.lateness_level(participant, following)
            and not _is_older(store, participant, one)
        ] + own[-1:]
    elif len({one.hash for one in own if one.hash}) > 1:
        for candidate in own:
            answer = format_answer(candidate.receipt.source, participant.bot)
            candidate.receipt.refuse(
                f"Another entry here is from {participant.name} too, and nothing says which is"
                f" newer. For this one, submit again with {answer}."
            )
        return own
    else:
        kept = [next((one for one in own if one.hash), own[0])]
    kept[-1].receipt.passed_over = [one.receipt.files[0] for one in own if one not in kept]
    return kept


def _is_older(store: Store, participant: Participant, candidate: Candidate) -> bool:
    """Return whether it came before the version that counts, by the site's numbers or its hash."""
    new, history = candidate.receipt, store.history(participant)
    counting = next((line for line in history if line.id == participant.counting), None)
    lateness_level = store.lateness_level(participant, candidate)
    if not counting or store.lateness_level(participant, counting) > lateness_level:
        return False
    same = (line.receipt for line in history if line.hash == counting.hash)
    attempts = [old.attempt for old in same if old.attempt and old.sender.site == new.sender.site]
    if new.attempt and attempts:
        return new.attempt < max(attempts)
    return any(
        line.hash == new.hash and (line.hash or line.receipt.files == new.files)
        for line in history
        if line.id < counting.id and line.hash != counting.hash
    )
