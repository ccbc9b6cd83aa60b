"""The standings on a terminal."""

from collections.abc import Iterator
from itertools import pairwise

from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from tourney.display.console import Column, abridged, console, make_table, print_result, styled
from tourney.display.numbers import Measure, percent
from tourney.games import game_named
from tourney.ratings.standings import Line, Meetings, Standings
from tourney.ratings.tally import Tally
from tourney.text import format_duration, join_words, pluralize

_TOO_MANY_ROUNDS = 100_000  # a lead that would need these is mostly noise
# A narrow terminal drops these columns, the highest number first.
_DROP_ORDER = {
    "mu": 1,
    "95% interval": 2,
    "faults": 3,
    "wins": 4,
    "a move": 5,
    "sigma": 6,
    "games": 7,
}


def headline(table: Standings) -> str:
    """Say what was played, and how much of it."""
    size = f"{pluralize(table.rounds, 'round')}, {pluralize(table.games, 'game')}"
    without = f", without {join_words(table.without)}" if table.without else ""
    partial = " (partial)" if table.partial else ""
    return f"{game_named(table.game).title}, {table.players} players: {size}{without}{partial}"


def seat_or_side(table: Standings) -> str:
    """Return the word for a bot's position at the table, which is "side" in a game of teams."""
    return "side" if 0 < table.sides < table.players else "seat"


def seat_shares(table: Standings) -> str:
    """Say what share of the games each seat won."""
    word, wins = seat_or_side(table), table.wins_by_seat
    shares = ", ".join(f"{word} {n} {percent(won / table.games)}" for n, won in enumerate(wins))
    return f"Wins by {word}: {shares}; shared {percent(1 - sum(wins) / table.games)}."


def describe_order(table: Standings) -> str:
    """Say what the order of the table goes by."""
    by = f"The order goes by {table.measure.title.lower()}."
    if table.against:
        return f"This is a gauntlet: each entry met only {join_words(table.against)}. {by}"
    rating = "The order goes by TrueSkill, a rating that allows for whom each bot met."
    return by if table.payoff_bounds else rating


def show_standings(table: Standings, tally: Tally | None = None) -> None:
    """Print the table and all that belongs under it. The times of moves come from `tally`."""
    print_result(headline(table), "bold")
    if table.standings:
        console().print("", _make_table(table, tally), "")
        if table.against or table.payoff_bounds:
            print_result(describe_order(table), "dim")
        for note in (*_close_calls(table), *table.warnings()):
            print_result(note, "yellow")
        print_result(seat_shares(table), "dim")
        _show_head_to_head(table)
    faulty = [row for row in table.standings if row.faults]
    if faulty or table.left_out or table.disqualified:
        print_result()
    for row in faulty:
        print_result(f"Faults of {row.bot}: {row.describe_faults()}.", "red")
    for title, entries in (("Left out", table.left_out), ("Disqualified", table.disqualified)):
        for entry in entries:
            print_result(f"{title}: {entry.bot}. {entry.reason}", "yellow")


def _close_calls(table: Standings) -> Iterator[str]:
    """Say if some places are unsure, and how many more rounds might settle the highest."""
    if table.repeats or all(line.could_be == str(line.place) for line in table.placed):
        return
    yield 'Some bots are too close to call: "could be" gives the places that each may hold.'
    for row, below in pairwise(table.standings):
        both_entries = row.bot not in table.against and below.bot not in table.against
        if both_entries and row.more_rounds and row.more_rounds < _TOO_MANY_ROUNDS:
            rounds = pluralize(row.more_rounds, "more round")
            yield f"About {rounds} might tell {row.bot} from {below.bot}."
            return


def _make_table(table: Standings, tally: Tally | None) -> Table:
    titles = list(_cells(Line(table.standings[0]), table.measure, tally))
    rows: list[list[Text | str]] = []
    for title, lines in table.sections():
        if title:
            rows.append(["", styled(f"{title}:", "italic"), *[""] * (len(titles) - 2)])
        rows += (list(_cells(line, table.measure, tally).values()) for line in lines)
    columns = [Column(t, "left" if t == "bot" else "right", _DROP_ORDER.get(t, 0)) for t in titles]
    return make_table(columns, rows)


def _cells(line: Line, measure: Measure, tally: Tally | None) -> dict[str, Text | str]:
    """Return the cells of a line, by the titles of their columns."""
    row, seconds = line.row, tally.seconds_a_move(line.row.bot) if tally else None
    return {
        "#": str(line.place or ""),
        "bot": styled(row.bot, "bold"),
        "mu": f"{row.mu:.2f}",
        "sigma": styled(f"{row.sigma:.2f}", "dim"),
        "payoff" if measure.bounds else "score": styled(measure.text(row.score), "bold"),
        "95% interval": measure.span(row.interval),
        "games": f"{row.games:,}",
        "wins": f"{row.wins:,}",
        "faults": styled(f"{row.faults:,}", "red" if row.faults else "dim"),
        **({"a move": "" if seconds is None else format_duration(seconds)} if tally else {}),
        "could be": styled(line.could_be, "yellow" if "-" in line.could_be else "green"),
    }


def _show_head_to_head(table: Standings) -> None:
    """Print the grid of results, if it fits. A gauntlet's has entries against benchmarks."""
    measure, columns = table.measure, [line.row.bot for line in table.sections()[-1].lines]
    if len(columns) < (2 if table.against else 3):
        return  # it would only repeat the scores
    titles = [abridged(bot, 11) if table.against else str(n) for n, bot in enumerate(columns, 1)]
    cell = 1 + max(map(cell_len, [*titles, *map(measure.cell, measure.bounds or [100])]))
    longest = max((styled(line.row.bot).cell_len for line in table.placed), default=0)
    label = min(4 + min(24, longest), console().width - cell * len(columns))
    print_result()
    if label < 4 + min(10, longest):
        print_result("Head to head is too wide to show here: tourney standings --html FILE", "dim")
        return
    what = f"{measure.title.lower()} against each column{'' if measure.bounds else ', in %'}"
    print_result(f"Head to head: each row's {what}", "dim")
    print_result(" " * label + "".join(title.rjust(cell) for title in titles), "dim")
    for number, (row, *_) in enumerate(table.placed, 1):
        text = Text.assemble((f"{number:2} ", "dim"), styled(abridged(row.bot, label - 4)))
        text.truncate(label, overflow="crop", pad=True)
        for bot in columns:
            text.append(*_score_cell(row.head_to_head.get(bot), cell, measure))
        console().print(text, soft_wrap=True)


def _score_cell(met: Meetings | None, width: int, measure: Measure) -> tuple[str, str]:
    """Return the text and style of one cell of the grid."""
    if met is None:
        return "·".rjust(width), "dim"
    colour = "green" if met.score > 0.55 else "red" if met.score < 0.45 else ""
    return measure.cell(met.value).rjust(width), "" if measure.bounds else colour
