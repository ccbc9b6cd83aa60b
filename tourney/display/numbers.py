"""Numbers as people read them."""

from math import floor, log10
from typing import NamedTuple


def percent(share: float) -> str:
    """Format a share from 0 to 1, as in "52.5%"."""
    return f"{100 * share:.1f}%"


class Measure(NamedTuple):
    """How a score from 0 to 1 is shown: in per cent, or as a payoff between these bounds."""

    bounds: tuple[float, float] | None = None

    @property
    def title(self) -> str:
        return "Mean payoff" if self.bounds else "Score"

    @property
    def meaning(self) -> str:
        """A sentence that explains the measure."""
        if self.bounds:
            least, most = self.bounds
            return f"A payoff is what a bot gets from one game, from {least:g} to {most:g}."
        return "A score is the share of opponents that a bot finished ahead of. A tie counts half."

    @property
    def unit(self) -> str:
        return "" if self.bounds else "%"

    def value(self, score: float) -> float:
        """Convert a score to the units in which it is shown."""
        least, most = self.bounds or (0, 100)
        return least + score * (most - least)

    def text(self, score: float) -> str:
        """Format a score."""
        return self.format_value(self.value(score))

    def format_value(self, value: float) -> str:
        """Format a value that is already in those units."""
        least, most = self.bounds or (0, 100)
        decimals = max(0, 3 - floor(log10(most - least)))
        return f"{value:z,.{decimals}f}{self.unit}"

    def cell(self, value: float) -> str:
        """Format such a value for a grid, where a percentage is whole and has no sign."""
        return self.format_value(value) if self.bounds else f"{value:.0f}"

    def span(self, interval: tuple[float, float]) -> str:
        """Format a range of scores."""
        low, high = map(self.text, interval)
        return f"{low} to {high}" if self.bounds else f"{low.removesuffix('%')}-{high}"
