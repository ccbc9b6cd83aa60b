"""Who plays in a run that is made with `--from`."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from tourney.entrants.discovery import FoundBot, find_all, resolve_all
from tourney.entrants.entrant import Entrant
from tourney.errors import TourneyError
from tourney.hosting.host import Host
from tourney.hosting.identity import other_classes_notice
from tourney.hosting.protocol import Greeting
from tourney.ratings.standings import Standing
from tourney.runs.archive import archived
from tourney.runs.log import Log
from tourney.runs.manifest import LeftOut, Manifest
from tourney.settings import Config
from tourney.settings.workspace import BOTS
from tourney.text import counted, listed
from tourney.workflows.tournament.field import (
    Field,
    admit,
    changed_since_filed,
    check_param_names,
    configured,
    house_bots,
    load_all,
    plays_only,
    typed_params,
)
from tourney.workflows.tournament.finals import best_first, gatecrashers


class Changes(NamedTuple):
    """The parent, and what is asked beyond the ordinary settings."""

    parent: Log
    update: bool = False
    without: Sequence[LeftOut] = ()
    top: int | None = None
    fresh_seed: bool = False


class NextField:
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
        final = self.old.parent
        if final and final.top and (back := [b.name for b in found if b.name in final.removed]):
            self.notices.append(
                f"{self.changes.parent.path} is a final, and --update brings back {listed(back)},"
                " who did not reach it. To update only finalists, name them in place of --update."
            )
        loaded = load_all(self.host, found, self.config)
        for bot, (entrant, answer) in zip(found, loaded, strict=True):
            key = bot.name.casefold()
            try:
                self._enter(self._playable(entrant, answer))
            except TourneyError as error:
                if key in self.bots:
                    self.notices.append(
                        f"The earlier {bot.name} plays, as the new one cannot. {error}"
                    )
                else:
                    self.left_out[key] = LeftOut(bot.name, str(error))

    def _playable(self, entrant: Entrant | None, answer: Greeting | str) -> Entrant:
        if entrant is None or isinstance(answer, str):
            raise TourneyError(str(answer))
        if not answer.plays(self.config.contest.game, self.config.contest.players):
            raise TourneyError(f"It {plays_only(answer)}.")
        self.notices += filter(None, [other_classes_notice(entrant, answer)])
        self.notices += changed_since_filed([entrant])
        return typed_params(self._under_its_old_name(entrant), answer, self.config)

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
