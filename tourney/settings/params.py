"""A bot's params: how they and a game's options are typed, and how they get their types."""

import json
import math
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from tourney.errors import TourneyError, unknown
from tourney.text import shorten

if TYPE_CHECKING:
    from tourney.sandbox.protocol import Greeting

_YES_OR_NO = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# For each type that a default may have: the type itself, and what an error calls it.
_KINDS: dict[str | None, tuple[Any, str]] = {
    "bool": (bool, "true or false"),
    "int": (int, "a whole number of up to 18 digits (fractions need a default such as 3.0)"),
    "float": (float, "a number"),
    "str": (str, "text"),
    "list": (list, "a JSON list, such as [2, 3]"),
    "dict": (dict, 'a JSON object, such as {"a": 1}'),
    None: (Any, "text, or numbers of up to 18 digits"),
}


class Typed(NamedTuple):
    """A param as it was typed. A bot that takes text must get "1.10", and not "1.1"."""

    text: str


def plain_value(param: Any) -> Any:
    """Return a param's value, for where the type of its default is not known."""
    return parse_value(param.text) if isinstance(param, Typed) else param


def parse_rules(texts: Iterable[str]) -> dict[str, Any]:
    """Return the game's options that these values of `--rule` give."""
    pairs = (split_assignment(text, "--rule takes KEY=VALUE, such as slots=6") for text in texts)
    return {key: parse_value(raw) for key, raw in pairs}


def parse_params(texts: Iterable[str]) -> dict[str, dict[str, Typed]]:
    """Return the params that these values of `--param` give, by bot and key."""
    usage = "--param takes NAME.KEY=VALUE, such as search.worlds=30"
    params: dict[str, dict[str, Typed]] = {}
    for text in texts:
        target, raw = split_assignment(text, usage)
        bot, _, key = target.partition(".")
        if not bot or not key:
            raise TourneyError(f"{usage}, not {text!r}.")
        params.setdefault(bot, {})[key] = Typed(raw)
    return params


def split_assignment(text: str, usage: str) -> tuple[str, str]:
    """Split `KEY=VALUE`. Raises TourneyError, with `usage`, for anything else."""
    key, equals, raw = text.partition("=")
    if not equals or not key.strip():
        raise TourneyError(f"{usage}, not {text!r}.")
    return key.strip(), raw


def parse_value(raw: str) -> Any:
    """Return a typed value: as JSON where it is JSON, and as text otherwise."""
    try:
        value = json.loads(raw.lower() if raw in ("True", "False") else raw)
    except (ValueError, RecursionError):
        return raw
    return raw if isinstance(value, float) and not math.isfinite(value) else value


def convert_param(bot: str, key: str, param: Any, greeting: "Greeting") -> Any:
    """Return a param in the type of the bot's default, if it has one. Raises TourneyError."""
    if greeting.params and key not in greeting.params:
        raise unknown(f"param of {bot}", key, greeting.params)
    kind, wanted = _KINDS[greeting.param_types.get(key)]
    value = given = plain_value(param)
    with suppress(ValueError, TypeError, OverflowError, RecursionError, msgspec.ValidationError):
        if kind is str and not isinstance(given, str | None):
            value = param.text if isinstance(param, Typed) else json.dumps(given)
        elif kind is bool and isinstance(given, str):
            value = _YES_OR_NO.get(given.strip().lower(), given)
        elif kind in (int, float) and isinstance(given, str):
            value = float(given)  # people also type .5 and +7, which JSON does not have
        value = msgspec.convert(value, kind | None, strict=False)
        msgspec.msgpack.encode(value)  # as it must be, to reach a worker
        if kind is not float or math.isfinite(value or 0):
            return value
    raise TourneyError(f"The param {bot}.{key} takes {wanted}, not {shorten(repr(given), 60)}.")
