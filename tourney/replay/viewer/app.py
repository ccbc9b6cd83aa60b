"""The screen that `replay` and `play` share: a board, beside its story and a caption."""

import asyncio
import signal
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from tourney.display.console import styled
from tourney.replay.board import Scene
from tourney.replay.narration import CHAPTERS, Sentence
from tourney.replay.transcript import render_sentence

_SIDE_WIDTH = 32  # the least that the story gets beside a board
_BOARD_WIDTHS = 44, 84  # with less room than the first, the caption goes under the board
_NARROW_CAPTION = 6  # its lines there with the story's last, as in app.tcss
_SCROLL_KEYS = {"down": 1, "j": 1, "up": -1, "k": -1}  # on a page of text
_PAGE_KEYS = {"pagedown": 1, "pageup": -1}


class TableApp(App[None], inherit_bindings=False):
    """A screen whose subclass says what it shows, and what each key does."""

    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None

    def __init__(self) -> None:
        super().__init__(ansi_color=True)
        self.was_interrupted = False
        self.page = ""  # the key that opened a page of text in place of the table
        self.message = ""  # in place of the footer, until the next key

    def redraw(self) -> None:
        """Fill the panes, with the `show` methods."""
        raise NotImplementedError

    async def press(self, key: str) -> None:
        """Act on a key, which is a character or a name such as `enter`."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Static(id="header")
        with Horizontal(id="table"):
            yield VerticalScroll(Static(id="board"), id="board-pane")
            with Vertical(id="side"):
                yield Vertical(Static(id="story"), id="story-pane")
                yield Static(id="caption")
        yield VerticalScroll(Static(id="page"), id="page-pane")
        yield from (Static(id="scoring"), Static(id="footer"))

    def on_resize(self) -> None:
        self.call_later(self.redraw)

    async def on_key(self, event: events.Key) -> None:
        """Act on the keys that both screens share, and pass any other to `press`."""
        event.prevent_default()
        key = (event.is_printable and (event.character or "").strip()) or event.key
        pane = self.query_one("#page-pane" if self.page else "#board-pane")
        self.message = ""
        if key in _PAGE_KEYS:
            pane.scroll_relative(y=_PAGE_KEYS[key] * (pane.size.height - 2), animate=False)
        elif key in _SCROLL_KEYS and self.page:
            pane.scroll_relative(y=_SCROLL_KEYS[key], animate=False)
        elif key in ("q", "ctrl+c", "ctrl+d"):
            self.was_interrupted = key == "ctrl+c"
            self.exit()
        elif key in ("?", "d") or (self.page and key in ("escape", "enter")):
            self.page = key if key in ("?", "d") and key != self.page else ""
            self.query_one("#page-pane").scroll_home(animate=False)
        else:
            await self.press(key)
        self.screen.set_class(bool(self.page), "paged")
        self.redraw()

    def show(self, pane: str, *parts: RenderableType, title: str = "") -> None:
        """Put some paragraphs in a pane, leaving out any that is empty."""
        static = self.query_one(f"#{pane}", Static)
        static.update(Group(*filter(None, parts)))
        static.border_title = title

    def show_header(self, title: str, corner: str) -> None:
        """Fill the top line, in which the title gives way to the right corner."""
        left, right = styled(f" {title}", "bold"), styled(f" {corner} ")
        left.truncate(max(0, self.size.width - right.cell_len), overflow="crop", pad=True)
        self.show("header", Text.assemble(left, right, style="reverse"))

    def show_board(self, scene: Scene, keys: str) -> None:
        """Draw the board as large as fits, and a footer of `keys` such as "a auto, q quit"."""
        (width, height), (least, most), scoring = self.size, _BOARD_WIDTHS, scene.board.scoring
        is_narrow = width - _SIDE_WIDTH < least
        width = max(width, _SIDE_WIDTH) if is_narrow else min(most, width - _SIDE_WIDTH)
        height -= 2 + bool(scoring) + _NARROW_CAPTION * is_narrow
        board = scene.draw(width - 1, height)
        self.screen.set_class(is_narrow, "narrow")
        self.query_one("#board-pane").styles.width = width
        self.query_one("#scoring").display = bool(scoring)
        self.show("board", board)
        self.show("scoring", styled(f" {scoring}", "dim"))
        keys = f"PgDn more, {keys}" if board.plain.count("\n") >= height else keys
        self._show_footer("↑↓ scroll, esc back, q quit" if self.page else keys)

    def _show_footer(self, keys: str) -> None:
        """Show the message, or else the keys that fit. The last two lead to the rest, and out."""
        hints = keys.split(", ")
        while hints[2:] and len(", ".join(hints)) >= self.size.width:
            del hints[-3]
        footer = styled(f" {', '.join(hints)}", "dim")
        footer.highlight_regex(r"(?:^|,) \S+", "bold not dim")
        footer.plain = footer.plain.replace(",", " ")
        self.show("footer", styled(f" {self.message}", "bold") if self.message else footer)

    def show_story(self, lines: Iterable[tuple[str, Sentence, bool]]) -> None:
        """Show the end of a story. Each line is an event's kind, its words and whether it's new."""
        story = Table.grid(Column(width=2), Column(overflow="fold"))
        for kind, sentence, is_new in lines:
            text = render_sentence(sentence)
            text.stylize("" if is_new else "not bold dim")
            if kind in CHAPTERS and story.rows:
                story.add_row()
            story.add_row("▶" if is_new else "·", text)
        self.show("story", story)
        self.query_one("#story-pane").border_title = "Story"

    def show_keys(self, keys: Sequence[tuple[str, str]], scene: Scene) -> None:
        """Fill the page with the list of keys, and with what the board's cards and marks mean."""
        keys = [*keys, ("pagedown, pageup", "scroll a board that is too tall"), ("q", "quit")]
        parts = [Text.assemble((f"{names:<34}", "bold"), does) for names, does in keys]
        parts += [Text(" "), styled(scene.key() and f"On the board: {scene.key()}", "dim")]
        for card, meaning in scene.board.legend:
            term = card.mark or ("face down" if card.face_down else card.name) or card.label
            parts.append(Text.assemble(styled(f"{term:<10}", "bold"), styled(meaning)))
        self.show("page", *parts, title="Keys")


@contextmanager
def running(app: TableApp) -> Iterator[Callable[[Coroutine[Any, Any, Any]], Any]]:
    """Show the app during a `with` block, and put the terminal back whatever ends that.

    The app runs only inside the function that this yields, so a game can go on in the same thread
    between its calls. That function returns a coroutine's result, or None if the app exits first.
    """

    def run_until(coroutine: Coroutine[Any, Any, Any]) -> Any:
        """Run the app until the coroutine ends or the app exits."""
        awaited = runner.get_loop().create_task(coroutine)
        runner.run(asyncio.wait([task, awaited], return_when=asyncio.FIRST_COMPLETED))
        if app.return_code:  # Textual has printed the traceback
            raise SystemExit(app.return_code)
        if app.was_interrupted:
            raise KeyboardInterrupt
        return task.result() if task.done() else awaited.result()

    # The runner turns only SIGINT into an orderly stop.
    usual = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with asyncio.Runner() as runner:
        task = runner.get_loop().create_task(app.run_async(mouse=False))  # so text can be copied
        try:
            yield run_until
        finally:
            app.exit()
            runner.run(asyncio.wait([task]))
            signal.signal(signal.SIGTERM, usual)
