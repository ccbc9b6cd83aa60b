"""`tourney serve`."""

from importlib.util import find_spec
from pathlib import Path

from tourney.bots.submitted import has_contest
from tourney.cli import options as o
from tourney.contest.links import replace_link
from tourney.contest.opening import open_store
from tourney.display.console import print_result
from tourney.errors import TourneyError, missing_extra

_WHERE = "Where the site is"


@o.with_settings(
    "game",
    "players",
    "house",
    "against",
    "rule",
    "param",
    *o.LIMITS,
    *o.MACHINE,
    *("deadline", "late_until", "title", "instructions", "real_names", "teams"),
    roster="Your sheet of students. Each person or Group gets a link in links.csv."
    " Without it, teams join with a code.",
    rounds="The ladder rests once each two bots have met on this many deals. Default: 100.",
)
def serve(
    flags: o.Flags,
    aliases: Path | None = o.ALIASES,
    new_link: str | None = o.flag(
        "--new-link NAME",
        "Replace the link of this person or team, and exit. The server may go on running.",
        o.MORE,
    ),
    host: str = o.flag(
        "--host ADDRESS", "Give 0.0.0.0 to let others in.", _WHERE, default="127.0.0.1"
    ),
    port: int = o.flag("--port N", "The port, or 0 for any that is free.", _WHERE, default=8000),
    url: str | None = o.flag("--url URL", "The address for the links, if behind a proxy.", _WHERE),
) -> None:
    """Hold a live contest: entrants upload their own bots, and a leaderboard follows.

    Uploads are checked and saved in bots/, as by `tourney submit`. The leaderboard is provisional.
    After the deadline, `tourney run` gives the result that counts, and `tourney contest publish`
    shows it. The contest's settings are saved in tourney.toml. Ctrl-C stops the site, and `tourney
    serve` goes on with it.

    \b
    Examples:
      tourney serve --house
      tourney serve --roster class.csv --host 0.0.0.0 --deadline "2027-03-07 17:00"
      tourney serve --new-link "Team Rocket"
    """
    if new_link is not None:
        if not has_contest():
            raise TourneyError("There is no contest here. Do this in the folder where you serve.")
        name, link = replace_link(open_store(), new_link)
        print_result(f"The old link of {name} works no more. The new one is {link}")
        return
    if not all(map(find_spec, ("starlette", "uvicorn", "python_multipart"))):
        raise missing_extra("A live contest", "serve")
    from tourney.server.serving import hold_contest  # which needs that extra

    hold_contest(flags, aliases, host, port, url)
