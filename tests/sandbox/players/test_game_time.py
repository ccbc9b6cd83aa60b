"""`--game-time`: a bot's CPU time for a whole game."""

import math

import pytest
from helpers import SEED, Run

import tourney

SHORT = {"game": "trash-can", "options": {"wins": 2}, "rounds": 1, "seed": SEED, "jobs": 1}
BODY = """
    params = {"first": 0.0, "later": 0.0, "start": 0.0}

    def __init__(self):
        self.seconds = self.params["first"]
        self.think(self.params["start"])

    def think(self, seconds):
        end = time.process_time() + seconds
        while time.process_time() < end:
            pass
"""
ACT = """
    print(self.time_left(), self.game_time_left())
    self.think(self.seconds)
    self.seconds = self.params["later"]
    return view.legal[0]
"""


def play(here, thinking, **settings):
    bot = here.bot("ada.py", ACT, "import time", BODY)
    settings |= SHORT | {"params": {"ada": thinking}, "out": here / "out"}
    return Run(tourney.run(bot, "random", **settings).path)


def clocks(run):
    """Return what the bot read at each decision of its last game."""
    return [tuple(map(float, text.split())) for _, text in run.conduct("ada")[-1]["output"]]


def test_one_move_may_take_more_than_the_usual_second_and_each_game_has_a_full_bank(here):
    run = play(here, {"first": 1.1}, game_time=2)
    assert run.faults("ada") == [None] * 2
    first, second, *_ = clocks(run)
    assert first == pytest.approx((2, 2), abs=0.2)
    assert second == pytest.approx((0.9, 0.9), abs=0.2)


def test_a_move_time_still_holds_beside_the_bank(here):
    run = play(here, {"first": 0.4}, game_time=60, move_time=0.2)
    assert run.faults("ada") == ["timeout"] * 2
    assert clocks(run)[0] == pytest.approx((0.2, 60), abs=0.1)
    assert "for the game" not in run.conduct("ada")[0]["reason"]


def test_quick_moves_and_the_start_add_up_to_a_timeout_that_a_rerun_confirms(here):
    run = play(here, {"start": 0.2, "first": 0.2, "later": 0.2}, game_time=0.5)
    assert run.faults("ada") == ["timeout"] * 2
    assert len(run.conduct("ada")[0]["times"]) == 2
    assert "0.5 s for the game ran out" in run.conduct("ada")[0]["reason"]
    assert "is sound" in here("verify", run, "--rerun", "--jobs", 1).stdout


def test_without_a_bank_the_time_for_the_game_is_endless_and_the_run_does_not_name_it(here):
    run = play(here, {})
    assert clocks(run)[0][1] == math.inf
    assert "game_time" not in run.manifest["settings"]


def test_the_bank_is_part_of_the_plan(here):
    plans = {
        tourney.run("greedy", "random", **SHORT, move_time=1, game_time=time, out=here / name).plan
        for name, time in {"a": None, "b": 5, "c": 6}.items()
    }
    assert len(plans) == 3
