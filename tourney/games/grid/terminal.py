"""The grid games in a terminal: each seat's slots, the held card and the piles."""

from rich.text import Text

from tourney.games.drawing import Scene, boxed, side_by_side, spaced
from tourney.games.grid.view import GridView

_SHORT = {"wild": "W", "stop": "S", "trashed": "T"}
_STYLES = {"wild": "yellow", "K": "yellow", "trashed": "red", "stop": "red", "J": "red", "Q": "red"}


def draw(scene: Scene) -> list[Text]:
    view: GridView = scene.view
    seats = range(len(view.grids))
    tall = scene.height >= 4 * len(seats) + 4
    inner = max(2, min(4, scene.width // max(8, view.options.slots) - 2))
    blocks = [[_nameplate(scene, seat), *_grid(scene, seat, inner, tall)] for seat in seats]
    if not tall:
        slots = "".join(f"{slot:2}".center(inner + 2) for slot in range(1, view.options.slots + 1))
        blocks[0].insert(0, Text(slots, "dim"))
    piles = _piles(scene)
    if scene.height > sum(map(len, blocks)) + len(piles) + len(blocks):
        piles.append(Text(marks(view), "dim"))
    return spaced([*blocks, piles], scene.height)


def marks(view: GridView) -> str:
    return f"{'W wild  S stop  T trashed' if view.game == 'trashed' else 'K wild'}  dim: face down"


def _nameplate(scene: Scene, seat: int) -> Text:
    view: GridView = scene.view
    won, wins = view.hands_won[seat], view.options.wins
    pips = "●" * won + "○" * (wins - won)
    return scene.nameplate(
        seat, seat == view.holder, f"{'out! ' * (seat in view.gone_out)}{pips} {won}/{wins}"
    )


def _grid(scene: Scene, seat: int, inner: int, tall: bool) -> list[Text]:
    cards, event = [], scene.event
    for slot, card in enumerate(scene.view.grids[seat], 1):
        if card:
            owner = event and (event.seat if event.other is None else event.other)
            touched = event is not None and (owner, event.slot) == (seat, slot)
            cards.append(_face_up(card, slot, inner, tall, touched))
        else:
            under = scene.whole.face_down[seat][slot - 1] if scene.whole else None
            cards.append(_face_down(under, slot, inner, tall))
    return side_by_side(cards)


def _face_up(card: str, slot: int, inner: int, tall: bool, touched: bool) -> list[Text]:
    colour = _STYLES.get(card, "green")
    face = Text(_face(card, inner), f"bold {colour}{' reverse' * touched}")
    return (
        boxed(face, colour, str(slot))
        if tall
        else [Text.assemble(("[", colour), face, ("]", colour))]
    )


def _face_down(under: str | None, slot: int, inner: int, tall: bool) -> list[Text]:
    face = Text(_face(under, inner), "dim") if under else Text("▒" * inner, "blue")
    return boxed(face, "blue", str(slot), "┊") if tall else [Text.assemble(" ", face, " ")]


def _face(card: str, width: int) -> str:
    text = _SHORT.get(card, card)
    return text.rjust(2).center(width)


def _piles(scene: Scene) -> list[Text]:
    view: GridView = scene.view

    def pile(card: str | None, label: str, style: str = "dim") -> list[Text]:
        face = Text(
            (card or "").center(7), f"bold {_STYLES.get(card or '', 'none')}".removesuffix(" none")
        )
        return boxed(face, style, label)

    top = view.discard[-1] if view.discard else None
    facts = [
        Text(f"hand {view.hand}", "bold"),
        Text(f"{len(view.discard)} discarded", "dim"),
        Text(),
    ]
    cards = [
        pile(str(view.deck_size), "deck"),
        pile(top, "discard"),
        pile(view.held, "held", "bold" if view.held else "dim"),
    ]
    return side_by_side([*cards, facts], " ")
