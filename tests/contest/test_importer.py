"""A workspace of an earlier release is imported whole, and its old files stay as they were.

`live-1.2.0` holds two contests that release 1.2.0 served: `class`, with a roster and aliases, which
was killed while an upload waited, and `club`, whose teams joined with a code.
"""

import csv
import json
import re
import shutil
from urllib.parse import urlsplit

import pytest
from downloads import bot
from helpers import DATA, Folder, bot_source, until
from live import Server, ask, enter

import tourney

REAL_NAMES = re.compile(r"Ann.Abe|Min.Kim|Rocket|Ed.Ito|Di.Ng")


def unpack(here, name):
    shutil.copytree(DATA / name, here.path, dirs_exist_ok=True)


def old_files(here):
    paths = [*here.path.glob("bots/**/*"), *here.path.glob("aliases.csv")]
    return {
        path: path.read_bytes() for path in paths if path.is_file() and ".contest" not in path.parts
    }


def secrets(here):
    rows = csv.DictReader((here / "links.csv").read_text("utf-8-sig").splitlines())
    return {row["name"]: urlsplit(row["link"]).path for row in rows}


def summary(here):
    everyone = here.json("contest", "status")["participants"]
    return [(one["name"], one["status"], one["version"]) for one in everyone]


@pytest.mark.parametrize(
    "name", ["release-1.0.0/class", "release-1.1.0/class", "release-1.1.0/season", "release-1.2.0"]
)
def test_every_line_of_a_ledger_is_imported(here, name):
    unpack(here, name)
    before, lines = old_files(here), (here / "bots/submissions.jsonl").read_text().splitlines()
    everyone = here.json("contest", "status")["participants"]
    imported = [(line["source"], line["hash"]) for one in everyone for line in one["submissions"]]
    stored = [(line["source"], line["hash"]) for line in map(json.loads, lines)]
    assert sorted(imported, key=str) == sorted(stored, key=str)
    playing = {one["bot"] for one in everyone if one["status"] == "playing"}
    assert playing == {path.stem for path in here.path.glob("bots/[!.]*")} - {"submissions"}
    assert old_files(here) == before


def test_a_live_contest_has_its_people_versions_and_aliases(here):
    unpack(here, "live-1.2.0/class")
    before = old_files(here)
    assert summary(here) == [
        ("Ann Abe", "playing", 2),
        ("Comet", "sent nothing", None),
        ("Di Ng", "refused", None),
        ("Ed Ito", "being checked", None),
        ("Min Kim", "playing", 1),
        ("Min Kim", "sent nothing", None),
        ("Rocket", "playing", 1),
    ]
    assert old_files(here) == before
    assert here.json("contest", "status", "124")["public_name"] == "calm-beaver"
    assert "1 upload that it has not yet checked" in here.refuses("run")
    here("contest", "use", "Ann Abe", 1)
    first = before[here / "bots/.replaced/Ann-Abe-1/Ann-Abe.py"]
    assert (here / "bots/Ann-Abe.py").read_bytes() == first


@pytest.mark.parametrize("has_aliases", [True, False])
def test_an_imported_contest_publishes_no_real_name(here, has_aliases):
    unpack(here, "live-1.2.0/class")
    if not has_aliases:
        (here / "aliases.csv").unlink()
    run = "logs/ladder/000003-Rocket"
    here("standings", run, "--html", "table.html")
    here("replay", run, 1, "--html", "game.html")
    for page in ("table.html", "game.html"):
        assert not REAL_NAMES.search((here / page).read_text("utf-8"))
    assert "calm-beaver" in (here / "table.html").read_text("utf-8") or not has_aliases


def test_a_run_of_release_1_publishes_no_real_name_away_from_its_contest(here):
    here.copy(DATA / "release-1.2.0/logs/final", "final")
    here("standings", "final", "--html", "table.html")
    here("replay", "final", 1, "--html", "game.html")
    for page in ("table.html", "game.html"):
        assert not REAL_NAMES.search((here / page).read_text("utf-8"))
    assert "--real-names" in here.refuses("export", "final", 1)


def test_a_live_contest_goes_on_with_its_links_its_upload_and_its_ladder(here, sandbox):
    unpack(here, "live-1.2.0/class")
    links, games = secrets(here), (here / "logs/ladder/000003-Rocket/games.jsonl").read_bytes()
    with Server(here, "--roster", "class.csv") as server:
        assert secrets(here) == links
        until(lambda: len(server.games()) == 4)  # with the upload that waited
        assert {"starry-ocelot", "snowy-toucan", "calm-beaver"} < set(server.games())
        assert not REAL_NAMES.search(server.get().text + server.get("standings.json").text)
        assert enter(server.links["Min Kim (106)"], bot_source())["version"] == 2
        assert enter(server.links["Comet"], bot_source("return view.legal[0]"))["version"] == 1
    comet = here.json("contest", "status", "Jo Oz")
    assert [member["name"] for member in comet["members"]] == ["Al Oz", "Jo Oz"]
    assert (len(summary(here)), here.json("contest", "status", "105")["version"]) == (7, None)
    assert (here / "logs/ladder/000003-Rocket/games.jsonl").read_bytes() == games


def test_an_open_contest_keeps_its_code_and_its_teams_own_names(here, sandbox):
    unpack(here, "live-1.2.0/club")
    links, code = secrets(here), (here / "bots/.inbox/code").read_text().strip()
    with Server(here) as server:
        assert (secrets(here), code in server.printed) == (links, True)
        assert until(server.games) == {"Blue": 4, "Red-Team": 4}
        assert [ask(link).status for link in server.links.values()] == [200] * 3
        assert enter(server.links["Idle"], bot_source())["bot"] == "Idle"


def test_a_ledger_of_release_1_that_an_editor_saved_still_tells_its_senders_apart(here, intake):
    shutil.copytree(DATA / "release-1.0.0/class/bots", here / "bots")
    ledger = here / "bots/submissions.jsonl"
    indented = [json.dumps(json.loads(line), indent=2) for line in ledger.read_text().splitlines()]
    ledger.write_bytes("\r\n".join(indented).encode("utf-16"))
    known, same_name = intake(
        {"licy_103_1_bot.py": bot(1), "roebo_999_2_bot.py": bot(2)}, replace=True
    )
    assert (known.bot, known.version, same_name.version) == ("licy", 2, 1)
    assert (here / "bots/roebo.py").read_text() != bot(2)


def test_a_damaged_ledger_is_named_and_nothing_is_half_imported(here):
    unpack(here, "release-1.1.0/class")
    ledger = here / "bots/submissions.jsonl"
    whole = ledger.read_text()
    ledger.write_text(whole + "{oops\n")
    assert "Line 4 of" in here.refuses("contest", "status")
    ledger.write_text(whole)
    assert len(summary(here)) == 3


@pytest.mark.parametrize("by_command", [True, False], ids=["tourney run", "tourney.run()"])
def test_a_new_run_of_old_bots_names_nobody_after_it_is_moved(
    here, tmp_path_factory, monkeypatch, by_command
):
    unpack(here, "live-1.2.0/class")
    shutil.rmtree(here / "bots/.inbox")
    monkeypatch.chdir(here.path)
    if by_command:
        here("run", "--rounds", 1, "--isolation", "none", "--out", "one")
    else:
        tourney.run(rounds=1, isolation="none", out="one")
    away = Folder(tmp_path_factory.mktemp("away"))
    shutil.move(here / "one", away / "one")
    away("run", "--from", "one", "--top", 2, "--isolation", "none", "--out", "two")
    for run in ("one", "two"):
        assert "--real-names" in away.refuses("export", run)
        away("standings", run, "--html", "page.html")
        assert not REAL_NAMES.search((away / "page.html").read_text("utf-8"))
