"""Opening the store of the working folder, which the first use creates or imports."""

from pathlib import Path

from filelock import FileLock

from tourney.contest.deadlines import read_deadlines
from tourney.contest.importer import has_old_contest, import_workspace
from tourney.contest.store import Store
from tourney.errors import TourneyError
from tourney.files import make_private_folder
from tourney.settings import Terms
from tourney.settings.workspace import BOTS, DATABASE, STORE


def has_contest() -> bool:
    """Return whether any release has taken entries or served a contest in this folder."""
    return DATABASE.exists() or has_old_contest()


def open_store(terms: Terms | None = None) -> Store:
    """Return the store, with any change that was cut short finished. `terms` sets its deadlines."""
    deadlines = terms and read_deadlines(terms)
    make_private_folder(BOTS)
    make_private_folder(STORE)
    if not DATABASE.exists():
        _create()
    store = Store(DATABASE.absolute())
    if store.query("PRAGMA user_version")[0][0] != 1:
        raise TourneyError(f"{DATABASE} is damaged, or comes from a newer release of tourney.")
    with store.transaction():
        if deadlines:
            store.set_deadlines(deadlines)
    return store


def read_store(folder: Path = Path()) -> Store:
    """Return a scratch copy of a folder's store, or an empty one. It writes only to import."""
    if folder.resolve() == Path.cwd() and has_old_contest() and not DATABASE.exists():
        open_store()
    return Store(folder / DATABASE).copy() if (folder / DATABASE).exists() else Store()


def _create() -> None:
    """Write the first store under another name, so that an import is whole or has not happened."""
    with FileLock(STORE / "create.lock"):
        if not DATABASE.exists():
            store, draft = Store(), DATABASE.with_suffix(".new")
            import_workspace(store)
            draft.unlink(missing_ok=True)
            draft.touch(0o600)
            store.copy(draft).close()
            draft.replace(DATABASE)
