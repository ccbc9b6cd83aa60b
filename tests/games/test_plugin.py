"""A fifth game, from a package of its own: every command works, and its mistakes are named."""

import json
import pickle
import random
import re
import shutil
import subprocess
import sys
import types

import pytest
from helpers import ROOT, Folder

import tourney

PLUGIN = ROOT / "tests" / "plugins" / "scraps"
SOURCE = (PLUGIN / "scraps" / "rules.py").read_text()


class WithPlugin(Folder):
    """A working folder whose Python has the plugin installed in `site`."""

    def __init__(self, path, site):
        super().__init__(path)
        self.site = site

    def env(self, extra=None):
        return super().env({"PYTHONPATH": str(self.site)} | (extra or {}))


@pytest.fixture
def full(here, scraps_site, tmp_path):
    shutil.copytree(scraps_site, tmp_path / "site")
    return WithPlugin(here.path, tmp_path / "site")


@pytest.fixture
def bare(full):
    """With nothing but the rules and the view."""
    for path in (full.site / "scraps").iterdir():
        if path.is_file() and path.name not in ("__init__.py", "rules.py"):
            path.unlink()
    full.write("tourney.toml", 'game = "scraps"\n[param.search]\nworlds = 6')
    return full


def test_an_author_can_use_every_command_with_only_the_rules_and_the_view(bare, sandbox):
    assert "2-5" in bare("rules").stdout
    assert "{seat} plays a {card}." in bare("rules", "scraps").stdout
    assert "ScrapsView" in bare("rules", "scraps", "--schema").stdout
    bare("new", "ada")
    bare("new", "bo", "--template", "search")
    trials = bare.json("check", "ada", "--rounds", 2, "--isolation", "sandbox")["trials"]
    assert [(trial["game"], trial["players"]) for trial in trials] == [
        ("scraps", n) for n in (2, 3, 4, 5)
    ]
    assert bare.json("compare", "bo", "ada", "--max-rounds", 2, "--players", 5)["games"] == 10
    played = bare("play", "--players", 5, "--seed", 1, input="1\n" * 9).stdout
    assert "wins" in played
    assert {bot["bot"] for bot in bare.json("bots", "--game", "scraps")["bots"]} == {
        "ada",
        "bo",
        "random",
        "search",
    }
    assert "greedy plays only trash-pandas" in bare.refuses("run", "greedy", "ada")


def test_a_game_with_features_can_be_learnt(full):
    full("new", "ada", "--game", "scraps", "--template", "learning")
    script = [sys.executable, "bots/ada/train.py", "--games", "16"]
    subprocess.run(script, cwd=full.path, env=full.env(), check=True)
    assert full.json("check", "ada", "--rounds", 2)["output"] == ""  # it has found its weights


def test_a_game_without_features_says_that_it_cannot_be_learnt(bare):
    assert "has no features.py" in bare.refuses("new", "ada", "--template", "learning")


@pytest.mark.slow
def test_an_organiser_can_run_verify_and_publish_it_confined(bare, sandbox):
    bare.bot(
        "in/sly.py",
        f"try:\n    open({str(bare / 'mark')!r}, 'w')\nexcept OSError:\n    pass\n"
        "return view.sample(self.rng).legal()[0]",
    )
    assert bare.json("submit", "in/sly.py")["entries"][0]["status"] == "accepted"
    run = bare.run("--players", 3, "--isolation", "sandbox")
    assert {row["bot"] for row in run.standings["standings"]} == {"sly", "random", "search"}
    assert not any(record["faults"] for record in run.records)
    assert not (bare / "mark").exists()
    bare("verify", run, "--rerun")
    bare("export", run, 2)
    bare("verify", "game-2.json")
    assert "takes the trick" in bare("replay", "game-2.json").stdout
    assert "hand" in bare("replay", run, 2, "--step", 5, "--seat", 0).stdout
    assert len(bare.json("games", run)["games"]) == 6
    assert all(
        answer["action"] == answer["recorded"]
        for answer in bare.json("debug", run, 2, "sly")["answers"]
    )
    bare("standings", run, "--html", "table.html")
    bare("replay", run, 2, "--html", "game.html")
    bare("feedback", run, "--out", "feedback")
    assert bare.json("review", run, "sly")["habits"]


def test_its_own_policy_is_the_houses_greedy(full):
    run = full.run("--game", "scraps", "--isolation", "process", rounds=50)
    assert [row["bot"] for row in run.standings["standings"]] == ["greedy", "random"]


def test_its_own_board_shows_each_hand_to_those_who_may_see_it(full):
    run = full.run("--game", "scraps", "--rule", "cards=2", rounds=1)
    deals = [event for event in full.json("replay", run, 1)["events"] if event["kind"] == "deal"]
    hands = [deal["cards"] for deal in deals]

    def shown(*flags):
        lines = full("replay", run, 1, "--step", 2, *flags).stdout.splitlines()
        return [re.findall(r"[1-6]", line) for line in lines if line.strip().startswith("hand")]

    assert shown() == hands
    assert shown("--seat", 1)[1] == hands[1]
    assert shown("--seat", 1)[0] != hands[0]


def test_a_run_records_the_plugin_and_says_what_is_missing_without_it(full, here):
    run = full.run("--game", "scraps", rounds=1)
    plugin = run.manifest["plugin"]
    assert (plugin["name"], plugin["version"], len(plugin["hash"])) == ("scraps", "0.1.0", 64)
    full("export", run, 1)
    for log in (run, "game-1.json"):
        assert "Install the plugin scraps, version 0.1.0" in here.refuses("verify", log)
    shutil.copy(run / "games.jsonl", here / "alone.jsonl")
    assert "scraps, is not installed" in here.refuses("replay", "alone.jsonl")
    (full.site / "scraps/rules.py").write_text(SOURCE + "# edited\n")
    assert plugin["hash"][:12] in json.dumps(
        json.loads(full("verify", run, "--json", status=None).stdout)
    )


def test_a_broken_plugin_is_named_and_stops_no_other_game(full):
    (full.site / "scraps/rules.py").write_text("import no_such_library\n" + SOURCE)
    message = full.refuses("run", "--game", "scraps")
    assert "The plugin scraps does not load" in message
    assert "No module named 'no_such_library' (rules.py, line 1)" in message
    assert "does not load" in full("rules").stderr
    full.run("greedy", "random", "--isolation", "process", rounds=1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seat=self.actor, card=card", "seat=self.actor, card=int(card)", "`card` as a string"),
        ("self.take_trick()\n        self.ask_next()", "self.take_trick()", "must `ask` or `end`"),
    ],
)
def test_a_games_mistake_stops_the_run_and_is_not_blamed_on_a_bot(full, old, new, message):
    (full.site / "scraps/rules.py").write_text(SOURCE.replace(old, new))
    assert message in full.refuses("run", "a=random", "b=random", "--game", "scraps", "--jobs", 1)


def scraps(monkeypatch, old="", new=""):
    assert old in SOURCE
    module = types.ModuleType("edited_scraps")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(compile(SOURCE.replace(old, new), "rules.py", "exec"), vars(module))
    return module.Scraps


def test_the_example_keeps_the_contract_and_can_be_pickled(monkeypatch):
    kind = scraps(monkeypatch)
    tourney.check_game(kind, cards=3)
    game = kind.imagined(3, random.Random(1)).start()
    assert pickle.loads(pickle.dumps(game)).view(1) == game.view(1)


@pytest.mark.parametrize("repeats_view_type", [False, True])
def test_games_that_share_a_class_of_view_each_sample_their_own(monkeypatch, repeats_view_type):
    plain = scraps(monkeypatch)
    own = {"view_type": plain.view_type} if repeats_view_type else {}
    misere = type(plain)("Misere", (plain,), {"name": "misere", **own})
    for kind in (plain, misere):
        view = kind.imagined(2, random.Random(1)).start().view(0)
        assert type(view.sample(random.Random(2))) is kind


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('    title = "Scraps"\n', "", "must set title"),
        ("def merits", "def merit", "must define merits"),
        ("class Scraps(Rules)", "class Scraps", "subclass of tourney.Rules"),
        ("(2, 3, 4, 5)", "(1, 2)", "table sizes from 2 to 8"),
        ("    phase: str\n", "", "needs the field `phase: str`"),
        ("{seat} plays a {card}", "{seat} plays a {crad}", "Did you mean 'card'"),
        ("(DEAL, PLAY, TAKE)", "(DEAL, PLAY)", "event take, which is not in `event_types`"),
        ("winner, count=points", "winner", "a value for each placeholder"),
        ("take_trick()\n        self.ask_next()", "take_trick()", "must `ask` or `end`"),
        ("sorted(set(self.hands[seat]))", "self.hands[seat]", "offered twice"),
        ("self.ask(seat,", "self.ask(seat + 2,", "asks seat 2, but the table has 2 seats"),
        ('self.stream("deck").shuffled(PACK.copy())', "Random().sample(PACK, 36)", "from `stream`"),
        ("trick=tuple(self.trick)", "trick=self.trick", "must survive JSON"),
        ("list(view.points), list", "[0] * game.players, list", "`points` is (0, 0) in place of"),
        ("seat=self.actor, card=card", "seat=self.actor, card=int(card)", "`card` as a string"),
        ("list(zip(self.points, self.tricks, strict=True))", "self.points", "as in [(7,), (3,)]"),
        ('else "lead", actions)', 'else "lead", actions[0])', "needs a list of actions"),
        ("play ", "Play ", "lower case"),
        ("rng.shuffle(unseen)", "Random().shuffle(unseen)", "chance from its `rng`"),
        ('    tie_breaks = ("more tricks",)\n', "", "`tie_breaks` must have"),
        ("self.hands[self.actor].remove(card)", "self.hands[0].remove(card)", "(rules.py, line"),
        ("self.hands[self.actor].remove(card)", "self.taken = []", "did not end"),
    ],
)
def test_the_contract_suite_names_a_mistake(monkeypatch, old, new, message):
    with pytest.raises(tourney.TourneyError) as refusal:
        tourney.check_game(scraps(monkeypatch, old, new))
    assert message in str(refusal.value)


def test_a_game_that_lacks_a_method_cannot_be_made(monkeypatch):
    for kind in (tourney.Game, tourney.Rules, scraps(monkeypatch, "def step", "def steps")):
        with pytest.raises(TypeError):
            kind(*() if kind is tourney.Game else (2, "0" * 32, {}))
