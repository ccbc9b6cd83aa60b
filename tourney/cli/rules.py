"""`tourney rules`."""

from typing import Annotated

from typer import Argument

from tourney.cli import options as o


def rules(
    game: Annotated[
        str | None,
        Argument(metavar="[GAME]", help="Default: list the games.", autocompletion=o.game_names),
    ] = None,
    as_json: o.Json = False,
) -> None:
    """List the games, or show one's rules, options, actions and view.

    \b
    Example:
      tourney rules trash-pandas
    """
    from tourney.games import all_games, game_named
    from tourney.ui.terminal.console import print_json
    from tourney.ui.terminal.rules import describe, show_games, show_rules

    if as_json:
        print_json(
            describe(game_named(game)) if game else {"games": list(map(describe, all_games()))}
        )
    elif game:
        show_rules(game_named(game))
    else:
        show_games()
