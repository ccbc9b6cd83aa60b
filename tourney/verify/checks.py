"""`verify`: which checks each kind of log gets, and in what order."""

from collections.abc import Iterator, Mapping
from typing import Any

from tourney.bots.installed import house_name
from tourney.errors import TourneyError
from tourney.log import trust
from tourney.log.archive import read_archived_files
from tourney.log.ladder import Ladder, list_places
from tourney.log.manifest import ARCHIVE, MANIFEST, check_known
from tourney.log.reader import GameFile, Log, Run
from tourney.log.record import Record
from tourney.progress import Advance
from tourney.ratings.table import new_tally
from tourney.replay.moves import Discrepancy
from tourney.settings import MACHINE_KEYS
from tourney.text import join_words
from tourney.verify.games import check_benching, check_evidence, check_rules, check_schedule
from tourney.verify.parent import check_parent
from tourney.verify.published import Published, check_published
from tourney.verify.report import Failure, Report
from tourney.verify.rerun import check_rerun
from tourney.verify.table import check_table


def verify(
    log: Log,
    published: Published,
    parent: Log | None = None,
    rerun: bool = False,
    flags: Mapping[str, Any] = {},
    trust_limits: bool = False,
) -> Report:
    """Make every check that the log and the arguments allow, up to the first that fails.

    Raises TourneyError for a log that cannot be read, or can never meet what it is asked to.
    """
    report, flags = Report(), {**flags, "out": str(log.path)}
    config = trust.configure_from_log(log, flags, from_file=MACHINE_KEYS if rerun else ())
    if rerun and log.as_tournament("--rerun").manifest.private:
        raise TourneyError(f"{log.path} is a public copy. It has no code, which --rerun needs.")
    trust.check_demands(log, (), trust_limits or not rerun, whole_run=False)
    if parent and not (log.manifest and log.manifest.parent):
        raise TourneyError(f"{log.path} is not a run that was made with --from: it has no parent.")
    try:
        with log.progress("Verifying") as advance:
            if isinstance(log, Ladder):
                _check_ladder(log, report, advance)
            elif isinstance(log, Run):
                _check_run(log, report, advance, config.machine.jobs)
            elif isinstance(log, GameFile):
                check_rules(log, check_evidence(log, report), report, advance, config.machine.jobs)
            check_published(log, published, report)
            if isinstance(log, Run):
                check_parent(log, parent, report)
        if rerun:
            check_rerun(log.as_run("--rerun"), report, config)
        elif log.manifest and "rerun" not in report.outcomes:
            report.skip("rerun", "Add --rerun.")
    except Discrepancy as discrepancy:
        report.discrepancy = discrepancy
    return report


def _check_run(run: Run, report: Report, advance: Advance, jobs: int | None) -> None:
    """Check the files of a run against the rules and against each other.

    The games are read once, and flow through one generator for each check.
    """
    check_known(run.manifest)
    tally = new_tally(run)

    def counted(records: Iterator[Record]) -> Iterator[Record]:
        for record in records:
            yield record  # first, since the tally takes only a game that makes sense
            tally.add(record)

    records = check_benching(run, check_schedule(run, check_evidence(run, report), report))
    check_rules(run, counted(records), report, advance, jobs)
    if run.manifest.digest not in (None, run.digest):
        raise Failure("seal", f"The games were edited: their digest is not the one in {MANIFEST}")
    _check_code(run, report)
    if run.manifest.plan not in (None, run.plan):
        raise Failure("plan", f"{MANIFEST} was edited after its plan was fixed")
    check_table(run, tally, report)


def _check_code(run: Run, report: Report) -> None:
    """Check that the run's copies of its bots have the hashes that its manifest gives."""
    entrants = run.manifest.entrants
    is_all_house = all(house_name(bot.origin, bot.entry) for bot in entrants)
    if run.manifest.private or not (is_all_house or (run.path / ARCHIVE).is_dir()):
        for check in ("code", "rerun"):
            report.skip(check, f"It needs the run's folder {ARCHIVE}/, with the bots' code.")
        return
    try:
        for bot in entrants:
            read_archived_files(run.path, bot)
    except TourneyError as error:
        raise Failure("code", error) from None
    report.passed("code")
    if built := join_words(bot.name for bot in entrants if bot.built):
        report.notes.append(f"Nothing shows that the programs of {built} came from their source.")


def _check_ladder(ladder: Ladder, report: Report, advance: Advance) -> None:
    """Check each finished run of a ladder, also those of versions that have been replaced."""
    for run in filter(None, map(ladder.finished, list_places(ladder.path))):
        before = len(report.unconfirmed)
        try:
            _check_run(run, report, advance, jobs=1)
        except Discrepancy as error:
            raise Failure(getattr(error, "check", "rules"), f"In {run.path}: {error}") from None
        for item in report.unconfirmed[before:]:
            item.message = f"In {run.path}: {item.message}"
    for check in ("plan", "beacon", "seal", "rerun"):
        report.skip(check, "Name one of the runs in the ladder's folder.")
    report.notes = [*dict.fromkeys(report.notes), "Nothing shows that no run was removed from it."]
