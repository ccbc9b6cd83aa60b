"""Every random event of a game, derived from its deal (rules A4 and A5)."""

from hashlib import sha256, shake_256
from random import Random
from struct import unpack
from typing import Self, TypeVar

import msgspec

T = TypeVar("T")


class Stream(msgspec.Struct, gc=False):
    """The endless run of 32-bit words that a deal gives under one label."""

    deal: str
    label: str
    taken: int = 0
    words: tuple[int, ...] = ()

    def below(self, n: int) -> int:
        index = self.taken
        self.taken = index + 1
        if index == len(self.words):
            # SHAKE cannot be resumed, so read ahead by more each time.
            count = 8 * index or 8
            output = shake_256(f"{self.deal}/{self.label}".encode()).digest(4 * count)
            self.words = unpack(f"<{count}I", output)
        return self.words[index] % n

    def shuffled(self, items: list[T]) -> list[T]:
        for i in range(len(items) - 1, 0, -1):
            j = self.below(i + 1)
            items[i], items[j] = items[j], items[i]
        return items

    def copy(self) -> Self:
        return type(self)(self.deal, self.label, self.taken, self.words)


def bot_seed(deal: str, seat: int) -> str:
    """The first 16 bytes of the stream `bot/SEAT`. The deal cannot be worked out from them."""
    return shake_256(f"{deal}/bot/{seat}".encode()).hexdigest(16)


def round_deal(seed: str, number: int) -> str:
    return sha256(f"{seed}/round/{number}".encode()).hexdigest()[:32]


def random_deal(rng: Random) -> str:
    return f"{rng.getrandbits(128):032x}"
