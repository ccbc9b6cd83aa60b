"""What a roster leaves open."""

from tourney.course.roster import Attendance
from tourney.text import listed
from tourney.ui.terminal.console import warn


def warn_of_doubts(attendance: Attendance) -> None:
    if attendance.unclear:
        warn(
            f"The roster does not show which entry is whose for: {'; '.join(attendance.unclear)}."
            " Add a column ID with the ids that the course site uses, or settle these by hand."
        )
    if attendance.not_on_roster:
        warn(f"The roster has no row for a sender of {listed(attendance.not_on_roster)}.")
