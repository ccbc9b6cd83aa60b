"""The pages that are quick to draw: the public ones, and an entrant's own."""

import platform
import secrets
from functools import cache
from pathlib import Path
from typing import NamedTuple

import tomlkit
from markdown_it import MarkdownIt
from markupsafe import Markup
from msgspec.structs import asdict
from starlette.responses import FileResponse, Response

from tourney.author.new import starter_files
from tourney.author.rules import rules_markdown
from tourney.bots.paths import MAX_BYTES
from tourney.contest.links import PATH
from tourney.contest.store import Submission
from tourney.display.numbers import Measure
from tourney.errors import TourneyError
from tourney.games import Game
from tourney.sandbox.hints import installed_libraries
from tourney.server import Refused
from tourney.server.client import MAX_UPLOAD, TOO_LARGE, ServerReply, zip_files
from tourney.server.ladder.history import COMPARISON_STEPS, VersionHistory
from tourney.server.visit import ME, Visit, as_json, download_headers, parse_number
from tourney.text import decode

_STARTERS = {"file": "Python", "java": "Java", "cpp": "C++", "javascript": "JavaScript"}


def home(visit: Visit) -> Response:
    return visit.page("home")


def board(visit: Visit) -> Response:
    """Return the table alone, as HTML or as JSON."""
    if visit.board is None:
        raise Refused(503, "The games are still being counted. Try again in a moment.")
    is_json = visit.request.url.path.endswith(".json")
    return as_json(visit.board.json) if is_json else visit.html(visit.board.html)


def now(visit: Visit) -> Response:
    """Return the line that says what is being played, and how much time is left."""
    return visit.page("now")


def public_copy(visit: Visit) -> Response:
    """Return the zip of the final."""
    if not (visit.final and visit.offers_exports):
        raise Refused(404, "No final result can be downloaded here.")
    return FileResponse(visit.final.public_copy, headers=download_headers("final.zip"))


def start(visit: Visit, refusal: Refused | None = None, **typed: str) -> Response:
    """Return the page for newcomers, with what they `typed` if it was refused."""
    return visit.page(
        "start",
        "Start here",
        refusal.status if refusal else 200,
        refusal=refusal,
        form={"name": "", "code": "", "key": secrets.token_hex(16)} | typed,
        instructions=_from_markdown(read_instructions(visit.contest.config.terms.instructions)),
        starters=_STARTERS,
        code=next(iter(starter_files("my_bot", visit.game.name, "file").values())).decode(),
        python=platform.python_version(),
        libraries=installed_libraries(),
        megabytes=MAX_BYTES >> 20,
    )


def read_instructions(path: str | None) -> str:
    """Return the organiser's Markdown, if they named a file. Raises TourneyError."""
    try:
        return decode(Path(path).read_bytes()) if path else ""
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "It is not text. Save it as Markdown, in UTF-8")
        raise TourneyError(f"Cannot read the instructions in {path}. {cause}.") from None


def settings_file(visit: Visit) -> Response:
    """Return the settings that decide how a bot plays, and none that only the organiser needs."""
    settings = visit.settings
    limits = {
        key.replace("_", "-"): value for key, value in asdict(settings.limits).items() if value
    }
    table = {"game": settings.game, "players": settings.players, **limits, "rule": settings.options}
    return Response(tomlkit.dumps(table), 200, download_headers("tourney.toml"), "application/toml")


def starter(visit: Visit) -> Response:
    """Return a starter bot, as one file or as a zip."""
    if (template := visit.request.path_params["template"]) not in _STARTERS:
        raise Refused(404, "There is no such starter bot.")
    files = starter_files("my_bot", visit.game.name, template)
    if len(files) > 1:
        files = {"my_bot.zip": zip_files({f"my_bot/{name}": data for name, data in files.items()})}
    ((name, data),) = files.items()
    return Response(data, 200, download_headers(name), "application/octet-stream")


def rules(visit: Visit) -> Response:
    return visit.page("rules", "Rules", rules=_draw_rules(visit.game))


@cache
def _draw_rules(game: type[Game]) -> Markup:
    return _from_markdown(rules_markdown(game))


@cache
def _from_markdown(text: str) -> Markup:
    """Return Markdown as HTML. Any HTML of its own stays text."""
    return Markup(MarkdownIt("js-default").render(text))


class OwnVersion(NamedTuple):
    """One row of an entrant's versions."""

    number: int
    submission: Submission
    history: VersionHistory
    previous: int
    """The number of the version that it is compared with, or 0."""


def own(visit: Visit) -> Response:
    """Return an entrant's page, or with `?part` only what changes on it."""
    contest, sender, request = visit.contest, visit.sender, visit.request
    if visit.wants_json:
        contest.check_may_upload(sender, is_counted=False)
        return as_json(ServerReply())
    if visit.secret != ME and "text/html" in request.headers.get("Accept", ""):
        # So the link is neither on the screen nor behind Back, once its owner has signed out.
        return visit.go_to(PATH + ME, sign_in=visit.secret)
    uploads = contest.store.submissions("participant = ?", sender.id)
    sender, field = contest.store.participant(sender.id), contest.ladder.field
    accepted = [one for one in uploads if one.status == "accepted"]
    history, versions = contest.ladder.results.history.get(sender.bot, {}), []
    for number, one in enumerate(accepted, 1):
        known = history.get(one.hash or "") or VersionHistory()
        others = [n for n, other in enumerate(accepted, 1) if other.hash == known.previous]
        previous = min(others, key=lambda n: (n > number, abs(n - number)), default=0)
        versions.append(OwnVersion(number, one, known, previous))
    is_benchmark = field.is_benchmark(sender.bot)
    line = visit.board.lines.get(sender.bot) if visit.board and not is_benchmark else None
    return visit.page(
        "state" if "part" in request.query_params else "own",
        sender.name,
        sender=sender,
        uploads=sorted(uploads, key=lambda one: one.received),
        versions=versions,
        line=line,
        alias=contest.aliases([sender.bot] if line else []).name(sender.bot),
        left_out=field.why_left_out(sender.bot),
        measure=Measure(visit.settings.contest.scoring.bounds),
        steps=COMPARISON_STEPS,
        upload={"most": MAX_UPLOAD, "too_large": TOO_LARGE, "megabytes": MAX_BYTES >> 20},
    )


def receipt(visit: Visit) -> Response:
    """Return what came of one upload, for `submit --to`."""
    id = parse_number(visit.request.path_params["id"])
    for one in visit.contest.store.submissions("id = ? AND participant = ?", id, visit.sender.id):
        if one.status == "pending" or any(id == each.id for each in visit.contest.inbox.waiting):
            return as_json(ServerReply(), 202)
        return as_json(ServerReply(receipt=one.receipt.for_sender()))
    raise Refused(404, "That upload is not known here. Send it again.")


def choose(visit: Visit) -> Response:
    """Make the version with that number count, and go back to the sender's page."""
    visit.contest.choose(visit.sender, parse_number(visit.request.path_params["number"]))
    return visit.go_to(PATH + visit.secret)


def sign_out(visit: Visit) -> Response:
    return visit.go_to("", sign_in="")
