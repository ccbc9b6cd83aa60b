"""Playing from a notebook, and the other ways in which an author keeps and re-asks games."""

import random
import re
import sys

import pytest
from helpers import ROOT, SEED, Run

import tourney

SHORT = {"game": "trashed", "options": {"wins": 1}, "seed": SEED}


class Chancy(tourney.Bot):
    params = {"fails": False}

    def act(self, view):
        assert not self.params["fails"], "as asked"
        return random.choice([self.rng.choice(view.legal), view.legal[0]])


def test_a_class_plays_as_its_file_would_and_is_recorded_as_unconfined(here, monkeypatch, sandbox):
    monkeypatch.chdir(here.path)
    spy = here.bot("spy.py", top=f"try: open({str(here / 'mark')!r}, 'w')\nexcept OSError: pass")
    log = tourney.run(Chancy, spy, rounds=3, out="a", jobs=2, **SHORT)
    assert (log.manifest.confinement, log.manifest.entrants[0].origin) == (
        "none",
        "in-process class",
    )
    assert not (here / "mark").exists()
    act = "return random.choice([self.rng.choice(view.legal), view.legal[0]])"
    filed = here.bot("Chancy.py", act, "import random")
    assert list(log) == list(tourney.run(filed, spy, rounds=3, out="b", jobs=1, **SHORT))
    here("verify", "a")
    assert "played inside a script or a notebook" in here.refuses("verify", "a", "--rerun")


def test_a_log_has_a_length_and_a_row_for_each_seat(here):
    params = {"Chancy": {"fails": True}}
    log = tourney.run("greedy", against=[Chancy], rounds=2, out=here / "a", params=params)
    rows = log.rows()
    assert (len(log), len(rows)) == (4, 8)
    assert {(row["bot"], row["won"], row["fault"]) for row in rows} == {
        ("greedy", True, None),
        ("Chancy", False, "crash"),
    }
    assert "as asked" in Run(log.path).conduct("Chancy")[0]["reason"]


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        (Chancy(), "not an instance"),
        (7, "not 7"),
        (tourney.Bot, "no method act"),
        (Chancy, "Two bots"),
    ],
)
def test_what_is_no_bot_is_named(bot, message):
    with pytest.raises(tourney.TourneyError, match=message):
        tourney.run(Chancy, bot)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rounds": "2"}, "rounds is wrong. Expected `int`, got `str`"),
        ({"house": "yes"}, "house is wrong. Expected `bool`"),
        ({"params": {"worlds": 3}}, "params is wrong. Expected `object`, got `int`"),
    ],
)
def test_a_setting_of_the_wrong_type_is_named(settings, message):
    with pytest.raises(tourney.TourneyError, match=message):
        tourney.run(**settings)


def test_an_argument_of_the_wrong_kind_is_named(contest):
    log = tourney.open_log(contest)
    with pytest.raises(TypeError, match="id is a whole number, not '1'"):
        log.find("1")
    with pytest.raises(TypeError, match="Give one game's record"):
        tourney.events(log)
    with pytest.raises(TypeError, match="such as self"):
        tourney.new_game("trash").view(0).sample(1)


@pytest.mark.parametrize("name", ["trash-pandas", "trashed"])
def test_only_a_seat_at_the_table_has_a_view(name):
    game = tourney.new_game(name)
    with pytest.raises(TypeError, match="Once a game is over, its actor is None"):
        game.view(None)
    for seat in (-1, 2):
        with pytest.raises(IndexError, match=f"The seats are 0 to 1, not {seat}"):
            game.view(seat)


def test_a_class_can_judge_a_review_and_a_run_knows_its_seal_unread(tmp_path, monkeypatch):
    class First(tourney.Bot):
        def act(self, view):
            return view.legal[0]

    monkeypatch.chdir(tmp_path)
    played = tourney.run(First, "random", rounds=1, isolation="none")
    assert tourney.open_log(played.path).seal == tourney.standings(played).seal is not None
    found = tourney.review(played, "first", judge=First, effort=0.01)
    assert (found.judge, found.disagreements) == ("First", 0)


def test_a_class_that_crashes_is_blamed_on_its_own_cell_and_line(here, monkeypatch, caplog):
    ipython = pytest.importorskip("IPython.core.interactiveshell")
    monkeypatch.setenv("IPYTHONDIR", str(here / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell = ipython.InteractiveShell.instance()
    try:
        shell.run_cell("import random, tourney", store_history=True)
        cell = "class Oops(tourney.Bot):\n  def act(self, view):\n    return random.choice([])"
        shell.run_cell(cell, store_history=True)
        oops = shell.user_ns["Oops"]
        tourney.run(oops, "random", rounds=1, out=here / "a", isolation="none")
        result = tourney.compare(oops, "random", max_rounds=1, isolation="none")
    finally:
        shell.clear_instance()
    assert "(Cell In[2], line 3)" in result.first_faults["Oops"]
    assert "Oops forfeited 2 games" in caplog.text
    assert 'File "Cell In[2]", line 3, in act\n    return random.choice([])' in caplog.text
    assert "guest.py" not in caplog.text


def test_events_give_a_flat_row_for_each_step(contest):
    events = tourney.events(tourney.open_log(contest).find(1))
    rows = events.rows()
    assert [(row["step"], row["kind"]) for row in rows] == [*enumerate((e.kind for e in events), 1)]
    assert rows[0]["cards"] == " ".join(events[0].cards)
    assert len({tuple(row) for row in rows}) == 1
    frame = pytest.importorskip("pandas").DataFrame(events)
    assert list(frame["kind"]) == [row["kind"] for row in rows]


def test_a_file_that_crashes_is_never_silent(here, caplog):
    oops = here.bot("oops.py", "return view.legal[99]", body="params = {'k': 1}")
    quick = {"jobs": 1, **SHORT}
    for call in (
        lambda: tourney.run(oops, "random", rounds=1, out=here / "a", **quick),
        lambda: tourney.compare(oops, "random", max_rounds=1, **quick),
        lambda: tourney.tune(oops, {"k": [1, 2]}, games=44, **quick),
    ):
        caplog.clear()
        call()
        assert "oops forfeited" in caplog.text
        assert "IndexError: tuple index out of range (oops.py, line" in caplog.text


def test_every_public_name_loads_and_is_in_the_manual():
    manual = (ROOT / "docs/python-api.md").read_text("utf-8")
    for name in tourney.__all__:
        assert getattr(tourney, name) is not None
        assert re.search(rf"`{name}[`(]", manual), name
