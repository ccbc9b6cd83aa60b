"""What commands share. A flag left at `None` comes from `tourney.toml`, or has its default."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from tourney.errors import TourneyError

if TYPE_CHECKING:
    from tourney.hosting.host import Host
    from tourney.runs.log import Log
    from tourney.runs.record import Record


def game_names() -> list[str]:
    from tourney.games import all_games

    return [game.name for game in all_games()]


def bot_names(incomplete: str) -> list[str]:
    from tourney.entrants.discovery import find_all

    return [find.name for find in find_all() if find.name.startswith(incomplete)]


BOT_HELP = "A name, a .py file, a folder or module:Class. NAME=BOT gives it another name."

Bot = Annotated[str, Argument(metavar="BOT", help=BOT_HELP, autocompletion=bot_names)]
Bots = Annotated[
    list[str] | None, Argument(metavar="[BOT]...", help=BOT_HELP, autocompletion=bot_names)
]
Run = Annotated[
    str | None, Argument(metavar="[RUN]", help="A run's folder. Default: the newest under logs/.")
]
LogPath = Annotated[
    str | None,
    Argument(
        metavar="[LOG]",
        help="A run's folder, an export or a file of records. Default: the newest run.",
    ),
]
Id = Annotated[str | None, Argument(metavar="[ID]", help="The game's id. A lone number is an ID.")]

Game = Annotated[
    str | None,
    Option(
        "--game",
        metavar="GAME",
        autocompletion=game_names,
        help="trash-pandas (the default), trashed, trash-can or trash.",
    ),
]
Players = Annotated[
    int | None, Option("--players", metavar="N", help="Seats at a table, 2 to 4. Default: 2.")
]
Seed = Annotated[
    str | None, Option("--seed", metavar="TEXT", help="Fixes every deal. Default: 128 random bits.")
]
Rule = Annotated[
    list[str] | None,
    Option("--rule", metavar="KEY=VALUE", help="An option of the game. Repeatable."),
]
Param = Annotated[
    list[str] | None,
    Option("--param", metavar="NAME.KEY=VALUE", help="A setting of the bot NAME. Repeatable."),
]
Jobs = Annotated[
    int | None,
    Option("--jobs", metavar="N", help="Games played at once. Default: the usable cores."),
]
Out = Annotated[
    str | None,
    Option("--out", metavar="DIR", help="A new folder for the log. Default: one under logs/."),
]
MoveTime = Annotated[
    float | None,
    Option("--move-time", metavar="SECONDS", help="A bot's CPU time for a move. Default: 1."),
]
StartupTime = Annotated[
    float | None,
    Option("--startup-time", metavar="SECONDS", help="A bot's time to load. Default: 20."),
]
Memory = Annotated[
    int | None, Option("--memory", metavar="MB", help="A bot's memory. Default: 1024.")
]
Isolation = Annotated[
    str | None,
    Option("--isolation", metavar="MODE", help="auto (the default), sandbox, process or none."),
]
Cluster = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="Play on the Dask cluster with this scheduler."),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]

_SETTINGS = (
    "game", "rounds", "players", "seed", "house", "against", "tables", "jobs", "out",
    "move_time", "startup_time", "memory", "isolation", "cluster",
)  # fmt: skip


def flags_of(context: typer.Context) -> dict[str, Any]:
    """The settings that were given on the command line, under the names of `Config`."""
    from tourney.settings.flags import parse_params, parse_rules

    given = context.params
    flags = {name: given.get(name) for name in _SETTINGS}
    flags |= {
        "options": parse_rules(given.get("rule") or ()),
        "params": parse_params(given.get("param") or ()),
    }
    return {name: value for name, value in flags.items() if value not in (None, (), [], {})}


def warned(host: "Host") -> "Host":
    from tourney.ui.terminal.console import warn

    if host.weakness:
        warn(f"Confinement is less than full: {host.weakness}.")
    return host


def log_at(path: str | None) -> "Log":
    """Says which run it took, and whether that is partial."""
    from tourney.runs.log import open_log
    from tourney.text import command
    from tourney.ui.terminal.console import print_status, warn

    log = open_log(path)
    if path is None:
        print_status(f"Reading {log.path}, the newest run.", "dim")
    if log.unfinished:
        warn(
            "This run is partial: only its finished rounds count. To finish it:"
            f" {command('run', '--resume', log.path)}"
        )
    return log


def game_at(place: str | None, id: str | None) -> "tuple[Log, Record]":
    """For `[LOG] [ID]`. A lone number is an id; with none, the first game is taken."""
    from tourney.ui.terminal.console import print_status

    if id is None and place is not None and is_id(place):
        place, id = None, place
    if id is not None and not is_id(id):
        raise TourneyError(
            f"A game's id is a number, not {id[:40]!r}. The log comes first, then the id."
        )
    log = log_at(place)
    if id is not None:
        return log, log.find(int(id.replace(",", "").lstrip("#")))
    first = next(iter(log), None)
    if first is None:
        raise TourneyError(f"{log.path} has no finished games yet.")
    if log.manifest and log.manifest.schedule.games > 1:
        print_status(f"Taking game {first.id}, the first. `tourney games` lists the others.", "dim")
    return log, first


def is_id(text: str) -> bool:
    return len(text) < 30 and text.replace(",", "").lstrip("#").isdecimal()


def check_seat(seat: int | None, players: int) -> None:
    if seat is not None and not 0 <= seat < players:
        raise TourneyError(
            f"--seat takes a number from 0 to {players - 1} in this game, not {seat}."
        )
