"""Making a run the result that the site shows."""

import zipfile
from pathlib import Path

import msgspec

from tourney.bots.paths import join_some
from tourney.contest.store import Store
from tourney.errors import TourneyError
from tourney.log.manifest import STANDINGS_FILE
from tourney.log.reader import Log
from tourney.progress import warn
from tourney.ratings.standings import Standings
from tourney.settings import Config
from tourney.settings.workspace import STORE
from tourney.verify.export import export_run


class Final(msgspec.Struct, frozen=True):
    """The run that was published."""

    run: str
    plan: str
    seal: str
    hashes: dict[str, str]
    """Of each entry that played, by its bot's name."""
    absent: dict[str, str]
    """Why each bot was left out or disqualified, which only its own sender is told."""

    @property
    def public_copy(self) -> Path:
        return STORE / "published" / f"{self.seal}.zip"

    def read_table(self) -> Standings:
        """Return the table of the public copy, which has nothing private."""
        with zipfile.ZipFile(self.public_copy) as archive:
            return msgspec.json.decode(archive.read(STANDINGS_FILE), type=Standings)


def read_final(store: Store) -> Final | None:
    """Return the run that is published, if one is."""
    return msgspec.convert(store.setting("final"), Final | None)


def publish(store: Store, config: Config, log: Log) -> Final:
    """Make a finished tournament the site's result. A server that is running follows at once."""
    run = log.as_tournament("a final result")
    manifest, settings = run.manifest, run.manifest.settings
    if settings.game != config.contest.game:
        raise TourneyError(f"{run.path} plays {settings.game}, and not this contest's game.")
    if not run.path.is_dir():
        raise TourneyError(f"Name the run's folder, as {run.path} has too little for feedback.")
    folder, here = run.path.resolve(), Path.cwd()
    final = Final(
        str(folder.relative_to(here) if folder.is_relative_to(here) else folder),
        run.plan,
        run.seal or "",
        {bot.name: bot.hash for bot in manifest.entrants if bot.name not in settings.against},
        {one.bot: one.reason for one in (*manifest.left_out, *manifest.disqualified)},
    )
    if not final.public_copy.exists():
        export_run(run, final.public_copy)  # the site decides whether to offer it
    missed = [
        one.label
        for one in store.participants("counting")
        if one.is_playing and one.bot not in final.absent
        if final.hashes.get(one.bot) != store.submissions("id = ?", one.counting)[0].hash
    ]
    if missed:
        warn(f"This run did not play the version that counts of {join_some(missed)}.")
    if not config.terms.real_names and store.participants("public_name != bot"):
        warn("Some bots are named after people, so the site offers no files of this run.")
    store.remember("final", final)
    return final
