"""A view of a grid game as features. Saved weights depend on them, so a version never changes."""

from collections.abc import Mapping
from typing import Final

from tourney.games.encoding import Fact, Group, Number, OneOf
from tourney.games.grid.view import PHASE_RULES, GridView

VERSION: Final = 1

_MOST_SLOTS: Final = 10
_NUMBERS: Final = [str(number) for number in range(1, _MOST_SLOTS + 1)]
_KINDS: Final = [*_NUMBERS, "wild", "trashed", "useless"]
_KIND_OF: Final[dict[str, str]] = {kind: kind for kind in _KINDS} | {"A": "1", "K": "wild"}
_PLACE: Final[dict[str, int]] = {card: _KINDS.index(kind) for card, kind in _KIND_OF.items()}
_USELESS: Final = _PLACE["useless"]
_CELL: Final[dict[str | None, str]] = {None: "face down"} | {
    card: "number" if kind in _NUMBERS else kind for card, kind in _KIND_OF.items()
}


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
        places = ("discarded", "on show", "known in deck")
        facts.append(Group(*[Number(f"{kind} {place}", range(1, 5)) for place in places]))
    for owner in ["my", *[f"seat {seat}" for seat in seats]]:
        for slot in range(1, slots + 1):
            facts.append(OneOf(f"{owner} slot {slot}", ["face down", "number", "wild", "trashed"]))
        facts.append(Number(f"{owner} slots to fill", range(1, slots + 1)))
        facts.append(Number(f"{owner} hands to win", range(1, slots + 1)))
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
    grids, options = view.grids, view.options
    on_show = _counts(tuple([card for grid in grids for card in grid if card is not None]))
    for kind in range(len(_KINDS)):
        values.append((discarded[kind], on_show[kind], in_deck[kind]))
    for seat in [view.seat, *range(len(grids))]:
        grid = grids[seat]
        values += [_CELL[card] for card in grid]
        values += [None] * (options.slots - len(grid))  # a grid shrinks with each hand won
        values += [grid.count(None) + grid.count("trashed"), options.wins - view.hands_won[seat]]
    return values


def _kind(card: str) -> str:
    return _KIND_OF.get(card, "useless")


def _counts(cards: tuple[str, ...]) -> list[int]:
    counts = [0] * len(_KINDS)
    for card in cards:
        counts[_PLACE.get(card, _USELESS)] += 1
    return counts
