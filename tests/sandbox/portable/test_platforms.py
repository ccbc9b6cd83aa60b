"""What differs from one system to another. These run on all of them."""

import email
import io
import json
import sys
import threading
import zipfile
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, HTTPServer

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


def test_a_build_makes_the_program_from_a_copy_and_its_failure_is_told(here):
    command = ["python", "made.py", "pass", "pass"]
    here.write("my bot/bot.toml", f'build = ["python", "make.py"]\ncommand = {command!r}')
    here.write("my bot/source.txt", PROGRAM)
    here.write("my bot/make.py", "import os; os.rename('source.txt', 'made.py')")
    trial = ("--game", "trash", "--players", 2, "--rounds", 1, "--isolation", "process")
    assert here.json("check", "my bot", *trial)["ok"]
    assert {file.name for file in (here / "my bot").iterdir()} == {
        "bot.toml",
        "source.txt",
        "make.py",
    }
    here.write("my bot/make.py", "raise SystemExit('error: no such luck')")
    (problem,) = here.json("check", "my bot", *trial, status=1)["problems"]
    assert (problem["kind"], "no such luck" in problem["reason"]) == ("build", True)


class Contest(BaseHTTPRequestHandler):
    """It stands in for `tourney serve`, which needs Linux, and accepts whatever it is sent."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        form = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body
        self.server.entries += email.message_from_bytes(form, policy=HTTP).iter_parts()
        self.do_GET()

    def do_GET(self):
        receipt = {"source": "upload", "bot": "team", "status": "accepted"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"upload": "1", "receipt": receipt}).encode())


@pytest.fixture
def site():
    with HTTPServer(("127.0.0.1", 0), Contest) as server:
        server.entries = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_submit_to_sends_a_bots_files_unchanged_in_a_zip(here, site):
    here.write("zoë.py", b"one\r\n")
    here.write("my bot/bot.py", b"two\r\n")
    here.write("my bot/data/größe.txt", b"three\n")
    for entry in ("zoë.py", "my bot"):
        link = f"http://127.0.0.1:{site.server_port}/me/secret"
        assert "accepted" in here("submit", entry, "--to", link, env={"no_proxy": "*"}).stdout
    file, folder = site.entries
    single, archive = (
        zipfile.ZipFile(io.BytesIO(it.get_payload(decode=True))) for it in (file, folder)
    )
    assert (file.get_filename(), single.read("zoë.py")) == ("zoë.zip", b"one\r\n")
    assert {name: archive.read(name) for name in archive.namelist()} == {
        "bot.py": b"two\r\n",
        "data/größe.txt": b"three\n",
    }


@pytest.mark.parametrize("words", [["rules", "trash"], ["rules", "--json"], ["run", "--help"]])
def test_a_closed_pipe_is_no_error(here, words):
    with here.start(*words) as process:
        process.stdout.close()
        errors = process.stderr.read()
    assert (process.returncode, errors) == (141, "")
