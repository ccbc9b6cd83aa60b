"""Whist: a game of two pairs. It has no `sample`, which a game may leave out."""

from tourney import EventType, Rules, View

RANKS, SUITS, TRUMPS = "23456789tjqka", "cdhs", "s"
PACK = [rank + suit for suit in SUITS for rank in RANKS]

DEAL = EventType("W1", "deal", "{seat} is dealt {cards}.", "secret")
PLAY = EventType("W2", "play", "{seat} plays {card}.")
TAKE = EventType("W3", "take", "{seat} takes the trick.")


class WhistView(View, frozen=True):
    phase: str
    """`play` or `over`. An action is a card, such as `qh`. Spades are trumps."""
    hand: tuple[str, ...]
    """Your cards."""
    trick: tuple[str, ...]
    """The cards of this trick so far."""
    tricks: tuple[int, int]
    """The tricks taken by seats 0 and 2, and by seats 1 and 3."""


class Whist(Rules):
    name = "whist"
    title = "Whist"
    seats = (4,)
    view_type = WhistView
    event_types = (DEAL, PLAY, TAKE)

    @classmethod
    def seats_by_side(cls, players, options):
        return [(0, 2), (1, 3)]

    def begin(self):
        deck = self.stream("deck").shuffled(PACK.copy())
        self.hands = [sorted(deck[seat::4], key=PACK.index) for seat in range(4)]
        self.leader, self.trick, self.tricks = 0, [], [0, 0]
        for seat, hand in enumerate(self.hands):
            self.note(DEAL, seat=seat, cards=hand)
        self.ask_next()

    def ask_next(self):
        seat = (self.leader + len(self.trick)) % 4
        hand = self.hands[seat]
        following = [card for card in hand if self.trick and card[1] == self.trick[0][1]]
        if hand:
            self.ask(seat, "play", following or hand)
        else:
            self.end()

    def step(self, card):
        self.hands[self.actor].remove(card)
        self.trick.append(card)
        self.note(PLAY, seat=self.actor, card=card)
        if len(self.trick) == 4:
            best = max(self.trick, key=self.strength)
            self.leader, self.trick = (self.leader + self.trick.index(best)) % 4, []
            self.tricks[self.leader % 2] += 1
            self.note(TAKE, seat=self.leader)
        self.ask_next()

    def strength(self, card):
        return card[1] == TRUMPS, card[1] == self.trick[0][1], RANKS.index(card[0])

    def merits(self):
        return [(self.tricks[seat % 2],) for seat in range(4)]

    def view(self, seat):
        return self.make_view(
            seat, hand=tuple(self.hands[seat]), trick=tuple(self.trick), tricks=tuple(self.tricks)
        )
