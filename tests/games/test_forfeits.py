"""In a game of payoffs, a stand-in finishes a forfeited game. Stored runs keep their own rule."""

import json

import pytest
from helpers import DATA, SEED, Run, lines

STORED = DATA / "release-1.2.0-payoffs"
COMMONS = {"PYTHONPATH": str(STORED / "site"), "PYTHONDONTWRITEBYTECODE": "1"}
SEAL = "491b0d92c1fa397d262006692433c558a7d1aeff52cc329e1a2b84c43e56bcbd"
CAREFUL = """
    card = int(view.text.split("Private: ")[1][0]) // 2
    public = view.text.split("Public: ")[1:]
    strong = card == 2 or (public and int(public[0][0]) // 2 == card)
    wish = "raise" if strong else "fold" if public else "call"
    return wish if wish in view.legal else "call"
"""


def payoffs(run):
    return {row["bot"]: row["payoff"] for row in run.standings["standings"]}


def test_a_third_bots_crashes_do_not_pick_the_winner_at_poker(here):
    pytest.importorskip("pyspiel")
    here.bot("bots/careful.py", CAREFUL)
    here.bot("bots/wild.py", 'return "raise" if "raise" in view.legal else "call"')
    here.bot("bots/buggy.py", 'assert "fold" not in view.legal\nreturn "call"')
    run = here.run("--game", "openspiel:leduc_poker", rounds=100)
    assert list(payoffs(run)) == ["careful", "wild", "buggy"]
    assert abs(payoffs(run)["wild"]) < 1
    here("verify", run, "--rerun")


def test_a_partner_that_crashes_earns_nobody_a_full_score_at_hanabi(here):
    pytest.importorskip("pyspiel")
    here.bot("bots/idle.py", "return next(a for a in view.legal if 'play' not in a)")
    here.bot("bots/broken.py", "raise KeyError")
    assert max(payoffs(here.run("--game", "openspiel:hanabi")).values()) < 5


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_others_get_what_the_finished_game_pays(here, players):
    here.bot("bots/faulty.py", "return 'give' if view.turn < 1 else 'take'")
    here.bot("bots/keeper.py", "return 'keep'")
    here.bot("bots/miser2.py", "return 'keep'")
    run = here.run("--game", "commons", "--players", players, env=COMMONS)
    forfeited = [record for record in run.records if record["faults"]]
    assert forfeited
    for record in forfeited:
        assert len(record["moves"]) == 4 * players
        gifts = sum(action == "give" for _, action in record["moves"])
        for bot, score in zip(record["seats"], record["scores"], strict=True):
            kept = 8 if players == 4 else 4
            assert score == (-1 if bot == "faulty" else kept + 2 * gifts)
    here("verify", run, "--rerun", env=COMMONS)


def test_a_stored_run_verifies_by_the_rule_that_it_was_played_under(here):
    run = here.copy(STORED / "run", "logs/old")
    assert any(30 in record["scores"] for record in run.records)
    here("verify", run, "--rerun", "--seal", SEAL, env=COMMONS)
    here("verify", STORED / "run.export.json", "--seal", SEAL, env=COMMONS)


def test_a_stored_run_resumes_by_its_own_rule(here):
    run = here.copy(STORED / "run", "logs/old")
    (run / "run.json").write_text(json.dumps(run.manifest | {"digest": None}))
    for name in ("games.jsonl", "evidence.jsonl"):
        (run / name).write_bytes(b"")
    (run / "standings.json").unlink()
    here("run", "--resume", run, env=COMMONS)
    assert run.log == Run(STORED / "run").log


def test_a_run_from_a_stored_one_plays_its_forfeits_again(here):
    here.copy(STORED / "run", "logs/old")
    here("run", "--from", "logs/old", "--out", "new", env=COMMONS)
    assert not any(30 in record["scores"] for record in Run(here / "new").records)
    here("verify", "new", env=COMMONS)


def test_a_file_that_mixes_the_two_rules_fails(here):
    old = Run(STORED / "run")
    here.copy(old, "logs/old")
    here("run", "--from", "logs/old", "--seed", SEED, "--out", "new", env=COMMONS)
    faulty = [[r for r in run.records if r["faults"]] for run in (old, Run(here / "new"))]
    here.write("mixed.jsonl", lines([faulty[0][0], faulty[1][-1]]))
    assert "forfeit rule" in here("verify", "mixed.jsonl", status=1, env=COMMONS).stdout
