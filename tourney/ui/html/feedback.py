"""One entrant's page: its results, its faults and times, and a few of its games."""

from collections.abc import Iterator
from typing import Any

import msgspec

from tourney.games import game_named
from tourney.ratings.standings import Standings
from tourney.replay.frames import story_of
from tourney.replay.narration import Narrator
from tourney.runs.evidence import Evidence, SeatEvidence
from tourney.settings import Limits
from tourney.ui.aliases import Aliases
from tourney.ui.html.pages import render
from tourney.ui.html.replay import looks, replay_data
from tourney.ui.terminal.standings import headline
from tourney.workflows.organiser.feedback import Feedback, OwnGame

MAX_BYTES = 2_000_000
_MAX_STEPS = 2000  # in all its replays, which take most of the time that a page needs


def feedback_page(
    bot: str,
    feedback: Feedback,
    table: Standings,
    limits: Limits | None,
    aliases: Aliases,
    title: str | None,
) -> str:
    alias, aliases = aliases.hide(bot), aliases.keeping(bot)
    lines = {line.row.bot: line for section in table.sections() for line in section.lines}
    games = list(_replays(feedback.telling_games(), limits, aliases))
    while True:
        page = render(
            "feedback.html",
            title=f"{title}: {bot}" if title else f"Feedback for {bot}",
            alias=alias if alias != bot else "",
            headline=headline(table),
            against=aliases.hide(table.against),
            lines=lines,
            line=lines.get(bot),
            hide=aliases.hide,
            feedback=feedback,
            limits=limits,
            games=games,
            looks=looks(game_named(table.game)),
        )
        if len(page.encode()) < MAX_BYTES or not games:
            return page
        games.pop()


def _replays(
    games: dict[str, OwnGame], limits: Limits | None, aliases: Aliases
) -> Iterator[dict[str, Any]]:
    shown, steps = set[int](), 0
    for title, (record, seat, own, step) in games.items():
        if shown and steps + steps / len(shown) > _MAX_STEPS:
            return
        if record.id in shown:
            continue
        evidence = Evidence(record.id, [SeatEvidence() for _ in record.seats])
        # The command that repeats a fault needs the run's folder, which only the organiser has.
        evidence.seats[seat] = msgspec.structs.replace(own, reproduce="")
        story = story_of(aliases.hide(record))
        fault = next((f.step for f in story.frames if f.fault and f.fault.seat == seat), None)
        shown.add(record.id)
        steps += len(story.frames)
        yield replay_data(Narrator(story, evidence, limits), [seat]) | {
            "why": title,
            "start": step or fault,
        }
