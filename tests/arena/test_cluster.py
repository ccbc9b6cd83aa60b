"""A cluster confines bots, and one that is unlike this machine or goes away says so."""

import os
import shutil
import socket

import pytest
from helpers import ROOT, Run, until, without_landlock

# Functions that are sent as bytecode are rebuilt by cloudpickle, and crash another Python.
ANOTHER_PYTHON = """
    import os, sys
    def crash_on_bytecode(event, details):
        if event == "pickle.find_class" and details[1] == "_make_function":
            os._exit(1)
    sys.addaudithook(crash_on_bytecode)
"""


@pytest.mark.parametrize(
    ("lost", "cause"), [("worker", "workers have gone"), ("scheduler", "has stopped answering")]
)
@pytest.mark.slow
def test_a_run_stops_and_says_why_when_its_cluster_goes(here, cluster, lost, cause):
    site = here.write("site/sitecustomize.py", ANOTHER_PYTHON).parent
    worker = cluster.add_worker(env=os.environ | {"PYTHONPATH": str(site)})
    words = ("greedy", "random", "--rounds", 20_000, "--out", "out", "--cluster", cluster.address)
    with here.start("run", *words) as runner:
        log = here / "out/games.jsonl"
        until(lambda: runner.poll() is not None or (log.exists() and log.stat().st_size))
        {"worker": worker, "scheduler": cluster.processes[0]}[lost].kill()
        errors = runner.communicate(timeout=90)[1]
    assert runner.returncode == 2
    assert cause in errors
    assert "tourney run --resume out" in errors
    assert "Traceback" not in errors
    assert Run(here / "out").records


def test_bots_are_confined_on_a_worker(here, cluster, sandbox):
    cluster.add_worker()
    here.bot("sly.py", f"open({str(cluster.folder / 'scheduler.json')!r})")
    assert (
        "PermissionError"
        in here.run("sly.py", "greedy", "--cluster", cluster.address).conduct("sly")[0]["reason"]
    )


@pytest.mark.slow
def test_a_worker_with_another_tourney_is_refused(here, cluster, tmp_path):
    other = tmp_path / "other"
    shutil.copytree(ROOT / "tourney", other / "tourney")
    (other / "tourney/__init__.py").write_text(
        (ROOT / "tourney/__init__.py").read_text() + "__version__ = '0.1'\n"
    )
    cluster.add_worker(env=os.environ | {"PYTHONPATH": str(other)})
    assert "it has tourney 0.1" in here.refuses("run", "--cluster", cluster.address)
    assert not (here / "logs").exists()


def test_a_worker_with_weaker_confinement_is_refused(here, cluster, sandbox):
    cluster.add_worker(preexec_fn=without_landlock())
    assert "gives only partial" in here.refuses("run", "--cluster", cluster.address)


@pytest.mark.slow
def test_an_unreachable_cluster_or_a_missing_extra_is_named(here):
    here.write("hidden/distributed.py", "raise ImportError")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert "`cluster` extra" in here.refuses(
            "run", "--cluster", address, env={"PYTHONPATH": "hidden"}
        )
        pytest.importorskip("distributed")
        assert "Cannot reach a Dask scheduler" in here.refuses("run", "--cluster", address)
    assert not (here / "logs").exists()
