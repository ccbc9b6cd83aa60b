"""The store after a stop at each of its writes, and the room that it takes."""

import errno
import os
import random
import shutil
import signal
import sys
from itertools import count

import pytest
from downloads import bot
from helpers import DATA
from packing import zipped

from tourney.bots.reading import load_bot
from tourney.bots.submitted import check_no_upload_waits
from tourney.errors import TourneyError

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="it stops a fork of the test"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded"),
]

WRITES = ("os.rename", "os.mkdir", "os.remove", "os.rmdir", "shutil.rmtree")
FINISHED = 7


def interrupt():
    raise KeyboardInterrupt


def fill_the_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def finishes(work, stop=None, at=None):
    """Whether it gets to its end in a process that is stopped at that write to `bots/`."""
    writes = count()

    def watch(event, arguments):
        is_write = event in WRITES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if is_write and str(arguments[0]).startswith("bots") and next(writes) == at:
            stop()

    if not (child := os.fork()):
        status = 0
        try:
            sys.addaudithook(watch)
            work()
            status = FINISHED if at is None or next(writes) <= at else 0
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == FINISHED


def in_bots(here):
    return {
        path.stem: load_bot(path).hash
        for path in here.path.glob("bots/[!.]*")
        if path.suffix != ".jsonl"
    }


def state(here, intake):
    """Who plays which version. Unless a run refuses, `bots/` agreed before the store was opened."""
    try:
        check_no_upload_waits()
        seen = in_bots(here)
    except TourneyError:
        seen = None
    playing = [one for one in intake.status().participants if one.version]
    hashes = {
        one.bot: line.hash
        for one in playing
        for line in one.submissions
        if line.version == one.version
    }
    assert in_bots(here) == hashes
    assert seen in (None, hashes)
    check_no_upload_waits()
    return {one.name: one.version for one in playing}


def each_stop(here, work, stop):
    """Yield after each stop, from the same start each time, until the work gets to its end."""
    before = shutil.copytree(here / "bots", here / "before")
    for at in count():
        shutil.rmtree(here / "bots")
        shutil.copytree(before, here / "bots")
        if finishes(work, stop, at):
            return
        yield


@pytest.mark.parametrize("stop", [interrupt, fill_the_disk, kill])
def test_a_stop_leaves_the_old_version_or_the_new(here, intake, stop):
    intake({"voval_123_1_bot.py": bot(1)})
    week = here.write("2.zip", zipped({"voval_123_3_bot.py": bot(3), "voval_123_4_data.txt": ""}))
    outcomes = []
    for _ in each_stop(here, lambda: intake(week, replace=True), stop):
        outcomes.append(state(here, intake)["voval"])
        assert not (here / "bots/.replaced").exists()
    assert min(outcomes.count(1), outcomes.count(2)) > 3
    assert state(here, intake) == {"voval": 2}


def test_an_import_that_is_killed_starts_again(here, intake):
    shutil.copytree(DATA / "release-1.1.0/season/bots", here / "bots")
    stops = 0
    for _ in each_stop(here, intake.status, kill):
        assert state(here, intake) == {"abeann": 2, "kimmin": 1, "licy": 1, "roebo": 1}
        stops += 1
    assert stops > 10


def test_a_store_that_cannot_grow_loses_nothing(here, intake):
    import resource

    intake({"voval_123_1_bot.py": bot(1)})
    week = here.write("2.zip", zipped({"voval_123_3_bot.py": bot(3)}))

    def with_no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        with pytest.raises(TourneyError, match=r"contest\.db"):
            intake(week, replace=True)

    assert finishes(with_no_room)
    assert state(here, intake) == {"voval": 1}
    intake(week, replace=True)
    assert state(here, intake) == {"voval": 2}


def test_a_damaged_store_is_named(here, intake):
    intake({"voval_123_1_bot.py": bot(1)})
    (here / "bots/.contest/contest.db").write_text("not a database" * 100)
    assert "contest.db" in here.refuses("contest", "status")


def test_versions_share_the_files_that_did_not_change(here, intake):
    weights = random.Random(0).randbytes(1 << 20)
    for week in range(1, 7):
        intake({f"al_123_{week}_bot.py": bot(week), f"al_123_{week}_w.bin": weights}, replace=True)
    size = sum(path.stat().st_size for path in (here / "bots").rglob("*") if path.is_file())
    assert (state(here, intake), size // len(weights)) == ({"al": 6}, 2)
