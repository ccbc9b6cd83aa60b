"""Measuring one part of a rubric in its run."""

import math
from bisect import bisect_left
from datetime import datetime

import msgspec

from tourney.contest.grading.results import ClassResults
from tourney.contest.grading.rubric import Part
from tourney.contest.identity import search_participant
from tourney.contest.roster import Roster
from tourney.display.numbers import percent
from tourney.errors import TourneyError
from tourney.log.opening import open_log
from tourney.progress import counting, note, progress
from tourney.ratings.intervals import Score
from tourney.ratings.table import compute_standings, tally_log, unfit_benchmarks
from tourney.ratings.tally import Tally
from tourney.ratings.verdicts import Verdicts
from tourney.text import command, format_payoff, pluralize

_MOST_ROUNDS = 100_000


class PartGrade(msgspec.Struct):
    """What one person gets for one part."""

    name: str
    maximum: float
    points: float = 0
    interval: tuple[float, float] = (0, 0)
    """The points at the two ends of the result's 95% interval."""
    score: float | None = None
    """None if their bot is not in the run."""
    payoff: float | None = None
    within_luck: bool = False
    """Whether that interval reaches both sides of the threshold."""
    more_rounds: int | None = None
    """About how many more rounds would then settle it, if any would."""

    def describe_result(self) -> str:
        """Return the score or the payoff."""
        if self.score is None:
            return "did not play"
        return percent(self.score) if self.payoff is None else format_payoff(self.payoff)

    def describe_luck(self) -> str:
        """Return on which side of the threshold it lies, and what would settle that."""
        remedy = "More rounds are not likely to settle it."
        if self.more_rounds:
            remedy = f"About {pluralize(self.more_rounds, 'more round')} would settle it."
        verb = "meets" if self.points else "misses"
        return f"{verb} {self.name} with {self.describe_result()}. {remedy}"


class GradedRun(ClassResults):
    """A finished run, with the result of each person on a roster. With no path, the newest."""

    def __init__(self, path: str | None, roster: Roster) -> None:
        self.run = run = open_log(path).as_tournament("grades")
        if run.unfinished:
            raise TourneyError(
                f"{run.path} is not finished, so its scores are not final."
                f" To finish it: {command('run', '--resume', run.path)}"
            )
        self._tally = tally_log(run)
        super().__init__(run, compute_standings(run, self._tally), roster)
        self.hashes = {entrant.name: entrant.hash for entrant in run.manifest.entrants}
        if path is None:
            note(f"Reading {run.path}, the newest run.")
            self.check_no_trial(run)

    def check_no_final(self) -> None:
        """Raise TourneyError if this is a final, or was made from one."""
        run, whole, seen = self.run, None, set()
        while (parent := run.manifest.parent) and parent.seal not in seen:
            whole = parent.run if parent.top else whole
            seen.add(parent.seal)
            try:
                run = open_log(parent.run).as_run("grades")
            except TourneyError:
                break
            if run.seal != parent.seal:  # another run lies there now
                break
        if whole:
            raise TourneyError(
                f"{self.run.path} is a final, in which only the best bots played. Grade its"
                f" parent, {whole}, or make it a rubric's part with optional = true."
            )

    def check_deadline(self) -> None:
        """Raise TourneyError if the contest has no deadline, or has moved on to a later week's."""
        if not (due := self.store.deadlines().due):
            raise TourneyError("late-penalty needs the contest's deadline in tourney.toml.")
        versions = (
            one.version for one in self.by_bot.values() if one.row and not one.has_extension
        )
        was_late = any(version and version.receipt.late for version in versions)
        if was_late and datetime.fromisoformat(self.run.manifest.started).timestamp() < due:
            raise TourneyError(
                f"{self.run.path} has late entries, but the deadline has since moved to after that"
                " run. To grade it, put the deadline that it had back in tourney.toml."
            )

    def check_default_scale(self, maximum: float) -> None:
        """Raise TourneyError where points in proportion to the score would mislead."""
        if self.table.payoff_bounds:
            scores = sorted(row.score for row in self.table.standings)
            least, most = (format_payoff(self.table.measure.value(scores[n])) for n in (0, -1))
            low, high = (scores[0], scores[-1]) if scores[-1] - scores[0] > 1e-9 else (0, 1)
            # Rounded inwards, so that the two ends get exactly their points.
            unit = 10 ** (2 - math.floor(math.log10(high - low)))
            low, high = math.ceil(low * unit) / unit, math.floor(high * unit) / unit
            raise TourneyError(
                "A game of payoffs needs a scale, as even its best and worst bots score close"
                f" together. Here the mean payoffs run from {least} to {most}. To give no points"
                " for the lowest and all for the highest, add:"
                f" --scale {low}=0,{high}={maximum:.12g}"
            )
        half = len(self.table.placed) / 2
        for remark in unfit_benchmarks(self.table):
            if remark.kind == "benchmark-too-strong" and len(remark.bots) > half:
                raise TourneyError(
                    f"{remark.text} Run again against a weaker one. To grade this run all the same,"
                    f" add: --scale 0=0,1={maximum:.12g}"
                )

    def grade(self, part: Part) -> dict[str, PartGrade]:
        """Return what each bot that has a result gets for a part. Raises TourneyError."""
        bounds = self.table.payoff_bounds
        if bounds and not part.by:
            raise TourneyError('In a game of payoffs, say by = "payoff" or by = "score".')
        if part.by == "payoff" and not bounds:
            raise TourneyError(f'by = "payoff" does not fit {self.table.game}, which has none.')
        part.check_range(*(bounds if bounds and part.by == "payoff" else (0, 1)))
        return {bot: self._grade(part, score) for bot, score in self._measure(part.against).items()}

    def _grade(self, part: Part, score: Score) -> PartGrade:
        """Return the points for one bot's score, and how far luck may have moved them."""
        as_payoff = self.table.measure.value

        def points_for(share: float) -> float:
            return part.points_for(round(as_payoff(share) if part.by == "payoff" else share, 9))

        def is_settled(more_rounds: int) -> bool:
            low, high = score.interval(1 + more_rounds / score.rounds)
            return points_for(low) == points_for(high)

        low, high = map(points_for, score.interval())
        grade = PartGrade(part.name, part.maximum, points_for(score.value), (low, high))
        grade.score = round(score.value, 10)
        grade.payoff = round(as_payoff(score.value), 6) if self.table.payoff_bounds else None
        grade.within_luck = not part.scale and low != high
        if grade.within_luck and is_settled(_MOST_ROUNDS):
            more = bisect_left(range(_MOST_ROUNDS), True, key=is_settled)
            grade.more_rounds = round(more, 2 - len(str(more)))
        return grade

    def _measure(self, against: str | None) -> dict[str, Score]:
        """Return each bot's score in the whole run, or against one opponent."""
        if against is None:
            return Verdicts(self._tally).scores
        sender = against not in self.run.names and search_participant(self.store, against)
        against = self.run.resolve_name(sender.bot if sender else against)
        tally = Tally([against], self._tally.batch_rounds)
        with progress(f"Counting against {against}", self.table.games) as advance:
            for record in counting(self.run, advance):
                if against in record.seats:
                    tally.add(record)
        scores = Verdicts(tally).scores
        if self.table.payoff_bounds:
            return {bot: score for bot, score in scores.items() if bot != against}
        return {
            bot: Score(tally.duels[bot, against], 0, False, own.repeat_variance, own.batch_variance)
            for bot, own in scores.items()
            if bot != against
        }
