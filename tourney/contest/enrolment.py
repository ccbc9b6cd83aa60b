"""Giving people their participants: from a roster, a download, or the organiser's answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from msgspec.structs import replace

from tourney.bots.entrant import name_key
from tourney.contest import identity
from tourney.contest.files import find_in_bots
from tourney.contest.identity import (
    PersonDetails,
    PersonMatch,
    Teams,
    match_people,
    sender_details,
    team_key,
)
from tourney.contest.names import check_new_name, fit_name, new_name
from tourney.contest.receipts import GROUP, PERSON, Member, Sender
from tourney.contest.roster import Roster
from tourney.contest.store import Participant, Store, to_json
from tourney.errors import TourneyError
from tourney.text import join_words, shell_quote

Matches = dict[PersonDetails, PersonMatch]  # of one sender's people


def ask_about_teams(group: str) -> TourneyError:
    """Return the question for a group in which two members sent different bots."""
    return TourneyError(
        f"Two members of the group {group} sent different bots. Does the roster's column of groups"
        " mean teams, with one bot and one grade? Give --teams if it does, or --no-teams if"
        " everybody enters alone. Your answer is remembered."
    )


def wrong_roster_error(roster: Roster, senders: Sequence[Sender]) -> TourneyError:
    """Return the error for a roster on which no sender is found."""
    examples = [f"{one.name} (id {one.id})" if one.id else one.name for one in senders[:2]]
    return TourneyError(
        f"No sender fits any row of {roster.path}. Is it this class's sheet? It needs the ids or"
        f" the names of senders such as {join_words(examples)}."
    )


def format_answer(only: Sender | str, bot: str) -> str:
    """Return the flags that give the entry of that sender or file to that bot."""
    only = only if isinstance(only, str) else only.id or only.people[0].id or only.name
    return shell_quote("--only", only, "--name", bot, "--replace")


class Enrolment:
    """Changes to who belongs where, within one transaction. Making it enrols the roster.

    `teams` is the organiser's answer to whether the roster's groups are teams, if they gave one.
    """

    def __init__(
        self, store: Store, roster: Roster, real_names: bool, teams: bool | None = None
    ) -> None:
        self._store, self._roster, self._real_names = store, roster, real_names
        self._matches: dict[Sender, Matches] = {}
        if teams is not None:
            store.remember("teams", teams)
        self.merged = defaultdict[int, list[str]](list)
        """For each participant, the bots whose versions it has taken over."""
        self.people = self._enrol_rows()
        """The person on each row of the roster."""
        self._listed = set(self.people.values())
        self._form_teams()
        self._teams = Teams(store.participants("kind = ?", GROUP))

    def _enrol_rows(self) -> dict[int, int]:
        """Find or add the person of each row, and return their ids by the rows' numbers."""
        store, rows = self._store, self._roster.rows
        nameless = Counter(row.details.names for row in rows.values() if not row.details.ids)
        people: dict[PersonDetails, int] = {}
        for details, match in match_people(store, (row.details for row in rows.values())).items():
            member = details.member
            if not details.ids and nameless[details.names] > 1:
                raise TourneyError(
                    f"{self._roster.path} has two rows for {member.name}. Give each of them an ID."
                )
            people[details] = person = match.person or store.add_person(self._add(member), member)
            identity.learn(store, person, details, is_roster=True)
        return {number: people[row.details] for number, row in rows.items()}

    def _form_teams(self) -> None:
        """Move each person of the roster into their group's team, or else out of any team."""
        store, has_teams = self._store, self._store.setting("teams") is not False
        groups: dict[str, tuple[str, list[int]]] = {}
        for number, row in self._roster.rows.items():
            home = store.find_by_person(person := self.people[number])
            if row.group and has_teams:
                groups.setdefault(team_key(row.group), (row.group, []))[1].append(person)
            elif home.kind != GROUP or "group" in self._roster.kinds or not has_teams:
                self._stand_alone(person, home, has_teams)
        known = Teams(store.participants("kind = ? OR link IS NOT NULL OR counting", GROUP))
        for key, (name, members) in groups.items():
            # A new or renamed team keeps a bot that its members had, but never another group's.
            homes = dict.fromkeys(map(store.find_by_person, members))
            own = [home for home in homes if set(store.members(home)) <= set(members)]
            alone = [home for home in own if home.counting and home.kind != GROUP]
            hashes = {store.versions(home)[-1].hash for home in alone}
            if len(hashes) > 1 and store.setting("teams") is None:
                raise ask_about_teams(name)
            own = [home for home in own if home.kind == GROUP or store.history(home)]
            choices = [known.find(name), *sorted(own, key=lambda one: not one.counting)]
            current = (store.participant(one.id) for one in choices if one)
            free = (p for p in current if team_key(p.name) == key or team_key(p.name) not in groups)
            team = self._rename(next(free, None) or self._add(Member(name)), name, GROUP)
            for person, member in store.members(team).items():
                if person not in self._listed and team_key(member.name) == key:
                    store.forget_person(person)  # the team itself, before its members were known
            for person in members:
                self._move(person, team)

    def _stand_alone(self, person: int, home: Participant, has_teams: bool) -> None:
        """Take somebody out of their team. If groups are no teams, its bot goes with its sender."""
        store, members = self._store, self._store.members(home)
        if home.kind == GROUP:
            senders = [line.sent_by for line in store.history(home)]
            stays = not has_teams and senders[-1:] == [person]
            for leaving_person in members.keys() - {person} if stays else [person]:
                self._move(leaving_person, self._add(members[leaving_person]))
            home = store.find_by_person(person)
        if len(store.members(home)) == 1:
            self._rename(home, members[person].name, PERSON)

    def _add(self, member: Member) -> Participant:
        bot, public_name = self._name_bot(member)
        return self._store.add_participant(bot, member.name, PERSON, public_name)

    def _name_bot(self, member: Member) -> tuple[str, str | None]:
        """Return a new bot's name, and its public name if it is to have one."""
        bot = new_name(self._store, member.name if self._real_names else None, member.id)
        return bot, None if self._real_names else bot

    def _add_named(self, bot: str, sender: Sender) -> Participant:
        check_new_name(self._store, bot)
        name, kind = (sender.name, PERSON) if sender.site else (bot, "")
        return self._store.add_participant(bot, name, kind, None)

    def _rename(self, participant: Participant, name: str, kind: str) -> Participant:
        """Set a participant's name. Until they send something, their bot's follows `real-names`."""
        store, id = self._store, participant.id
        store.update("participant", id, name=name, kind=kind)
        is_mismatched = bool(participant.public_name) == self._real_names
        if is_mismatched and not store.submissions("participant = ?", id):
            bot, public_name = self._name_bot(Member(name))
            store.update("participant", id, bot=bot, bot_key=name_key(bot), public_name=public_name)
        return store.participant(id)

    def _move(self, person: int, target: Participant) -> None:
        """Move a person. If that leaves a bot of their own with nobody, its versions come along."""
        store, home = self._store, self._store.find_by_person(person)
        store.update("person", person, participant=target.id)
        if home.counting and home.kind != GROUP and not store.members(home):
            self.merged[target.id].append(home.bot)
            for version in store.versions(home):
                store.save(replace(version, id=0, participant=target.id))
            store.recount(home, is_withdrawn=1)
            store.recount(target)

    def match_senders(self, senders: Iterable[Sender], check_fit: bool) -> None:
        """Look up whom each sender's people are. Raises TourneyError for another class's roster."""
        details = {sender: sender_details(sender) for sender in senders}
        matches = match_people(self._store, (one for own in details.values() for one in own))
        people = {person for one in matches.values() for person in (one.person, *one.rivals)}
        fits = people & self._listed or any(map(self._find_team, details))
        if self._roster and (check_fit or len(details) > 1) and not fits:
            raise wrong_roster_error(self._roster, list(details))
        for sender, own in details.items():
            self._matches[sender] = {one: matches[one] for one in own}

    def find_person(self, sender: Sender) -> int | None:
        """Return the one person who sent an entry, unless it came under their team's name."""
        match, *others = self._matches[sender].values()
        return None if others or self._find_team(sender) else match.person

    def _find_team(self, sender: Sender) -> Participant | None:
        """Return the roster's team that an entry is named after."""
        return self._teams.find(sender.name) if sender.site != "gradescope" else None

    def enrol(self, sender: Sender) -> Participant:
        """Return the participant whose entry it is, who may be new. Raises TourneyError to ask."""
        store, bot, matches = self._store, fit_name(sender.name), self._matches[sender]
        if not sender.site and (holder := store.find_by_bot(bot)) and holder.bot == bot:
            return holder
        if (team := self._find_team(sender)) and not any(m.is_by_id for m in matches.values()):
            return team
        people = {match.person for match in matches.values()}
        homes = list(dict.fromkeys(store.find_by_person(person) for person in people if person))
        if not (sender.site or self._roster or any(home.kind for home in homes)):
            return self._join(self._add_named(bot, sender), dict.fromkeys(matches, PersonMatch()))
        settled = [home for home in homes if home.kind == GROUP or store.history(home)]
        members = {person for home in settled for person in store.members(home)}
        rivals = {person for match in matches.values() for person in match.rivals}
        # A part of a team may send for it if a roster made the team, or if that part has before.
        is_part = people <= members and any(
            home.kind == GROUP
            or sender.id in (one.receipt.sender.id for one in store.history(home))
            for home in settled
        )
        if rivals or len(settled) > 1 or not (members <= people or is_part):
            raise self._ask(sender, sorted(rivals | members))
        homes = settled or (homes if len(matches) == 1 else [])
        return self._join(homes[0] if homes else self._add(Member(sender.name, sender.id)), matches)

    def _ask(self, sender: Sender, people: list[int]) -> TourneyError:
        """Return the question of whose an entry is, and keep it until it is answered."""
        homes = list(dict.fromkeys(map(self._store.find_by_person, people)))
        answer = format_answer(sender, homes[0].bot)
        text = (
            f"It may be from {join_words((home.label for home in homes), 'or')}, or from somebody"
            f" else. Submit again with {answer}, or with a new --name."
        )
        values = to_json(sender), f"{sender.name}: {text}", to_json(people)
        self._store.query("REPLACE INTO question VALUES (?, ?, ?)", *values)
        return TourneyError(text)

    def close_question(self, sender: Sender) -> None:
        """Forget any question of whose that sender's entry is."""
        self._store.query("DELETE FROM question WHERE sender = ?", to_json(sender))

    def _join(self, participant: Participant, matches: Matches) -> Participant:
        """Make a sender's people members of the participant, and remember their ids."""
        for details, match in matches.items():
            person = match.person or self._store.add_person(participant, details.member)
            identity.learn(self._store, person, details)
            self._move(person, participant)
        return participant

    def answer(self, sender: Sender, name: str, remember: bool) -> Participant:
        """Give an entry to the participant that the organiser named, who may be new.

        With `remember`, the sender's later entries go there too.
        """
        store, matches = self._store, self._matches[sender] if remember else {}
        participant = (
            store.find_by_bot(name)
            if find_in_bots(name)
            else identity.search_participant(store, name)
        )
        matches = {
            details: match if match.is_by_id else PersonMatch()
            for details, match in matches.items()
        }
        known = [match.person for match in matches.values() if match.person]
        if not participant or not (participant.kind or participant.bot == name):
            for home in map(store.find_by_person, known):
                if home.is_playing and len(store.members(home)) == 1:
                    raise TourneyError(f"Its sender has a bot, {home.bot}. Leave out --name.")
            matches = matches or {sender_details(Sender(name))[0]: PersonMatch()}
            return self._join(self._add_named(name, sender), matches)
        members = list(store.members(participant))
        if participant.kind == GROUP or not len(members) == len(matches) == 1:
            return self._join(participant, matches)
        (person,), (details,) = members, matches
        if not identity.has_other_id(store, person, details):
            for double in set(known) - self._listed - {person}:  # taken for a stranger till now
                self._move(double, participant)
                store.forget_person(double)
            identity.add_identities(store, person, product([identity.ALIAS], details.names))
            return self._join(participant, {details: PersonMatch(person)})
        # Canvas names a group's files after the group, with the id of any member.
        if identity.normalize_name(sender.name) != identity.normalize_name(participant.name):
            raise TourneyError(
                f"{participant.label} has another id at {sender.site}. Give another --name, or"
                " a --roster whose column Group shows them to be one team."
            )
        return self._join(participant, matches)
