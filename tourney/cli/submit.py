"""`tourney submit`."""

from pathlib import Path

import typer
from msgspec.structs import asdict

from tourney.bots.paths import display_path
from tourney.cli import options as o
from tourney.contest.receipts import SINGLE, SourceSummary, SubmitReport
from tourney.contest.render import show_submit_report, warn_of_open_cases
from tourney.display.console import keep_output_private, print_json, print_status
from tourney.errors import TourneyError
from tourney.settings import configure


@o.with_settings(
    "game", "players", "rule", "jobs", "isolation", "roster", "real_names", "teams", *o.LIMITS
)
def submit(
    flags: o.Flags,
    sources: list[Path] = o.argument(
        "SOURCE...", "A course site's download, or files, folders, archives or wheels."
    ),
    to: str | None = o.flag(
        "--to LINK",
        "Send your own bot to a live contest. Give the link of your own page there. The"
        " contest has its own settings, so try yours with `tourney check`.",
        allows_only="SOURCE --replace --json",
    ),
    replace: bool = o.flag(
        "--replace", "Let a new version replace a sender's bot. The old one is kept."
    ),
    name: str | None = o.flag("--name NAME", "Give one entry to this person, bot or new name."),
    dry_run: bool = o.flag("--dry-run", "Check the entries, but save nothing."),
    as_json: bool = o.JSON,
    layout: str | None = o.flag(
        "--layout LAYOUT",
        "How the senders are kept apart: canvas, moodle, brightspace, blackboard,"
        " gradescope, repositories, prefix, plain or single. Default: worked out from the file"
        " names.",
        o.MORE,
    ),
    only: str | None = o.flag(
        "--only SENDER",
        "Take only the entry with this sender's id or name, or with this path.",
        o.MORE,
    ),
) -> None:
    """Check entries and save their bots in bots/, or send yours to a live contest.

    Each sender gets one line. `tourney contest status` shows them again. The exit status is 1 if
    any entry is refused.

    \b
    Examples:
      tourney submit my_bot.py --to LINK
      tourney submit "Ada Bot (1).py" --name ada
      tourney submit ~/Downloads/submissions.zip --replace --roster gradebook.csv
    """
    if to is not None:
        result = _send(sources, to)
    else:
        from tourney.arena.loading import open_host  # which an entrant's `--to` does not wait for
        from tourney.contest import submit as workflow

        teams = flags.pop("teams", None)
        config = configure(flags)
        request = workflow.Request(sources, name, layout, only, replace, dry_run, teams)
        with open_host(config) as host:
            result = workflow.submit(host, config, request)
        keep_output_private()
    if as_json:
        report = asdict(result)
        attendance = report.pop("attendance")
        print_json(report | (asdict(attendance) if attendance else {}))
    else:
        show_submit_report(result, dry_run)
        if to and result.entries[0].details:
            print_status("Your own page has the whole of the error.", "dim")
    if result.attendance:
        warn_of_open_cases(result.attendance)
    raise typer.Exit(any(receipt.status == "refused" for receipt in result.entries))


def _send(sources: list[Path], link: str) -> SubmitReport:
    """Send one bot to a live contest, and return what it answers."""
    from tourney.server.client import send  # only this needs an HTTP client

    path, *others = sources
    if others:
        raise TourneyError("--to sends one bot. If it has several files, name their folder.")
    receipt = send(str(path), link)
    receipt.source = display_path(path)
    return SubmitReport([receipt], [SourceSummary(display_path(path.parent), SINGLE, 1, [])])
