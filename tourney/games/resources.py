"""The text files that lie beside a game's rules, such as its rulebook."""

import re
import sys
from functools import cache
from importlib.resources import files

from tourney.games.contract import Game


@cache
def read_resource(game: type[Game], name: str) -> str:
    """Return the text of a file in the game's folder, or "" if it has no such file."""
    package = sys.modules[game.__module__].__package__
    file = files(package) / name if package else None
    return file.read_text("utf-8-sig") if file and file.is_file() else ""


@cache
def read_rulebook(game: type[Game]) -> str:
    """Return what the game is about, its own rules and then those of all games, as Markdown.

    In a rulebook that several games share, each may have a section `About TITLE`, which goes first.
    """
    own = read_resource(game, "RULES.md")
    about = _sections(own).get(f"About {game.title}", "").partition("\n")[2]
    whole = re.sub(r"\A# .*\n|^## About .*\n(?:(?!## ).*\n)*", "", own, flags=re.MULTILINE)
    parts = [_sections(own)[heading] for heading in game.sections] or [whole]
    parts = [about, *parts, _sections(read_resource(Game, "RULES.md"))["All games"]]
    return "\n".join(part.strip() + "\n" for part in parts if part.strip())


@cache
def find_rule(game: type[Game], number: str) -> str:
    """Return one numbered rule as a plain paragraph, or "" if there is no such rule."""
    rule = rf"^- \*\*{re.escape(number)}\b(.*?)(?=^- |^$)"  # as in `- **P1 Cards.** ...`
    found = re.search(rule, read_rulebook(game), re.MULTILINE | re.DOTALL) if number else None
    plain = re.sub(r"\*\*|`|^\s+- ", "", found[1], flags=re.MULTILINE) if found else ""
    return " ".join(plain.split())


def _sections(rulebook: str) -> dict[str, str]:
    """Split a rulebook at its second-level headings."""
    sections = re.split(r"^(?=## )", rulebook, flags=re.MULTILINE)[1:]
    return {section[3:].partition("\n")[0].partition(" (")[0]: section for section in sections}
