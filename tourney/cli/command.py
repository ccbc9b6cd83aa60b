"""What tourney adds to a Typer command: flags that depend on each other, and a plain `--help`."""

from collections.abc import Mapping, Sequence
from inspect import signature
from typing import Any

from typer.core import TyperCommand
from typer.models import OptionInfo

from tourney.errors import TourneyError
from tourney.progress import reporting_to

MORE = "Less common options"  # the last title in `--help`


class Flag(OptionInfo):
    """A Typer option that names the flags which must, must not, or alone may be typed with it."""

    needs: Sequence[str] = ()
    excludes: Sequence[str] = ()
    allows_only: Sequence[str] = ()

    def find_conflict(self, others: Sequence[str]) -> str | None:
        """Return what is wrong with typing this flag beside the `others`, if anything."""
        for name in self.needs:
            if name not in others:
                return f"needs {name}"
        for name in others:
            if name in self.excludes or name not in (self.allows_only or others):
                return f"takes no {name}"
        return None


class Command(TyperCommand):
    """A command that checks which flags go together, and shows its progress."""

    def parse_args(self, ctx: Any, args: list[str]) -> Any:
        """Read `--against a b` as `--against a --against b`, as the usage shows it."""
        words: list[str] = []
        for word in args:
            follows_an_opponent = words[-2:-1] == ["--against"] or (
                words and words[-1].startswith("--against=")
            )
            is_opponent = follows_an_opponent and not word.startswith("-")
            words += ["--against", word] if is_opponent else [word]
        ctx.allow_extra_args = any("--against" in param.opts for param in self.params)
        if extra := super().parse_args(ctx, words):
            ctx.fail(f"{extra[0]} is one bot too many. To make it an opponent, add --against.")
        return extra

    def invoke(self, ctx: Any) -> Any:
        """Run the command, if its flags go together, with its progress shown in the terminal."""
        from tourney.display.reporter import TerminalReporter

        typed = {
            param.name: _spelling(param)
            for param in self.params
            if ctx.get_parameter_source(param.name).name == "COMMANDLINE"
            and ctx.params[param.name] not in (None, (), [])  # Typer 0.26 counts an absent BOT...
        }
        for name, parameter in signature(ctx.command.callback).parameters.items():
            flag = parameter.default
            if name in typed and isinstance(flag, Flag):
                others = [typed[other] for other in typed if other != name]
                if conflict := flag.find_conflict(others):
                    error = TourneyError(f"{typed[name]} {conflict}.")
                    error.add_note(f"{typed[name]}: {flag.help}")
                    raise error
        with reporting_to(TerminalReporter()):
            return super().invoke(ctx)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """Return each argument as it spells itself. Typer cannot show an optional first one."""
        arguments = (param for param in self.params if param.param_type_name == "argument")
        return ["[OPTIONS]", *(str(argument.metavar) for argument in arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Write the flags in sections. Typer does so only through Rich, which is slow to load."""
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        params: list[Any] = self.get_params(ctx)
        for param in params:
            if param.param_type_name == "argument":
                sections["Arguments"].append((param.metavar, param.help or ""))
            elif row := param.get_help_record(ctx):
                sections.setdefault(param.rich_help_panel or "Options", []).append(row)
        sections[MORE] = sections.pop(MORE, [])
        write_sections(formatter, sections)


def _spelling(param: Any) -> str:
    """Return the name of a flag or an argument, such as `--top` or `BOT`."""
    return str(param.opts[0] if param.param_type_name == "option" else param.metavar).strip("[].")


def write_sections(formatter: Any, sections: Mapping[str, Sequence[tuple[str, str]]]) -> None:
    """Write lists of names and what they mean, each under its title, and all aligned alike."""
    width = max(len(name) for rows in sections.values() for name, _ in rows)
    for title, rows in sections.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), meaning) for name, meaning in rows])
