"""Replays for a browser. Every board and sentence is worked out here, and the script draws them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from random import Random
from statistics import fmean
from typing import Any

from tourney.display.pages import render
from tourney.errors import TourneyError
from tourney.games import Game
from tourney.games.resources import find_rule, read_resource
from tourney.replay.frames import Frame
from tourney.replay.narration import CHAPTERS, Narrator, outcome, scoresheet
from tourney.text import escape_lines

_FORMULA = re.compile(r"\bstream \w|\bbelow\(")
_GUESSES = 4
_MOST_LISTED = 60  # legal actions; Go's 361 at every step would be most of a page


class _SharedValues:
    """Nested sequences of text and numbers, each stored once. A sequence holds its items' indexes.

    One step of a game differs little from the last, so this keeps a page small.
    """

    def __init__(self) -> None:
        self.items: list[Any] = []
        self._indexes: dict[Any, int] = {}

    def add(self, value: Any) -> int:
        """Store a value unless it is there already, and return its index."""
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
            value = "\n".join(escape_lines(value))
        elif isinstance(value, bool):
            value = int(value)  # True and 1 share their place
        self.items.append(value)
        return len(self.items) - 1


def replay_page(
    narrator: Narrator, step: int | None = None, title: str | None = None, **values: str
) -> str:
    """Return a page that opens at `step`. With a seat, it holds only what that seat knew.

    The `values` may be the `nonce` of a site's scripts, and the address of a link `back` to it.
    """
    game = replay_data(narrator) | {"start": step_on_page(narrator, step or 1)}
    looks, title = game_assets(type(narrator.story.game)), title or narrator.title()
    return render("replay/templates/replay.html", title=title, games=[game], looks=looks, **values)


def step_on_page(narrator: Narrator, step: int) -> int:
    """Return the number under which the page shows a step of the whole game."""
    return max(1, narrator.number_of(step))


def game_assets(game: type[Game]) -> dict[str, str]:
    """Return the game's own styles and pictures."""
    css, svg = read_resource(game, "board.css"), read_resource(game, "board.svg")
    return {"game": game.name, "css": css, "svg": svg}


def replay_data(narrator: Narrator) -> dict[str, Any]:
    """Return what `player.js` needs to show a game from the narrator's seat, or else from any."""
    story, frames, shared = narrator.story, narrator.frames, _SharedValues()
    if not frames:
        raise TourneyError(f"Game {story.record.id} has no step to show. Try --plain.")
    seats = [None, *range(len(narrator.names))] if narrator.seat is None else [narrator.seat]
    numbers = {frame.step: number for number, frame in enumerate(frames, 1)}
    board = frames[-1].board(narrator.seat)
    brief = narrator.abridged()
    rules = sorted({frame.type.rule for frame in frames} - {""})
    data: dict[str, Any] = {
        "id": story.record.id,
        "title": narrator.title(),
        "names": narrator.names,
        "length": len(frames),
        "faults": [numbers[frame.step] for frame in frames if frame.fault],
        "mistakes": [numbers[step] - 1 for step in narrator.better if step in numbers],
        "rules": {rule: _words_and_formula(find_rule(type(story.game), rule)) for rule in rules},
        "scoring": board.scoring,
        "legend": shared.add(board.legend),
        "views": [_view(replace(brief, seat=seat), numbers, shared) for seat in seats],
        "pool": shared.items,
    }
    if story.discrepancy:
        return data | {"outcome": [narrator.discrepancy()]}
    data |= {"banner": next(outcome(brief)), "outcome": list(outcome(narrator))}
    return data | {"ranks": story.record.ranks, "sheet": scoresheet(narrator)._asdict()}


def _words_and_formula(rule: str) -> tuple[str, str]:
    """Split a rule into what players need, and how its chance follows from the deal (A4)."""
    sentences = re.split(r"(?<=\.) ", rule)
    formula = [sentence for sentence in sentences if _FORMULA.search(sentence)]
    return " ".join(one for one in sentences if one not in formula), " ".join(formula)


def _view(narrator: Narrator, numbers: Mapping[int, int], shared: _SharedValues) -> dict[str, Any]:
    """Return the words, boards and scores of one seat's view, or of the view of everything."""
    frames = narrator.frames
    scores = ((numbers[step], scores) for step, scores in _scores(narrator))
    return {
        "seat": narrator.seat,
        "steps": [numbers[frame.step] for frame in frames],
        "turns": [numbers[step] for step in narrator.turns()],
        "words": [shared.add(_words(narrator, frame)) for frame in frames],
        "boards": [shared.add(tuple(frame.board(narrator.seat).rows)) for frame in frames],
        "scores": [next(equal) for _, equal in groupby(scores, key=itemgetter(1))],
    }


def _scores(narrator: Narrator) -> Iterator[tuple[int, Sequence[float]]]:
    """Yield the scores at some steps. Hidden cards may count, so a seat guesses from its view."""
    story, frames = narrator.story, narrator.frames
    can_sample = story.game.can_sample(story.game.options)
    for frame in frames[:-1]:
        if narrator.seat is None:
            yield frame.step, frame.game.scores()
        elif can_sample and (choice := narrator.choice(frame)) and choice.view:
            rng = Random(0)
            guesses = [choice.view.sample(rng).scores() for _ in range(_GUESSES)]
            yield frame.step, tuple(round(fmean(seat), 2) for seat in zip(*guesses, strict=True))
    if not story.discrepancy:
        yield frames[-1].step, story.record.scores


def _words(narrator: Narrator, frame: Frame) -> tuple[Any, ...]:
    """Return what is said of a step, in the order of `wordsAt` in `player.js`."""
    return (
        frame.type.kind,
        frame.type.rule,
        frame.type.kind in CHAPTERS,
        narrator.sentence(frame),
        narrator.remark(frame),
        narrator.decision(frame, most_listed=_MOST_LISTED),
        narrator.printed(frame),
        narrator.fault_report(frame),
        frame.forfeited,
    )
