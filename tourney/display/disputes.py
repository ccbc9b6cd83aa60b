"""What `games` and `verify` say."""

from collections.abc import Iterable
from typing import Any

from tourney.display.console import safe, say
from tourney.records.log import Log
from tourney.records.record import Record
from tourney.text import command, counted
from tourney.workflows.verify import Audit


def game_document(record: Record) -> dict[str, Any]:
    shown = ("id", "round", "seats", "scores", "ranks", "faults")
    return {name: getattr(record, name) for name in shown} | {"winner": record.winner()}


def show_games(records: Iterable[Record], name_width: int) -> int:
    """A line a game, printed as they come, since there may be millions. Returns how many."""
    count = 0
    for count, record in enumerate(records, 1):
        width = name_width + 4
        if count == 1:
            seats = "".join(f"{f'seat {seat}':<{width}}  " for seat in range(len(record.seats)))
            say(f"{'id':>7} {'round':>6}  {seats}{'winner':<{name_width}}  faults", "bold")
        seats = "".join(
            f"{f'{safe(bot)} {score}':<{width}}  "
            for bot, score in zip(record.seats, record.scores, strict=True)
        )
        names = dict(enumerate(record.seats))
        faults = ", ".join(f"{names.get(fault.seat)} {fault.kind}" for fault in record.faults)
        winner = (record.winner() or "(tie)").ljust(name_width)
        print(safe(f"{record.id:7} {record.round:6}  {seats}{winner}  {faults}").rstrip())
    return count


def audit_document(audit: Audit) -> dict[str, Any]:
    wrong = audit.discrepancy
    return {
        "ok": wrong is None,
        "games": audit.games,
        "proved": [] if wrong else audit.proved,
        "not_proved": [] if wrong else audit.not_proved,
        "discrepancy": wrong
        and {
            "id": wrong.id or None,
            "move": wrong.move or None,
            "rule": wrong.rule or None,
            "message": str(wrong),
        },
    }


def show_audit(log: Log, audit: Audit) -> None:
    if wrong := audit.discrepancy:
        say(f"{log.path} fails verification.", "bold red")
        say(str(wrong))
        if wrong.id and (wrong.rule or wrong.move):
            say(f"To see it: {command('replay', log.path, wrong.id)}")
        return
    say(f"{log.path} is sound: {counted(audit.games, 'game')} verified.", "bold green")
    for title, claims in (("Proved:", audit.proved), ("Not proved:", audit.not_proved)):
        if claims:
            say(title, "bold")
        for claim in claims:
            say(f"  - {claim}")
