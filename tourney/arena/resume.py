"""Taking up a stored run: one that was frozen, or interrupted."""

import platform
from collections.abc import Collection, Mapping
from typing import Any

from tourney.arena.planning import PlannedRun
from tourney.arena.schedule import Schedule, check_playable
from tourney.errors import RunnerFailure, TourneyError
from tourney.log.archive import load_archived
from tourney.log.folder import RunFolder
from tourney.log.manifest import (
    MANIFEST,
    Manifest,
    check_known,
    python_versions,
    rules_difference,
    stored_version,
    this_python,
)
from tourney.log.reader import Run
from tourney.log.seal import hash_document, make_plan
from tourney.log.trust import configure_from_log
from tourney.progress import warn
from tourney.sandbox.host import CONFINEMENTS, Host
from tourney.settings import MACHINE_KEYS, Config
from tourney.text import command, shorten

MAX_BEACON = 1000  # characters


def parse_beacon(flag: str, text: str) -> str:
    """Return a beacon or its source without the spaces around it, if it is one plain line."""
    text = text.strip()
    if not 0 < len(text) <= MAX_BEACON or not text.isprintable():
        raise TourneyError(f"{flag} takes one line of text, of up to {MAX_BEACON:,} characters.")
    return text


def check_same_game(manifest: Manifest) -> None:
    """Raise TourneyError unless the installed rules are those that a run was played by."""
    rules = stored_version(manifest, "rules")
    if difference := rules_difference(manifest.settings.game, rules, manifest.plugin):
        raise TourneyError(f"{difference} Install the version that the run was played with.")


def configure_from_run(
    run: Run,
    flags: Mapping[str, Any],
    logged: Mapping[str, Any] | None = None,
    from_file: Collection[str] = MACHINE_KEYS,
) -> Config:
    """Return the settings for adding games to a stored run, which cannot weaken the isolation."""
    config = configure_from_log(run, flags, logged, from_file, to_play_on=True)
    asked = run.manifest.settings.isolation
    if asked in ("none", "process") and asked != config.machine.isolation and not config.trusting:
        warn(
            f"{run.path} was made with --isolation {asked}, but a stored run cannot weaken this"
            f" machine's isolation. If you trust its bots, you may add --isolation {asked}."
        )
    return config


def reopen(host: Host, folder: RunFolder, beacon: str | None) -> PlannedRun:
    """Return a stored run with its own copies of the bots, and record its beacon and this host."""
    manifest = folder.manifest
    if manifest.kind != "tournament":
        raise TourneyError(f"{folder.path} is a practice game, which cannot be resumed.")
    check_known(manifest)
    check_same_game(manifest)
    manifest.settings.contest.check_playable()
    check_playable(Schedule.of(manifest).size)
    beacon = _settle_beacon(folder, beacon)
    entrants = [load_archived(folder.path, bot) for bot in manifest.entrants]
    host.check_may_run(*entrants)
    if not host.trusting:
        try:
            host.require(manifest.confinement)
        except RunnerFailure as error:
            error.add_note("If you trust its bots, add --isolation auto to go on all the same.")
            raise
    if manifest.plan not in (None, hash_document(make_plan(manifest))):
        raise TourneyError(
            f"{folder.path / MANIFEST} was edited, and no longer gives the plan that it holds."
            " Put it back as it was, or start a new run."
        )
    if manifest.digest is None:
        pythons = manifest.other_pythons  # `verify --rerun` allows for their sums of floats
        if this_python() not in python_versions(manifest):
            pythons += (platform.python_version(),)
        weakest = min(manifest.confinement, host.confinement, key=CONFINEMENTS.index)
        confinement = host.confinement if folder.is_blank else weakest
        folder.update(beacon=beacon, confinement=confinement, other_pythons=pythons)
    return PlannedRun(folder.manifest, entrants)


def _settle_beacon(folder: RunFolder, given: str | None) -> str | None:
    """Return the run's beacon: the one that it has, or the one that it waits for."""
    manifest = folder.manifest
    if given is None:
        if manifest.awaits_beacon:
            raise TourneyError(
                f"This run waits for its beacon: {shorten(manifest.beacon_source or '', 200)}."
                f" Once that is known: {command('run', '--resume', folder.path)} --beacon VALUE"
            )
        return manifest.beacon
    given = parse_beacon("--beacon", given)
    if manifest.beacon_source is None:
        raise TourneyError(
            "This run was not frozen with --beacon-source, so its plan has no place for a beacon."
        )
    if manifest.beacon not in (None, given):
        raise TourneyError(f"This run already has the beacon {manifest.beacon!r}, and keeps it.")
    return given
