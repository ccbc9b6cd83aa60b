"""Planning a run: its manifest from the settings and the field, and its new folder."""

import secrets
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from tourney.arena.batch import Setup
from tourney.arena.field import Field
from tourney.arena.schedule import Schedule, check_playable
from tourney.bots.entrant import Entrant
from tourney.errors import TourneyError
from tourney.games.registry import describe_plugin
from tourney.log.archive import archive_folder
from tourney.log.folder import RunFolder, create_run, open_for_writing
from tourney.log.jsonl import read_back
from tourney.log.manifest import (
    MANIFEST,
    EntrantInfo,
    Manifest,
    ScheduleSize,
    Settings,
    commitment_to,
    stored_version,
    todays_versions,
)
from tourney.log.reader import Run
from tourney.log.record import FORMAT
from tourney.log.seal import hash_document, make_plan
from tourney.sandbox.host import Host
from tourney.sandbox.protocol import PROTOCOL
from tourney.settings import Config
from tourney.settings.workspace import LOGS


@dataclass
class PlannedRun:
    """A run that is ready to be played, or to be played on."""

    manifest: Manifest
    entrants: list[Entrant]
    parent: Run | None = None
    """The run that has some of its games already."""

    def change(self, **changes: object) -> None:
        """Replace some fields of the manifest."""
        self.manifest = msgspec.structs.replace(self.manifest, **changes)

    def setup(self, folder: Path | str = "") -> Setup:
        """Return what the run's batches share."""
        manifest = self.manifest
        return Setup(
            manifest.settings.contest,
            manifest.settings.limits,
            {entrant.name: entrant for entrant in self.entrants},
            str(folder),
            stored_version(manifest, "forfeits"),
        )


def random_seed() -> str:
    """Return a seed that nobody can guess."""
    return secrets.token_hex(16)


def plan_run(
    host: Host, config: Config, field: Field, seed: str, batch_rounds: int | None = None
) -> PlannedRun:
    """Plan a run of `field`. Raises TourneyError if its bots cannot fill the schedule."""
    entrants = field.entrants
    host.check_may_run(*entrants)
    against = tuple(entrant.name for entrant in entrants if entrant.key in field.against)
    contest = msgspec.structs.replace(config.contest, against=against)
    size = Schedule([entrant.name for entrant in entrants], contest, seed, batch_rounds).size
    config = msgspec.structs.replace(config, contest=contest)
    run = PlannedRun(new_manifest(host, config, seed, size, entrants), entrants)
    run.change(
        left_out=tuple(field.left_out.values()), disqualified=tuple(field.disqualified.values())
    )
    return run


def new_manifest(
    host: Host, config: Config, seed: str, size: ScheduleSize, entrants: list[Entrant]
) -> Manifest:
    """Return the manifest of a tournament that starts now."""
    return Manifest(
        format=FORMAT,
        kind="tournament",
        started=datetime.now(UTC).isoformat(timespec="microseconds"),
        seed=seed,
        commitment=commitment_to(seed),
        settings=Settings.of(config.contest, config.limits, config.machine),
        schedule=size,
        versions=todays_versions(config.contest, PROTOCOL),
        confinement="none" if any(bot.cls for bot in entrants) else host.confinement,
        entrants=tuple(map(describe_entrant, entrants)),
        left_out=(),
        plugin=describe_plugin(config.contest.game),
    )


def describe_entrant(bot: Entrant) -> EntrantInfo:
    """Return what a manifest holds of a bot, just as it will be read back."""
    info = EntrantInfo(bot.name, bot.hash, bot.origin, bot.entry, bot.params, bot.built)
    try:
        read_back({"entrants": [info]})  # as deep as it will lie in the manifest
    except TourneyError as error:
        raise TourneyError(
            f"The params of {bot.name} cannot be stored in {MANIFEST}: {error}."
            " Give the value as text, or put it in a file beside the bot."
        ) from None
    return read_back(info)


def create_folder(run: PlannedRun, out: str | None) -> AbstractContextManager[RunFolder]:
    """Create the run's folder with its plan fixed, and open it for writing."""
    check_playable(run.manifest.schedule)
    try:
        run.manifest = read_back(run.manifest)
    except TourneyError as error:
        raise TourneyError(f"This run's {MANIFEST} cannot be stored: {error}.") from None
    run.change(plan=hash_document(make_plan(run.manifest)))
    is_tournament = run.manifest.kind == "tournament"
    title = run.manifest.settings.game.replace(":", "-") if is_tournament else "practice"
    path = Path(out) if out else LOGS / f"{title}-{datetime.now():%Y%m%d-%H%M%S}"
    path = create_run(path, run.manifest, run.entrants, numbered=not out)
    run.entrants = [bot.copied_to(archive_folder(path, bot.name)) for bot in run.entrants]
    return open_for_writing(path)
