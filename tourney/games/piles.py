"""Tuples of cards. Being immutable, they go into views and copies as they are."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T", bound=str)


def without(cards: tuple[T, ...], card: T) -> tuple[T, ...]:
    """Return `cards` less one copy of `card`, if it has one."""
    for at, other in enumerate(cards):
        if other == card:
            return cards[:at] + cards[at + 1 :]
    return cards


def remaining(copies: dict[T, int], taken: Sequence[Sequence[T | None]]) -> list[T]:
    """Return what is left of a pack, in card order, once the `taken` piles are out of it."""
    left = copies.copy()
    for pile in taken:
        for card in pile:
            if card is not None:
                left[card] -= 1
    cards: list[T] = []
    for kind, count in left.items():
        for _ in range(count):
            cards.append(kind)
    return cards
