"""A bot and a build start alike, whatever the shell that started tourney has set."""

import ctypes
import json
import os
import shutil
import signal

import pytest

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.usefixtures("sandbox")

REPORT = """
import ctypes, json, os, resource, signal, sys
def report():
    libc, attributes, size = ctypes.CDLL(None), ctypes.create_string_buffer(256), ctypes.c_size_t()
    libc.pthread_getattr_default_np(attributes)
    libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
    names = [name for name in dir(resource) if name.startswith("RLIMIT_")]
    return json.dumps({
        "limits": {name: resource.getrlimit(getattr(resource, name)) for name in names},
        "thread stack": size.value,
        "umask": os.umask(0o022),
        "modes": [os.stat(path).st_mode for path in (".", __file__)],
        "ignored": [n for n in range(1, 32) if signal.getsignal(n) == signal.SIG_IGN],
        "blocked": sorted(signal.pthread_sigmask(signal.SIG_BLOCK, [])),
        "environment": {k: v for k, v in os.environ.items() if "tourney-" not in v},
    })
"""
COMMAND = """
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print(json.dumps([json.loads(report()), json.load(open("built"))]), file=sys.stderr)
    legal = message["view"]["legal"] if message["type"] == "act" else [None]
    print(json.dumps({"protocol": 1, "action": legal[0]}), flush=True)
"""
SHORT = ("--game", "trashed", "--rule", "wins=1", "--rule", "slots=5")


def odd_shell():
    for name, soft in {
        "STACK": 1 << 20, "NOFILE": 100, "FSIZE": 1 << 24, "CPU": 500, "AS": 1 << 36,
        "DATA": 1 << 35, "MEMLOCK": 0, "MSGQUEUE": 1, "SIGPENDING": 9, "RSS": 1, "NPROC": 9000,
    }.items():  # fmt: skip
        limit = getattr(resource, f"RLIMIT_{name}")
        hard = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (soft if hard < 0 else min(soft, hard), hard))
    os.umask(0o077)
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGALRM):
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2, signal.SIGVTALRM])


@pytest.mark.parametrize("isolation", ["sandbox", "process"])
def test_bots_and_builds_inherit_nothing_from_the_shell(here, isolation):
    here.bot("ada.py", "return view.legal[0]", REPORT, "def __init__(self): print(report())")
    here.write("bo/bot.toml", 'build = ["python", "make.py"]\ncommand = ["python", "bot.py"]')
    here.write("bo/make.py", f"{REPORT}open('built', 'w').write(report())")
    here.write("bo/bot.py", REPORT + COMMAND)

    def reports(out, **options):
        shutil.rmtree(here / "logs/.builds", ignore_errors=True)
        words = ("ada.py", "bo", *SHORT, "--isolation", isolation)
        run = here.run(*words, out=out, rounds=1, **options)
        return [json.loads(run.printed(bot).splitlines()[0]) for bot in ("ada", "bo")]

    usual = reports("usual")
    settings = {"PYTHONOPTIMIZE": "2", "TZ": "Asia/Tokyo", "PATH": f".:{os.environ['PATH']}"}
    assert reports("odd", preexec_fn=odd_shell, env=settings) == usual
    for report in (usual[0], *usual[1]):
        assert report["limits"]["RLIMIT_STACK"] == [8 << 20] * 2


@pytest.mark.parametrize(
    ("name", "hard", "isolation"),
    [("STACK", 4 << 20, "auto"), ("CPU", 999, "process"), ("AS", 1 << 36, "auto")],
)
def test_a_hard_limit_that_is_too_low_is_refused(here, name, hard, isolation):
    def strict_shell():
        resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (hard, hard))
        ctypes.CDLL(None).prctl(24, 24, 0, 0, 0)  # root gives up its right to raise limits

    here.bot("ada.py")
    words = ("run", "ada.py", "random", "--isolation", isolation)
    assert f"RLIMIT_{name} has the hard limit" in here.refuses(*words, preexec_fn=strict_shell)
    assert not list(here.path.glob("logs/*/games.jsonl"))
