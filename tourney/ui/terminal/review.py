"""A review on one screen."""

from itertools import zip_longest
from pathlib import Path

from rich.text import Text

from tourney.games import game_named
from tourney.text import command, counted
from tourney.ui.numbers import percent, span
from tourney.ui.terminal.console import Column, abridged, console, print_result, styled, table_of
from tourney.workflows.author.review.report import Habit, Mistake, Review

_HABITS, _MISTAKES = 6, 5  # as many as fit on 24 lines
_MISTAKE_COLUMNS = (
    Column("phase"),
    Column("chose"),
    Column("better"),
    Column("times", "right", spare=1),
    Column("cost", "right"),
    Column("95% interval", "right", spare=2),
    Column("game", "right"),
    Column("step", "right"),
)


def show_review(review: Review, log: Path) -> None:
    print_result(
        f"{review.bot} at {game_named(review.game).title}:"
        f" a score of {percent(review.score)} in the {counted(review.games, 'game')} reviewed",
        "bold",
    )
    if review.forfeits:
        finder = command("games", log, "--bot", review.bot, "--fault", "any")
        print_result(f"It forfeited {review.forfeits:,} of them. To see why: {finder}", "red")
    print_result()
    _show_habits(review)
    print_result()
    print_result(review.summary, "bold")
    if review.mistakes:
        _show_mistakes(review, log)


def _show_habits(review: Review) -> None:
    """Events and points side by side, each with its largest gaps first."""
    name = abridged(review.bot, 9)
    halves = [
        (
            [Column(title), Column(name, "right"), Column("others", "right")],
            [_habit(habit) for habit in review.habits if habit.kind == kind][:_HABITS],
        )
        for kind, title in (("event", "events a game"), ("points", "  points from"))
    ]
    (left, events), (right, points) = halves
    points = [[Text.assemble("  ", first), *rest] for first, *rest in points]
    blank = [Text()] * 3
    rows = ([*one, *other] for one, other in zip_longest(events, points, fillvalue=blank))
    console().print(table_of(left + right, rows))


def _habit(habit: Habit) -> list[Text]:
    return [
        styled(habit.what),
        styled(f"{habit.bot:.2f}", "bold"),
        styled(f"{habit.opponents:.2f}"),
    ]


def _show_mistakes(review: Review, log: Path) -> None:
    console().print(table_of(_MISTAKE_COLUMNS, map(_mistake, review.mistakes[:_MISTAKES])))
    more = len(review.mistakes[_MISTAKES:])
    print_result(
        "The cost is how much they lower its chance of winning an average game."
        + (f" --json has {more} more." if more else ""),
        "dim",
    )
    example = review.mistakes[0].example
    print_result(f'In the first example it chose "{example.chose}" over "{example.better}":')
    print_result(
        f"  {command('replay', log, example.id, '--seat', example.seat, '--step', example.step)}"
    )


def _mistake(mistake: Mistake) -> list[Text | str]:
    example = mistake.example
    return [
        mistake.phase,
        styled(example.chose + " ..." * (mistake.chose != example.chose), "red"),
        styled(example.better + " ..." * (mistake.better != example.better), "green"),
        f"{mistake.count:,}",
        styled(percent(mistake.cost), "bold"),
        span(mistake.interval),
        str(example.id),
        str(example.step),
    ]
