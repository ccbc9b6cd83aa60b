"""`replay`: the story, its JSON, and the full-screen viewer on a real pseudo-terminal."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import termios

import pyte
import pytest
from helpers import GAMES, SEED, until

import tourney

RIGHT, LEFT, UP, DOWN, HOME, END = "\x1b[C", "\x1b[D", "\x1b[A", "\x1b[B", "\x1b[H", "\x1b[F"


class Terminal:
    def __init__(self, here, words, env):
        self.master, self.slave = pty.openpty()
        self.modes = termios.tcgetattr(self.slave)
        self.screen, self.raw = pyte.Screen(80, 24), b""
        self.stream = pyte.ByteStream(self.screen)
        self.process = None
        self.resize(80, 24)
        ends = dict.fromkeys(("stdin", "stdout", "stderr"), self.slave)
        self.process = here.start(*words, env={"TERM": "xterm-256color"} | env, **ends)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        if self.process:  # this is not its controlling terminal, so the kernel would not tell it
            self.process.send_signal(signal.SIGWINCH)

    def text(self):
        while select.select([self.master], [], [], 0.05)[0]:
            data = os.read(self.master, 1 << 16)
            self.raw += data
            self.stream.feed(data)
        return "\n".join(self.screen.display)

    def side(self):
        """Return the words beside the board, however they are wrapped."""
        return " ".join(" ".join(line[48:] for line in self.text().splitlines()).split())

    def shows(self, pattern, after=""):
        os.write(self.master, after.encode())
        until(lambda: re.search(pattern, self.text()), seconds=30)
        return self.text()

    def ended(self):
        """Its exit status, having checked that the terminal is as it was."""
        until(lambda: self.text() and self.process.poll() is not None)
        self.text()
        assert termios.tcgetattr(self.slave) == self.modes
        assert self.raw.rfind(b"\x1b[?1049l") > self.raw.rfind(b"\x1b[?1049h") >= 0
        assert self.raw.rfind(b"\x1b[?25h") > self.raw.rfind(b"\x1b[?25l")
        return self.process.returncode


@pytest.fixture
def terminal(here):
    opened = []

    def open_terminal(*words, **env):
        opened.append(Terminal(here, words, env))
        return opened[-1]

    yield open_terminal
    for each in opened:
        each.process.kill()
        each.process.wait()
        os.close(each.master)
        os.close(each.slave)


def test_keys_step_and_jump(here, final, terminal):
    record = next(record for record in final.records if record["faults"])
    events = here.json("replay", record["id"])["events"]
    turns = [event["step"] for event in events if event["kind"] == "turn"]
    fault = next(event["step"] for event in events if event["kind"] == "forfeit")
    viewer = terminal("replay", record["id"])
    viewer.shows(f"step 1/{len(events)}")
    for keys, step in [
        (RIGHT * 2, 3),
        (LEFT, 2),
        (DOWN * 3, turns[2]),
        (UP, turns[1]),
        ("57\r", 57),
        (HOME + LEFT, 1),
    ]:
        viewer.shows(f"step {step}/", after=keys)
    viewer.shows(f"step {fault}/", after="f")
    assert "KeyError: 'secret'" in viewer.side()
    viewer.shows(r"tourney\s+debug\s+logs/final", after="d")
    viewer.shows("forfeited(?s:.*)wins", after="d" + END)
    viewer.shows("next hand", after="?")
    viewer.shows(r"step [3-9]/", after="?" + HOME + "a")
    os.write(viewer.master, b"q")
    assert viewer.ended() == 0


def test_a_step_shows_its_rule_the_choice_the_time_and_the_prints(here, final, terminal):
    event = next(event for event in here.json("replay", 1)["events"] if "output" in event)
    viewer = terminal("replay", 1, "--step", event["step"])
    viewer.shows("Printed: thinking about(?s:.*)q quit")
    shown = viewer.side()
    assert f"ada chose {event['decision']['action']} in " in shown
    assert " ms of 1 s; legal: " in shown
    assert f"Rule {event['rule']} " in shown


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_four_players_fit_80_by_24_in_ascii_without_colour(here, terminal, game):
    run = here.run("--game", game, "--players", 4, rounds=1)
    viewer = terminal("replay", run, 1, "--step", 150, NO_COLOR="1", PYTHONIOENCODING="ascii")
    board = [line[:48] for line in viewer.shows("q quit").splitlines()]
    for part in ("daredevil", "greedy", "miser", "random", "deck", "discard"):
        assert any(part in line for line in board[:22])
    viewer.shows("Hand 2" if game != "trash-pandas" else "Scoring", after=HOME + "]")
    viewer.shows("Scoring(?s:.*)rank", after=END)
    assert (viewer.raw.isascii(), b"\\u" in viewer.raw) == (True, False)
    assert not re.search(rb"\x1b\[[0-9;]*\b[34][0-8]\b[0-9;]*m", viewer.raw)


def test_it_switches_to_what_one_seat_knew_and_follows_a_resize(here, final, terminal):
    viewer = terminal("replay", 1, "--step", 2)
    assert "cards" not in viewer.shows("everything(?s:.*)q quit").split("Rule")[0]
    viewer.shows("seat 0's view(?s:.*)bo is dealt 4 cards", after="v")
    viewer.shows("everything", after="vvv")
    viewer.resize(30, 10)
    viewer.shows("PgDn more")
    viewer.resize(140, 40)
    viewer.shows("Blammo +Nanners")


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_the_terminal_is_restored_after_a_signal(final, terminal, sent):
    viewer = terminal("replay", 1)
    viewer.shows("q quit")
    viewer.process.send_signal(sent)
    assert viewer.ended() == 130


def test_a_bots_escape_codes_never_reach_the_terminal(here, terminal):
    here.bot(
        "sly.py", r"print('\x1b]0;pwned\x07[/x]')" + "\nraise ValueError('\\x1b]0;pwned\\x07')"
    )
    run = here.run("sly.py", "greedy", rounds=1)
    viewer = terminal("replay", run, 2)
    viewer.shows("q quit")
    viewer.shows(re.escape(r"\x1b]0;pwned\x07[/x]"), after="f")
    assert b"\x1b]0;" not in viewer.raw
    assert (
        "\x1b"
        not in here("replay", run, 2).stdout
        + here("check", "sly.py", status=1).stdout
        + here("debug", run, 2, "sly").stdout
    )


def shows_the_key(screen):
    return "Nanners 7, Pie 6/2/1, Feesh 5/3/1" in screen and "*fresh  ^face up" in screen


def test_at_80_by_24_a_replay_shows_what_cards_score_and_what_marks_mean(final, terminal):
    assert shows_the_key(terminal("replay", 1, "--step", 60).shows("q quit"))


def test_a_person_plays_a_whole_game_on_the_full_screen_with_a_hint(here, terminal):
    table = terminal("play", "--players", 4, "--seed", SEED, "--out", "mine")
    first = table.shows(r"\[1 \w+.*(?s:.*)q quit")
    assert shows_the_key(first)
    assert "greedy is dealt 4 cards" in table.side()
    table.shows(r"\[2 \w+", after=RIGHT)
    table.shows("Choose with the arrow keys", after="0\r")  # which plays nothing
    table.shows("ask for a hint", after="?")
    hint = re.search(r"Hint: (.+)\. Press", table.shows("Hint: ", after="?h"))[1]
    table.shows("tourney replay mine", after="\r" + "1\r" * 400)
    assert table.ended() == 0
    moves = json.loads((here / "mine/games.jsonl").read_bytes())["moves"]
    view = next(
        decision.view
        for decision in tourney.decisions(tourney.open_log(here / "mine").find(1))
        if decision.bot == "human"
    )
    assert moves[0] == [0, hint]
    assert hint == tourney.house_bot("greedy").act(view) != view.legal[0]


def test_leaving_a_game_restores_the_terminal_and_logs_nothing(here, terminal):
    table = terminal("play")
    table.shows("Your move")
    os.write(table.master, b"q")
    assert (table.ended(), (here / "logs").exists()) == (130, False)


def test_ctrl_c_leaves_a_game_as_q_does(here, terminal):
    table = terminal("play")
    table.shows("Your move")
    os.write(table.master, b"\x03")
    assert (table.ended(), (here / "logs").exists()) == (130, False)


def test_a_piped_player_can_ask_for_a_hint(here):
    assert "Hint: roll." in here("play", "--seed", SEED, input="h\nq\n", status=130).stdout


def test_a_run_on_a_terminal_draws_a_bar_with_the_time_left(terminal):
    terminal("run", "--rounds", 5000, "--jobs", 1).shows(r"/60000 games, \d+:\d\d:\d\d left")


def test_the_json_has_every_move_and_forced_steps_too(here, final):
    story = here.json("replay", 2)
    decisions = [event["decision"] for event in story["events"] if "decision" in event]
    assert [[d["seat"], d["action"]] for d in decisions if d["action"]] == final.records[1]["moves"]
    assert [event["step"] for event in story["events"]] == list(range(1, len(story["events"]) + 1))
    assert len(story["events"]) > len(decisions) + 50
    assert len(here.json("replay", 2, "--step", 9)["events"]) == 9


def test_one_seats_story_is_exactly_what_its_bot_was_told(here):
    act = "print(msgspec.json.encode(view.events).decode())\nreturn self.rng.choice(view.legal)"
    here.bot("ada.py", act, top="import msgspec")
    run = here.run("ada.py", "greedy", "miser", "--players", 3, rounds=1)
    told = [event for line in run.conduct("ada")[0]["output"][:20] for event in json.loads(line[1])]
    events = here.json("replay", run, 1, "--seat", 0)["events"]
    extras = ("step", "text", "decision", "output")
    bare = [{key: value for key, value in event.items() if key not in extras} for event in events]
    assert bare[: len(told)] == told
    assert [event["step"] for event in events] == list(range(1, len(events) + 1))
    moves = [event["decision"]["move"] for event in events if "decision" in event]
    assert moves == list(range(1, len(moves) + 1))
    assert {event["decision"]["seat"] for event in events if "decision" in event} == {0}
    assert "from 0 to 2" in here.refuses("replay", run, 1, "--seat", 3)


def test_the_end_shows_how_points_were_scored_and_which_tie_break_decided(here):
    here("run", "a=random", "b=miser", "c=random", "--rounds", 60, "--seed", SEED, "--out", "out")
    tied = next(
        g for g in here.json("games", "out")["games"] if len(set(g["scores"])) == 1 and g["winner"]
    )
    ending = here("replay", "out", tied["id"]).stdout.split("Rule P14")[1]
    assert re.search(
        rf"Tie-break \(P15\): {tied['winner']} is ahead of \w by more \w+ stashed, \d+ to \d+",
        ending,
    )
    points = [re.findall(r"(\d+) \(\d+\)", line) for line in ending.splitlines()]
    assert sum(int(point) for line in points for point in line) == sum(tied["scores"])


def test_a_piped_replay_points_out_a_better_move_above_a_whole_board(here, final):
    events = here.json("replay", 1, "--seat", 0)["events"]
    move = next(event for event in events if "decision" in event)
    chose, legal = move["decision"]["action"], move["decision"]["legal"]
    better = next(action for action in legal if action != chose)
    at = ("replay", 1, "--seat", 0, "--step", move["step"] - 1, "--better")
    shown = here(*at, better).stdout
    assert f'Next it chose "{chose}". "{better}" was better.' in shown
    assert "1 each" in shown
    assert "and not 'fly'" in here.refuses(*at, "fly")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_name_that_has_to_be_escaped_keeps_the_columns(here, final, encoding):
    here.write("aliases.csv", "bot,alias\nada,王小明\nbo,Выдра\n")
    flags, env = ("--aliases", "aliases.csv"), {"PYTHONIOENCODING": encoding}
    rows = here("standings", *flags, env=env, errors="replace").stdout.splitlines()[2:7]
    assert r"\u738b\u5c0f\u660e" in "".join(rows)
    assert len(set(map(len, rows))) == 1
    board = here("replay", 1, "--step", 5, *flags, env=env, errors="replace").stdout.splitlines()
    plates = [line for line in board if line.endswith(" points")]
    assert (len(plates), len(set(map(len, plates)))) == (3, 1)


def test_after_a_forfeit_a_seat_is_not_told_what_its_rival_stashed(here):
    here.bot("late.py", "assert view.deck_size > 20\nreturn view.legal[0]")
    run = here.run("late.py", "miser", rounds=1)
    whole, own = (here("replay", run, 1, *flags).stdout for flags in ((), ("--seat", 0)))
    counted = r"\d+ \(\d+\)"
    assert re.search(counted, whole)
    assert not re.search(counted, own)
    assert "late forfeited" in own


def test_a_move_is_timed_against_what_was_left_of_the_bank(here):
    here.bot("ada.py")
    run = here.run("ada.py", "random", "--game-time", 20, rounds=1)
    assert re.search(r"ada chose \w+ in .+ of [\d.]+ s left;", here("replay", run, 1).stdout)


def test_a_narrow_screen_still_tells_the_step_and_how_to_quit(here, final, terminal):
    viewer = terminal("replay", 1, "--step", 2)
    viewer.shows("q quit")
    viewer.resize(60, 24)
    viewer.shows(r"(?m)^ ▶ bo is dealt(?s:.*)\? keys  q quit")
