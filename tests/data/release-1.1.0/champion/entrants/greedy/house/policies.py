"""Finding a game's `house.py`, and the bots that simply do what it says."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from tourney import Bot
from tourney.games import all_games, game_named


def copy_name(game: str) -> str:
    """What a game's `house.py` is called in a run's copy of this folder."""
    return f"at_{game.replace('-', '_')}"


@cache
def policy(game: str, name: str) -> Any:
    """Something from a game's `house.py`, or None. A run's own copy of that file comes first."""
    if Path(__file__).with_name(f"{copy_name(game)}.py").exists():
        return getattr(import_module(f".{copy_name(game)}", __package__), name, None)
    return getattr(game_named(game).part("house"), name, None)


def games_with(name: str) -> tuple[str, ...]:
    return tuple(game.name for game in all_games() if policy(game.name, name))


class Follower(Bot):
    """Plays by the function in `house.py` that is named `_style`."""

    _style: ClassVar[str]

    def act(self, view: Any) -> str:
        action: str = policy(view.game, self._style)(view, self.params)
        return action
