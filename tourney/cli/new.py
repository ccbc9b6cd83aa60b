"""`tourney new`."""

from importlib.util import find_spec

from tourney.author.new import new_bot
from tourney.cli import options as o
from tourney.display.console import print_result, print_status
from tourney.errors import missing_extra
from tourney.progress import warn
from tourney.settings import configure
from tourney.text import command

_NEXT_STEP = {
    "package": "To use it from any folder, install it beside tourney: pip install -e ./{path}",
    "learning": "It plays at random until you train it: python {path}/train.py",
}


@o.with_settings("game")
def new(
    flags: o.Flags,
    name: str = o.argument("NAME", "The bot's name. It can have letters, digits, - and _."),
    template: str = o.flag(
        "--template KIND",
        "The kind of bot: file, search, learning, package, javascript, cpp or java.",
        default="file",
    ),
) -> None:
    """Write a working bot to start from.

    \b
    Examples:
      tourney new ada
      tourney new ada --game trashed --template javascript
    """
    config, kind = configure(flags), template.lower()
    name = name.removesuffix(".py")
    path = new_bot(name, config.contest.game, kind)
    print_result(f"Wrote {path}, a bot for {config.contest.game}.")
    if kind in _NEXT_STEP:
        print_result(_NEXT_STEP[kind].format(path=path.as_posix()))
    if kind == "learning" and find_spec("numpy") is None:
        missing = missing_extra("This bot", "learning")
        warn(str(missing))
        print_status(*missing.__notes__)
    print_result(f"Next: {command('check', name)}", "bold")
