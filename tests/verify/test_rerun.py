"""`verify --rerun`, where the log and the run's copy of a bot tell different stories."""

import pytest
from forger import forge, forge_manifest, invent_evidence, invent_fault, repair_hashes, swap_code
from helpers import Folder

FIRST = "return view.legal[0]"
SHORT = ("--game", "trashed", "--rule", "wins=1", "--rule", "slots=5")


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """cy has seat 0 in the odd games, and seat 1 in the even ones."""
    folder = Folder(tmp_path_factory.mktemp("honest"))
    folder.bot("cy.py", FIRST)
    return folder.run("cy.py", "random", rounds=4)


@pytest.fixture
def run(here, honest):
    return here.copy(honest, "logs/final")


def rerun(here, *words, status=1):
    return here.json("verify", "--rerun", "--jobs", 1, *words, status=status)


def with_fault(run, kind, after=1):
    """cy forfeits game 1. Returns the number of the move at which it does."""
    forge(run, lambda records: invent_fault(records[0], "cy", kind, after))
    invent_evidence(run)
    return len(run.records[0]["moves"]) + 1


def forfeited_at_the_start(record, kind):
    seat = record["seats"].index("cy")
    faults = [{"seat": seat, "kind": kind, "move": 0}]
    record.update(moves=[], scores=[0, 0], ranks=[2 - seat, 1 + seat], faults=faults)


def doubts(audit):
    assert audit["verdict"] == "unconfirmed"
    return [(item["kind"], item["games"]) for item in audit["unconfirmed"]]


def test_an_invented_crash_fails_at_its_move(here, run):
    move = with_fault(run, "crash")
    wrong = rerun(here)["discrepancy"]
    assert (wrong["id"], wrong["move"]) == (1, move)
    assert "the log has the fault crash by cy, but asking again gives '" in wrong["message"]


def test_a_fault_with_no_reason_is_named_with_its_move(here, run):
    move = with_fault(run, "crash")
    evidence = run / "evidence.jsonl"
    evidence.write_text(evidence.read_text().replace("It was too slow.", ""))
    assert f"Game 1, move {move}: cy forfeits, but no reason" in here("verify", status=1).stdout


def test_an_invented_crash_at_the_start_fails(here, run):
    forge(run, lambda records: forfeited_at_the_start(records[1], "crash"))
    invent_evidence(run)
    assert "crash by cy, but asking again gives no fault" in rerun(here)["discrepancy"]["message"]


def test_a_crash_that_was_left_out_or_renamed_fails(here, run):
    swap_code(run, "raise KeyError")
    with_fault(run, "illegal", after=0)
    wrong = rerun(here)["discrepancy"]
    assert wrong["move"] == 1
    assert "the fault illegal by cy, but asking again gives the fault crash" in wrong["message"]
    forge(run, lambda records: records[0]["faults"][0].update(kind="crash"))
    wrong = rerun(here)["discrepancy"]
    assert (wrong["id"], "asking again gives the fault crash" in wrong["message"]) == (2, True)


def at_its_second_move(run, deed):
    """Each process of cy does the deed once, if it has seat 0."""
    act = f"if next(CALLS) == 1 and view.seat == 0:\n    {deed}\n{FIRST}"
    swap_code(run, act, "import itertools\nCALLS = itertools.count()")


def test_a_crash_does_not_confirm_a_timeout(here, run):
    at_its_second_move(run, "raise KeyError")
    with_fault(run, "timeout")
    audit = rerun(here)
    assert (audit["unconfirmed"][0]["kind"], audit["unconfirmed"][0]["games"]) == ("timeout", [1])
    assert audit["discrepancy"]["id"] == 3  # its process starts again, and crashes again


def test_a_timeout_and_a_memory_fault_confirm_each_other(here, run):
    swap_code(run, "raise MemoryError")
    forge(run, lambda records: [invent_fault(record, "cy", "timeout", 0) for record in records[:6]])
    forge(run, lambda records: [forfeited_at_the_start(r, "benched") for r in records[6:]])
    invent_evidence(run)
    rerun(here, status=0)


def test_a_bot_that_now_passes_its_limits_is_unconfirmed_and_is_asked_only_three_times(here, run):
    swap_code(run, "raise MemoryError")
    repair_hashes(run)
    assert doubts(rerun(here)) == [("memory", [1, 2, 3, 4, 5, 6])]


@pytest.mark.slow
def test_a_bot_that_now_never_answers_is_unconfirmed(here, run):
    at_its_second_move(run, "while True: pass")
    repair_hashes(run)
    audit = rerun(here)
    assert doubts(audit) == [("timeout", [1, 3, 5])]
    assert audit["checks"]["rerun"]["status"] == "unconfirmed"


def test_more_memory_than_the_limit_is_unconfirmed_only_if_the_run_had_limits(here, run):
    swap_code(run, FIRST, "HOARD = b'x' * (80 << 20)")
    forge_manifest(run, lambda manifest: manifest["settings"].update(memory=32))
    (doubt,) = rerun(here)["unconfirmed"]
    assert (doubt["kind"], doubt["message"].endswith("MB of its 32 MB.")) == ("memory", True)
    forge_manifest(run, lambda manifest: manifest.update(confinement="none"))
    rerun(here, status=0)


def test_with_no_isolation_a_timeout_cannot_be_confirmed(here, run):
    with_fault(run, "timeout")
    (doubt,) = rerun(here, "--isolation", "none")["unconfirmed"]
    assert (doubt["measured"], "cannot be measured" in doubt["message"]) == (None, True)


def test_a_bot_is_benched_after_three_failures_to_load_and_for_nothing_less(here, run):
    def forfeit_all(last_kind):
        kinds = ["crash"] * 6 + [last_kind] * 2
        forge(run, lambda records: list(map(forfeited_at_the_start, records, kinds)))
        invent_evidence(run)

    swap_code(run, FIRST, "raise KeyError")
    forfeit_all("benched")
    rerun(here, status=0)
    forfeit_all("crash")
    assert "Game 7, move 1: cy plays, but should have" in rerun(here)["discrepancy"]["message"]
    swap_code(run, FIRST, body="def __init__(self): raise KeyError")
    forfeit_all("crash")
    rerun(here, status=0)
    forfeit_all("benched")
    assert "Game 7, move 1: cy is benched, but" in rerun(here)["discrepancy"]["message"]


def test_a_bot_that_learns_from_the_end_of_each_game_is_shown_it_again(here):
    body = "ends = []\ndef finish(self, view): self.ends.append(view.result)"
    here.bot("ada.py", "return view.legal[len(self.ends) % len(view.legal)]", body=body)
    here.run("ada.py", "random", *SHORT, out="logs/final")
    rerun(here, status=0)


def test_a_timeout_that_comes_near_again_restarts_the_bot_as_the_real_one_did(here):
    act = "n = next(CALLS)\nwhile n == 9 and {}: pass\nreturn view.legal[n % len(view.legal)]"
    top = "import itertools\nCALLS = itertools.count()"
    here.bot("cy.py", act.format(True), top)
    run = here.run("cy.py", "random", "--move-time", 0.1, out="logs/final")
    swap_code(run, act.format("self.time_left() > 0.03"), top)
    repair_hashes(run)
    assert run.faults("cy").count("timeout") == 4
    rerun(here, status=0)


@pytest.mark.slow
def test_a_timeout_is_confirmed_if_the_bot_sleeps_for_half_of_what_it_may(here, run):
    """It may sleep for 3.3 s in a game, but for only 1.3 s at a time."""
    act = f"time.sleep(1.0 * (next(CALLS) < 2 and view.seat == 0))\n{FIRST}"
    swap_code(run, act, "import itertools, time\nCALLS = itertools.count()")
    forge_manifest(run, lambda manifest: manifest["settings"].update(move_time=0.1))
    with_fault(run, "timeout")
    rerun(here, status=0)


@pytest.mark.slow
def test_a_bot_may_use_a_limit_that_is_above_the_usual_one(here, run):
    at_its_second_move(run, "while self.time_left() > 0.8: pass")
    forge_manifest(run, lambda manifest: manifest["settings"].update(move_time=2))
    rerun(here, status=0)


def test_with_no_isolation_a_bot_is_not_asked_where_it_may_never_answer(here, run):
    swap_code(run, "while True: pass")
    forge(run, lambda records: [invent_fault(record, "cy", "timeout", 0) for record in records[:6]])
    forge(run, lambda records: [forfeited_at_the_start(r, "benched") for r in records[6:]])
    invent_evidence(run)
    assert doubts(rerun(here, "--isolation", "none")) == [("timeout", [1, 2, 3, 4, 5, 6])]


@pytest.mark.parametrize(("faults", "status"), [("ccc", 0), ("cc", 1), ("ttt", 0), ("t-t", 1)])
def test_without_the_bots_a_benching_needs_three_faults_before_it(here, run, faults, status):
    """In the games with cy first. Three crashes will do, as they may have followed slow starts."""

    def edit(records):
        for record, letter in zip(records[::2], faults, strict=False):
            if kind := {"c": "crash", "t": "timeout"}.get(letter):
                invent_fault(record, "cy", kind)
        for record in records[2 * len(faults) :: 2]:
            forfeited_at_the_start(record, "benched")

    forge(run, edit)
    invent_evidence(run)
    assert ("benched without 3 strikes" in here("verify", status=status).stdout) == bool(status)


def test_a_game_without_a_fault_ends_a_row_of_strikes(here):
    here.bot("cy.py", FIRST)
    run = here.run("cy.py", "random", out="logs/final", rounds=5)
    forge(run, lambda records: [invent_fault(records[at], "cy", "timeout") for at in (0, 2, 6)])
    invent_evidence(run)
    here("verify")


def test_a_slow_finish_that_restarted_a_bot_unrecorded_does_not_fail_an_honest_run(here):
    act = "return view.legal[next(CALLS) % len(view.legal)]"
    finish = """
    def finish(self, view):
        end = time.process_time() + 0.3
        while time.process_time() < end: pass
    """
    here.bot("cy.py", act, "import itertools, time\nCALLS = itertools.count()", finish)
    here.run("cy.py", "random", "--move-time", 0.1, out="logs/final")
    (doubt,) = rerun(here)["unconfirmed"]
    assert "Its finish() may have passed a limit" in doubt["message"]


def test_a_bot_that_lost_its_memory_to_a_new_fault_is_not_blamed_for_other_moves(here):
    act = "n = next(CALLS)\nif n == {}: raise MemoryError\nreturn view.legal[n % len(view.legal)]"
    top = "import itertools\nCALLS = itertools.count()"
    here.bot("cy.py", act.format(-1), top)
    run = here.run("cy.py", "random", out="logs/final")
    swap_code(run, act.format(5), top)
    repair_hashes(run)
    assert doubts(rerun(here))[0][0] == "memory"
