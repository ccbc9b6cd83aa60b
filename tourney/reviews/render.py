"""What `review` prints."""

from itertools import zip_longest

from rich.table import Table

from tourney.display.console import Column, console, make_table, print_result, styled
from tourney.log.reader import Log
from tourney.replay.board import draw_view
from tourney.reviews.examples import find_example, needs_position
from tourney.reviews.report import Example, Mistake, Review
from tourney.text import command

_HABITS, _MISTAKES = 5, 5
_BOARD_SIZE = 60, 40  # columns and lines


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
    if log and (found := find_example(log, review.bot, example)):
        record, view = found
        if needs_position(review, view, len(record.seats)):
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
