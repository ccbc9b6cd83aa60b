"""Damaged and hostile archives are refused with a reason, and write nothing outside."""

import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packing import BOT, link, tarred, zipped

from tourney.bots.archives import UnpackLimit, unpack
from tourney.bots.reading import load_bot
from tourney.errors import TourneyError


def tar_header(name, size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo(name)
    member.size, member.type = size, kind
    return member.tobuf(tarfile.GNU_FORMAT)


def with_header_field(data, offset, value):
    """Return a zip of one file, with a byte of that file's line in the directory changed."""
    at = data.index(b"PK\x01\x02") + offset
    return data[:at] + bytes([value]) + data[at + 1 :]


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"bot.py": BOT})


WHOLE = zipped({"bot.py": BOT})
DAMAGED = [
    ("x.zip", b"", "not a zip"),
    ("x.zip", b"PK\x03\x04 and no more", "not a zip"),
    ("x.zip", WHOLE[:60] + b"\xff" + WHOLE[61:], "cannot be read"),
    ("x.zip", zipped({"bot.py": BOT, "../../x": ""}), "leads out"),
    ("x.zip", zipped({"bot.py": BOT, "/x": ""}), "leads out"),
    ("x.zip", zipped({"bot.py": BOT, "C:\\x": ""}), "leads out"),
    ("x.zip", zipped({"a/bot.py": BOT, "a/../../x": ""}), "leads out"),
    ("x.zip", zipped({"bot.py": BOT, link("data"): "/"}), "is a link"),
    ("x.zip", zipped({"bot.py": BOT, link("data"): "..", "data/x": ""}), "occurs twice"),
    ("x.zip", zipped({"bot.py": BOT, "资料" * 45: ""}), "too long"),
    ("x.zip", zipped({"bot.py": BOT, "a\nb": ""}), "not plain text"),
    ("x.zip", zipped({"bot.py": BOT, ("d" * 200 + "/") * 4 + "x": ""}), "too long"),
    ("x.zip", zipped({"bot.py": BOT, "./bot.py": ""}), "occurs twice"),
    ("x.zip", zipped({"bot.py": BOT, "a/b": "", "a": ""}), "occurs twice"),
    ("x.zip", zipped({"bot.py": BOT, "a": "", "A": ""}), "occurs twice"),
    ("x.zip", zipped({"bot.py": BOT, "a/b": "", "A": ""}), "occurs twice"),
    ("x.zip", with_header_field(WHOLE, 8, 1), "needs a password"),
    ("x.zip", with_header_field(WHOLE, 10, 99), "an unusual way"),
    ("x.zip", with_header_field(WHOLE, 27, 0x04), "bot.py (64.0 MB)"),
    ("x.zip", with_header_field(WHOLE, 27, 0x7F), "more than 1 GB"),
    ("x.zip", zipped({link("inner.zip"): "/"}), "inner.zip is a link"),
    ("x.zip", zipped({link("bot.toml"): "/"}), "bot.toml is a link"),
    ("x.zip", zipped({"bot.py": BOT, "x/" * 40 + "y": ""}), "16 deep"),
    ("x.zip", zipped({}), "no bot.py"),
    ("x.zip", nested(4), "more than 3 deep"),
    ("x.whl", zipped({"x.dist-info/entry_points.txt": "[tourney.bots]\nx"}), "cannot be read"),
    ("x.whl", zipped({"x.dist-info/entry_points.txt": "[tourney.bots]\na=a\nb=b"}), "several bots"),
    ("x.tgz", tarred({"bot.py": BOT})[:-40], "not a tar archive"),
    ("x.tar", tarred({"a": "", "bot.py": BOT}, "")[:512] + b"?" * 9728, "damaged"),
    ("x.tar", tarred({"bot.py": BOT, "caf\udce9": ""}, ""), "not plain text"),
    ("x.tar", tar_header("bot.py", 5 << 30), "more than 1 GB"),
    ("x.tar", tar_header("name", 1 << 29, tarfile.GNUTYPE_LONGNAME), "not a tar archive"),
    ("x.tar", tarred({"bot.py": BOT, "n" * (2 << 20): ""}, ""), "headers is too large"),
    ("x.tar", tar_header("bot.py", 0, tarfile.SYMTYPE) + bytes(1024), "is a link"),
    ("x.tar", tar_header("bot.py", 0, tarfile.FIFOTYPE) + bytes(1024), "special file"),
    ("x.7z", b"7z", "Send a zip"),
]


@pytest.mark.parametrize(("name", "data", "reason"), DAMAGED, ids=[case[2] for case in DAMAGED])
def test_a_damaged_archive_is_refused_with_its_reason(here, name, data, reason):
    with pytest.raises(TourneyError) as refusal:
        load_bot(here.write(name, data))
    assert reason in str(refusal.value)


def test_archives_may_nest_three_deep(here):
    assert list(load_bot(here.write("ada.zip", nested(3))).files) == ["bot.py"]


def test_a_tar_archive_may_list_its_folders(here):
    data = tar_header("ada/data", 0, tarfile.DIRTYPE) + tarred({"ada/bot.py": BOT}, "")
    assert list(load_bot(here.write("ada.tar", data)).files) == ["bot.py"]


def test_backslashes_from_windows_separate_folders(here):
    data = zipped({"ada\\bot.py": BOT, "ada\\data\\book": ""})
    assert list(load_bot(here.write("ADA.ZIP", data)).files) == ["bot.py", "data/book"]


def test_a_name_that_macos_wrote_without_its_encoding_is_read_as_utf_8(here):
    data = zipped({"bot.py": BOT, "zo__": ""}).replace(b"zo__", "zoë".encode())
    assert list(load_bot(here.write("ada.zip", data)).files) == ["bot.py", "zoë"]


def test_a_bad_member_costs_only_the_bot_that_it_is_part_of(here):
    files = {"a/bot.py": BOT, "b/bot.py": BOT, "b/../../x": "", "b/../a/bot.py": "", "../y": ""}
    unpack(here.write("class.zip", zipped(files | {link("a/.venv/python"): "/"})), here / "in/out")
    assert load_bot(here / "in/out/a").files["bot.py"] == BOT.encode()
    with pytest.raises(TourneyError, match="leads out"):
        load_bot(here / "in/out/b")
    assert [path.name for path in (here / "in").iterdir()] == ["out"]


@pytest.mark.parametrize("paths", ["abcdefghijk", ["a/" * 10 + "b"]])
def test_too_many_files_or_folders_are_refused_before_any_is_written(here, paths):
    archive = here.write("many.zip", zipped(dict.fromkeys(paths, "")))
    with pytest.raises(TourneyError, match="more than 10 files"):
        unpack(archive, here / "out", UnpackLimit(max_files=10))
    assert not list((here / "out").iterdir())


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.booleans(), st.lists(st.tuples(st.integers(0, 600), st.integers(0, 255)), max_size=4))
def test_an_archive_with_changed_bytes_is_read_or_refused(tmp_path_factory, is_zip, changes):
    files = {"a/bot.py": BOT, "a/data/x": "1"}
    data = bytearray(zipped(files) if is_zip else tarred(files, ""))
    for place, value in changes:
        data[place % len(data)] = value
    path = tmp_path_factory.getbasetemp() / ("changed.zip" if is_zip else "changed.tar")
    path.write_bytes(data)
    try:
        bot = load_bot(path)
    except TourneyError:
        assert changes
    else:
        assert bot.entry in bot.files
