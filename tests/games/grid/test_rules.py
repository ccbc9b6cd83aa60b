"""Each rule of the three grid games on a stacked table, worked out by hand."""

import hashlib
import struct

import pytest

import tourney

DEAL = "0123456789abcdef0123456789abcdef"


def table(name, *grids, deck, discard="", won=None, **options):
    """Seat 0 is to draw. In a grid, `(7)` is a face-down 7. The deck's top card comes first."""
    rows = [grid.split() for grid in grids]
    game = tourney.new_game(name, len(rows), DEAL, **{"slots": max(2, *map(len, rows))} | options)
    game.grids = [[None if card[0] == "(" else card for card in row] for row in rows]
    game.face_down = [[card[1:-1] if card[0] == "(" else None for card in row] for row in rows]
    game.deck, game.discard, game.held = deck.split()[::-1], discard.split(), None
    game.hand, game.hands_won, game.gone_out, game.winners = 1, won or [0] * len(rows), (), ()
    game.notes.clear()
    game.start_turn(0)
    if game.legal() == ("draw",):
        game.apply("draw")
    return game


def story(game, seat=None):
    """The events since seat `seat`, by default the last, was asked."""
    events = game.view(game.players - 1 if seat is None else seat).events
    fields = ((e.seat, e.kind, e.card, e.slot, e.other) for e in events if e.kind != "turn")
    return [" ".join(str(part) for part in event if part is not None) for event in fields]


def grid(game, seat):
    return " ".join(card or "_" for card in game.view(0).grids[seat])


def shuffled(cards, label):
    count = len(cards) - 1
    words = struct.unpack(
        f"<{count}I", hashlib.shake_256(f"{DEAL}/{label}".encode()).digest(4 * count)
    )
    for i, word in zip(range(count, 0, -1), words, strict=True):
        cards[i], cards[word % (i + 1)] = cards[word % (i + 1)], cards[i]
    return cards


def standard_pack():
    return [rank for rank in ["A", *map(str, range(2, 11)), "J", "Q", "K"] for _ in range(4)]


def dealt(name, **options):
    game = tourney.games.set_table(name, 2, DEAL, options)
    game.begin()
    return game


def test_g1_slots_are_filled_from_the_top_seat_by_seat():
    cards, game = shuffled(standard_pack(), "hand/1"), dealt("trash-can")
    assert [list(row) for row in game.face_down] == [cards[:8], cards[8:16]]
    assert (game.deck[::-1], game.discard) == (cards[16:], [])


def test_g1_in_trashed_the_next_card_starts_the_discard_pile():
    pack = (
        [str(n) for n in range(1, 11) for _ in range(4)]
        + ["wild"] * 4
        + ["stop"] * 8
        + ["trashed"] * 4
    )
    assert dealt("trashed").discard == [shuffled(pack, "hand/1")[20]]


@pytest.mark.parametrize("name", ["trash-can", "trash"])
def test_g1_face_down_cards_stay_and_the_winner_has_a_slot_less(name):
    game = dealt(name, slots=3)
    game.face_down, game.hands_won = [[None, None, None], ["Q", None, "9"]], [1, 0]
    game.deal_hand()
    pack = standard_pack()
    pack.remove("Q"), pack.remove("9")
    cards = shuffled(pack, "hand/2")
    assert game.face_down == [cards[:2], ["Q", cards[2], "9"]]


def test_g1_in_trashed_face_down_cards_are_gathered_and_seat_0_leads():
    game = table("trashed", "(stop) (stop) (stop)", "1 2 (9)", deck="stop 3")
    events = game.view(0).events
    second = [event.kind for event in events].index("hand")
    assert (game.view(0).hands_won, events[second + 1].seat) == ((0, 1), 0)
    assert game.face_down[0] != ["stop"] * 3


def test_g2_a_number_goes_on_its_slot_and_play_goes_on_with_the_card_beneath():
    game = table("trash-can", "(3) (J) (9)", "(J) (J) (J)", deck="A K")
    assert story(game)[:6] == [
        "0 draw A",
        "0 place A 1",
        "0 pick-up 3 1",
        "0 place 3 3",
        "0 pick-up 9 3",
        "0 discard 9",
    ]


def test_g2_a_number_that_is_shown_or_beyond_the_grid_is_not_playable():
    game = table("trash-can", "A (J) (J)", "A (J) (J)", deck="A 4 K")
    assert story(game) == ["0 draw A", "0 discard A", "1 draw 4", "1 discard 4", "0 draw K"]


def test_g2_a_wild_covers_only_a_face_down_slot():
    assert table("trash-can", "A K (J) (J)", "(J) (J)", deck="K").legal() == ("place 3", "place 4")


def test_g3_and_c3_the_hand_ends_at_once_and_the_last_card_is_not_played():
    game = table("trash-can", "A (K)", "(J) (J)", deck="2", wins=1)
    assert story(game) == ["0 draw 2", "0 place 2 2", "0 pick-up K 2", "0 out", "0 end"]
    assert (game.actor, game.scores(), game.ranks()) == (None, (1, 0), (1, 2))


def test_g4_the_last_grid_must_be_filled_and_losers_rank_by_hands_won():
    game = table(
        "trash-can", "(J)", "(J) (J)", "(J) (J) (J)", "(J) (J)", deck="Q Q Q Q A", won=[2, 1, 0, 1]
    )
    assert (game.scores(), game.ranks()) == ((3, 1, 0, 1), (1, 2, 4, 2))


def test_g4_of_those_who_reach_the_wins_the_earliest_to_go_out_is_ahead():
    game = table("trash", "A (J)", "(2) 2", deck="A", wins=1)
    assert (game.scores(), game.ranks()) == ((1, 1), (2, 1))


def test_g5_every_seat_sees_the_same_and_no_face_down_card():
    game = table("trash-can", "(3) (J) (9)", "(Q) (Q) (Q)", deck="K")
    assert (game.view(1).held, game.view(1).grids) == ("K", ((None,) * 3,) * 2)
    assert game.view(0).events == game.view(1).events[1:]  # seat 0 has heard of its turn


def test_c1_only_a_playable_discard_may_be_taken():
    game = table("trash-can", "(J) (J) (J)", "(J) (J) (J)", deck="K", discard="2")
    assert game.legal() == ("draw", "take")
    game.apply("take")
    assert (grid(game, 0), game.view(0).discard) == ("_ 2 _", ("J",))
    assert (game.actor, game.view(0).held) == (1, "K")  # the J could not be taken


def test_c2_an_empty_deck_is_made_from_all_discards_but_the_top_one():
    game = table("trash-can", "(J) (J)", "(J) (J)", deck="", discard="K K K Q")
    view = game.view(0)
    assert (view.held, view.deck_size, view.known_deck, view.discard) == (
        "K",
        2,
        ("K", "K"),
        ("Q",),
    )


def test_c_the_last_hands_winner_leads():
    game = table("trash-can", "(J) (J) (J)", "A 2 (J)", deck="Q 3")
    events = game.view(0).events
    assert events[[event.kind for event in events].index("hand") + 1].seat == 1


def test_c_the_example():
    mine, theirs = "(Q) (Q) (6) (Q) (Q) (J) (Q) (Q)", "(8) (A) (A) (A) (A) (2) (2) (J)"
    game = table("trash-can", mine, theirs, deck="9 K 3 K")
    assert story(game) == ["0 draw 9", "0 discard 9", "1 draw K"]
    game.apply("place 1")
    assert story(game) == [
        *("1 place K 1", "1 pick-up 8 1", "1 place 8 8", "1 pick-up J 8", "1 discard J"),
        *(
            "0 draw 3",
            "0 place 3 3",
            "0 pick-up 6 3",
            "0 place 6 6",
            "0 pick-up J 6",
            "0 discard J",
        ),
        "1 draw K",
    ]


def test_c_the_example_of_a_wild_that_moves():
    game = table("trash-can", "A 2 3 4 (J) 6 K 8", "(J)", deck="7", wins=1)
    assert (grid(game, 0), game.ranks()) == ("A 2 3 4 K 6 7 8", (1, 2))


def test_h1_the_discard_pile_is_never_offered():
    assert table("trash", "(J) (J)", "(J) (J)", deck="K", discard="A").legal() == (
        "place 1",
        "place 2",
    )


def test_h2_and_h3_a_card_passes_clockwise_and_the_seat_after_the_drawer_draws_next():
    game = table("trash", "A (J) (J)", "A (J) (J)", "(2) (Q) (J)", deck="A K")
    assert story(game) == [
        *("0 draw A", "0 pass-on A 2", "2 place A 1", "2 pick-up 2 1", "2 place 2 2"),
        *("2 pick-up Q 2", "2 discard Q", "1 draw K"),
    ]


def test_h4_a_player_who_goes_out_passes_even_a_king_and_both_may_win():
    game = table("trash", "A (K)", "A (J)", "(J) (J)", deck="2", wins=1)
    assert story(game) == [
        *("0 draw 2", "0 place 2 2", "0 pick-up K 2", "0 out", "0 pass-on K 1"),
        *("1 place K 2", "1 pick-up J 2", "1 out", "1 discard J", "0 end"),
    ]
    assert (game.scores(), game.ranks()) == ((1, 1, 0), (1, 2, 3))


def test_h_the_example_and_the_first_to_go_out_leads():
    game = table("trash", "A 2 3 4 5 6 7 8 (Q) (J)", "A 2 3 4 5 6 7 8 9 (J)", deck="K")
    game.grids[1], game.face_down[1] = [*game.grids[1][:9], "10"], [None] * 10
    game.hands_won, game.gone_out = [0, 1], (1,)
    game.end_hand()
    assert (game.face_down[0][8:], len(game.face_down[0]), len(game.face_down[1])) == (
        ["Q", "J"],
        10,
        9,
    )
    assert (len(game.deck), game.actor) == (52 - 19, 1)


def test_t1_stop_is_never_playable():
    game = table("trashed", "(9) (9)", "(9) (9)", deck="stop wild")
    assert story(game) == ["0 draw stop", "0 discard stop", "1 draw wild"]


def test_t2_trashed_takes_a_shown_number_whose_slot_is_face_down():
    game = table(
        "trashed",
        "(stop) (9) 3 (9) trashed",
        "1 2 3 wild 5",
        "1 (9) (9) (9) (9)",
        deck="trashed wild",
    )
    assert set(game.legal()) == {"trash 1 1", "trash 1 2", "trash 2 1"}
    game.apply("trash 2 1")
    assert (grid(game, 0), grid(game, 2)) == ("1 _ 3 _ trashed", "trashed _ _ _ _")


def test_t2_trashed_is_discarded_if_there_is_nothing_to_take():
    assert (
        story(table("trashed", "(9) (9)", "wild (9) (9)", deck="trashed wild"))[1]
        == "0 discard trashed"
    )


def test_t3_a_trashed_slot_is_not_filled_and_its_card_is_picked_up():
    game = table("trashed", "trashed 2 (stop)", "(9) (9) 3", deck="wild", wins=1)
    assert game.legal() == ("place 1", "place 3")
    game.apply("place 1")  # which frees the trashed card to take the 3
    assert (grid(game, 0), grid(game, 1), game.ranks()) == ("wild 2 3", "_ _ trashed", (1, 2))


@pytest.mark.parametrize(
    ("name", "chosen", "settled"),
    [
        ("trash-can", {}, {"slots": 8, "wins": 8}),
        ("trash", {}, {"slots": 10, "wins": 10}),
        ("trash", {"slots": 4}, {"slots": 4, "wins": 4}),
        ("trashed", {}, {"slots": 10, "stops": 8, "trasheds": 4, "wilds": 4, "wins": 3}),
        ("trashed", {"slots": 2}, {"slots": 2, "stops": 8, "trasheds": 4, "wilds": 4, "wins": 2}),
    ],
)
def test_options_have_their_defaults(name, chosen, settled):
    assert tourney.new_game(name, **chosen).options == settled


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("trashd", {}, "Did you mean 'trashed'"),
        ("trash", {"players": 5}, "2, 3 or 4 players"),
        ("trash", {"slot": 3}, "Did you mean 'slots'"),
        ("trash", {"slots": 11}, "from 1 to 10"),
        ("trash", {"slots": True}, "from 1 to 10"),
        ("trash", {"slots": 3, "wins": 4}, "from 1 to 3"),
        ("trashed", {"wilds": 0}, "from 1 to 12"),
        ("trashed", {"stops": 0, "trasheds": 3}, "at least 8, not 7"),
        ("trash-pandas", {"slots": 3}, "There are none"),
        ("trash", {"deal": "XYZ"}, "32 lower-case hex digits"),
    ],
)
def test_a_wrong_setting_is_told_the_right_ones(name, settings, message):
    with pytest.raises(tourney.TourneyError, match=message):
        tourney.new_game(name, **settings)


@pytest.mark.parametrize(
    ("spelling", "name"),
    [("Trash Pandas", "trash-pandas"), ("trash_pandas", "trash-pandas"), ("TRASH", "trash")],
)
def test_a_game_is_named_in_any_usual_spelling(spelling, name):
    assert tourney.new_game(spelling).view(0).game == name


def test_the_scoresheet_says_who_won_which_hand():
    assert table("trash-can", "A (J)", "(J) (J)", deck="2", wins=1).scoresheet() == {
        "hands": ["1", ""]
    }
