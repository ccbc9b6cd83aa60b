"""`verify`: an edit that the rest of a log contradicts is caught, digest repaired or not."""

import hashlib
import json
import shutil

import pytest
from forger import checks_with, edit_json, forge, forge_manifest
from helpers import DATA, GAMES, ROGUES, lines

import tourney
from tourney.arena.benching import Strikes


def clean(records):
    return next(
        record for record in records if not record["faults"] and len(set(record["ranks"])) == 3
    )


def faulty(records):
    return next(record for record in records if record["faults"])


def change_stand_in(records):
    record = faulty(records)
    (fault,) = record["faults"]
    game = tourney.new_game("trash-pandas", 3, record["deal"])
    for _, action in record["moves"][: fault["move"]]:
        game.apply(action)
    move = record["moves"][fault["move"]]
    move[1] = next(action for action in game.legal() if action != move[1])


def replay_with_another_last_choice(record):
    """A legal game that the bots never played, with as many decisions for each seat."""
    for index, (seat, made) in reversed(list(enumerate(record["moves"]))):
        game = tourney.new_game("trash-pandas", 3, record["deal"])
        for _, action in record["moves"][:index]:
            game.apply(action)
        for other in (action for action in game.legal() if action != made):
            trial = game.copy()
            try:
                for mover, action in [[seat, other], *record["moves"][index + 1 :]]:
                    if mover != trial.actor:
                        raise tourney.IllegalAction
                    trial.apply(action)
            except tourney.IllegalAction:
                continue
            if trial.actor is None:
                record["moves"][index][1] = other
                record.update(scores=trial.scores(), ranks=trial.ranks())
                return index + 1
    raise AssertionError


def put(record, key, value):
    record[key] = value


EDITS = {
    "illegal move": (
        lambda r: put(clean(r)["moves"][0], 1, "stash pie"),
        "move 1: ",
        "legal actions were",
        "rule P",
    ),
    "wrong seat": (lambda r: put(clean(r)["moves"][0], 0, 2), "move 1: ", "was to decide"),
    "move dropped": (lambda r: clean(r)["moves"].pop(), "still to decide"),
    "move added": (
        lambda r: clean(r)["moves"].append([0, "roll"]),
        "after the game is over",
        "P13",
    ),
    "score": (lambda r: put(clean(r)["scores"], 0, 99), "scores", "P14"),
    "rank": (lambda r: clean(r)["ranks"].reverse(), "ranks", "P15"),
    "forfeit not last": (lambda r: put(faulty(r), "ranks", [1, 2, 3]), "ranks", "A7"),
    "stand-in": (change_stand_in, "stand-in", "A8"),
    "fault moved": (lambda r: put(faulty(r)["faults"][0], "seat", 1), "not being asked", "A7"),
    "fault of nobody": (lambda r: put(faulty(r)["faults"][0], "seat", 3), "not at the table", "A7"),
    "fault twice": (lambda r: faulty(r)["faults"].append(faulty(r)["faults"][0]), "repeated", "A7"),
    "fault after the end": (
        lambda r: clean(r)["faults"].append({"seat": 0, "kind": "crash", "move": 9999}),
        "past the last",
    ),
    "benched midway": (
        lambda r: put(faulty(r)["faults"][0], "kind", "benched"),
        "middle of a game",
    ),
    "names swapped": (lambda r: clean(r)["seats"].reverse(), "the seats"),
    "deal": (lambda r: put(r[0], "deal", r[-1]["deal"]), "Game 1: ", "the deal"),
    "round": (lambda r: put(r[0], "round", 2), "Game 1: ", "the round"),
    "options": (lambda r: put(r[0], "options", {"slots": 3}), "Game 1: ", "options"),
    "game removed": (lambda r: r.pop(4), "Game 5: ", "missing"),
    "last game removed": (lambda r: r.pop(), "Game 12: ", "missing"),
    "game repeated": (lambda r: r.insert(3, r[2]), "Game 4: "),
    "game added": (lambda r: r.append(r[-1] | {"id": 13}), "only 12 games"),
}


def test_an_honest_run_gets_its_verdict_and_then_a_line_for_each_check(here, final):
    verdict, *rows = here("verify").stdout.splitlines()
    assert verdict.endswith("is sound: 12 games verified.")
    assert [row.split()[:2] for row in rows[:9]] == [
        *([name, "passed"] for name in ("rules", "evidence", "schedule", "table", "code")),
        *([name, "not"] for name in ("plan", "beacon", "seal", "rerun")),
    ]
    commitment, digest = final.manifest["commitment"].upper(), final.manifest["digest"]
    audit = here.json("verify", final, "--commitment", commitment, "--digest", digest, "--rerun")
    assert (audit["ok"], checks_with("not made", audit)) == (True, ["plan", "beacon", "seal"])
    assert checks_with("passed", audit)[-3:] == ["commitment", "digest", "rerun"]


@pytest.mark.parametrize(
    ("edit", "check"), [("score", "rules"), ("deal", "schedule"), ("last game removed", "schedule")]
)
def test_a_failure_is_in_the_row_of_its_check_and_later_ones_are_not_made(here, final, edit, check):
    forge(final, EDITS[edit][0])
    audit = here.json("verify", status=1)
    assert checks_with("failed", audit) == [check]
    assert "table" in checks_with("not made", audit)


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_caught_and_named(here, final, edit):
    change, *expected = EDITS[edit]
    forge(final, change)
    said = here("verify", status=1).stdout
    assert [text for text in expected if text not in said] == [], said


@pytest.mark.parametrize(
    ("edit", "move"),
    [
        ("move dropped", lambda records: len(clean(records)["moves"])),
        ("move added", lambda records: len(clean(records)["moves"]) + 1),
        ("fault moved", lambda records: faulty(records)["faults"][0]["move"] + 1),
        ("stand-in", lambda records: faulty(records)["faults"][0]["move"] + 1),
        ("fault after the end", lambda records: None),
        ("score", lambda records: None),
    ],
)
def test_a_discrepancy_gives_the_number_of_the_first_wrong_move(here, final, edit, move):
    due = move(final.records)
    forge(final, EDITS[edit][0])
    assert here.json("verify", status=1)["discrepancy"]["move"] == due


def test_a_discrepancy_names_the_bots_in_the_seats(here, final):
    forge(final, lambda records: put(records[0]["moves"][0], 0, 1))
    said = here("verify", status=1).stdout
    assert "bo (seat 1) plays" in said
    assert "but ada (seat 0) was to decide" in said


def test_a_partial_run_is_verified_as_far_as_it_goes(here, final):
    (final / "games.jsonl").write_text(lines(final.records[:6]))
    edit_json(final / "run.json", lambda manifest: manifest.update(digest=None))
    audit = here.json("verify")
    assert (audit["ok"], audit["games"]) == (True, 6)
    assert "has 6 of its 12 games" in audit["checks"]["schedule"]["detail"]


def test_strikes_do_not_carry_into_the_next_batch(here):
    here.bot("stuck.py", body="def __init__(self):\n    while True: pass")
    run = here.run("stuck.py", "greedy", "--move-time", 0.05, rounds=6)
    here("verify", run)
    forge(run, lambda records: put(records[10]["faults"][0], "kind", "benched"))
    assert "Game 11, move 1: stuck is benched without" in here("verify", run, status=1).stdout


def test_a_person_has_no_times_but_a_bot_named_like_one_must(here):
    here("play", "--game", "trashed", "--rule", "wins=1", "--out", "mine", input="1\n" * 999)
    here("verify", "mine")
    run = here.run("human=greedy", "random", rounds=1)
    evidence = run.evidence
    evidence[0]["seats"][0].pop("times")
    (run / "evidence.jsonl").write_text(lines(evidence))
    assert "human makes" in here("verify", run, status=1).stdout


def test_decisions_are_a_bots_own_moves_and_not_its_stand_ins(contest):
    record = next(record for record in tourney.open_log(contest) if record.faults)
    (fault,) = record.faults
    due = [
        (number, record.seats[seat], action)
        for number, (seat, action) in enumerate(record.moves, 1)
        if seat != fault.seat or number <= fault.move
    ]
    assert len(due) < len(record.moves)
    assert [(made.move, made.bot, made.action) for made in tourney.decisions(record)] == due


def test_replay_opens_a_bad_game_up_to_the_bad_move(here, final):
    forge(final, lambda records: put(records[1]["moves"][20], 1, "fly"))
    wrong = here.json("verify", status=1)["discrepancy"]
    assert (wrong["id"], wrong["move"]) == (2, 21)
    story = here.json("replay", 2)
    assert max(event["decision"]["move"] for event in story["events"] if "decision" in event) == 20
    assert story["discrepancy"] == wrong["message"]
    assert "goes wrong here" in here("replay", 2).stdout


def test_an_invented_forfeit_contradicts_the_times_beside_the_log(here):
    run = here.run("greedy", "random")
    lost = {"moves": [], "scores": [0, 0], "ranks": [2, 1]}
    forge(
        run,
        lambda records: records[0].update(lost, faults=[{"seat": 0, "kind": "timeout", "move": 0}]),
    )
    assert "times kept beside it" in here("verify", run, status=1).stdout
    (run / "evidence.jsonl").unlink()
    assert (
        "greedy: the log has a timeout in 1 game (1)"
        in here("verify", run, "--rerun", status=1).stdout
    )
    forge(run, lambda records: put(records[0]["faults"][0], "kind", "crash"))
    assert (
        "the log has the fault crash by greedy" in here("verify", run, "--rerun", status=1).stdout
    )
    forge(run, lambda records: put(records[0]["faults"][0], "kind", "benched"))
    assert "benched without 3 strikes" in here("verify", run, status=1).stdout


def test_a_fault_without_a_reason_beside_it_is_caught(here):
    run = here.run(ROGUES / "faulty/raises.py", "greedy", rounds=1)
    evidence = run.evidence
    evidence[1]["seats"][0].pop("reason")
    (run / "evidence.jsonl").write_text(lines(evidence))
    assert "no reason is kept" in here("verify", run, status=1).stdout


def test_a_move_after_a_forfeit_has_ended_the_game_is_caught(here):
    run = here.run(ROGUES / "faulty/raises.py", "greedy", rounds=1)
    forge(run, lambda records: records[1]["moves"].append([0, "roll"]))
    assert "after a forfeit ended the game" in here("verify", run, status=1).stdout


def test_only_a_rerun_or_the_published_digest_catches_a_legal_move_that_was_never_made(here, final):
    published, moves = final.manifest["digest"], []
    forge(final, lambda records: moves.append(replay_with_another_last_choice(clean(records))))
    here("verify")
    assert "not the published one" in here("verify", "--digest", published, status=1).stdout
    assert here.json("verify", "--rerun", status=1)["discrepancy"]["move"] == moves[0]


@pytest.mark.parametrize(
    ("file", "edit", "message"),
    [
        ("run.json", lambda m: m.update(seed="other"), "does not match the commitment"),
        (
            "run.json",
            lambda m: m.update(seed="x", commitment=hashlib.sha256(b"x").hexdigest()),
            "the deal",
        ),
        ("run.json", lambda m: m.update(digest="0" * 64), "digest"),
        ("run.json", lambda m: m["settings"].update(rounds=3), "schedule"),
        ("run.json", lambda m: m["entrants"][0].update(hash="0" * 64), "not the bot that played"),
        ("standings.json", lambda t: t["standings"][0].update(wins=12), "row 1's wins is 12"),
        (
            "standings.json",
            lambda t: t["standings"][0].update(mu=t["standings"][0]["mu"] + 0.01),
            "'s mu",
        ),
        ("standings.json", lambda t: t["standings"][0].update(interval=[0.9, 1]), "'s interval"),
        ("standings.json", lambda t: t["standings"].reverse(), "row 1's bot is"),
        ("standings.json", lambda t: t["standings"].pop(), "does not follow"),
        ("standings.json", lambda t: t["standings"][1].pop("score"), "row 2's score is missing"),
        ("standings.json", lambda t: t.pop("seal"), "its seal is missing"),
        ("standings.json", lambda t: t.update(winner="bo"), "cannot be checked: winner"),
        (
            "run.json",
            lambda m: m["versions"].update(rules=2),
            "has the rules 1, but the plan gives 2",
        ),
    ],
)
def test_the_files_beside_the_games_are_held_to_them(here, final, file, edit, message):
    edit_json(final / file, edit)
    assert message in here("verify", status=1).stdout


def test_what_a_folder_lacks_is_not_called_proved(here, final):
    (final / "standings.json").unlink()
    (final / "evidence.jsonl").unlink()
    shutil.rmtree(final / "entrants")
    assert checks_with("passed", here.json("verify")) == ["rules", "schedule"]
    assert "it has no parent" in here.refuses("verify", "--parent", final)


def test_a_bare_file_of_records_can_meet_only_a_digest(here, contest):
    here.write("games.txt", contest.log)
    digest = contest.manifest["digest"]
    assert "digest" in checks_with("not made", here.json("verify", "games.txt"))
    audit = here.json("verify", "games.txt", "--digest", digest)
    assert checks_with("passed", audit) == ["rules", "digest"]
    here("verify", "games.txt", "--digest", "0" * 64, status=1)
    for flag in ("--seal", "--plan", "--beacon"):
        assert "games.txt is neither" in here.refuses("verify", "games.txt", flag, digest)
    here.write("games.txt", contest.log[:-50])
    assert "cut off at line 12" in here("verify", "games.txt", status=1).stdout


def test_a_wrong_commitment_fails_and_a_malformed_one_is_a_mistake(here, final):
    assert "Its commitment is" in here("verify", "--commitment", "0" * 64, status=1).stdout
    assert "64 hex digits" in here.refuses("verify", "--digest", "abc")


def test_a_strangers_log_has_no_say_in_how_its_code_is_confined(here, sandbox):
    here.bot(
        "sly.py", top=f"try:\n    open({str(here / 'mark')!r}, 'w')\nexcept OSError:\n    pass"
    )
    run = here.run("sly.py", "greedy", "--isolation", "none", rounds=1)
    (here / "mark").unlink()
    forge_manifest(run, lambda manifest: manifest["entrants"][1].update(origin="house"))
    here("verify", run, "--rerun")
    here("debug", run, 1, "sly")
    assert not (here / "mark").exists()


def test_an_export_has_the_evidence_but_no_code_prints_or_seed_and_stands_alone(
    here, final, tmp_path
):
    id = faulty(final.records)["id"]
    here("export", final, id, "--out", tmp_path / "my game.json")
    text = (tmp_path / "my game.json").read_text()
    export = json.loads(text)
    assert export["record"] == final.records[id - 1]
    assert export["hashes"] == {
        entrant["name"]: entrant["hash"] for entrant in final.manifest["entrants"]
    }
    assert export["limits"] == {
        "move_time": 1,
        "startup_time": 20,
        "memory": 1024,
        "game_time": None,
    }
    assert not any(
        secret in text
        for secret in ("secret_line_of_code", "thinking about", final.manifest["seed"])
    )
    elsewhere = type(here)(tmp_path)
    assert "1 game verified" in elsewhere("verify", "my game.json").stdout
    story = elsewhere("replay", "my game.json").stdout
    assert "KeyError: 'secret' (flaky.py, line" in story
    assert " ms of 1 s" in story
    assert "whole run" in elsewhere.refuses("verify", "my game.json", "--digest", export["digest"])
    assert "--seal too" in elsewhere.refuses("verify", "my game.json", "--commitment", "0" * 64)
    assert "--rerun needs" in elsewhere.refuses("verify", "my game.json", "--rerun")
    assert "never overwrites" in here.refuses(
        "export", final, id % 12 + 1, "--out", tmp_path / "my game.json"
    )
    edit_json(tmp_path / "my game.json", lambda edited: put(edited["record"]["seats"], 0, "zed"))
    elsewhere("verify", "my game.json", status=1)


@pytest.mark.parametrize("game", GAMES)
def test_a_stored_run_of_format_1_still_opens_whole(here, game):
    run = here.copy(DATA / "format-1" / game, "logs/stored")
    here("verify", "--rerun", "--digest", run.manifest["digest"])
    table, stored = here.json("standings"), run.standings
    for row, old in zip(table.pop("standings"), stored.pop("standings"), strict=True):
        old.pop("more_rounds", None)  # an estimate, which an earlier method made
        assert {key: row[key] for key in old} == old
    assert {key: table[key] for key in stored} == stored
    assert here.json("replay", 2)["scores"] == run.records[1]["scores"]
    here("verify", DATA / "format-1" / f"{game}.export.json")


def test_a_run_of_release_1_0_0_has_a_plan_and_a_seal_that_never_change(here):
    audit = here.json("verify", DATA / "release-1.0.0/gauntlet")
    assert (audit["plan"], audit["seal"]) == (
        "abdf37491fd06be02ad9619119d7570e92dda607aa75fd840f100802b58df911",
        "7fbe8aeccddd482df09530d7f119aa9ab657980454a7aaf25be19327b7e9ae81",
    )


def test_a_run_is_judged_by_the_batch_size_that_it_recorded(here, monkeypatch):
    here.bot("ada.py", "return view.legal[next(N) % len(view.legal)]", "N = iter(range(10**6))")
    monkeypatch.setattr("tourney.arena.schedule.BATCH_ROUNDS", 210)
    log = tourney.run(
        here / "ada.py", "random", game="trashed", rounds=23, out=here / "out", jobs=1
    )
    assert log.manifest.schedule.batch_rounds == 21
    here("verify", "out", "--rerun")


def test_a_table_of_over_4_mb_is_read(here, final):
    text = (final / "standings.json").read_text()
    (final / "standings.json").write_text(text.replace("{", "{" + " " * 5_000_000, 1))
    here("verify")


def test_every_core_checks_a_long_log_and_the_first_bad_game_is_the_one_named(here):
    run = here.run("--game", "trashed", "--rule", "wins=1", "--rule", "slots=3", rounds=270)
    assert here.json("verify", run, "--jobs", 2)["games"] == 3240
    records = run.records
    for id in (2700, 3100):
        records[id - 1]["scores"][0] = 99
    records[3200]["round"] = 1
    (run / "games.jsonl").write_text(lines(records))
    audit = here.json("verify", run, "--jobs", 2, status=1)
    assert (audit["games"], audit["discrepancy"]["id"]) == (2699, 2700)


@pytest.mark.slow
def test_a_bot_that_needs_a_slow_start_for_every_game_gets_three_in_a_batch(here):
    here.bot("slow.py", "os._exit(1)", "import os, time\ntime.sleep(0.6)")
    here.bot("quick.py", "os._exit(1)", "import os")
    run = here.run("slow.py", "quick.py", "--against", "random", rounds=5)
    assert run.faults("slow") == ["crash"] * 6 + ["benched"] * 4
    assert run.faults("quick") == ["crash"] * 10
    here("verify", run, "--rerun")

    def bench_the_quick_one(records):
        records[-4].update(faults=[{"seat": 0, "kind": "benched", "move": 0}], moves=[])

    (run / "evidence.jsonl").unlink()
    forge(run, bench_the_quick_one)
    assert "quick is benched, but" in here("verify", run, "--rerun", status=1).stdout


def test_a_bot_that_should_have_been_benched_may_not_play_on(here):
    run = here.run(ROGUES / "faulty/spins.py", "greedy", "--move-time", 0.05, rounds=4)
    (run / "evidence.jsonl").unlink()
    forge(run, lambda records: put(records[-1]["faults"][0], "kind", "timeout"))
    assert "spins plays, but should have been benched" in here("verify", run, status=1).stdout


def test_slow_starts_that_add_up_bench_a_bot_even_if_they_are_not_in_a_row():
    strikes = Strikes(startup_time=2)
    for _ in range(3):
        strikes.after_game(None, failed_to_load=False, load=1.9)
        strikes.after_game("memory", failed_to_load=False)
    assert not strikes.reason
    strikes.after_game(None, failed_to_load=False, load=1.9)
    strikes.after_game("memory", failed_to_load=False)
    assert "8 s" in strikes.reason
