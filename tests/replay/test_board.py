"""The terminal's one renderer of boards."""

import asyncio
import random
import subprocess
import sys
from html import unescape

import pytest
from helpers import GAMES
from rich.console import Console

import tourney
from tourney.games.board import Board, Card, Pile, Row, full_board, grid, hidden
from tourney.replay.board import Scene
from tourney.replay.frames import Story
from tourney.replay.narration import Narrator
from tourney.replay.viewer.watching import ReplayApp

NAMES = ["Maximilian Alexander von Hohenzollern-Sigmaringen", "王小明", "cy", "dee"]
DRAWN = "chess checkers go hex breakthrough othello connect_four tic_tac_toe kuhn_poker leduc_poker"
TABLES = [(game, 4) for game in (*GAMES, "openspiel:hearts")]
TABLES += [(f"openspiel:{name}", 2) for name in DRAWN.split()]


def lines(*rows, width=47, height=22):
    return Scene(Board(rows), ["ada", "bo"]).draw(width, height).plain.splitlines()


@pytest.mark.parametrize(("name", "players"), TABLES)
@pytest.mark.parametrize("painted", [False, True])
def test_a_board_fits_its_pane_at_80_by_24(name, players, painted, monkeypatch):
    terminal = Console(color_system="256" if painted else None, no_color=False)
    monkeypatch.setattr("tourney.replay.grids.console", lambda: terminal)
    if name not in GAMES:
        pytest.importorskip("pyspiel")
    game, rng = tourney.new_game(name, players, "0" * 32), random.Random(0)
    for _ in range(25):
        board = full_board(game)
        height = 22 - bool(board.scoring)
        drawn = Scene(board, NAMES[:players]).draw(47, height).split()
        assert len(drawn) <= height
        assert max(line.cell_len for line in drawn) <= 47
        if game.actor is not None:
            game.apply(rng.choice(game.legal()))


def test_without_colours_pieces_and_the_last_move_differ_in_shape():
    cells = [["black rook", "", "black"], [Card("white knight", mark="last"), "white", "x"]]
    assert [line.split() for line in lines(Row([grid(cells, "abc", "21")]))] == [
        ["2", "r", "·", "●"],
        ["1", "(N)", "○", "x"],
        ["a", "b", "c"],
    ]


def test_cards_are_boxes_beside_plain_facts():
    hand = Pile("hand", [Card("A"), Card("10", mark="new")])
    row = Row([hand, Pile("deck", hidden(9), "stack"), Pile("bid", text="3")], 0, active=True)
    assert [line.rstrip() for line in lines(row, width=30)] == [
        "▶0 ada ───────────────────────",
        "     ╭─╭──╮ ╭──────╮",
        "hand │A│10│ │▒▒▒▒▒▒│ bid 3",
        "     ╰─╰──╯ ╰deck 9╯",
    ]


def test_a_games_text_stays_text():
    sly = "\x1b]0;x\x07"
    card = Card(sly, label=sly, mark=sly)
    piles = [Pile(sly, [card]), Pile(sly, text=f"{sly}\n"), grid([[card]], [sly], [sly], sly)]
    for height in (2, 40):
        assert "\x1b" not in "".join(lines(Row(piles, 0, sly), Row(note=sly), height=height))


def test_a_text_that_is_too_tall_scrolls_to_its_end(tmp_path):
    pytest.importorskip("pyspiel")
    log = tourney.run(
        "a=random", "b=random", game="openspiel:gin_rummy", rounds=1, seed="example", jobs=1,
        isolation="none", out=tmp_path / "run",
    )  # fmt: skip

    async def shown(*keys):
        viewer = ReplayApp(Narrator(Story(log.find(1)), None, None), 9)
        async with viewer.run_test(size=(80, 24)) as pilot:
            await pilot.press(*keys)
            await pilot.pause()
            return unescape(viewer.export_screenshot())

    top, bottom = asyncio.run(shown()), asyncio.run(shown("pagedown", "pagedown"))
    first, last = "Knock", "2h\N{NBSP}\N{NBSP}4h"
    assert ("PgDn" in top, first in top, last in top) == (True, True, False)
    assert (first in bottom, last in bottom) == (False, True)


def test_only_the_full_screen_imports_textual():
    code = (
        "import sys, tourney.cli.play, tourney.cli.replay, tourney.cli.review, tourney.cli.run;"
        "sys.exit('textual' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
