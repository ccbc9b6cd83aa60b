"""`tourney standings`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tourney.cli import options as o
from tourney.errors import TourneyError


def standings(
    run: o.Run = None,
    without: Annotated[
        list[str] | None, Option(metavar="BOT", help="Drop this bot's games. Repeatable.")
    ] = None,
    as_json: o.Json = False,
    as_csv: Annotated[bool, Option("--csv", help="Print the table as CSV.")] = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page to publish.")
    ] = None,
) -> None:
    """Show the table again, worked out from the log.

    \b
    Examples:
      tourney standings --csv > table.csv
      tourney standings logs/final --without mallory --html final.html
    """
    from tourney.ratings.table import standings_of, tally_of
    from tourney.ui import html as report
    from tourney.ui import spreadsheet
    from tourney.ui.terminal.console import print_bytes, print_json, print_status, warn
    from tourney.ui.terminal.standings import show_standings

    if as_json and as_csv:
        raise TourneyError("--json and --csv both print to standard output. Choose one.")
    if html and html.exists() and not report.is_a_report(html):
        raise TourneyError(f"{html} exists and is not one of tourney's pages. Choose another name.")
    log = o.log_at(run)
    tally = tally_of(log, without or ())
    table = standings_of(log, tally, without or ())
    if log.cut and not log.unfinished:
        warn(log.cut)
    elif log.manifest and log.manifest.digest not in (None, log.digest):
        warn(
            "These games are not the ones that the run wrote: the digest differs."
            " Try `tourney verify`."
        )
    if html:
        html.parent.mkdir(parents=True, exist_ok=True)
        html.write_text(report.as_html(table, tally, log.manifest), "utf-8")
        print_status(f"Wrote {html}.")
    if as_json:
        print_json(table)
    elif as_csv:
        print_bytes(spreadsheet.as_csv(table, tally))
    else:
        show_standings(table, tally)
