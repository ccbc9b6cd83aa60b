"""`tourney run`."""

from typing import Annotated

import typer
from typer import Option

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
