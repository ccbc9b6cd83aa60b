"""Saving a contest's settings in `tourney.toml`, with the file's comments and layout kept."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from tourney.errors import TourneyError
from tourney.files import write_atomic
from tourney.games import DEFAULT_GAME, game_named
from tourney.settings.params import plain_value
from tourney.settings.workspace import SETTINGS
from tourney.text import decode

_OF_THIS_MACHINE = ("jobs", "isolation", "cluster")  # which entrants get no say in, nor sight of
_TABLES = {"options": "rule", "params": "param"}


def save_settings(flags: Mapping[str, Any]) -> list[str]:
    """Write the contest's settings among `flags` to the file, and return the keys that changed."""
    text = decode(SETTINGS.read_bytes()) if SETTINGS.exists() else ""
    document = tomlkit.parse(text.replace("\r\n", "\n").replace("\r", "\n"))
    before = document.unwrap()
    old_game = game_named(before.get("game", DEFAULT_GAME))
    if "game" in flags and game_named(flags["game"]) is not old_game:
        document.pop("rule", None)  # they are another game's
    for name, value in flags.items():
        if name not in _OF_THIS_MACHINE:
            key = name if name in document else _TABLES.get(name, name.replace("_", "-"))
            _merge(document, key, value)
    after = document.unwrap()
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    if changed:
        saved = tomlkit.dumps(document)
        saved = saved.replace("\n", "\r\n") if "\r\n" in text else saved
        is_private = SETTINGS.exists() and not SETTINGS.stat().st_mode & 0o044
        write_atomic(SETTINGS.resolve(), saved.encode(), private=is_private)
    return changed


def _merge(table: Any, key: str, value: Any) -> None:
    """Set a key of a TOML table, and keep what else its inner tables hold."""
    if isinstance(value, Mapping):
        table.setdefault(key, {})
        for inner, part in value.items():
            _merge(table[key], inner, part)
        return
    try:
        table[key] = tomlkit.item(plain_value(value))
    except (TypeError, ValueError):
        raise TourneyError(f"The value of {key} cannot be saved in {SETTINGS}.") from None
