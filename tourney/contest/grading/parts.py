"""Measuring one part of a rubric in its run."""

import math
from bisect import bisect_left
from datetime import datetime

import msgspec

from tourney.contest.grading.results import check_unedited, list_results, match_rows
from tourney.contest.grading.rubric import Part, Scale
from tourney.contest.identity import search_participant
from tourney.contest.opening import find_contest
from tourney.contest.roster import Roster
from tourney.errors import TourneyError
from tourney.log.opening import open_log
from tourney.log.reader import Run
from tourney.progress import progress
from tourney.ratings.intervals import Score
from tourney.ratings.standings import Standings
from tourney.ratings.table import compute_standings, tally_log, unfit_benchmarks
from tourney.ratings.tally import Tally
from tourney.ratings.verdicts import Verdicts
from tourney.text import command, format_payoff

_MORE_ROUNDS = range(1, 100_000)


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


class GradedRun:
    """A finished run, with the result of each person on a roster."""

    def __init__(self, run: Run, roster: Roster) -> None:
        if run.unfinished:
            raise TourneyError(
                f"{run.path} is not finished, so its scores are not final."
                f" To finish it: {command('run', '--resume', run.path)}"
            )
        self.run, self._tally, self.store = run, tally_log(run), find_contest(run)
        self.table = compute_standings(run, self._tally)
        check_unedited(run)
        self.results = list_results(self.table, self.store, run)
        self.by_row = match_rows(self.store, roster, self.results)
        self.hashes = {entrant.name: entrant.hash for entrant in run.manifest.entrants}
        self.before_final = _find_run_before_final(run)

    def check_deadline(self) -> None:
        """Raise TourneyError if the contest has no deadline, or has moved on to a later week's."""
        if not (due := self.store.deadlines().due):
            raise TourneyError("late-penalty needs the contest's deadline in tourney.toml.")
        versions = (one.version for one in self.results if one.row and not one.has_extension)
        was_late = any(version and version.receipt.late for version in versions)
        if was_late and datetime.fromisoformat(self.run.manifest.started).timestamp() < due:
            raise TourneyError(
                f"{self.run.path} has late entries, but the deadline has since moved to after that"
                " run. To grade it, put the deadline that it had back in tourney.toml."
            )

    def grade(self, part: Part) -> dict[str, PartGrade]:
        """Return what each bot that has a result gets for a part. Raises TourneyError."""
        bounds, measure = self.table.payoff_bounds, self.table.measure
        if bounds and not part.by:
            raise TourneyError('In a game of payoffs, say by = "payoff" or by = "score".')
        if part.by == "payoff" and not bounds:
            raise TourneyError(f'by = "payoff" does not fit {self.table.game}, which has none.')
        part.check_range(*(bounds if bounds and part.by == "payoff" else (0, 1)))

        def points_for(score: float) -> float:
            return part.points_for(round(measure.value(score) if part.by == "payoff" else score, 9))

        def grade_bot(score: Score) -> PartGrade:
            """Return the points for one bot's score, and how far luck may have moved them."""

            def find_points(more_rounds: int = 0) -> tuple[float, float]:
                low, high = score.interval(1 + more_rounds / score.rounds)
                return points_for(low), points_for(high)

            grade = PartGrade(part.name, part.maximum, points_for(score.value), find_points())
            grade.score = round(score.value, 10)
            grade.payoff = round(measure.value(score.value), 6) if bounds else None
            grade.within_luck = not part.scale and len(set(grade.interval)) > 1
            if grade.within_luck:
                too_few = bisect_left(
                    _MORE_ROUNDS, True, key=lambda n: len(set(find_points(n))) < 2
                )
                if too_few < len(_MORE_ROUNDS):
                    grade.more_rounds = round(too_few + 1, 2 - len(str(too_few + 1)))
            return grade

        return {bot: grade_bot(score) for bot, score in self._measure(part.against).items()}

    def _measure(self, against: str | None) -> dict[str, Score]:
        """Return each bot's score in the whole run, or against one opponent."""
        if against is None:
            return Verdicts(self._tally).scores
        sender = against not in self.run.names and search_participant(self.store, against)
        against = self.run.resolve_name(sender.bot if sender else against)
        tally = Tally([against], self._tally.batch_rounds)
        with progress(f"Counting against {against}", self.table.games) as advance:
            for record in self.run:
                if against in record.seats:
                    tally.add(record)
                advance(1)
        scores = Verdicts(tally).scores
        if self.table.payoff_bounds:
            return {bot: score for bot, score in scores.items() if bot != against}
        return {
            bot: Score(tally.duels[bot, against], 0, False, own.repeat_variance, own.batch_variance)
            for bot, own in scores.items()
            if bot != against
        }


def _find_run_before_final(run: Run) -> str | None:
    """Return the run that everybody played in, if this is a final or was made from one."""
    whole, seen = None, {run.seal}
    while parent := run.manifest.parent:
        whole = parent.run if parent.top else whole
        try:
            run = open_log(parent.run).as_run("grades")
        except TourneyError:
            break
        if run.seal != parent.seal or run.seal in seen:
            break
        seen.add(run.seal)
    return whole


def default_scale(table: Standings, maximum: float) -> Scale:
    """Return points in proportion to the score. Raises TourneyError where those would mislead."""
    if table.payoff_bounds:
        scores = [row.score for row in table.standings]
        low, high = (min(scores), max(scores)) if max(scores) - min(scores) > 1e-9 else (0, 1)
        digits = 2 - math.floor(math.log10(high - low))
        # Rounded inwards, so that the two ends get exactly their points.
        low, high = math.ceil(low * 10**digits), math.floor(high * 10**digits)
        least, most = (format_payoff(table.measure.value(end(scores))) for end in (min, max))
        raise TourneyError(
            "A game of payoffs needs a scale, as even its best and worst bots score close together."
            f" Here the mean payoffs run from {least} to {most}. To give no points for the lowest"
            f" and all for the highest, add: --scale {low / 10**digits:.{digits}f}=0,"
            f"{high / 10**digits:.{digits}f}={maximum:.12g}"
        )
    for remark in unfit_benchmarks(table):
        if remark.kind == "benchmark-too-strong" and 2 * len(remark.bots) > len(table.placed):
            raise TourneyError(
                f"{remark.text} Run again against a weaker one. To grade this run all the same,"
                f" add: --scale 0=0,1={maximum:.12g}"
            )
    return Scale([(0, 0), (1, maximum)])
