"""`tourney feedback`."""

from pathlib import Path

from tourney.bots.entrant import check_name
from tourney.cli import options as o
from tourney.cli.logs import read_log
from tourney.contest.aliases import choose_aliases
from tourney.contest.feedback import feedback_on, with_reviews
from tourney.contest.feedback_page import feedback_page
from tourney.contest.opening import find_contest
from tourney.display.console import print_result
from tourney.display.pages import check_writable, write_page
from tourney.errors import TourneyError
from tourney.progress import progress
from tourney.text import pluralize


def feedback(
    run: str | None = o.RUN,
    out: Path = o.flag("--out DIR", "The folder for the pages.", default=Path("feedback")),
    aliases: Path | None = o.ALIASES,
    title: str | None = o.flag("--title TEXT", "A title for the pages."),
) -> None:
    """Write a web page for each entrant, to send to its author.

    A page has the bot's results, faults, times and mistakes, and a few of its games to watch.
    It holds nothing private of any other bot. Someone whose entry did not play is told why.

    \b
    Examples:
      tourney feedback logs/week1 --out feedback
      tourney feedback --aliases aliases.csv --title "Week 1"
    """
    if out.exists() and not out.is_dir():
        raise TourneyError(f"--out names a folder for the pages, but {out} is a file.")
    log = read_log(run)
    table, everyone = feedback_on(log)
    paths = {name: out / f"{check_name(name)}.html" for name in everyone}
    for path in paths.values():
        check_writable(path)
    names = choose_aliases(aliases, log, everyone)
    with progress("Reviewing", len(paths), "bots") as advance:
        for one in with_reviews(log, everyone.values()):
            write_page(paths[one.bot], feedback_page(one, table, log.limits, names, title))
            advance(1)
    print_result(f"Wrote {pluralize(len(paths), 'page')} to {out}. Send each only to its author.")
    for sender in find_contest(log).participants("public_name = bot"):
        if sender.bot in paths:
            print_result(f"  {paths[sender.bot]} is for {sender.name}.")
