"""Collecting what each entrant is told after a run. Of other bots it holds only results."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from tourney.arena.pool import Pool
from tourney.contest.grading.results import list_results
from tourney.contest.opening import find_contest
from tourney.log.reader import Log
from tourney.log.record import Evidence, Record, SeatEvidence
from tourney.progress import counting
from tourney.ratings.standings import Standings
from tourney.ratings.table import compute_standings, new_tally
from tourney.reviews.report import Example, Mistake, Review
from tourney.reviews.review import Sample, review_sample

_FAULTS_SHOWN = 5
_MISTAKES_SHOWN = 3
_NO_GAMES = "Your bot played no games in this run."
_MISSED_FINAL = "This run is a final, which your bot did not reach."
_NOTICES = {
    "left out": "Your bot was left out of this run.",
    "disqualified": "Your bot was disqualified.",
    "refused": "Your entry was refused.",
}


class OwnGame(NamedTuple):
    """A game, with the evidence of one seat only."""

    record: Record
    seat: int
    evidence: SeatEvidence
    example: Example | None = None
    """The decision that it is shown for, if any."""
    view: Any = None
    """What the bot saw there, if the example needs its board."""


@dataclass
class FaultGroup:
    """Faults of one kind that happened at the same place in the code."""

    kind: str
    first: OwnGame
    count: int = 0


class Notice(NamedTuple):
    """Why a bot did not play, or what else its sender should know."""

    what: str
    message: str = ""
    details: str = ""
    """A traceback, or a compiler's messages."""


class Feedback:
    """All that one entrant is told."""

    def __init__(self, bot: str) -> None:
        self.bot, self.sample = bot, Sample(bot)
        self.notices: list[Notice] = []
        self.losses = 0
        """The games in which another bot finished ahead of it, or it forfeited."""
        self.moves, self.seconds = 0, 0.0
        self.slowest = 0.0, 0
        """The seconds of its slowest move, and the id of that game."""
        self.faults: dict[tuple[str, str], FaultGroup] = {}
        self.review: Review | None = None
        self.examples: dict[Example, OwnGame] = {}
        """The game of each example that is shown."""
        self._best: dict[str, tuple[tuple[float, ...], OwnGame]] = {}

    @property
    def games(self) -> int:
        """Return how many games it played."""
        return self.sample.seen

    @property
    def mistakes(self) -> tuple[Mistake, ...]:
        """Return the review's costliest mistakes."""
        return self.review.mistakes[:_MISTAKES_SHOWN] if self.review else ()

    def add(self, record: Record, evidence: Evidence | None) -> None:
        """Count one of the bot's games."""
        seats = (seat for seat, name in enumerate(record.seats) if name == self.bot)
        own, fault = [own_game(record, evidence, seat) for seat in seats], record.fault_by(self.bot)
        self.sample.add(record)
        self.losses += bool(fault) or record.ranks[own[0].seat] > 1
        for game in own:
            if times := game.evidence.times:
                self.moves += len(times)
                self.seconds += sum(times) / 1e6
                self.slowest = max(self.slowest, (max(times) / 1e6, record.id))
            if fault and fault.seat == game.seat:
                self._add_fault(fault.kind, game)
            elif game.evidence.reason:
                self._add_fault("error after the game", game)
        if not fault:
            self._add_result(own[0])

    def _add_fault(self, kind: str, game: OwnGame) -> None:
        lines = game.evidence.traceback.splitlines()
        key = kind, next((line for line in reversed(lines) if line.startswith("  File ")), "")
        kinds = {group.kind for group in self.faults.values()}
        if key in self.faults or len(self.faults) < _FAULTS_SHOWN or kind not in kinds:
            self.faults.setdefault(key, FaultGroup(kind, game)).count += 1

    def _add_result(self, game: OwnGame) -> None:
        """Keep the game if it is the best or the worst of its kind so far."""
        record, seat = game.record, game.seat
        bot, score = record.seats[seat], record.scores[seat]
        rivals = [one for one, name in zip(record.scores, record.seats, strict=True) if name != bot]
        lead = score - max(rivals)
        if record.scoring().bounds:
            merits = {"Its best game": score, "Its worst game": -score}
        elif record.ranks[seat] == 1:
            merits = {"Its best game": lead}
        else:
            merits = {"Its heaviest defeat": -lead, "Its closest defeat": lead}
        for title, merit in merits.items():
            # A game that an opponent forfeited tells little, and a short one is sooner watched.
            worth = (not record.faults, merit, -len(record.moves))
            if title not in self._best or worth > self._best[title][0]:
                self._best[title] = worth, game

    def add_review(self, log: Log, review: Review | None = None) -> None:
        """Make its review, unless that is given, and find the games of the examples in `log`."""
        self.review = review = review or review_sample(self.sample)
        for example in (*(mistake.example for mistake in self.mistakes), *review.positions):
            record, view = review.find(log, example)
            if record:
                game = own_game(record, log.evidence(record), example.seat)
                self.examples[example] = game._replace(example=example, view=view)

    def games_to_watch(self) -> list[tuple[str, OwnGame]]:
        """Return titled games, the most useful first. One game may come several times."""
        faults = [
            ("Another fault" if n else "Its first fault", group.first)
            for n, group in enumerate(self.faults.values())
        ]
        label = "Mistake" if self.mistakes else "Position"
        examples = [(f"{label} {n}", game) for n, game in enumerate(self.examples.values(), 1)]
        results = [(title, game) for title, (_, game) in sorted(self._best.items())]
        return faults[:1] + examples + results + faults[1:]


def own_game(record: Record, evidence: Evidence | None, seat: int) -> OwnGame:
    """Return the game with only that seat's evidence."""
    own = evidence.seats[seat] if evidence and evidence.seats else SeatEvidence()
    return OwnGame(record, seat, own)


def collect_feedback(log: Log) -> tuple[Standings, dict[str, Feedback]]:
    """Return the table, and the feedback of everyone who played or sent an entry.

    This is the only time that the whole log is read.
    """
    tally = new_tally(log)
    everyone = {bot: Feedback(bot) for bot in log.names}
    with log.progress("Reading") as advance:
        for record, evidence in counting(log.with_evidence(), advance):
            tally.add(record, evidence)
            for bot in set(record.seats):
                everyone[bot] = everyone.get(bot) or Feedback(bot)
                everyone[bot].add(record, evidence)
    table = compute_standings(log, tally)
    for bot, result in list_results(table, find_contest(log), log).items():
        feedback = everyone.setdefault(bot, Feedback(bot))
        if result.reason or result.status in _NOTICES:
            what = _NOTICES.get(result.status, "")
            feedback.notices.append(Notice(what, result.reason, result.details))
    parent = log.manifest and log.manifest.parent
    for bot, feedback in everyone.items():
        if not (feedback.games or feedback.notices):
            was_cut = parent and parent.top and bot in parent.removed
            feedback.notices.append(Notice(_MISSED_FINAL if was_cut else _NO_GAMES))
    return table, dict(sorted(everyone.items()))


def with_reviews(log: Log, everyone: Collection[Feedback]) -> Iterator[Feedback]:
    """Yield each feedback once it has its review. All cores work on the later ones meanwhile."""
    with Pool(None, None) as pool:
        reviews = pool.map(review_sample, ((one.sample,) for one in everyone if one.games))
        for feedback in everyone:
            if feedback.games:
                feedback.add_review(log, next(reviews))
            yield feedback
