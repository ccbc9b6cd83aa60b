"""Each user's path on Windows, and what only Windows gets wrong. `nox -s windows` runs these."""

import ctypes
import json
import subprocess
import sys
import zipfile

import pytest
from helpers import DATA, ROOT, TOURNEY, bot_source, until

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="it needs Windows")
needs_a_terminal = pytest.mark.skipif(
    sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"),
    reason="Wine's console knows no escape sequences",
)
TRUSTING = ("--game", "trash", "--isolation", "process")


@pytest.fixture
def stored(here):
    """A run that was played on Linux."""
    return here.copy(DATA / "release-1.0.0/gauntlet", "logs/final")


def typed(here, script, *words):
    """The exit status of a command in a console, once each set of keys has shown its text."""
    driver = [sys.executable, ROOT / "tests/support/windows_console.py", json.dumps(script)]
    done = subprocess.run(
        [*driver, *TOURNEY, *map(str, words)],
        cwd=here.path,
        env=here.env(),
        capture_output=True,
        encoding="utf-8",
        creationflags=subprocess.CREATE_NO_WINDOW,
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout)


def test_an_author_writes_checks_compares_and_debugs_a_bot(here):
    here("new", "ada", "--game", "trash")
    assert here.json("check", "ada", "--rounds", 2, "--players", 2)["ok"]
    here("compare", "ada", "greedy", "--game", "trash", "--max-rounds", 2)
    here.bot("bots/bo.py", "return 1 / 0")
    run = here.run("bo", "ada", "--game", "trash", rounds=1)
    assert "ZeroDivisionError" in here("debug", run, 1, "bo").stdout


def test_an_organiser_takes_in_entries_plays_and_publishes(here):
    with zipfile.ZipFile(here / "class download.zip", "w") as download:
        download.writestr("ada.py", bot_source())
        download.writestr("zoë.py", bot_source().replace("\n", "\r\n"))
    assert "getting-the-sandbox.md" in here.refuses("submit", "class download.zip")
    here("submit", "class download.zip", *TRUSTING)
    run = here.run(*TRUSTING, "--jobs", 2, out="logs/week 1")
    assert run.faults("ada") + run.faults("zoë") == [None] * 8
    assert "zoë" in here("standings", "--csv", "--html", "table.html").stdout
    assert "zoë" in (here / "table.html").read_text("utf-8")


def test_a_file_name_that_windows_forbids_costs_nobody_else_their_entry(here):
    with zipfile.ZipFile(here / "class.zip", "w") as download:
        for name in ("ada/bot.py", "bo/bot.py"):
            download.writestr(name, bot_source())
        download.writestr("ada/why?.txt", "notes")
    here("submit", "class.zip", *TRUSTING)
    assert {path.name for path in (here / "bots").glob("*.py")} == {"ada.py", "bo.py"}


def test_an_entrant_finds_exports_and_verifies_a_game(here, stored):
    assert len(here.json("games")["games"]) == len(stored.records)
    here("export", 2, "--out", "mine.json")
    here("verify", "mine.json")
    assert here.json("replay", "mine.json")["scores"] == stored.records[1]["scores"]
    here("verify", "--digest", stored.manifest["digest"])


def test_a_killed_run_resumes_to_the_same_log(here):
    words = ("greedy", "random", "--game", "trash", "--seed", "x", "--rounds", 300, "--jobs", 1)
    here("run", *words, "--out", "whole")
    with here.start("run", *words, "--out", "cut") as runner:
        until(lambda: (here / "cut/games.jsonl").exists())
        runner.kill()
    here("run", "--resume", "cut")
    assert (here / "cut/games.jsonl").read_bytes() == (here / "whole/games.jsonl").read_bytes()


def test_the_viewer_and_a_game_open_in_a_console_and_quit(here, stored):
    assert typed(here, [([], "quit"), ("q", "")], "replay", 1) == 0
    assert typed(here, [([], "quit"), ("q", "")], "play", "--seed", "x") == 130


@needs_a_terminal
def test_the_viewers_keys_step_jump_and_quit(here, stored):
    events = here.json("replay", 1)["events"]
    second_turn = [event["step"] for event in events if event["kind"] == "turn"][1]
    script = [
        ([], "step 1/"),
        (["right", "right"], "step 3/"),
        (["left"], "step 2/"),
        (["end"], f"step {len(events)}/"),
        (["home"], "step 1/"),
        ("17\r", "step 17/"),
        (f"{second_turn - 1}\r", f"step {second_turn - 1}/"),
        (["down"], f"step {second_turn}/"),
        ("àl", f"step {second_turn + 1}/"),  # in Unicode, à has the code that announces an arrow
        ("?", "go to that step"),
        ("q", ""),
    ]
    assert typed(here, script, "replay", 1) == 0


@needs_a_terminal
def test_a_person_plays_with_the_keys(here):
    script = [([], "[1 stop]"), (["right"], "[2 roll]"), (["left"], "[1 stop]"), ("q", "")]
    assert typed(here, script, "play", "--seed", "x") == 130
