"""A review as data: what `tourney review --json` prints."""

from typing import Any, Literal

import msgspec
from msgspec.structs import asdict

from tourney.errors import unknown
from tourney.ratings.notebook import html_paragraphs, html_table
from tourney.text import counted


class Habit(msgspec.Struct, frozen=True):
    """A kind of event or a source of points, in an average game."""

    what: str
    kind: Literal["event", "points"]
    bot: float
    opponents: float
    gap: float
    """The difference as a share of the sum plus 1, so that rare and common events compare."""

    @property
    def text(self) -> str:
        measure = f"Points from {self.what}" if self.kind == "points" else f'"{self.what}" events'
        return f"{measure}: {self.bot:.2f} a game, against {self.opponents:.2f} for its opponents."


class Example(msgspec.Struct, frozen=True):
    """One decision, which `tourney replay ID --seat SEAT --step STEP` shows."""

    id: int
    move: int
    step: int
    seat: int
    chose: str
    better: str


class Mistake(msgspec.Struct, frozen=True):
    """Decisions of one kind. If their actions differ, `chose` or `better` is the first word."""

    phase: str
    chose: str
    better: str
    count: int
    cost: float
    """The chance of winning that they lose together in an average game, from 0 to 1."""
    interval: tuple[float, float]
    """The 95% interval of `cost`."""
    cost_each: float
    example: Example

    @property
    def text(self) -> str:
        example, choice = self.example, f'"{self.chose}" where "{self.better}" was better'
        if self.chose == self.better:
            choice = f'the wrong "{self.chose}", such as "{example.chose}" for "{example.better}"'
        return (
            f'In the phase "{self.phase}" it chose {choice}, {counted(self.count, "time")}.'
            f" That lowers its chance of winning a game by about {self.cost:.1%}."
        )


class Review(msgspec.Struct, frozen=True):
    """Why a bot loses: its habits with the largest gap first, and its mistakes by cost."""

    bot: str
    game: str
    judge: str
    games: int
    """How many of its games were sampled. `score`, `forfeits` and `habits` come from these."""
    score: float
    forfeits: int
    decisions: int
    """How many of its decisions the judge looked at."""
    disagreements: int
    habits: tuple[Habit, ...]
    mistakes: tuple[Mistake, ...]

    @property
    def summary(self) -> str:
        """What the judge found, in a sentence."""
        decisions = counted(self.decisions, "decision")
        if not self.decisions:
            return "It made no legal move, so there is none to judge."
        if not self.disagreements:
            return f"No mistakes: the judge, {self.judge}, agrees with it in all {decisions}."
        found = f"{self.judge}, differs in {self.disagreements:,} of {decisions}"
        if not self.mistakes:
            return f"No clear mistakes: the judge, {found}, but none is shown to cost anything."
        return f"Mistakes: the judge, {found}."

    def rows(self, part: Literal["mistakes", "habits"] = "mistakes") -> list[dict[str, Any]]:
        """A flat dict for each mistake, or for each habit. `pandas.DataFrame` takes the list."""
        if part == "habits":
            return list(map(asdict, self.habits))
        if part != "mistakes":
            raise unknown("part of a review", str(part), ("mistakes", "habits"))
        return [
            {name: getattr(mistake, name) for name in _PLAIN_COLUMNS}
            | dict(zip(("cost_low", "cost_high"), mistake.interval, strict=True))
            | {f"example_{key}": value for key, value in asdict(mistake.example).items()}
            for mistake in self.mistakes
        ]

    def _repr_html_(self) -> str:
        mistakes = [
            {
                "phase": mistake.phase,
                "chose": mistake.chose,
                "better": mistake.better,
                "count": mistake.count,
                "cost a game": f"{mistake.cost:.1%}",
                "95% interval": "{:.1%} to {:.1%}".format(*mistake.interval),
                "example": f"game {mistake.example.id}, step {mistake.example.step}",
            }
            for mistake in self.mistakes
        ]
        scored = f"{self.bot} scored {self.score:.1%} in {counted(self.games, 'game')}."
        return (
            html_paragraphs([scored, self.summary])
            + html_table("", mistakes)
            + html_table("Habits, in an average game", self.rows("habits"))
        )


_PLAIN_COLUMNS = ("phase", "chose", "better", "count", "cost", "cost_each")
