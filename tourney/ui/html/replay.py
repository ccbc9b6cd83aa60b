"""Replays for a browser. Every board and sentence is worked out here, and the script draws them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tourney.games import Game
from tourney.games.board import Board, board_of, whole_board_of
from tourney.replay.frames import Frame
from tourney.replay.narration import CHAPTERS, Narrator
from tourney.text import safe_lines
from tourney.ui.html.pages import render


class _Pool:
    """Nested sequences of text and numbers, each stored once. A sequence holds its items' indexes.

    One step of a game differs little from the last, so this keeps a page small.
    """

    def __init__(self) -> None:
        self.items: list[Any] = []
        self._indexes: dict[Any, int] = {}

    def add(self, value: Any) -> int:
        try:
            return self._indexes[value]
        except KeyError:
            self._indexes[value] = index = self._append(value)
            return index
        except TypeError:  # it is a list or holds one, so it cannot be looked up
            return self._append(value)

    def _append(self, value: Any) -> int:
        if isinstance(value, list | tuple):
            value = [self.add(part) for part in value]
        elif isinstance(value, str) and not value.isprintable():
            value = "\n".join(safe_lines(value))
        elif isinstance(value, bool):
            value = int(value)  # True and 1 share their place
        self.items.append(value)
        return len(self.items) - 1


def replay_page(narrator: Narrator, step: int | None = None, title: str | None = None) -> str:
    """It opens at `step`. If the narrator has a seat, the page holds only what that seat knew."""
    seats = [None, *range(len(narrator.names))] if narrator.seat is None else [narrator.seat]
    game = replay_data(narrator, seats) | {"start": step or 1}
    rules = type(narrator.story.frames[0].game)
    return render("replay.html", title=title or narrator.title(), games=[game], looks=looks(rules))


def looks(game: type[Game]) -> dict[str, str]:
    """The game's own styles and pictures."""
    css, svg = game.resource("board.css"), game.resource("board.svg")
    return {"game": game.name, "css": css or "", "svg": svg or ""}


def replay_data(narrator: Narrator, seats: Sequence[int | None]) -> dict[str, Any]:
    """What `player.js` needs to show a game from each of those seats. `None` sees everything."""
    story, pool = narrator.story, _Pool()
    last = story.frames[-1]
    board = _board(last, seats[0])
    rules = sorted({frame.type.rule for frame in story.frames} - {""})
    data: dict[str, Any] = {
        "id": story.record.id,
        "title": narrator.title(),
        "names": narrator.names,
        "length": len(story.frames),
        "faults": [frame.step for frame in story.frames if frame.fault],
        "rules": {number: last.game.rule_text(number) for number in rules},
        "scoring": board.scoring,
        "legend": pool.add(board.legend),
        "views": [_view(replace(narrator, seat=seat), pool) for seat in seats],
        "pool": pool.items,
    }
    if story.discrepancy:
        return data | {"outcome": [f"The record goes wrong here. {story.discrepancy}"]}
    sheet = narrator.scoresheet()._asdict()
    return data | {"outcome": narrator.outcome(), "ranks": story.record.ranks, "sheet": sheet}


def _view(narrator: Narrator, pool: _Pool) -> dict[str, Any]:
    frames = narrator.frames()
    return {
        "seat": narrator.seat,
        "steps": [frame.step for frame in frames],
        "turns": narrator.turns(),
        "words": [pool.add(_words(narrator, frame)) for frame in frames],
        "boards": [pool.add(tuple(_board(frame, narrator.seat).rows)) for frame in frames],
    }


def _board(frame: Frame, seat: int | None) -> Board:
    game = frame.game
    return whole_board_of(game) if seat is None else board_of(game.view(seat), game.players)


def _words(narrator: Narrator, frame: Frame) -> tuple[Any, ...]:
    """In the order in which `wordsAt` in `player.js` names them."""
    fault = (narrator.fault_reason(frame), narrator.fault_details(frame)) if frame.fault else ()
    return (
        frame.type.kind,
        frame.type.rule,
        frame.type.kind in CHAPTERS,
        narrator.sentence(frame),
        narrator.decision(frame),
        narrator.printed(frame),
        "\n".join(filter(None, fault)),
        frame.forfeited,
    )
