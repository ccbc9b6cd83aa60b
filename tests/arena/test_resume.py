"""Nothing lost: interruptions, torn writes, a full disk, and a cluster."""

import os
import random
import resource
import signal
import time

import psutil
import pytest
from helpers import SEED, Folder, Run, until

WORDS = (
    "--game",
    "trashed",
    "--rule",
    "wins=1",
    "--rule",
    "slots=6",
    "--rounds",
    400,
    "--seed",
    SEED,
)


def enter(here):
    here.bot(
        "bots/ada.py",
        "return view.legal[next(CALLS) % len(view.legal)]",
        top="import itertools\nCALLS = itertools.count()",
    )
    here.bot("bots/bo.py")
    here.bot("bots/cy.py", "return view.legal[0] if self.rng.random() < 0.99 else None")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    here = Folder(tmp_path_factory.mktemp("unbroken"))
    enter(here)
    here("run", *WORDS, "--out", "out")
    return Run(here / "out")


def logged(here):
    path = here / "out/games.jsonl"
    return path.read_bytes().count(b"\n") if path.exists() else -1


def interrupted(here, sent=signal.SIGINT, *flags):
    enter(here)
    with here.start("run", *WORDS, "--out", "out", *flags) as runner:
        until(lambda: logged(here) >= 300)
        runner.send_signal(sent)
        errors = runner.communicate()[1]
    assert logged(here) < 2400
    return Run(here / "out"), errors


def assert_whole(here, unbroken):
    run = Run(here / "out")
    assert (run.log, run.standings) == (unbroken.log, unbroken.standings)
    assert sorted(os.listdir(run)) == sorted(os.listdir(unbroken))
    assert (run / "evidence.jsonl").read_bytes().count(b"\n") == 2400
    here("verify", run)


@pytest.mark.slow
def test_an_interrupted_run_is_usable_and_resumes_with_the_archived_bots(here, unbroken):
    run, errors = interrupted(here)
    assert "tourney run --resume out" in errors
    table = here.json("standings", run)
    assert (table["partial"], table["digest"], table["games"]) == (True, None, 6 * table["rounds"])
    for words in (["standings", run], ["games", run], ["replay", run, 7], ["verify", run]):
        assert "partial" in here(*words).stderr
    assert "not finished" in here.refuses("replay", run, 2400)
    here.write("bots/ada.py", "broken(")
    (here / "bots/bo.py").unlink()
    here("run", "--resume", "out", "--jobs", 1)
    assert_whole(here, unbroken)
    here("run", "--resume", "out")  # which has nothing left to do
    assert_whole(here, unbroken)


def test_a_run_resumes_after_sigkill_in_the_middle_of_a_write(here, unbroken):
    run, _ = interrupted(here, signal.SIGKILL)
    (run / "games.jsonl").write_bytes(run.log[:-9])
    here("run", "--resume", "out")
    assert_whole(here, unbroken)


@pytest.mark.slow
def test_kills_at_random_points_and_torn_writes_lose_nothing(here, unbroken):
    rng = random.Random(1)
    run, _ = interrupted(here, signal.SIGKILL)
    for _ in range(5):
        if run.manifest["digest"]:  # a quick machine may have finished between two kills
            break
        for path in [run / "games.jsonl", run / "evidence.jsonl", *run.path.glob("batches/*")]:
            with path.open("ab") as file:
                file.write(b'{"format":1,"id":9' if rng.random() < 0.5 else b"")
                file.truncate(
                    max(
                        0,
                        file.tell() - rng.choice([0, 0, 1, 700]) * (path.name != "evidence.jsonl"),
                    )
                )
        with here.start("run", "--resume", "out") as runner:
            time.sleep(rng.uniform(0.3, 1.5))
            runner.kill()
    here("run", "--resume", "out")
    assert_whole(here, unbroken)


def test_a_background_job_of_a_script_can_be_interrupted_too(here):
    def deafen():
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    with here.start("run", "--rounds", 100_000, "--out", "out", preexec_fn=deafen) as runner:
        until(lambda: logged(here) >= 0)
        runner.send_signal(signal.SIGINT)
        assert runner.wait(60) == 130


def test_resuming_a_finished_run_changes_none_of_its_files(here, final):
    for name in ("games.jsonl", "evidence.jsonl"):
        (final / name).write_bytes((final / name).read_bytes().replace(b"\n", b"\r\n"))
    before = {path: path.read_bytes() for path in final.path.glob("*.json*")}
    here("run", "--resume", final)
    assert {path: path.read_bytes() for path in final.path.glob("*.json*")} == before


def test_part_of_a_round_is_not_counted(here):
    run, _ = interrupted(here)
    (run / "games.jsonl").write_bytes(b"".join(run.log.splitlines(keepends=True)[:64]))
    assert here.json("standings", run)["games"] == 60


@pytest.mark.slow
def test_an_unfinished_log_that_was_saved_with_crlf_resumes(here, unbroken):
    run, _ = interrupted(here)
    (run / "games.jsonl").write_bytes(run.log.replace(b"\n", b"\r\n"))
    here("run", "--resume", "out")
    assert_whole(here, unbroken)


def test_a_full_disk_stops_the_run_and_is_no_bots_fault(here, unbroken):
    enter(here)
    full = here(
        "run",
        *WORDS,
        "--out",
        "out",
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, -1)),
    )
    assert "tourney run --resume out" in full.stderr
    here("run", "--resume", "out")
    assert_whole(here, unbroken)


def test_a_worker_that_is_killed_stops_the_run_and_is_no_bots_fault(here, unbroken):
    enter(here)
    with here.start("run", *WORDS, "--out", "out", "--jobs", 2) as runner:
        until(lambda: logged(here) >= 300)
        next(
            child
            for child in psutil.Process(runner.pid).children()
            if "workers" in child.cmdline()[-1]
        ).kill()
        assert "tourney run --resume out" in runner.communicate()[1]
    assert runner.returncode == 2
    here("run", "--resume", "out")
    assert_whole(here, unbroken)


def test_two_runners_cannot_write_one_folder(here):
    with here.start("run", "--rounds", 100_000, "--out", "out", "--jobs", 1) as runner:
        try:
            until(lambda: logged(here) > 0)
            assert "Another tourney is writing" in here.refuses("run", "--resume", "out")
        finally:
            runner.kill()


def test_a_run_whose_archive_or_games_were_edited_is_not_resumed(here):
    run, _ = interrupted(here)
    edited = b"".join(run.log.splitlines(keepends=True)[1:])
    (run / "games.jsonl").write_bytes(edited)
    assert "was edited" in here.refuses("run", "--resume", "out")
    assert run.log == edited
    here.bot("out/entrants/bo/bo.py", "return view.legal[0]")
    assert "not the bot that played" in here.refuses("run", "--resume", "out")


@pytest.mark.slow
def test_a_cluster_gives_the_local_log_even_if_a_worker_is_killed(here, unbroken, cluster):
    doomed, _ = cluster.add_worker(), cluster.add_worker()
    enter(here)
    with here.start("run", *WORDS, "--out", "out", "--cluster", cluster.address) as runner:
        until(lambda: logged(here) >= 300)
        doomed.kill()
        assert logged(here) < 2400
        errors = runner.communicate()[1]
    assert runner.returncode == 0, errors
    assert_whole(here, unbroken)


@pytest.mark.parametrize("begun_there", [True, False])
@pytest.mark.slow
def test_a_run_resumes_across_the_two_ways(here, unbroken, cluster, begun_there):
    cluster.add_worker()
    there = ("--cluster", cluster.address)
    _, errors = interrupted(here, signal.SIGINT, *there * begun_there)
    assert "Traceback" not in errors
    here("run", "--resume", "out", *there * (not begun_there))
    assert_whole(here, unbroken)
