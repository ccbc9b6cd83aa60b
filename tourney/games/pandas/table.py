"""Where the cards are, how they move, and who sees them go (rules P2, P14 to P16)."""

from dataclasses import dataclass, field
from typing import Any, Self

from tourney.games.chance import Stream
from tourney.games.contract import Game
from tourney.games.pandas import known, steps
from tourney.games.pandas.cards import CARDS, PACK, SCORING, Card, Cards, points
from tourney.games.pandas.known import NOTHING, Known
from tourney.games.piles import without


@dataclass(slots=True, eq=False, repr=False)
class Table(Game):
    """The cards of a game of Trash Pandas. Each list has an item for each seat."""

    deck: Cards = ()
    discard: Cards = ()
    ready: list[Cards] = field(default_factory=list)  # a hand is its ready cards and its fresh ones
    fresh: list[Cards] = field(default_factory=list)
    face_down: list[Cards] = field(default_factory=list)
    face_up: list[Cards] = field(default_factory=list)
    # Kept up as cards move, so that a view has nothing to work out.
    hand_sizes: list[int] = field(default_factory=list)
    fresh_counts: list[int] = field(default_factory=list)
    stash_sizes: list[int] = field(default_factory=list)
    known: list[list[Known]] = field(default_factory=list)  # by who knows, then by who holds
    thefts: Any = None

    def set_up(self) -> None:
        seats = self.players
        self.deck = tuple(Stream(self.deal, "deck").shuffled(list(PACK)))
        self.thefts = Stream(self.deal, "theft")
        self.ready, self.fresh = [()] * seats, [()] * seats
        self.face_down, self.face_up = [()] * seats, [()] * seats
        self.hand_sizes, self.fresh_counts, self.stash_sizes = [0] * seats, [0] * seats, [0] * seats
        self.known = [[NOTHING] * seats for _ in range(seats)]
        for seat in range(seats):
            size = self.hand_sizes[seat] = 3 + seat
            self.ready[seat], self.deck = self.deck[:size], self.deck[size:]
            self.notes.append((steps.DEAL, seat, self.ready[seat]))

    def draw(self, seat: int, count: int) -> Cards:
        """Move up to `count` cards from the deck to a hand."""
        cards, self.deck = self.deck[:count], self.deck[count:]
        self.gain(seat, cards)
        return cards

    def gain(self, seat: int, cards: Cards) -> None:
        self.fresh[seat] += cards
        self.hand_sizes[seat] += len(cards)
        self.fresh_counts[seat] += len(cards)

    def show(self, seat: int, card: Card) -> None:
        """Let everyone see that `card` has entered a hand."""
        for watcher, holders in enumerate(self.known):
            if watcher != seat:
                holders[seat] = known.gained(holders[seat], card)

    def play(self, seat: int, card: Card) -> None:
        self.ready[seat] = without(self.ready[seat], card)
        self.hand_sizes[seat] -= 1
        self.discard += (card,)
        self._seen_leaving(seat, card)

    def fetch(self, seat: int, card: Card) -> None:
        self.discard = without(self.discard, card)
        self.ready[seat] += (card,)
        self.hand_sizes[seat] += 1
        self.show(seat, card)

    def stash_face_down(self, seat: int, card: Card) -> None:
        for holders in self.known:
            if holders[seat].hand:
                holders[seat] = known.stashed_unseen(holders[seat], self.hand_sizes[seat])
        self._lose(seat, card, card in self.fresh[seat])
        self.face_down[seat] += (card,)
        self.stash_sizes[seat] += 1

    def stash_face_up(self, seat: int, card: Card) -> None:
        self._lose(seat, card, card in self.fresh[seat])
        self.face_up[seat] += (card,)
        self.stash_sizes[seat] += 1
        self._seen_leaving(seat, card)

    def rob_hand(self, thief: int, victim: int) -> Card:
        ready = self.ready[victim]
        hand = sorted(ready + self.fresh[victim], key=CARDS.index)
        index = self.thefts.below(len(hand))
        card: Card = hand[index]
        self._lose(victim, card, index - hand.index(card) >= ready.count(card))
        self._hand_over(thief, victim, card, "hand")
        return card

    def rob_face_down(self, thief: int, victim: int) -> Card:
        stash = sorted(self.face_down[victim], key=CARDS.index)
        card: Card = stash[self.thefts.below(len(stash))]
        self.face_down[victim] = without(self.face_down[victim], card)
        self.stash_sizes[victim] -= 1
        self._hand_over(thief, victim, card, "stash")
        return card

    def rob_face_up(self, thief: int, victim: int, card: Card) -> None:
        self.face_up[victim] = without(self.face_up[victim], card)
        self.stash_sizes[victim] -= 1
        self.gain(thief, (card,))
        self.show(thief, card)

    def ripen(self) -> None:
        """At the end of a turn no card is fresh any more."""
        for seat, cards in enumerate(self.fresh):
            if cards:
                self.ready[seat] += cards
                self.fresh[seat] = ()
                self.fresh_counts[seat] = 0

    def show_stashes(self) -> None:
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
                holders[seat] = known.left_hand(holders[seat], card)

    def _hand_over(self, thief: int, victim: int, card: Card, source: str) -> None:
        self.gain(thief, (card,))
        for watcher, holders in enumerate(self.known):
            if watcher == victim:
                holders[thief] = known.gained(holders[thief], card)
            elif watcher == thief:
                left = known.left_hand if source == "hand" else known.left_stash
                holders[victim] = left(holders[victim], card)
            else:
                holders[victim] = known.robbed_unseen(holders[victim], source)

    def stashes(self) -> list[Cards]:
        return [down + up for down, up in zip(self.face_down, self.face_up, strict=True)]

    def merits(self) -> list[tuple[int, ...]]:
        stashes = self.stashes()
        by_kind = [points(card, [stash.count(card) for stash in stashes]) for card in SCORING]
        return [
            (sum(earned), len(set(stash)), len(stash))
            for stash, *earned in zip(stashes, *by_kind, strict=True)
        ]

    def scoresheet(self) -> dict[str, list[str]]:
        sheet = {}
        for card in SCORING:
            counts = [stash.count(card) for stash in self.stashes()]
            earned = zip(points(card, counts), counts, strict=True)
            sheet[str(card)] = [f"{score} ({count})" if count else "" for score, count in earned]
        return sheet

    def copy(self) -> Self:
        game = Game.copy(self)
        game.ready, game.fresh = self.ready[:], self.fresh[:]
        game.face_down, game.face_up = self.face_down[:], self.face_up[:]
        game.hand_sizes, game.stash_sizes = self.hand_sizes[:], self.stash_sizes[:]
        game.fresh_counts = self.fresh_counts[:]
        game.known = list(map(list, self.known))
        game.thefts = self.thefts.copy()
        return game
