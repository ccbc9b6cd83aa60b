"""What differs from one system to another. These run on all of them."""

import sys

import pytest

# It answers as a bot should, having first done what its argument says.
PROGRAM = """
    import json, sys
    exec(sys.argv[1])
    for message in map(json.loads, sys.stdin):
        move = {"action": message["view"]["legal"][0]} if message["type"] == "act" else {}
        if move:
            exec(sys.argv[2])
        print(json.dumps({"protocol": 1} if message["type"] == "hello" else move), flush=True)
"""
LAUNCHER = "import subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]])"


@pytest.mark.skipif(sys.platform == "win32", reason="an ordinary user cannot make links there")
@pytest.mark.parametrize("isolation", ["auto", "process"])
def test_bots_start_when_pythons_prefix_is_a_link_as_homebrews_is(here, tmp_path, isolation):
    (link := tmp_path / "opt").symlink_to(sys.base_prefix)
    here.write(
        "site/sitecustomize.py", f"import sys; sys.base_prefix = sys.base_exec_prefix = '{link}'"
    )
    here.bot("ada.py", top="import zlib")
    words = ("ada.py", "greedy", "--isolation", isolation, "--game", "trash")
    assert here.run(*words, rounds=1, env={"PYTHONPATH": "site"}).faults("ada") == [None, None]


@pytest.mark.parametrize("isolation", ["auto", "process"])
def test_a_bot_has_a_user_name_and_its_scratch_folder_for_a_home(here, isolation):
    act = """
        assert Path.home().samefile(".") and getpass.getuser() == "bot"
        return view.legal[0]
    """
    here.bot("ada.py", act, top="import getpass\nfrom pathlib import Path")
    run = here.run("ada.py", "greedy", "--isolation", isolation, "--game", "trash", rounds=1)
    assert run.faults("ada") == [None, None]


@pytest.mark.parametrize(
    ("at_start", "at_each_move", "fault"),
    [("table = b'x' * (200 << 20)", "pass", "memory"), ("pass", "while True: pass", "timeout")],
)
def test_a_program_behind_a_launcher_is_held_to_the_limits(here, at_start, at_each_move, fault):
    command = ["python", "-c", LAUNCHER, "bot.py", at_start, at_each_move]
    here.write("ada/bot.toml", f"command = {command!r}")
    here.write("ada/bot.py", PROGRAM)
    limits = ("--memory", 150, "--move-time", 0.2, "--isolation", "process")
    trial = ("--game", "trash", "--players", 2, "--rounds", 1)
    report = here("check", "ada", *trial, *limits, status=1).stdout
    assert {"memory": "the limit is 150 MB", "timeout": "of CPU time; the limit"}[fault] in report


def test_a_file_that_is_no_program_is_the_bots_fault(here):
    here.write("ada/bot.toml", 'command = ["bot.exe"]')
    here.write("ada/bot.exe", b"\x7fELF built for nothing")
    report = here("check", "ada", "--isolation", "process", status=1).stdout
    assert "Its command did not start" in report


@pytest.mark.parametrize("words", [["rules", "trash"], ["rules", "--json"], ["run", "--help"]])
def test_a_closed_pipe_is_no_error(here, words):
    with here.start(*words) as process:
        process.stdout.close()
        errors = process.stderr.read()
    assert (process.returncode, errors) == (141, "")
