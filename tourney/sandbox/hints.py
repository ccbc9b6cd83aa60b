"""What to do about an error, as one table. No hint is better than a wrong one."""

import re
import sys
import traceback
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from tourney.text import join_words, shorten

_USUAL_LIBRARIES = (
    "jax lightgbm networkx numba numpy onnxruntime pandas scipy sklearn tensorflow torch xgboost"
)

_SEND = "A build has no network, so send your libraries along. In the bot's folder, run"

REFUSED_MOVE = "EXDEV|[Cc]ross-device link"
NO_MOVES = (
    "before Linux 5.19, the sandbox lets no file move from one folder to another. There, use"
    " another machine or, for bots that you trust, add --isolation process"
)

# The first pattern that is found gives the hint, in which {1} stands for the pattern's first group.
HINTS = {
    # A Python bot's exception, as `describe_exception` words it.
    r"^(?:Syntax|Import|ModuleNotFound|Name)Error.*\nIn the line: "
    r"((?:[!%]|display\(|.*\bget_ipython\(|.*\bgoogle(?:\.| import )colab\b).*)": (
        "The line `{1}` works only in a notebook, so delete it."
    ),
    r"^(?:Import|ModuleNotFound|Attribute)Error.*(?:module|from|;) '(\w+)[.'].*\n.*\n.*\n"
    r"Hides:.* (\1(?:\.py)?)(?: |$)": (
        "Your {2} has the same name as a module of Python's own, and the two get mixed up."
        " Rename it, for example to my_{2}."
    ),
    r"^ModuleNotFoundError: No module named 'bots[.']": (
        "A bot's folder is played on its own, without the folders around it, so write"
        " `import node`, and not `import bots.ada.node`."
    ),
    r"^ModuleNotFoundError: No module named '(\w+)'$": (
        "If {1} is your own file, make the bot a folder, with {1}.py beside bot.py. If it is a"
        " library, tourney installs none, not even from a requirements.txt. Send one in pure Python"
        " along, by running `pip install --target . NAME` in the bot's folder. Any other must be"
        " installed where tourney is, on the organiser's machine too. Of the usual libraries, this"
        " machine has {libraries}."
    ),
    r"^AttributeError: '\w*View' object has no attribute": (
        "`tourney rules GAME` lists what a view holds."
    ),
    r"^AttributeError(?=.*module '__main__').* attribute '([\w.]+)'": (
        "The pickle was saved by a script that defined {1}. Define or import {1} in the bot"
        " before it loads the pickle."
    ),
    r"^TypeError.*__init__\(\) missing": (
        "A bot's __init__ takes no arguments; settings arrive in self.params."
    ),
    r"^TypeError.*\.(act|finish)\(\) (?:takes \d+ pos.* but 2 were|missing)": (
        "It is called with one view, so define it as `def {1}(self, view):`."
    ),
    r"^EOFError.*reading a line": "A bot has no keyboard to read from.",
    r"^(?:Permission|FileNotFound)Error: [^']*\n.*\nRaised at: "
    r".*\b(?:multiprocessing|subprocess|os\.(?:fork|spawn|posix_spawn|exec))": (
        "A confined bot cannot start processes, or use the locks and queues of multiprocessing."
        " It can use threads, though they share one core and one clock."
    ),
    r"^PermissionError.*\n.*\nRaised at: .*socket": "A confined bot cannot use the network.",
    r"^FileNotFoundError.*: b?'.*\nIn the line": (
        "A bot with data files is a folder, with those files beside bot.py."
    ),
    r"^PermissionError: \[Errno 1\].*: b?'.*\nIn the line": (
        "A confined bot cannot make links, or change a file's mode, owner or times."
    ),
    r"^PermissionError: \[Errno 13\].*: b?'.*\nIn the line": (
        "A confined bot can read only its own files, and self.directory is read-only."
        " To write a file, give a plain name, such as open('notes.txt', 'w')."
    ),
    # A timeout: the move that it fell at, counted from the start of the process, and the stack.
    r'^Timeout at move [01]$|^  File ".*/numba/core/': (
        "If it compiles or loads something on first use, as Numba does, do that while the bot"
        " loads, where it has --startup-time: in Python,"
        " call that code once at the top of the file."
    ),
    # What a build or a dying process printed. A build's first line names its program.
    r"^(?:Confined build|Not installed): dotnet$|Failed to create CoreCLR|You must install \.NET"
    r"|/host/fxr\]": (
        ".NET is not supported, because it cannot start in the sandbox. That is no fault of the"
        " code. It plays only under --isolation process, which is for bots that you trust."
    ),
    r"^(?:Confined build|Not installed):"
    r" (?:mvnw?|gradlew?)$|Plugin org\.apache\.maven.* resolved": (
        "Maven and Gradle need the network and the machine's settings, and a build has neither."
        " Put any libraries' jars in lib/, and"
        ' write `build = ["sh", "-c", "javac -d classes -cp \'lib/*\' $(find src/main/java -name'
        ' \'*.java\')"]` and `command = ["java", "-cp", "classes:lib/*", "your.package.Main"]`'
        " in bot.toml."
    ),
    r"^error: no matching package named|^error: failed to (?:download|get) `|offline mode \(via": (
        f"{_SEND} `cargo vendor`, and save the lines that it prints as .cargo/config.toml."
    ),
    r"module lookup disabled by GOPROXY=off": f"{_SEND} `go mod vendor`.",
    r"^Confined build: pip3?$|/pip/_internal/|No matching distribution found for": (
        f"{_SEND} `pip install --target . NAME`, and leave pip out of the build. If a library is"
        " not pure Python, ask the organiser to install it."
    ),
    r"^Not installed: tsc$|code ENOTCACHED|^> .*\n\n\S*sh: .*not found": (
        f"{_SEND} `npm install`, send node_modules/ with the rest, and leave `npm install` and"
        " `npm ci` out of the build."
    ),
    r"Unable to resolve @typescript/typescript-(\w+)-(\w+)": (
        "Its node_modules/ holds the compiler for another system. Before you send it, delete that"
        " folder and run `npm install --os={1} --cpu={2}`."
    ),
    rf"^Confined build(?s:.*)(?:{REFUSED_MOVE})": f"The machine may be the cause: {NO_MOVES}.",
    r"Sanitizer:? (?:\S+ )?failed|Shadow memory range|ReExec": (
        "It was built with a sanitizer, which cannot start in the sandbox. To debug it, add"
        " --isolation process. To enter it, build it without -fsanitize."
    ),
}


def with_hint(reason: str, evidence: str) -> str:
    """Return `reason`, followed by the hint for `evidence` if there is one."""
    return f"{reason} {find_hint(evidence)}".rstrip()


def find_hint(evidence: str) -> str:
    """Return the first hint whose pattern is found in `evidence`, or "" if there is none."""
    evidence = "\n".join(shorten(line, 500) for line in evidence.splitlines())
    for pattern, hint in HINTS.items():
        if found := re.search(pattern, evidence, re.MULTILINE):
            return hint.format(found[0], *found.groups(), libraries=installed_libraries())
    return ""


def installed_libraries() -> str:
    """Return the libraries that bots often use and that are installed, without importing any."""
    found = (name for name in _USUAL_LIBRARIES.split() if PathFinder.find_spec(name))
    return join_words(found) or "none"


def describe_exception(error: BaseException, home: Path) -> str:
    """Return the four lines about a bot's exception in which hints look for their patterns.

    They hold the error, the bot's own line that led to it, the place that raised it, and the bot's
    files in `home` that are named like modules of Python's.
    """
    frames = traceback.extract_tb(error.__traceback__)
    own_lines = [frame.line for frame in frames if frame.filename.startswith(str(home))]
    if isinstance(error, SyntaxError):
        own_lines.append(error.text)
    message, hiding = "", []
    with suppress(Exception):  # the bot can remove its own folder, or break its exception's `str`
        message = str(error)
        hiding = [
            path.name
            for path in home.iterdir()
            if path.stem in sys.stdlib_module_names and (path.suffix == ".py" or path.is_dir())
        ]
    lines = [
        f"{type(error).__name__}: {message}",
        f"In the line: {shorten(''.join(filter(None, own_lines[-1:])).strip(), 80)}",
        "Raised at: " + "".join(f"{frame.filename} {frame.line}" for frame in frames[-1:]),
        f"Hides: {' '.join(hiding)}",
    ]
    return "\n".join(" ".join(line.split()) for line in lines)
