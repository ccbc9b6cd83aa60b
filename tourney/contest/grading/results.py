"""What each participant's entry came to in a run, and which rows of a roster get that result."""

from datetime import datetime
from typing import Any

import msgspec

from tourney.bots.discovery import local_name, local_paths
from tourney.contest.deadlines import Lateness
from tourney.contest.enrolment import wrong_roster_error
from tourney.contest.identity import Teams, add_person, match_people, sender_details
from tourney.contest.opening import find_contest, read_store
from tourney.contest.receipts import Attendance, Sender
from tourney.contest.roster import Roster
from tourney.contest.status import find_unclear, list_participants
from tourney.contest.store import Participant, Store, Submission
from tourney.errors import TourneyError
from tourney.log.reader import Log, Run, tournaments
from tourney.ratings.standings import Standings
from tourney.text import command, join_words, pluralize


class BotResult(msgspec.Struct):
    """What became of one bot, or of one participant who has none in the run."""

    bot: str
    status: str = "not entered"
    reason: str = ""
    """Why the bot, or its sender's latest entry, did not play."""
    details: str = ""
    row: dict[str, Any] = {}
    """Its line of the standings, if it played."""
    sender: Sender | None = None
    version: Submission | None = None
    """The one that played, or else the one that counts."""
    lateness: Lateness = Lateness(None)
    has_extension: bool = False


def list_results(table: Standings, store: Store, log: Log) -> dict[str, BotResult]:
    """Return a result for each bot of the run, and then for each sender who has none in it."""
    rated = "partial" if table.partial else "rated"
    results = {row["bot"]: BotResult(row["bot"], rated, row=row) for row in table.rows()}
    for result in (
        *(BotResult(entry.bot, "left out", entry.reason) for entry in table.left_out),
        *(BotResult(entry.bot, "disqualified", entry.reason) for entry in table.disqualified),
        *(BotResult(name, "disqualified") for name in table.without),
    ):
        results.setdefault(result.bot, result)  # a stored run may also list its name as left out
    listed = {participant.id for participant in list_participants(store)}
    for participant in sorted(store.participants() if log.names else (), key=lambda one: one.bot):
        if (participant.id in listed or participant.bot in results) and store.history(participant):
            result = results.setdefault(participant.bot, BotResult(participant.bot))
            _add_entry(result, store, participant, log)
    return results


def _add_entry(result: BotResult, store: Store, participant: Participant, log: Log) -> None:
    """Add who sent the bot, which version played and how late it was, as of that run."""
    history, hash = store.history(participant), None
    if manifest := log.manifest:
        hash = next((bot.hash for bot in manifest.entrants if bot.name == result.bot), None)
        began = datetime.fromisoformat(manifest.started).timestamp() + 1  # it has whole seconds
        history = [s for s in history if s.received < began or s.status == "accepted"] or history
    versions = [line for line in reversed(history) if line.status == "accepted"]
    played = [line for line in versions if line.hash == hash]
    played = played or [line for line in versions if line.id == participant.counting]
    # The same files may have come twice, and then it is enough that they once came on time.
    lateness = {line.id: store.lateness(participant, line) for line in history}
    version = min(played, key=lambda line: delay(lateness[line.id]), default=None)
    latest, late = history[-1], lateness[history[-1].id]
    reason = latest.receipt.reason if latest.status == "refused" else ""
    if version and reason:
        reason = f"A newer entry was refused. {reason}"
    elif late.is_late and not reason and not (version and version.hash == latest.hash):
        reason = f"An entry that was {late.describe()} does not count."
    if result.status == "not entered" and not (version or participant.is_withdrawn):
        result.status = "refused"
    result.reason, result.details = result.reason or reason, latest.receipt.details
    result.sender, result.version = store.as_sender(participant), version
    result.lateness = lateness[(version or latest).id]
    result.has_extension = store.has_extension(participant)


def delay(lateness: Lateness) -> tuple[bool, float]:
    """Return a key that sorts entries from the punctual ones to the latest."""
    return bool(lateness.is_late), lateness.seconds or 0


class ClassResults:
    """A run's result for each person on a roster.

    Raises TourneyError if its games were edited, or if no sender fits any row.
    """

    def __init__(self, log: Log, table: Standings, roster: Roster) -> None:
        if log.manifest and not log.unfinished and (log.cut or log.manifest.digest != log.digest):
            raise TourneyError(
                f"The games in {log.path} are not the ones that the run wrote."
                f" To see what differs: {command('verify', log.path)}"
            )
        self.table, self.roster, self.store = table, roster, find_contest(log)
        self.by_bot = list_results(table, self.store, log)
        self.by_row = _match_rows(self.store, roster, self.by_bot)

    def find_people(self, *statuses: str) -> dict[int, str]:
        """Return the names of those whose result has one of the statuses, by row."""
        rows = self.roster.rows.items()
        return {number: row.name for number, row in rows if self.by_row[number].status in statuses}

    def attendance(self) -> Attendance:
        """Return the rows that have no entry, and the entries that have no row."""
        missing, unclear = self.find_people("sent nothing"), self.find_people("unclear")
        found = {result.bot for result in self.by_row.values()}
        strangers = [bot for bot, one in self.by_bot.items() if one.sender and bot not in found]
        return Attendance(list(missing.values()), list(unclear.values()), strangers)

    def check_no_trial(self, newest: Run) -> None:
        """Raise TourneyError if the newest run, which has these results, may be a trial.

        That is so if it lacks a bot of somebody on the roster, or repeats a longer run.
        """
        runs, own, store = tournaments(), newest.manifest, read_store()
        names = {entrant.name for run in runs.values() for entrant in run.entrants}
        names |= {local_name(paths[0]) for paths in local_paths().values()}
        names |= {participant.bot for participant in store.participants("counting")}
        known = _match_rows(store, self.roster, {bot: BotResult(bot) for bot in sorted(names)})
        no_result = self.find_people("not entered", "sent nothing", "refused")
        absent = [name for row, name in no_result.items() if known[row].bot]
        larger = [path for path, run in runs.items() if run.schedule.games > own.schedule.games]
        longer = [
            path
            for path, run in runs.items()
            if run.settings.rounds > own.settings.rounds
            and {bot.hash for bot in own.entrants} <= {bot.hash for bot in run.entrants}
        ]
        if absent or longer:
            others = f" and {pluralize(len(absent) - 1, 'other')}" if absent[1:] else ""
            why = (
                f"it lacks the bot of {absent[0]}{others}" if absent else "another has more rounds"
            )
            example = f", such as {(longer or larger)[-1]}" if longer or larger else ""
            raise TourneyError(
                f"The newest run, {newest.path}, may be a trial: {why}."
                f" Name the run to grade{example}."
            )


def _match_rows(store: Store, roster: Roster, by_bot: dict[str, BotResult]) -> dict[int, BotResult]:
    """Return each person's result by their row. Raises TourneyError if no sender fits any.

    A person gets the result of the bot that played for them. Somebody who changed teams has the old
    team's result until the new one sends an entry, unless the sheet itself has their new group.
    """
    _add_unsubmitted(store := store.copy(), list(by_bot))
    played = [(one.version, one) for one in by_bot.values() if one.row and one.version]
    played.sort(key=lambda pair: pair[0].id)
    credited = {person: result for version, result in played for person in version.people}
    entered = [one for one in store.participants() if one.bot in by_bot and one.kind]
    teams = Teams(entered if store.setting("teams") is not False else ())
    matches = match_people(store, (row.details for row in roster.rows.values()))
    unclear, by_row = find_unclear(store), {}
    for number, row in roster.rows.items():
        match, team = matches[row.details], teams.find(row.group)
        home = team or (match.person and store.find_by_person(match.person))
        own = None if team else credited.get(match.person or 0)
        rivals = sorted({store.find_by_person(one).bot for one in match.rivals} & set(by_bot))
        if result := own or (by_bot.get(home.bot) if home else None):
            by_row[number] = result
        elif rivals or match.person in unclear:
            entry = join_words(rivals, "or") or "an entry that `tourney contest status` asks about"
            by_row[number] = BotResult("", "unclear", f"This may be the sender of {entry}.")
        else:
            by_row[number] = BotResult("", "sent nothing")
    if all(result.status == "sent nothing" for result in by_row.values()):
        senders = [one.sender for one in by_bot.values() if one.sender]
        raise wrong_roster_error(roster, senders or list(map(Sender, by_bot)))
    return by_row


def _add_unsubmitted(store: Store, bots: list[str]) -> None:
    """Add the bots that did not come through `submit`, of which only the names are known."""
    details = {bot: sender_details(Sender(bot))[0] for bot in bots if not store.find_by_bot(bot)}
    matches = match_people(store, details.values())
    for bot, own in details.items():
        participant, person = store.add_participant(bot, bot, "", None), matches[own].person
        if person is None:
            add_person(store, participant, own)
        elif not store.find_by_person(person).counting:
            store.update("person", person, participant=participant.id)
