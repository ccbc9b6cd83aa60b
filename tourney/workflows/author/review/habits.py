"""What happens to a bot in an average game, beside what happens to its opponents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from tourney.games import game_named
from tourney.replay.frames import events_in
from tourney.replay.moves import Replay
from tourney.runs.record import Record
from tourney.workflows.author.review.report import Habit


def habits_of(bot: str, records: Sequence[Record]) -> tuple[Habit, ...]:
    """With the largest gap first."""
    mine, theirs = Counter[Any](), Counter[Any]()
    for record in records:
        own_seat = record.seats.index(bot)
        for seat, key, amount in _measures(record):
            (mine if seat == own_seat else theirs)[key] += amount
    habits = []
    for kind, what in sorted(mine.keys() | theirs.keys()):
        own = mine[kind, what] / len(records)
        others = theirs[kind, what] / len(records) / (len(records[0].seats) - 1)
        gap = abs(own - others) / (abs(own) + abs(others) + 1)
        habits.append(Habit(what, kind, round(own, 3), round(others, 3), round(gap, 3)))
    return tuple(sorted(habits, key=lambda habit: -habit.gap))


def _measures(record: Record) -> Iterator[tuple[int, tuple[str, str], int]]:
    """A seat, what is measured, and how much of it there was."""
    # Where the rules tell events apart by their card, as they do plays, so do we.
    by_card = {each.kind for each in game_named(record.game).event_types if each.card}
    replay = Replay(record)
    for event in events_in(replay):
        if event.seat is not None:
            named = event.kind in by_card and event.card
            yield event.seat, ("event", f"{event.kind} {event.card}" if named else event.kind), 1
    sources = replay.game.points_by_source() or {"the whole game": list(record.scores)}
    for source, points in sources.items():
        for seat, amount in enumerate(points):
            yield seat, ("points", source), amount
