"""Asking a run's archived bots again, which catches a legal move that a bot never made."""

from itertools import chain

import msgspec

from tourney.arena.batch import BatchSetup, Progress
from tourney.arena.runner import open_pool, play_stretches
from tourney.errors import TourneyError
from tourney.hosting.host import Host
from tourney.replay.moves import Discrepancy
from tourney.runs.folder import archived
from tourney.runs.log import Log
from tourney.runs.record import Fault, Record
from tourney.settings import Config
from tourney.text import counted, listed
from tourney.workflows.tournament import schedule_of
from tourney.workflows.verify import NOT_RERUN, Audit

_Step = Fault | tuple[int, str] | None  # a fault, a move or the end
_OF_THE_MACHINE = ("timeout", "memory", "benched")


def check_rerunnable(log: Log) -> None:
    if log.manifest is None or log.manifest.kind != "tournament":
        raise TourneyError("--rerun needs a tournament's folder, which holds copies of the bots.")


def rerun(log: Log, audit: Audit, host: Host, config: Config, progress: Progress) -> None:
    """Adds to the `audit` of a run that has passed `verify`.

    The isolation is the caller's: a log from a stranger has no say in how its code is confined.
    """
    manifest = log.manifest
    assert manifest
    entrants = {entered.name: archived(log.path, entered) for entered in manifest.entrants}
    setup = BatchSetup(
        manifest.settings.contest,
        manifest.settings.limits,
        config.machine.isolation,
        entrants,
        host.confinement,
    )
    doubtful: list[int] = []
    disturbed = set()  # batches whose processes were restarted at other points than in the run
    with open_pool(host, setup, config.machine.jobs, None, progress) as pool:
        games = chain.from_iterable(
            play_stretches(pool, schedule_of(manifest).stretches(), {}, progress)
        )
        for record, played in zip(log, games, strict=False):
            again = msgspec.json.decode(played.record, type=Record)
            if again == record:
                continue
            batch = record.seats, manifest.schedule.stretch_of(record.round)
            discrepancy = _parting(record, again)
            if discrepancy and batch not in disturbed:
                audit.discrepancy = discrepancy
                return
            disturbed.add(batch)
            doubtful.append(record.id)
    audit.not_proved.remove(NOT_RERUN)
    audit.proved.append(
        f"asked again, the archived bots played {counted(audit.games - len(doubtful), 'game')}"
        " exactly as recorded"
    )
    if doubtful:
        ids = listed(doubtful[:10] + ["more"] * (len(doubtful) > 10))
        audit.not_proved.append(
            f"{counted(len(doubtful), 'game')} ({ids}), where a timeout or a memory fault fell"
            " otherwise this time: those depend on the machine"
        )


def _parting(record: Record, again: Record) -> Discrepancy | None:
    """Where two plays of a game part, unless a limit of time or memory is the cause."""
    pairs = zip(_course(record), _course(again), strict=False)
    (made, logged), (_, now) = next((one, other) for one, other in pairs if one != other)
    if any(isinstance(step, Fault) and step.kind in _OF_THE_MACHINE for step in (logged, now)):
        return None
    return Discrepancy(
        f"the log has {_told(logged, record)}, but asking again gives {_told(now, record)}."
        " Either the log was edited, or that bot does not always play alike",
        record.id,
        made + 1,
    )


def _course(record: Record) -> list[tuple[int, _Step]]:
    """The faults and moves in order, each after how many moves, and then the end."""
    steps: list[tuple[int, _Step]] = [
        *((fault.move, fault) for fault in record.faults),
        *enumerate(record.moves),
        (len(record.moves), None),
    ]
    return sorted(steps, key=lambda step: step[0])


def _told(step: _Step, record: Record) -> str:
    if isinstance(step, Fault):
        return f"the fault {step.kind} by {record.seats[step.seat]}"
    return f"{step[1]!r} by {record.seats[step[0]]}" if step else "the end of the game"
