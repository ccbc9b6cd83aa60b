"""`tourney feedback`."""

from pathlib import Path

from tourney.cli import options as o
from tourney.cli.logs import read_log
from tourney.contest.feedback_page import write_feedback
from tourney.contest.opening import find_contest
from tourney.display.console import print_result
from tourney.errors import TourneyError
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
    paths = write_feedback(log, out, aliases, title)
    print_result(f"Wrote {pluralize(len(paths), 'page')} to {out}. Send each only to its author.")
    for sender in find_contest(log).participants("public_name = bot"):
        if sender.bot in paths:
            print_result(f"  {paths[sender.bot]} is for {sender.name}.")
