"""What was written or trained for OpenSpiel plays here: numbers, spellings, agents and tensors."""

import random

import pytest
from helpers import SEED, Run

import tourney
from tourney import Bot, TourneyError

pyspiel = pytest.importorskip("pyspiel")

# It keeps a state of its own from what it is told, and compares that with the one it is given.
FOLLOWER = """
    import pyspiel

    class Follower(pyspiel.Bot):
        def __init__(self, game, player_id):
            pyspiel.Bot.__init__(self)
            self.state, self.seat = game.new_initial_state(), player_id

        def inform_action(self, state, player_id, action):
            assert player_id == self.state.current_player()
            self.state.apply_action(action)

        def step(self, state):
            assert state.history() == self.state.history()
            assert state.current_player() == self.seat
            self.state.apply_action(action := state.legal_actions()[0])
            return action
"""
SIMPLE = """
    from pyspiel import Bot

    class Simple(Bot):
        def __init__(self, player_id):
            super().__init__()
            self.seat = player_id

        def step(self, state):
            return state.legal_actions(self.seat)[0]
"""


def play(here, bot, game, out="out", **settings):
    settings |= {"rounds": 1, "seed": SEED, "jobs": 1, "out": here / out}
    return Run(tourney.run(f"ada={bot}", "random", game=f"openspiel:{game}", **settings).path)


class ByName(Bot):
    def act(self, view):
        return view.legal[self.rng.randrange(len(view.numbers))]


class ByNumber(Bot):
    omitted_fields = ("legal", "text")

    def act(self, view):
        assert (view.legal, view.text) == ((), "")
        return view.numbers[self.rng.randrange(len(view.numbers))]


class BySpelling(Bot):
    def act(self, view):
        number = view.numbers[self.rng.randrange(len(view.numbers))]
        return view.sample(random.Random(0)).state.action_to_string(view.seat, number)


@pytest.mark.parametrize("game", ["chess", "go", "matrix_rps"])
def test_a_number_or_a_spelling_is_logged_as_the_name(here, game):
    games = []
    for bot in ByName, ByNumber, BySpelling:
        options = {"board_size": 5} if game == "go" else {}
        settings = {"options": options, "rounds": 1, "seed": SEED, "out": here / bot.__name__}
        log = tourney.run(type("Ada", (bot,), {}), "random", game=f"openspiel:{game}", **settings)
        games.append([(record.moves, record.faults) for record in log])
    assert games[0] == games[1] == games[2]
    assert not any(faults for _, faults in games[0])


def test_a_chess_move_has_one_name_whether_or_not_the_others_were_named():
    rng, clashes = random.Random(0), 0
    while not clashes:  # such as the bishop's and the pawn's bxc3
        game = tourney.new_game("openspiel:chess", deal=f"{rng.getrandbits(128):032x}")
        while game.actor is not None:
            unnamed, names = game.copy(), game.legal()
            assert tuple(map(unnamed.find_action, game.legal_numbers())) == names
            clashes += any("#" in name[:-1] for name in names)
            game.apply(rng.choice(names))


def test_a_wrong_number_forfeits_and_the_right_ones_are_told(here):
    run = play(here, here.bot("ada.py", "return 99"), "connect_four")
    assert run.faults("ada") == ["illegal"] * 2
    assert "Their numbers were: 0, 1" in run.conduct("ada")[0]["reason"]


@pytest.mark.parametrize(
    ("source", "game"), [(FOLLOWER, "othello"), (FOLLOWER, "pig"), (SIMPLE, "oshi_zumo")]
)
def test_a_pyspiel_bot_plays_unchanged(here, source, game):
    run = play(here, here.write("agent.py", source), game)
    assert run.faults("ada") == [None] * 2, run.conduct("ada")


@pytest.mark.parametrize(
    ("game", "reason"), [("openspiel:kuhn_poker", "hides"), ("trash", "only OpenSpiel's")]
)
def test_a_pyspiel_bot_is_refused_where_it_cannot_have_the_state(here, game, reason):
    with pytest.raises(TourneyError, match=reason):
        tourney.run(here.write("agent.py", SIMPLE), "random", game=game, out=here / "out")


def test_the_list_of_bots_says_what_a_pyspiel_bot_plays(here):
    here.write("bots/agent.py", SIMPLE)
    assert "OpenSpiel's games that hide nothing" in here("bots", env={"COLUMNS": "200"}).stdout


@pytest.mark.parametrize("field", ["information_state_tensor", "observation_tensor"])
def test_a_confined_bot_gets_the_tensor_that_it_asks_for_and_no_other(here, field):
    act = "print(view.information_state_tensor + view.observation_tensor)\nreturn 1"
    run = play(here, here.bot("ada.py", act, body=f"extra_fields = ({field!r},)"), "leduc_poker")
    expected = ""
    for record in run.records:
        game = tourney.new_game(record["game"], deal=record["deal"])
        for seat, action in record["moves"]:
            if record["seats"][seat] == "ada":
                expected += f"{tuple(getattr(game.state, field)(seat))}\n"
            game.apply(action)
    assert run.printed("ada") == expected != ""


@pytest.mark.parametrize(
    ("game", "field", "reason"),
    [
        ("tic_tac_toe", "information_state_tensor", "has no information_state_tensor"),
        ("kriegspiel", "observation_tensor", "is withheld"),
        ("phantom_ttt", "cells", "has no cells"),
    ],
)
def test_a_field_that_a_game_cannot_give_is_a_fault_with_the_reason(here, game, field, reason):
    run = play(here, here.bot("ada.py", body=f"extra_fields = ({field!r},)"), game)
    assert reason in run.conduct("ada")[0]["reason"]


def test_a_misspelt_field_is_refused_with_those_that_there_are(here):
    with pytest.raises(TourneyError, match=r"extra_fields is wrong\. It can have cells"):
        play(here, here.bot("ada.py", body="extra_fields = 'tensor'"), "kuhn_poker")
