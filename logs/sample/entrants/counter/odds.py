"""A helper. A bot that is a folder imports its own modules by name."""

from collections import Counter

from tourney import TrashPandasView


def bust_chance(view: TrashPandasView) -> float:
    return len(view.tokens) / 6


def unseen(view: TrashPandasView) -> Counter[str]:
    """How many of each kind are in the deck or with an opponent."""
    return Counter(view.copies) - Counter(view.hand + view.stash + view.discard)
