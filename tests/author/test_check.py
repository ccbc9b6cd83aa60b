"""`tourney check`, which is also the trial in `submit`."""

import itertools
import shlex
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from helpers import ROGUES, SEED

from tourney.author.check import check, show_checkup
from tourney.progress import Reporter, reporting_to
from tourney.settings import configure

QUICK = ("--game", "trash-pandas", "--players", 2)


@pytest.fixture
def checked(here, monkeypatch):
    """Check a bot in this process."""
    monkeypatch.chdir(here.path)
    return lambda bot, **flags: check(configure(flags), bot)


def test_check_tries_each_game_and_table_size_that_a_bot_claims(here):
    here.bot(
        "ada.py",
        "print('[/x] hello')\nreturn view.legal[0]",
        body="games = ('trash', 'trashed')\nplayers = (2, 4)",
    )
    checkup = here.json("check", "ada.py", "--rounds", 2)
    assert [(t["game"], t["players"]) for t in checkup["trials"]] == [
        ("trashed", 2),
        ("trashed", 4),
        ("trash", 2),
        ("trash", 4),
    ]
    said = here("check", "ada.py", "--rounds", 2).stdout
    assert all(
        part in said
        for part in ("Slowest move: ", " ms of 1 s", "MB of 1,024 MB", "[/x] hello", "ada passes")
    )
    assert (
        "plays only trash and trashed"
        in here("check", "ada.py", "--game", "trash-can", status=1).stdout
    )


WRONG = {
    "syntax": ({"top": "\nx = (1,\ny = ]"}, "load", "ada.py, line 3"),
    "import": ({"top": "import pytorch"}, "load", "pip install"),
    "several": (
        {"top": "class Other(Bot):\n    act = print"},
        "load",
        "several Bot classes: Entry and Other",
    ),
    "game name": ({"body": "games = ('trash-panda',)"}, "load", "Did you mean 'trash-pandas'"),
    "init": ({"body": "def __init__(self, name): pass"}, "crash", "takes no arguments"),
    "late crash": (
        {"act": "assert view.seat == 0 or view.deck_size > 9\nreturn view.legal[-1]"},
        "crash",
        "AssertionError",
    ),
    "typo": ({"act": "return view.legals[0]"}, "crash", "lists what a view holds"),
    "illegal": ({"act": "return 'Stop'"}, "illegal", "'Stop'. The legal actions were: "),
    "slow": ({"act": "while True: pass"}, "timeout", "the limit is 0.3 s"),
    "memory": ({"act": "self.x = b'x' * 2**27\nwhile True: pass"}, "memory", "the limit is 64 MB"),
    "unseeded": (
        {"top": "import random", "act": "return random.Random().choice(view.legal)"},
        "unrepeatable",
        "same seed",
    ),
    "state": (
        {"body": "seen = []", "act": "self.seen.append(1)\nreturn view.legal[len(self.seen) % 2]"},
        "state",
        "one game to the next",
    ),
}


@pytest.mark.parametrize("case", WRONG)
def test_check_names_what_is_wrong_with_a_command_that_reproduces_it(here, checked, case):
    parts, kind, reason = WRONG[case]
    here.bot("my bots/ada.py", **parts)
    table = {"game": "trash-pandas", "players": 2, "move_time": 0.3, "memory": 64}
    (problem,) = checked("my bots/ada.py", rounds=1 if case == "slow" else 6, **table).problems
    assert (problem.kind, reason in problem.reason) == (kind, True), problem
    assert here.json(*shlex.split(problem.reproduce)[1:], status=1)["problems"][0]["kind"] == kind
    if problem.debug:
        words = [word for word in shlex.split(problem.debug)[1:] if word != "--pdb"]
        assert here.json(*words)["answers"][-1]["fault"] == kind


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("class Ada: pass", "has no Bot class"),
        ("from tourney import Bot\nclass Ada(Bot):\n    def move(self): pass", "no method act"),
    ],
)
def test_check_names_a_missing_class_or_method(here, checked, source, reason):
    here.write("ada.py", source)
    assert reason in checked("ada.py").problems[0].reason


def test_a_traceback_is_cut_to_the_authors_code_and_comes_with_the_prints(here):
    here.bot("ada/bot.py", "print('about to parse')\nreturn helper.parse()", top="import helper")
    here.write("ada/helper.py", "import json\ndef parse():\n    return json.loads('')")
    said = here("check", "ada", *QUICK, status=1).stdout
    assert [line.split('"')[1] for line in said.splitlines() if 'File "' in line] == [
        "bot.py",
        "helper.py",
    ]
    assert "about to parse" in said


def test_check_uses_the_contests_limits_but_never_its_seed(here):
    here.write(
        "tourney.toml",
        f'game = "trashed"\nplayers = 3\nmove-time = 0.05\nrounds = 9999\nseed = "{SEED}"',
    )
    said = here("check", ROGUES / "faulty/spins.py", status=1).stdout
    assert ("limit is 0.05 s" in said, "--game trashed --players 3" in said, SEED in said) == (
        True,
        True,
        False,
    )


def test_check_says_where_a_bot_was_stuck_and_names_one_mistake_once(here, sandbox):
    here.bot("stuck.py", "print('in')\nwhile True: pass")
    said = here("check", "stuck.py", "--move-time", 0.05, status=1).stdout
    assert ("stopped at stuck.py, line 8" in said, "most recent call" in said) == (True, False)
    here.bot("typo.py", "return view.moves")
    assert len(here.json("check", "typo.py", status=1)["problems"]) == 1


def test_a_game_is_stopped_midway_once_the_time_is_up(here, checked, monkeypatch, capsys):
    clock = SimpleNamespace(monotonic=itertools.count().__next__)  # a second passes at each look
    monkeypatch.setattr("tourney.author.trial.time", clock)
    here.bot("ada.py")
    checkup = checked("ada.py")
    (trial,) = checkup.trials
    assert (checkup.ok, trial.games, len(checkup.untried)) == (True, 0, 11)
    assert 0 < trial.moves < 34
    show_checkup(checkup)
    said = capsys.readouterr().out
    assert ("ada passes as far as it was tried" in said, "ran out of time" in said) == (True, True)
    assert checked("ada.py", game="trash-pandas", players=2, rounds=3).trials[0].games == 3


def test_a_bot_that_takes_its_time_plays_two_games(here, checked, monkeypatch):
    monkeypatch.setattr("tourney.author.trial.ENOUGH_SECONDS", 0)
    here.bot("ada.py", "sum(range(10_000))\nreturn view.legal[0]")
    assert checked("ada.py", game="trash-pandas", players=2).trials[0].games == 2


def test_forfeits_are_counted_over_all_the_games_and_seats(here, checked):
    here.bot("ada.py", "assert view.seat != 1\nreturn view.legal[0]")
    (trial,) = checked("ada.py", game="trash-pandas", players=3).trials
    assert (trial.forfeits, trial.games, trial.ok) == (8, 24, False)


def test_progress_is_told_before_the_bot_loads_and_at_each_move(here, checked):
    told = []

    class Listener(Reporter):
        note = told.append

        def progress(self, doing, total, unit):
            return nullcontext(told.append)

    here.bot("ada.py")
    with reporting_to(Listener()):
        (trial,) = checked("ada.py", game="trash-pandas", players=2, rounds=1).trials
    assert told[0] == "Checking ada."
    assert sum(told[1:]) > trial.moves > 0


def test_progress_is_printed_early_where_there_is_no_terminal(here):
    here.bot("ada.py", top="import time", body="def finish(self, view): time.sleep(1.5)")
    assert "Playing trial games: " in here("check", "ada.py", *QUICK, "--rounds", 1).stderr
