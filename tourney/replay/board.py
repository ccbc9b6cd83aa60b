"""Any game's `Board` in the terminal, laid out to fit the room that it is given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len, chop_cells
from rich.terminal_theme import DIMMED_MONOKAI
from rich.text import Text

from tourney.display.console import abridged, console, printable, recording, styled
from tourney.games import MAX_SEATS, Game, View
from tourney.games.board import Board, Card, Pile, Row, full_board, seat_board
from tourney.replay.grids import COLOURS, draw_grid
from tourney.text import escape_lines

Block = list[Text]
"""Lines of one width, which are kept together."""

SEAT_STYLES = (
    "bold cyan", "bold magenta", "bold green", "bold yellow",
    "bold bright_blue", "bold dark_orange", "bold pink1", "bold khaki1",
)  # fmt: skip
_MARK_SIGNS = "*^+!~"  # for a tally's marks, in the order of the legend
_TALLY_LABEL = 8  # columns
_WIDE = 64  # columns, from which cards are drawn wider
_NOTEBOOK_ROOM = 80, 40
_FRAME = (
    '<pre style="width:fit-content;padding:1em;border-radius:8px;line-height:1.2;'
    'font-family:Menlo,Consolas,monospace;color:{foreground};background:{background}">{code}</pre>'
)


def draw_view(view: View, names: Sequence[str], width: int, height: int) -> Text:
    """Draw the board as the seat of `view` sees it, in the room that is given."""
    return Scene(seat_board(view, len(names)), names).draw(width, height)


@dataclass(frozen=True)
class Scene:
    """A board, and who sits at it."""

    board: Board
    names: Sequence[str]
    forfeited: Sequence[int] = ()

    def draw(self, width: int, height: int) -> Text:
        """Draw the board as large as fits. It is whole, so it may be too tall."""
        key = list(Text(self.key(), "dim").wrap(console(), width)) if self.key() else []
        blocks = [self._draw_row(row, width, height) for row in self._ordered_rows()]
        heading = _CardCounts(self.board, width).draw_heading() if self.board.tallied else []
        spare = height - len(heading) - sum(map(len, blocks)) - len(key)
        gap = [Text()] if spare >= len(blocks) else []
        lines = [*heading, *(line for block in blocks for line in (*block, *gap)), *key]
        drawing = Text("\n", no_wrap=True, overflow="crop").join(lines)
        drawing.rstrip()
        return drawing

    def key(self) -> str:
        """Return a line on what the board's signs and marks mean."""
        legend = [card for card, _ in self.board.legend]
        if self.board.tallied:
            signs = _mark_signs(self.board)
            return "  ".join([*(sign + printable(mark) for mark, sign in signs.items()), "?unseen"])
        parts = [f"{card.sign} {card.name}" for card in legend if card.sign]
        parts += ["dim: face down" for card in legend if card.face_down]
        piles = (pile for row in self.board.rows for pile in row.piles if pile.layout != "grid")
        marks = {card.mark for pile in piles for card in pile.cards if len(card.mark) > 4}
        if marks and not legend:  # a shorter mark is in its card's edge
            parts.append(f"highlighted: {', '.join(sorted(marks))}")
        return printable("  ".join(parts))

    def _ordered_rows(self) -> Sequence[Row]:
        """Return the rows from the top. Two seats face each other across a grid."""
        seats = [row for row in self.board.rows if row.seat is not None]
        middle = [row for row in self.board.rows if row.seat is None]
        if len(seats) == 2 and any(pile.layout == "grid" for row in middle for pile in row.piles):
            return [seats[0], *middle, seats[1]]
        return self.board.rows

    def _draw_row(self, row: Row, width: int, height: int) -> list[Text]:
        """Draw a seat's name and piles, or those in the middle of the table."""
        lines = [] if row.seat is None else [self._nameplate(row, row.seat, width)]
        tallied = [pile for pile in row.piles if self.board.tallied and pile.layout == "fan"]
        for number, pile in enumerate(tallied):
            lines += _CardCounts(self.board, width).draw(pile, solid=number % 2 == 1)
        rest = [pile for pile in row.piles if pile not in tallied]
        piles = [self._draw_pile(pile, row, width, height - len(self.names)) for pile in rest]
        if row.seat is None and row.note:
            piles.append([[Text(f" {printable(row.note)}", "bold")]])
        return lines + _arrange_piles(piles, width)

    def _draw_pile(self, pile: Pile, row: Row, width: int, height: int) -> list[Block]:
        """Draw a pile as a grid, as text or as a box for each card."""
        label = [Text(printable(pile.label), "dim")] if pile.label else []
        if pile.layout == "grid":
            return [label + draw_grid(pile, width, height - len(label))]
        if "\n" in pile.text:
            lines = (chop_cells(printable(line), width) or [""] for line in escape_lines(pile.text))
            return [label + [Text(part) for parts in lines for part in parts]]
        if pile.text:
            fact = Text(" ").join([*label, Text(printable(pile.text), "bold")])
            return [[line + " " for line in fact.wrap(console(), width - 1, overflow="fold")]]
        return _draw_boxes(pile, 4 if width >= _WIDE else 2, 6 if row.seat is None else 4)

    def _nameplate(self, row: Row, seat: int, width: int) -> Text:
        """Draw a line across the board, from the seat's name to its note."""
        notes = ["forfeited" * (seat in self.forfeited), printable(row.note)]
        note, style = f" {', '.join(filter(None, notes))}".rstrip(), SEAT_STYLES[seat]
        name = abridged(self.names[seat], max(8, width - len(note) - 7))
        line = Text.assemble(
            ("▶" if row.active else " ", style), (f"{seat} ", "dim"), (name, style)
        )
        return line.append(" " + "─" * (width - line.cell_len - len(note) - 1), "dim").append(note)


def _width(blocks: Sequence[Block]) -> int:
    return sum(max(line.cell_len for line in block) for block in blocks)


def _arrange_piles(piles: Sequence[Sequence[Block]], width: int) -> list[Text]:
    """Put each pile on the first shelf that has room. One that is too wide takes several."""
    shelves: list[list[Block]] = []
    for blocks in piles:
        roomy = (shelf for shelf in shelves if _width([*shelf, *blocks]) < width)
        if shelf := next(roomy, None):
            shelf += [[Text(" ")], *blocks]
            continue
        shelves.append([])
        for block in blocks:
            if shelves[-1] and _width([*shelves[-1], block]) > width:
                shelves.append([])
            shelves[-1].append(block)
    return [line for shelf in shelves for line in _side_by_side(shelf)]


def _side_by_side(blocks: Sequence[Block]) -> list[Text]:
    """Join blocks from left to right, each in the middle of the tallest."""
    lines = [Text() for _ in max(blocks, key=len)]
    for block in blocks:
        top, right = (len(lines) - len(block)) // 2, lines[0].cell_len + _width([block])
        for line, part in zip(lines[top:], block, strict=False):
            line.append_text(part)
        for line in lines:
            line.pad_right(right - line.cell_len)
    return lines


def board_html(shown: Game | View) -> str:
    """Draw a game with nothing hidden, or a view, for Jupyter. It needs no script there."""
    if isinstance(shown, Game):
        scene, legal = Scene(full_board(shown), ["player"] * shown.players), shown.legal()
    else:
        names = ["you" if seat == shown.seat else "opponent" for seat in range(MAX_SEATS)]
        scene, legal = Scene(seat_board(shown), names), shown.legal
    with recording(_NOTEBOOK_ROOM[0]) as page:
        page.print(scene.draw(*_NOTEBOOK_ROOM))
        if legal:
            page.print("", styled(f"Legal actions: {', '.join(legal)}"), sep="\n")
    return page.export_html(theme=DIMMED_MONOKAI, code_format=_FRAME, inline_styles=True)


def _draw_boxes(pile: Pile, least: int, least_alone: int) -> list[Block]:
    """Draw each card as a box that is `least` wide inside, or `least_alone` if it is by itself."""
    label, cards = printable(pile.label), pile.cards or [Card("", colour="grey")]
    if pile.layout == "stack" and pile.cards:
        return [_box(cards[-1], f"{label} {len(cards)}", least_alone)]
    if pile.layout != "fan" and len(cards) == 1 and not cards[0].label:
        return [_box(cards[0], label, least_alone)]
    covered = cards[:-1] if pile.layout == "fan" else ()
    boxes = [[line[:-1] for line in _box(card, printable(card.label), 1)] for card in covered]
    boxes += [_box(card, printable(card.label), least) for card in cards[len(covered) :]]
    # A spread needs all its room, and its cards explain themselves.
    return [[Text(f"{label} ", "dim")], *boxes] if label and pile.layout == "fan" else boxes


def _box(card: Card, foot: str, least: int) -> Block:
    """Draw one card in three lines, with its mark in the upper edge and `foot` in the lower."""
    face, mark = _face(card, max(least, cell_len(foot))), printable(card.mark)
    inner, is_up = face.cell_len, card.name is not None and not card.face_down
    edge, side = (COLOURS[card.colour], "│") if is_up else ("blue", "┊" if card.name else "│")
    return [
        Text(f"╭{(mark if len(mark) <= inner else '').center(inner, '─')}╮", edge),
        Text.assemble((side, edge), face, (side, edge)),
        Text(f"╰{foot.center(inner + len(foot) - cell_len(foot), '─')}╯", edge),
    ]


def _face(card: Card, least: int) -> Text:
    """Draw what a card shows, at least so wide. A name that is wider gives way to a sign."""
    if card.name is None:
        return Text("▒" * least, "blue")
    name = printable(card.sign if card.sign and len(card.name) > least else card.name)
    style = "dim" if card.face_down else f"bold {COLOURS[card.colour]}"
    face = Text(name.rjust(min(2, least)), f"{style} reverse" if card.mark else style)
    face.align("center", max(least, face.cell_len))
    return face


def _mark_signs(board: Board) -> dict[str, str]:
    """Return the sign that stands for each mark in a tally."""
    marks = (card.mark for card, _ in board.legend if card.mark)
    return dict(zip(marks, _MARK_SIGNS, strict=False))


class _CardCounts:
    """A column for each kind of card, in which each fan shows how many of that kind it has."""

    def __init__(self, board: Board, width: int) -> None:
        self.kinds, self.signs = board.tallied, _mark_signs(board)
        self.cell = max(3, min(8, (width - _TALLY_LABEL) // (len(self.kinds) + 1)) - 1)

    def draw_heading(self) -> list[Text]:
        """Draw the names of the kinds, and their labels too if these fit."""
        names, labels = [str(one.name).title() for one in self.kinds], [k.label for k in self.kinds]
        length = self.cell if max(map(len, names)) <= self.cell else 3
        lines = [[(name[:length], "bold {}") for name in names]]
        if max(map(len, labels)) <= self.cell:
            lines.append([(label, "dim {}") for label in labels])
        return [self._line("", cells) for cells in lines]

    def draw(self, pile: Pile, solid: bool) -> Block:
        """Draw a fan's number of each kind with the signs of their marks, then the unseen cards."""
        counts, cells = Counter(card.name for card in pile.cards), []
        for kind in self.kinds:
            marks = [card.mark for card in pile.cards if card.name == kind.name and card.mark]
            count = f"{counts[kind.name]:2}{self.signs.get(marks[0], '*') if marks else ' '}"
            style = "{} reverse" if solid else "bold {}"
            cells.append((count, style) if counts[kind.name] else ("·", "dim"))
        line = self._line(pile.label, cells)
        if counts[None]:
            line.append(f"{counts[None]:2}?", "reverse" if solid else "bold")
        return [line]

    def _line(self, label: str, cells: Sequence[tuple[str, str]]) -> Text:
        """Draw each text in its style, in which `{}` stands for the colour of its column."""
        line = Text.assemble((f"{printable(label):>{_TALLY_LABEL - 1}} ", "dim"))
        for kind, (text, style) in zip(self.kinds, cells, strict=True):
            line.append(printable(text).center(self.cell), style.format(COLOURS[kind.colour]))
            line.append(" ")
        return line
