"""The page's charts, as inline SVG."""

from collections.abc import Iterator
from math import ceil, floor, log10
from typing import NamedTuple

from tourney.ratings.table import Standings
from tourney.ratings.tally import Tally
from tourney.text import shortened
from tourney.ui.html.markup import Html, tag
from tourney.ui.terminal.console import safe

_WIDTH = 960
_ROW = 24
_COLOURS = ("#2166ac", "#d6604d", "#1b9e77", "#e6ab02", "#7570b3", "#e7298a", "#66a61e", "#a6761d")
_POINTS = 200  # on one line, however many rounds there were


class _Axis(NamedTuple):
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


def _axis(values: list[float], start: float, end: float) -> _Axis:
    margin = 0.04 * (max(values) - min(values)) or 1
    return _Axis(min(values) - margin, max(values) + margin, start, end)


def _svg(height: float, label: str, parts: list[Html]) -> Html:
    return tag("svg", *parts, viewBox=f"0 0 {_WIDTH} {height}", role="img", aria_label=label)


def _name(bot: str) -> str:
    return shortened(safe(bot), 22)


def ratings(table: Standings) -> Html:
    rows = table.standings
    bottom = 30 + _ROW * len(rows)
    skills = [(row.mu - 2 * row.sigma, row.mu, row.mu + 2 * row.sigma) for row in rows]
    scores = [(100 * row.interval[0], 100 * row.score, 100 * row.interval[1]) for row in rows]
    parts = []
    for index, row in enumerate(rows):
        y = 42 + _ROW * index
        if index % 2 == 0:
            parts.append(tag("rect", x=0, y=y - 12, width=_WIDTH, height=_ROW, class_="band"))
        parts.append(tag("text", _name(row.bot), x=170, y=y + 4, text_anchor="end"))
    for title, bars, left, unit in (("TrueSkill", skills, 190, ""), ("Score", scores, 590, "%")):
        axis = _axis([value for bar in bars for value in bar], left, left + 350)
        parts.append(tag("text", title, x=left + 175, y=16, text_anchor="middle", class_="title"))
        for tick in axis.ticks():
            parts.append(
                tag("line", x1=axis.at(tick), x2=axis.at(tick), y1=30, y2=bottom, class_="grid")
            )
            parts.append(
                tag(
                    "text",
                    f"{tick:g}{unit}",
                    x=axis.at(tick),
                    y=bottom + 16,
                    text_anchor="middle",
                    class_="tick",
                )
            )
        for index, (low, middle, high) in enumerate(bars):
            y = 42 + _ROW * index
            line = tag("line", x1=axis.at(low), x2=axis.at(high), y1=y, y2=y, class_="bar")
            parts.append(
                tag("g", line, tag("circle", cx=axis.at(middle), cy=y, r=3.5, class_="dot"))
            )
    return _svg(bottom + 26, "Each bot's rating and score, with their intervals", parts)


def _running_score(tally: Tally, bot: str) -> Iterator[tuple[int, float]]:
    series, halves, opponents = tally.series[bot], 0, 0
    every = ceil(len(tally.rows) / _POINTS)
    for count, (number, row) in enumerate(sorted(tally.rows.items()), 1):
        if row < len(series.halves):
            halves, opponents = halves + series.halves[row], opponents + series.opponents[row]
        if opponents and (count % every == 0 or count == len(tally.rows)):
            yield number, 50 * halves / opponents


def progress(table: Standings, tally: Tally) -> Html:
    lines = {row.bot: list(_running_score(tally, row.bot)) for row in table.standings}
    across = _Axis(0, max(tally.rows), 50, 770)
    up = _axis([score for line in lines.values() for _, score in line], 340, 10)
    parts = []
    for tick in up.ticks():
        parts.append(tag("line", x1=50, x2=770, y1=up.at(tick), y2=up.at(tick), class_="grid"))
        parts.append(
            tag("text", f"{tick:g}%", x=42, y=up.at(tick) + 4, text_anchor="end", class_="tick")
        )
    for tick in filter(float.is_integer, across.ticks()):
        parts.append(
            tag(
                "text",
                f"{tick:,.0f}",
                x=across.at(tick),
                y=360,
                text_anchor="middle",
                class_="tick",
            )
        )
    drawn, label_y = [], 0.0
    for index, (bot, line) in enumerate(lines.items()):
        colour = _COLOURS[index] if index < len(_COLOURS) else "#9994"
        points = " ".join(
            f"{across.at(number)},{up.at(score)}" for number, score in [*line, line[-1]]
        )
        drawn.append(tag("polyline", tag("title", bot), points=points, stroke=colour))
        if index < len(_COLOURS):
            label_y = max(up.at(line[-1][1]) + 4, label_y + 15)
            parts.append(tag("text", _name(bot), x=778, y=label_y, style=f"fill:{colour}"))
    return _svg(
        max(370, label_y + 10), "Each bot's score over the rounds", [*reversed(drawn), *parts]
    )
