"""Playing batches on a Dask cluster, which does all the scheduling."""

import logging
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from typing import Self

import msgspec
from msgspec.structs import replace

from tourney import __version__
from tourney.arena.batch import Setup, play_batch
from tourney.arena.schedule import Batch
from tourney.bots.entrant import Entrant, Files
from tourney.errors import RunnerFailure, TourneyError, missing_extra
from tourney.log.record import Played
from tourney.progress import Advance, ignore
from tourney.sandbox.host import Host, private_paths
from tourney.sandbox.interpreter import PACKAGE

_CONNECT_TIMEOUT = 5  # seconds, to reach the scheduler and again to find a worker
_IDLE_TIMEOUT = 15  # seconds without a worker or a word from the scheduler; a restart takes fewer


@cache
def release() -> str:
    """Return the version, with a hash that tells apart two checkouts that claim the same one."""
    files = sorted(PACKAGE.rglob("*.py"), key=lambda path: path.parts)
    code = b"".join(path.read_bytes() for path in files)
    return f"{__version__} ({sha256(code).hexdigest()[:8]})"


class Cluster:
    """A Dask cluster, which plays batches as a `Pool` does."""

    def __init__(self, address: str, isolation: str, confinement: str) -> None:
        try:
            import distributed
        except ImportError:
            raise missing_extra("--cluster", "cluster") from None
        for logger in ("distributed", "distributed.client"):  # they log tracebacks
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        # Only tourney's own version matters: a seed gives the same games on any Python.
        warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
        self.address, self._needs = address, (release(), isolation, confinement)
        self._files: dict[tuple[str, ...], object] = {}
        self._closed = threading.Event()
        self._waiting: set[Future[list[Played]]] = set()
        with self._connecting():
            self._client = distributed.Client(
                address, timeout=_CONNECT_TIMEOUT, set_as_default=False
            )
        try:
            with self._connecting():
                self._check_workers()
        except BaseException:
            self.close()
            raise
        self._executor = self._client.get_executor(pure=False)
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def _connecting(self) -> Iterator[None]:
        """Turn any of Dask's errors into one that says which scheduler cannot be reached."""
        try:
            yield
        except TourneyError:
            raise
        except Exception as error:  # Dask has no one kind of error for a bad address
            raise RunnerFailure(
                f"Cannot reach a Dask scheduler at {self.address} ({error})."
                " Give the address that `dask scheduler` printed."
            ) from None

    def _check_workers(self) -> None:
        """Raise RunnerFailure unless there is a worker, and every one can play this run."""
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT)
        except TimeoutError:
            raise RunnerFailure(
                f"The cluster has no workers. To start one: dask worker {self.address}"
            ) from None
        reports = self._client.run(check_worker, *self._needs, on_error="return")
        for worker, problem in reports.items():
            if isinstance(problem, Exception):  # it could not even find `check_worker`
                problem = f"it needs tourney {release()} installed, but gave this error: {problem}"
            if problem:
                raise RunnerFailure(f"The worker {worker} is refused: {str(problem).rstrip('.')}.")
        self._threads = sum(self._client.nthreads().values())

    def _shared_files(self, bot: Entrant) -> object:
        """Send a bot's files once, as a task that Dask repeats if their holders die."""
        if bot.contents not in self._files:
            packed = msgspec.msgpack.encode(dict(bot.files))
            self._files[bot.contents] = self._client.submit(bytes, packed, pure=False)
        return self._files[bot.contents]

    def _watch(self) -> None:
        """Fail the waiting batches if the workers or the scheduler go. Dask would wait for ever."""
        last_served = time.monotonic()
        while not self._closed.wait(1):
            try:
                self._threads = sum(
                    self._client.nthreads(callback_timeout=_CONNECT_TIMEOUT).values()
                )
            except Exception:
                problem = self._scheduler_lost()
            else:
                problem = (
                    f"All the cluster's workers have gone, and none has come in {_IDLE_TIMEOUT} s."
                    f" To start one: dask worker {self.address}"
                )
                last_served = time.monotonic() if self._threads else last_served
            if time.monotonic() > last_served + _IDLE_TIMEOUT:
                for played in self._waiting.copy():
                    _fail(played, problem)

    def _scheduler_lost(self) -> str:
        return f"The Dask scheduler at {self.address} has stopped answering. Is it still running?"

    def capacity(self) -> int:
        return 4 * max(1, self._threads)

    def play(self, setup: Setup, batch: Batch, advance: Advance) -> Future[list[Played]]:
        """Start playing a batch on a worker."""
        played: Future[list[Played]] = Future()
        self._waiting.add(played)
        played.add_done_callback(self._waiting.discard)

        def unpack(task: Future[bytes]) -> None:
            """Pass on the task's games, or its failure."""
            try:
                games = msgspec.msgpack.decode(task.result(), type=list[Played])
            except BaseException as error:  # whatever Dask reports, it is no bot's fault
                _fail(played, self._cause(error))
                return
            with suppress(InvalidStateError):
                played.set_result(games)
            advance(len(games))

        bots = [setup.entrants[name] for name in batch.seats]
        bare = replace(setup, entrants={bot.name: replace(bot, files={}) for bot in bots})
        try:
            files = map(self._shared_files, bots)
            job = msgspec.json.encode((bare, batch))
            task = self._executor.submit(play_on_worker, *self._needs, job, *files)
        except Exception as error:
            raise RunnerFailure(self._cause(error)) from None
        task.add_done_callback(unpack)
        return played

    def _cause(self, error: BaseException) -> str:
        if self._client.status != "running" or isinstance(error, CancelledError):
            return self._scheduler_lost()
        return f"The cluster failed: {str(error) or repr(error)}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_TIMEOUT)
        for played in self._waiting.copy():
            _fail(played, self._scheduler_lost())


def _fail(played: Future[list[Played]], cause: str) -> None:
    with suppress(InvalidStateError):  # another thread has settled it
        played.set_exception(RunnerFailure(cause))


def check_worker(wanted: str, isolation: str, confinement: str) -> str:
    """Return why this worker cannot play, or "" if it can.

    Dask sends this by name. A nested function would go as bytecode, and crash another Python.
    """
    try:
        host_on_worker(wanted, isolation, confinement)
    except Exception as error:
        return str(error)
    return ""


@cache
def _host(isolation: str, thread: int) -> Host:
    return Host(isolation, private_paths(), trusting=True)  # the runner has checked


def host_on_worker(wanted: str, isolation: str, confinement: str) -> Host:
    """Return this worker's host. It is checked for each batch, as a worker can join at any time."""
    if release() != wanted:
        raise RunnerFailure(f"it has tourney {release()}, and this run needs {wanted}")
    host = _host(isolation, threading.get_ident())
    host.require(confinement)
    return host


def play_on_worker(
    wanted: str, isolation: str, confinement: str, job: bytes, *files: bytes
) -> bytes:
    """Play one batch on a Dask worker, and return its games as MessagePack."""
    host = host_on_worker(wanted, isolation, confinement)
    setup, batch = msgspec.json.decode(job, type=tuple[Setup, Batch])
    for name, packed in zip(batch.seats, files, strict=True):
        own = msgspec.msgpack.decode(packed, type=Files)
        setup.entrants[name] = replace(setup.entrants[name], files=own)
    return msgspec.msgpack.encode(play_batch(host, setup, batch, ignore))
