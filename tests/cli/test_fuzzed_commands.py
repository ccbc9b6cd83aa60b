"""Odd flags and files are used or refused, and never end a command in a traceback.

The commands and their flags come from the app itself, so a new one is fuzzed as soon as it exists.
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from forked import run_forked
from helpers import SEED, Folder, all_commands, bot_source
from hypothesis import given
from hypothesis import strategies as st
from strategies import VALUES, edited, fuzzing, spliced

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="it forks")]

COMMANDS = all_commands()
COMMANDS |= {f"contest {name}": one for name, one in COMMANDS.pop("contest").commands.items()}
# No value here leads out of the working folder, and no flag that names a host gets one.
NEVER = {"--cluster", "--help", "--host", "--port", "--to", "--url"}
NUMBERS = ["-1", "0", "1", "2", "3", "7", "100000", str(2**63), "9" * 30, "-" + "9" * 30, "9" * 400]
FRACTIONS = ["nan", "inf", "-inf", "1e308", "1e-320", "0.5", "-0.0", *NUMBERS]
WORDS = [
    "", " ", ".", "-", "=", ":", "*", "#", "#,", "1,2", "²", "٣", "é", "\udcff", "\x1b[2J", "a\nb",
    "[/bold]", "{0}", "%s", "x" * 300, "x" * 5000, "9" * 30, "9" * 5000, "0", "1", "any", "none",
    "ada", "ADA", "echo", "greedy", "trash", "trashed", "Trash Pandas", "process", "2026-02-30",
    "9999-12-31T23:59:59-23:59", "0001-01-01", "ada=", "=ada", "x=ada", "\udcff=ada", "ada:",
    "json:loads", "bots/ada.py:Missing", "bots", "bots/ada.py", "bots/ada.py/x", "logs",
    "logs/final/run.json", "logs/final/games.jsonl", "tourney.toml", "empty", "binary", "loop",
    ":Entry", "logs/final", "dangling", "new/er", "new.html", "new.csv",
]  # fmt: skip
KEYS = ["slots", "wins", "wilds", "ada.depth", "ada.", "greedy.x", "search.worlds", "\udcff.\udcff"]
JSON = [
    *map(json.dumps, VALUES), *FRACTIONS, "9" * 5000, "[NaN]", "[1e999]", '"\\ud800"', '"\\u0000"',
    "\udcff", "[" * 300 + "]" * 300, "[" * 900 + "]" * 900, "[" * 3000 + "]" * 3000,
]  # fmt: skip
TOML = [
    *FRACTIONS, "0x" + "f" * 5000, "true", "1979-05-27", "07:32:00", "[]", "{}", "[[]]", '[""]',
    '"a\\u0000b"', '["a\\u0000b"]', '["python", "\\u0000"]', '["python", "bot.py"]', '"\'"',
    '"python bot.py"', '["bot.py"]', '["."]', f'["python", "{"x" * 200_000}"]', "[" * 3000,
    "[" * 300 + "]" * 300,
    *(json.dumps(word, ensure_ascii=False) for word in WORDS),
    *(json.dumps([word], ensure_ascii=False) for word in WORDS[::3]),
]  # fmt: skip
RUN_VALUES = [*VALUES, *WORDS, "a\0b", 10**6, 10**30, 1e308, ["ada"], [""], {"": {}}]
ARGUMENTS = {"BOT": "ada", "RUN": "logs/final", "LOG": "logs/final", "ID": "1", "GAME": "trash"}

SETTINGS = 'game = "trash"\nrounds = 1\njobs = 1\nisolation = "none"\n'
RECIPE = 'command = ["python", "bot.py"]\n'
ECHO = """\
import json, sys
for message in map(json.loads, sys.stdin):
    move = {"action": message["view"]["legal"][0]} if message["type"] == "act" else {}
    print(json.dumps({"protocol": 1} if message["type"] == "hello" else move), flush=True)
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """A user's folder, with two bots, a finished run and a few things to trip over."""
    folder = Folder(tmp_path_factory.mktemp("workspace"))
    folder.write("tourney.toml", SETTINGS)
    folder.bot("bots/ada.py", body="params = {'depth': 1}")
    folder.write("draft.py", bot_source("return view.legal[0]"))
    folder.write("echo/bot.toml", RECIPE)
    folder.write("echo/bot.py", ECHO)
    folder.write("empty", b"")
    folder.write("binary", b"\0\x8b\xff" * 20)
    (folder / "loop").symlink_to("loop")
    (folder / "dangling").symlink_to("nowhere")
    folder("run", "ada", "greedy", "--seed", SEED, "--out", "logs/final")
    return folder.path


def survives(workspace, words, files=()):
    """Type a command in a copy of the workspace that also has `files`, and return its status."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = shutil.copytree(workspace, Path(temporary, "work"), symlinks=True)
        for name, data in dict(files).items():
            (folder / name).write_bytes(data)
        status, errors = run_forked(words, folder)
    assert status in (0, 1, 2, 130), errors
    assert "Traceback (most" not in errors, errors
    return status


def flags(command):
    options = (param for param in COMMANDS[command].params if param.param_type_name == "option")
    return {option.opts[0]: option for option in options if option.opts[0] not in NEVER}


def usual_words(command):
    """Return a short and correct use of the command."""
    arguments = (p.metavar for p in COMMANDS[command].params if p.param_type_name == "argument")
    words = [ARGUMENTS.get(kind, "draft.py") for kind in re.findall("[A-Z]+", " ".join(arguments))]
    words += ["--host=127.0.0.1", "--port=0"] * (command == "serve")
    return [*command.split(), *words, *(f"{flag}=1" for flag in flags(command) if "rounds" in flag)]


def odd_flag(option):
    if option.is_flag:
        return st.sampled_from(option.opts + option.secondary_opts)
    by_kind = {"N": NUMBERS, "MB": NUMBERS, "SECONDS": FRACTIONS, "SHARE": FRACTIONS}
    values = st.sampled_from(by_kind.get(option.metavar, WORDS))
    if "=" in (option.metavar or ""):
        values |= st.builds("{}={}".format, st.sampled_from(KEYS), st.sampled_from(JSON))
    return values.map(lambda value: f"{option.opts[0]}={value}")


@st.composite
def odd_toml(draw, usual, keys):
    key = draw(st.sampled_from(keys))
    below = draw(st.just("") | st.sampled_from([".slots", ".ada.depth", ".a" * 300, ".a" * 2000]))
    kept = [line for line in usual.splitlines() if not line.startswith(f"{key} ")]
    text = "\n".join([*kept, f"{key}{below} = {draw(st.sampled_from(TOML))}"])
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
    return draw(st.just(text.encode(encoding, "surrogatepass")) | spliced(usual.encode()))


def test_the_unchanged_commands_work_and_a_mistake_is_refused(workspace):
    assert survives(workspace, usual_words("verify")) == 0
    assert survives(workspace, ["run", "echo", "greedy", "--isolation=process"]) == 0
    assert survives(workspace, ["run"], {"tourney.toml": b"rounds = -1"}) == 2


@fuzzing(50)
@given(st.sampled_from(list(COMMANDS)), st.data())
def test_odd_flags_and_arguments(workspace, command, data):
    words = usual_words(command)
    if command != "serve" and (word := data.draw(st.none() | st.sampled_from(WORDS))) is not None:
        place = data.draw(st.integers(1, len(words)))
        words[place : place + 1] = [word]
    if options := list(flags(command).values()):
        odd_flags = st.sampled_from(options).flatmap(odd_flag)
        words += data.draw(st.lists(odd_flags, min_size=1, max_size=3))
    survives(workspace, words)


@fuzzing(20)
@given(
    st.just("run") | st.sampled_from(list(COMMANDS)),
    odd_toml(SETTINGS, ["bots", *(flag.removeprefix("--") for flag in flags("run"))]),
)
def test_odd_settings(workspace, command, settings):
    survives(workspace, usual_words(command), {"tourney.toml": settings})


@fuzzing(10)
@given(
    st.sampled_from([["check", "--rounds=1"], ["run", "greedy"], ["submit"]]),
    st.sampled_from(["auto", "process", "none"]),
    odd_toml(RECIPE, ["command", "name"]),
)
def test_odd_recipes(workspace, words, isolation, recipe):
    survives(workspace, [*words, "echo", f"--isolation={isolation}"], {"echo/bot.toml": recipe})


READERS = [(name, usual_words(name)) for name in COMMANDS if "logs/final" in usual_words(name)]
READERS.append(("run", ["run", "--resume=logs/final"]))


@fuzzing(30)
@given(st.sampled_from(READERS), st.booleans(), st.data())
def test_odd_manifests(workspace, reader, interrupted, data):
    command, words = reader
    manifest, files = json.loads((workspace / "logs/final/run.json").read_bytes()), {}
    if interrupted:
        manifest["digest"], files["logs/final/games.jsonl"] = None, b""
    files["logs/final/run.json"] = data.draw(edited(json.dumps(manifest), RUN_VALUES))
    switches = [flag for flag, option in flags(command).items() if option.is_flag]
    chosen = [flag for flag in switches if data.draw(st.integers(0, 4)) == 4]
    survives(workspace, words + chosen, files)
