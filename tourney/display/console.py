"""The terminal, and the one way by which text from users and bots reaches it."""

import codecs
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from io import StringIO, TextIOWrapper
from typing import Any, Literal, NamedTuple

import msgspec
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segments
from rich.table import Table
from rich.text import Text

from tourney.files import make_private
from tourney.text import cut_in_middle, escape_controls, escape_lines

_PIPED_WIDTH = 240  # nothing that a script reads should be wrapped or cut
_LOOKALIKE = "tourney.lookalike"  # the name of the codec error handler below
# The signs that tourney draws with, and what a terminal that lacks them gets instead.
_SIGNS = {
    **dict(zip("─━│┊┿┼╭╮╰╯▶←→↑↓█▒●○·…", "-=|:++..''><>^v##*o.~", strict=True)),
    **dict(zip("♚♛♜♝♞♟♠♥♦♣", "KQRBNPshdc", strict=True)),
    **dict.fromkeys("▀▐▁▂▃▄▅▆▇▉▊▋▌▍▎▏", " "),  # they only smooth the edge of a coloured area
}
# Rich would swap a box that is not declared ASCII for a full grid, and not for this rule.
_HEAD_RULE = box.Box("    \n    \n ── \n    \n    \n    \n    \n    \n", ascii=True)


def _replace_unencodable(error: UnicodeError) -> tuple[str, int]:
    """Replace a sign with its ASCII lookalike, and any other character with its escape."""
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    return _SIGNS.get(letter, ascii(letter)[1:-1]), error.start + 1


codecs.register_error(_LOOKALIKE, _replace_unencodable)


def abridged(name: str, width: int) -> str:
    """Return a name as it will be printed, without its middle if it is too wide."""
    return cut_in_middle(printable(name), width, "…")


def printable(text: str) -> str:
    """Escape controls and what the output cannot encode, so that the text is measured rightly."""
    if text.isascii():
        return escape_controls(text)
    encoding = console().encoding
    return escape_controls(text).encode(encoding, _LOOKALIKE).decode(encoding)


def styled(text: object, style: str = "") -> Text:
    """Return any value as printable text in one style."""
    return Text(printable(str(text)), style)


class _Console(Console):
    """A console that reads no markup, so that users' text stays text."""

    def __init__(self, **options: Any) -> None:
        super().__init__(markup=False, emoji=False, highlight=False, **options)

    def on_broken_pipe(self) -> None:
        self.quiet = True
        raise BrokenPipeError


_recorder: ContextVar[Console | None] = ContextVar("recorder", default=None)


def console(stderr: bool = False) -> Console:
    """Return the console to print on."""
    return _recorder.get() or _terminal(stderr)


@contextmanager
def recording(width: int) -> Iterator[Console]:
    """Keep what this thread prints on a console of its own, which is yielded."""
    recorder = _Console(
        file=StringIO(), record=True, force_jupyter=False, legacy_windows=False, width=width
    )
    token = _recorder.set(recorder)
    try:
        yield recorder
    finally:
        _recorder.reset(token)


@cache
def _terminal(stderr: bool) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, TextIOWrapper):
        stream.reconfigure(errors=_LOOKALIKE)
    piped = not stream.isatty() and "COLUMNS" not in os.environ
    return _Console(stderr=stderr, width=_PIPED_WIDTH if piped else None)


def is_interactive() -> bool:
    """Return whether a person is at a terminal. The full screen is drawn on standard error."""
    streams = sys.stdin, sys.stdout, sys.stderr
    return all(stream.isatty() for stream in streams) and not console(stderr=True).is_dumb_terminal


def print_result(text: str = "", style: str = "") -> None:
    """Print a line of the result. The terminal wraps it, so that it can be copied whole."""
    console().print(styled(text, style), soft_wrap=True)


def print_lines(lines: Iterable[Text]) -> None:
    """Print lines of several styles as `print_result` would, but quickly enough for thousands."""
    terminal = console()
    segments = (segment for line in lines for segment in line.render(terminal, end="\n"))
    terminal.print(Segments(segments), soft_wrap=True)


def print_status(text: str, style: str = "") -> None:
    """Print a line about the work, on standard error."""
    console(stderr=True).print(styled(text, style), soft_wrap=True)


def quote(text: str, style: str = "dim") -> None:
    """Print a bot's own lines, indented."""
    for line in escape_lines(text) if text else ():
        print_result(f"    {line}", style)


def keep_output_private() -> None:
    """Make the file private, if the shell has sent standard output to one."""
    with suppress(OSError):  # in a notebook it is no file at all
        make_private(sys.stdout.fileno())


def print_bytes(data: bytes) -> None:
    """Write bytes to standard output as they are."""
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def print_json(document: object) -> None:
    """Print JSON in plain ASCII, which is the same in every code page and has no control code."""
    print_bytes(json.dumps(msgspec.to_builtins(document), indent=2).encode() + b"\n")


class Column(NamedTuple):
    """A column of a table."""

    title: str
    align: Literal["left", "right", "center"] = "left"
    drop_order: int = 0  # on a narrow terminal the highest is dropped first, and 0 never


def make_table(columns: Sequence[Column], rows: Iterable[Sequence[Text | str]]) -> Table:
    """Return a table without those spare columns that the terminal has no room for."""
    cells = [[cell if isinstance(cell, Text) else styled(cell) for cell in row] for row in rows]
    widths = {  # of the columns that are kept
        index: max([cell_len(column.title), *(min(40, row[index].cell_len) for row in cells)]) + 2
        for index, column in enumerate(columns)
    }
    for index in sorted(widths, key=lambda index: -columns[index].drop_order):
        if columns[index].drop_order and sum(widths.values()) - 2 > console().width:
            del widths[index]
    table = Table(box=_HEAD_RULE, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for title, align, _ in (columns[index] for index in widths):
        table.add_column(styled(title), justify=align, overflow="fold", no_wrap=align == "right")
    for row in cells:
        table.add_row(*(row[index] for index in widths))
    return table
