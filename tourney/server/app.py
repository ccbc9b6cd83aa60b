"""The site's routes, and the requests that have a body: joining and uploading."""

import asyncio
import inspect
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from tourney.bots.entrant import name_key
from tourney.bots.paths import can_be_written, is_plain_text
from tourney.contest.links import PATH
from tourney.errors import TourneyError, is_disk_full
from tourney.server import NO_SUCH_PAGE, Refused, games, pages
from tourney.server.client import MAX_UPLOAD, TOO_LARGE, ServerReply
from tourney.server.contest import LiveContest
from tourney.server.terminal import warn
from tourney.server.visit import Visit, as_json

MAX_FILES = 50  # in one upload; more go in a zip
_MAX_FORM = 4096  # bytes, of the form for joining
_MOST_IN_MEMORY = 16 << 10  # bytes, of each file of an upload
_MOST_AT_ONCE = 3  # uploads of one sender
_SLOWEST_UPLOAD = 600  # seconds


def build_site(contest: LiveContest) -> Starlette:
    """Return the site."""
    MultiPartParser.spool_max_size = _MOST_IN_MEMORY
    site, own = _Site(contest), f"/{PATH}{{secret}}"
    routes: list[tuple[str, str, Callable[[Visit], Any]]] = [
        ("GET", "/", pages.home),
        ("GET", "/board", pages.board),
        ("GET", "/standings.json", pages.board),
        ("GET", "/now", pages.now),
        ("GET", "/final.zip", pages.public_copy),
        ("GET", "/start", pages.start),
        ("GET", "/start/tourney.toml", pages.settings_file),
        ("GET", "/start/{template}", pages.starter),
        ("GET", "/rules", pages.rules),
        ("POST", "/join", site.join),
        ("GET", own, pages.own),
        ("GET", f"{own}/", pages.own),
        ("POST", own, site.upload),
        ("GET", f"{own}/uploads/{{id}}", pages.receipt),
        ("POST", f"{own}/use/{{number}}", pages.choose),
        ("POST", f"{own}/sign-out", pages.sign_out),
        ("GET", f"{own}/feedback", partial(site.in_turn, games.feedback)),
        ("GET", f"{own}/games", partial(site.in_turn, games.list_games)),
        ("GET", f"{own}/games/{{id}}", partial(site.in_turn, games.replay)),
        ("GET", f"{own}/games/{{id}}/export", partial(site.in_turn, games.export)),
    ]
    failures = TourneyError, OSError, HTTPException, ClientDisconnect
    app = Starlette(
        routes=[
            Route(path, partial(site.answer, view), methods=[how]) for how, path, view in routes
        ],
        exception_handlers=dict.fromkeys(failures, site.refuse),
    )
    app.router.redirect_slashes = False  # it would redirect to an address that a proxy hides
    return app


class _Site:
    """What runs in the event loop. All that may wait for the disk is run in a thread."""

    def __init__(self, contest: LiveContest) -> None:
        self._contest = contest
        self._arriving = defaultdict[int, list[asyncio.Timeout]](list)
        self._turns = defaultdict[int, asyncio.Lock](asyncio.Lock)
        self._drawers = asyncio.Semaphore(contest.drawing.capacity())

    async def answer(self, view: Callable[[Visit], Any], request: Request) -> Any:
        """Return a view's response to a request."""
        if inspect.iscoroutinefunction(view):
            return await view(await run_in_threadpool(Visit, self._contest, request))
        return await run_in_threadpool(lambda: view(Visit(self._contest, request)))

    async def join(self, visit: Visit) -> Response:
        """Add a team and send the browser to its page, or show the form again with the reason."""
        if _declared_size(visit.request) > _MAX_FORM:
            raise Refused(413, "That is too long for a team's name.")
        async with visit.request.form(max_files=0, max_fields=5) as form:
            name, code, key = (str(form.get(field, "")) for field in ("name", "code", "key"))
        try:
            secret = await run_in_threadpool(self._contest.join, name, code, key)
        except Refused as refusal:
            return await run_in_threadpool(pages.start, visit, refusal, name=name, code=code)
        return visit.go_to(PATH + secret)

    async def upload(self, visit: Visit) -> Response:
        """Read an upload within its limits, and hand it to the contest."""
        request, sender = visit.request, visit.sender
        if not request.headers.get("Content-Type", "").startswith("multipart/form-data"):
            raise Refused(415, "Send the file as a form does, as in: curl -F entry=@my_bot.py LINK")
        if _declared_size(request) > MAX_UPLOAD:
            raise Refused(413, TOO_LARGE)
        await run_in_threadpool(self._contest.check_may_upload, sender)
        arriving = self._arriving[sender.id]
        if len(arriving) >= _MOST_AT_ONCE and not (oldest := arriving.pop(0)).expired():
            oldest.reschedule(0)  # it has probably stalled, and this is the retry
        try:
            async with asyncio.timeout(_SLOWEST_UPLOAD) as timeout:
                arriving.append(timeout)
                form = await request.form(max_files=MAX_FILES, max_fields=5)
        except TimeoutError:
            raise Refused(408, "The upload took too long. Try again.") from None
        finally:
            arriving[:] = [one for one in arriving if one is not timeout]
        try:
            sent = [item for _, item in form.multi_items() if isinstance(item, UploadFile)]
            files = {_file_name(item): item.file for item in sent if item.filename}
            if not files or len(set(map(name_key, files))) < len(sent):
                raise Refused(400, "Choose your bot's file, or a zip. No two may have one name.")
            upload = await run_in_threadpool(self._contest.take, sender, files, visit.now)
        finally:
            await form.close()
        if visit.wants_json:
            return as_json(ServerReply(upload=str(upload.id)), 202)
        return visit.go_to(PATH + visit.secret)

    async def in_turn(self, view: Callable[[Visit], Response], visit: Visit) -> Response:
        """Draw a page that reads games. No sender gets every worker, nor do these every thread."""
        async with self._turns[visit.sender.id], self._drawers:
            return await run_in_threadpool(view, visit)

    def refuse(self, request: Request, error: Exception) -> Response:
        """Return the page or the JSON that says why a request failed."""
        if isinstance(error, Refused):
            status, reason = error.status, error.reason
        elif isinstance(error, HTTPException):
            status = error.status_code
            reason = NO_SUCH_PAGE if status == 404 else f"{error.detail.rstrip('.')}."
        elif isinstance(error, ClientDisconnect):
            return Response(status_code=400)
        else:  # it may name the organiser's files, or other people
            warn(f"A request failed. {error}")
            is_full = is_disk_full(error)
            cause = "The server's disk is full" if is_full else "The server has a problem"
            status, reason = 507 if is_full else 500, f"{cause}. Tell the organiser, and try again."
        if (visit := Visit(self._contest, request)).wants_json:
            return as_json(ServerReply(error=reason), status)
        return visit.page("refusal", status=status, reason=reason)


def _declared_size(request: Request) -> int:
    """Return the most that the server will read, so that a limit is held before the first byte."""
    stated = request.headers.get("Content-Length", "")
    if not re.fullmatch(r"[0-9]{1,18}", stated) or "Transfer-Encoding" in request.headers:
        raise Refused(411, "A request must say how long it is, in its Content-Length.")
    return int(stated)


def _file_name(upload: UploadFile) -> str:
    name = re.split(r"[/\\]", upload.filename or "")[-1]
    is_fit = is_plain_text(name) and can_be_written(name) and len(name.encode()) <= 200
    if not is_fit or name in ("", ".", ".."):
        raise Refused(400, "The name of that file cannot be used here. Rename it.")
    return name
