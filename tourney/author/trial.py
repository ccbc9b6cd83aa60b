"""Trial games: one bot in one process, taking each seat in turn against random players."""

import time
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from tourney.arena.batch import Setup
from tourney.arena.play import play
from tourney.arena.pool import Pool
from tourney.arena.schedule import Batch, Fixture
from tourney.author.checkup import Problem
from tourney.bots.entrant import Entrant, make_names_unique
from tourney.bots.house import house_entrant
from tourney.games.chance import round_deal
from tourney.log.record import Evidence, Record, SeatEvidence
from tourney.progress import Advance
from tourney.sandbox.host import Host
from tourney.sandbox.players.base import Player
from tourney.settings import Contest, Limits


class TrialSeat(NamedTuple):
    """What the bot did in one seat of one game. In a game of teams it has several seats."""

    record: Record
    is_finished: bool  # or else time ran out in the middle of the game
    evidence: SeatEvidence
    slept: float
    megabytes: int


class TrialTable(NamedTuple):
    """A bot at one game and table size, where each game's number decides its deal and seat."""

    host: Host
    bot: Entrant
    contest: Contest
    limits: Limits
    seed: str
    advance: Advance

    def play(self, numbers: Sequence[int], deadline: float, enough: float = inf) -> list[TrialSeat]:
        """Play the games with these numbers in a fresh process, until `deadline` at the latest.

        If the bot has not failed, it also stops after an even number of games, once the bot has
        taken `enough` seconds.
        """
        seats: list[TrialSeat] = []
        is_late, moves, next_report = False, 0, 0.0

        def stop_game() -> bool:
            """Count a move, and return whether the time is up."""
            nonlocal is_late, moves, next_report
            moves, now = moves + 1, time.monotonic()
            if now > next_report:  # reporting each would take longer than a quick move
                self.advance(moves)
                moves, next_report = 0, now + 0.1
            return (is_late := now > deadline)

        def stop_batch(record: Record, evidence: Evidence, players: list[Player]) -> bool:
            """Keep the bot's part in a game, and return whether it has played enough."""
            nonlocal enough
            for name, own, player in zip(record.seats, evidence.seats, players, strict=True):
                if name == self.bot.name:
                    megabytes = player.peak_memory >> 20
                    seats.append(TrialSeat(record, not is_late, own, player.slept, megabytes))
                    enough = inf if own.reason else enough - own.spent() - player.slept
            return time.monotonic() > deadline or (enough < 0 and record.id % 2 == 0)

        table = make_names_unique([self.bot, *[house_entrant("random")] * (self.contest.sides - 1)])
        entrants = {entrant.name: entrant for entrant in table}
        setup = Setup(
            self.contest, self.limits, entrants, stop_game=stop_game, stop_batch=stop_batch
        )
        with Pool(self.host, 1) as pool:
            list(play(pool, setup, [[self._batch(list(entrants), numbers)]]))
        self.advance(moves)
        return seats

    def _batch(self, names: list[str], numbers: Sequence[int]) -> Batch:
        """Return the games of these numbers. From each number to the next, all move up a side."""
        seating = self.contest.scoring.seating
        seatings = [seating(names[-side:] + names[:-side]) for side in range(len(names))]
        fixtures = [Fixture(number, number, round_deal(self.seed, number)) for number in numbers]
        return Batch(seatings[0], fixtures, {n: seatings[(n - 1) % len(names)] for n in numbers})

    def check_repeats(self, played: list[TrialSeat], deadline: float) -> Problem | None:
        """Play the games backwards. If one differs, play them again to tell state from chance."""
        records = {seat.record.id: seat.record for seat in played}
        forwards = list(records)

        def first_difference(numbers: list[int]) -> str | None:
            """Play these games, and describe the first move that is not as before."""
            for record, _, evidence, *_ in self.play(numbers, deadline):
                moves = zip(records[record.id].moves, record.moves, strict=False)
                for number, ((_, then), (_, now)) in enumerate(moves, 1):
                    if then != now:
                        return f"move {number} of trial game {record.id} was {now!r}, not {then!r}"
                if evidence.reason:
                    return f"trial game {record.id} had a fault ({evidence.reason.rstrip('.')})"
            return None

        if not (difference := first_difference(forwards[::-1])):
            return None
        if first_difference(forwards[::-1]) == difference and not first_difference(forwards):
            return Problem(
                "state",
                f"It carries state from one game to the next. In another order, {difference}."
                " Keep state on self, set in __init__, and not in the module or the class.",
            )
        return Problem(
            "unrepeatable",
            f"It played differently on the same seed: {difference}. The usual causes are the"
            " clock, a random generator other than self.rng, and the order of a set of objects.",
        )
