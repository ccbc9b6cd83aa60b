"""Setting a table of Trash Pandas so that it agrees with one seat's view."""

from random import Random

from tourney.games.chance import Stream, shuffle
from tourney.games.pandas.cards import COPIES, Card, Cards
from tourney.games.pandas.known import NOTHING
from tourney.games.pandas.turn import Turn
from tourney.games.pandas.view import TrashPandasView
from tourney.games.piles import remaining


def unseen_cards(view: TrashPandasView, rng: Random) -> list[Card]:
    """Shuffled."""
    seen: list[Cards] = [view.hand, _own_face_down(view), view.discard, *view.face_up]
    for known in view.known:
        seen += [known.hand, known.stash, known.either]
    unseen = remaining(COPIES, seen)
    shuffle(unseen, rng)
    return unseen


def lay_out(game: Turn, view: TrashPandasView, unseen: list[Card], rng: Random) -> None:
    me, players = view.seat, game.players
    game.discard, game.face_up = view.discard, list(view.face_up)
    game.hand_sizes, game.stash_sizes = list(view.hand_sizes), list(view.stash_sizes)
    game.fresh_counts = list(view.fresh_counts)
    game.turn, game.limit = view.turn, 3 if view.bonus else 6
    game.rolls, game.die = Stream(game.deal, f"die/{view.turn}/0"), view.die
    game.tokens, game.collected = view.tokens, view.collected
    game.resolution, game.theft = view.resolution, view.theft
    for seat in range(players):
        if seat == me:
            hand, hidden, fresh = view.hand, _own_face_down(view), len(view.fresh)
        else:
            hand, hidden = _deal_opponent(view, seat, unseen, rng)
            fresh = game.fresh_counts[seat]
        game.ready.append(hand[: len(hand) - fresh])
        game.fresh.append(hand[len(hand) - fresh :])
        game.face_down.append(hidden)
        game.known.append(list(view.known) if seat == me else [NOTHING] * players)
    game.deck = tuple(unseen)


def _own_face_down(view: TrashPandasView) -> Cards:
    return view.stash[: len(view.stash) - len(view.face_up[view.seat])]


def _deal_opponent(
    view: TrashPandasView, seat: int, unseen: list[Card], rng: Random
) -> tuple[Cards, Cards]:
    """An opponent's hand, likeliest to be fresh last, and its face-down stash."""
    known = view.known[seat]
    in_hand = view.hand_sizes[seat] - len(known.hand)
    in_stash = view.stash_sizes[seat] - len(view.face_up[seat]) - len(known.stash)
    loose = [*known.either, *[unseen.pop() for _ in range(in_hand + in_stash - len(known.either))]]
    shuffle(loose, rng)
    hand = [*known.hand, *loose[:in_hand]]
    shown = view.resolution and view.resolution.shown
    if shown and seat == view.turn:
        hand.remove(shown)
        hand.append(shown)
    return tuple(hand), known.stash + tuple(loose[in_hand:])
