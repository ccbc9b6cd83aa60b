"""The temporary room that bots take, and that a run plays the files which it hashed."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import tourney
from tourney.arena import tournament
from tourney.arena.pool import Pool
from tourney.bots.reading import load_bot
from tourney.files import temporary_root
from tourney.sandbox import scratch
from tourney.sandbox.host import Host
from tourney.settings import Limits

READS_WEIGHTS = (
    "assert (self.directory / 'weights').read_bytes() == bytes(2 << 20)\nreturn view.legal[0]"
)


def large_bot(here, name):
    here.write(f"bots/{name}/weights", bytes(2 << 20))
    return here.bot(f"bots/{name}/bot.py", READS_WEIGHTS, top=f"# {name}").parent


@pytest.mark.parametrize("isolation", ["auto", "process"])
def test_only_the_bots_that_are_playing_have_copies(here, tmp_path, monkeypatch, isolation):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with Host(isolation, []) as host:
        for name in "ab":
            with host.table([load_bot(large_bot(here, name))], Limits()) as (player,):
                player.greet()
                assert len(list(tmp_path.glob("tourney-*/*/weights"))) == 2
        assert not list(tmp_path.glob("tourney-*/*/weights"))


def test_a_private_copy_outlasts_the_original(here):
    bot = load_bot(large_bot(here, "ada")).with_private_copy()
    scratch.remove(here / "bots")
    assert bot.files["weights"] == bytes(2 << 20)


def test_a_bot_that_a_worker_unpacked_outlasts_that_worker(here):
    archive = shutil.make_archive(here / "ada", "zip", large_bot(here, "ada"))
    with Pool(None, 1, lasting=True) as pool:
        bot = pool.submit(load_bot, (Path(archive),)).result()
    assert bot.files.large["weights"].is_relative_to(temporary_root())
    assert bot.files["weights"] == bytes(2 << 20)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_run_plays_what_it_hashed_though_bots_is_edited(here, monkeypatch, jobs):
    def edit_and_play(*arguments):
        for name in "ada", "bo":
            here.write(f"bots/{name}/weights", b"1" * (2 << 20))
            here.write(f"bots/{name}/bot.py", "oops")
        return play_run(*arguments)

    large_bot(here, "ada"), large_bot(here, "bo")
    play_run = tournament.play_run
    monkeypatch.setattr(tournament, "play_run", edit_and_play)
    monkeypatch.chdir(here.path)
    log = tourney.run(game="trash", players=2, rounds=1, jobs=jobs)
    assert [list(record.faults) for record in log] == [[], []]


def test_no_unpacked_archive_outlives_a_kill(tmp_path):
    script = "from tourney.files import *\nheld = TemporaryFolder()\nprint(flush=True)\ninput()"
    env = os.environ | {"TMPDIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=env, **pipes) as process:
        process.stdout.readline()
        (root,) = tmp_path.glob("tourney-*")
        process.kill()
    for _ in range(600):
        time.sleep(0.1 * root.exists())
    assert not root.exists()
