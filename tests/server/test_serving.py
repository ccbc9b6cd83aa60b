"""A live contest, through a real server."""

import json
import platform
import re
import shutil
import stat
import subprocess
import zipfile
from datetime import datetime, timedelta
from io import BytesIO
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
from helpers import Folder, Run, bot_source, until, without_landlock
from live import JSON, QUICK, Server, ask, begin_upload, enter, form, receipt_for, upload

pytest.importorskip("starlette")

ROSTER = (
    "Student,ID,Email,Group\nAnn Abe,1101,ann@example.edu,\nBo Roe,1102,bo@example.edu,Rocket\n"
    "Cy Li,1103,cy@example.edu,Rocket\nDi Ng,1104,,\n"
)
ANN = bot_source(
    "return view.legal[0]", "# ann-wrote", "def __init__(self):\n    print('ann-printed', 'Rocket')"
)
ROCKET = bot_source(
    "return view.legal[-1]",
    "# rocket-wrote",
    """
    def __init__(self):
        print("<script>rocket-printed</script>")
        if self.rng.random() < 0.3:
            raise KeyError("rocket-raised")
    """,
)
PLAIN = bot_source()


@pytest.fixture(scope="module")
def site(tmp_path_factory, sandbox):
    """A class with aliases, at rest after two uploads. A test leaves its bots as they are."""
    folder = Folder(tmp_path_factory.mktemp("class"))
    folder.write("tourney.toml", QUICK.replace("rounds = 6", "rounds = 12"))
    folder.write("class.csv", ROSTER)
    folder.write("aliases.csv", "bot,alias\nAnn-Abe,otter\nRocket,lynx\n")
    folder.write("notes.md", "Ask in **room 5**. <script>1</script>")
    words = ("--real-names", "--aliases", "aliases.csv", "--instructions", "notes.md")
    with Server(folder, "--roster", "class.csv", *words) as server:
        sent = {"Ann Abe": ANN, "Rocket": ROCKET}
        replies = {name: upload(server.links[name], code) for name, code in sent.items()}
        for name, reply in replies.items():
            assert receipt_for(server.links[name], reply)["status"] == "accepted"
        server.seen_playing = set()

        def is_done():
            server.seen_playing.add(server.get("now").text)
            return server.games() == {"otter": 24, "lynx": 24} and server.is_resting()

        until(is_done, 180)
        yield server


def pages_of(link):
    """Every page that can be reached from a sender's own, with one replay and one fault."""
    pages = {part: ask(f"{link}{part}") for part in ("", "?part", "/games", "/feedback")}
    pages["fault"] = ask(f"{link}/games?only=faults")
    for listing in ("/games", "fault"):
        for game in re.findall(r'href="[^"]*(/games/\d+)', pages[listing].text)[:1]:
            pages[game] = ask(link + game)
    assert {page.status for page in pages.values()} == {200}
    return pages


def test_each_person_or_group_has_a_link_that_only_the_organiser_can_read(site):
    assert list(site.links) == ["Ann Abe", "Rocket", "Di Ng"]
    assert len(set(site.links.values())) == 3
    assert stat.S_IMODE((site.folder / "links.csv").stat().st_mode) == 0o600
    assert ",bo@example.edu; cy@example.edu" in (site.folder / "links.csv").read_text("utf-8-sig")
    assert site.address.startswith("http://127.0.0.1:")
    assert site.ask_to_join("Intruders", "any").status == 403


def test_the_board_is_the_table_of_the_ladders_runs_which_verify(site):
    shown = site.get("standings.json").json()
    assert site.folder.json("standings", "logs/ladder", "--aliases", "aliases.csv") == shown
    assert (shown["games"], shown["rounds"], shown["partial"]) == (24, 12, True)
    runs = [Run(path.parent) for path in site.folder.path.glob("logs/ladder/*/run.json")]
    assert shown.keys() == runs[0].standings.keys()
    assert len({run.manifest["seed"] for run in runs}) == len(runs) > 1
    assert site.folder.json("verify", "logs/ladder")["games"] == 24
    copies = list(site.folder.path.glob("logs/ladder/*/entrants/Rocket/*.py"))
    assert len(copies) > len({copy.stat().st_ino for copy in copies})
    assert all(word in site.get().text for word in ("provisional", "otter", "lynx"))


def test_nobody_gets_anothers_code_prints_link_name_or_a_seed(site):
    runs = [Run(path.parent) for path in site.folder.path.glob("logs/ladder/*/run.json")]
    seeds = {
        text for run in runs for text in (run.manifest["seed"], *(r["deal"] for r in run.records))
    }
    secrets = {name: link.rpartition("/")[2] for name, link in site.links.items()}
    anns = {"ann-printed", "ann-wrote", "Ann-Abe", "Ann Abe", "1101", secrets["Ann Abe"]}
    rockets = {"rocket-", "Bo Roe", "Cy Li", secrets["Rocket"]}
    public = [site.get(path) for path in ("", "board", "now", "standings.json", "start", "rules")]
    mine, theirs = (pages_of(site.links[name]).values() for name in ("Ann Abe", "Rocket"))

    def found(texts, pages):
        return {text for text in texts for page in pages if re.search(rf"\b{text}", page.text)}

    assert found(anns | rockets | seeds | {"Rocket"}, public) == set()
    assert "Playing now" in (playing := "".join(site.seen_playing))
    assert not re.search("Ann|Rocket", playing)
    assert not any("Rocket" in page.text.replace("ann-printed Rocket", "") for page in mine)
    assert found(rockets | seeds, mine) == found(anns | seeds, theirs) == set()
    assert found({"rocket-raised", "rocket-printed"}, theirs) == {"rocket-raised", "rocket-printed"}
    # Were a bot's own prints given aliases, it could find out everybody's.
    assert found({"ann-printed Rocket"}, mine)
    assert ask(f"{site.links['Ann Abe']}/games?opponent=Rocket").text.count("/games/") == 0
    assert ask(f"{site.links['Ann Abe']}/games?opponent=lynx").text.count("/games/") == 24
    assert not any(secret in site.printed for secret in secrets.values())
    for page in (*mine, *theirs, public[0]):
        assert "<script>rocket" not in page.text
        assert page.headers["referrer-policy"] == "no-referrer"
        assert re.search(r"script-src 'nonce-[^' ]+';", page.headers["content-security-policy"])


def test_a_game_opens_only_for_those_who_played_it(site):
    game = re.search(r"/games/\d+", ask(f"{site.links['Ann Abe']}/games").text)[0]
    assert ask(site.links["Ann Abe"] + game).status == 200
    assert ask(site.links["Di Ng"] + game).status == 404
    assert ask(f"{site.address}own/{'0' * 32}{game}").status == 404
    for wrong in ("/games/0", "/games/99", "/games/..%2F..", "/games?page=x", "/games?only=x"):
        assert ask(site.links["Ann Abe"] + wrong).status == 404


def test_a_senders_games_can_be_had_by_loss_fault_and_page(site):
    def listed(name, query):
        return len(set(re.findall(r"/games/\d+", ask(f"{site.links[name]}/games?{query}").text)))

    rows = site.get("standings.json").json()["standings"]
    faults = next(row["faults"] for row in rows if row["bot"] == "lynx")
    assert [listed(name, "only=faults") for name in ("Rocket", "Ann Abe")] == [faults, 0]
    wins = next(row["wins"] for row in rows if row["bot"] == "lynx")
    assert listed("Ann Abe", "only=losses") == wins
    page = ask(f"{site.links['Ann Abe']}/games").text
    ids = list(map(int, re.findall(r"/games/(\d+)", page)))
    assert ids == sorted(ids, reverse=True)
    assert (page.count("Won by a forfeit"), page.count("<time ")) == (faults, 24)
    assert [listed("Ann Abe", f"page={page}") for page in (1, 2)] == [24, 0]


def test_every_replay_is_from_the_senders_own_seat_and_no_other(site):
    link = site.links["Ann Abe"]
    seats = set()
    for game in re.findall(r"/games/\d+", ask(f"{link}/games").text)[:2]:
        (shown,) = json.loads(re.search(r'id="games">(.*?)</script>', ask(link + game).text)[1])
        (view,) = shown["views"]
        assert "Ann-Abe" in shown["names"][view["seat"]]
        seats.add(view["seat"])
    assert seats == {0, 1}


def test_a_refused_version_says_why_and_leaves_the_last_good_one_playing(site, here):
    link = site.links["Ann Abe"]
    here.bot("my bot/bot.py", top="import helper", body="def __init__(self):\n    1 / 0")
    here.write("my bot/helper.py", "")
    done = here("submit", "my bot", "--to", link, status=1)
    assert re.search(r"refused +my bot: It forfeited .*still plays", done.stdout)
    assert "ZeroDivisionError" in done.stdout
    assert "1 / 0" in ask(link).text
    assert (site.folder / "bots/Ann-Abe.py").read_text() == ANN
    assert site.games() == {"otter": 24, "lynx": 24}


def test_sending_gives_the_json_and_the_status_of_a_local_submit(site, here):
    here.write("ann.py", ANN)
    sent = here.json("submit", "ann.py", "--to", site.links["Ann Abe"])
    local = here.json("submit", "ann.py", "--game", "trash-can", "--players", 2, "--dry-run")
    (entry,), (same,) = sent["entries"], local["entries"]
    assert (sent.keys(), entry.keys(), sent["downloads"]) == (
        local.keys(),
        same.keys(),
        local["downloads"],
    )
    assert (entry["status"], entry["source"], entry["hash"]) == (
        "unchanged",
        "ann.py",
        same["hash"],
    )
    assert "not known here" in here.refuses("submit", "ann.py", "--to", f"{site.address}own/x")
    assert "link of your own page" in here.refuses("submit", "ann.py", "--to", site.address)


def test_an_upload_past_a_limit_is_refused_before_it_is_read(site):
    link = site.links["Di Ng"]
    _, headers = form({})
    huge = ask(link, b"", headers | {"Content-Length": str(10**10)})
    assert (huge.status, "50 MB" in huge.json()["error"]) == (413, True)
    assert ask(link, iter([b"x"]), headers).status == 411
    assert ask(link, b"a=b", {"Content-Type": "application/x-www-form-urlencoded"}).status == 415
    statuses = [ask(link, *form({"..": "x"})).status for _ in range(11)]
    assert statuses == [400] * 10 + [429]
    assert "10 times a minute" in ask(link, headers=JSON).json()["error"]


def test_a_replaced_link_stops_working_at_once(site):
    old = site.links["Rocket"]
    told = site.folder("serve", "--new-link", "rocket").stdout
    new = site.links["Rocket"]
    assert (ask(old).status, ask(new).status, new in told) == (404, 200, True)


def test_a_newcomer_finds_the_rules_the_settings_and_starter_bots(site, here):
    assert all(text in site.get("start").text for text in ("slots=3", "1,024 MB", "def act"))
    assert "<strong>room 5</strong>. &lt;script" in site.get("start").text
    assert platform.python_version() in site.get("start").text
    here.write("tourney.toml", site.get("start/tourney.toml").text)
    here.write("my_bot.py", site.get("start/file").text)
    here("run", "my_bot.py", "random", "--rounds", 1, "--out", "own")
    theirs = json.loads((site.folder / "logs/ladder/ladder.json").read_text())["settings"]
    assert Run(here / "own").manifest["settings"] == theirs | {"rounds": 1}
    assert "<h1>Trash Can" in site.get("rules").text
    assert "trash-can" in site.get("start/file").text
    with (
        urlopen(f"{site.address}start/java") as reply,
        zipfile.ZipFile(BytesIO(reply.read())) as java,
    ):
        assert "my_bot/bot.toml" in java.namelist()


def test_it_refuses_to_start_without_the_sandbox(here, sandbox):
    assert "needs the full sandbox" in here.refuses("serve", preexec_fn=without_landlock())


@pytest.mark.slow
def test_it_refuses_a_second_server_and_wrong_flags(site, here):
    assert "Another `tourney serve`" in site.folder.refuses("serve", "--port", 0)
    assert "Cannot listen" in here.refuses("serve", "--port", site.port)
    assert "--deadline takes" in here.refuses("serve", "--deadline", "Friday")
    assert "instructions in nope.md" in here.refuses("serve", "--instructions", "nope.md")
    assert list(here.path.iterdir()) == []
    words = ("--port", 0, "--players", 3, "--against", "greedy")
    assert "needs 2 --against bots" in here.refuses("serve", *words)


def test_a_sender_learns_nothing_of_games_and_bots_that_are_not_theirs(here, sandbox):
    here.write("tourney.toml", QUICK.replace("rounds = 6", "rounds = 2"))
    here.write("class.csv", ROSTER)
    here.write("Rocket.py", ROCKET)
    here.write("ann.py", ANN)
    here.write("bots/rival.py", ANN)
    words = (
        "--roster",
        "class.csv",
        "--real-names",
        "--against",
        "Rocket.py",
        "--aliases",
        "aliases.csv",
    )
    with Server(here, *words) as server:
        assert "Rocket" not in server.get("start").text
        ann, rocket = server.links["Ann Abe"], server.links["Rocket"]
        enter(ann, PLAIN)
        # This group's name is the benchmark's.
        assert enter(rocket, PLAIN)["bot"] == "Rocket"
        server.rest([4, 4, 8])
        runs = {run.name[7:]: int(run.name[:6]) for run in here.path.glob("logs/ladder/0*")}
        games = [f"/games/{runs[bot]}0001" for bot in ("Ann-Abe", "rival")]
        assert [ask(ann + game).status for game in games] == [200, 404]
        assert {ask(rocket + page).status for page in (*games, "/feedback")} == {404}
        assert "/games/" not in ask(f"{rocket}/games").text
        assert "has its name" in ask(rocket).text
        assert "rival" in here("submit", "ann.py", "--name", "Ann-Abe", "--replace").stdout
        assert "Accepted as version 2:" in ask(ann).text
        assert "bots/" not in ask(ann).text
        assert "rival" not in ask(ann).text
        assert ask(f"{ann}/uploads/2", headers=JSON).status == 404  # and not another's receipt


@pytest.mark.slow
def test_the_numbers_of_games_do_not_give_away_the_order_of_the_names(here, sandbox):
    here.write("tourney.toml", QUICK.replace("rounds = 6", "rounds = 1"))
    names = [f"bot{number}" for number in range(9)]
    for name in names:
        here.bot(f"{name}.py")
    with Server(here, *(f"--against={name}.py" for name in names)) as server:
        assert server.ask_to_join("Bot3").status == 409
        link = server.join("ada")
        enter(link, PLAIN)
        server.rest([18, *[2] * 9])
        met = list(dict.fromkeys(re.findall(r"<bdi>(bot\d)", ask(f"{link}/games").text)))
        assert sorted(met) == names != met  # which fails by chance once in 362,880 times
    assert here.json("verify", "logs/ladder")["games"] == 18


@pytest.mark.slow
def test_an_upload_that_cannot_be_checked_is_kept_for_the_organiser(here, sandbox):
    here.write("class.csv", ROSTER)
    with Server(here, "--roster", "class.csv") as server:
        here.write("bots/.contest/files", "in the way")
        receipt = enter(server.links["Di Ng"], PLAIN)
    (kept,) = here.path.glob("bots/.unchecked/*/bot.py")
    assert "bots/" not in receipt["reason"]
    assert (receipt["status"], kept.read_text()) == ("refused", PLAIN)
    assert f"bots/.unchecked/{kept.parent.name}" in server.printed


@pytest.mark.slow
def test_the_board_catches_up_once_a_broken_sheet_of_aliases_is_mended(here, sandbox):
    here.write("tourney.toml", QUICK)
    with Server(here, "--aliases", "aliases.csv") as server:
        here.write("aliases.csv", "half saved")
        here.bot("bots/ada.py")
        here.bot("bots/bo.py")
        until(lambda: "The ladder is paused" in server.printed, 120)
        assert server.games() == {}
        here.write("aliases.csv", "bot,alias\nada,otter\nbo,lynx\n")
        until(lambda: server.games() == {"otter": 12, "lynx": 12} and server.is_resting(), 120)


def test_only_the_code_lets_a_team_join_and_after_the_deadline_nothing_is_taken(here, sandbox):
    here.write("tourney.toml", QUICK)
    with Server(here) as server:
        assert server.ask_to_join("Guessers", "aaaa-aaaa-aaaa").status == 403
        link = server.join("Early")
    past = f"{datetime.now() - timedelta(minutes=2):%Y-%m-%d %H:%M}"
    with Server(here, "--deadline", past, port=server.port) as server:
        assert upload(link, PLAIN).status == server.ask_to_join("Late", "any").status == 403
        assert "deadline was" in server.ask_to_join("Late", "any").text
        assert list(server.links) == ["Early"]
    with Server(here, port=server.port):  # the deadline was saved
        assert upload(link, PLAIN).status == 403
        assert "No bot of yours was entered" in ask(link).text


def test_a_list_of_games_and_an_error_give_nothing_away(here, sandbox):
    here.write("tourney.toml", QUICK.replace("rounds = 6", "rounds = 1"))
    with Server(here) as server:
        link = server.join("first")
        enter(link, PLAIN)
        for name in ("second", "third"):  # the third's run also has games without the first
            enter(server.join(name), PLAIN)
        server.rest([4, 4, 4])
        games = set(re.findall(r"/games/\d+", ask(f"{link}/games").text))
        assert len(games) == 4
        for path in here.path.glob("logs/ladder/*/games.jsonl"):
            path.write_bytes(b"damage\n" + path.read_bytes())
        broken = ask(f"{link}/games")
        assert (broken.status, "ladder" in broken.text) == (500, False)


def test_after_sigkill_no_upload_is_lost_and_no_game_counts_twice(here, sandbox):
    here.write("tourney.toml", QUICK)
    here.bot("bots/ada.py")
    with Server(here) as server:
        link = server.join("Team <b>One</b>")
        assert server.ask_to_join("team b one b").status == server.ask_to_join("ADA").status == 409
        reply = upload(link, ANN)
        server.kill()
        server.start()
        assert receipt_for(link, reply)["bot"] == "Team-b-One-b"
        until(lambda: not server.is_resting() or server.games().get("Team-b-One-b"))
        server.kill()
        server.start()
        assert server.rest([12, 12])["games"] == 12
        assert ask(link).text.count('id="version-') == 1


@pytest.mark.slow
def test_a_contest_goes_from_uploads_through_its_deadline_to_grades(here, sandbox):
    here.write("tourney.toml", QUICK)
    here.write("class.csv", ROSTER.replace("Group", "Group,Bots (555)"))
    with Server(here, "--roster", "class.csv", "--real-names") as server:
        links = server.links
        for name, code in (("Ann Abe", ANN), ("Rocket", PLAIN), ("Di Ng", ROCKET)):
            enter(links[name], code)
        server.rest([24, 24, 24])
        new = enter(links["Di Ng"], PLAIN + "# better\n")
        until(lambda: new["hash"] in (here / "logs/ladder/ladder.json").read_text())
        table = server.rest([24, 24, 24])
        assert sum(row["faults"] for row in table["standings"]) == 0
        assert len(re.findall(r"Place \d of 3", ask(links["Di Ng"]).text)) == 2
        shutil.move(here / "bots/Di-Ng.py", here.path)
        server.rest([12, 12])
        assert "taken your bot out" in ask(links["Di Ng"]).text
        here("submit", "Di-Ng.py", "--name", "Di-Ng", "--replace")
        server.rest([24, 24, 24])
    past = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
    with Server(here, "--roster", "class.csv", "--deadline", past) as server:
        assert {name: urlsplit(link).path for name, link in server.links.items()} == {
            name: urlsplit(link).path for name, link in links.items()
        }
        assert "deadline was" in here.refuses("submit", "Di-Ng.py", "--to", server.links["Di Ng"])
        assert upload(server.links["Di Ng"], PLAIN).status == 403
        server.rest([24, 24, 24])
    here("run", "--out", "logs/final")
    here("grades", "logs/final", "--roster", "class.csv", "--points", 10, "--out", "up.csv")
    points = [line.rpartition(",")[2] for line in (here / "up.csv").read_text().splitlines()[-4:]]
    assert all(points)
    assert points[1] == points[2]
    here("feedback", "logs/final")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "games"),
    [
        (["--against", "greedy"], [8, 8, 16]),
        (["--players", 3, "--against", "greedy", "--against", "random"], [12, 12, 24, 24]),
        (["--house", "--game", "trash-pandas"], [40] * 6),
        (["--isolation", "none"], [8, 8]),
    ],
)
def test_the_ladder_plays_each_schedule_up_to_its_rounds(here, sandbox, words, games):
    here.write("tourney.toml", QUICK.replace("rounds = 6", "rounds = 4"))
    here.bot("bots/ada.py")
    here.bot("bots/bo.py")
    with Server(here, *words) as server:
        assert server.rest(games) == here.json("standings", "logs/ladder")


@pytest.mark.slow
def test_at_four_seats_every_two_bots_meet(here, sandbox):
    here.write("tourney.toml", QUICK.replace("rounds = 6", "rounds = 2"))
    for number in range(7):
        here.bot(f"bots/bot{number}.py")
    with Server(here, "--players", 4) as server:

        def have_all_met():
            rows = server.get("standings.json").json()["standings"] if server.games() else []
            return [len(row["head_to_head"]) for row in rows] == [6] * 7 and server.is_resting()

        until(have_all_met, 300)


@pytest.mark.slow
def test_slow_bots_hold_up_nobody(here, sandbox):
    here.write("tourney.toml", QUICK)
    here.bot("bots/ada.py")
    here.bot("bots/bo.py")
    with Server(here, "--move-time", 100) as server:
        server.rest([12, 12])
        for snail in ("snail1", "snail2", "snail3"):  # one for each lane
            here.bot(f"bots/{snail}.py", "time.sleep(250)", top="import time")
        until(lambda: "snail" in server.get("now").text)
        enter(server.join("cy"), ANN)
        # A snail's game may count too, if it ends before the snail has a choice to make.
        until(lambda: server.games().get("cy", 0) >= 24, 90)  # sooner than one snail's move
        assert "snail" in server.get("now").text


@pytest.mark.slow
def test_an_upload_that_began_in_time_counts_as_on_time(here, sandbox):
    here.write("tourney.toml", QUICK)
    deadline = datetime.now().astimezone() + timedelta(seconds=30)
    with Server(here, "--deadline", deadline.isoformat()) as server:
        finish = begin_upload(link := server.join("ada"), PLAIN)
        until(lambda: ask(link, headers=JSON).status == 403)
        assert finish() == 202
        until(lambda: "accepted" in server.printed)
        line = until(lambda: ask(f"{link}/uploads/1", headers=JSON).json().get("receipt"))
    assert (line["late"], datetime.fromisoformat(line["time"]) < deadline) == (False, True)


@pytest.mark.slow
def test_a_full_disk_pauses_it_and_says_so(here, sandbox):
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", here.path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small disk cannot be made here")
    try:
        here.write("tourney.toml", QUICK.replace("rounds = 6", "rounds = 100000"))
        here.bot("bots/ada.py")
        here.bot("bots/bo.py")
        with Server(here) as server:
            link = server.join("cy")
            until(server.games)
            with pytest.raises(OSError, match="No space"):
                (here / "filler").write_bytes(bytes(5 << 20))
            until(lambda: "disk is full" in server.get("now").text)
            assert upload(link, bytes(1 << 20)).status == 507
            assert "disk is full" in server.printed
            (here / "filler").unlink()
            enter(link, ANN)
            until(lambda: "cy" in server.games() and "paused" not in server.get("now").text)
    finally:
        subprocess.run(["umount", "--lazy", here.path], check=True)


@pytest.mark.slow
def test_games_without_chance_are_not_played_again_and_again(here, sandbox):
    pytest.importorskip("pyspiel")
    for name in ("ada", "bo"):
        here.bot(f"bots/{name}.py", "return view.legal[0]")
    with Server(here, "--game", "openspiel:tic_tac_toe", "--rule", "opening=0") as server:
        table = server.rest([12, 12])
        assert (table["repeats"], table) == (True, here.json("standings", "logs/ladder"))


@pytest.mark.slow
def test_it_goes_on_checking_uploads_when_it_can_no_longer_print(here, sandbox):
    here.write("tourney.toml", QUICK)
    here.write("class.csv", ROSTER)
    with here.start("serve", "--roster", "class.csv", "--port", 0) as process:
        assert any("Ctrl-C" in line for line in process.stdout)
        process.stdout.close()
        link = re.search(r"http[^,]+", (here / "links.csv").read_text("utf-8-sig"))[0]
        assert [enter(link, code)["status"] for code in (ANN, PLAIN)] == ["accepted"] * 2
        process.terminate()
