"""The values of `--rule` and `--param`."""

import json
import math
from collections.abc import Iterable
from typing import Any

from tourney.errors import TourneyError


def parse_rules(texts: Iterable[str]) -> dict[str, Any]:
    return dict(_assignment(text, "--rule takes KEY=VALUE, such as slots=6") for text in texts)


def parse_params(texts: Iterable[str]) -> dict[str, dict[str, Any]]:
    usage = "--param takes NAME.KEY=VALUE, such as search.worlds=30"
    params: dict[str, dict[str, Any]] = {}
    for text in texts:
        target, value = _assignment(text, usage)
        bot, _, key = target.partition(".")
        if not bot or not key:
            raise TourneyError(f"{usage}, not {text!r}.")
        params.setdefault(bot, {})[key] = value
    return params


def _assignment(text: str, usage: str) -> tuple[str, Any]:
    """`KEY=VALUE`, the value read as JSON where it is JSON, and as text otherwise."""
    key, equals, raw = text.partition("=")
    if not equals or not key.strip():
        raise TourneyError(f"{usage}, not {text!r}.")
    try:
        value = json.loads(raw.lower() if raw in ("True", "False") else raw)
    except (ValueError, RecursionError):
        value = raw
    return key.strip(), raw if isinstance(value, float) and not math.isfinite(value) else value
