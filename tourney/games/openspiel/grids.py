"""The cells of eight board games, read from the pictures that OpenSpiel prints."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tourney.games.board import Surface

Cells = tuple[tuple[str, ...], ...]

CHESS_PIECES = dict(
    zip("kqrbnp", ("king", "queen", "rook", "bishop", "knight", "pawn"), strict=True)
)
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_DIGITS = [str(number) for number in range(100)]


class GridLayout(NamedTuple):
    """How one game is read and drawn."""

    read_rows: Callable[[str], Sequence[Sequence[str]]]
    pieces: Mapping[str, str]  # by the sign that OpenSpiel prints
    sides: tuple[str, str]  # of seats 0 and 1
    surface: Surface
    columns: Sequence[str] = _LETTERS  # the headings are those that the game's actions use
    rows: Sequence[str] = _DIGITS[1:]
    counts_upwards: bool = False  # whether the first row is at the bottom


def _read_fen(picture: str) -> list[str]:
    """Read the ranks of a chess position, in which a digit stands for empty squares."""
    return re.sub(r"\d", lambda gap: "." * int(gap[0]), picture.split()[0]).split("/")


def _read_numbered(picture: str) -> list[str]:
    """Read rows that each follow their number, and end with a line of column letters."""
    *lines, letters = picture.rstrip().rpartition("\n\n")[2].splitlines()
    return [line[-len(letters.strip()) :] for line in lines]


def _read_spaced(picture: str) -> list[list[str]]:
    """Read rows that have spaces between their signs."""
    return [line.split() for line in picture.splitlines()]


def _read_othello(picture: str) -> list[list[str]]:
    """Read spaced rows that have their number at both ends."""
    return [row.split() for row in re.findall(r"^\d (.*) \d$", picture, re.MULTILINE)]


GRID_GAMES = {
    "openspiel:breakthrough": GridLayout(
        _read_numbered,
        {"b": "black pawn", "w": "white pawn"},
        ("Black", "White"),
        "chequered",
        counts_upwards=True,
    ),
    "openspiel:checkers": GridLayout(
        _read_numbered,
        {"o": "white", "8": "white king", "+": "black", "*": "black king"},
        ("White", "Black"),
        "chequered",
        counts_upwards=True,
    ),
    "openspiel:chess": GridLayout(
        _read_fen,
        {sign: f"black {piece}" for sign, piece in CHESS_PIECES.items()}
        | {sign.upper(): f"white {piece}" for sign, piece in CHESS_PIECES.items()},
        ("Black", "White"),
        "chequered",
        counts_upwards=True,
    ),
    "openspiel:connect_four": GridLayout(
        str.split, {"x": "red", "o": "yellow"}, ("Red", "Yellow"), "holes", _DIGITS, ()
    ),
    "openspiel:go": GridLayout(
        _read_numbered,
        {"X": "black", "O": "white"},
        ("Black", "White"),
        "lines",
        _LETTERS.replace("i", ""),
        counts_upwards=True,
    ),
    "openspiel:hex": GridLayout(
        _read_spaced,
        dict.fromkeys("xyzX", "black") | dict.fromkeys("opqO", "white"),
        ("Black, top to bottom", "White, left to right"),
        "hexes",
    ),
    "openspiel:othello": GridLayout(
        _read_othello, {"x": "black", "o": "white"}, ("Black", "White"), "felt"
    ),
    "openspiel:tic_tac_toe": GridLayout(
        str.split, {"x": "x", "o": "o"}, ("x", "o"), "plain", _DIGITS, _DIGITS
    ),
}


def read_cells(game: str, picture: str) -> Cells:
    """Return the name of the piece in each cell, in rows from the top, with "" for an empty one.

    A game that is not drawn as a grid has no rows.
    """
    if (layout := GRID_GAMES.get(game)) is None:
        return ()
    rows = layout.read_rows(picture)
    return tuple(tuple(layout.pieces.get(sign, "") for sign in row) for row in rows)
