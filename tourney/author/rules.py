"""Printing the list of games, and one game's rules."""

import json
from collections.abc import Iterable, Sequence

import tourney
from tourney.display.console import Column, console, make_table, print_result
from tourney.games import Game
from tourney.games.reference import describe
from tourney.games.registry import broken_games, is_openspiel
from tourney.games.scoring import scoring_for
from tourney.progress import warn
from tourney.text import escape_lines, join_words, shorten

_SEEN = {
    "open": "everyone",
    "secret": "everyone, but the cards only by the seats in it",
    "private": "only the seats in it",
}


def show_games(games: Sequence[type[Game]]) -> None:
    """Print a table of games, and warn of the installed ones that do not load."""
    rows = []
    for game in games:
        least, most, options = min(game.seats), max(game.seats), game.settle_options({})
        is_a_range = len(game.seats) == most - least + 1 > 1
        players = f"{least}-{most}" if is_a_range else join_words(game.seats, "or")
        scoring = scoring_for(game, least, options)
        notes = ["payoffs"] * bool(scoring.bounds) + ["pairs"] * (len(scoring.sides) < least)
        notes += [] if game.can_sample(options) else ["hidden"]
        if not is_openspiel(game.name):  # some of which have dozens
            notes += [f"{key}={value}" for key, value in options.items()]
        rows.append((game.name, game.title, players, " ".join(notes)))
    columns = Column("game"), Column("title", drop_order=1), Column("players"), Column("notes")
    console().print(make_table(columns, rows))
    print_result("To see one game's rules, options, actions and view: tourney rules GAME", "dim")
    if not any(is_openspiel(game.name) for game in games):
        print_result("OpenSpiel has about a hundred more: tourney rules openspiel", "dim")
    for reason in broken_games().values():
        warn(reason)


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
    about, view = describe(game), game.view_type
    home = "tourney" if view.__name__ in tourney.__all__ else view.__module__
    parts = [f"# {game.title}, for {join_words(game.seats, 'or')} players"]
    if bounds := about["payoff_bounds"]:
        span = f"With {min(game.seats)} players it is {bounds[0]} to {bounds[1]}."
        parts.append(f"The aim is a high payoff (A9). {span}")
    if len(about["sides"]) < min(game.seats):
        sides = " against ".join(f"seats {join_words(side)}" for side in about["sides"])
        parts.append(f"It is played in teams (A10): {sides}.")
    if not about["can_sample"]:
        parts.append("It has no `view.sample`, so the house bot `search` does not play it.")
        about["helpers"].pop("sample(rng)", None)
    options = [
        (option.name, shorten(json.dumps(option.default), 40), option.takes())
        for option in game.offered_options({})
    ]
    events = [
        (kind["kind"], kind["rule"], ", ".join(kind["fields"]), kind["story"], _SEEN[kind["seen"]])
        for kind in about["events"]
    ]
    parts += [
        about["rules"].rstrip(),
        "## Options",
        "Set one with `--rule KEY=VALUE`." if options else "None.",
        _table(("Option", "Default", "Takes"), options),
        "## Events",
        "`view.events` holds what your seat saw since it was last asked.",
        _table(("Kind", "Rule", "Fields", "What happened", "Seen by"), events),
        f"## The view: `{home}.{view.__name__}`",
        _table(("Field", "Holds"), about["view"].items()),
        _table(("Helper", "Gives"), about["helpers"].items()),
    ]
    return "\n".join(escape_lines("\n\n".join(filter(None, parts))))


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table whose first column is code, or nothing if it would have no rows."""
    lines = [f"| `{name}` | {' | '.join(rest)} |" for name, *rest in rows]
    heading = f"| {' | '.join(titles)} |", "|---" * len(titles) + "|"
    return "\n".join([*heading, *lines]) if lines else ""
