"""A course site's sheet of grades: its assignments, and a file with the points for one of them."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tourney.contest.identity import normalize_name
from tourney.contest.roster import Roster, maximum_column, modified_column
from tourney.contest.sheets import csv_text, read_sheet
from tourney.errors import TourneyError, unknown
from tourney.text import join_words

# Moodle writes a dash where there is no grade, and Blackboard the state of the attempt.
_NOT_GRADED = re.compile(r"-*|(needs grading|in progress|ready to post)\b.*", re.IGNORECASE)
_OWN_COMMENT = re.compile(r"\s*\[tourney: .*\]")
_LATE = re.compile(r"\blate\b|zu spät|verspätet|en retard|después|tarde|in ritardo|te laat|atras")
_POINTS = re.compile(r"\d+[.,]\d\d")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠](?![\d.,\s%-]*$)")


class Assignment(NamedTuple):
    """A column for points."""

    title: str
    heading: str
    """As the site's importer wants it."""
    column: int | None = None
    maximum: float | None = None


class Gradebook:
    """A roster, as a place for grades. Each site has a subclass, and this is any other sheet."""

    assignment: Assignment
    """The one that gets the points."""
    site = ""
    advice = "This is no sheet of Canvas, Moodle, Brightspace or Blackboard, so check its columns."
    heading = r"(?P<title>.+)"
    """What an assignment's heading is like. It may also have the groups `maximum` and `upload`."""
    who: tuple[str, ...] = ()
    """The labels of the columns that say whose row it is, if the site wants only some."""
    beside: tuple[str, ...] = ()
    """The labels of the columns that go back with a comment. That of the comment comes first."""
    misread = "(?!)", ""
    """The headings under which the site would not take points, and what to do about that."""
    above_maximum = ""
    """What to know about points above the assignment's maximum."""
    suffixes: tuple[str, ...] = (".csv",)

    def __init__(self, roster: Roster) -> None:
        self.roster, self.sheet, self.body = roster, roster.sheet, roster.sheet.body

    def fits(self) -> bool:
        """Return whether the sheet is this site's."""
        return bool(self.assignments())

    def assignments(self) -> list[Assignment]:
        """Return the sheet's columns that can take points."""
        found = []
        for column, heading in enumerate(map(str.strip, self.sheet.headings)):
            match = re.fullmatch(self.heading, heading)
            if match and (self.site or not self.roster.kinds[column]):
                parts = {"upload": heading, "maximum": ""} | match.groupdict("")
                maximum = parse_points(parts["maximum"])
                found.append(Assignment(parts["title"], parts["upload"], column, maximum))
        return found

    def find_assignment(self, title: str | None) -> Assignment:
        """Return the one with that title, or the only one. Raises TourneyError."""
        every, path = self.assignments(), self.roster.path
        words = (title or "").casefold().split()
        fitting = [
            one
            for one in every
            if not words or words in (text.casefold().split() for text in (one.title, one.heading))
        ]
        if len(fitting) > 1:
            names = [repr(one.heading if title else one.title) for one in fitting]
            raise TourneyError(
                f"{path} has several assignments that fit. Give --column {join_words(names, 'or')}."
            )
        if fitting and re.search(self.misread[0], fitting[0].heading):
            raise TourneyError(
                f"{fitting[0].title} {self.misread[1]}, and download the sheet again."
            )
        if fitting or (title and not self.site):
            return fitting[0] if fitting else Assignment(str(title), str(title).strip())
        if title and every:
            raise unknown(f"assignment in {path}", title, (one.title for one in every))
        remedy = f"Make one in {self.site} first." if self.site else "Give --column to name one."
        raise TourneyError(f"{path} has no assignment to put the grades in. {remedy}")

    def find_columns(self, labels: Collection[str]) -> list[int]:
        """Return the sheet's columns that have those labels, in the order of the labels."""
        return [self.sheet.labels.index(label) for label in labels if label in self.sheet.labels]

    def who_columns(self) -> list[int]:
        """Return the columns by which the site knows whose row it is."""
        named = [n for n, kind in enumerate(self.roster.kinds) if kind not in (None, "group")]
        return self.find_columns(self.who) if self.who else named

    def comment_column(self) -> int | None:
        return next(iter(self.find_columns(self.beside[:1])), None)

    def is_late(self, row: int) -> bool | None:
        """Return whether the sheet marks that person as late, or None if it does not tell."""
        return None

    def mark_on_sheet(self, row: int) -> str:
        """Return what the sheet already gives that person, or "" if they are not graded yet."""
        column = self.assignment.column
        cell = "" if column is None else self.body[row][column].strip()
        return "" if _NOT_GRADED.fullmatch(cell) else cell

    def check_out(self, out: Path) -> None:
        """Raise TourneyError if no upload for this sheet can have that name."""
        if out.exists() and out.samefile(self.roster.path):
            raise TourneyError(f"{out} is the roster, which would be lost. Give another --out.")
        if out.suffix.lower() not in self.suffixes:
            suffixes = join_words(self.suffixes, "or")
            raise TourneyError(f"The name of the file to upload must end in {suffixes}.")
        self.rows({})  # which a site refuses if the sheet lacks a column that it needs

    def check_points(self, highest: float) -> None:
        """Raise TourneyError if the site would skip a grade of so many points."""

    def notes(self, maximum: float, rows: Collection[int]) -> Iterator[str]:
        """Yield what to know before uploading points out of `maximum` for those rows."""
        people = (self.roster.rows[row] for row in rows)
        if drafts := [person.name for person in people if person.is_draft]:
            yield f"Moodle has only a draft, never handed in, from: {'; '.join(drafts)}."
        if (stated := self.assignment.maximum) and maximum != stated:
            yield f"The points are out of {maximum:g}, and {self.site} has a maximum of {stated:g}."
            if self.above_maximum and maximum > stated:
                yield self.above_maximum

    def make_upload(
        self, points: Mapping[int, float], comments: Mapping[int, str], out: Path
    ) -> bytes:
        """Return the file to upload. The points and the comments are by row.

        Other people have no row in it, because sites take an empty cell as erasing a mark. A
        comment goes after the teacher's own, in place of the one from an earlier upload.
        """
        mark = "," if self.sheet.has_decimal_commas else "."
        cells = {row: f"{value:.2f}".replace(".", mark) for row, value in points.items()}
        rows = self.rows(cells)
        if comments and (place := self.comment_column()):
            for column in sorted({place, *self.find_columns(self.beside)}):
                rows[0].append(self.sheet.headings[column].strip())
                for row, number in zip(rows[1:], cells, strict=True):
                    row.append(self.body[number][column])
                    if column == place:
                        own = f"[tourney: {comments[number]}]"
                        row[-1] = f"{_without_comment(row[-1])} {own}".strip()
        return self.encode(rows, out)

    def check_replaceable(self, out: Path, people: Collection[int]) -> None:
        """Raise TourneyError if a file holds anything but what an upload for those rows would."""
        if not out.exists() or (out.is_file() and not out.stat().st_size):
            return
        fixed = self.rows({})
        column, width = fixed[0].index(self.assignment.heading), len(fixed[0])
        upload = self.rows(dict.fromkeys(people, ""))
        keys = [[cell.strip() for cell in row[:column]] for row in upload]
        # What lies to the right may be our own comments, and whatever the sheet has too.
        on_sheet = {"", *(_without_comment(cell) for row in self.sheet.rows for cell in row)}

        def is_ours(row: list[str]) -> bool:
            key, mark = [cell.strip() for cell in row[:column]], row[column].strip()
            is_known = key in (keys if _POINTS.fullmatch(mark) else keys[: len(fixed)])
            return (is_known or not mark) and set(map(_without_comment, row[width:])) <= on_sheet

        labels = [" ".join(heading.casefold().split()) for heading in fixed[0]]
        old = read_sheet(out, lambda found: found[:width] == labels)
        has_more = not self.comment_column() and any(row[width:] for row in old.rows)
        if old.header != 0 or has_more or not all(map(is_ours, [old.headings, *old.body])):
            raise TourneyError(
                f"{out} holds something other than an earlier upload of {self.assignment.title}"
                " for these people, which would be lost. Give another --out."
            )

    def rows(self, cells: Mapping[int, str]) -> list[list[str]]:
        """Return the header and the rows of an upload that has those cells, by row."""
        columns, shown = self.who_columns(), str if self.site else escape_formula
        return [
            [*(self.sheet.headings[n].strip() for n in columns), self.assignment.heading],
            *([*(shown(self.body[row][n]) for n in columns), cell] for row, cell in cells.items()),
        ]

    def encode(self, rows: list[list[str]], out: Path) -> bytes:
        return csv_text(rows, ",").encode()


def _without_comment(cell: str) -> str:
    return _OWN_COMMENT.sub("", cell).strip()


def escape_formula(cell: str) -> str:
    """Return a roster's cell so that a spreadsheet will not take it for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def parse_points(text: str) -> float | None:
    """Return a number that has a decimal point or comma, and perhaps a mark after the thousands."""
    text = re.sub(r"\s|,(?=\d{3}\b)|\.(?=\d{3},)", "", text).replace(",", ".")
    return float(text) if re.fullmatch(r"\d{1,9}(\.\d+)?", text) else None


class Canvas(Gradebook):
    """Its importer reads the first columns by their order, and all later ones as assignments."""

    site = "Canvas"
    advice = "In Canvas, open Grades and choose Import."
    heading = r"(?P<title>.+?)\s*\(\d+\)"
    who = (
        "student", "lastname", "firstname", "id", "sis user id", "sis login id", "integration id",
        "root account", "section",
    )  # fmt: skip
    misread = (
        r"(Current|Final) (Score|Points|Grade)",
        "has a title that Canvas would take for a total, and skip. Rename the assignment",
    )

    def fits(self) -> bool:
        has_its_columns = "id" in self.sheet.labels and bool(self.find_columns(self.who[:2]))
        return has_its_columns and (self.roster.is_canvas or super().fits())

    def assignments(self) -> list[Assignment]:
        """Return those that are not totals, with the maximum from the row of possible points."""
        possible = {one: self._points_possible(one) for one in super().assignments()}
        return [
            one._replace(maximum=parse_points(cell))
            for one, cell in possible.items()
            if "read only" not in cell
        ]

    def rows(self, cells: Mapping[int, str]) -> list[list[str]]:
        """Add the row of possible points, and the column `Section` that Canvas expects."""
        rows = super().rows(cells)
        if maximum := self._points_possible(self.assignment):
            rows.insert(1, ["    Points Possible", *[""] * (len(rows[0]) - 2), maximum])
        if "section" not in self.sheet.labels:
            for row in rows:
                row.insert(-1, "Section" if row is rows[0] else "")
        return rows

    def encode(self, rows: list[list[str]], out: Path) -> bytes:
        return csv_text(rows, ";" if self.sheet.delimiter == ";" else ",").encode()

    def _points_possible(self, assignment: Assignment) -> str:
        rows = (row for row in self.body if "pointspossible" in map(normalize_name, row))
        return next((row[assignment.column or 0] for row in rows), "")


class MoodleWorksheet(Gradebook):
    """One assignment's grading worksheet. Its importer needs the headings in their own language."""

    site = "Moodle"
    advice = "In Moodle, open the assignment's submissions and choose Upload grading worksheet."

    def fits(self) -> bool:
        return self.roster.kinds[0] == "participant"

    def assignments(self) -> list[Assignment]:
        """Return the column of grades. If its heading is translated, it lies before the maximum."""
        labels, most = self.sheet.labels, maximum_column(self.sheet)
        if not (column := labels.index("grade") if "grade" in labels else most and most - 1):
            return []
        maximum = parse_points(self.sheet.column(most)[0]) if most and most > column else None
        heading = self.sheet.headings[column].strip()
        return [Assignment(heading, heading, column, maximum)]

    def find_assignment(self, title: str | None) -> Assignment:
        """Return the only one, as a worksheet does not say what its assignment is called."""
        return super().find_assignment(None)

    def comment_column(self) -> int | None:
        """Return the last column, if it lies after the dates. Its heading is translated."""
        last, modified = len(self.sheet.labels) - 1, modified_column(self.sheet)
        return last if modified and modified == last - 1 else None

    def check_points(self, highest: float) -> None:
        if (most := self.assignment.maximum) and highest > most:
            raise TourneyError(
                f"Grades go up to {highest:g}, and Moodle would skip any above the maximum in"
                f" {self.roster.path}, which is {most:g}. Give fewer points, or raise that maximum."
            )

    def is_late(self, row: int) -> bool | None:
        status = self.roster.rows[row].status
        return True if _LATE.search(status) else False if "early" in status else None

    def rows(self, cells: Mapping[int, str]) -> list[list[str]]:
        """Add the date of each grade, without which Moodle refuses the file."""
        added = ["Last modified (grade)", *["-"] * len(cells)]
        if column := modified_column(self.sheet):
            added = [self.sheet.headings[column].strip(), *(self.body[n][column] for n in cells)]
        return [[*row, cell] for row, cell in zip(super().rows(cells), added, strict=True)]


class MoodleGradebook(Gradebook):
    """An export of the whole course's grades, which does not say what the maximum is."""

    site = "Moodle"
    advice = "In Moodle, open Grades and choose Import, and map its columns."
    heading = r"(?:\w+: )?(?P<title>.+)(?<! total) \(Real\)"


class Brightspace(Gradebook):
    """Its importer wants no names, and a last column that marks the end of each row."""

    site = "Brightspace"
    advice = "In Brightspace, open Grades and choose Import."
    heading = (
        r"(?P<upload>(?P<title>.+) Points Grade)"
        r"(?:\s*<(?:.*?MaxPoints:\s*(?P<maximum>[\d.,]+))?.*>)?"
    )
    who = ("orgdefinedid", "username")
    above_maximum = 'Brightspace cuts off extra credit, unless the item has "Can Exceed" set.'

    def fits(self) -> bool:
        return "end-of-line indicator" in self.sheet.labels or super().fits()

    def rows(self, cells: Mapping[int, str]) -> list[list[str]]:
        """Add the mark that ends each row. Raises TourneyError if the sheet has no key."""
        if not self.who_columns():
            raise TourneyError(
                f"Brightspace needs a column OrgDefinedId or Username, and {self.roster.path} has"
                " neither. Export the grades again, with one of them as the key field."
            )
        header, *rows = super().rows(cells)
        return [[*header, "End-of-Line Indicator"], *([*row, "#"] for row in rows)]


class Blackboard(Gradebook):
    """Its importer knows a student by the user name, and a column by the id in its heading."""

    site = "Blackboard"
    advice = "In Blackboard's gradebook, choose Upload. In Original courses, see Work Offline."
    # A total, whose maximum is "up to" some number, is worked out and cannot be uploaded.
    heading = (
        r"(?!.*Pts: up to)(?P<title>.+?)\s*"
        r"(\[[^\d\[]*(?P<maximum>\d[\d.,]*)?[^\[]*\]\s*)?\|\s*_?\d[\d_]*"
    )
    beside = ("feedback to learner", "feedback format", "grading notes", "notes format")
    misread = (
        r"\d (Percentage|Letter|Complete/Incomplete)\]",
        "shows no scores, so Blackboard would misread points. Set its primary display to Score",
    )
    suffixes = (".csv", ".xls")

    def encode(self, rows: list[list[str]], out: Path) -> bytes:
        if out.suffix.lower() == ".csv":
            return csv_text(rows, ",", csv.QUOTE_ALL).encode()
        is_utf_8 = (self.sheet.encoding or "").startswith("utf-8") and self.sheet.delimiter == "\t"
        return csv_text(rows, "\t", csv.QUOTE_ALL).encode("utf-8" if is_utf_8 else "utf-16")


def open_gradebook(roster: Roster, title: str | None) -> Gradebook:
    """Return the roster as the gradebook of the site that it came from, at one assignment."""
    kinds = MoodleWorksheet, Brightspace, Blackboard, Canvas, MoodleGradebook
    book = next((book for kind in kinds if (book := kind(roster)).fits()), Gradebook(roster))
    book.assignment = book.find_assignment(title)
    return book
