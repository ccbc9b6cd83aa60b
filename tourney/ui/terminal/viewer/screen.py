"""One screenful of the viewer."""

from rich.console import Group, RenderableType
from rich.layout import Layout
from rich.panel import Panel
from rich.text import Text

from tourney.ui.terminal.boards import board_at, key_to
from tourney.ui.terminal.console import console, glyph, safe_lines, styled
from tourney.ui.terminal.rules import rule_text
from tourney.ui.terminal.viewer.position import BINDINGS, Position

_LEAST = (50, 20)
_BOARD_WIDTHS = ((124, 84), (104, 68), (0, 48))  # for a terminal at least so wide
_STORY_WIDTH = 24  # with less room than this, the story is left out


def screen(position: Position, width: int, height: int) -> RenderableType:
    if width < _LEAST[0] or height < _LEAST[1]:
        return Text(
            f"The board needs {_LEAST[0]} columns and {_LEAST[1]} rows. Enlarge the terminal,"
            " or press q."
        )
    below = max(4, min(7, height - 22))
    middle = height - 2 - below
    layout = Layout()
    if position.page:
        body = [Layout(_page(position, width, height - 2))]
    else:
        body = [
            Layout(_table(position, width, middle), size=middle),
            Layout(_caption(position, width, below), size=below),
        ]
    layout.split_column(
        Layout(_header(position, width), size=1), *body, Layout(_footer(position), size=1)
    )
    return layout


def _header(position: Position, width: int) -> Text:
    narrator = position.narrator
    seeing = "everything" if narrator.seat is None else f"seat {narrator.seat}'s view"
    right = f" {seeing}  step {position.frame.step}/{len(narrator.story.frames)} "
    left = Text(f" {narrator.title()}", "bold")
    left.truncate(width - len(right), overflow="crop", pad=True)
    return Text.assemble(left, right, style="reverse")


def _footer(position: Position) -> Text:
    if position.typed:
        return Text(f" Go to step {position.typed}_ (Enter)", "bold")
    if position.message:
        return Text(f" {position.message}", "bold")
    hints = [
        (glyph("←→", "h/l"), "step"),
        (glyph("↑↓", "k/j"), "turn"),
        ("a", "stop" if position.playing else "auto"),
    ]
    hints += [("v", "view"), ("f", "fault"), ("d", "details"), ("?", "keys"), ("q", "quit")]
    if position.page:
        hints = [(glyph("↑↓", "k/j"), "scroll"), ("esc", "back"), ("q", "quit")]
    return Text.assemble(
        *(Text.assemble(" ", (key, "bold"), (f" {does} ", "dim")) for key, does in hints),
        no_wrap=True,
        overflow="crop",
    )


def _panel(content: RenderableType, title: str, height: int) -> Panel:
    return Panel(
        content, title=Text(title, "not dim"), title_align="left", border_style="dim", height=height
    )


def _table(position: Position, width: int, height: int) -> RenderableType:
    across = next(board for least, board in _BOARD_WIDTHS if width >= least)
    if width - across < _STORY_WIDTH:
        return _board(position, width, height)
    layout = Layout()
    story = _panel(_story(position, width - across - 4, height - 2), "Story", height)
    layout.split_row(Layout(_board(position, across, height), size=across), Layout(story))
    return layout


def _board(position: Position, width: int, height: int) -> Panel:
    narrator = position.narrator
    if not position.at_end or narrator.story.discrepancy:
        return _panel(board_at(position.frame, narrator, width - 4, height - 2), "Board", height)
    scoring = Group(
        narrator.scoresheet(), Text(), *(styled(line, "bold") for line in narrator.outcome())
    )
    used = len(
        console().render_lines(scoring, console().options.update(width=width - 4, height=None))
    )
    board = board_at(position.frame, narrator, width - 4, height - 3 - used)
    fits = board.plain.count("\n") + 2 + used <= height - 2
    return _panel(Group(board, Text(), scoring) if fits else scoring, "Scoring", height)


def _wrapped(text: Text, width: int) -> list[Text]:
    return list(text.wrap(console(), width, overflow="fold"))


def _story(position: Position, width: int, height: int) -> Text:
    lines: list[Text] = []
    for frame in position.frames[max(0, position.index - height) : position.index + 1]:
        sentence, now = position.narrator.sentence(frame), frame is position.frame
        if not now:
            sentence.stylize("not bold dim")
        if frame.note[0].kind in ("turn", "hand") and lines:
            lines.append(Text())
        first, *rest = _wrapped(sentence, width - 2)
        lines += [
            Text.assemble(glyph("▶ ", "> ") if now else glyph("· ", ". "), first),
            *(Text("  ") + line for line in rest),
        ]
    return Text("\n", no_wrap=True, overflow="crop").join(lines[-height:])


def _about(position: Position) -> list[Text]:
    """What there is to say of this step, most pressing first."""
    narrator, frame = position.narrator, position.frame
    parts = []
    if position.at_end and narrator.story.discrepancy:
        parts.append(
            styled(f"The record goes wrong here. {narrator.story.discrepancy}", "bold red")
        )
    if reason := narrator.fault_reason(frame):
        parts.append(styled(reason, "red"))
    if decision := narrator.decision(frame):
        parts.append(decision)
    if printed := narrator.printed(frame):
        parts.append(
            Text.assemble(("Printed: ", "bold"), ("\n".join(safe_lines(printed)), "italic"))
        )
    rule = frame.note[0].rule
    return [*parts, Text.assemble((f"Rule {rule} ", "bold"), (rule_text(rule), "dim"))]


def _caption(position: Position, width: int, height: int) -> Text:
    parts = [_wrapped(part, width - 2) for part in _about(position)][:height]
    lines: list[Text] = []
    for index, part in enumerate(parts):
        room = height - len(lines) - (len(parts) - index - 1)  # each later part keeps a line
        if len(part) > room:
            part[room - 1].truncate(width - 10, overflow="crop")
            part[room - 1].append("... (d)", "dim")
        lines += part[:room]
    return Text("\n", no_wrap=True, overflow="crop").join(Text(" ") + line for line in lines)


def _page(position: Position, width: int, height: int) -> Panel:
    if position.page == "help":
        keys = [(", ".join(binding.keys), binding.does) for binding in BINDINGS] + [
            ("digits, enter", "go to that step")
        ]
        parts = [Text.assemble((f"{names:<28}", "bold"), does) for names, does in keys]
        parts.append(Text(f"\nOn the board: {key_to(position.frame.game.view(0))}", "dim"))
    else:
        details = "\n".join(safe_lines(position.narrator.fault_details(position.frame)))
        parts = [
            position.narrator.sentence(position.frame),
            *_about(position),
            Text(details, "red"),
        ]
        parts = [part.append("\n") for part in parts]
    lines = [line for part in parts for line in _wrapped(part, width - 4)]
    position.scroll = max(0, min(position.scroll, len(lines) - height + 2))
    return _panel(
        Text("\n").join(lines[position.scroll :]),
        "Keys" if position.page == "help" else "This step",
        height,
    )
