"""One request: who makes it, what every page must know, and the forms that an answer takes."""

import secrets
import time
from hashlib import sha256
from urllib.parse import quote, urlsplit

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from tourney.contest.links import PATH
from tourney.contest.store import Participant
from tourney.display.pages import render
from tourney.games import game_named
from tourney.server import NO_SUCH_PAGE, UNKNOWN_LINK, Refused, times
from tourney.server.client import ServerReply
from tourney.server.contest import LiveContest
from tourney.server.final import read_final

ME = "me"  # in an address, it stands for the secret that the cookie holds
# Pages are drawn with this, which nobody ever sees. Each response puts a fresh nonce in its place.
NONCE = secrets.token_hex(16)
_POLICY = (
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; img-src data:;"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "no-store",
}
_SIGNED_OUT = "To see your page, open your link in this browser, with cookies allowed."
_COOKIE_LIFE = 365 * 86_400  # seconds


class Visit:
    """A request and its reader. The cookie only opens pages: a change needs the link itself."""

    def __init__(self, contest: LiveContest, request: Request) -> None:
        self.contest, self.request, self.now = contest, request, time.time()
        # Browsers share cookies between ports, so each site has a name of its own for it.
        self._cookie = f"tourney-{sha256(contest.address.encode()).hexdigest()[:8]}"
        self.secret: str = request.path_params.get("secret", ME)
        is_by_cookie = self.secret == ME and request.method != "POST"
        link = request.cookies.get(self._cookie, "") if is_by_cookie else self.secret
        self.reader = contest.find_by_link(link) if link else None
        # Every address in a page is relative, so that the site works under any path.
        self.root = "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"
        self.own = f"{self.root}{PATH}{self.secret}"
        self.link = f"{PATH}{link}" if self.reader else ""
        self.deadlines, self.final = contest.store.deadlines(self.reader), read_final(contest.store)
        self.board = contest.board(self.final)
        self.settings = contest.ladder.results.lineup.settings
        self.game = game_named(self.settings.game)
        self.wants_json = request.headers.get("Accept", "").startswith("application/json")

    @property
    def sender(self) -> Participant:
        """Return the reader, on a page that needs one. Raises Refused."""
        if self.reader is None:
            raise Refused(404, _SIGNED_OUT if self.secret == ME else UNKNOWN_LINK)
        return self.reader

    @property
    def phase(self) -> str:
        """Return how far the contest is for this reader: open, late, closed or final."""
        due, closes = self.deadlines.due, self.deadlines.closes
        if self.final:
            return "final"
        if closes and self.now > closes:
            return "closed"
        return "late" if due and self.now > due else "open"

    @property
    def stamp(self) -> str:
        """Return a text that changes whenever an open page must be loaded again."""
        link = sha256(self.link.encode()).hexdigest()[:8]
        return f"{link} {self.phase} {self.final and self.final.seal}"

    @property
    def offers_exports(self) -> bool:
        """Return whether there is a final, and no name is hidden, as sealed files have them all."""
        return bool(self.final and not self.contest.aliases(self.final.hashes))

    def page(self, name: str, heading: str = "", status: int = 200, **values: object) -> Response:
        """Return a template, filled in with these values and with this visit as `site`."""
        title = f"{heading} - {self.contest.title}" if heading else self.contest.title
        template = f"server/templates/{name}.html"
        values |= {"site": self, "title": title, "nonce": NONCE, "times": times}
        return self.html(render(template, **values), status)

    def html(self, page: str, status: int = 200) -> Response:
        """Return a page or a part of one, unless the browser has it already."""
        tag, nonce = f'"{sha256(page.encode()).hexdigest()[:20]}"', secrets.token_urlsafe(16)
        if status == 200 and tag in self.request.headers.get("If-None-Match", ""):
            return Response(None, 304, _HEADERS)
        headers = {"Content-Security-Policy": _POLICY.format(nonce), "ETag": tag}
        return Response(page.replace(NONCE, nonce), status, _HEADERS | headers, "text/html")

    def go_to(self, path: str, sign_in: str | None = None) -> Response:
        """Return a redirect. With `sign_in`, the browser keeps that secret, or forgets its own."""
        response = Response(None, 303, _HEADERS | {"Location": self.root + path})
        if sign_in is not None:
            site, life = urlsplit(self.contest.address), _COOKIE_LIFE if sign_in else 0
            path, is_https = quote(site.path, "/%~"), site.scheme == "https"
            response.set_cookie(
                self._cookie, sign_in, life, path=path, secure=is_https, httponly=True
            )
        return response


def as_json(answer: ServerReply | bytes, status: int = 200) -> Response:
    """Return a response with an answer, or with JSON that is encoded already."""
    data = answer if isinstance(answer, bytes) else msgspec.json.encode(answer)
    return Response(data, status, _HEADERS, "application/json")


def download_headers(name: str) -> dict[str, str]:
    """Return the headers of a file that the browser saves under that name."""
    return _HEADERS | {"Content-Disposition": f'attachment; filename="{name}"'}


def parse_number(text: str) -> int:
    """Return a number from an address or a form, which starts from 1. Raises Refused."""
    if not (text.isascii() and text.isdecimal() and len(text) < 15 and int(text)):
        raise Refused(404, NO_SUCH_PAGE)
    return int(text)
