"""`tourney run --from`: late entries, longer runs, disqualifications and a final."""

import json
import shutil
from hashlib import sha256

import pytest
from forger import edit_json, forge, forge_manifest, invent_evidence, invent_fault
from helpers import DATA, SEED, Folder, Run

SHORT = ("--game", "trashed", "--rule", "wins=1", "--rule", "slots=5")
# It remembers its earlier games, and prints when its process started, which no second play repeats.
COUNTING = {
    "top": "import itertools, time\nCALLS = itertools.count()\nprint(time.time_ns())",
    "act": "return view.legal[next(CALLS) % len(view.legal)]",
}


def enter(here):
    here.bot("bots/ada.py", **COUNTING)
    here.bot("bots/cy.py", **COUNTING)
    here.bot("bots/dee.py", "assert view.seat\nreturn view.legal[0]")


@pytest.fixture(scope="module")
def first_week(tmp_path_factory):
    here = Folder(tmp_path_factory.mktemp("season"))
    enter(here)
    here.write("bots/eve.py", "oops(")
    here.write("bots/submissions.jsonl", "")
    return here.run(*SHORT, "--jobs", 1, out="one", rounds=52)


@pytest.fixture
def one(here, first_week):
    return here.copy(first_week, "one")


def derived(here, parent, *words, out="two"):
    done = here("run", "--from", parent, *words, "--out", out, "--jobs", 1)
    run = Run(here / out)
    run.said = done.stderr
    return run


def starts(run, seats):
    """What the first seat printed in that seating: the start of each of its processes."""
    return [
        text
        for record, evidence in zip(run.records, run.evidence, strict=True)
        if record["seats"] == seats
        for _, text in evidence["seats"][0].get("output", [])
    ]


def test_on_the_parents_seed_a_late_entry_costs_only_its_own_games(here, one):
    before = {path: path.read_bytes() for path in one.path.rglob("*") if path.is_file()}
    here.bot("late/bo.py")
    two = derived(here, one, "late/bo.py", "--seed", SEED)
    assert "312 games copied from" in two.said
    assert "bo came or changed after the deals" in two.said
    assert "A fresh seed rules that out" in two.said
    assert starts(two, ["ada", "cy"]) == starts(one, ["ada", "cy"]) != []
    assert {path: path.read_bytes() for path in one.path.rglob("*") if path.is_file()} == before
    assert two.manifest["parent"]["seal"] == one.standings["seal"]
    assert [entry["bot"] for entry in two.standings["left_out"]] == ["eve"]
    fault = next(record for record in two.records if record["seats"] == ["dee", "ada"])
    reproduce = two.evidence[fault["id"] - 1]["seats"][0]["reproduce"]
    assert reproduce == f"tourney debug two {fault['id']} dee"
    enter(here)
    assert two.log == here.run("ada", "cy", "dee", "late/bo.py", *SHORT, rounds=52).log
    audit = here.json("verify", two, "--rerun")
    assert audit["checks"]["parent"]["status"] == "passed"
    assert "Added: bo." in audit["notes"]
    assert not two.manifest["parent"]["extended"]
    three = derived(here, two, "--rounds", 53, out="three")
    assert "bo came or changed after the deals" in here("verify", three).stdout
    assert (
        "knowing the deals" not in derived(here, two, "--fresh-seed", "--rounds", 1, out="4").said
    )


def test_a_longer_run_keeps_whole_batches_and_plays_an_unfinished_one_again(here, one):
    two = derived(here, one, "--rounds", 55)
    assert "288 games copied" in two.said
    assert "voids its error rate" in two.said
    assert "The setting rounds went from 52 to 55." in two.said
    assert two.manifest["parent"]["settings"] == {"rounds": [52, 55]}
    old, new = starts(one, ["ada", "cy"]), starts(two, ["ada", "cy"])
    assert (old[:-1] == new[:8], old[-1] == new[8]) == (True, False)
    enter(here)
    assert two.log == here.run(*SHORT, rounds=55).log
    assert "voids its error rate" in here("verify", two).stdout


def test_update_takes_what_is_new_or_changed_and_keeps_a_bot_whose_new_file_is_broken(here, one):
    enter(here)
    here.bot("bots/dee.py", "return view.legal[0]")
    here.bot("bots/eve.py")
    here.write("bots/cy.py", "oops(")
    here.write("bots/fay.py", "oops(")
    two = derived(here, one, "--update", "--seed", SEED)
    parent = two.manifest["parent"]
    assert (parent["added"], parent["changed"], parent["removed"]) == (["eve"], ["dee"], [])
    assert [entry["bot"] for entry in two.manifest["left_out"]] == ["fay"]
    assert "The earlier cy plays" in two.said
    assert "104 games copied" in two.said
    assert set(two.faults("dee")) == {None}


def test_a_disqualification_stays_with_its_reason(here, one):
    two = derived(here, one, "--without", "cy", "--reason", "A copy of ada.")
    assert "104 games copied from" in two.said
    assert ", and 0 to play" in two.said
    assert "No longer playing: cy." in two.said
    enter(here)
    three = derived(here, two, "--update", out="three")
    assert {row["bot"] for row in three.standings["standings"]} == {"ada", "dee"}
    assert three.standings["disqualified"] == [{"bot": "cy", "reason": "A copy of ada."}]
    assert "cy is disqualified: A copy of ada." in here("verify", three).stdout
    assert "cy was disqualified, and plays again" in derived(here, two, "cy", out="back").said
    forge_manifest(
        back := Run(here / "back"), lambda m: m.update(disqualified=two.manifest["disqualified"])
    )
    assert "cy is disqualified, and plays all the same" in here("verify", back, status=1).stdout
    forge_manifest(two, lambda manifest: manifest.update(disqualified=[]))
    assert "drops cy, and gives no reason" in here("verify", two, status=1).stdout
    assert here.json("verify", three, status=1)["verdict"] == "unconfirmed"


def test_a_final_is_among_the_best_on_a_fresh_seed_and_may_be_another_game(here, one):
    final = derived(here, one, "--top", 2, "--game", "trash-can", "--rounds", 2)
    best = [row["bot"] for row in one.standings["standings"]]
    assert {bot["name"] for bot in final.manifest["entrants"]} == set(best[:2]) == {"ada", "cy"}
    assert final.manifest["seed"] != SEED
    assert {record["game"] for record in final.records} == {"trash-can"}
    assert "a final among the best 2" in here("verify", final).stdout
    assert not final.manifest["parent"]["extended"]  # its rounds are fewer, but its deals are new
    assert "slots=5, stops=8, trasheds=4, wilds=4, wins=1 to slots=8, wins=8." in final.said
    assert "The cut is close" not in final.said
    forge_manifest(final, lambda manifest: manifest["parent"].update(top=1))
    assert "did not come in the best 1" in here("verify", final, status=1).stdout


@pytest.mark.slow
def test_who_missed_a_final_is_told_so_and_no_update_brings_them_back(here, one):
    enter(here)
    here("submit", "bots/dee.py", *SHORT)
    final = derived(here, one, "--top", 2, "--rounds", 1)
    here("feedback", final)
    assert "your bot did not reach" in (here / "feedback/dee.html").read_text()
    three = derived(here, final, "--update", out="three")
    for run in (three, derived(here, three, "--update", out="four")):
        assert [bot["name"] for bot in run.manifest["entrants"]] == ["ada", "cy"]
    assert "dee" in derived(here, three, "dee", out="five").log.decode()


@pytest.mark.slow
def test_a_final_after_a_gauntlet_of_release_1_0_0_leaves_out_the_benchmarks(here):
    old = here.copy(DATA / "release-1.0.0/gauntlet", "old")
    final = derived(here, old, "--top", 2, out="final")
    entries = [
        row for row in old.standings["standings"] if row["bot"] not in ("greedy", "daredevil")
    ]
    best = sorted(entries, key=lambda row: -row["score"])[:2]
    assert {tuple(sorted(record["seats"])) for record in final.records} == {
        tuple(sorted(row["bot"] for row in best))
    }
    (old / "evidence.jsonl").unlink()
    here.bot("bo.py")
    two = derived(here, old, "bo.py", "--seed", old.manifest["seed"])
    assert "36 games copied" in two.said
    here("verify", two)
    doubts = here.json("verify", two, "--rerun", status=1)["unconfirmed"]
    assert [doubt["bot"] for doubt in doubts] == ["heir"]  # it imports private modules of 1.0.0


@pytest.mark.parametrize(
    ("words", "copied"),
    [
        (("--move-time", 2), 0),
        (("ada=random",), 104),
        (("--param", "cy.x=1"), 104),
        (("--rounds", 7), 42),
    ],
)
def test_only_a_batch_that_would_be_played_alike_is_copied(here, one, words, copied):
    assert here.json("run", "--from", one, *words, "--seed", SEED, "--dry-run")["copied"] == copied


def test_a_sample_of_tables_gives_a_fresh_runs_log(here):
    field = ("a=greedy", "b=random", "c=miser", "d=daredevil", "--tables", 2, *SHORT)
    one = here.run(*field, out="one", rounds=9)
    two = derived(here, one, "e=random", "--seed", SEED)
    assert two.log == here.run(*field, "e=random", rounds=9).log


@pytest.mark.slow
def test_it_can_be_frozen_and_then_played_without_its_parent(here, one):
    frozen = here.json("run", "--from", one, "random", "--seed", SEED, "--freeze", "--out", "two")
    two = Run(here / "two")
    assert two.log == b""
    kept = starts(one, ["ada", "cy"])
    shutil.move(one, here / "moved")
    here("run", "--resume", two)
    assert starts(two, ["ada", "cy"]) == kept
    audit = here.json("verify", two, "--plan", frozen["plan"])
    assert "--parent" in audit["checks"]["parent"]["detail"]
    assert "differs from its parent" in here("verify", two, "--parent", "moved").stdout
    assert "is not this run's parent" in here("verify", two, "--parent", two, status=1).stdout


def test_a_run_cannot_misreport_its_parent_or_edit_a_game_that_it_copied(here, one):
    two = derived(here, one, "random", "--seed", SEED, "--rounds", 2)
    honest = json.dumps(two.manifest)
    forge_manifest(two, lambda manifest: manifest["parent"].update(late=[]))
    assert 'late` should be ["random"]' in here("verify", two, status=1).stdout
    (two / "run.json").write_text(honest)
    forge(two, lambda records: invent_fault(records[0], "ada", "timeout", after=0))
    invent_evidence(two)
    assert "Game 1: it should have been copied" in here("verify", two, status=1).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--update", "needs --from"),
        ("--beacon-source x", "needs --freeze"),
        ("--from one --reason x", "needs --without"),
        ("--from one --without adda", "Did you mean 'ada'"),
        ("--from one/evidence.jsonl", "not a tournament's folder"),
        ("--from one --without ada ada=random", "both entered and --without"),
        ("--from one --top 9", "more than the 3 bots"),
        ("--from one --top 2 dee=random", "did not reach the final"),
        ("--from one --without ada --without cy", "1 bot cannot fill 2 seats"),
        ("--from one --out one", "already holds a run"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(here, one, words, message):
    assert message in here.refuses("run", *words.split())
    assert [path.name for path in here.path.iterdir()] == ["one"]


def test_a_parent_must_be_finished_and_as_it_was_played(here, one):
    edit_json(one / "run.json", lambda manifest: manifest["settings"].update(memory=99))
    assert "was changed after it was played" in here.refuses("run", "--from", one)
    edit_json(one / "run.json", lambda manifest: manifest.update(digest=None))
    assert "is not finished" in here.refuses("run", "--from", one)


def test_an_ancestors_deals_do_not_pass_for_fresh_ones(here, one):
    two = derived(here, one, "--fresh-seed", "--rounds", 1)
    assert f"Next: tourney verify {one.path.name}" in here("verify", "two").stdout
    three = derived(here, two, "greedy", "--seed", SEED, out="three")
    assert "If an earlier run used it" in three.said
    audit = here.json("verify", "three", status=1)
    assert audit["verdict"] == "unconfirmed"
    assert "one has played them" in audit["unconfirmed"][0]["message"]


def test_a_practice_game_is_no_parent(here):
    here("play", *SHORT, "--out", "practice", input="1\n" * 200)
    assert "not a tournament's folder" in here.refuses("run", "--from", "practice")


def test_a_close_cut_is_named_and_everybody_may_reach_the_final(here):
    run = here.run("greedy", "miser", "random", rounds=1)
    _, second, third = (row["bot"] for row in run.standings["standings"])
    said = derived(here, run, "--top", 2).said
    assert f"that {second}, who is in the final, is better than {third}, who is not" in said
    assert "The cut" not in derived(here, run, "--top", 3, out="three").said


def test_a_gauntlet_keeps_its_own_copy_of_a_benchmark_and_may_change_its_schedule(here):
    here.bot("boss.py")
    run = here.run("miser", "random", "--against", "boss.py", rounds=1)
    (here / "boss.py").unlink()
    assert derived(here, run, "daredevil").manifest["settings"]["against"] == ["boss"]
    other = derived(here, run, "--against", "greedy", out="other")
    assert [bot["name"] for bot in other.manifest["entrants"]] == ["greedy", "miser", "random"]
    assert "The setting against went from boss to greedy." in here("verify", other).stdout
    assert derived(here, run, "--tables", 1, out="sample").manifest["settings"]["against"] == []


def test_house_adds_the_house_bots_that_are_not_disqualified(here):
    run = here.run("greedy", "miser", rounds=1)
    two = derived(here, run, "--house", "--without", "miser")
    assert [bot["name"] for bot in two.manifest["entrants"]] == ["daredevil", "greedy", "random"]


def test_a_bot_must_suit_a_new_game_and_a_new_param(here):
    here.bot("ada.py", body="games = ('trash-pandas',)\nparams = {'rate': 0.5}")
    run = here.run("ada.py", "random", rounds=1)
    assert "ada plays only trash-pandas" in here.refuses("run", "--from", run, "--game", "trash")
    assert "takes a number" in here.refuses("run", "--from", run, "--param", "ada.rate=fast")
    here.bot("bots/bo.py", body="games = ('trash',)")
    left_out = derived(here, run, "--update").manifest["left_out"]
    assert left_out == [
        {"bot": "bo", "reason": "It plays only trash, and this is trash-pandas for 2 players."}
    ]


def test_copied_games_bring_their_beacon_python_and_confinement_with_them(here):
    words = ("--freeze", "--beacon-source", "a lottery", "--isolation", "none")
    run = here.run("greedy", "miser", *words, rounds=1)
    here("run", "--resume", run, "--beacon", "7", "--isolation", "none")
    edit_json(run / "run.json", lambda manifest: manifest["versions"].update(python="3.99.1"))
    two = derived(here, run, "random", "--seed", SEED).manifest
    assert (two["beacon"], two["confinement"], two["other_pythons"]) == ("7", "none", ["3.99"])
    assert "The parent had a beacon" in derived(here, run, "--fresh-seed", out="fresh").said


def test_games_under_another_version_of_the_rules_are_not_copied(here):
    run = here.run("greedy", "miser", rounds=1)
    forge_manifest(run, lambda m: m.update(plugin={"name": "x", "version": "2", "hash": "ab"}))
    assert "Install the version" in here.refuses("run", "--from", run)
    derived(here, run, *SHORT)


RENAMED = """params = {"%s": 1}"""


@pytest.mark.parametrize("words", [["--update"], ["ada"]])
def test_a_version_that_renames_a_param_enters_with_the_files_params(here, words):
    here.bot("bots/ada.py", body=RENAMED % "k")
    here.run("ada", "greedy", "--param", "ada.k=2", out="one")
    here.bot("bots/ada.py", body=RENAMED % "j")
    here.write("tourney.toml", "[param.ada]\nj = 5")
    done = here("run", "--from", "one", *words, "--jobs", 1, "--out", "two")
    assert "ada plays without the param k=2" in done.stderr
    ada, _ = Run(here / "two").manifest["entrants"]
    assert (ada["hash"], ada["params"]) == (
        sha256((here / "bots/ada.py").read_bytes()).hexdigest(),
        {"j": 5},
    )


def test_a_benchmark_is_kept_in_whatever_case_it_is_typed(here):
    parent = here.run("miser", "random", "--against", "greedy", out="one")
    here("run", "--from", "one", "--against", "Greedy", "--out", "two")
    assert Run(here / "two").log == parent.log
    table = here.json("standings", "two", "--without", "MISER")
    assert (table["against"], table["without"]) == (["greedy"], ["miser"])


def test_a_withdrawn_bot_stays_out_until_it_changes_and_is_not_called_disqualified(here):
    for name in ("ada", "bo", "cy"):
        here.bot(f"bots/{name}.py")
    here.run(out="one")
    here("run", "--from", "one", "--withdraw", "Cy", "--update", "--out", "two")
    table = here.json("run", "--from", "two", "--update", "--out", "three")
    assert {row["bot"] for row in table["standings"]} == {"ada", "bo"}
    assert [(entry["bot"], entry["reason"]) for entry in table["left_out"]] == [
        ("cy", "It was withdrawn.")
    ]
    assert table["disqualified"] == []
    assert "cy is withdrawn" in here("verify", "two").stdout
    here.bot("bots/cy.py", top="# a new version")
    plan = here.json("run", "--from", "three", "--update", "--dry-run")
    assert (plan["bots"], plan["left_out"]) == (["ada", "bo", "cy"], [])


def test_verify_tells_of_a_disqualification_that_was_lifted_or_reworded(here):
    here.run("greedy", "miser", "random", "daredevil", out="one", rounds=1)
    barred = ("--without", "miser", "--without", "random", "--reason", "A copy.")
    here("run", "--from", "one", *barred, "--out", "two")
    here(
        "run",
        "--from",
        "two",
        "miser",
        "--without",
        "random",
        "--reason",
        "Late.",
        "--jobs",
        1,
        "--out",
        "three",
    )
    told = here("verify", "three").stdout
    assert "The disqualification of miser was lifted. It was for: A copy." in told
    assert "The disqualification of random was reworded. It was for: A copy." in told
