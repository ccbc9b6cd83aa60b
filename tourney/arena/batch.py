"""Playing one batch: the unit of work for a core or a cluster."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec

from tourney.arena.referee import play_game
from tourney.arena.schedule import Batch
from tourney.entrants.entrant import Entrant
from tourney.hosting.host import Host
from tourney.runs.record import line_of
from tourney.settings import Settings
from tourney.text import command

Progress = Callable[[int], None]  # told of that many more games


def unwatched(games: int) -> None:
    """The progress of a caller that shows none."""


class BatchSetup(msgspec.Struct, frozen=True):
    """All that is the same for every batch of a run."""

    settings: Settings
    entrants: dict[str, Entrant]
    confinement: str
    """The least that will do."""
    run: str = ""
    """The run's folder, for the commands that reproduce faults."""


class Played(NamedTuple):
    """A game as its two lines in a run's files."""

    id: int
    record: bytes
    evidence: bytes


def play_batch(host: Host, setup: BatchSetup, batch: Batch, progress: Progress) -> list[Played]:
    played = []
    with host.table([setup.entrants[name] for name in batch.seats], setup.settings) as players:
        for fixture in batch.fixtures:
            record, evidence = play_game(setup.settings, fixture, batch.seats, players)
            for name, seat_evidence in zip(batch.seats, evidence.seats, strict=True):
                if seat_evidence.reason:
                    host.check_disk()
                    seat_evidence.reproduce = setup.run and command(
                        "debug", setup.run, record.id, name
                    )
            played.append(Played(record.id, line_of(record), line_of(evidence)))
            progress(1)
    return played
