"""`tourney standings`."""

from pathlib import Path

from tourney.cli import options as o
from tourney.cli import publishing
from tourney.cli.logs import read_log
from tourney.contest.aliases import both_names
from tourney.contest.grading.results import find_contest
from tourney.contest.roster import read_roster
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
    aliases: Path | None = publishing.ALIASES,
    title: str | None = publishing.TITLE,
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
    course, log = read_roster(roster), read_log(run)
    tally = tally_log(log, without or ())
    table = compute_standings(log, tally, without or ())
    if log.cut and not log.unfinished:
        warn(log.cut)
    elif log.manifest and log.manifest.digest not in (None, log.digest):
        warn("These games are not the ones that the run wrote. Try `tourney verify`.")
    bots = [*tally.games, *table.without]
    names = publishing.choose_aliases(aliases, log, bots, is_public=False)
    if html:
        public = names or publishing.choose_aliases(None, log, bots, is_public=True)
        manifest = log.manifest and public.manifest(log.manifest)
        page = as_html(public.table(table), public.tally(tally), manifest, title)
        write_page(html, page, public=True)
        print_status(f"Wrote {html}.")
    if not (names or as_json):
        contest = find_contest(log)
        if course or contest.participants():
            keep_output_private()
        if not as_csv:
            names = both_names(contest)
    if as_json:
        print_json(names.table(table))
    elif as_csv:
        from tourney.contest.grading import spreadsheet  # a fifth of a small table's time

        if course:
            print_bytes(spreadsheet.roster_csv(log, table, course, is_named=run is not None))
        else:
            print_bytes(spreadsheet.standings_csv(log, table, tally, names))
    else:
        show_standings(names.table(table), names.tally(tally))
