"""What `bots` prints."""

from collections.abc import Sequence

from rich.text import Text

from tourney.games import all_games
from tourney.ui.terminal.console import Column, console, print_result, styled, table_of
from tourney.workflows.bots import BotDescription, table_sizes


def show_bots(bots: Sequence[BotDescription]) -> None:
    columns = [Column("bot"), Column("from"), Column("plays"), Column("about")]
    rows: list[list[Text | str]] = []
    for bot in bots:
        about = bot.description + " Plays only when named." * bot.slow
        plays = styled("does not load", "red") if bot.problem else styled(_plays(bot))
        rows.append([styled(bot.bot, "bold"), bot.origin, plays, styled(about.strip(), "dim")])
    console().print(table_of(columns, rows))
    for bot in bots:
        if bot.problem:
            print_result(f"{bot.bot}: {bot.problem}", "red")


def _plays(bot: BotDescription) -> str:
    games = "all games" if len(bot.games) == len(all_games()) else ", ".join(bot.games)
    if bot.players == table_sizes(bot.games):
        return games
    return f"{games} ({'/'.join(map(str, bot.players))} players)"
