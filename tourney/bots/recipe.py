"""`bot.toml`, which says how a bot in any language is built and started."""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from tourney.errors import TourneyError, unknown
from tourney.settings.toml import parse_toml

RECIPE = "bot.toml"
MAX_COMMAND = 30_000  # bytes; Windows takes little more
BUILD_MARKS = ("CACHEDIR.TAG", "CMakeCache.txt")  # cargo and CMake leave these in their folders

_EXAMPLES = {"command": '["node", "bot.js"]', "build": '["make"]'}
_C = (".c", ".cpp", ".cc", ".cxx")
_MADE_FROM = {".o": _C, ".obj": _C, ".class": (".java", ".kt")}


class Recipe(NamedTuple):
    """The two commands of a `bot.toml`."""

    command: list[str]
    build: list[str]  # empty if it needs none

    def program(self) -> str | None:
        """Return the bot's own file that the command starts, if the command shows one."""
        first, *rest = self.command
        if first == "java" and "-jar" in rest[:-1]:
            first = rest[rest.index("-jar") + 1]
        elif "/" not in first:
            return None
        return None if re.match(r"/|\w:", first) else str(PurePosixPath(first))

    def names(self, path: str) -> bool:
        """Return whether the command mentions the file `path`."""
        return path in re.split(r"(?:^|[ :;=])(?:\./)?", " ".join(self.command))


def parse_recipe(text: bytes) -> Recipe:
    """Return what a `bot.toml` says. Raises TourneyError, with how to write it."""
    try:
        table = parse_toml(text)
        for key in table.keys() - _EXAMPLES.keys():
            raise unknown("key", key, _EXAMPLES)
        build = _parse_command("build", table["build"]) if "build" in table else []
        return Recipe(_parse_command("command", table.get("command")), build)
    except ValueError as error:
        raise TourneyError(f"{RECIPE}: {error}") from None


def _parse_command(key: str, value: object) -> list[str]:
    """Return a command's words. Web pages put no-break spaces in one that is a single string."""
    words: Any = shlex.split(value.replace("\xa0", " ")) if isinstance(value, str) else value
    is_list = isinstance(words, list) and words
    if not is_list or not all(isinstance(word, str) for word in words):
        raise TourneyError(f"It needs a command, such as: {key} = {_EXAMPLES[key]}")
    if len(json.dumps(words)) > MAX_COMMAND:
        raise TourneyError(f"Its {key} is longer than {MAX_COMMAND:,} characters. Use a script.")
    if key == "build" and {"&&", "||", "|", ";", ">"} & set(words):
        raise TourneyError(
            "The build is one command, and no shell reads it. For several, write"
            ' build = ["sh", "-c", "FIRST && SECOND"], or put them in a script or a Makefile.'
        )
    return list(words)


def find_products(files: Mapping[str, Path], recipe: Recipe) -> set[str]:
    """Return the files that an earlier build has left, which could pass for up to date."""
    names = {PurePosixPath(name).name for name in files}
    program = recipe.program()

    def is_product(name: str) -> bool:
        """Return whether a file is compiled from a source here, or is the built program."""
        file = PurePosixPath(name)
        stem = file.stem.partition("$")[0]
        if any(stem + suffix in names for suffix in _MADE_FROM.get(file.suffix, ())):
            return True
        if name.removesuffix(".exe") != program:
            return False
        with files[name].open("rb") as start:
            return b"\0" in start.read(1000)  # a script is source

    return set(filter(is_product, files)) if recipe.build else set()


def explain_missing_program(files: Mapping[str, bytes], recipe: Recipe) -> str:
    """Return why the command cannot start if its program is not among `files`, or else nothing."""
    program = recipe.program()
    if program is None and recipe.command[0] == "java":
        is_compiled = any(path.endswith((".class", ".jar")) for path in files)
        sources = (word for word in recipe.command if f"{word}.java" in files)
        program = None if is_compiled else next((f"{word}.class" for word in sources), None)
    if program is None or {program, f"{program}.exe"} & files.keys():
        return ""
    if recipe.build:
        return (
            f"Its build does not make {program}, which its command needs. Correct one of the two in"
            f" {RECIPE}. A program that comes with the source does not count."
        )
    return (
        f"Its command needs {program}, which is not in its folder. Send it too, or give {RECIPE} a"
        " `build` that makes it. `tourney new NAME --template cpp` writes an example."
    )
