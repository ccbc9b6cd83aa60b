"""A build's sandbox and limits. Each aims only at what the test made, and ends by itself."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from helpers import alive, failing, until

from tourney.bots.reading import load_bot
from tourney.errors import RunnerFailure
from tourney.sandbox import interpreter
from tourney.sandbox.builds import building
from tourney.sandbox.builds.failures import explain_failure
from tourney.sandbox.builds.supervisor import BuildJob, BuildLimits, BuildResult
from tourney.sandbox.host import Host
from tourney.sandbox.protocol import Forfeit
from tourney.settings import Limits

pytestmark = pytest.mark.usefixtures("sandbox")

ISOLATIONS = pytest.mark.parametrize(
    "confined", [True, pytest.param(False, marks=pytest.mark.slow)], ids=["sandbox", "process"]
)


@pytest.fixture
def build(tmp_path, monkeypatch):
    def build(script, more=None, confined=True, **limits):
        monkeypatch.setattr(building, "LIMITS", BuildLimits(**limits))
        source = {"build.sh": script.encode()} | (more or {})
        try:
            private = [tmp_path] if confined else None
            return building.build(["sh", "build.sh"], source, tmp_path / "build", private)
        finally:
            assert not (tmp_path / "build").exists()

    return build


def refusal(build, *arguments, **options):
    with pytest.raises(Forfeit) as raised:
        build(*arguments, **options)
    return raised.value


def python(code):
    return f"{sys.executable} -S - <<'END'\n{code}\nEND\n"


def sleepers(seconds):
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if process.info["cmdline"] == ["sleep", seconds] and alive(process)
    ]


@pytest.fixture
def nap():
    """A length of sleep by which this test's processes can be told from any others."""
    return f"40.{os.getpid()}"


TRESPASSES = """
import json, os, socket
def works(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True
json.dump({{
    "read": works(lambda: open({target!r}).read()),
    "list": works(lambda: os.listdir(os.path.dirname({target!r}))),
    "write": works(lambda: open({target!r}, "a").write("!")),
    "empty": works(lambda: os.truncate({target!r}, 3)),
    "link": works(lambda: os.link({target!r}, os.environ["HOME"] + "/link")),
    "beside": works(lambda: open("../beside", "w")),
    "connect": works(lambda: socket.create_connection(("127.0.0.1", {port}))),
    "signal": works(lambda: os.kill({pid}, 0)),
    "spy": works(lambda: open("/proc/{pid}/environ").read()),
    "secret": "SECRET" in os.environ,
}}, open("found.json", "w"))
os.chmod({target!r}, 0o777)
os.utime({target!r}, (5, 5))
"""


@pytest.mark.parametrize("confined", [True, False])
def test_a_trespass_works_unconfined_and_fails_in_the_sandbox(
    build, tmp_path, monkeypatch, confined
):
    monkeypatch.setenv("SECRET", "1")
    target = tmp_path / "target"
    target.write_text("private")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        code = TRESPASSES.format(
            target=str(target), port=server.getsockname()[1], pid=bystander.pid
        )
        found = json.loads(build(python(code), confined=confined)["found.json"])
    assert found.pop("secret") is False
    assert found == dict.fromkeys(found, not confined)
    after = target.stat()
    changes = (target.read_text() != "private", after.st_mode & 0o777 == 0o777, after.st_mtime == 5)
    assert changes == (not confined,) * 3


def test_a_build_runs_what_it_makes_and_has_the_habits_of_a_makefile(build, tmp_path):
    (outside := tmp_path / "outside").write_text("")
    script = f"""set -e
        ln -s {outside} link
        printf '#!/bin/sh\\necho made' > tool; chmod +x tool; ./tool > made
        rm link; mkdir out; cp -p made out/copy; mv made "$TMPDIR"; touch out/copy; nproc > cores
    """
    built = build(script)
    assert (built["out/copy"], built["cores"], "made" in built) == (b"made\n", b"1\n", False)
    assert not outside.stat().st_mode & 0o111


@ISOLATIONS
def test_nothing_of_a_build_outlives_it(build, nap, confined):
    leave = "setsid " if confined else ""  # only the sandbox follows what leaves its group
    build(f"({leave}sleep {nap} &); sleep 0.3", confined=confined)
    assert not sleepers(nap)


def test_its_processes_are_counted_before_they_run(build, nap):
    fault = refusal(build, f"for n in $(seq 60); do sleep {nap} & echo $n; done; wait", tasks=20)
    assert "the limit of 20 processes and threads" in fault.reason
    assert (fault.traceback.split()[-1], sleepers(nap)) == ("19", [])


HOLD = "import time; held = bytearray(b'x') * (40 << 20); time.sleep(30)"
SPIN = "import time\nwhile time.process_time() < 0.15: pass"
HIDE = "import os, time\nfile = open('x', 'w'); os.unlink('x'); file.truncate(2 << 20)\n"
EXCESSES = {
    "threads": (
        python("import threading as t\nfor _ in range(40): t.Timer(30, int).start()"),
        {"tasks": 20},
        "20 processes and threads",
    ),
    "unreaped": (
        python("import os\nfor _ in range(40): os.fork() or os._exit(0)"),
        {"tasks": 20},
        "20 processes and threads",
    ),
    "memory": (f"hold() {{\n{python(HOLD)}}}\nhold & hold & hold", {"memory": 100}, "100 MB of"),
    "short processes": (f"for n in $(seq 9); do\n{python(SPIN)}done", {"seconds": 0.9}, "0.9 s"),
    "sleep": ("sleep 30", {"seconds": 0.5}, "0.5 s"),
    "disk": ("truncate -s 2M a $HOME/b", {"disk": 3}, "3 MB and"),
    "deleted files": (
        "truncate -s 2M a\n" + python(HIDE + "time.sleep(30)"),
        {"disk": 3},
        "3 MB and",
    ),
    "files": ("touch $(seq 60)", {"files": 50}, "50 files"),
}


@pytest.mark.parametrize("case", EXCESSES)
def test_each_limit_is_for_all_its_processes_together(build, case):
    script, limits, named = EXCESSES[case]
    reason = refusal(build, script, **limits).reason
    assert (reason.startswith("Its build was stopped"), named in reason) == (True, True)


@pytest.mark.slow
@pytest.mark.parametrize("case", ["threads", "memory", "short processes", "sleep", "disk"])
def test_the_limits_hold_without_the_sandbox_too(build, case):
    script, limits, named = EXCESSES[case]
    assert named in refusal(build, script, confined=False, **limits).reason


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("ln -s build.sh bot", "bot is a link"),
        ("truncate -s 51M bot", "larger than 50 MB"),
        ("mkdir bot.toml; touch bot.toml/x", "a file named bot.toml/x"),
    ],
)
def test_what_it_leaves_is_held_to_the_rules_of_an_entry(build, script, reason):
    assert reason in refusal(build, script).reason


def test_a_build_cannot_put_a_link_in_the_place_of_its_folder(build, tmp_path):
    (tmp_path / "rival").mkdir()
    (tmp_path / "rival/secret").write_text("")
    built = build(f"cd ..; mv entry home/old && ln -s {tmp_path}/rival entry; true")
    assert "secret" not in built


def test_a_missing_toolchain_is_the_organisers_problem(build):
    fault = refusal(build, "no-such-compiler bot.c")
    assert "'no-such-compiler', which is not installed" in fault.reason
    assert "the organiser" in fault.reason


def test_a_toolchain_under_a_home_folder_is_read_and_its_neighbours_are_not(
    build, tmp_path_factory, monkeypatch
):
    home = tmp_path_factory.mktemp("home")
    files = {
        "sdk/bin/zig": f"#!/bin/sh\ncat {home}/sdk/lib/std",
        "sdk/lib/std": "library",
        "sdk/credentials": "token",
        "bin/upload": "#!/bin/sh\n",
        "tools/ninja": "#!/bin/sh\necho ninja",  # in no `bin`, so it has no neighbours
        "tools/notes": "private",
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
        (home / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin:{home}/sdk/bin:{home}/tools:{os.environ['PATH']}")
    private = f"{home}/sdk/credentials {home}/bin/upload {home}/tools/notes"
    fault = refusal(build, f"zig; ninja; cat {private}; upload")
    assert (fault.traceback[:12], fault.traceback.count("Permission denied")) == ("libraryninja", 3)
    assert "'upload', which is installed where the sandbox cannot" in fault.reason


@pytest.mark.parametrize(
    ("output", "line"),
    [
        (
            "a.c:1:2: warning: unused\n   1 | puts(\" error: no\");\na.c:3:4: error: no ';'\nbye",
            "a.c:3:4: error: no ';'",
        ),
        ("warning: unused\n" * 900 + "Bot.java:3: error: no", "Bot.java:3: error: no"),
        ("error[E0425]: no `x`\n --> src/main.rs:1:2\n  |", "no `x` --> src/main.rs:1:2"),
        ("a.c:(.text): undefined reference to `f'\ncollect2: error: ld", "reference to `f'"),
        ("make: git: No such file or directory\na.c:1:1: fatal error: b.h", "fatal error: b.h"),
        ("no weights\nmake: *** [Makefile:2: bot] Error 1", "failed: no weights"),
        ("", "it printed nothing, and its exit status was 3."),
    ],
    ids=["gcc", "javac", "rustc", "ld", "an optional tool", "make", "silence"],
)
def test_the_first_error_is_the_reason(output, line):
    fault = explain_failure(BuildResult(3, output), BuildJob(["make"], Path("/build")))
    assert fault.reason.endswith(line)
    assert output.rpartition("\n")[2] in fault.traceback


def test_source_from_windows_builds_like_any_other(build):
    files = {"Bot.java": "\ufeffé\r\n".encode(), "a.cpp": "é\r\n".encode("utf-16"), "w": b"\r\n"}
    built = build("\ufeffcat Bot.java a.cpp w > all\r\n", files)
    assert built["all"] == "é\né\n\r\n".encode()


def started(tmp_path, nap, **options):
    """A process that waits for a build, as tourney's would."""
    code = (
        "import signal, sys, pathlib; from tourney.sandbox.builds.building import build\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it\n"
        "build(['sh', '-c', f'setsid sleep {sys.argv[2]}'], {}, pathlib.Path(sys.argv[1]), [])"
    )
    command = [sys.executable, "-c", code, tmp_path / "build", nap]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("victim", ["tourney", "supervisor", "ctrl-c"])
def test_however_tourney_ends_the_build_goes_with_it(tmp_path, nap, victim):
    with started(tmp_path, nap, start_new_session=True) as waiting:
        until(lambda: sleepers(nap))
        (supervisor,) = psutil.Process(waiting.pid).children()
        if victim == "ctrl-c":
            os.killpg(waiting.pid, signal.SIGINT)
        else:
            (waiting if victim == "tourney" else supervisor).kill()
        said = waiting.communicate()[1]
    until(lambda: not (sleepers(nap) or alive(supervisor) or (tmp_path / "build").exists()), 20)
    assert (RunnerFailure.__name__ in said) == (victim == "supervisor")


def test_where_ptrace_is_forbidden_nothing_is_built_and_the_machine_is_named(tmp_path, nap):
    with started(tmp_path, nap, preexec_fn=failing("ptrace", 1)) as waiting:
        assert "cannot be built on this machine, which forbids ptrace" in waiting.communicate()[1]


# Kernels that this machine is not. A ruleset of an older ABI behaves here as it does there.
OLD_LANDLOCK = "py_landlock.get_abi_version = lambda: 1"
RHEL_9 = """
def create_ruleset(asked, create=py_landlock.create_ruleset):
    if asked.scoped & py_landlock.Scope.SIGNAL:
        raise py_landlock.RulesetError("Invalid argument")
    return create(asked)
py_landlock.create_ruleset = create_ruleset
py_landlock.get_abi_version = lambda get=py_landlock.get_abi_version: min(6, get())
"""


def pretend(monkeypatch, kernel):
    boot = interpreter._BOOT.replace("gc.enable()", f"import py_landlock\n{kernel}\ngc.enable()")
    monkeypatch.setattr(interpreter, "_BOOT", boot)


def greet(here, name):
    with (
        Host("auto", [here.path]) as host,
        host.table([load_bot(here / name)], Limits()) as table,
    ):
        table[0].greet()
        return host


def test_a_kernel_that_refuses_the_scope_of_signals_still_protects_files(here, monkeypatch):
    pretend(monkeypatch, RHEL_9)
    here.bot("ada.py", top=f"open({str(here / 'ada.py')!r})")
    with pytest.raises(Forfeit, match="PermissionError"):
        greet(here, "ada.py")


def test_under_the_first_landlock_nobody_is_blamed_for_moving_a_file(here, build, monkeypatch):
    pretend(monkeypatch, OLD_LANDLOCK)
    monkeypatch.setattr("py_landlock.get_abi_version", lambda: 1)
    move = "import os; os.mkdir('a'); os.rename('build.sh', 'a/b')"
    assert "before Linux 5.19" in refusal(build, python(move)).reason
    here.bot("ada.py", top=move.replace("build.sh", "ada.py"))
    with pytest.raises(RunnerFailure, match="ada cannot play on this machine"):
        greet(here, "ada.py")
