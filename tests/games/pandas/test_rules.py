"""Each rule of Trash Pandas on a stacked table, with what should happen worked out by hand."""

import hashlib
import struct

import pytest
from helpers import PANDAS_PACK, loaded

import tourney
from tourney.games.pandas.cards import TOKENS

DEAL = "0123456789abcdef0123456789abcdef"
ALL_SIX = "draw2 stash2 either steal mask swap"


def table(*hands, rolls="", deck="blammo " * 9, down=(), up=(), discard="", thefts=()):
    """Seat 0 is at the start of its turn. Cards and rolls are given as words."""

    def piles(texts):
        return [tuple(text.split()) for text in [*texts, *[""] * 4][: len(hands)]]

    game = tourney.new_game("trash-pandas", len(hands), DEAL)
    game.ready, game.fresh, game.face_down, game.face_up = (
        piles(hands),
        piles(()),
        piles(down),
        piles(up),
    )
    game.hand_sizes = list(map(len, game.ready))
    game.stash_sizes = list(map(len, game.stashes()))
    game.deck, game.discard, game.tokens, game.die = (
        tuple(deck.split()),
        tuple(discard.split()),
        (),
        None,
    )
    game.rolls, game.thefts = loaded(*map(TOKENS.index, rolls.split())), loaded(*thefts)
    game.notes.clear()
    game.offer_again("start")
    if game.legal() == ("roll",):
        game.apply("roll")
    return game


def play(game, actions):
    for action in actions.split(", "):
        game.apply(action)
    return game


def legal(game):
    return set(game.legal())


def hand(game, seat):
    return sorted(game.view(seat).hand)


def kinds(game, seat):
    return [event.kind for event in game.view(seat).events]


def words(label, count):
    return struct.unpack(
        f"<{count}I", hashlib.shake_256(f"{DEAL}/{label}".encode()).digest(4 * count)
    )


def test_a3_a_single_legal_action_is_taken_without_asking():
    game = table("", "", rolls="draw2")
    assert game.legal() == ("stop", "roll")
    game.apply("stop")  # the opponent can only pass, and draw2 is the only token
    assert (game.actor, legal(game)) == (0, {"draw 0", "draw 1", "draw 2"})


def test_a3_nobody_learns_whether_another_seat_was_asked():
    asked = play(table("", "yumyum", rolls="draw2"), "stop, pass")
    not_asked = play(table("", "pie", rolls="draw2"), "stop")
    assert asked.view(0) == not_asked.view(0)


def test_p1_seats_are_dealt_3_4_5_and_6_from_the_top_of_the_shuffled_deck():
    cards = [card for card, count in PANDAS_PACK.items() for _ in range(count)]
    for i, word in zip(range(52, 0, -1), words("deck", 52), strict=True):
        cards[i], cards[word % (i + 1)] = cards[word % (i + 1)], cards[i]
    game = tourney.new_game("trash-pandas", 4, DEAL)
    hands = [list(game.view(seat).hand) for seat in range(4)]
    assert hands == [cards[:3], cards[3:7], cards[7:12], cards[12:18]]
    assert game.view(0).deck_size == 35


def test_p2_a_drawn_card_can_be_stashed_but_not_played_that_turn():
    game = play(
        table("", "", rolls="draw2 stash2 either", deck="pie pie blammo"), "roll, roll, stop"
    )
    play(game, "use draw2, draw 2")
    assert legal(game) == {"use stash2", "use either"}
    assert legal(play(game, "use stash2")) == {"stash pie", "done"}


def test_p2_stashing_takes_the_fresh_copy():
    game = table("pie", "", rolls="draw2 either stash2", deck="pie blammo")
    play(game, "roll, roll, stop, use draw2, draw 1, use either, stash pie")
    assert legal(game) == {"use stash2", "pie stash2"}


def test_p2_cards_stop_being_fresh_when_the_turn_ends():
    game = play(table("", "", rolls="draw2", deck="yumyum pie"), "stop, draw 1")
    assert (game.view(0).turn, game.view(0).fresh) == (1, ())
    assert legal(play(game, "stop")) == {"pass", "yumyum"}


def test_p2_freshness_binds_an_opponent_too():
    game = table("pie", "doggo", rolls="steal", deck="doggo kitteh blammo", thefts=[0])
    # Its new Doggo and Kitteh cannot stop the second theft.
    play(game, "stop, pie steal, doggo, draw 2")
    assert (hand(game, 0), hand(game, 1)) == (["doggo"], ["kitteh"])


def test_p3_each_turn_rolls_from_its_own_stream():
    game = play(table("", "", rolls="draw2"), "stop, draw 0")
    assert game.view(1).tokens == (TOKENS[words("die/1/1", 1)[0] % 6],)


def test_p3_six_tokens_are_the_limit():
    assert legal(play(table("", "", rolls=ALL_SIX), "roll, roll, roll, roll")) == {"stop", "roll"}
    assert (
        play(table("", "", rolls=ALL_SIX), "roll, roll, roll, roll, roll").view(0).phase
        == "resolve"
    )


def test_p4_a_turn_starts_with_a_roll_or_a_free_play():
    game = table("shiny feesh blammo nanners", "", down=["", "pie"], discard="doggo")
    assert legal(game) == {"roll", "shiny 1", "feesh doggo"}


def test_p5_blammo_gives_back_the_token_just_rolled():
    game = play(table("blammo", "", rolls="mask steal steal"), "roll, blammo")
    assert (game.view(0).tokens, game.view(0).discard, game.view(0).phase) == (
        ("mask", "steal"),
        ("blammo",),
        "safe",
    )


def test_p6_a_repeat_offers_blammo_nanners_or_bust():
    assert legal(play(table("blammo nanners", "", rolls="mask mask"), "roll")) == {
        "blammo",
        "nanners",
        "bust",
    }


def test_p6_blammo_after_a_repeat_keeps_the_tokens():
    game = play(table("blammo", "", rolls="mask mask steal"), "roll, blammo")
    assert game.view(0).tokens == ("mask", "steal")


def test_p6_nanners_cancels_the_roll_and_stops():
    game = play(table("nanners", "yumyum", rolls="draw2 draw2"), "roll, nanners")
    assert (game.actor, legal(game), game.view(0).tokens) == (1, {"pass", "yumyum"}, ("draw2",))


def test_p6_a_bust_loses_the_tokens_and_draws_one_card():
    game = play(table("", "", rolls="draw2 draw2", deck="shiny pie"), "roll")
    assert (hand(game, 0), game.view(0).turn, game.view(0).deck_size) == (["shiny"], 1, 1)


def test_p7_opponents_answer_clockwise_and_the_first_yumyum_forces_a_roll():
    game = play(table("", "yumyum", "yumyum yumyum", "yumyum", rolls="mask steal"), "stop")
    assert game.actor == 1
    assert play(game, "pass").actor == 2
    assert play(game, "yumyum").actor == 0
    assert game.view(0).tokens == ("mask", "steal")
    assert play(game, "stop").actor == 1


def test_p7_nobody_is_asked_at_the_limit():
    game = play(table("", "yumyum", rolls=ALL_SIX), "roll, roll, roll, roll, roll")
    assert (game.actor, game.view(0).phase) == (0, "resolve")


def test_p8_swap_is_exchanged_for_a_token_not_collected_and_cannot_be_used():
    game = play(table("pie", "", rolls="swap mask"), "roll, stop")
    assert legal(game) == {
        "use mask",
        "pie mask",
        "swap draw2",
        "swap stash2",
        "swap either",
        "swap steal",
    }
    assert legal(play(game, "swap steal")) == {"use mask", "pie mask", "use steal", "pie steal"}


def test_p8_a_token_already_used_still_counts_as_collected():
    game = play(table("", "", rolls="swap draw2"), "roll, stop, use draw2, draw 0")
    assert "swap draw2" not in legal(game)


def test_p8_pie_resolves_a_token_twice_with_no_free_play_between():
    game = play(
        table("pie feesh", "", rolls="draw2", discard="shiny"), "roll, stop, pie draw2, draw 2"
    )
    assert legal(game) == {"draw 0", "draw 1", "draw 2"}
    assert play(game, "draw 1").view(0).turn == 1
    assert hand(game, 0) == ["blammo", "blammo", "blammo", "feesh"]


def test_p8_with_all_six_swap_is_dropped():
    game = play(table("", "", rolls=ALL_SIX), "roll, roll, roll, roll, roll")
    assert legal(game) == {"use draw2", "use stash2", "use either", "use steal", "use mask"}


def test_p9_draw2_is_limited_by_the_deck():
    assert legal(play(table("", "", rolls="draw2", deck="pie"), "stop")) == {"draw 0", "draw 1"}


def test_p9_stash2_stashes_up_to_two_face_down():
    game = play(
        table("nanners nanners doggo", "", rolls="stash2"), "stop, stash nanners, stash doggo"
    )
    assert (game.view(0).stash, game.view(0).turn, game.view(1).face_up) == (
        ("nanners", "doggo"),
        1,
        ((), ()),
    )
    assert play(table("nanners", "", rolls="stash2"), "stop, done").view(0).stash == ()


def test_p9_either_draws_one_or_stashes_one():
    assert legal(play(table("doggo", "", rolls="either"), "stop")) == {"draw 1", "stash doggo"}


def test_p9_steal_needs_an_opponent_with_a_card():
    assert legal(play(table("", "pie", "", "pie", rolls="steal"), "stop")) == {"steal 1", "steal 3"}
    assert "nothing" in kinds(play(table("", "", rolls="steal"), "stop"), 0)


def test_p9_mask_lets_opponents_stash_face_up_and_draws_one_for_each():
    game = table("", "pie", "pie", "pie", rolls="mask", deck="pie doggo kitteh shiny")
    play(game, "stop, stash pie, pass, stash pie")
    assert hand(game, 0) == ["doggo", "kitteh", "pie"]
    assert game.view(0).face_up == ((), ("pie",), (), ("pie",))


def test_p10_doggo_ends_the_theft_and_draws_two_or_none():
    game = play(table("", "doggo pie", rolls="steal"), "stop, doggo")
    assert (game.actor, legal(game)) == (1, {"draw 0", "draw 2"})
    assert (hand(play(game, "draw 2"), 1), hand(game, 0)) == (["blammo", "blammo", "pie"], [])
    assert legal(play(table("", "doggo", rolls="steal", deck="pie"), "stop, doggo")) == {
        "draw 0",
        "draw 1",
    }


def test_p10_kitteh_turns_the_theft_round():
    game = play(table("nanners", "kitteh", rolls="steal", thefts=[0]), "stop, kitteh")
    assert (hand(game, 0), hand(game, 1)) == ([], ["nanners"])


def test_p10_kitteh_can_be_answered_with_kitteh():
    game = play(table("kitteh", "kitteh pie", rolls="steal", thefts=[0]), "stop, kitteh, kitteh")
    assert (hand(game, 0), hand(game, 1)) == (["pie"], [])


def test_p10_a_turned_theft_ends_if_the_new_victim_has_nothing_there():
    game = play(table("shiny doggo", "kitteh", down=["", "pie"], rolls="mask"), "shiny 1, kitteh")
    assert (game.view(0).phase, game.view(0).stash_sizes, hand(game, 0)) == (
        "safe",
        (0, 1),
        ["doggo"],
    )


@pytest.mark.parametrize(("index", "card"), [(0, "blammo"), (1, "nanners"), (2, "shiny")])
def test_p10_a_random_card_is_counted_in_card_order(index, card):
    game = play(table("", "shiny blammo nanners", rolls="steal", thefts=[index]), "stop")
    assert hand(game, 0) == [card]


@pytest.mark.parametrize(("index", "fresh"), [(0, ("nanners",)), (1, ())])
def test_p10_fresh_copies_are_counted_after_the_others(index, fresh):
    game = table(
        "nanners", "kitteh", rolls="draw2 steal stash2", deck="nanners pie", thefts=[index]
    )
    play(game, "roll, roll, stop, use draw2, draw 1, use steal, kitteh")
    assert game.view(0).fresh == fresh


def test_p10_from_a_stash_the_thief_chooses_a_face_up_card_or_a_hidden_one():
    game = play(
        table("shiny", "", down=["", "pie feesh"], up=["", "doggo"], rolls="mask", thefts=[1]),
        "shiny 1",
    )
    assert legal(game) == {"take doggo", "take hidden"}
    assert hand(play(game.copy(), "take doggo"), 0) == ["doggo"]
    assert hand(play(game, "take hidden"), 0) == ["feesh"]


def test_p11_a_fetched_card_can_be_played_at_once_but_feesh_cannot_fetch_feesh():
    game = play(table("feesh", "", rolls="mask mask", discard="feesh nanners"), "roll, roll")
    assert legal(game) == {"bust", "feesh nanners"}
    assert legal(play(game, "feesh nanners")) == {"bust", "nanners"}
    assert game.view(1).discard == ("feesh", "feesh")


def six_tokens_resolved(deck):
    game = play(table("", "", rolls=ALL_SIX, deck=deck), "roll, roll, roll, roll, roll")
    return play(
        game, "use stash2, use steal, use mask, use draw2" + ", draw 0, stash pie" * (deck != "pie")
    )


def test_p12_six_tokens_earn_a_bonus_turn_with_a_limit_of_three():
    game = six_tokens_resolved("pie pie pie")
    view = game.view(0)
    assert (view.turn, view.bonus, view.tokens) == (0, True, (TOKENS[words("die/0/2", 1)[0] % 6],))
    game.tokens, game.rolls = ("mask",), loaded(0, 1)
    assert play(game, "roll, roll").view(0).phase == "resolve"


def test_p12_the_bonus_turn_is_taken_even_with_an_empty_deck():
    view = six_tokens_resolved("pie").view(0)
    assert (view.deck_size, view.bonus, view.result) == (0, True, None)


def test_p13_the_game_ends_with_the_turn_that_draws_the_last_card():
    game = play(table("", "", rolls="draw2 stash2", deck="pie"), "roll, stop, use draw2, draw 1")
    assert game.actor == 0
    assert (play(game, "stash pie").actor, game.legal(), game.scores()) == (None, (), (6, 0))


@pytest.mark.parametrize(
    ("card", "counts", "points"),
    [
        ("feesh", (3, 2, 1), (5, 3, 1)),
        ("feesh", (2, 2, 1), (4, 4, 3)),
        ("pie", (4, 3, 3, 1), (6, 1, 1, 1)),
        ("pie", (4, 3, 2, 1), (6, 2, 1, 0)),
        ("shiny", (1, 1, 0), (2, 2, 0)),
        ("shiny", (2, 1), (3, 0)),
        ("nanners", (3, 1, 1), (7, 0, 0)),
        ("nanners", (4, 3, 2, 1), (7, 0, 0, 0)),
        ("yumyum", (3, 2, 1), (4, 2, 0)),
        ("blammo", (4, 4, 1), (4, 4, 1)),
        ("doggo", (2, 1), (0, 0)),
    ],
)
def test_p14_scoring(card, counts, points):
    assert (
        table(*[""] * len(counts), rolls="mask", down=[f"{card} " * n for n in counts]).scores()
        == points
    )


def test_p14_face_up_and_face_down_count_alike_and_the_hand_does_not():
    assert table("", "pie pie pie", rolls="mask", down=["pie", "pie"], up=["pie", ""]).scores() == (
        6,
        2,
    )


@pytest.mark.parametrize(
    ("stashes", "ranks"),
    [
        (["blammo blammo", "blammo doggo kitteh"], (1, 2)),
        (["blammo doggo doggo doggo", "blammo doggo kitteh"], (2, 1)),
        (["blammo doggo", "blammo doggo doggo"], (2, 1)),
        (["blammo doggo", "blammo kitteh", "blammo"], (1, 1, 3)),
    ],
)
def test_p15_score_then_kinds_then_cards(stashes, ranks):
    assert table(*[""] * len(stashes), rolls="mask", down=stashes).ranks() == ranks


def test_p16_only_its_owner_sees_a_drawn_or_stashed_card():
    game = play(
        table("", "", rolls="draw2 stash2", deck="doggo pie pie"),
        "roll, stop, use draw2, draw 2, stash doggo",
    )
    seen = {event.kind: event for event in game.view(1).events}
    assert (seen["draw"].count, seen["draw"].cards, seen["stash"].card) == (2, None, None)
    assert (game.view(1).hand_sizes, game.view(1).stash_sizes) == ((1, 0), (1, 0))


def test_p16_a_card_taken_at_random_is_seen_by_thief_and_victim_only():
    game = play(table("", "pie", "", rolls="steal", thefts=[0]), "stop")
    taken = [
        next(e.card for e in game.view(seat).events if e.kind == "take-hand") for seat in range(3)
    ]
    assert taken == ["pie", "pie", None]
    assert (game.view(1).known[0].hand, game.view(2).known[0].hand) == (("pie",), ())


def test_p16_a_shown_card_is_known_until_a_hidden_move_makes_it_uncertain():
    game = play(table("doggo", "", rolls="mask stash2", deck="shiny pie"), "roll, stop, use mask")
    assert game.view(1).known[0].hand == ("shiny",)
    known = play(game, "stash doggo").view(1).known[0]
    assert (known.hand, known.either) == ((), ("shiny",))


def test_p16_a_thief_no_longer_counts_the_card_that_it_took_as_the_victims():
    game = table("", "", "", rolls="mask steal", deck="pie pie", thefts=[0])
    game.gain(1, ("doggo", "shiny"))
    game.show(1, "doggo"), game.show(1, "shiny")
    play(game, "roll, stop, use steal")  # it takes the Shiny, and an onlooker cannot tell which
    assert (game.view(0).known[1].hand, game.view(2).known[1].hand) == (("doggo",), ())


def test_p16_everyone_can_count_the_cards_that_must_be_fresh():
    game = play(
        table("doggo", "", rolls="draw2 either stash2"), "roll, roll, stop, use draw2, draw 2"
    )
    assert game.view(1).fresh_counts == (2, 0)
    assert play(game, "use either, stash doggo").view(1).fresh_counts == (1, 0)
