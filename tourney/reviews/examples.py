"""Choosing the single decisions that a review shows, and finding them again in a log."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from tourney.games.board import seat_board
from tourney.log.reader import Log
from tourney.log.record import Record
from tourney.replay.frames import Story
from tourney.replay.moves import Move, Replay
from tourney.reviews.judging import Opinion
from tourney.reviews.report import Example, Review
from tourney.reviews.rollouts import Gains, Rollouts

_CANDIDATES, _PAIRS_EACH = 8, 24  # for a mistake's example
_MAX_POSITIONS = 3
_MIN_GAIN = 0.2  # of a win, for a position to be shown
_MIN_ERRORS = 3.5  # standard errors in its gain
_BATCH, _MAX_PAIRS = 8, 96  # pairs of rollouts, for one position


def clearest_example(cases: Sequence[Opinion], rollouts: Rollouts, steps: float) -> Example:
    """Return a clear case of the commonest pair of actions, after about `steps` of work at most."""
    ((usual, _),) = Counter((case.chose, case.better) for case in cases).most_common(1)
    candidates = [case for case in cases if (case.chose, case.better) == usual][:_CANDIDATES]
    gains, until = [0.0] * len(candidates), rollouts.steps + steps
    for _ in range(_PAIRS_EACH):
        if rollouts.steps >= until:
            break
        for index, case in enumerate(candidates):
            gains[index] += rollouts.gain(case)
    return _example(candidates[gains.index(max(gains))])


def was_outplayed(record: Record, bot: str) -> bool:
    """Return whether another bot finished ahead of `bot`, other than by its forfeit."""
    return record.ranks[record.seats.index(bot)] > 1 and not record.fault_by(bot)


def find_positions(opinions: Sequence[Opinion], rollouts: Rollouts) -> tuple[Example, ...]:
    """Return the decisions at which the judge's action did best, at most one for a lost game."""
    distinct = {
        (repr(case.view), case.chose): (case, Gains())
        for case in opinions
        if case.chose != case.better and was_outplayed(case.record, case.bot)
    }
    hopeful = list(distinct.values())
    while hopeful and rollouts.steps < rollouts.budget:
        case, gains = max(hopeful, key=lambda pair: _hope(pair[1], 2))
        for _ in range(_BATCH):
            gains.add(rollouts.gain(case))
        if gains.count >= _MAX_PAIRS or _hope(gains, 1.5) <= _MIN_GAIN:
            hopeful = [pair for pair in hopeful if pair[1] is not gains]
    by_game: dict[int, Opinion] = {}
    for case, gains in sorted(distinct.values(), key=lambda pair: -pair[1].mean):
        if gains.count > 2 * _BATCH and gains.mean > max(_MIN_GAIN, _MIN_ERRORS * gains.error):
            by_game.setdefault(id(case.record), case)
    return tuple(map(_example, list(by_game.values())[:_MAX_POSITIONS]))


def _hope(gains: Gains, errors: float) -> float:
    """Return the mean gain plus that many standard errors. What is untried comes first."""
    return gains.mean + errors * gains.error if gains.count else 2


def _example(case: Opinion) -> Example:
    frames = Story(case.record).frames
    shown = (frame.step for frame in frames if frame.choice and frame.choice.move >= case.move)
    step = next(shown, len(frames) + 1)
    where = case.record.id, case.move, min(step, len(frames)), case.view.seat
    return Example(*where, case.chose, case.better, before=step - 1)


def needs_position(review: Review, view: Any, players: int) -> bool:
    """Return whether an example is shown with its board: on a grid, or where it stands alone."""
    piles = (pile for row in seat_board(view, players).rows for pile in row.piles)
    return not review.can_cost or any(pile.layout == "grid" or "\n" in pile.text for pile in piles)


def find_example(log: Log, bot: str, example: Example) -> tuple[Record, Any] | None:
    """Return an example's game and the view that the bot had, or None if its id finds another game.

    That can happen in logs that were joined, which repeat their ids.
    """
    record = log.find(example.id)
    for move in (replay := Replay(record)):
        if isinstance(move, Move) and move.number == example.move:
            is_same = (record.seats[move.seat], move.action) == (bot, example.chose)
            return (record, replay.game.view(move.seat)) if is_same else None
    return None
