"""Projects as people lay them out: each one builds, or its reason says what to do."""

import json
import os
import re
import shutil
from contextlib import chdir
from importlib.util import find_spec

import pytest

from tourney.bots.reading import load_bot
from tourney.sandbox.hints import find_hint
from tourney.sandbox.host import Host
from tourney.sandbox.protocol import Forfeit
from tourney.settings import Limits

pytestmark = pytest.mark.usefixtures("sandbox")

GREETING = '{"protocol": 1, "description": "built"}'
ISOLATIONS = pytest.mark.parametrize("isolation", ["auto", "process"])


@pytest.fixture
def load(here):
    """Write an entry and greet it. Return its description, or the reason why it does not load."""

    def load(files, isolation="auto"):
        for name, text in files.items():
            here.write(f"ada/{name}", text.encode())
        try:
            with (
                chdir(here.path),
                Host(isolation, [here.path]) as host,
                host.table([load_bot(here / "ada")], Limits()) as (player,),
            ):
                return player.greet().description
        except Forfeit as fault:
            return fault.reason

    return load


def recipe(build, command):
    return {"bot.toml": f"build = {json.dumps(build)}\ncommand = {json.dumps(command)}"}


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


PACKAGE = {
    "package.json": '{"scripts": {"build": "tsc"}, "devDependencies": {"typescript": "1.0.0"}}',
    "bot.ts": f"process.stdin.on('data', () => console.log({GREETING!r}))",
}
COMPILER = {
    "node_modules/typescript/package.json": json.dumps(
        {"name": "typescript", "version": "1.0.0", "bin": {"tsc": "bin/tsc"}}
    ),
    "node_modules/typescript/bin/tsc": (
        "#!/usr/bin/env node\nrequire('fs').cpSync('bot.ts', 'bot.js')"
    ),
}


@pytest.mark.parametrize(
    ("build", "isolation"), [("npm run build", "auto"), ("npx tsc", "process"), ("tsc", "auto")]
)
def test_a_compiler_in_node_modules_is_used(load, build, isolation):
    needs("npm")
    assert load(PACKAGE | COMPILER | recipe(build, "node bot.js"), isolation) == "built"


@pytest.mark.parametrize("build", ["npm run build", "npx tsc", "tsc"])
def test_missing_node_modules_are_the_authors_to_send(load, build):
    needs("npm")
    if shutil.which("tsc"):
        pytest.skip("TypeScript is installed for everyone here")
    reason = load(PACKAGE | recipe(build, "node bot.js"))
    assert ("send node_modules/" in reason, "organiser" in reason) == (True, False)


@pytest.fixture
def asdf(tmp_path, monkeypatch):
    """A home folder that is laid out as asdf's, in which Zig can both build and play."""
    home = tmp_path / "home"
    zig = home / ".asdf/installs/zig/1/bin/zig"
    write_script(zig, f"[ $1 = build ] && exec touch made; read hello; echo '{GREETING}'; read end")
    write_script(home / ".asdf/shims/zig", 'exec asdf exec zig "$@"')
    write_script(
        home / "bin/asdf", f'[ "$*" = "which zig" ] && [ -e .tool-versions ] && echo {zig}'
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{home}/.asdf/shims:{home}/bin:{os.environ['PATH']}")
    return home


@ISOLATIONS
def test_a_program_behind_a_shim_builds_and_plays(load, asdf, isolation):
    (asdf / ".tool-versions").write_text("zig 1")
    assert load(recipe("sh -c 'zig build'", "zig run"), isolation) == "built"


def test_a_shim_with_no_version_is_the_organisers_to_fix(load, asdf, here):
    here.write(".tool-versions", "zig 1")  # the working folder has no say
    assert "the organiser has to choose a global version" in load(recipe("zig build", "zig run"))


@ISOLATIONS
def test_a_build_can_run_a_script_of_its_own(load, isolation):
    files = {"configure": "#!/bin/sh\ncp play bot", "play": f"read a; echo '{GREETING}'; read b"}
    assert load(files | recipe("sh -c ./configure", "sh bot"), isolation) == "built"


JAVA = f"""package ai;
public class Main {{
  public static void main(String[] words) throws Exception {{
    System.out.println({json.dumps(GREETING)});
    System.in.readAllBytes();
  }}
}}"""


@pytest.mark.slow
def test_mavens_failure_gives_a_recipe_that_works(load):
    needs("mvn")
    files = {"pom.xml": "<project/>", "src/main/java/ai/Main.java": JAVA}
    reason = load(files | recipe("mvn package", "java -jar target/bot.jar"))
    assert reason.isprintable()
    advised = "\n".join(re.findall("`((?:build|command) = .*?)`", reason))
    assert load({"bot.toml": advised.replace("your.package", "ai")}) == "built"


def test_a_crate_that_is_not_vendored_is_told_how(load):
    needs("cargo")
    manifest = '[package]\nname = "bot"\nversion = "0.1.0"\n[dependencies]\nrand = "0.8"'
    files = {"Cargo.toml": manifest, "src/main.rs": "fn main() {}"}
    assert "run `cargo vendor`" in load(files | recipe("cargo build", "./target/debug/bot"))


def test_requirements_are_not_installed_and_the_reason_says_how_to_send_them(load):
    files = {"requirements.txt": "absent", "bot.py": "import absent"}
    reason = load(files)
    assert "pip install --target ." in reason
    assert ("numpy" in reason) == bool(find_spec("numpy"))


def test_dotnet_is_said_to_be_unsupported(load):
    assert ".NET is not supported" in load(recipe("dotnet build", "dotnet bot.dll"))


def test_colours_are_no_part_of_a_reason(load):
    script = r"printf '[\033[1;31mERROR\033[m] No pom.\n\033[0m\033[0m'; exit 1"
    files = {"build.sh": script} | recipe("sh build.sh", "./bot")
    assert load(files) == "Its build failed: [ERROR] No pom."


@pytest.mark.parametrize(
    ("printed", "hint"),
    [
        ("Failed to create CoreCLR, HRESULT: 0x8007054F", ".NET is not supported"),
        ("Error: Unable to resolve @typescript/typescript-linux-arm64.", "--os=linux --cpu=arm64"),
        ("ERROR: No matching distribution found for numba", "leave pip out of the build"),
        ("main.go:3:8: a.example/b@v1.0.0: module lookup disabled by GOPROXY=off", "go mod vendor"),
        ('  File "/venv/site-packages/numba/core/compiler.py", line 1 in run', "as Numba does"),
    ],
)
def test_a_tools_own_words_find_their_hint(printed, hint):
    assert hint in find_hint(f"first line\n{printed}\nlast line")


@pytest.mark.parametrize(("moves", "is_hinted"), [(0, True), (1, False)])
def test_only_a_timeout_at_the_first_move_is_told_to_prepare_while_loading(here, moves, is_hinted):
    act = f"SEEN.append(1)\nwhile len(SEEN) > {moves}: pass\nreturn view.legal[0]"
    here.bot("ada.py", act, top="SEEN = []")
    run = here.run("ada.py", "greedy", "--move-time", 0.1, "--jobs", 1, rounds=1)
    reason = run.conduct("ada")[0]["reason"]
    assert ("stopped at ada.py" in reason, "while the bot loads" in reason) == (True, is_hinted)
