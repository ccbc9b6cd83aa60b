"""No program that a bot or a build names opens the working folder to it."""

import os
import shutil

import pytest
from helpers import Folder

pytestmark = pytest.mark.usefixtures("sandbox")

SECRET = "the organiser's answers"
# It prints all that it can read and list of the paths that it is given, and then fails.
PEEK = """
echo started >&2
for path; do read -r line < "$path" && echo "$line" >&2; echo "${path%/*}"/* >&2; done
exit 1
"""


@pytest.fixture
def work(tmp_path):
    """A working folder that lies inside the libraries of a toolchain."""
    work = Folder(tmp_path / "sdk/lib/contest")
    for name in ("lib", "include", "conf", "bin", "toolchains", "pkg/tool"):
        work.write(f"{name}/notes", f"{SECRET}\n")
        work.write(f"{name}/listed", "")
    return work


def install(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy("/bin/sh", path)


def peek(work, purpose, program, *folders, more=()):
    """What an entry finds when its `build` or `command` is that shell."""
    paths = [*map(str, [*work.path.rglob("notes"), *more])]
    work.write("ada/peek.sh", PEEK)
    lines = {"command": ["./bot"], purpose: [str(program), "peek.sh", *paths]}
    work.write("ada/bot.toml", "".join(f"{key} = {words}\n" for key, words in lines.items()))
    env = {"PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])}
    env |= {"RUSTUP_HOME": str(work.path), "PYTHONPATH": f"{work.path}:{work.path.parent}"}
    done = work("check", "./ada", "--json", env=env, status=None)
    said = " ".join((done.stdout + done.stderr).split())
    assert SECRET not in said
    assert "/listed" not in said
    return said


PURPOSES = pytest.mark.parametrize("purpose", ["build", "command"])


@PURPOSES
@pytest.mark.parametrize("linked", [False, True])
def test_a_program_in_the_working_folder_is_refused_and_no_entry_is_blamed(
    work, tmp_path, purpose, linked
):
    install(work / "bin/tool")
    (tmp_path / "links").mkdir()
    (tmp_path / "links/tool").symlink_to(work / "bin/tool")
    said = peek(work, purpose, "tool", tmp_path / "links" if linked else work / "bin")
    assert "lies in the folder that tourney was started in" in said


def test_a_compiler_in_the_working_folder_gives_way_to_the_next_on_the_path(work, tmp_path):
    install(work / "bin/zig")
    install(tmp_path / "tools/zig")
    assert "started" in peek(work, "build", "zig", work / "bin", work.path, tmp_path / "tools")


@PURPOSES
@pytest.mark.parametrize("prefix", ["sdk", "linked"])
def test_libraries_that_hold_or_link_to_the_working_folder_leave_it_out(
    work, tmp_path, purpose, prefix
):
    install(tmp_path / prefix / "bin/tool")
    (tmp_path / "sdk/lib/std").write_text("a library\n")
    if prefix == "linked":
        (tmp_path / "linked/lib").symlink_to(work / "lib")
    said = peek(work, purpose, "tool", tmp_path / prefix / "bin", more=[tmp_path / "sdk/lib/std"])
    assert ("started" in said, "a library" in said) == (True, prefix == "sdk")


def test_a_bot_cannot_open_a_folder_by_naming_a_program_beside_it(work, tmp_path):
    install(tmp_path / "project/bin/tool")
    notes = Folder(tmp_path).write("project/lib/notes", f"{SECRET}\n")
    assert "started" in peek(work, "command", tmp_path / "project/bin/tool", more=[notes])
