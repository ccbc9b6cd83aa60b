"""The pages that read an entrant's games. A worker process does that, as it may take long.

Each shows the final, or one version on the ladder, and only what the entrant's own seat knew.
"""

import tempfile
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from markupsafe import Markup
from msgspec.structs import replace
from starlette.responses import Response

from tourney.contest.aliases import Aliases
from tourney.contest.feedback import Feedback, own_game
from tourney.contest.feedback_page import FeedbackReport, private_narrator
from tourney.display.pages import render
from tourney.errors import TourneyError
from tourney.log.ladder import Ladder, Lineup, Place, game_id, split_game_id
from tourney.log.opening import open_log
from tourney.log.reader import BotsGames, Run
from tourney.log.record import Record
from tourney.ratings.standings import Standings
from tourney.replay.page import replay_page
from tourney.server import NO_SUCH_PAGE, Refused
from tourney.server.visit import NONCE, Visit, download_headers, parse_number
from tourney.settings.workspace import LADDER
from tourney.verify.export import export_game

T = TypeVar("T")
_GAMES_A_PAGE = 100
_RUNS_IN_FEEDBACK = 20


class GameLocations(NamedTuple):
    """Where the games of one version of a bot are."""

    bot: str
    version: str
    """Its number, or `final`."""
    runs: dict[int, Path]
    """By their numbers on the ladder, newest first. The final has the number 0."""
    aliases: Aliases


def list_games(visit: Visit) -> Response:
    """Return a page of the entrant's games, perhaps only its losses or faults."""
    played, asked = _find_played(visit), visit.request.query_params
    only, page = asked.get("only", ""), parse_number(asked.get("page", "1"))
    if only not in ("", "losses", "faults"):
        raise Refused(404, NO_SUCH_PAGE)
    # An opponent is asked for by the name that is shown, so that no hidden one can be tried out.
    opponent, skip = asked.get("opponent", ""), (page - 1) * _GAMES_A_PAGE
    games = _in_worker(visit, _list_games, played, only, opponent, skip)
    line = visit.board and visit.board.lines.get(played.bot)
    return visit.page(
        "games",
        "Games",
        played=played,
        games=games[:_GAMES_A_PAGE],
        describe_result=describe_result,
        has_exports=visit.offers_exports,
        has_more=len(games) > _GAMES_A_PAGE,
        asked={"version": played.version, "only": only, "opponent": opponent, "page": page},
        opponents=sorted(played.aliases.names(line.row.head_to_head if line else ())),
    )


def replay(visit: Visit) -> Response:
    """Return the replay of one game, from the entrant's seat."""
    played, id = _find_played(visit), parse_number(visit.request.path_params["id"])
    back = f"{visit.own}/games?{visit.request.url.query}"
    return visit.html(_in_worker(visit, _draw_replay, played, id, back, NONCE))


def export(visit: Visit) -> Response:
    """Return a game of the final. It comes from the public copy, which has nobody's prints."""
    bot, id = visit.sender.bot, parse_number(visit.request.path_params["id"])
    if not (visit.final and visit.offers_exports):
        raise Refused(404, "No games can be downloaded here.")
    data = _in_worker(visit, _export_game, visit.final.public_copy, bot, id)
    return Response(data, 200, download_headers(f"game-{id}.json"), "application/json")


def feedback(visit: Visit) -> Response:
    """Return the page on why the entrant's bot loses."""
    played = _find_played(visit, "")
    if not (visit.board and played.runs and played.bot in visit.board.lines):
        raise Refused(404, "Your bot has no games yet. They come soon after it is accepted.")
    reports, key = visit.board.reports, (played.bot, played.version)
    if key not in reports:
        lineup = None if visit.final else visit.contest.ladder.results.lineup
        drawn = _in_worker(visit, _draw_feedback, played, lineup, visit.board.table, NONCE)
        reports[key] = zlib.compress(drawn.encode())
    report = Markup(zlib.decompress(reports[key]).decode())
    return visit.page("feedback", "Feedback", report=report, played=played)


def _in_worker(visit: Visit, task: Callable[..., T], *arguments: object) -> T:
    return visit.contest.drawing.submit(task, arguments).result()


def _find_played(visit: Visit, version: str | None = None) -> GameLocations:
    """Return the games that are asked for: by default the final's, else the counting version's."""
    contest, sender, final = visit.contest, visit.sender, visit.final
    version = visit.request.query_params.get("version", "") if version is None else version
    if final and version in ("", "final"):
        if Run(Path(final.run)).plan != final.plan:
            raise TourneyError(f"{final.run} is no longer the run that was published.")
        version, runs = "final", {0: Path(final.run)} if sender.bot in final.hashes else {}
    else:
        versions = contest.store.versions(sender)
        counting = (n for n, one in enumerate(versions, 1) if one.id == sender.counting)
        number = parse_number(version) if version else next(counting, len(versions))
        if not 0 < number <= len(versions):
            raise Refused(404, "You have no such version. Upload a bot first.")
        places = contest.ladder.results.version_runs(sender.bot, versions[number - 1].hash or "")
        version, runs = str(number), {place.number: LADDER / place.name for place in places}
    everyone = {*contest.ladder.results.history, *(visit.board.lines if visit.board else ())}
    return GameLocations(sender.bot, version, runs, contest.aliases(everyone).keeping(sender.bot))


def _list_games(
    played: GameLocations, only: str, opponent: str, skip: int
) -> list[tuple[Record, float]]:
    """Return a page of games, and one more if there is one, each with its run's time."""

    def matching() -> Iterator[tuple[Record, float]]:
        for number, path in played.runs.items():
            run = Run(path)
            time = datetime.fromisoformat(run.manifest.started).timestamp()
            own = map(played.aliases.record, BotsGames(run, played.bot))
            for record in reversed(list(own)) if number else own:
                has_lost = record.ranks[record.seats.index(played.bot)] > min(record.ranks)
                is_wanted = {"": True, "losses": has_lost, "faults": record.fault_by(played.bot)}
                if is_wanted[only] and opponent in ("", *record.seats):
                    yield replace(record, id=game_id(number, record.id), moves=()), time

    return list(islice(matching(), skip, skip + _GAMES_A_PAGE + 1))


def describe_result(record: Record, bot: str) -> str:
    """Return how a game ended for a bot, and what decided it if the scores did not."""
    seat = record.seats.index(bot)
    if fault := record.fault_by(bot):
        return f"Forfeited: {fault.kind}"
    word = "Won" if record.winner() == bot else "Tied" if record.ranks[seat] == 1 else "Lost"
    if record.faults:
        return "Won by a forfeit" if word == "Won" else f"{word}, and a rival forfeited"
    seats = zip(record.scores, record.ranks, strict=True)
    ranks_with_its_score = {rank for score, rank in seats if score == record.scores[seat]}
    return f"{word} on a tie-break" if ranks_with_its_score > {1} else word


def _find_game(run: Run | None, bot: str, id: int) -> tuple[Run, Record]:
    """Return a game with its run. Raises Refused unless the bot played in it."""
    if run and 0 < id <= run.manifest.schedule.games and bot in (record := run.find(id)).seats:
        return run, record
    raise Refused(404, "Your bot has played no game with that number.")


def _draw_replay(played: GameLocations, id: int, back: str, nonce: str) -> str:
    number, id = (0, id) if played.version == "final" else split_game_id(id)
    path = played.runs.get(number)
    run, record = _find_game(Run(path) if path else None, played.bot, id)
    # A team's bot has several seats. The one with a fault tells the most.
    seats = [seat for seat, name in enumerate(record.seats) if name == played.bot]
    seat = next((seat for seat in seats if record.fault_of(seat)), seats[0])
    game = own_game(replace(record, id=game_id(number, id)), run.evidence(record), seat)
    narrator = private_narrator(game, run.limits, played.aliases)
    fault = (one.step for one in narrator.story.frames if one.fault and one.fault.seat == seat)
    return replay_page(narrator, next(fault, None), nonce=nonce, back=back)


@lru_cache(1)
def _open_public_copy(path: Path) -> Run:
    """Return a public copy, which is unpacked and hashed only for a worker's first export."""
    return open_log(path).as_run("an export")


def _export_game(public_copy: Path, bot: str, id: int) -> bytes:
    run, record = _find_game(_open_public_copy(public_copy), bot, id)
    with tempfile.TemporaryDirectory(prefix="tourney-") as folder:
        export_game(run, record, path := Path(folder, "game.json"))
        return path.read_bytes()


def _draw_feedback(
    played: GameLocations, lineup: Lineup | None, table: Standings, nonce: str
) -> str:
    """Return the report on the final or, given its lineup, on the ladder's newest runs."""
    bot, feedback = played.bot, Feedback(played.bot)
    if lineup:
        places = (Place(n, path.name.partition("-")[2]) for n, path in played.runs.items())
        counting = [place for place in places if lineup.counts(place.bot, place.number)]
        log: BotsGames | Ladder = Ladder(LADDER, lineup, counting[:_RUNS_IN_FEEDBACK])
    else:
        log = BotsGames(Run(played.runs[0]), bot)
    for record, evidence in log.with_evidence():
        if bot in record.seats:
            feedback.add(record, evidence)
    if feedback.games:
        feedback.add_review(log)
    report = FeedbackReport(feedback, table, log.limits, played.aliases)
    return render("server/templates/report.html", report=report, nonce=nonce)
