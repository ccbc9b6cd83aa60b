"""Giving the value of a `--param` the type of the bot's default."""

import json
import math
from typing import Any

import msgspec

_YES_OR_NO = {"true": True, "yes": True, "on": True, "1": True}
_YES_OR_NO |= {"false": False, "no": False, "off": False, "0": False}
WANTED = {
    "bool": "true or false",
    "int": "a whole number of up to 18 digits",
    "float": "a number",
    "str": "text",
    "list": "a JSON list, such as [2, 3]",
    "dict": 'a JSON object, such as {"a": 1}',
    None: "text, or numbers of up to 18 digits",
}


def converted(value: Any, kind: str | None, text: str | None = None) -> Any:
    """`kind` names a type, or is None if any will do. `text` is how the value was typed.

    Raises ValueError.
    """
    if kind == "str" and text is not None and not isinstance(value, str | None):
        return text
    try:
        value = value if value is None else _converted(value, kind)
        msgspec.msgpack.encode(value)  # as it must be, to reach a worker
    except (ValueError, TypeError, OverflowError, KeyError, RecursionError):
        raise ValueError from None
    return value


def _converted(value: Any, kind: str | None) -> Any:
    if kind == "bool":
        return _YES_OR_NO[str(value).strip().lower()]
    if kind == "str":
        return value if isinstance(value, str) else json.dumps(value)
    if kind in ("int", "float"):
        return _number(value, whole=kind == "int")
    if kind and not isinstance(value, list | tuple if kind == "list" else dict):
        raise ValueError
    return value


def _number(value: Any, whole: bool) -> int | float:
    number = float(value)
    if isinstance(value, bool) or not math.isfinite(number) or (whole and number % 1):
        raise ValueError
    return int(value if isinstance(value, int) else number) if whole else number
