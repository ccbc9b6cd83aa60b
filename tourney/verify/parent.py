"""Comparing a run that was made with `--from` with its parent."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tourney.arena.next_run import ranked_entries, unqualified
from tourney.arena.reuse import unchanged_batches
from tourney.bots.entrant import name_key
from tourney.log.lineage import compare_with_parent, describe_changes, fairness_warnings
from tourney.log.manifest import MANIFEST, Manifest, Parent
from tourney.log.merkle import leaf
from tourney.log.reader import Log, Run
from tourney.log.record import encode_line
from tourney.log.seal import canonical
from tourney.text import command, join_words
from tourney.verify.report import Failure, Report


def check_parent(run: Run, given: Log | None, report: Report) -> None:
    """Note how the run differs from its parent, and check that if the parent can be found."""
    manifest = run.manifest
    report.notes += [f"{each.bot} is disqualified: {each.reason}" for each in manifest.disqualified]
    report.notes += [f"{each.bot} is withdrawn." for each in manifest.left_out if each.withdrawn]
    if (stated := manifest.parent) is None:
        return
    if manifest.private:
        report.skip("parent", f"It needs the run's own folder. Its parent's seal: {stated.seal}")
        return
    report.notes += [*describe_changes(stated), *fairness_warnings(stated)]
    candidates = [given] if given else list(_find_parents(run))
    parent = next((each for each in candidates if each.seal == stated.seal), None)
    if isinstance(parent, Run):
        _check_changes(run, stated, parent)
        _check_field(manifest, stated, parent)
        if not (stated.same_deals or manifest.awaits_beacon):
            _check_deals_are_new(manifest, parent, report)
        report.notes += _changed_disqualifications(parent.manifest, manifest)
        own_check = command("verify", parent.path)
        report.passed("parent", f"It differs from its parent as noted below. Next: {own_check}")
    elif given:
        raise Failure("parent", f"{given.path} is not this run's parent: it has another seal")
    else:
        found = f"{candidates[0].path} does not have the parent's seal. " if candidates else ""
        outcome = report.unsure if found else report.skip
        outcome("parent", f"{found}Give the folder of the run that it was made from as --parent.")


def _find_parents(run: Run) -> Iterator[Run]:
    """Yield the runs that have the parent's name: beside this run, and where the parent was."""
    was = run.manifest.parent and Path(run.manifest.parent.run)
    for place in (run.path.parent / was.name, was) if was else ():
        with suppress(ValueError, OSError):
            # On Windows, even to look at a path that starts like this is to use the network.
            is_remote = place.as_posix().startswith("//")
            if not is_remote and (place / MANIFEST).is_file() and not place.samefile(run.path):
                yield Run(place)


def _check_changes(run: Run, stated: Parent, parent: Run) -> None:
    """Check that the stated changes are the true ones, and that unchanged games were copied."""
    actual = compare_with_parent(run.manifest, parent.manifest, stated.run, stated.seal, stated.top)
    for name in Parent.__struct_fields__:
        if canonical(getattr(stated, name)) != (due := canonical(getattr(actual, name))):
            raise Failure("parent", f"In {MANIFEST}, `parent.{name}` should be {due.decode()}")
    batches = unchanged_batches(parent, run.manifest)
    copied = {game.id: leaf(game.record) for games in batches for game in games}
    for record in run if copied else ():
        if record.id in copied and leaf(encode_line(record)) != copied[record.id]:
            raise Failure("parent", f"it should have been copied from {parent.path}", record.id)


def _check_field(manifest: Manifest, stated: Parent, parent: Run) -> None:
    """Check that every bot which should play does, and that no other does."""
    old, names = parent.manifest, {entrant.name for entrant in manifest.entrants}
    barred = {entry.bot for entry in manifest.disqualified}
    if both := join_words(sorted(names & barred)):
        raise Failure("parent", f"{both} is disqualified, and plays all the same")
    excused = barred | {entry.bot for entry in manifest.left_out if entry.withdrawn}
    expected = [entry.bot for entry in old.disqualified]
    if top := stated.top:
        ranked = ranked_entries(parent, excused)
        if extra := join_words(unqualified(ranked, top, names - set(manifest.settings.against))):
            raise Failure("parent", f"{extra} did not come in the best {top}, but played")
        expected += [row.bot for row in ranked[:top]]
    else:
        expected += [name for name in stated.removed if name not in old.settings.against]
    accounted = set(map(name_key, names | excused))
    if lost := join_words(name for name in expected if name_key(name) not in accounted):
        raise Failure("parent", f"The run drops {lost}, and gives no reason")


def _check_deals_are_new(manifest: Manifest, earlier: Run | None, report: Report) -> None:
    """Report a seed that is said to be fresh, but is that of `earlier` or of its ancestors."""
    seen: set[Path] = set()
    while earlier and earlier.path.resolve() not in seen:
        seen.add(earlier.path.resolve())
        if earlier.manifest.deal_seed == manifest.deal_seed:
            report.unsure("parent", f"Its deals are not fresh: {earlier.path} has played them.")
        earlier = next(_find_parents(earlier), None)


def _changed_disqualifications(old: Manifest, new: Manifest) -> Iterator[str]:
    reasons = {name_key(entry.bot): entry.reason for entry in new.disqualified}
    for entry in old.disqualified:
        if (reason := reasons.get(name_key(entry.bot))) != entry.reason:
            change = "lifted" if reason is None else "reworded"
            yield f"The disqualification of {entry.bot} was {change}. It was for: {entry.reason}"
