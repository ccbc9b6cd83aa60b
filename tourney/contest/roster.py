"""A course's own sheet of its students, and of their groups."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tourney.contest.identity import (
    MOODLE,
    PersonDetails,
    make_details,
    normalize_id,
    normalize_name,
)
from tourney.contest.receipts import Member
from tourney.contest.sheets import Sheet, read_sheet
from tourney.errors import TourneyError

# What a column holds, by its label. The first that fits is taken.
_COLUMNS = {
    "email": r"(student |user )?e?-?mail([ -]?(address|adresse))?|address",
    "id": r"(?!group|team|section|course)(.* )?(s?id|(student|user|net|canvas)id|identifier)"
    r"|(student|id) (number|no\.?)|(github )?(user ?name|login)|github|user|orgdefinedid"
    r"|benutzername|nom d.utilisateur|nombre de usuario",
    "first": r"(first|given) ?names?|forename|first|vorname|prénom|nombre",
    "last": r"(last|family) ?name|surname|last|nachname|nom|apellidos?",
    "name": r"(full |student |display |sortable )?name|student|participant",
    "group": r"(group|team)s?( ?name)?|gruppen?|groupes?|grupos?|grupp[oi]?|groep|grupa|skupina"
    r"|ryhmä|grup|группа|група|グループ|小组|群組|모둠|그룹",
}
_NO_PERSON = re.compile(r"points possible|(class |grand )?(totals?|average|mean|median|sum)\W*")
_NO_GROUP = re.compile(r"[-–—]*|none|n/?a|no (groups?|team)|default group|standardgruppe")
_DRAFT = re.compile(r"draft|entwurf|brouillon|borrador|bozza|rascunho", re.IGNORECASE)
STATUS = ("status", "statut", "estado", "stato")  # a heading of Moodle's worksheet
_PARTICIPANT = re.compile(r"([^\W\d_]\D{2,}?)\s*(\d+)")  # as in Teilnehmer/in11


class RosterRow(NamedTuple):
    """One person's row."""

    details: PersonDetails
    group: str
    participant: str
    """What Moodle's grading worksheet calls them, in one assignment."""
    status: str
    """What that worksheet says of their submission."""

    @property
    def name(self) -> str:
        return self.details.member.name

    @property
    def is_draft(self) -> bool:
        return bool(self.participant and _DRAFT.search(self.status))


class Roster:
    """A sheet of people. With no arguments it is an empty one, which knows nobody."""

    def __init__(self, sheet: Sheet | None = None, path: Path = Path()) -> None:
        self.sheet, self.path = sheet or Sheet([], None, ","), path
        self.kinds = _classify_columns(self.sheet)
        """What each column holds, if it says who is who."""
        self.is_canvas = any(label.startswith("sis ") for label in self.sheet.labels)
        rows = dict(self._read_rows())
        # A value that several people have is no id.
        self._ids = Counter(
            id for details in {row.details for row in rows.values()} for id in details.ids
        )
        self.rows = {number: self._without_shared_ids(row) for number, row in rows.items()}
        """By their numbers in the sheet's body."""
        self._values = {value for _, value in self._ids}
        self._names = {
            n for r in rows.values() for n in (*r.details.names, normalize_name(r.group))
        }
        self._participants = {normalize_name(row.participant) for row in rows.values()}

    def __bool__(self) -> bool:
        return self.sheet.header is not None

    def has_id(self, id: str) -> bool:
        """Return whether any row has this id, in any column."""
        return normalize_id(id) in self._values

    def knows(self, *names: str) -> int:
        """Return how many of those names are a person's or a group's."""
        return sum(name in self._names for name in map(normalize_name, names) if name)

    def is_participant(self, identifier: str) -> bool:
        """Return whether Moodle's worksheet has that identifier, such as `Teilnehmer/in11`."""
        return normalize_name(identifier) in self._participants

    def _without_shared_ids(self, row: RosterRow) -> RosterRow:
        ids = tuple(id for id in row.details.ids if self._ids[id] == 1)
        return row._replace(details=row.details._replace(ids=ids))

    def _read_rows(self) -> Iterator[tuple[int, RosterRow]]:
        labels = self.sheet.labels
        for number, texts in enumerate(self.sheet.body):
            cells = [
                (label, "status" if label in STATUS else kind, " ".join(text.split()))
                for label, kind, text in zip(labels, self.kinds, texts, strict=False)
                if text.strip("# \t\xa0")
            ]
            by_kind = defaultdict(str, {kind: cell for _, kind, cell in reversed(cells)})
            ids = {label: cell.removeprefix("#") for label, kind, cell in cells if kind == "id"}
            if details := self._read_person(by_kind, ids):
                group = "" if _NO_GROUP.fullmatch(by_kind["group"].lower()) else by_kind["group"]
                yield (
                    number,
                    RosterRow(details, group, by_kind["participant"], by_kind["status"]),
                )

    def _read_person(
        self, cells: dict[str | None, str], ids: dict[str, str]
    ) -> PersonDetails | None:
        """Return what a row says of its person, or None for a total or a repeated heading."""
        halves, email = f"{cells['first']} {cells['last']}".strip(), cells["email"]
        name = halves if cells["first"] and cells["last"] else cells["name"] or halves
        told = list(filter(normalize_name, (name, email, *ids.values(), cells["participant"])))
        is_summary = all(_NO_PERSON.fullmatch(text.casefold()) for text in told)
        # Canvas ends its gradebook with the account that teachers use to see a student's view.
        if is_summary or _classify_label(name.casefold()) == "name" or name == "Student, Test":
            return None
        sources = [
            ("canvas" if self.is_canvas and label == "id" else f"column {label}", id)
            for label, id in ids.items()
        ]
        if found := _PARTICIPANT.fullmatch(cells["participant"]):
            sources.append((MOODLE, found[2]))
        details = make_details(Member(told[0], next(iter(ids.values()), ""), email), sources)
        # A file or an account is often named after the start of an address.
        login = normalize_name(email.partition("@")[0])
        return details._replace(names=(details.names if name else frozenset()) | {login} - {""})


def read_roster(path: Path | str | None) -> Roster:
    """Return the roster in a CSV file or a workbook, or an empty one. Raises TourneyError."""
    if path is None:
        return Roster()
    path = Path(path)
    sheet = read_sheet(path, _count_identifying)
    if sheet.header is None:  # then it may be Moodle's, in a language that is not known here
        sheet = read_sheet(path, lambda labels: len(labels) > 2)
    roster = Roster(sheet, path)
    if not set(roster.kinds) - {None, "group"}:
        raise TourneyError(
            f"{path} has no column that says who is who. Head one with Name, ID or Email."
        )
    return roster


def _count_identifying(labels: list[str]) -> int:
    return sum(_classify_label(label) not in (None, "group") for label in labels)


def _classify_label(label: str) -> str | None:
    label = label.replace("_", " ").strip("#: ")
    return next((kind for kind, words in _COLUMNS.items() if re.fullmatch(words, label)), None)


def _classify_columns(sheet: Sheet) -> list[str | None]:
    """Return what each column holds. Moodle translates headings, so its cells tell instead."""
    kinds = list(map(_classify_label, sheet.labels))
    if len(kinds) < 2 or not _is_worksheet(sheet):
        return kinds
    kinds[0] = "participant"
    names = sheet.column(1)  # unless marking is blind, when this is the status
    is_status = sheet.labels[1] in STATUS or (len(names) > 2 and len(set(names)) == 1)
    if not (kinds[1] or is_status):
        kinds[1] = "name"
    for index, kind in enumerate(kinds):
        if not kind and (cells := sheet.column(index)) and all("@" in cell for cell in cells):
            kinds[index] = "email"
    return kinds


def _is_worksheet(sheet: Sheet) -> bool:
    words = {(found := _PARTICIPANT.fullmatch(cell)) and found[1] for cell in sheet.column(0)}
    if len(words) != 1 or None in words:
        return False
    # Ids such as `student11` look the same, so the sheet must also have a `Last modified (grade)`.
    return words == {"Participant"} or bool(modified_column(sheet) and maximum_column(sheet))


def modified_column(sheet: Sheet) -> int | None:
    """Return the last column of Moodle's worksheet whose heading ends in a word in brackets."""
    bracketed = [n for n, label in enumerate(sheet.labels) if re.search(r"[(（]\D+[)）]$", label)]
    return max(bracketed, default=None)


def maximum_column(sheet: Sheet) -> int | None:
    """Return the last column of Moodle's worksheet that has the same number on every row."""
    rows = len(sheet.column(0))
    same = [
        index
        for index, cells in enumerate(map(sheet.column, range(len(sheet.labels))))
        if len(cells) == rows and len(set(cells)) == 1 and re.fullmatch(r"\d[\d.,]*", cells[0])
    ]
    return max(same, default=None)
