"""What `submit` and `contest` print."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from tourney.bots.paths import join_some
from tourney.contest.deadlines import Lateness, format_time
from tourney.contest.receipts import SINGLE, Attendance, Receipt, SubmitReport
from tourney.contest.status import ContestStatus, ParticipantStatus, SubmissionStatus
from tourney.display.console import Column, console, make_table, print_result
from tourney.progress import warn
from tourney.text import join_words, pluralize

_STYLES = {"accepted": "green", "unchanged": "", "refused": "red"}
_NEWEST = {"accepted": "does not count", "pending": "waits", "refused": "was refused"}
# In a narrow terminal, the column with the highest number is the first to go.
_COLUMNS = {"Name": 0, "Bot": 0, "Status": 0, "Version": 0, "Sent": 2, "Late": 1, "Note": 3}


def show_submit_report(result: SubmitReport, dry_run: bool) -> None:
    """Print how each source was split, what became of each entry, and who sent none."""
    for taken in result.downloads:
        if taken.layout != SINGLE:
            senders = pluralize(taken.entries, "sender")
            print_result(f"{taken.source} has {senders} (layout: {taken.layout}).", "dim")
        if names := [path.removeprefix(f"{taken.source}/") for path in taken.ignored]:
            print_result(f"Ignored, as nobody's entry: {join_some(names, 50)}.", "dim")
    for receipt in result.entries:
        print_result(f"{receipt.status:<10} {describe_receipt(receipt)}", _STYLES[receipt.status])
        for line, style in _remarks(receipt):
            print_result(f"{'':<10} {line}", style)
    for absent in result.nothing_new:
        print_result("no entry   {sender} sent nothing new, so {bot} still plays.".format(**absent))
    missing = result.attendance.missing if result.attendance else []
    for name in missing:
        print_result(f"missing    {name} is on the roster, and has sent nothing.", "yellow")
    counts = Counter[str](receipt.status for receipt in result.entries)
    counts += Counter({"missing": len(missing), "with nothing new": len(result.nothing_new)})
    ending = " This was a dry run: nothing was saved." if dry_run else ""
    print_result(f"{_format_counts(counts)}.{ending}", "bold")


def _format_counts(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in sorted(counts.items()))


def describe_receipt(receipt: Receipt) -> str:
    """Return an entry's source, and where it plays or why it was refused."""
    lateness = Lateness(receipt.late, receipt.seconds_late).describe()
    entry = f"{receipt.source} ({lateness})" if receipt.late else receipt.source
    if receipt.status == "refused":
        return f"{entry}: {receipt.reason}"
    place = receipt.path or f"version {receipt.version} of {receipt.bot}"
    return f"{entry} as {place} ({(receipt.hash or '')[:12]})"


def _remarks(receipt: Receipt) -> Iterator[tuple[str, str]]:
    """Yield all else that is said of an entry, each line with its style."""
    if owner := receipt.owner:
        names = "; ".join(member.name for member in owner.members)
        members = "" if names in ("", owner.name) else f": {names}"
        yield f"It is the entry of {owner.name}{members}.", ""
    if receipt.passed_over:
        yield f"Other attempts were passed over: {join_some(receipt.passed_over)}.", ""
    if receipt.replaced:
        yield f"The bot that was there is kept as {receipt.replaced}.", ""
    if receipt.merged:
        yield f"It takes the place of {join_words(receipt.merged)}, which plays no more.", ""
    if receipt.reason and receipt.status != "refused":
        yield f"Warning: {receipt.reason}", "yellow"
    if receipt.same_as:
        yield f"It makes the same moves as {join_words(receipt.same_as)}.", "yellow"


def warn_of_open_cases(attendance: Attendance) -> None:
    """Warn of the rows whose entry is not clear, and of the entries that have no row."""
    if attendance.unclear:
        warn(
            f"The roster does not show which entry is whose for: {'; '.join(attendance.unclear)}."
            " Give their rows the ids and names that the course site uses, or settle them by hand."
        )
    if attendance.not_on_roster:
        warn(f"The roster has no row for a sender of {join_words(attendance.not_on_roster)}.")


def show_status(status: ContestStatus) -> None:
    """Print a line for each participant, about the version that counts or else their last entry."""
    if due := status.deadline:
        late = (
            f" Late work is taken until {_format(status.late_until)}." if status.late_until else ""
        )
        print_result(f"The deadline is {_format(due)}.{late}")
    names = Counter(one.name for one in status.participants)
    if rows := [_cells(one, names[one.name] > 1) for one in status.participants]:
        columns = [Column(title, drop_order=spare) for title, spare in _COLUMNS.items()]
        console().print(make_table(columns, rows))
    for question in status.questions:
        print_result(question, "yellow")
    counts = Counter(one.status for one in status.participants)
    print_result(f"{_format_counts(counts) or 'Nobody has entered'}.", "bold")


def _cells(one: ParticipantStatus, shares_name: bool) -> list[str]:
    lines = one.submissions
    shown = [line for line in lines if one.version and line.version == one.version] or lines[-1:]
    notes = [f"extended to {_format(one.extension)}"] if one.extension else []
    if lines[-1:] != shown and (newest := _NEWEST.get(lines[-1].status)):
        notes.append(f"the newest {newest}")
    id = next((member.id for member in one.members), "") if shares_name else ""
    versions = sum(line.status == "accepted" for line in lines)
    return [
        f"{one.name} ({id})" if id else one.name,
        one.bot if one.bot == one.public_name else f"{one.bot} ({one.public_name})",
        one.status,
        f"{one.version or 'none'} of {versions}" if versions else "",
        *(_timing(shown[0], "%d %b %H:%M") if shown else ("", "")),
        "; ".join(notes),
    ]


def show_participant(one: ParticipantStatus) -> None:
    """Print all that one participant has sent, and which version counts."""
    counts = f"Version {one.version} counts." if one.version else "No version counts."
    extension = f" Extended to {_format(one.extension)}." if one.extension else ""
    print_result(f"{one.name} ({one.bot}): {one.status}. {counts}{extension}", "bold")
    for line in one.submissions:
        what = f"version {line.version}" if line.version else line.status
        time, lateness = _timing(line, "%Y-%m-%d %H:%M")
        print_result(f"  {what:<11} {time}, {lateness}: {line.source}")


def _timing(line: SubmissionStatus, form: str) -> tuple[str, str]:
    """Return when an entry was sent, and how late. It was sent by the time that it was taken."""
    time = (line.sent or line.received).astimezone().strftime(form if line.sent else f"by {form}")
    return time, Lateness(line.late, line.seconds_late).describe()


def _format(time: datetime) -> str:
    return format_time(time.timestamp())
