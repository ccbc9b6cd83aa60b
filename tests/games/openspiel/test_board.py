"""The boards and stories of eleven of OpenSpiel's games, held against OpenSpiel's own states."""

import json
import random
import sys

import pytest
from helpers import positions

import tourney
from tourney.games.board import full_board, seat_board
from tourney.games.openspiel.grids import read_cells
from tourney.replay.narration import plain_text
from tourney.replay.person import Person

pytest.importorskip("pyspiel")
NAMES = ("ada", "bo", "cy", "dee")


def after(name, actions, players=2, deal=0, **options):
    game = tourney.new_game(f"openspiel:{name}", players, f"{deal:032x}", opening=0, **options)
    for action in actions:
        game.apply(action)
    return game


def squares(game):
    """Return each card of the grid by its column's and its row's heading."""
    (pile,) = full_board(game).rows[-1].piles
    places = [column + row for row in pile.rows for column in pile.columns]
    return dict(zip(places, pile.cards, strict=True))


def story(game, seat):
    view, person = game.view(seat), Person(NAMES, None)
    return [plain_text(person.sentence(view, event)) for event in view.events]


@pytest.mark.parametrize(
    ("name", "options", "actions", "last_move", "words"),
    [
        ("chess", {}, ["nf3"], {"g1": "", "f3": "white knight"}, "bo plays Nf3."),
        ("chess", {}, ["b4", "a5", "bxa5"], {"b4": "", "a5": "white pawn"}, "bo plays bxa5."),
        ("chess", {}, ["e4", "a6", "bxa6"], {"f1": "", "a6": "white bishop"}, "bo plays Bxa6."),
        ("checkers", {}, ["c3b4"], {"c3": "", "b4": "white"}, "ada plays c3-b4."),
        ("checkers", {"rows": 10, "columns": 6}, ["a3b4"], {"a3": "", "b4": "white"}, "a3-b4."),
        ("breakthrough", {}, ["b7c6"], {"b7": "", "c6": "black pawn"}, "ada plays b7-c6."),
        ("go", {}, ["b m4"], {"m4": "black"}, "ada plays m4."),
        ("go", {"board_size": 9}, ["b a1", "w j9"], {"j9": "white"}, "bo plays j9."),
        ("go", {"board_size": 9}, ["b a1", "w pass"], {}, "bo passes."),
        ("hex", {}, ["b11"], {"b11": "black"}, "ada plays b11."),
        ("hex", {"string_rep": "explicit"}, ["b1", "k3"], {"k3": "white"}, "bo plays k3."),
        ("othello", {}, ["d3"], {"d3": "black"}, "ada plays d3."),
        ("tic_tac_toe", {}, ["x(0,2)"], {"20": "x"}, "ada marks row 0, column 2."),
    ],
)
def test_the_last_move_is_marked_where_its_name_says(name, options, actions, last_move, words):
    game = after(name, actions, **options)
    assert {place: card.name for place, card in squares(game).items() if card.mark} == last_move
    assert story(game, game.actor)[-1].endswith(words)


def test_cells_are_rows_from_the_top():
    game = after("connect_four", ["x1", "o1"], rows=4, columns=4)
    assert read_cells(game.name, str(game.state)) == (
        ("", "", "", ""),
        ("", "", "", ""),
        ("", "yellow", "", ""),
        ("", "red", "", ""),
    )
    assert read_cells("openspiel:backgammon", "anything") == ()


@pytest.mark.parametrize(
    ("name", "side"), [("chess", "White"), ("checkers", "White"), ("breakthrough", "Black")]
)
def test_the_side_that_starts_is_named_beside_its_own_pieces(name, side):
    game = after(name, [])
    top, bottom, _ = full_board(game).rows
    assert (top.note, bottom.note) == ("Black", "White")
    assert {top.seat: top.note, bottom.seat: bottom.note}[game.actor] == side
    assert squares(game)["b8"].name.startswith("black")


def test_a_poker_seat_is_told_its_card_and_every_bet():
    game = after("kuhn_poker", ["pass", "bet", "pass"])
    cards = [("jack", "queen", "king")[number] for number in game.state.history()[:2]]
    assert story(after("kuhn_poker", []), 1)[1:] == [
        "ada is dealt a card.",
        f"bo is dealt the {cards[1]}.",
    ]
    assert story(game, 1) == ["bo bets.", "ada folds.", "The game is over."]
    rows = seat_board(game.view(1), 2).rows
    assert [row.piles[0].cards[0].name for row in rows[:2]] == [None, f"{cards[1][0].upper()}♠"]
    assert [row.note for row in rows[:2]] == ["folded, 1 in the pot", "2 in the pot"]


def test_leduc_shows_who_folded_the_public_card_and_the_pot():
    game = after("leduc_poker", ["call", "raise", "raise", "fold", "call"], 3)
    *bets, flop = story(game, 2)
    assert bets == ["cy raises.", "ada folds.", "bo calls."]
    rank = ("10", "jack", "queen", "king")[game.state.public_card() // 2]
    assert flop.startswith(f"The public card is the {rank} of ")
    *seats, middle = full_board(game).rows
    assert [row.note for row in seats] == ["folded, 99 chips", "95 chips", "95 chips"]
    assert (len(middle.piles[0].cards), middle.piles[1].text) == (1, "11")


def as_openspiel(card):
    return card.name[:-1].replace("10", "T") + "CDHS"["♣♦♥♠".index(card.name[-1])]


def test_the_table_at_hearts_is_openspiels():
    for game in positions("openspiel:hearts", 4, 2):
        truth, (*seats, middle) = json.loads(game.state.to_json()), full_board(game).rows
        hands = [sorted(map(as_openspiel, row.piles[0].cards)) for row in seats]
        assert hands == [sorted(hand) for hand in truth["hands"]]
        trick = [[card.label[0], as_openspiel(card)] for card in middle.piles[0].cards]
        assert trick == (truth.get("tricks") or [[]])[-1]


@pytest.mark.parametrize("deal", range(6))
def test_the_story_of_hearts_has_the_true_passes_and_tricks(deal):
    game, events, rng = after("hearts", [], 4, deal), [], random.Random(deal)
    game.observer = lambda _, note: events.append(note[-1])
    while game.actor is not None:
        game.apply(rng.choice(game.legal()))
    truth = json.loads(game.state.to_json())
    received = {e.seat: sorted(map(str.upper, e.cards)) for e in events if e.kind == "receive"}
    assert received == {s: sorted(c) for s, c in enumerate(truth.get("received_cards") or []) if c}
    takers = ["NESW"[event.seat] for event in events if event.kind == "trick"]
    assert takers[:-1] == [trick[0][0] for trick in truth["tricks"][1:]]
    assert len(takers) == 13


PROGRAM = """
    import json, sys
    for message in map(json.loads, sys.stdin):
        reply = {"protocol": 1, "extra_fields": ["cells"]} if message["type"] == "hello" else {}
        if message["type"] == "act":
            print(json.dumps(message["view"]["cells"]), file=sys.stderr, flush=True)
            reply = {"action": message["view"]["legal"][0]}
        print(json.dumps(reply), flush=True)
"""


def test_a_program_that_asks_for_cells_gets_the_board_as_rows(here):
    here.write("ada/bot.py", PROGRAM)
    here.write("ada/bot.toml", f"command = {json.dumps([sys.executable, 'bot.py'])}")
    flags = "--game", "openspiel:tic_tac_toe", "--rule", "opening=0"
    run = here.run("./ada", "random", *flags, rounds=1)
    printed = "".join(text for _, text in run.conduct("ada")[0]["output"]).splitlines()
    first, second = map(json.loads, printed[:2])
    assert first == [[""] * 3] * 3
    assert second[0][0] == "x"
    assert sorted(cell for row in second for cell in row if cell) == ["o", "x"]
