"""TOML as people save it."""

import tomllib
from typing import Any

from tourney.errors import TourneyError
from tourney.text import decode

MAX_FILE_BYTES = 1 << 20


def parse_toml(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_FILE_BYTES:
        raise TourneyError(f"It is larger than {MAX_FILE_BYTES >> 20} MB.")
    try:
        return tomllib.loads(decode(data).replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeDecodeError:
        raise TourneyError("It is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise TourneyError(f"It is not valid TOML: {error}.") from None
