"""Each participant's secret link, and `links.csv`, in which the organiser reads them."""

from collections import Counter
from collections.abc import Sequence

from tourney.contest.identity import find_participant
from tourney.contest.sheets import as_text, csv_bytes, read_sheet
from tourney.contest.store import Participant, Store
from tourney.errors import TourneyError
from tourney.files import write_atomic
from tourney.settings.workspace import LINKS

PATH = "own/"  # of a link, between the site's address and its secret
_COLUMNS = ["name", "link"]


def give_links(store: Store, participants: Sequence[Participant] | None, address: str) -> None:
    """Give a link to each of a roster's participants. With no roster, all links work."""
    if LINKS.exists() and read_sheet(LINKS, lambda row: set(_COLUMNS) <= set(row)).header is None:
        raise TourneyError(f"{LINKS} is not a file that tourney wrote. Move it away.")
    for participant in participants or ():
        if not participant.link:
            store.set_link(participant)
    store.remember("address", address)
    store.remember("invited", None if participants is None else [one.id for one in participants])


def list_invited(store: Store) -> list[Participant]:
    """Return the participants whose links work, in the roster's order."""
    ids = store.setting("invited")
    return (
        store.participants("link IS NOT NULL") if ids is None else list(map(store.participant, ids))
    )


def write_links(store: Store) -> None:
    """Write `links.csv` afresh. People of one name get their ids, and a team all its addresses."""
    invited, address = list_invited(store), store.setting("address")
    names = Counter(participant.name for participant in invited)
    rows = [[*_COLUMNS, "email"]]
    for one in invited:
        id = f" ({store.as_sender(one).id or one.bot})" if names[one.name] > 1 else ""
        emails = "; ".join(member.email for member in store.members(one).values() if member.email)
        rows.append([as_text(one.name + id), f"{address}{PATH}{one.link}", as_text(emails)])
    write_atomic(LINKS, csv_bytes(rows), private=True)


def replace_link(store: Store, name: str) -> tuple[str, str]:
    """Give somebody a new link, and return their name and that link. A running server follows."""
    with store.transaction():
        participant = find_participant(store, name)
        if not participant.link:
            raise TourneyError(f"{participant.name} has no link. `tourney serve` gives them out.")
        secret = store.set_link(participant)
        write_links(store)
    return participant.name, f"{store.setting('address')}{PATH}{secret}"
