"""Finding games in a log."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

from tourney.display.console import print_result
from tourney.errors import unknown
from tourney.log.reader import Log
from tourney.log.record import FaultKind, Record
from tourney.progress import Advance, counting, ignore
from tourney.text import escape_controls


def search_games(
    log: Log,
    bots: Sequence[str] = (),
    opponents: Sequence[str] = (),
    winner: str | None = None,
    fault: str | None = None,
    round: int | None = None,
    advance: Advance = ignore,
) -> Iterator[Record]:
    """Return the games that meet every condition that is given.

    `fault` is a kind of fault or "any", and must be by one of `bots`, if there are any.
    Raises TourneyError at once for a name or a kind of fault that cannot match.
    """
    kinds = ("any", *get_args(FaultKind))
    if fault is not None and fault not in kinds:
        raise unknown("kind of fault", fault, kinds)
    own = set(map(log.resolve_name, bots))
    seated = own.union(map(log.resolve_name, opponents))
    winner = winner and log.resolve_name(winner)

    def has_fault(record: Record) -> bool:
        seats = [seat for seat, name in enumerate(record.seats) if name in own]
        faults = [each for each in record.faults if not own or each.seat in seats]
        return any(fault in ("any", each.kind) for each in faults)

    return (
        record
        for record in counting(log, advance)
        if seated.issubset(record.seats)
        and winner in (None, record.winner())
        and round in (None, record.round)
        and (fault is None or has_fault(record))
    )


def game_document(record: Record) -> dict[str, Any]:
    """Return a game as `games --json` lists it."""
    shown = ("id", "round", "seats", "scores", "ranks", "faults")
    return {name: getattr(record, name) for name in shown} | {"winner": record.winner()}


def show_games(records: Iterable[Record], name_width: int) -> int:
    """Print a line for each game as it comes, since there may be millions. Return how many."""
    count = 0
    for count, record in enumerate(records, 1):
        width = name_width + 4
        if count == 1:
            seats = "".join(f"{f'seat {seat}':<{width}}  " for seat in range(len(record.seats)))
            print_result(f"{'id':>7} {'round':>6}  {seats}{'winner':<{name_width}}  faults", "bold")
        seats = "".join(
            f"{f'{escape_controls(bot)} {round(score, 2)}':<{width}}  "
            for bot, score in zip(record.seats, record.scores, strict=True)
        )
        names = dict(enumerate(record.seats))
        faults = ", ".join(f"{names.get(fault.seat)} {fault.kind}" for fault in record.faults)
        winner = (record.winner() or "(tie)").ljust(name_width)
        print(
            escape_controls(f"{record.id:7} {record.round:6}  {seats}{winner}  {faults}").rstrip()
        )
    return count
