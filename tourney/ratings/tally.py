"""A log's results, counted. Every sum is exact, so the order of games plays no part."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from math import fsum, sqrt
from random import Random
from typing import Any

from tourney.errors import TourneyError
from tourney.games import set_table
from tourney.games.chance import random_deal
from tourney.games.registry import is_built_in
from tourney.games.scoring import Scoring, half_points
from tourney.log.record import Evidence, Played, Record
from tourney.text import shorten

_MACHINE_FAULTS = ("timeout", "memory", "benched")  # such a fault makes a game differ by accident
_TRIAL_GAMES, _TRIAL_MOVES = 3, 500

Table = frozenset[str]


class Repeats:
    """The tables that repeat, among records of one game and table size."""

    def __init__(self) -> None:
        self._has_chance: bool | None = None
        self._first_moves: dict[tuple[str, ...], int] = {}  # hashed, for each seating
        self._games = Counter[tuple[str, ...]]()
        self._varied: set[Table] = set()

    def add(self, record: Record) -> None:
        """Note whether a game had the same moves as the first game of its seating."""
        if self._has_chance is None:
            options = tuple(record.options.items())
            self._has_chance = _deal_matters(record.game, len(record.seats), options)
        if self._has_chance or any(fault.kind in _MACHINE_FAULTS for fault in record.faults):
            return
        self._games[record.seats] += 1
        moves = hash(record.moves)
        if self._first_moves.setdefault(record.seats, moves) != moves:
            self._varied.add(frozenset(record.seats))

    def update(self, other: "Repeats") -> None:
        """Take in what was found at other tables."""
        self._games.update(other._games)
        self._varied |= other._varied

    def tables(self) -> dict[Table, int]:
        """Return the number of games at each table whose seatings always played the same game."""
        again = {frozenset(seats) for seats, games in self._games.items() if games > 1}
        repeating = dict.fromkeys(again - self._varied, 0)
        for seats, games in self._games.items():
            if frozenset(seats) in repeating:
                repeating[frozenset(seats)] += games
        return repeating

    def everywhere(self) -> bool:
        """Return whether every table repeats, so that more rounds can show nothing new."""
        return 0 < sum(self.tables().values()) == self._games.total()

    def times(self) -> float:
        """Return how often each game was played, on average, if they repeat `everywhere`."""
        return self._games.total() / len(self._games)


@cache
def _deal_matters(game: str, players: int, options: tuple[tuple[str, Any], ...]) -> bool:
    """Return whether the same moves, on two deals, ever show a seat different things."""
    rng = Random(game)
    for _ in range(_TRIAL_GAMES):
        one, other = (
            set_table(game, players, random_deal(rng), dict(options)).start() for _ in range(2)
        )
        for _ in range(_TRIAL_MOVES):
            if any(one.view(seat) != other.view(seat) for seat in range(players)):
                return True
            if one.actor is None:
                break
            action = rng.choice(one.legal())
            one.apply(action)
            other.apply(action)
    return False


USUAL_BATCH_ROUNDS = 50  # assumed for a file of games that has no manifest
_GRAIN = 2**40  # shares are rounded to so many steps, which keeps their sums exact
_LARGEST = 2**40  # a log may hold any number as a score

Blocks = Sequence[Sequence[int]]  # the rows of a series that each set of processes played


class Series:
    """For each round: the opponents met, and the points won from them, at most 1 from each.

    In a game of payoffs, each game counts as one opponent, and its points are the bot's share.
    """

    def __init__(self) -> None:
        self.points, self.opponents = array("d"), array("d")

    def add(self, row: int, points: float, opponents: float = 1) -> None:
        """Add points, and the opponents that they were won from, to the round in `row`."""
        if row >= len(self.points):
            padding = [0] * (row + 1 - len(self.points))
            self.points.extend(padding)
            self.opponents.extend(padding)
        self.points[row] += points
        self.opponents[row] += opponents

    def mean(self) -> float:
        """Return the points for each opponent, over all rounds."""
        return fsum(self.points) / fsum(self.opponents)

    def means(self) -> list[float]:
        """Return the points for each opponent, in each round that has any games."""
        return [won / met for won, met in zip(self.points, self.opponents, strict=True) if met]


class Tally:
    """The counts of a log's games, from which its table is made."""

    def __init__(
        self, against: Collection[str] = (), batch_rounds: int = USUAL_BATCH_ROUNDS
    ) -> None:
        self.against, self.batch_rounds = against, batch_rounds
        self.game, self.players = "", 0
        self.scoring = Scoring(())
        self.repeats = Repeats()  # the tables that play the same games in every round
        self._rules: tuple[object, ...] = ()  # of the first game, which all must share
        self.total = 0
        # Each round's place in the series. Runs that were joined repeat numbers, but not deals.
        self.rounds: dict[tuple[int, str], int] = {}
        self.series: defaultdict[str, Series] = defaultdict(Series)
        self.by_side = defaultdict[str, defaultdict[int, Series]](partial(defaultdict, Series))
        self.duels: defaultdict[tuple[str, str], Series] = defaultdict(Series)  # in a gauntlet
        self.meetings = Counter[tuple[str, str, int]]()  # by bot, opponent and half-points
        self.shares = defaultdict[tuple[str, str], float](float)  # of payoffs, by bot and opponent
        # A plugin's own scores, in case they are its real aim although it does not say so.
        self.own_scores: defaultdict[str, Series] = defaultdict(Series)
        self._keeps_own_scores = False
        self.games, self.wins = Counter[str](), Counter[tuple[str, int]]()  # by bot and side
        self.faults = Counter[tuple[str, str]]()
        self.first_faults: dict[str, str] = {}  # the reason for each bot's first forfeit
        self._squares = defaultdict[str, float](float)  # of each bot's shares of payoffs
        self.microseconds, self.moves = Counter[str](), Counter[str]()
        self.fingerprints = Counter[str]()  # equal for bots whose games were alike, move for move

    def scores_by_round(self, bot: str) -> list[float]:
        """Return the bot's mean score in each round that it played, from 0 to 1."""
        return self.series[bot].means()

    def duels_by_round(self, bot: str, other: str) -> list[float]:
        """Return how `bot` did against `other` in each round, from 0 to 1. A half is level.

        Exactly one of the two must be in `against`, as only those duels are kept.
        """
        return self.duels[bot, other].means()

    def forfeits(self, bot: str) -> int:
        """Return how many games the bot forfeited."""
        return sum(count for (name, _), count in self.faults.items() if name == bot)

    def spread(self, bots: Collection[str]) -> float:
        """Return twice the standard deviation of these bots' payoffs, or 1 if the game has none.

        Payoffs may use little of their range, so a gap that matters is measured against this.
        """
        if not self.scoring.bounds:
            return 1.0
        games = sum(self.games[bot] for bot in bots)
        mean = fsum(fsum(self.series[bot].points) for bot in bots) / games
        return 2 * sqrt(max(0.0, fsum(self._squares[bot] for bot in bots) / games - mean**2))

    def blocks(self) -> Blocks:
        """Return the rows of each block: the rounds that one set of processes played."""
        blocks = defaultdict(list)
        for key in sorted(self.rounds):
            blocks[(key[0] - 1) // self.batch_rounds].append(self.rounds[key])
        return list(blocks.values())

    def strata(self) -> dict[str, list[tuple[Series, Blocks]]]:
        """Split each bot's games into parts whose blocks should agree: one for each side."""
        blocks = self.blocks()
        return {bot: [(side, blocks) for side in self.by_side[bot].values()] for bot in self.series}

    def round_count(self) -> int:
        """Return how many rounds were played."""
        return len(self.rounds)

    def rated_meetings(self) -> Mapping[tuple[str, str, int], float]:
        """Return the counts of meetings that the ratings are fitted to."""
        return self.meetings

    def add_played(self, games: Iterable[Played]) -> None:
        """Count games as `play` yields them."""
        for game in games:
            record = game.read_record()
            self.add(record, game.read_evidence() if record.faults else None)

    def add(self, record: Record, evidence: Evidence | None = None) -> None:
        """Count one game. Raises TourneyError if it cannot share a table with the others."""
        self._check(record)
        seats, scoring = record.seats, self.scoring
        self.total += 1
        row = self.rounds.setdefault((record.round, record.deal), len(self.rounds))
        first_seats = {seats[side[0]]: side[0] for side in scoring.sides}
        self.repeats.add(record)
        played, winner = hash((record.deal, record.moves)), record.winner()
        for side, (bot, seat) in enumerate(first_seats.items()):
            points, opponents = self._add_meetings(record, row, bot, first_seats)
            self.series[bot].add(row, points, opponents)
            self.by_side[bot][seat].add(row, points, opponents)
            self.games[bot] += 1
            if bot == winner:
                self.wins[bot, side] += 1
            if record.moves and not (record.faults and record.fault_by(bot)):
                self.fingerprints[bot] += hash((played, seat)) ** 2
            if self._keeps_own_scores and not record.faults:
                self.own_scores[bot].add(row, max(-_LARGEST, min(_LARGEST, record.scores[seat])))
        for fault in record.faults:
            self.faults[seats[fault.seat], fault.kind] += 1
            if evidence and fault.seat < len(evidence.seats):
                self.first_faults.setdefault(seats[fault.seat], evidence.seats[fault.seat].reason)
        for bot, seat_evidence in zip(seats, evidence.seats if evidence else (), strict=False):
            self.microseconds[bot] += sum(seat_evidence.times)
            self.moves[bot] += len(seat_evidence.times)

    def _add_meetings(
        self, record: Record, row: int, bot: str, first_seats: dict[str, int]
    ) -> tuple[float, int]:
        """Count how `bot` did against each other bot, and return what to add to its series."""
        scoring, seat, points = self.scoring, first_seats[bot], 0.0
        share = _round_share(scoring.share(record, seat)) if scoring.bounds else 0.0
        for other, their_seat in first_seats.items():
            if other == bot:
                continue
            halves = half_points(record.ranks[seat], record.ranks[their_seat])
            self.meetings[bot, other, halves] += 1
            points += halves / 2
            if scoring.bounds:
                self.shares[bot, other] += share
            if (bot in self.against) != (other in self.against):
                duel = _round_share(scoring.duel(record, seat, their_seat))
                self.duels[bot, other].add(row, duel)
        self._squares[bot] += share * share
        return (share, 1) if scoring.bounds else (points, len(first_seats) - 1)

    def _check(self, record: Record) -> None:
        """Raise TourneyError for a game unlike the first, or with impossible seats."""
        seats, players = record.seats, len(record.seats)
        rules = record.game, players, record.options, record.rules
        if not self._rules:
            self._rules, self.game, self.players = rules, record.game, players
            self.scoring = record.scoring()
            self._keeps_own_scores = not (self.scoring.bounds or is_built_in(record.game))
        if rules != self._rules:
            raise TourneyError(
                "All the games of a table need the same game, seats, options and version of the"
                f" rules. Game {record.id} has {shorten(str(rules), 200)}, but the first has"
                f" {shorten(str(self._rules), 200)}."
            )
        stray_fault = any(fault.seat >= players for fault in record.faults)
        sides = self.scoring.sides
        split = len(sides) < players and any(seats[a] != seats[b] for a, *bs in sides for b in bs)
        if len(set(seats)) != len(sides) or split or stray_fault:
            raise TourneyError(f"The seats of game {record.id} make no sense. Verify the log.")

    def seconds_a_move(self, bot: str) -> float | None:
        """Return the bot's mean CPU time for a decision, if any was timed."""
        return self.microseconds[bot] / self.moves[bot] / 1e6 if self.moves[bot] else None


def _round_share(share: float) -> float:
    return round(share * _GRAIN) / _GRAIN
