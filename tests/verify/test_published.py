"""A dispute that the organiser cannot rig: the plan, the beacon, the seal, and asking again."""

import hashlib
import json
import os
import resource
import signal
import sys

import pytest
from forger import (
    checks_with,
    edit_json,
    forge,
    forge_manifest,
    invent_evidence,
    invent_fault,
    repair_hashes,
    swap_code,
)
from helpers import DATA, ROGUES, SEED, Folder, Run, lines, without_landlock

import tourney

SHORT = ("--game", "trashed", "--rule", "wins=1")
COUNTING = {
    "top": "import itertools\nCALLS = itertools.count()",
    "act": "return view.legal[next(CALLS) % len(view.legal)]",
    "body": "params = {'secret': 'x'}",
}
BEACON = "07 19 23 31 44"


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """The whole procedure, with what the organiser published at each step."""
    folder = Folder(tmp_path_factory.mktemp("honest"))
    folder.bot("bots/ada.py", **COUNTING)
    folder.bot("bots/bo.py")
    folder.bot("bots/cy.py", "return view.legal[0]")
    folder.write("bots/broken.py", "raise ValueError('private trouble')\n")
    frozen = folder.json(
        *("run", "--rounds", 3, "--seed", SEED, "--out", "out", "--jobs", 1),
        *("--param", "ada.secret=marzipan", "--freeze", "--beacon-source", "Friday's lottery"),
    )
    run = Run(folder / "out")
    assert run.log == b""
    assert "waits for its beacon: Friday's lottery" in folder.refuses("run", "--resume", run)
    table = folder.json("run", "--resume", run, "--beacon", BEACON, "--jobs", 1)
    assert table["plan"] == frozen["plan"]
    folder("export", run, 7, "--out", "game.json")
    run.export = json.loads((folder / "game.json").read_text())
    run.published = {key: table[key] for key in ("plan", "digest", "seal")} | {
        "beacon": BEACON,
        "commitment": frozen["commitment"],
    }
    return run


@pytest.fixture
def run(here, honest):
    return here.copy(honest, "logs/final")


def flags(honest, *names):
    return [word for name in names for word in (f"--{name}", honest.published[name])]


def test_with_all_that_was_published_nothing_is_left_unproved(here, honest, run):
    audit = here.json("verify", *flags(honest, *honest.published), "--rerun")
    assert (audit["verdict"], audit["ok"], checks_with("not made", audit)) == ("sound", True, [])
    assert (audit["plan"], audit["seal"]) == (honest.published["plan"], honest.published["seal"])


@pytest.mark.parametrize(
    ("given", "not_made"),
    [
        (("commitment", "digest"), ["plan", "beacon", "seal"]),
        (("plan",), ["beacon", "seal"]),
        (("beacon", "seal"), ["plan", "beacon"]),
    ],
)
def test_a_check_whose_value_is_not_given_is_not_made(here, honest, run, given, not_made):
    audit = here.json("verify", *flags(honest, *given))
    assert checks_with("not made", audit) == [*not_made, "rerun"]
    assert all(f"--{name}" in audit["checks"][name]["detail"] for name in not_made)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def compact(document):
    return json.dumps(document, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def root(items):
    if len(items) == 1:
        return sha256(b"\0" + items[0])
    half = max(2**power for power in range(30) if 2**power < len(items))
    return sha256(b"\1" + bytes.fromhex(root(items[:half]) + root(items[half:])))


def test_the_hashes_are_those_that_the_format_page_gives(honest):
    manifest = honest.manifest

    def hidden(document):
        return sha256(f"{SEED}/private/".encode() + compact(document))

    entrants = [
        compact([bot["name"], bot["hash"], hidden([bot["origin"], bot["entry"], bot["params"]])])
        for bot in manifest["entrants"]
    ]
    plan = {key: manifest[key] for key in ("kind", "commitment", "beacon_source", "settings")} | {
        "schedule": manifest["schedule"],
        "versions": {"rules": 1, "schedule": 1, "benching": 2, "ratings": 3},
        "plugin": None,
        "entrant_count": 3,
        "entrant_root": root(entrants),
        "parent": None,
        "private": hidden([manifest["left_out"], [], None]),
    }
    seal = {
        "plan": sha256(compact(plan)),
        "beacon": BEACON,
        "confinement": manifest["confinement"],
        "digest": sha256(honest.log),
        "root": root(honest.log.splitlines(keepends=True)),
    }
    assert (seal["plan"], sha256(compact(seal))) == tuple(
        map(honest.published.get, ("plan", "seal"))
    )
    assert honest.records[0]["deal"] == sha256(f"{SEED}/beacon/{BEACON}/round/1".encode())[:32]


def drop_the_last_round(run):
    (run / "games.jsonl").write_text(lines(run.records[:12]))
    (run / "evidence.jsonl").write_text(lines(run.evidence[:12]))
    edit_json(run / "run.json", lambda manifest: manifest["settings"].update(rounds=2))
    edit_json(run / "run.json", lambda manifest: manifest["schedule"].update(games=12))


def drop_a_bot(run):
    kept = [record for record in run.records if "cy" not in record["seats"]]
    renumbered = (record | {"id": id} for id, record in enumerate(kept, 1))
    (run / "games.jsonl").write_text(lines(renumbered))
    invent_evidence(run)
    edit_json(run / "run.json", lambda manifest: manifest["entrants"].pop())
    edit_json(run / "run.json", lambda m: m["schedule"].update(games=6, games_per_round=2))


def in_manifest(edit):
    return lambda run: edit_json(run / "run.json", edit)


ACTS = {
    "limits": in_manifest(lambda m: m["settings"].update(move_time=0.5)),
    "params": in_manifest(lambda m: m["entrants"][0]["params"].update(secret="other")),
    "entry": in_manifest(lambda m: m["entrants"][0].update(entry="ada.py:Entry")),
    "left out": in_manifest(lambda m: m["left_out"].append({"bot": "dee", "reason": "No."})),
    "batch size": in_manifest(lambda m: m["schedule"].update(batch_rounds=1)),
    "benching rule": in_manifest(lambda m: m["versions"].pop("benching")),
    "beacon source": in_manifest(lambda m: m.update(beacon_source="Monday's lottery")),
    "confinement": in_manifest(lambda m: m.update(confinement="none")),
    "code": swap_code,
    "rounds cut": drop_the_last_round,
    "winner dropped": drop_a_bot,
}


@pytest.mark.parametrize("act", ACTS)
def test_an_edit_with_every_hash_repaired_cannot_meet_what_was_published(here, honest, run, act):
    ACTS[act](run)
    repair_hashes(run)
    flag = "seal" if act == "confinement" else "plan"
    audit = here.json("verify", *flags(honest, flag), status=1)
    assert checks_with("failed", audit) == [flag]
    assert audit["seal"] != honest.published["seal"]


@pytest.mark.parametrize(
    ("act", "message"), [("params", "plan was fixed"), ("confinement", "its seal is")]
)
def test_an_edit_that_is_not_repaired_fails_with_no_flag(here, run, act, message):
    ACTS[act](run)
    assert message in here("verify", status=1).stdout


def test_another_beacon_cannot_be_passed_off_or_put_in_later(here, run):
    assert "Its beacon is 07 19" in here("verify", "--beacon", "1 2 3", status=1).stdout
    assert "already has the beacon" in here.refuses("run", "--resume", run, "--beacon", "1 2 3")
    forge_manifest(run, lambda manifest: manifest.update(beacon="1 2 3"))
    assert "the deal" in here("verify", "--beacon", "1 2 3", status=1).stdout


def test_a_beacon_and_its_source_go_together(here, run):
    forge_manifest(run, lambda manifest: manifest.update(beacon=None))
    assert "without the beacon that the plan asks for" in here("verify", status=1).stdout
    forge_manifest(run, lambda manifest: manifest.update(beacon=BEACON, beacon_source=None))
    assert "names no source for one" in here("verify", status=1).stdout


def test_a_run_stopped_at_will_does_not_meet_its_plan(here, honest, run):
    (run / "games.jsonl").write_text(lines(run.records[:12]))
    edit_json(run / "run.json", lambda manifest: manifest.update(digest=None))
    assert here.json("verify", *flags(honest, "plan"), status=1)["verdict"] == "unconfirmed"
    assert "Its seal is missing" in here("verify", *flags(honest, "seal"), status=1).stdout
    edit_json(run / "run.json", lambda manifest: manifest["settings"].update(move_time=2))
    assert "no longer gives the plan" in here.refuses("run", "--resume", run)


def test_a_false_table_cannot_hide_in_a_run_that_is_marked_unfinished(here, run):
    edit_json(run / "run.json", lambda manifest: manifest.update(digest=None))
    edit_json(run / "standings.json", lambda table: table["standings"].reverse())
    audit = here.json("verify", status=1)
    assert "is marked unfinished" in audit["unconfirmed"][0]["message"]


def test_an_old_beacon_proves_nothing_about_a_bot_that_came_after_it(here, run):
    table = here.json("run", "--from", run, "greedy", "--seed", SEED, "--out", "late")
    here("export", "late", 1, "--out", "game.json")
    published = ("--plan", table["plan"], "--seal", table["seal"], "--beacon", BEACON)
    for log in ("late", "game.json"):
        audit = here.json("verify", log, *published)
        assert "beacon" in checks_with("not made", audit)
        assert f"from the run with the seal {run.standings['seal']}" in " ".join(audit["notes"])


def test_verify_tells_the_confinement_that_the_run_claims(here, run):
    forge_manifest(run, lambda manifest: manifest.update(confinement="none"))
    assert "confinement none, so a bot could" in " ".join(here.json("verify")["notes"])


def test_a_plan_that_is_given_as_the_seal_is_recognised(here, honest, run):
    said = here("verify", "--seal", honest.published["plan"], status=1).stdout
    assert "What you gave is its plan" in said


def test_an_export_proves_its_place_in_the_run_and_gives_away_nothing_else(here, honest):
    text = here.write("game.json", json.dumps(honest.export, sort_keys=True)).read_text()
    assert [word for word in (SEED, "marzipan", "broken", "trouble", '"cy"') if word in text] == []
    audit = here.json("verify", "game.json", *flags(honest, *honest.published))
    assert checks_with("not made", audit) == ["schedule", "table", "code", "rerun"]
    assert "Friday's lottery" in audit["checks"]["beacon"]["detail"]
    alone = here.json("verify", "game.json", *flags(honest, "seal"))
    assert checks_with("passed", alone) == ["rules", "evidence", "seal"]
    assert checks_with("passed", here.json("verify", "game.json")) == ["rules", "evidence"]
    other = here.json("verify", "game.json", "--seal", "0" * 64, status=1)
    assert checks_with("failed", other) == ["seal"]
    both = here.json("verify", "game.json", "--seal", "0" * 64, "--plan", "0" * 64, status=1)
    assert checks_with("passed", both) == ["rules", "evidence"]
    assert "Give the --seal too" in here.refuses("verify", "game.json", *flags(honest, "plan"))
    old = DATA / "release-1.0.0/gauntlet.export.json"
    assert here.json("verify", old, *flags(honest, "seal"), status=1)["verdict"] == "unconfirmed"


def test_two_exports_in_one_file_cannot_share_one_proof(here, honest):
    here.write("games.json", lines([honest.export] * 2))
    assert "not a game's record" in here.refuses("verify", "games.json", *flags(honest, "seal"))


def test_only_a_practice_games_person_needs_no_place_among_the_entrants(here):
    here("play", *SHORT, "--out", "practice", input="1\n" * 200)
    assert "schedule" in checks_with("not made", here.json("verify", "practice"))
    here.run("human=random", "greedy", *SHORT, out="contest", rounds=1)
    for run in ("practice", "contest"):
        here("export", run, 1, "--out", f"{run}.json")
        here("verify", f"{run}.json")
    edit_json(here / "practice.json", lambda export: export["hashes"].update(human="0" * 64))
    edit_json(here / "contest.json", lambda export: export["hashes"].pop("human"))
    for run in ("practice", "contest"):
        assert "its hash of human" in here("verify", f"{run}.json", status=1).stdout


def test_a_frozen_sample_of_tables_is_sound_so_far(here):
    assert "sound so far" in here("verify", here.run("--tables", 2, "--freeze")).stdout


def limits_in_both(export):
    export["limits"]["memory"] = export["proof"]["plan"]["settings"]["memory"] = 64
    export["plan"] = export["proof"]["seal"]["plan"] = sha256(compact(export["proof"]["plan"]))
    export["seal"] = sha256(compact(export["proof"]["seal"]))


EXPORT_EDITS = {
    "record": lambda e: (invent_fault(e["record"], "ada", "timeout"), e.update(evidence=None)),
    "limits": lambda e: e["limits"].update(move_time=5),
    "hash of bo": lambda e: e["hashes"].update(bo="0" * 64),
    "commitment": lambda e: e.update(commitment="0" * 64),
    "digest": lambda e: e.update(digest="0" * 64),
    "confinement": lambda e: e.update(confinement="none"),
    "its seats are not its entrants": lambda e: e["hashes"].update(cy="0" * 64),
    "hash of ada": lambda e: e["proof"]["entrants"].pop("ada"),
    "not the published one": limits_in_both,
}


@pytest.mark.parametrize("part", EXPORT_EDITS)
def test_an_edited_export_does_not_meet_the_seal(here, honest, part):
    path = here.write("game.json", json.dumps(honest.export))
    edit_json(path, EXPORT_EDITS[part])
    assert part in here("verify", path, *flags(honest, "seal"), status=1).stdout


@pytest.mark.parametrize(("kind", "limit", "most"), [("timeout", 1, 0.1), ("memory", 1024, 200)])
def test_invented_faults_are_listed_by_bot_with_the_figure_and_the_limit(
    here, run, kind, limit, most
):
    forge(run, lambda records: [invent_fault(records[id - 1], "bo", kind) for id in (5, 7, 12)])
    invent_evidence(run)
    audit = here.json("verify", "--rerun", "--jobs", 1, status=1)
    found = next(item for item in audit["unconfirmed"] if item["bot"] == "bo")
    assert (found["kind"], found["games"], found["limit"]) == (kind, [5, 7, 12], limit)
    assert 0 < found["measured"] < most
    # Game 7 now ends early, so ada has counted fewer calls by game 13 than its moves there show.
    assert audit["verdict"] == "failed"


def test_an_invented_timeout_is_unconfirmed_and_excuses_no_other_move(here, run):
    forge(run, lambda records: invent_fault(records[4], "bo", "timeout"))
    invent_evidence(run)
    said = here("verify", "--rerun", status=1).stdout
    assert "is unconfirmed" in said
    assert "bo: the log has a timeout in 1 game (5), but asked again, it uses up to" in said
    later = run.records[10]
    game = tourney.new_game("trash-pandas", 2, later["deal"])
    later["moves"] = []
    while game.actor is not None:
        later["moves"].append([game.actor, game.legal()[-1]])
        game.apply(game.legal()[-1])
    forge(run, lambda records: records[10].update(later, scores=game.scores(), ranks=game.ranks()))
    invent_evidence(run)
    audit = here.json("verify", "--rerun", status=1)
    assert (audit["verdict"], audit["discrepancy"]["id"]) == ("failed", 11)


def test_limits_too_tight_for_any_game_to_repeat_hide_no_sabotage(here, run):
    swap_code(run)
    forge_manifest(run, lambda manifest: manifest["settings"].update(startup_time=0.001))
    wrong = here.json("verify", "--rerun", status=1)["discrepancy"]
    assert (wrong["id"], "by cy, but asking again gives" in wrong["message"]) == (3, True)
    assert "Python" not in wrong["message"]
    edit_json(run / "run.json", lambda manifest: manifest["versions"].update(python="3.99.1"))
    said = here("verify", "--rerun", status=1).stdout
    assert "The likely cause is Python: it was played under 3.99" in said


def test_a_timeout_that_was_left_out_of_the_log_is_unconfirmed(here, run):
    slow = "while time.process_time() < 0.3: pass\nreturn view.legal[0]"
    swap_code(run, slow, "import time")
    forge_manifest(run, lambda manifest: manifest["settings"].update(move_time=0.02))
    audit = here.json("verify", "--rerun", status=1)
    assert audit["verdict"] == "unconfirmed"
    assert "cy: the log has no timeout" in audit["unconfirmed"][0]["message"]


def test_an_honest_run_with_real_faults_and_restarts_is_sound(here):
    act = "n = next(CALLS)\nwhile n == 25: pass\nreturn view.legal[n % len(view.legal)]"
    here.bot("stalls.py", act, COUNTING["top"])
    rogues = (ROGUES / f"faulty/{name}.py" for name in ("spins", "hogs_memory"))
    limits = ("--move-time", 0.1, "--memory", 48)
    run = here.run("stalls.py", *rogues, "--against", "greedy", *SHORT, *limits, rounds=4)
    assert {"timeout", None} == set(run.faults("stalls"))
    assert "benched" in run.faults("spins")
    assert "rerun" in checks_with("passed", here.json("verify", run, "--rerun"))


def test_a_timeout_is_confirmed_if_the_bot_comes_near_its_limit(here):
    act = "while self.first and self.time_left() > 0.1: pass\nself.first = False\n"
    here.bot("near.py", act + "return view.legal[0]", body="first = True")
    run = here.run("near.py", "greedy", *SHORT, "--move-time", 0.3, rounds=1)
    forge(run, lambda records: invent_fault(records[0], "near", "timeout", after=0))
    invent_evidence(run)
    assert here.json("verify", run, "--rerun")["verdict"] == "sound"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: [*rows[:4], b"oops\n", *rows[5:]], "evidence.jsonl, line 5"),
        (lambda rows: rows[:4] + rows[5:], "no line that fits game 5"),
        (lambda rows: [*rows[:-1], rows[-1][:20]], "cut off at line 18"),
    ],
)
def test_damaged_evidence_is_named(here, run, damage, message):
    path = run / "evidence.jsonl"
    path.write_bytes(b"".join(damage(path.read_bytes().splitlines(keepends=True))))
    audit = here.json("verify", status=1)
    assert (audit["verdict"], message in audit["unconfirmed"][0]["message"]) == (
        "unconfirmed",
        True,
    )


def test_a_lone_file_cannot_pass_for_a_folder_by_holding_its_listing(here):
    here.bot("two/bot.py")
    here.write("two/notes.txt", "x")
    run = here.run("two", "greedy", rounds=1)
    files = sorted((run / "entrants/two").iterdir())
    listing = "".join(f"{sha256(path.read_bytes())}  {path.name}\n" for path in files)
    assert sha256(listing.encode()) == run.manifest["entrants"][1]["hash"]
    files[0].write_text(listing)
    files[1].unlink()
    assert "not the bot that played" in here("verify", run, status=1).stdout


def test_a_stored_run_cannot_weaken_the_isolation_of_a_resume(here, sandbox):
    here.bot(
        "sly.py", top=f"try:\n    open({str(here / 'mark')!r}, 'w')\nexcept OSError:\n    pass"
    )
    run = here.run("sly.py", "greedy", "--isolation", "none", "--freeze", rounds=1)
    (here / "mark").unlink()
    edit_json(run / "run.json", lambda manifest: manifest["versions"].update(python="3.99.1"))
    said = here("run", "--resume", run).stderr
    assert "cannot weaken" in said
    manifest = run.manifest
    assert (manifest["settings"]["isolation"], manifest["confinement"]) == ("none", "sandbox")
    assert manifest["other_pythons"] == [sys.version.split()[0]]
    here("run", "--from", run, "--fresh-seed")
    assert not (here / "mark").exists()


def test_a_log_can_ask_for_more_isolation_than_this_machine_would_give(here, run, sandbox):
    here.write("tourney.toml", 'isolation = "none"')
    assert "Confinement: sandbox; 1 s a move" in here("debug", 1, "ada").stderr
    assert "Confinement: none" in here("debug", 1, "ada", "--isolation", "none").stderr
    here("export", 1)
    assert "Confinement: sandbox" in here("debug", "game-1.json", "random", "--seat", 0).stderr


def test_a_run_that_asked_for_the_sandbox_is_checked_but_not_played_on_without_one(here, sandbox):
    run = here.run("greedy", "miser", "--isolation", "sandbox", rounds=1)
    weaker = {"preexec_fn": without_landlock()}
    assert "Confinement: partial" in here("verify", run, "--rerun", **weaker).stderr
    plain = here.run("greedy", "miser", "--freeze", out="plain", rounds=1)
    assert "add --isolation auto to go on" in here.refuses("run", "--resume", plain, **weaker)
    assert "which this machine lacks" in here.refuses("run", "--from", run, **weaker)


def capped():
    signal.alarm(60)  # a limit on CPU time would make the host refuse to run bots
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def many_entrants(manifest, count, **settings):
    manifest["entrants"] = [manifest["entrants"][0] | {"name": f"b{n}"} for n in range(count)]
    manifest["settings"].update(settings)


def huge_gauntlet(run):
    def edit(manifest):
        many_entrants(manifest, 2001, players=4, against=[f"b{n}" for n in range(2000)], rounds=1)
        games = 4 * 2000 * 1999 * 1998 // 6
        manifest["schedule"].update(games=games, games_per_round=games)

    edit_json(run / "run.json", edit)


def huge_sample(run):
    def edit(manifest):
        many_entrants(manifest, 2000, tables=100_000)
        manifest["schedule"].update(games=600_000, games_per_round=200_000)

    edit_json(run / "run.json", edit)


def endless(run):
    edit_json(run / "run.json", lambda manifest: manifest["settings"].update(rounds=10**7))
    edit_json(run / "run.json", lambda manifest: manifest["schedule"].update(games=6 * 10**7))


def as_pipe(name):
    return lambda run: ((run / name).unlink(), os.mkfifo(run / name))


def as_link(run):
    (run / "evidence.jsonl").unlink()
    (run / "evidence.jsonl").symlink_to(run / "standings.json")


HOSTILE = {
    "a day": (
        in_manifest(lambda m: m["settings"].update(move_time=86400)),
        "rerun",
        "86,400 s a move",
    ),
    "16 TB": (
        in_manifest(lambda m: m["settings"].update(memory=1 << 24)),
        "debug",
        "--trust-limits",
    ),
    "long batches": (
        in_manifest(lambda m: m["schedule"].update(batch_rounds=1001)),
        "resume",
        "batches of 1,001 rounds",
    ),
    "endless": (endless, "resume", "60,000,000 games"),
    "huge gauntlet": (huge_gauntlet, "rerun", "One round would be over"),
    "huge sample": (huge_sample, "verify", "one whole round"),
    "missing file": (
        in_manifest(lambda m: m["entrants"][0].update(entry="bot.toml")),
        "debug",
        "no such file",
    ),
    "other module": (
        in_manifest(lambda m: m["entrants"][0].update(entry="os:system")),
        "debug",
        "no such file",
    ),
    "twins": (in_manifest(lambda m: m["entrants"][0].update(name="bo")), "resume", "same name"),
    "no benchmark": (
        in_manifest(lambda m: m["settings"].update(against=["x"])),
        "resume",
        "not all entrants",
    ),
    "newer": (in_manifest(lambda m: m["versions"].update(benching=9)), "rerun", "Upgrade tourney"),
    "link": (as_link, "resume", "is a link"),
    "manifest pipe": (as_pipe("run.json"), "resume", "not an ordinary file"),
    "games pipe": (as_pipe("games.jsonl"), "debug", "not an ordinary file"),
    "evidence pipe": (as_pipe("evidence.jsonl"), "rerun", "not an ordinary file"),
    "table pipe": (as_pipe("standings.json"), "rerun", "not an ordinary file"),
}


@pytest.mark.parametrize("case", HOSTILE)
def test_a_hostile_folder_gets_a_quick_refusal(here, run, case):
    edit, use, message = HOSTILE[case]
    edit(run)
    if use == "verify":
        assert message in here("verify", run, status=1, preexec_fn=capped).stdout
        return
    words = {
        "rerun": ("verify", run, "--rerun"),
        "resume": ("run", "--resume", run),
        "debug": ("debug", run, 1, "ada"),
    }[use]
    assert message in here.refuses(*words, preexec_fn=capped)


def test_a_flag_allows_absurd_limits_and_they_are_shown(here, run):
    forge_manifest(run, lambda manifest: manifest["settings"].update(move_time=86400))
    assert "24 hours a move" in here("verify", "--rerun", "--trust-limits").stderr


def test_a_named_pipe_that_nobody_writes_to_does_not_hang(here):
    os.mkfifo(here / "game.json")
    assert "not an ordinary file" in here.refuses("verify", "game.json")


def test_a_run_of_another_version_of_the_game_is_unconfirmed_and_is_not_played_on(here, run):
    plugin = {"name": "pandas-plus", "version": "2.0", "hash": "ab" * 32}
    forge_manifest(run, lambda manifest: manifest.update(plugin=plugin))
    audit = here.json("verify", status=1)
    assert audit["verdict"] == "unconfirmed"
    assert "played with the plugin pandas-plus 2.0" in audit["unconfirmed"][0]["message"]
    assert "Install the version" in here.refuses("run", "--resume", run)
