"""The table of a ladder, from runs whose results are known by hand, and who plays next."""

import json
import random
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import wait
from contextlib import contextmanager
from hashlib import sha256
from itertools import combinations, permutations
from types import SimpleNamespace

import pytest
from helpers import bot_source, until
from live import QUICK
from msgspec.structs import replace

import tourney
from tourney.arena.loading import open_host
from tourney.arena.pool import Pool
from tourney.games import game_named
from tourney.log.ladder import read_lineup
from tourney.log.record import Record
from tourney.server.ladder import history
from tourney.server.ladder.matches import Match, Matchmaker
from tourney.server.ladder.playing import LiveLadder
from tourney.server.ladder.results import Results
from tourney.settings import ALL_KEYS, Contest, configure
from tourney.settings.workspace import LADDER

LANES = ("first", "quick", "slow")


class Scripted(tourney.Bot):
    """It forfeits every game if it is weak. Two that are strong play alike, and so tie."""

    failing = False

    def __init__(self):
        assert "weak" not in type(self).__name__
        assert not self.failing

    def act(self, view):
        return view.legal[0]


class Ladder:
    def __init__(self, folder, **game):
        self.folder, self.runs = folder, 0
        self.game = game or {"game": "trash-can", "options": {"slots": 3, "wins": 1}}

    def play(self, bot, opponent, rounds, failing=None):
        self.runs += 1
        classes = [
            type(name, (Scripted,), {"failing": name == failing}) for name in (bot, opponent)
        ]
        out = self.folder / f"{self.runs:06}-{bot}"
        settings = {"rounds": rounds, "out": out, "seed": self.runs, "isolation": "none"}
        return tourney.run(classes[0], against=classes[1], **settings, **self.game)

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
    assert rows["strong1"].mu == pytest.approx(rows["strong2"].mu, abs=0.1)
    assert not set(rows["strong1"].ahead_of + rows["strong2"].ahead_of) - {"weak"}


@pytest.mark.parametrize(("failing", "ahead_of"), [("bbbb", ("b",)), ("abbb", ())])
def test_runs_that_disagree_count_as_few_results(tmp_path, failing, ahead_of):
    ladder = Ladder(tmp_path)
    for bot in failing:
        ladder.play("a", "b", 12, failing=bot)
    assert ladder.line_up(a=1, b=1)["a"].ahead_of == ahead_of


def test_where_all_have_met_equally_often_the_table_is_that_of_the_games(tmp_path):
    ladder = Ladder(tmp_path)
    runs = [ladder.play(*pair, 20) for pair in combinations(("strong1", "strong2", "weak"), 2)]
    rows = ladder.line_up(strong1=1, strong2=1, weak=1)
    joined = tmp_path / "joined.jsonl"
    joined.write_bytes(b"".join((run.path / "games.jsonl").read_bytes() for run in runs))
    for plain in tourney.standings(joined).standings:
        row = rows[plain.bot]
        assert (row.mu, row.sigma, row.score) == pytest.approx((plain.mu, plain.sigma, plain.score))
        assert row.interval == pytest.approx(plain.interval, abs=0.03)
        assert set(row.ahead_of) == set(plain.ahead_of) == {"weak"} - {row.bot}


def test_payoffs_are_weighted_by_table_too(tmp_path):
    pytest.importorskip("pyspiel")
    ladder = Ladder(tmp_path, game="openspiel:kuhn_poker")
    ladder.play("strong1", "weak", 12)
    ladder.play("strong1", "strong2", 2)
    row = ladder.line_up(strong1=1, strong2=1, weak=1)["strong1"]
    payoffs = {name: met.payoff for name, met in row.head_to_head.items()}
    # Two bots that play alike come out even, and that short table counts as much as the long one.
    assert payoffs["weak"] != payoffs["strong2"] == 0
    assert row.payoff == pytest.approx(payoffs["weak"] / 2, abs=1e-5)


def test_only_games_between_the_newest_versions_count(ladder):
    rows = ladder.line_up(strong1=1, strong2=1, weak=2)
    assert {name: row.games for name, row in rows.items()} == {
        "strong1": 20,
        "strong2": 24,
        "weak": 4,
    }
    assert list(ladder.line_up(strong1=1, weak=1)) == ["strong1", "weak"]


def test_a_run_that_is_still_being_played_is_neither_counted_nor_shown(ladder, here):
    ladder.line_up(strong1=1, strong2=1, weak=1)
    folder = here.copy(ladder.folder, "ladder").path
    manifest = folder / "000002-strong2/run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"digest": None}))
    assert tourney.standings(folder).games == 100
    with pytest.raises(tourney.TourneyError, match="has no game"):
        tourney.open_log(folder).find(20001)


def test_a_damaged_run_is_an_error_and_is_not_passed_over(ladder, here):
    ladder.line_up(strong1=1, strong2=1, weak=1)
    folder = here.copy(ladder.folder, "ladder").path
    (folder / "000002-strong2/run.json").write_text("{")
    with pytest.raises(tourney.TourneyError, match="000002-strong2"):
        tourney.standings(folder)


def test_a_game_is_found_by_its_runs_number_and_its_own(ladder):
    ladder.line_up(strong1=1, strong2=1, weak=1)
    log = tourney.open_log(ladder.folder)
    assert [record.id for record in log][79:82] == [10080, 20001, 20002]
    assert log.find(30002).moves == tourney.open_log(ladder.folder / "000003-strong2").find(2).moves
    assert (len(log), log.find(30001).id, log.evidence(log.find(30001)).id) == (104, 30001, 30001)
    for id in (20000, 20005):
        with pytest.raises(tourney.TourneyError, match=f"has no game {id}"):
            log.find(id)


def test_verify_names_the_run_of_a_ladder_that_was_edited(ladder, here):
    ladder.line_up(strong1=1, strong2=1, weak=1)
    games = here.copy(ladder.folder, "ladder") / "000002-strong2/games.jsonl"
    games.write_bytes(b"".join(games.read_bytes().splitlines(keepends=True)[:-1]))
    assert "000002-strong2" in here("verify", "ladder", status=1).stdout


@pytest.fixture
def served(ladder, here, monkeypatch):
    """The results that a server has once it has read a copy of the ladder."""
    ladder.line_up(strong1=1, strong2=1, weak=1)
    here.copy(ladder.folder, LADDER)
    monkeypatch.chdir(here.path)
    results = Results(read_lineup(LADDER).settings)
    results.load()
    return results


def test_a_server_drops_a_replaced_versions_games_and_keeps_how_it_did(served):
    lineup = served.lineup
    assert served.rounds_by_opponent("strong2") == {"weak": 2, "strong1": 10}
    assert served.update_table()[0].games == 104
    entrants = {name: version.entrant for name, version in lineup.versions.items()}
    for hash in ("second", "third"):  # both come before the table is worked out again
        served.set_versions(entrants | {"weak": replace(entrants["weak"], hash=hash)})
    assert served.rounds_by_opponent("strong2") == {"strong1": 10}
    table, _ = served.update_table()
    assert (table, table.games) == (tourney.standings(LADDER), 20)
    outcome = served.history["weak"][entrants["weak"].hash].outcome
    assert (outcome.place, outcome.games, served.history["weak"]["third"].outcome) == (3, 84, None)
    assert outcome.interval[0] <= outcome.score < outcome.interval[1]
    assert Results(replace(lineup.settings, rounds=7)).lineup.versions == served.lineup.versions
    assert Results(replace(lineup.settings, move_time=7)).lineup.versions == {}


def test_a_new_version_of_the_rules_starts_the_table_afresh(served, monkeypatch):
    entrants = {name: version.entrant for name, version in served.lineup.versions.items()}
    monkeypatch.setattr(game_named("trash-can"), "rules_version", 2)
    served.load()
    served.set_versions(entrants)
    assert served.update_table()[0].games == tourney.standings(LADDER).games == 0
    assert served.find_place("weak").number == 4


def test_the_results_that_release_1_2_kept_of_replaced_versions_are_read(served):
    old = {"place": 2, "places": 5, "score": 0.5, "games": 9, "faults": 0}
    (LADDER / "versions").mkdir()
    (LADDER / "versions/weak.json").write_text(json.dumps({"first": old}))
    outcome = Results(served.lineup.settings).history["weak"]["first"].outcome
    assert outcome == history.Outcome(**old)


@pytest.mark.parametrize(
    ("scores", "ranks", "told"),
    [
        ((5, 3), (1, 2), "Won"),
        ((4, 4), (2, 1), "Lost on a tie-break"),
        ((4, 4), (1, 2), "Won on a tie-break"),
        ((4, 4), (1, 1), "Tied"),
    ],
)
def test_a_game_says_how_it_was_decided(scores, ranks, told):
    record = Record(1, 1, 1, "trash-pandas", 1, {}, "", ("a", "b"), (), scores, ranks, ())
    pytest.importorskip("starlette")
    from tourney.server.games import describe_result

    assert describe_result(record, "a") == told


def judge(steps):
    return history.VersionHistory(steps=steps).verdict


def simulated_verdicts(gain, trials=400):
    """Steps of 40 games a version, against opponents that suit the new one more or less."""
    rng = random.Random(1)

    def step():
        chance = 0.5 + gain + rng.uniform(-0.05, 0.05)
        won = sum((rng.random() < chance) - (rng.random() < 0.5) for _ in range(40))
        return history.Step(won / 40, 20)

    comparisons = ([step() for _ in range(history.COMPARISON_STEPS)] for _ in range(trials))
    return Counter(judge(steps).word for steps in comparisons)


def test_equal_versions_are_seldom_told_apart_and_a_clear_gain_is_found():
    assert simulated_verdicts(0)["too close to call"] >= 0.94 * 400
    assert simulated_verdicts(0.15)["better"] >= 0.95 * 400


def test_there_is_no_verdict_before_the_last_step_or_from_games_that_only_repeat():
    steps = [history.Step(1, 20)] * history.COMPARISON_STEPS
    assert judge(steps).word == "better"
    assert judge(steps[1:]) is None
    repeating = [history.Step(1, 0)] * history.COMPARISON_STEPS
    assert judge(repeating).word == "too close to call"


@contextmanager
def playing():
    """Play the ladder of the working folder, and yield it with what it has shown."""
    config = configure({}, from_file=ALL_KEYS)
    seen = SimpleNamespace(games={})

    def show(_, tally):
        seen.games = dict(tally.games)

    with open_host(config) as host:
        live = LiveLadder(host, config, show)
        thread = threading.Thread(target=live.keep_going)
        thread.start()
        try:
            yield live, seen
        finally:
            live.stop()
            thread.join()


def test_new_versions_are_compared_and_a_restart_copies_no_bot_again(
    here, monkeypatch, capsys, sandbox
):
    monkeypatch.chdir(here.path)
    here.write("tourney.toml", QUICK)
    here.bot("bots/rival.py")

    def upload(source):
        here.write("draft", source).replace(here / "bots/ada.py")
        return sha256(source.encode()).hexdigest()

    def compared(hash):
        return history.read_history()["ada"].get(hash) or history.VersionHistory()

    broken = upload(bot_source(body="def __init__(self): 1 / 0"))
    with playing() as (_, seen):
        until(lambda: seen.games == {"ada": 12, "rival": 12}, 180)
        fixed = upload(bot_source())
        until(lambda: compared(fixed).steps, 180)
    with playing() as (live, seen):  # in the middle of the comparison
        gain = until(lambda: compared(fixed).verdict, 180)
        same = upload(bot_source(top="# Only a comment."))
        no_gain = until(lambda: compared(same).verdict, 180)
    assert [compared(hash).previous for hash in (broken, fixed, same)] == ["", broken, fixed]
    assert (gain.word, gain.gain - gain.margin > 0.2) == ("better", True)
    assert (no_gain.word, no_gain.gain, compared(fixed).verdict) == ("too close to call", 0, gain)
    assert [compared(hash).outcome.games for hash in (broken, fixed, same)] == [12, 12, 12]
    runs = live.results.version_runs("rival", read_lineup(LADDER).versions["rival"].entrant.hash)
    deals = Counter(game.deal for run in runs for game in tourney.open_log(LADDER / run.name))
    assert list(deals.values()) == [2] * 18
    copies = list(LADDER.glob("0*/entrants/rival/rival.py"))
    assert (len(copies), len({copy.stat().st_ino for copy in copies})) == (3, 1)
    assert "Warning" not in capsys.readouterr().err


class Field:
    """Stands for a server's results, with no games behind them. `paces` are seconds for a game."""

    def __init__(self, paces, sides=2, rounds=20, against=()):
        contest = Contest(game="trash-can", players=sides)
        settings = SimpleNamespace(contest=contest, rounds=rounds, against=against)
        versions = {bot: SimpleNamespace(since=1) for bot in paces}
        self.lineup = SimpleNamespace(settings=settings, versions=versions)
        self.paces, self.met, self.previous = paces, defaultdict(Counter), {}

    def newest(self, bot):
        return history.VersionHistory(pace=self.paces[bot], previous="old" * (bot in self.previous))

    def version(self, bot, hash):
        return history.VersionHistory(pace=self.previous[bot])

    def version_runs(self, bot, hash):
        return [hash] if hash else []

    def has_games(self, bot):
        return bool(self.met[bot])

    def rounds_by_opponent(self, bot):
        return self.met[bot]

    def next(self, lane, playing=()):
        return Matchmaker(self, self.paces, playing).choose(lane == "slow", lane == "first")

    def meet(self, bots, rounds):
        for one, other in permutations(bots, 2):
            self.met[one][other] += rounds

    def play(self, match):
        for other in match.opponents:
            self.meet((match.bot, other), match.rounds)

    def play_until_it_rests(self):
        for _ in range(1000):
            match = next(filter(None, map(self.next, LANES)), None)
            if match is None:
                return
            assert len(match.opponents) >= self.lineup.settings.contest.sides - 1
            assert match.is_slow or not any(
                self.paces[bot] for bot in (match.bot, *match.opponents)
            )
            self.play(match)
        pytest.fail("It never rests.")


@pytest.mark.parametrize("sides", [2, 3, 4])
@pytest.mark.parametrize(("quick", "slow"), [(4, 0), (9, 1), (1, 3), (2, 2), (0, 4), (20, 0)])
@pytest.mark.parametrize("quick_pace", [0, None])
def test_every_two_bots_meet_on_all_their_rounds_and_then_it_rests(sides, quick, slow, quick_pace):
    random.seed(1)
    paces = {f"quick{n}": quick_pace for n in range(quick)} | {f"slow{n}": 1 for n in range(slow)}
    field = Field(paces, sides)
    field.play_until_it_rests()
    rounds = {field.met[one][other] for one, other in combinations(paces, 2)}
    assert rounds == {20} if sides == 2 else min(rounds) >= 20


def test_in_a_gauntlet_each_entry_meets_only_the_benchmarks():
    field = Field({"ada": 0, "bo": None, "cy": 1, "champ": None}, against=("champ",))
    field.play_until_it_rests()
    assert [field.met[bot] for bot in ("ada", "bo", "cy")] == [{"champ": 20}] * 3


def test_a_new_version_first_meets_the_bots_that_are_known_to_be_quick():
    field = Field({"ada": 0, "bo": 0, "snail": 60, "new": None, "unknown": None})
    field.meet(("ada", "bo", "snail", "unknown"), 20)
    first = field.next("first", [field.next("slow")])
    assert (first.bot, sorted(first.opponents), first.rounds) == ("new", ["ada", "bo"], 6)


def test_a_team_that_keeps_uploading_does_not_take_all_the_idle_time():
    random.seed(1)
    field = Field({"ada": 0, "bo": 0, "restless": 0}, rounds=100)
    field.meet(("ada", "bo"), 6)
    for _ in range(20):
        field.met["restless"].clear()
        del field.met["ada"]["restless"], field.met["bo"]["restless"]
        field.play(field.next("first"))
        field.play(field.next("quick"))
    assert field.met["ada"]["bo"] > 80


def test_a_slow_version_is_compared_in_the_slow_lane_and_in_short_steps():
    field = Field({"ada": 0, "bo": 0, "snail": 60})
    field.meet(field.paces, 20)
    field.previous["ada"] = 0
    assert list(map(field.next, LANES)) == [None, Match("ada", ["bo"], 20, False, "old"), None]
    field.previous["ada"] = 60
    assert list(map(field.next, LANES)) == [None, None, Match("ada", ["bo"], 1, True, "old")]


def test_comparing_and_deepening_share_the_idle_time():
    random.seed(1)
    field = Field({f"bot{number}": 0 for number in range(30)})
    field.meet(field.paces, 6)
    field.previous["bot1"] = 0
    assert 35 < sum(bool(field.next("quick").previous) for _ in range(100)) < 65


def test_new_versions_get_their_first_games_in_the_order_in_which_they_came():
    field = Field({"ada": 0, "bo": 0, "early": None, "late": None})
    field.meet(("ada", "bo"), 6)
    field.lineup.versions["late"].since = 2
    assert {field.next(lane).bot for lane in ("first", "quick") * 20} == {"early"}


def test_the_order_of_play_does_not_follow_the_real_names():
    random.seed(1)
    field = Field(dict.fromkeys("abcd", 0))
    assert {field.next("first").bot for _ in range(40)} == set("abcd")


def test_closing_a_lanes_pool_ends_the_wait_for_calls_that_were_still_queued():
    with Pool(None, 1, lasting=True) as pool:
        calls = [pool.submit(time.sleep, (600,)) for _ in range(3)]
    assert not wait(calls, timeout=0).not_done
