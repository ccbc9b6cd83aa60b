"""The uploads that wait to be checked, and the threads that check them."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from tourney.arena.pool import Pool, usable_cores
from tourney.contest.render import describe_receipt
from tourney.contest.store import Store, Submission
from tourney.contest.uploads import check_upload, resume_uploads, set_upload_aside, skip_upload
from tourney.errors import is_disk_full
from tourney.sandbox.host import Host
from tourney.server.terminal import report, warn
from tourney.settings import Config

_RETRY_AFTER = 5  # seconds
_TRIES = 3  # after which an upload that the server fails on is set aside


class Inbox:
    """Checks uploads, taking turns by sender. Those that wait are in the store, for a restart.

    A sender's newest upload goes first. Once it is accepted, their older ones need no check.
    """

    def __init__(self, host: Host, config: Config, store: Store, wake: Callable[[], None]) -> None:
        self._config, self._store, self._wake = config, store, wake
        # More than there are cores, so that bots which are slow to check hold up nobody.
        jobs = (config.machine.jobs or usable_cores()) + 4
        self._pool, self._turns = Pool(host, jobs, lasting=True), ThreadPoolExecutor(jobs)
        self._lock, self._closed = threading.RLock(), threading.Event()
        self.waiting: list[Submission] = []

    def start(self) -> None:
        """Begin with the uploads that an earlier server left."""
        with self._lock:  # no turn may begin before its sender's newest upload is there
            for upload in resume_uploads(self._store):
                self.add(upload)

    def close(self) -> None:
        if self.waiting:
            warn(f"Uploads not yet checked: {len(self.waiting)}. `tourney serve` checks them.")
        self._closed.set()
        self._turns.shutdown(wait=False, cancel_futures=True)
        self._pool.close()

    def add(self, upload: Submission) -> None:
        with self._lock:
            if not self._sent_by(upload.participant):
                self._turns.submit(self._take_turn, upload.participant)
            self.waiting.append(upload)

    def _sent_by(self, sender: int) -> list[Submission]:
        return [one for one in self.waiting if one.participant == sender]

    def _take_turn(self, sender: int) -> None:
        """Check a sender's newest upload. With any that are left, they join the queue again."""
        with self._lock:
            *older, newest = sorted(self._sent_by(sender), key=lambda one: one.received)
        done = self._check_until_done(newest, older)
        with self._lock:
            self.waiting = [one for one in self.waiting if one not in done]
            if self._sent_by(sender) and not self._closed.is_set():
                self._turns.submit(self._take_turn, sender)

    def _check_until_done(self, upload: Submission, older: list[Submission]) -> list[Submission]:
        """Record the outcome of an upload, and return it with those that it replaces."""
        failures, name = 0, upload.receipt.sender.name
        while True:
            try:
                if failures >= _TRIES:
                    kept = set_upload_aside(self._store, upload.id)
                    warn(f"The upload of {name} is kept in {kept}/, for you to submit.")
                    return [upload]
                receipt = self._pool.submit(check_upload, (self._config, upload.id)).result()
                is_refused = receipt.status == "refused"
                # A late upload must not displace one that was on time.
                replaced = [] if is_refused or receipt.late else older
                for one in replaced:
                    skip_upload(self._store, one.id, "A newer upload took its place.")
                self._wake()
                line = f"{receipt.status:<10} {name}: {describe_receipt(receipt)}"
                report(line, "red" if is_refused else "")
                return [upload, *replaced]
            except Exception as error:
                if self._closed.is_set():
                    return []
                warn(f"The upload of {name} is kept, to be checked again. {error}")
                failures += not is_disk_full(error)
                self._closed.wait(_RETRY_AFTER)
