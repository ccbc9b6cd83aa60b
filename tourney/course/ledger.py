"""`bots/submissions.jsonl`: a line for each entry that was taken in or refused."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from tourney.course.senders import Sender, canvas_upload, moodle_upload
from tourney.entrants.entrant import check_name
from tourney.errors import TourneyError
from tourney.settings.workspace import LEDGER
from tourney.text import decode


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


def read_accounts(path: Path = LEDGER, more: Iterable[Receipt] = ()) -> list[Account]:
    """One for each sender, as if `more` were written too. Raises TourneyError if it is damaged."""
    accounts: dict[str, Account] = {}
    for receipt in (*_receipts(path), *more):
        for name, other in list(accounts.items()):
            if name != receipt.account and _is_superseded(other, receipt):
                del accounts[name]
        earlier = accounts.get(receipt.account)
        kept = earlier.filed if earlier else None
        accounts[receipt.account] = Account(
            receipt, kept if receipt.status == "refused" else receipt
        )
    return list(accounts.values())


def _is_superseded(account: Account, receipt: Receipt) -> bool:
    """Whether its entry, or its sender, has since been filed under another name."""
    is_filed = receipt.status != "refused"
    if account.sender.site:
        return is_filed and account.sender.is_same(receipt.sender)
    source = account.latest.source
    # A download that was cut short is refused as one entry, until it is read as a download.
    was_a_download = receipt.source.startswith(f"{source}/")
    return not account.filed and (was_a_download or (is_filed and source == receipt.source))


def append_receipt(receipt: Receipt) -> None:
    text = _text_of(LEDGER)
    line = "\n" * (text[-1:] not in ("", "\n")) + msgspec.json.encode(receipt).decode() + "\n"
    # Written whole, since an editor may have left it in another encoding.
    draft = LEDGER.with_name(f".{LEDGER.name}")
    draft.write_bytes((text + line).encode())
    draft.replace(LEDGER)


def _text_of(path: Path) -> str:
    try:
        return decode(path.read_bytes()) if path.exists() else ""
    except UnicodeError:
        raise TourneyError(f"Cannot read the text of {path}. Save it as UTF-8.") from None


def _receipts(path: Path) -> Iterable[Receipt]:
    text, decoder, end = _text_of(path), json.JSONDecoder(), 0
    while start := re.compile(r"\S").search(text, end):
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
        if upload := moodle_upload(part) or canvas_upload(part):
            return name, upload.sender, upload.late
    return name, Sender(name), None
