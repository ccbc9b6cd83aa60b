"""`tourney contest`."""

from collections.abc import Callable
from datetime import date

import typer

from tourney.bots.submitted import has_contest
from tourney.cli import options as o
from tourney.cli.command import Command
from tourney.cli.logs import read_log
from tourney.contest.deadlines import parse_time
from tourney.contest.enrolment import Enrolment
from tourney.contest.identity import find_participant
from tourney.contest.opening import open_store
from tourney.contest.render import show_participant, show_status
from tourney.contest.roster import read_roster
from tourney.contest.status import contest_status, describe
from tourney.contest.store import Participant, Store
from tourney.display.console import keep_output_private, print_json, print_result
from tourney.errors import TourneyError
from tourney.progress import warn
from tourney.settings import configure

_NAME = "A person's name, id or address, a team's name, or a bot's."

contest = typer.Typer(
    name="contest",
    add_completion=False,
    rich_markup_mode=None,
    help="""See who has sent what, and settle single cases. It works while `serve` runs.

    \b
    Examples:
      tourney contest status
      tourney contest extend "Li Wu" "2027-03-09 17:00"
      tourney contest use "Li Wu" 3
      tourney contest withdraw "Li Wu"
      tourney contest publish logs/final
    """,
)


@contest.callback(invoke_without_command=True)
def _show_help(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help())


@contest.command(cls=Command)
def status(
    name: str | None = o.argument("[NAME]", _NAME),
    as_json: bool = o.JSON,
) -> None:
    """Show who has sent what, and when. With a name, list all that they sent."""
    keep_output_private()
    if name is None:
        (print_json if as_json else show_status)(contest_status(_open()))
    else:
        _apply(name, as_json, lambda _, participant: participant)


@contest.command(cls=Command)
def extend(
    name: str = o.argument("NAME", _NAME),
    time: str = o.argument("TIME", 'Their deadline, as in "2027-03-09 17:00".'),
    as_json: bool = o.JSON,
) -> None:
    """Give one person or team a later deadline. It applies to what they have sent already."""
    due = parse_time(time, "An extension", date.today()).timestamp()
    _apply(name, as_json, lambda store, participant: store.extend(participant, due))


@contest.command(cls=Command)
def use(
    name: str = o.argument("NAME", _NAME),
    version: int = o.argument("VERSION", "As `contest status NAME` lists it."),
    as_json: bool = o.JSON,
) -> None:
    """Make that version count, until a newer one comes on time. It undoes a withdrawal."""
    _apply(name, as_json, lambda store, participant: store.use(participant, version))


@contest.command(cls=Command)
def withdraw(name: str = o.argument("NAME", _NAME), as_json: bool = o.JSON) -> None:
    """Take a bot out of the contest, also if more versions come. They are all kept."""
    _apply(name, as_json, lambda store, participant: store.recount(participant, is_withdrawn=1))


@contest.command(cls=Command)
def publish(
    run: str | None = o.RUN,
    undo: bool = o.flag("--undo", "Show the ladder again."),
) -> None:
    """Make a run the final result of the live site, which then takes no more uploads."""
    from tourney.server import final

    if undo:
        _open().remember("final", None)
        print_result("The site shows the ladder again, and takes uploads until the deadline.")
        return
    published = final.publish(_open(), configure({}), read_log(run))
    print_result(f"The site shows {published.run} as the final result, and takes no more uploads.")
    print_result(f"Its seal is {published.seal}")


def _open() -> Store:
    """Return the store, with the people whom the roster in `tourney.toml` now has."""
    terms = configure({}).terms
    if not (has_contest() or terms.roster):
        raise TourneyError("There is no contest here. `tourney submit` or `serve` starts one.")
    store = open_store(terms)
    if terms.roster:
        try:
            with store.transaction():
                Enrolment(store, read_roster(terms.roster), terms.real_names)
        except TourneyError as error:
            warn(f"The roster was not read again. {error}")
    return store


def _apply(name: str, as_json: bool, change: Callable[[Store, Participant], Participant]) -> None:
    """Make a change for one participant, and print where they then stand."""
    store = _open()
    with store.transaction():
        participant = change(store, find_participant(store, name))
    (print_json if as_json else show_participant)(describe(store, participant))
