"""The values that a param may take, and how a point of the search stands for one of them."""

import re
from collections.abc import Callable, Iterable, Sequence
from math import floor, log10
from typing import Any, NamedTuple

from tourney.errors import TourneyError
from tourney.settings.params import Typed, parse_value, split_assignment

USAGE = "tokens=2..5, nerve=0.5..2.0 or style=bold,shy"
_MOST_CHOICES = 50
_RANGE = re.compile(r"\s*([-+]?\.?\d[^,]*?|)\s*\.\.\s*([-+]?\.?\d[^,]*?|)\s*")


class Span(NamedTuple):
    """Every number between two, both included. They are whole numbers if the two are."""

    least: Any
    most: Any

    @property
    def values(self) -> range | None:
        """Return all its values, or None for fractions."""
        return range(self.least, self.most + 1) if isinstance(self.least, int) else None

    def value_at(self, point: Sequence[float]) -> Any:
        """Return the value that one coordinate, from 0 to 1, stands for."""
        share, size = min(1.0, max(0.0, point[0])), self.most - self.least
        if isinstance(size, int):
            return min(self.most, self.least + floor(share * (size + 1)))
        # Two or three digits are as fine as games can tell, and are pleasant to paste.
        value = round(self.least + share * size, 2 - floor(log10(size)))
        return min(self.most, max(self.least, value))


class Choices(NamedTuple):
    """Values in no order."""

    values: tuple[Any, ...]

    def value_at(self, point: Sequence[float]) -> Any:
        """Return the value whose coordinate is highest. Each has one of its own."""
        return self.values[point.index(max(point))]


Range = Span | Choices


def parse_ranges(texts: Iterable[str]) -> dict[str, str]:
    """Split each `--param KEY=RANGE` into its key and its text."""
    given: dict[str, str] = {}
    for key, text in (split_assignment(each, f"--param takes {USAGE}") for each in texts):
        if given.setdefault(key, text) != text:
            raise TourneyError(f"--param {key} is given twice. For choices, write {key}=a,b,c.")
    return given


def as_param(value: Any) -> Any:
    """Return one value as a param. Text is read as `--param` reads it."""
    return Typed(value) if isinstance(value, str) else value


def make_range(key: str, given: Any, convert: Callable[[Any], Any]) -> Range:
    """Read text such as `2..5` or `a,b`, a pair of ends, a `range`, a list, or a single choice.

    `convert` gives a value the type of the bot's default, or raises TourneyError.
    """
    if isinstance(given, str) and (ends := _RANGE.fullmatch(given)):
        return _make_span(key, list(map(parse_value, ends.groups())), convert)
    if isinstance(given, range) and given.step == 1:
        given = given.start, given.stop - 1
    if isinstance(given, tuple):
        return _make_span(key, given, convert)
    if isinstance(given, list | range):
        choices = list(given[: _MOST_CHOICES + 1])
    else:
        choices = _split_choices(given) if isinstance(given, str) else [as_param(given)]
    if not 0 < len(choices) <= _MOST_CHOICES:
        raise TourneyError(f"{key} takes 1 to {_MOST_CHOICES} choices, or a range such as 1..99.")
    if choices[1:] and Typed("") in choices:
        raise TourneyError(f"{key} has an empty choice. Leave out a comma.")
    try:
        return Choices(tuple({repr(value): value for value in map(convert, choices)}.values()))
    except TourneyError as error:
        error.add_note(f"A range or choices are written as in {USAGE}.")
        raise


def _make_span(key: str, ends: Sequence[Any], convert: Callable[[Any], Any]) -> Span:
    are_numbers = all(type(end) in (int, float) and abs(end) < 1e18 for end in ends)
    if len(ends) != 2 or not are_numbers or ends[0] >= ends[1]:
        raise TourneyError(f"The range of {key} must go from a number to a higher one, as 2..5.")
    least, most = map(convert, ends)
    if type(least) not in (int, float):
        raise TourneyError(f"The param {key} is not a number, so give it choices: {key}=a,b,c")
    return Span(least, most) if type(least) is type(most) else Span(float(least), float(most))


def _split_choices(text: str) -> list[Any]:
    """Split text at its commas, apart from those inside a JSON list, object or string."""
    values = parse_value(f"[{text}]")
    if text.lstrip().startswith(("[", "{", '"')) and isinstance(values, list):
        return values
    return [Typed(word.strip()) for word in text.split(",")]
