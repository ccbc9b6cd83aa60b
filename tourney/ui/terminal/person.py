"""A person in a seat: the board as that seat sees it, and a prompt. There is no clock."""

from collections.abc import Sequence
from typing import Any

from rich.columns import Columns
from rich.panel import Panel
from rich.text import Text

from tourney.errors import TourneyError
from tourney.games import game_named
from tourney.hosting.players.base import Player
from tourney.ui.terminal.boards import Scene, board
from tourney.ui.terminal.console import console, print_result
from tourney.ui.terminal.rules import rule_text
from tourney.ui.terminal.story import told_to


class Person(Player):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.names = names

    def act(self, view: Any) -> str:
        self._show(view)
        choices = {str(number): action for number, action in enumerate(view.legal, 1)}
        menu = (
            Text.assemble((f"{number:>2} ", "bold"), action) for number, action in choices.items()
        )
        console().print(Columns(menu, padding=(0, 3)), width=min(console().width, 84))
        while True:
            typed = " ".join(_prompt(len(choices)).lower().split())
            begun = [action for action in view.legal if typed and action.startswith(typed)]
            action = choices.get(typed) or (
                typed if typed in begun else begun[0] if len(begun) == 1 else None
            )
            if action:
                return action
            if typed in ("q", "quit", "exit"):
                raise KeyboardInterrupt
            if typed in ("?", "help"):
                rule = game_named(view.game).phase_rules[view.phase]
                print_result(f"Rule {rule} {rule_text(rule)}", "dim")
            else:
                print_result(f"That is not open. Choose from: {', '.join(view.legal)}.", "yellow")

    def finish(self, view: Any) -> None:
        self._show(view)

    def _show(self, view: Any) -> None:
        out = console()
        for event in view.events:
            if event.kind in ("turn", "hand"):
                print_result()
            out.print(told_to(event, self.names), soft_wrap=True)
        width = min(out.width, 84)
        scene = Scene(
            view,
            self.names,
            width - 4,
            out.height - 13,
            event=next(reversed(view.events), None),
        )
        out.print(Panel(board(scene), border_style="dim", width=width))


def _prompt(count: int) -> str:
    try:
        return input(f"Your move (1-{count} or its name; ? for the rule; q to quit): ")
    except EOFError:
        print()
        raise TourneyError("The input ended before the game did, so it is not logged.") from None
