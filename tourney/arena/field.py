"""Choosing the field: the bots that take part in a run."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from tourney.arena.loading import Loaded, Refusal, check_param_names, load, try_load, try_load_all
from tourney.bots.discovery import FoundBot, find_all
from tourney.bots.entrant import Entrant, make_names_unique, name_key
from tourney.bots.submitted import check_no_upload_waits, submitted_hash
from tourney.errors import TourneyError
from tourney.log.manifest import LeftOut
from tourney.progress import warn
from tourney.sandbox.host import Host
from tourney.settings import Config
from tourney.settings.workspace import BOTS
from tourney.text import command

MISSED_THE_FINAL = "It did not reach the final."


@dataclass
class Field:
    """The bots that play, and those that do not. Each is held under the key of its name."""

    bots: dict[str, Entrant] = field(default_factory=dict)
    against: set[str] = field(default_factory=set)
    """Those of the bots that are the benchmarks of a gauntlet."""
    left_out: dict[str, LeftOut] = field(default_factory=dict)
    disqualified: dict[str, LeftOut] = field(default_factory=dict)
    earlier: dict[str, Entrant] = field(default_factory=dict)
    """With `--from`, the versions that played in the parent."""
    is_closed: bool = False
    """Whether a search may only update its bots, as in a final."""

    @classmethod
    def of(cls, entries: Sequence[Entrant], against: Sequence[Entrant] = ()) -> "Field":
        """Return the field of these bots, which are loaded already."""
        return cls({bot.key: bot for bot in (*entries, *against)}, {bot.key for bot in against})

    @property
    def entrants(self) -> list[Entrant]:
        return sorted(self.bots.values(), key=lambda entrant: entrant.name)

    def enter(self, loaded: Loaded) -> None:
        """Let a bot play, in place of any other with its name."""
        key = loaded.entrant.key
        self.bots[key] = loaded.entrant
        self.left_out.pop(key, None)
        for warning in loaded.warnings:
            warn(warning)
        if entry := self.disqualified.pop(key, None):
            warn(f"{entry.bot} was disqualified, and plays again as you named it.")

    def refuse(self, refusal: Refusal) -> None:
        """Leave out a bot that cannot play, unless an earlier version of it can."""
        if refusal.cause == "params":  # the organiser's mistake, and not the author's
            raise refusal.as_error()
        if (key := name_key(refusal.name)) in self.bots:
            warn(f"The earlier {refusal.name} plays, as the new one cannot. {refusal.reason}")
        else:
            self.left_out[key] = LeftOut(refusal.name, refusal.reason)

    def as_next_version(self, bot: Entrant) -> Entrant:
        """Return `bot` with the name and the params of its earlier version, if it has one."""
        old = self.earlier.get(bot.key)
        if old and old.built and old.hash == bot.hash:  # another build might give other bytes
            return old
        return bot.named(old.name).with_params(old.params) if old else bot

    def may_enter(self, bot: FoundBot) -> bool:
        """Return whether a bot that was found is new or changed, and is not barred."""
        absent = self.left_out.get(bot.key)
        if bot.key in self.disqualified or (absent and absent.reason == MISSED_THE_FINAL):
            return False
        if self.is_closed and bot.key not in self.bots:
            return False
        known = self.bots[bot.key].hash if bot.key in self.bots else absent and absent.withdrawn
        with suppress(TourneyError):  # loading it will give the reason
            return not known or bot.read().hash != known
        return True


def choose_field(
    host: Host,
    config: Config,
    named: Sequence[Entrant],
    against: Sequence[Entrant],
    field: Field,
    search: bool,
) -> Field:
    """Add to `field` the bots that are named, those that a `search` finds, and the house bots.

    A named bot that cannot play raises TourneyError. One that was only found is left out.
    """
    chosen = {bot.key: bot for bot in against}
    field.against |= chosen.keys()
    for bot in named:
        if chosen.setdefault(bot.key, bot) != bot:
            raise TourneyError(f"Two different bots are named {bot.name}. Rename one: NAME=BOT.")
    for bot in chosen.values():
        old = field.earlier.get(bot.key)
        # The file has no say in the params of a version that has played before.
        own = replace(config, file_params={}) if old and old.hash == bot.hash else config
        field.enter(load(host, field.as_next_version(bot), own))
    if search:
        _enter_found(host, config, field, chosen.keys())
    _enter_house(host, config, field)
    check_param_names(config, [*(bot.name for bot in field.entrants), *field.left_out])
    for name in config.file_params:
        if name_key(name) not in field.bots and not field.earlier:
            warn(f"tourney.toml has params for {name}, which is not playing.")
    for bot in field.entrants:
        is_in_bots = bot.origin.removesuffix(".py") == f"{BOTS}/{bot.name}"
        is_changed = is_in_bots and submitted_hash(bot.name) not in (None, bot.hash)
        if is_changed and bot.key not in field.earlier:
            warn(
                f"{bot.origin} has changed since it was submitted, and plays as it is now."
                f" To record the change: {command('submit', bot.origin)}"
            )
    return field


def _enter_found(host: Host, config: Config, field: Field, settled: Collection[str]) -> None:
    """Enter what is new in `bots/` and, in a run with no parent, the bots of plugins."""
    check_no_upload_waits()
    found = []
    for bot in find_all():
        if bot.is_house or bot.key in settled or (field.earlier and not bot.is_local):
            continue
        if bot.shadowed:  # it is not listed as left out, since a bot with its name plays
            warn(f"The {bot.origin} is left out, as {bot.name} is taken.")
        elif field.may_enter(bot):
            found.append(bot._replace(read=partial(_read_next_version, field, bot)))
    for result in try_load_all(host, found, config):
        if isinstance(result, Loaded):
            field.enter(result)
        else:
            field.refuse(result)


def _read_next_version(field: Field, bot: FoundBot) -> Entrant:
    return field.as_next_version(bot.read())


def _enter_house(host: Host, config: Config, field: Field) -> None:
    """Enter the house bots if they were asked for, or if a new run cannot fill a table."""
    entries = len(field.bots.keys() - field.against)
    missing = 0 if field.earlier else (1 if field.against else config.contest.sides) - entries
    if config.house or missing > 0:
        for bot in house_bots(host, config, field.entrants, 0 if field.against else missing):
            absent = field.left_out.get(bot.key)
            if bot.key not in field.disqualified and not (absent and field.earlier):
                field.bots[bot.key] = bot


def house_bots(
    host: Host, config: Config, taken: Collection[Entrant], least: int = 0
) -> list[Entrant]:
    """Return the quick house bots that play this game, strongest first.

    If those are fewer than `least`, `search` joins them, and then copies of `random`.
    """
    keys = {entrant.key for entrant in taken}
    house = {bot.name: bot for bot in find_all() if bot.is_house and not bot.shadowed}
    entrants: list[Entrant] = []
    for bot in sorted(house.values(), key=lambda bot: (bot.is_slow, bot.name != "greedy")):
        if bot.key not in keys and (len(entrants) < least or not bot.is_slow):
            result = try_load(host, bot, config)
            if isinstance(result, Loaded):
                entrants.append(result.entrant)
            elif result.cause != "game":
                raise result.as_error()
    copies = [house["random"].read()] * (least - len(entrants)) if "random" in house else []
    return make_names_unique([*taken, *entrants, *copies])[len(taken) :]
