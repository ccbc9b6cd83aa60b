"""The board of Trash Pandas: a column for each kind of card, so that majorities can be read off."""

from collections.abc import Sequence

from rich.text import Text

from tourney.display.boards.scene import Scene, boxed, side_by_side, spaced
from tourney.display.console import glyph
from tourney.games.pandas import TrashPandasView
from tourney.games.pandas.cards import CARDS, PLACES, TOKENS
from tourney.text import listed

_COLOURS = dict(
    zip(
        CARDS,
        ("red", "yellow", "magenta", "cyan", "green", "bright_blue", "dark_orange", "pink1"),
        strict=True,
    )
)
_LABEL = 8


def draw(scene: Scene) -> list[Text]:
    view: TrashPandasView = scene.view
    cell = min(8, (scene.width - _LABEL) // (len(CARDS) + 1))
    seats = [_seat(scene, seat, cell) for seat in range(len(scene.names))]
    room = scene.height - 3 * len(seats) - 4
    heading = [
        _across("", [(card if cell > 7 else card[: cell - 1]).title() for card in CARDS], cell)
    ]
    if room >= 4 and cell > 5:
        points = [
            "/".join(map(str, PLACES[card][:3])) if card in PLACES else "" for card in CARDS[1:]
        ]
        heading.append(_across("", ["1 each", *points], cell, "dim"))
    piles = [_row("discard", view.discard, (), 0, "", cell), *_turn(scene, roomy=room >= 3)]
    if room >= 6:
        piles.append(Text("* fresh   ^ face up   ? unseen", "dim"))
    return spaced([heading + seats[0], *seats[1:], piles], scene.height)


def _across(label: str, cells: Sequence[str], width: int, style: str = "bold") -> Text:
    line = Text(label.ljust(_LABEL))
    for card, cell in zip(CARDS, cells, strict=True):
        line.append(cell.center(width - 1)[: width - 1] + " ", f"{style} {_COLOURS[card]}")
    return line


def _seat(scene: Scene, seat: int, cell: int) -> list[Text]:
    view: TrashPandasView = scene.whole.view(seat) if scene.whole else scene.view
    known, face_up = view.known[seat], view.face_up[seat]
    hand, fresh, stash = (
        (view.hand, view.fresh, view.stash)
        if seat == view.seat
        else (known.hand, (), known.stash + face_up)
    )
    note = f"has {listed(known.either)}; " if known.either else ""
    note += (
        f"{scene.whole.scores()[seat]} points"
        if scene.whole
        else f"{view.stash_sizes[seat]} stashed"
    )
    return [
        scene.nameplate(seat, seat == view.turn, note),
        _row("hand", hand, fresh, view.hand_sizes[seat] - len(hand), "*", cell),
        _row("stash", stash, face_up, view.stash_sizes[seat] - len(stash), "^", cell, solid=True),
    ]


def _row(
    label: str,
    cards: Sequence[str],
    marked: Sequence[str],
    unseen: int,
    mark: str,
    width: int,
    solid: bool = False,
) -> Text:
    line = Text().append(label.rjust(_LABEL - 1) + " ", "dim")
    for card in CARDS:
        count, colour = cards.count(card), _COLOURS[card]
        if count:
            chip = f"{count:2}{mark if card in marked else ' '}".center(width - 1)
            line.append(chip, f"bold black on {colour}" if solid else f"bold {colour}")
        else:
            line.append(glyph("·", ".").center(width - 1), "dim")
        line.append(" ")
    return line.append(f"{unseen:2}?", "reverse" if solid else "bold") if unseen else line


def _turn(scene: Scene, roomy: bool) -> list[Text]:
    view: TrashPandasView = scene.view
    repeat = scene.event is not None and scene.event.kind == "repeat"
    die = Text((view.die or "").center(6), "bold red" if repeat else "bold")
    tokens = Text(" ").join(_token(view, token) for token in TOKENS)
    status = _status(scene)
    if not roomy:
        return [
            Text.assemble(
                ("   deck ", "dim"),
                (f"{view.deck_size:<3}", "bold"),
                ("die ", "dim"),
                die,
                "  ",
                status,
            ),
            tokens,
        ]
    deck = boxed(Text(f"{view.deck_size:^4}", "bold"), "dim", "deck")
    return [
        *side_by_side(
            [deck, boxed(die, "red" if repeat else "dim", "die"), [Text(), status, Text()]], "  "
        ),
        tokens,
    ]


def _token(view: TrashPandasView, token: str) -> Text:
    if view.resolution and view.resolution.token == token:
        return Text(f"<{token}>", "bold black on yellow")
    return Text(f"[{token}]", "bold black on green") if token in view.tokens else Text(token, "dim")


def _status(scene: Scene) -> Text:
    view: TrashPandasView = scene.view
    if view.theft:
        return Text(f"theft from a {view.theft.source}", "bold red")
    if view.resolution and view.resolution.again:
        return Text("twice, by a pie", "bold magenta")
    return Text("bonus turn" if view.bonus else "", "bold green")
