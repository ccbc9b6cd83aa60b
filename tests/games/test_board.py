"""Boards as plain data: what each seat's shows, and what the whole one does."""

import random
import re

import pytest
from helpers import GAMES, positions

import tourney
from tourney.games import game_named
from tourney.games.board import full_board, seat_board
from tourney.games.openspiel.grids import GRID_GAMES
from tourney.games.openspiel.tables import TABLES
from tourney.games.resources import read_rulebook


def names(board, label, seat=None):
    (row,) = (row for row in board.rows if row.seat == seat)
    (pile,) = (pile for pile in row.piles if pile.label == label)
    return [card.name for card in pile.cards]


@pytest.mark.parametrize("name", GAMES)
def test_the_whole_board_of_a_hand_in_play_holds_each_card_once(name):
    game = tourney.new_game(name, 3, "0" * 32)
    for _ in range(5):
        game.apply(random.Random(0).choice(game.legal()))
    piles = [pile for row in full_board(game).rows for pile in row.piles]
    cards = [card for pile in piles if pile.label not in ("die", "tokens") for card in pile.cards]
    assert len(cards) == {"trash-pandas": 53, "trashed": 56}.get(name, 52)
    assert [card.name for card in cards].count(None) == game.view(0).deck_size


def test_a_seats_board_has_every_hand_and_stash_at_its_true_size():
    for game in positions("trash-pandas", 3, games=2):
        view = game.view(1)
        board = seat_board(view, 3)
        assert sorted(names(board, "hand", 1)) == sorted(view.hand)
        assert tuple(len(names(board, "hand", seat)) for seat in range(3)) == view.hand_sizes
        assert tuple(len(names(board, "stash", seat)) for seat in range(3)) == view.stash_sizes
        assert len(board.scoring) <= 78


@pytest.mark.parametrize("name", [*GAMES, *GRID_GAMES, *TABLES])
def test_the_rules_open_with_what_the_game_is_about(name):
    if name not in GAMES:
        pytest.importorskip("pyspiel")
    rulebook = read_rulebook(game_named(name))
    assert re.search("wins?|aim", rulebook.partition("\n\n")[0])
    assert not rulebook.startswith(("#", "This game comes from"))
    assert "## About" not in rulebook
