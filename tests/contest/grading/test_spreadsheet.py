"""A week of a class through the command line, from `submit` to `standings --csv`."""

import csv
import io
import re

import pytest
from downloads import bot
from helpers import Folder, bot_source
from packing import zipped

GRADEBOOK = (
    "Student,ID,SIS User ID,SIS Login ID,Status\n    Points Possible,,,,\n"
    '"Kim, Min",105,2026005,mkim,A\n"Roe, Bo",101,2026001,broe,A\n"Li, Cy",103,2026002,cli,B\n'
    '"Ng, Di",104,2026003,dng,B\n"Ito, Ed",107,2026007,eito,B\n'
)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A week of a class: its folder, and what `submit` printed."""
    here = Folder(tmp_path_factory.mktemp("course"))
    here.write("tourney.toml", 'game = "trash"\nplayers = 2\nreal-names = true\n[rule]\nwins = 2')
    here.write("gradebook.csv", GRADEBOOK)
    week = {
        "kimmin_105_1_bot.py": bot(1),
        "kimmin_106_2_bot.py": bot(2),
        "roebo_LATE_101_3_bot.py": bot(3),
        "licy_103_text.html": "",
        "ngdi_104_4_bot.py": bot(4),
    }
    here.write("week.zip", zipped(week))
    submitted = here("submit", "week.zip", "--roster", "gradebook.csv", status=1)
    here.write("bots/Ng-Di.py", bot_source(body="games = 'trashed'"))
    here("run", "--rounds", 2, "--out", "logs/week")
    return here, submitted


def test_submit_says_the_layout_and_who_sent_nothing(course):
    _, submitted = course
    assert "5 senders (layout: canvas)" in submitted.stdout
    assert "Ito, Ed is on the roster" in submitted.stdout
    assert "4 accepted, 1 missing, 1 refused" in submitted.stdout
    assert "no row for a sender of kimmin." in submitted.stderr


def test_the_csv_has_every_sender(course):
    rows = rows_of(course[0]("standings", "--csv").stdout)
    assert {row["sender_id"]: (row["bot"], row["status"]) for row in rows} == {
        "105": ("Kim-Min", "rated"),
        "106": ("kimmin", "rated"),
        "101": ("Roe-Bo", "rated"),
        "104": ("Ng-Di", "left out"),
        "103": ("Li-Cy", "refused"),
    }
    assert "plays only trashed" in rows[3]["reason"]
    assert rows[0]["rank_range"] == "1 to 3"


def test_the_roster_comes_back_whole_with_the_grades(course):
    here = course[0]
    text = here("standings", "--csv", "--roster", "gradebook.csv").stdout
    given = list(csv.reader(io.StringIO(GRADEBOOK)))
    assert [row[:5] for row in csv.reader(io.StringIO(text))] == given
    rows = rows_of(text)
    assert [(row["bot"], row["status 2"], row["late"]) for row in rows] == [
        ("", "", ""),
        ("Kim-Min", "rated", "no"),
        ("Roe-Bo", "rated", "yes"),
        ("Li-Cy", "refused", "no"),
        ("Ng-Di", "left out", "no"),
        ("", "sent nothing", ""),
    ]
    (roebo,) = (row for row in here.json("standings")["standings"] if row["bot"] == "Roe-Bo")
    assert (float(rows[2]["score"]), int(rows[2]["place"])) == (roebo["score"], roebo["rank"])
    assert [int(rows[2]["place_best"]), int(rows[2]["place_worst"])] == roebo["rank_range"]


def test_a_sheet_that_a_german_excel_saved_comes_back_in_its_own_form(course):
    here = course[0]
    here.write("de.csv", "sep=;\nName;ID;Essay\nBö Roe;101;12,5\nTotal;;12,5\n".encode("utf-8-sig"))
    done = here("standings", "--csv", "--roster", "de.csv")
    first, _, bo, total = done.stdout.removeprefix("\ufeff").splitlines()
    assert (first, total) == ("sep=;", "Total;;12,5" + ";" * 8)
    assert re.match(r"Bö Roe;101;12,5;Roe-Bo;rated;yes;[01],\d+;", bo)


def test_with_aliases_the_csv_names_nobody(course):
    text = course[0]("standings", "--csv", "--aliases", "aliases.csv").stdout
    assert len(rows_of(text)) == 5
    assert not any(name in text for name in ("kimmin", "Roe-Bo", "Li-Cy", "Ng-Di"))
    assert {row["sender_id"] for row in rows_of(text)} == {""}
