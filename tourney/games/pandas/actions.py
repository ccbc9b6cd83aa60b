"""The lists of actions that the rules offer, spelled as RULES.md spells them."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Final

from tourney.games.engine import Actions
from tourney.games.pandas.cards import CARDS, TOKENS, Card, Cards, Tokens

DRAWS: Final[Actions] = ("draw 0", "draw 1", "draw 2")
PASS: Final[Actions] = ("pass",)


def on_cards(verb: str, cards: Cards) -> Actions:
    """An action for each kind among `cards`, in card order."""
    return _on_kinds(verb, frozenset(cards))


@cache
def _on_kinds(verb: str, kinds: frozenset[Card]) -> Actions:
    # Feesh cannot fetch Feesh (P11).
    return tuple(f"{verb} {card}" for card in CARDS if card in kinds and card != verb)


def on_opponents(verb: str, seat: int, sizes: list[int]) -> Actions:
    """An action for each other seat whose pile is not empty."""
    return _on_seats(verb, seat, tuple(sizes))


@lru_cache(maxsize=4096)
def _on_seats(verb: str, seat: int, sizes: tuple[int, ...]) -> Actions:
    return tuple(f"{verb} {other}" for other, size in enumerate(sizes) if size and other != seat)


@cache
def on_tokens(waiting: Tokens, has_pie: bool) -> Actions:
    usable = [token for token in TOKENS if token in waiting and token != "swap"]
    verbs = ("use", "pie") if has_pie else ("use",)
    return tuple(f"{verb} {token}" for verb in verbs for token in usable)


@cache
def on_swaps(collected: Tokens) -> Actions:
    return tuple(f"swap {token}" for token in TOKENS if token not in collected)


def meanings(players: int) -> dict[str, tuple[str, str | int | None]]:
    """Every action, with its verb and the word that follows. Saved weights rely on this order."""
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
