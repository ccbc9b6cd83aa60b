"""Connect Four: a game with no chance of its own, so the deal makes its first moves."""

from tourney import EventType, Option, Rules, View

WIDTH, HEIGHT = 7, 6

DROP = EventType("F1", "drop", "{seat} drops a disc into column {slot}.")


class FourView(View, frozen=True):
    phase: str
    """`drop` or `over`. An action is the number of a column, from 1."""
    columns: tuple[tuple[int, ...], ...]
    """For each column, the seats whose discs are in it, from the bottom up."""


class ConnectFour(Rules):
    name = "four"
    title = "Connect Four"
    seats = (2,)
    view_type = FourView
    event_types = (DROP,)

    @classmethod
    def offered_options(cls, chosen):
        return [Option("opening", default=4, least=0, most=12)]

    def begin(self):
        self.columns = [()] * WIDTH
        self.ask_next()
        self.random_opening(self.options["opening"])

    def ask_next(self):
        free = [str(x + 1) for x, column in enumerate(self.columns) if len(column) < HEIGHT]
        if free and self.winner() is None:
            self.ask(sum(map(len, self.columns)) % 2, "drop", free)
        else:
            self.end()

    def step(self, action):
        self.columns[int(action) - 1] += (self.actor,)
        self.note(DROP, seat=self.actor, slot=int(action))
        self.ask_next()

    def winner(self):
        discs = {(x, y): s for x, column in enumerate(self.columns) for y, s in enumerate(column)}
        for (x, y), seat in discs.items():
            for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)):
                if all(discs.get((x + n * dx, y + n * dy)) == seat for n in (1, 2, 3)):
                    return seat
        return None

    def merits(self):
        winner = self.winner()
        return [(int(winner == seat),) for seat in (0, 1)]

    def view(self, seat):
        return self.make_view(seat, columns=tuple(self.columns))

    @classmethod
    def sample(cls, view, rng):
        game = cls.imagined(2, rng)
        game.columns = list(view.columns)
        game.ask_next()
        return game
