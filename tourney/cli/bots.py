"""`tourney bots`."""

from tourney.author.listing import list_bots, show_bots
from tourney.cli import options as o
from tourney.display.console import print_json
from tourney.settings import configure


@o.with_settings(
    "startup_time", "memory", "isolation", game="Leave out the bots that do not play it."
)
def bots(flags: o.Flags, as_json: bool = o.JSON) -> None:
    """List the bots that can be found, and check that this machine can run them.

    It says what each bot plays, or why it does not load.

    \b
    Example:
      tourney bots --game trashed
    """
    listing = list_bots(configure(flags), only_this_game="game" in flags)
    (print_json if as_json else show_bots)(listing)
