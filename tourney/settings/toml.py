"""TOML as people save it."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

from tourney.errors import TourneyError
from tourney.text import decode

MAX_FILE_BYTES = 1 << 20
MAX_DEPTH = 100
_MAX_DIGITS = 1000
_LARGEST = 10**_MAX_DIGITS
# tomllib takes time and memory as the square of a key's depth, so such a key is refused unread.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|'[^'\n]*+'|"(?:[^"\\\n]|\\.)*+")[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:^[ \t\[]*+|[{{,])(?:{_KEY_PART}\.){{{MAX_DEPTH}}}", re.MULTILINE)


def parse_toml(data: bytes) -> dict[str, Any]:
    """Return a TOML file's table. Raises TourneyError if it is wrong, or absurdly large."""
    if len(data) > MAX_FILE_BYTES:
        raise TourneyError(f"It is larger than {MAX_FILE_BYTES >> 20} MB.")
    try:
        text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
        if _DEEP_KEY.search(text):
            raise RecursionError
        table = tomllib.loads(text)
    except UnicodeDecodeError:
        raise TourneyError("It is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    except RecursionError:
        raise TourneyError(f"It is nested more than {MAX_DEPTH} levels deep.") from None
    except ValueError as error:
        raise TourneyError(f"It is not valid TOML: {error}.") from None
    for key, value in table.items():
        check_value(key[:80], value)
    return table


def check_value(name: str, value: object, depth: int = 0) -> None:
    """Raise TourneyError for a value that Python could not print, or hand to the system."""
    if depth > MAX_DEPTH:
        raise TourneyError(f"The value of {name} is nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, int) and abs(value) >= _LARGEST:
        raise TourneyError(f"The value of {name} has more than {_MAX_DIGITS:,} digits.")
    if isinstance(value, str) and "\0" in value:
        raise TourneyError(f"The value of {name} has a NUL character.")
    if isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            check_value(name, part, depth + 1)
