"""The events of three card games: what lies open on the table, and each seat's own cards.

OpenSpiel does not say which actions are public, so a seat in any other game that hides something
hears only of its own. A card is named by its rank and suit, as in `qs` for the queen of spades.
"""

from collections.abc import Callable, Iterator
from typing import Any

from tourney import EventType

DEAL = EventType("O6", "deal", "{seat} is dealt {card}.", "secret")
BET = EventType("O6", "move", "{seat} plays {token}, after {count} bets in this round.")
FLOP = EventType("O6", "flop", "The public card is {card}.")
HAND = EventType("O7", "deal", "{seat} is dealt {cards}.", "secret")
PASS = EventType("O7", "move", "{seat} passes {token}.", "private")
RECEIVE = EventType("O7", "receive", "{seat} receives {cards} from {other}.", "secret")
PLAY = EventType("O8", "move", "{seat} plays {token}.")
TRICK = EventType("O8", "trick", "{seat} takes the trick.")

RANKS, SUITS = "23456789tjqka", "cdhs"
_DEALT = 53  # the actions of chance at hearts: the direction of the pass, and then each card
_PASSED = 12

_Events = Iterator[tuple[EventType, dict[str, Any]]]


def poker_card(number: int, players: int, suits: int) -> str:
    """Name a card of a pack with one more rank than there are players, the king being highest."""
    rank, suit = divmod(number, suits)
    return RANKS[RANKS.index("k") - players + rank] + ("sh"[suit] if suits > 1 else "")


def _kuhn_events(state: Any, **move: Any) -> _Events:
    history, players = state.history(), state.num_players()
    if move:
        yield BET, move | {"count": int(any(history[players:-1]))}
        return
    for seat, number in enumerate(history):
        yield DEAL, {"seat": seat, "card": poker_card(number, players, 1)}


def _leduc_events(state: Any, **move: Any) -> _Events:
    def name(number: int) -> str:
        suits = 1 if state.get_game().get_parameters()["suit_isomorphism"] else 2
        return poker_card(number, state.num_players(), suits)

    if not move:
        for seat, number in enumerate(state.history()):
            yield DEAL, {"seat": seat, "card": name(number)}
        return
    second_round, raising = state.round2(), 2
    yield BET, move | {"count": (second_round or state.round1())[:-1].count(raising)}
    if not second_round and state.public_card() >= 0:
        yield FLOP, {"card": name(state.public_card())}


def _hearts_events(state: Any, **move: Any) -> _Events:
    def names(numbers: list[int]) -> list[str]:
        by_suit = sorted(numbers, key=lambda number: (number % 4, number))
        return [RANKS[number // 4] + SUITS[number % 4] for number in by_suit]

    history = state.history()
    direction = history[0]  # how many seats to the left the cards go
    played = len(history) - _DEALT - (_PASSED if direction else 0)
    if not move:
        for seat in range(4):
            yield HAND, {"seat": seat, "cards": names(history[1 + seat : _DEALT : 4])}
        return
    yield (PLAY if played > 0 else PASS), move
    if played == 0:
        for giver in range(4):
            cards = names(history[_DEALT + 3 * giver :][:3])
            yield RECEIVE, {"seat": (giver + direction) % 4, "cards": cards, "other": giver}
    elif played > 0 and played % 4 == 0:
        trick = history[-4:]
        best = max(number for number in trick if number % 4 == trick[0] % 4)
        yield TRICK, {"seat": (move["seat"] + 1 + trick.index(best)) % 4}


# Each is given the state after a move and its chance, with the move's `seat` and `token`, or the
# state after the deal alone. It yields each event's type and fields.
EVENT_READERS: dict[str, Callable[..., _Events]] = {
    "hearts": _hearts_events,
    "kuhn_poker": _kuhn_events,
    "leduc_poker": _leduc_events,
}
EVENT_TYPES = {
    "hearts": (HAND, PASS, RECEIVE, PLAY, TRICK),
    "kuhn_poker": (DEAL, BET),
    "leduc_poker": (DEAL, BET, FLOP),
}
