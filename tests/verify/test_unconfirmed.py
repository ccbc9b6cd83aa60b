"""An honest run that does not repeat is unconfirmed, and a forger gains nothing by that."""

import shutil

import pytest
from forger import (
    checks_with,
    edit_json,
    forge,
    forge_manifest,
    invent_evidence,
    repair_hashes,
    swap_code,
)
from helpers import Folder

import tourney

FIRST = "return view.legal[0]"
THINKER = """
turns = 0
while self.time_left() > 0.1:
    turns += 1
return view.legal[turns % len(view.legal)]
"""
OTHER_RELEASE = {"name": "open_spiel", "version": "0.1", "hash": "0" * 64}


def verify(here, run, verdict, *words, **options):
    audit = here.json("verify", run, "--jobs", 1, *words, status=1, **options)
    assert audit["verdict"] == verdict, audit
    return audit


def doubted(audit):
    return " ".join(doubt["message"] for doubt in audit["unconfirmed"])


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("honest"))
    folder.bot("cy.py", FIRST)
    return folder.run("cy.py", "random", rounds=1)


@pytest.fixture
def run(here, honest):
    return here.copy(honest, "logs/final")


def test_a_bot_that_thinks_until_its_clock_is_low_excuses_only_its_own_moves(here):
    here.bot("ada.py", THINKER)
    here.bot("cy.py", FIRST)
    run = here.run("ada.py", "cy.py", "--move-time", 0.101, rounds=1)
    (doubt,) = verify(here, run, "unconfirmed", "--rerun")["unconfirmed"]
    assert (doubt["bot"], "disagrees with itself" in doubt["message"]) == ("ada", True)
    swap_code(run, f"return view.legal[-(view.seat == {run.records[1]['seats'].index('cy')})]")
    repair_hashes(run)
    wrong = verify(here, run, "failed", "--rerun")["discrepancy"]
    assert (wrong["id"], "by cy" in wrong["message"]) == (2, True)


def test_a_bot_whose_library_is_missing_here_is_unconfirmed(here, run):
    swap_code(run, f"import installed_only_there\n{FIRST}")
    repair_hashes(run)
    assert "this machine lacks" in doubted(verify(here, run, "unconfirmed", "--rerun"))


@pytest.mark.parametrize(
    "choice",
    ["os.urandom(1)[0] % 2", "self.time_left() < 1.2"],
    ids=["by chance", "by how far it gets in its time"],
)
def test_one_choice_between_two_moves_is_enough_to_show_that_a_bot_varies(here, run, choice):
    """It differs from the log in every batch, and from itself at just one decision."""
    act = f"if len(view.legal) > 1 and next(CHOICES) == 0:\n    return view.legal[{choice}]\n"
    swap_code(
        run, f"{act}return view.legal[-1]", "import itertools, os\nCHOICES = itertools.count()"
    )
    repair_hashes(run)
    assert "disagrees with itself" in doubted(verify(here, run, "unconfirmed", "--rerun"))


@pytest.mark.parametrize(
    "act",
    ["return view.legal[-1 if self.time_left() > 0.01 else 0]", "raise KeyError(os.getcwd())"],
)
def test_a_forgery_fails_although_the_bot_glances_at_its_clock_or_words_its_crash_anew(
    here, run, act
):
    swap_code(run, act, "import os")
    repair_hashes(run)
    verify(here, run, "failed", "--rerun")


def test_a_bot_that_looped_over_a_set_with_no_isolation_is_unconfirmed(here):
    here.bot("ada.py", "return next(iter(set(view.legal)))")
    run = here.run("ada.py", "random", "--isolation", "none", env={"PYTHONHASHSEED": "77"})
    assert "with no isolation" in doubted(verify(here, run, "unconfirmed", "--rerun"))


def test_another_python_excuses_an_entrants_move_and_no_house_bots(here, run):
    edit_json(run / "run.json", lambda manifest: manifest["versions"].update(python="3.99.1"))

    def play_the_first_moves(records):
        game, moves = tourney.new_game("trash-pandas", 2, records[0]["deal"]), []
        while game.actor is not None:
            moves.append([game.actor, game.legal()[0]])
            game.apply(game.legal()[0])
        records[0].update(moves=moves, scores=game.scores(), ranks=game.ranks())

    swap_code(run)
    repair_hashes(run)
    assert "The likely cause is Python" in doubted(verify(here, run, "unconfirmed", "--rerun"))
    forge(run, play_the_first_moves)
    invent_evidence(run)
    assert "by random" in verify(here, run, "failed", "--rerun")["discrepancy"]["message"]


def break_a_rule(records):
    records[0]["moves"][0][1] = "cheat"


def test_no_stated_version_excuses_a_move_in_a_built_in_game(here, run):
    forge_manifest(run, lambda manifest: manifest.update(plugin=OTHER_RELEASE))
    swap_code(run)
    repair_hashes(run)
    assert "by cy" in verify(here, run, "failed", "--rerun")["discrepancy"]["message"]
    forge(run, break_a_rule)
    assert "'cheat'" in verify(here, run, "failed")["discrepancy"]["message"]
    edit_json(run / "run.json", lambda manifest: manifest["versions"].update(rules=2))
    verify(here, run, "failed")


def test_another_release_of_openspiel_excuses_its_rules_and_nothing_else(here):
    pytest.importorskip("pyspiel")
    here.bot("cy.py", FIRST)
    run = here.run("cy.py", "random", "--game", "openspiel:tic_tac_toe", rounds=1)
    plan = run.manifest["plan"]
    forge(run, break_a_rule)
    verify(here, run, "failed")
    forge_manifest(run, lambda manifest: manifest.update(plugin=OTHER_RELEASE))
    audit = verify(here, run, "unconfirmed", "--rerun")
    assert "open_spiel 0.1" in doubted(audit)
    assert "plays differently. Game 1, move 1" in doubted(audit)
    assert not {"rules", "rerun"} & set(checks_with("passed", audit))
    verify(here, run, "failed", "--plan", plan)
    forge(run, lambda records: records[1].update(deal="0" * 32))
    assert verify(here, run, "failed")["discrepancy"]["id"] == 2


def test_a_plugin_that_now_plays_differently_leaves_its_run_and_export_unconfirmed(
    here, scraps_site, tmp_path_factory
):
    site = shutil.copytree(scraps_site, tmp_path_factory.mktemp("plugin") / "site")
    env = {"PYTHONPATH": str(site)}
    run = here.run("--game", "scraps", rounds=1, env=env)
    here("export", run, 1, env=env)
    with (site / "scraps/rules.py").open("a") as rules:
        rules.write("\nScraps.merits = lambda self: [(99,)] * self.players\n")
    for log in (run, "game-1.json"):
        assert "plays differently" in doubted(verify(here, log, "unconfirmed", env=env))
