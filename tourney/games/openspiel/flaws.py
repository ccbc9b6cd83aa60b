"""The games that OpenSpiel gets so wrong that they are refused for new play.

`tests/games/openspiel/test_flaws.py` keeps this file true, by changing what each game hides.
"""

from collections.abc import Mapping
from typing import Any

# For each game, what its text gives away, and the options with which it does.
_LEAKS: dict[str, tuple[str, dict[str, Any]]] = {
    "openspiel:dark_chess": (
        "its text tells a seat whether the opponent's hidden move was a pawn's",
        {},
    ),
    "openspiel:dark_hex": (
        "its text counts the opponent's hidden tries. openspiel:dark_hex_ir does not",
        {"gameversion": "cdh", "obstype": "reveal-nothing"},
    ),
    "openspiel:go_fish": ("its text names the cards that the opponents draw", {}),
    "openspiel:rbc": ("its text tells a seat whether the opponent's hidden move failed", {}),
}
_TENSOR_LEAKS = {
    ("kriegspiel", "observation_tensor"): "it tells whether the opponent's hidden move was a pawn's"
}


def find_leak(game: str, options: Mapping[str, Any]) -> str:
    """Return what a game gives away with these settled options, or "" if it gives nothing away."""
    leak, when = _LEAKS.get(game, ("", {}))
    return leak if when.items() <= options.items() else ""


def tensor_leak(game: str, tensor: str) -> str:
    """Return what one of a game's tensors gives away, or "" if it gives nothing away."""
    return _TENSOR_LEAKS.get((game.removeprefix("openspiel:"), tensor), "")


def find_flaw(game: str, players: int, options: Mapping[str, Any]) -> str:
    """Return why a game cannot be played fairly at this table, or "" if it can."""
    if game == "openspiel:quoridor" and players > 2:
        return "with more than two players, it gives seat 1's wins to seat 2 and the reverse"
    return find_leak(game, options)
