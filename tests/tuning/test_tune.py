"""`tourney tune`. benchmarks/tuning.py measures how strong the result is."""

import json
import signal
import sys
import tomllib
from random import Random

import pytest
from helpers import SEED, Run, until

import tourney
from tourney.ratings.sequential import fixed_interval
from tourney.tuning.ranges import Choices, Span
from tourney.tuning.search import run_search, start_search

QUICK = {"game": "trashed", "options": {"wins": 1, "slots": 4}, "seed": SEED, "jobs": 1}
QUICK_FLAGS = ("--game", "trashed", "--rule", "wins=1", "--rule", "slots=4", "--seed", SEED)
GREEDY = tourney.house_bot("greedy")


class Fussy(tourney.Bot):
    """It forfeits unless its params please it, so that a few games show a difference."""

    params = {"level": 0, "share": 1.0, "mood": "sulky", "spare": [1]}

    def act(self, view):
        assert self.params["level"] >= 3, "too low"
        assert self.params["mood"] == "keen"
        return GREEDY.act(view)


class Steady(tourney.Bot):
    params = {"idle": 1}

    def act(self, view):
        return GREEDY.act(view)


# The search, on made-up scores


def searched(ranges, chance, games, seed=1):
    search, luck, spent = start_search(ranges, str(seed)), Random(seed), []

    def play(candidates, rounds):
        spent.append(2 * rounds * len(candidates))
        return [chance(**each) + luck.gauss(0, 0.5 / (2 * rounds) ** 0.5) for each in candidates]

    run_search(search, play, games, 2)
    assert sum(spent) <= games
    return search.best()


def test_the_search_finds_fractions_whole_numbers_and_choices_through_noise():
    def chance(nerve, tokens, style):
        return 0.6 - (nerve - 1.6) ** 2 / 2 - 0.08 * abs(tokens - 2) - 0.1 * (style != "shy")

    ranges = {"nerve": Span(0.5, 2.0), "tokens": Span(2, 5), "style": Choices(("a", "b", "shy"))}
    found = searched(ranges, chance, 15_000)
    assert found == {"nerve": pytest.approx(1.6, abs=0.15), "tokens": 2, "style": "shy"}


@pytest.mark.parametrize("best", [2, 3, 5])
def test_the_search_does_not_settle_on_a_lucky_one_of_a_few_values(best):
    def chance(tokens):
        return 0.5 - 0.03 * abs(tokens - best)

    found = [searched({"tokens": Span(2, 5)}, chance, 15_000, seed)["tokens"] for seed in range(10)]
    assert found.count(best) >= 9


@pytest.mark.parametrize("changed", [0.05, 0.6])
def test_the_check_claims_a_gain_that_is_not_there_at_most_one_time_in_twenty(changed):
    rng = Random(1)
    weights = changed / 2, 1 - changed, changed / 2
    lows = [fixed_interval(rng.choices((0, 0.5, 1), weights, k=40))[0] for _ in range(400)]
    assert sum(low > 0.5 for low in lows) <= 20


# tune


def test_tune_reports_the_check_of_its_choice_and_lines_that_a_run_takes(here, monkeypatch):
    monkeypatch.chdir(here.path)
    params = {"level": range(6), "share": (0, 1), "mood": "sulky, keen", "spare": "[2, 3]"}
    result = tourney.tune(Fussy, params, against="random", games=500, **QUICK)
    assert (result.verdict, result.params["mood"], result.params["spare"]) == (
        "better",
        "keen",
        [2, 3],
    )
    assert result.params["level"] in (3, 4, 5)
    assert type(result.params["share"]) is float  # as its default is
    assert result.interval[0] < result.score < result.interval[1]
    assert 497 <= result.search_games + result.check_games <= 500
    assert result.faults["tuned"] == 0 < result.faults["defaults"]
    assert "level=" in result.first_search_fault
    assert tomllib.loads(result.toml) == {"param": {"Fussy": result.params}}
    assert "[param.Fussy]" in result._repr_html_()
    assert list(here.path.iterdir()) == []


def test_candidates_share_deals_and_the_check_has_deals_of_its_own():
    seen = []

    class Spy(Steady):
        def __init__(self):
            seen.append((self.params["idle"], self.rng.random()))  # which the deal and seat fix

    result = tourney.tune(Spy, {"idle": (10, 10**9)}, games=100, **QUICK)
    search, check = seen[: result.search_games], seen[result.search_games :]
    assert len({luck for _, luck in search}) * 16 == len(search)
    assert {idle for idle, _ in check} == {1, result.params["idle"]}
    assert len({luck for _, luck in check}) * 2 == len(check)
    assert not {luck for _, luck in search} & {luck for _, luck in check}
    assert (result.against, result.difference, result.verdict) == (("greedy",), 0, "undecided")


def test_ctrl_c_gives_the_best_so_far_and_claims_nothing():
    games = iter(range(400))

    class Stopped(Fussy):
        def __init__(self):
            if next(games, None) is None:
                raise KeyboardInterrupt

    result = tourney.tune(Stopped, {"mood": ["sulky", "keen"], "level": 3}, games=1200, **QUICK)
    assert (result.interrupted, result.params) == (True, {"level": 3, "mood": "keen"})
    assert (result.score, result.interval, result.verdict) == (None, None, "undecided")


@pytest.mark.slow
def test_a_seed_repeats_the_command_whatever_the_jobs_and_its_lines_can_be_pasted(here):
    here.bot("bots/zoë.py", "return view.legal[-self.params['end']]", body="params = {'end': 0}")
    words = ("tune", "zoë", "--param", "end=0,1", "--param", "greedy.nerve=2", "--games", 60)
    shown = here(*words, *QUICK_FLAGS, "--jobs", 1).stdout
    found = here.json(*words, *QUICK_FLAGS, "--jobs", 2)
    assert f"it scored {found['score']:.1%}" in shown
    here.write("tourney.toml", shown[shown.index("[param") :])
    done = here("run", "zoë", "random", "--rounds", 1, "--jobs", 1, *QUICK_FLAGS[:-1], "1")
    (run,) = (here / "logs").iterdir()
    assert Run(run).manifest["entrants"][-1]["params"] == found["params"]
    # An author's own run has nothing to publish.
    assert not any(word in done.stderr for word in ("Commitment", "Plan", "guessable"))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_at_the_command_prints_the_json(here):
    here.bot("ada.py", body="params = {'k': 0}")
    words = ("tune", "ada.py", "--param", "k=1..9", "--games", 10**7, *QUICK_FLAGS, "--json")
    with here.start(*words) as process:
        until(lambda: "Tuning:" in process.stderr.readline())
        process.send_signal(signal.SIGINT)
        found = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, found["interrupted"]) == (130, True)
    assert 1 <= found["params"]["k"] <= 9


@pytest.mark.parametrize(
    ("params", "settings", "message"),
    [
        ({}, {}, "a range or choices"),
        ({"level": "3"}, {}, "a range or choices"),
        ({"levle": "1..3"}, {}, "Did you mean 'level'"),
        ({"level": "5..2"}, {}, "to a higher one"),
        ({"level": "2.."}, {}, "from a number to"),
        ({"level": "1..2..3"}, {}, "from a number to"),
        ({"share": (0, float("nan"))}, {}, "from a number to"),
        ({"level": "0.5..2.5"}, {}, "a default such as 3.0"),
        ({"level": "1,two"}, {}, "takes a whole number"),
        ({"level": "1,1"}, {}, "a range or choices"),
        ({"level": "1,,2"}, {}, "an empty choice"),
        ({"level": list(range(99))}, {}, "1 to 50 choices"),
        ({"mood": "1..3"}, {}, "give it choices"),
        ({"level": "1..3", "gredy.nerve": 2}, {}, "Did you mean 'greedy'"),
        ({"level": "1..3"}, {"games": 10}, "--games takes a number from 44"),
        ({"level": "1..3"}, {"rounds": 10}, "takes no rounds"),
        ("level=1..3", {}, "params is a dict"),
    ],
)
def test_what_cannot_be_tuned_is_refused_with_the_cause(params, settings, message):
    with pytest.raises(tourney.TourneyError, match=message):
        tourney.tune(Fussy, params, isolation="none", **settings)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "cmaes", None)
    with pytest.raises(tourney.TourneyError, match="`tune` extra"):
        tourney.tune(Steady, {"idle": (1, 99)}, isolation="none")
