"""`tourney review`."""

from pathlib import Path

from tourney.cli import options as o
from tourney.cli.logs import read_log
from tourney.display.console import print_json
from tourney.errors import TourneyError
from tourney.log.manifest import MANIFEST
from tourney.reviews import review as reviewing
from tourney.reviews.report import show_review
from tourney.settings.workspace import LOGS
from tourney.text import command


@o.with_settings("param", "isolation", *o.LIMITS)
def review(
    flags: o.Flags,
    run: str | None = o.RUN,
    bot: str | None = o.argument(
        "BOT", "The name under which the bot played in that run.", required=False
    ),
    judge: str | None = o.flag(
        "--judge BOT", "The bot whose choices it is compared with. Default: a house bot."
    ),
    effort: float = o.flag(
        "--effort TIMES", "Work this many times as long, to find smaller mistakes.", default=1
    ),
    as_json: bool = o.JSON,
) -> None:
    """Find out why a bot loses: its habits, and its costliest mistakes.

    A judge, which is another bot, looks at each decision with only the cards that your bot could
    see. Where it would have chosen otherwise, both choices are played out many times.

    \b
    Examples:
      tourney review ada
      tourney review logs/final ada --judge search
    """
    words = sorted(filter(None, (bot, run)), key=_is_log)  # they may come in either order
    if words[1:] and not _is_log(words[1]):
        raise TourneyError(f"Neither {run} nor {bot} is a run. Name a run's folder and a bot.")
    if not words or (not bot and Path(words[0], MANIFEST).exists()):
        raise TourneyError(f"Name the bot to review, as in: {command('review', *words, 'ada')}")
    log = read_log(words[1] if words[1:] else None)
    name = o.bot_named(words[0])
    result = reviewing.review(log, name, judge=judge, effort=effort, read_toml=True, **flags)
    if as_json:
        print_json(result)
    else:
        show_review(result, log)


def _is_log(word: str) -> bool:
    """Return whether a word names a file other than a bot's, or a folder of JSON files."""
    has_json = any(any(folder.glob("*.json*")) for folder in (Path(word), LOGS / word))
    return has_json or (Path(word).is_file() and not word.endswith(".py"))
