"""One entrant's page: why it lost, games to watch, its results and its times."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from tourney.bots.entrant import check_name
from tourney.contest.aliases import Aliases, choose_aliases
from tourney.contest.feedback import Feedback, OwnGame, collect_feedback, with_reviews
from tourney.display.pages import check_writable, render, write_page
from tourney.games import game_named
from tourney.games.board import seat_board
from tourney.log.reader import Log
from tourney.log.record import Evidence, SeatEvidence
from tourney.progress import progress
from tourney.ratings.page import bar_scale
from tourney.ratings.render import headline
from tourney.ratings.standings import Standings
from tourney.replay.frames import Story
from tourney.replay.narration import Narrator
from tourney.replay.page import game_assets, replay_data, step_on_page
from tourney.reviews.report import Example
from tourney.settings import Limits

MAX_BYTES = 2_000_000
_MAX_STEPS = 2000  # in its replays, which take most of a page's time; examples may pass it


class FeedbackReport:
    """All that a bot's page shows, for the macros of `templates/report.html`."""

    def __init__(
        self, feedback: Feedback, table: Standings, limits: Limits | None, aliases: Aliases
    ) -> None:
        self.feedback, self.limits = feedback, limits
        self.aliases = aliases = aliases.keeping(feedback.bot)
        self.lines = {line.row.bot: line for section in table.sections() for line in section.lines}
        """Everyone's, by their real names."""
        self.line = self.lines.get(feedback.bot)
        """None if it played no games."""
        self.against = aliases.names(table.against)
        duels = self.line.row.head_to_head.values() if self.line else ()
        self.scale = bar_scale(table, [met.payoff for met in duels if met.payoff is not None])
        review = feedback.review
        self.review = review and msgspec.structs.replace(review, judge=aliases.name(review.judge))
        self.games = list(_replays(feedback, limits, aliases))
        self.looks = game_assets(game_named(table.game))

    def position(self, example: Example) -> dict[str, Any] | None:
        """Return the board of an example for `board.js`, if its moves mean nothing without it."""
        if not (game := self.feedback.examples.get(example)) or game.view is None:
            return None
        seats = game.record.seats
        return {"rows": seat_board(game.view, len(seats)).rows, "names": self.aliases.names(seats)}

    def link_to(self, game: OwnGame) -> str:
        """Return the address of the game's mistake or fault, or "" if it is not on the page."""
        for shown in self.games:
            if (shown["id"], shown["seat"]) == (game.record.id, game.seat):
                step = shown["openings"][game.example.step] if game.example else shown["fault"]
                return f"#game={game.record.id}&seat={game.seat}&step={step}"
        return ""


def write_feedback(log: Log, out: Path, sheet: Path | None, title: str | None) -> dict[str, Path]:
    """Write each entrant's page into the folder `out`, and return the pages' paths by bot."""
    table, everyone = collect_feedback(log)
    paths = {name: out / f"{check_name(name)}.html" for name in everyone}
    for path in paths.values():
        check_writable(path)
    aliases = choose_aliases(sheet, log, everyone)
    with progress("Reviewing", len(paths), "bots") as advance:
        for one in with_reviews(log, everyone.values()):
            write_page(paths[one.bot], feedback_page(one, table, log.limits, aliases, title))
            advance(1)
    return paths


def feedback_page(
    feedback: Feedback, table: Standings, limits: Limits | None, aliases: Aliases, title: str | None
) -> str:
    """Return the page, with as many replays as fit in `MAX_BYTES`."""
    bot, report = feedback.bot, FeedbackReport(feedback, table, limits, aliases)
    while True:
        page = render(
            "contest/templates/feedback.html",
            title=f"{title}: {bot}" if title else f"Feedback for {bot}",
            alias=aliases.name(bot) if aliases.name(bot) != bot else "",
            headline=headline(table),
            report=report,
        )
        if len(page.encode()) < MAX_BYTES or not report.games:
            return page
        report.games.pop()


def private_narrator(game: OwnGame, limits: Limits | None, aliases: Aliases) -> Narrator:
    """Return a narrator that tells nothing that the game's seat did not know."""
    record, seat, own, *_ = game
    evidence = Evidence(record.id, [SeatEvidence() for _ in record.seats])
    # The command that repeats a fault needs the run's folder, which only the organiser has.
    evidence.seats[seat] = msgspec.structs.replace(own, reproduce="")
    return Narrator(Story(aliases.record(record)), evidence, limits, seat)


def _replays(
    feedback: Feedback, limits: Limits | None, aliases: Aliases
) -> Iterator[dict[str, Any]]:
    """Yield the data of each game to watch, for `player.js`."""
    shown, steps = set[tuple[int, int]](), 0
    for title, (record, seat, own, example, _) in feedback.games_to_watch():
        is_full = shown and steps + steps / len(shown) > _MAX_STEPS
        if (record.id, seat) in shown or (is_full and not example):
            continue
        better = {
            one.step: one.better
            for one, game in feedback.examples.items()
            if (game.record, game.seat) == (record, seat)
        }
        narrator = private_narrator(OwnGame(record, seat, own), limits, aliases)
        story, narrator.better = narrator.story, better
        faults = (one.step for one in story.frames if one.fault and one.fault.seat == seat)
        fault = step_on_page(narrator, next(faults, len(story.frames)))
        openings = {step: step_on_page(narrator, step - 1) for step in better}
        shown.add((record.id, seat))
        steps += len(story.frames)
        yield replay_data(narrator) | {
            "why": title,
            "seat": seat,
            "fault": fault,
            "openings": openings,
            "start": openings[example.step] if example else fault if own.reason else 1,
        }
