"""Public names: nothing that is published names a person, and the organiser sees both names."""

import re

import pytest
from downloads import SETTINGS, bot
from helpers import Folder
from packing import zipped

NAMES = re.compile(r"hopper|lovelace|turing|uni\.example", re.IGNORECASE)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A class of three, of whom one prints her name, and its run `out`."""
    here = Folder(tmp_path_factory.mktemp("course"))
    people = ["Hopper, Grace", "Lovelace, Ada", "Turing, Alan"]
    rows = (f'"{name}",{id},u{id}@uni.example\n' for id, name in enumerate(people, 101))
    here.write("class.csv", "Student,ID,Email\n" + "".join(rows))
    here.write("tourney.toml", SETTINGS.format("").replace('isolation = "none"', ""))
    week = {
        "hoppergrace_101_1_hopper.py": bot(1).replace("return", "print('Hopper'); return"),
        "lovelaceada_102_2_b.py": bot(2),
        "turingalan_103_3_b.py": bot(3),
    }
    here("submit", here.write("week.zip", zipped(week)), "--roster", "class.csv")
    here.run(rounds=1)
    return here


def test_logs_exports_and_pages_name_nobody(course):
    reason = "Grace Hopper (u101@uni.example) wrote it."
    course("run", "--from", "out", "--without", "Ada Lovelace", "--reason", reason, "--out", "two")
    course("standings", "two", "--html", "table.html")
    course("export", "out", 1, "--out", "1.json")
    for game in (1, 3):
        course("replay", "out", game, "--html", f"{game}.html")
    published = (
        "out/games.jsonl",
        "out/standings.json",
        "1.json",
        "table.html",
        "1.html",
        "3.html",
    )
    assert [name for name in published if NAMES.search((course / name).read_text("utf-8"))] == []


def test_the_organiser_sees_both_names_and_may_type_either(course):
    public = course.json("contest", "status", "u101@uni.example")["bot"]
    both = f"{public} (Hopper, Grace)"
    assert both in course("standings", "out").stdout
    assert both in course("run", "Grace Hopper", "--against", "103", "--rounds", 1).stdout
    assert (
        course("games", "out", "--bot", "101").stdout
        == course("games", "out", "--bot", public).stdout
    )
    game = course.json("games", "out", "--bot", public)["games"][0]["id"]
    assert public in course("debug", "out", game, "Hopper, Grace").stderr


def test_a_sheet_of_aliases_starts_with_the_public_names_and_overrules_them(course):
    public = course.json("contest", "status", "101")["bot"]
    course("standings", "out", "--aliases", "aliases.csv")
    sheet = (course / "aliases.csv").read_text()
    course.write("aliases.csv", sheet.replace(f"{public},{public}", f"{public},Amazing"))
    assert "Amazing" in course("standings", "out", "--aliases", "aliases.csv").stdout
    course.write("aliases.csv", re.sub(r"(?m),.*-.*$", ",Same", sheet))
    assert "Give each its own" in course.refuses("standings", "out", "--aliases", "aliases.csv")


def test_bots_that_tie_do_not_stand_in_the_order_of_their_real_names(here):
    here.run("ada=greedy", "bo=greedy", "cy=greedy", "--against", "random", rounds=6)
    here.write("aliases.csv", "bot,alias\nada,stoat\nbo,ibex\ncy,otter\nrandom,newt\n")
    *tied, last = here.json("standings", "out", "--aliases", "aliases.csv")["standings"]
    assert [row["bot"] for row in tied] == list(last["head_to_head"]) == ["ibex", "otter", "stoat"]


@pytest.mark.parametrize("words", [("standings", "out"), ("replay", "out", 1, "--plain")])
def test_a_run_of_no_contest_is_shown_without_importing_the_store(here, words):
    here.run("greedy", "random", rounds=1)
    imported = here(*words, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert ("tourney.log" in imported, "sqlite3" in imported) == (True, False)
