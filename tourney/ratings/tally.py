"""A log's results, counted. Every sum is exact, so the order of games plays no part."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import permutations

from tourney.errors import TourneyError
from tourney.runs.evidence import Evidence
from tourney.runs.record import Record
from tourney.text import shortened


def half_points(rank: int, other_rank: int) -> int:
    """2 for finishing ahead of an opponent, and 1 for a tie."""
    return (rank < other_rank) + (rank <= other_rank)


class Series:
    """For each round: the opponents met, and the points won from them, at most 1 from each."""

    def __init__(self) -> None:
        self.points, self.opponents = array("d"), array("I")

    def add(self, row: int, points: float) -> None:
        if row >= len(self.points):
            padding = [0] * (row + 1 - len(self.points))
            self.points.extend(padding)
            self.opponents.extend(padding)
        self.points[row] += points
        self.opponents[row] += 1


class Tally:
    def __init__(self, against: Collection[str] = ()) -> None:
        self.against = against
        self.game, self.players = "", 0
        self._first: Record | None = None
        self.total = 0
        # Each round's place in the series. Runs that were joined repeat numbers, but not deals.
        self.rounds: dict[tuple[int, str], int] = {}
        self.series: defaultdict[str, Series] = defaultdict(Series)
        self.duels: defaultdict[tuple[str, str], Series] = defaultdict(Series)  # in a gauntlet
        self.meetings = Counter[tuple[str, str, int]]()  # by bot, opponent and half-points
        self.games, self.wins = Counter[str](), Counter[tuple[str, int]]()
        self.faults = Counter[tuple[str, str]]()
        self.microseconds, self.moves = Counter[str](), Counter[str]()
        self.fingerprints = Counter[str]()  # equal for bots whose games were alike, move for move

    def places_in_order(self) -> list[int]:
        """Each round's place in the series, from the first round to the last."""
        return [self.rounds[key] for key in sorted(self.rounds)]

    def add(self, record: Record, evidence: Evidence | None = None) -> None:
        self._check(record)
        seats, ranks = record.seats, record.ranks
        self.total += 1
        row = self.rounds.setdefault((record.round, record.deal), len(self.rounds))
        for (bot, rank), (other, other_rank) in permutations(zip(seats, ranks, strict=True), 2):
            halves = half_points(rank, other_rank)
            self.series[bot].add(row, halves / 2)
            self.meetings[bot, other, halves] += 1
            if (bot in self.against) != (other in self.against):
                self.duels[bot, other].add(row, halves / 2)
        course = hash((record.deal, record.moves))
        for seat, bot in enumerate(seats):
            self.games[bot] += 1
            if record.moves and not (record.faults and record.fault_of(seat)):
                self.fingerprints[bot] += hash((course, seat)) ** 2
        if winner := record.winner():
            self.wins[winner, seats.index(winner)] += 1
        for fault in record.faults:
            self.faults[seats[fault.seat], fault.kind] += 1
        for bot, seat_evidence in zip(seats, evidence.seats if evidence else (), strict=False):
            self.microseconds[bot] += sum(seat_evidence.times)
            self.moves[bot] += len(seat_evidence.times)

    def _check(self, record: Record) -> None:
        players = len(record.seats)
        if self._first is None:
            self._first, self.game, self.players = record, record.game, players
        if record.game != self.game or players != self.players:
            raise TourneyError(
                f"Game {record.id} is of another game or table size. A table rates only one."
            )
        if (record.options, record.rules) != (self._first.options, self._first.rules):
            raise TourneyError(
                "Games with different options or rules cannot share a table:"
                f" game {self._first.id} has {_rules_of(self._first)},"
                f" and a later game, {record.id}, has {_rules_of(record)}."
            )
        stray_fault = any(fault.seat >= players for fault in record.faults)
        if len(set(record.seats)) < players or stray_fault:
            raise TourneyError(
                f"The seats of game {record.id} make no sense. `tourney verify` says more."
            )

    def seconds_a_move(self, bot: str) -> float | None:
        return self.microseconds[bot] / self.moves[bot] / 1e6 if self.moves[bot] else None


def _rules_of(record: Record) -> str:
    options = ", ".join(f"{name}={value}" for name, value in record.options.items())
    return f"{shortened(options, 100) or 'no options'} (version {record.rules} of the rules)"
