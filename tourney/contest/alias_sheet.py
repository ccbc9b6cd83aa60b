"""The sheet of `--aliases`, which has a row `bot,alias` for each bot."""

from collections.abc import Collection, Mapping
from pathlib import Path

from tourney.bots.installed import house_entries
from tourney.contest.names import random_name
from tourney.contest.sheets import Sheet, as_text, csv_bytes, read_sheet
from tourney.errors import TourneyError
from tourney.files import make_private, write_atomic
from tourney.progress import note
from tourney.text import pluralize

_COLUMNS = ("bot", "alias")


def update_alias_sheet(
    path: Path, bots: Collection[str], public: Mapping[str, str]
) -> dict[str, str]:
    """Give each bot a row in the sheet, and return the aliases. Raises TourneyError.

    A new row has the bot's `public` name if it has one. A house bot whose row was deleted keeps its
    name.
    """
    sheet, aliases = Sheet([list(_COLUMNS)], 0, ","), dict[str, str]()
    if is_old := path.exists() and path.stat().st_size:
        sheet, aliases = read_alias_sheet(path, bots)
        aliases = {bot: bot for bot in bots if bot in house_entries()} | aliases
    added, taken = sorted(set(bots) - set(aliases)), {*bots, *aliases.values(), *public.values()}
    aliases |= {bot: public.get(bot) or random_name(taken) for bot in added}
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
        count = pluralize(len(added), "fresh alias", "fresh aliases")
        note(f"Wrote {count} to {path}. Keep that file private.")
    make_private(path)
    return aliases


def read_alias_sheet(path: Path, bots: Collection[str]) -> tuple[Sheet, dict[str, str]]:
    """Return the sheet, and the aliases in it. Raises TourneyError."""
    sheet = read_sheet(path, lambda labels: set(_COLUMNS) <= set(labels))
    if sheet.header is None:
        raise TourneyError(
            f"{path} needs a first row with the columns bot and alias."
            " To have such a sheet written for you, name a file that does not exist."
        )
    # A spreadsheet may have given a name a capital letter, or kept the mark that makes it text.
    by_spelling = {form.casefold(): bot for bot in bots for form in (bot, as_text(bot))}
    by_spelling |= {bot: bot for bot in bots}
    aliases: dict[str, str] = {}
    for bot, alias in sheet.select(*_COLUMNS):
        bot = by_spelling.get(bot) or by_spelling.get(bot.casefold(), bot)
        if bot and not alias:
            raise TourneyError(f"{path} has no alias for {bot}. Type one, or delete that row.")
        if bot and aliases.setdefault(bot, alias) != alias:
            raise TourneyError(f"{path} gives {bot} two aliases, {aliases[bot]} and {alias}.")
    return sheet, aliases
