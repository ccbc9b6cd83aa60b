"""`tourney grades`."""

from pathlib import Path

from tourney.cli import options as o
from tourney.contest.grading.grades import show_grades, write_grades
from tourney.contest.render import warn_of_open_cases
from tourney.display.console import keep_output_private, print_json


def grades(
    roster: Path = o.flag(
        "--roster SHEET", "The sheet of grades that you downloaded from the site.", default=...
    ),
    out: Path = o.flag("--out FILE", "The file to write, which you then upload.", default=...),
    run: str | None = o.RUN,
    rubric: Path | None = o.flag(
        "--rubric FILE", "A TOML file with the parts of the grade, and a late penalty."
    ),
    column: str | None = o.flag(
        "--column NAME", "The assignment's title. Default: the sheet's only one."
    ),
    points: float | None = o.flag(
        "--points N", "The most that a grade can be. Default: as the sheet says."
    ),
    scale: str | None = o.flag(
        "--scale SCORE=POINTS,...",
        "The points for some scores, with straight lines between them. Default: points"
        " in proportion to the score. A game of payoffs has no default.",
    ),
    as_json: bool = o.JSON,
) -> None:
    """Write the grades as a file to upload to your course site.

    It works for Canvas, Moodle, Brightspace and Blackboard. The file holds one assignment, in
    points. Whoever has no result or is excused has no row in it, so their mark stays as it is.

    \b
    Examples:
      tourney grades logs/week-1 --roster gradebook.csv --column "Bot contest" --out upload.csv
      tourney grades --roster worksheet.csv --scale 0.1=10,0.6=20 --out upload.csv
      tourney grades --rubric rubric.toml --roster gradebook.csv --out upload.csv
    """
    report = write_grades(
        roster, out, run, rubric=rubric, column=column, points=points, scale=scale
    )
    keep_output_private()
    (print_json if as_json else show_grades)(report)
    warn_of_open_cases(report)
