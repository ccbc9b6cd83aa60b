"""Whatever a bot does costs only its own games: faults, limits and the clock."""

import errno
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from helpers import ROGUES, TOURNEY, Folder, Started, alive, failing, until

import tourney
from tourney.games.chance import Stream

KINDS = {
    "raises": ("crash", "ValueError: no idea (raises.py, line"),
    "exits": ("crash", "SystemExit"),
    "interrupts": ("crash", "KeyboardInterrupt"),
    "dies": ("crash", "exit status 3"),
    "segfaults": ("crash", "signal 11"),
    "reads_input": ("crash", "no keyboard"),
    "returns_none": ("illegal", "It answered None. The legal actions were: "),
    "returns_nonsense": ("illegal", "[/bold]"),
    "long_reply": ("illegal", "over 64 KB"),
    "spins": ("timeout", "of CPU time"),
    "thinks_in_threads": ("timeout", "of CPU time"),
    "sleeps": ("timeout", "asleep or blocked"),
    "hogs_memory": ("memory", "the limit is 100 MB"),
    "hides_memory": ("memory", "the limit is 100 MB"),
    "fills_scratch": ("memory", "scratch folder"),
    "hides_scratch": ("memory", "scratch folder"),
    "many_threads": ("memory", "threads"),
}
BOTH = pytest.mark.parametrize("isolation", ["auto", "process"])
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's scheduler calls")


@pytest.fixture(scope="module", params=["auto", pytest.param("process", marks=pytest.mark.slow)])
def gauntlet(request, tmp_path_factory):
    here = Folder(tmp_path_factory.mktemp("faulty"))
    shutil.copytree(ROGUES / "faulty", here / "bots")
    here.bot("honest.py")
    limits = ("--move-time", 0.5, "--memory", 100, "--isolation", request.param)
    return here, here.run("--against", "honest.py", *limits, "--jobs", 3, rounds=1)


@pytest.mark.parametrize("bot", KINDS)
def test_each_misdeed_forfeits_with_its_kind_and_reason(gauntlet, bot):
    _, run = gauntlet
    if bot.startswith("hides") and run.manifest["confinement"] == "process":
        pytest.skip("only the sandbox sees through that")
    kind, reason = KINDS[bot]
    assert run.faults(bot) == [kind, kind]
    for conduct, record in zip(
        run.conduct(bot), (r for r in run.records if bot in r["seats"]), strict=True
    ):
        assert reason in conduct["reason"]
        assert conduct["reproduce"] == f"tourney debug out {record['id']} {bot}"
        assert record["ranks"][record["seats"].index(bot)] == 2


def test_the_honest_bot_loses_nothing_and_the_log_holds_no_text_from_bots(gauntlet):
    here, run = gauntlet
    assert set(run.faults("honest")) == {None}
    assert {path.stem for path in (ROGUES / "faulty").glob("*.py")} == KINDS.keys()
    assert all(
        fault.keys() == {"seat", "kind", "move"}
        for record in run.records
        for fault in record["faults"]
    )
    here("verify", run)


@pytest.mark.parametrize("bot", ["raises", "exits", "returns_none"])
def test_in_process_a_fault_forfeits_too(here, bot):
    assert (
        here.run(ROGUES / f"faulty/{bot}.py", "greedy", "--isolation", "none").faults(bot)
        == [KINDS[bot][0]] * 4
    )


def test_a8_a_stand_in_finishes_the_game_and_the_seat_ranks_last(here):
    run = here.run(ROGUES / "faulty/raises.py", "greedy", "miser", "--players", 3, rounds=1)
    for record in run.records:
        (fault,) = record["faults"]
        game, stream = (
            tourney.new_game("trash-pandas", 3, record["deal"]),
            Stream(record["deal"], f"stand-in/{fault['seat']}"),
        )
        for seat, action in record["moves"]:
            if seat == fault["seat"]:
                assert action == sorted(game.legal())[stream.below(len(game.legal()))]
            game.apply(action)
        assert (game.actor, list(game.scores()), record["ranks"][fault["seat"]]) == (
            None,
            record["scores"],
            3,
        )


def test_a7_forfeits_tie_last_even_when_ahead_and_end_the_game_when_one_seat_is_left(here):
    act = """
        if len(view.stash) >= 2:
            raise RuntimeError
        return next((a for a in view.legal if a.startswith("stash")), view.legal[0])
    """
    here.bot("keen.py", act)
    here.bot(
        "idle.py",
        "return next((a for a in view.legal if not a.startswith('stash')), view.legal[0])",
    )
    records = here.run("a=keen.py", "b=keen.py", "idle.py", "--players", 3, rounds=3).records
    both = [record for record in records if len(record["faults"]) == 2]
    assert len(both) > 5
    assert any(
        max(record["scores"]) > record["scores"][record["seats"].index("idle")] for record in both
    )
    for record in both:
        assert record["ranks"] == [1 if name == "idle" else 2 for name in record["seats"]]
        assert len(record["moves"]) == record["faults"][1]["move"]


def test_a_failure_in_init_forfeits_at_move_0_and_one_in_finish_costs_nothing(here):
    here.bot("unborn.py", body="def __init__(self): 1 / 0")
    here.bot("sore.py", body="def finish(self, view): 1 / 0")
    run = here.run("unborn.py", "twin=unborn.py", "sore.py", rounds=1)
    assert run.faults("sore") == [None] * 4
    assert "In finish(): ZeroDivisionError" in run.conduct("sore")[0]["reason"]
    assert [record["ranks"] for record in run.records if len(record["faults"]) == 2] == [
        [1, 1],
        [1, 1],
    ]
    assert {fault["move"] for record in run.records for fault in record["faults"]} == {0}
    here("verify", run)


def test_a_bot_that_always_hangs_is_benched_for_the_rest_of_each_batch(here):
    run = here.run(ROGUES / "faulty/spins.py", "greedy", "--move-time", 0.05, rounds=6)
    assert run.faults("spins") == ["timeout"] * 6 + ["benched"] * 4 + ["timeout"] * 2
    here("verify", run)


def test_a_bot_that_fails_to_start_three_times_is_benched(here):
    here.bot("once.py", top=f"open({str(here / 'mark')!r}, 'x')")  # it loads only for the roll call
    run = here.run("once.py", "greedy", "--isolation", "process", rounds=4)
    assert run.faults("once") == ["crash"] * 6 + ["benched"] * 2
    here("verify", run)


@pytest.mark.parametrize(
    ("ending", "fault"), [("return view.legal[0]", None), ("raise RuntimeError", "crash")]
)
def test_timeouts_that_are_not_in_a_row_do_not_bench(here, ending, fault):
    body = """
        def __init__(self):
            with open(self.params["diary"], "a") as diary:
                game = diary.tell() + diary.write("x")
            while game != 3:
                pass
    """
    here.bot("moody.py", ending, body=body)
    flags = ("--isolation", "process", "--move-time", 0.1, "--param", f"moody.diary={here / 'd'}")
    run = here.run("moody.py", "greedy", *flags, "--jobs", 1, rounds=5)
    assert run.faults("moody")[::2] == ["timeout", "timeout", fault, "timeout", "timeout"]


@pytest.mark.parametrize(("error", "games"), [("ValueError", "1 2"), ("MemoryError", "1 1")])
def test_a_process_outlives_an_exception_but_not_a_memory_fault(here, error, games):
    body = f"def __init__(self):\n    print(next(GAMES))\n    raise {error}"
    here.bot("ill.py", top="import itertools\nGAMES = itertools.count(1)", body=body)
    assert here.run("ill.py", "greedy").printed("ill").split()[::2] == games.split()


def test_a_bots_process_ends_with_its_batch(here):
    top = f"""
        import os, pathlib, psutil
        folder = pathlib.Path({str(here.path)!r})
        print([psutil.pid_exists(int(mark.stem)) for mark in folder.glob("*.pid")])
        (folder / f"{{os.getpid()}}.pid").touch()
    """
    here.bot("heir.py", top=top)
    run = here.run("heir.py", "greedy", "--isolation", "process", "--jobs", 1, rounds=1)
    assert run.printed("heir").splitlines() == ["[False]", "[False, False]"]


def test_an_import_that_never_ends_is_told_which_limit_it_passed(here):
    here.bot("slow.py", top="while True: pass")
    said = here.refuses("run", "slow.py", "--startup-time", 0.2, "--move-time", 60)
    assert "did not start within --startup-time" in said
    assert "the limit is 0.2 s" in said


@BOTH
@pytest.mark.slow
def test_printing_megabytes_is_harmless_and_is_kept_capped(here, isolation):
    act = """
        if not self.told:
            self.told = True
            print("hello")
            os.write(1, b'{"action": "stop"}\\n' * 100_000)
            print("x" * 2_000_000, file=sys.stderr)
        return self.rng.choice(view.legal)
    """
    here.bot("loud.py", act, top="import os, sys", body="told = False")
    here.bot("quiet/loud.py")
    run = here.run("loud.py", "greedy", "--isolation", isolation, rounds=20)
    assert run.log == here.run("quiet/loud.py", "greedy", out="quiet-run", rounds=20).log
    assert run.printed("loud").startswith('hello\n{"action": "stop"}')
    assert "not kept" in run.printed("loud")
    assert len(run.printed("loud")) < 40 * 8300  # 8 KB of each game


@pytest.mark.slow
def test_only_the_first_128_kb_of_a_batchs_prints_are_kept(here):
    here.bot("loud.py", body="def __init__(self): print('!' * 8000)")
    run = here.run("loud.py", "greedy", "--game", "trash", "--rule", "wins=1", rounds=200)
    assert run.printed("loud").count("!") == 20 * (128 << 10) - 20 * 16  # less its line ends


def test_thinking_between_moves_is_charged_to_the_thinker(here):
    spin = (
        "def __init__(self):\n    threading.Thread(target=sum, args=[map(lambda n: n,"
        " range(10**10))], daemon=True).start()"
    )
    here.bot("ponders.py", top="import threading", body=spin)
    here.bot(
        "dozy.py",
        "time.sleep(0.4 * (view.deck_size > 44))\nreturn view.legal[0]",
        top="import time",
    )
    run = here.run("ponders.py", "dozy.py", "--move-time", 0.1, rounds=1)
    assert (run.faults("ponders"), run.faults("dozy")) == (["timeout"] * 2, [None] * 2)


@BOTH
@pytest.mark.slow
def test_an_import_has_the_startup_time_and_a_move_has_time_left(here, isolation):
    act = """
        while self.told < 2 and self.time_left() > 0.1:
            pass
        self.told += 1
        return view.legal[0]
    """
    here.bot(
        "heavy.py", act, top="import time\nwhile time.process_time() < 0.8: pass", body="told = 0"
    )
    run = here.run("heavy.py", "greedy", "--move-time", 0.25, "--isolation", isolation, rounds=1)
    assert run.faults("heavy") == [None, None]
    assert all(
        100_000 < time < 250_000 for game in run.conduct("heavy") for time in game["times"][:2]
    )


@linux_only
@pytest.mark.slow
def test_a_bot_that_uses_half_its_time_never_times_out_with_six_jobs_on_one_core(here):
    act = """
        until = time.process_time() + 0.05 * (self.told < 3)
        while time.process_time() < until:
            pass
        self.told += 1
        return view.legal[0]
    """
    here.bot("half.py", act, top="import time", body="told = 0")
    core = {min(os.sched_getaffinity(0))}
    bots = [f"{name}=half.py" for name in "abc"]
    run = here.run(
        *bots, "--jobs", 6, "--move-time", 0.1, preexec_fn=lambda: os.sched_setaffinity(0, core)
    )
    assert [record["faults"] for record in run.records] == [[]] * 12


def test_a_machine_that_refuses_to_pin_a_referee_plays_the_same_games(sandbox, here):
    here.bot("ada.py", top="import os\nprint(len(os.sched_getaffinity(0)))")
    refusal = failing("sched_setaffinity", errno.EPERM)
    unpinned = here.run("ada.py", "random", out="unpinned", preexec_fn=refusal)
    pinned = here.run("ada.py", "random")
    assert unpinned.log == pinned.log
    cores = [set(run.printed("ada").split()) for run in (unpinned, pinned)]
    assert cores == [{str(len(os.sched_getaffinity(0)))}, {"1"}]


def test_two_referees_never_pin_themselves_to_one_core(sandbox, here):
    # In a network namespace of its own, no other run on this machine can have claimed a core.
    alone = ["unshare", "--user", "--map-root-user", "--net"]
    if len(os.sched_getaffinity(0)) < 2 or subprocess.run([*alone, "true"]).returncode:
        pytest.skip("it needs two cores and a namespace")
    here.bot("where.py", "open('busy', 'w')\ntime.sleep(600)", top="import time")
    words = ["run", "where.py", "random", "--jobs", "2", "--move-time", "600"]
    env = here.env({"TMPDIR": str(here.path)})
    with Started([*alone, *TOURNEY, *words], cwd=here.path, env=env) as runner:
        until(lambda: len(list(here.path.glob("tourney-*/*/busy"))) == 2)
        one, other = (
            worker.cpu_affinity()
            for worker in psutil.Process(runner.pid).children()
            if "workers" in worker.cmdline()[-1]
        )
        runner.kill()
    assert (len(one), len(other), one != other) == (1, 1, True)


@BOTH
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_no_process_or_temporary_file_outlives_the_runner(here, tmp_path, isolation, jobs, sent):
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    act = (
        "signal.signal(signal.SIGTERM, signal.SIG_IGN)\nopen('busy',"
        " 'w').close()\nreturn sum(range(10**14))"
    )
    here.bot("stubborn.py", act, top="import signal")
    flags = ("--jobs", jobs, "--isolation", isolation, "--move-time", 600)
    with here.start(
        "run", "stubborn.py", "twin=stubborn.py", *flags, env={"TMPDIR": str(temporary)}
    ) as runner:
        until(lambda: len(list(temporary.glob("*/*/busy"))) == jobs)
        family = psutil.Process(runner.pid).children(recursive=True)
        runner.send_signal(sent)
        until(lambda: not any(map(alive, family)) and not any(temporary.iterdir()), seconds=10)
        errors = runner.communicate()[1]
    assert len(family) >= 3 * jobs
    if sent != signal.SIGKILL:
        assert (runner.returncode, "Traceback" in errors) == (130, False)
        assert "tourney run --resume logs/" in errors
