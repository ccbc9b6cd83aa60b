"""The rules and the view, which are all that a game needs."""

from random import Random

from tourney import EventType, Option, Rules, View

PACK = [number for number in "123456" for _ in range(6)]

DEAL = EventType("S1", "deal", "{seat} is dealt {cards}.", "secret")
PLAY = EventType("S2", "play", "{seat} plays a {card}.")
TAKE = EventType("S3", "take", "{seat} takes the trick, and scores {count}.")


class ScrapsView(View, frozen=True):
    phase: str
    """What is being decided: `lead`, `follow` or `over`."""
    hand: tuple[str, ...]
    """Your cards, lowest first."""
    leader: int
    """The seat that leads this trick."""
    trick: tuple[str, ...]
    """The cards of this trick so far."""
    taken: tuple[str, ...]
    """The cards of the earlier tricks."""
    points: tuple[int, ...]
    """Each seat's score."""
    tricks: tuple[int, ...]
    """How many tricks each seat has taken."""


class Scraps(Rules):
    name = "scraps"
    title = "Scraps"
    seats = (2, 3, 4, 5)
    view_type = ScrapsView
    event_types = (DEAL, PLAY, TAKE)
    tie_breaks = ("more tricks",)

    @classmethod
    def offered_options(cls, chosen):
        return [Option("cards", default=6, least=2, most=7)]

    @classmethod
    def all_actions(cls, players, options):
        return tuple(f"play {card}" for card in "123456")

    def begin(self):
        deck, size = self.stream("deck").shuffled(PACK.copy()), self.options["cards"]
        self.hands = [sorted(deck[seat * size :][:size]) for seat in range(self.players)]
        self.points, self.tricks = [0] * self.players, [0] * self.players
        self.leader, self.trick, self.taken = 0, [], []
        for seat, hand in enumerate(self.hands):
            self.note(DEAL, seat=seat, cards=hand)
        self.ask_next()

    def ask_next(self):
        seat = (self.leader + len(self.trick)) % self.players
        if actions := [f"play {card}" for card in sorted(set(self.hands[seat]))]:
            self.ask(seat, "follow" if self.trick else "lead", actions)
        else:
            self.end()

    def step(self, action):
        card = action.removeprefix("play ")
        self.hands[self.actor].remove(card)
        self.trick.append(card)
        self.note(PLAY, seat=self.actor, card=card)
        if len(self.trick) == self.players:
            self.take_trick()
        self.ask_next()

    def take_trick(self):
        best, place = max((card, place) for place, card in enumerate(self.trick))
        winner = (self.leader + place) % self.players
        points = sum(map(int, self.trick)) - int(best)
        self.points[winner] += points
        self.tricks[winner] += 1
        self.leader, self.trick, self.taken = winner, [], self.taken + self.trick
        self.note(TAKE, seat=winner, count=points)

    def merits(self):
        return list(zip(self.points, self.tricks, strict=True))

    def view(self, seat):
        return self.make_view(
            seat,
            hand=tuple(self.hands[seat]),
            leader=self.leader,
            trick=tuple(self.trick),
            taken=tuple(self.taken),
            points=tuple(self.points),
            tricks=tuple(self.tricks),
        )

    @classmethod
    def sample(cls, view: ScrapsView, rng: Random):
        game = cls.imagined(len(view.points), rng)
        game.leader, game.trick, game.taken = view.leader, list(view.trick), list(view.taken)
        game.points, game.tricks = list(view.points), list(view.tricks)
        unseen = PACK.copy()
        for card in view.hand + view.trick + view.taken:
            unseen.remove(card)
        rng.shuffle(unseen)
        played = [
            (seat - view.leader) % game.players < len(view.trick) for seat in range(game.players)
        ]
        size = len(view.hand) + played[view.seat]  # of every hand, when this trick began
        game.hands = [
            list(view.hand)
            if seat == view.seat
            else sorted(unseen.pop() for _ in range(size - gone))
            for seat, gone in enumerate(played)
        ]
        game.ask_next()
        return game
