"""A view of a grid game as features. Saved weights depend on them, so a version never changes."""

from collections.abc import Mapping
from functools import partial
from typing import Final

from tourney.errors import TourneyError
from tourney.games.encoding import Fact, Group, Number, OneOf
from tourney.games.grid.view import PHASE_RULES, GridView

VERSION: Final = 1

_MOST_SLOTS: Final = 10
_NUMBERS: Final = [str(number) for number in range(1, _MOST_SLOTS + 1)]
_KINDS: Final = [*_NUMBERS, "wild", "trashed", "useless"]
_KIND_OF: Final[dict[str, str]] = {kind: kind for kind in _KINDS} | {"A": "1", "K": "wild"}


def layout(players: int, options: Mapping[str, int]) -> list[Fact]:
    """Actions name seats by their numbers, so the features do too."""
    slots, seats = options["slots"], range(players)
    facts: list[Fact] = [
        OneOf("phase", PHASE_RULES),
        OneOf("my seat", seats),
        OneOf("turn", seats),
        OneOf("held card", _KINDS),
        OneOf("top discard", _KINDS),
        Number("deck", [1, 2, 4, 6, 9, 12, 16, 20, 25, 30]),
        OneOf("reshuffled", [True]),
    ]
    for kind in _KINDS:
        facts += [
            Number(f"{kind} discarded", range(1, 5)),
            Number(f"{kind} on show", range(1, 5)),
            Number(f"{kind} known in deck", range(1, 5)),
        ]
    for owner in ["my", *[f"seat {seat}" for seat in seats]]:
        cells = [
            OneOf(f"{owner} slot {slot}", ["face down", "number", "wild", "trashed"])
            for slot in range(1, slots + 1)
        ]
        to_fill = Number(f"{owner} slots to fill", range(1, slots + 1))
        facts += [
            Group(*cells, to_fill, derive=partial(_grid, slots)),
            Number(f"{owner} hands to win", range(1, slots + 1)),
        ]
    return facts


def measure(view: GridView) -> list[object]:
    values: list[object] = [
        view.phase,
        view.seat,
        view.turn,
        None if view.held is None else _kind(view.held),
        _kind(view.discard[-1]) if view.discard else None,
        view.deck_size,
        bool(view.known_deck),
    ]
    discarded, in_deck = _counts(view.discard), _counts(view.known_deck)
    on_show = _counts(tuple([card for grid in view.grids for card in grid if card is not None]))
    for kind in _KINDS:
        values += [discarded[kind], on_show[kind], in_deck[kind]]
    for seat in [view.seat, *range(len(view.grids))]:
        values += [view.grids[seat], view.options.wins - view.hands_won[seat]]
    return values


def _kind(card: str) -> str:
    return _KIND_OF.get(card, "useless")


def _counts(cards: tuple[str, ...]) -> dict[str, int]:
    counts = dict.fromkeys(_KINDS, 0)
    for card in cards:
        counts[_kind(card)] += 1
    return counts


def _grid(slots: int, *grid: str | None) -> list[object]:
    """What each slot shows, and how many are still to fill. A grid that has shrunk lacks some."""
    if len(grid) > slots:
        raise TourneyError(f"This encoder is for {slots} slots, but the view has {len(grid)}.")
    cells: list[object] = [
        "face down" if card is None else "number" if _kind(card) in _NUMBERS else _kind(card)
        for card in grid
    ]
    cells += [None] * (slots - len(grid))
    return [*cells, grid.count(None) + grid.count("trashed")]
