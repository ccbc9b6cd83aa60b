"""A game's story as text: in the terminal's colours, as lines for a pipe, or as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from tourney.display.console import (
    abridged,
    console,
    print_lines,
    print_result,
    printable,
    styled,
)
from tourney.games import Game
from tourney.games.resources import find_rule
from tourney.replay.board import SEAT_STYLES, Scene
from tourney.replay.frames import Frame
from tourney.replay.narration import (
    CHAPTERS,
    Narrator,
    Sentence,
    outcome,
    plain_text,
    say,
    scoresheet,
)
from tourney.text import escape_lines

_STYLES: dict[object, str] = {
    **dict(enumerate(SEAT_STYLES)),
    "value": "bold",
    "chosen": "bold reverse",
    "aside": "dim",
    "fault": "bold red",
    "better": "bold green",
}
_BOARD_WIDTH, _BOARD_HEIGHT = 80, 26
_INDENT = " " * 9  # past a step's number and rule


def render_sentence(sentence: Sentence) -> Text:
    """Colour each name by its seat, and each other part by its role."""
    return Text.assemble(*((printable(text), _STYLES.get(role, "")) for text, role in sentence))


def render_rule(game: type[Game], number: str) -> Text:
    """Return a rule with its number, or nothing for an event that cites none."""
    parts = styled(f"Rule {number} ", "bold"), styled(find_rule(game, number), "dim")
    return Text.assemble(*parts) if number else Text()


@dataclass
class FinalScores:
    """The scoresheet as a table, and under it who won."""

    narrator: Narrator

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        (key, rows, totals), names = scoresheet(self.narrator), self.narrator.names
        room = (options.max_width - max(len(row[0]) for row in rows + totals)) // len(names) - 1
        table = Table.grid(padding=(0, 2 if room > max(10, *map(len, names)) else 1))
        headings = (abridged(name, max(3, room)) for name in names)
        table.add_row("", *map(Text, headings, SEAT_STYLES))
        for row in rows + totals:
            table.add_row(*map(styled, row), style="bold" if row in totals else "")
        yield from (styled(key, "dim"), table, Text())
        yield from (styled(line, "bold") for line in outcome(self.narrator))


def _frames_until(narrator: Narrator, step: int | None) -> list[Frame]:
    return [frame for frame in narrator.frames if step is None or frame.step <= step]


def show_transcript(narrator: Narrator, step: int | None) -> None:
    """Print the story and its ending. With a `step`, stop there and print the board."""
    names, frames = narrator.names, _frames_until(narrator, step)
    print_result(narrator.title(), "bold")
    print_result("Seats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(names)))
    if options := narrator.story.record.options:
        print_result("Options: " + " ".join(f"{key}={value}" for key, value in options.items()))
    if narrator.seat is not None:
        print_result(f"As seat {narrator.seat}, {names[narrator.seat]}, saw it.")
    print_lines(_story_lines(narrator, frames))
    print_result()
    if 0 < len(frames) < len(narrator.frames):
        scene = Scene(frames[-1].board(narrator.seat), names, frames[-1].forfeited)
        console().print(scene.draw(min(_BOARD_WIDTH, console().width), _BOARD_HEIGHT))
    elif narrator.story.discrepancy:
        print_result(narrator.discrepancy(), "bold red")
    else:
        console().print(FinalScores(narrator))


def _story_lines(narrator: Narrator, frames: list[Frame]) -> Iterator[Text]:
    """Yield a line for each step, and under it any prints, fault and remark."""
    for number, frame in enumerate(frames, 1):
        if frame.type.kind in CHAPTERS or number == 1:
            yield Text()
        sentence = narrator.sentence(frame)
        line = say((f"{number:4} {frame.type.rule:<4}", "aside"), *sentence)
        if (choice := narrator.choice(frame)) and choice.move:
            decision = narrator.decision(frame, is_told=(choice.action, "value") in sentence)
            line += say((f"  [{plain_text(decision)}]", "aside"))
        yield render_sentence(line)
        if printed := narrator.printed(frame):
            first, *rest = escape_lines(printed)
            yield styled(f"{_INDENT}It printed: {first}", "dim")
            yield from (styled(f"{_INDENT}  {text}", "dim") for text in rest)
        if report := narrator.fault_report(frame):
            yield from (styled(_INDENT + text, "red") for text in escape_lines(report))
        if remark := narrator.remark(frame):
            yield render_sentence(say(_INDENT, *remark))


def events_document(narrator: Narrator, step: int | None) -> dict[str, Any]:
    """Return what `replay --json` prints."""
    record, wrong = narrator.story.record, narrator.story.discrepancy
    shown = ("id", "round", "game", "options", "seats", "scores", "ranks")
    frames = enumerate(_frames_until(narrator, step), 1)
    return {name: getattr(record, name) for name in shown} | {
        "faults": [replace(one, move=_count_moves(narrator, one.move)) for one in record.faults],
        "seat": narrator.seat,
        "events": [{"step": number} | _event_document(narrator, frame) for number, frame in frames],
        "discrepancy": wrong and (str(wrong) if narrator.seat is None else narrator.discrepancy()),
    }


def _count_moves(narrator: Narrator, last: int) -> int:
    """Count the record's moves up to that one. A seat counts only its own."""
    own = (seat == narrator.seat for seat, _ in narrator.story.record.moves[:last])
    return last if narrator.seat is None else sum(own)


def _event_document(narrator: Narrator, frame: Frame) -> dict[str, Any]:
    """Return one step as `replay --json` lists it."""
    extras: dict[str, Any] = {
        "text": plain_text(narrator.sentence(frame)),
        "output": narrator.printed(frame),
        "fault": frame.fault and frame.fault.kind,
        "reason": narrator.fault_reason(frame),
    }
    if (choice := narrator.choice(frame)) and choice.move:
        extras["decision"] = {
            "move": _count_moves(narrator, choice.move),
            "seat": choice.seat,
            "legal": choice.legal,
            "action": choice.action,
            "stand_in": not choice.decision,
            "seconds": narrator.seconds(choice),
        }
    event: dict[str, Any] = msgspec.to_builtins(frame.event(narrator.seat))
    return event | {key: value for key, value in extras.items() if value}
