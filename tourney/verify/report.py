"""What `verify` found: a fixed list of checks, each with its outcome."""

from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from tourney.display.console import print_result
from tourney.log.reader import Log
from tourney.replay.moves import Discrepancy
from tourney.text import command, join_words, pluralize

# What each check shows when it passes, in the order of the table.
CLAIMS = {
    "rules": "Every move, score and forfeit follows the rules.",
    "evidence": "The times and reasons fit the games.",
    "schedule": "The deals and seats come from the seed, and no game is missing.",
    "table": "The standings follow from the games.",
    "code": "The copies of the bots have their hashes.",
    "parent": "The run differs from its parent as it says.",
    "commitment": "The seed is the published one.",
    "plan": "The settings, bots and seed were published before play.",
    "beacon": "The deals come from the published beacon.",
    "digest": "The games are the published ones.",
    "seal": "This is the published run.",
    "rerun": "Asked again, the bots make the same moves, and repeat each fault or come near it.",
}
_ONLY_IF_MADE = ("parent", "commitment", "digest")


class Check(msgspec.Struct):
    """The outcome of one check. If it was not made, `detail` says why, or how to make it."""

    status: Literal["passed", "failed", "unconfirmed", "not made"]
    detail: str


class Unconfirmed(msgspec.Struct):
    """Something that was checked, and could be neither proved nor shown to be false."""

    check: str
    message: str
    bot: str | None = None
    kind: str | None = None
    games: list[int] = []
    measured: float | None = None
    """The most that the bot used, in seconds or MB as the limit is."""
    limit: float | None = None


class Failure(Discrepancy):
    """A discrepancy that the named check found. A plain one comes from the rules."""

    def __init__(self, check: str, problem: object, id: int = 0, move: int = 0) -> None:
        super().__init__(str(problem).rstrip("."), id, move)
        self.check = check


@dataclass
class Report:
    """The outcomes of the checks on one log."""

    games: int = 0
    plan: str | None = None
    seal: str | None = None
    outcomes: dict[str, Check] = field(default_factory=dict)
    unconfirmed: list[Unconfirmed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    discrepancy: Discrepancy | None = None
    other_release: bool = False
    """Whether the games were played with another release of a plugin, or of OpenSpiel."""
    can_replay: bool = True
    """Whether the installed release can play all the games again."""

    def passed(self, check: str, detail: str = "") -> None:
        """Record that a check passed, unless a part of it was not made."""
        self.outcomes.setdefault(check, Check("passed", detail or CLAIMS[check]))

    def skip(self, check: str, why: str) -> None:
        """Record that a check, or a part of it, was not made."""
        self.outcomes[check] = Check("not made", why)

    def unsure(self, check: str, message: str, *details: Any) -> None:
        """Record something that leaves its check unconfirmed."""
        self.unconfirmed.append(Unconfirmed(check, message, *details))

    @property
    def verdict(self) -> Literal["sound", "unconfirmed", "failed"]:
        return "failed" if self.discrepancy else "unconfirmed" if self.unconfirmed else "sound"

    def checks(self) -> dict[str, Check]:
        """Return the whole table, with a row too for each check that was never reached."""
        why = "Another check failed first." if self.discrepancy else "That needs the whole run."
        rows = {name: Check("not made", why) for name in CLAIMS if name not in _ONLY_IF_MADE}
        rows |= self.outcomes
        for name in {item.check for item in self.unconfirmed}:
            messages = (item.message for item in self.unconfirmed if item.check == name)
            rows[name] = Check("unconfirmed", "\n".join(messages))
        if wrong := self.discrepancy:
            name = wrong.check if isinstance(wrong, Failure) else "rules"
            rows[name] = Check("failed", str(wrong))
        return {name: rows[name] for name in CLAIMS if name in rows}


_STYLES = {"passed": "green", "not made": "dim", "unconfirmed": "yellow", "failed": "red"}


def report_document(report: Report) -> dict[str, Any]:
    """Return what `verify --json` prints."""
    wrong = report.discrepancy
    place = wrong and {name: getattr(wrong, name) or None for name in ("id", "move", "rule")}
    return {
        "verdict": report.verdict,
        "ok": report.verdict == "sound",
        "checks": report.checks(),
        "discrepancy": place and place | {"message": str(wrong)},
    } | {name: getattr(report, name) for name in ("games", "plan", "seal", "unconfirmed", "notes")}


def show_report(log: Log, report: Report) -> None:
    """Print the verdict, a line for each check that was reached, and the notes."""
    games, wrong = pluralize(report.games, "game"), report.discrepancy
    verdict, colour = {
        "sound": (f"is sound{' so far' * log.unfinished}: {games} verified", "green"),
        "unconfirmed": (f"is unconfirmed: a doubt remains about its {games}", "yellow"),
        "failed": ("failed verification", "red"),
    }[report.verdict]
    print_result(f"{log.path} {verdict}.", f"bold {colour}")
    rows = report.checks()
    unreached = {
        name: rows.pop(name).detail
        for name, check in list(rows.items())
        if check.status == "not made" and name not in report.outcomes
    }
    names, statuses = max(map(len, rows)), max(len(check.status) for check in rows.values())
    for name, check in rows.items():
        for line in check.detail.split("\n") if check.status == "unconfirmed" else [check.detail]:
            row = f"  {name:{names}}  {check.status:{statuses}}  {line}"
            print_result(row, _STYLES[check.status])
    if unreached:
        print_result(f"Not made: {join_words(unreached)}. {min(unreached.values())}", "dim")
    if wrong and wrong.id and (wrong.rule or wrong.move):
        print_result(f"To see it: {command('replay', log.path, wrong.id)}")
    for note in () if wrong else report.notes:
        print_result(note)
