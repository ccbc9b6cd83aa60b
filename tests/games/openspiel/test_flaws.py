"""Change what is hidden from a seat, and nothing that the seat gets may change."""

import asyncio
import io
import json
import random
import re
from contextlib import redirect_stdout

import pytest
from helpers import SEED

import tourney
from tourney.cli import app
from tourney.games import game_named
from tourney.games.openspiel.flaws import tensor_leak
from tourney.games.registry import openspiel_games
from tourney.replay.frames import Story
from tourney.replay.narration import Narrator
from tourney.replay.page import replay_page
from tourney.replay.transcript import events_document, show_transcript
from tourney.replay.viewer.watching import ReplayApp

pyspiel = pytest.importorskip("pyspiel")

from leak_search import SECRETS, Table, played, scripted, search  # noqa: E402

REFUSED = {
    "dark_chess": "was a pawn's",
    "dark_hex": "counts the opponent's hidden tries",
    "go_fish": "names the cards",
    "rbc": "hidden move failed",
}
# The options with which a game hides most, or is quick enough.
USUAL = {
    "bridge": {"use_double_dummy_result": False},
    "goofspiel": {"imp_info": True, "num_cards": 5},
    "laser_tag": {"fully_obs": False},
}
# With `reveal-numturns`, the rules announce the tries.
VARIANTS = {
    "bargaining": [{"prob_end": 0.2}],
    "battleship": [{"board_width": 4, "ship_sizes": "[2;3]", "ship_values": "[1;1]"}],
    "dark_hex": [{"gameversion": "adh"}, {"obstype": "reveal-numturns"}, {"board_size": 4}],
    "dark_hex_ir": [{"gameversion": "adh"}, {"obstype": "reveal-numturns"}],
    "kriegspiel": [{"board_size": 4}],
    "liars_dice": [{"numdice": 2}, {"bidding_rule": "reset-quantity"}],
    "phantom_go": [{"board_size": 4}],
    "phantom_ttt": [{"gameversion": "abrupt"}, {"obstype": "reveal-numturns"}],
    "phantom_ttt_ir": [{"gameversion": "abrupt"}, {"obstype": "reveal-numturns"}],
    "universal_poker": [{"bettingAbstraction": "fullgame"}],
}


def usual_table(name):
    return Table(name, game_named(f"openspiel:{name}").seats[0], USUAL.get(name, {}))


def other_tables(name):
    """Yield the usual table with each switch flipped, each listed variant, and each other size."""
    table = usual_table(name)
    options = table.rules().settle_options(table.options)
    switches = [
        {key: not value}
        for key, value in options.items()
        if type(value) is bool and key not in table.options
    ]
    for change in switches + VARIANTS.get(name, []):
        yield table._replace(options=table.options | change)
    yield from (table._replace(players=size) for size in table.rules().seats[1:])


async def screenshots(narrator):
    viewer, shots = ReplayApp(narrator, 1), []
    async with viewer.run_test(size=(110, 40)) as pilot:
        for keys in ("2g", "vG"):
            await pilot.press(*keys)
            await pilot.pause()
            shots.append(viewer.export_screenshot())
    return shots


def replays(record, seat):
    """Return a seat's replay as lines, as JSON, as a page, and on the screen at either end."""
    narrator = Narrator(Story(record), None, None, seat)
    with redirect_stdout(io.StringIO()) as printed:
        show_transcript(narrator, None)
    screens = asyncio.run(screenshots(narrator))
    assert narrator.title() in printed.getvalue()
    document = events_document(narrator, None)
    return printed.getvalue(), document, replay_page(narrator), screens


def is_refused(table):
    try:
        tourney.new_game(table.rules().name, table.players, **table.options)
    except tourney.TourneyError as error:
        return REFUSED[table.name] in str(error)
    return False


def check(table, pairs, length, replayed):
    """Assert that the table is refused if and only if a view leaks, and that no replay does."""
    leaks, alike = search(table, pairs, length)
    assert bool(leaks) == is_refused(table), (table, leaks[:1])
    assert alike, table
    # Pairs that differ in length come first, as they put the numbering to the test.
    alike.sort(key=lambda pair: len(pair[1]) == len(pair[2]))
    for seat, *lines in [leak.lines for leak in leaks[:replayed]] + alike[:replayed]:
        shown = []
        for line in lines:
            with scripted(table, line):
                shown.append(replays(played(table, line, seat)[0], seat))
        assert shown[0] == shown[1], table


def test_the_search_knows_every_game_that_hides_something():
    hiding = {game.spiel_name for game in openspiel_games() if not game.can_sample({})}
    assert hiding | set(REFUSED) | set(USUAL) == set(SECRETS)


@pytest.mark.parametrize("name", SECRETS)
def test_o4_a_game_gives_nothing_away_or_is_refused(name):
    is_replayed = name in ("dark_hex", "go_fish", "phantom_ttt", "hearts") or "_poker" in name
    check(usual_table(name), 12 if name in REFUSED else 3, 16, int(is_replayed))


@pytest.mark.slow
@pytest.mark.parametrize("name", SECRETS)
def test_o4_nor_does_it_in_long_games_with_other_options_or_at_other_tables(name):
    check(usual_table(name), 40, 100, 2)
    for table in other_tables(name):
        if not (is_refused(table) and is_refused(usual_table(name))):  # one leak is reason enough
            check(table, 15, 40, 1)


@pytest.mark.parametrize("name", sorted(SECRETS.keys() - REFUSED.keys()))
def test_a_tensor_gives_nothing_away_or_is_withheld(name, monkeypatch):
    table = usual_table(name)
    for tensor in ("information_state_tensor", "observation_tensor"):
        if getattr(table.start().get_game().get_type(), f"provides_{tensor}"):
            is_withheld = bool(tensor_leak(name, tensor))
            monkeypatch.setattr("tourney.games.openspiel.rules.tensor_leak", lambda *_: "")
            assert bool(search(table, 12, 30, [tensor])[0]) == is_withheld, tensor


@pytest.mark.slow
@pytest.mark.parametrize("name", SECRETS)
def test_the_search_would_notice_a_text_that_told_everything(name, monkeypatch):
    def view(game, seat, extra=()):
        return game.make_view(seat, text=str(game.state.history()), players=0, options=())

    table = usual_table(name)
    monkeypatch.setattr(table.rules(), "view", view)
    assert search(table, 6, 16)[0]


def test_a11_a_seat_does_not_see_what_another_has_just_chosen():
    kinds = {kind.short_name: kind.dynamics for kind in pyspiel.registered_games()}
    together = pyspiel.GameType.Dynamics.SIMULTANEOUS
    games = [game for game in openspiel_games() if kinds[game.spiel_name] == together]
    assert len(games) >= 19
    for rules in games:
        one, other = (tourney.new_game(rules.name, rules.seats[0], "0" * 32) for _ in range(2))
        one.apply(one.legal()[0])
        other.apply(other.legal()[-1])
        assert one.view(1).legal
        assert one.view(1) == other.view(1), rules.name


@pytest.mark.parametrize(("name", "reason"), REFUSED.items())
def test_a_game_that_leaks_is_not_listed_and_no_command_plays_it(name, reason):
    game = f"openspiel:{name}"
    assert game not in [rules.name for rules in openspiel_games()]
    for words in (("run", "a=random", "b=random"), ("play",), ("check", "random")):
        with pytest.raises(tourney.TourneyError, match=reason):
            app([*words, "--game", game], standalone_mode=False)


def test_quoridor_is_refused_for_as_long_as_it_pays_the_wrong_seat():
    game, rng = pyspiel.load_game("quoridor(players=3,board_size=5,wall_count=0)"), random.Random(0)
    paid = set()
    for _ in range(20):
        state = game.new_initial_state()
        while not state.is_terminal():
            mover = state.current_player()
            state.apply_action(rng.choice(state.legal_actions()))
        paid |= {(mover, seat) for seat, payoff in enumerate(state.returns()) if payoff > 0}
    assert (1, 2) in paid
    assert tourney.new_game("openspiel:quoridor", 2).legal()
    for players in (3, 4):
        with pytest.raises(tourney.TourneyError, match="seat 1's wins to seat 2"):
            tourney.new_game("openspiel:quoridor", players)


def test_a_stored_run_of_a_refused_game_is_still_read_but_not_played_on(here, monkeypatch):
    monkeypatch.setattr("tourney.games.openspiel.flaws._LEAKS", {})
    flags = "--game", "openspiel:go_fish", "--rule", "ranks=5", "--rounds", "1", "--jobs", "1"
    app(["run", "a=random", "b=random", *flags, "--out", str(here / "old")], standalone_mode=False)
    here.write("tourney.toml", 'game = "openspiel:go_fish"')
    assert "is sound" in here("verify", "old", "--rerun", "--jobs", 1).stdout
    assert "is not shown" in here("replay", "old", 1, "--seat", 0, "--step", 3).stdout
    assert "names the cards" in here.refuses("run", "--from", "old", "--rounds", 2)


def hidden_tries(here, name, tries):
    """Write a bot for seat 1 of phantom tic-tac-toe, which first tries the corner if `tries`."""
    wishes = ["o(0,0)"] * tries + ["o(2,0)", "o(2,1)"]
    act = f"return next((one for one in {wishes} if one in view.legal), view.legal[-1])"
    return here.bot(f"{name}/bo.py", act)


def test_hidden_tries_show_in_no_message_to_a_bot_and_in_no_replay_of_its_fault(here):
    here.bot("ada.py", "print(view)\nassert 'x(0,1)' in view.legal\nreturn view.legal[0]")
    shown, lengths = [], []
    for name, tries in (("plain", False), ("trying", True)):
        hidden_tries(here, name, tries)
        flags = "--game", "openspiel:phantom_ttt"
        run = here.run("ada.py", f"{name}/bo.py", *flags, out=f"{name}/out", rounds=1)
        record = next(record for record in run.records if record["seats"][0] == "ada")
        at = "replay", run, record["id"], "--seat", 0
        events = here.json(*at)
        assert [event["step"] for event in events["events"]] == list(range(1, 8))
        assert "0 to 7" in here.refuses(*at, "--step", 8)
        assert len(here.json(*at, "--step", 4)["events"]) == 4
        shown.append(re.sub(r'"seconds": [^,}]+', "", json.dumps(events)))
        lengths.append(len(record["moves"]))
    assert "SpielView" in shown[0]
    assert shown[0] == shown[1]
    assert lengths[0] < lengths[1]


def test_a_person_is_not_shown_the_hidden_tries(here):
    shown = []
    for name, tries in (("plain", False), ("trying", True)):
        hidden_tries(here, name, tries)
        flags = "--game", "openspiel:phantom_ttt", "--seed", SEED, "--out", f"{name}/out"
        printed = here("play", f"{name}/bo.py", *flags, input="1\n" * 3).stdout
        shown.append(printed.partition("To see it again")[0])
    assert "wins" in shown[0]
    assert shown[0] == shown[1]
