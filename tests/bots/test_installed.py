"""A plugin is one bot, whether it is given as its source, as a wheel or by its name."""

import subprocess
import sys
import zipfile

import pytest

from tourney.bots.discovery import load_submission, resolve
from tourney.bots.entrant import write_files
from tourney.errors import TourneyError


def test_a_plugin_has_one_hash_in_every_form(here, monkeypatch):
    here("new", "rocket", "--template", "package")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel"]
    subprocess.run(build, cwd=here / "rocket", check=True, capture_output=True)
    (wheel,) = (here / "rocket/dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(here / "site")
    resolve("greedy")  # as in a notebook that was open before the plugin was installed
    monkeypatch.syspath_prepend(here / "site")
    monkeypatch.chdir(wheel.parent)
    installed = load_submission("rocket")
    write_files(installed.files, here / "bots/rocket")
    forms = [installed, *map(resolve, ["rocket", wheel, here / "rocket", here / "bots/rocket"])]
    assert {(bot.name, bot.entry, bot.hash) for bot in forms} == {
        ("rocket", "tourney_rocket:Rocket", installed.hash)
    }
    checked = here.json("check", wheel, "--game", "trash-pandas", "--players", 2, "--rounds", 1)
    assert checked["hash"] == installed.hash


def test_a_house_bot_cannot_be_submitted(here, monkeypatch):
    monkeypatch.chdir(here.path)
    with pytest.raises(TourneyError, match="no file, folder or installed plugin greedy"):
        load_submission("greedy")
