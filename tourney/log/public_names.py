"""The names under which a contest's bots may be published. A run keeps them, even if moved."""

from pathlib import Path

import msgspec

from tourney.bots.entrant import HOUSE
from tourney.bots.submitted import read_mark
from tourney.errors import TourneyError
from tourney.files import write_atomic
from tourney.log.manifest import PUBLIC_NAMES_FILE, Manifest
from tourney.log.record import format_json
from tourney.settings.workspace import BOTS, DATABASE, OLD_LEDGER


def read_public_names(run: Path) -> dict[str, str]:
    """Return the public name of each bot that has one in that run's folder. Raises TourneyError."""
    path = run / PUBLIC_NAMES_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, str]) if path.is_file() else {}
    except msgspec.DecodeError as error:
        raise TourneyError(f"{path} is damaged: {error}.") from None


def save_public_names(run: Path, manifest: Manifest) -> None:
    """Give a new run the public names that its bots have in `bots/`, or else in its parent.

    The bots of release 1 have none until they are imported. So the run gets their ledger instead,
    as the runs of that release did.
    """
    parent = Path(manifest.parent.run) if manifest.parent else BOTS
    inherited = read_public_names(parent)
    found = {bot: read_mark(bot)[1] or inherited.get(bot) for bot in list_named_bots(manifest)}
    if names := {bot: name for bot, name in found.items() if name}:
        write_atomic(run / PUBLIC_NAMES_FILE, format_json(names), private=True)
    ledgers = [path for path in (OLD_LEDGER, parent / OLD_LEDGER.name) if path.is_file()]
    if ledgers and not DATABASE.exists() and any(bot.origin != HOUSE for bot in manifest.entrants):
        write_atomic(run / OLD_LEDGER.name, ledgers[0].read_bytes(), private=True)


def list_named_bots(manifest: Manifest | None) -> list[str]:
    """Return every bot that a manifest names, whether or not it plays."""
    if not manifest:
        return []
    absent = [entry.bot for entry in (*manifest.left_out, *manifest.disqualified)]
    removed = manifest.parent.removed if manifest.parent else ()
    return [*(bot.name for bot in manifest.entrants), *absent, *removed]
