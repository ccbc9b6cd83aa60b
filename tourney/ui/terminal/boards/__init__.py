"""A board for each game. One seat's board is drawn from its view alone, so it can show no more."""

from typing import Any

from rich.text import Text

from tourney.games.pandas import TrashPandasView
from tourney.replay.frames import Frame
from tourney.ui.terminal.boards import grid, pandas
from tourney.ui.terminal.boards.scene import Scene
from tourney.ui.terminal.story import Narrator

__all__ = ["Scene", "board", "board_at", "key_to"]


def board(scene: Scene) -> Text:
    draw = pandas.draw if isinstance(scene.view, TrashPandasView) else grid.draw
    return Text("\n", no_wrap=True, overflow="crop").join(draw(scene))


def key_to(view: Any) -> str:
    return pandas.KEY if isinstance(view, TrashPandasView) else grid.key_to(view)


def board_at(frame: Frame, narrator: Narrator, width: int, height: int) -> Text:
    seat, game = narrator.seat, frame.game
    whole = game if seat is None else None
    return board(
        Scene(
            game.view(seat or 0),
            narrator.names,
            width,
            height,
            whole,
            frame.forfeited,
            frame.event(seat),
        )
    )
