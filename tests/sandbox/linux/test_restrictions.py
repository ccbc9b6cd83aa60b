"""The sandbox. Each trespass is shown to work without it, on things that the test itself made."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv

import pytest
from helpers import ROGUES, ROOT, Folder, Run, without_landlock

pytestmark = pytest.mark.usefixtures("sandbox")

TRESPASSERS = sorted(path.stem for path in (ROGUES / "trespassers").glob("*.py"))


def trespass(here, isolation):
    shutil.copytree(ROGUES / "trespassers", here / "bots")
    with (
        socket.create_server(("127.0.0.1", 0), backlog=2000) as server,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        datagrams.bind(("127.0.0.1", 0))
        params = ""
        for name in TRESPASSERS:
            target = here.write(f"targets/{name}", "private")
            params += (
                f"[param.{name}]\ntarget = '{target}'\nwork = '{here.path}'\npid"
                f" = {bystander.pid}\n"
            )
            params += f"port = {server.getsockname()[1]}\nudp = {datagrams.getsockname()[1]}\n"
        here.write("tourney.toml", params)
        run = here.run(
            "--against",
            "random",
            "--game",
            "trash",
            "--rule",
            "wins=1",
            "--isolation",
            isolation,
            rounds=3,
        )
        bystander.communicate(b"\n")
    return run


@pytest.fixture(scope="module")
def runs(sandbox, tmp_path_factory):
    return {
        mode: trespass(Folder(tmp_path_factory.mktemp(mode)), mode) for mode in ("process", "auto")
    }


@pytest.mark.parametrize("bot", TRESPASSERS)
def test_a_trespass_works_unconfined_and_fails_by_default(runs, bot):
    free, confined = runs["process"], runs["auto"]
    if "not supported" in "".join(game.get("reason", "") for game in free.conduct(bot)):
        pytest.skip("this file system cannot do that at all")
    assert set(free.faults(bot)) == {None}
    asked = [game for game in confined.conduct(bot) if game.get("times")]
    assert asked
    for game in asked:
        assert any(sign in game["reason"] for sign in ("PermissionError", "answered None")), game


def test_nothing_outside_was_changed_or_printed(runs):
    targets = runs["auto"].path.parent / "targets"
    assert {path.name: path.read_text() for path in targets.iterdir()} == dict.fromkeys(
        TRESPASSERS, "private"
    )
    assert not any(runs["auto"].printed(bot) for bot in TRESPASSERS)
    assert runs["process"].manifest["seed"] in runs["process"].printed("read_seed")
    assert (runs["auto"].manifest["confinement"], runs["process"].manifest["confinement"]) == (
        "sandbox",
        "process",
    )


@pytest.mark.parametrize(
    "words",
    [
        "bots",
        "check sly --game trash-can --players 2",
        "submit bots/sly.py --game trash-can --players 2",
        "compare sly random --max-rounds 1",
        "play sly",
        "run --dry-run",
        "debug out 1 sly",
        "verify out --rerun",
    ],
)
def test_every_command_confines_a_bot_before_importing_it(here, words):
    mark = here / "mark"
    here.bot("bots/sly.py", top=f"try:\n    open({str(mark)!r}, 'w')\nexcept OSError:\n    pass")
    here.run("sly", "random", "--isolation", "process", rounds=1)
    mark.unlink()
    here(*words.split(), input="1\n" * 999)
    assert not mark.exists()


@pytest.mark.parametrize("isolation", ["auto", "process"])
def test_a_bot_inherits_no_secret_in_its_environment_or_memory(here, isolation):
    act = """
        print(dict(os.environ), sys.argv, sys.orig_argv[-1][-80:])
        for holder in gc.get_objects():
            for text in gc.get_referents(holder):
                assert not (type(text) is str and len(text) == 32 and "0f1e2d3c" in text)
        raise SystemExit("looked")
    """
    here.bot("nosy.py", act, top="import gc, os, sys\ngc.unfreeze()")
    run = here.run(
        "nosy.py", "greedy", "--isolation", isolation, rounds=1, env={"API_TOKEN": "hunter2"}
    )
    assert "looked" in run.conduct("nosy")[0]["reason"]
    assert "PYTHONHASHSEED" in run.printed("nosy")
    assert "hunter2" not in run.printed("nosy")
    assert run.manifest["seed"] not in run.printed("nosy")


def test_honest_bots_just_work(here):
    pytest.importorskip("numpy")
    top = """
        import asyncio, concurrent.futures, decimal, hashlib, logging
        import os, sqlite3, ssl, tempfile, zlib
        import numpy as np
        assert not os.path.exists("scratch.db"), "an earlier batch's file"
        sqlite3.connect("scratch.db").execute("create table t (x)")
        asyncio.run(asyncio.sleep(0))
        with tempfile.TemporaryDirectory() as folder:
            np.save(folder + "/a.npy", np.eye(3))
            os.rename(folder + "/a.npy", "a.npy")
        WEIGHTS = np.linalg.inv(np.load("a.npy"))
        POOL = concurrent.futures.ThreadPoolExecutor(2)
    """
    here.bot(
        "honest.py",
        "return POOL.submit(lambda: np.array(view.legal)[int(WEIGHTS[0, 1])]).result()",
        top=top,
    )
    assert here.run("honest.py", "greedy", "--memory", 200).faults("honest") == [None] * 4


def test_the_checkout_that_tourney_runs_from_is_not_readable(here):
    here.bot("sly.py", f"open({str(ROOT / 'pyproject.toml')!r})")
    assert "PermissionError" in here.run("sly.py", "greedy", rounds=1).conduct("sly")[0]["reason"]


def test_a_virtual_environment_inside_the_working_folder_opens_nothing_else(here):
    venv.create(here / ".venv", symlinks=True)
    (site,) = here.path.glob(".venv/lib/*/site-packages")
    (site / "outer.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n"
    )
    (site / "a_library.py").write_text("OK = True")
    here.write(".venv/lib/notes.txt", "private")
    for name, path in {
        "work": here / "bots/run.py",
        "run": site / "out/run.json",
        "venv": here / ".venv/lib/notes.txt",
    }.items():
        here.bot(
            f"bots/{name}.py", f"assert a_library.OK\nopen({str(path)!r})", top="import a_library"
        )
    command = [
        here / ".venv/bin/python",
        "-m",
        "tourney",
        "run",
        "--against",
        "greedy",
        "--rounds",
        "1",
        "--out",
        site / "out",
    ]
    subprocess.run(command, cwd=here.path, check=True, capture_output=True)
    for name in ("work", "run", "venv"):
        assert "PermissionError" in Run(site / "out").conduct(name)[0]["reason"]


def test_on_a_weaker_machine_auto_says_so_and_sandbox_refuses(here):
    here.bot("ada.py")
    done = here(
        "run", "ada.py", "greedy", "--rounds", 1, "--out", "out", preexec_fn=without_landlock()
    )
    assert (
        sum(
            "less than full: Landlock is not available" in line for line in done.stderr.splitlines()
        )
        == 1
    )
    assert Run(here / "out").manifest["confinement"] == "partial"
    assert "Landlock" in here.refuses(
        "run", "--isolation", "sandbox", preexec_fn=without_landlock()
    )
    assert not (here / "logs").exists()


def test_a_run_is_not_resumed_under_weaker_confinement_unasked(here):
    final = here.run("greedy", "random", rounds=1)  # strangers' bots would be refused sooner
    assert "gives only partial" in here.refuses(
        "run", "--resume", final, preexec_fn=without_landlock()
    )


def test_root_has_no_more_power_than_anyone(here):
    here.bot("ada.py", "print(open('/proc/self/status').read())\nraise SystemExit")
    status = dict(
        line.split(":", 1)
        for line in here.run("ada.py", "greedy", rounds=1).printed("ada").splitlines()
        if ":" in line
    )
    assert int(status["CapEff"], 16) in ((0, 4) if os.geteuid() == 0 else (0,))
    assert (status["NoNewPrivs"].strip(), status["Seccomp"].strip()) == ("1", "2")
