"""`tourney check`."""

import typer

from tourney.author import check as checking
from tourney.cli import options as o
from tourney.display.console import print_json
from tourney.settings import configure


@o.with_settings(
    "rule",
    "param",
    "isolation",
    *o.LIMITS,
    game="Try only this game. Default: every game that the bot plays.",
    players="Try only this table size. Default: every size that the bot plays.",
    rounds="Trial games at each table. Default: 24, or fewer for a slow bot.",
    seed="Any text; it decides the trial deals. Default: trial.",
)
def check(flags: o.Flags, bot: str = o.BOT, as_json: bool = o.JSON) -> None:
    """Try a bot out, and say what is wrong with it and how to fix that.

    It plays trial games against random players, under the limits of a tournament. The exit status
    is 1 if the bot fails.

    \b
    Examples:
      tourney check ada
      tourney check drafts/ada.py --game trashed --move-time 0.1
    """
    checkup = checking.check(configure(flags), bot)
    (print_json if as_json else checking.show_checkup)(checkup)
    raise typer.Exit(not checkup.ok)
