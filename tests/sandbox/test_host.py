"""Without the full sandbox, other people's code runs only if `--isolation` is typed."""

import shutil

import pytest
from helpers import SEED, Folder, bot_source, without_landlock

pytestmark = pytest.mark.usefixtures("sandbox")
SHORT = ("--game", "trashed", "--rule", "wins=1", "--rule", "slots=3")


def marking(mark):
    """A bot that leaves a mark outside its folder wherever it is not confined."""
    top = f"import contextlib\nwith contextlib.suppress(OSError):\n    open({str(mark)!r}, 'w')"
    return bot_source(top=top)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A workspace with a submitted bot, one of the organiser's own, a run and a frozen run."""
    here = Folder(tmp_path_factory.mktemp("course"))
    here.mark = tmp_path_factory.mktemp("outside") / "mark"
    here.write("mail/ada.py", marking(here.mark))
    here.write("tourney.toml", 'game = "trashed"\n[rule]\nwins = 1\nslots = 3')
    here("submit", "mail/ada.py", "--jobs", 1)
    here.bot("bots/mine.py")
    here.run("ada", "greedy", out="logs/one", rounds=1)
    here("run", "ada", "greedy", "--rounds", 1, "--freeze", "--out", "frozen")
    assert not here.mark.exists()
    return here


@pytest.mark.parametrize(
    "words",
    [
        "submit mail/ada.py --dry-run",
        "run",
        "run ada greedy --dry-run",
        "run mine --against bots/ada.py",
        "run mine bots.ada:Entry",
        "check ada",
        "check logs/one/entrants/ada",
        "compare mine ada",
        "play ada",
        "run --resume frozen",
        "run --from logs/one --rounds 2",
        "verify logs/one --rerun",
        "debug logs/one 1 ada",
        "review logs/one greedy --judge ada",
    ],
)
def test_other_peoples_code_is_refused(course, words):
    before = sorted(course.path.glob("logs/*"))
    message = course.refuses(*words.split(), preexec_fn=without_landlock())
    assert "needs the full sandbox" in message
    assert "use Linux 6.2 or later" in message
    assert not course.mark.exists()
    assert sorted(course.path.glob("logs/*")) == before


def test_a_build_is_refused_too(here, tmp_path):
    here.write("entry/bot.toml", f'build = ["touch", "{tmp_path}/mark"]\ncommand = ["./bot"]')
    here.refuses("submit", "entry", "--dry-run", preexec_fn=without_landlock())
    assert not (tmp_path / "mark").exists()


def test_the_list_of_bots_leaves_a_submitted_one_unloaded(course):
    bots = course.json("bots", preexec_fn=without_landlock())["bots"]
    assert [bot["bot"] for bot in bots if bot["problem"]] == ["ada"]
    assert not course.mark.exists()


def test_a_settings_file_cannot_consent(course, here):
    shutil.copytree(course / "bots", here / "bots")
    here.write("tourney.toml", 'isolation = "process"')
    assert "isolation is set to process" in here.refuses("run", "--rounds", 1)
    assert not course.mark.exists()


def test_the_debugger_needs_consent_even_where_there_is_a_sandbox(course):
    assert "--isolation none" in course.refuses("debug", "logs/one", 1, "ada", "--pdb")
    assert not course.mark.exists()


def test_own_bots_and_house_bots_play_anywhere(course):
    weak = {"preexec_fn": without_landlock()}
    course("run", "mine", "greedy", "--rounds", 1, "--out", "own", **weak)
    course("review", "own", "mine", "--effort", 0.1, **weak)
    course("debug", "own", 1, "bots/mine.py", **weak)
    course("debug", "own", 1, "greedy", **weak)


def test_a_runs_copy_counts_as_ones_own_only_while_it_is_the_same_as_the_file(here):
    here.bot("bots/mine.py")
    run = here.run("mine", "greedy", *SHORT, rounds=1)
    here("debug", run, 1, "mine", preexec_fn=without_landlock())
    here.bot("bots/mine.py", top="# edited")
    assert "full sandbox" in here.refuses("debug", run, 1, "mine", preexec_fn=without_landlock())


@pytest.mark.parametrize("isolation", ["auto", "process"])
def test_typing_the_isolation_consents(here, tmp_path, isolation):
    here.write("ada.py", marking(tmp_path / "mark"))
    words = (*SHORT, "--isolation", isolation, "--jobs", 2)
    here("submit", "ada.py", *words, preexec_fn=without_landlock())
    (tmp_path / "mark").unlink()
    here("run", "--rounds", 1, "--seed", SEED, *words, preexec_fn=without_landlock())
    assert (tmp_path / "mark").exists()
