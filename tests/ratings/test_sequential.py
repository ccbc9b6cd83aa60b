"""The interval that stays valid however often `compare` looks at it."""

import random

import pytest

from tourney.ratings.sequential import choose_verdict, sequential_interval


def verdict(scores, margin=0.02, batch_rounds=1):
    low, high = sequential_interval(scores, batch_rounds)
    return choose_verdict((low - 0.5, high - 0.5), margin)


def sequential_verdict(chance, rng, rounds, spread=0):
    scores = []
    while len(scores) < rounds:
        odds = rng.gauss(chance, spread)
        scores += [((rng.random() < odds) + (rng.random() < odds)) / 2 for _ in range(50)]
        if len(scores) >= 150 and (found := verdict(scores, batch_rounds=50)) != "undecided":
            return found
    return "undecided"


def test_the_sequential_test_is_seldom_wrong_however_often_it_looks():
    rng = random.Random(5)
    assert sum(sequential_verdict(0.5, rng, 1000) in ("better", "worse") for _ in range(100)) <= 5
    assert [sequential_verdict(0.55, rng, 5000) for _ in range(30)].count("better") >= 27
    assert sequential_verdict(0.4, rng, 5000) == "worse"


def test_the_sequential_test_is_seldom_wrong_when_batches_disagree():
    rng = random.Random(5)
    found = [sequential_verdict(0.5, rng, 500, spread=0.3) for _ in range(100)]
    assert found.count("better") + found.count("worse") <= 8


@pytest.mark.parametrize("score", [0.497, 0.503])
def test_bots_are_equal_only_when_both_ends_of_the_interval_are_within_the_margin(score):
    scores = [score] * 400
    nearer, further = sorted(abs(end - 0.5) for end in sequential_interval(scores))
    assert verdict(scores, further + 0.001) == "equal"
    assert verdict(scores, (nearer + further) / 2) == "undecided"


def test_a_run_of_wins_is_judged_no_sooner_than_is_safe_and_not_much_later():
    # A bot that wins a round with probability p wins n in a row with probability p ** n. So no
    # test that errs 2.5% of the time may rule out a p above 0.025 ** (1 / n).
    for wins in range(1, 41):
        low, high = sequential_interval([1] * wins)
        assert low <= 0.025 ** (1 / wins)
        assert high == 1
        if wins == 10:
            assert verdict([1] * wins) == "better"
    assert low > 0.85  # the limit is 0.912


def test_the_sequential_test_errs_on_a_fair_coin_at_most_one_time_in_forty_each_way():
    """Exactly, over every course of 100 rounds, with a look after each."""
    going, wrong = {0: 1.0}, 0.0  # by the number of wins, the chance of no verdict yet
    for rounds in range(1, 101):
        going = {w: (going.get(w, 0) + going.get(w - 1, 0)) / 2 for w in range(max(going) + 2)}
        if verdict([1] * max(going) + [0] * (rounds - max(going))) == "better":
            wrong += going.pop(max(going))
    assert 1 / 200 < wrong <= 1 / 40  # a test that never spoke would never err


def test_three_blocks_that_agree_do_not_settle_a_lead_that_a_lucky_style_could_give():
    block = [1.0] * 35 + [0.0] * 15
    assert sequential_interval(block * 3, 50)[0] < 0.5 < sequential_interval(block * 6, 50)[0]


def test_one_block_is_no_surer_than_two():
    assert sequential_interval([0] * 50, 50)[1] > sequential_interval([0] * 100, 50)[1] > 0.5
