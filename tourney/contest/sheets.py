"""Reading a CSV file or a workbook as spreadsheets and course sites save it, and writing CSV."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from tourney.errors import TourneyError
from tourney.text import decode, escape_controls

MAX_BYTES = 20 << 20
MAX_CELLS = 1_000_000  # of a workbook
_DELIMITERS = ",;\t|"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
# What a spreadsheet would take for a formula, or turn into a number or a date.
_NOT_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\d\s.,:/%eE+-]+$")


class Sheet(NamedTuple):
    """The cells of a CSV file or a worksheet, and how they were saved."""

    rows: list[list[str]]
    """Every row as it was written, titles and empty rows too."""
    header: int | None
    """Which of them names the columns."""
    delimiter: str
    states_delimiter: bool = False
    """Whether it starts with a line such as `sep=;`, which is Excel's."""
    encoding: str | None = "utf-8"
    """None for a workbook."""

    @property
    def headings(self) -> list[str]:
        return [] if self.header is None else self.rows[self.header]

    @property
    def labels(self) -> list[str]:
        return _labels(self.headings)

    @property
    def body(self) -> list[list[str]]:
        """Return the rows under the header, each at least as wide as it."""
        rows = [] if self.header is None else self.rows[self.header + 1 :]
        width = len(self.headings)
        return [row + [""] * (width - len(row)) for row in rows]

    @property
    def has_decimal_commas(self) -> bool:
        return any(re.fullmatch(r"-?\d+,\d\d?", cell.strip()) for row in self.body for cell in row)

    def select(self, *labels: str) -> list[list[str]]:
        """Return each row's cells in the columns with those labels, with single spaces."""
        columns = list(map(self.labels.index, labels))
        return [[" ".join(row[index].split()) for index in columns] for row in self.body]

    def column(self, index: int) -> list[str]:
        """Return a column's cells that are not empty."""
        return [cell for row in self.body if (cell := row[index].strip())]


def read_sheet(path: Path, fit: Callable[[list[str]], int]) -> Sheet:
    """Return the sheet in a file. `fit` scores a row as the header, by its cells in lower case.

    Of a workbook's sheets, the one with the best header is taken. Raises TourneyError.
    """
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TourneyError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise _too_large(path)
    is_workbook = data.startswith((b"PK\x03\x04", _OLD_WORKBOOK))
    readings = _worksheets(data, path) if is_workbook else _as_text(data, path)

    def merit(row: list[str]) -> tuple[int, int]:
        """Score a row as the header. A title can look like one, so a fuller row is better."""
        return fit(_labels(row)), sum(map(bool, row))

    def with_header(sheet: Sheet) -> Sheet:
        headers = [index for index, row in enumerate(sheet.rows[:20]) if merit(row)[0]]
        return sheet._replace(header=max(headers, key=lambda i: merit(sheet.rows[i]), default=None))

    return max(map(with_header, readings), key=lambda sheet: merit(sheet.headings))


def _labels(row: list[str]) -> list[str]:
    return [" ".join(cell.casefold().split()) for cell in row]


def _too_large(path: Path) -> TourneyError:
    return TourneyError(
        f"{path} is too large for a sheet. The limits are {MAX_BYTES >> 20} MB,"
        f" and {MAX_CELLS:,} cells in a workbook."
    )


def _as_text(data: bytes, path: Path) -> list[Sheet]:
    """Return one reading for each delimiter that it may have."""
    try:
        text, encoding = decode(data), json.detect_encoding(data)
    except UnicodeError:
        raise TourneyError(
            f"{path} is not Unicode text, so its names would be misread. Open it in your"
            " spreadsheet, and save it as CSV UTF-8 or as .xlsx."
        ) from None
    stated = re.match(r'"?sep=(.)"?[,;]*(\r\n|\r|\n)', text)
    text = text[stated.end() :] if stated else text
    sheets, failure = [], None
    for delimiter in stated[1] if stated else _DELIMITERS:
        spaced = delimiter != " " and f'{delimiter} "' in text
        file = io.StringIO(text, newline="")
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=spaced)
        try:
            sheets.append(Sheet(list(reader), None, delimiter, bool(stated), encoding))
        except csv.Error as error:
            failure = f"Cannot read line {reader.line_num} of {path}: {error}."
    if not sheets:
        raise TourneyError(failure)
    return sheets


def _worksheets(data: bytes, path: Path) -> list[Sheet]:
    """Return the sheets of an .xlsx workbook. Raises TourneyError."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > 5 * MAX_BYTES:
                raise _too_large(path)
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets, room = [], MAX_CELLS
            for page in book.worksheets:
                page.reset_dimensions()  # some programs state them wrongly
                rows = []
                for row in page.values:
                    rows.append([_cell_text(value) for value in row])
                    room -= len(row) or 1
                    if room < 0:
                        raise _too_large(path)
                sheets.append(Sheet(rows, None, ",", encoding=None))
    except TourneyError:
        raise
    except Exception:  # openpyxl lets through whatever its parsers raise
        sheets = []
    if not sheets:
        raise TourneyError(
            f"{path} is not an .xlsx workbook that can be read. Open it, and save it as CSV UTF-8"
            " or as .xlsx."
        )
    return sheets


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def as_text(text: str) -> str:
    """Return a cell that a spreadsheet will show as the text that it is."""
    text = escape_controls(text)
    return f"'{text}" if _NOT_TEXT.match(text) and not text.isalpha() else text


def csv_text(
    rows: Iterable[Iterable[object]], delimiter: str, quoting: Literal[0, 1] = csv.QUOTE_MINIMAL
) -> str:
    """Return the rows as CSV."""
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
    return file.getvalue()


def csv_bytes(
    rows: Iterable[Iterable[object]], delimiter: str = ",", is_stated: bool = False
) -> bytes:
    """Return a CSV file that Excel reads rightly."""
    text = f"sep={delimiter}\r\n" * is_stated + csv_text(rows, delimiter)
    # Excel needs the mark to see UTF-8.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
