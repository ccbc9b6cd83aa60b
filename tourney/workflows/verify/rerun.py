"""Asking a run's archived bots again, which catches a move or a fault that a bot never made."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, takewhile

from tourney.arena.batch import Progress
from tourney.arena.pool import Pool
from tourney.arena.recheck import Doubt, Findings, Mismatch, Recheck, recheck_batch
from tourney.arena.schedule import Seating
from tourney.hosting.host import Host
from tourney.replay.moves import Discrepancy
from tourney.runs.archive import archived
from tourney.runs.log import Run
from tourney.runs.manifest import Manifest
from tourney.runs.record import line_of
from tourney.runs.versions import pythons_of, this_python
from tourney.settings import Config
from tourney.text import counted, duration, listed
from tourney.workflows.tournament.preparing import PreparedRun
from tourney.workflows.verify import NOT_RERUN
from tourney.workflows.verify.audit import Audit, Unconfirmed

_SHOWN = 10  # ids of games


def rerun(log: Run, audit: Audit, host: Host, config: Config, progress: Progress) -> None:
    """Adds to the `audit` of a run that `verify` found no fault with."""
    manifest = log.manifest
    setup = PreparedRun(
        manifest, [archived(log.path, bot) for bot in manifest.entrants], []
    ).setup()
    found: list[Findings] = []
    mismatches: list[Mismatch] = []
    # Only a batch that begins before the first mismatch can hold an earlier one.
    due = takewhile(lambda each: not mismatches or each[0] <= min(mismatches).id, _batches(log))
    calls = ((setup.at_table(batch.seats), batch) for _, batch in due)
    with Pool(host, config.machine.jobs) as pool:
        for findings in pool.map(recheck_batch, calls, progress):
            found.append(findings)
            mismatches += filter(None, [findings.mismatch])
    audit.unconfirmed += _by_bot([doubt for findings in found for doubt in findings.doubts])
    if mismatches:
        id, move, problem = min(mismatches)
        audit.discrepancy = Discrepancy(f"{problem}. {_likely_cause(manifest)}", id, move)
        return
    audit.not_proved = [claim for claim in audit.not_proved if not claim.startswith(NOT_RERUN)]
    but = ", apart from what is unconfirmed" if any(each.doubts for each in found) else ""
    audit.proved.append(
        f"asked again, the archived bots played {counted(audit.games, 'game')} as recorded{but}"
    )
    if confirmed := sum(findings.confirmed for findings in found):
        faults = counted(confirmed, "timeout or memory fault", "timeouts or memory faults")
        audit.proved.append(f"at {faults}, the bot came near its limit again, or passed it")


def _batches(log: Run) -> Iterator[tuple[int, Recheck]]:
    """In the order of their first games, each with that game's id."""
    manifest = log.manifest
    for _, records in groupby(log, lambda record: manifest.schedule.stretch_of(record.round)):
        batches: dict[Seating, tuple[int, Recheck]] = {}
        for record in records:
            if record.seats not in batches:
                batch = Recheck(record.seats, [], limited=manifest.confinement != "none")
                batches[record.seats] = record.id, batch
            batches[record.seats][1].lines.append(line_of(record))
        yield from batches.values()


def _likely_cause(manifest: Manifest) -> str:
    pythons = pythons_of(manifest)
    if set(pythons) <= {this_python()}:
        return "Either the log was edited, or that bot does not always play alike"
    return (
        f"The likely cause is Python: the run says that it was played under {listed(pythons)},"
        f" and this is {this_python()}. Their sums of floats can differ."
        " No hash covers that claim, so try again under the run's Python."
        " If the bot differs there too, the log was edited or the bot does not always play alike"
    )


def _by_bot(doubts: list[Doubt]) -> list[Unconfirmed]:
    groups = defaultdict[tuple[str, str, bool, float], list[Doubt]](list)
    for doubt in doubts:
        groups[doubt.bot, doubt.kind, doubt.recorded, doubt.limit].append(doubt)
    return [_summary(groups[key]) for key in sorted(groups)]


def _summary(doubts: list[Doubt]) -> Unconfirmed:
    _, bot, kind, recorded, _, limit = doubts[0]
    ids = sorted({doubt.id for doubt in doubts})
    most = max((doubt.measured for doubt in doubts if doubt.measured is not None), default=None)
    amount = duration if kind == "timeout" else lambda megabytes: f"{megabytes:,.0f} MB"
    fault = "timeout" if kind == "timeout" else "memory fault"
    games = f"{counted(len(ids), 'game')} ({listed(ids[:_SHOWN] + ['more'] * (len(ids) > _SHOWN))})"
    if most is None:
        now = "under --isolation none a bot cannot be measured"
    elif recorded:
        now = f"asked again, it uses at most {amount(most)} of its {amount(limit)}"
    else:
        now = f"asked again, it has one: it uses up to {amount(most)} of its {amount(limit)}"
    message = f"{bot}: the log has {'a' if recorded else 'no'} {fault} in {games}, but {now}."
    return Unconfirmed(message, bot, kind, ids, most, limit)
