"""Payoffs, teams, simultaneous moves and no chance, by the games of tests/plugins/classics."""

import json
import random
import re
import shutil
import tomllib
from collections import Counter

import msgspec
import pytest
from helpers import ROOT, SEED, Folder, bot_source

import tourney
from tourney.author.rules import rules_markdown
from tourney.games import game_named
from tourney.games.board import full_board, grid
from tourney.games.forfeits import Forfeits
from tourney.games.registry import REGISTERED
from tourney.games.scoring import Scoring
from tourney.replay.frames import Story
from tourney.replay.narration import Narrator
from tourney.replay.page import replay_page
from tourney.text import format_payoff

PLUGIN = ROOT / "tests" / "plugins" / "classics"
GAMES = ("kuhn", "dilemma", "four", "whist")
DEAL = "0" * 32


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    """In this process, and in those that it starts."""
    site = Folder(tmp_path_factory.mktemp("site"))
    shutil.copytree(PLUGIN / "classics", site / "classics")
    project = tomllib.loads((PLUGIN / "pyproject.toml").read_text())["project"]
    points = [f"{name} = {to}" for name, to in project["entry-points"]["tourney.games"].items()]
    site.write("classics-0.1.0.dist-info/METADATA", "Name: classics\nVersion: 0.1.0\n")
    site.write("classics-0.1.0.dist-info/entry_points.txt", "\n".join(["[tourney.games]", *points]))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site.path)
        patch.setenv("PYTHONPATH", str(site.path))
        REGISTERED.clear()
        yield
    REGISTERED.clear()


def bot(name, act):
    return type(name, (tourney.Bot,), {"act": lambda self, view: act(view, self.rng)})


def play(folder, game, *bots, **settings):
    return tourney.run(*bots, game=game, seed=SEED, jobs=1, out=folder / "run", **settings)


def rows(log):
    return {row.bot: row for row in tourney.standings(log).standings}


def variant(game, **members):
    kind = game_named(game)
    return type(kind)("Variant", (kind,), {"name": "variant", **members})


def declaring(value):
    return classmethod(lambda cls, players, options: value)


def crash(view, rng):
    raise KeyError


@pytest.mark.parametrize("game", GAMES)
def test_each_example_keeps_the_contract(game):
    tourney.check_game(game, 1)


@pytest.mark.parametrize(
    ("game", "members", "message"),
    [
        ("kuhn", {"payoff_bounds": declaring((-1, 1))}, "outside `payoff_bounds`, -1 to 1"),
        ("kuhn", {"payoff_bounds": declaring((2, -2))}, "the least and the most"),
        ("kuhn", {"payoff_bounds": (-2, 2)}, "must be a class method"),
        ("kuhn", {"merits": lambda self: [(float("nan"),)] * 2}, "outside `payoff_bounds`"),
        ("four", {"merits": lambda self: [(0.5,)] * 2}, "Only with `payoff_bounds`"),
        ("whist", {"seats_by_side": declaring([(0, 2), (1, 2)])}, "share out all 4 seats"),
        ("whist", {"seats_by_side": declaring([(0, 1, 2, 3)])}, "two sides or more"),
        ("whist", {"seats_by_side": declaring([(0, 1), (2, 3)])}, "Partners must have equal"),
    ],
)
def test_a_wrong_declaration_is_named(game, members, message):
    with pytest.raises(tourney.TourneyError, match=message):
        tourney.check_game(variant(game, **members))


# Payoffs


def test_a_share_is_the_payoff_between_its_bounds_or_else_the_sides_beaten():
    ending = tourney.Result(scores=(6, -2, 6, -2, 0, 0), ranks=(1, 3, 1, 3, 2, 2))
    by_rank = Scoring(((0, 2), (1, 3), (4, 5)))
    by_payoff = by_rank._replace(bounds=(-2, 8))
    assert [by_rank.share(ending, seat) for seat in range(6)] == [1, 0, 1, 0, 0.5, 0.5]
    assert [by_payoff.share(ending, seat) for seat in range(6)] == [0.8, 0, 0.8, 0, 0.2, 0.2]
    assert (by_rank.duel(ending, 4, 1), by_payoff.duel(ending, 4, 1)) == (1, 0.6)
    assert by_payoff.duel(ending, 0, 4) == pytest.approx(0.8)


def test_a9_payoffs_are_rounded_so_that_sums_of_fractions_tie():
    game = variant("kuhn", merits=lambda self: [(0.1 + 0.2,), (0.3,)])(2, DEAL, {}).start()
    assert game.result() == tourney.Result((0.3, 0.3), (1, 1))


def test_a7_and_a9_with_two_sides_left_the_others_keep_what_they_score():
    members = {"payoff_bounds": declaring((0, 13)), "seats_by_side": declaring([(0, 2), [1], [3]])}
    members["merits"] = lambda self: [(9,), (1,), (9,), (3,)]
    forfeits = Forfeits(variant("whist", **members)(4, DEAL, {}).start())
    forfeits.add(2)
    assert (set(forfeits.stand_ins), forfeits.is_game_over()) == ({0, 2}, False)
    assert forfeits.result() == tourney.Result((0, 1, 0, 3), (3, 2, 3, 1))


def test_poker_is_ordered_by_chips_and_not_by_hands_won(tmp_path):
    # By hand: against one that always bets and calls, `careful` wins 2 with a king and loses 1
    # with a jack, and a queen comes out even. That is 1/3 a hand, although it wins only half.
    # Against `timid`, the bettor takes 1 two times in three and otherwise loses 2, which is 0.
    bettor = bot("bettor", lambda view, rng: view.legal[1])
    careful = bot("careful", lambda view, rng: view.legal[view.card != "J"])
    timid = bot("timid", lambda view, rng: view.legal[view.card == "K"])
    log = play(tmp_path, "kuhn", bettor, careful, timid, rounds=500)
    table = rows(log)
    assert max(table, key=lambda name: table[name].mu) == "bettor"
    assert list(table)[-1] == "bettor"
    low, high = table["bettor"].payoff_interval
    assert low < table["bettor"].payoff < high < table["careful"].payoff
    chips = Counter()
    for record in log:
        chips.update(dict(zip(record.seats, record.scores, strict=True)))
    assert {name: row.payoff for name, row in table.items()} == pytest.approx(
        {name: won / 2000 for name, won in chips.items()}
    )
    assert "bettor" in table["careful"].ahead_of
    assert tourney.standings(log).remarks == ()


def test_on_a_page_a_loss_and_a_gain_point_opposite_ways(here):
    here.bot("folder.py", "return view.legal[0]")
    here.bot("bettor.py", "return view.legal[1]")
    here("feedback", here.run("folder.py", "bettor.py", "--game", "kuhn"), "--out", "pages")
    habit = (here / "pages/folder.html").read_text().partition("It gets -1.0 points a game")[2]
    bars = re.findall(r'class="fill" x="([\d.]+)%" width="([\d.]+)%"', habit)
    (left, loss), (zero, gain) = ((float(x), float(width)) for x, width in bars[:2])
    assert left == 0 < loss == zero == gain


def other_last(view):
    return view.past[-1][1 - view.seat] if view.past else "cooperate"


DEFECTOR = bot("defector", lambda view, rng: "defect")
ECHO = bot("echo", lambda view, rng: other_last(view))
MIRROR = bot("mirror", lambda view, rng: other_last(view))


def test_the_dilemma_is_won_by_points_and_its_repeated_rounds_count_once(tmp_path):
    table = tourney.standings(play(tmp_path, "dilemma", DEFECTOR, ECHO, MIRROR, rounds=30))
    # Against the defector an echo loses the first turn, 0 to 5, and then each gets 1 nine times.
    assert [(row.bot, row.rank, row.payoff) for row in table.standings] == [
        ("echo", 1, (30 + 9) / 2),
        ("mirror", 1, (30 + 9) / 2),
        ("defector", 3, 14),
    ]
    assert table.repeats
    assert {(row.interval, row.ahead_of, row.more_rounds) for row in table.standings} == {
        ((0, 1), (), None)
    }
    assert "count once" in " ".join(table.warnings())


def test_a_game_that_declares_no_payoffs_gets_a_remark_when_its_points_disagree(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(game_named("dilemma"), "payoff_bounds", declaring(None))
    log = play(tmp_path, "dilemma", DEFECTOR, ECHO, MIRROR, rounds=5, options={"turns": 9})
    table = tourney.standings(log)
    assert (table.standings[0].bot, table.standings[0].payoff) == ("defector", None)
    (remark,) = (remark for remark in table.remarks if remark.kind == "points-disagree")
    assert remark.bots == ("defector", "echo", "mirror")
    assert "payoff_bounds" in remark.text


def test_search_plays_for_the_payoff_and_not_to_finish_ahead(monkeypatch):
    # Either way it ends behind, so by ranks both actions are alike.
    kind = game_named("dilemma")
    monkeypatch.setattr(kind, "merits", lambda self: [(self.past.count(("defect",) * 2),), (5,)])
    view = tourney.new_game("dilemma", turns=1).view(0)
    assert {tourney.house_bot("search", seed).act(view) for seed in range(6)} == {"defect"}


# Simultaneous moves


def test_a11_no_view_or_sample_shows_a_pending_choice():
    seen = set()
    for pending in ("cooperate", "defect"):
        game = tourney.new_game("dilemma", deal=DEAL)
        game.apply(pending)
        sample = game.view(1).sample(random.Random(1))
        assert sample.actor == 1
        sample.apply("defect")
        assert (sample.actor, sample.view(0).past, sample.view(0).events) == (0, (), ())
        seen.add((game.view(0), game.view(1)))
    assert len(seen) == 1


def test_a11_a_replay_tells_the_choices_only_once_all_are_made(tmp_path):
    record = play(tmp_path, "dilemma", DEFECTOR, ECHO, rounds=1, options={"turns": 1}).find(1)
    told = [(frame.event().token, frame.choice.move) for frame in Story(record).frames]
    assert told == [("defect", 1), ("cooperate", 2)]
    cut_short = msgspec.structs.replace(record, moves=record.moves[:1])
    assert Story(cut_short).frames == []
    with pytest.raises(tourney.TourneyError, match="no step to show"):
        replay_page(Narrator(Story(cut_short)))


def test_a11_a_plain_replay_names_each_choice_once(here):
    play(here, "dilemma", DEFECTOR, ECHO, rounds=1, options={"turns": 1})
    told = here("replay", "run", 1).stdout
    assert "defector plays defect.  [Move 1: defector decided in " in told
    assert "echo plays cooperate.  [Move 2: echo decided in " in told


def test_a11_choices_that_are_not_revealed_stay_with_their_seats():
    sealed = variant(
        "dilemma", ask_next=lambda self: self.ask_together("bid", {0: ["a", "b"], 1: ["c"]})
    )
    game = sealed(2, DEAL, {"turns": 1})
    game.merits = lambda: [(0,), (0,)]
    game.start().apply("b")
    assert game.past == [("b", "c")]
    assert [[event.token for event in game.view(seat).events] for seat in (0, 1)] == [["b"], ["c"]]


# No chance

LEFT = bot("left", lambda view, rng: view.legal[0])
RIGHT = bot("right", lambda view, rng: view.legal[-1])
MIDDLE = bot("middle", lambda view, rng: view.legal[len(view.legal) // 2])


def test_a12_an_opening_follows_from_the_deal_and_leaves_a_decision():
    def start(deal, moves):
        return tourney.new_game("four", deal=f"{deal:032x}", opening=moves).view(0)

    assert start(1, 4) == start(1, 4)
    assert [event.kind for event in start(1, 4).events] == ["opening", *["drop"] * 4]
    assert len({start(deal, 4).columns for deal in range(20)}) > 15
    assert all(start(deal, 12).result is None for deal in range(20))


def test_rounds_repeat_only_without_openings(tmp_path):
    fixed = play(tmp_path / "1", "four", LEFT, RIGHT, MIDDLE, rounds=8, options={"opening": 0})
    varied = play(tmp_path / "2", "four", LEFT, RIGHT, MIDDLE, rounds=8)
    assert (tourney.standings(fixed).repeats, tourney.standings(varied).repeats) == (True, False)
    once = play(tmp_path / "3", "four", LEFT, RIGHT, MIDDLE, rounds=1, options={"opening": 0})
    assert [(row.mu, row.sigma, row.interval) for row in rows(fixed).values()] == [
        (row.mu, row.sigma, row.interval) for row in rows(once).values()
    ]


def test_one_bot_with_chance_does_not_make_the_other_tables_count_again(tmp_path):
    log = play(tmp_path, "four", LEFT, RIGHT, "random", rounds=40, options={"opening": 0})
    table = tourney.standings(log)
    assert [(remark.kind, remark.bots) for remark in table.remarks] == [
        ("tables-repeat", ("left", "right"))
    ]
    widths = {name: row.interval[1] - row.interval[0] for name, row in rows(log).items()}
    assert not table.repeats
    assert widths["random"] < 0.25 < 0.6 < min(widths["left"], widths["right"])


def test_equal_games_on_different_cards_are_no_repeats(tmp_path):
    log = play(tmp_path, "kuhn", LEFT, RIGHT, rounds=20)  # one always folds to the other
    assert (rows(log)["right"].payoff, rows(log)["right"].ahead_of) == (1, ("left",))
    # No round differs, so all its doubt is for a rare deal. Its score is 0.75 on a scale of 4:
    # 4 * 1.96 * sqrt(2 * (0.75 / 20) ** 2 * 20 / (20 - 1.96 ** 2)) = 0.4626
    assert rows(log)["right"].payoff_interval == pytest.approx((0.5374, 1.4626), abs=1e-4)


def test_a_crash_that_always_comes_is_a_repeat_too(tmp_path):
    log = play(tmp_path, "four", LEFT, bot("crasher", crash), rounds=20, options={"opening": 0})
    assert (tourney.standings(log).repeats, rows(log)["left"].ahead_of) == (True, ())


def test_compare_counts_repeated_rounds_once():
    result = tourney.compare(LEFT, MIDDLE, game="four", options={"opening": 0}, jobs=1)
    assert (result.repeats, result.verdict) == (True, "undecided")
    assert result.interval == pytest.approx((0, 1), abs=0.01)
    assert result.games <= 100


def test_a_grid_needs_rows_of_one_length():
    with pytest.raises(ValueError, match="rows of one length"):
        grid([["x", ""], ["o"]])


# Teams


def test_a10_wins_forfeits_and_rotations_go_by_side(tmp_path):
    quitter = bot("quitter", lambda view, rng: view.legal[0] if view.seat < 2 else crash(view, rng))
    log = play(tmp_path, "whist", LEFT, RIGHT, quitter, rounds=2)
    assert [record.seats for record in log][:2] == [
        ("left", "quitter") * 2,
        ("quitter", "left") * 2,
    ]
    assert (log.find(1).ranks, len(log.find(1).faults)) == ((1, 2, 1, 2), 1)
    table = rows(log)
    assert [table["quitter"].games, table["quitter"].faults, table["quitter"].wins] == [8, 8, 0]
    assert table["left"].wins + table["right"].wins == 12
    assert all(name not in row.head_to_head for name, row in table.items())


def test_a10_each_seat_of_a_side_has_a_process_of_its_own(here):
    here.write(
        "bots/pair.py",
        bot_source(
            "SEATS.add(view.seat)\nassert len(SEATS) == 1\nreturn view.legal[0]", "SEATS = set()"
        ),
    )
    here.write("bots/late.py", bot_source("return view.legal[0] if view.seat < 2 else None"))
    run = here.run("--game", "whist")
    assert (run.faults("pair"), run.faults("late")) == ([None] * 4, ["illegal"] * 4)
    assert "is sound" in here("verify", run, "--rerun", "--jobs", 1).stdout
    record = run.records[0] | {"seats": ["late", "pair", "pair", "late"]}
    with pytest.raises(tourney.TourneyError, match="are one side, but hold different bots"):
        tourney.events(msgspec.convert(record, tourney.Record))


def test_a_game_is_not_over_while_it_is_dealt(tmp_path):
    story = Story(play(tmp_path, "whist", "random", LEFT, rounds=1).find(1))
    dealing, ended = story.frames[0].game, story.game
    assert (dealing.view(0).phase, dealing.view(0).result) == ("deal", None)
    assert (ended.view(0).phase, ended.view(0).result) == ("over", ended.result())
    piles = (pile for row in full_board(dealing).rows for pile in row.piles)
    assert [pile.text for pile in piles if pile.label == "phase"] == ["deal"]


@pytest.mark.parametrize(
    ("payoff", "plain", "gain"),
    [
        (0.4286, "0.429", "+0.429"),
        (-2.05e-05, "0", "+0"),
        (0.0003, "0.0003", "+0.0003"),
        (999.6, "1,000", "+1,000"),
        (-12345.6, "-12,346", "-12,346"),
    ],
)
def test_a_payoff_is_written_without_an_exponent(payoff, plain, gain):
    assert (format_payoff(payoff), format_payoff(payoff, "+")) == (plain, gain)


def test_the_rules_offer_sample_only_where_it_works():
    assert "`sample(rng)`" in rules_markdown(game_named("kuhn"))
    assert "`sample(rng)`" not in rules_markdown(game_named("whist"))


def test_without_sample_search_is_refused_with_the_reason(tmp_path):
    with pytest.raises(tourney.TourneyError, match="sample"):
        play(tmp_path, "whist", "search", LEFT)
    with pytest.raises(tourney.TourneyError, match="whist has no `sample`"):
        tourney.new_game("whist", 4).view(0).sample(random.Random(1))
    assert "Legal actions" in tourney.new_game("whist", 4).view(0)._repr_html_()


@pytest.mark.slow
@pytest.mark.parametrize("game", [*GAMES, "openspiel:leduc_poker", "openspiel:euchre"])
def test_every_command_works(here, sandbox, game):
    if game.startswith("openspiel"):
        pytest.importorskip("pyspiel")
    here.write("tourney.toml", f'game = "{game}"\njobs = 1')
    here("rules", game)
    here("new", "ada")
    here.bot("in/bo.py", "return view.legal[0]")
    assert here.json("submit", "in/bo.py")["entries"][0]["status"] == "accepted"
    assert here.json("check", "ada", "--rounds", 2)["ok"]
    assert {"ada", "bo", "random"} <= {bot["bot"] for bot in here.json("bots")["bots"]}
    assert here.json("compare", "ada", "bo", "--max-rounds", 2)["games"] == 4
    here("compare", "ada", "bo", "--against", "random", "--max-rounds", 2)
    here.bot("bots/cy.py", "return view.legal[self.params['k']]", body="params = {'k': 0}")
    here("tune", "cy", "--param", "k=-1..0", "--against", "random", "--games", 200)
    here("play", "--out", "practice", input="1\n" * 60)
    here("run", "--dry-run")
    run = here.run("ada", "bo", "random", rounds=3)
    assert len(run.records) == 18
    assert not any(record["faults"] for record in run.records)
    here("verify", run, "--rerun")
    here("export", run, 1)
    here("verify", "game-1.json")
    here("replay", run, 1, "--seat", 1)
    here("replay", run, 1, "--html", "game.html")
    here("games", run)
    answers = here.json("debug", run, 1, "bo")["answers"]
    assert [answer["action"] for answer in answers if answer["action"]] == [
        action for seat, action in run.records[0]["moves"] if seat == 1
    ]
    here("standings", run, "--html", "table.html")
    has_payoffs = run.standings["payoff_bounds"] is not None
    assert ("payoff" in here("standings", run, "--csv").stdout) == has_payoffs
    assert json.loads(here("review", run, "bo", "--json").stdout)["habits"]
    here("feedback", run, "--out", "pages")
    assert (here / "pages/bo.html").exists()
