"""`tourney compare`."""

from tourney.author.compare import MARGIN, MAX_ROUNDS, compare_bots, show_comparison
from tourney.cli import options as o
from tourney.display.console import print_json
from tourney.settings import configure


@o.with_settings(
    *o.GAME,
    "param",
    *o.LIMITS,
    *o.MACHINE,
    out="Keep the games as a run, in this new folder.",
    against="Let both meet these bots, on the same deals, in place of each other.",
)
def compare(
    flags: o.Flags,
    first: str = o.BOT,
    second: str = o.argument("BOT", "The bot to measure it against."),
    margin: float = o.flag(
        "--margin SHARE",
        "Call the bots equal once the score is surely this near to 0.5, or with --against to"
        " the other's.",
        default=MARGIN,
    ),
    max_rounds: int = o.flag(
        "--max-rounds N", "Give up after this many rounds.", default=MAX_ROUNDS
    ),
    as_json: bool = o.JSON,
) -> None:
    """Play until it is clear which of two bots is better, if either.

    Head to head, it tells which beats the other. With --against, it tells which does better against
    other bots, which is what counts in a contest.

    \b
    Examples:
      tourney compare ada greedy
      tourney compare new.py old.py --against greedy miser
      tourney compare bold=ada ada --param bold.tokens=3 --margin 0.01
    """
    against = flags.pop("against", ())
    result = compare_bots(configure(flags), first, second, against, margin, max_rounds)
    (print_json if as_json else show_comparison)(result)
