"""`bots/submissions.jsonl`: a line for each entry that was taken in or refused."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from tourney.course.clutter import folders_of
from tourney.course.senders import Sender
from tourney.course.sites import canvas, moodle
from tourney.entrants.entrant import check_name, key_of
from tourney.errors import TourneyError
from tourney.files import write_whole
from tourney.settings.workspace import LEDGER
from tourney.text import decode

_NOT_SPACE = re.compile(r"\S")


class Receipt(msgspec.Struct):
    """What became of one entry."""

    source: str
    bot: str | None
    status: Literal["accepted", "unchanged", "refused"]
    reason: str = ""
    """Why it was refused or, if it was accepted, a warning."""
    hash: str | None = None
    path: str | None = None
    replaced: str | None = None
    """Where the old version is kept."""
    time: str | None = None
    sender: Sender = Sender("")
    account: str = ""
    """The name that is kept for this sender's bot, whether or not there is one yet."""
    late: bool | None = None
    """None where the download does not say."""
    files: list[str] = []
    """The files and folders of the download that are this sender's."""
    same_as: list[str] = []


class Account(NamedTuple):
    """Where one sender stands, after all that they have sent."""

    latest: Receipt
    filed: Receipt | None
    """The entry that plays. It is an earlier one if the latest was refused."""

    @property
    def name(self) -> str:
        return self.latest.account

    @property
    def sender(self) -> Sender:
        return (self.filed or self.latest).sender

    @property
    def bot(self) -> str | None:
        return self.filed.bot if self.filed else None

    @property
    def status(self) -> str:
        return "accepted" if self.filed else "refused"

    @property
    def late(self) -> bool | None:
        return (self.filed or self.latest).late

    @property
    def reason(self) -> str:
        """Why the latest entry was refused, if it was."""
        if self.latest.status != "refused":
            return ""
        newer = f"A newer entry{', which was late,' * bool(self.latest.late)} was refused. "
        return newer * bool(self.filed) + self.latest.reason


def account_by_hand(name: str) -> Account:
    """For a bot that the ledger does not know."""
    receipt = Receipt("", name, "accepted", sender=Sender(name), account=name)
    return Account(receipt, receipt)


class Ledger:
    """Where each sender stands. It is read again only when somebody else has changed the file."""

    def __init__(self, path: Path = LEDGER) -> None:
        self._path = path
        self._stamp: tuple[int, ...] = ()
        self._forget()
        self.refresh()

    def __iter__(self) -> Iterator[Account]:
        return iter(self._accounts.values())

    def named(self, name: str) -> Account | None:
        return self._accounts.get(key_of(name))

    def of_sender(self, sender: Sender) -> list[Account]:
        accounts = map(self._accounts.get, self._by_sender.get(sender.key, ()))
        return [account for account in accounts if account and account.sender.is_same(sender)]

    def refresh(self) -> bool:
        """Whether anybody else has written to the file. Raises TourneyError if it is damaged."""
        stamp = self._stamp_now()
        if stamp == self._stamp:
            return False
        self._forget()
        data = self._path.read_bytes() if stamp else b""
        try:
            text = decode(data)
        except UnicodeError:
            raise TourneyError(f"Cannot read the text of {self._path}. Save it as UTF-8.") from None
        for receipt in _receipts(text, self._path):
            self.add(receipt)
        self._stamp = stamp
        self._can_append = not data or (data == text.encode() and data.endswith(b"\n"))
        return True

    def append(self, receipt: Receipt) -> None:
        """Write its line. The caller holds the lock on `bots/`."""
        self.refresh()
        if not self._can_append:  # an editor has saved it in its own way
            write_whole(self._path, decode(self._path.read_bytes()).rstrip().encode() + b"\n")
            self._can_append = True
        with self._path.open("ab") as file:
            file.write(msgspec.json.encode(receipt) + b"\n")
        self._stamp = self._stamp_now()
        self.add(receipt)

    def add(self, receipt: Receipt) -> None:
        """Go on as if its line had been written."""
        key = key_of(receipt.account)
        for account in self._superseded_by(receipt):
            if key_of(account.name) != key:
                self._accounts.pop(key_of(account.name), None)
        earlier = self._accounts.get(key)
        kept = earlier.filed if earlier else None
        self._accounts[key] = Account(receipt, kept if receipt.status == "refused" else receipt)
        self._by_sender[receipt.sender.key][key] = None
        if receipt.status == "refused":
            self._by_refused_source[receipt.source].add(key)

    def _superseded_by(self, receipt: Receipt) -> list[Account]:
        """The accounts whose entry, or whose sender, is now filed under another name."""
        is_filed = receipt.status != "refused"
        # A download that was cut short is refused as one entry, until it is read as a download.
        sources = [folder[:-1] for folder in folders_of(receipt.source)]
        if is_filed:
            sources.append(receipt.source)
        return (self.of_sender(receipt.sender) if is_filed and receipt.sender.site else []) + [
            account
            for source in sources
            for account in map(self._accounts.get, self._by_refused_source.pop(source, ()))
            if account and account.latest.source == source
            if not (account.filed or account.sender.site)
        ]

    def _forget(self) -> None:
        self._accounts: dict[str, Account] = {}
        self._by_sender = defaultdict[tuple[str, str], dict[str, None]](dict)
        self._by_refused_source = defaultdict[str, set[str]](set)
        self._stamp = ()
        self._can_append = True

    def _stamp_now(self) -> tuple[int, ...]:
        if not self._path.exists():
            return ()
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns


def read_accounts(path: Path = LEDGER, more: Iterable[Receipt] = ()) -> list[Account]:
    """One for each sender, as if `more` were written too. Raises TourneyError if it is damaged."""
    ledger = Ledger(path)
    for receipt in more:
        ledger.add(receipt)
    return list(ledger)


def append_receipt(receipt: Receipt) -> None:
    Ledger().append(receipt)


def _receipts(text: str, path: Path) -> Iterator[Receipt]:
    """An editor may have spread a receipt over several lines."""
    decoder, end = json.JSONDecoder(), 0
    while start := _NOT_SPACE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
            receipt = msgspec.convert(value, Receipt)
            if not receipt.account:
                receipt.account, receipt.sender, receipt.late = _as_release_1_meant(receipt)
            check_name(receipt.account)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            line = text.count("\n", 0, start.start()) + 1
            raise TourneyError(
                f"Line {line} of {path} is damaged ({error}). Mend that line, or delete it."
            ) from None
        yield receipt


def _as_release_1_meant(receipt: Receipt) -> tuple[str, Sender, bool | None]:
    """Its lines name no sender, but their source holds the name that the site gave the file."""
    name = receipt.bot or ""
    for part in receipt.source.split("/"):
        if upload := moodle.upload_at(part) or canvas.upload_at(part):
            return name, upload.sender, upload.late
    return name, Sender(name), None
