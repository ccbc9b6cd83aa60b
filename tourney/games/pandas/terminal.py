"""Trash Pandas in a terminal: a column for each kind of card, so that majorities stand out."""

from collections.abc import Sequence

from rich.text import Text

from tourney.games.drawing import Scene, boxed, side_by_side, spaced
from tourney.games.pandas.board import seen_cards, status
from tourney.games.pandas.cards import CARDS, PLACES, TOKENS
from tourney.games.pandas.view import TrashPandasView

_COLOURS = dict(
    zip(
        CARDS,
        ("red", "yellow", "magenta", "cyan", "green", "bright_blue", "dark_orange", "pink1"),
        strict=True,
    )
)
_LABEL = 8


def marks(view: TrashPandasView) -> str:
    return "*fresh  ^face up  ?unseen  +hand or stash"


def draw(scene: Scene) -> list[Text]:
    view: TrashPandasView = scene.view
    cell = min(8, (scene.width - _LABEL) // (len(CARDS) + 1))
    seats = [_seat(scene, seat, cell) for seat in range(len(scene.names))]
    room = scene.height - 3 * len(seats) - 4
    heading = [_across("", [(card if cell > 7 else card[:3]).title() for card in CARDS], cell)]
    if room >= 4 and cell > 5:
        points = [
            "/".join(map(str, PLACES[card][:3])) if card in PLACES else "" for card in CARDS[1:]
        ]
        heading.append(_across("", ["1 each" if cell > 6 else "1 ea.", *points], cell, "dim"))
    piles = [_row("discard", _chips(view.discard), 0, cell), *_turn(scene, roomy=room >= 3)]
    if room >= 4:
        piles.append(Text(marks(view), "dim"))
    return spaced([heading + seats[0], *seats[1:], piles], scene.height)


def _across(label: str, cells: Sequence[str], width: int, style: str = "bold") -> Text:
    line = Text(label.ljust(_LABEL))
    for card, cell in zip(CARDS, cells, strict=True):
        line.append(cell.center(width - 1)[: width - 1] + " ", f"{style} {_COLOURS[card]}")
    return line


def _seat(scene: Scene, seat: int, cell: int) -> list[Text]:
    view: TrashPandasView = scene.whole.view(seat) if scene.whole else scene.view
    known, face_up = view.known[seat], view.face_up[seat]
    hand, fresh, stash = seen_cards(view, seat)
    note = (
        f"{scene.whole.scores()[seat]} points"
        if scene.whole
        else f"{view.stash_sizes[seat]} stashed"
    )
    in_hand = _chips(hand, fresh, "*") | {
        card: f"{hand.count(card) or ''}+{known.either.count(card)}" for card in known.either
    }
    return [
        scene.nameplate(seat, seat == view.turn, note),
        _row("hand", in_hand, view.hand_sizes[seat] - len(hand), cell),
        _row("stash", _chips(stash, face_up, "^"), view.stash_sizes[seat] - len(stash), cell),
    ]


def _chips(cards: Sequence[str], marked: Sequence[str] = (), mark: str = "") -> dict[str, str]:
    return {card: f"{cards.count(card):2}{mark if card in marked else ' '}" for card in cards}


def _row(label: str, chips: dict[str, str], unseen: int, width: int) -> Text:
    line, solid = Text().append(label.rjust(_LABEL - 1) + " ", "dim"), label == "stash"
    for card, colour in _COLOURS.items():
        if card in chips:
            line.append(
                chips[card].center(width - 1), f"black on {colour}" if solid else f"bold {colour}"
            )
        else:
            line.append("·".center(width - 1), "dim")
        line.append(" ")
    return line.append(f"{unseen:2}?", "reverse" if solid else "bold") if unseen else line


def _turn(scene: Scene, roomy: bool) -> list[Text]:
    view: TrashPandasView = scene.view
    repeat = scene.event is not None and scene.event.kind == "repeat"
    die = Text((view.die or "").center(6), "bold red" if repeat else "bold")
    tokens = Text(" ").join(_token(view, token) for token in TOKENS)
    note = _note(view)
    if not roomy:
        return [
            Text.assemble(
                ("   deck ", "dim"),
                (f"{view.deck_size:<3}", "bold"),
                ("die ", "dim"),
                die,
                "  ",
                note,
            ),
            tokens,
        ]
    deck = boxed(Text(f"{view.deck_size:^4}", "bold"), "dim", "deck")
    return [
        *side_by_side(
            [deck, boxed(die, "red" if repeat else "dim", "die"), [Text(), note, Text()]], "  "
        ),
        tokens,
    ]


def _token(view: TrashPandasView, token: str) -> Text:
    if view.resolution and view.resolution.token == token:
        return Text(f"<{token}>", "black on yellow")
    return Text(f"[{token}]", "black on green") if token in view.tokens else Text(token, "dim")


def _note(view: TrashPandasView) -> Text:
    doubled = view.resolution and view.resolution.again
    return Text(status(view), f"bold {'red' if view.theft else 'magenta' if doubled else 'green'}")
