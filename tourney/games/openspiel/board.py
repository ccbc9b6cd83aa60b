"""The boards of OpenSpiel's games: a grid, a card table, or else OpenSpiel's own text."""

from functools import lru_cache
from typing import Any

from tourney.games.board import Board, Card, Pile, Row, grid, merge_boards
from tourney.games.openspiel import SpielView
from tourney.games.openspiel.flaws import find_leak
from tourney.games.openspiel.grids import GRID_GAMES, Cells, read_cells
from tourney.games.openspiel.library import replay_history
from tourney.games.openspiel.tables import TABLES

_SEAT_0_AT_THE_BOTTOM = ("openspiel:checkers",)
_replayed = lru_cache(maxsize=1024)(replay_history)  # a page draws each position for every seat


def board(view: SpielView) -> Board:
    """Return the board as one seat sees it."""
    if view.game in GRID_GAMES:
        return _grid_board(view)
    if view.game in TABLES:
        return Board(TABLES[view.game](view))
    if find_leak(view.game, dict(view.options)):  # only a stored run has such a game
        return _text_board(view, "OpenSpiel's text is not shown, as it gives secrets away.")
    return _text_board(view, view.picture or view.text)


def whole_board(game: Any) -> Board:
    """Return the board with nothing hidden."""
    if game.name in GRID_GAMES:
        return _grid_board(game.view(0))
    if game.name in TABLES:
        return merge_boards([board(game.view(seat)) for seat in range(game.players)])
    return _text_board(game.view(0), str(game.state))


def state_after(view: SpielView, actions: int) -> Any:
    """Return OpenSpiel's state after so many actions of a game of turns that hides nothing."""
    return _replayed(
        view.game.partition(":")[2], view.players, view.options, view.history[:actions]
    )


def _text_board(view: SpielView, text: str) -> Board:
    seats = [Row((), seat) for seat in range(view.players)]
    return Board([*seats, Row([Pile("", text=f"{text.rstrip()}\n")])])


def _grid_board(view: SpielView) -> Board:
    """Return the board of a game of squares, with its last move marked."""
    layout, cells = GRID_GAMES[view.game], read_cells(view.game, view.picture)
    moved = _last_move(view, cells)
    squares = [
        [Card(name, mark="last move" * ((y, x) in moved)) for x, name in enumerate(row)]
        for y, row in enumerate(cells)
    ]
    columns, rows = layout.columns[: len(cells[0])], layout.rows[: len(cells)]
    if len(columns) < len(cells[0]):  # there are too few letters
        columns = ()
    pile = grid(squares, columns, rows[::-1] if layout.counts_upwards else rows, "", layout.surface)
    notes = list(layout.sides)
    if view.game == "openspiel:othello":
        notes = [f"{side}: {sum(row.count(side.lower()) for row in cells)}" for side in notes]
    seats = [Row((), seat, note) for seat, note in enumerate(notes)]
    return Board([*(seats[::-1] if view.game in _SEAT_0_AT_THE_BOTTOM else seats), Row([pile])])


def _last_move(view: SpielView, cells: Cells) -> set[tuple[int, int]]:
    """Return the cell in which a piece was last put, or all that a moving piece changed."""
    state = state_after(view, -1)
    if state.is_chance_node():
        return set()
    before = read_cells(view.game, str(state))
    changed = {
        (y, x) for y, row in enumerate(cells) for x, name in enumerate(row) if name != before[y][x]
    }
    if GRID_GAMES[view.game].surface == "chequered":
        return changed
    return {(y, x) for y, x in changed if not before[y][x]} or changed
