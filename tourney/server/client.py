"""`submit --to`: sending a bot to a live contest, and waiting for what comes of it."""

import io
import ssl
import time
import zipfile
from typing import Any
from urllib.parse import urlsplit

import httpx
import msgspec

from tourney.bots.discovery import load_submission
from tourney.bots.entrant import Files
from tourney.bots.paths import MAX_BYTES
from tourney.contest.receipts import Receipt
from tourney.errors import TourneyError
from tourney.progress import note, warn
from tourney.text import shorten

MAX_UPLOAD = 60 << 20  # bytes: a bot's limit, and some room for what lies beside it
TOO_LARGE = f"A bot may have up to {MAX_BYTES >> 20} MB. Send only the files that it needs."
TIMEOUT = 20.0  # seconds of silence after which a request has failed
UPLOAD_TIMEOUT = 120.0  # the same for an upload, and for a server that is started again after it
_MAX_ANSWER = 1 << 20


class ServerReply(msgspec.Struct, omit_defaults=True):
    """What a server says as JSON."""

    error: str = ""
    """Why it takes no upload, or did not take this one."""
    upload: str = ""
    """The id of an upload that it has taken."""
    receipt: Receipt | None = None
    """The result, once that upload has been checked."""


class _Unreachable(TourneyError):
    """No contest has answered, though one may if it is asked again."""


def send(bot: str, link: str) -> Receipt:
    """Send a bot, given as a path or a plugin's name, and return the contest's receipt."""
    link = _clean_link(link)
    entrant = load_submission(bot)
    note(f"Sending {entrant.name}, whose hash is {entrant.hash[:12]}.")
    # The system's certificates, as a university may sign its own.
    with httpx.Client(verify=ssl.create_default_context(), follow_redirects=True) as client:
        _request(client, "GET", link, TIMEOUT)  # so that a refusal comes before a long upload
        form = {"entry": (f"{entrant.name}.zip", zip_files(entrant.files))}
        try:
            upload = _request(client, "POST", link, UPLOAD_TIMEOUT, files=form).upload
            note("The contest has it, and is checking it.")
            receipt = _wait_for_receipt(client, f"{link}/uploads/{upload}")
        except _Unreachable as error:
            error.add_note(
                "Your own page will say whether the upload arrived, and what came of it."
            )
            raise
    if receipt.hash and receipt.hash != entrant.hash:
        warn("The contest gives this bot another hash. Ask the organiser which release it runs.")
    return receipt


def is_web_address(text: str) -> bool:
    """Return whether `text` is an http or https address with a host."""
    try:
        parts = urlsplit(text)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and " " not in text


def _clean_link(link: str) -> str:
    """Return a link without what pasting it may have added."""
    link = link.strip().strip("<>\"'").partition("#")[0].rstrip("/")
    if not (is_web_address(link) and link.isascii() and link.isprintable()):
        raise TourneyError(
            "--to takes the link of your own page, which starts with http:// or https://."
            " The organiser gives it to you, or you get it when your team joins."
        )
    return link


def zip_files(files: Files) -> bytes:
    """Return a zip of these files."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def _wait_for_receipt(client: httpx.Client, url: str) -> Receipt:
    """Ask until the upload has been checked, even if the server is started again meanwhile."""
    last_answer, pause = time.monotonic(), 0.2
    while True:
        try:
            if receipt := _request(client, "GET", url, TIMEOUT).receipt:
                return receipt
            last_answer = time.monotonic()
        except _Unreachable:
            if time.monotonic() > last_answer + UPLOAD_TIMEOUT:
                raise
        time.sleep(pause := min(2.0, 1.2 * pause))


def _request(
    client: httpx.Client, method: str, url: str, timeout: float, **body: Any
) -> ServerReply:
    """Return the server's answer. No error repeats the link, which is a secret."""
    site = urlsplit(url).netloc
    advice = "Check the link, and ask the organiser whether the contest is running."
    headers = {"Accept": "application/json"}
    try:
        with client.stream(method, url, headers=headers, timeout=timeout, **body) as response:
            data = next(response.iter_bytes(_MAX_ANSWER), b"")
        answer = msgspec.json.decode(data, type=ServerReply)
    except httpx.TimeoutException:
        raise _Unreachable(f"{site} has not answered for {timeout:g} seconds. {advice}") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error).rpartition("] ")[2].rstrip(".") or "the connection was lost"
        raise _Unreachable(f"Cannot reach {site}: {cause}. {advice}") from None
    except (msgspec.DecodeError, UnicodeError):
        raise _Unreachable(
            f"{site} answered with the status {response.status_code}, and not as a tourney contest"
            " does. Check that this is the link of your own page."
        ) from None
    if answer.error:
        raise TourneyError(shorten(answer.error, 1000))
    return answer
