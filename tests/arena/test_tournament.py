"""`tourney run`: the schedule, the folder, and one seed giving one log."""

import hashlib
import json
import shutil
from collections import Counter
from itertools import combinations

import pytest
from helpers import GAMES, ROOT, SEED, Run

import tourney

SHORT = ("--game", "trashed", "--rule", "wins=1", "--rule", "slots=5")


def test_in_an_empty_folder_the_house_bots_play_and_the_log_replays(here):
    done = here("run", "--rounds", 10)
    assert "10 rounds x 6 tables x 2 seatings = 120 games" in done.stderr
    assert done.stdout.index("greedy") < done.stdout.index("random")
    (folder,) = (here / "logs").iterdir()
    run = Run(folder)
    seed, digest = run.manifest["seed"], hashlib.sha256(run.log).hexdigest()
    assert len(seed) == 32
    assert run.manifest["commitment"] == hashlib.sha256(seed.encode()).hexdigest()
    assert f"Seal: {run.standings['seal']}" in done.stdout
    assert run.manifest["digest"] == run.standings["digest"] == digest
    assert sorted(path.name for path in folder.iterdir()) == [
        "entrants",
        "evidence.jsonl",
        "games.jsonl",
        "run.json",
        "standings.json",
    ]
    assert "game 37" in here("replay", 37, "--plain").stdout
    assert "120 games verified" in here("verify").stdout


def test_json_is_the_only_thing_on_standard_output_and_equals_the_stored_table(here):
    printed = here.json("run", "greedy", "random", "--rounds", 3, "--out", "out")
    assert printed == Run(here / "out").standings == here.json("standings", "out")


def test_each_round_has_its_own_deal_played_in_every_rotation(here):
    records = here.run("random", "miser", "greedy", rounds=3).records
    assert [record["id"] for record in records] == list(range(1, 19))
    for number in (1, 2, 3):
        games = [record for record in records if record["round"] == number]
        assert {game["deal"] for game in games} == {
            hashlib.sha256(f"{SEED}/round/{number}".encode()).hexdigest()[:32]
        }
        assert len({tuple(game["seats"]) for game in games}) == len(games) == 6


def test_at_four_seats_every_order_comes_up_once_in_six_rounds(here):
    records = here.run("--players", 4, *SHORT, rounds=6).records
    assert len({tuple(record["seats"]) for record in records}) == len(records) == 24


def test_one_seed_gives_one_log(here):
    """Even for bots that follow the global chance, the order of a set and their earlier games."""
    here.bot(
        "fickle.py",
        """
        place = int((random.random() + BIAS) * 99) + next(CALLS)
        return list(set(view.legal))[place % len(view.legal)]
        """,
        top="import itertools, random\nBIAS, CALLS = random.random(), itertools.count()",
    )
    names = ["ada=fickle.py", "bo=fickle.py"]
    tiny = ("--game", "trash-can", "--rule", "wins=1", "--rule", "slots=3")

    def log(out, hash_seed, *words):  # of 52 rounds, so that each seating has a second batch
        return here.run(*words, *tiny, out=out, rounds=52, env={"PYTHONHASHSEED": hash_seed}).log

    first = log("one-job", "1", *names, "--jobs", 1)
    assert first == log("reversed", "2", *names[::-1], "--jobs", 3)
    assert first == log("portable", "3", *names, "--isolation", "process")


@pytest.mark.slow
def test_a_house_bot_plays_alike_inside_the_referee_and_in_a_process(here):
    assert here.run(out="a").log == here.run("--isolation", "process", out="b").log


def test_numpys_chance_is_seeded_even_if_it_is_loaded_late(here):
    pytest.importorskip("numpy")
    here.bot("bots/early.py", "return np.random.choice(view.legal)", top="import numpy as np")
    here.bot("bots/late.py", "import numpy\nreturn numpy.random.choice(view.legal)")
    first = here.run(out="a", rounds=3)
    assert first.log == here.run(out="b", rounds=3).log
    assert first.faults("early") == first.faults("late") == [None] * 6


def test_two_copies_of_a_bot_tie_exactly(here):
    here.bot(
        "x.py",
        "return random.choice([self.rng.choice(view.legal), view.legal[0]])",
        top="import random",
    )
    one, other = here.run("a=x.py", "b=x.py", rounds=10).standings["standings"]
    assert (one["rank"], one["mu"], one["score"], one["ahead_of"]) == (1, 25, 0.5, [])
    assert (other["rank"], other["mu"]) == (1, 25)


def test_a_bots_process_never_sees_a_deal_twice_and_lives_for_one_batch(here):
    act = """
        if not self.told:
            self.told = True
            SEEN.append(view.hand)
            print(len(SEEN))
        return view.legal[0]
    """
    here.bot("memo.py", act, top="SEEN = []", body="told = False")
    run = here.run("memo.py", "greedy", rounds=64)
    assert run.manifest["schedule"]["batch_rounds"] == 7
    assert run.printed("memo").split() == [
        str(count) for count in [*range(1, 8)] * 9 + [1] for _ in "ab"
    ]


@pytest.mark.parametrize(
    ("players", "rounds", "batch_rounds"),
    [(2, 3, 5), (2, 50, 5), (2, 100, 10), (2, 500, 50), (2, 5000, 50), (4, 100, 24), (4, 500, 120)],
)
def test_a_run_of_50_to_500_rounds_has_as_many_blocks_as_one_of_500(
    here, players, rounds, batch_rounds
):
    here("run", "--players", players, "--rounds", rounds, "--freeze", "--out", "out")
    assert Run(here / "out").manifest["schedule"]["batch_rounds"] == batch_rounds


def test_a_run_never_overwrites_another(here):
    log = here.run().log
    assert "already holds a run" in here.refuses("run", "--out", "out")
    here.write("notes/mine.txt", "keep")
    assert "never overwrites" in here.refuses("run", "--out", "notes")
    assert Run(here / "out").log == log
    runs = [here.start("run", "--rounds", 1, "--jobs", 1) for _ in range(3)]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0, 0]
    assert len(list((here / "logs").iterdir())) == 3


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_four_seats_can_be_filled_at_every_game_beside_the_example_bots(here, game):
    shutil.copytree(ROOT / "bots", here / "bots")
    run = here.run("--game", game, "--players", 4, rounds=1)
    examples = {"cautious", "counter", "grudge", "wishlist"}
    expected = examples if game == "trash-pandas" else {"daredevil", "greedy", "miser", "random"}
    assert {row["bot"] for row in run.standings["standings"]} == expected
    assert not any(record["faults"] for record in run.records)
    assert {entry["bot"] for entry in run.standings["left_out"]} == examples - expected
    here("verify", run)


def test_games_without_a_decision_are_logged_and_verified(here):
    run = here.run("--game", "trash", "--rule", "slots=1")
    assert all(
        record["moves"] == [] and record["options"] == {"slots": 1, "wins": 1}
        for record in run.records
    )
    here("verify", run, "--rerun")
    assert "wins" in here("replay", run, 1).stdout


@pytest.mark.parametrize(("bots", "players", "tables"), [(7, 2, 5), (9, 4, 3), (5, 3, 9)])
def test_tables_plays_a_balanced_sample(here, bots, players, tables):
    names = [f"b{number}=random" for number in range(bots)]
    run = here.run(*names, "--tables", tables, "--players", players, *SHORT, rounds=42)
    per_round = Counter((record["round"], frozenset(record["seats"])) for record in run.records)
    assert (len(per_round), set(per_round.values())) == (42 * tables, {players})
    played = Counter(name for _, table in per_round for name in table).values()
    met = Counter(
        pair for _, table in per_round for pair in combinations(sorted(table), 2)
    ).values()
    assert max(played) - min(played) <= 2
    assert max(met) - min(met) <= 4
    here("verify", run)


def test_in_a_gauntlet_a_grade_does_not_depend_on_classmates(here):
    here.bot(
        "bots/ada.py",
        "return view.legal[next(CALLS) % len(view.legal)]",
        top="import itertools\nCALLS = itertools.count()",
    )
    against = ("--against", "greedy", "--against", "random")
    alone = here.run(*against, out="alone", rounds=12)
    here.bot("bots/bo.py")
    together = here.run(*against, out="together", rounds=12)
    assert {frozenset(record["seats"]) for record in together.records} == {
        frozenset([entry, host]) for entry in ("ada", "bo") for host in ("greedy", "random")
    }
    grades = [
        next(
            (row["score"], row["interval"])
            for row in run.standings["standings"]
            if row["bot"] == "ada"
        )
        for run in (alone, together)
    ]
    assert grades[0] == grades[1]
    here("verify", together, "--rerun")


def test_a_dry_run_counts_and_writes_nothing(here):
    names = [f"b{number}=random" for number in range(30)]
    plan = here.json("run", *names, "--rounds", 500, "--dry-run")
    assert plan["games"] == 435_000
    assert 1000 < plan["disk_bytes"] / plan["games"] < 6000
    done = here("run", *names, "--rounds", 500, "--players", 4, "--dry-run")
    assert "54,810,000 games" in done.stdout
    assert "--tables" in done.stderr
    assert list(here.path.iterdir()) == []


@pytest.mark.slow
def test_a_guessable_seed_is_warned_of_only_where_bots_have_rivals(here):
    def warned(*words):
        return "guessable" in here("run", *words, "--rounds", 1).stderr

    assert not warned("--seed", "42")
    here.bot("bots/ada.py")
    assert not warned("--seed", "42")
    here.bot("bots/bo.py")
    assert warned("--seed", "42")
    assert not warned("--seed", SEED)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--rounds 0", "from 1 to"),
        ("--rounds many", "--rounds"),
        ("--rouds 5", "--rounds"),
        ("--games 100", "Give --rounds"),
        ("--game chess", "openspiel:chess"),
        ("--players 5", "2, 3 or 4"),
        ("--game trashd", "Did you mean 'trashed'"),
        ("--game trash --rule slot=3", "Did you mean 'slots'"),
        ("--game trash --rule slots=lots", "from 1 to 10"),
        ("--rule slots", "KEY=VALUE"),
        ("--rule slots=4", "option of trashed, trash-can and trash, not of trash-pandas"),
        ("--game trash --rule wilds=4", "option of trashed, not of trash. Choose the --game"),
        ("--param greedy=1", "NAME.KEY=VALUE"),
        ("--param gredy.card=1", "Did you mean 'greedy'"),
        ("--param greedy.crad=1", "Did you mean 'card'"),
        ("--move-time nan", "--move-time"),
        ("--memory 0", "--memory"),
        ("--jobs 0", "--jobs"),
        ("--isolation docker", "auto, sandbox, process, none"),
        ("gredy", "Did you mean 'greedy'"),
        ("missing.py", "no file or folder"),
        ("greedy greedy", "greedy2=greedy"),
        ("a.b=greedy", "cannot name a bot"),
        ("--tables 1 --rounds 1", "would never play"),
        ("--against greedy --tables 2", "Choose one"),
        ("--against greedy --players 3", "needs 2 --against"),
        ("--resume nowhere", "There is no nowhere"),
        ("--resume x --rounds 3", "takes no --rounds"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(here, words, message):
    assert message in here.refuses("run", *words.split())
    assert list(here.path.iterdir()) == []


def test_tourney_toml_holds_the_settings_and_flags_win(here):
    text = 'game = "Trash Can"\nrounds = 3\nmove-time = 2\nseed = 7\n'
    text += "[rule]\nslots = 4\nwins = 1\n[param.greedy]\ncard = 2\n"
    here.write("tourney.toml", text.replace("\n", "\r\n").encode("utf-16"))
    here("run", "--rule", "wins=2", "--rounds", 1, "--out", "out")
    manifest = Run(here / "out").manifest
    settings = {
        key: manifest["settings"][key] for key in ("game", "rounds", "move_time", "options")
    }
    assert settings == {
        "game": "trash-can",
        "rounds": 1,
        "move_time": 2,
        "options": {"slots": 4, "wins": 2},
    }
    assert (manifest["seed"], manifest["entrants"][1]["params"]) == ("7", {"card": 2})
    here("run", "--game", "trash-pandas", "--rounds", 1)  # the file's rules are another game's


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("move_tme = 2", "Did you mean 'move-time'"),
        ('rounds = "many"', "rounds"),
        ("rounds = ", "not valid TOML"),
        ("players = 9", "2, 3 or 4"),
    ],
)
def test_a_wrong_tourney_toml_is_named(here, text, message):
    here.write("tourney.toml", text)
    refusal = here.refuses("run")
    assert "tourney.toml" in refusal
    assert message in refusal


def test_a_notebook_can_run_a_tournament_and_read_it(here, monkeypatch, capfd):
    monkeypatch.chdir(here.path)
    log = tourney.run("greedy", here.bot("ada.py"), rounds=4, seed=SEED, out=here / "api", jobs=2)
    assert capfd.readouterr() == ("", "")
    assert (log.path / "games.jsonl").read_bytes() == here.run("ada.py", "greedy", rounds=4).log
    assert [row.bot for row in tourney.standings(log).standings] == ["greedy", "ada"]
    record = tourney.open_log("api").find(3)
    decisions = list(tourney.decisions(record))
    assert [(d.view.seat, d.action) for d in decisions] == list(record.moves)
    assert all(d.action in d.view.legal and d.game.view(d.view.seat) == d.view for d in decisions)
    assert json.loads((log.path / "run.json").read_text())["digest"] == log.digest
    with pytest.raises(tourney.TourneyError, match="Did you mean 'rounds'"):
        tourney.run(round=3)


@pytest.mark.parametrize(
    ("value", "message"), [("1" + "0" * 30, "18 digits"), ("[" * 13 + "]" * 13, "cannot be stored")]
)
def test_a_param_that_cannot_be_stored_is_refused_before_a_folder_is_made(here, value, message):
    here.bot("ada.py")
    assert message in here.refuses("run", "ada.py", "--param", f"ada.x={value}")
    assert not (here / "logs").exists()


def test_a_large_bot_plays_from_disk_on_every_core_and_is_archived_whole(here):
    data = bytes(range(256)) * 8192
    here.write("big/weights.bin", data)
    here.bot("big/bot.py", top=f"assert len(open('weights.bin', 'rb').read()) == {len(data)}")
    run = here.run("big", "random", *SHORT, "--jobs", 2)
    assert run.faults("big") == [None] * 4
    assert (run / "entrants/big/weights.bin").read_bytes() == data
