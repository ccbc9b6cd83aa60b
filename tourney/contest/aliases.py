"""The names under which bots are shown: on a page that a whole class sees, and to the organiser.

Nothing is searched for names. A bot that has an alias loses all the free text that could name its
author: its prints, tracebacks, file names and params, and the reasons that were given for it. The
contest's store is imported only once it is needed, as most runs belong to no contest.
"""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from tourney.bots.submitted import is_in_contest
from tourney.errors import TourneyError
from tourney.log.manifest import LeftOut, Manifest
from tourney.log.public_names import list_named_bots, read_public_names
from tourney.log.reader import Log
from tourney.log.record import Evidence, Record, SeatEvidence
from tourney.settings import configure
from tourney.settings.workspace import OLD_LEDGER

if TYPE_CHECKING:
    from tourney.ratings.standings import Standings
    from tourney.ratings.tally import Tally

PRIVATE_REASON = "The organiser has the reason."


class Aliases:
    """A name to show for each bot whose author is not to be named. It may have none."""

    def __init__(self, aliases: Mapping[str, str] = {}, is_public: bool = True) -> None:
        self._aliases, self._is_public = aliases, is_public

    def __bool__(self) -> bool:
        return bool(self._aliases)

    def keeping(self, bot: str) -> "Aliases":
        """Return the aliases for that bot's own page, on which it keeps its name and its text."""
        return Aliases({name: alias for name, alias in self._aliases.items() if name != bot})

    def name(self, bot: str) -> str:
        """Return the name under which a bot is shown."""
        return self._aliases.get(bot, bot)

    def names(self, bots: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self.name, bots))

    def hides(self, bot: str) -> bool:
        """Return whether a bot's own words, such as its prints, must be left out."""
        return self._is_public and bot in self._aliases

    def _sorted(self, bots: Iterable[str]) -> tuple[str, ...]:
        """Return the aliases in their own order. That of the real names would give those away."""
        return tuple(sorted(self.names(bots)))

    def _keys(self, by_bot: Mapping[str, Any]) -> dict[str, Any]:
        return {self.name(bot): by_bot[bot] for bot in sorted(by_bot, key=self.name)}

    def record(self, record: Record) -> Record:
        """Return a record with the names that are shown in its seats."""
        return replace(record, seats=self.names(record.seats))

    def evidence(self, evidence: Evidence | None, record: Record) -> Evidence | None:
        """Return only the times of the bots that are hidden. `record` has the real names."""
        seats = [
            SeatEvidence(times=seat.times) if self.hides(bot) else seat
            for seat, bot in zip(evidence.seats if evidence else (), record.seats, strict=False)
        ]
        return evidence and replace(evidence, seats=seats)

    def table(self, table: "Standings") -> "Standings":
        """Return the standings under the aliases, without the reasons of hidden bots."""
        if not self:
            return table
        rows = []
        for row in table.standings:
            below, met = self._sorted(row.ahead_of), self._keys(row.head_to_head)
            rows.append(replace(row, bot=self.name(row.bot), ahead_of=below, head_to_head=met))
        # Bots that tie exactly, as copies of the starter do, stood in the order of their names.
        rows.sort(key=lambda row: (row.rank, row.bot))
        remarks = (  # only in one kind does the order mean something
            replace(one, bots=self.names(one.bots))
            if one.kind == "points-disagree"
            else replace(one, bots=self._sorted(one.bots))
            for one in table.remarks
        )
        return replace(
            table,
            standings=tuple(rows),
            without=self._sorted(table.without),
            against=self.names(table.against),
            left_out=self._left_out(table.left_out),
            disqualified=self._left_out(table.disqualified),
            remarks=tuple(remarks),
        )

    def _left_out(self, entries: Iterable[LeftOut]) -> tuple[LeftOut, ...]:
        hidden = (replace(e, reason=PRIVATE_REASON) if self.hides(e.bot) else e for e in entries)
        renamed = (replace(entry, bot=self.name(entry.bot)) for entry in hidden)
        return tuple(sorted(renamed, key=lambda entry: entry.bot))

    def tally(self, tally: "Tally") -> "Tally":
        """Return a tally with what is shown beside a table renamed: the times, and the points."""
        shown = copy.copy(tally)
        shown.series = defaultdict(tally.series.default_factory, self._keys(tally.series))
        shown.microseconds = Counter(self._keys(tally.microseconds))
        shown.moves = Counter(self._keys(tally.moves))
        return shown

    def manifest(self, manifest: Manifest) -> Manifest:
        """Return what a page shows of a manifest: no paths, no params and no reasons."""
        entrants = (
            replace(bot, name=self.name(bot.name), origin="", entry="", params={})
            for bot in sorted(manifest.entrants, key=lambda bot: self.name(bot.name))
        )
        settings = replace(manifest.settings, against=self.names(manifest.settings.against))
        if parent := manifest.parent:
            changes = {
                name: tuple(list(self.names(bots)) for bots in pair) if name == "against" else pair
                for name, pair in parent.settings.items()
            }
            lists = ("added", "changed", "removed", "late")
            renamed = {name: self._sorted(getattr(parent, name)) for name in lists}
            parent = replace(parent, run="", settings=changes, **renamed)
        shown = replace(manifest, settings=settings, entrants=tuple(entrants), parent=parent)
        return replace(shown, left_out=(), disqualified=())


def choose_aliases(sheet: Path | None, log: Log, bots: Iterable[str] = ()) -> Aliases:
    """Return the names for a page that others see: those in `sheet`, or else the public names.

    A run's own public names give way to its contest's, and those to the working folder's, so that
    a bot keeps one name from week to week. `bots` are any that the log's manifest may not list.
    """
    from tourney.contest.alias_sheet import update_alias_sheet
    from tourney.contest.opening import find_contest, read_store

    contest = find_contest(log)
    public = read_public_names(log.path) | contest.public_names() | read_store().public_names()
    if sheet:
        senders = contest.participants("id IN (SELECT participant FROM submission)")
        names = {*bots, *log.names, *list_named_bots(log.manifest), *(one.bot for one in senders)}
        return Aliases(update_alias_sheet(sheet, names, public))
    is_named = public and configure({}).terms.real_names
    return Aliases({bot: name for bot, name in public.items() if bot == name or not is_named})


def both_names(log: Log) -> Aliases:
    """Return names such as `brisk-otter (Li Wu)`, for the organiser's own terminal."""
    if not is_in_contest(log.path):
        return Aliases()
    from tourney.contest.opening import find_contest

    hidden = find_contest(log).participants("public_name = bot")
    return Aliases({one.bot: one.label for one in hidden}, is_public=False)


def check_names_are_public(log: Log, bots: Iterable[str]) -> None:
    """Refuse a bot that a public page would rename, or that release 1 took from a sender."""
    aliases, is_old = choose_aliases(None, log), (log.path / OLD_LEDGER.name).exists()
    if any(is_old or aliases.name(bot) != bot for bot in bots):
        raise TourneyError(
            "These bots may be named after the people who sent them, and the seal covers those"
            " names. If the names may be seen, add --real-names."
        )
