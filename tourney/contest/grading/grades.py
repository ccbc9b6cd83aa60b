"""From a rubric and its runs to each person's grade, in a file that a course site takes."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import msgspec

from tourney.contest.deadlines import format_time
from tourney.contest.grading.gradebook import Gradebook
from tourney.contest.grading.parts import GradedRun, PartGrade, default_scale
from tourney.contest.grading.results import check_no_trial, delay, find_absent
from tourney.contest.grading.rubric import Part, Rubric, parse_scale, read_rubric
from tourney.contest.grading.sites import Brightspace, MoodleWorksheet, open_gradebook
from tourney.contest.receipts import Attendance
from tourney.contest.roster import read_roster
from tourney.errors import TourneyError
from tourney.files import write_atomic
from tourney.log.opening import open_log
from tourney.progress import note
from tourney.ratings.table import unfit_benchmarks

_DAY = 24 * 3600
_MUCH_LUCK = 0.05  # of the maximum
_NUMBER = re.compile(r"-?[\d.,\s]*")
_EXCUSED = re.compile(r"ex|excused|exempt(ed)?", re.IGNORECASE)


class Grade(msgspec.Struct):
    """One person's grade."""

    name: str
    bot: str | None
    status: str
    reason: str
    on_sheet: str
    """The mark that the sheet already has. It stays unless there are `points`."""
    late: bool | None
    """None if that cannot be known."""
    seconds_late: float | None
    parts: list[PartGrade] = []
    versions_differ: bool = False
    """Whether the runs hold different versions of their bot."""
    score: float | None = None
    """That of the only part, if there is only one."""
    penalty: float = 0
    """The points that were taken off for lateness."""
    points: float | None = None
    interval: tuple[float, float] | None = None
    """The points at the two ends of the parts' 95% intervals."""

    @property
    def luck(self) -> float:
        """How many points the grade may be off by."""
        return round(max(abs(end - (self.points or 0)) for end in self.interval or [0]), 2)

    def describe(self) -> str:
        """Return the parts in words, for the person's own eyes."""
        parts = [f"{part.name}: {part.points:g} of {part.maximum:g}" for part in self.parts]
        return "; ".join(parts + [f"late: -{self.penalty:g}"] * bool(self.penalty))


class Report(Attendance):
    """All that `tourney grades` reports."""

    out: str
    site: str
    column: str
    maximum: float
    grades: list[Grade]
    luck: float | None
    """How many points a typical grade may be off by. None if nobody has one."""
    notes: list[str]
    advice: str


class _Measured(NamedTuple):
    """A part of the rubric, with its run and what each bot gets for it."""

    part: Part
    run: GradedRun
    grades: dict[str, PartGrade]


def write_grades(
    roster: Path,
    out: Path,
    run: str | None = None,
    *,
    rubric: Path | None = None,
    column: str | None = None,
    points: float | None = None,
    scale: str | None = None,
) -> Report:
    """Write the file to upload. Without a `rubric`, the grade has one part, which `scale` gives.

    Raises TourneyError, and then writes nothing.
    """
    if rubric and (scale, points) != (None, None):
        raise TourneyError("A rubric states its own points, so leave out --scale and --points.")
    only = Part("Score", by="score", scale=None if scale is None else parse_scale(scale))
    plan = read_rubric(rubric) if rubric else Rubric([only])
    book = open_gradebook(read_roster(roster))
    if run and all(part.run for part in plan.parts):
        raise TourneyError(f"Each part of {rubric} names its own run, so leave out {run}.")
    if out.exists() and out.samefile(roster):
        raise TourneyError(f"{out} is the roster, which would be lost. Give another --out.")
    assignment = book.find_assignment(column)
    book.make_upload(assignment, {}, {}, out)  # whatever is wrong shows before games are counted
    total = round(sum(part.maximum for part in plan.parts), 2)
    stated = assignment.maximum
    if points is not None and not 0 < points < math.inf:
        raise TourneyError("--points is the most that a grade can be, and must be above 0.")
    if not (maximum := total if rubric else points or stated or total):
        raise TourneyError(f"{roster} does not say what the maximum is. Give --points.")
    if total > maximum:
        raise TourneyError(
            f"--scale goes up to {total:g} points, and the maximum is {maximum:g}."
            f" If that is meant, as for extra credit, give --points {total:g}."
        )
    parts = list(_measure(plan, run, book, maximum, rubric))
    grades = {
        row: _grade(row, parts, plan.late_penalty, book, book.mark_on_sheet(assignment, row))
        for row in book.roster.rows
    }
    entered = [row for row, grade in grades.items() if grade.bot and grade.status != "refused"]
    is_empty = not out.exists() or (out.is_file() and not out.stat().st_size)
    if not (is_empty or book.is_an_upload(out, assignment, entered)):
        raise TourneyError(
            f"{out} holds something other than an earlier upload of {assignment.title} for these"
            " people, which would be lost. Give another --out."
        )
    given = {row: grade.points for row, grade in grades.items() if grade.points is not None}
    best = max(given.values(), default=0) if rubric else maximum
    if stated and best > stated and isinstance(book, MoodleWorksheet):
        raise TourneyError(
            f"Grades go up to {best:g}, and Moodle would skip any above the maximum in {roster},"
            f" which is {stated:g}. Give fewer points, or raise that maximum."
        )
    comments = {row: grades[row].describe() for row in given if rubric}
    write_atomic(out, book.make_upload(assignment, given, comments, out), private=True)
    luck = round(median(grades[row].luck for row in given), 2) if given else None
    notes = list(_notes(parts, plan, (luck or 0) / maximum))
    if drafts := [grades[row].name for row in given if book.roster.rows[row].is_draft]:
        notes.append(f"Moodle has only a draft, never handed in, from: {'; '.join(drafts)}.")
    if stated and maximum != stated:
        notes.append(
            f"The points are out of {maximum:g}, and {book.site} has a maximum of {stated:g}."
        )
        if isinstance(book, Brightspace) and maximum > stated:
            notes.append('Brightspace cuts off extra credit, unless the item has "Can Exceed" set.')
    absent = find_absent(book.roster, parts[0].run.by_row, parts[0].run.results)
    return Report(
        out=str(out),
        site=book.site,
        column=assignment.title,
        maximum=maximum,
        grades=list(grades.values()),
        luck=luck,
        notes=notes,
        advice=book.advice,
        **msgspec.structs.asdict(absent),
    )


def _measure(
    plan: Rubric, usual: str | None, book: Gradebook, maximum: float, rubric: Path | None
) -> Iterator[_Measured]:
    """Yield each part with its run, which is the `usual` one or the newest if it names none."""
    runs: dict[str | None, GradedRun] = {}
    for number, part in enumerate(plan.parts, 1):
        try:
            if (path := part.run or usual) not in runs:
                runs[path] = GradedRun(open_log(path).as_tournament("grades"), book.roster)
                if path is None:
                    note(f"Reading {runs[path].run.path}, the newest run.")
                    check_no_trial(runs[path].run, book.roster, runs[path].by_row)
            run = runs[path]
            if run.before_final and not part.optional:
                raise TourneyError(
                    f"{run.run.path} is a final, in which only the best bots played. Grade its"
                    f" parent, {run.before_final}, or make it a rubric's part with optional = true."
                )
            if plan.late_penalty:
                run.check_deadline()
            if not (rubric or part.scale):
                part.scale = default_scale(run.table, maximum)
            yield _Measured(part, run, run.grade(part))
        except TourneyError as error:
            raise TourneyError(f"{rubric}, part {number}: {error}") if rubric else error from None


def _grade(
    row: int, parts: list[_Measured], late_penalty: float, book: Gradebook, on_sheet: str
) -> Grade:
    """Return the grade of the person on one row. It has no points if it must not be uploaded."""
    results = [(one, one.run.by_row[row]) for one in parts]
    played = [(one, result) for one, result in results if result.bot in one.grades]
    lacking = [(one, r) for one, r in results if r.bot not in one.grades and not one.part.optional]
    result = max((result for _, result in played or results), key=lambda r: delay(r.lateness))
    late, seconds, _ = result.lateness
    if late is None and not result.has_extension:
        late = book.is_late(row)
    name = book.roster.rows[row].name
    grade = Grade(name, result.bot or None, result.status, result.reason, on_sheet, late, seconds)
    if lacking or not played:
        one, result = (lacking or results)[0]
        grade.status, grade.reason = "not entered" if result.row else result.status, result.reason
        if grade.status == "not entered" or played:
            against = f" against {one.part.against}" if one.part.against else ""
            hint = " To give no points for that part, add optional = true." if played else ""
            where = f"It has no result{against} in {one.run.run.path}."
            grade.reason = f"{where}{hint} {grade.reason}".strip()
        return grade
    grade.parts = [
        one.grades.get(result.bot) or PartGrade(one.part.name, one.part.maximum)
        for one, result in results
    ]
    grade.score = None if parts[1:] else grade.parts[0].score
    grade.versions_differ = len({one.run.hashes[result.bot] for one, result in played}) > 1
    earned = sum(part.points for part in grade.parts)
    if not _NUMBER.fullmatch(on_sheet):  # any word is kept, so an excusal is safe in any language
        grade.status = "excused" if _EXCUSED.fullmatch(on_sheet) else "marked by hand"
    elif late_penalty and late and not seconds:
        grade.status = "penalty unknown"
        grade.reason = f"The site does not say how late it was. It earned {earned:g} points."
    else:
        kept = max(0, 1 - late_penalty * math.ceil((seconds or 0) / _DAY))
        low, high = (sum(part.interval[end] for part in grade.parts) for end in (0, 1))
        grade.interval = round(low * kept, 2), round(high * kept, 2)
        grade.points = round(earned * kept, 2)
        grade.penalty = round(earned - grade.points, 2)
    return grade


def _notes(parts: list[_Measured], plan: Rubric, luck: float) -> Iterator[str]:
    """Yield what the organiser should know of the runs. `luck` is a share of the maximum."""
    for part, run, _ in parts:
        if part.scale and not (part.against or run.table.payoff_bounds):
            yield from (remark.text for remark in unfit_benchmarks(run.table))
    if repeating := {str(one.run.run.path) for one in parts if one.run.table.repeats}:
        yield f"Every round of {min(repeating)} was the same games, so more would not help."
    elif luck > _MUCH_LUCK:
        yield "Luck plays a large part. Four times the rounds would halve it."
    if plan.late_penalty and (due := parts[0].run.store.deadlines().due):
        yield f"Lateness is counted from {format_time(due)}, or from a person's extension."
