"""`tourney rules`."""

from tourney.author.rules import show_games, show_rules
from tourney.cli import options as o
from tourney.display.console import print_json
from tourney.errors import TourneyError
from tourney.games import all_games, game_named
from tourney.games.reference import describe
from tourney.games.registry import OPENSPIEL, openspiel_games
from tourney.sandbox.protocol import schema_for

_SCHEMA = "Print the JSON Schema of the messages that a bot gets and sends."


def rules(
    game: str | None = o.argument("[GAME]", "Leave it out for a list."),
    as_json: bool = o.JSON,
    schema: bool = o.flag("--schema", _SCHEMA),
) -> None:
    """List the games, or show one game's rules, options, actions, events and view.

    \b
    Examples:
      tourney rules trash-pandas
      tourney rules openspiel
      tourney rules trashed --schema > messages.schema.json
    """
    if game is None or game.lower().rstrip(":") == OPENSPIEL:
        games = all_games() if game is None else openspiel_games()
        if schema:
            raise TourneyError("Each game has a schema. Name one: tourney rules GAME --schema")
        if as_json:
            print_json({"games": list(map(describe, games))})
        else:
            show_games(games)
    elif schema:
        print_json(schema_for(game_named(game).view_type))
    elif as_json:
        print_json(describe(game_named(game)))
    else:
        show_rules(game_named(game))
