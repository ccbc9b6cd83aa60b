"""Playing one batch: the unit of work for a core or a cluster."""

from collections.abc import Callable

import msgspec

from tourney.arena.referee import open_table
from tourney.arena.schedule import Batch
from tourney.entrants.entrant import Entrant
from tourney.hosting.host import Host
from tourney.runs.record import Played, line_of
from tourney.settings import Contest, Limits
from tourney.text import command

Progress = Callable[[int], None]  # told of that many more games


def unwatched(games: int) -> None:
    """The progress of a caller that shows none."""


class BatchSetup(msgspec.Struct, frozen=True):
    """All that is the same for every batch of a run."""

    contest: Contest
    limits: Limits
    isolation: str
    entrants: dict[str, Entrant]
    confinement: str
    """The least that will do."""
    run: str = ""
    """The run's folder, for the commands that reproduce faults."""


def play_batch(host: Host, setup: BatchSetup, batch: Batch, progress: Progress) -> list[Played]:
    played = []
    entrants = [setup.entrants[name] for name in batch.seats]
    with open_table(host, setup.contest, setup.limits, entrants) as referee:
        for fixture in batch.fixtures:
            record, evidence = referee.play(fixture, batch.seats)
            for name, seat_evidence in zip(batch.seats, evidence.seats, strict=True):
                if seat_evidence.reason:
                    host.check_disk()
                    seat_evidence.reproduce = setup.run and command(
                        "debug", setup.run, record.id, name
                    )
            played.append(Played(record.id, line_of(record), line_of(evidence)))
            progress(1)
    return played
