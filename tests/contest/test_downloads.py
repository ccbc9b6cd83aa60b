"""From a download to one entry for each sender, and from an entry to its bot. No bot is run."""

import os
import random
import tracemalloc
from pathlib import Path

import pytest
from downloads import bot, gradescope, moodle
from packing import link, tarred, zipped

from tourney.contest.downloads import DownloadReader
from tourney.contest.entries import load_entry
from tourney.contest.names import fit_name
from tourney.contest.roster import Roster
from tourney.errors import TourneyError
from tourney.files import TemporaryFolder

BOT, HELPED, NOTEBOOK = bot(), bot(top="import helper"), '{"cells": [], "nbformat": 4}'


def taken(*sources, layout=None):
    """The layouts, what was ignored, and each entry with a name and its files or its refusal."""
    layouts, ignored, lines = [], [], []
    with TemporaryFolder() as folder:
        reader = DownloadReader(folder, layout, Roster())
        for download in reader.read(sources):
            layouts.append(download.layout)
            ignored += [path.name for path in download.ignored]
            for entry in download.entries:
                try:
                    entrant = load_entry(entry)
                    name, found = (
                        entry.sender.name if entry.sender.site else entrant.name,
                        sorted(entrant.files),
                    )
                except TourneyError as error:
                    name, found = entry.sender.name, str(error)
                lines.append((entry, fit_name(name), found))
    return layouts, ignored, lines


def by_sender(lines):
    return {f"{name} {entry.sender.id}".strip(): found for entry, name, found in lines}


def assert_fits(found, expected):
    """A list is a bot's files, and a text is part of a refusal."""
    assert found == expected if isinstance(expected, list) else expected in found


def written(here, name, files):
    if name.endswith((".zip", ".tar.gz")):
        return here.write(name, zipped(files) if name.endswith(".zip") else tarred(files))
    for path, content in files.items():
        here.write(f"{name}/{path}", content)
    return here / name


ONE, TWO = ["bot.py"], ["bot.py", "helper.py"]
UUID = "3f2b8c1e-7a4d-4e0b-9c55-0a1b2c3d4e5f"
LONG = "Card tournament, autumn term, assignment 3_"
LAYOUTS = {
    "canvas, with text and a link": (
        "canvas",
        {"kimmin_105_9001_bot.py": BOT, "licy_103_text.html": "x", "ngdi_LATE_104_link.html": "x"},
        {"kimmin 105": ONE, "licy 103": "text or a link", "ngdi 104": "text or a link"},
    ),
    "canvas, with files sent again": (
        "canvas",
        {
            "roebo_101_9001_bot-1.py": HELPED + "# reads 'layer-1.txt'",
            "roebo_101_9002_helper-3.py": "",
            "roebo_101_9003_layer-1.txt": "",
            "roebo_101_9004_book-2.txt": "",
            "licy_103_9005_bot.py": "",
            "licy_103_9006_bot-1.py": BOT,
            "ngdi_104_9007_mine.tar-1.gz": tarred({"bot.py": BOT}),
        },
        {"roebo 101": ["book.txt", *TWO, "layer-1.txt"], "licy 103": ONE, "ngdi 104": ONE},
    ),
    "canvas, with a series of data files": (
        "canvas",
        {"roebo_101_1_bot.py": BOT, "roebo_101_2_part-1.txt": "", "roebo_101_3_part-2.txt": ""},
        {"roebo 101": ["bot.py", "part-1.txt", "part-2.txt", "part.txt"]},
    ),
    "canvas, with names that were used nine times, and source": (
        "canvas",
        {
            f"roebo_102_9001_bot-{UUID}.py": HELPED,
            f"roebo_102_9002_helper-{UUID}.py": "",
            "licy_103_9003_bot-2.toml": 'build = "make"\ncommand = "java Bot"',
            "licy_103_9004_Makefile-2": "",
            "licy_103_9005_Bot.java": "",
            "licy_103_9006_Bot-1.java": "",
            "team_1_125_9007_mine-3.tar.gz": tarred({"bot.py": BOT}),
        },
        {"roebo 102": TWO, "licy 103": ["Bot.java", "Makefile", "bot.toml"], "team_1 125": ONE},
    ),
    "canvas, a quiz": (
        "canvas",
        {"abe_ann101_question_5501_9001_bot.py": BOT, "roe_bo102_question_5501_9003_x.py": BOT},
        {"abe_ann 101": ONE, "roe_bo 102": ["x.py"]},
    ),
    "moodle, blind and in German": (
        "moodle",
        {moodle("Teilnehmer_in", 11): BOT, moodle("Teilnehmer_in", 12): BOT},
        {"Participant-11 11": ONE, "Participant-12 12": ONE},
    ),
    "blackboard, with _ in the users' names": (
        "blackboard",
        {f"Week 1_min_{name}_attempt_2026-10-01-09-00-00_bot.py": BOT for name in ("kim", "li")},
        {"min_kim min_kim": ONE, "min_li min_li": ONE},
    ),
    "blackboard, with _ in the title": (
        "blackboard",
        {f"Bot_war_{name}_attempt_2026-10-01-09-00-00_bot.py": BOT for name in ("jo_kim", "cli")},
        {"jo_kim jo_kim": ONE, "cli cli": ONE},
    ),
    "brightspace": (
        "brightspace",
        {
            "63-69 - Mary-Ann Li - Oct 1, 2026 902 AM - bot.py": HELPED,
            "63-69 - Mary-Ann Li - Oct 1, 2026 902 AM - helper.py": "",
            "71-69 - Bo Roe - 24 September, 2026 21_30/my - bot.py": BOT,
            "72-69 - Di Ng - 1 août 2026 930 - bot.py": BOT,
        },
        {"Mary-Ann-Li 63": TWO, "Bo-Roe 71": ["my - bot.py"], "Di-Ng 72": ONE},
    ),
    "canvas, anonymous": (
        "canvas",
        {
            "anon_aB3xZ_9001_bot.py": HELPED,
            "anon_aB3xZ_9002_helper.py": "",
            "LATE_anon_12345_9003_bot.py": BOT,
        },
        {"anon_aB3xZ anon_aB3xZ": TWO, "anon_12345 anon_12345": ONE},
    ),
    "moodle, in folders": (
        "moodle",
        {
            moodle("Bo Roe", 11): BOT,
            moodle("Bo Roe", 11, "onlinetext/onlinetext.html"): "hi",
            moodle("Bo Roe", 11, "file/At 9.41\u202fAM.png"): "x",
            moodle("राहुल शर्मा", 12, "file_/bot.py"): BOT,
            moodle("Di Ng", 13, "file/bot.ipynb"): NOTEBOOK,
            moodle("Ed Ito", 14, "onlinetext/onlinetext.html"): "hi",
        },
        {
            "Bo-Roe 11": ["At 9.41\u202fAM.png", "bot.py"],
            "राहुल-शर्मा 12": ONE,
            "Di-Ng 13": "Export it",
            "Ed-Ito 14": "text or a link",
        },
    ),
    "moodle, flat and blind": (
        "moodle",
        {
            moodle("Participant", 11, "file_bot.py"): HELPED,
            moodle("Participant", 11, "file_helper.py"): "",
            moodle("Participant", 12, "file_my bot.py"): BOT,
        },
        {"Participant-11 11": TWO, "Participant-12 12": ["my bot.py"]},
    ),
    "moodle, groups": (
        "moodle",
        {moodle("Red Team", 7): BOT, "Default group_assignsubmission_file/bot.py": BOT},
        {"Red-Team 7": ONE, "Default-group": ONE},
    ),
    "moodle, where classmates have the same file and only one name has a dash": (
        "moodle",
        {moodle("Bo", 1): BOT, moodle("Bo-Anne Li", 2): BOT},
        {"Bo 1": ONE, "Bo-Anne-Li 2": ONE},
    ),
    "moodle, where every name has a dash": (
        "moodle",
        {moodle("Bo-Anne Li", 1): BOT, moodle("Cy-Lou Ng", 2): BOT},
        {"Bo-Anne-Li 1": ONE, "Cy-Lou-Ng 2": ONE},
    ),
    "gradescope": (
        "gradescope",
        gradescope(
            (281, [("Bo Roe", "007")], {"bot.py": BOT}),
            (282, [("Cy Li", 3), ("Di Ng", 2)], {"src/bot.py": BOT}),
            (283, [("Ed Ito", 4)], {}),
        ),
        {"Bo-Roe 007": ONE, "Cy-Li-and-Di-Ng 2+3": ONE, "Ed-Ito 4": "No file was sent"},
    ),
    "blackboard": (
        "blackboard",
        {
            "Week 1_broe_attempt_2026-10-02-09-00-00.txt": "Name: Bo Roe",
            "Week 1_broe_attempt_2026-10-02-09-00-00_bot.py": BOT,
            "Week 1_cli_attempt_2026-10-01-09-00-00.txt": "Name: Cy Li",
        },
        {"broe broe": ONE, "cli cli": "No file was sent"},
    ),
    "repositories": (
        "repositories",
        {
            "contest-boroe/src/bot.py": BOT,
            "contest-boroe/train.py": "",
            "contest-boroe/README.md": "",
            "contest-cyli/bots/one.py": BOT,
            "contest-cyli/bots/two.py": BOT,
            "contest-ding/one.py": BOT,
            "contest-ding/two.py": BOT,
            "contest-ding/README.md": "",
            "contest-edito/.git/HEAD": "",
        },
        {
            "contest-boroe": ONE,
            "contest-cyli": "bots/one.py and bots/two.py",
            "contest-ding": "one.py and two.py",
            "contest-edito": "no bot.py",
        },
    ),
    "a long prefix": (
        "prefix",
        {
            f"{LONG}ada_bot.py": HELPED,
            f"{LONG}ada_helper.py": "",
            f"{LONG}bo.zip": zipped({"bot.py": BOT}),
        },
        {"ada": TWO, "bo": ONE},
    ),
    "a short prefix": (
        "plain",
        {"week_1_adabotthatplayswell1.py": BOT, "week_1_adabotthatplayswell2.py": BOT},
        {f"week_1_adabotthatplayswell{n}": [f"week_1_adabotthatplayswell{n}.py"] for n in (1, 2)},
    ),
    "plain": (
        "plain",
        {
            "a.py": BOT,
            "a.pdf": "a report",
            "b.ipynb": NOTEBOOK,
            "C.PY": BOT,
            "d.rar": "Rar!",
            "e.py.txt": BOT,
            "f_2026_10_01.py": BOT,
        },
        {
            "a": ["a.py"],
            "b": "Export it",
            "C": ["C.py"],
            "d": "Send a zip",
            "e-py": "must be renamed",
            "f_2026_10_01": ["f_2026_10_01.py"],
        },
    ),
}


@pytest.mark.parametrize("form", ["class.zip", "class.tar.gz", "class", "wrapped.zip", "class/*"])
@pytest.mark.parametrize("case", LAYOUTS)
def test_a_layout_gives_the_same_senders_in_every_form(here, case, form):
    layout, files, expected = LAYOUTS[case]
    if form == "wrapped.zip":
        files = {"README.txt": "", "all/inner.zip": zipped(files), "__MACOSX/._all": ""}
    source = written(here, form.removesuffix("/*"), files)
    layouts, _, lines = taken(*(sorted(source.iterdir()) if "*" in form else [source]))
    assert len(lines) == len(expected)
    for sender, found in by_sender(lines).items():
        assert_fits(found, expected[sender])
    assert layouts == [layout] or "*" in form


def test_a_layout_can_be_chosen(here):
    mine = written(here, "mine.zip", {"bot.py": BOT, "ada.py": BOT, "al_1_2_x.npy": ""})
    assert list(by_sender(taken(mine)[2])) == ["mine"]
    assert list(by_sender(taken(mine, layout="plain")[2])) == ["ada", "al_1_2_x", "bot"]
    assert taken(mine, layout="canvas")[1] == ["ada.py", "bot.py"]
    pair = written(here, "pair", {"a.py": BOT, "b.py": BOT})
    assert "a.py and b.py" in by_sender(taken(pair, layout="single")[2])["pair"]
    with pytest.raises(TourneyError, match="layout moodle"):
        taken(pair, layout="moodle")
    with pytest.raises(TourneyError, match="Did you mean 'canvas'"):
        taken(pair, layout="canvs")


def test_the_prefix_layout_leaves_other_names_to_the_plain_one(here):
    files = {f"{LONG}ada.py": BOT, f"{LONG}bo.py": BOT, "cy.py": BOT}
    layouts, _, lines = taken(written(here, "class.zip", files), layout="prefix")
    assert (layouts, list(by_sender(lines))) == (["prefix and plain"], ["ada", "bo", "cy"])


def test_a_report_goes_with_the_bot_of_its_name(here):
    lines = taken(written(here, "class.zip", {"a.py": BOT, "a.pdf": "", "b.py": BOT}))[2]
    assert [entry.items for entry, *_ in lines] == [["a.py", "a.pdf"], ["b.py"]]


def test_a_file_that_canvas_got_again_replaces_the_older_one_with_a_warning(here):
    files = {"licy_103_5_bot.py": "", "licy_103_6_bot-1.py": BOT}
    ((entry, *_),) = taken(written(here, "class.zip", files))[2]
    assert entry.warning == "A newer file takes the place of bot.py."


@pytest.mark.parametrize(
    ("name", "files", "layout", "senders"),
    [
        ("mine.zip", {"bot.py": BOT, "al_1_2_old.py": ""}, "single", ["mine"]),
        ("class.zip", {"bot.py": BOT, "al_1_2_a.py": BOT, "bo_3_4_b.py": BOT}, "canvas and plain",
            ["al 1", "bo 3", "bot"]),
        ("class.zip", {"al_1_2_a.py": BOT, "notes.pdf": ""}, "canvas and plain", ["al 1", "notes"]),
        ("class.zip", {"al_1_text.html": "", "bo.py": BOT}, "canvas and plain", ["al 1", "bo"]),
        ("roebo_1_2_x.zip", {"a.py": BOT, "b.py": BOT}, "canvas", ["roebo 1"]),
        ("all.zip", {"bots/a.py": BOT, "bots/b.py": BOT}, "plain", ["a", "b"]),
        ("class", {"a/bot.py": BOT, "b/bot.py": BOT}, "plain", ["a", "b"]),
        ("class", {"a.tar.gz": tarred({"x.py": BOT}), "b.2/x.py": BOT}, "plain", ["a", "b-2"]),
        ("class", {moodle("Al", 1, "file/x.pdf"): "", "b.py": BOT}, "moodle and plain",
            ["Al 1", "b"]),
        ("one.zip", {f"{LONG}ada_bot.py": HELPED, f"{LONG}ada_notes.txt": "", "b.py": BOT}, "plain",
            ["Card-tournament-aut-assignment-3_ada_bot", "Card-tournament-aut-signment-3_ada_notes",
            "b"]),
        ("class", {"ada/.git/HEAD": "", "ada/bot.py": BOT}, "repositories", ["ada"]),
        ("class", {"a/bot.py": BOT, "a/README": "", "b.py": BOT, "c.py": BOT}, "plain", [*"abc"]),
    ],
)  # fmt: skip
def test_the_shape_tells_one_senders_entry_from_a_class(here, name, files, layout, senders):
    layouts, _, lines = taken(written(here, name, files))
    assert (layouts, list(by_sender(lines))) == ([layout], senders)


def test_a_folder_that_is_given_as_a_dot_has_its_own_name(here, monkeypatch):
    monkeypatch.chdir(written(here, "ada", {"bot.py": BOT}))
    assert list(by_sender(taken(Path("."))[2])) == ["ada"]


def test_a_long_name_is_cut_in_the_middle_to_40_letters(here):
    files = {f"{'a' * 39}z.py": BOT, f"{'b' * 30}{'c' * 30}.py": BOT}
    names = list(by_sender(taken(written(here, "class.zip", files))[2]))
    assert names == ["a" * 39 + "z", "b" * 19 + "-" + "c" * 20]


def test_a_name_that_macos_wrote_without_saying_its_encoding_is_read_as_utf_8(here):
    data = zipped({"a.py": BOT, "zo__.py": BOT}).replace(b"zo__", "zoë".encode())
    assert list(by_sender(taken(here.write("class.zip", data))[2])) == ["a", "zoë"]


def test_a_damaged_part_of_gradescopes_list_costs_only_its_own_names(here):
    files = gradescope((1, [("Bo Roe", 7)], {"bot.py": BOT})) | {"export/submission_2/bot.py": BOT}
    files["export/submission_metadata.yml"] += "...\nsubmission_2:\n  :score: 0\n"
    senders = by_sender(taken(written(here, "class.zip", files))[2])
    assert list(senders) == ["Bo-Roe 7", "submission_2 submission_2"]


def test_a_path_that_leaves_the_download_is_only_its_own_senders_fault(here):
    files = {"a.py": BOT, "b/bot.py": BOT, "b/../../x": "", "b/../c/bot.py": "", "c/bot.py": BOT}
    found = by_sender(taken(written(here, "class.zip", files))[2])
    assert (found["a"], "leads out" in found["b"], found["c"]) == (["a.py"], True, ONE)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")
def test_a_pipe_or_a_loop_in_a_folder_hangs_nothing(here):
    source = written(here, "class", {"a/bot.py": BOT, "b/bot.py": BOT, "c/bot.py": BOT})
    os.mkfifo(source / "a/pipe.py")
    (source / "b/loop").symlink_to(source)
    found = by_sender(taken(source)[2])
    assert ("special file" in found["a"], "is a link" in found["b"], found["c"]) == (
        True,
        True,
        ONE,
    )


def random_upload(rng):
    kinds = [
        {"bot.py": bot(rng.random())},
        {"my bot.py": HELPED, "helper.py": ""},
        {"one.py": BOT, "two.py": BOT},
        {"bot.ipynb": NOTEBOOK},
        {"p.zip": zipped({"p/bots/mine.py": BOT, "p/README.md": ""})},
        {"x.zip": zipped({"bot.py": BOT, link("data"): "/"})},
        {"x.zip": b"PK\x03\x04 and no more"},
    ]
    data = bytearray(
        zipped({"a/bot.py": BOT}) if rng.random() < 0.5 else tarred({"bot.py": BOT}, "")
    )
    name = "x.zip" if data[0] == ord("P") else "x.tar"
    for _ in range(3):
        data[rng.randrange(min(len(data), 600))] = rng.randrange(256)
    return rng.choice([*kinds, {name: bytes(data)}, {name: bytes(data)}])


def download_of(site, senders):
    if site == "gradescope":
        return gradescope(*((id + 500, [(name, id)], own) for id, (name, own) in senders.items()))
    patterns = {
        "canvas": "{name}_{id}_9{id}_{path}",
        "moodle": "{name}_{id}_assignsubmission_file/{path}",
        "flat": "{name}_{id}_assignsubmission_file_{path}",
    }
    return {
        patterns[site].format(name=name, id=id, path=path): content
        for id, (name, own) in senders.items()
        for path, content in own.items()
    }


@pytest.mark.parametrize("seed", range(24))
def test_each_sender_has_one_line_that_does_not_depend_on_the_others(here, seed):
    rng = random.Random(seed)
    site = ("canvas", "moodle", "flat", "gradescope")[seed % 4]
    names = ["Kim Min", "Kim Min", "राहुल शर्मा", "李雷", "ศิริ ใจดี", "Zoë O'Hara", "مريم"]
    senders = {id: (rng.choice(names), random_upload(rng)) for id in rng.sample(range(100, 400), 6)}

    def lines_of(name, some, strays):
        files = download_of(site, some) | strays
        _, ignored, lines = taken(written(here, name, files))
        owned = [item.rstrip("/") for entry, *_ in lines for item in entry.items]
        tops = {path.removeprefix("export/").partition("/")[0] for path in files}
        assert sorted(owned + ignored) == sorted(tops)
        return [(entry.sender, name, found) for entry, name, found in lines]

    together = lines_of("all.zip", senders, {"index.html": "", ".DS_Store": ""})
    alone = [line for id in senders for line in lines_of(f"{id}.zip", {id: senders[id]}, {})]
    assert sorted(together, key=repr) == sorted(alone, key=repr)
    assert [(int(sender.id), sender.name) for sender, *_ in alone] == [
        (id, name) for id, (name, _) in senders.items()
    ]
    assert all(
        bot_name == sender.name.replace(" ", "-").replace("'", "-")
        for sender, bot_name, *_ in alone
    )


def test_memory_does_not_grow_with_the_download(here):
    def peak(senders):
        entry = zipped({"bot.py": BOT, "weights": random.Random(0).randbytes(1 << 20)})
        source = written(here, f"{senders}.zip", {f"s_{n}_1_x.zip": entry for n in range(senders)})
        tracemalloc.start()
        try:
            assert len(taken(source)[2]) == senders
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(16) < peak(2) + (2 << 20)


def test_large_files_stay_in_the_zip_until_their_entry_is_read(tmp_path):
    weights = random.Random(1).randbytes(200_000)
    files = {
        "al_101_1_bot.py": BOT,
        "al_101_2_weights.bin": weights,
        "bo_102_3_mine.zip": zipped({"bot.py": BOT, "weights.bin": weights}),
        moodle("Cy Li", 3, "file/src/bot.py"): BOT,
        moodle("Cy Li", 3, "file/src/weights.bin"): weights,
    }
    (tmp_path / "week.zip").write_bytes(zipped({"inner.zip": zipped(files)}))
    with TemporaryFolder() as folder:
        reader = DownloadReader(folder, None, Roster())
        (download,) = reader.read([tmp_path / "week.zip"])
        bots = [load_entry(entry) for entry in download.entries]
        large = [path.name for path in folder.rglob("*") if path.stat().st_size > 100_000]
    assert large == ["inner.zip"]
    assert [one.files["weights.bin"] == weights for one in bots] == [True] * 3
