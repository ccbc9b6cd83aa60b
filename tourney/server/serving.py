"""Opening the port, and serving until the organiser stops it."""

import ipaddress
import logging
import socket
import sys
import time
from contextlib import AbstractContextManager, closing
from typing import Any

import filelock
import psutil
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from tourney.contest.deadlines import format_time
from tourney.display.console import print_result
from tourney.errors import TourneyError
from tourney.progress import warn
from tourney.server.app import build_site
from tourney.server.client import is_web_address
from tourney.server.contest import LiveContest
from tourney.server.final import read_final
from tourney.server.times import countdown
from tourney.settings.workspace import LADDER, LINKS
from tourney.text import pluralize

# Three backlogs may be accepted before any is counted. With those, this fits in 1,024 open files.
MAX_CONNECTIONS, _BACKLOG = 400, 128


def listen(host: str, port: int) -> socket.socket:
    """Return a socket that listens there. Raises TourneyError."""
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        return socket.create_server((host, port), family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise TourneyError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None


def address_of(listening: socket.socket, url: str | None) -> str:
    """Return where entrants reach the site. A server on every interface is named by its first."""
    if url is not None:
        if not is_web_address(url) or any(sign in url for sign in "?#"):
            raise TourneyError("--url takes the site's address, such as https://example.edu/cup")
        return f"{url.rstrip('/')}/"
    host, port = listening.getsockname()[:2]
    if _host_of(listening).is_unspecified:
        host = next(iter(_own_addresses()), "127.0.0.1")
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def _host_of(listening: socket.socket) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    return ipaddress.ip_address(listening.getsockname()[0])


def _own_addresses() -> list[str]:
    stats = psutil.net_if_stats()
    found = (
        ipaddress.ip_address(address.address)
        for name, addresses in psutil.net_if_addrs().items()
        if name in stats and stats[name].isup and not name.startswith(("docker", "br-", "virbr"))
        for address in addresses
        if address.family == socket.AF_INET
    )
    return [str(each) for each in found if not (each.is_loopback or each.is_link_local)]


def alone() -> AbstractContextManager[object]:
    """Hold this folder for one server. Raises TourneyError if another has it."""
    LADDER.mkdir(parents=True, exist_ok=True)
    try:
        return filelock.FileLock(LADDER / ".lock").acquire(timeout=0)
    except filelock.Timeout:
        raise TourneyError("Another `tourney serve` runs in this folder. Stop it first.") from None


class _Connection(H11Protocol):
    """A connection that, when there are too many, ends the one that has been silent longest."""

    def connection_made(self, transport: Any) -> None:
        self.heard = time.monotonic()
        if len(self.connections) >= MAX_CONNECTIONS:
            silent = min(self.connections, key=_last_active)
            self.connections.remove(silent)
            silent.transport.abort()
        super().connection_made(transport)

    def data_received(self, data: bytes) -> None:
        self.heard = time.monotonic()
        super().data_received(data)


def _last_active(connection: Any) -> float:
    """Return when a connection last sent anything. One that awaits an answer gets more time."""
    is_waiting = connection.cycle and not connection.cycle.response_complete
    return float(connection.heard + (30 if is_waiting else 0))


class _Server(uvicorn.Server):
    """A server that says how to stop it only once that ends it cleanly."""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        print_result("Ctrl-C stops it. For the final: tourney run, tourney contest publish", "dim")


def serve(contest: LiveContest, listening: socket.socket) -> None:
    """Run the site. Raises KeyboardInterrupt once it has stopped."""
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it logs malformed forms
    # While a large table is worked out, a request would wait 5 ms after each of its system calls.
    sys.setswitchinterval(0.0003)
    with closing(contest):
        config = uvicorn.Config(
            build_site(contest),
            http=_Connection,
            ws="none",
            backlog=_BACKLOG,
            access_log=False,  # which would hold the secret links
            log_level="error",
            lifespan="off",
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        contest.start()
        _show_opening(contest)
        if contest.address == address_of(listening, None) and _host_of(listening).is_loopback:
            print_result("Only this computer can reach it. For others, add --host 0.0.0.0.", "dim")
        _Server(config).run([listening])


def _show_opening(contest: LiveContest) -> None:
    """Print where the site is, and on what terms."""
    print_result(f"The leaderboard is at {contest.address}", "bold")
    if contest.code:
        print_result(f"Teams join there with the code {contest.code}", "bold")
    else:
        links = pluralize(len(contest.invited), "link")
        print_result(f"{LINKS} has {links}. Send each sender only their own.")
    deadlines = contest.store.deadlines()
    due, closes = deadlines.due or 0, deadlines.closes
    if final := read_final(contest.store):
        print_result(f"It shows {final.run} as the final result, and takes no more uploads.")
    elif closes and closes < time.time():
        warn(f"The deadline, {format_time(due)}, has passed, so uploads are refused.")
    elif closes:
        late = f" Those after {format_time(due)} are marked as late." if closes > due else ""
        left = countdown(closes - time.time())
        print_result(f"Uploads close at {format_time(closes)}, in {left}.{late}")
