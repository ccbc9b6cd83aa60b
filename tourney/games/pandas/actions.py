"""The lists of actions that the rules offer, spelled as RULES.md spells them."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Final

from tourney.games.engine import Actions
from tourney.games.pandas.cards import CARDS, TOKENS, Tokens

DRAWS: Final[Actions] = ("draw 0", "draw 1", "draw 2")
PASS: Final[Actions] = ("pass",)
ROLL: Final[Actions] = ("roll",)
STOP: Final[Actions] = ("stop",)
STOP_OR_ROLL: Final[Actions] = ("stop", "roll")


class Verb:
    """The actions `VERB WORD` for any set of the words, in their order. Each list is made once."""

    def __init__(self, verb: str, words: Sequence[str], but: str = "") -> None:
        self.bits = {word: 1 << place for place, word in enumerate(words)}
        self.lists: list[Actions] = [()]
        for word in words:  # each word doubles the sets: those without it, and then those with it
            action: Actions = () if word == but else (f"{verb} {word}",)
            self.lists += [actions + action for actions in self.lists]

    def on(self, words: tuple[str, ...]) -> Actions:
        """Return the actions on each of these cards or tokens, once each and in a fixed order."""
        bits = 0
        for word in words:
            bits |= self.bits[word]
        return self.lists[bits]


USE: Final = Verb("use", TOKENS, but="swap")  # P8
PIE: Final = Verb("pie", TOKENS, but="swap")
STASH: Final = Verb("stash", CARDS)
TAKE: Final = Verb("take", CARDS)
FEESH: Final = Verb("feesh", CARDS, but="feesh")  # P11


@cache
def swaps(collected: Tokens) -> Actions:
    """Return an action for each token that was not collected."""
    return tuple([f"swap {token}" for token in TOKENS if token not in collected])


@lru_cache(maxsize=4096)
def on_opponents(verb: str, seat: int, sizes: tuple[int, ...]) -> Actions:
    """Return an action for each other seat whose pile is not empty."""
    return tuple([f"{verb} {other}" for other, size in enumerate(sizes) if size and other != seat])


def meanings(players: int) -> dict[str, tuple[str, str | int | None]]:
    """Map every action to its verb and the word after it. Saved weights rely on this order."""
    words: dict[str, Sequence[str | int | None]] = {
        "roll stop blammo nanners bust pass yumyum done doggo kitteh": [None],
        "use pie swap": [token for token in TOKENS if token != "swap"],
        "stash feesh": CARDS,
        "take": [*CARDS, "hidden"],
        "draw": range(len(DRAWS)),
        "steal shiny": range(players),
    }
    return {
        verb if word is None else f"{verb} {word}": (verb, word)
        for verbs, choices in words.items()
        for verb in verbs.split()
        for word in choices
        if word != verb
    }
