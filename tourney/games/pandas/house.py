"""How the house bots play Trash Pandas. All is weighed roughly in points of final lead."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, reduce
from math import exp, factorial, sqrt
from operator import add
from typing import Any

from tourney import TrashPandasView as View

Weights = Mapping[str, float]

PARAMS = {
    "card": 3.0,  # an unknown card in hand
    "stash": 1.4,  # a chance to stash one
    "steal": 1.4,  # a stolen card, in drawn ones
    "blammo": 0.8,  # what it costs to play one, in drawn cards
    "nanners": 1.3,
    "rescue": 3.0,  # the haul, in drawn cards, that is worth a Feesh to save
    "guard": 6.0,  # the deck that must be left for a Doggo or Kitteh to be worth a Feesh
    "pie": 4.0,  # and for more cards to be worth a Pie
    "keep": 2.0,  # how much a card's power counts against stashing it
    "nerve": 1.0,  # above 1, it rolls on against the odds
    "yumyum": 4.0,  # the tokens that make a stop worth spoiling
}
_POWER = {
    "blammo": 0.8,
    "nanners": 1.0,
    "pie": 1.6,
    "feesh": 1.6,
    "yumyum": 0.8,
    "shiny": 2.6,
    "doggo": 1.6,
    "kitteh": 1.8,
}
# The share of each kind in what a sensible opponent stashes.
_TASTE = {
    "blammo": 0.24,
    "nanners": 0.27,
    "pie": 0.2,
    "feesh": 0.15,
    "yumyum": 0.1,
    "shiny": 0.03,
    "doggo": 0.005,
    "kitteh": 0.005,
}
_STASHED_PER_DRAW = 0.5
_ORDER = ("draw2", "mask", "steal", "either", "stash2")  # gather first, then stash the best


def greedy(view: View, weights: Weights = PARAMS) -> str:
    """Return the action that looks best now."""
    return _BY_PHASE[view.phase](view, weights)


def daredevil(view: View, params: Weights) -> str:
    """Roll until four tokens are held, and play every card that can be played."""
    if view.phase == "safe" and len(view.tokens) >= 4:
        return "stop"
    return first_legal(
        view.legal, "shiny", "roll", "blammo", "nanners", "yumyum", "kitteh", "doggo",
        "swap steal", "swap", "pie", "stash", "draw 2",
    )  # fmt: skip


def miser(view: View, params: Weights) -> str:
    """Stop at two tokens, and stash cards rather than play them."""
    if view.phase == "safe":
        return "stop" if len(view.tokens) >= 2 else "roll"
    return first_legal(
        view.legal, "stash nanners", "stash pie", "stash feesh", "stash yumyum", "stash",
        "doggo", "draw 2", "swap stash2", "swap either", "use draw2",
    )  # fmt: skip


@lru_cache(maxsize=4096)
def first_legal(legal: tuple[str, ...], *prefixes: str) -> str:
    """Return the first legal action that starts as the earliest possible wish does."""
    for prefix in prefixes:
        for action in legal:
            if action.startswith(prefix):
                return action
    return legal[0]


# What things are worth


def _total(numbers: Iterable[float]) -> float:
    """Add in order. From Python 3.12 `sum` rounds otherwise, which would change some moves."""
    return reduce(add, numbers, 0)


@cache
def _outlook(card: Any, mine: int, theirs: int, hidden: int, deck: int, players: int) -> float:
    """Estimate the lead from a kind, over a rival with `theirs` known and `hidden` unknown."""
    if card == "blammo":
        return mine - theirs - hidden * _TASTE[card]
    to_come = _TASTE[card] * _STASHED_PER_DRAW * deck / players
    crowd = 1 + 0.35 * (players - 2)  # the best of several rivals has more than any one
    return _total(
        my_odds * their_odds * _lead(card, mine + my_gain, theirs + their_gain)
        for my_gain, my_odds in _poisson(to_come / 2)
        for their_gain, their_odds in _poisson(crowd * (to_come + hidden * _TASTE[card]))
    )


@cache
def _lead(card: Any, mine: int, theirs: int) -> int:
    points = View.points(card, (mine, theirs))
    return points[0] - points[1]


def _poisson(mean: float) -> list[tuple[int, float]]:
    odds = [exp(-mean) * mean**count / factorial(count) for count in range(2 + int(2 * mean))]
    return [*enumerate(odds), (len(odds), 1 - _total(odds))]


def _rival(view: View) -> int:
    """Return the opponent with the largest stash."""
    sizes = view.stash_sizes
    if len(sizes) == 2:
        return 1 - view.seat
    return max((seat for seat in range(len(sizes)) if seat != view.seat), key=sizes.__getitem__)


def _race(view: View, card: Any) -> tuple[int, int, int, int, int]:
    """Return how a kind stands between me and the rival, as `_outlook` takes it."""
    rival = _rival(view)
    seen = view.face_up[rival] + view.known[rival].stash
    hidden, deck = view.stash_sizes[rival] - len(seen), (view.deck_size + 5) // 6 * 6
    return view.stash.count(card), seen.count(card), hidden, deck, len(view.known)


def _stashing(view: View, card: Any, stolen: bool = False) -> float:
    """Return what one more in my stash would gain, be it `stolen` from the rival's or not."""
    mine, theirs, *rest = _race(view, card)
    return _outlook(card, mine + 1, theirs - stolen, *rest) - _outlook(card, mine, theirs, *rest)


def _future(view: View) -> float:
    """Return 1 while cards in hand will find a use, falling to 0 as the deck runs out."""
    return min(1.0, view.deck_size / 8)


def _keeping(view: View, card: Any, weights: Weights) -> float:
    return weights["keep"] * _POWER[card] * _future(view) / view.hand.count(card)


def _is_ahead(view: View) -> bool:
    return _total(_outlook(card, *_race(view, card)) for card in view.copies) > 0


def _token_worths(view: View, weights: Weights) -> dict[str, float]:
    """Return what each token would be worth to this seat."""
    card, stash = weights["card"] * (0.3 + 0.7 * _future(view)), weights["stash"]
    cards = len(view.hand) + 2 * ("draw2" in view.tokens)
    if cards < 3:
        card, stash = 1.3 * card, stash * (1 + cards) / 4
    return {
        "stash2": 1.9 * stash,
        "draw2": 2 * card,
        "either": max(stash, card),
        "steal": weights["steal"] * card,
        "mask": 0.6 * card,
    }


def _haul(tokens: tuple[str, ...], worths: dict[str, float]) -> float:
    total = _total([worths.get(token, 0) for token in tokens])
    if "swap" in tokens:
        total += max([worth for token, worth in worths.items() if token not in tokens], default=3)
    return total


# Rolling


def _start(view: View, weights: Weights) -> str:
    """Fetch a guard, which pays for itself by drawing or winning cards, or else roll."""
    for guard in ("doggo", "kitteh"):
        if f"feesh {guard}" in view.legal and view.deck_size > weights["guard"]:
            return f"feesh {guard}"
    return "roll"


def _choose_roll(view: View, weights: Weights) -> str:
    """Choose between rolling and stopping, by what a roll may gain and what a bust loses."""
    held = len(view.tokens)
    if "roll" not in view.legal:
        return "stop"
    if held == 1:
        return "roll"
    worths = _token_worths(view, weights)
    haul = _haul(view.tokens, worths)
    gain = (_total(worths.values()) + 3 - haul) / (6 - held)
    loss, playable = haul - weights["card"], view.hand[: len(view.hand) - len(view.fresh)]
    if "nanners" in playable:
        loss = min(loss, _spending(view, "nanners", weights))
    if "blammo" in playable:
        loss = min(loss, _spending(view, "blammo", weights) + (held * loss - (6 - held) * gain) / 6)
    return "roll" if weights["nerve"] * (6 - held) * gain > held * loss else "stop"


def _spending(view: View, card: Any, weights: Weights) -> float:
    """Return what it costs to play a card, which might else be stashed."""
    return weights["card"] * weights[card] / sqrt(view.hand.count(card))


def _choose_rescue(view: View, weights: Weights) -> str:
    """Choose the card that saves the turn from a bust, if the tokens are worth it."""
    held = len(view.tokens)
    stake = _haul(view.tokens, _token_worths(view, weights)) - weights["card"]
    if "blammo" in view.legal and (held <= 3 or "nanners" not in view.legal):
        return "blammo"
    if "nanners" in view.legal and stake > _spending(view, "nanners", weights):
        return "nanners"
    for rescue in ("feesh nanners", "feesh blammo"):
        if rescue in view.legal and stake > weights["rescue"] * weights["card"]:
            return rescue
    return "bust"


def _yumyum(view: View, weights: Weights) -> str:
    spare = "yumyum" in view.stash or view.hand.count("yumyum") > 1 or view.deck_size < 4
    return "yumyum" if len(view.tokens) >= weights["yumyum"] + (not spare) else "pass"


# Resolving


def _choose_token(view: View, weights: Weights) -> str:
    """Choose the next token to use, or a free play that should come before it."""
    legal, tokens = view.legal, view.tokens
    if raid := _shiny(view):
        return raid
    if "swap" in tokens:
        worths = _token_worths(view, weights)
        return max(
            (action for action in legal if action.startswith("swap")),
            key=lambda action: worths[action[5:]],
        )
    token = next(token for token in _ORDER if token in tokens)
    if token in ("either", "stash2") and (catch := _feesh(view)):
        return catch
    return (
        f"pie {token}"
        if f"pie {token}" in legal and _worth_a_pie(view, token, weights)
        else f"use {token}"
    )


def _shiny(view: View) -> str | None:
    raid = f"shiny {_rival(view)}"
    if raid in view.legal:
        return raid
    if "feesh shiny" in view.legal and view.stash_sizes[_rival(view)]:
        return "feesh shiny"
    return None


def _feesh(view: View) -> str | None:
    """Fetch a card that is worth clearly more in the stash than the Feesh itself."""
    catches = [action for action in view.legal if action.startswith("feesh")]
    if not catches:
        return None
    best = max(catches, key=lambda action: _stashing(view, action[6:]))
    in_hand = max(_stashing(view, card) for card in set(view.hand))
    return best if _stashing(view, best[6:]) > in_hand + 0.5 else None


def _worth_a_pie(view: View, token: str, weights: Weights) -> bool:
    spare = view.hand.count("pie") > 1 or _stashing(view, "pie") < 1.5
    if token == "stash2":
        return sum(card not in ("doggo", "kitteh") for card in view.hand) >= (4 if spare else 5)
    if token in ("draw2", "steal"):
        return view.deck_size > weights["pie"] and (token == "draw2" or spare)
    return token == "either" and view.deck_size < 4 and "stash2" not in view.tokens


def _draw(view: View, weights: Weights) -> str:
    """Take all that is offered, but do not end a game that is being lost."""
    most = view.legal[-1]
    ends_it = int(most[-1]) == view.deck_size
    return view.legal[-2] if ends_it and not _is_ahead(view) else most


def _choose_stash(view: View, weights: Weights) -> str:
    """Choose the card to stash, or to draw or stop instead."""

    def worth(action: str) -> float:
        if action == "draw 1":
            ends_it = view.deck_size == 1
            return weights["card"] * _future(view) + (ends_it and (1 if _is_ahead(view) else -1))
        if action in ("done", "pass"):
            return 0.01 if action == "done" else weights["card"] / 2 * _future(view)
        return _stashing(view, action[6:]) - _keeping(view, action[6:], weights)

    return max(view.legal, key=worth)


# Thefts


def _steal(view: View, weights: Weights) -> str:
    return max(view.legal, key=lambda action: view.stash_sizes[int(action[-1])])


def _defend(view: View, weights: Weights) -> str:
    assert view.theft
    loot = view.stash_sizes if view.theft.source == "stash" else view.hand_sizes
    if "kitteh" in view.legal and (loot[view.theft.thief] or "doggo" not in view.legal):
        return "kitteh"
    return "doggo"


def _take(view: View, weights: Weights) -> str:
    def worth(action: str) -> float:
        card = action[5:]
        if card == "hidden":
            return 1.5 * weights["stash"]
        return _stashing(view, card, stolen=card in view.face_up[_rival(view)])

    return max(view.legal, key=worth)


_BY_PHASE: dict[str, Callable[[View, Weights], str]] = {
    "start": _start,
    "safe": _choose_roll,
    "repeat": _choose_rescue,
    "yumyum": _yumyum,
    "resolve": _choose_token,
    "draw2": _draw,
    "stash2": _choose_stash,
    "either": _choose_stash,
    "mask": _choose_stash,
    "steal": _steal,
    "theft": _defend,
    "doggo": _draw,
    "take": _take,
}


# How a game stands between turns, for `search`

# These weights were fitted to the results of greedy's games against itself.
_IN_HAND = {
    "blammo": 2.5,
    "nanners": 2.3,
    "pie": 3.8,
    "feesh": 4.5,
    "yumyum": 1.0,
    "shiny": 3.7,
    "doggo": 10.6,
    "kitteh": 8.1,
}
# What first place gains over second, and second over having none.
_PRIZES = {"nanners": (7, 0), "pie": (4, 2), "feesh": (2, 3), "yumyum": (2, 2), "shiny": (3, 0)}


def is_nearly_over(view: View) -> bool:
    """Return whether playing to the end is quick, and so better than any estimate."""
    return view.deck_size <= 5


def lead(me: Any, rival: Any) -> float:
    """Return the log-odds that the seat with one view ends ahead of the seat with the other."""
    deck: int = me.deck_size
    early = deck / (deck + 50)
    soon = 0.26 - 0.2 * early  # the share of a hand that will simply be stashed
    points = 2.6 * ((me.turn == me.seat) - (me.turn == rival.seat))
    points += early * (
        _total(map(_IN_HAND.__getitem__, me.hand)) - _total(map(_IN_HAND.__getitem__, rival.hand))
    )

    def counts(card: str) -> list[float]:
        return [view.stash.count(card) + soon * view.hand.count(card) for view in (me, rival)]

    mine, theirs = counts("blammo")
    points += mine - theirs
    for card, (first, second) in _PRIZES.items():
        mine, theirs = counts(card)
        points += first * (mine - theirs) / sqrt((mine - theirs) ** 2 + 2.4 + 0.6 * deck)
        points += 0.7 * (1 - early) * second * (min(mine, 1) - min(theirs, 1))
    return float(points / (2.8 + 0.05 * deck))
