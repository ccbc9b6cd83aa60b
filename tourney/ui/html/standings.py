"""The standings as a page with no script."""

import msgspec

from tourney.games import game_named
from tourney.ratings.table import Standings
from tourney.ratings.tally import Tally
from tourney.runs.manifest import Manifest
from tourney.ui.html import charts
from tourney.ui.html.pages import render
from tourney.ui.terminal.standings import headline, more_rounds_of, seat_shares, too_close


def as_html(
    table: Standings, tally: Tally, manifest: Manifest | None, title: str | None = None
) -> str:
    return render(
        "standings.html",
        title=title or f"{game_named(table.game).title} tournament",
        table=table,
        tally=tally,
        manifest=manifest,
        settings=msgspec.to_builtins(manifest.settings) if manifest else {},
        charts=charts,
        headline=headline(table),
        close=too_close(table),
        more_rounds_of=more_rounds_of,
        seat_shares=seat_shares,
    )
