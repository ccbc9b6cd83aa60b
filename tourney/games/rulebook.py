"""Reading the rulebooks, which are Markdown with a line `- **P1 ...` for each numbered rule."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files


def assemble(own: str, headings: Sequence[str]) -> str:
    """A game's rulebook, or only these sections of it, and then the rules of all games."""
    parts = [_sections(own)[heading] for heading in headings] or [_without_title(own)]
    return "\n".join(part.strip() + "\n" for part in [*parts, _of_all_games()] if part.strip())


def find_rule(text: str, number: str) -> str:
    rule = rf"^- \*\*{re.escape(number)}\b(.*?)(?=^- |^$)"
    found = re.search(rule, text, re.MULTILINE | re.DOTALL) if number else None
    plain = re.sub(r"\*\*|`|^\s+- ", "", found[1], flags=re.MULTILINE) if found else ""
    return " ".join(plain.split())


@cache
def _of_all_games() -> str:
    return _sections((files("tourney.games") / "RULES.md").read_text("utf-8"))["All games"]


def _without_title(text: str) -> str:
    return re.sub(r"\A# .*\n", "", text)


def _sections(text: str) -> dict[str, str]:
    sections = re.split(r"^(?=## )", text, flags=re.MULTILINE)[1:]
    return {section[3:].partition("\n")[0].partition(" (")[0]: section for section in sections}
