"""The `tourney` command. Each command parses, calls and prints.

Commands import what they need when they run, so that `--help` answers at once.
"""

import atexit
import gc
import io
import signal
import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from tourney import __version__
from tourney.cli.exits import ending_on_closed_pipe, reporting_errors
from tourney.cli.help import Command, write_sections

# Each is the function of that name, in the module of that name.
_COMMANDS = {
    "For authors": ("new", "check", "review", "compare", "tune", "submit"),
    "For organisers": ("run", "serve", "standings", "feedback", "grades"),
    "For disputes": ("games", "replay", "verify", "export", "debug"),
    "For looking around": ("rules", "play", "bots"),
}


class _Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections = {
            title: [(name, self.commands[name].get_short_help_str(100)) for name in names]
            for title, names in _COMMANDS.items()
        }
        write_sections(formatter, sections)

    def invoke(self, ctx: Any) -> Any:
        with ending_on_closed_pipe():
            return super().invoke(ctx)


app = typer.Typer(
    cls=_Group,
    name="tourney",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _names in _COMMANDS.values():
    for _name in _names:
        app.command(cls=Command)(getattr(import_module(f"{__name__}.{_name}"), _name))


@app.callback(invoke_without_command=True)
def _tourney(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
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
    """It looks for the compiled engine without loading it, so as to answer at once."""
    games = Path(__file__).parent.parent / "games"
    compiled = any((games / f"engine{end}").exists() for end in EXTENSION_SUFFIXES)
    return f"tourney {__version__} (games {'compiled' if compiled else 'not compiled'})"


def main() -> None:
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
