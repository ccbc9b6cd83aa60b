"""Counting what a bot does in an average game, beside what its opponents do."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal

from tourney.games import game_named
from tourney.games.events import WHOLE, EventType, Note
from tourney.games.forfeits import FORFEIT
from tourney.log.record import Record
from tourney.replay.moves import Replay
from tourney.reviews.report import Habit
from tourney.text import join_words

_MAX_APART = 0.05  # events that come apart less often than this are two names for one thing
_WORTH_NAMING = 0.1  # of the events of one kind
_PLACEHOLDER_WORDS = {  # what stands for each placeholder of a story
    "seat": "it",
    "other": "a rival",
    "card": "a card",
    "cards": "cards",
    "count": "N",
    "token": "something",  # in most games it is any word, such as a move
    "slot": "N",
}


def count_habits(bot: str, records: Sequence[Record]) -> tuple[Habit, ...]:
    """Return the bot's habits, with the largest gap first.

    A kind of event that rivals can do unseen is left out, since a review is sent to the entrant.
    """
    seated = [name for record in records for name in record.seats]
    own = {place for place, name in enumerate(seated) if name == bot}
    # Each measure has an amount for each seat of each game.
    events = defaultdict[str, list[float]](lambda: [0.0] * len(seated))
    points = defaultdict[str, list[float]](lambda: [0.0] * len(seated))
    stories = defaultdict[str, Counter[EventType]](Counter)
    unseen, seats = set(), len(records[0].seats)
    for start, record in zip(range(0, len(seated), seats), records, strict=True):
        counts, sources = _count_events(record, record.seats.index(bot))
        for (kind, seat, is_hidden), count in counts.items():
            what = _event_key(kind)
            events[what][start + seat] += count
            stories[what][kind] += count
            if is_hidden and record.seats[seat] != bot:
                unseen.add(what)
        for source, amounts in sources.items():
            points[source][start : start + seats] = amounts
    habits = [_habit(what, "points", what, points[what], own) for what in points]
    kinds = (*game_named(records[0].game).event_types, FORFEIT)
    has_tokens = any(" token" in kind.story for kind in kinds)
    words = _PLACEHOLDER_WORDS | {"token": "a token"} if has_tokens else _PLACEHOLDER_WORDS
    kept: list[str] = []
    # Of two that coincide, the rules list the cause first, such as a card before what it does.
    for what in dict.fromkeys(key for key in map(_event_key, kinds) if key not in unseen):
        if what in events and not any(
            _always_coincide(events[what], events[other]) for other in kept
        ):
            kept.append(what)
            habits.append(
                _habit(what, "event", _habit_name(stories[what], words), events[what], own)
            )
    return tuple(sorted(habits, key=lambda habit: (-habit.gap, habit.kind, habit.what)))


def _count_events(
    record: Record, own: int
) -> tuple[Counter[tuple[EventType, int, bool]], Mapping[str, Sequence[float]]]:
    """Count a game's events by type, seat and whether `own` missed them. Return its points too."""
    events = [(FORFEIT, fault.seat, False) for fault in record.faults]

    def observe(kind: EventType, note: Note) -> None:
        if (event := note[WHOLE]) and event.seat is not None:
            events.append((kind, event.seat, not note[own]))

    replay = Replay(record)
    replay.game.observer = observe
    replay.check()
    return Counter(events), replay.game.points_by_source() or {"the whole game": record.scores}


def _event_key(kind: EventType) -> str:
    """Return the event's kind, and its card where the rules tell events apart by that."""
    return f"{kind.kind} {kind.card}" if kind.card else kind.kind


def _always_coincide(first: list[float], second: list[float]) -> bool:
    apart = sum(abs(one - other) for one, other in zip(first, second, strict=True))
    # Two events that happen once to every seat of every game need have nothing in common.
    return apart <= _MAX_APART * sum(first) and len(set(first)) > 1


def _habit(
    what: str, kind: Literal["event", "points"], name: str, amounts: list[float], own: set[int]
) -> Habit:
    mine = fmean(amounts[place] for place in own)
    theirs = fmean(amount for place, amount in enumerate(amounts) if place not in own)
    gap = abs(mine - theirs) / (abs(mine) + abs(theirs) + 1)
    return Habit(what, kind, round(mine, 3), round(theirs, 3), round(gap, 3), name)


def _habit_name(stories: Counter[EventType], words: dict[str, str]) -> str:
    """Return what the seat does, from the sentences in which the game tells events of one kind."""
    usual = [kind for kind, count in stories.items() if count >= _WORTH_NAMING * stories.total()]
    phrases = sorted({_verb_phrase(kind, words) for kind in usual or stories})
    distinct = [
        phrase for phrase in phrases if not any(phrase.startswith(f"{each} ") for each in phrases)
    ]
    return join_words(distinct, "or")


def _verb_phrase(kind: EventType, words: dict[str, str]) -> str:
    """Return `plays blammo` for the story `{seat} plays {card} to roll again.`"""
    told = re.search(r"(?:^|, \w+ )\{seat\} (.*)", kind.story)
    if told is None:  # the seat is not the subject of the sentence
        return f'has the event "{_event_key(kind)}"'
    phrase = re.split(r"[:,;] | and |(?<=\}) to (?!\{)", told[1])[0].rstrip(".")
    phrase = re.sub(r"(\bthe (?:\S+ )?|'s )(?:slot )?\{(card|token|slot)\}", r"\1\2", phrase)
    phrase = phrase.replace("slot {slot}", "a slot").replace("{card}", kind.card or "{card}")
    return re.sub(r"\{(\w+)[^}]*\}", lambda name: words[name[1]], phrase)
