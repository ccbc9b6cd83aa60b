"""From the scores of a run to points, in a file that a course site takes."""

import math
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

import msgspec

from tourney.course.matching import Attendance
from tourney.course.roster import Roster
from tourney.course.sites import gradebook_of
from tourney.course.sites.gradebook import Assignment, Gradebook
from tourney.errors import TourneyError
from tourney.files import write_whole
from tourney.ratings.progress import Bars
from tourney.ratings.remarks import unfit_benchmarks
from tourney.ratings.standings import Standings
from tourney.ratings.table import standings_of, tally_of
from tourney.runs.log import Log, Run, open_log
from tourney.text import command, payoff_text
from tourney.workflows.organiser.grades import Grade, grades_of, on_roster, senders_of

_MUCH_LUCK = 0.05  # of the maximum
_REASONS = {
    "sent nothing": "No entry is theirs.",
    "not entered": "Their bot was filed, but is not in this run.",
}


class Scale(NamedTuple):
    """Straight lines between its corners, and flat beyond them."""

    corners: list[tuple[float, float]]
    """Scores with their points, in rising order."""

    def points(self, score: float) -> float:
        score = min(max(score, self.corners[0][0]), self.corners[-1][0])
        (left, low), (right, high) = next(p for p in pairwise(self.corners) if score <= p[1][0])
        return round(low + (high - low) * (score - left) / (right - left), 2)


def scale_in(text: str) -> Scale:
    """As in `0.1=10,0.6=20`. Raises TourneyError."""
    try:
        pairs = (corner.split("=") for corner in text.split(","))
        corners = sorted((_score_in(score), float(points)) for score, points in pairs)
    except ValueError:
        corners = []
    if len(corners) < 2:
        raise TourneyError(
            "--scale takes two or more scores, each with its points, as in 0.1=10,0.6=20."
        )
    if not all(0 <= score <= 1 for score, _ in corners):
        raise TourneyError("The scores in --scale must lie between 0 and 1. For 60%, write 0.6.")
    if not all(0 <= points < math.inf for _, points in corners):
        raise TourneyError("The points in --scale must be numbers, from 0 up.")
    if any(left == right or high < low for (left, low), (right, high) in pairwise(corners)):
        raise TourneyError(
            "In --scale, give each score once, and a higher score no fewer points than a lower one."
        )
    return Scale(corners)


def _score_in(text: str) -> float:
    return float(text.strip()[:-1]) / 100 if text.strip().endswith("%") else float(text)


class Request(NamedTuple):
    roster: Roster
    out: Path
    column: str | None = None
    points: float | None = None
    scale: Scale | None = None


class Mark(msgspec.Struct):
    """One person's grade."""

    name: str
    bot: str | None
    status: str
    reason: str
    late: bool
    score: float | None = None
    points: float | None = None
    interval: tuple[float, float] | None = None
    """The points at the two ends of the score's 95% interval."""


class Report(msgspec.Struct):
    out: str
    site: str
    column: str
    maximum: float
    grades: list[Mark]
    luck: float | None
    """How many points a typical grade may be off by. None if nobody has one."""
    notes: list[str]
    advice: str
    attendance: Attendance


def write_grades(log: Log, request: Request, bars: Bars) -> Report:
    """Raises TourneyError, and then writes nothing."""
    roster, out = request.roster, request.out
    if out.exists() and out.samefile(roster.path):
        raise TourneyError(f"{out} is the roster, which would be lost. Give another --out.")
    run = _checked(log.as_tournament("grades"))
    book = gradebook_of(roster)
    assignment = book.assignment(request.column)
    book.file(assignment, {}, out)  # whatever is wrong shows before the games are counted
    if out.exists() and not book.is_an_upload(out, assignment):
        raise TourneyError(
            f"{out} is no earlier upload for this sheet, and would be lost. Give another --out."
        )
    maximum, scale = _scale_for(book, assignment, request)
    table = standings_of(run, tally_of(run, (), bars), (), bars)
    if run.cut or run.manifest.digest != run.digest:
        raise TourneyError(
            f"The games in {run.path} are not the ones that the run wrote."
            f" To see what differs: {command('verify', run.path)}"
        )
    grades, attendance = on_roster(roster, grades_of(table, senders_of(run)))
    marks = {row: _mark(book, row, grade, scale) for row, grade in grades.items()}
    points = {row: mark.points for row, mark in marks.items() if mark.points is not None}
    write_whole(out, book.file(assignment, points, out))
    margins = [luck_in(mark) for mark in marks.values() if mark.interval]
    luck = round(median(margins), 2) if margins else None
    notes = _notes(table, (luck or 0) / maximum) + _notes_on_sheet(book, assignment, maximum, marks)
    return Report(
        out=str(out),
        site=book.site,
        column=assignment.title,
        maximum=maximum,
        grades=list(marks.values()),
        luck=luck,
        notes=notes,
        advice=book.advice,
        attendance=attendance,
    )


def luck_in(mark: Mark) -> float:
    assert mark.interval
    assert mark.points is not None
    return round(max(abs(end - mark.points) for end in mark.interval), 2)


def _checked(run: Run) -> Run:
    if run.unfinished:
        raise TourneyError(
            f"{run.path} is not finished, so its scores are not final."
            f" To finish it: {command('run', '--resume', run.path)}"
        )
    if whole := _before_the_final(run):
        raise TourneyError(
            f"{run.path} is a final, in which only the best bots played."
            f" Grade its parent, {whole}, in which everybody did."
        )
    return run


def _before_the_final(run: Run) -> str | None:
    """A final that was made longer is still a final, so all the ancestors are looked at."""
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


def _scale_for(book: Gradebook, assignment: Assignment, request: Request) -> tuple[float, Scale]:
    stated, path = assignment.maximum, book.roster.path
    if request.points is not None and not 0 < request.points < math.inf:
        raise TourneyError("--points is the most that a grade can be, and must be above 0.")
    top = request.scale.corners[-1][1] if request.scale else None
    maximum = request.points or stated or top
    if not maximum:
        raise TourneyError(
            f"{path} does not say how many points {assignment.title} is worth. Give --points."
        )
    if stated and max(maximum, top or 0) > stated and not book.takes_extra_credit:
        raise TourneyError(
            f"The maximum in {path} is {stated:g}, and {book.site} would skip any grade above that."
            " Give fewer points."
        )
    if top and top > maximum:
        raise TourneyError(
            f"--scale goes up to {top:g} points, and the maximum is {maximum:g}."
            f" For extra credit, give --points {top:g}."
        )
    return maximum, request.scale or Scale([(0, 0), (1, maximum)])


def _mark(book: Gradebook, row: int, grade: Grade, scale: Scale) -> Mark:
    late = bool(grade.account and grade.account.late) or book.is_late(row)
    reason = grade.reason or _REASONS.get(grade.status, "")
    mark = Mark(book.roster.people[row].label, grade.bot or None, grade.status, reason, late)
    if grade.row:
        mark.score, mark.points = grade.row["score"], scale.points(grade.row["score"])
        mark.interval = (
            scale.points(grade.row["interval_low"]),
            scale.points(grade.row["interval_high"]),
        )
    return mark


def _notes(table: Standings, luck: float) -> list[str]:
    notes = []
    if table.payoff_bounds:
        least, most = table.payoff_bounds
        payoffs = [row.payoff or 0 for row in table.standings]
        notes.append(
            f"This is a game of payoffs: a score of 0% is a mean payoff of {least:g}, and 100% is"
            f" {most:g}. The bots' mean payoffs run from {payoff_text(min(payoffs))} to"
            f" {payoff_text(max(payoffs))}."
            " Where their scores lie close together, spread them with --scale."
        )
    else:
        notes += [remark.text for remark in unfit_benchmarks(table)]
    if table.repeats:
        notes.append("Every round was the same games, so more rounds would make no grade surer.")
    elif luck > _MUCH_LUCK:
        notes.append("Luck plays a large part. Four times the rounds would halve it.")
    return notes


def _notes_on_sheet(
    book: Gradebook, assignment: Assignment, maximum: float, marks: dict[int, Mark]
) -> list[str]:
    notes, column, body = [], assignment.column, book.sheet.body
    if assignment.maximum and maximum != assignment.maximum:
        notes.append(
            f"The points are out of {maximum:g}, and {book.site} has the assignment out of"
            f" {assignment.maximum:g}."
        )
    for row, mark in marks.items():
        if column is not None and mark.points is None and (had := body[row][column].strip("- ")):
            notes.append(
                f"{mark.name} has {had} on the sheet, and an empty cell in this file, which may"
                " clear it."
            )
    return notes
