"""Every random event of a game, derived from its deal (rules A4 and A5)."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256, shake_256
from random import Random
from struct import Struct
from typing import Any, TypeVar

T = TypeVar("T")


class Stream:
    """The endless run of 32-bit words that a deal gives under one label."""

    def __init__(self, deal: str, label: str, words: tuple[int, ...] = (), taken: int = 0) -> None:
        self.deal = deal
        self.label = label
        self.words = words
        self.taken = taken

    def below(self, n: int) -> int:
        index = self.taken
        self.taken = index + 1
        if index == len(self.words):
            self._read(8 * index or 8)  # SHAKE cannot be resumed, so read ahead by more each time
        return self.words[index] % n

    def shuffled(self, items: list[T]) -> list[T]:
        index = self.taken
        self.taken += max(0, len(items) - 1)
        self._read(self.taken)
        words = self.words
        for i in range(len(items) - 1, 0, -1):
            j = words[index] % (i + 1)
            items[i], items[j] = items[j], items[i]
            index += 1
        return items

    def _read(self, count: int) -> None:
        name = f"{self.deal}/{self.label}".encode()
        self.words = _words(count)(shake_256(name).digest(4 * count))

    def copy(self) -> "Stream":
        return Stream(self.deal, self.label, self.words, self.taken)

    def __reduce__(self) -> tuple[Any, ...]:
        return Stream, (self.deal, self.label, self.words, self.taken)


@cache
def _words(count: int) -> Callable[[bytes], tuple[int, ...]]:
    return Struct(f"<{count}I").unpack


def bot_seed(deal: str, seat: int) -> str:
    """The first 16 bytes of the stream `bot/SEAT`. The deal cannot be worked out from them."""
    return shake_256(f"{deal}/bot/{seat}".encode()).hexdigest(16)


def round_deal(seed: str, number: int) -> str:
    return sha256(f"{seed}/round/{number}".encode()).hexdigest()[:32]


def random_deal(rng: Random) -> str:
    return rng.getrandbits(128).to_bytes(16).hex()


def shuffle(items: list[T], rng: Random) -> None:
    """Exactly `rng.shuffle(items)`, without its two Python calls for each item."""
    if type(rng) is not Random:  # a subclass may draw in its own way
        rng.shuffle(items)
        return
    random_bits = rng.getrandbits
    for i in range(len(items) - 1, 0, -1):
        size = (i + 1).bit_length()
        j = random_bits(size)
        while j > i:
            j = random_bits(size)
        items[i], items[j] = items[j], items[i]
