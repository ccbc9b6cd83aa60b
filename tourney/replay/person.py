"""A person in a seat: the board as that seat sees it, and a prompt. There is no clock."""

from collections.abc import Callable, Sequence
from typing import Any

from rich.columns import Columns
from rich.panel import Panel
from rich.text import Text

from tourney.display.console import console, print_result, styled
from tourney.errors import TourneyError
from tourney.games import Event, View, game_named
from tourney.games.board import seat_board
from tourney.games.plugin import find_event_type
from tourney.replay.board import Scene
from tourney.replay.narration import CHAPTERS, Sentence, build_sentence
from tourney.replay.transcript import render_rule, render_sentence
from tourney.sandbox.players.base import Player

_WIDTH, _HEIGHT = 84, 24  # the most for a board
_PROMPT = "Your move (1-{} or its name; ? for the rule; h for a hint; q to quit): "


class Person(Player):
    """A player who types actions. `hint` gives the action that a good player would take."""

    def __init__(self, names: Sequence[str], hint: Callable[[Any], str]) -> None:
        super().__init__()
        self.names, self.hint = names, hint

    def answer(self, view: Any) -> str:
        self._show(view)
        numbered: dict[str, str] = {str(n): action for n, action in enumerate(view.legal, 1)}
        menu = (Text.assemble((f"{n:>2} ", "bold"), styled(one)) for n, one in numbered.items())
        console().print(Columns(menu, padding=(0, 3)), width=min(console().width, _WIDTH))
        while True:
            try:
                typed = " ".join(input(_PROMPT.format(len(numbered))).lower().split())
            except EOFError:
                print()
                raise TourneyError("The input ended, so the game is not logged.") from None
            if typed in numbered or typed in view.legal:
                return numbered.get(typed, typed)
            if typed in ("q", "quit", "exit"):
                raise KeyboardInterrupt
            if typed in ("?", "help"):
                print_result(self.rule(view).plain or "This game has no rule for it.", "dim")
            elif typed in ("h", "hint"):
                print_result(f"Hint: {self.hint(view)}.")
            else:
                print_result(f"That is not legal now. Choose from: {', '.join(view.legal)}.")

    def finish(self, view: Any) -> None:
        self._show(view)

    def sentence(self, view: View, event: Event) -> Sentence:
        """Put one of the view's events into words."""
        game = game_named(view.game)
        return build_sentence(game, find_event_type(game, event), event, self.names, lambda: view)

    def scene(self, view: View) -> Scene:
        """Return the board as this seat sees it."""
        return Scene(seat_board(view, len(self.names)), self.names)

    def rule(self, view: Any) -> Text:
        """Return the rule that says what is legal now."""
        game = game_named(view.game)
        return render_rule(game, game.phase_rules.get(view.phase, ""))

    def _show(self, view: View) -> None:
        for event in view.events:
            if event.kind in CHAPTERS:
                print_result()
            console().print(render_sentence(self.sentence(view, event)), soft_wrap=True)
        width = min(console().width, _WIDTH)
        board = self.scene(view).draw(width - 4, _HEIGHT)
        console().print(Panel(board, border_style="dim", width=width))
