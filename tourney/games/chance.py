"""Every random event of a game, derived from its deal (rules A4 and A5)."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256, shake_256
from random import Random
from struct import Struct
from typing import Self, TypeVar

import msgspec

T = TypeVar("T")


class Stream(msgspec.Struct, gc=False):
    """The endless run of 32-bit words that a deal gives under one label."""

    deal: str
    label: str
    words: tuple[int, ...] = ()
    taken: int = 0

    def below(self, n: int) -> int:
        index = self.taken
        self.taken = index + 1
        if index == len(self.words):
            self._read(8 * index or 8)  # SHAKE cannot be resumed, so read ahead by more each time
        return self.words[index] % n

    def shuffled(self, items: list[T]) -> list[T]:
        first, self.taken = self.taken, self.taken + max(0, len(items) - 1)
        self._read(self.taken)
        for i, word in zip(range(len(items) - 1, 0, -1), self.words[first:], strict=True):
            j = word % (i + 1)
            items[i], items[j] = items[j], items[i]
        return items

    def _read(self, count: int) -> None:
        name = f"{self.deal}/{self.label}".encode()
        self.words = _words(count)(shake_256(name).digest(4 * count))

    def copy(self) -> Self:
        return type(self)(self.deal, self.label, self.words, self.taken)


@cache
def _words(count: int) -> Callable[[bytes], tuple[int, ...]]:
    return Struct(f"<{count}I").unpack


def bot_seed(deal: str, seat: int) -> str:
    """The first 16 bytes of the stream `bot/SEAT`. The deal cannot be worked out from them."""
    return shake_256(f"{deal}/bot/{seat}".encode()).hexdigest(16)


def round_deal(seed: str, number: int) -> str:
    return sha256(f"{seed}/round/{number}".encode()).hexdigest()[:32]


def random_deal(rng: Random) -> str:
    return f"{rng.getrandbits(128):032x}"
