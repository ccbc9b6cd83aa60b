"""Where the cards are, how they move, and who sees them go (rules P2, P14 to P16)."""

from typing import Any, Final

from tourney.games.chance import Stream
from tourney.games.engine import Engine
from tourney.games.pandas import events
from tourney.games.pandas.cards import CARDS, PACK, SCORING, Card, Cards, points
from tourney.games.pandas.view import Known
from tourney.games.piles import without

NOTHING: Final = Known()
_CARD_ORDER: Final = {card: place for place, card in enumerate(CARDS)}.__getitem__


class Table(Engine):
    """The cards of a game of Trash Pandas. Each list has an item for each seat."""

    def __init__(self, players: int, deal: str, options: dict[str, int]) -> None:
        super().__init__(players, deal, options)
        self.deck: Cards = ()
        self.discard: Cards = ()
        self.ready: list[Cards] = []  # a hand is its ready cards and its fresh ones
        self.fresh: list[Cards] = []
        self.face_down: list[Cards] = []
        self.face_up: list[Cards] = []
        # Kept up as cards move, so that a view has nothing to work out.
        self.hand_sizes: list[int] = []
        self.fresh_counts: list[int] = []
        self.stash_sizes: list[int] = []
        self.known: list[list[Known]] = []  # by who knows, then by who holds
        self.thefts = Stream(deal, "theft")

    def set_up(self) -> None:
        """Shuffle the deck, and deal the hands (P1)."""
        seats = self.players
        self.deck = tuple(Stream(self.deal, "deck").shuffled(list(PACK)))
        self.ready, self.fresh = [()] * seats, [()] * seats
        self.face_down, self.face_up = [()] * seats, [()] * seats
        self.hand_sizes, self.fresh_counts, self.stash_sizes = [0] * seats, [0] * seats, [0] * seats
        self.known = [[NOTHING] * seats for _ in range(seats)]
        for seat in range(seats):
            size = self.hand_sizes[seat] = 3 + seat
            self.ready[seat], self.deck = self.deck[:size], self.deck[size:]
            self.note(events.DEAL, seat=seat, cards=self.ready[seat])

    def draw(self, seat: int, count: int) -> Cards:
        """Move up to `count` cards from the deck to a hand."""
        cards, self.deck = self.deck[:count], self.deck[count:]
        self.gain(seat, cards)
        return cards

    def gain(self, seat: int, cards: Cards) -> None:
        """Add cards to a hand, as fresh ones."""
        self.fresh[seat] += cards
        self.hand_sizes[seat] += len(cards)
        self.fresh_counts[seat] += len(cards)

    def show(self, seat: int, card: Card) -> None:
        """Let everyone see that `card` has entered a hand."""
        for watcher, holders in enumerate(self.known):
            if watcher != seat:
                holders[seat] = _gained(holders[seat], card)

    def play(self, seat: int, card: Card) -> None:
        """Move a card from a hand to the discard pile."""
        self.ready[seat] = without(self.ready[seat], card)
        self.hand_sizes[seat] -= 1
        self.discard += (card,)
        self._seen_leaving(seat, card)

    def fetch(self, seat: int, card: Card) -> None:
        """Move a card from the discard pile to a hand, ready to be played."""
        self.discard = without(self.discard, card)
        self.ready[seat] += (card,)
        self.hand_sizes[seat] += 1
        self.show(seat, card)

    def stash_face_down(self, seat: int, card: Card) -> None:
        """Move a card from a hand to its stash, unseen by the others."""
        for holders in self.known:
            if holders[seat].hand:
                holders[seat] = _stashed_unseen(holders[seat], self.hand_sizes[seat])
        self._lose(seat, card, card in self.fresh[seat])
        self.face_down[seat] += (card,)
        self.stash_sizes[seat] += 1

    def stash_face_up(self, seat: int, card: Card) -> None:
        """Move a card from a hand to its stash, seen by all."""
        self._lose(seat, card, card in self.fresh[seat])
        self.face_up[seat] += (card,)
        self.stash_sizes[seat] += 1
        self._seen_leaving(seat, card)

    def rob_hand(self, thief: int, victim: int) -> Card:
        """Move a random card from the victim's hand to the thief's, and return it."""
        ready = self.ready[victim]
        hand = sorted(ready + self.fresh[victim], key=_CARD_ORDER)
        index = self.thefts.below(len(hand))
        card: Card = hand[index]
        self._lose(victim, card, index - hand.index(card) >= ready.count(card))
        self._hand_over(thief, victim, card, "hand")
        return card

    def rob_face_down(self, thief: int, victim: int) -> Card:
        """Move a random face-down card from the victim's stash to the thief, and return it."""
        stash = sorted(self.face_down[victim], key=_CARD_ORDER)
        card: Card = stash[self.thefts.below(len(stash))]
        self.face_down[victim] = without(self.face_down[victim], card)
        self.stash_sizes[victim] -= 1
        self._hand_over(thief, victim, card, "stash")
        return card

    def rob_face_up(self, thief: int, victim: int, card: Card) -> None:
        """Move a face-up card from the victim's stash to the thief's hand."""
        self.face_up[victim] = without(self.face_up[victim], card)
        self.stash_sizes[victim] -= 1
        self.gain(thief, (card,))
        self.show(thief, card)

    def clear_fresh(self) -> None:
        """Make every fresh card playable, at the end of a turn."""
        for seat, cards in enumerate(self.fresh):
            if cards:
                self.ready[seat] += cards
                self.fresh[seat] = ()
                self.fresh_counts[seat] = 0

    def show_stashes(self) -> None:
        """Turn every stashed card face up, at the end of the game."""
        for seat, cards in enumerate(self.face_down):
            self.face_up[seat] = cards + self.face_up[seat]
            self.face_down[seat] = ()
            for holders in self.known:
                holders[seat] = Known(holders[seat].hand)

    def _lose(self, seat: int, card: Card, is_fresh: bool) -> None:
        part = self.fresh if is_fresh else self.ready
        part[seat] = without(part[seat], card)
        self.hand_sizes[seat] -= 1
        # The others cannot tell whether it was a fresh copy.
        if self.fresh_counts[seat]:
            self.fresh_counts[seat] -= 1

    def _seen_leaving(self, seat: int, card: Card) -> None:
        for holders in self.known:
            if holders[seat] is not NOTHING:
                holders[seat] = _left_hand(holders[seat], card)

    def _hand_over(self, thief: int, victim: int, card: Card, source: str) -> None:
        """Give a stolen card to the thief, and update what each seat knows."""
        self.gain(thief, (card,))
        for watcher, holders in enumerate(self.known):
            if watcher == victim:
                holders[thief] = _gained(holders[thief], card)
            elif watcher == thief:
                left = _left_hand if source == "hand" else _left_stash
                holders[victim] = left(holders[victim], card)
            else:
                holders[victim] = _robbed_unseen(holders[victim], source)

    def stashes(self) -> list[Cards]:
        """Return each seat's whole stash."""
        return [down + up for down, up in zip(self.face_down, self.face_up, strict=True)]

    def merits(self) -> list[tuple[int, ...]]:
        stashes = self.stashes()
        earned = list(self.points_by_source().values())
        return [
            (sum([by_seat[seat] for by_seat in earned]), len(set(stash)), len(stash))
            for seat, stash in enumerate(stashes)
        ]

    def points_by_source(self) -> dict[str, list[int]]:
        stashes = self.stashes()
        return {card: points(card, [stash.count(card) for stash in stashes]) for card in SCORING}

    def scoresheet(self) -> dict[str, list[str]]:
        sheet = {}
        for card in SCORING:
            counts = [stash.count(card) for stash in self.stashes()]
            earned = zip(points(card, counts), counts, strict=True)
            sheet[str(card)] = [f"{score} ({count})" if count else "" for score, count in earned]
        return sheet

    def copy_state(self, original: Any) -> None:
        table: Table = original
        self.deck, self.discard = table.deck, table.discard
        self.ready, self.fresh = table.ready.copy(), table.fresh.copy()
        self.face_down, self.face_up = table.face_down.copy(), table.face_up.copy()
        self.hand_sizes, self.stash_sizes = table.hand_sizes.copy(), table.stash_sizes.copy()
        self.fresh_counts = table.fresh_counts.copy()
        self.known = [holders.copy() for holders in table.known]
        self.thefts = table.thefts.copy()


# What a seat that forgets nothing knows for certain of another seat's hidden cards


def _gained(known: Known, card: Card) -> Known:
    return Known((*known.hand, card), known.stash, known.either)


def _left_hand(known: Known, card: Card) -> Known:
    if card in known.hand:
        return Known(without(known.hand, card), known.stash, known.either)
    if card in known.either:
        return Known(known.hand, known.stash, without(known.either, card))
    return known


def _left_stash(known: Known, card: Card) -> Known:
    if card in known.stash:
        return Known(known.hand, without(known.stash, card), known.either)
    return Known(known.hand, known.stash, without(known.either, card))


def _stashed_unseen(known: Known, hand_size: int) -> Known:
    """Mark one card of each kind as in the hand or the stash, as any may have been stashed."""
    hand = known.hand
    if not hand:
        return known
    kinds = tuple(dict.fromkeys(hand))
    for card in kinds:
        hand = without(hand, card)
    if len(kinds) == 1 and len(known.hand) == hand_size:
        return Known(hand, known.stash + kinds, known.either)
    return Known(hand, known.stash, known.either + kinds)


def _robbed_unseen(known: Known, source: str) -> Known:
    """Forget one card of each kind, as any may be the one that was taken."""
    certain, left = (known.hand, _left_hand) if source == "hand" else (known.stash, _left_stash)
    for card in dict.fromkeys(certain + known.either):
        known = left(known, card)
    return known
