"""Entries that are sent as source: from an author's `check` to a verified run."""

import json
import os
import shutil
from contextlib import chdir
from hashlib import sha256

import msgspec
import pytest
from helpers import Folder
from packing import zipped

from tourney.arena.loading import open_host, try_load
from tourney.bots.reading import load_bot
from tourney.errors import TourneyError
from tourney.sandbox.builds import building
from tourney.settings import configure

QUICK = ("--game", "trash-pandas", "--players", 2)
PROGRAM = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    reply = {"protocol": 1, "description": "%s"} if message["type"] == "hello" else {}
    if message["type"] == "act":
        reply = {"action": message["view"]["legal"][0]}
    print(json.dumps(reply), flush=True)
"""
# Like many compilers, it never makes the same bytes twice.
COMPILER = """
import os
open("bot.run", "w").write(open("bot.src").read() + "# " + os.urandom(8).hex())
"""
RECIPE = 'build = "python -S compile.py"\ncommand = "python -S bot.run"'


def write_entry(here, folder="bots/ada", says="first"):
    here.write(f"{folder}/bot.toml", RECIPE)
    here.write(f"{folder}/compile.py", COMPILER)
    return here.write(f"{folder}/bot.src", PROGRAM % says).parent


@pytest.fixture(scope="module")
def host():
    with open_host(configure({})) as host:
        yield host


@pytest.fixture
def admitted(host, here):
    def admitted(folder):
        with chdir(here.path):
            return try_load(host, load_bot(here / folder), configure({}), any_game=True)

    return admitted


def test_only_edited_source_is_built_again_and_the_entry_never_changes(here, admitted):
    folder = write_entry(here)
    first, again = admitted(folder), admitted(folder)
    assert first.entrant.built == again.entrant.built != first.entrant.hash
    assert sorted(path.name for path in folder.iterdir()) == ["bot.src", "bot.toml", "compile.py"]
    assert admitted(write_entry(here, says="second")).greeting.description == "second"


@pytest.mark.parametrize("content", [b"cut", msgspec.msgpack.encode({"../out": b""})])
def test_a_kept_build_that_is_damaged_is_made_again(here, admitted, content):
    admitted(write_entry(here))
    (kept,) = (here / "logs/.builds").iterdir()
    kept.write_bytes(content)
    assert admitted("bots/ada").greeting.description == "first"


def test_the_builds_that_were_used_longest_ago_make_room(here, monkeypatch):
    monkeypatch.setattr(building, "MAX_CACHED", 2500)
    with chdir(here.path):
        places = [building.BUILDS / name for name in "abc"]
        for age, place in enumerate(places):
            building.store_cached(place, {"bot": bytes(1000)})
            os.utime(place, (age, age))
            building.load_cached(places[0])
        assert [place.exists() for place in places] == [True, False, True]


def test_what_an_earlier_build_left_is_no_part_of_the_source(here):
    here.write("ada/bot.toml", 'build = ["make"]\ncommand = ["./bot"]')
    for name in ("bot.c", "Net.java", "given.o", "Given.class"):
        here.write(f"ada/{name}", b"\0")
    source = load_bot(here / "ada")
    for name in ("bot", "bot.exe", "obj/bot.o", "Net$1.class", "target/CACHEDIR.TAG"):
        here.write(f"ada/{name}", b"\x7fELF\0")
    with (here / "ada/target/large").open("w") as file:
        file.truncate(60 << 20)
    assert (load_bot(here / "ada").hash, len(source.files)) == (source.hash, 5)


def test_make_does_not_take_a_stale_program_for_up_to_date(here, admitted):
    if not shutil.which("make"):
        pytest.skip("make is not installed")
    write_entry(here, says="new")
    here.write("bots/ada/Makefile", b"bot.run: bot.src\n\tcp bot.src bot.run\n")
    here.write("bots/ada/bot.toml", 'build = "make"\ncommand = "python -S ./bot.run"')
    here.write("bots/ada/bot.run", PROGRAM % "stale")
    assert admitted("bots/ada").greeting.description == "new"


def test_a_program_that_comes_with_a_build_does_not_play(here, admitted):
    here.write("ada/bot.toml", 'build = "python -S -c pass"\ncommand = "./bot"')
    here.write("ada/bot", b"\x7fELF\0")
    assert "Its build does not make bot" in admitted("ada").reason


@pytest.mark.parametrize(
    ("build", "reason"),
    [("[]", "such as: build ="), ("3", "such as: build ="), ('"cc a.c && mv a b"', "no shell")],
)
def test_a_wrong_build_is_refused_as_it_is_read(here, build, reason):
    here.write("ada/bot.toml", f'build = {build}\ncommand = "./bot"')
    with pytest.raises(TourneyError, match=reason):
        load_bot(here / "ada")


def test_check_shows_the_first_error_and_then_the_rest(here):
    write_entry(here)
    here.write("bots/ada/compile.py", "raise SystemExit('a:1: error: no\\na:2: error: \\x1b[2J')")
    said = here("check", "ada", status=1).stdout
    assert "Its build failed: a:1: error: no\n" in said
    assert "a:2: error: \\x1b[2J" in said


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    here = Folder(tmp_path_factory.mktemp("built"))
    source = load_bot(write_entry(here))
    run = here.run("ada", "random", "--jobs", 2)
    shutil.rmtree(here / "logs/.builds")
    return here, run, source


def test_a_run_knows_an_entry_by_its_source_and_archives_what_was_built(played):
    here, run, source = played
    ada, house = run.manifest["entrants"]
    assert (ada["hash"], "built" in house, run.faults("ada")) == (source.hash, False, [None] * 4)
    audit = here.json("verify", run, "--rerun", "--jobs", 1)
    assert (audit["verdict"], (here / "logs/.builds").exists()) == ("sound", False)
    assert any("ada came from their source" in line for line in audit["notes"])


def test_the_plan_covers_what_was_built(played, here):
    run = here.copy(played[1], "forged")
    here.write("forged/entrants/ada/bot.run", PROGRAM % "other")
    assert "is not the bot that played" in here("verify", run, status=1).stdout
    manifest = run.manifest
    here.write("forged/entrants/ada/bot.toml", 'command = "python -S bot.run"')
    manifest["entrants"][0]["built"] = load_bot(run / "entrants/ada").hash
    (run / "run.json").write_text(json.dumps(manifest))
    assert "edited after its plan was fixed" in here("verify", run, status=1).stdout


@pytest.mark.slow
def test_the_same_source_is_no_new_version_in_a_later_run(played):
    here, run, _ = played
    here("run", "--from", run, "bots/ada", "--out", "later", "--jobs", 1)
    assert json.loads((here / "later/run.json").read_bytes())["parent"]["changed"] == []
    shutil.rmtree(here / "logs/.builds", ignore_errors=True)


POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9000\n"


def test_a_bot_with_a_git_lfs_pointer_is_refused(here):
    here.bot("ada/bot.py")
    here.write("ada/models/w.pkl", POINTER)
    assert "w.pkl is a Git LFS pointer" in here.refuses("check", "./ada")


# Each plays the first legal action.
C = r"""
#include <stdio.h>
#include <string.h>
int main(void) {
  static char line[1 << 20];
  while (fgets(line, sizeof line, stdin)) {
    char *legal = strstr(line, "\"legal\":[\"");
    if (strstr(line, "\"type\":\"act\"")) printf("{\"action\":\"%s\"}\n", strtok(legal + 10, "\""));
    else puts(strstr(line, "\"hello\"") ? "{\"protocol\":1}" : "{}");
    fflush(stdout);
  }
}
"""
JAVA = r"""
package ai;
public class Main {
  public static void main(String[] words) {
    for (java.util.Scanner lines = new java.util.Scanner(System.in); lines.hasNextLine(); ) {
      String line = lines.nextLine(), reply = line.contains("\"hello\"") ? "\"protocol\":1" : "";
      if (line.contains("\"type\":\"act\""))
        reply = "\"action\":\"" + line.split("\"legal\":..")[1].split("\"")[0] + "\"";
      System.out.println("{" + reply + "}");
    }
  }
}
"""
RUST = r"""
fn main() {
    for line in std::io::stdin().lines().map(Result::unwrap) {
        if line.contains("\"type\":\"act\"") {
            let legal = line.split("\"legal\":[\"").nth(1).unwrap();
            println!("{{\"action\":\"{}\"}}", legal.split('"').next().unwrap());
        } else {
            println!("{}", if line.contains("\"hello\"") { "{\"protocol\":1}" } else { "{}" });
        }
    }
}
"""
CARGO = '[package]\nname = "crab"\nversion = "0.1.0"\nedition = "2021"\n'
SOURCES = {
    "make": {"main.c": C, "Makefile": "player: main.c\n\tcc -O2 -o player main.c\n"},
    "g++": {"bot.cpp": C},
    "javac": {"Main.java": JAVA},
    "cargo": {"Cargo.toml": CARGO, "src/main.rs": RUST},
}
RECIPES = {
    "make": ("make", "./player"),
    "g++": ("g++ -O2 -o bot bot.cpp", "./bot"),
    "javac": ("javac -d . Main.java", "java ai.Main"),
    "cargo": ("cargo build --release", "./target/release/crab"),
}


@pytest.mark.slow
@pytest.mark.parametrize("tool", SOURCES)
def test_source_goes_from_a_canvas_download_to_a_verified_run(here, tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    files = SOURCES[tool] | {"bot.toml": 'build = "{}"\ncommand = "{}"'.format(*RECIPES[tool])}
    files = {"entry.zip": zipped(files)} if tool == "cargo" else files
    sent = {f"abeann_101_{9000 + n}_{name}": data for n, (name, data) in enumerate(files.items())}
    here("submit", here.write("week.zip", zipped(sent)), *QUICK)
    (filed,) = (recipe.parent for recipe in here.path.glob("bots/[!.]*/bot.toml"))
    run = here.run(filed.name, "random")
    assert run.faults(filed.name) == [None] * 4
    assert load_bot(filed).hash in [entrant["hash"] for entrant in run.manifest["entrants"]]
    assert here.json("verify", run, "--rerun", "--jobs", 1)["verdict"] == "sound"


@pytest.mark.slow
def test_cargo_builds_with_a_vendored_crate(here, admitted):
    if not shutil.which("cargo"):
        pytest.skip("cargo is not installed")
    library = b"pub fn go() {}\r\n"
    sums = {"files": {"src/lib.rs": sha256(library).hexdigest()}, "package": "0" * 64}
    files = {
        "bot.toml": 'build = "cargo build --release"\ncommand = "./target/release/crab"',
        "Cargo.toml": CARGO + '[dependencies]\nshell = "0.1"',
        "src/main.rs": RUST.replace("fn main() {", "fn main() { shell::go();"),
        ".cargo/config.toml": 'source.crates-io.replace-with = "v"\nsource.v.directory = "vendor"',
        "vendor/shell/Cargo.toml": CARGO.replace("crab", "shell"),
        "vendor/shell/src/lib.rs": library,
        "vendor/shell/.cargo-checksum.json": json.dumps(sums),
    }
    for name, content in files.items():
        here.write(f"ada/{name}", content)
    assert admitted("ada").greeting.protocol == 1


def test_a_missing_program_is_named(here, admitted):
    here.write("ada/bot.toml", 'command = "java Bot"')
    here.write("ada/Bot.java", "class Bot {}")
    reason = admitted("ada").reason
    assert "needs Bot.class, which is not in its folder" in reason
    assert "--template" in reason


@pytest.mark.slow
def test_a_sanitizer_that_cannot_start_is_told_of_the_isolation_that_works(here, sandbox):
    if not shutil.which("gcc"):
        pytest.skip("gcc is not installed")
    here.write("ada/bot.c", C.encode())
    here.write("ada/bot.toml", 'build = "gcc -fsanitize=address -o bot bot.c"\ncommand = "./bot"')
    assert "add --isolation process" in here("check", "ada", status=1).stdout
    here("check", "ada", *QUICK, "--rounds", 2, "--isolation", "process")
