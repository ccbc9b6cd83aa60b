"""The schedule: who sits where in each round. It follows from the names, settings and seed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, islice, permutations
from math import ceil, comb, factorial
from typing import NamedTuple

import msgspec

from tourney.errors import TourneyError
from tourney.games.chance import Stream, round_deal
from tourney.log.manifest import MANIFEST, Manifest, ScheduleSize
from tourney.settings import Contest
from tourney.text import pluralize

BATCH_ROUNDS = 50
_FULL_ROUNDS = 500  # a run of fewer has shorter batches, down to a tenth
_BLOCK_GAMES = 20_000  # a large field has shorter batches, so that rounds are finished often

MAX_GAMES_A_ROUND = 1_000_000
FEWER_GAMES = (
    "To play fewer games, take a sample of the tables with --tables N, or let the entries meet"
    " only one bot with --against BOT. To use more machines, give --cluster."
)

Seating = tuple[str, ...]


class Fixture(NamedTuple):
    """One game of a schedule."""

    id: int
    round: int
    deal: str
    seats: Seating


class Batch(msgspec.Struct, frozen=True):
    """The games that one process of each bot plays in a row. It never holds a deal twice.

    In a run, that is one seating over a block of rounds.
    """

    fixtures: list[Fixture]

    @property
    def id(self) -> int:
        return self.fixtures[0].id

    @property
    def seats(self) -> Seating:
        return self.fixtures[0].seats


class Schedule:
    """Every game of a run. Raises TourneyError if the entrants cannot fill a table."""

    def __init__(
        self, names: Iterable[str], contest: Contest, seed: str, batch_rounds: int | None = None
    ) -> None:
        self.contest, self.seed = contest, seed
        self.against = list(contest.against)  # sorted in a run; a ladder shuffles them
        self.entries = sorted(set(names) - set(self.against))
        sides = contest.sides
        self._check()
        if self.against:
            per_entry = comb(len(self.against), sides - 1)
            self.tables = len(self.entries) * per_entry
            # An entry's batches, and so its games, must not depend on how many others there are.
            crowd = per_entry * sides
        else:
            everyone = comb(len(self.entries), sides)
            self.tables = min(contest.tables or everyone, everyone)
            self._sampled = self.tables < everyone
            crowd = self.tables * sides
        per_round = self.tables * sides
        batch_rounds = batch_rounds or _choose_batch_rounds(contest.rounds, sides, crowd)
        self.size = ScheduleSize(per_round * contest.rounds, per_round, batch_rounds)

    @classmethod
    def of(cls, manifest: Manifest) -> "Schedule":
        """Return a run's schedule, with the batch size that it recorded."""
        names = (entrant.name for entrant in manifest.entrants)
        size = manifest.schedule
        schedule = cls(names, manifest.settings.contest, manifest.deal_seed, size.batch_rounds)
        if schedule.size != size:
            raise TourneyError(
                f"The schedule in {MANIFEST} does not follow from its settings and entrants."
            )
        return schedule

    def _check(self) -> None:
        players, sides = self.contest.players, self.contest.sides
        if not self.against:
            if len(self.entries) < sides:
                raise TourneyError(
                    f"{pluralize(len(self.entries), 'bot')} cannot fill"
                    f" {pluralize(sides, 'seat' if sides == players else 'side')}."
                    " Name more bots, or add --house."
                )
            tables = self.contest.tables
            if tables and tables * sides * self.contest.rounds < len(self.entries):
                raise TourneyError("Some bots would never play. Raise --tables or --rounds.")
        elif self.contest.tables:
            raise TourneyError("--tables and --against are two different schedules. Choose one.")
        elif not self.entries:
            raise TourneyError(
                "There is no entry to meet the --against bots. Name one, or put it in bots/."
            )
        elif len(self.against) < sides - 1:
            first = self.against[0]
            raise TourneyError(
                f"A table of {players} needs {sides - 1} --against bots."
                f" One can sit twice under two names: --against {first} --against {first}2={first}"
            )

    def games(self) -> Iterator[Fixture]:
        """Yield every game, in the order of their ids."""
        check_playable(self.size)
        id, scoring = 0, self.contest.scoring
        has_teams = len(scoring.sides) < self.contest.players
        for number, tables in enumerate(self._tables_by_round(), 1):
            deal = round_deal(self.seed, number)
            for table in tables:
                for order in _rotations(table, number):
                    id += 1
                    yield Fixture(id, number, deal, scoring.seating(order) if has_teams else order)

    def blocks(self, done: int = 0) -> Iterator[list[Batch]]:
        """Yield the batches of each block of rounds, after the first `done` games."""
        games = islice(self.games(), done, None)
        while True:
            fixtures = defaultdict(list)
            for fixture in islice(games, self.size.games_per_block):
                fixtures[fixture.seats].append(fixture)
            if not fixtures:
                return
            yield list(map(Batch, fixtures.values()))

    def _tables_by_round(self) -> Iterator[Iterable[Seating]]:
        """Yield the tables of each round."""
        sides = self.contest.sides
        sampler = _Sampler(self.entries, sides)
        for number in range(1, self.contest.rounds + 1):
            if self.against:
                hosts = list(combinations(self.against, sides - 1))
                yield ((entry, *others) for entry in self.entries for others in hosts)
            elif self._sampled:
                yield sampler.tables(self.tables, Stream(round_deal(self.seed, number), "tables"))
            else:
                yield combinations(self.entries, sides)


def _choose_batch_rounds(rounds: int, sides: int, games_a_round: int) -> int:
    """Return how many rounds a bot's process lives for.

    A short run has shorter batches, since the table can allow for what a bot keeps in its process
    only by comparing several blocks.
    """
    usual = max(BATCH_ROUNDS, 20 * factorial(sides - 1))  # a seating recurs less at a big table
    shortened = ceil(usual * max(rounds, _FULL_ROUNDS / 10) / _FULL_ROUNDS)
    return max(1, min(usual, shortened, _BLOCK_GAMES // games_a_round))


def check_playable(size: ScheduleSize) -> None:
    """Raise TourneyError for a schedule that is too large to play."""
    if size.games_per_round > MAX_GAMES_A_ROUND:
        raise TourneyError(f"One round would be over {MAX_GAMES_A_ROUND:,} games. {FEWER_GAMES}")


def _rotations(table: Seating, number: int) -> list[Seating]:
    """Return a table's seatings in one round. Who follows whom changes from round to round."""
    orders = list(permutations(table[1:]))
    order = (table[0], *orders[(number - 1) % len(orders)])
    return [order[first:] + order[:first] for first in range(len(order))]


class _Sampler:
    """Fills each seat with the bot that has played least, and then has met the others least."""

    def __init__(self, names: list[str], sides: int) -> None:
        self.names, self.sides = names, sides
        self.played = dict.fromkeys(names, 0)
        self.met = {name: Counter[str]() for name in names}

    def tables(self, count: int, chance: Stream) -> list[Seating]:
        """Return the tables of one round, all different."""
        names = chance.shuffled(self.names[:])  # settles ties
        taken: set[Seating] = set()
        for _ in range(count):
            table = next(table for table in self._best_first((), names) if table not in taken)
            taken.add(table)
            for name in table:
                self.played[name] += 1
                self.met[name].update(other for other in table if other != name)
        return sorted(taken)

    def _best_first(self, seated: Seating, names: list[str]) -> Iterator[Seating]:
        """Yield each table that completes `seated` from `names`, the most needed first."""
        if len(seated) == self.sides:
            yield tuple(sorted(seated))
            return
        meetings = dict.fromkeys(self.names, 0)
        for other in seated:
            for name, count in self.met[other].items():
                meetings[name] += count
        ranked = sorted(sorted(names, key=meetings.__getitem__), key=self.played.__getitem__)
        rest = names[:]
        for name in ranked:
            rest.remove(name)
            yield from self._best_first((*seated, name), rest)
