"""What a seat knows at a grid game (rule G5)."""

from typing import Literal

import msgspec

from tourney.games.contract import View

Cards = tuple[str, ...]
Grid = tuple[str | None, ...]

PHASE_RULES = {"draw": "C1", "place": "G2", "trash": "T2", "over": "G4"}


class Options(msgspec.Struct, frozen=True, gc=False):
    """The options in force."""

    slots: int
    """A grid's size at the start."""
    wins: int
    """The hands needed to win."""
    wilds: int = 4
    """The wild cards in the pack."""
    stops: int = 0
    """The stop cards in the pack."""
    trasheds: int = 0
    """The trashed cards in the pack."""


class GridView(View, frozen=True, gc=False):
    """A seat's view of a grid game."""

    phase: Literal["draw", "place", "trash", "over"]
    """What is being decided: `draw` (or take), `place` a wild, whom to `trash`, or `over`."""
    options: Options
    """The options in force."""
    hand: int
    """The number of this hand, from 1."""
    turn: int
    """The seat whose turn it is."""
    holder: int
    """The seat that is playing a card, which in TRASH may have been passed to it."""
    held: str | None
    """The card being played."""
    grids: tuple[Grid, ...]
    """Each seat's grid. Slot N is at index N - 1, and is `None` while it is face down."""
    hands_won: tuple[int, ...]
    """Each seat's score."""
    gone_out: tuple[int, ...]
    """The seats that have gone out in this hand, earliest first."""
    deck_size: int
    """How many cards are left in the deck."""
    known_deck: Cards
    """After a reshuffle (C2), the cards that are in the deck, in card order. Empty before."""
    discard: Cards
    """The discard pile, top card last."""


class TrashCanView(GridView, frozen=True, gc=False):
    """A seat's view of Trash Can."""


class TrashView(GridView, frozen=True, gc=False):
    """A seat's view of TRASH."""


class TrashedView(GridView, frozen=True, gc=False):
    """A seat's view of Trashed."""
