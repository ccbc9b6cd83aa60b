"""A full game of Trash Pandas that agrees with one seat's view."""

from random import Random

from tourney.games.chance import Stream, random_deal
from tourney.games.pandas.cards import PACK, Card
from tourney.games.pandas.game import TrashPandas
from tourney.games.pandas.known import NOTHING
from tourney.games.pandas.view import TrashPandasView
from tourney.games.piles import remaining


def sample(view: TrashPandasView, rng: Random) -> TrashPandas:
    me, seats = view.seat, range(len(view.hand_sizes))
    face_down = view.stash[: len(view.stash) - len(view.face_up[me])]
    certain = [known.hand + known.stash + known.either for known in view.known]
    unseen = remaining(PACK, view.hand, face_down, view.discard, *view.face_up, *certain)
    rng.shuffle(unseen)
    deal = random_deal(rng)
    game = TrashPandas(
        players=len(seats),
        deal=deal,
        options={},
        discard=view.discard,
        face_up=list(view.face_up),
        hand_sizes=list(view.hand_sizes),
        fresh_counts=list(view.fresh_counts),
        stash_sizes=list(view.stash_sizes),
        known=[list(view.known) if seat == me else [NOTHING] * len(seats) for seat in seats],
        thefts=Stream(deal, "theft"),
        turn=view.turn,
        turns_taken=[0] * len(seats),
        limit=3 if view.bonus else 6,
        rolls=Stream(deal, f"die/{view.turn}/0"),
        die=view.die,
        tokens=view.tokens,
        collected=view.collected,
        resolution=view.resolution,
        theft=view.theft,
    )
    for seat in seats:
        if seat == me:
            hand, hidden, fresh = list(view.hand), list(face_down), len(view.fresh)
        else:
            hand, hidden = _deal_opponent(view, seat, unseen, rng)
            fresh = view.fresh_counts[seat]
        game.ready.append(tuple(hand[: len(hand) - fresh]))
        game.fresh.append(tuple(hand[len(hand) - fresh :]))
        game.face_down.append(tuple(hidden))
    game.deck = tuple(unseen)
    if view.phase != "over":
        waiting = [seat for seat in seats if seat not in (me, view.turn)]
        game.offer_again(view.phase, me if view.legal or not waiting else waiting[0])
    return game.remember(view)


def _deal_opponent(
    view: TrashPandasView, seat: int, unseen: list[Card], rng: Random
) -> tuple[list[Card], list[Card]]:
    """An opponent's hand, likeliest to be fresh last, and its face-down stash."""
    known = view.known[seat]
    in_hand = view.hand_sizes[seat] - len(known.hand)
    in_stash = view.stash_sizes[seat] - len(view.face_up[seat]) - len(known.stash)
    loose = [*known.either, *(unseen.pop() for _ in range(in_hand + in_stash - len(known.either)))]
    rng.shuffle(loose)
    hand = [*known.hand, *loose[:in_hand]]
    shown = view.resolution and view.resolution.shown
    if shown and seat == view.turn:
        hand.remove(shown)
        hand.append(shown)
    return hand, [*known.stash, *loose[in_hand:]]
