"""The standings as a page to publish."""

from collections.abc import Iterable, Iterator
from math import ceil, floor, log10
from typing import NamedTuple

import msgspec
from rich.cells import cell_len

from tourney.display.numbers import Measure
from tourney.display.pages import render
from tourney.games import game_named
from tourney.log.lineage import describe_changes, fairness_warnings
from tourney.log.manifest import Manifest
from tourney.ratings.render import describe_order, headline, seat_or_side, seat_shares
from tourney.ratings.standings import Line, Standings
from tourney.ratings.tally import Series, Tally

_BLOCK = 15  # lines, of which a wide screen shows two blocks side by side
_MOST_MEDALS = 6  # if more share the first three places, none of them stands out
_LONG_NAME = 16


class Scale(NamedTuple):
    """How scores are drawn as bars."""

    measure: Measure
    axis: "Axis"

    def bar(self, *values: float) -> tuple[float, ...]:
        """Return where a bar starts and where each value lies, in per cent of the full width."""
        return tuple(map(self.axis.at, (0, *values)))


class LeaderboardLine(NamedTuple):
    """One bot's line, with all that the page draws for it."""

    line: Line
    bar: tuple[float, ...]
    """In per cent: where the bar starts and ends, and then its interval."""
    has_medal: bool
    tied: list[str]
    """The bots that the games cannot tell from this one, the nearest first."""
    tied_flags: str
    """The same for the script: a 1 or a 0 for each line of the table."""
    is_tied_above: bool
    seconds: float | None


class Leaderboard(NamedTuple):
    """A table, laid out for the page."""

    measure: Measure
    order: str
    sections: list[tuple[str, list[list[LeaderboardLine]]]]
    remarks: list[str]
    has_long_names: bool
    seat_or_side: str


def build_leaderboard(table: Standings, tally: Tally) -> Leaderboard:
    """Lay out a table for the page. The times of moves come from `tally`."""
    measure = table.measure
    ends = (measure.value(end) for row in table.standings for end in row.interval)
    scale, placed = bar_scale(table, ends), table.placed
    numbers = {line.row.bot: number for number, line in enumerate(placed)}
    ahead_of = {line.row.bot: set(line.row.ahead_of) for line in placed}
    leaders = {line.row.bot for line in placed if line.place in (1, 2, 3)}

    def entry(line: Line) -> LeaderboardLine:
        """Lay out one line, with the bots that it is tied with."""
        bot = line.row.bot
        others = numbers.keys() - {bot} - ahead_of[bot] if line.place else set()
        tied = {other for other in others if bot not in ahead_of[other]}
        return LeaderboardLine(
            line,
            scale.bar(*map(measure.value, (line.row.score, *line.row.interval))),
            has_medal=bot in leaders and len(leaders) <= _MOST_MEDALS,
            tied=sorted(tied, key=lambda one: (abs(numbers[one] - numbers[bot]), numbers[one])),
            tied_flags="".join(str(int(other in tied)) for other in numbers),
            is_tied_above=any(numbers[other] + 1 == numbers[bot] for other in tied),
            seconds=tally.seconds_a_move(bot),
        )

    return Leaderboard(
        measure,
        describe_order(table),
        [(title, _blocks(list(map(entry, lines)))) for title, lines in table.sections() if lines],
        table.warnings(public=True),
        any(cell_len(row.bot) > _LONG_NAME for row in table.standings),
        seat_or_side(table),
    )


def bar_scale(table: Standings, values: Iterable[float]) -> Scale:
    """Return the scale for bars. Payoffs fill little of their bounds, so theirs fits `values`."""
    measure = table.measure
    ends = [0, *values] if measure.bounds else [0, 100]
    return Scale(measure, Axis(min(ends), max(ends) if any(ends) else 1, 0, 100))


def _blocks(entries: list[LeaderboardLine]) -> list[list[LeaderboardLine]]:
    """Split the lines into blocks, which a wide screen shows side by side."""
    size = _BLOCK if len(entries) <= 10 else min(_BLOCK, ceil(len(entries) / 2))
    return [entries[first : first + size] for first in range(0, len(entries), size)]


_COLOURS = ("#2166ac", "#d6604d", "#1b9e77", "#e6ab02", "#7570b3", "#e7298a", "#66a61e", "#a6761d")
_POINTS = 200  # on one line, however many rounds there were


class Axis(NamedTuple):
    """A scale that draws the values `low` to `high` at the positions `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def at(self, value: float) -> float:
        """Return the position of `value`."""
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[float]:
        """Return up to eight round values to label."""
        rough = (self.high - self.low) / 7
        unit = 10.0 ** floor(log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        return [step * n for n in range(ceil(self.low / step), floor(self.high / step + 1e-9) + 1)]


class Curve(NamedTuple):
    """One bot's line, with its points as SVG takes them."""

    bot: str
    points: str
    colour: str = "#9994"
    label_y: float = 0  # only the leaders have a label


def _running_score(series: Series, rows: list[int]) -> Iterator[tuple[int, float]]:
    """Yield evenly spaced rounds, each with the score up to it."""
    points = opponents = 0.0
    every = ceil(len(rows) / _POINTS)
    for number, row in enumerate(rows, 1):
        if row < len(series.points):
            points, opponents = points + series.points[row], opponents + series.opponents[row]
        if opponents and (number % every == 0 or number == len(rows)):
            yield number, points / opponents


def score_chart(table: Standings, tally: Tally) -> tuple[Axis, Axis, list[Curve], float]:
    """Return the axes, lines and height of the chart of each bot's score after each round."""
    rows, measure = [tally.rounds[key] for key in sorted(tally.rounds)], table.measure
    scores = {
        bot: [(x, measure.value(y)) for x, y in _running_score(tally.series[bot], rows)]
        for bot in (row.bot for row in table.standings)
    }
    values = [score for line in scores.values() for _, score in line]
    margin = 0.04 * (max(values) - min(values)) or 1
    across = Axis(0, len(rows), 50, 770)
    up = Axis(min(values) - margin, max(values) + margin, 340, 10)
    lines, label_y = [], 0.0
    for index, (bot, line) in enumerate(scores.items()):
        # The last point is doubled, so that a line of one point shows as a dot.
        points = " ".join(f"{across.at(x)},{up.at(y)}" for x, y in [*line, line[-1]])
        if index < len(_COLOURS):
            label_y = max(up.at(line[-1][1]) + 4, label_y + 15)
            lines.append(Curve(bot, points, _COLOURS[index], label_y))
        else:
            lines.append(Curve(bot, points))
    return across, up, lines, max(370, label_y + 10)


def as_html(
    table: Standings, tally: Tally, manifest: Manifest | None, title: str | None = None
) -> str:
    """Return the page of a table. `manifest` adds the settings and hashes of its run."""
    parent = manifest and manifest.parent
    return render(
        "ratings/templates/standings.html",
        title=title or f"{game_named(table.game).title} tournament",
        table=table,
        tally=tally,
        manifest=manifest,
        settings=msgspec.to_builtins(manifest.settings) if manifest else {},
        board=build_leaderboard(table, tally),
        score_chart=score_chart,
        shades=_shades(table),
        headline=headline(table),
        history=describe_changes(parent) if parent else [],
        warnings=fairness_warnings(parent) if parent else [],
        seat_shares=seat_shares,
    )


def _shades(table: Standings) -> tuple[float, float]:
    """Return the values that get the deepest red and the deepest blue, head to head."""
    meetings = (met for row in table.standings for met in row.head_to_head.values())
    payoffs = [met.payoff for met in meetings if met.payoff is not None] or [0, 100]
    return min(payoffs), max(payoffs)
