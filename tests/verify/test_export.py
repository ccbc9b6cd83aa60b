"""`export RUN`: a zip that proves a run, and gives nothing private away."""

import gc
import json
import shutil
import zipfile

import pytest
from forger import checks_with, edit_json
from helpers import DATA, SEED, Folder

import tourney
from tourney.verify.checks import verify
from tourney.verify.export import export_run
from tourney.verify.published import Published


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("organiser"))
    act = "print('murmur')\nif view.deck_size < 25: raise KeyError('grumble')\nreturn view.legal[0]"
    folder.bot("bots/ada.py", act, body="params = {'word': ''}")
    folder.bot("bots/bo.py")
    folder.write("bots/broken.py", "raise ValueError('trouble')\n")
    run = folder.run("--house", "--param", "ada.word=marzipan", rounds=1)
    folder("export", run)
    run.zip = folder / "out.zip"
    return run


def check(path, run):
    published = Published(plan=run.standings["plan"], seal=run.standings["seal"])
    return verify(tourney.open_log(path), published)


def test_the_copy_holds_the_games_and_the_seed_and_nothing_private(run):
    with zipfile.ZipFile(run.zip) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert sorted(files) == ["games.jsonl", "run.json", "standings.json"]
    assert (files["games.jsonl"], json.loads(files["run.json"])["seed"]) == (run.log, SEED)
    original = b"".join(path.read_bytes() for path in run.path.rglob("*") if path.is_file())
    for secret in (b"murmur", b"grumble", b"marzipan", b"trouble", b"broken", b"bots/", b".py"):
        assert (secret in original, secret in b"".join(files.values())) == (True, False), secret


def test_the_commands_open_it_and_its_seal_checks(here, run):
    shutil.copy(run.zip, here.path)
    report = here.json("verify", "out.zip", "--seal", run.standings["seal"])
    assert checks_with("passed", report) == ["rules", "schedule", "table", "seal"]
    assert here.json("standings", "out.zip")["standings"] == run.standings["standings"]
    assert here("games", "out.zip").stdout == here("games", run).stdout
    assert here.json("replay", "out.zip", 2)["scores"] == run.records[1]["scores"]
    here("export", "out.zip", 2)
    here("verify", "game-2.json", "--seal", run.standings["seal"])
    assert "no code" in here.refuses("verify", "out.zip", "--rerun")
    assert "ends in .zip" in here.refuses("export", run, "--out", "for-ada.json")


def test_it_still_checks_when_unpacked_or_zipped_again_in_a_folder(here, run):
    shutil.unpack_archive(run.zip, here / "final")
    again = shutil.make_archive(here / "again", "zip", here.path, "final")
    assert [check(path, run).verdict for path in (here / "final", again)] == ["sound"] * 2


@pytest.mark.parametrize(
    "edit",
    [
        lambda manifest: manifest["entrants"][0].update(hash="0" * 64),
        lambda manifest: manifest["entrants"][0].update(entry="private:" + "0" * 64),
        lambda manifest: manifest["settings"].update(move_time=5),
        lambda manifest: manifest.update(private="0" * 64),
    ],
)
def test_an_edited_copy_fails(here, run, edit):
    shutil.unpack_archive(run.zip, here / "final")
    edit_json(here / "final/run.json", lambda manifest: (edit(manifest), manifest.pop("plan")))
    assert check(here / "final", run).verdict == "failed"


def test_a_copy_cannot_claim_details_that_no_hash_covers(here, run):
    shutil.unpack_archive(run.zip, here / "final")
    edit_json(here / "final/run.json", lambda m: m["entrants"][0].update(params={"word": "x"}))
    with pytest.raises(tourney.TourneyError, match="its plan does not cover"):
        tourney.open_log(here / "final")


def test_nothing_is_overwritten_and_no_live_seed_gets_out(here, run):
    copy = here.copy(run, "copy")
    export_run(tourney.open_log(copy), here / "final.zip")
    assert (here / "final.zip").read_bytes() == run.zip.read_bytes()
    with pytest.raises(tourney.TourneyError, match="never overwrites"):
        export_run(tourney.open_log(run), here / "final.zip")
    edit_json(copy / "run.json", lambda manifest: manifest.update(digest=None))
    with pytest.raises(tourney.TourneyError, match="not finished"):
        export_run(tourney.open_log(copy), here / "other.zip")


def test_bots_that_an_earlier_release_named_after_people_are_exported_only_on_request(here):
    shutil.copytree(DATA / "release-1.2.0/bots", here / "bots", dirs_exist_ok=True)
    run = here.run("Rocket", "random", out="logs/today", rounds=1)
    for game in ((), (1,)):
        assert "--real-names" in here.refuses("export", run, *game)
        assert "alias" not in here("export", run, *game, "--real-names").stdout
    here("export", here.run("greedy", "random", out="logs/house", rounds=1))


def test_the_copy_names_nobody_who_was_disqualified_and_calls_no_bot_a_copy(here):
    first = here.run("a=greedy", "b=greedy", "cheat=random", "miser", rounds=1)
    here(
        "run",
        "--from",
        first,
        "--without",
        "cheat",
        "--reason",
        "It read the seed.",
        "--out",
        "second",
    )
    assert [remark.kind for remark in tourney.standings(here / "second").remarks] == ["copies"]
    here("export", "second")
    with zipfile.ZipFile(here / "second.zip") as archive:
        text = b"".join(map(archive.read, archive.namelist()))
    assert [word for word in (b"cheat", b"the seed", b"copies") if word in text] == []
    here("verify", "second.zip")


def zip_with(here, run, members):
    with zipfile.ZipFile(here / "odd.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("run.json", (run / "run.json").read_bytes())
        for name, data in members.items():
            archive.writestr(name, data)
    return here / "odd.zip"


def test_only_the_runs_files_are_unpacked_and_they_are_removed_afterwards(here, run):
    log = tourney.open_log(zip_with(here, run, {"games.jsonl": run.log, "../out.txt": "x"}))
    folder = log.folder
    assert sorted(path.name for path in folder.iterdir()) == ["games.jsonl", "run.json"]
    assert not (folder.parent / "out.txt").exists()
    del log
    gc.collect()
    assert not folder.exists()


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"games.jsonl": b" " * (8 << 20)}, "times its own size"),
        ({}, "holds no games.jsonl"),
        ({"games.jsonl": "", "./games.jsonl": ""}, "twice"),
        ({"other/run.json": ""}, "run.json twice"),
    ],
    ids=["too large", "no games", "a name twice", "two runs"],
)
def test_a_zip_that_is_not_one_run_is_refused(here, run, members, message):
    with pytest.raises(tourney.TourneyError, match=message):
        tourney.open_log(zip_with(here, run, members))


def test_a_download_that_broke_off_is_named(here, run):
    with pytest.raises(tourney.TourneyError, match="damaged or incomplete zip"):
        tourney.open_log(here.write("part.zip", run.zip.read_bytes()[:-40]))
