"""Printing the list of games, and one game's rules."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import tourney
from tourney.display.console import Column, console, make_table, print_result
from tourney.games import Game
from tourney.games.reference import describe
from tourney.games.registry import broken_games
from tourney.games.scoring import scoring_for
from tourney.progress import warn
from tourney.text import escape_lines, join_words, shorten

_SEEN = {
    "open": "everyone",
    "secret": "everyone, but the cards only by the seats in it",
    "private": "only the seats in it",
}


def show_games(games: Sequence[type[Game]]) -> None:
    """Print a table of the installed games, and warn of those that do not load."""
    rows = [
        (
            game.name,
            game.title,
            _table_sizes(game.seats),
            " ".join(f"{key}={value}" for key, value in game.settle_options({}).items()),
        )
        for game in games
    ]
    console().print(make_table([*map(Column, ("game", "title", "players", "options"))], rows))
    print_result("To see one game's rules, options, actions and view: tourney rules GAME", "dim")
    print_result("OpenSpiel has about a hundred more: tourney rules openspiel", "dim")
    for reason in broken_games().values():
        warn(reason)


def show_openspiel_games(games: Sequence[type[Game]]) -> None:
    """Print a table of OpenSpiel's games, with what kind each is."""
    rows = []
    for game in games:
        options = game.settle_options({})
        scoring = scoring_for(game, game.seats[0], options)
        traits = {
            "payoffs": scoring.bounds,
            "pairs": len(scoring.sides) < game.seats[0],
            "hidden": not game.can_sample(options),
        }
        kind = ", ".join(trait for trait, holds in traits.items() if holds)
        rows.append((game.name, _table_sizes(game.seats), kind))
    console().print(make_table([*map(Column, ("game", "players", "kind"))], rows))
    print_result("To see one game's options and view: tourney rules openspiel:NAME", "dim")


def _table_sizes(seats: Sequence[int]) -> str:
    is_a_range = len(seats) == max(seats) - min(seats) + 1 > 1
    return f"{min(seats)}-{max(seats)}" if is_a_range else join_words(seats, "or")


def show_rules(game: type[Game]) -> None:
    """Print a game's rules: formatted on a terminal, and as Markdown anywhere else."""
    from rich.markdown import Markdown

    page = rules_markdown(game)
    if console().is_terminal and not console().options.ascii_only:
        console().print(Markdown(page), width=min(console().width, 110))
    else:
        print(page)


def rules_markdown(game: type[Game]) -> str:
    """Return a game's rules, options, events and view as one page of Markdown."""
    about = describe(game)
    options = [
        (f"`{option.name}`", _as_typed(option.default), option.takes())
        for option in game.offered_options({})
    ]
    events = [
        (
            f"`{kind['kind']}`",
            kind["rule"],
            ", ".join(kind["fields"]),
            kind["story"],
            _SEEN[kind["seen"]],
        )
        for kind in about["events"]
    ]
    helpers = [
        (f"`{name}`", note)
        for name, note in about["helpers"].items()
        if about["can_sample"] or name != "sample(rng)"
    ]
    view = game.view_type
    home = "tourney" if view.__name__ in tourney.__all__ else view.__module__
    parts = [
        f"# {game.title}, for {join_words(game.seats, 'or')} players",
        *_scoring_lines(about),
        about["rules"].rstrip(),
        "## Options",
        f"Set one with `--rule KEY=VALUE`.\n\n{_table(('Option', 'Default', 'Takes'), options)}"
        if options
        else "None.",
        "## Events",
        "`view.events` holds what your seat saw since it was last asked.",
        _table(("Kind", "Rule", "Fields", "What happened", "Seen by"), events) if events else "",
        f"## The view: `{home}.{view.__name__}`",
        _table(("Field", "Holds"), ((f"`{name}`", note) for name, note in about["view"].items())),
    ]
    if helpers:
        parts.append(_table(("Helper", "Gives"), helpers))
    return "\n".join(escape_lines("\n\n".join(filter(None, parts))))


def _scoring_lines(about: dict[str, Any]) -> Iterator[str]:
    players = min(about["players"])
    if about["payoff_bounds"]:
        least, most = about["payoff_bounds"]
        yield f"The aim is a high payoff (A9). With {players} players it is {least} to {most}."
    if len(about["sides"]) < players:
        sides = " against ".join(f"seats {join_words(side)}" for side in about["sides"])
        yield f"It is played in teams (A10): {sides}."
    if not about["can_sample"]:
        yield "It has no `view.sample`, so the house bot `search` does not play it."


def _as_typed(value: object) -> str:
    return shorten(json.dumps(value), 40)


def _table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (titles, *rows)]
    return "\n".join([lines[0], "|---" * len(titles) + "|", *lines[1:]])
