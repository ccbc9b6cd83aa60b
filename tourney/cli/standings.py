"""`tourney standings`."""

from pathlib import Path

from tourney.bots.submitted import is_in_contest
from tourney.cli import options as o
from tourney.cli.logs import read_log
from tourney.contest.aliases import Aliases, both_names, choose_aliases
from tourney.display.console import keep_output_private, print_bytes, print_json, print_status
from tourney.display.pages import check_writable, write_page
from tourney.progress import warn
from tourney.ratings.page import as_html
from tourney.ratings.render import show_standings
from tourney.ratings.table import compute_standings, tally_log


def standings(
    run: str | None = o.RUN,
    without: list[str] | None = o.flag(
        "--without BOT", "Leave out this bot's games. You can repeat this flag."
    ),
    as_json: bool = o.JSON,
    as_csv: bool = o.flag("--csv", "Print the table as CSV.", excludes="--json"),
    html: Path | None = o.flag("--html FILE", "Also write a web page to publish."),
    roster: Path | None = o.flag(
        "--roster FILE",
        "With --csv: print this CSV of your students, with each one's result added.",
        needs="--csv",
        excludes="--aliases",
    ),
    aliases: Path | None = o.ALIASES,
    title: str | None = o.TITLE,
) -> None:
    """Show a run's table again, as text, a spreadsheet or a web page.

    \b
    Examples:
      tourney standings --csv > table.csv
      tourney standings --csv --roster gradebook.csv > graded.csv
      tourney standings logs/final --without mallory --html final.html
    """
    if html:
        check_writable(html)
    log = read_log(run)
    tally = tally_log(log, without or ())
    table = compute_standings(log, tally, without or ())
    if log.cut and not log.unfinished:
        warn(log.cut)
    elif log.manifest and log.manifest.digest not in (None, log.digest):
        warn("These games are not the ones that the run wrote. Try `tourney verify`.")
    bots = [*tally.games, *table.without]
    names = choose_aliases(aliases, log, bots) if aliases else Aliases()
    if html:
        public = names or choose_aliases(None, log)
        manifest = log.manifest and public.manifest(log.manifest)
        page = as_html(public.table(table), public.tally(tally), manifest, title)
        write_page(html, page, public=True)
        print_status(f"Wrote {html}.")
    if not (names or as_json):
        if roster or is_in_contest(log.path):
            keep_output_private()
        if not as_csv:
            names = both_names(log)
    if as_json:
        print_json(names.table(table))
    elif as_csv:
        from tourney.contest.grading import spreadsheet  # a fifth of a small table's time
        from tourney.contest.roster import read_roster

        if course := read_roster(roster):
            print_bytes(spreadsheet.roster_csv(log, table, course, is_named=run is not None))
        else:
            print_bytes(spreadsheet.standings_csv(log, table, tally, names))
    else:
        show_standings(names.table(table), names.tally(tally))
