"""`run --from`: a new run with the settings, seed and bots of a finished one, and some changes."""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from tourney.entrants.discovery import BOTS, FoundBot, find_all, resolve_all
from tourney.entrants.entrant import Entrant
from tourney.errors import TourneyError
from tourney.hosting.host import CONFINEMENTS, Host
from tourney.ratings.table import Standing
from tourney.runs.archive import archived
from tourney.runs.lineage import parent_of
from tourney.runs.log import Log
from tourney.runs.manifest import LeftOut, Manifest
from tourney.runs.versions import check_known, pythons_of, this_python
from tourney.settings import MACHINE_KEYS, Config
from tourney.text import command, counted, listed
from tourney.workflows.field import (
    Field,
    admit,
    check_param_names,
    check_params,
    configured,
    house_bots,
    load_all,
    plays_only,
)
from tourney.workflows.finals import best_first, gatecrashers
from tourney.workflows.preparing import PreparedRun, prepare, random_seed
from tourney.workflows.resuming import check_same_game, python_notices
from tourney.workflows.trust import configure_for


class Changes(NamedTuple):
    """The parent, and what is asked beyond the ordinary settings."""

    parent: Log
    update: bool = False
    without: Sequence[LeftOut] = ()
    top: int | None = None
    fresh_seed: bool = False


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
    roster = _Roster(host, config, changes, old)
    field = roster.settle(named)
    fresh = changes.top or changes.fresh_seed
    seed = config.seed or (random_seed() if fresh else old.seed)
    same_deals = seed == old.seed and beacon_source is None
    run = prepare(host, config, field, seed, old.schedule.batch_rounds if same_deals else None)
    run.change(disqualified=tuple(roster.disqualified.values()), beacon_source=beacon_source)
    if same_deals:  # the games that are copied bring their history with them
        run.notices += python_notices(old)
        run.change(
            beacon_source=old.beacon_source,
            beacon=old.beacon,
            confinement=min(old.confinement, host.confinement, key=CONFINEMENTS.index),
            other_pythons=tuple(python for python in pythons_of(old) if python != this_python()),
        )
    run.parent, seal = changes.parent, changes.parent.seal or ""
    run.change(parent=parent_of(run.manifest, old, run.parent.path.as_posix(), seal, changes.top))
    return run


class _Roster:
    """Who plays in the new run. Names are compared in lower case, as a file system may."""

    def __init__(self, host: Host, config: Config, changes: Changes, old: Manifest) -> None:
        self.host, self.config, self.changes, self.old = host, config, changes, old
        self.archive = {
            bot.name.casefold(): archived(changes.parent.path, bot) for bot in old.entrants
        }
        self.bots = {
            key: configured(bot, config)
            for key, bot in self.archive.items()
            if bot.name not in old.settings.against or bot.name in config.contest.against
        }
        self.left_out = {entry.bot.casefold(): entry for entry in old.left_out}
        self.disqualified = {entry.bot.casefold(): entry for entry in old.disqualified}
        self.notices: list[str] = []

    def settle(self, named: list[Entrant]) -> Field:
        changes, config = self.changes, self.config
        dropped = [self._disqualify(entry) for entry in changes.without]
        against = self._benchmarks()
        ranked = best_first(changes.parent, dropped) if changes.top else []
        if changes.top:
            self._keep_the_best(ranked, changes.top, against)
        if changes.update:
            self._update({bot.name.casefold() for bot in named})
        for bot in named:
            if bot.name.casefold() in map(str.casefold, dropped):
                raise TourneyError(f"{bot.name} is both entered and --without. Choose one.")
            self._enter(admit(self.host, self._under_its_old_name(bot), config))
        self._call_the_roll()
        if config.house:
            for bot in house_bots(self.host, config, list(self.bots.values())):
                if bot.name.casefold() not in self.disqualified:
                    self._enter(bot)
        entries = [bot for key, bot in self.bots.items() if key not in against]
        if extra := gatecrashers(ranked, changes.top or 0, [bot.name for bot in entries]):
            raise TourneyError(f"{listed(extra)} did not reach the final. Raise --top.")
        check_param_names(config, [bot.name for bot in self.bots.values()])
        benchmarks = [self.bots[key] for key in against]
        return Field(entries, benchmarks, list(self.left_out.values()), self.notices)

    def _disqualify(self, entry: LeftOut) -> str:
        key = entry.bot.casefold()
        known = {key: bot.name for key, bot in self.archive.items()} | {
            key: other.bot for key, other in (self.left_out | self.disqualified).items()
        }
        if key not in known:
            raise self.changes.parent.no_such_bot(entry.bot, sorted(known.values()))
        self.bots.pop(key, None)
        self.left_out.pop(key, None)
        self.disqualified[key] = LeftOut(known[key], entry.reason)
        return known[key]

    def _benchmarks(self) -> set[str]:
        """The `against` bots. A name that the parent has means its copy."""
        words = [
            word for word in self.config.contest.against if word.casefold() not in self.archive
        ]
        outside = resolve_all(words)
        for bot in outside:
            self._enter(admit(self.host, bot, self.config))
        names = (*self.config.contest.against, *(bot.name for bot in outside))
        return {name.casefold() for name in names} & self.bots.keys()

    def _keep_the_best(self, ranked: list[Standing], top: int, against: set[str]) -> None:
        if top > len(ranked):
            raise TourneyError(f"--top {top} is more than the {counted(len(ranked), 'bot')} rated.")
        through = {row.bot.casefold() for row in ranked[:top]} | against
        self.bots = {key: bot for key, bot in self.bots.items() if key in through}
        last = ranked[top - 1]
        if top < len(ranked) and ranked[top].bot not in last.ahead_of:
            self.notices.append(
                f"The cut is close: the games do not show that {last.bot}, who is in the final,"
                f" is better than {ranked[top].bot}, who is not."
            )

    def _update(self, named: set[str]) -> None:
        """Take each entry in `bots/` that is new or changed, and that can play."""
        found = [bot for bot in find_all() if self._is_news(bot, named)]
        contest = self.config.contest
        for bot, (entrant, answer) in zip(
            found, load_all(self.host, found, self.config), strict=True
        ):
            key = bot.name.casefold()
            if not isinstance(answer, str) and not answer.plays(contest.game, contest.players):
                answer = f"It {plays_only(answer)}."
            if entrant and not isinstance(answer, str):
                check_params(entrant, answer)
                self._enter(self._under_its_old_name(entrant))
            elif key in self.bots:
                self.notices.append(
                    f"The earlier {bot.name} plays, as the new one cannot. {answer}"
                )
            else:
                self.left_out[key] = LeftOut(bot.name, str(answer))

    def _is_news(self, bot: FoundBot, named: set[str]) -> bool:
        key = bot.name.casefold()
        if not bot.origin.startswith(f"{BOTS}/") or key in named or key in self.disqualified:
            return False
        if key not in self.bots:
            return not self.changes.top
        with suppress(TourneyError):
            return bot.read().hash != self.bots[key].hash
        return True

    def _under_its_old_name(self, bot: Entrant) -> Entrant:
        return configured(bot.named(self.archive.get(bot.name.casefold(), bot).name), self.config)

    def _enter(self, bot: Entrant) -> None:
        key = bot.name.casefold()
        self.bots[key] = bot
        self.left_out.pop(key, None)
        if entry := self.disqualified.pop(key, None):
            self.notices.append(f"{entry.bot} was disqualified, and plays again as you named it.")

    def _call_the_roll(self) -> None:
        """Load those whose params, game or table size are new."""
        was, now = self.old.settings, self.config.contest
        everyone = (was.game, was.players) != (now.game, now.players)
        for key, bot in self.bots.items():
            if everyone or bot.name in self.config.params:
                self.bots[key] = admit(self.host, bot, self.config)
