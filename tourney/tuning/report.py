"""The result of `tune`, and how it is printed."""

from typing import Any

import msgspec

from tourney.author.compare import (
    VERDICTS,
    Interval,
    describe_forfeits,
    format_gain,
    show_difference,
)
from tourney.display.console import print_result
from tourney.display.notebook import NotebookDisplay
from tourney.display.numbers import Measure
from tourney.ratings.sequential import Verdict
from tourney.settings.workspace import SETTINGS
from tourney.text import join_words, pluralize


class Tuning(NotebookDisplay, msgspec.Struct):
    """The chosen params, and how they did beside the defaults on deals that the search never saw.

    If it was `interrupted` before that check, the scores and intervals are None.
    """

    bot: str
    game: str
    players: int
    seed: str
    against: tuple[str, ...]
    params: dict[str, Any] = {}
    verdict: Verdict = "undecided"
    score: float | None = None
    interval: Interval | None = None
    default_score: float | None = None
    difference: float | None = None
    """`score` less `default_score`. The verdict is about this."""
    difference_interval: Interval | None = None
    payoff_bounds: Interval | None = None
    """In a game of payoffs, the two payoffs that the scores 0 and 1 stand for."""
    search_games: int = 0
    check_games: int = 0
    search_faults: int = 0
    first_search_fault: str = ""
    faults: dict[str, int] = {}
    """The games of the check that were forfeited, by `tuned`, `defaults` or an opponent."""
    first_faults: dict[str, str] = {}
    repeats: bool = False
    interrupted: bool = False

    @property
    def toml(self) -> str:
        """Return the lines that give the bot these params in `tourney.toml`."""
        import tomlkit

        return tomlkit.dumps({"param": {self.bot: self.params}}).strip()

    def _print(self) -> None:
        show_tuning(self)


def list_forfeits(result: Tuning) -> list[str]:
    """Return a line for the forfeits in the search, and one for each bot's in the check."""
    lost = f"In the search, {result.bot} forfeited {pluralize(result.search_faults, 'game')}."
    in_search = [f"{lost} {result.first_search_fault}"] if result.search_faults else []
    return in_search + describe_forfeits(result.faults, result.first_faults)


def show_tuning(result: Tuning) -> None:
    """Print how the chosen params did in the check, and the lines that set them."""
    score, default, interval = result.score, result.default_score, result.difference_interval
    advice = f"To use these params, put them at the end of {SETTINGS}, in place of any older ones:"
    if score is None or default is None or not (interval and result.interval):
        games = pluralize(result.search_games, "game")
        print_result(f"Stopped after {games}. The best params so far are not checked.", "bold")
    else:
        defaults = f"its defaults against {join_words(result.against)}"
        print_result(f"The tuned {result.bot} {VERDICTS[result.verdict]} {defaults}.", "bold")
        measure = Measure(result.payoff_bounds)
        print_result(
            f"In {pluralize(result.check_games, 'game')} that the search never saw, it scored"
            f" {measure.text(score)} (95%: {measure.span(result.interval)})"
            f" and the defaults {measure.text(default)}."
        )
        lead = format_gain(score - default, interval, result.payoff_bounds)
        show_difference(lead, result.repeats)
        if result.verdict == "undecided" and not result.repeats:
            print_result("To find a smaller gain, give more --games.", "dim")
        if score < default:
            advice = "Keep the defaults, or search nearer to them. These were the params:"
    for line in list_forfeits(result):
        print_result(line, "red")
    for line in ("", advice, "", *result.toml.split("\n")):
        print_result(line)
