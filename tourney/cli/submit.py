"""`tourney submit`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tourney.cli import options as o


def submit(
    context: typer.Context,
    sources: Annotated[
        list[Path],
        Argument(metavar="SOURCE...", help=".py files, folders, zips, or zips of these."),
    ],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="File one entry under this name.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace a bot of the same name, keeping the old version.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check them, but file nothing.")] = False,
    game: o.Game = None,
    players: o.Players = None,
    rule: o.Rule = None,
    move_time: o.MoveTime = None,
    startup_time: o.StartupTime = None,
    memory: o.Memory = None,
    isolation: o.Isolation = None,
    as_json: o.Json = False,
) -> None:
    """Check entries, and file them under bots/.

    Exits with 1 if any is refused.

    \b
    Examples:
      tourney submit "Ada Bot (1).py" --name ada
      tourney submit ~/Downloads/assignment-3.zip --replace
    """
    from tourney.settings import configure
    from tourney.ui.terminal.console import print_json
    from tourney.ui.terminal.submit import show_receipt, show_receipts_total
    from tourney.workflows.field import open_host
    from tourney.workflows.submit import Clerk, gather

    config, found, receipts = configure(o.flags_of(context)), gather(sources, name), []
    with o.warned(open_host(config)) as host:
        for receipt in Clerk(host, config, replace, dry_run).take(found):
            receipts.append(receipt)
            if not as_json:
                show_receipt(receipt)
    if as_json:
        print_json({"entries": receipts})
    else:
        show_receipts_total(receipts, dry_run)
    raise typer.Exit(any(receipt.status == "refused" for receipt in receipts))
