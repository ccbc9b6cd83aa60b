"""A course's own sheet of its students, and whose entry is whose."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from tourney.course.ledger import Account
from tourney.course.senders import Member, Sender
from tourney.course.sheets import Sheet, read_sheet
from tourney.errors import TourneyError

# What a column holds, by its label. The first that fits is taken.
_COLUMNS = {
    "email": r"(student |user )?e?-?mail([ -]?(address|adresse))?|address",
    "id": r"(?!group|team|section|course)(.* )?(s?id|(student|user|net|canvas)id|identifier)"
    r"|(student|id) (number|no\.?)|(github )?(user ?name|login)|github|user",
    "first": r"(first|given) ?names?|forename|first|vorname|prénom|nombre",
    "last": r"(last|family) ?name|surname|last|nachname|nom|apellidos?",
    "name": r"(full |student |display |sortable )?name|student|participant",
    "group": r"(group|team)s?( name)?",
}


class Person(NamedTuple):
    row: int
    """In the sheet's body."""
    name: str
    ids: dict[str, str]
    """By the label of their column."""
    email: str
    groups: set[str]

    @property
    def label(self) -> str:
        return self.name or self.email or next(iter(self.ids.values()))


class Roster(NamedTuple):
    sheet: Sheet
    people: list[Person]


class Matching(NamedTuple):
    accounts: dict[int, Account]
    """By row."""
    doubts: dict[int, list[Account]]
    """The rows that these accounts may or may not belong to."""
    strangers: list[Account]
    """Those of which a sender is on no row."""


class Attendance(msgspec.Struct):
    missing: list[str]
    """The people who have sent nothing."""
    unclear: list[str]
    """The people whose entry cannot be told from somebody else's."""
    not_on_roster: list[str]
    """The bots with a sender who is on no row."""


def attendance_of(roster: Roster, matching: Matching) -> Attendance:
    found = matching.accounts.keys() | matching.doubts.keys()
    return Attendance(
        [person.label for person in roster.people if person.row not in found],
        [person.label for person in roster.people if person.row in matching.doubts],
        [account.name for account in matching.strangers if account.latest.source],
    )


def read_roster(path: Path) -> Roster:
    sheet = read_sheet(
        path, lambda labels: any(_kind_of(label) not in (None, "group") for label in labels)
    )
    if sheet.header is None:
        raise TourneyError(
            f"{path} has no column that says who is who. Head one with Name, ID or Email."
        )
    people = (_person(number, row, sheet.labels) for number, row in enumerate(sheet.body))
    return Roster(sheet, [person for person in people if person])


def _kind_of(label: str) -> str | None:
    label = label.replace("_", " ").strip("#: ")
    return next((kind for kind, words in _COLUMNS.items() if re.fullmatch(words, label)), None)


def _person(number: int, row: list[str], labels: list[str]) -> Person | None:
    cells = [
        (label, _kind_of(label), cell.strip())
        for label, cell in zip(labels, row, strict=False)
        if cell.strip()
    ]
    by_kind = {kind: cell for _, kind, cell in reversed(cells)}
    ids = {label: cell for label, kind, cell in cells if kind == "id"}
    halves = " ".join(by_kind[half] for half in ("first", "last") if half in by_kind)
    name = halves if "first" in by_kind and "last" in by_kind else by_kind.get("name", halves)
    email = by_kind.get("email", "")
    is_heading = _kind_of(name.casefold()) == "name" or name.casefold() == "points possible"
    if is_heading or not (_plain(name) or ids or email):
        return None
    groups = {
        _plain(group) for _, kind, cell in cells if kind == "group" for group in cell.split(",")
    }
    return Person(number, name, ids, email, groups)


def _plain(name: str) -> str:
    """As sites differ in spaces, punctuation, letter case and Latin accents."""
    signs = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return "".join(sign for sign in signs if unicodedata.category(sign)[0] in "LMN")


def _spellings(name: str) -> set[str]:
    """With the family name first or last."""
    words = re.split(r"[\s,]+", name)[:8]
    return {_plain("".join(words[cut:] + words[:cut])) for cut in range(len(words))} - {""}


def _as_id(text: str) -> str:
    """Spreadsheets drop leading zeros, and may write an id as they would a number."""
    text = text.casefold().strip("'=\" ")
    number = re.fullmatch(r"(?:participant )?0*(\d[\d,]*?)(?:\.0+)?", text)
    return number[1].replace(",", "") if number else text


class _Index:
    """The rows that each id, address, name and group is found on."""

    def __init__(self, people: list[Person]) -> None:
        self.people = {person.row: person for person in people}
        self.is_canvas = any(label.startswith("sis ") for person in people for label in person.ids)
        self._rows: dict[tuple[str, str], set[int]] = {}
        for person in people:
            keys = [(label, _as_id(id)) for label, id in person.ids.items()]
            keys += [("any id", _as_id(id)) for id in person.ids.values()]
            for address in (person.email, *person.ids.values()):
                if "@" in address:
                    keys += [
                        ("email", address.casefold()),
                        ("login", _plain(address.partition("@")[0])),
                    ]
            keys += [("login", _plain(id)) for id in person.ids.values()]
            keys += [("name", spelling) for spelling in _spellings(person.name)]
            keys += [("group", group) for group in person.groups]
            for key in keys:
                self._rows.setdefault(key, set()).add(person.row)

    def rows(self, column: str, value: str) -> set[int]:
        return self._rows.get((column, value), set()) if value else set()

    def by_id(self, sender: Sender, member: Member) -> set[int]:
        id = _as_id(member.id)
        if sender.site == "moodle":  # only the grading worksheet of that assignment has its number
            rows = self.rows("identifier", id)
            return rows if sender.is_anonymous else rows & self.rows("name", _plain(member.name))
        rows = self.rows("id", id) if sender.site == "canvas" else set()
        if not (sender.site == "canvas" and self.is_canvas):
            rows = rows or self.rows("any id", id)
        return self.rows("email", member.email.casefold()) or rows

    def by_name(self, sender: Sender, member: Member) -> set[int]:
        """A file or a repository may also end in somebody's name, login or id."""
        words = re.split(r"[-_ ]", member.name)
        for start in range(1 if sender.site else len(words)):
            text = _plain("".join(words[start:]))
            rows = self.rows("name", text) | self.rows("login", text)
            if rows and (not start or len(text) > 2):
                return rows
        return set()


def match(roster: Roster, accounts: Sequence[Account]) -> Matching:
    """By id or address. Failing that by name, if it fits only one row and no rival claims it."""
    index = _Index(roster.people)
    members = [(account, member) for account in accounts for member in _members_of(account.sender)]
    sure = [index.by_id(account.sender, member) for account, member in members]
    taken = set[int]().union(*sure)
    # A column that holds a site's ids also tells who is not the sender.
    proven = {
        (account.sender.site, label)
        for (account, member), rows in zip(members, sure, strict=True)
        for row in rows
        for label, id in index.people[row].ids.items()
        if account.sender.has_lasting_id and _as_id(id) == _as_id(member.id)
    }
    if index.is_canvas:
        proven.add(("canvas", "id"))
    claims: dict[int, list[tuple[Account, bool]]] = {}
    strangers = []
    for (account, member), rows in zip(members, sure, strict=True):
        sender = account.sender
        team = set() if sender.members else index.rows("group", _plain(sender.name))
        if not rows and not team:
            rows = {
                row
                for row in index.by_name(sender, member) - taken
                if not (
                    member.id
                    and any((sender.site, label) in proven for label in index.people[row].ids)
                )
            }
            is_sure = len(rows) == 1
        else:
            is_sure = len({_plain(index.people[row].name) for row in rows}) < 2
        for row in rows | team:
            claims.setdefault(row, []).append((account, is_sure or row in team))
        if not rows and not team and account not in strangers:
            strangers.append(account)
    return _settled(claims, strangers)


def _members_of(sender: Sender) -> Iterable[Member]:
    return sender.members or [Member(sender.name, sender.id)]


def _settled(claims: dict[int, list[tuple[Account, bool]]], strangers: list[Account]) -> Matching:
    matching = Matching({}, {}, strangers)
    for row, rivals in claims.items():
        if len(rivals) == 1 and rivals[0][1]:
            matching.accounts[row] = rivals[0][0]
        else:
            matching.doubts[row] = [account for account, _ in rivals]
    return matching
