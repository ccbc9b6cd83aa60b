"""A game in plain words, for everyone or as one seat saw it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise, zip_longest
from string import Formatter
from typing import Literal, NamedTuple, Self

from tourney.errors import TourneyError
from tourney.games import Event, Game, View
from tourney.games.events import EventType
from tourney.log.record import Evidence, SeatEvidence
from tourney.replay.frames import Choice, Frame, Story
from tourney.settings import Limits, check_range
from tourney.text import (
    cut_in_middle,
    escape_controls,
    format_duration,
    join_words,
    pluralize,
    shorten,
)

CHAPTERS = ("turn", "hand")  # the kinds of event that start a new paragraph, if a game has them

Span = tuple[str, int | Literal["", "value", "chosen", "aside", "fault", "better"]]
"""Some words, and the role that decides their colour. A number says that they name that seat."""
Sentence = tuple[Span, ...]
_LONGEST_NAME = 16  # in a caption


def say(*parts: str | Span) -> Sentence:
    """Join plain words and words with a role into a sentence."""
    return tuple((part, "") if isinstance(part, str) else part for part in parts if part)


def plain_text(sentence: Sentence) -> str:
    """Return a sentence without its roles."""
    return "".join(text for text, _ in sentence)


def build_sentence(
    game: type[Game], kind: EventType, event: Event, names: Sequence[str], view: Callable[[], View]
) -> Sentence:
    """Fill an event's values into the story of its type.

    A game's `wording.py` may first change both. Only then is `view` called, for the view of a seat
    that has seen the event.
    """
    story, sentence = kind.story, say()
    if wording := game.part("wording"):
        story, event = wording.reword(story, event, view())
    for words, key, _, _ in Formatter().parse(story):
        sentence += say(words, _value(event, key, names) if key else "")
    return sentence


def _value(event: Event, key: str, names: Sequence[str]) -> Span:
    """Word one field of an event. Cards that the seat may not see are only counted."""
    value = getattr(event, key)
    if key in ("seat", "other"):
        return names[value], value
    if key == "cards":
        return join_words(value or ()) or pluralize(event.count or 0, "card"), "value"
    return "a card" if key == "card" and not value else str(value), "value"


@dataclass
class Narrator:
    """The words for each step of a story. With a `seat`, they hold only what that seat knew."""

    story: Story
    evidence: Evidence | None = None
    limits: Limits | None = None
    seat: int | None = None
    better: dict[int, str] = field(default_factory=dict)
    """For some steps that show a move, the action that would have been better."""
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.names = self.names or tuple(map(escape_controls, self.story.record.seats))

    def abridged(self) -> Self:
        """Return a narrator with short names, for a caption that has little room."""
        names = tuple(cut_in_middle(name, _LONGEST_NAME, "…") for name in self.names)
        return replace(self, names=names)

    @cached_property
    def frames(self) -> list[Frame]:
        """The steps that the seat saw."""
        return [frame for frame in self.story.frames if frame.event(self.seat)]

    def number_of(self, step: int) -> int:
        """Count the steps that are shown up to that step of the whole game.

        A seat gets numbers of its own, as gaps would tell it what the others did unseen (A3).
        """
        return sum(frame.step <= step for frame in self.frames)

    def step_numbered(self, number: int) -> int:
        """Return the step of the whole game that is shown under this number. 0 is the start."""
        check_range("In this game, --step", number, 0, len(self.frames))
        return number and self.frames[number - 1].step

    def discrepancy(self) -> str:
        """Say that the record goes wrong. A seat is not told how, as that may name hidden moves."""
        how = self.story.discrepancy if self.seat is None else "The whole game's replay says how."
        return f"The record goes wrong here. {how}"

    def title(self) -> str:
        """Name the game, its id and its round."""
        record = self.story.record
        return f"{self.story.game.title}, game {record.id}, round {record.round}"

    def _name(self, seat: int) -> Span:
        return self.names[seat], seat

    def sentence(self, frame: Frame) -> Sentence:
        """Say what happened at a step that the seat saw."""
        if fault := frame.fault:
            return say(self._name(fault.seat), " forfeits the game", (f": {fault.kind}.", "fault"))
        event, view = frame.event(self.seat), partial(frame.game.view, self.seat or 0)
        assert event
        return build_sentence(type(frame.game), frame.type, event, self.names, view)

    def find_steps(self, kind: str) -> list[int]:
        """Return the steps at which the seat saw an event of that kind."""
        return [frame.step for frame in self.frames if frame.type.kind == kind]

    def turns(self) -> list[int]:
        """Return the steps at which turns start, or the moves if the game announces no turns."""
        moves = [one.step for one in self.frames if self.choice(one) or one.type.kind == "move"]
        return self.find_steps("turn") or moves

    def choice(self, frame: Frame) -> Choice | None:
        """Return the choice that led to a step, unless it was another seat's (A3)."""
        return frame.choice if frame.choice and self.seat in (None, frame.choice.seat) else None

    def _evidence_of(self, seat: int) -> SeatEvidence:
        evidence = self.evidence if self.seat in (None, seat) else None
        return evidence.seats[seat] if evidence else SeatEvidence()

    def seconds(self, choice: Choice) -> float | None:
        """Return how long a choice took, if that was measured and the seat may know it."""
        times = self._evidence_of(choice.seat).times
        return times[choice.decision - 1] / 1e6 if 0 < choice.decision <= len(times) else None

    def _timing(self, choice: Choice) -> str:
        """Say how long a choice took, and how long it might have taken."""
        if (seconds := self.seconds(choice)) is None or self.limits is None:
            return "" if seconds is None else f" in {format_duration(seconds)}"
        limit = format_duration(self.limits.move_time)
        if bank := self.limits.game_time:
            left = max(0, bank - self._evidence_of(choice.seat).spent(choice.decision - 1))
            limit = f"{format_duration(left)} left" if left <= self.limits.move_time else limit
        return f" in {format_duration(seconds)} of {limit}"

    def decision(self, frame: Frame, most_listed: int = 0, is_told: bool = False) -> Sentence:
        """Give the choice unless that `is_told`, the time taken, and the legal actions.

        If there are more of those than `most_listed`, they are only counted.
        """
        if (choice := self.choice(frame)) is None:
            return ()
        name, legal = self._name(choice.seat), choice.legal
        if not choice.move:
            return say(name, " had only ", (legal[0], "value"), ", so it was not asked (rule A3).")
        # The gaps in the record's numbers would tell a seat how often the others were asked (A3).
        own_number = f"Decision {choice.decision}: " if choice.decision else ""
        did = say(" decided") if is_told else say(" chose ", (str(choice.action), "chosen"))
        is_long = 0 < most_listed < len(legal)
        return (
            *say(f"Move {choice.move}: " if self.seat is None else own_number, name),
            *say("" if choice.decision else "'s stand-in"),
            *(did if choice.action else say(" failed")),
            (self._timing(choice), "aside"),
            *say(f", from {len(legal)} legal ones." if is_long else f"; legal: {', '.join(legal)}"),
        )

    def point_out(self, step: int, better: str) -> None:
        """Mark `better` as the better action at the next decision. Raises TourneyError."""
        for frame in self.story.frames[step:]:
            if (choice := self.choice(frame)) and choice.move:
                others = [action for action in choice.legal if action != choice.action]
                if better not in others:
                    choices = f"{join_words(others, 'or')}, and not {shorten(better, 40)!r}"
                    raise TourneyError(f"At the next decision, the better action can be {choices}.")
                self.better[frame.step] = better
                return
        raise TourneyError(f"No decision comes after step {self.number_of(step)}.")

    def remark(self, frame: Frame) -> Sentence:
        """Say that a stand-in takes over at this step, or that another action was better."""
        later = self.story.frames[frame.step :] if frame.fault or self.better else ()
        if frame.fault and any(one.choice and one.choice.action for one in later):
            return say("A stand-in plays on for ", self._name(frame.fault.seat), ", at random.")
        coming = next((one for one in later if one.event(self.seat)), None)
        for one, opening in ((coming, "Next it chose "), (frame, "It chose ")):
            if one and one.step in self.better and (choice := self.choice(one)):
                chose, better = f'"{choice.action}"', f'"{self.better[one.step]}"'
                return say(opening, (chose, "fault"), ". ", (better, "better"), " was better.")
        return ()

    def printed(self, frame: Frame) -> str:
        """Return what the bot printed as it chose.

        The first and the last step also have what the bots printed before and after their moves.
        """
        text, is_first = "", frame is self.frames[0]
        if (choice := self.choice(frame)) and choice.decision:
            text = self._evidence_of(choice.seat).printed(choice.decision)
        for seat, name in enumerate(self.names) if is_first or frame is self.frames[-1] else ():
            evidence = self._evidence_of(seat)
            if outside := evidence.printed(0 if is_first else len(evidence.times) + 1):
                text += f"({name}) {outside}"
        return text

    def fault_reason(self, frame: Frame) -> str:
        """Return the cause of a fault at this step in one line, or "" if there is none."""
        return self._evidence_of(frame.fault.seat).reason if frame.fault else ""

    def fault_report(self, frame: Frame) -> str:
        """Return the cause and traceback of a fault at this step, and the command to repeat it."""
        evidence = self._evidence_of(frame.fault.seat) if frame.fault else SeatEvidence()
        again = evidence.reproduce and f"To see it again: {evidence.reproduce}"
        return "\n".join(filter(None, (evidence.reason, evidence.traceback.rstrip("\n"), again)))


class Scoresheet(NamedTuple):
    """The table that ends a replay. Each row is a heading, and then a cell for each seat."""

    key: str
    rows: list[tuple[str, ...]]
    totals: list[tuple[str, ...]]


def scoresheet(narrator: Narrator) -> Scoresheet:
    """Return the scores and ranks, under the points that they came from."""
    record, game = narrator.story.record, narrator.story.game
    totals = [("score", *map("{:.10g}".format, record.scores)), ("rank", *map(str, record.ranks))]
    if narrator.seat is not None and game.actor is not None:
        return Scoresheet("", [], totals)  # a forfeit ended it before the cards were shown
    key = filter(None, (game.scoring_rule and f"Rule {game.scoring_rule}", game.scoresheet_key))
    rows = [(heading, *cells) for heading, cells in game.scoresheet().items()]
    return Scoresheet(": ".join(key), rows, totals)


def outcome(narrator: Narrator) -> Iterator[str]:
    """Say who won or what each side got, then who forfeited, and then what broke any tie."""
    record, game, names = narrator.story.record, narrator.story.game, narrator.names
    scoring = record.scoring()
    seats = [side[0] for side in scoring.sides]
    first = [names[seat] for seat in seats if record.ranks[seat] == 1]
    if scoring.bounds:
        yield ", ".join(f"{names[seat]} gets {record.scores[seat]:.10g}" for seat in seats) + "."
    else:
        yield f"{join_words(first)} {'wins' if len(first) == 1 else 'share first place'}."
    price = "scores the least (A9)" if scoring.bounds else "ranks last (A7)"
    for fault in record.faults:
        yield f"{names[fault.seat]} forfeited ({fault.kind}), and {price}."
        if scoring.bounds and game.actor is None and fault.move < len(record.moves):
            yield f"A stand-in finished the game for {names[fault.seat]}, at random (A8)."
    merits, out = game.merits(), {scoring.side_of(fault.seat)[0] for fault in record.faults}
    left = sorted((seat for seat in seats if seat not in out), key=merits.__getitem__)
    for behind, ahead in () if scoring.bounds else pairwise(left):
        if merits[ahead][1:] and merits[ahead][0] == merits[behind][0]:
            yield _tie_break(narrator, ahead, behind)


def _tie_break(narrator: Narrator, ahead: int, behind: int) -> str:
    """Say which tie-break decided between two seats with equal scores."""
    game, one, other = narrator.story.game, narrator.names[ahead], narrator.names[behind]
    merits, rule = game.merits(), game.ranking_rule and f" ({game.ranking_rule})"
    for words, mine, theirs in zip_longest(game.tie_breaks, merits[ahead][1:], merits[behind][1:]):
        if mine != theirs:
            counts = "" if isinstance(mine, bool) else f", {mine} to {theirs}"
            return f"Tie-break{rule}: {one} is ahead of {other} by {words or 'merit'}{counts}."
    return f"{other} and {one} are equal in every tie-break{rule}."
