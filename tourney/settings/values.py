"""What any setting must be, wherever it comes from, for the rest of tourney to handle it."""

from collections.abc import Mapping

from tourney.errors import TourneyError

MAX_DEPTH = 100
_MAX_DIGITS = 1000
_LARGEST = 10**_MAX_DIGITS


def check_size(name: str, value: object, depth: int = 0) -> None:
    """Python cannot print or save what is far past these limits."""
    if depth > MAX_DEPTH:
        raise TourneyError(f"The value of {name} is nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, int) and abs(value) >= _LARGEST:
        raise TourneyError(f"The value of {name} has more than {_MAX_DIGITS:,} digits.")
    if isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            check_size(name, part, depth + 1)


def check_no_nul(name: str, *texts: str | None) -> None:
    """For a setting that can be a path or an address."""
    if any("\0" in text for text in texts if text):
        raise TourneyError(f"The value of {name} has a NUL character, which no name can hold.")
