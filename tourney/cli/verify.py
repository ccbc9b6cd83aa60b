"""`tourney verify`."""

from typing import Annotated

import typer
from typer import Option

from tourney.cli import options as o


def verify(
    context: typer.Context,
    log: o.LogPath = None,
    digest: Annotated[
        str | None, Option(metavar="SHA256", help="The digest that was published.")
    ] = None,
    commitment: Annotated[
        str | None, Option(metavar="SHA256", help="The commitment that was published.")
    ] = None,
    rerun: Annotated[
        bool, Option("--rerun", help="Also ask the archived bots again, confined.")
    ] = False,
    jobs: o.Jobs = None,
    isolation: o.Isolation = None,
    as_json: o.Json = False,
) -> None:
    """Check a log against the rules, its seed and what was published.

    Exits with 1 if it fails.

    \b
    Examples:
      tourney verify
      tourney verify logs/final --commitment 9f86... --digest 60303... --rerun
    """
    from tourney.settings import configure
    from tourney.ui.terminal.console import print_json
    from tourney.ui.terminal.progress import progress_bar
    from tourney.ui.terminal.verify import audit_document, show_audit
    from tourney.workflows import rerun as rerunning
    from tourney.workflows import verify as verifying
    from tourney.workflows.field import open_host

    published = (
        verifying.published_hash("--commitment", commitment),
        verifying.published_hash("--digest", digest),
    )
    opened = o.log_at(log)
    config = configure(o.flags_of(context) | {"out": str(opened.path)}, from_file=())
    if rerun:
        rerunning.check_rerunnable(opened)
    total = opened.manifest.schedule.games if opened.manifest else None
    with progress_bar(total, "Verifying") as progress:
        audit = verifying.verify(opened, *published, progress)
    if rerun and not audit.discrepancy:
        with (
            o.warned(open_host(config)) as host,
            progress_bar(audit.games, "Asking again") as progress,
        ):
            rerunning.rerun(opened, audit, host, config, progress)
    if as_json:
        print_json(audit_document(audit))
    else:
        show_audit(opened, audit)
    raise typer.Exit(audit.discrepancy is not None)
