"""The flags that `standings`, `replay`, `feedback` and `serve` share."""

from collections.abc import Iterable
from pathlib import Path

from tourney.cli import options as o
from tourney.contest.aliases import Aliases, public_names, update_alias_sheet
from tourney.contest.grading.results import find_contest
from tourney.contest.importer import give_public_names
from tourney.contest.opening import read_store
from tourney.log.public_names import read_public_names
from tourney.log.reader import Log
from tourney.progress import note
from tourney.settings import configure
from tourney.settings.workspace import OLD_LEDGER
from tourney.text import pluralize

ALIASES = o.flag(
    "--aliases FILE",
    "Show the aliases in this CSV file in place of the bots' names."
    " It is written for you if it does not exist.",
)
TITLE = o.flag("--title TEXT", "A title for the page.", needs="--html")


def choose_aliases(path: Path | None, log: Log, bots: Iterable[str], is_public: bool) -> Aliases:
    """Return the aliases in that sheet or else, for a page that others see, the public names."""
    if not (path or is_public):
        return Aliases()
    contest = find_contest(log)
    public = read_public_names(log.path) | public_names(read_store()) | public_names(contest)
    if (log.path / OLD_LEDGER.name).is_file():  # a run of release 1, perhaps moved from its contest
        give_public_names(contest)
        public = public_names(contest) | public
    if path is None:
        is_named = public and configure({}).terms.real_names
        return Aliases({bot: name for bot, name in public.items() if bot == name or not is_named})
    names = {*bots, *log.names}
    names.update(
        one.bot for one in contest.participants("id IN (SELECT participant FROM submission)")
    )
    if manifest := log.manifest:
        names.update(entry.bot for entry in (*manifest.left_out, *manifest.disqualified))
        names.update(manifest.parent.removed if manifest.parent else ())
    aliases, added = update_alias_sheet(path, names, public)
    if added:
        note(
            f"Wrote {pluralize(len(added), 'fresh alias', 'fresh aliases')} to {path}."
            f" Keep that file private."
        )
    return Aliases(aliases)
