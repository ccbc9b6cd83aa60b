"""Uploads to a live contest, from the moment that they are acknowledged until they are recorded."""

import os
import secrets
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import IO

from msgspec.structs import asdict

from tourney.bots.reading import load_bot
from tourney.contest.candidate import Candidate, check_candidate, record
from tourney.contest.receipts import Receipt, refusing
from tourney.contest.store import Participant, Store, Submission
from tourney.sandbox.host import Host
from tourney.settings import Config
from tourney.settings.workspace import BOTS, DATABASE, STORE, WAITING

_ARRIVING = STORE / "arriving"
_UNCHECKED = BOTS / ".unchecked"


def add_upload(
    store: Store, participant: Participant, files: Mapping[str, IO[bytes]], began: float
) -> Submission | None:
    """Put an upload on the disk, to be checked. Return None if its link was replaced meanwhile."""
    name = next(iter(files)) if len(files) == 1 else "files"
    draft = _ARRIVING / secrets.token_hex(8)
    folder = draft if len(files) == 1 else draft / name
    try:
        folder.mkdir(parents=True)
        for file_name, stream in files.items():
            with (folder / file_name).open("wb") as copy:
                shutil.copyfileobj(stream, copy)
                copy.flush()
                os.fsync(copy.fileno())
        with store.transaction():
            if store.participant(participant.id).link != participant.link:
                return None
            receipt = Receipt(name, None, "accepted", sender=store.as_sender(participant))
            store.save(upload := Submission(receipt, began, began, False, participant.id))
            WAITING.mkdir(exist_ok=True)
            shutil.rmtree(WAITING / str(upload.id), ignore_errors=True)  # of a rolled-back row
            draft.rename(WAITING / str(upload.id))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return upload


def resume_uploads(store: Store) -> list[Submission]:
    """Return the uploads that wait, after deleting what a killed server left of any others."""
    waiting = store.submissions("status = 'pending'")
    wanted = {WAITING / str(upload.id) for upload in waiting}
    for folder in {_ARRIVING, *WAITING.glob("*")} - wanted:
        shutil.rmtree(folder, ignore_errors=True)
    return waiting


def check_upload(host: Host, config: Config, id: int) -> Receipt:
    """Try an upload's bot, and record the outcome. Several processes may do this at once.

    Its cost does not grow with the contest. So it does not look for copies, which would also tell a
    sender of their rivals.
    """
    store = Store(DATABASE)
    if candidate := _read_pending(store, id):
        candidate.read = partial(load_bot, WAITING / str(id) / candidate.receipt.source, "entry")
        with refusing(candidate.receipt):
            candidate.receipt.hash = candidate.read().hash
        if not candidate.is_refused:
            check_candidate(host, candidate, config)
    return _settle(store, id, candidate)


def skip_upload(store: Store, id: int, reason: str) -> None:
    """Refuse an upload without checking it."""
    if candidate := _read_pending(store, id):
        candidate.receipt.refuse(reason)
    _settle(store, id, candidate)


def set_upload_aside(store: Store, id: int) -> Path:
    """Refuse an upload that cannot be checked, and return where it is kept for the organiser."""
    if (WAITING / str(id)).exists():
        shutil.copytree(WAITING / str(id), _UNCHECKED / str(id), dirs_exist_ok=True)
    skip_upload(store, id, "The server could not check it. The organiser has it, so tell them.")
    return _UNCHECKED / str(id)


def _read_pending(store: Store, id: int) -> Candidate | None:
    """Return an upload as a candidate, or None if an earlier try has recorded it."""
    for upload in store.submissions("id = ? AND status = 'pending'", id):
        upload.receipt.account = store.participant(upload.participant).bot
        upload.receipt.files = [upload.receipt.source]
        return Candidate(**asdict(upload))
    return None


def _settle(store: Store, id: int, candidate: Candidate | None) -> Receipt:
    if candidate:
        record(store, candidate)
    with store.transaction():  # which finishes a copy into bots/ that an earlier try could not
        shutil.rmtree(WAITING / str(id), ignore_errors=True)
    return store.submissions("id = ?", id)[0].receipt
