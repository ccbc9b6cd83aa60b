"""`submit`: entries as they really arrive."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from downloads import SETTINGS, bot
from helpers import bot_source
from packing import link, zipped

GOOD, WITH_HELPER = bot(), bot(1, top="import helper")


@pytest.fixture(autouse=True)
def short_games(here):
    here.write("tourney.toml", SETTINGS.format("").replace('isolation = "none"', ""))


def submit(here, *words, status=0):
    return here.json("submit", *words, status=status)["entries"]


def filed(here):
    paths = (
        path.relative_to(here / "bots") for path in (here / "bots").rglob("*") if path.is_file()
    )
    return sorted(path.as_posix() for path in paths if path.parts[0] != ".contest")


def test_a_file_is_filed_with_its_hash_and_is_unchanged_the_second_time(here):
    here.write("in/Ada Bot (1).py", GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert submit(here, "in/Ada Bot (1).py", "--dry-run")[0]["status"] == "accepted"
    assert not (here / "bots").exists()
    (receipt,) = submit(here, "in/Ada Bot (1).py")
    assert (receipt["status"], receipt["path"]) == ("accepted", "bots/Ada-Bot.py")
    assert here.json("bots")["bots"][0]["hash"] == receipt["hash"]
    for path in ("in/Ada Bot (1).py", "bots/Ada-Bot.py"):
        assert submit(here, path)[0]["status"] == "unchanged"


def test_a_zip_loses_its_wrapping_and_ignored_files_and_its_bot_file_may_have_any_name(here):
    files = {
        "ada/player.py": WITH_HELPER,
        "ada/helper.py": "",
        "ada/.DS_Store": "",
        "__MACOSX/ada/._player.py": "",
        "ada\\data\\w.txt": "1",
    }
    here.write("Archive.zip", zipped(files))
    here.write("bo/main.py", WITH_HELPER)
    here.write("bo/helper.py", "")
    here.write("bo/__pycache__/x.pyc", "")
    submit(here, "Archive.zip", "bo")
    assert filed(here) == [
        "ada/data/w.txt",
        "ada/helper.py",
        "ada/player.py",
        "bo/helper.py",
        "bo/main.py",
    ]
    assert here.run().standings["left_out"] == []


@pytest.mark.slow
def test_a_course_sites_zip_of_thirty_with_some_bad_entries(here):
    files = {"index.html": "<html>"}
    for number in range(8):
        files[f"Moodle Student{number}_12{number}_assignsubmission_file_/bot.py"] = GOOD
        files[f"Zip Student{number}_34{number}_assignsubmission_file_/my bot.zip"] = zipped(
            {"x/y/bot.py": WITH_HELPER, "x/y/helper.py": ""}
        )
        files[f"canvas{number}_LATE_123_456_bot-1.py"] = GOOD
    files |= {
        "again.zip": zipped({"bot.py": GOOD}),
        "crashes.py": bot_source("1 / 0"),
        "corrupt.zip": "not a zip",
        "escapes.zip": zipped({"../bot.py": GOOD}),
        "essay_1_2_report.pdf": "words",
        "linked/bot.py": GOOD,
        link("linked/data"): "elsewhere",
    }
    here.write("class.zip", zipped(files))
    entries = submit(here, "class.zip", "--real-names", status=1)
    refused = {
        entry["source"].removeprefix("class.zip/"): entry["reason"]
        for entry in entries
        if entry["status"] == "refused"
    }
    expected = {
        "crashes.py": "ZeroDivision",
        "corrupt.zip": "not a zip",
        "escapes.zip": "leads out",
        "essay_1_2_report.pdf": "no bot.py",
        "linked": "is a link",
    }
    assert refused.keys() == expected.keys()
    assert [source for source, word in expected.items() if word not in refused[source]] == []
    assert len(entries) == 30
    samples = {"Moodle-Student3.py", "Zip-Student3/helper.py", "canvas3.py", "again.py"}
    assert samples <= set(filed(here))


@pytest.mark.slow
def test_a_clash_of_names_is_never_settled_by_a_guess(here):
    first = here.write("a/ada.py", GOOD)
    second = here.write("b/ada.py", GOOD + "# mark two\n")
    upper = here.write("c/Ada.py", GOOD + "# another\n")
    assert [entry["status"] for entry in submit(here, first, upper, status=1)] == [
        "accepted",
        "refused",
    ]
    submit(here, first)
    assert "--replace" in submit(here, second, status=1)[0]["reason"]
    assert "--name" in submit(here, upper, "--replace", status=1)[0]["reason"]
    assert "installed bot" in submit(here, upper, "--name", "Greedy", status=1)[0]["reason"]
    submit(here, upper, "--name", "ada2")
    submit(here, second, "--replace")
    assert (here / "bots/ada.py").read_text() == second.read_text()
    here.write("d/ada.py", "broken(")
    submit(here, "d/ada.py", "--replace", status=1)
    assert filed(here) == ["ada.py", "ada2.py"]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: zipped({"../evil.py": GOOD}), "leads out"),
        (lambda: zipped({"/tmp/evil.py": GOOD}), "leads out"),
        (lambda: zipped({"C:\\evil.py": GOOD}), "leads out"),
        (lambda: zipped({"bot.py": GOOD, link("seed"): "../logs"}), "is a link"),
        (lambda: zipped({"bot.py": GOOD, "big": bytes(51 << 20)}), "larger than 50 MB"),
        (
            lambda: zipped({"bot.py": GOOD} | {f"{n}.txt": "" for n in range(10_001)}),
            "more than 10,000 files",
        ),
        (lambda: zipped({"bot.py": GOOD, "a/" * 30 + "x": ""}), "nested more than 16"),
        (
            lambda: zipped(
                {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"bot.py": GOOD})})})}
            ),
            "more than 3 deep",
        ),
        (lambda: zipped({"bot.py": GOOD, "x": "", "x/y": ""}), "occurs twice"),
        (lambda: zipped({"bot.py": GOOD, "BOT.py": ""}), "occurs twice"),
        (lambda: zipped({}), "no bot.py"),
    ],
)
def test_a_hostile_or_oversized_archive_is_refused_and_leaves_nothing(here, make, reason):
    here.write("in/entry.zip", make())
    (receipt,) = submit(here, "in/entry.zip", status=1)
    assert reason in receipt["reason"]
    left = {path.name for path in here.path.parent.rglob("*") if path.is_file()}
    assert {name for name in left if not name.endswith(".lock")} == {
        "entry.zip",
        "contest.db",
        "tourney.toml",
    }


def test_an_entry_must_play_the_contests_game_but_need_not_repeat(here):
    here.write("tourney.toml", 'game = "trashed"\nplayers = 2')
    here.write("other.py", GOOD)
    here.bot("wild.py", "return random.Random().choice(view.legal)", top="import random")
    said = here("submit", "other.py", "wild.py", status=1).stdout
    assert all(
        part in said
        for part in ("plays only trash", "Warning: It played differently", "1 accepted, 1 refused")
    )
    assert "no file, folder or installed plugin" in here.refuses("submit", "nothing.py")


@pytest.mark.parametrize(
    ("name", "files", "expected"),
    [
        ("carol.zip", {"mybot/bot.py": GOOD}, ["carol.py"]),
        ("Archive (2).zip", {"carol.py": GOOD}, ["carol.py"]),
        ("class.zip", {"Al Wu_7_assignsubmission_file_/bot.py": GOOD}, ["Al-Wu.py"]),
        (
            "class.zip",
            {"jo_1_2_bot.py": WITH_HELPER, "jo_1_3_helper.py": "", "al_4_5_x.py": GOOD},
            ["al.py", "jo/bot.py", "jo/helper.py"],
        ),
        (
            "zed.zip",
            {
                "p/bots/v2.py": GOOD,
                "p/test_v2.py": "",
                "p/logs/a/entrants/x/x.py": GOOD,
                "p/tourney.toml": "",
            },
            ["zed.py"],
        ),
    ],
)
@pytest.mark.slow
def test_an_entry_is_named_after_whoever_sent_it(here, name, files, expected):
    submit(here, here.write(name, zipped(files)), "--real-names")
    assert filed(here) == expected


def test_a_name_that_bots_would_ignore_is_refused(here):
    assert (
        "taken for a test" in submit(here, here.write("test_bot.py", GOOD), status=1)[0]["reason"]
    )


def test_a_plugin_has_one_hash_as_source_as_a_wheel_and_installed(here):
    pytest.importorskip("hatchling")
    here("new", "plug", "--template", "package", "--game", "trash")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", here / "dist"]
    subprocess.run(build, cwd=here / "plug", check=True, capture_output=True)
    (wheel,) = (here / "dist").iterdir()
    (sent,) = submit(here, wheel)
    assert (sent["status"], sent["path"]) == ("accepted", "bots/plug")
    assert submit(here, "./plug")[0]["status"] == "unchanged"
    zipfile.ZipFile(wheel).extractall(here / "site")
    shutil.rmtree(here / "plug")
    shutil.rmtree(here / "bots")
    installed = here.json("submit", "plug", "--name", "mine", env={"PYTHONPATH": "site"})
    assert installed["entries"][0]["hash"] == sent["hash"]
    (entrant, _) = here.run("mine", "random").manifest["entrants"]
    assert entrant["hash"] == sent["hash"]


def test_a_failure_in_finish_is_only_a_warning(here):
    here.bot("sore.py", body="def finish(self, view): 1 / 0")
    assert "In finish()" in submit(here, "sore.py", "--game", "trash", "--players", 2)[0]["reason"]


def test_a_bot_is_refused_only_if_it_forfeits_most_of_its_games(here):
    for name, chance in (("seldom", 0.2), ("mostly", 0.8)):
        body = f"def __init__(self): assert self.rng.random() > {chance}, 'oops'"
        here.bot(f"in/{name}.py", body=body)
    mostly, seldom = submit(here, "in", "--game", "trash", "--players", 2, status=1)
    assert (mostly["status"], seldom["status"]) == ("refused", "accepted")
    for entry in (mostly, seldom):
        assert "of 24 trial games" in entry["reason"]
        assert "oops" in entry["reason"]


@pytest.mark.slow
def test_copies_are_found_by_their_moves_and_a_bot_that_plays_alike_is_not(here):
    (here / "tourney.toml").unlink()
    twin = "return view.legal[len(view.events) % len(view.legal)]"
    heir = "from tourney.house.greedy import Greedy\nclass Mine(Greedy):\n    pass\n"
    # It is greedy but for about one move in 200.
    alike = heir + (
        "    def act(self, view):\n"
        "        others = [move for move in view.legal if move != super(Mine, self).act(view)]\n"
        "        return others[0] if others and self.rng.random() < 0.005 else super().act(view)\n"
    )
    here("new", "starter")
    template = (here / "bots/starter.py").rename(here / "starter.py").read_text()
    here.bot("bots/earlier.py", twin)
    files = {
        "a.py": bot_source(twin),
        "b.py": "# All my own work.\n" + bot_source(twin).replace("Entry", "Other"),
        "c.py": alike,
        "d.py": heir,
        "e.py": template,
    }
    source = here.write("twins.zip", zipped(files))
    entries = submit(here, source, "--game", "trash-pandas", "--players", 2)
    assert {entry["bot"]: entry["same_as"] for entry in entries} == {
        "a": ["b", "earlier"],
        "b": ["a", "earlier"],
        "c": [],
        "d": ["greedy"],
        "e": ["file template (trash-pandas)"],
    }


def test_two_submits_at_once_lose_nothing(here):
    paths = [here.write(f"{number}/a.py", bot(number)) for number in (1, 2)]
    with here.start("submit", paths[0]) as first, here.start("submit", paths[1]) as second:
        statuses = [first.wait(), second.wait()]
    assert sorted(statuses) == [0, 1]
    assert (here / "bots/a.py").read_text() == paths[statuses.index(0)].read_text()
    (one,) = here.json("contest", "status")["participants"]
    assert [line["version"] for line in one["submissions"]] == [1]
