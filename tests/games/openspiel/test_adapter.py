"""OpenSpiel's games: what crosses the pipe, and results that agree with OpenSpiel's own."""

import ast
import random
import subprocess
import sys
from importlib.metadata import version

import pytest
from helpers import ROOT, SEED, positions

import tourney
from tourney.cli import app
from tourney.games.registry import openspiel_games
from tourney.games.scoring import scoring_for, scoring_of

pyspiel = pytest.importorskip("pyspiel")


def new(name, players=2, deal=0, **options):
    return tourney.new_game(f"openspiel:{name}", players, f"{deal:032x}", **options)


def test_the_adapter_imports_only_the_public_contract():
    for path in (ROOT / "tourney/games/openspiel").glob("*.py"):
        imports = [n for n in ast.walk(ast.parse(path.read_text())) if type(n) is ast.ImportFrom]
        for node in imports:
            if node.module == "tourney":
                assert {alias.name for alias in node.names} <= set(tourney.__all__)
            elif node.module.startswith("tourney"):
                assert node.module.startswith(("tourney.games.board", "tourney.games.openspiel"))


@pytest.mark.parametrize("name", ["tic_tac_toe", "leduc_poker", "matrix_pd", "euchre"])
def test_it_keeps_the_contract(name):
    tourney.check_game(f"openspiel:{name}", 1)


@pytest.mark.parametrize(
    ("name", "players", "bounds", "sides", "opening"),
    [
        ("connect_four", 2, None, 2, 4),
        ("tic_tac_toe", 2, None, 2, 2),
        ("backgammon", 2, None, 2, 0),
        ("battleship", 2, (-5, 5), 2, 0),
        ("kuhn_poker", 3, (-2, 4), 3, 0),
        ("matrix_pd", 2, (0, 10), 2, 0),
        ("euchre", 4, (-4, 4), 2, 0),
        ("cribbage", 3, (-1149, 1149), 3, 0),
        ("cribbage", 4, (-1149, 1149), 2, 0),
        ("hearts", 4, (0, 36), 4, 0),
    ],
)
def test_payoffs_partnerships_and_openings_are_set(name, players, bounds, sides, opening):
    game = new(name, players)
    scoring = scoring_of(game)
    assert (scoring.bounds, len(scoring.sides), game.options["opening"]) == (bounds, sides, opening)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("2048", {}, "it is for one player"),
        ("negotiation", {}, "draws its own chance"),
        ("mfg_garnet", {}, "a whole population"),
        ("repeated_game", {}, "made from another game"),
        ("conect_four", {}, "Did you mean openspiel:connect_four"),
        ("go(komi=5)", {}, "--rule KEY=VALUE"),
        ("go", {"komi": "much"}, "takes a number from"),
        ("go", {"board_size": 50}, "supports board size up to 19"),
        ("connect_four", {"rows": 0}, "it crashes"),
        ("bargaining", {"instances_file": "notes.txt"}, "Unknown option"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_reason(name, options, message, capfd):
    with pytest.raises(tourney.TourneyError, match=message):
        new(name, **options)
    assert capfd.readouterr().err == ""


def test_without_the_library_the_extra_is_named():
    code = "import sys, tourney; sys.modules['pyspiel'] = None; tourney.new_game('openspiel:go')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "`openspiel` extra" in done.stderr


def test_a_default_follows_the_parameter_that_it_depends_on():
    assert len(new("hex", board_size=3, opening=0).legal()) == 9


def bishop_or_pawn():
    """A game of chess in which both can take on c3."""
    game = new("chess", opening=0)
    for action in ("d4", "c5", "bd2", "c4", "a3", "c3"):
        game.apply(action)
    return game


def test_o2_actions_have_openspiels_names_and_a_number_where_two_would_be_alike():
    assert new("kuhn_poker").legal() == ("pass", "bet")
    game = bishop_or_pawn()
    alike = [action for action in game.legal() if action.startswith("bxc3")]
    assert len(set(alike)) == 2
    assert all(" #" in action for action in alike)


@pytest.mark.parametrize("name", ["kuhn_poker", "phantom_ttt", "first_sealed_auction", "goofspiel"])
def test_o4_positions_with_the_same_text_give_a_seat_the_same_view(name):
    """So a view holds nothing that OpenSpiel's own text does not."""
    options = {"imp_info": True, "num_cards": 3} if name == "goofspiel" else {}
    views, states = {}, set()
    for game in positions(f"openspiel:{name}", 2, 60, **options):
        if game.actor is not None:
            view = game.view(game.actor)
            assert view.text == game.state.information_state_string(view.seat)
            assert views.setdefault((view.seat, view.text), view) == view
            states.add((view.seat, tuple(game.state.history())))
    assert len(states) > len(views)
    with pytest.raises(tourney.TourneyError, match="hides something"):
        view.sample(random.Random(1))


def test_o4_the_end_of_a_game_does_not_show_every_hand():
    *_, game = positions("openspiel:bridge", 4, 1, use_double_dummy_result=False)
    assert game.state.information_state_string(0) == str(game.state)
    assert game.view(0).text == ""


def test_search_takes_a_win():
    game = new("tic_tac_toe", opening=0)
    for action in ("x(0,0)", "o(1,0)", "x(0,1)", "o(1,1)"):
        game.apply(action)
    assert tourney.house_bot("search", worlds=30).act(game.view(0)) == "x(0,2)"


def test_a_confined_bot_samples_a_game_with_parameters_and_the_log_verifies(here, sandbox):
    here.bot("bots/ada.py", "return view.sample(self.rng).legal()[0]")
    run = here.run("ada", "random", "--game", "openspiel:Connect-Four", "--rule", "rows=5")
    assert run.faults("ada") == [None] * 4
    assert (run.records[0]["game"], run.records[0]["options"]["rows"]) == (
        "openspiel:connect_four",
        5,
    )
    assert run.manifest["plugin"]["version"] == version("open_spiel")
    assert "is sound" in here("verify", run, "--jobs", 1).stdout


# Each policy gives the odds of the legal actions, from the seat's text and how many there are.
POLICIES = {
    "bold": lambda text, count: [0] * (count - 1) + [1],
    "even": lambda text, count: [1 / count] * count,
    "picky": lambda text, count: [
        float(place == (count - 1 if text.startswith("2") or "Private: 5" in text else 0))
        for place in range(count)
    ],
}


def exact_payoffs(name):
    """Each policy's mean over its opponents and both seats, by OpenSpiel's walk of the tree."""

    def table_of(policy):
        table = pyspiel.UniformRandomPolicy(game).policy_table()
        return pyspiel.TabularPolicy(
            {
                text: list(zip(dict(odds), POLICIES[policy](text, len(odds)), strict=True))
                for text, odds in table.items()
            }
        )

    game, totals = pyspiel.load_game(name), dict.fromkeys(POLICIES, 0.0)
    tables = {policy: table_of(policy) for policy in POLICIES}
    for pair in ((one, other) for one in POLICIES for other in POLICIES if one != other):
        start, policies = game.new_initial_state(), [tables[policy] for policy in pair]
        values = pyspiel.expected_returns(start, policies, -1, True)
        for policy, value in zip(pair, values, strict=True):
            totals[policy] += value / 4
    return totals


def follower(name):
    def act(self, view):
        return self.rng.choices(view.legal, POLICIES[name](view.text, len(view.legal)))[0]

    return type(name, (tourney.Bot,), {"act": act})


@pytest.mark.parametrize(
    ("name", "rounds"),
    [
        ("kuhn_poker", 100),
        ("leduc_poker", 100),
        pytest.param("kuhn_poker", 2000, marks=pytest.mark.slow),
        pytest.param("leduc_poker", 2000, marks=pytest.mark.slow),
    ],
)
def test_the_exact_values_of_fixed_policies_lie_in_the_intervals(name, rounds, tmp_path):
    bots = map(follower, POLICIES)
    log = tourney.run(*bots, game=f"openspiel:{name}", rounds=rounds, seed=SEED, out=tmp_path / "r")
    exact = exact_payoffs(name)
    for row in tourney.standings(log).standings:
        low, high = row.payoff_interval
        assert low < exact[row.bot] < high
        assert high - low < 20 / rounds**0.5


@pytest.mark.slow
def test_every_game_that_fits_is_run_confined_verified_and_replayed(tmp_path, capsys, sandbox):
    def command(*words):
        assert not app([str(word) for word in words], standalone_mode=False), words
        return capsys.readouterr().out

    games = openspiel_games()
    assert len(games) >= 92
    for game in games:
        out, sides = tmp_path / game.spiel_name, scoring_for(game, game.seats[0], {}).sides
        bots = [f"bot{side}=random" for side, _ in enumerate(sides)]
        flags = "--rounds", 1, "--jobs", 1, "--seed", SEED, "--isolation", "sandbox", "--out", out
        command("run", *bots, "--game", game.name, *flags)
        assert not any(record.faults for record in tourney.open_log(out)), game.name
        assert "is sound" in command("verify", out, "--jobs", 1), game.name
        assert "The game is over." in command("replay", out, 1), game.name


@pytest.mark.slow
def test_at_every_table_size_no_text_is_the_true_state_and_scores_are_openspiels():
    for kind in openspiel_games():
        for players in [2] if kind.name == "openspiel:quoridor" else kind.seats:  # more are refused
            for game in positions(kind.name, players, 1):
                for seat in range(players) if game.hides else ():
                    assert game.view(seat).text != str(game.state), kind.name
            assert game.scores() == pytest.approx(game.state.returns(), abs=1e-8), kind.name
