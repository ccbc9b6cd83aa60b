"""The table of a ladder, from runs whose results are known by hand."""

import json

import pytest

import tourney


class Scripted(tourney.Bot):
    """It forfeits every game if it is weak. Two that are strong play alike, and so tie."""

    def __init__(self):
        assert "weak" not in type(self).__name__

    def act(self, view):
        return view.legal[0]


class Ladder:
    def __init__(self, folder):
        self.folder, self.runs = folder, 0

    def play(self, bot, opponent, rounds):
        self.runs += 1
        classes = [type(name, (Scripted,), {}) for name in (bot, opponent)]
        out = self.folder / f"{self.runs:06}-{bot}"
        options = {"game": "trash-can", "options": {"slots": 3, "wins": 1}, "isolation": "none"}
        return tourney.run(classes[0], against=classes[1], rounds=rounds, out=out, **options)

    def line_up(self, **since):
        manifest = json.loads((next(self.folder.glob("0*")) / "run.json").read_text())
        entrant = manifest["entrants"][0]
        versions = {
            name: {"entrant": entrant | {"name": name}, "since": n} for name, n in since.items()
        }
        lineup = {
            "format": 1,
            "settings": manifest["settings"] | {"against": []},
            "versions": versions,
        }
        (self.folder / "ladder.json").write_text(json.dumps(lineup))
        return {row.bot: row for row in tourney.standings(self.folder).standings}


@pytest.fixture(scope="module")
def ladder(tmp_path_factory):
    """strong1 has played the weak bot twenty times as often as strong2 has."""
    ladder = Ladder(tmp_path_factory.mktemp("ladder"))
    for match in (("strong1", "weak", 40), ("strong2", "weak", 2), ("strong2", "strong1", 10)):
        ladder.play(*match)
    return ladder


def test_playing_a_weak_opponent_more_often_is_no_help(ladder):
    rows = ladder.line_up(strong1=1, strong2=1, weak=1)
    # Each has all the points from one opponent and half from the other, so 3/4.
    assert [rows[name].score for name in ("strong1", "strong2", "weak")] == [0.75, 0.75, 0]
    assert [rows[name].games for name in ("strong1", "strong2", "weak")] == [100, 24, 84]
    assert not set(rows["strong1"].ahead_of + rows["strong2"].ahead_of) - {"weak"}


def test_only_games_between_the_newest_versions_count(ladder):
    rows = ladder.line_up(strong1=1, strong2=1, weak=2)
    assert {name: row.games for name, row in rows.items()} == {
        "strong1": 20,
        "strong2": 24,
        "weak": 4,
    }
    assert list(ladder.line_up(strong1=1, weak=1)) == ["strong1", "weak"]


def test_a_game_is_found_by_its_runs_number_and_its_own(ladder):
    ladder.line_up(strong1=1, strong2=1, weak=1)
    log = tourney.open_log(ladder.folder)
    assert [record.id for record in log][79:82] == [10080, 20001, 20002]
    assert log.find(30002).moves == tourney.open_log(ladder.folder / "000003-strong2").find(2).moves
    with pytest.raises(tourney.TourneyError, match="has no game 20005"):
        log.find(20005)


def test_verify_names_the_run_of_a_ladder_that_was_edited(ladder, here):
    ladder.line_up(strong1=1, strong2=1, weak=1)
    games = here.copy(ladder.folder, "ladder") / "000002-strong2/games.jsonl"
    games.write_bytes(b"".join(games.read_bytes().splitlines(keepends=True)[:-1]))
    assert "000002-strong2" in here("verify", "ladder", status=1).stdout
