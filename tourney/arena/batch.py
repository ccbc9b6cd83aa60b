"""Playing one batch: the unit of work for a core or a cluster."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import msgspec

from tourney.arena.referee import open_table
from tourney.arena.schedule import Batch
from tourney.bots.entrant import Entrant
from tourney.games.forfeits import FORFEIT_RULE
from tourney.log.record import Evidence, Played, Record, encode_line
from tourney.progress import Advance
from tourney.sandbox.host import Host
from tourney.sandbox.players.base import Player
from tourney.settings import Contest, Limits
from tourney.text import command


class Cutoff(Protocol):
    """What ends a batch early, as a trial's time limit does."""

    def ends_game(self) -> bool:
        """Return, before a move, whether the game ends as it stands."""

    def ends_batch(self, record: Record, evidence: Evidence, players: Sequence[Player]) -> bool:
        """Return, after a game between `players`, whether the rest are left unplayed."""


class Setup(msgspec.Struct, frozen=True):
    """All that is the same for every batch of a run."""

    contest: Contest
    limits: Limits
    entrants: dict[str, Entrant]
    run: str = ""
    """The run's folder, for the commands that reproduce faults."""
    forfeit_rule: int = FORFEIT_RULE
    cutoff: Any = None
    """A `Cutoff`, if there is one. It needs a pool of one job, which plays in this process."""

    def at_table(self, names: Iterable[str]) -> "Setup":
        """Return this with only those entrants, so that no others are sent to a worker."""
        return msgspec.structs.replace(self, entrants={name: self.entrants[name] for name in names})


def play_batch(host: Host, setup: Setup, batch: Batch, advance: Advance) -> list[Played]:
    """Play a batch's games in order, with one process for each seat."""
    played = []
    cutoff: Cutoff | None = setup.cutoff
    entrants = [setup.entrants[name] for name in batch.seats]
    with open_table(
        host, setup.contest, setup.limits, entrants, None, setup.forfeit_rule
    ) as referee:
        for fixture in batch.fixtures:
            record, evidence = referee.play(fixture, cutoff.ends_game if cutoff else None)
            played.append(encode_game(record, evidence, setup.run))
            advance(1)
            if cutoff and cutoff.ends_batch(record, evidence, referee.seated(fixture.seats)):
                break
    return played


def encode_game(record: Record, evidence: Evidence, run: str) -> Played:
    """Return a game as the lines that the folder `run` stores."""
    for name, seat in zip(record.seats, evidence.seats, strict=False):
        if seat.reason:
            seat.reproduce = run and command("debug", run, record.id, name)
    return Played(record.id, encode_line(record), encode_line(evidence))
