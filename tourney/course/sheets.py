"""Reading a CSV file as spreadsheets and course sites really save it."""

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tourney.errors import TourneyError
from tourney.text import decode

MAX_BYTES = 20 << 20
_DELIMITERS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Sheet(NamedTuple):
    rows: list[list[str]]
    """Every row as it was written, titles and empty rows too."""
    header: int | None
    """Which of them names the columns."""
    delimiter: str

    @property
    def labels(self) -> list[str]:
        return [] if self.header is None else _labels(self.rows[self.header])

    @property
    def body(self) -> list[list[str]]:
        """The rows under the header, each at least as wide as it."""
        rows = [] if self.header is None else self.rows[self.header + 1 :]
        width = len(self.labels)
        return [row + [""] * (width - len(row)) for row in rows]


def read_sheet(path: Path, is_header: Callable[[list[str]], bool]) -> Sheet:
    """`is_header` is given a row's cells in lower case. Raises TourneyError."""
    text = _text_of(path)
    stated = re.match(r'"?sep=(.)"?[,;]*(\r\n|\r|\n)', text)  # Excel's way to name the delimiter
    text = text[stated.end() :] if stated else text
    sheets, failure = [], None
    for delimiter in stated[1] if stated else _DELIMITERS:
        spaced = delimiter != " " and f'{delimiter} "' in text
        file = io.StringIO(text, newline="")
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=spaced)
        try:
            rows = list(reader)
        except csv.Error as error:
            failure = f"Cannot read line {reader.line_num} of {path}: {error}."
            continue
        headers = [index for index, row in enumerate(rows[:20]) if is_header(_labels(row))]
        # A title can look like a header of one column, so the fullest row is taken.
        header = max(headers, key=lambda index: sum(map(bool, rows[index])), default=None)
        sheets.append(Sheet(rows, header, delimiter))
    if not sheets:
        raise TourneyError(failure)
    return max(sheets, key=lambda sheet: len(sheet.labels))


def _labels(row: list[str]) -> list[str]:
    return [" ".join(cell.casefold().split()) for cell in row]


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TourneyError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise TourneyError(f"{path} is larger than {MAX_BYTES >> 20} MB, the limit for a sheet.")
    if data.startswith(_WORKBOOKS):
        raise TourneyError(
            f"{path} is a workbook or an archive. Open the sheet, and save it as CSV."
        )
    try:
        return decode(data)
    except UnicodeError:
        pass
    try:
        return data.decode("cp1252")  # what Excel calls plain CSV, in the West
    except UnicodeError:
        raise TourneyError(f"Cannot read the text of {path}. Save it as CSV UTF-8.") from None
