"""`tourney tune`."""

from tourney.cli import options as o
from tourney.display.console import print_json
from tourney.settings import configure
from tourney.tuning.ranges import parse_ranges
from tourney.tuning.report import show_tuning
from tourney.tuning.tune import GAMES, tune_bot


@o.with_settings(
    *o.GAME,
    *o.LIMITS,
    *o.MACHINE,
    against="The bots to beat. Default: greedy, where the game has it.",
)
def tune(
    flags: o.Flags,
    bot: str = o.BOT,
    ranges: list[str] | None = o.flag(
        "--param KEY=RANGE",
        "A param to search: tokens=2..5, nerve=0.5..2.0 or style=bold,shy. One value fixes"
        " it, and NAME.KEY=VALUE sets an opponent's. You can repeat this flag.",
    ),
    games: int = o.flag(
        "--games N", "How many games to play in all. A quarter check the result.", default=GAMES
    ),
    as_json: bool = o.JSON,
) -> None:
    """Search for the params with which a bot plays best.

    It ends by playing them and the defaults on new deals, and reports only that. Ctrl-C gives the
    best params so far. It needs the extra `tune`.

    \b
    Examples:
      tourney tune ada --param tokens=2..5 --param nerve=0.5..2.0 --against greedy
      tourney tune ada --param style=bold,shy,sly --games 5000 --seed 1
    """
    against = flags.pop("against", ())
    result = tune_bot(configure(flags), bot, parse_ranges(ranges or ()), against, games)
    (print_json if as_json else show_tuning)(result)
    if result.interrupted:
        raise KeyboardInterrupt
