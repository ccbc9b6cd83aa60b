"""A view of Trash Pandas as features. Saved weights depend on them, so a version never changes.

A "rival" number is the highest among the opponents.
"""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Final

from tourney.games.encoding import Fact, Group, Number, OneOf, SomeOf
from tourney.games.pandas.cards import CARDS, COPIES, SCORING, TOKENS, Card, Cards
from tourney.games.pandas.view import PHASE_RULES, Known, TrashPandasView

VERSION: Final = 1

Counts = tuple[int, ...]  # one for each kind of card

_PACK_SIZE: Final = sum(COPIES.values())
_PLACE: Final[dict[str, int]] = {card: place for place, card in enumerate(CARDS)}
_SIZES: Final = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15]
_LEADS: Final = [-6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 7]


def layout(players: int, options: Mapping[str, int]) -> list[Fact]:
    facts: list[Fact] = [
        Group(
            OneOf("phase", PHASE_RULES),
            OneOf("seats until the turn", range(players)),
            OneOf("bonus turn", [True]),
            OneOf("all six collected", [True]),
            OneOf("token that a blammo gives back", TOKENS),
            OneOf("resolving again", [True]),
            Number("stashed by this token", [1]),
            OneOf("shown card", CARDS),
            OneOf("theft from", ["hand", "stash"]),
        ),
        Group(SomeOf("tokens", TOKENS), Number("tokens", range(1, 7)), derive=_tokens),
        Number("deck", [*range(1, 11), 12, 14, 17, 20, 24, 28, 32, 36, 41]),
        _pile_facts("hand"),
        _pile_facts("stash"),
    ]
    facts += [_kind_facts(card) for card in CARDS]
    if players > 2:  # for choosing whom to rob
        facts += [_seat_facts(seat) for seat in range(players)]
    return facts


def measure(view: TrashPandasView) -> list[object]:
    me, players = view.seat, len(view.known)
    in_hands, in_stashes, placed, placed_size = _rival_cards(me, view.face_up, view.known)
    hand_size = stash_size = hidden = 0
    for seat in range(players):
        if seat != me:
            size = view.stash_sizes[seat]
            hand_size, stash_size = max(hand_size, view.hand_sizes[seat]), max(stash_size, size)
            hidden = max(hidden, size - len(view.face_up[seat]) - len(view.known[seat].stash))
    hand, stash, discard = view.hand, view.stash, view.discard
    unseen = _PACK_SIZE - len(hand) - len(stash) - len(discard) - placed_size
    tenths = min(10, -(-10 * hidden // max(1, unseen)))  # rounded up, so 0 means none
    values: list[object] = [
        _turn(view),
        view.tokens,
        view.deck_size,
        (len(hand), hand_size),
        (len(stash), stash_size),
    ]
    own = _counts(hand), _counts(view.fresh), _counts(stash), _counts(discard)
    values.extend(zip(*own, in_hands, in_stashes, placed, [tenths] * len(CARDS), strict=True))
    if players > 2:
        values += [_seat(view, seat) for seat in range(players)]
    return values


def _turn(view: TrashPandasView) -> tuple[object, ...]:
    phase, resolution, theft = view.phase, view.resolution, view.theft
    return (
        phase,
        (view.turn - view.seat) % len(view.known),
        view.bonus,
        len(view.collected) == 6,
        view.die if phase == "safe" else None,
        resolution is not None and resolution.again,
        0 if resolution is None else resolution.stashed,
        None if resolution is None else resolution.shown,
        None if theft is None else theft.source,
    )


def _tokens(*tokens: str) -> list[object]:
    return [tokens, len(tokens)]


def _pile_facts(pile: str) -> Fact:
    return Group(
        Number(pile, _SIZES),
        Number(f"rival {pile}", _SIZES),
        Number(f"{pile} lead", _LEADS),
        derive=lambda mine, theirs: (mine, theirs, mine - theirs),
    )


def _kind_facts(card: Card) -> Fact:
    copies = range(1, COPIES[card] + 1)
    facts = [
        Number(f"{card} in hand", copies[:5]),
        Number(f"{card} playable", copies[:3]),
        Number(f"{card} stashed", copies[:5]),
        Number(f"{card} discarded", copies[:2]),
        Number(f"{card} unseen", copies[:8]),
        Number(f"{card} in rival hand", copies[:2]),
    ]
    if card in SCORING:
        facts += [
            Number(f"{card} in rival stash", copies[:3]),
            Number(f"{card} sure lead", [0, 1]),
            Number(f"{card} likely lead in halves", _LEADS),
            Number(f"{card} likely lead with hands", range(-2, 4)),
        ]
    return Group(*facts, derive=partial(_kind, card))


def _kind(
    card: Card,
    held: int,
    fresh: int,
    stashed: int,
    discarded: int,
    rival_held: int,
    rival_stashed: int,
    placed: int,
    tenths: int,
) -> list[int]:
    """`tenths` is the share of the unseen cards that lie face down in the rival's stash."""
    unseen = COPIES[card] - held - stashed - discarded - placed
    values = [held, held - fresh, stashed, discarded, unseen, rival_held]
    if card in SCORING:
        lead = stashed - rival_stashed
        halves = 2 * lead - (unseen * tenths + 2) // 5
        sure = lead - unseen if tenths else lead
        values += [rival_stashed, sure, halves, halves // 2 + held - rival_held]
    return values


def _seat_facts(seat: int) -> Fact:
    return Group(
        OneOf(f"seat {seat}", ["mine", "thief", "victim"]),
        Number(f"seat {seat} hand", [1, 3, 5, 8]),
        Number(f"seat {seat} stash", [1, 2, 4, 6]),
        OneOf(f"seat {seat} known to hold a doggo or kitteh", [True]),
    )


def _seat(view: TrashPandasView, seat: int) -> tuple[object, ...]:
    theft, known = view.theft, view.known[seat].hand
    role = None
    if seat == view.seat:
        role = "mine"
    elif theft is not None and seat in (theft.thief, theft.victim):
        role = "thief" if seat == theft.thief else "victim"
    guarded = "doggo" in known or "kitteh" in known
    return role, view.hand_sizes[seat], view.stash_sizes[seat], guarded


@lru_cache(maxsize=4096)
def _rival_cards(
    me: int, face_up: tuple[Cards, ...], known: tuple[Known, ...]
) -> tuple[Counts, Counts, Counts, int]:
    """The most that an opponent is known to hold and to have stashed; then all such cards.

    A card that may be in either place counts as held, and also stays among the unseen.
    """
    in_hands = in_stashes = _counts(())
    placed: Cards = ()
    for seat, cards in enumerate(known):
        if seat != me:
            stash = face_up[seat] + cards.stash
            in_hands = tuple(map(max, in_hands, _counts(cards.hand + cards.either)))
            in_stashes = tuple(map(max, in_stashes, _counts(stash)))
            placed += stash + cards.hand
    return in_hands, in_stashes, _counts(placed), len(placed)


@lru_cache(maxsize=4096)
def _counts(cards: Cards) -> Counts:
    counts = [0] * len(CARDS)
    for card in cards:
        counts[_PLACE[card]] += 1
    return tuple(counts)
