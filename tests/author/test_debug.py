"""`tourney debug`."""

import json
import re
import shlex

import pytest


def test_debug_asks_the_entrant_as_it_played_or_todays_file(here):
    here.bot(
        "bots/ada.py",
        "return view.legal[next(CALLS) % len(view.legal)]",
        top="import itertools\nCALLS = itertools.count()",
    )
    run = here.run("ada", "greedy", rounds=5)
    here.bot("bots/ada.py", "print('new')\nassert view.deck_size > 30\nreturn view.legal[0]")
    moves = [action for seat, action in run.records[9]["moves"] if seat == 1]
    played = here.json("debug", run, 10, "ada")["answers"][1:-1]
    assert (
        [answer["action"] for answer in played]
        == [answer["recorded"] for answer in played]
        == moves
    )
    steps = {
        event["decision"]["move"]: event["step"]
        for event in here.json("replay", run, 10)["events"]
        if "decision" in event
    }
    assert all(steps[answer["move"]] == answer["step"] for answer in played)
    today = here("debug", run, 10, "bots/ada.py").stdout
    assert all(
        part in today
        for part in ("where the log has", "AssertionError", ": new", "It crashes at move")
    )
    assert "--seat" in here.refuses("debug", run, 10, "miser")
    assert "differs from the log" in here("debug", run, 10, "miser", "--seat", 0).stdout


def test_the_command_beside_a_fault_reproduces_it(here, final):
    conduct = next(game for game in final.conduct("flaky") if "reason" in game)
    assert conduct["reason"] in here(*shlex.split(conduct["reproduce"])[1:]).stdout


def test_the_answer_comes_first_and_only_the_last_prints_follow(here):
    act = "print('look', n := next(CALLS))\nassert n != 24\nreturn view.legal[0]"
    here.bot("ada.py", act, "import itertools\nCALLS = itertools.count()")
    run = here.run("ada.py", "random", rounds=1)
    move = run.records[0]["faults"][0]["move"] + 1
    said = here("debug", run, 1, "ada").stdout
    assert said.startswith(f"Reproduced: it crashes at move {move}, as in the log.\n")
    assert re.findall(r"look (\d+)", said) == [str(n) for n in range(15, 25)]
    assert len(re.findall(r"look \d", here("debug", run, 1, "ada", "--prints").stdout)) == 25
    here.bot("ada.py", "return view.legal[0]")
    said = here("debug", run, 1, "ada.py").stdout
    assert said.startswith(f"Not reproduced: in the log it crashes at move {move}, but now it ch")
    assert "none differently" in here("debug", run, 1, "random").stdout


@pytest.mark.slow
def test_a_timeout_from_sleeping_over_several_moves_is_reproduced(here):
    here.bot("ada.py", "time.sleep(0.9)\nreturn view.legal[0]", "import time")
    run = here.run("ada.py", "random", "--move-time", 0.05, rounds=1)
    assert here("debug", run, 1, "ada").stdout.startswith("Reproduced: it runs out of time")


def test_pdb_stops_at_the_exception_or_at_a_chosen_step(here, final):
    id = next(record["id"] for record in final.records if record["faults"])
    pdb = ("--pdb", "--isolation", "none")
    said = here("debug", id, "flaky", *pdb, input="p 'deck', view.deck_size < 25\nc\n").stdout
    assert "('deck', True)" in said
    events = [
        e for e in here.json("replay", id)["events"] if e.get("decision", {}).get("seat") == 0
    ]
    said = here(
        "debug",
        id,
        "flaky",
        *pdb,
        "--step",
        events[5]["step"],
        input="p list(view.legal)\nq\n",
        status=130,
    ).stdout
    assert str(events[5]["decision"]["legal"]) in said


def test_debug_finds_a_files_seat_by_its_hash_and_prints_its_messages(here, final):
    record = final.records[1]
    here("export", 2)
    here.write("mine.py", (final / "entrants/bo/bo.py").read_bytes())
    seat = record["seats"].index("bo")
    done = here("debug", "game-2.json", "mine.py", "--json")
    assert json.loads(done.stdout)["seat"] == seat
    assert "remembers earlier games" in done.stderr
    printed = here("debug", "game-2.json", "mine.py", "--messages").stdout
    messages = list(map(json.loads, printed.splitlines()))
    decisions = sum(mover == seat for mover, _ in record["moves"])
    assert [m["type"] for m in messages] == ["hello", "start", *["act"] * decisions, "finish"]
    here.bot("mine.py", "return view.legal[0]")
    assert "Choose its seat with --seat" in here.refuses("debug", "game-2.json", "mine.py")


def test_earlier_games_are_shown_only_if_they_matter_and_their_prints_never(here):
    top = "import itertools\nGAMES = itertools.count(1)"
    body = "def __init__(self): self.game = next(GAMES)"
    act = "print('game', self.game)\nassert self.game != 3\nreturn view.legal[0]"
    here.bot("ada.py", act, top, body)
    run = here.run("ada.py", "random", rounds=3)
    second, third = [record["id"] for record in run.records if record["seats"][0] == "ada"][1:]
    assert "game 2" not in here("debug", run, second, "ada").stdout
    assert here("debug", run, third, "ada").stdout.startswith("Reproduced: it crashes")
    in_pdb = here("debug", run, third, "ada.py", "--pdb", input="c\n")
    assert re.findall(r"^game \d", in_pdb.stderr, re.MULTILINE) == ["game 3"]
    assert "a game's id and a bot" in here.refuses("debug", run, third)
