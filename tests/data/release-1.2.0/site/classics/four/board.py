"""The board as a grid."""

from tourney.games.board import Board, Row, grid

from .rules import HEIGHT

COLOURS = ("red", "yellow")


def board(view):
    cells = [
        [COLOURS[column[y]] if y < len(column) else "" for column in view.columns]
        for y in reversed(range(HEIGHT))
    ]
    seats = [Row(seat=seat, note=colour) for seat, colour in enumerate(COLOURS)]
    return Board([*seats, Row([grid(cells, columns="1234567")])])
