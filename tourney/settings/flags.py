"""The values of `--rule` and `--param`."""

import json
import math
from collections.abc import Iterable
from typing import Any

from tourney.errors import TourneyError


def parse_rules(texts: Iterable[str]) -> dict[str, Any]:
    pairs = (_assignment(text, "--rule takes KEY=VALUE, such as slots=6") for text in texts)
    return {key: _value_of(raw) for key, raw in pairs}


def parse_params(texts: Iterable[str]) -> dict[str, dict[str, dict[str, Any]]]:
    """The settings `params` and `param_texts`."""
    usage = "--param takes NAME.KEY=VALUE, such as search.worlds=30"
    values: dict[str, dict[str, Any]] = {}
    as_typed: dict[str, dict[str, Any]] = {}
    for text in texts:
        target, raw = _assignment(text, usage)
        bot, _, key = target.partition(".")
        if not bot or not key:
            raise TourneyError(f"{usage}, not {text!r}.")
        values.setdefault(bot, {})[key] = _value_of(raw)
        as_typed.setdefault(bot, {})[key] = raw
    return {"params": values, "param_texts": as_typed}


def _assignment(text: str, usage: str) -> tuple[str, str]:
    key, equals, raw = text.partition("=")
    if not equals or not key.strip():
        raise TourneyError(f"{usage}, not {text!r}.")
    return key.strip(), raw


def _value_of(raw: str) -> Any:
    """It is read as JSON where it is JSON, and as text otherwise."""
    try:
        value = json.loads(raw.lower() if raw in ("True", "False") else raw)
    except (ValueError, RecursionError):
        return raw
    return raw if isinstance(value, float) and not math.isfinite(value) else value
