"""The `tourney` command. Each command parses, calls and prints.

Commands import what they need when they run, so that `--help` answers at once.
"""

import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from tourney import __version__
from tourney.errors import TourneyError

# Each is the function of that name, in the module of that name.
_COMMANDS = {
    "For organisers": ("run", "standings", "bots", "submit"),
    "For authors": ("new", "check", "compare", "debug", "play", "rules"),
    "For disputes": ("games", "replay", "verify", "export"),
}
_UsageError: Any = typer.BadParameter.__base__  # Typer does not export it
_VERSION = f"tourney {__version__}"
_CLOSED_PIPE = 141  # what a shell reports for other programs


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """As each argument spells itself: Typer cannot know that a first one may be left out."""
        arguments = (param for param in self.params if param.param_type_name == "argument")
        return ["[OPTIONS]", *(str(argument.metavar) for argument in arguments)]


class _Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in _COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:<9}", self.commands[name].get_short_help_str(100)) for name in names]
                )

    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:  # as after `| head`; Typer would exit with 1, which here means "no"
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(_CLOSED_PIPE) from None
        return result


app = typer.Typer(
    cls=_Group,
    name="tourney",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _names in _COMMANDS.values():
    for _name in _names:
        app.command(cls=_Command)(getattr(import_module(f"{__name__}.{_name}"), _name))


@app.callback(invoke_without_command=True)
def _tourney(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Bot tournaments at Trash Pandas, Trashed, Trash Can and TRASH.

    \b
    Examples:
      tourney run --rounds 500      play a tournament
      tourney replay 37             watch one of its games
      tourney new ada               start a bot of your own
      tourney COMMAND --help        a command's flags, with examples
    """
    if version or context.invoked_subcommand is None:
        print(_VERSION if version else context.get_help())
        raise typer.Exit


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if sys.argv[1:] == ["--version"]:  # parsing it would take longer than all the rest
        print(_VERSION)
        return
    for stop in (signal.SIGINT, signal.SIGTERM):  # a script's background job inherits a deaf SIGINT
        signal.signal(stop, signal.default_int_handler)
    try:
        sys.exit(app(prog_name="tourney", standalone_mode=False))
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    except _UsageError as error:
        place = error.ctx.command_path if error.ctx else "tourney"
        _fail(error.format_message(), f"Type `{place} --help` for its usage.")
    except TourneyError as error:
        _fail(str(error), *getattr(error, "__notes__", ()))
    except OSError as error:
        cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
        _fail(cause, *getattr(error, "__notes__", ()))


def _fail(cause: str, *remedies: str) -> None:
    from tourney.ui.terminal.console import print_status

    print_status(f"Error: {cause}", "red")
    for remedy in remedies:
        print_status(remedy)
    sys.exit(2)
