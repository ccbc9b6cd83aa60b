"""The full-screen replay."""

from rich.live import Live

from tourney.ui.terminal.console import console
from tourney.ui.terminal.story import Narrator
from tourney.ui.terminal.viewer.keyboard import keyboard
from tourney.ui.terminal.viewer.position import Position
from tourney.ui.terminal.viewer.screen import screen

_RESIZE_CHECK = 0.1  # seconds
_AUTOPLAY_STEP = 0.5


def view(narrator: Narrator, step: int | None) -> None:
    position, out = Position(narrator, step or 1), console()
    with keyboard() as read_keys, Live(console=out, screen=True, auto_refresh=False) as live:
        drawn, idle = None, 0.0
        while not position.closed:
            if drawn != out.size:
                drawn = out.size
                live.update(screen(position, *drawn), refresh=True)
            keys = read_keys(_RESIZE_CHECK)
            idle = idle + _RESIZE_CHECK if position.playing and not keys else 0.0
            if idle >= _AUTOPLAY_STEP:
                position.play_on()
                drawn, idle = None, 0.0
            for key in keys:
                position.press(key)
                drawn = None
