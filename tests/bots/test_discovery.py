"""Finding, naming and loading bots."""

import hashlib
import subprocess
import sys

import pytest
from helpers import bot_source


def found(here, **options):
    return {bot["bot"]: bot for bot in here.json("bots", **options)["bots"]}


def test_bots_lists_where_each_came_from_what_it_plays_and_why_it_does_not_load(here):
    path = here.bot(
        "bots/Ada Bot (1).py", body='"""Says [/hello]."""\ngames = "Trashed"\nplayers = (2, 3)'
    )
    here.write("bots/broken.py", "import nowhere\n")
    here.write("bots/_notes.py", "not python")
    here.write("bots/README.md", "not a bot")
    bots = found(here)
    house = ["champion", "daredevil", "greedy", "miser", "random", "search"]
    assert list(bots) == ["Ada-Bot", "broken", *house]
    assert bots["Ada-Bot"] == {
        "bot": "Ada-Bot",
        "bot_class": "Entry",
        "origin": "bots/Ada Bot (1).py",
        "hash": hashlib.sha256(path.read_bytes()).hexdigest(),
        "games": ["trashed"],
        "players": [2, 3],
        "description": "Says [/hello].",
        "slow": False,
        "plays": "trashed (2/3 players)",
        "problem": None,
    }
    assert "No module named 'nowhere'" in bots["broken"]["problem"]
    assert "Says [/hello]." in here("bots").stdout


def test_an_entry_that_does_not_load_is_left_out_unless_it_is_named(here):
    here.bot("bots/ada.py")
    here.bot("bots/bo.py")
    here.write("bots/broken.py", "\n\ndef oops(:\n")
    here.bot("bots/stuck.py", top="while True: pass")
    here.write("bots/empty/notes.txt", "")
    left_out = {
        entry["bot"]: entry["reason"]
        for entry in here.run("--startup-time", 0.5).standings["left_out"]
    }
    assert left_out.keys() == {"broken", "stuck", "empty"}
    assert "broken.py, line 3" in left_out["broken"]
    assert "--startup-time" in left_out["stuck"]
    assert "line 3" in here.refuses("run", "ada", "broken", "--out", "never")
    assert not (here / "never").exists()


def test_two_entries_with_one_name_are_both_left_out(here):
    here.bot("bots/ada.py")
    here.bot("bots/ADA/bot.py")
    (absent,) = here.run().standings["left_out"]
    assert "bots/ADA and bots/ada.py give the same name" in absent["reason"]


def test_the_house_joins_on_request_or_when_entries_are_too_few(here):
    def field(*words, out):
        return len(here.run(*words, out=out, rounds=1).standings["standings"])

    here.bot("bots/ada.py")
    assert field(out="alone") == 5
    here.bot("bots/bo.py")
    assert (field(out="two"), field("--house", out="asked")) == (2, 6)


def test_a_bot_can_be_a_path_a_folder_or_a_class_and_take_params(here):
    here.bot(
        "my drafts/one.py",
        "print(self.params)\nreturn view.legal[0]",
        body="params = {'depth': 1, 'mood': ''}",
    )
    here.bot(
        "two/bot.py",
        "return helper.pick(view) and same.pick(view)",
        top="import helper\nfrom . import helper as same",
    )
    here.write("two/helper.py", "def pick(view): return view.legal[-1]")
    here.write("pair.py", bot_source() + "class Other(Entry): pass\nclass Third(Entry): pass")
    run = here.run(
        "my drafts/one.py",
        "two",
        "pair:Other",
        "x=pair.py:Third",
        "--param",
        "one.mood=calm",
        rounds=1,
    )
    assert [entrant["name"] for entrant in run.manifest["entrants"]] == ["Other", "one", "two", "x"]
    assert "{'depth': 1, 'mood': 'calm'}" in run.printed("one")
    assert not any(record["faults"] for record in run.records)
    assert (run / "entrants/two/helper.py").read_bytes() == (here / "two/helper.py").read_bytes()


@pytest.mark.parametrize("isolation", ["auto", "process"])
def test_helpers_with_one_name_do_not_mix_and_no_entry_hides_a_library(here, isolation):
    for name, index in (("first", 0), ("last", -1)):
        here.bot(
            f"bots/{name}/bot.py",
            f"import helper\nassert helper.NAME == {name!r}\nreturn view.legal[{index}]",
        )
        here.write(f"bots/{name}/helper.py", f"NAME = {name!r}")
    here.bot(
        "bots/fractions.py",
        "return view.legal[int(fractions.Fraction(1, 2))]",
        top="import fractions",
    )
    run = here.run("--isolation", isolation)
    assert (len(run.records), any(record["faults"] for record in run.records)) == (12, False)


def test_a_bot_has_all_it_needs_inside_init_and_sees_the_end(here):
    body = """
        def __init__(self):
            self.first = self.rng.random()
            assert 0 < self.time_left() <= 1 and self.params == {}
            assert (self.directory / "data.txt").read_text() == open("data.txt").read() == "7"

        def finish(self, view):
            print(list(view.result.ranks))
    """
    here.bot("full/bot.py", body=body)
    here.write("full/data.txt", "7")
    run = here.run("full", "greedy")
    assert run.printed("full").splitlines() == [str(record["ranks"]) for record in run.records]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_source_file_loads_as_windows_saved_it(here, encoding):
    here.write("bots/ada.py", bot_source(body='"""Café."""').replace("\n", "\r\n").encode(encoding))
    assert found(here)["ada"]["description"] == "Café."


def test_a_link_in_an_entry_is_refused_so_that_it_cannot_smuggle_a_file_in(here):
    here.bot("bots/sly/bot.py")
    (here / "bots/sly/seed").symlink_to(here.write("secret.txt", "seed"))
    assert "is a link" in found(here)["sly"]["problem"]


@pytest.mark.slow
def test_an_installed_plugin_plays_and_is_archived(here, tmp_path):
    here("new", "plug-in", "--template", "package")
    site = tmp_path / "site"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-index",
        "--no-build-isolation",
        "--no-deps",
    ]
    subprocess.run([*pip, "--target", site, here / "plug-in"], check=True, capture_output=True)
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=here / "plug-in",
        check=True,
        capture_output=True,
    )
    env = {"PYTHONPATH": str(site)}
    assert found(here, env=env)["plug-in"]["origin"] == "plugin tourney_plug_in"
    here("check", "plug-in", env=env)
    run = here.run(env=env)
    assert run.faults("plug-in") == [None] * 16
    here("verify", run, "--rerun")  # with the plugin gone
