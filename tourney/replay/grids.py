"""A board of squares in the terminal: painted where there are colours, and else in plain signs."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from tourney.display.console import console, printable
from tourney.games.board import Card, Pile


class _Paint(NamedTuple):
    """The colours of alternate squares, and the sign and colour of an empty one."""

    squares: tuple[str, str]
    empty: str = " "
    ink: str = "#5f3f1f"


COLOURS = {
    "": "default",
    "red": "bright_red",
    "orange": "dark_orange",
    "yellow": "yellow",
    "green": "green",
    "cyan": "cyan",
    "blue": "bright_blue",
    "purple": "magenta",
    "pink": "pink1",
    "grey": "bright_black",
}
_SURFACES = {
    "plain": _Paint(("#5f6b7a", "#76828f")),
    "chequered": _Paint(("#96663c", "#c39c6b")),
    "lines": _Paint(("#c39c5b", "#c39c5b"), "┼", "#87652f"),
    "hexes": _Paint(("#c39c5b", "#c39c5b"), "·"),
    "felt": _Paint(("#1f8747", "#2a9a56")),
    "holes": _Paint(("#1f57c4", "#1f57c4"), "●", "#0b1c3f"),
}
_MARKED = "#3fa9c4"
# Each disc's colour, and its sign without paint. Two sides' discs differ in shape there.
_DISCS = {
    "black": ("#000000", "●", "bold"),
    "white": ("#ffffff", "○", "bold"),
    "red": ("#ff3b30", "●", "bright_red"),
    "yellow": ("#ffe03a", "○", "bold bright_yellow"),
    "green": ("#2fdd55", "●", "bright_green"),
    "blue": ("#0030c0", "○", "bold bright_blue"),
}
_FIGURES = {
    "king": "♚K", "queen": "♛Q", "rook": "♜R", "bishop": "♝B", "knight": "♞N", "pawn": "♟P",
}  # fmt: skip


def draw_grid(pile: Pile, width: int, height: int) -> list[Text]:
    """Draw a grid with its headings, in the largest squares that fit."""
    count, painted = len(pile.columns), bool(console().color_system) and not console().no_color
    columns, headings = list(map(printable, pile.columns)), list(map(printable, pile.rows))
    margin = max(map(cell_len, headings)) + 2
    size = 1 + max(*map(cell_len, columns), *(_sign(card)[0].cell_len for card in pile.cards))
    is_tall = False
    if pile.surface not in ("lines", "hexes") and margin + count * (size + 1) <= width:
        has_room = margin + count * (size + 3) <= width and 2 * len(headings) < height - 1
        is_tall = painted and has_room
        size += 3 if is_tall else 1
    lines, shades = [], []
    for y, heading in enumerate(headings):
        cards = pile.cards[y * count : (y + 1) * count]
        shades.append(_shades(pile, cards, len(headings) - 1 - y))
        line = Text(" " * y * (pile.surface == "hexes") * (size // 2))
        line.append(f"{heading} ".rjust(margin), "dim")
        for x, card in enumerate(cards):
            if painted:
                line += _painted_cell(card, pile, size, shades[y][x], is_last=x == count - 1)
            else:
                line += _plain_cell(card, size)
        lines.append(line)
    if is_tall:
        edges = [_edge(*pair, margin, size) for pair in pairwise([None, *shades, None])]
        lines = [edges[0], *(line for pair in zip(lines, edges[1:], strict=True) for line in pair)]
    if any(columns):
        letters = Text(" " * margin + "".join(_centred(text, size) for text in columns), "dim")
        lines.insert(0 if pile.surface == "hexes" else len(lines), letters)
    return lines


def _centred(text: str, size: int, filler: str = " ") -> str:
    spare = size - cell_len(text)
    return filler * (spare // 2) + text + filler * (spare - spare // 2)


def _shades(pile: Pile, cards: Sequence[Card], rank: int) -> list[str]:
    """Return the colour of each square of a row. The bottom left one is dark."""
    squares = _SURFACES[pile.surface].squares
    return [_MARKED if card.mark else squares[(x + rank) % 2] for x, card in enumerate(cards)]


def _sign(card: Card) -> tuple[Text, tuple[str, str]]:
    """Return a piece as it is drawn without paint, and its sign and colour with paint."""
    name = "?" if card.name is None else printable(card.sign or card.name)
    side, _, figure = name.partition(" ")
    if side in ("black", "white") and figure in _FIGURES:
        glyph, letter = list(_FIGURES[figure])
        plain = Text(letter, "bold") if side == "white" else Text(letter.lower(), "bright_blue")
        return plain, (glyph, _DISCS[side][0])
    if name in _DISCS:
        colour, sign, style = _DISCS[name]
        return Text(sign, style), ("●", colour)
    colour = COLOURS[card.colour]
    plain = Text(name, f"bold {colour}") if name else Text("·", "dim")
    return plain, (name, f"bold {colour if card.colour else '#ffffff'}")


def _plain_cell(card: Card, size: int) -> Text:
    sign = _sign(card)[0]
    text = sign.plain
    if card.mark:
        text = f"({text})" if size > sign.cell_len + 1 else f"{text}<"
    return Text(_centred(text, size), sign.style)


def _painted_cell(card: Card, pile: Pile, size: int, shade: str, is_last: bool) -> Text:
    paint = _SURFACES[pile.surface]
    sign, colour = _sign(card)[1] if card.name != "" else (paint.empty, paint.ink)
    if pile.surface == "holes" and size > 4:  # a small dot of colour would be lost in the blue
        sign = sign.replace("●", "▐█▌")
    filler = "─" if pile.surface == "lines" and not is_last else " "
    cell = Text(_centred(sign, size, filler), f"{paint.ink} on {shade}")
    cell.highlight_words([sign], colour)
    return cell


def _edge(above: list[str] | None, below: list[str] | None, margin: int, size: int) -> Text:
    """Draw the line between two rows of squares, half of which belongs to each."""
    if above and below:
        styles = [f"{one} on {other}" for one, other in zip(above, below, strict=True)]
    else:
        styles = above or below or []
    return Text.assemble(" " * margin, *((("▀" if above else "▄") * size, one) for one in styles))
