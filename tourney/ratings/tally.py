"""A log's results, counted. All counts are whole numbers, so the order of games plays no part."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import permutations

from tourney.errors import TourneyError
from tourney.runs.evidence import Evidence
from tourney.runs.record import Record


def half_points(rank: int, other_rank: int) -> int:
    """2 for finishing ahead of an opponent, and 1 for a tie."""
    return (rank < other_rank) + (rank <= other_rank)


class Series:
    """For each round: the opponents met, and the half-points won from them."""

    def __init__(self) -> None:
        self.halves, self.opponents = array("I"), array("I")

    def add(self, row: int, halves: int) -> None:
        if row >= len(self.halves):
            padding = [0] * (row + 1 - len(self.halves))
            self.halves.extend(padding)
            self.opponents.extend(padding)
        self.halves[row] += halves
        self.opponents[row] += 1


class Tally:
    def __init__(self, against: Collection[str] = ()) -> None:
        self.against = against
        self.game, self.players = "", 0
        self.total = 0
        self.rows: dict[int, int] = {}  # each round's place in the series
        self.series: defaultdict[str, Series] = defaultdict(Series)
        self.duels: defaultdict[tuple[str, str], Series] = defaultdict(Series)  # in a gauntlet
        self.meetings = Counter[tuple[str, str, int]]()  # by bot, opponent and half-points
        self.games, self.wins = Counter[str](), Counter[tuple[str, int]]()
        self.faults = Counter[tuple[str, str]]()
        self.microseconds, self.moves = Counter[str](), Counter[str]()

    def add(self, record: Record, evidence: Evidence | None = None) -> None:
        self._check(record)
        seats, ranks = record.seats, record.ranks
        self.total += 1
        row = self.rows.setdefault(record.round, len(self.rows))
        for (bot, rank), (other, other_rank) in permutations(zip(seats, ranks, strict=True), 2):
            halves = half_points(rank, other_rank)
            self.series[bot].add(row, halves)
            self.meetings[bot, other, halves] += 1
            if (bot in self.against) != (other in self.against):
                self.duels[bot, other].add(row, halves)
        self.games.update(seats)
        if winner := record.winner():
            self.wins[winner, seats.index(winner)] += 1
        for fault in record.faults:
            self.faults[seats[fault.seat], fault.kind] += 1
        for bot, seat_evidence in zip(seats, evidence.seats if evidence else (), strict=False):
            self.microseconds[bot] += sum(seat_evidence.times)
            self.moves[bot] += len(seat_evidence.times)

    def _check(self, record: Record) -> None:
        players = len(record.seats)
        if not self.total:
            self.game, self.players = record.game, players
        if record.game != self.game or players != self.players:
            raise TourneyError(
                f"Game {record.id} is of another game or table size. A table rates only one."
            )
        stray_fault = any(fault.seat >= players for fault in record.faults)
        if len(set(record.seats)) < players or stray_fault:
            raise TourneyError(
                f"The seats of game {record.id} make no sense. `tourney verify` says more."
            )

    def seconds_a_move(self, bot: str) -> float | None:
        return self.microseconds[bot] / self.moves[bot] / 1e6 if self.moves[bot] else None
