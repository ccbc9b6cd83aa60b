"""The `tourney` command. Each command parses, calls and prints.

Only the command that was typed is imported, so that `tourney --help` answers at once.
"""

import atexit
import gc
import io
import signal
import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup

from tourney import __version__
from tourney.cli.command import Command, write_sections
from tourney.cli.exits import ending_on_closed_pipe, reporting_errors

# Each command is the function of that name, in the module of that name.
COMMANDS = {
    "For authors": {
        "new": "Write a working bot to start from.",
        "check": "Try a bot out, and say what is wrong with it.",
        "review": "Find out why a bot loses.",
        "compare": "Play until it is clear which of two bots is better.",
        "tune": "Search for the params with which a bot plays best.",
        "submit": "Take in entries, or send yours to a live contest.",
    },
    "For organisers": {
        "run": "Play a tournament, log it and rate it.",
        "serve": "Hold a live contest, with uploads and a leaderboard.",
        "contest": "See who has sent what; extend, choose a version, or withdraw.",
        "standings": "Show a run's table as text, a spreadsheet or a web page.",
        "feedback": "Write a web page for each entrant.",
        "grades": "Write the grades as a file for your course site.",
    },
    "For disputes": {
        "games": "List a run's games, by bot, opponent, winner or fault.",
        "replay": "Step through a game, in the terminal or a browser.",
        "verify": "Check a log against the rules and what was published.",
        "export": "Write one game, or a public copy of a run, to send to someone.",
        "debug": "Give a bot a logged game again, and show where it differs.",
    },
    "For looking around": {
        "rules": "List the games, or show the rules of one.",
        "play": "Play a game yourself, against bots.",
        "bots": "List the bots, and check that this machine can run them.",
    },
}


class _Commands(TyperGroup):
    """The commands of `COMMANDS`, each of which is imported only when it is typed."""

    def list_commands(self, ctx: Any) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """Import the command that was typed, and no other."""
        names = self.list_commands(ctx)
        if cmd_name not in names:
            self.commands = dict.fromkeys(names, self)  # from which Typer suggests a near one
            return None
        function = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        if isinstance(function, typer.Typer):  # a group of commands
            return typer.main.get_command(function)
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cls=Command)(function)
        return typer.main.get_command(single)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        write_sections(formatter, {title: list(rows.items()) for title, rows in COMMANDS.items()})

    def invoke(self, ctx: Any) -> Any:
        with ending_on_closed_pipe():
            return super().invoke(ctx)


app = typer.Typer(
    cls=_Commands,
    name="tourney",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback(invoke_without_command=True)
def _tourney(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", help="Show the version and exit."),
) -> None:
    """Bot tournaments at four card games, and at any other turn-based game.

    \b
    Examples:
      tourney run --rounds 500      play a tournament
      tourney replay 37             watch one of its games
      tourney serve                 hold a live contest
      tourney new ada               start a bot of your own
      tourney COMMAND --help        see a command's flags, with examples
    """
    if version or context.invoked_subcommand is None:
        print(_version() if version else context.get_help())
        raise typer.Exit


def _version() -> str:
    """Return the version line. It finds the compiled engine without the wait of loading it."""
    games = Path(__file__).parent.parent / "games"
    compiled = any((games / f"engine{end}").exists() for end in EXTENSION_SUFFIXES)
    return f"tourney {__version__} (games {'compiled' if compiled else 'not compiled'})"


def main() -> None:
    """Run the command that was typed, and exit with its status."""
    gc.set_threshold(50_000)  # or it would search for garbage hundreds of times among the imports
    atexit.register(gc.freeze)  # and once more at the exit
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if sys.argv[1:] == ["--version"]:  # parsing it would take longer than all the rest
        print(_version())
        return
    for stop in (signal.SIGINT, signal.SIGTERM):  # a script's background job inherits a deaf SIGINT
        signal.signal(stop, signal.default_int_handler)
    with reporting_errors():
        sys.exit(app(prog_name="tourney", standalone_mode=False))
