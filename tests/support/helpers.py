"""What many tests share: a working folder in which to type commands, and stacked chance."""

import errno
import json
import os
import random
import secrets
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import psutil
import typer

import tourney
from tourney.cli import app
from tourney.games.chance import Stream

ROOT = Path(__file__).parents[2]
# The fixture `stored_data` fills this with tests/data, with each archive unpacked.
DATA = Path(tempfile.gettempdir()).resolve() / f"tourney-data-{secrets.token_hex(8)}"
ROGUES = ROOT / "tests" / "rogues"
GAMES = ("trash-pandas", "trashed", "trash-can", "trash")
PANDAS_PACK = {
    "blammo": 13, "nanners": 11, "pie": 9, "feesh": 7,
    "yumyum": 5, "shiny": 3, "doggo": 3, "kitteh": 2,
}  # fmt: skip
TOURNEY = [sys.executable, "-m", "tourney"]
SEED = "0f1e2d3c4b5a69788796a5b4c3d2e1f0"


class Started(subprocess.Popen):
    def __exit__(self, failure, *rest):
        if failure:  # or the test would wait for a command that may never end
            self.kill()
        super().__exit__(failure, *rest)


class Folder:
    """A user's working folder."""

    def __init__(self, path):
        self.path = Path(path)

    def __truediv__(self, name):
        return self.path / name

    def env(self, extra=None):
        unset = ("COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR")
        inherited = {key: value for key, value in os.environ.items() if key not in unset}
        return inherited | {"PYTHONUTF8": "1"} | (extra or {})

    def __call__(self, *words, status=0, env=None, input="", **options):
        """Type a command. It must end with that status, and never in a traceback of tourney's."""
        done = subprocess.run(
            [*TOURNEY, *map(str, words)],
            cwd=self.path,
            env=self.env(env),
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def refuses(self, *words, **options):
        """The message for a user's mistake, which is short."""
        done = self(*words, status=2, **options)
        message = done.stderr[done.stderr.index("Error: ") :]
        assert len(message.splitlines()) <= 2, message
        return message

    def start(self, *words, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return Started([*TOURNEY, *map(str, words)], cwd=self.path, env=self.env(env), **options)

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def bot(self, name, act="return self.rng.choice(view.legal)", top="", body=""):
        return self.write(name, bot_source(act, top, body))

    def run(self, *words, out="out", rounds=2, **options):
        """Play a small tournament, and return its folder."""
        if not {"--jobs", "--cluster"} & {*words}:  # a second worker takes longer than these games
            words += ("--jobs", 1)
        self("run", *words, "--rounds", rounds, "--seed", SEED, "--out", out, **options)
        return Run(self.path / out)

    def copy(self, source, name):
        return Run(shutil.copytree(source, self.path / name))


class Run:
    def __init__(self, path):
        self.path = Path(path)

    def __truediv__(self, name):
        return self.path / name

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__

    @property
    def log(self):
        return (self / "games.jsonl").read_bytes()

    @property
    def records(self):
        return list(map(json.loads, self.log.splitlines()))

    @property
    def evidence(self):
        return list(map(json.loads, (self / "evidence.jsonl").read_bytes().splitlines()))

    @property
    def manifest(self):
        return json.loads((self / "run.json").read_bytes())

    @property
    def standings(self):
        return json.loads((self / "standings.json").read_bytes())

    def faults(self, bot):
        """The kind of its fault in each of its games, or None."""
        return [
            next((f["kind"] for f in record["faults"] if record["seats"][f["seat"]] == bot), None)
            for record in self.records
            if bot in record["seats"]
        ]

    def conduct(self, bot):
        return [
            beside["seats"][record["seats"].index(bot)]
            for record, beside in zip(self.records, self.evidence, strict=True)
            if bot in record["seats"]
        ]

    def printed(self, bot):
        return "".join(text for game in self.conduct(bot) for _, text in game.get("output", []))


def bot_source(act="return self.rng.choice(view.legal)", top="", body=""):
    def block(text, depth):
        return textwrap.indent(textwrap.dedent(text).strip("\n"), "    " * depth)

    return (
        f"from tourney import Bot\n{block(top, 0)}\n\nclass Entry(Bot):\n{block(body, 1)}\n"
        f"    def act(self, view):\n{block(act, 2)}\n"
    )


def all_commands():
    group = typer.main.get_command(app)
    return {name: group.get_command(None, name) for name in group.list_commands(None)}


def lines(records):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def positions(name, players, games, seed=0, **options):
    """Every decision of some games of random play, and each end."""
    rng = random.Random(f"{name}/{players}/{seed}")
    for _ in range(games):
        game = tourney.new_game(name, players, f"{rng.getrandbits(128):032x}", **options)
        while game.actor is not None:
            yield game
            game.apply(rng.choice(game.legal()))
        yield game


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def loaded(*numbers):
    """A stream of chance that gives these numbers. One more would fail, on the stray byte."""
    return Stream("", "", b"".join(number.to_bytes(4, "little") for number in numbers) + b"!")


def without_landlock():
    """As on an old kernel: its system calls do not exist."""
    return failing("landlock_create_ruleset", errno.ENOSYS)


def failing(syscall, error):
    """A `preexec_fn` after which that system call fails."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(error), syscall)
    return rules.load
