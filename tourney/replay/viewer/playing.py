"""A person in a seat, on the full screen: choose an action with the keys, or ask for a hint."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from tourney.display.console import styled
from tourney.games import View, game_named
from tourney.replay.narration import Sentence
from tourney.replay.person import Person
from tourney.replay.transcript import render_sentence
from tourney.replay.viewer.app import TableApp, running

_MOVES = {"right": 1, "down": 1, "tab": 1, "j": 1, "left": -1, "up": -1, "k": -1}
_KEYS = (
    ("arrows, or its number", "choose an action"),
    ("enter", "play the chosen action"),
    ("h", "ask for a hint"),
    ("d", "the rule, and the story since your last move"),
)


class PersonAtScreen(Person):
    """A person whose decisions are taken in a `PlayApp`, which opens at the first of them."""

    def __init__(self, names: Sequence[str], hint: Callable[[Any], str]) -> None:
        super().__init__(names, hint)
        self._screen = ExitStack()
        self._app: PlayApp | None = None

    def answer(self, view: Any) -> str:
        if self._app is None:
            self._app = PlayApp(self, view)
            self._run_until = self._screen.enter_context(running(self._app))
            self._screen.callback(self._app.views.put_nowait, None)
        else:
            self._app.views.put_nowait(view)
        if (action := self._run_until(self._app.actions.get())) is None:  # the person quit
            raise KeyboardInterrupt
        return str(action)

    def finish(self, view: Any) -> None:
        self.close()
        super().finish(view)  # the end stays in the terminal

    def close(self) -> None:
        self._screen.close()
        self._app = None


class PlayApp(TableApp):
    """The screen of a person's game. It puts each choice in `actions`, and then awaits `views`."""

    def __init__(self, person: Person, view: View) -> None:
        super().__init__()
        self.person, self.typed = person, ""
        self.views, self.actions = asyncio.Queue[View | None](), asyncio.Queue[str]()
        self.story: list[tuple[str, Sentence, bool]] = []
        self._offer(view)

    def _offer(self, view: View) -> None:
        self.view, self.chosen = view, 0
        self.story = [(kind, sentence, False) for kind, sentence, _ in self.story[-50:]]
        self.story += [(one.kind, self.person.sentence(view, one), True) for one in view.events]

    async def press(self, key: str) -> None:
        typed, self.typed, self.page, legal = self.typed, "", "", self.view.legal
        if key == "h":
            self.chosen = legal.index(self.person.hint(self.view))
            self.message = f"Hint: {legal[self.chosen]}. Press Enter to play it."
        elif key in _MOVES:
            self.chosen = (self.chosen + _MOVES[key]) % len(legal)
        elif key.isdecimal():
            # A digit adds to the number so far if it can. After a slip, Enter plays nothing.
            number = next((n for n in (int(typed + key), int(key)) if 0 < n <= len(legal)), 0)
            self.typed, self.chosen = str(number), number - 1 if number else self.chosen
            self.message = "" if number else f"Choose a number from 1 to {len(legal)}."
        elif key == "enter" and typed != "0":
            self.actions.put_nowait(legal[self.chosen])
            if view := await self.views.get():  # so keys typed ahead count for the next move
                self._offer(view)
            else:
                self.views.put_nowait(None)  # for any further such key
        elif key not in ("escape", "backspace"):
            self.message = "Choose with the arrow keys or a number, then press Enter."

    def redraw(self) -> None:
        view, scene, rule = self.view, self.person.scene(self.view), self.person.rule(self.view)
        corner = f"you are {self.person.names[view.seat]}, in seat {view.seat}"
        self.show_header(game_named(view.game).title, corner)
        self.show_board(scene, "←→ choose, enter play, h hint, d details, ? keys, q quit")
        self.show_story(self.story)
        self.show("caption", _Menu(view.legal, self.chosen), rule, title="Your move")
        if self.page == "?":
            self.show_keys(_KEYS, scene)
        elif self.page:
            news = (render_sentence(sentence) for _, sentence, is_new in self.story if is_new)
            self.show("page", rule, " ", *news, title="This move")


@dataclass
class _Menu:
    """The legal actions in columns, scrolled so that the chosen one is in the first few lines."""

    actions: Sequence[str]
    chosen: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        items = [styled(f" {number} {action} ") for number, action in enumerate(self.actions, 1)]
        items[self.chosen] = styled(f"[{items[self.chosen].plain.strip()}]", "bold reverse")
        size = min(options.max_width, max(item.cell_len for item in items))
        across = options.max_width // size
        cells = [Text.assemble(item, " " * (size - item.cell_len)) for item in items]
        for start in range(max(0, self.chosen // across - 3) * across, len(cells), across):
            yield Text().join(cells[start : start + across])
