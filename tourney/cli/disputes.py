"""`games`, `replay`, `verify` and `export`."""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tourney.cli import options as o
from tourney.errors import TourneyError

LogPath = Annotated[
    str | None,
    Argument(
        metavar="[LOG]",
        help="A run's folder, an export or a file of records. Default: the newest run.",
    ),
]
Id = Annotated[str | None, Argument(metavar="[ID]", help="The game's id. A lone number is an ID.")]

_SCREENFUL = 40


def games(
    run: o.Run = None,
    bot: Annotated[
        list[str] | None, Option(metavar="NAME", help="Games that this bot played. Repeatable.")
    ] = None,
    opponent: Annotated[
        list[str] | None, Option(metavar="NAME", help="Against this one. Repeatable.")
    ] = None,
    winner: Annotated[
        str | None, Option(metavar="NAME", help="Games that this bot won alone.")
    ] = None,
    fault: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="any, crash, illegal, timeout, memory or benched; with --bot, its own.",
        ),
    ] = None,
    round: Annotated[int | None, Option(metavar="N", help="Games of this round.")] = None,
    limit: Annotated[
        int | None,
        Option(
            metavar="N",
            min=0,
            help=f"At most N; 0 for all. Default: {_SCREENFUL} on a terminal, else all.",
        ),
    ] = None,
    as_json: o.Json = False,
) -> None:
    """List a run's games, by bot, opponent, winner or fault.

    \b
    Examples:
      tourney games --bot ada --opponent greedy --winner greedy
      tourney games logs/final --fault timeout
    """
    from tourney.display.console import say_json, tell, warn
    from tourney.display.disputes import game_document, show_games
    from tourney.records.search import Wanted

    log = o.log_at(run)
    found = Wanted(bot or [], opponent or [], winner, fault, round).among(log)
    if limit is None and sys.stdout.isatty() and not as_json:
        limit = _SCREENFUL
    shown = islice(found, limit or None)
    if as_json:
        say_json({"games": list(map(game_document, shown))})
    elif not show_games(shown, max(map(len, log.names or ["a longish name"]))):
        tell("No game matches.")
    elif next(found, None):
        tell(f"These are the first {limit}. --limit 0 lists them all.", "dim")
    if log.cut and not log.unfinished:
        warn(log.cut)


def replay(
    log: LogPath = None,
    id: Id = None,
    seat: Annotated[int | None, Option(metavar="N", help="Show only what this seat knew.")] = None,
    step: Annotated[
        int | None,
        Option(metavar="N", help="Open at this step; with --plain or --json, stop there."),
    ] = None,
    plain: Annotated[bool, Option("--plain", help="Print the story, as when piped.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the events as JSON.")] = False,
) -> None:
    """Step through a game on a full-screen board.

    Arrow keys step, v changes whose view is shown, ? lists the keys and q quits.

    \b
    Examples:
      tourney replay 4312
      tourney replay game-4312.json --seat 1 --plain
    """
    from tourney.display.console import console, say_json
    from tourney.display.story import Narrator
    from tourney.display.transcript import events_document, show_transcript
    from tourney.records.frames import story_of
    from tourney.settings import check_range

    opened, record = o.game_at(log, id)
    o.check_seat(seat, len(record.seats))
    narrator = Narrator(story_of(record), opened.evidence(record), opened.limits, seat)
    if step is not None:
        check_range("In this game, --step", step, 0, len(narrator.story.frames))
    if as_json:
        say_json(events_document(narrator, step))
    elif plain or not (sys.stdin.isatty() and sys.stdout.isatty()) or console().is_dumb_terminal:
        show_transcript(narrator, step)
    else:
        from tourney.display.viewer import view

        view(narrator, step)


def verify(
    context: typer.Context,
    log: LogPath = None,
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
    from tourney.display.console import say_json
    from tourney.display.disputes import audit_document, show_audit
    from tourney.display.progress import progress_bar
    from tourney.settings import configure
    from tourney.workflows import rerun as rerunning
    from tourney.workflows import verify as verifying
    from tourney.workflows.field import open_host

    published = (
        verifying.published_hash("--commitment", commitment),
        verifying.published_hash("--digest", digest),
    )
    opened = o.log_at(log)
    config = configure(o.flags_of(context) | {"out": str(opened.path)})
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
        say_json(audit_document(audit))
    else:
        show_audit(opened, audit)
    raise typer.Exit(audit.discrepancy is not None)


def export(
    run: Annotated[
        str, Argument(metavar="[RUN]", help="A run's folder. Default: the newest under logs/.")
    ],
    id: Annotated[str | None, Argument(metavar="ID", help="The game's id.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: game-ID.json.")] = None,
) -> None:
    """Write one game as a small file to send to someone.

    It holds the record, the entrants' hashes, the limits, the times and any fault's reason, and
    nobody's code. It replays and verifies on a machine that has none of the bots.

    \b
    Example:
      tourney export logs/final 4312 --out for-ada.json
    """
    from tourney.display.console import say
    from tourney.text import command
    from tourney.workflows.export import export_of, write_export

    if id is None and not o.is_id(run):
        raise TourneyError(f"Say which game to export: {command('export', run, 'ID')}")
    log, record = o.game_at(run, id)
    path = out or Path(f"game-{record.id}.json")
    write_export(export_of(log, record), path)
    say(f"Wrote {path}. To open it: {command('replay', path)}")
