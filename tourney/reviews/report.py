"""A review: what `tourney review --json` prints, its sentences, and how the terminal shows it."""

from itertools import zip_longest
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict
from rich.table import Table

from tourney.display.console import Column, console, make_table, print_result, styled
from tourney.display.notebook import NotebookDisplay
from tourney.errors import unknown
from tourney.games import game_named
from tourney.games.board import seat_board
from tourney.log.reader import Log
from tourney.log.record import Record
from tourney.replay.board import draw_view
from tourney.replay.moves import Move, Replay
from tourney.text import command, format_payoff, join_words, pluralize

_HABITS, _MISTAKES = 5, 5  # that are printed
_BOARD_SIZE = 60, 40  # columns and lines
_ACTIONS_NAMED = 3
_PLAIN_COLUMNS = (
    "phase", "chose", "better", "count", "cost", "cost_each", "such_decisions", "such_mistakes",
)  # fmt: skip
_LITTLE_TO_GAIN = 0.02  # a bot with no more than this to gain learns little from these opponents


class Habit(msgspec.Struct, frozen=True):
    """A kind of event or a source of points, in an average game."""

    what: str
    kind: Literal["event", "points"]
    bot: float
    opponents: float
    gap: float
    """The difference as a share of the sum plus 1, so that rare and common events compare."""
    name: str = ""
    """`what` in plain words, such as "plays pie"."""

    @property
    def text(self) -> str:
        if self.kind == "points":
            own = f"It gets {self.bot:.1f} points a game from {self.name}"
        else:
            own = f"It {self.name} {self.bot:.1f} times a game"
        return f"{own}, against {self.opponents:.1f} for its opponents."


class Example(msgspec.Struct, frozen=True):
    """One decision. In a replay, the bot is about to make it at `before`, and has at `step`."""

    id: int
    move: int
    step: int
    seat: int
    chose: str
    better: str
    before: int = 0

    @property
    def text(self) -> str:
        """Return a sentence on a position, with no step: that would count unseen moves."""
        return (
            f'In game {self.id}, which it lost, it chose "{self.chose}".'
            f' Played out at random, "{self.better}" did much better.'
        )


class Mistake(msgspec.Struct, frozen=True):
    """Decisions of one kind. If their actions differ, `chose` or `better` is the first word."""

    phase: str
    chose: str
    better: str
    count: int
    cost: float
    """The score that they lose together in an average game, from 0 to 1."""
    interval: tuple[float, float]
    """The 95% interval of `cost`."""
    cost_each: float
    example: Example
    when: str | None = None
    """The condition under which the bot makes this mistake. None if it makes it throughout."""
    judge_when: str | None = None
    """For a mistake with no `when`: the condition under which the judge prefers `better`."""
    such_decisions: int = 0
    """How often the bot chose so under the condition, or at all if there is none."""
    such_mistakes: int = 0
    """How many of those were this mistake."""
    cost_payoff: float | None = None
    """`cost` in the game's own units, if it is played for payoffs."""
    chose_actions: dict[str, int] = {}
    """How often each action was the one chosen, with the commonest first."""
    better_actions: dict[str, int] = {}

    def in_units(self, cost: float) -> str:
        """Return a cost as a percentage, or as a payoff in a game that is played for those."""
        if self.cost_payoff is None:
            return f"{cost:.1%}"
        return format_payoff(cost * self.cost_payoff / (self.cost or 1))

    @property
    def choice(self) -> str:
        """Return words such as: chose "stop" where "roll" was better."""
        chose, better, example = self.chose_actions, self.better_actions, self.example
        usual = f', most often "{example.chose}" where "{example.better}" was better'
        is_one_verb = self.chose.split()[:1] == self.better.split()[:1]
        if is_one_verb and len(better) > 1:
            return f'chose the wrong "{self.better}"{usual}'
        if len(better) > _ACTIONS_NAMED:
            return f'passed over the "{self.better}" actions{usual}'
        named = _either(chose)
        if len(chose) > _ACTIONS_NAMED:
            named = f'another "{self.chose}"' if is_one_verb else f'some "{self.chose}" action'
        return f"chose {named} where {_either(better)} was better"

    @property
    def condition(self) -> str:
        """Return a sentence on when the choice is a mistake, and how often."""
        counts = f"{self.such_mistakes:,} of {pluralize(self.such_decisions, 'such decision')}"
        if self.when:
            return f"It goes wrong when {self.when}: in {counts}."
        if self.judge_when:
            return f"That is a mistake mostly when {self.judge_when}: in {counts}."
        return f"It goes wrong in {counts}."

    @property
    def heading(self) -> str:
        """Return a sentence on what the bot chose, with no cost."""
        return f'In "{self.phase}" it {self.choice}, {pluralize(self.count, "time")}.'

    @property
    def text(self) -> str:
        """Return the heading, the condition and the cost with its interval."""
        loss = f"score by about {100 * self.cost:.1f} percentage points"
        if self.cost_payoff is not None:
            loss = f"payoff by about {format_payoff(self.cost_payoff)} a game"
        interval = " to ".join(map(self.in_units, self.interval))
        return f"{self.heading} {self.condition} That lowers its {loss} (probably {interval})."


def _either(actions: dict[str, int]) -> str:
    return join_words((f'"{action}"' for action in actions), "or")


class Review(msgspec.Struct, NotebookDisplay, frozen=True):
    """A bot's review: its habits with the largest gap first, and its mistakes by cost."""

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
    mistakes: tuple[Mistake, ...] = ()
    doubts: tuple[Mistake, ...] = ()
    """What looks like a large mistake, but could still be luck."""
    next_effort: float | None = None
    """The effort that would probably settle the first doubt."""
    payoff: float | None = None
    """`score` in the game's own units, if it is played for payoffs."""
    can_judge: bool = True
    """False for a game without `view.sample`, where choices cannot be played out."""
    can_cost: bool = True
    """False too for a game with no `greedy`, as random play does not measure a real cost."""
    positions: tuple[Example, ...] = ()
    """In a game with no `greedy`: decisions of lost games that the judge's action clearly beat."""

    @property
    def headline(self) -> str:
        """Say whose games were reviewed, and how the bot did in them."""
        result = f"a score of {self.score:.1%}"
        if self.payoff is not None:
            result = f"a mean payoff of {format_payoff(self.payoff)}"
        games = pluralize(self.games, "game")
        return f"{self.bot} at {game_named(self.game).title}: {result} in the {games} reviewed"

    @property
    def summary(self) -> str:
        """Return a sentence on what the judge found."""
        decisions = pluralize(self.decisions, "decision")
        if not self.can_judge:
            return "Mistakes cannot be looked for, as this game has no view.sample to try moves in."
        if not self.decisions:
            return "It made no legal move, so there is none to judge."
        if not self.disagreements:
            return f"No mistakes: the judge, {self.judge}, agrees with it in all {decisions}."
        found = f"{self.judge}, differs in {self.disagreements:,} of {decisions}"
        if not self.can_cost:
            shown = "Positions to study" if self.positions else "No clear mistakes"
            return f"{shown}: the judge, {found}. Costs cannot be measured in this game."
        if not self.mistakes:
            return f"No clear mistakes: the judge, {found}, but none is shown to cost anything."
        return f"Mistakes: the judge, {found}."

    @property
    def advice(self) -> str:
        """Return what to try next, if there is more to find than the mistakes that are listed."""
        if self.disagreements and self.score >= 1 - _LITTLE_TO_GAIN:
            return "It has next to nothing to gain here. Review a run against stronger opponents."
        if self.next_effort:
            return f"To settle that, play more games, or add --effort {self.next_effort:g}."
        if self.decisions and not self.mistakes and not self.positions:
            return "To find more, try a stronger --judge, more games or a higher --effort."
        return ""

    def find(self, log: Log, example: Example) -> tuple[Record | None, Any]:
        """Return an example's game, and the bot's view if the moves mean nothing without a board.

        There is no game if the id finds another, as it can in logs that were joined.
        """
        record = log.find(example.id)
        for move in (replay := Replay(record)):
            if isinstance(move, Move) and move.number == example.move:
                if (record.seats[move.seat], move.action) != (self.bot, example.chose):
                    break
                view = replay.game.view(move.seat)
                needs_board = not self.can_cost or _has_grid(view, len(record.seats))
                return record, view if needs_board else None
        return None, None

    def rows(self, part: Literal["mistakes", "habits"] = "mistakes") -> list[dict[str, Any]]:
        """Return a flat dict for each mistake, or for each habit, for `pandas.DataFrame`."""
        if part == "habits":
            return list(map(asdict, self.habits))
        if part != "mistakes":
            raise unknown("part of a review", str(part), ("mistakes", "habits"))
        return [
            {name: getattr(mistake, name) for name in _PLAIN_COLUMNS}
            | {"when": mistake.when or "", "judge_when": mistake.judge_when or ""}
            | dict(zip(("cost_low", "cost_high"), mistake.interval, strict=True))
            | {f"example_{key}": value for key, value in asdict(mistake.example).items()}
            for mistake in self.mistakes
        ]

    def _print(self) -> None:
        show_review(self)


def _has_grid(view: Any, players: int) -> bool:
    piles = (pile for row in seat_board(view, players).rows for pile in row.piles)
    return any(pile.layout == "grid" or "\n" in pile.text for pile in piles)


def show_review(review: Review, log: Log | None = None) -> None:
    """Print the habits and the mistakes. With the `log`, also print boards and commands."""
    print_result(review.headline, "bold")
    if review.forfeits:
        lost = f"It forfeited {review.forfeits:,} of them."
        finder = log and command("games", log.path, "--bot", review.bot, "--fault", "any")
        print_result(f"{lost} To see why: {finder}" if finder else lost, "red")
    print_result()
    _show_habits(review)
    print_result()
    print_result(review.summary, "bold")
    if review.mistakes:
        _show_mistakes(review.mistakes[:_MISTAKES])
        more = len(review.mistakes[_MISTAKES:])
        print_result(
            "On the left: its cost in an average game, and a 95% interval."
            + (f" --json has {more} more." if more else ""),
            "dim",
        )
        _show_position(review, log, review.mistakes[0].example)
    for position in review.positions:
        print_result()
        print_result(f"{position.text} This is step {position.before}:")
        _show_position(review, log, position)
    if review.doubts:
        print_result("In doubt, as these could be luck:", "bold")
        for doubt in review.doubts:
            print_result(f"  {doubt.heading}")
    if review.advice:
        print_result(review.advice)
    examples = [*(each.example for each in review.mistakes + review.doubts), *review.positions]
    if log and examples:
        example = examples[0]
        where = ("--seat", example.seat, "--step", example.before, "--better", example.better)
        print_result("To watch the first example:")
        print_result(f"  {command('replay', log.path, example.id, *where)}")


def _show_position(review: Review, log: Log | None, example: Example) -> None:
    """Print the board as the bot saw it, if the example's moves mean nothing without it."""
    record, view = review.find(log, example) if log else (None, None)
    if record and view:
        if review.can_cost:
            print_result("The first example:")
        console().print(draw_view(view, record.seats, *_BOARD_SIZE))


def _show_habits(review: Review) -> None:
    """Print events and points side by side, each with its largest gaps first."""
    events, points = (
        [
            [indent + habit.name, styled(f"{habit.bot:.2f}", "bold"), f"{habit.opponents:.2f}"]
            for habit in review.habits
            if habit.kind == kind
        ][:_HABITS]
        for kind, indent in (("event", ""), ("points", "  "))
    )
    numbers = Column("bot", "right"), Column("others", "right")
    columns = [Column("times a game that it"), *numbers, Column("  points from"), *numbers]
    rows = ([*left, *right] for left, right in zip_longest(events, points, fillvalue=[""] * 3))
    console().print(make_table(columns, rows))


def _show_mistakes(mistakes: tuple[Mistake, ...]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for mistake in mistakes:
        interval = "-".join(map(mistake.in_units, mistake.interval)).replace("%-", "-")
        example = f" Example: game {mistake.example.id}, step {mistake.example.before}."
        table.add_row(styled(mistake.in_units(mistake.cost), "bold"), styled(mistake.heading))
        table.add_row(
            styled(interval, "dim"), styled(mistake.condition, "cyan") + styled(example, "dim")
        )
    console().print(table)
