"""A view of Trash Pandas as features. Saved weights depend on them, so a version never changes."""

from collections.abc import Mapping
from typing import Final

from tourney.games.encoding import Fact, Number, OneOf, SomeOf
from tourney.games.pandas.cards import CARDS, COPIES, SCORING, TOKENS, Cards
from tourney.games.pandas.view import PHASE_RULES, TrashPandasView

VERSION: Final = 1

_KINDS: Final = len(CARDS)
_SCORING_KINDS: Final = len(SCORING)  # they come first in card order
_INDEX: Final[dict[str, int]] = {card: index for index, card in enumerate(CARDS)}
_COPIES: Final[list[int]] = list(COPIES.values())
_SIZES: Final = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15)
_LEADS: Final = (-6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 7)


def layout(players: int, options: Mapping[str, int]) -> list[Fact]:
    """A "rival" number is the highest among the opponents."""
    facts: list[Fact] = [
        OneOf("phase", PHASE_RULES),
        OneOf("seats until the turn", range(players)),
        OneOf("bonus turn", [True]),
        OneOf("die", TOKENS),
        SomeOf("tokens", TOKENS),
        Number("tokens", range(1, 7)),
        OneOf("all six collected", [True]),
        OneOf("resolving again", [True]),
        Number("stashed by this token", [1]),
        OneOf("shown card", CARDS),
        OneOf("theft from", ["hand", "stash"]),
        Number("deck", [*range(1, 11), 12, 14, 17, 20, 24, 28, 32, 36, 41]),
        Number("hand", _SIZES),
        Number("stash", _SIZES),
        Number("rival hand", _SIZES),
        Number("rival hidden stash", _SIZES),
        Number("hand lead", _LEADS),
        Number("stash lead", _LEADS),
    ]
    for card in CARDS:
        copies = range(1, COPIES[card] + 1)
        facts += [
            Number(f"{card} in hand", copies[:5]),
            Number(f"{card} playable", copies[:3]),
            Number(f"{card} discarded", copies[:2]),
            Number(f"{card} unseen", copies[:8]),
            Number(f"{card} in rival hand", copies[:2]),
            Number(f"{card} stashed", copies[:5]),
        ]
        if card in SCORING:
            facts += [
                Number(f"{card} in rival stash", copies[:3]),
                Number(f"{card} likely lead in halves", _LEADS),
                Number(f"{card} sure lead", [0, 1]),
                Number(f"{card} lead with hands", range(-2, 4)),
            ]
    if players > 2:  # for choosing whom to rob
        for seat in range(players):
            facts += [
                OneOf(f"seat {seat}", ["mine", "thief", "victim"]),
                Number(f"seat {seat} hand", [1, 3, 5, 8]),
                Number(f"seat {seat} stash", [1, 2, 4, 6]),
                SomeOf(f"seat {seat} known hand", ["doggo", "kitteh"]),
            ]
    return facts


def measure(view: TrashPandasView) -> list[object]:
    rivals = _Rivals(view)
    values = _turn(view) + _sizes(view, rivals) + _cards(view, rivals)
    players = len(view.hand_sizes)
    if players > 2:
        for seat in range(players):
            guards = tuple([card for card in CARDS[_SCORING_KINDS:] if card in view.known[seat].hand])
            values += [_role(view, seat), view.hand_sizes[seat], view.stash_sizes[seat], guards]
    return values


class _Rivals:
    """What a seat can work out about its opponents. Each list has a count for each kind of card."""

    def __init__(self, view: TrashPandasView) -> None:
        self.unseen = _COPIES[:]
        self._see(view.hand + view.stash + view.discard)
        self.hand_size = self.stash_size = self.hidden_size = 0
        self.in_hand = [0] * _KINDS
        self.in_stash = [0] * _KINDS
        self.likely_halves = [0] * _KINDS
        self.at_most = [0] * _KINDS
        seats = [seat for seat in range(len(view.known)) if seat != view.seat]
        for seat in seats:
            known = view.known[seat]
            self._see(view.face_up[seat] + known.hand + known.stash + known.either)
        for seat in seats:
            self._weigh(view, seat)

    def _see(self, cards: Cards) -> None:
        for card in cards:
            self.unseen[_INDEX[card]] -= 1

    def _weigh(self, view: TrashPandasView, seat: int) -> None:
        known = view.known[seat]
        seen = view.face_up[seat] + known.stash
        hidden = view.stash_sizes[seat] - len(seen)
        self.hand_size = max(self.hand_size, view.hand_sizes[seat])
        self.stash_size = max(self.stash_size, view.stash_sizes[seat])
        self.hidden_size = max(self.hidden_size, hidden)
        hand, stash, either = _counts(known.hand), _counts(seen), _counts(known.either)
        # A hidden card is taken to be any scoring card that it could be, each as likely.
        pool = 0
        for kind in range(_SCORING_KINDS):
            pool += self.unseen[kind] + either[kind]
        for kind in range(_KINDS):
            possible = self.unseen[kind] + either[kind]
            likely = 2 * stash[kind] + (4 * hidden * possible + pool) // max(1, 2 * pool)
            self.in_hand[kind] = max(self.in_hand[kind], hand[kind] + either[kind])
            self.in_stash[kind] = max(self.in_stash[kind], stash[kind])
            self.likely_halves[kind] = max(self.likely_halves[kind], likely)
            self.at_most[kind] = max(self.at_most[kind], stash[kind] + min(hidden, possible))


def _counts(cards: Cards) -> list[int]:
    counts = [0] * _KINDS
    for card in cards:
        counts[_INDEX[card]] += 1
    return counts


def _turn(view: TrashPandasView) -> list[object]:
    resolution, theft = view.resolution, view.theft
    return [
        view.phase,
        (view.turn - view.seat) % len(view.known),
        view.bonus,
        view.die if view.phase == "safe" else None,  # the token that a Blammo would give back
        view.tokens,
        len(view.tokens),
        len(view.collected) == 6,
        resolution is not None and resolution.again,
        0 if resolution is None else resolution.stashed,
        None if resolution is None else resolution.shown,
        None if theft is None else theft.source,
    ]


def _sizes(view: TrashPandasView, rivals: _Rivals) -> list[object]:
    hand, stash = len(view.hand), len(view.stash)
    return [
        view.deck_size,
        hand,
        stash,
        rivals.hand_size,
        rivals.hidden_size,
        hand - rivals.hand_size,
        stash - rivals.stash_size,
    ]


def _cards(view: TrashPandasView, rivals: _Rivals) -> list[object]:
    hand, fresh = _counts(view.hand), _counts(view.fresh)
    stash, discard = _counts(view.stash), _counts(view.discard)
    values: list[object] = []
    for kind in range(_KINDS):
        held, stashed, theirs = hand[kind], stash[kind], rivals.in_hand[kind]
        values += [held, held - fresh[kind], discard[kind], rivals.unseen[kind], theirs, stashed]
        if kind < _SCORING_KINDS:
            halves = 2 * stashed - rivals.likely_halves[kind]
            sure = stashed - rivals.at_most[kind]
            values += [rivals.in_stash[kind], halves, sure, halves // 2 + held - theirs]
    return values


def _role(view: TrashPandasView, seat: int) -> str | None:
    theft = view.theft
    if seat == view.seat:
        return "mine"
    if theft is None:
        return None
    return "thief" if seat == theft.thief else "victim" if seat == theft.victim else None
