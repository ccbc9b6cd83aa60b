"""Tuples of cards. Being immutable, they go into views and copies as they are."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def without(cards: tuple[T, ...], card: T) -> tuple[T, ...]:
    """`cards` less one copy of `card`, if it has one."""
    if card not in cards:
        return cards
    rest = list(cards)
    rest.remove(card)
    return tuple(rest)


def remaining(pack: Iterable[T], *taken: Iterable[T | None]) -> list[T]:
    """What is left of `pack`, in its order, once the `taken` cards are out of it."""
    cards = list(pack)
    for pile in taken:
        for card in pile:
            if card is not None:
                cards.remove(card)
    return cards
