"""A game in plain words, for everyone or as one seat saw it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import msgspec
from rich.console import Group
from rich.text import Text

from tourney.games import Event, game_named
from tourney.games.events import story_for
from tourney.replay.frames import Choice, Frame, Story
from tourney.runs.evidence import Evidence, SeatEvidence
from tourney.settings import Limits
from tourney.text import counted, listed
from tourney.ui.numbers import duration
from tourney.ui.terminal.console import Column, safe, styled, table_of

SEAT_STYLES = ("bold cyan", "bold magenta", "bold green", "bold yellow")


def sentence(event: Event, template: str, names: Sequence[str]) -> Text:
    words: dict[str, Any] = msgspec.structs.asdict(event)
    words["card"] = event.card or "a card"
    words["cards"] = listed(event.cards or ()) or counted(event.count or 0, "card")
    text = Text()
    for index, part in enumerate(template.replace("}", "{").split("{")):
        if index % 2 == 0:
            text.append(part)
        elif part in ("seat", "other"):
            text.append(safe(names[words[part]]), SEAT_STYLES[words[part]])
        else:
            text.append(str(words[part]), "bold")
    return text


def told_to(event: Event, names: Sequence[str]) -> Text:
    """An event from a view."""
    return sentence(event, story_for(event), names)


@dataclass
class Narrator:
    """With a `seat`, it tells only what that seat knew."""

    story: Story
    evidence: Evidence | None
    limits: Limits | None
    seat: int | None = None
    names: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.names = tuple(map(safe, self.story.record.seats))

    def frames(self) -> list[Frame]:
        return [frame for frame in self.story.frames if frame.event(self.seat)]

    def title(self) -> str:
        record = self.story.record
        return f"{game_named(record.game).title}, game {record.id}, round {record.round}"

    def sentence(self, frame: Frame) -> Text:
        event = frame.event(self.seat)
        assert event
        text = sentence(event, frame.note[0].story, self.names)
        if frame.fault:
            text.remove_suffix(".")
            text.append(f": {frame.fault.kind}.", "bold red")
        return text

    def choice(self, frame: Frame) -> Choice | None:
        """Nobody learns what another seat was asked (A3)."""
        return frame.choice if frame.choice and self.seat in (None, frame.choice.seat) else None

    def _evidence_of(self, seat: int) -> SeatEvidence:
        return (
            self.evidence.seats[seat]
            if self.evidence and self.seat in (None, seat)
            else SeatEvidence()
        )

    def seconds(self, choice: Choice) -> float | None:
        times = self._evidence_of(choice.seat).times
        return times[choice.decision - 1] / 1e6 if 0 < choice.decision <= len(times) else None

    def decision(self, frame: Frame) -> Text | None:
        """The actions that were open, the one that was taken, and the time that it took."""
        choice = self.choice(frame)
        if choice is None:
            return None
        name = styled(self.names[choice.seat], SEAT_STYLES[choice.seat])
        if not choice.move:
            return Text.assemble(
                name, " had only ", (str(choice.action), "bold"), ", so was not asked (A3)."
            )
        text = Text.assemble(
            f"Move {choice.move}: ", name, "" if choice.decision else "'s stand-in"
        )
        text.append_text(
            Text.assemble(" chose ", (choice.action, "bold reverse"))
            if choice.action
            else Text(" failed")
        )
        if (seconds := self.seconds(choice)) is not None:
            limit = f" of {duration(self.limits.move_time)}" if self.limits else ""
            text.append(f" in {duration(seconds)}{limit}", "dim")
        return text.append(f"; open: {', '.join(choice.legal)}")

    def printed(self, frame: Frame) -> str:
        """At the first and last steps, also what bots printed before and after their moves."""
        choice, frames = self.choice(frame), self.story.frames
        text = (
            self._evidence_of(choice.seat).printed(choice.decision)
            if choice and choice.decision
            else ""
        )
        for seat, name in enumerate(self.names) if frame in (frames[0], frames[-1]) else ():
            seat_evidence = self._evidence_of(seat)
            outside = seat_evidence.printed(
                0 if frame is frames[0] else len(seat_evidence.times) + 1
            )
            text += f"({name}) {outside}" if outside else ""
        return text

    def fault_reason(self, frame: Frame) -> str:
        return self._evidence_of(frame.fault.seat).reason if frame.fault else ""

    def fault_details(self, frame: Frame) -> str:
        seat_evidence = self._evidence_of(frame.fault.seat) if frame.fault else SeatEvidence()
        return seat_evidence.traceback + (
            f"To see it again: {seat_evidence.reproduce}" if seat_evidence.reproduce else ""
        )

    def scoresheet(self) -> Group:
        record, game = self.story.record, self.story.frames[-1].game
        rows: list[list[Text | str]] = [
            [heading, *cells] for heading, cells in game.scoresheet().items()
        ]
        rows.append([styled(cell, "bold") for cell in ("score", *record.scores)])
        rows.append([styled(cell, "bold") for cell in ("rank", *record.ranks)])
        columns = [Column(""), *(Column(name, "center") for name in self.names)]
        key = Text(f"Rule {game.scoring_rule}: {game.scoresheet_key}", "dim")
        return Group(key, table_of(columns, rows))

    def outcome(self) -> list[str]:
        """Who won, and what decided between seats with equal scores."""
        record, game = self.story.record, self.story.frames[-1].game
        first = [name for name, rank in zip(self.names, record.ranks, strict=True) if rank == 1]
        lines = [f"{first[0]} wins." if len(first) == 1 else f"{listed(first)} share first place."]
        lines += [
            f"{self.names[fault.seat]} forfeited ({fault.kind}), and ranks last (A7)."
            for fault in record.faults
        ]
        merits = game.merits()
        left = sorted(
            (seat for seat in range(game.players) if not record.fault_of(seat)),
            key=merits.__getitem__,
        )
        for behind, ahead in pairwise(left):
            if merits[ahead][0] == merits[behind][0]:
                lines.append(self._tie_break(ahead, behind, merits))
        return lines

    def _tie_break(self, ahead: int, behind: int, merits: list[tuple[int, ...]]) -> str:
        game, one, other = self.story.frames[-1].game, self.names[ahead], self.names[behind]
        for words, mine, theirs in zip(
            game.tie_breaks, merits[ahead][1:], merits[behind][1:], strict=True
        ):
            if mine != theirs:
                counts = "" if isinstance(mine, bool) else f", {mine} to {theirs}"
                return (
                    f"Tie-break ({game.ranking_rule}):"
                    f" {one} is ahead of {other} by {words}{counts}."
                )
        return f"{other} and {one} are equal in every tie-break ({game.ranking_rule})."
