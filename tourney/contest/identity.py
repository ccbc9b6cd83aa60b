"""Who is who. A person is known by an id or an address, and else by the one exact name.

Whatever that leaves open is a question for the organiser. The same rule matches a download's
senders and a roster's rows to the people in the store.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import product
from typing import NamedTuple

from tourney.contest.receipts import ANONYMOUS, GROUP, JOINED, PERSON, Member, Sender
from tourney.contest.store import Participant, Store
from tourney.errors import TourneyError
from tourney.text import join_words

# Sources of ids, beside the course sites and the columns of a roster. One person may have several
# ids from each of these: Moodle, for one, numbers its participants afresh in each assignment.
EMAIL, MOODLE, LOOSE = _MANY = "email", "moodle", "loose"
NAME, ALIAS = _NAMES = "name", "alias"  # an alias is a name that the organiser gave to a person


class PersonDetails(NamedTuple):
    """What a download or a roster says of one person."""

    member: Member
    ids: tuple[tuple[str, str], ...]
    """Each id, after its source."""
    names: frozenset[str]


class PersonMatch(NamedTuple):
    """The person whom some details fit, or else the people whom they may fit."""

    person: int | None = None
    rivals: frozenset[int] = frozenset()
    is_by_id: bool = False


def make_details(member: Member, ids: Iterable[tuple[str, str]]) -> PersonDetails:
    """Return the details of a person who has those ids, each after its source."""
    pairs = [
        # These sites' own numbers are on no other sheet, and must not be taken for student ids.
        (source, f"{source}:{id}" if source in (MOODLE, "brightspace") else normalize_id(id))
        for source, id in (*ids, (EMAIL, member.email))
        if id
    ]
    is_nameless = re.fullmatch(rf"{ANONYMOUS} \d+|anon_\w+", member.name)
    return PersonDetails(
        member, tuple(pairs), frozenset(() if is_nameless else spellings(member.name))
    )


def sender_details(sender: Sender) -> list[PersonDetails]:
    """Return the details of each person behind an entry. A file's name may be an id as well."""
    source = LOOSE if sender.site in ("", PERSON, GROUP, JOINED) else sender.site
    return [
        make_details(
            one, [(source, one.id if sender.site else one.name), *product([LOOSE], one.other_ids)]
        )
        for one in sender.people
    ]


def match_people(
    store: Store, everyone: Iterable[PersonDetails]
) -> dict[PersonDetails, PersonMatch]:
    """Return whom each of `everyone` is. No two get one person by a name alone."""
    found = {details: _look_up(store, details) for details in everyone}
    certain = {person for person, is_certain, _ in found.values() if is_certain}
    candidates = {
        details: {person} if is_certain else {person, *(named - certain)} - {None}
        for details, (person, is_certain, named) in found.items()
    }
    claims = Counter(person for people in candidates.values() for person in people)
    matches = {}
    for details, (person, is_certain, _) in found.items():
        people = [one for one in candidates[details] if one]
        if is_certain or (len(people) == 1 and claims[people[0]] == 1):
            matches[details] = PersonMatch(people[0], is_by_id=person is not None)
        else:
            matches[details] = PersonMatch(rivals=frozenset(people))
    return matches


def _look_up(store: Store, details: PersonDetails) -> tuple[int | None, bool, set[int]]:
    """Return the person with one of these ids, whether that is certain, and those with the name.

    An id is certain if it comes from the same source, or if the name agrees. The same number in
    another column may be chance.
    """
    named = {person for name in details.names for person, _ in _holders(store, name, NAME)}
    possible = {person for person in named if not has_other_id(store, person, details)}
    hits = [
        (known == source, person)
        for source, id in details.ids
        for person, known in _holders(store, id)
        if known == source or not has_other_id(store, person, details)
        # Moodle's number may have been somebody else's in another assignment.
        if source != MOODLE or person in named or not (details.names and _ids(store, person, NAME))
    ]
    is_same_source = any(is_same for is_same, _ in hits)
    people = {person for is_same, person in hits if is_same == is_same_source}
    people = people & named or people
    if len(people) != 1:
        return None, False, people or possible
    return min(people), is_same_source or people <= named, possible


def _holders(store: Store, value: str, source: str = "") -> list[tuple[int, str]]:
    """Return who has that name or, with no source, that id, each with its source."""
    rows = store.query("SELECT person, source FROM identity WHERE value = ?", value)
    return [row for row in rows if (row[1] in _NAMES) == (source == NAME)]


def _ids(store: Store, person: int, source: str) -> set[str]:
    sql = "SELECT value FROM identity INDEXED BY identities WHERE person = ? AND source = ?"
    return {value for (value,) in store.query(sql, person, source)}


def has_other_id(store: Store, person: int, details: PersonDetails) -> bool:
    """Return whether a site or a column has given that person another id than the details have."""
    known = ((id, _ids(store, person, source)) for source, id in details.ids if source not in _MANY)
    return any(ids and id not in ids for id, ids in known)


def learn(store: Store, person: int, details: PersonDetails, is_roster: bool = False) -> None:
    """Remember a person's ids, and their name if they have none. A roster's replaces the old."""
    if is_roster and details.names:
        store.query("DELETE FROM identity WHERE person = ? AND source = ?", person, NAME)
        store.update("person", person, name=details.member.name, site_id=details.member.id)
    if details.member.email:
        store.update("person", person, email=details.member.email)
    names = () if _ids(store, person, NAME) else product([NAME], details.names)
    add_identities(store, person, (*details.ids, *names))


def add_identities(store: Store, person: int, pairs: Iterable[tuple[str, str]]) -> None:
    """Remember each source and value as that person's."""
    for source, value in pairs:
        store.query("INSERT OR IGNORE INTO identity VALUES (?, ?, ?)", value, source, person)


def add_person(store: Store, participant: Participant, details: PersonDetails) -> int:
    """Add somebody who is new to a participant, and return their number."""
    person = store.add_person(participant, details.member)
    learn(store, person, details)
    return person


class Teams:
    """Participants by the name of a team: as it was typed, or else as a course site spells it."""

    def __init__(self, participants: Iterable[Participant]) -> None:
        self._named = defaultdict[object, list[Participant]](list)
        for one, key in product(participants, (team_key, normalize_name)):
            self._named[key, key(one.name) or None].append(one)

    def find(self, name: str) -> Participant | None:
        """Return the one participant of that name. A team comes before a person."""
        found = (
            self._named[team_key, team_key(name)]
            or self._named[normalize_name, normalize_name(name)]
        )
        found = [one for one in found if one.kind == GROUP] or found
        return found[0] if len(found) == 1 else None


def search_participant(store: Store, text: str) -> Participant | None:
    """Return the participant whose bot, team, or member's id, address or name is `text`.

    Raises TourneyError if there are several.
    """
    if participant := store.find_by_bot(text):
        return participant
    key, everyone = team_key(text), store.participants("id IN (SELECT participant FROM person)")
    holders = _holders(store, normalize_id(text)) or _holders(store, normalize_name(text), NAME)
    found = [
        one for one in everyone if key in map(team_key, (one.name, one.public_name or one.name))
    ]
    found = found or list(dict.fromkeys(store.find_by_person(person) for person, _ in holders))
    if len(found) > 1:
        labels = join_words((one.label for one in found), "or")
        raise TourneyError(f"{text} may be {labels}. Give the bot's name, or an id.")
    return found[0] if found else None


def find_participant(store: Store, text: str) -> Participant:
    """Return the one participant that the organiser means. Raises TourneyError."""
    if participant := search_participant(store, text):
        return participant
    nearest = get_close_matches(text, [one.name for one in store.participants()], 1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else "`tourney contest status` lists them."
    raise TourneyError(f"No participant has the name or id {text[:80]!r}. {hint}")


def normalize_name(name: str) -> str:
    """Return a name without spaces, punctuation, letter case and Latin accents, as sites differ."""
    signs = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return "".join(sign for sign in signs if unicodedata.category(sign)[0] in "LMN")


def spellings(name: str) -> set[str]:
    """Return a name's normal forms, with the family name first or last."""
    words = re.split(r"[\s,_]+", name)[:8]
    turns = ("".join(words[cut:] + words[:cut]) for cut in range(len(words)))
    return set(map(normalize_name, turns)) - {""}


def normalize_id(text: str) -> str:
    """Return an id without the zeros, quotes and decimals that a spreadsheet drops or adds."""
    text = text.casefold().strip("#'=\" ")
    number = re.fullmatch(r"0*(\d[\d,]*?)(?:\.0+)?", text)
    return number[1].replace(",", "") if number else text


def team_key(name: str) -> str:
    """Return a team's name without its letter case and spacing, which alone may differ."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
