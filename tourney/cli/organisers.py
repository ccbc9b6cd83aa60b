"""`run`, `standings`, `bots` and `submit`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tourney.cli import options as o
from tourney.errors import TourneyError

_SPELT = {"bots": "BOT", "options": "--rule", "params": "--param"}


def run(
    context: typer.Context,
    bots: o.Bots = None,
    game: o.Game = None,
    rounds: Annotated[
        int | None, Option(metavar="N", help="Deals, each played in every seating. Default: 100.")
    ] = None,
    players: o.Players = None,
    seed: o.Seed = None,
    rule: o.Rule = None,
    param: o.Param = None,
    house: Annotated[
        bool | None,
        Option("--house/--no-house", help="Add the quick house bots.", show_default=False),
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="BOT", help="A gauntlet: entries meet only this bot. Repeatable."),
    ] = None,
    tables: Annotated[
        int | None, Option(metavar="N", help="Play only a balanced sample of N tables a round.")
    ] = None,
    jobs: o.Jobs = None,
    out: o.Out = None,
    move_time: o.MoveTime = None,
    startup_time: o.StartupTime = None,
    memory: o.Memory = None,
    isolation: o.Isolation = None,
    resume: Annotated[str | None, Option(metavar="RUN", help="Finish an interrupted run.")] = None,
    cluster: o.Cluster = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only estimate the games, disk and time.")
    ] = False,
    as_json: o.Json = False,
) -> None:
    """Play a tournament, log it and rate it.

    With no BOT, it enters what is in bots/ and in installed plugins. House bots join if those
    cannot fill a table. Settings can also stand in tourney.toml; flags win.

    \b
    Examples:
      tourney run --rounds 500
      tourney run ada greedy old=v1/ada.py --game trashed --rule wins=2
      tourney run --against greedy --rounds 1000
    """
    from tourney.cli import running

    flags = o.flags_of(context) | ({"bots": bots} if bots else {})
    if resume is None:
        running.begin(flags, dry_run, as_json)
        return
    fixed = sorted(flags.keys() - {"jobs", "cluster", "isolation"})
    if fixed or dry_run:
        name = fixed[0] if fixed else "dry_run"
        flag = _SPELT.get(name, f"--{name.replace('_', '-')}")
        raise TourneyError(f"A resumed run keeps its own settings, so it takes no {flag}.")
    running.resume(resume, flags, as_json)


def standings(
    run: o.Run = None,
    without: Annotated[
        list[str] | None, Option(metavar="BOT", help="Drop this bot's games. Repeatable.")
    ] = None,
    as_json: o.Json = False,
    as_csv: Annotated[bool, Option("--csv", help="Print the table as CSV.")] = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page to publish.")
    ] = None,
) -> None:
    """Show the table again, worked out from the log.

    \b
    Examples:
      tourney standings --csv > table.csv
      tourney standings logs/final --without mallory --html final.html
    """
    from tourney.display import report, spreadsheet
    from tourney.display.console import say_bytes, say_json, tell, warn
    from tourney.display.standings import show_standings
    from tourney.ratings.table import standings_of, tally_of

    if as_json and as_csv:
        raise TourneyError("--json and --csv both print to standard output. Choose one.")
    if html and html.exists() and not report.is_a_report(html):
        raise TourneyError(f"{html} exists and is not one of tourney's pages. Choose another name.")
    log = o.log_at(run)
    tally = tally_of(log, without or ())
    table = standings_of(log, tally, without or ())
    if log.cut and not log.unfinished:
        warn(log.cut)
    elif log.manifest and log.manifest.digest not in (None, log.digest):
        warn(
            "These games are not the ones that the run wrote: the digest differs."
            " Try `tourney verify`."
        )
    if html:
        html.parent.mkdir(parents=True, exist_ok=True)
        html.write_text(report.as_html(table, tally, log.manifest), "utf-8")
        tell(f"Wrote {html}.")
    if as_json:
        say_json(table)
    elif as_csv:
        say_bytes(spreadsheet.as_csv(table, tally))
    else:
        show_standings(table, tally)


def bots(
    context: typer.Context,
    game: Annotated[
        str | None,
        Option(
            metavar="GAME",
            help="Leave out the bots that do not play it.",
            autocompletion=o.game_names,
        ),
    ] = None,
    startup_time: o.StartupTime = None,
    memory: o.Memory = None,
    isolation: o.Isolation = None,
    as_json: o.Json = False,
) -> None:
    """List the bots found, what they play, and why one does not load.

    \b
    Example:
      tourney bots --game trashed
    """
    from tourney.display.console import say_json
    from tourney.display.organiser import bot_document, show_bots
    from tourney.entrants.discovery import find_all
    from tourney.settings import configure, stated
    from tourney.workflows.field import examine, open_host

    config = configure(stated(o.flags_of(context)))
    with o.warned(open_host(config)) as host:
        found = examine(host, find_all(), config)
    if game:
        found = [
            bot
            for bot in found
            if not bot.greeting or config.game in (bot.greeting.games or [config.game])
        ]
    if as_json:
        say_json({"bots": list(map(bot_document, found))})
    else:
        show_bots(found)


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
    from tourney.display.console import say_json
    from tourney.display.organiser import show_receipt, show_receipts_total
    from tourney.settings import configure, stated
    from tourney.workflows.field import open_host
    from tourney.workflows.submit import Clerk, gather

    settings = stated(o.flags_of(context))
    config, found, receipts = configure(settings), gather(sources, name), []
    with o.warned(open_host(config)) as host:
        for receipt in Clerk(host, config, settings, replace, dry_run).take(found):
            receipts.append(receipt)
            if not as_json:
                show_receipt(receipt)
    if as_json:
        say_json({"entries": receipts})
    else:
        show_receipts_total(receipts, dry_run)
    raise typer.Exit(any(receipt.status == "refused" for receipt in receipts))
