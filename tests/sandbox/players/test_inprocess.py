"""Bots that play inside the referee's process, and house bots, which a run only names."""

import hashlib
import os
import random
import sys

import pytest
from forger import forge_manifest
from helpers import SEED, Run, bot_source

import tourney
from tourney import TourneyError

SHORT = {"game": "trash-can", "options": {"wins": 2, "slots": 5}, "rounds": 2, "jobs": 1}


def play(here, *bots, out="out", isolation="none"):
    return Run(tourney.run(*bots, **SHORT, seed=SEED, out=here / out, isolation=isolation).path)


def with_helper(here, name, top="import helper", act=""):
    here.write(f"{name}/helper.py", f"NAME = {name!r}")
    here.write(f"{name}/train.py", f"print({name!r})")
    act += f"\nassert helper.NAME == {name!r}\nreturn view.legal[0]"
    return here.bot(f"{name}/bot.py", act, top).parent


@pytest.mark.parametrize(
    ("top", "act"), [("import helper", ""), ("from . import helper", ""), ("", "import helper")]
)
def test_two_bots_with_a_helper_of_one_name_are_refused_in_one_process(here, top, act):
    ada, bo = (with_helper(here, name, top, act) for name in ("ada", "bo"))
    with pytest.raises(TourneyError, match="each have a module named helper"):
        play(here, ada, bo)
    assert (here / "out/games.jsonl").read_bytes() == b""


def test_such_bots_play_one_after_another_or_against_themselves(here):
    ada, bo = with_helper(here, "ada"), with_helper(here, "bo")
    assert play(here, ada, f"twin={ada}").faults("twin") == [None] * 4
    assert play(here, bo, "random", out="next").faults("bo") == [None] * 4


def test_a_file_that_is_never_imported_does_not_clash(here):
    here.write("bo/train.py", "")
    run = play(here, with_helper(here, "ada"), here.bot("bo/bot.py").parent)
    assert run.faults("ada") == run.faults("bo") == [None] * 4


def test_a_lone_bot_plays_in_this_process_as_in_its_own_and_leaves_no_trace(here):
    here.write("ada/book.txt", "1")
    act = "open('book.txt').close()\nprint('thinking')\nreturn random.choice(view.legal)"
    ada = here.bot("ada/bot.py", act, "import random").parent
    before = os.getcwd(), random.getstate(), sys.path[:], sys.stdout
    inside = play(here, ada, "random")
    assert (os.getcwd(), random.getstate(), sys.path, sys.stdout) == before
    assert inside.faults("ada") == [None] * 4
    assert inside.log == play(here, ada, "random", out="apart", isolation="process").log


def test_a_run_keeps_no_copy_of_a_house_bot_and_can_still_ask_it(here):
    run = play(here, "greedy", "other=random", isolation="auto")
    assert list((run / "entrants").iterdir()) == []
    here("verify", run, "--rerun", "--jobs", 1, "--isolation", "process")
    here("debug", run, 1, "other")


@pytest.mark.parametrize("entry", ["house.greedy:Greedy", "house.sly:Entry"])
def test_calling_a_strangers_code_a_house_bot_does_not_get_it_run(here, sandbox, entry):
    run = play(here, "greedy", "random", isolation="auto")
    top = f"import contextlib\nwith contextlib.suppress(OSError): open({str(here / 'mark')!r}, 'w')"
    source = bot_source(top=top, body="pass") + "Greedy = Entry\n"
    here.write(f"out/entrants/greedy/{entry.partition(':')[0].replace('.', '/')}.py", source)
    digest = hashlib.sha256(source.encode()).hexdigest()
    forge_manifest(run, lambda manifest: manifest["entrants"][0].update(entry=entry, hash=digest))
    assert " the log" in here("debug", run, 1, "greedy", status=None).stdout
    assert not (here / "mark").exists()
