"""`tourney play`."""

from tourney.author.practice import practise
from tourney.bots.discovery import resolve
from tourney.bots.installed import house_bot
from tourney.cli import options as o
from tourney.cli.logs import check_seat
from tourney.display.console import console, print_result
from tourney.games import game_named
from tourney.replay.frames import Story
from tourney.replay.narration import Narrator
from tourney.replay.transcript import FinalScores
from tourney.reviews.judging import default_judge
from tourney.settings import configure
from tourney.text import command

_PLAYERS = "The number of players. House bots take any empty seats."


@o.with_settings("game", "seed", "rule", "param", "out", "isolation", *o.LIMITS, players=_PLAYERS)
def play(
    flags: o.Flags,
    bots: list[str] | None = o.BOTS,
    seat: int = o.flag("--seat N", "Your seat, from 0.", default=0),
) -> None:
    """Play a game yourself, against bots.

    Choose an action with the arrow keys and press Enter. h asks for a hint, ? lists the keys and
    q quits. If the input is piped, each line is an action or its number.

    \b
    Examples:
      tourney play
      tourney play ada search --game trashed
    """
    named = list(map(resolve, bots or ()))
    seats = game_named(configure(flags).contest.game).seats
    fitting = next((size for size in seats if size > len(named)), max(seats))
    config = configure(({"players": fitting} if named else {}) | flags)
    check_seat(seat, config.contest.players)
    log = practise(config, named, seat, house_bot(default_judge(config.contest)).act)
    console().print(FinalScores(Narrator(Story(log.find(1)))))
    print_result(f"To see it again, with every card: {command('replay', log.path)}")
