"""What `review` prints."""

from itertools import zip_longest
from pathlib import Path

from rich.table import Table
from rich.text import Text

from tourney.text import command, counted
from tourney.ui.terminal.console import Column, abridged, console, print_result, styled, table_of
from tourney.workflows.author.review.report import Habit, Mistake, Review

_HABITS, _MISTAKES = 5, 5


def show_review(review: Review, log: Path) -> None:
    print_result(review.headline, "bold")
    if review.forfeits:
        finder = command("games", log, "--bot", review.bot, "--fault", "any")
        print_result(f"It forfeited {review.forfeits:,} of them. To see why: {finder}", "red")
    print_result()
    _show_habits(review)
    print_result()
    print_result(review.summary, "bold")
    if review.mistakes:
        _show_mistakes(review.mistakes[:_MISTAKES], "bold")
        more = len(review.mistakes[_MISTAKES:])
        print_result(
            "On the left: its cost in an average game, and a 95% interval."
            + (f" --json has {more} more." if more else ""),
            "dim",
        )
    if review.doubts:
        print_result("Still in doubt, as these costs could be luck:", "bold")
        _show_mistakes(review.doubts, "yellow")
    if review.advice:
        print_result(review.advice)
    for first in (review.mistakes or review.doubts)[:1]:
        example = first.example
        where = ("--seat", example.seat, "--step", example.before, "--better", example.better)
        print_result("To watch the first example:")
        print_result(f"  {command('replay', log, example.id, *where)}")


def _show_habits(review: Review) -> None:
    """Events and points side by side, each with its largest gaps first."""
    name = abridged(review.bot, 7)
    halves = [
        (
            [Column(title), Column(name, "right"), Column("others", "right")],
            [_habit(habit) for habit in review.habits if habit.kind == kind][:_HABITS],
        )
        for kind, title in (("event", "times a game that it"), ("points", "  points from"))
    ]
    (left, events), (right, points) = halves
    points = [[Text.assemble("  ", first), *rest] for first, *rest in points]
    blank = [Text()] * 3
    rows = ([*one, *other] for one, other in zip_longest(events, points, fillvalue=blank))
    console().print(table_of(left + right, rows))


def _habit(habit: Habit) -> list[Text]:
    return [
        styled(habit.name),
        styled(f"{habit.bot:.2f}", "bold"),
        styled(f"{habit.opponents:.2f}"),
    ]


def _show_mistakes(mistakes: tuple[Mistake, ...], style: str) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for mistake in mistakes:
        example = mistake.example
        table.add_row(
            styled(mistake.in_units(mistake.cost), style),
            styled(f'In "{mistake.phase}" it {mistake.choice}, {counted(mistake.count, "time")}.'),
        )
        table.add_row(
            styled("-".join(map(mistake.in_units, mistake.interval)).replace("%-", "-"), "dim"),
            Text.assemble(
                styled(mistake.condition, "cyan"),
                styled(f" Example: game {example.id}, step {example.before}.", "dim"),
            ),
        )
    console().print(table)
