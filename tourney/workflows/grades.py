"""What each sender's entry came to in a run."""

from tourney.entrants.ledger import LEDGER, Account, read_accounts
from tourney.runs.log import Log
from tourney.runs.manifest import LEDGER_FILE


def senders_of(log: Log) -> list[Account]:
    """By the run's own copy of the ledger, or else by the working folder's."""
    copy = log.path / LEDGER_FILE
    return read_accounts(copy if copy.is_file() else LEDGER) if log.names else []
