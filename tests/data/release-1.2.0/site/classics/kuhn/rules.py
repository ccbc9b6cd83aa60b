"""Kuhn poker: a game of payoffs. What counts is the chips, and not how often they are won."""

from tourney import EventType, Rules, View

CARDS = ["J", "Q", "K"]

DEAL = EventType("K1", "deal", "{seat} is dealt {card}.", "secret")
ACT = EventType("K2", "act", "{seat} says {token}.")
SHOW = EventType("K3", "show", "{seat} shows {card}.")


class KuhnView(View, frozen=True):
    phase: str
    """`open` for `check` or `bet`, `answer` for `fold` or `call`, or `over`."""
    card: str
    """Your card: J, Q or K."""
    said: tuple[str, ...]
    """The actions so far."""
    shown: tuple[str, ...]
    """Both cards, after a showdown."""


class Kuhn(Rules):
    name = "kuhn"
    title = "Kuhn poker"
    seats = (2,)
    view_type = KuhnView
    event_types = (DEAL, ACT, SHOW)

    @classmethod
    def payoff_bounds(cls, players, options):
        return -2, 2

    @classmethod
    def all_actions(cls, players, options):
        return "check", "bet", "fold", "call"

    def begin(self):
        self.cards, self.said = self.stream("deck").shuffled(CARDS.copy())[:2], []
        for seat, card in enumerate(self.cards):
            self.note(DEAL, seat=seat, card=card)
        self.ask_next()

    def ask_next(self):
        seat = len(self.said) % 2
        if self.said in ([], ["check"]):
            self.ask(seat, "open", ["check", "bet"])
        elif self.said[-1] == "bet":
            self.ask(seat, "answer", ["fold", "call"])
        else:
            self.end()

    def step(self, action):
        self.said.append(action)
        self.note(ACT, seat=self.actor, token=action)
        for seat, card in enumerate(self.shown()):
            self.note(SHOW, seat=seat, card=card)
        self.ask_next()

    def shown(self):
        return tuple(self.cards) if self.said == ["check"] * 2 or "call" in self.said else ()

    def merits(self):
        chips = 0  # that seat 0 wins
        if "fold" in self.said:
            chips = 1 if len(self.said) == 2 else -1
        elif self.shown():
            stake = 2 if "call" in self.said else 1
            chips = stake if CARDS.index(self.cards[0]) > CARDS.index(self.cards[1]) else -stake
        return [(chips,), (-chips,)]

    def view(self, seat):
        return self.make_view(
            seat, card=self.cards[seat], said=tuple(self.said), shown=self.shown()
        )

    @classmethod
    def sample(cls, view, rng):
        game = cls.imagined(2, rng)
        game.cards = [rng.choice([card for card in CARDS if card != view.card])] * 2
        game.cards[view.seat] = view.card
        game.cards, game.said = list(view.shown or game.cards), list(view.said)
        game.ask_next()
        return game
