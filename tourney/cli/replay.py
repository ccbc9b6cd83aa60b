"""`tourney replay`."""

from pathlib import Path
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
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write the replay as a web page, to open or send.")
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
    from tourney.replay.narration import Narrator
    from tourney.settings import check_range
    from tourney.ui.terminal import viewer
    from tourney.ui.terminal.console import print_json
    from tourney.ui.terminal.transcript import events_document, show_transcript

    opened, record = o.game_at(log, id)
    o.check_seat(seat, len(record.seats))
    narrator = Narrator(story_of(record), opened.evidence(record), opened.limits, seat)
    if step is not None:
        check_range("In this game, --step", step, 0, len(narrator.story.frames))
    if as_json:
        print_json(events_document(narrator, step))
    elif html:
        from tourney.ui.html.pages import write_page
        from tourney.ui.html.replay import replay_page

        write_page(html, replay_page(narrator, step))
    elif plain or not viewer.is_possible():
        show_transcript(narrator, step)
    else:
        viewer.view(narrator, step)
