"""What each entrant is told after a run. Of other bots it holds only their results."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from tourney.ratings.standings import Standings
from tourney.ratings.table import new_tally, standings_of
from tourney.runs.evidence import Evidence, SeatEvidence
from tourney.runs.log import Log
from tourney.runs.record import Record
from tourney.workflows.author.review import Review, short_reviews
from tourney.workflows.organiser.grades import senders_of

_FAULTS_SHOWN = 5


class OwnGame(NamedTuple):
    """A game, with the evidence of one seat only."""

    record: Record
    seat: int
    evidence: SeatEvidence
    step: int | None = None  # the one to look at


@dataclass
class FaultGroup:
    """Faults of one kind that happened at the same place in the code."""

    kind: str
    first: OwnGame
    count: int = 0


@dataclass
class Times:
    """In seconds."""

    moves: int = 0
    total: float = 0.0
    slowest: float = 0.0
    slowest_game: int = 0


@dataclass
class Feedback:
    notices: list[str] = field(default_factory=list)
    """Why it did not play, or what else its sender should know."""
    games: int = 0
    times: Times = field(default_factory=Times)
    faults: dict[tuple[str, str], FaultGroup] = field(default_factory=dict)
    review: Review | None = None
    worst_mistake: OwnGame | None = None
    _best: dict[str, tuple[tuple[int, ...], OwnGame]] = field(default_factory=dict)

    def add(self, game: OwnGame) -> None:
        record, seat, evidence, _ = game
        self.games += 1
        if evidence.times:
            self.times.moves += len(evidence.times)
            self.times.total += sum(evidence.times) / 1e6
            if (slowest := max(evidence.times) / 1e6) >= self.times.slowest:
                self.times.slowest, self.times.slowest_game = slowest, record.id
        fault = record.fault_of(seat) if record.faults else None
        if fault or evidence.reason:
            self._add_fault(fault.kind if fault else "error after the game", game)
        if not fault:
            self._add_result(game)

    def _add_fault(self, kind: str, game: OwnGame) -> None:
        lines = game.evidence.traceback.splitlines()
        key = kind, next((line for line in reversed(lines) if line.startswith("  File ")), "")
        kinds = {group.kind for group in self.faults.values()}
        if key in self.faults or len(self.faults) < _FAULTS_SHOWN or kind not in kinds:
            self.faults.setdefault(key, FaultGroup(kind, game)).count += 1

    def _add_result(self, game: OwnGame) -> None:
        record, seat = game.record, game.seat
        others = record.scores[:seat] + record.scores[seat + 1 :]
        lead = record.scores[seat] - max(others)
        if record.ranks[seat] == 1:
            merits = {"Its best game": lead}
        else:
            merits = {"Its heaviest defeat": -lead, "Its closest defeat": lead}
        for title, merit in merits.items():
            # A game that an opponent forfeited tells little, and a short one is sooner watched.
            worth = (not record.faults, merit, -len(record.moves))
            if title not in self._best or worth > self._best[title][0]:
                self._best[title] = worth, game

    def telling_games(self) -> dict[str, OwnGame]:
        """By title, the most useful first. One game may have several titles."""
        games = {
            "Its first fault": next((group.first for group in self.faults.values()), None),
            "Its costliest mistake": self.worst_mistake,
        }
        for title in ("Its best game", "Its heaviest defeat", "Its closest defeat"):
            games[title] = self._best[title][1] if title in self._best else None
        return {title: game for title, game in games.items() if game}


def _own_game(record: Record, evidence: Evidence | None, seat: int) -> OwnGame:
    return OwnGame(record, seat, evidence.seats[seat] if evidence else SeatEvidence())


def feedback_on(log: Log) -> tuple[Standings, dict[str, Feedback]]:
    """The table, and something for everyone who played or sent an entry. It reads the log once."""
    tally = new_tally(log)
    everyone = defaultdict(Feedback, {name: Feedback() for name in log.names})
    for record, evidence in log.with_evidence():
        tally.add(record, evidence)
        for seat, bot in enumerate(record.seats):
            everyone[bot].add(_own_game(record, evidence, seat))
    table = standings_of(log, tally)
    for entry in table.left_out:
        everyone[entry.bot].notices.append(f"Your bot was left out of this run. {entry.reason}")
    for entry in table.disqualified:
        everyone[entry.bot].notices.append(f"Your bot was disqualified. {entry.reason}")
    for account in senders_of(log):
        notices = everyone[account.bot or account.name].notices
        if account.reason:
            notices.append(f"{'Your entry was refused. ' * (not account.bot)}{account.reason}")
    parent = log.manifest and log.manifest.parent
    if parent and parent.top:
        for name in set(parent.removed) - {entry.bot for entry in table.disqualified}:
            if name in everyone:
                everyone[name].notices.append(
                    f"This run is a final among the best {parent.top} bots of an earlier run."
                    " Yours was not among them."
                )
    for feedback in everyone.values():
        if not feedback.notices and not feedback.games:
            feedback.notices.append("Your bot played no games in this run.")
    return table, dict(sorted(everyone.items()))


def add_reviews(log: Log, everyone: dict[str, Feedback], progress: Callable[[int], None]) -> None:
    """A short review for each bot that played. This is the slow part."""
    for review in short_reviews(log, [bot for bot, own in everyone.items() if own.games]):
        feedback = everyone[review.bot]
        feedback.review = review
        for example in (mistake.example for mistake in review.mistakes[:1]):
            record = log.find(example.id)
            if record.seats[example.seat] == review.bot:  # joined logs repeat their ids
                game = _own_game(record, log.evidence(record), example.seat)
                feedback.worst_mistake = game._replace(step=example.step)
        progress(1)
