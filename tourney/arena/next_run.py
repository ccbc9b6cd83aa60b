"""`run --from`: a new run with the settings and bots of a finished one, and some changes."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from tourney.arena.field import MISSED_THE_FINAL, Field, choose_field
from tourney.arena.loading import load
from tourney.arena.planning import PlannedRun, describe_entrant, plan_run, random_seed
from tourney.arena.resume import check_same_game, configure_from_run
from tourney.bots.entrant import Entrant, name_key
from tourney.bots.submitted import WITHDRAWN, submitted_hash
from tourney.errors import TourneyError
from tourney.log.archive import load_archived
from tourney.log.lineage import compare_with_parent, version_key
from tourney.log.manifest import LeftOut, check_known, python_versions, this_python
from tourney.log.reader import Run
from tourney.progress import warn
from tourney.ratings.standings import Standing
from tourney.ratings.table import standings
from tourney.sandbox.host import CONFINEMENTS, Host
from tourney.settings import MACHINE_KEYS, Config
from tourney.text import command, join_words, pluralize


class Changes(NamedTuple):
    """The parent, and what is asked beyond the ordinary settings."""

    parent: Run
    update: bool = False
    without: Sequence[LeftOut] = ()
    withdrawn: Sequence[str] = ()
    top: int | None = None
    fresh_seed: bool = False


def configure_next_run(changes: Changes, flags: Mapping[str, Any]) -> Config:
    """Return the parent's settings under the flags. `tourney.toml` adds only what it cannot say."""
    logged = asdict(changes.parent.manifest.settings)
    del logged["isolation"]
    if changes.top or flags.keys() & {"against", "tables"}:  # a schedule of its own
        logged |= {"against": (), "tables": None}
    return configure_from_run(changes.parent, flags, logged, (*MACHINE_KEYS, "params"))


def plan_next_run(
    host: Host,
    config: Config,
    named: Sequence[Entrant],
    against: Sequence[Entrant],
    changes: Changes,
    beacon_source: str | None,
) -> PlannedRun:
    """Plan a run from its parent. It keeps the parent's deals only if no bot is new or changed."""
    parent, old = changes.parent, changes.parent.manifest
    _check_finished(parent)
    if config.contest.game == old.settings.game:
        check_same_game(old)
    field = _next_field(host, config, named, against, changes)
    known = {(bot.name, version_key(bot)) for bot in old.entrants}
    # The author of a new version may have seen the parent's deals.
    has_new_version = any(
        (bot.name, version_key(describe_entrant(bot))) not in known for bot in field.entrants
    )
    fresh = has_new_version or changes.top or changes.fresh_seed
    seed = config.seed or (random_seed() if fresh else old.seed)
    same_deals = seed == old.seed and beacon_source is None
    run = plan_run(host, config, field, seed, old.schedule.batch_rounds if same_deals else None)
    run.change(beacon_source=beacon_source)
    if same_deals:  # the games that are copied bring their history with them
        run.change(
            beacon_source=old.beacon_source,
            beacon=old.beacon,
            confinement=min(old.confinement, host.confinement, key=CONFINEMENTS.index),
            other_pythons=tuple(each for each in python_versions(old) if each != this_python()),
        )
    elif config.seed and not beacon_source:
        warn(
            "You chose this seed. If an earlier run used it, a bot may have been written knowing"
            " the deals. To rule that out, leave out --seed."
        )
    if old.beacon_source and not run.manifest.beacon_source:
        warn(
            "The parent had a beacon, but this run has none."
            " To have one again, add --freeze and --beacon-source."
        )
    run.parent, place, seal = parent, parent.path.as_posix(), parent.seal or ""
    run.change(parent=compare_with_parent(run.manifest, old, place, seal, changes.top))
    return run


def ranked_entries(run: Run, without: Collection[str]) -> list[Standing]:
    """Return a run's entries, in the order of its table."""
    table = standings(run, [name for name in without if name in run.names])
    return [line.row for line in table.sections()[0].lines]


def unqualified(ranked: list[Standing], top: int, entries: Collection[str]) -> list[str]:
    """Return the entries that did not reach a final, and play in it all the same."""
    return [row.bot for row in ranked[top:] if row.bot in entries]


def _check_finished(run: Run) -> None:
    """Raise TourneyError unless a run is whole, and as it was sealed."""
    if run.unfinished:
        raise TourneyError(
            f"{run.path} is not finished. Finish it first: {command('run', '--resume', run.path)}"
        )
    check_known(run.manifest)
    if run.digest != run.manifest.digest or run.manifest.plan not in (None, run.plan):
        raise TourneyError(
            f"{run.path} was changed after it was played. To see how: {command('verify', run.path)}"
        )


def _next_field(
    host: Host,
    config: Config,
    named: Sequence[Entrant],
    against: Sequence[Entrant],
    changes: Changes,
) -> Field:
    """Return the parent's field, less the bots that are removed and with those that are new."""
    field = _inherit_field(changes.parent, config.contest.against)
    removed = _remove(field, changes, {bot.key for bot in named})
    for bot in named:
        if bot.key in removed:
            flag = "--without" if bot.key in field.disqualified else "--withdraw"
            raise TourneyError(f"{bot.name} is both entered and {flag}. Choose one.")
    ranked = ranked_entries(changes.parent, removed.values()) if changes.top else []
    if changes.top:
        _keep_the_best(field, ranked, changes.top)

    was, now = changes.parent.manifest.settings, config.contest
    is_new_table = (was.game, was.players) != (now.game, now.players)
    new_params = set(map(name_key, config.params))
    to_check = [bot for key, bot in field.bots.items() if is_new_table or key in new_params]
    field.is_closed = bool(changes.top)
    choose_field(host, config, named, against, field, search=changes.update)
    for bot in to_check:
        if field.bots[bot.key] is bot:
            field.enter(load(host, bot, replace(config, file_params={})))

    entries = [bot.name for bot in field.entrants if bot.key not in field.against]
    if extra := unqualified(ranked, changes.top or 0, entries):
        raise TourneyError(f"{join_words(extra)} did not reach the final. Raise --top.")
    return field


def _inherit_field(parent: Run, against: Collection[str]) -> Field:
    """Return the parent's field, without the benchmarks that are no longer in `against`."""
    old = parent.manifest
    earlier = {name_key(bot.name): load_archived(parent.path, bot) for bot in old.entrants}
    benchmarks = earlier.keys() & map(name_key, against)
    retired = set(map(name_key, old.settings.against)) - benchmarks
    disqualified = {name_key(entry.bot): entry for entry in old.disqualified}
    missed = old.parent.removed if old.parent and old.parent.top else ()
    absent = (*(LeftOut(name, MISSED_THE_FINAL) for name in missed), *old.left_out)
    return Field(
        bots={key: bot for key, bot in earlier.items() if key not in retired},
        against=benchmarks,
        left_out={
            key: entry
            for entry in absent
            if (key := name_key(entry.bot)) not in disqualified and key not in earlier
        },
        disqualified=disqualified,
        earlier=earlier,
    )


def _remove(field: Field, changes: Changes, named: Collection[str]) -> dict[str, str]:
    """Disqualify and withdraw bots, and return their names by key.

    An update or a final also drops the bots that the contest has taken out, unless they are named.
    """
    names = {key: entry.bot for key, entry in (field.left_out | field.disqualified).items()}
    names |= {key: bot.name for key, bot in field.earlier.items()}
    removed = {}
    for entry in changes.without:
        if (key := name_key(entry.bot)) not in names:
            raise changes.parent.no_such_bot(entry.bot, sorted(names.values()))
        field.left_out.pop(key, None)
        field.disqualified[key], removed[key] = LeftOut(names[key], entry.reason), names[key]
    for name in map(changes.parent.resolve_name, changes.withdrawn):
        if (key := name_key(name)) in field.disqualified:
            raise TourneyError(f"{name} is both --without and --withdraw. Choose one.")
        field.left_out[key] = LeftOut(name, "It was withdrawn.", field.earlier[key].hash)
        removed[key] = name
    for key, bot in field.bots.items() if changes.update or changes.top else ():
        if submitted_hash(bot.name) == WITHDRAWN and key not in (*removed, *named):
            field.left_out[key], removed[key] = LeftOut(bot.name, "It was withdrawn."), bot.name
    field.bots = {key: bot for key, bot in field.bots.items() if key not in removed}
    field.against -= removed.keys()
    return removed


def _keep_the_best(field: Field, ranked: list[Standing], top: int) -> None:
    """Cut the field down to the best `top` entries and the benchmarks."""
    if top > len(ranked):
        raise TourneyError(f"--top {top} is more than the {pluralize(len(ranked), 'bot')} rated.")
    through = {name_key(row.bot) for row in ranked[:top]} | field.against
    field.bots = {key: bot for key, bot in field.bots.items() if key in through}
    if top < len(ranked) and ranked[top].bot not in ranked[top - 1].ahead_of:
        warn(
            f"The cut is close: the games do not show that {ranked[top - 1].bot}, who is in the"
            f" final, is better than {ranked[top].bot}, who is not."
        )
