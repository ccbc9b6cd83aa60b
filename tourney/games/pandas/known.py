"""What a seat that forgets nothing knows for certain of another seat's hidden cards."""

from typing import Final

from tourney.games.pandas.cards import Card
from tourney.games.pandas.view import Known
from tourney.games.piles import without

NOTHING: Final = Known()


def gained(known: Known, card: Card) -> Known:
    return Known((*known.hand, card), known.stash, known.either)


def left_hand(known: Known, card: Card) -> Known:
    if card in known.hand:
        return Known(without(known.hand, card), known.stash, known.either)
    if card in known.either:
        return Known(known.hand, known.stash, without(known.either, card))
    return known


def left_stash(known: Known, card: Card) -> Known:
    if card in known.stash:
        return Known(known.hand, without(known.stash, card), known.either)
    return Known(known.hand, known.stash, without(known.either, card))


def stashed_unseen(known: Known, hand_size: int) -> Known:
    """Any kind in the hand may be the one that went, unless the hand held nothing else."""
    hand = known.hand
    if not hand:
        return known
    kinds = tuple(dict.fromkeys(hand))
    for card in kinds:
        hand = without(hand, card)
    if len(kinds) == 1 and len(known.hand) == hand_size:
        return Known(hand, known.stash + kinds, known.either)
    return Known(hand, known.stash, known.either + kinds)


def robbed_unseen(known: Known, source: str) -> Known:
    """Any kind may be the one that was taken, so one of each is no longer certain."""
    certain, left = (known.hand, left_hand) if source == "hand" else (known.stash, left_stash)
    for card in dict.fromkeys(certain + known.either):
        known = left(known, card)
    return known
