"""`tourney replay`."""

import sys
from typing import Annotated

from typer import Option

from tourney.cli import options as o


def replay(
    log: o.LogPath = None,
    id: o.Id = None,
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
    from tourney.replay.frames import story_of
    from tourney.settings import check_range
    from tourney.ui.terminal.console import console, print_json
    from tourney.replay.narration import Narrator
    from tourney.ui.terminal.transcript import events_document, show_transcript

    opened, record = o.game_at(log, id)
    o.check_seat(seat, len(record.seats))
    narrator = Narrator(story_of(record), opened.evidence(record), opened.limits, seat)
    if step is not None:
        check_range("In this game, --step", step, 0, len(narrator.story.frames))
    if as_json:
        print_json(events_document(narrator, step))
    elif plain or not (sys.stdin.isatty() and sys.stdout.isatty()) or console().is_dumb_terminal:
        show_transcript(narrator, step)
    else:
        from tourney.ui.terminal.viewer import view

        view(narrator, step)
