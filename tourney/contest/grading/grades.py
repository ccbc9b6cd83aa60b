"""From a rubric and its runs to each person's grade, in a file that a course site takes."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import msgspec

from tourney.contest.deadlines import Lateness, format_time
from tourney.contest.grading.gradebook import Gradebook, open_gradebook, parse_points
from tourney.contest.grading.parts import GradedRun, PartGrade
from tourney.contest.grading.results import delay
from tourney.contest.grading.rubric import Part, Rubric, parse_scale, read_rubric
from tourney.contest.receipts import Attendance
from tourney.contest.roster import Roster, read_roster
from tourney.display.console import Column, console, make_table, print_result
from tourney.errors import TourneyError
from tourney.files import write_atomic
from tourney.ratings.table import unfit_benchmarks
from tourney.text import pluralize

_BANDS, _LONGEST_BAR = 5, 40
_OWN_VERSIONS = "each part is for the version that played in its run."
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


class GradeReport(Attendance):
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
) -> GradeReport:
    """Write the file to upload. Without a `rubric`, the grade has one part, which `scale` gives.

    Raises TourneyError, and then writes nothing.
    """
    if rubric and (scale, points) != (None, None):
        raise TourneyError("A rubric states its own points, so leave out --scale and --points.")
    book = open_gradebook(read_roster(roster), column)
    book.check_out(out)  # before the games are counted, which may take long
    if rubric:
        plan = read_rubric(rubric)
        parts = list(_measure_rubric(plan, rubric, run, book.roster))
        maximum, penalty = round(sum(part.maximum for part in plan.parts), 2), plan.late_penalty
    else:
        only, maximum = _measure_flags(scale, points, run, book)
        parts, penalty = [only], 0
    grades = {row: _grade(row, parts, penalty, book) for row in book.roster.rows}
    entered = [row for row, grade in grades.items() if grade.bot and grade.status != "refused"]
    book.check_replaceable(out, entered)
    given = {row: grade.points for row, grade in grades.items() if grade.points is not None}
    book.check_points(max(given.values(), default=0) if rubric else maximum)
    comments = {row: grades[row].describe() for row in given if rubric}
    write_atomic(out, book.make_upload(given, comments, out), private=True)
    luck = round(median(grades[row].luck for row in given), 2) if given else None
    notes = [*_notes(parts, penalty, (luck or 0) / maximum), *book.notes(maximum, given)]
    return GradeReport(
        out=str(out),
        site=book.site,
        column=book.assignment.title,
        maximum=maximum,
        grades=list(grades.values()),
        luck=luck,
        notes=notes,
        advice=book.advice,
        **msgspec.structs.asdict(parts[0].run.attendance()),
    )


def _measure_flags(
    scale: str | None, points: float | None, path: str | None, book: Gradebook
) -> tuple[_Measured, float]:
    """Return the one part that `--scale` and `--points` give, and the most that a grade can be."""
    part = Part("Score", by="score", scale=None if scale is None else parse_scale(scale))
    if points is not None and not 0 < points < math.inf:
        raise TourneyError("--points is the most that a grade can be, and must be above 0.")
    if not (maximum := points or book.assignment.maximum or part.maximum):
        raise TourneyError(f"{book.roster.path} does not say what the maximum is. Give --points.")
    if part.maximum > maximum:
        raise TourneyError(
            f"--scale goes up to {part.maximum:g} points, and the maximum is {maximum:g}."
            f" If that is meant, as for extra credit, give --points {part.maximum:g}."
        )
    run = GradedRun(path, book.roster)
    run.check_no_final()
    if not part.scale:
        run.check_default_scale(maximum)
        part.scale = [(0, 0), (1, maximum)]
    return _Measured(part, run, run.grade(part)), maximum


def _measure_rubric(
    rubric: Rubric, file: Path, usual: str | None, roster: Roster
) -> Iterator[_Measured]:
    """Yield each part with its run, which is the `usual` one or the newest if it names none."""
    if usual and all(part.run for part in rubric.parts):
        raise TourneyError(f"Each part of {file} names its own run, so leave out {usual}.")
    open_run = cache(GradedRun)
    for number, part in enumerate(rubric.parts, 1):
        try:
            run = open_run(part.run or usual, roster)
            if not part.optional:
                run.check_no_final()
            if rubric.late_penalty:
                run.check_deadline()
            yield _Measured(part, run, run.grade(part))
        except TourneyError as error:
            raise TourneyError(f"{file}, part {number}: {error}") from None


def _grade(row: int, parts: list[_Measured], late_penalty: float, book: Gradebook) -> Grade:
    """Return the grade of the person on one row. It has no points if it must not be uploaded."""
    results = [(one, one.run.by_row[row]) for one in parts]
    played = [(one, result) for one, result in results if result.bot in one.grades]
    ungraded = [(one, r) for one, r in results if r.bot not in one.grades and not one.part.optional]
    result = max((result for _, result in played or results), key=lambda r: delay(r.lateness))
    late, seconds, _ = result.lateness
    if late is None and not result.has_extension:
        late = book.is_late(row)
    name, on_sheet = book.roster.rows[row].name, book.mark_on_sheet(row)
    grade = Grade(name, result.bot or None, result.status, result.reason, on_sheet, late, seconds)
    if ungraded or not played:
        one, result = (ungraded or results)[0]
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


def _notes(parts: list[_Measured], late_penalty: float, luck: float) -> Iterator[str]:
    """Yield what the organiser should know of the runs. `luck` is a share of the maximum."""
    for part, run, _ in parts:
        if part.scale and not (part.against or run.table.payoff_bounds):
            yield from (remark.text for remark in unfit_benchmarks(run.table))
    if repeating := {str(one.run.run.path) for one in parts if one.run.table.repeats}:
        yield f"Every round of {min(repeating)} was the same games, so more would not help."
    elif luck > _MUCH_LUCK:
        yield "Luck plays a large part. Four times the rounds would halve it."
    if late_penalty and (due := parts[0].run.store.deadlines().due):
        yield f"Lateness is counted from {format_time(due)}, or from a person's extension."


def show_grades(report: GradeReport) -> None:
    """Print each person's points, and then what the organiser should check before uploading."""
    graded = [grade for grade in report.grades if grade.points is not None]
    print_result(
        f"Wrote {report.out}: {report.column}, out of {report.maximum:g} points,"
        f" for {len(graded):,} of {pluralize(len(report.grades), 'person', 'people')}.",
        "bold",
    )
    if graded:
        _show_table(graded)
        _show_spread([grade.points or 0 for grade in graded], report.maximum)
        print_result(
            f"Luck: a typical grade may be off by {report.luck:g} points, and the least sure by"
            f" {max(grade.luck for grade in graded):g} (95% intervals)."
        )
    _show_list(
        "Not in the file, so their marks stay as they are:",
        [(one, _describe_status(one)) for one in report.grades if one.points is None],
    )
    replaced = [one for one in graded if one.on_sheet and parse_points(one.on_sheet) != one.points]
    _show_list(
        "The upload replaces these marks:",
        [(one, f"{one.on_sheet} becomes {one.points:g}") for one in replaced],
    )
    _show_list(
        "Within luck of a threshold:",
        [(one, part.describe_luck()) for one in graded for part in one.parts if part.within_luck],
    )
    _show_list(
        "The runs hold different versions of their bots:",
        [(one, _OWN_VERSIONS) for one in graded if one.versions_differ],
    )
    _show_list("Graded by an earlier version:", [(one, one.reason) for one in graded if one.reason])
    print_result()
    for note in report.notes:
        print_result(note, "yellow")
    print_result(report.advice)


def _show_list(title: str, entries: list[tuple[Grade, str]]) -> None:
    if entries:
        print_result()
        print_result(title, "bold")
    for grade, text in entries:
        print_result(f"  {grade.name}: {' '.join(text.split())}")


def _describe_status(grade: Grade) -> str:
    mark = f"The sheet has {grade.on_sheet}." if grade.on_sheet else ""
    return f"{grade.status}. {grade.reason} {mark}"


def _show_table(graded: list[Grade]) -> None:
    parts = [Column(part.name, "right") for part in graded[0].parts]
    columns = [Column("Name"), Column("Bot"), *parts, Column("Late"), Column("Points", "right")]
    rows = (
        [
            *(grade.name, grade.bot or ""),
            *(f"{part.points:g} ({part.describe_result()})" for part in grade.parts),
            Lateness(grade.late, grade.seconds_late).describe() if grade.late is not False else "",
            f"{grade.points:g}" + (f" ({grade.penalty:g} off)" if grade.penalty else ""),
        ]
        for grade in graded
    )
    print_result()
    console().print(make_table(columns, rows))


def _show_spread(points: list[float], maximum: float) -> None:
    """Print the range of the points, and a histogram of them."""
    print_result()
    print_result(
        f"Points run from {min(points):g} to {max(points):g}, with a median of"
        f" {round(median(points), 2):g} and a mean of {round(mean(points), 2):g}."
    )
    counts = Counter(min(int(_BANDS * value / maximum), _BANDS - 1) for value in points)
    unit = min(1, _LONGEST_BAR / max(counts.values()))
    for band in reversed(range(_BANDS)):
        low, high = (round(maximum * end / _BANDS, 2) for end in (band, band + 1))
        bar = "█" * round(counts[band] * unit)
        print_result(f"{f'{low:g} to {high:g}':>14} {counts[band]:>4}  {bar}".rstrip())
