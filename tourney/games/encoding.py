"""The ways in which a game's `features.py` can turn a fact about a view into zeros and ones.

That file gives `VERSION`, `layout(players, options)` and `measure(view)`. The layout lists the
facts, each as one of the classes here, and `measure` lists their values in the same order.
"""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any


class Fact(dict[Any, bytes]):
    """For each value of a fact, its features: one for each of `marks`, worked out on first use."""

    relation: str

    def __init__(self, name: str, marks: Iterable[Any]) -> None:
        self.marks = tuple(marks)
        self.names = [f"{name} {self.relation} {mark}" for mark in self.marks]

    @abstractmethod
    def holds(self, value: Any, mark: Any) -> bool: ...

    def __missing__(self, value: Any) -> bytes:
        features = self[value] = bytes(self.holds(value, mark) for mark in self.marks)
        return features


class Number(Fact):
    """Each feature says "at least this many", so what is learnt of 3 carries over to 4."""

    relation = ">="

    def holds(self, value: int, mark: int) -> bool:
        return value >= mark


class OneOf(Fact):
    """At most one of its features is 1."""

    relation = "is"

    def holds(self, value: object, mark: object) -> bool:
        return value == mark


class SomeOf(Fact):
    """Its value is a tuple, which may hold any of the marks."""

    relation = "has"

    def holds(self, value: tuple[object, ...], mark: object) -> bool:
        return mark in value
