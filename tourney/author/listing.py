"""Listing the bots that this folder and this installation have."""

from contextlib import suppress
from functools import partial

import msgspec

from tourney.arena.loading import Loaded, Refusal, open_host, try_load_all
from tourney.bots.discovery import FoundBot, find_all
from tourney.bots.entrant import Entrant
from tourney.display.console import Column, console, make_table, print_result, styled
from tourney.errors import TourneyError
from tourney.games import all_games, game_named
from tourney.sandbox.checks import MachineCheck
from tourney.sandbox.host import Host
from tourney.sandbox.protocol import Greeting
from tourney.settings import Config

_CONFINEMENTS = {
    "sandbox": "in the full sandbox",
    "partial": "in a part of the sandbox",
    "process": "in processes of their own, with no sandbox",
    "none": "inside tourney, with no sandbox and no limits",
}


class BotDescription(msgspec.Struct):
    """One bot in the list: what it plays, or the `problem` that keeps it from loading."""

    bot: str
    origin: str
    hash: str | None
    games: list[str] = []
    players: list[int] = []
    plays: str = "does not load"
    """The same in words, which also tell of games that are not listed, such as OpenSpiel's."""
    description: str = ""
    slow: bool = False
    problem: str | None = None
    bot_class: str = ""


class MachineReport(msgspec.Struct):
    """What this machine gives to bots, as tried at start-up."""

    confinement: str
    findings: list[MachineCheck]


class BotList(msgspec.Struct):
    """What `tourney bots --json` prints."""

    bots: list[BotDescription]
    machine: MachineReport


def list_bots(config: Config, only_this_game: bool) -> BotList:
    """Load every bot that can be found, and describe it and this machine."""
    with open_host(config) as host:
        found = [bot._replace(read=partial(_read_if_allowed, host, bot)) for bot in find_all()]
        loaded = try_load_all(host, found, config, any_game=True)
    game = config.contest.game
    bots = [_describe(*pair, game) for pair in zip(found, loaded, strict=True)]
    if only_this_game:
        bots = [bot for bot in bots if bot.problem or game in bot.games]
    return BotList(bots, MachineReport(host.confinement, host.findings))


def _describe(bot: FoundBot, loaded: Loaded | Refusal, game: str) -> BotDescription:
    """Return a bot's row of the list: what it plays, or why it does not load."""
    row = BotDescription(bot.name, bot.origin, loaded.entrant.hash if loaded.entrant else None)
    row.slow = bot.is_slow
    if isinstance(loaded, Refusal):
        row.problem = loaded.reason
        return row
    greeting = loaded.greeting
    row.games = playable_games(greeting, game)
    sizes = sorted({size for name in row.games for size in game_named(name).seats})
    row.players = list(greeting.players) or sizes
    row.description, row.bot_class = greeting.description, greeting.bot_class
    if greeting.games:
        row.plays = ", ".join(row.games) or "no installed game"
    elif greeting.needs_openspiel:
        row.plays = "OpenSpiel's games that hide nothing"
    else:
        row.plays = "any game with view.sample" if greeting.needs_sample else "any game"
    if row.players != sizes:
        row.plays += f" ({'/'.join(map(str, row.players))} players)"
    return row


def _read_if_allowed(host: Host, bot: FoundBot) -> Entrant:
    """Read a bot, so that one which may not run here is listed with that reason."""
    host.check_may_run(entrant := bot.read())
    return entrant


def playable_games(greeting: Greeting, *more: str) -> list[str]:
    """Return the games that a bot plays, among the installed ones, those it names, and `more`."""
    games = []
    for name in [*(game.name for game in all_games()), *greeting.games, *more]:
        with suppress(TourneyError):  # it may name a game that this machine lacks
            game = game_named(name)
            if any(greeting.plays(game.name, players) for players in game.seats):
                games.append(game.name)
    return list(dict.fromkeys(games))


def show_bots(listing: BotList) -> None:
    """Print the table of bots, why any does not load, and what this machine gives to them."""
    columns = Column("bot"), Column("from"), Column("class", drop_order=1), Column("plays")
    rows = []
    for bot in listing.bots:
        about = styled(f"{bot.description}{' Plays only when named.' * bot.slow}".strip(), "dim")
        plays = styled(bot.plays, "red" if bot.problem else "")
        rows.append((styled(bot.bot, "bold"), bot.origin, bot.bot_class, plays, about))
    console().print(make_table([*columns, Column("about")], rows))
    for bot in listing.bots:
        if bot.problem:
            print_result(f"{bot.bot}: {bot.problem}", "red")
    print_result()
    print_result(f"On this machine, bots run {_CONFINEMENTS[listing.machine.confinement]}.")
    for finding in listing.machine.findings:
        if not finding.ok:
            print_result(f"  failed  {finding.problem[0].upper()}{finding.problem[1:]}.", "yellow")
