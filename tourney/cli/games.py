"""`tourney games`."""

import sys
from itertools import chain, islice

from tourney.cli import options as o
from tourney.cli.logs import read_log
from tourney.display.console import print_json, print_status
from tourney.log.listing import game_document, search_games, show_games
from tourney.progress import warn

_SCREENFUL = 40
_FAULT = (
    "Only games with this fault: any, crash, illegal, timeout, memory or benched."
    " With --bot, only that bot's faults count."
)
_LIMIT = f"List at most N games, or all for 0. Default: {_SCREENFUL} in a terminal, and else all."
_WITH = "Only games with this bot. You can repeat it."


def games(
    run: str | None = o.RUN,
    bot: list[str] | None = o.flag("--bot BOT", _WITH),
    opponent: list[str] | None = o.flag("--opponent BOT", _WITH),
    winner: str | None = o.flag("--winner BOT", "Only games that BOT won."),
    fault: str | None = o.flag("--fault KIND", _FAULT),
    round: int | None = o.flag("--round N", "Only the games of this round."),
    limit: int | None = o.flag("--limit N", _LIMIT, min=0),
    as_json: bool = o.JSON,
) -> None:
    """List a run's games, by bot, opponent, winner or fault.

    \b
    Examples:
      tourney games --bot ada --opponent greedy --winner greedy
      tourney games logs/final --fault timeout
    """
    log = read_log(run)
    if limit is None and sys.stdout.isatty() and not as_json:
        limit = _SCREENFUL
    with log.progress("Searching") as advance:
        found = search_games(log, bot or [], opponent or [], winner, fault, round, advance)
        shown = islice(found, min(limit or sys.maxsize, sys.maxsize))
        first = list(islice(shown, None if as_json else _SCREENFUL))  # then lines show the progress
    if as_json:
        print_json({"games": list(map(game_document, first))})
    elif not show_games(chain(first, shown), max(map(len, log.names or ["a longish name"]))):
        print_status("No game matches.")
    elif next(found, None):
        print_status(f"These are the first {limit} games. Add --limit 0 to list them all.", "dim")
        return
    if not log.unfinished and not next(found, None) and log.cut:
        warn(log.cut)
