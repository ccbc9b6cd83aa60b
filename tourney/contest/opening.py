"""Opening a contest's store. The first use in the working folder creates or imports it."""

from pathlib import Path

from tourney.bots.submitted import has_contest
from tourney.contest.deadlines import read_deadlines
from tourney.contest.store import Store
from tourney.files import make_private_folder
from tourney.log.reader import Log
from tourney.settings import Terms, configure
from tourney.settings.workspace import BOTS, DATABASE, OLD_LEDGER, STORE


def open_store(terms: Terms | None = None) -> Store:
    """Return the store, with any change that was cut short finished. `terms` sets its deadlines."""
    deadlines = terms and read_deadlines(terms)
    make_private_folder(BOTS)
    make_private_folder(STORE)
    if not DATABASE.exists():
        _create_store()
    store = Store.open(DATABASE)
    with store.transaction():
        if deadlines:
            store.set_deadlines(deadlines)
    return store


def _create_store() -> None:
    """Write the first store. It gets its name last, so an import is whole or has not begun."""
    from filelock import FileLock  # these two take longer to import than a store takes to read

    from tourney.contest.importer import import_workspace

    with FileLock(STORE / "create.lock"):
        if not DATABASE.exists():
            import_workspace(store := Store())
            (draft := DATABASE.with_suffix(".new")).unlink(missing_ok=True)
            draft.touch(0o600)
            store.copy(draft).close()
            draft.replace(DATABASE)


def read_store() -> Store:
    """Return the store to read, or an empty one where there is no contest."""
    if DATABASE.exists():
        return Store.open(DATABASE)
    return open_store() if has_contest() else Store()


def find_contest(log: Log) -> Store:
    """Return the store of the contest that a run belongs to, to read. It is empty if there is none.

    That is the run's own ledger, which release 1 wrote, or else the store of the folder that holds
    the run, or else the working folder's.
    """
    if (ledger := log.path / OLD_LEDGER.name).is_file():
        from tourney.contest.importer import import_ledger

        return import_ledger(Store(), ledger)
    homes = [folder for folder in log.path.resolve().parents if (folder / DATABASE).exists()]
    if homes and homes[0] != Path.cwd():
        return Store.open(homes[0] / DATABASE)
    # The deadline in `tourney.toml` may have changed since the last entry came.
    store, deadlines = read_store(), read_deadlines(configure({}).terms)
    if deadlines.due and deadlines != store.deadlines():
        (store := store.copy()).remember("deadlines", deadlines)
    return store
