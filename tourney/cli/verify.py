"""`tourney verify`."""

import typer

from tourney.arena.resume import parse_beacon
from tourney.cli import options as o
from tourney.cli.logs import read_log
from tourney.display.console import print_json
from tourney.log.opening import open_log
from tourney.verify import checks
from tourney.verify.published import Published, parse_hash
from tourney.verify.report import report_document, show_report


@o.with_settings("jobs", "isolation")
def verify(
    flags: o.Flags,
    log: str | None = o.LOG,
    seal: str | None = o.flag(
        "--seal SHA256", "The seal that was published after the run.", callback=parse_hash
    ),
    plan: str | None = o.flag(
        "--plan SHA256", "The plan that was published before the run.", callback=parse_hash
    ),
    beacon: str | None = o.flag("--beacon VALUE", "The public random value that the plan names."),
    rerun: bool = o.flag("--rerun", "Also ask the run's copies of the bots again, confined."),
    as_json: bool = o.JSON,
    commitment: str | None = o.flag(
        "--commitment SHA256", "The seed's published hash.", o.MORE, callback=parse_hash
    ),
    digest: str | None = o.flag(
        "--digest SHA256", "The games' published hash.", o.MORE, callback=parse_hash
    ),
    parent: str | None = o.flag("--parent RUN", "The run that it was made --from.", o.MORE),
    trust_limits: bool = o.TRUST_LIMITS,
) -> None:
    """Check a log against the rules, its seed and what was published.

    The verdict is sound, unconfirmed or failed. Only sound exits with 0; the others exit with 1.
    A table shows each check as passed, failed, unconfirmed or not made.

    \b
    Examples:
      tourney verify
      tourney verify logs/final --plan 9f86... --seal 6030... --rerun
      tourney verify game-37.json --seal 6030...
    """
    beacon = None if beacon is None else parse_beacon("--beacon", beacon)
    published = Published(commitment, plan, beacon, digest, seal)
    opened, parent_log = read_log(log), None if parent is None else open_log(parent)
    report = checks.verify(opened, published, parent_log, rerun, flags, trust_limits)
    if as_json:
        print_json(report_document(report))
    else:
        show_report(opened, report)
    raise typer.Exit(report.verdict != "sound")
