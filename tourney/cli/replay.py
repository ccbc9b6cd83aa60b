"""`tourney replay`."""

from pathlib import Path

from tourney.cli import options as o
from tourney.cli.logs import check_seat, read_game
from tourney.contest.aliases import Aliases, choose_aliases
from tourney.display.console import is_interactive, print_json, print_status
from tourney.replay.frames import Story
from tourney.replay.narration import Narrator
from tourney.replay.transcript import events_document, show_transcript

_BETTER = "Point out that this was better at the next decision."


def replay(
    log: str | None = o.LOG,
    id: str | None = o.argument(
        "[ID]", "The game's number, as `tourney games` lists it. It needs no LOG."
    ),
    seat: int | None = o.flag("--seat N", "Show only what this seat knew."),
    step: int | None = o.flag("--step N", "Open at, or print to, step N."),
    better: str | None = o.flag("--better ACTION", _BETTER, needs="--step", excludes="--json"),
    html: Path | None = o.flag(
        "--html FILE", "Write a web page to send.", excludes="--json --plain"
    ),
    plain: bool = o.flag("--plain", "Print the game as lines of text."),
    as_json: bool = o.flag("--json", "Print the events as JSON."),
    aliases: Path | None = o.ALIASES,
    title: str | None = o.TITLE,
) -> None:
    """Step through a game on a board, in the terminal or a browser.

    The arrow keys step, v changes whose view is shown, ? lists the keys and q quits.

    \b
    Examples:
      tourney replay 4312
      tourney replay 4312 --html game.html
      tourney replay game-4312.json --seat 1 --plain
    """
    if html:  # Jinja and Textual are slow to import, so each waits until it is needed
        from tourney.display.pages import check_writable, write_page
        from tourney.replay.page import replay_page

        check_writable(html)
    opened, record = read_game(log, id)
    check_seat(seat, len(record.seats))
    names = choose_aliases(aliases, opened, record.seats) if aliases or html else Aliases()
    evidence = names.evidence(opened.evidence(record), record)
    narrator = Narrator(Story(names.record(record)), evidence, opened.limits, seat)
    if step is not None:
        step = narrator.step_numbered(step)
        if better is not None:
            narrator.point_out(step, better)
    if as_json:
        print_json(events_document(narrator, step))
    elif html:
        write_page(html, replay_page(narrator, step, title), public=True)
        print_status(f"Wrote {html}. Open it in a browser.")
    elif plain or not narrator.frames or not is_interactive():
        show_transcript(narrator, step)
    else:
        from tourney.replay.viewer.watching import watch

        watch(narrator, step)
