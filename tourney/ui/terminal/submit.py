"""What `submit` prints."""

from collections import Counter
from collections.abc import Sequence

from tourney.ui.terminal.console import (
    print_result,
)
from tourney.workflows.submit import Receipt


def show_receipt(receipt: Receipt) -> None:
    if receipt.status == "refused":
        print_result(f"refused    {receipt.source}: {receipt.reason}", "red")
        return
    print_result(
        f"{receipt.status:<10} {receipt.source} as {receipt.path} ({(receipt.hash or '')[:12]})",
        "green" * (receipt.status == "accepted"),
    )
    if receipt.replaced:
        print_result(f"           The old version is kept as {receipt.replaced}.")
    if receipt.reason:
        print_result(f"           Warning: {receipt.reason}", "yellow")


def show_receipts_total(receipts: Sequence[Receipt], dry_run: bool) -> None:
    counts = Counter(receipt.status for receipt in receipts)
    total = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    print_result(f"{total}." + " This was a dry run: nothing was filed." * dry_run, "bold")
