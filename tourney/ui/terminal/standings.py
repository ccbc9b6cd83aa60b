"""The standings on a terminal."""

from itertools import pairwise

from rich.text import Text

from tourney.games import game_named
from tourney.ratings.table import Standing, Standings
from tourney.ratings.tally import Tally
from tourney.text import counted, listed
from tourney.ui.numbers import duration, percent, span
from tourney.ui.terminal.console import (
    Column,
    abridged,
    console,
    glyph,
    print_result,
    styled,
    table_of,
)

_COLUMNS = (
    Column("#", "right"),
    Column("bot"),
    Column("mu", "right"),
    Column("sigma", "right", spare=5),
    Column("score", "right"),
    Column("95% interval", "right", spare=1),
    Column("games", "right", spare=6),
    Column("wins", "right", spare=3),
    Column("faults", "right", spare=2),
    Column("a move", "right", spare=4),
    Column("lead", "right"),
)


def headline(table: Standings) -> str:
    text = (
        f"{game_named(table.game).title}, {table.players} players:"
        f" {counted(table.rounds, 'round')},"
        f" {counted(table.games, 'game')}"
    )
    return (
        text
        + (f", without {listed(table.without)}" if table.without else "")
        + (" (partial)" if table.partial else "")
    )


def too_close(table: Standings) -> dict[str, Standing]:
    """By bot, the next one down, where the games cannot tell the two apart."""
    rows = table.standings
    return {row.bot: below for row, below in pairwise(rows) if below.bot not in row.ahead_of}


def more_rounds_of(row: Standing) -> str:
    """Nothing for a lead so small that the number would be mostly noise."""
    return f" +{row.more_rounds:,}" if row.more_rounds and row.more_rounds < 100_000 else ""


def seat_shares(table: Standings) -> str:
    shares = [
        f"seat {seat} {percent(wins / table.games)}" for seat, wins in enumerate(table.wins_by_seat)
    ]
    return (
        f"Wins by seat: {', '.join(shares)};"
        f" shared {percent(1 - sum(table.wins_by_seat) / table.games)}."
    )


def show_standings(table: Standings, tally: Tally) -> None:
    print_result(headline(table), "bold")
    if table.standings:
        print_result()
        close = too_close(table)
        rows = (_row(row, table, tally, row.bot in close) for row in table.standings)
        console().print(table_of(_COLUMNS, rows))
        print_result()
        if close:
            print_result(
                f"{glyph('≈', '~')} too close to call from the next bot; +N:"
                " about N more rounds would tell.",
                "yellow",
            )
        if tally.against:
            print_result(
                f"A gauntlet: the entries met only {listed(tally.against)}. Grade by score.", "dim"
            )
        print_result(seat_shares(table), "dim")
        _show_head_to_head(table)
    if any(row.faults for row in table.standings) or table.left_out:
        print_result()
    for row in table.standings:
        if row.faults:
            faults = ", ".join(f"{count:,} {kind}" for kind, count in row.faults_by_kind.items())
            print_result(f"Faults of {row.bot}: {faults}.", "red")
    for entry in table.left_out:
        print_result(f"Left out: {entry.bot}. {entry.reason}", "yellow")


def _row(row: Standing, table: Standings, tally: Tally, close: bool) -> list[Text | str]:
    seconds = tally.seconds_a_move(row.bot)
    lead = (
        styled(glyph("≈", "~") + more_rounds_of(row), "yellow")
        if close
        else styled("clear" * (row is not table.standings[-1]), "green")
    )
    return [
        str(row.rank),
        styled(row.bot, "bold"),
        f"{row.mu:.2f}",
        styled(f"{row.sigma:.2f}", "dim"),
        styled(percent(row.score), "bold"),
        span(row.interval),
        f"{row.games:,}",
        f"{row.wins:,}",
        styled(f"{row.faults:,}", "red" if row.faults else "dim"),
        "" if seconds is None else duration(seconds),
        lead,
    ]


def _show_head_to_head(table: Standings) -> None:
    rows, width = table.standings, console().width
    label = min(24, max(styled(row.bot).cell_len for row in rows)) + 4
    cell = next((cell for cell in (5, 4, 2) if min(label, 14) + cell * len(rows) <= width), None)
    print_result()
    if cell is None:
        print_result(
            "The head-to-head matrix is too wide for this terminal: tourney standings --html FILE",
            "dim",
        )
        return
    label = min(label, width - cell * len(rows))
    print_result(
        f"Head to head: each row's score against each column, in {'%' if cell > 2 else 'tenths'}",
        "dim",
    )
    numbers = (str(number)[1 - cell :].rjust(cell) for number in range(1, len(rows) + 1))
    print_result(" " * label + "".join(numbers), "dim")
    for number, row in enumerate(rows, 1):
        line = Text.assemble((f"{number:2} ", "dim"), styled(abridged(row.bot, label - 4)))
        line.truncate(label, overflow="crop", pad=True)
        for other in rows:
            met = row.head_to_head.get(other.bot)
            if met is None:
                line.append(glyph("·", ".").rjust(cell), "dim")
            else:
                text = round(100 * met.score) if cell > 2 else min(9, int(10 * met.score))
                line.append(
                    f"{text:{cell}}",
                    "green" if met.score > 0.55 else "red" if met.score < 0.45 else "",
                )
        console().print(line, soft_wrap=True)
