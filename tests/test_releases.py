"""What earlier releases stored still opens, and the same commands still give the same logs."""

import csv
import json
import shutil
import sys
import tomllib
from urllib.parse import urlsplit

import pytest
from helpers import DATA, ROOT, SEED, Run
from live import Server
from msgspec.structs import asdict, replace

import tourney
from tourney.log.manifest import Settings
from tourney.log.seal import hash_document, make_plan

STORED = DATA / "release-1.0.0"
COMMANDS = tomllib.loads((ROOT / "tests/data/release-1.0.0/commands.toml").read_text())
FINISHED = [name for name in COMMANDS if name != "interrupted"]
# What release 1.0.0 printed for the whole of the interrupted run, and for `--rounds 500`.
INTERRUPTED_DIGEST = "080b6bd7c7888c3864ef58ac9ffee7a6aa4f82bacc6f5f99eaebddda62636e1d"
HOUSE_DIGEST = "8604ecc50170f0a7890c0ca58f82d01377fd19dabedfc37ce60894c7c058311a"
HEIRS_IMPORTS = """\
from tourney.games.grid import house as grids
from tourney.games.pandas import house as pandas
from tourney.games.pandas.house import first_legal as first_of"""
# Stored bots count as other people's, so without the sandbox they run only when told to.
TRUST = ["--isolation", "auto"] * (sys.platform != "linux")
RESUME, RERUN = ("run", *TRUST, "--resume"), ("--rerun", *TRUST)


@pytest.fixture(params=FINISHED)
def stored(request):
    if request.param == "javascript":
        request.getfixturevalue("node")
    return Run(STORED / request.param)


def test_a_stored_run_verifies_reruns_and_resumes_unchanged(here, stored):
    run = here.copy(stored, "logs/stored")
    rerun = [] if (run / "entrants/heir").exists() else RERUN  # it imports private modules
    here("verify", run, *rerun, "--digest", stored.manifest["digest"])
    here(*RESUME, run)
    assert (run.log, run.manifest, run.standings) == (stored.log, stored.manifest, stored.standings)


def test_the_same_command_gives_the_same_log(here, stored):
    here.copy(STORED / "bots", "bots")
    heir = (here / "bots/heir.py").read_text()  # which imports from where the house once was
    heir = heir.replace("from tourney.house import grids, pandas", HEIRS_IMPORTS)
    here.write("bots/heir.py", heir.replace(", first_of", "").replace(".choose(", ".greedy("))
    here("run", *COMMANDS[stored.path.name].split(), "--seed", SEED, "--out", "again")
    assert Run(here / "again").log == stored.log


def test_an_interrupted_run_resumes_to_the_log_that_it_would_have_had(here):
    run = here.copy(STORED / "interrupted", "logs/stored")
    here(*RESUME, run)
    here("verify", run, *RERUN, "--digest", INTERRUPTED_DIGEST)


@pytest.mark.slow
def test_the_house_bots_play_500_rounds_as_they_did(here):
    assert here.run("--jobs", 2, rounds=500).manifest["digest"] == HOUSE_DIGEST


def test_an_old_table_is_held_to_its_facts_but_not_its_verdicts(here, stored):
    run = here.copy(stored, "logs/stored")
    assert "An earlier method" in here.json("verify", run)["checks"]["table"]["detail"]
    for key, message in (("wins", "'s wins is"), ("mu", "'s mu is"), ("score", "'s score is")):
        table = stored.standings
        table["standings"][0][key] += 1
        (run / "standings.json").write_text(json.dumps(table))
        assert message in here("verify", run, status=1).stdout


def test_a_stored_export_verifies_and_replays(here):
    export = STORED / "gauntlet.export.json"
    here("verify", export)
    assert here.json("replay", export)["scores"] == Run(STORED / "gauntlet").records[6]["scores"]


def test_a_stored_contest_folder_still_takes_its_entries_and_runs(here):
    shutil.copytree(STORED / "class", here.path, dirs_exist_ok=True)
    assert here.json("submit", "bots/licy.py", *TRUST)["entries"][0]["status"] == "unchanged"
    table = here.json("run", *TRUST)
    assert (table["game"], table["games"]) == ("trashed", 4)
    assert {row["bot"] for row in table["standings"]} == {"licy", "roebo"}


@pytest.fixture
def season(here):
    """What release 1.1.0 stored: a frozen run, that run as played, its child, and more."""
    shutil.copytree(DATA / "release-1.1.0", here.path, dirs_exist_ok=True)


# The plan and the seal that release 1.1.0 printed for each run.
PUBLISHED = tomllib.loads((ROOT / "tests/data/release-1.1.0/published.toml").read_text())


def published(name):
    return "--plan", PUBLISHED[name]["plan"], "--seal", PUBLISHED[name]["seal"]


@pytest.mark.parametrize("name", [name for name in PUBLISHED if "plugin" not in name])
def test_a_stored_sealed_run_still_meets_its_plan_and_seal(here, season, name):
    here("verify", name, *RERUN, *published(name))


def test_a_stored_run_and_export_of_a_plugins_game_still_verify(here, season, scraps_site):
    env, proof = {"PYTHONPATH": str(scraps_site)}, published("season/logs/plugin")
    here("verify", "season/logs/plugin", *RERUN, *proof, env=env)
    here("verify", "season/plugin.export.json", *proof, env=env)


def test_a_stored_season_keeps_its_aliases_and_goes_on(here):
    shutil.copytree(DATA / "release-1.1.0/season", here.path, dirs_exist_ok=True)
    here("verify", "final.export.json", *published("season/logs/final"))
    sheet = here("standings", "logs/week-2", "--aliases", "aliases.csv", "--csv").stdout
    stored = (here / "aliased.csv").read_text().splitlines()
    assert [line.split(",")[:10] for line in sheet.splitlines()] == [
        line.split(",")[:10] for line in stored
    ]
    here("run", "--from", "logs/week-2", "--update", *TRUST, "--out", "logs/week-3")
    assert Run(here / "logs/week-3").log == Run(here / "logs/week-2").log
    here("verify", "logs/week-3")


def test_a_stored_frozen_run_plays_to_the_same_games(here, season):
    table, stored = here.json(*RESUME, "frozen", "--beacon", "7 19"), Run(here / "sealed")
    assert (table["plan"], Run(here / "frozen").log) == (stored.standings["plan"], stored.log)


def test_a_stored_export_still_proves_its_place(here, season):
    here("verify", "child.export.json", "--seal", Run(here / "child").standings["seal"])


def test_champion_plays_as_it_did(here, season):
    assert here.run("champion", "greedy").log == Run(here / "champion").log


def test_a_stored_ledger_still_knows_its_senders(here):
    shutil.copytree(DATA / "release-1.1.0/class", here.path, dirs_exist_ok=True)
    entries = here.json("submit", "week-1.zip", *TRUST, status=1)["entries"]
    assert [(entry["sender"]["id"], entry["status"]) for entry in entries] == [
        ("105", "unchanged"),
        ("103", "refused"),
        ("101", "unchanged"),
    ]


def test_a_new_setting_at_its_default_changes_no_published_plan():
    class Later(Settings, frozen=True, kw_only=True):
        novelty: int = 0

    manifest = tourney.open_log(DATA / "release-1.1.0/sealed").manifest
    plans = [
        hash_document(
            make_plan(replace(manifest, settings=Later(**asdict(manifest.settings), novelty=n)))
        )
        for n in (0, 1)
    ]
    assert plans[0] == PUBLISHED["sealed"]["plan"] != plans[1]


PUBLISHED_1_2_0 = tomllib.loads((ROOT / "tests/data/release-1.2.0/published.toml").read_text())


@pytest.fixture
def contest_of_1_2_0(here):
    """A live contest with a group and a built entry, its final, and runs of a plugin's games."""
    shutil.copytree(DATA / "release-1.2.0", here.path, dirs_exist_ok=True)
    return {"PYTHONPATH": str(here / "site")}


@pytest.mark.parametrize("name", PUBLISHED_1_2_0)
def test_a_stored_run_with_builds_payoffs_or_teams_meets_its_hashes(here, contest_of_1_2_0, name):
    hashes = "--plan", PUBLISHED_1_2_0[name]["plan"], "--seal", PUBLISHED_1_2_0[name]["seal"]
    rerun = ["--rerun", "--jobs", 1] * (sys.platform == "linux")  # an entry was built for Linux
    here("verify", name, *rerun, *hashes, env=contest_of_1_2_0)


def test_a_stored_live_contest_keeps_its_table_proofs_and_grades(here, contest_of_1_2_0):
    stored, table = (
        json.loads((here / "board.json").read_text()),
        here.json("standings", "logs/ladder"),
    )
    for was, now in zip(stored["standings"], table["standings"], strict=True):
        assert [now[key] for key in ("bot", "games", "score")] == [
            was[key] for key in ("bot", "games", "score")
        ]
    here("verify", "built.export.json", "--seal", PUBLISHED_1_2_0["logs/final"]["seal"])
    here("grades", "logs/final", "--roster", "class.csv", "--out", "again.csv")
    assert (here / "again.csv").read_bytes() == (here / "grades.csv").read_bytes()


PUBLISHED_2_0_0 = tomllib.loads((ROOT / "tests/data/release-2.0.0/published.toml").read_text())


@pytest.fixture
def contest_of_2_0_0(here):
    """A live contest with a team, extensions and a late entry, its published final, and grades."""
    shutil.copytree(DATA / "release-2.0.0", here.path, dirs_exist_ok=True)


@pytest.mark.parametrize("name", PUBLISHED_2_0_0)
def test_a_stored_run_with_a_time_bank_or_stand_ins_meets_its_hashes(here, contest_of_2_0_0, name):
    if "kuhn" in name:
        pytest.importorskip("pyspiel")
    hashes = PUBLISHED_2_0_0[name]
    here("verify", name, *RERUN, "--plan", hashes["plan"], "--seal", hashes["seal"])


def test_a_stored_public_copy_and_export_prove_their_seals(here, contest_of_2_0_0):
    here("verify", "final.zip", "--seal", PUBLISHED_2_0_0["logs/final"]["seal"])
    here("verify", "game.json", "--seal", PUBLISHED_2_0_0["logs/baselines"]["seal"])


def test_a_stored_store_keeps_its_people_table_and_grades(here, contest_of_2_0_0):
    assert here.json("contest", "status") == json.loads((here / "status.json").read_text())
    tables = here.json("standings", "logs/ladder"), json.loads((here / "board.json").read_text())
    now, was = ([(row["bot"], row["score"]) for row in table["standings"]] for table in tables)
    assert now == was
    here("grades", "--rubric", "rubric.toml", "--roster", "class.csv", "--out", "again.csv")
    assert (here / "again.csv").read_bytes() == (here / "grades.csv").read_bytes()


def test_a_new_run_of_a_stored_store_has_its_public_names(here, contest_of_2_0_0):
    here("run", "--rounds", 1, "--isolation", "none", "--out", "new")
    now, was = ((here / run / "public-names.json").read_text() for run in ("new", "logs/final"))
    assert json.loads(now) == json.loads(was)


def test_a_stored_store_keeps_its_links_and_its_final(here, contest_of_2_0_0, sandbox):
    pytest.importorskip("starlette")
    rows = csv.DictReader((here / "links.csv").read_text("utf-8-sig").splitlines())
    paths = [urlsplit(row["link"]).path.lstrip("/") for row in rows]
    with Server(here) as server:
        assert [server.get(path).status for path in paths] == [200] * 4
        assert server.get("standings.json").json()["seal"] == PUBLISHED_2_0_0["logs/final"]["seal"]
