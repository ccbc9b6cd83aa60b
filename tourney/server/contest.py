"""A live contest behind its site: who may join and upload, and which table is shown."""

import hmac
import secrets
import threading
import time
from collections import defaultdict, deque
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import IO, NamedTuple

import msgspec
from markupsafe import Markup

from tourney.arena.pool import Pool
from tourney.bots.discovery import check_local_name, find_all
from tourney.bots.entrant import MAX_NAME, as_word, name_key
from tourney.contest.alias_sheet import update_alias_sheet
from tourney.contest.aliases import Aliases
from tourney.contest.deadlines import format_time
from tourney.contest.enrolment import Enrolment
from tourney.contest.identity import add_person, sender_details
from tourney.contest.links import give_links, write_links
from tourney.contest.opening import open_store
from tourney.contest.receipts import JOINED, Sender
from tourney.contest.roster import Roster
from tourney.contest.store import Participant, Submission
from tourney.contest.uploads import add_upload
from tourney.display.pages import render
from tourney.errors import TourneyError
from tourney.games import game_named
from tourney.ratings.page import build_leaderboard
from tourney.ratings.standings import Line, Standings
from tourney.ratings.tally import Tally
from tourney.sandbox.host import Host
from tourney.server import UNKNOWN_LINK, Refused
from tourney.server.final import Final, read_final
from tourney.server.inbox import Inbox
from tourney.server.ladder.playing import LiveLadder
from tourney.settings import Config
from tourney.text import format_duration

RATES = {"minute": (60, 10), "day": (86_400, 300)}  # its seconds, and one sender's uploads in it
GRACE = 60  # seconds, for an upload that is under way at the deadline
_DRAWERS = 3  # processes
MAX_TEAMS = 500  # that join by the code
_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another


class TableSnapshot(NamedTuple):
    """The table at one moment. `table` and `lines` have the bots' own names, and are not shown."""

    order: str
    html: Markup
    json: bytes
    table: Standings
    lines: dict[str, Line]
    reports: dict[tuple[str, str], bytes]
    """The pages of feedback that go with it, compressed, by bot and version."""


class LiveContest:
    """A contest while it is served. `address` is the site's as entrants reach it, with a slash."""

    def __init__(self, host: Host, config: Config, address: str, aliases: Path | None) -> None:
        self.config, self.address = config, address
        self.title = config.terms.title or f"{game_named(config.contest.game).title} contest"
        self.store = open_store(config.terms)
        self.invited: set[int] = set()
        """The roster's participants, whose links work. With no roster, teams join by `code`."""
        self.code = ""
        self._uploads = defaultdict[int, deque[float]](lambda: deque(maxlen=RATES["day"][1]))
        self.ladder = LiveLadder(host, config, self._show)
        self.inbox = Inbox(host, config, self.store, self.ladder.wake)
        self.drawing = Pool(None, _DRAWERS, lasting=True)
        """The workers for the pages that read games."""
        self._alias_sheet, self._aliases_lock, self._aliased = aliases, threading.Lock(), set[str]()
        self._load_aliases(self.ladder.results.log.names)  # so that a bad sheet is refused now
        # By the final's seal. The ladder's has None.
        self._boards: dict[str | None, TableSnapshot] = {}
        self._final_lock = threading.Lock()

    def invite(self, roster: Roster, teams: bool | None) -> None:
        """Give everybody on the roster a link or, if it is empty, let teams join with a code."""
        store = self.store
        with store.transaction():
            people = Enrolment(store, roster, self.config.terms.real_names, teams).people
            listed = list(dict.fromkeys(map(store.find_by_person, people.values())))
            give_links(store, listed if roster else None, self.address)
            if not roster:  # the code lasts, as it may be written on a blackboard
                parts = ("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in range(3))
                self.code = store.setting("code") or "-".join(parts)
                store.remember("code", self.code)
        write_links(store)
        self.invited = {participant.id for participant in listed}

    def start(self) -> None:
        self.inbox.start()
        threading.Thread(target=self.ladder.keep_going, daemon=True).start()

    def close(self) -> None:
        self.ladder.stop()
        self.inbox.close()
        self.drawing.close()

    # What is shown

    def board(self, final: Final | None) -> TableSnapshot | None:
        """Return the board of a final, or else the ladder's, which is None until it is counted."""
        if final is None:
            return self._boards.get(None)
        with self._final_lock:  # every open page asks for it at once
            if final.seal not in self._boards:
                self._show(final.read_table(), Tally(), final.seal)
        return self._boards[final.seal]

    def _show(self, table: Standings, tally: Tally, seal: str | None = None) -> None:
        """Draw a leaderboard once, for all who will look at it."""
        if seal in self._boards and self._boards[seal].table == table:
            return
        lines = {line.row.bot: line for section in table.sections() for line in section.lines}
        aliases = self.aliases([*lines, *table.against])
        shown = aliases.table(table)
        drawn = build_leaderboard(shown, aliases.tally(tally))
        html = Markup(render("server/templates/board.html", board=drawn))
        self._boards[seal] = TableSnapshot(
            drawn.order, html, msgspec.json.encode(shown), table, lines, {}
        )

    def aliases(self, bots: Collection[str]) -> Aliases:
        """Return the names to show for those bots, and for all that were asked for before."""
        with self._aliases_lock:
            if not self._aliased.issuperset(bots):
                self._load_aliases(bots)
            return self._aliases

    def _load_aliases(self, bots: Collection[str]) -> None:
        """Work out the names that the site shows, for these bots and the earlier ones."""
        names, aliases = {*self._aliased, *bots}, self.store.public_names()
        if self._alias_sheet:
            aliases = update_alias_sheet(self._alias_sheet, names, aliases)
        elif self.config.terms.real_names:
            aliases = {}
        # The site shows no bot's text to others, so a public name needs no entry of its own.
        self._aliases = Aliases({bot: alias for bot, alias in aliases.items() if bot != alias})
        self._aliased = names

    # What entrants do. Each raises Refused.

    def find_by_link(self, secret: str) -> Participant | None:
        """Return the participant whose link has this secret, if they may still use it."""
        found = self.store.find_by_link(secret)
        return found if found and (self.code or found.id in self.invited) else None

    def join(self, name: str, code: str, form_key: str) -> str:
        """Add a team, and return the secret of its link. One form always gives the same team."""
        self.check_open(None, time.time())
        typed = "".join(filter(str.isalnum, code.lower())).encode()
        if not (self.code and secrets.compare_digest(typed, self.code.replace("-", "").encode())):
            raise Refused(403, "That is not this contest's code. The organiser has it.")
        if len(name) > 10 * MAX_NAME or not (name := as_word(name)):
            raise Refused(409, f"Give your team a name of up to {MAX_NAME} letters or digits.")
        try:
            check_local_name(name)
        except TourneyError as error:
            raise Refused(409, str(error)) from None
        key = form_key.encode(errors="replace") or secrets.token_bytes()
        store, secret = self.store, hmac.digest(key, name_key(name).encode(), "sha256").hex()[:32]
        taken = {bot.key for bot in find_all()} | {bot.key for bot in self.ladder.field.benchmarks}
        with store.transaction():
            if store.find_by_link(secret):
                return secret
            if store.find_by_bot(name) or name_key(name) in taken:
                raise Refused(
                    409,
                    f"The name {name} is taken. Choose another or, if that team is yours, ask a"
                    " team-mate or the organiser for its link.",
                )
            if len(store.participants("kind = ?", JOINED)) >= MAX_TEAMS:
                raise Refused(409, f"This contest is full: it takes {MAX_TEAMS} teams.")
            team = store.add_participant(name, name, JOINED, None)
            add_person(store, team, sender_details(Sender(name))[0])
            store.set_link(team, secret)
            write_links(store)
        return secret

    def check_open(self, participant: Participant | None, moment: float) -> None:
        """Refuse if uploads are no longer taken, from that participant or from anybody."""
        if read_final(self.store):
            raise Refused(403, "The final result is out, so the contest takes no more.")
        deadlines = self.store.deadlines(participant)
        if deadlines.due and deadlines.closes and moment > deadlines.closes:
            due = format_time(deadlines.due)
            raise Refused(403, f"The deadline was {due}, so the contest takes no more.")

    def check_may_upload(self, participant: Participant, is_counted: bool = True) -> None:
        """Refuse an upload that would be turned down, whatever it holds."""
        self.check_open(participant, time.time())
        times, now = self._uploads[participant.id], time.monotonic()
        for span, (seconds, most) in RATES.items():
            if len(times) >= most and (wait := times[-most] + seconds - now) > 0:
                again = f"Try again in {format_duration(round(wait + 1))}."
                raise Refused(429, f"You may change your bot {most} times a {span}. {again}")
        if is_counted:
            times.append(now)

    def take(self, sender: Participant, files: Mapping[str, IO[bytes]], began: float) -> Submission:
        """Keep an upload that has arrived. It counts from its first byte, unless it stalled."""
        ended, due = time.time(), self.store.deadlines(sender).due
        self.check_open(sender, ended - GRACE)
        is_stalled = due is not None and began <= due < ended - GRACE
        if not (upload := add_upload(self.store, sender, files, ended if is_stalled else began)):
            raise Refused(404, UNKNOWN_LINK)
        self.inbox.add(upload)
        return upload

    def choose(self, participant: Participant, number: int) -> None:
        """Make one of a participant's versions count, as they may until their deadline."""
        self.check_may_upload(participant)
        with self.store.transaction():
            due = self.store.deadlines(participant).due
            if due and time.time() > due:
                raise Refused(403, "The deadline has passed, so you can no longer choose.")
            if not self.store.participant(participant.id).is_playing:
                raise Refused(403, "Your bot is not in the contest, so there is none to change.")
            if not any(one.files for one in self.store.versions(participant)[number - 1 : number]):
                raise Refused(404, "That version is not kept here.")
            self.store.use(participant, number)
        self.ladder.wake()
