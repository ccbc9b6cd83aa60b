"""The leaderboard, which is drawn once, however many look at it."""

import zipfile
from typing import NamedTuple

import msgspec
from markupsafe import Markup

from tourney.contest.aliases import Aliases
from tourney.display.pages import render
from tourney.log.manifest import STANDINGS_FILE
from tourney.ratings.page import build_leaderboard
from tourney.ratings.standings import Line, Standings
from tourney.ratings.tally import Tally
from tourney.server.final import Final


class Board(NamedTuple):
    """The table at one moment. `table` and `lines` have the bots' own names, and are not shown."""

    order: str
    html: Markup
    json: bytes
    table: Standings
    lines: dict[str, Line]


def draw_board(table: Standings, tally: Tally, aliases: Aliases) -> Board:
    """Return the board of a table, under those names."""
    shown = aliases.table(table)
    drawn = build_leaderboard(shown, aliases.tally(tally))
    html = Markup(render("server/templates/board.html", board=drawn))
    lines = {line.row.bot: line for section in table.sections() for line in section.lines}
    return Board(drawn.order, html, msgspec.json.encode(shown), table, lines)


def read_final_table(final: Final) -> Standings:
    """Return the table of the public copy, which has nothing private."""
    with zipfile.ZipFile(final.public_copy) as archive:
        return msgspec.json.decode(archive.read(STANDINGS_FILE), type=Standings)
