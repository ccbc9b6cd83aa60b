"""`tourney serve`."""

from datetime import date
from importlib.util import find_spec
from pathlib import Path

from tourney.arena.loading import open_host
from tourney.bots.strangers import has_contest
from tourney.cli import options as o
from tourney.contest.deadlines import parse_time, read_deadlines
from tourney.contest.links import replace_link
from tourney.contest.opening import open_store
from tourney.contest.roster import read_roster
from tourney.contest.settings_file import save_settings
from tourney.display.console import print_result
from tourney.errors import TourneyError, missing_extra
from tourney.server.contest import LiveContest
from tourney.settings import TRIAL_KEYS, check_range, configure
from tourney.settings.workspace import SETTINGS
from tourney.text import join_words

_FROM_FILE = ("rounds", "against", "house", "cluster")  # beside what any trial takes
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

    Uploads are checked and filed in bots/, as by `tourney submit`. The leaderboard is provisional.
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
    from tourney.server import pages, serving  # which need that extra

    check_range("--port", port, 0, 65_535)
    teams = flags.pop("teams", None)
    for name in flags.keys() & {"deadline", "late_until"}:  # so that `9:00` is saved with its day
        flags[name] = parse_time(flags[name], f"--{name.replace('_', '-')}", date.today())
    config = configure(flags, from_file=(*TRIAL_KEYS, *_FROM_FILE))
    # Whatever is wrong in these is refused before anything is written.
    course = read_roster(config.terms.roster)
    read_deadlines(config.terms)
    pages.read_instructions(config.terms.instructions)
    with open_host(config) as bots_host:
        bots_host.check_runs_strangers("Whoever has a link can send code to this machine")
        with serving.listen(host, port) as listening:
            address = serving.address_of(listening, url)
            with serving.alone():
                contest = LiveContest(bots_host, config, address, aliases)
                contest.invite(course, teams)
                if saved := join_words(save_settings(flags)):
                    print_result(f"Saved {saved} in {SETTINGS}, for this and every other command.")
                serving.serve(contest, listening)
