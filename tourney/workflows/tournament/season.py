"""`run --from`: a new run with the settings, seed and bots of a finished one, and some changes."""

from collections import deque
from collections.abc import Mapping
from typing import Any

import msgspec

from tourney.entrants.entrant import Entrant
from tourney.errors import TourneyError
from tourney.hosting.host import CONFINEMENTS, Host
from tourney.runs.lineage import parent_of
from tourney.runs.log import Log
from tourney.runs.manifest import Manifest
from tourney.runs.versions import check_known, pythons_of, this_python
from tourney.settings import MACHINE_KEYS, Config
from tourney.text import command
from tourney.workflows.tournament.entering import Changes, NextField
from tourney.workflows.tournament.preparing import PreparedRun, prepare, random_seed
from tourney.workflows.tournament.resume import check_same_game, python_notices
from tourney.workflows.trust import configure_for


def finished(parent: Log) -> Manifest:
    """Reads the parent to its end. Raises TourneyError unless it is whole and as it was sealed."""
    manifest = parent.manifest
    if manifest is None or manifest.kind != "tournament":
        raise TourneyError(f"{parent.path} is not a tournament's folder, which --from needs.")
    if parent.unfinished:
        raise TourneyError(
            f"{parent.path} is not finished. Finish it first:"
            f" {command('run', '--resume', parent.path)}"
        )
    check_known(manifest)
    if parent.seal is None:
        deque(parent, maxlen=0)
    if parent.digest != manifest.digest or manifest.plan not in (None, parent.plan):
        raise TourneyError(
            f"{parent.path} was changed after it was played."
            f" To see how: {command('verify', parent.path)}"
        )
    return manifest


def configure_from(changes: Changes, flags: Mapping[str, Any]) -> Config:
    """The parent's settings under the flags. Of `tourney.toml`, only what the parent cannot say."""
    old = finished(changes.parent)
    logged = msgspec.structs.asdict(old.settings)
    del logged["isolation"]
    if changes.top or flags.keys() & {"against", "tables"}:  # a schedule of its own
        logged |= {"against": (), "tables": None}
    keys = (*MACHINE_KEYS, "filed_params")
    config = configure_for(changes.parent, flags, logged, keys, to_play_on=True)
    params = config.filed_params | {entrant.name: entrant.params for entrant in old.entrants}
    return msgspec.structs.replace(config, filed_params=params)


def derive(
    host: Host, config: Config, named: list[Entrant], changes: Changes, beacon_source: str | None
) -> PreparedRun:
    old = finished(changes.parent)
    if config.contest.game == old.settings.game:
        check_same_game(old)
    entering = NextField(host, config, changes, old)
    field = entering.settle(named)
    fresh = changes.top or changes.fresh_seed
    seed = config.seed or (random_seed() if fresh else old.seed)
    same_deals = seed == old.seed and beacon_source is None
    run = prepare(host, config, field, seed, old.schedule.batch_rounds if same_deals else None)
    run.change(disqualified=tuple(entering.disqualified.values()), beacon_source=beacon_source)
    if same_deals:  # the games that are copied bring their history with them
        run.notices += python_notices(old)
        run.change(
            beacon_source=old.beacon_source,
            beacon=old.beacon,
            confinement=min(old.confinement, host.confinement, key=CONFINEMENTS.index),
            other_pythons=tuple(python for python in pythons_of(old) if python != this_python()),
        )
    elif beacon_source is None:
        run.notices += _fresh_deal_notices(old, config)
    run.parent, seal = changes.parent, changes.parent.seal or ""
    run.change(parent=parent_of(run.manifest, old, run.parent.path.as_posix(), seal, changes.top))
    return run


def _fresh_deal_notices(old: Manifest, config: Config) -> list[str]:
    notices = []
    if config.seed:
        notices.append(
            "You chose this seed. If an earlier run used it, a bot may have been written knowing"
            " the deals. To rule that out, give --fresh-seed in place of --seed."
        )
    if old.beacon_source is not None:
        notices.append(
            "The parent had a beacon, but this run has none."
            " To have one again, add --freeze and --beacon-source."
        )
    return notices
