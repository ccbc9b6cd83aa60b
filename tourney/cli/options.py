"""Declaring a command's arguments and flags, and those that several commands share."""

import os
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any

from typer import Argument

from tourney.cli.command import MORE as MORE
from tourney.cli.command import Flag
from tourney.settings.params import parse_params, parse_rules
from tourney.settings.workspace import DATABASE, OLD_LEDGER

_BY_NAME = Parameter.KEYWORD_ONLY


def flag(
    usage: str,
    help: str,
    section: str | None = None,
    default: object = None,
    *,
    needs: str = "",
    excludes: str = "",
    allows_only: str = "",
    **more: Any,
) -> Any:
    """Return the flag that `--help` shows as `usage`, such as `--top N`, under that `section`.

    `needs`, `excludes` and `allows_only` list other flags, with spaces. `more` is for Typer.
    """
    name, _, metavar = usage.partition(" ")
    is_switch = not metavar and "/" not in name
    if default not in (None, ...):
        help += f" Default: {default}."
    made = Flag(
        default=False if is_switch else default,
        param_decls=[name],
        metavar=metavar or None,
        help=help,
        rich_help_panel=section,
        show_default=False,
        **_helpers_for(metavar) | more,
    )
    made.needs, made.excludes = needs.split(), excludes.split()
    made.allows_only = allows_only.split()
    return made


def argument(usage: str, help: str, required: bool = True) -> Any:
    """Return the argument that `--help` shows as `usage`. One in brackets may be left out."""
    default = ... if required and not usage.endswith(("]", "]...")) else None
    return Argument(default, metavar=usage, help=help, **_helpers_for(usage))


def _helpers_for(metavar: str) -> dict[str, Any]:
    """Return how the shell completes a GAME or a BOT, and how a BOT is read."""
    if metavar.strip("[].") == "BOT":
        return {"autocompletion": _bot_names, "callback": _bots_named}
    return {"autocompletion": _game_names} if metavar.strip("[]") == "GAME" else {}


def _game_names() -> list[str]:
    from tourney.games import all_games

    return [game.name for game in all_games()]


def _bot_names(incomplete: str) -> list[str]:
    from tourney.bots.discovery import find_all

    return [find.name for find in find_all() if find.name.startswith(incomplete)]


def _bots_named(given: Any) -> Any:
    return given and (bot_named(given) if isinstance(given, str) else list(map(bot_named, given)))


def bot_named(text: str) -> str:
    """Return the bot of the contest's participant whom `text` names, if it is no bot or path."""
    if not (DATABASE.exists() or OLD_LEDGER.exists()) or os.path.exists(text):
        return text
    from tourney.contest.identity import search_participant
    from tourney.contest.opening import read_store

    found = text not in _bot_names(text) and search_participant(read_store(), text)
    return found.bot if found else text


_BOT = (
    "A bot's name, its .py file, its folder, or module:Class."
    " Write NAME=BOT to enter it under another name."
)
BOT, BOTS = argument("BOT", _BOT), argument("[BOT]...", _BOT)
RUN = argument("[RUN]", "The folder of a run. Default: the newest one in logs/.")
LOG = argument(
    "[LOG]", "The folder of a run, an exported game, or a file of games. Default: the newest run."
)
ALIASES = flag(
    "--aliases FILE",
    "Show the aliases in this CSV file in place of the bots' names."
    " It is written for you if it does not exist.",
)
TITLE = flag("--title TEXT", "A title for the page.", needs="--html")
JSON = flag("--json", "Print the result as JSON.")
TRUST_LIMITS = flag(
    "--trust-limits", "Accept the limits and the size of a stored run, however large.", MORE
)

Flags = dict[str, Any]
"""The settings that were typed, under the names that `configure` takes."""

GAME = ("game", "players", "seed", "rule")
LIMITS = ("move_time", "game_time", "startup_time", "memory")
MACHINE = ("jobs", "isolation", "cluster")

# Each setting's type, usage and help, under its title in `--help`.
_SETTINGS: dict[str | None, list[tuple[Any, str, str]]] = {
    None: [
        (
            str,
            "--game GAME",
            "The game to play: trash-pandas (the default), trashed, trash-can, trash, or one from a"
            " plugin or OpenSpiel. `tourney rules` lists them all.",
        ),
        (int, "--rounds N", "The number of deals, each played from every seat. Default: 100."),
        (int, "--players N", "The number of seats. The built-in games take 2 to 4. Default: 2."),
        (str, "--seed TEXT", "Any text. The same seed gives the same deals. Default: random."),
        (str, "--out DIR", "A new folder to save the run in. Default: one in logs/."),
        (str, "--roster FILE", "Your class as CSV or .xlsx: who is who, and in which Group."),
        (str, "--deadline TIME", 'When work is due, in local time, as in "2027-03-07 17:00".'),
        (str, "--late-until TIME", "Take late work until this time, and mark it as late."),
        (str, "--title TEXT", "The contest's title."),
        (str, "--instructions FILE", 'Your own Markdown for the page "Start here".'),
    ],
    "Who plays whom": [
        (bool, "--house", "Add the quick bots that come with tourney."),
        (list[str], "--against BOT...", "Let each entry meet only these bots: a gauntlet."),
        (int, "--tables N", "Play only N tables in each round. Bots play about equally often."),
    ],
    "Limits for each bot": [
        (float, "--move-time SECONDS", "The CPU time that a bot may use for a move. Default: 1."),
        (
            float,
            "--game-time SECONDS",
            "The CPU time that a bot may use for a whole game. One move may use all that is left,"
            " unless you also give --move-time. Default: no limit.",
        ),
        (float, "--startup-time SECONDS", "The time that a bot may take to load. Default: 20."),
        (int, "--memory MB", "The memory that a bot may use, in megabytes. Default: 1024."),
    ],
    "Where the games are played": [
        (int, "--jobs N", "How many games to play at the same time. Default: one for each core."),
        (
            str,
            "--isolation MODE",
            "How bots are kept apart from your computer. `sandbox` shuts them off from your files"
            " and the network, and needs Linux. `process` applies only the limits. `none` runs them"
            " inside tourney, with no limits. Default: `auto`, the safest that works here.",
        ),
        (str, "--cluster ADDRESS", "Play on the Dask cluster whose scheduler has this address."),
    ],
    MORE: [
        (
            list[str],
            "--rule KEY=VALUE",
            "Set an option that `tourney rules GAME` lists. You can repeat this flag.",
        ),
        (
            list[str],
            "--param NAME.KEY=VALUE",
            "Set a bot's param, as in search.worlds=30. You can repeat this flag.",
        ),
        (bool, "--real-names", "Name new bots after their senders, not like brisk-otter."),
        (bool, "--teams", "Whether the roster's groups are teams. It is remembered."),
    ],
}


def with_settings(*names: str, **own_help: str) -> Callable[[Callable[..., None]], Any]:
    """Give a command the flags of these settings. It gets those that were typed as `flags`.

    A keyword names a setting too, and gives this command's own help for it.
    """
    chosen = {}
    for section, rows in _SETTINGS.items():
        for kind, usage, help in rows:
            name = usage.split()[0].removeprefix("--").replace("-", "_")
            if name in names or name in own_help:
                usage += f"/--no-{usage[2:]}" if kind is bool else ""
                default = flag(usage, own_help.get(name, help), section)
                chosen[name] = Parameter(name, _BY_NAME, default=default, annotation=kind | None)

    def decorate(command: Callable[..., None]) -> Any:
        """Return `command` with the flags in its signature, where Typer looks for them."""

        @wraps(command)
        def call(**given: Any) -> None:
            flags = {name: given.pop(name) for name in chosen}
            flags["options"] = parse_rules(flags.pop("rule", None) or ())
            flags["params"] = parse_params(flags.pop("param", None) or ())
            command({k: v for k, v in flags.items() if v not in (None, [], {})}, **given)

        _, *own = (each.replace(kind=_BY_NAME) for each in signature(command).parameters.values())
        vars(call)["__signature__"] = Signature([*chosen.values(), *own])
        return call

    return decorate
