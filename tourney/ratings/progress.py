"""How work that has several stages shows its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Bars = Callable[[int | None, str, str], AbstractContextManager[Callable[[int], None]]]
"""Opens a bar, given its total, what is being done and the unit. It is told of each advance."""


def no_bars(
    total: int | None, doing: str, unit: str
) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda done: None)
