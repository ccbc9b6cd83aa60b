"""The rules as `tourney rules` and the viewer show them. Their one source is `games/RULES.md`."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, get_args

import msgspec

from tourney.games import Game, all_games
from tourney.text import listed
from tourney.ui.terminal.console import Column, console, print_result, table_of


def rule_text(number: str) -> str:
    return next(filter(None, (game.rule_text(number) for game in all_games())), "")


def view_fields(struct: type[Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each field with its docstring, and after it those of any struct that it holds."""
    notes = {}
    for cls in reversed(struct.__mro__):
        if cls.__module__.startswith("tourney."):
            body = ast.parse(inspect.getsource(cls)).body[0].body  # type: ignore[attr-defined]
            for field, note in pairwise(body):
                if isinstance(field, ast.AnnAssign) and isinstance(note, ast.Expr):
                    notes[ast.unparse(field.target)] = " ".join(
                        ast.literal_eval(note.value).split()
                    )
    for field in msgspec.structs.fields(struct):
        yield prefix + field.name, notes[field.name]
        for inner in (field.type, *get_args(field.type)):
            if isinstance(inner, type) and issubclass(inner, msgspec.Struct):
                each = "[i]" if Ellipsis in get_args(field.type) else ""
                yield from view_fields(inner, f"{prefix}{field.name}{each}.")


def describe(game: type[Game]) -> dict[str, Any]:
    return {
        "game": game.name,
        "title": game.title,
        "players": game.seats,
        "options": {option.name: option._asdict() for option in game.offered_options({})},
        "view": dict(view_fields(game.view_type)),
        "rules": game.rules_text(),
    }


def show_games() -> None:
    rows = [
        (
            game.name,
            game.title,
            f"{min(game.seats)}-{max(game.seats)}",
            " ".join(f"{k}={v}" for k, v in game.settle_options({}).items()),
        )
        for game in all_games()
    ]
    console().print(
        table_of([Column("game"), Column("title"), Column("players"), Column("options")], rows)
    )
    print_result("One game's rules, options, actions and view: tourney rules GAME", "dim")


def show_rules(game: type[Game]) -> None:
    from rich.markdown import Markdown

    options = [
        f"| `{name}` | {default} | {least} to {most} |"
        for name, default, least, most in game.offered_options({})
    ]
    fields = [f"| `{name}` | {note} |" for name, note in view_fields(game.view_type)]
    page = [
        f"# {game.title}, for {listed(game.seats, 'or')} players",
        game.rules_text(),
        "## Options",
        *(
            [
                "Set one with `--rule KEY=VALUE`.\n",
                "| Option | Default | Range |",
                "|---|---|---|",
                *options,
            ]
            if options
            else ["None."]
        ),
        f"\n## The view: `tourney.{game.view_type.__name__}`\n",
        "| Field | Holds |",
        "|---|---|",
        *fields,
    ]
    if console().is_terminal and not console().options.ascii_only:
        console().print(Markdown("\n".join(page)), width=min(console().width, 110))
    else:
        print("\n".join(page))
