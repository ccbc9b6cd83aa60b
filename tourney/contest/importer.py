"""Reading what releases 1.0 to 1.2 kept of a contest into a store. Their files stay as they are."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from tourney.bots.entrant import check_name
from tourney.bots.reading import load_bot
from tourney.bots.submitted import has_contest
from tourney.contest import identity
from tourney.contest.alias_sheet import read_alias_sheet
from tourney.contest.files import find_in_bots, mark_submitted, store_files
from tourney.contest.names import new_name, random_name
from tourney.contest.receipts import GROUP, JOINED, PERSON, Receipt, Sender
from tourney.contest.roster import Roster
from tourney.contest.sheets import read_sheet
from tourney.contest.sites import SITES
from tourney.contest.store import Participant, Store, Submission
from tourney.errors import TourneyError
from tourney.settings.workspace import BOTS, LINKS, OLD_INBOX, OLD_LEDGER, REPLACED, WAITING
from tourney.text import decode

_ALIASES = Path("aliases.csv")  # the name that the manuals of those releases gave it
_LINK = re.compile(r"(.*/)own/([^/]{16,})/?")
_NAME_WITH_ID = re.compile(r"(.+) \((.+)\)")  # in links.csv, with their id
_LIVE = PERSON, GROUP, JOINED  # in place of a site, for an upload


class _OldUpload(msgspec.Struct):
    """An upload that a server had taken, and not yet checked."""

    sender: Sender
    name: str
    arrived: datetime


def import_workspace(store: Store) -> None:
    """Fill an empty store from the working folder, and store the files of every version."""
    if OLD_LEDGER.is_file():
        import_ledger(store, OLD_LEDGER)
        _import_files(store)
    if (OLD_INBOX / "code").is_file():
        store.remember("code", (OLD_INBOX / "code").read_text().strip())
    for path in sorted(OLD_INBOX.glob("*/ticket.json")):
        ticket = msgspec.json.decode(path.read_bytes(), type=_OldUpload)
        receipt = Receipt(ticket.name, None, "accepted", sender=ticket.sender)
        owner, time = _find_or_add(store, ticket.sender), ticket.arrived.timestamp()
        store.save(upload := Submission(receipt, time, time, False, owner.id))
        shutil.copytree(path.parent / "entry", WAITING / str(upload.id), dirs_exist_ok=True)
    if LINKS.is_file() and has_contest():
        _import_links(store)


def import_ledger(store: Store, path: Path) -> Store:
    """Add the participants and the history in a `submissions.jsonl`, and return the store."""
    for receipt in _read_ledger(path):
        owner, is_refused = receipt.owner or receipt.sender, receipt.status == "refused"
        bot, kind = receipt.account, owner.site if owner.site in _LIVE else PERSON
        participant = store.find_by_bot(bot) or store.add_participant(bot, owner.name, "", None)
        if not (is_refused and participant.counting):  # which gave no claim to somebody's bot
            if owner.site:
                store.update("participant", participant.id, name=owner.name, kind=kind)
            _import_people(store, participant, receipt)
        time = datetime.fromisoformat(receipt.time).timestamp() if receipt.time else 0
        sent = time if receipt.sender.site in _LIVE else None
        line = Submission(receipt, time, sent, receipt.late, participant.id)
        is_repeat = [one.hash for one in store.versions(participant)][-1:] == [receipt.hash]
        line.status = "refused" if is_refused else "unchanged" if is_repeat else "accepted"
        store.save(line)
        if line.status == "accepted":
            store.update(
                "participant", participant.id, counting=line.id, placed=line.id, is_withdrawn=0
            )
        for merged in filter(None, map(store.find_by_bot, receipt.merged)):
            store.update("participant", merged.id, counting=None, placed=None, is_withdrawn=1)
    _give_public_names(store)
    return store


def _import_people(store: Store, participant: Participant, receipt: Receipt) -> None:
    """Make a line's people members. The ledger has settled who is who, so only ids join them."""
    owner, own = receipt.owner or receipt.sender, list(store.members(participant))
    is_team = owner.site == GROUP or len(owner.members) > 1
    everyone = identity.sender_details(owner) + (
        [] if is_team else identity.sender_details(receipt.sender)
    )
    for details, match in identity.match_people(store, everyone).items():
        person = match.person if match.is_by_id or match.person in own else None
        person = own[0] if own and not is_team else person
        if not person or person in own or receipt.status != "refused":
            own.append(person := person or store.add_person(participant, details.member))
            store.update("person", person, participant=participant.id)
            identity.learn(store, person, details)


def _read_ledger(path: Path) -> Iterator[Receipt]:
    """Yield each receipt. An editor may have spread one over several lines."""
    try:
        text = decode(path.read_bytes())
    except UnicodeError:
        raise TourneyError(f"Cannot read the text of {path}. Save it as UTF-8.") from None
    decoder, end, not_space = json.JSONDecoder(), 0, re.compile(r"\S")
    while start := not_space.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
            receipt = msgspec.convert(value, Receipt)
            if not receipt.account:
                _add_sender(receipt)
            check_name(receipt.account)
            datetime.fromisoformat(receipt.time or "2000-01-01")
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            if "\n" not in text[start.start() :] and (path.parent / ".filing").exists():
                return  # the last line, which was being written when its process was killed
            line = text.count("\n", 0, start.start()) + 1
            reason = f"Line {line} of {path} is damaged ({error}). Correct it, or delete it."
            raise TourneyError(reason) from None
        yield receipt


def _add_sender(receipt: Receipt) -> None:
    """Complete a line of release 1.0, which has only the name that the site gave the file."""
    receipt.account, receipt.sender = receipt.bot or "", Sender(receipt.bot or "")
    listing = dict.fromkeys(receipt.source.split("/"), Path())
    if entries := SITES["moodle"](listing, Roster()) or SITES["canvas"](listing, Roster()):
        receipt.sender, receipt.late = entries[0].sender, entries[0].is_marked_late


def _import_files(store: Store) -> None:
    """Store each version that is still in `bots/` or among the replaced ones."""
    was_killed, found = (BOTS / ".filing" / "journal.json").exists(), {}
    for replaced in sorted(REPLACED.glob("*/*")):
        found.update(_store_bot(replaced))
    for participant in store.participants():
        here = _store_bot(find_in_bots(participant.bot))
        for version in store.versions(participant):
            version.files = here.get(version.hash) or found.get(version.hash, {})
            store.save(version)
            if version.id == participant.counting or participant.is_withdrawn:
                hash = None if participant.is_withdrawn else version.hash
                mark_submitted(participant.bot, hash, participant.public_name)
                if was_killed and hash and version.files and hash not in here:
                    store.update("participant", participant.id, placed=None)


def _store_bot(path: Path | None) -> dict[str | None, dict[str, str]]:
    with suppress(TourneyError):
        return {(bot := load_bot(path)).hash: store_files(bot.files)} if path else {}
    return {}


def _find_or_add(store: Store, sender: Sender) -> Participant:
    """Return the participant whom a link or an upload names, who may have sent nothing yet."""
    with suppress(TourneyError):
        if (found := identity.search_participant(store, sender.id or sender.name)) and found.kind:
            return found
    is_open = store.setting("code") and sender.site in ("", JOINED)
    bot = new_name(store, sender.name if is_open else None)
    kind = JOINED if is_open else sender.site or PERSON
    participant = store.add_participant(bot, sender.name, kind, None if is_open else bot)
    for details in identity.sender_details(Sender(sender.name, sender.id, kind, sender.members)):
        identity.add_person(store, participant, details)
    return participant


def _import_links(store: Store) -> None:
    """Give each participant the link that `links.csv` has for them."""
    sheet = read_sheet(LINKS, lambda labels: {"name", "link"} <= set(labels))
    rows = sheet.select("name", "link") if sheet.labels else []
    names = [found[1] for label, _ in rows if (found := _NAME_WITH_ID.fullmatch(label))]
    for label, text in rows:
        if label and (link := _LINK.fullmatch(text)) and not store.find_by_link(link[2]):
            sender, found = Sender(label.removeprefix("'")), _NAME_WITH_ID.fullmatch(label)
            if found and names.count(found[1]) > 1:
                sender = Sender(found[1], "" if found[2] in _LIVE else found[2])
            store.set_link(_find_or_add(store, sender), link[2])
            store.remember("address", link[1])


def _give_public_names(store: Store) -> None:
    """Give each bot that is named after somebody the alias that it had, or else a fresh one."""
    bots, aliases = [one.bot for one in store.participants()], dict[str, str]()
    with suppress(TourneyError):
        aliases = read_alias_sheet(_ALIASES, bots)[1]
    taken = {*aliases.values(), *bots}
    for participant in store.participants("public_name IS NULL AND kind IN (?, ?)", PERSON, GROUP):
        alias = aliases.get(participant.bot) or random_name(taken)
        store.update("participant", participant.id, public_name=alias)
