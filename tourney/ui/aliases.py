"""Made-up names in place of the real ones, for results that a whole class will see."""

import copy
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from tourney.ratings.tally import Tally
from tourney.runs.log import Log
from tourney.ui.alias_sheet import aliases_in
from tourney.workflows.organiser.grades import senders_of

T = TypeVar("T")

# Fields that hold tourney's own words, which stay even if a bot is named after one of them.
_NO_NAMES = {
    "game", "kind", "options", "moves", "faults_by_kind", "confinement", "isolation", "versions",
    "started", "plugin",
}  # fmt: skip
# Left in the order of the real names, these would give the names away.
_SORTED = {"entrants", "left_out", "disqualified", "without", "added", "changed", "removed", "late"}
_WORD_START, _WORD_END = r"(?<![^\W_])", r"(?:(?![^\W_])|(?-i:(?<=[a-z])(?=[A-Z])))"


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name)) or (name,)


class Aliases:
    """With no `aliases`, it changes nothing. `people` gives the bot of each sender's name or id."""

    def __init__(self, aliases: Mapping[str, str] = {}, people: Mapping[str, str] = {}) -> None:
        self._aliases = aliases
        spellings = {**people, **{bot: bot for bot in aliases}}
        longest_first = sorted(filter(None, spellings), key=len, reverse=True)
        self._owners = [spellings[name] for name in longest_first]
        # So ada-lovelace is also found in "Ada Lovelace", ada_lovelace.py and AdaLovelaceBot.
        groups = (
            f"({'[ ,._-]{0,2}'.join(map(re.escape, _words(name)))})" for name in longest_first
        )
        self._pattern = re.compile(f"{_WORD_START}(?:{'|'.join(groups)}){_WORD_END}", re.IGNORECASE)

    def __bool__(self) -> bool:
        return bool(self._aliases)

    def keeping(self, bot: str) -> Self:
        """The same, but that bot keeps its name."""
        kept = copy.copy(self)
        kept._aliases = {**self._aliases, bot: bot} if self else {}
        return kept

    def hide(self, value: T) -> T:
        """A copy of some text, a table, a record or the like, with every name in it replaced."""
        hidden: T = self._hidden(value) if self else value
        return hidden

    def _hidden(self, value: Any, field: str = "") -> Any:
        if field in _NO_NAMES:
            return value
        if isinstance(value, str):
            return self._aliases.get(value) or self._pattern.sub(self._alias_for, value)
        if isinstance(value, msgspec.Struct):
            fields = msgspec.structs.asdict(value).items()
            return type(value)(**{name: self._hidden(item, name) for name, item in fields})
        if isinstance(value, Tally):
            tally = copy.copy(value)
            vars(tally).update(
                {name: self._hidden(item, name) for name, item in vars(value).items()}
            )
            return tally
        if isinstance(value, dict):
            renamed = copy.copy(value)  # a Counter stays one
            renamed.clear()
            dict.update(
                renamed, {self._hidden(key): self._hidden(item) for key, item in value.items()}
            )
            return renamed
        if isinstance(value, list | tuple):
            items = [self._hidden(item) for item in value]
            if hasattr(value, "_fields"):
                return type(value)(*items)
            return type(value)(sorted(items, key=repr) if field in _SORTED else items)
        return value

    def _alias_for(self, found: re.Match[str]) -> str:
        assert found.lastindex
        bot = self._owners[found.lastindex - 1]
        alias = self._aliases.get(bot, bot)
        return found[0] if alias == bot else alias


def aliases_for(path: Path, log: Log, bots: Iterable[str]) -> tuple[Aliases, list[str]]:
    """The aliases in that sheet, and the bots that had none and were added to it.

    It covers `bots`, and everyone else whom the log's run knows of.
    """
    names, people = {*bots, *log.names}, dict[str, str]()
    if manifest := log.manifest:
        names.update(entry.bot for entry in (*manifest.left_out, *manifest.disqualified))
        names.update(manifest.parent.removed if manifest.parent else ())
    for account in senders_of(log):
        bot, sender = account.bot or account.name, account.sender
        names.add(bot)
        for name, id in [(sender.name, sender.id), *((one.name, one.id) for one in sender.members)]:
            # A very short id would be found in any line number.
            people |= {name: bot, id * (len(id) > 3): bot}
        people |= {member.email: bot for member in sender.members}
    aliases, added = aliases_in(path, names)
    return Aliases(aliases, people), added
