"""The same batches, handed to a Dask cluster. Dask does all the scheduling."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from typing import Any

import msgspec

from tourney import __version__
from tourney.arena.batch import BatchSetup, Progress, play_batch, unwatched
from tourney.arena.schedule import Batch
from tourney.errors import RunnerFailure, TourneyError
from tourney.hosting.host import Host, private_paths
from tourney.hosting.interpreter import PACKAGE
from tourney.runs.record import Played

_PATIENCE = 5  # seconds, to reach the scheduler and again to find a worker


@cache
def release() -> str:
    """The version, and a hash that tells apart two checkouts that claim the same one."""
    code = b"".join(
        path.read_bytes() for path in sorted(PACKAGE.rglob("*.py"), key=lambda path: path.parts)
    )
    return f"{__version__} ({sha256(code).hexdigest()[:8]})"


class Cluster:
    def __init__(self, address: str, setup: BatchSetup, progress: Progress) -> None:
        try:
            import distributed
        except ImportError:
            raise TourneyError(
                "--cluster needs Dask, the `cluster` extra. Install it beside tourney:"
                " pip install distributed"
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address, self.progress = address, progress
        with self._reaching():
            self._client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
        try:
            with self._reaching():
                self._vet_workers(setup)
                # As a task, so that Dask can make it again if the workers that hold it die.
                self._setup = self._client.submit(bytes, msgspec.msgpack.encode(setup), pure=False)
        except BaseException:
            self.close()
            raise
        self._executor = self._client.get_executor(pure=False)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except TourneyError:
            raise
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise RunnerFailure(
                f"Cannot reach a Dask scheduler at {self.address} ({error})."
                " Give the address that `dask scheduler` printed."
            ) from None

    def _vet_workers(self, setup: BatchSetup) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise RunnerFailure(
                f"The cluster has no workers. Start one: dask worker {self.address}"
            ) from None
        needs = (release(), setup.isolation, setup.confinement)
        for worker, problem in self._client.run(_vetting(), *needs, on_error="return").items():
            if problem:
                raise RunnerFailure(f"The worker {worker} is refused: {str(problem).rstrip('.')}.")
        self._threads = sum(self._client.nthreads().values())

    def capacity(self) -> int:
        return 4 * self._threads

    def submit(self, batch: Batch) -> Future[list[Played]]:
        played: Future[list[Played]] = Future()

        def unpack(task: Future[bytes]) -> None:
            try:
                games = msgspec.msgpack.decode(task.result(), type=list[Played])
            except BaseException as error:  # whatever Dask reports, it is no bot's fault
                played.set_exception(
                    RunnerFailure(f"The cluster failed: {str(error) or repr(error)}")
                )
            else:
                self.progress(len(games))
                played.set_result(games)

        try:
            task = self._executor.submit(
                play_on_worker, release(), self._setup, msgspec.msgpack.encode(batch)
            )
        except Exception as error:
            raise RunnerFailure(f"The cluster failed: {error}") from None
        task.add_done_callback(unpack)
        return played

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=_PATIENCE)


def _vetting() -> Any:
    # Dask sends a nested function by value, so that it also runs on a worker without tourney.
    def vet(wanted: str, isolation: str, confinement: str) -> str:
        try:
            from tourney.arena.cluster import host_on_worker

            host_on_worker(wanted, isolation, confinement)
        except Exception as error:
            return str(error)
        return ""

    return vet


@cache
def _host(isolation: str, thread: int) -> Host:
    return Host(isolation, private_paths())


def host_on_worker(wanted: str, isolation: str, confinement: str) -> Host:
    """Checked for each batch too, as a worker can join at any time."""
    if release() != wanted:
        raise RunnerFailure(f"it has tourney {release()}, and this run needs {wanted}")
    host = _host(isolation, threading.get_ident())
    host.require(confinement)
    return host


def play_on_worker(wanted: str, packed_setup: bytes, packed_batch: bytes) -> bytes:
    setup = msgspec.msgpack.decode(packed_setup, type=BatchSetup)
    host = host_on_worker(wanted, setup.isolation, setup.confinement)
    batch = msgspec.msgpack.decode(packed_batch, type=Batch)
    return msgspec.msgpack.encode(play_batch(host, setup, batch, unwatched))
