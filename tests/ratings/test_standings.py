"""The table: ratings, intervals, verdicts and reports."""

import csv
import io
import math
import random
import statistics
from collections import defaultdict
from itertools import combinations, permutations

import msgspec
import pytest
import trueskill
from helpers import lines
from trueskill.mathematics import Gaussian

import tourney
from tourney.ratings.intervals import student_z
from tourney.ratings.table import unfit_benchmarks


def game(round, seats, ranks, faults=()):
    return {
        "format": 1, "id": 1, "round": round, "game": "trash-pandas", "rules": 1, "options": {},
        "deal": "0" * 32, "seats": list(seats), "moves": [], "scores": [0] * len(seats),
        "ranks": list(ranks),
        "faults": [{"seat": seat, "kind": "crash", "move": 0} for seat in faults],
    }  # fmt: skip


def duel(results, bots="ab"):
    """For each round, the first bot's two results: W, L or T."""
    ranks = {"W": (1, 2), "L": (2, 1), "T": (1, 1)}
    return [
        game(number, bots, ranks[result])
        for number, pair in enumerate(results, 1)
        for result in pair
    ]


@pytest.fixture
def table(here):
    def rate(records, **options):
        rows = tourney.standings(here.write("games.jsonl", lines(records)), **options).standings
        return {row.bot: row for row in rows}

    return rate


def mixed(won, lost):
    """So many rounds won and lost outright, spread evenly so that all batches agree."""
    rounds = won + lost
    return duel("WW" if n * won % rounds < won else "LL" for n in range(rounds))


def league(strengths, rounds, rng):
    return [
        game(number, (a, b), (1, 2) if rng.random() < 0.5 + strengths[a] - strengths[b] else (2, 1))
        for number in range(1, rounds + 1)
        for pair in combinations(strengths, 2)
        for a, b in (pair, pair[::-1])
    ]


def test_scores_wins_and_faults_are_counted_as_defined(table):
    rows = table(
        [game(1, "abc", (1, 2, 3), [2]), game(1, "bca", (1, 1, 3)), game(1, "cab", (2, 1, 2))]
    )
    assert [rows[bot].score for bot in "abc"] == pytest.approx([4 / 6, 3 / 6, 2 / 6])
    assert [(rows[bot].games, rows[bot].wins, rows[bot].faults) for bot in "abc"] == [
        (3, 2, 0),
        (3, 0, 0),
        (3, 0, 1),
    ]
    assert rows["a"].wins_by_seat == (1, 1, 0)
    met = rows["b"].head_to_head["c"]
    assert (met.ahead, met.level, met.behind) == (1, 2, 0)
    assert met.score == pytest.approx(2 / 3)
    assert [rows[bot].rank for bot in "abc"] == [1, 2, 3]


def test_one_game_is_rated_as_the_trueskill_package_rates_it(table):
    model = trueskill.TrueSkill(tau=0, draw_probability=0.5 / 6)
    (winner,), (loser,) = model.rate([(model.create_rating(),), (model.create_rating(),)])
    rows = table(duel(["W"]))
    assert (rows["a"].mu, rows["a"].sigma, rows["b"].mu) == pytest.approx(
        (winner.mu, winner.sigma, loser.mu), abs=0.002
    )


def fitted_by_the_package(records):
    """Expectation propagation with a message for every game, each from the package's `rate`."""
    draws = sum(record["ranks"] == [1, 1] for record in records)
    model = trueskill.TrueSkill(tau=0, draw_probability=(draws + 0.5) / (len(records) + 5))
    beliefs = {bot: model.create_rating() for record in records for bot in record["seats"]}
    messages = defaultdict(Gaussian)
    for _ in range(40):
        for number, record in enumerate(records):
            rest = [beliefs[bot] / messages[number, bot] for bot in record["seats"]]
            rated = model.rate([(trueskill.Rating(one),) for one in rest], record["ranks"])
            for bot, before, (after,) in zip(record["seats"], rest, rated, strict=True):
                beliefs[bot], messages[number, bot] = after, after / before
    return beliefs


def test_a_league_with_draws_is_rated_as_the_packages_own_rate_would_settle_on(table):
    records = league({"a": 0.3, "b": 0.15, "c": 0, "d": 0}, 2, random.Random(6))
    records += duel(["TT", "T"], "ad") + duel(["T"], "bc")
    rows, due = table(records), fitted_by_the_package(records)
    mean = statistics.fmean(rating.mu for rating in due.values())
    for bot, rating in due.items():
        assert rows[bot].mu - 25 == pytest.approx(rating.mu - mean, abs=0.002)
        assert rows[bot].sigma == pytest.approx(rating.sigma, abs=0.002)


def test_a_large_field_gets_the_ratings_that_release_1_0_0_gave(table):
    strengths = {f"{number:02}": number / 300 for number in range(64)} | {"hopeless": -1}
    rows = table(league(strengths, 2, random.Random(7)))
    assert [rows[bot].mu for bot in ("00", "31", "63", "hopeless")] == pytest.approx(
        [23.869, 25.466, 26.765, 6.453], abs=0.002
    )


def test_two_runs_joined_in_one_file_keep_all_their_rounds(here, table):
    first, second = duel(["WW", "LL", "WW"] * 10), duel(["LL", "WW", "WL"] * 10)
    joined = first + [record | {"deal": "1" * 32} for record in second]
    assert tourney.standings(here.write("joined.jsonl", lines(joined))).rounds == 60
    in_one_run = first + [record | {"round": record["round"] + 30} for record in second]
    assert table(joined) == table(in_one_run)
    assert tourney.standings(here.write("twice.jsonl", lines(first * 2))).rounds == 30


def test_sixty_wins_and_then_forty_losses_rate_the_winner_higher_by_the_right_gap(table):
    rows = table(duel(["WW"] * 300 + ["LL"] * 200))
    gap = math.sqrt(2) * trueskill.BETA * statistics.NormalDist().inv_cdf(0.6)
    assert rows["a"].mu - rows["b"].mu == pytest.approx(gap, rel=0.01)
    assert rows["a"].mu + rows["b"].mu == pytest.approx(50, abs=0.002)


def test_a_game_for_three_counts_each_pair_at_half_weight(table):
    trios = table([game(1, "abc", ranks) for ranks in [(1, 2, 3), (3, 2, 1)] * 100])
    pairs = table(
        [game(1, pair, ranks) for pair in combinations("abc", 2) for ranks in [(1, 2), (2, 1)] * 50]
    )
    assert trios["a"].sigma == pairs["a"].sigma


def test_shuffling_the_games_changes_no_number(table):
    rng = random.Random(1)
    records = league({"a": 0.1, "b": 0.05, "c": 0, "d": 0}, 40, rng)
    assert table(records) == table(rng.sample(records, len(records)))


@pytest.mark.parametrize(
    ("records", "score", "ranks"),
    [
        (duel(["WW"] * 2000), 1, (1, 2)),
        (duel(["TT"] * 50), 0.5, (1, 1)),
        ([game(number, "ab", (1, 1), [0, 1]) for number in range(1, 9)], 0.5, (1, 1)),
        (duel(["WW"]), 1, (1, 2)),
        (duel(["WW"] * 2000) + duel(["WW"] * 2000, "bc") + duel(["W"], "ca"), 4000 / 4001, (1, 2)),
    ],
    ids=["all wins", "all ties", "all forfeits", "one round", "a great upset"],
)
def test_extremes_give_finite_sensible_tables(table, records, score, ranks):
    rows = table(records)
    assert (rows["a"].score, (rows["a"].rank, rows["b"].rank)) == (pytest.approx(score), ranks)
    for row in rows.values():
        assert -50 < row.mu < 100
        assert 0 < row.sigma < 8.4
        assert 0 <= row.interval[0] <= row.score <= row.interval[1] <= 1
        assert row.interval[0] < row.interval[1]


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        (game(2, "abc", (1, 2, 3)), "the same game, seats"),
        (game(2, "ab", (1, 2)) | {"game": "trash"}, "the same game, seats"),
        (game(2, "ab", (1, 2)) | {"options": {"slots": 3}}, "slots.: 3.* the first has"),
        (game(2, "aa", (1, 2)), "make no sense"),
        (game(2, "ab", (1, 2), [2]), "make no sense"),
    ],
)
def test_games_that_cannot_share_a_table_are_refused(table, odd, message):
    with pytest.raises(tourney.TourneyError, match=message):
        table([game(1, "ab", (1, 2)), odd])


def test_rounds_that_a_bot_sat_out_add_no_certainty(table):
    late = [game(50, "ab", (1, 2)), game(50, "ab", (1, 2))]
    assert table(duel(["WL"] * 49, "cd") + late)["a"].interval == (0, 1)


def test_draws_pull_two_ratings_together_and_make_them_surer(table):
    wins = duel(["WW"] * 30 + ["LL"] * 10)
    assert table(wins + duel(["TT"] * 40))["a"].mu < table(wins)["a"].mu - 0.1
    assert table(duel(["TT"] * 40))["a"].sigma < 2


def test_a_few_lucky_rounds_prove_nothing_but_twenty_do(table):
    assert table(duel(["WW"] * 3))["a"].interval == (0, 1)
    assert table(duel(["WW"] * 4))["a"].ahead_of == ()
    rows = table(duel(["WW"] * 20))
    assert (rows["a"].ahead_of, rows["b"].ahead_of, rows["a"].more_rounds) == (("b",), (), None)


def test_the_interval_comes_from_rounds_not_games(table):
    def width(results):
        low, high = table(duel(results))["a"].interval
        return high - low

    normal = 2 * 1.96 * 0.5 / math.sqrt(500)
    assert normal < width(["WW", "LL"] * 250) < 1.02 * normal
    # Twenty rounds at 0 or 1: squares of 5, plus 1 of doubt, over 20 x (20 - z squared).
    assert width(["WW", "LL"] * 10) == pytest.approx(
        2 * 1.96 * math.sqrt(6 / 20 / (20 - 1.96**2)), rel=1e-3
    )
    # The deal decided every game, and its twin cancelled it.
    assert width(["WL"] * 500) < normal / 10


def test_verdicts_allow_for_the_number_of_pairs_and_say_how_many_more_rounds_would_tell(table):
    edge = mixed(225, 175)  # z = 2.5: enough for one pair, but not for six
    assert table(edge)["a"].ahead_of == ("b",)
    assert "b" not in table(edge + duel(["WL"] * 400, "cd"))["a"].ahead_of
    # z = 1 after 400 rounds, and 2.17 is needed: 2.17 squared times as many, less those played.
    assert table(mixed(210, 190))["a"].more_rounds == 1500


def test_each_verdict_lowers_the_bar_for_the_next(table):
    edge = mixed(223, 177)  # z = 2.3. The last pair needs 2.17, the last two 2.43
    rest = [one for pair in ("ac", "ad", "bc", "bd") for one in duel(["WW"] * 400, pair)]
    assert "b" in table(edge + rest + duel(["WW"] * 400, "cd"))["a"].ahead_of
    assert "b" not in table(edge + rest + duel(["WL"] * 400, "cd"))["a"].ahead_of


def ladder_of(bots, rounds, rng):
    """Their true scores run evenly from 13% to 87%."""
    gap = statistics.NormalDist().cdf
    return [
        game(number, (f"{a:02}", f"{b:02}"), (1, 2) if won else (2, 1))
        for number in range(1, rounds + 1)
        for a, b in permutations(range(bots), 2)
        for won in [rng.random() < gap(2.6 * (a - b) / bots)]
    ]


def test_ten_rounds_of_many_games_narrow_the_places_and_a_broken_bot_does_not_undo_it(table):
    def mean_places(rows):
        return statistics.fmean(1 + row.rank_range[1] - row.rank_range[0] for row in rows.values())

    records = ladder_of(30, 10, random.Random(8))
    assert mean_places(table(records)) <= 18
    assert mean_places(table(losing_rounds(records, {"29": 3, "28": 4}))) <= 20


def losing_rounds(records, round_of):
    """The same, but each of these bots loses every game of one round."""
    return [
        record | {"ranks": [1 + lost for lost in losing]} if any(losing) else record
        for record in records
        for losing in [[round_of.get(bot) == record["round"] for bot in record["seats"]]]
    ]


def test_a_steady_small_lead_is_doubted_in_a_field_where_bots_lose_whole_rounds(table):
    bots = "abcdefghijkl"
    level = [game(n, pair, (1, 1)) for n in range(1, 21) for pair in permutations(bots, 2)] * 2
    won = [["a", other] for other in "cdefg"]
    records = [one | {"ranks": [1, 2]} if one["seats"] in won else one for one in level]
    # a leads by 0.14, and t is 4.3. With b's own bad round in the variance, the margin is 0.12.
    # Once three bots have had such a round, another is allowed for, which makes it 0.15.
    assert "b" in table(losing_rounds(records, {"b": 1}))["a"].ahead_of
    assert "b" not in table(losing_rounds(records, {"b": 1, "k": 2, "l": 3}))["a"].ahead_of


@pytest.mark.parametrize(("rounds", "t"), [(5, 2.776), (10, 2.262), (31, 2.042)])
def test_a_lead_must_be_just_larger_than_students_table_gives(rounds, t):
    due = t * math.sqrt(rounds / (rounds - 1))
    assert student_z(due, 1, rounds) <= 1.96 <= student_z(1.02 * due, 1, rounds)


def test_a_bot_that_joined_late_is_judged_by_its_own_rounds(table):
    early = duel(["WL"] * 200, "bc")
    assert table(early + duel(["WW"] * 3, "ab"))["a"].ahead_of == ()
    assert set(table(early + duel(["WW"] * 20, "ab"))["a"].ahead_of) == {"b", "c"}


def test_equal_bots_seldom_get_a_verdict(table):
    rng = random.Random(2)
    tables = [
        table(league(dict.fromkeys("abc", 0), rng.choice([2, 10, 30]), rng)) for _ in range(100)
    ]
    assert sum(any(row.ahead_of for row in rows.values()) for rows in tables) <= 5


def styled(bots, rounds, rng):
    """Equal bots, each of whose processes is either strong or weak."""
    styles = defaultdict(lambda: rng.choice([0, 0.4]))
    return [
        game(number, seats, (1, 2) if rng.random() < 0.5 + first - second else (2, 1))
        for number in range(1, rounds + 1)
        for seats in permutations(bots, 2)
        for first, second in [[styles[bot, seats, (number - 1) // 50] for bot in seats]]
    ]


@pytest.mark.parametrize(("bots", "rounds"), [("ab", 300), ("abcd", 100)])
def test_equal_bots_whose_batches_disagree_seldom_get_a_verdict(table, bots, rounds):
    rng = random.Random(9)
    tables = [table(styled(bots, rounds, rng)).values() for _ in range(40)]
    assert sum(any(row.ahead_of for row in rows) for rows in tables) <= 3
    covered = [row.interval[0] <= 0.5 <= row.interval[1] for rows in tables for row in rows]
    assert statistics.fmean(covered) >= 0.93


def test_a_seats_steady_advantage_is_not_taken_for_batches_that_disagree(table):
    records = [
        game(number, seats, (2, 1) if seats == "ba" and number % 5 == 0 else (1, 2))
        for number in range(1, 101)
        for seats in ("ab", "ba")
    ]
    assert table(records)["a"].ahead_of == ("b",)


def test_luck_of_the_deal_that_all_bots_share_is_not_taken_for_batches_that_disagree(table):
    """Seat 0 wins on a lucky deal, and the first block has somewhat more of those."""
    records = [
        game(number, seats, (1, 2) if number % 50 < (31 if number <= 50 else 19) else (2, 1))
        for number in range(1, 101)
        for seats in permutations("abcdefghijkl", 2)
    ]
    low, high = table(records)["a"].interval
    assert high - low < 0.02


def test_a_bot_that_keeps_a_style_for_its_process_is_not_put_ahead_of_its_equal(here):
    source = """\
from tourney import Bot
STYLE = []

class Mine(Bot):
    def act(self, view):
        if not STYLE:
            STYLE.append(self.rng.random() {} 0.5)
        return "stop" if STYLE[0] and "stop" in view.legal else self.rng.choice(view.legal)
"""
    here.write("a.py", source.format("<"))
    here.write("b.py", source.format(">="))
    # With one batch for each seating, these seeds put one of the two ahead.
    for seed in (1, 2, 3):
        first, _ = here.json("run", "a.py", "b.py", "--seed", seed, "--rounds", 50)["standings"]
        assert first["ahead_of"] == []
        assert first["interval"][0] < 0.5
    found = here.json("compare", "a.py", "b.py", "--seed", 2, "--max-rounds", 100)
    assert found["verdict"] == "undecided"


def test_in_a_gauntlet_an_entry_is_measured_against_a_benchmark_head_to_head(here):
    run = here.run("copy=greedy", "random", "r2=random", "--against", "greedy", rounds=40)
    rows = {row["bot"]: row for row in run.standings["standings"]}
    assert rows["greedy"]["score"] > 0.75 > rows["copy"]["score"] == 0.5
    assert set(rows["greedy"]["ahead_of"]) == set(rows["copy"]["ahead_of"]) == {"random", "r2"}


def test_a_rank_range_counts_the_bots_that_are_clearly_above_and_below(table):
    sure = [record for pair in ("ab", "ac", "ad", "bd", "cd") for record in duel(["WW"] * 40, pair)]
    rows = table(sure + duel(["WW", "LL"] * 20, "bc"))
    assert [rows[bot].rank_range for bot in "abcd"] == [(1, 1), (2, 3), (2, 3), (4, 4)]
    assert {row.rank_range for row in table(duel(["WW"]) + duel(["WW"], "bc")).values()} == {(1, 3)}


def share(percent, bots):
    return duel(["WW"] * percent + ["LL"] * (100 - percent), bots)


def test_copies_are_remarked_on_by_their_files_or_by_their_moves(here):
    here.bot("one.py")
    here.bot("two.py", top="# changed")
    bots = [here / "one.py", here / "two.py", "g=greedy", "h=greedy", "daredevil"]
    quick = {"game": "trashed", "options": {"slots": 3, "wins": 1}, "seed": "copies", "jobs": 1}
    table = tourney.standings(tourney.run(*bots, rounds=3, out=here / "a", **quick))
    assert [remark.bots for remark in table.remarks] == [("g", "h"), ("one", "two")]
    table = tourney.standings(tourney.run(*bots, rounds=1, out=here / "b", **quick))
    assert [remark.bots for remark in table.remarks] == [("g", "h")]
    assert "g and h are copies of one bot" in here("standings", "b").stdout
    tuned = tourney.run(*bots[2:], rounds=1, out=here / "c", params={"g": {"nerve": 2}}, jobs=1)
    assert tourney.standings(tuned).remarks == ()


def test_a_gauntlet_lists_its_entries_by_score_and_then_its_benchmarks(here):
    entries, hosts = ("a=greedy", "b=greedy", "random"), ["miser", "daredevil"]
    log = tourney.run(*entries, against=hosts, rounds=20, seed="s", out=here / "out", jobs=1)
    table = tourney.standings(log)
    columns = ("bot", "role", "place", "place_best", "place_worst")
    rows = [tuple(row[name] for name in columns) for row in table.rows()]
    assert rows[:3] == [
        ("a", "entry", 1, 1, 2),
        ("b", "entry", 1, 1, 2),
        ("random", "entry", 3, 3, 3),
    ]
    assert {row[1:] for row in rows[3:]} == {("benchmark", None, None, None)}
    assert (table.standings[-1].bot, table.standings[-1].rank_range) == ("random", (5, 5))
    # The entries never meet, so their copies change no score.
    assert [remark.kind for remark in table.remarks] == ["benchmark-too-weak"]
    shown = here("standings", "out").stdout
    assert shown.index("random") < shown.index("Benchmarks") < shown.index("This is a gauntlet")


@pytest.mark.parametrize(
    ("percents", "due"),
    [
        ((0, 4, 11, 50), [("benchmark-too-strong", "abc")]),
        ((100, 90, 50), [("benchmark-too-weak", "ab")]),
        ((0, 5, 95, 99, 50), [("benchmark-too-strong", "ab"), ("benchmark-too-weak", "cd")]),
        ((0, 5, 30, 50), []),
        ((0,), []),
    ],
)
def test_a_benchmark_that_most_entries_never_or_always_beat_is_remarked_on(here, percents, due):
    records = [
        one for bot, won in zip("abcde", percents, strict=False) for one in share(won, bot + "z")
    ]
    table = tourney.standings(here.write("games.jsonl", lines(records)))
    found = unfit_benchmarks(msgspec.structs.replace(table, against=("z",)))
    assert [(remark.kind, "".join(sorted(remark.bots))) for remark in found] == due
    assert all("the benchmark cannot tell them apart" in remark.text for remark in found)
    assert unfit_benchmarks(table) == ()


def test_a_table_gives_flat_rows_and_draws_itself_with_names_as_text(here):
    table = tourney.standings(here.write("odd.jsonl", lines(duel(["WW"], ["<b>", "c"]))))
    assert [(row["bot"], row["wins"], row["rank_worst"]) for row in table.rows()] == [
        ("<b>", 2, 2),
        ("c", 0, 2),
    ]
    assert all(isinstance(value, str | int | float) for value in table.rows()[0].values())
    drawn = table._repr_html_()
    assert ("&lt;b&gt;" in drawn, "<b>" in drawn, "100.0%" in drawn) == (True, False, True)


def test_without_drops_a_bots_games(here, table):
    records = league({"a": 0.1, "b": 0, "c": 0}, 5, random.Random(3))
    assert table(records, without=["b"]) == table(
        [record for record in records if "b" not in record["seats"]]
    )
    run = here.run()
    assert here.json("standings", run, "--without", "miser")["games"] == 12
    assert "Did you mean 'miser'" in here.refuses("standings", run, "--without", "misr")


def test_without_says_if_a_bot_was_left_out_or_no_games_remain(here, contest):
    assert "was left out" in here.refuses("standings", contest, "--without", "broken")
    assert "no games are left" in here.refuses("standings", contest, "--without", "ada")


def test_the_terminal_table_marks_what_is_too_close_and_fits_a_narrow_terminal(here, contest):
    shown = here("standings", contest).stdout
    for part in (
        "too close to call",
        "Head to head",
        "Wins by seat",
        "Faults of flaky: 4 crash",
        "Left out: broken",
    ):
        assert part in shown
    names = [f"entrant-{number}" for number in range(30)]
    here.write("big.jsonl", lines(league(dict.fromkeys(names, 0), 1, random.Random(4))))
    for width in (40, 80):
        shown = here("standings", "big.jsonl", env={"COLUMNS": str(width)}).stdout
        assert all(name in shown for name in names)
        assert all(len(line) <= width for line in shown.splitlines() if "entrant-" in line)


def test_csv_has_fixed_columns_and_no_formulas(here, contest):
    rows = list(csv.DictReader(io.StringIO(here("standings", contest, "--csv").stdout)))
    assert [row["status"] for row in rows] == ["rated"] * 3 + ["left out"]
    assert float(rows[0]["mu"]) == contest.standings["standings"][0]["mu"]
    here.write("odd.jsonl", lines([game(1, ["=SUM(A1)", '@x,"y"', "007", "Zoë"], (1, 2, 3, 4))]))
    text = here("standings", "odd.jsonl", "--csv").stdout
    assert text.startswith("\ufeffrank,")
    assert [row[1] for row in csv.reader(io.StringIO(text))] == [
        "bot",
        "'=SUM(A1)",
        '\'@x,"y"',
        "'007",
        "Zoë",
    ]


def test_time_a_move_is_the_mean_of_the_times_beside_the_log(here):
    here.write("run/games.jsonl", lines([game(1, "ab", (1, 2))]))
    times = [{"times": [1000, 2000, 6000]}, {}]
    here.write("run/evidence.jsonl", lines([{"id": 1, "seats": times}]))
    rows = csv.DictReader(io.StringIO(here("standings", "run", "--csv").stdout))
    assert [(row["bot"], row["ms_per_move"]) for row in rows] == [("a", "3.0"), ("b", "")]
