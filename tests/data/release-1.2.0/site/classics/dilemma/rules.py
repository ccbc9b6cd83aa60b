"""The prisoner's dilemma, repeated: both seats move at once, and each plays for its own points."""

from tourney import Option, Rules, View

ACTIONS = ("cooperate", "defect")
POINTS = {  # for my action and yours
    ("cooperate", "cooperate"): 3,
    ("cooperate", "defect"): 0,
    ("defect", "cooperate"): 5,
    ("defect", "defect"): 1,
}


class DilemmaView(View, frozen=True):
    phase: str
    """`choose` or `over`."""
    past: tuple[tuple[str, str], ...]
    """What seats 0 and 1 did in each turn so far."""
    turns: int
    """How many turns the game has."""


class Dilemma(Rules):
    name = "dilemma"
    title = "The prisoner's dilemma"
    seats = (2,)
    view_type = DilemmaView

    @classmethod
    def offered_options(cls, chosen):
        return [Option("turns", default=10, least=1, most=1000)]

    @classmethod
    def payoff_bounds(cls, players, options):
        return 0, 5 * options["turns"]

    @classmethod
    def all_actions(cls, players, options):
        return ACTIONS

    def begin(self):
        self.past = []
        self.ask_next()

    def ask_next(self):
        if len(self.past) < self.options["turns"]:
            self.ask_together("choose", {0: ACTIONS, 1: ACTIONS}, reveal=True)
        else:
            self.end()

    def step(self, actions):
        self.past.append((actions[0], actions[1]))
        self.ask_next()

    def merits(self):
        return [(sum(POINTS[turn[me], turn[1 - me]] for turn in self.past),) for me in (0, 1)]

    def view(self, seat):
        return self.make_view(seat, past=tuple(self.past), turns=self.options["turns"])

    @classmethod
    def sample(cls, view, rng):
        game = cls.imagined(2, rng, turns=view.turns)
        game.past = list(view.past)
        game.ask_next()
        return game
