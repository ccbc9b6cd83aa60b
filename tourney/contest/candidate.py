"""Trying and recording one entry, whether it came in a download or as an upload."""

from collections.abc import Callable
from datetime import UTC, datetime

from msgspec.structs import replace

from tourney.arena.loading import Refusal, try_load
from tourney.author.trial import run_trials
from tourney.bots.entrant import Entrant
from tourney.bots.paths import display_path
from tourney.bots.submitted import submitted_hash
from tourney.contest.files import find_in_bots, hash_bot, path_in_bots, store_files
from tourney.contest.receipts import Receipt
from tourney.contest.store import Participant, Store, Submission
from tourney.errors import RunnerFailure
from tourney.sandbox.host import Host
from tourney.settings import Config

_FEWEST_FORFEITS = 4  # a slow bot plays few games, and must not be refused for one accident


class Candidate(Submission):
    """A submission that is still to be recorded. Without a participant, it never is."""

    read: Callable[[], Entrant] | None = None
    """Reads its bot afresh, so that only the bots in use take up room."""
    is_chosen: bool = False
    """Whether the organiser said that it is to play, however old or late it is."""
    remarks: list[str] = []
    """For the organiser alone."""

    @property
    def is_refused(self) -> bool:
        """Return whether it has been refused."""
        return self.receipt.status == "refused"

    def load(self) -> Entrant:
        """Return its bot. Raises RunnerFailure if that has changed since it was first read."""
        assert self.read
        source = self.receipt.source
        if (bot := self.read()).hash != self.hash:
            raise RunnerFailure(f"{source} has changed since it was read. Give the command again.")
        return replace(bot, name=self.receipt.account, origin=source, from_stranger=True)

    def is_in_bots(self) -> bool:
        """Return whether the bot that plays under its name has exactly its files."""
        path = find_in_bots(self.receipt.account)
        return bool(path and self.receipt.hash and hash_bot(path) == self.receipt.hash)

    def is_playing(self) -> bool:
        """Return whether it is the version that counts, and lies in `bots/` as it was sent."""
        return submitted_hash(self.receipt.account) == self.receipt.hash and self.is_in_bots()


def check_candidate(host: Host, candidate: Candidate, config: Config) -> Receipt:
    """Give an entry the trial of `check` at the contest's table, and return its receipt.

    Of the bots that load, only one that forfeits most of its games is refused.
    """
    receipt, loaded = candidate.receipt, try_load(host, candidate.load(), config)
    if isinstance(loaded, Refusal):
        receipt.refuse(loaded.reason, loaded.details)
        return receipt
    checkup = run_trials(host, loaded, [config.contest], config.limits)
    (trial,) = checkup.trials
    reasons = [problem.reason for problem in checkup.problems]
    if trial.forfeits:
        reasons[0] = (
            f"It forfeited {trial.forfeits} of {trial.games} trial games of {trial.game}"
            f" with {trial.players} players. {reasons[0]}"
        )
    if trial.forfeits >= _FEWEST_FORFEITS and 2 * trial.forfeits > trial.games:
        receipt.refuse(reasons[0], checkup.problems[0].traceback)
    else:
        receipt.warnings += [*reasons, *checkup.warnings]
    return receipt


def record(store: Store, candidate: Candidate) -> None:
    """Store an entry that has been tried, settle which version counts, and finish its receipt.

    An entry that tells nothing new, as when a download is given again, is not saved.
    """
    receipt = candidate.receipt
    if not candidate.is_refused:
        files = candidate.load().files
        candidate.files = store_files(files) if store.path else dict.fromkeys(files, "")
    with store.transaction():
        participant = store.participant(candidate.participant)
        _correct_time(store, participant, candidate)
        if is_new := candidate.id or not is_recorded(store, candidate):
            counting = [one.hash for one in store.submissions("id = ?", participant.counting)]
            is_same = candidate.files and receipt.hash in counting and candidate.is_in_bots()
            candidate.status = "unchanged" if is_same else receipt.status
            store.save(candidate)
        if not candidate.is_refused:
            participant = _count(store, participant, candidate)
        _finish_receipt(store, participant, candidate)
        if is_new:
            store.save(candidate)
    if kept := store.kept.pop(participant.bot, None):
        receipt.replaced = display_path(kept)


def _correct_time(store: Store, participant: Participant, candidate: Candidate) -> None:
    """Update the time of an attempt that is known already, which may have had the wrong zone."""
    new = candidate.receipt
    for line in store.history(participant) if new.attempt and candidate.sent else ():
        if (line.receipt.attempt, line.receipt.sender) == (new.attempt, new.sender):
            store.save(replace(line, sent=candidate.sent))


def is_recorded(store: Store, candidate: Candidate) -> bool:
    """Return whether this very attempt is recorded, with the same outcome."""
    new, history = candidate.receipt, store.history(store.participant(candidate.participant))
    return any(
        old.reason.startswith(new.reason)
        if candidate.is_refused
        else line.files or candidate.is_in_bots()
        for line in (history if new.attempt else history[-1:])
        if (line.status == "refused", line.hash) == (candidate.is_refused, new.hash)
        and (old := line.receipt).attempt in (None, new.attempt)
        and old.sender.id == new.sender.id
    )


def _count(store: Store, participant: Participant, candidate: Candidate) -> Participant:
    """Settle which version counts, now that a good entry has come."""
    receipt, is_there = candidate.receipt, candidate.is_in_bots()
    own = [one for one in store.versions(participant) if one.hash == receipt.hash]
    if candidate.is_chosen:
        participant = store.recount(participant, chosen=own[-1].id, is_withdrawn=0)
    elif own[-1].id == candidate.id and not store.lateness_level(participant, candidate):
        participant = store.recount(participant, chosen=None)
    else:
        participant = store.recount(participant)
    counts = any(one.id == participant.counting for one in own)
    if counts and not is_there:
        store.update("participant", participant.id, placed=None)  # it may have been moved out
    elif is_there or not candidate.id:
        receipt.status = "unchanged"
    return participant


def _finish_receipt(store: Store, participant: Participant, candidate: Candidate) -> None:
    """Add to the receipt its time, lateness and version, and why it does not count, if so."""
    receipt, versions = candidate.receipt, dict(enumerate(store.versions(participant), 1))
    receipt.late, receipt.seconds_late, is_too_late = store.lateness(participant, candidate)
    receipt.time = datetime.fromtimestamp(candidate.received, UTC).isoformat(timespec="seconds")
    receipt.bot = participant.bot if candidate.hash else None
    receipt.owner = store.as_sender(participant) if participant.kind else None
    counting = next((n for n, one in versions.items() if one.id == participant.counting), 0)
    if candidate.is_refused:
        receipt.reason += f" Version {counting} still plays." if participant.is_playing else ""
        return
    receipt.version = max(n for n, one in versions.items() if one.hash == receipt.hash)
    if counting and versions[counting].hash == receipt.hash:
        paths = versions[counting].files or [f"{participant.bot}.py"]
        receipt.path = display_path(path_in_bots(participant.bot, paths))
    elif participant.is_withdrawn:
        receipt.warnings.append("It does not play, as the organiser has withdrawn this bot.")
    elif counting:
        why = "this one is late" if receipt.late else "that was sent later or was chosen"
        receipt.warnings.append(f"It is kept, but version {counting} counts, as {why}.")
    elif is_too_late:
        receipt.warnings.append("It is kept, but it came too late to count.")
    receipt.reason = " ".join(receipt.warnings + candidate.remarks)
