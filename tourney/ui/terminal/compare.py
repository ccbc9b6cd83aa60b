"""What `compare` prints."""

from tourney.text import counted
from tourney.ui.numbers import percent, span
from tourney.ui.terminal.console import glyph, print_result, print_status
from tourney.workflows.tournament.compare import Comparison

_SCALE = 31  # columns, for scores from 25% to 75%


class Narrowing:
    """Shows the interval each time that the rounds have grown by a quarter."""

    def __init__(self) -> None:
        self.rounds = 0

    def __call__(self, so_far: Comparison) -> None:
        if not self.rounds:
            print_status(
                f"{so_far.bots[0]}'s score against {so_far.bots[1]}, on the seed {so_far.seed}"
            )
        if so_far.rounds >= 1.25 * self.rounds or so_far.verdict != "undecided":
            self.rounds = so_far.rounds
            low, high = (
                max(0, min(_SCALE - 1, round((bound - 0.25) * 2 * (_SCALE - 1))))
                for bound in so_far.interval
            )
            bar = [glyph("━", "=") if low <= place <= high else " " for place in range(_SCALE)]
            bar[_SCALE // 2] = glyph("┿", "+") if low <= _SCALE // 2 <= high else glyph("│", "|")
            print_status(
                f"{so_far.rounds:6,} rounds {percent(so_far.score):>6}"
                f" {span(so_far.interval):>12}  {''.join(bar).rstrip()}"
            )


def show_comparison(result: Comparison) -> None:
    first, second = result.bots
    verdicts = {
        "better": f"{first} is better than {second}",
        "worse": f"{first} is worse than {second}",
        "equal": f"{first} and {second} are equal within {100 * result.margin:g} points",
        "undecided": f"Undecided between {first} and {second}",
    }
    print_result(f"{verdicts[result.verdict]}.", "bold")
    print_result(
        f"{first} scored {percent(result.score)} (95%: {span(result.interval)}) in"
        f" {counted(result.rounds, 'round')}, {counted(result.games, 'game')}."
    )
    if result.verdict == "undecided":
        print_result("To get an answer, raise --max-rounds or give a wider --margin.", "dim")
    for bot, reason in result.first_faults.items():
        print_result(
            f"{bot} forfeited {counted(result.faults[bot], 'game')}. The first time: {reason}",
            "red",
        )
    if result.log:
        print_result(f"Log: {result.log}")
