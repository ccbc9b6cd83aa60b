"""Inputs for the tests of `submit`. Every name is invented."""

import re
import shlex

import pytest
from helpers import bot_source
from packing import zipped

from tourney.contest.opening import open_store
from tourney.contest.status import contest_status
from tourney.contest.submit import Request, submit
from tourney.sandbox.host import Host
from tourney.settings import configure

BROKEN = "def oops(:\n"
SETTINGS = 'game = "trash"\nplayers = 2\njobs = 1\nisolation = "none"\n{}\n[rule]\nwins = 1\n'


class Intake:
    """Submits a download in this process, and gives its receipts."""

    def __init__(self, here, host):
        self.here, self.host = here, host
        self.configure()

    def configure(self, settings=""):
        self.here.write("tourney.toml", SETTINGS.format(settings))

    def __call__(self, files, roster=None, **flags):
        """`files` is a path or what a zip holds, and `roster` is the text of a sheet."""
        source = self.here.write("week.zip", zipped(files)) if isinstance(files, dict) else files
        config = configure({"roster": str(self.here.write("class.csv", roster))} if roster else {})
        self.last = submit(self.host, config, Request([source], **flags))
        return self.last.entries

    def status(self):
        return contest_status(open_store(configure({}).terms))

    def playing(self):
        """The source of each one-file bot in bots/, by the name of its person or team."""
        names = {one.bot: one.name for one in self.status().participants}
        paths = list((self.here / "bots").glob("*.py"))
        found = {names.get(path.stem, path.stem): path.read_text() for path in paths}
        assert len(found) == len(paths), "two bots' owners have one name"
        return found


@pytest.fixture(scope="module")
def unconfined_host():
    with Host("none", [], trusting=True) as host:
        yield host


@pytest.fixture
def intake(here, unconfined_host, monkeypatch):
    monkeypatch.chdir(here.path)
    return Intake(here, unconfined_host)


def remedy(receipt):
    """The flags that its message gives."""
    only, name = re.search(r"--only (.+) --name (\S+) --replace", receipt.reason).groups()
    return {"only": shlex.split(only)[0], "name": name, "replace": True}


def bot(number=0, top=""):
    """Each number gives a bot that plays unlike the others."""
    act = f"return random.Random(self.rng.random() + {number}).choice(view.legal)"
    return bot_source(act, f"import random\n{top}", "games = ('trash',)\nplayers = (2,)")


def moodle(name, number, rest="file/bot.py"):
    return f"{name}_{number}_assignsubmission_{rest}"


def gradescope(*submissions):
    """Each is its number, its members as (name, id), and its files."""
    files, metadata = {}, "---\n"
    for number, members, own in submissions:
        metadata += f"submission_{number}:\n  :created_at: 2026-10-01 09:41:00 Z\n  :submitters:\n"
        for name, id in members:
            address = f"{name.split()[0].lower()}@example.edu"
            metadata += f"  - :name: {name}\n    :sid: '{id}'\n    :email: {address}\n"
        files |= {f"export/submission_{number}/{path}": text for path, text in own.items()}
    return files | {"export/submission_metadata.yml": metadata}
