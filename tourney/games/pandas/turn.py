"""Where a turn stands, what a seat sees of it (rule P16), and the way back from that view."""

from random import Random
from typing import Any, Final

from tourney.games.chance import Stream, shuffle
from tourney.games.pandas.cards import COPIES, Card, Cards, Token, Tokens
from tourney.games.pandas.table import NOTHING, Table
from tourney.games.pandas.view import TrashPandasView
from tourney.games.piles import remaining

_NEW_VIEW: Final = TrashPandasView  # compiled code finds a constant sooner than an import


class Turn(Table):
    """The cards, and the state of the turn that is under way."""

    def __init__(self, players: int, deal: str, options: dict[str, int]) -> None:
        super().__init__(players, deal, options)
        self.turn = 0
        self.turns_taken = [0] * players
        self.limit = 6
        self.rolls = Stream(deal, "")  # each turn has a stream of its own
        self.die: Token | None = None
        self.tokens: Tokens = ()
        self.collected: Tokens = ()
        self.resolution: Any = None
        self.theft: Any = None

    def view(self, seat: Any) -> TrashPandasView:
        me = self.seat_number(seat)
        fresh = self.fresh[me]
        # By position: keywords would double the cost of the engine's busiest line.
        return _NEW_VIEW(
            "trash-pandas",
            me,
            self.choices if me == self.asked else (),
            self.events(me),
            self.result() if self.actor is None else None,
            self.phase,
            self.turn,
            self.limit == 3,
            self.die,
            self.tokens,
            self.collected,
            self.resolution,
            self.theft,
            self.ready[me] + fresh,
            fresh,
            self.face_down[me] + self.face_up[me],
            tuple(self.face_up),
            tuple(self.hand_sizes),
            tuple(self.fresh_counts),
            tuple(self.stash_sizes),
            tuple(self.known[me]),
            len(self.deck),
            self.discard,
        )

    def copy_state(self, original: Any) -> None:
        super().copy_state(original)
        turn: Turn = original
        self.turn, self.turns_taken, self.limit = turn.turn, turn.turns_taken.copy(), turn.limit
        self.rolls, self.die = turn.rolls.copy(), turn.die
        self.tokens, self.collected = turn.tokens, turn.collected
        self.resolution, self.theft = turn.resolution, turn.theft


def unseen_cards(view: TrashPandasView, rng: Random) -> list[Card]:
    """Return the cards that the view does not place, shuffled."""
    seen: list[Cards] = [view.hand, _own_face_down(view), view.discard, *view.face_up]
    for known in view.known:
        seen += [known.hand, known.stash, known.either]
    unseen = remaining(COPIES, seen)
    shuffle(unseen, rng)
    return unseen


def lay_out(game: Turn, view: TrashPandasView, unseen: list[Card], rng: Random) -> None:
    """Set the table so that it agrees with the view."""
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
    """Draw an opponent's hand, likeliest to be fresh last, and its face-down stash."""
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
