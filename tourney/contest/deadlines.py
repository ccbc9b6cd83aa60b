"""A contest's deadlines, as people type them, and how late a submission is."""

import re
from datetime import date, datetime, time
from typing import NamedTuple

from tourney.errors import TourneyError
from tourney.settings import Terms
from tourney.text import format_duration, shorten

_TIME = re.compile(
    r"(?P<day>\d{4}[-/]\d\d?[-/]\d\d?)?[ T,]*"
    r"(?:(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?|(?= ?[ap]))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>Z|UTC|[+-]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE | re.ASCII,
)


class Lateness(NamedTuple):
    """How a submission stands to its sender's deadline. None is what cannot be known."""

    is_late: bool | None
    seconds: float | None = None
    is_too_late: bool = False
    """Whether it came when late work was no longer taken, and so cannot count."""

    def describe(self) -> str:
        """Return words such as "2 hours late"."""
        if self.is_late and self.seconds:
            return f"{format_duration(self.seconds)} late"
        return {True: "late", False: "on time", None: "unknown"}[self.is_late]


class Deadlines(NamedTuple):
    """When work is due, and until when late work is taken, in seconds since 1970."""

    due: float | None = None
    late_until: float | None = None

    def extend(self, extension: float | None) -> "Deadlines":
        """Return the deadlines of somebody who has that extension."""
        if extension is None:
            return self
        return self._replace(due=max(extension, self.due or extension))

    @property
    def closes(self) -> float | None:
        """Return the time after which nothing is taken."""
        return self.due and max(self.due, self.late_until or self.due)

    def measure(self, sent: float | None, is_marked_late: bool | None) -> Lateness:
        """Return the lateness by the time of sending or, without one, by a course site's mark."""
        if sent is None or self.due is None or self.closes is None:
            return Lateness(is_marked_late)
        return Lateness(sent > self.due, max(0, sent - self.due), sent > self.closes)


def read_deadlines(terms: Terms) -> Deadlines:
    """Return the deadlines that the flags and `tourney.toml` give. Raises TourneyError."""
    due, late_until = (
        None if value is None else parse_time(value, name).timestamp()
        for name, value in (("deadline", terms.deadline), ("late-until", terms.late_until))
    )
    if late_until is not None and (due is None or late_until < due):
        raise TourneyError("late-until needs a deadline, and must not lie before it.")
    return Deadlines(due, late_until)


def parse_time(value: object, name: str, today: date | None = None) -> datetime:
    """Return the moment that `value` names, in local time unless it has a zone.

    A day alone means its end. A time alone needs `today`, as a file would mean another each day.
    """
    text = " ".join(str(value).split())
    try:
        if not (text and (found := _TIME.fullmatch(text))):
            raise ValueError(text)
        day = date(*map(int, re.split("[-/]", found["day"]))) if found["day"] else today
        if day is None:
            raise ValueError(text)
        return datetime.combine(day, _time_of_day(found)).astimezone()
    except (ValueError, OverflowError, OSError):
        raise TourneyError(
            f'{name} takes a day and a time, such as "2027-03-07 17:00", not {shorten(text, 40)!r}.'
        ) from None


def _time_of_day(found: re.Match[str]) -> time:
    """Return the time that was typed or, if there is only a day, that day's end."""
    if not found["hour"]:
        return time(23, 59, 59)
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    zone = (found["zone"] or "").upper().replace("UTC", "Z")
    return time.fromisoformat(f"{hour:02}:{minute:02}:{second:02}{zone}")


def format_time(seconds: float) -> str:
    """Return a moment in local time, to the minute."""
    return f"{datetime.fromtimestamp(seconds).astimezone():%Y-%m-%d %H:%M %Z}"
