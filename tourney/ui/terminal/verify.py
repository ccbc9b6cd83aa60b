"""What `verify` prints."""

from typing import Any

from tourney.runs.log import Log
from tourney.text import command, counted
from tourney.ui.terminal.console import print_result
from tourney.workflows.verify import Audit


def audit_document(audit: Audit) -> dict[str, Any]:
    wrong = audit.discrepancy
    return {
        "ok": wrong is None,
        "games": audit.games,
        "proved": [] if wrong else audit.proved,
        "not_proved": [] if wrong else audit.not_proved,
        "discrepancy": wrong
        and {
            "id": wrong.id or None,
            "move": wrong.move or None,
            "rule": wrong.rule or None,
            "message": str(wrong),
        },
    }


def show_audit(log: Log, audit: Audit) -> None:
    if wrong := audit.discrepancy:
        print_result(f"{log.path} fails verification.", "bold red")
        print_result(str(wrong))
        if wrong.id and (wrong.rule or wrong.move):
            print_result(f"To see it: {command('replay', log.path, wrong.id)}")
        return
    print_result(f"{log.path} is sound: {counted(audit.games, 'game')} verified.", "bold green")
    for title, claims in (("Proved:", audit.proved), ("Not proved:", audit.not_proved)):
        if claims:
            print_result(title, "bold")
        for claim in claims:
            print_result(f"  - {claim}")
