"""Opening the port, and serving until the organiser stops it."""

import ipaddress
import logging
import socket
import sys
import time
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Any

import psutil
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from tourney.arena.loading import open_host
from tourney.contest.deadlines import format_time, parse_time, read_deadlines
from tourney.contest.roster import read_roster
from tourney.contest.settings_file import save_settings
from tourney.display.console import print_result
from tourney.errors import TourneyError
from tourney.files import lock
from tourney.progress import warn
from tourney.server.app import build_site
from tourney.server.client import is_web_address
from tourney.server.contest import LiveContest
from tourney.server.final import read_final
from tourney.server.pages import read_instructions
from tourney.server.times import countdown
from tourney.settings import TRIAL_KEYS, check_range, configure
from tourney.settings.workspace import LADDER, LINKS, SETTINGS
from tourney.text import join_words, pluralize

# Three backlogs may be accepted before any is counted. With those, this fits in 1,024 open files.
MAX_CONNECTIONS, _BACKLOG = 400, 128
_ALREADY_SERVED = "Another `tourney serve` runs in this folder. Stop it first."


def hold_contest(
    flags: dict[str, Any], aliases: Path | None, host: str, port: int, url: str | None
) -> None:
    """Save the contest's settings, and serve its site until Ctrl-C."""
    check_range("--port", port, 0, 65_535)
    teams = flags.pop("teams", None)
    for name in flags.keys() & {"deadline", "late_until"}:  # so that `9:00` is saved with its day
        flags[name] = parse_time(flags[name], f"--{name.replace('_', '-')}", date.today())
    config = configure(flags, from_file=(*TRIAL_KEYS, "rounds", "against", "house", "cluster"))
    # Whatever is wrong in these is refused before anything is written.
    course = read_roster(config.terms.roster)
    read_deadlines(config.terms)
    read_instructions(config.terms.instructions)
    with open_host(config) as bots_host:
        bots_host.check_runs_strangers("Whoever has a link can send code to this machine")
        with listen(host, port) as listening:
            address = site_address(listening, url)
            LADDER.mkdir(parents=True, exist_ok=True)
            with lock(LADDER / ".lock", _ALREADY_SERVED):
                contest = LiveContest(bots_host, config, address, aliases)
                contest.invite(course, teams)
                if saved := join_words(save_settings(flags)):
                    print_result(f"Saved {saved} in {SETTINGS}, for this and every other command.")
                serve(contest, listening)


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


def site_address(listening: socket.socket, url: str | None) -> str:
    """Return where entrants reach the site. A server on every interface is named by its first."""
    if url is not None:
        if not is_web_address(url) or any(sign in url for sign in "?#"):
            raise TourneyError("--url takes the site's address, such as https://example.edu/cup")
        return f"{url.rstrip('/')}/"
    host, port = listening.getsockname()[:2]
    if _bound_address(listening).is_unspecified:
        host = next(iter(_own_addresses()), "127.0.0.1")
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def _bound_address(listening: socket.socket) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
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


class _Connection(H11Protocol):
    """A connection that, when there are too many, ends the one that has been silent longest."""

    def connection_made(self, transport: Any) -> None:
        self.last_received = time.monotonic()
        if len(self.connections) >= MAX_CONNECTIONS:
            silent = min(self.connections, key=_last_active)
            self.connections.remove(silent)
            silent.transport.abort()
        super().connection_made(transport)

    def data_received(self, data: bytes) -> None:
        self.last_received = time.monotonic()
        super().data_received(data)


def _last_active(connection: Any) -> float:
    """Return when a connection last sent anything. One that awaits an answer gets more time."""
    is_waiting = connection.cycle and not connection.cycle.response_complete
    return float(connection.last_received + (30 if is_waiting else 0))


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
        if (
            contest.address == site_address(listening, None)
            and _bound_address(listening).is_loopback
        ):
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
