"""The machine's faults are never a bot's, and sleeping cannot stretch a run."""

import errno
import json
import os
import pty
import shlex
import subprocess
import sys

import psutil
import pytest
from downloads import bot
from helpers import TOURNEY, Run, failing, until
from packing import tarred, zipped

pytestmark = pytest.mark.usefixtures("sandbox")


def mounted(here, mount, *words, status=0):
    """Type a command in a mount namespace of its own, where TMPDIR is the folder `tmp`."""
    (here / "tmp").mkdir(exist_ok=True)
    unshare = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*unshare, mount], cwd=here.path, capture_output=True).returncode:
        pytest.skip("this machine allows no mount namespace")
    done = subprocess.run(
        [*unshare, f"{mount} && exec {shlex.join([*TOURNEY, *map(str, words)])}"],
        cwd=here.path,
        env=here.env({"TMPDIR": str(here / "tmp")}),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    return done.stdout + done.stderr


def test_bots_shows_all_that_was_tried(here):
    machine = here.json("bots")["machine"]
    assert machine["confinement"] == "sandbox"
    assert {found["need"]: found["ok"] for found in machine["findings"]} == dict.fromkeys(
        ("read", "write", "execute", "clock", "memory", "files", "syscalls"), True
    )


@pytest.mark.parametrize(
    ("syscall", "problem"),
    [
        ("landlock_add_rule", "Landlock's grants do not hold for Python's libraries"),
        ("landlock_restrict_self", "it accepts rules but does not apply them"),
    ],
)
def test_where_landlock_only_seems_to_work_it_is_said_and_no_bot_is_blamed(here, syscall, problem):
    here.bot("bots/ada.py", top="import sqlite3")
    said = here("bots", preexec_fn=failing(syscall, 0)).stdout
    assert (problem in said, "a part of the sandbox" in said) == (True, True)
    assert "does not load" not in said


def test_the_refusal_of_a_weaker_machine_says_what_to_do(here):
    here.write("tourney.toml", 'isolation = "sandbox"')
    weak = failing("landlock_create_ruleset", errno.ENOSYS)
    assert "add --isolation auto" in here.refuses("check", "random", preexec_fn=weak)


def test_a_temporary_folder_that_runs_no_programs_is_not_held_against_a_compiled_bot(here):
    noexec = "mount -t tmpfs -o noexec none tmp"
    here.bot("bots/ada.py")
    assert "failed  Compiled bots cannot run" in mounted(here, noexec, "bots")
    here.write("built/bot", b"\x7fELF")
    here.write("built/bot.toml", 'command = "./bot"')
    assert "set TMPDIR" in mounted(here, noexec, "check", "built", status=2)


def test_a_machine_that_cannot_measure_memory_says_so(here):
    said = mounted(here, "mount -t tmpfs none /proc", "bots")
    assert "--memory has no effect" in said


def test_without_a_peak_the_memory_that_is_resident_counts(monkeypatch):
    from tourney.sandbox.linux import meters

    status = {b"VmRSS": 5000, b"Threads": 3}  # all that gVisor gives
    monkeypatch.setattr(meters, "_status", lambda _: dict(status))
    assert meters.read_usage(os.getpid())[:2] == (5000 * 1024, 3)


@pytest.mark.parametrize("isolation", ["auto", "process", "none"])
def test_a_full_disk_stops_the_run_even_if_the_file_has_gone(here, isolation):
    act = "with tempfile.TemporaryFile() as file:\n    file.write(bytes(5 << 20))"
    here.bot("ada.py", act, top="import tempfile")
    words = ("run", "ada.py", "greedy", "--jobs", 1, "--out", "out", "--isolation", isolation)
    assert "is full" in mounted(here, "mount -t tmpfs -o size=2m none tmp", *words, status=2)
    assert Run(here / "out").records == []


def test_a_bot_cannot_stop_a_run_by_saying_that_the_disk_is_full(here):
    here.bot("liar.py", "raise OSError(28, 'No space left on device')")
    assert here.run("liar.py", "greedy", "--jobs", 1, rounds=1).faults("liar") == ["crash"] * 2


def test_a_killed_zygote_stops_the_run_and_leaves_nothing_behind(here, tmp_path):
    here.bot("ada.py", "open('busy', 'w')\ntime.sleep(600)", top="import time")
    words = ("run", "ada.py", "twin=ada.py", "--jobs", 1, "--move-time", 600, "--out", "out")
    with here.start(*words, env={"TMPDIR": str(tmp_path)}) as runner:
        until(lambda: list(tmp_path.glob("tourney-*/*/busy")))
        (zygote,) = psutil.Process(runner.pid).children()
        zygote.kill()
        errors = runner.communicate()[1]
    assert (runner.returncode, "Traceback" in errors) == (2, False)
    assert "The process that starts bots has ended" in errors
    assert (Run(here / "out").records, list(tmp_path.glob("tourney-*"))) == ([], [])


def test_a_bot_shares_the_referees_session_but_not_its_terminal(here):
    here.bot("ada.py", top="print(*open('/proc/self/stat').read().split()[5:7])")
    screen, terminal = pty.openpty()
    login = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    words = ["run", "ada.py", "greedy", "--jobs", "1", "--rounds", "1", "--out", "out"]
    command = [sys.executable, "-c", login, *TOURNEY, *words]
    with subprocess.Popen(command, stdin=terminal, cwd=here.path) as runner:
        os.close(terminal)
        with pytest.raises(OSError, match="Input/output"):  # noqa: PT012 - the terminal closes
            while os.read(screen, 4096):
                pass
    os.close(screen)
    assert Run(here / "out").printed("ada").splitlines() == [f"{runner.pid} 0"] * 2


@pytest.mark.slow
def test_sleep_is_bounded_in_a_game_and_counted_by_check_and_a_dry_run(here):
    here.bot("dozy.py", "time.sleep(0.9)\nreturn view.legal[0]", top="import time")
    quick = ("--move-time", 0.1, "--game", "trash-pandas", "--players", 2, "--json")
    with (
        here.start("check", "dozy.py", *quick) as confined,
        here.start("check", "dozy.py", *quick, "--isolation", "process") as unconfined,
        here.start("run", "dozy.py", "greedy", "--dry-run", "--jobs", 1, *quick) as dry_run,
    ):
        *checkups, forecast = (
            json.loads(started.communicate()[0]) for started in (confined, unconfined, dry_run)
        )
    for checkup in checkups:
        assert "the limit of 3.3 s for one game" in checkup["problems"][0]["reason"]
        (trial,) = checkup["trials"]
        assert trial["wall_time"] * trial["games"] > checkup["asleep"] >= 3.3
    assert forecast["seconds"] > 4 * 3 * 3.3  # four batches, each with three games before the bench


@pytest.mark.parametrize("name", ["ada.zip", "ada.tar.gz"])
def test_a_disk_that_fills_while_an_entry_is_read_is_not_its_senders_fault(here, name):
    files = {"bot.py": bot(), "weights": bytes(4 << 20)}
    here.write(name, zipped(files) if name.endswith(".zip") else tarred(files))
    mounted(here, "mount -t tmpfs -o size=2m tmpfs tmp", "submit", name, status=2)
    assert not (here / "bots").exists()
