"""Collecting what each entrant is told after a run. Of other bots it holds only results."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tourney.contest.grading.results import Result, list_results
from tourney.contest.opening import find_contest
from tourney.log.reader import Log
from tourney.log.record import Evidence, Record, SeatEvidence
from tourney.progress import progress
from tourney.ratings.standings import Standings
from tourney.ratings.table import compute_standings, new_tally
from tourney.reviews.examples import find_example
from tourney.reviews.report import Example, Mistake, Review
from tourney.reviews.review import review_all

_FAULTS_SHOWN = 5
_MISTAKES_SHOWN = 3
_NO_GAMES = "Your bot played no games in this run."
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
    """What the bot saw there."""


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


@dataclass
class Feedback:
    """All that one entrant is told."""

    notices: list[Notice] = field(default_factory=list)
    games: int = 0
    losses: int = 0
    """The games in which another bot finished ahead of it, or it forfeited."""
    moves: int = 0
    seconds: float = 0.0
    slowest: tuple[float, int] = 0.0, 0
    """The seconds of its slowest move, and the id of that game."""
    faults: dict[tuple[str, str], FaultGroup] = field(default_factory=dict)
    review: Review | None = None
    examples: dict[Example, OwnGame] = field(default_factory=dict)
    """The game of each example that is shown."""
    _best: dict[str, tuple[tuple[float, ...], OwnGame]] = field(default_factory=dict)

    @property
    def mistakes(self) -> tuple[Mistake, ...]:
        """Return the review's costliest mistakes."""
        return self.review.mistakes[:_MISTAKES_SHOWN] if self.review else ()

    def add(self, bot: str, record: Record, evidence: Evidence | None) -> None:
        """Count one of the bot's games."""
        own = [own_game(record, evidence, n) for n, name in enumerate(record.seats) if name == bot]
        fault = record.fault_by(bot)
        self.games += 1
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


def feedback_on(log: Log) -> tuple[Standings, dict[str, Feedback]]:
    """Return the table, and the feedback of everyone who played or sent an entry."""
    tally = new_tally(log)
    everyone = defaultdict[str, Feedback](Feedback)
    for record, evidence in log.with_evidence():
        tally.add(record, evidence)
        for bot in dict.fromkeys(record.seats):
            everyone[bot].add(bot, record, evidence)
    table = compute_standings(log, tally)
    parent = log.manifest and log.manifest.parent
    results = {name: Result(name) for name in log.names}  # some may have no game yet
    results |= list_results(table, find_contest(log), log)
    for result in results.values():
        if result.reason or result.status in _NOTICES:
            notice = Notice(_NOTICES.get(result.status, ""), result.reason, result.details)
            everyone[result.bot].notices.append(notice)
        elif not everyone[result.bot].games:
            was_cut = parent and parent.top and result.bot in parent.removed
            what = "This run is a final, which your bot did not reach." if was_cut else _NO_GAMES
            everyone[result.bot].notices.append(Notice(what))
    return table, dict(sorted(everyone.items()))


def add_reviews(log: Log, everyone: dict[str, Feedback], jobs: int | None = None) -> None:
    """Add its review to the feedback of each bot that played. This is the slow part."""
    bots = [bot for bot, feedback in everyone.items() if feedback.games]
    with progress("Reviewing", len(bots), "bots") as advance:
        for review in review_all(log, bots, jobs):
            feedback = everyone[review.bot]
            feedback.review = review
            for example in (*(mistake.example for mistake in feedback.mistakes), *review.positions):
                if found := find_example(log, review.bot, example):
                    game = own_game(found[0], log.evidence(found[0]), example.seat)
                    feedback.examples[example] = game._replace(example=example, view=found[1])
            advance(1)
