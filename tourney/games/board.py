"""A board as plain data, which both the terminal and the browser can draw.

To give a game a board, put a `board.py` beside its rules with a function `board(view) -> Board`.
It is given only the view, so it cannot show more than that seat may know. A replay that shows
everything takes each seat's row from that seat's own board. If the game has cards that no seat
sees, `board.py` may also have `whole_board(game) -> Board` to show them.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, cast

import msgspec

from tourney.games.contract import Game, View
from tourney.games.registry import game_named

Colour = Literal["", "red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "grey"]
Surface = Literal["plain", "chequered", "lines", "hexes", "felt", "holes"]


class Card(NamedTuple):
    """A card, or another piece such as a token or a die."""

    name: str | None = None
    """`None` for a card that is not known, of which only the back is drawn."""
    face_down: bool = False
    """Whether a card that is known lies face down."""
    label: str = ""
    """A few letters to go with it, such as the number of its slot."""
    mark: str = ""
    """A word or two about its state, such as `fresh`."""
    colour: Colour = ""
    """The colour in which its name is drawn."""
    sign: str = ""
    """One or two letters for where its name does not fit."""


class Pile(NamedTuple):
    """Some cards that belong together."""

    label: str
    cards: Sequence[Card] = ()
    """From the bottom to the top."""
    layout: Literal["fan", "spread", "stack", "grid"] = "fan"
    """A `fan` overlaps as a hand does, a `spread` lies side by side, and a `stack` shows its top
    card and its size. The function `grid` makes a grid."""
    text: str = ""
    """Shown in place of cards, for a plain fact such as a bid. Text of several lines is shown as
    it is, in letters of one width."""
    columns: Sequence[str] = ()
    """A grid's heading for each column."""
    rows: Sequence[str] = ()
    """A grid's heading for each row."""
    surface: Surface = "plain"
    """What a grid's pieces stand on."""


class Row(NamedTuple):
    """The piles of one seat, or those in the middle of the table."""

    piles: Sequence[Pile] = ()
    seat: int | None = None
    """Whose they are. `None` for the middle of the table."""
    note: str = ""
    """A few words beside them, such as the seat's points."""
    active: bool = False
    """Whether it is this seat's turn."""


class Board(NamedTuple):
    """What lies on the table."""

    rows: Sequence[Row]
    scoring: str = ""
    """What the cards score, in one line of at most 78 characters."""
    legend: Sequence[tuple[Card, str]] = ()
    """Cards and marks, each with a sentence on what it means."""
    tallied: Sequence[Card] = ()
    """The kinds of card, in a game with so few that their numbers are what matters. The terminal
    then gives each kind a column, and shows a fan as its number of each."""


def hidden(count: int) -> tuple[Card, ...]:
    """Return `count` cards of which only the backs are drawn."""
    return (Card(),) * count


def grid(
    cells: Sequence[Sequence[str | Card]],
    columns: Sequence[str] = (),
    rows: Sequence[str] = (),
    label: str = "",
    surface: Surface = "plain",
) -> Pile:
    """Return a board of squares. `cells` has a list for each row, from the top.

    A cell is a `Card`, or just its name, and an empty one is `""`. One that is named `black`,
    `white`, `red`, `yellow`, `green` or `blue` is drawn as a disc of that colour, and one such as
    `white knight` as that chess piece. A card with a `mark` is highlighted. `columns` and `rows`
    are headings, if it has any.
    """
    columns, rows = tuple(columns) or ("",) * len(cells[0]), tuple(rows) or ("",) * len(cells)
    if len(rows) != len(cells) or any(len(row) != len(columns) for row in cells):
        raise ValueError("a grid needs rows of one length, and a heading for each or for none")
    cards = tuple(cell if isinstance(cell, Card) else Card(cell) for row in cells for cell in row)
    return Pile(label, cards, "grid", columns=columns, rows=rows, surface=surface)


def seat_board(view: View, players: int = 0) -> Board:
    """Return the board as the seat of `view` sees it. A plain one has a row for each player."""
    if part := game_named(view.game).part("board"):
        return cast(Board, part.board(view))
    return _plain_board([view], players, view.seat if view.legal else None)


def full_board(game: Game) -> Board:
    """Return the board with every card shown."""
    if (part := game.part("board")) and hasattr(part, "whole_board"):
        return cast(Board, part.whole_board(game))
    views = [game.view(seat) for seat in range(game.players)]
    if part is None:
        return _plain_board(views, game.players, game.actor)
    return merge_boards([part.board(view) for view in views])


def merge_boards(boards: Sequence[Board]) -> Board:
    """Return a board that has each seat's row as that seat sees it."""
    own = [row for seat, board in enumerate(boards) for row in board.rows if row.seat == seat]
    return boards[0]._replace(rows=[*own, *(row for row in boards[0].rows if row.seat is None)])


def _plain_board(views: Sequence[View], players: int, actor: int | None) -> Board:
    """Build a board from the views' fields. One that differs is shown at each seat."""
    names = [name for name in views[0].__struct_fields__ if name not in View.__struct_fields__]
    piles = {view.seat: [_plain_pile(view, name) for name in names] for view in views}
    common = [one for one in piles[views[0].seat] if all(one in own for own in piles.values())]
    seats = [
        Row([one for one in piles.get(seat, ()) if one not in common], seat, active=seat == actor)
        for seat in range(players)
    ]
    return Board([*seats, Row(common)])


def _plain_pile(view: View, field: str) -> Pile:
    label, value = field.replace("_", " "), getattr(view, field)
    if isinstance(value, tuple | list) and value and all(type(item) is str for item in value):
        return Pile(label, [Card(item) for item in value])
    return Pile(label, text=_plain_text(value))


def _plain_text(value: Any, nested: bool = False) -> str:
    """Return any value of a view's field as a short text."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        items = [f"{key} {_plain_text(item, True)}" for key, item in value.items()]
    elif isinstance(value, tuple | list):
        items = [_plain_text(item, True) for item in value]
    elif isinstance(value, bool):
        return "yes" if value else "no"
    else:
        return "-" if value is None else str(value)
    return f"({', '.join(items)})" if nested else ", ".join(items) or "-"
