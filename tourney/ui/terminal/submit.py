"""What `submit` prints."""

from collections import Counter

from tourney.course.downloads import SINGLE
from tourney.course.ledger import Receipt
from tourney.course.roster import Attendance
from tourney.entrants.paths import some_of
from tourney.text import counted, listed
from tourney.ui.terminal.console import print_result
from tourney.workflows.organiser.submit import Intake, Taken

_INDENT = " " * 11


def show_intake(intake: Intake, attendance: Attendance | None, dry_run: bool) -> None:
    for download in intake.downloads:
        _show_download(download)
    for receipt in intake.entries:
        _show_receipt(receipt)
    counts = Counter[str](receipt.status for receipt in intake.entries)
    for name in attendance.missing if attendance else ():
        print_result(f"missing    {name} is on the roster, and has sent nothing.", "yellow")
        counts["missing"] += 1
    total = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    print_result(f"{total}." + " This was a dry run: nothing was filed." * dry_run, "bold")


def _show_download(download: Taken) -> None:
    if download.layout == SINGLE:
        taken = f"Taking {'it' if download.entries == 1 else 'each'} as one sender's entry"
    else:
        taken = f"{download.source} has {counted(download.entries, 'sender')}"
    print_result(f"{taken} (layout: {download.layout}).", "dim")
    if download.ignored:
        names = [path.removeprefix(f"{download.source}/") for path in download.ignored]
        print_result(f"Ignored, as nobody's entry: {some_of(names, 50)}.", "dim")


def _show_receipt(receipt: Receipt) -> None:
    entry = receipt.source + " (late)" * bool(receipt.late)
    if receipt.status == "refused":
        print_result(f"refused    {entry}: {receipt.reason}", "red")
    else:
        print_result(
            f"{receipt.status:<10} {entry} as {receipt.path} ({(receipt.hash or '')[:12]})",
            "green" * (receipt.status == "accepted"),
        )
    if members := [member.name for member in receipt.sender.members]:
        print_result(f"{_INDENT}Sent by {listed(members)}.")
    if receipt.replaced:
        print_result(f"{_INDENT}The old version is kept as {receipt.replaced}.")
    if receipt.reason and receipt.status != "refused":
        print_result(f"{_INDENT}Warning: {receipt.reason}", "yellow")
    if receipt.same_as:
        print_result(f"{_INDENT}It makes the same moves as {listed(receipt.same_as)}.", "yellow")
        if any(" template (" in name for name in receipt.same_as):
            print_result(f"{_INDENT}A template is the starting bot that `tourney new` writes.")
