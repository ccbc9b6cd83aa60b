"""A rubric: the parts of a grade, and what each gives for a result."""

import math
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from tourney.errors import TourneyError, unknown
from tourney.settings.toml import MAX_FILE_BYTES, parse_toml

_NUMBERS = ("at_least", "points", "late_penalty")
_KINDS = {"by": '"score" or "payoff"', "optional": "true or false"}
_T = TypeVar("_T", bound=msgspec.Struct)


Scale = list[tuple[float, float]]
"""Results with their points, in rising order. It is straight between them, and flat beyond."""


class Part(msgspec.Struct, rename="kebab"):
    """One part of a grade. It has a `scale`, or `points` for a result of `at_least`."""

    name: str
    run: str | None = None
    """By default, the run that the command is given."""
    against: str | None = None
    by: Literal["score", "payoff"] | None = None
    at_least: float | None = None
    points: float | None = None
    scale: Scale | None = None
    optional: bool = False
    """Whether a bot that is not in the run gets no points for this part, and not no grade."""

    @property
    def maximum(self) -> float:
        return self.scale[-1][1] if self.scale else self.points or 0

    def points_for(self, result: float) -> float:
        """Return the points for a score or a payoff."""
        if not self.scale:
            return self.maximum if result >= (self.at_least or 0) else 0
        for (left, low), (right, high) in pairwise(self.scale):
            if result < right:
                return round(low + (high - low) * max(0, result - left) / (right - left), 2)
        return round(self.maximum, 2)

    def check_range(self, least: float, most: float) -> None:
        """Raise TourneyError if the part names a result that no bot can have."""
        results = [result for result, _ in self.scale] if self.scale else [self.at_least]
        if not all(least <= (result or 0) <= most for result in results):
            raise TourneyError(
                f"A {self.by or 'score'} in {'scale' if self.scale else 'at-least'} must lie"
                f" between {least:g} and {most:g}."
                + ("" if self.by == "payoff" else " For 60%, write 0.6.")
            )


class Rubric(msgspec.Struct, rename="kebab"):
    """All that a `rubric.toml` says."""

    parts: list[Part] = msgspec.field(name="part")
    late_penalty: float = 0
    """The share of the points that is taken off for each day begun."""


def parse_scale(text: str, name: str = "--scale") -> Scale:
    """Return the scale in text such as `0.1=10,60%=20`. Raises TourneyError."""
    corners = []
    with suppress(ValueError):
        pairs = (corner.split("=") for corner in text.split(","))
        corners = sorted((_parse_number(result), float(points)) for result, points in pairs)
    if len(corners) < 2 or not all(math.isfinite(a) and 0 <= b < math.inf for a, b in corners):
        raise TourneyError(
            f'{name} takes two or more scores, each with its points, as in "0.1=10,0.6=20".'
        )
    if any(left == right or high < low for (left, low), (right, high) in pairwise(corners)):
        raise TourneyError(
            f"In {name}, give each score once, and a higher score no fewer points than a lower one."
        )
    return corners


def _parse_number(text: str) -> float:
    return round(float(text.strip()[:-1]) / 100, 10) if text.strip().endswith("%") else float(text)


def read_rubric(path: Path) -> Rubric:
    """Return the rubric in a TOML file. Raises TourneyError, which names the key that is wrong."""
    where = f"{path}"
    try:
        with path.open("rb") as file:
            table = parse_toml(file.read(MAX_FILE_BYTES + 1))
        tables = table.pop("part", None)
        rubric = _convert(table | {"part": []}, Rubric)
        if not 0 <= rubric.late_penalty <= 1:
            raise TourneyError("late-penalty must lie between 0 and 1. For 10%, write 0.1.")
        if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
            raise TourneyError("It needs one or more parts, each under a line [[part]].")
        for number, table in enumerate(tables, 1):
            where = f"{path}, part {number}"
            rubric.parts.append(_read_part({"name": f"Part {number}"} | table))
        if not any(part.maximum for part in rubric.parts):
            raise TourneyError("No part gives any points.")
    except OSError as error:
        raise TourneyError(f"Cannot read {path}: {error.strerror}.") from None
    except TourneyError as error:
        raise TourneyError(f"{where}: {error}") from None
    return rubric


def _read_part(table: dict[str, Any]) -> Part:
    if table.keys() & {"late-penalty", "late_penalty"}:
        raise TourneyError("late-penalty belongs above the first [[part]].")
    if "scale" in table:
        table["scale"] = parse_scale(str(table["scale"]), "scale")
    part = _convert(table, Part)
    if [part.at_least, part.points].count(None) != (2 if part.scale else 0):
        raise TourneyError("It needs either at-least and points, or a scale.")
    if not 0 <= (part.points or 0) < math.inf:
        raise TourneyError("points must be a number, from 0 up.")
    return part


def _convert(table: dict[str, Any], kind: type[_T]) -> _T:
    """Return a table as that struct. A share may be written as "90%"."""
    fields, values = {field.encode_name: field for field in msgspec.structs.fields(kind)}, {}
    for key, value in table.items():
        if not (field := fields.get(key.replace("_", "-"))):
            raise unknown("key", key, fields)
        try:
            is_number = isinstance(value, str) and field.name in _NUMBERS
            values[field.name] = msgspec.convert(
                _parse_number(value) if is_number else value, field.type
            )
        except (ValueError, msgspec.ValidationError):
            wanted = "a number" if field.name in _NUMBERS else _KINDS.get(key, "text in quotes")
            raise TourneyError(f"The value of {key} is wrong. It must be {wanted}.") from None
    return kind(**values)
