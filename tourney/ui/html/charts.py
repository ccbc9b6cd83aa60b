"""Where things go on the charts. `templates/charts.html` draws them."""

from collections.abc import Iterator
from math import ceil, floor, log10
from typing import NamedTuple

from tourney.ratings.standings import Standings
from tourney.ratings.tally import Series, Tally

_COLOURS = ("#2166ac", "#d6604d", "#1b9e77", "#e6ab02", "#7570b3", "#e7298a", "#66a61e", "#a6761d")
_POINTS = 200  # on one line, however many rounds there were


class Axis(NamedTuple):
    low: float
    high: float
    start: float
    end: float

    def at(self, value: float) -> float:
        return round(
            self.start + (self.end - self.start) * (value - self.low) / (self.high - self.low), 1
        )

    def ticks(self) -> list[float]:
        rough = (self.high - self.low) / 7
        unit = 10.0 ** floor(log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        return [
            step * count
            for count in range(ceil(self.low / step), floor(self.high / step + 1e-9) + 1)
        ]


def _axis(values: list[float], start: float, end: float) -> Axis:
    margin = 0.04 * (max(values) - min(values)) or 1
    return Axis(min(values) - margin, max(values) + margin, start, end)


class Bars(NamedTuple):
    title: str
    unit: str
    axis: Axis
    bars: list[tuple[float, float, float]]  # each bot's low end, estimate and high end


def ratings(table: Standings) -> list[Bars]:
    rows = table.standings
    skills = [(row.mu - 2 * row.sigma, row.mu, row.mu + 2 * row.sigma) for row in rows]
    scores = [(100 * row.interval[0], 100 * row.score, 100 * row.interval[1]) for row in rows]
    return [
        Bars(title, unit, _axis([value for bar in bars for value in bar], left, left + 350), bars)
        for title, unit, bars, left in (("TrueSkill", "", skills, 190), ("Score", "%", scores, 590))
    ]


class Line(NamedTuple):
    bot: str
    points: str
    colour: str = "#9994"
    label_y: float = 0  # only the leaders have a label


class Progress(NamedTuple):
    across: Axis
    up: Axis
    lines: list[Line]
    height: float


def _running_score(series: Series, places: list[int]) -> Iterator[tuple[int, float]]:
    points, opponents = 0.0, 0
    every = ceil(len(places) / _POINTS)
    for number, place in enumerate(places, 1):
        if place < len(series.points):
            points, opponents = points + series.points[place], opponents + series.opponents[place]
        if opponents and (number % every == 0 or number == len(places)):
            yield number, 100 * points / opponents


def progress(table: Standings, tally: Tally) -> Progress:
    places = tally.places_in_order()
    scores = {
        row.bot: list(_running_score(tally.series[row.bot], places)) for row in table.standings
    }
    across = Axis(0, len(places), 50, 770)
    up = _axis([score for line in scores.values() for _, score in line], 340, 10)
    lines, label_y = [], 0.0
    for index, (bot, line) in enumerate(scores.items()):
        # The last point is doubled, so that a line of one point shows as a dot.
        points = " ".join(f"{across.at(x)},{up.at(y)}" for x, y in [*line, line[-1]])
        if index < len(_COLOURS):
            label_y = max(up.at(line[-1][1]) + 4, label_y + 15)
            lines.append(Line(bot, points, _COLOURS[index], label_y))
        else:
            lines.append(Line(bot, points))
    return Progress(across, up, lines, max(370, label_y + 10))
