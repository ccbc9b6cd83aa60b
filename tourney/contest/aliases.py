"""Other names for bots, on pages that a whole class will see.

Nothing is searched for names. A bot that has an alias loses all the free text that could name its
author: its prints, tracebacks, file names and params, and the reasons that were given for it.
"""

import copy
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tourney.bots.entrant import HOUSE
from tourney.bots.installed import plugins
from tourney.contest.names import random_names
from tourney.contest.sheets import Sheet, as_text, csv_bytes, read_sheet
from tourney.contest.store import Store
from tourney.errors import TourneyError
from tourney.files import make_private, write_atomic
from tourney.log.manifest import LeftOut, Manifest, Parent
from tourney.log.record import Evidence, Record, SeatEvidence
from tourney.ratings.standings import Standing, Standings
from tourney.ratings.tally import Series, Tally

_COLUMNS = ("bot", "alias")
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
        return self._aliases.get(bot, bot)

    def names(self, bots: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self.name, bots))

    def hides(self, bot: str) -> bool:
        return self._is_public and bot in self._aliases

    def _sorted(self, bots: Iterable[str]) -> tuple[str, ...]:
        """Return the aliases in their own order. That of the real names would give those away."""
        return tuple(sorted(self.names(bots)))

    def record(self, record: Record) -> Record:
        return replace(record, seats=self.names(record.seats))

    def evidence(self, evidence: Evidence | None, record: Record) -> Evidence | None:
        """Return only the times of the bots that are hidden. `record` has the real names."""
        if evidence is None:
            return None
        seats = [
            SeatEvidence(times=seat.times) if self.hides(bot) else seat
            for seat, bot in zip(evidence.seats, record.seats, strict=False)
        ]
        return replace(evidence, seats=seats)

    def table(self, table: Standings) -> Standings:
        """Return the standings under the aliases, without the reasons of hidden bots."""
        if not self:
            return table
        # Bots that tie exactly, as copies of the starter do, stood in the order of their names.
        rows = sorted(table.standings, key=lambda row: (row.rank, self.name(row.bot)))
        order = [row.bot for row in rows]
        return replace(
            table,
            standings=tuple(self._row(row, order) for row in rows),
            without=self._sorted(table.without),
            against=self.names(table.against),
            left_out=self._left_out(table.left_out),
            disqualified=self._left_out(table.disqualified),
            remarks=tuple(
                replace(one, bots=self._sorted(one.bots))
                if one.kind in ("copies", "tables-repeat")
                else replace(one, bots=self.names(one.bots))
                for one in table.remarks
            ),
        )

    def _row(self, row: Standing, order: list[str]) -> Standing:
        below, met = set(row.ahead_of), row.head_to_head
        return replace(
            row,
            bot=self.name(row.bot),
            ahead_of=self.names(bot for bot in order if bot in below),
            head_to_head={self.name(bot): met[bot] for bot in order if bot in met},
        )

    def _left_out(self, entries: Iterable[LeftOut]) -> tuple[LeftOut, ...]:
        hidden = (replace(e, reason=PRIVATE_REASON) if self.hides(e.bot) else e for e in entries)
        renamed = (replace(entry, bot=self.name(entry.bot)) for entry in hidden)
        return tuple(sorted(renamed, key=lambda entry: entry.bot))

    def tally(self, tally: Tally) -> Tally:
        """Return a tally with what is shown beside a table renamed: the times, and the points."""

        def rename(by_bot: Mapping[str, Any]) -> dict[str, Any]:
            return {self.name(bot): value for bot, value in by_bot.items()}

        shown = copy.copy(tally)
        shown.series = defaultdict(Series, rename(tally.series))
        shown.microseconds = Counter(rename(tally.microseconds))
        shown.moves = Counter(rename(tally.moves))
        return shown

    def manifest(self, manifest: Manifest) -> Manifest:
        """Return a manifest under the aliases, without the paths and params of hidden bots."""
        if not self:
            return manifest
        entrants = [
            replace(bot, name=self.name(bot.name), origin="", entry="", params={})
            if self.hides(bot.name)
            else bot
            for bot in manifest.entrants
        ]
        return replace(
            manifest,
            settings=replace(manifest.settings, against=self.names(manifest.settings.against)),
            entrants=tuple(sorted(entrants, key=lambda entrant: entrant.name)),
            left_out=self._left_out(manifest.left_out),
            disqualified=self._left_out(manifest.disqualified),
            parent=manifest.parent and self._parent(manifest.parent),
        )

    def _parent(self, parent: Parent) -> Parent:
        settings = dict(parent.settings)
        if "against" in settings:
            before, after = settings["against"]
            settings["against"] = list(self.names(before)), list(self.names(after))
        lists = ("added", "changed", "removed", "late")
        renamed = {name: self._sorted(getattr(parent, name)) for name in lists}
        return replace(parent, run="", settings=settings, **renamed)


def public_names(store: Store) -> dict[str, str]:
    """Return the public name of each bot whose people are not to be named."""
    return dict(store.query("SELECT bot, public_name FROM participant WHERE public_name != ''"))


def both_names(store: Store) -> Aliases:
    """Return names such as `brisk-otter (Li Wu)`, for the organiser's own terminal."""
    hidden = store.participants("public_name = bot")
    return Aliases({one.bot: one.label for one in hidden}, is_public=False)


def update_alias_sheet(
    path: Path, bots: Collection[str], public: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    """Give each bot a row in the sheet of `--aliases`. Return the aliases, and who was added.

    A new row has the bot's `public` name if it has one. A house bot whose row was deleted keeps its
    name. Raises TourneyError.
    """
    sheet, aliases = Sheet([list(_COLUMNS)], 0, ","), dict[str, str]()
    if is_old := path.exists() and path.stat().st_size:
        sheet, aliases = read_alias_sheet(path, bots)
        house = [bot.name for bot in plugins() if bot.origin == HOUSE]
        aliases = {bot: bot for bot in house if bot in bots} | aliases
    added, taken = sorted(set(bots) - set(aliases)), {*bots, *aliases.values(), *public.values()}
    for bot in added:
        aliases[bot] = public.get(bot) or next(name for name in random_names() if name not in taken)
        taken.add(aliases[bot])
    owners: dict[str, str] = {}
    for bot, alias in aliases.items():
        if (other := owners.setdefault(alias, bot)) != bot:
            raise TourneyError(f"{path} calls both {other} and {bot} {alias}. Give each its own.")
    if added and sheet.encoding is None:
        raise TourneyError(f"Nobody can be added to the workbook {path}. Save it as CSV UTF-8.")
    if added or not is_old:
        new = ({"bot": as_text(bot), "alias": aliases[bot]} for bot in added)
        rows = sheet.rows + [[row.get(label, "") for label in sheet.labels] for row in new]
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(path, csv_bytes(rows, sheet.delimiter, sheet.states_delimiter), private=True)
    make_private(path)
    return aliases, added


def read_alias_sheet(path: Path, bots: Collection[str]) -> tuple[Sheet, dict[str, str]]:
    """Return a sheet with the columns `bot` and `alias`, and its aliases. Raises TourneyError."""
    sheet = read_sheet(path, lambda labels: set(_COLUMNS) <= set(labels))
    if sheet.header is None:
        raise TourneyError(
            f"{path} needs a first row with the columns bot and alias."
            " To have such a sheet written for you, name a file that does not exist."
        )
    # A spreadsheet may have given a name a capital letter, or kept the mark that makes it text.
    spelt = {form.casefold(): bot for bot in bots for form in (bot, as_text(bot))}
    spelt |= {bot: bot for bot in bots}
    aliases: dict[str, str] = {}
    for row in sheet.body:
        bot, alias = (" ".join(row[sheet.labels.index(label)].split()) for label in _COLUMNS)
        bot = spelt.get(bot) or spelt.get(bot.casefold(), bot)
        if bot and not alias:
            raise TourneyError(f"{path} has no alias for {bot}. Type one, or delete that row.")
        if bot and aliases.setdefault(bot, alias) != alias:
            raise TourneyError(f"{path} gives {bot} two aliases, {aliases[bot]} and {alias}.")
    return sheet, aliases
