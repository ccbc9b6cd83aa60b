"""Who takes part: loading each entry once, confined, to see that it can play."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from tourney.arena.runner import usable_cores
from tourney.course.ledger import read_accounts
from tourney.entrants.discovery import FoundBot, find_all, told_apart, with_params
from tourney.entrants.entrant import Entrant
from tourney.entrants.params import WANTED, converted
from tourney.entrants.paths import to_disk
from tourney.errors import TourneyError, unknown
from tourney.games import all_games
from tourney.hosting.host import Host, private_paths
from tourney.hosting.identity import other_classes_notice
from tourney.hosting.protocol import Forfeit, Greeting
from tourney.runs.manifest import LeftOut
from tourney.settings import Config, Limits
from tourney.text import command, listed, shortened


def open_host(config: Config, *entrants: Entrant) -> Host:
    places = [config.out, *(entrant.origin for entrant in entrants)]
    return Host(
        config.machine.isolation,
        private_paths(*(Path(to_disk(place)) for place in places if place)),
    )


def greet(host: Host, entrant: Entrant, limits: Limits) -> Greeting | Forfeit:
    with closing(host.player(entrant, limits)) as player:
        try:
            return player.greet()
        except Forfeit as fault:
            return fault


def load_all(
    host: Host, found: Sequence[FoundBot], config: Config
) -> list[tuple[Entrant | None, Greeting | str]]:
    """Each bot if it can be read, and what it says of itself or else why it does not load."""

    def load(bot: FoundBot) -> tuple[Entrant | None, Greeting | str]:
        try:
            entrant = configured(bot.read(), config)
        except TourneyError as error:
            return None, str(error)
        answer = greet(host, entrant, config.limits)
        return entrant, answer.reason if isinstance(answer, Forfeit) else answer

    if host.confinement == "none":
        return list(map(load, found))
    threads = ThreadPoolExecutor(config.machine.jobs or usable_cores())
    try:
        return list(threads.map(load, found))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)  # on Ctrl-C, closing the host ends them


def configured(entrant: Entrant, config: Config) -> Entrant:
    return with_params(entrant, config.filed_params, config.params)


def admit(host: Host, entrant: Entrant, config: Config) -> Entrant:
    """A bot that was named, with its params. Raises TourneyError if it cannot play."""
    return _admitted(host, entrant, config)[0]


def _admitted(host: Host, entrant: Entrant, config: Config) -> tuple[Entrant, Greeting]:
    entrant = configured(entrant, config)
    answer = _greeting_of(host, entrant, config.limits)
    if not answer.plays(config.contest.game, config.contest.players):
        raise TourneyError(
            f"{entrant.name} {plays_only(answer)}, and this is {config.contest.game} for"
            f" {config.contest.players} players. Give another bot, --game or --players."
        )
    return typed_params(entrant, answer, config), answer


def _greeting_of(host: Host, entrant: Entrant, limits: Limits) -> Greeting:
    answer = greet(host, entrant, limits)
    if isinstance(answer, Forfeit):
        raise TourneyError(f"{entrant.name} does not load. {answer.reason}")
    return answer


def plays_only(greeting: Greeting) -> str:
    seats = f", at tables of {listed(greeting.players, 'or')}" if greeting.players else ""
    return f"plays only {listed(greeting.games or (game.name for game in all_games()))}{seats}"


def typed_params(entrant: Entrant, greeting: Greeting, config: Config) -> Entrant:
    """With each param's value in the type of its default. Raises TourneyError."""
    params, texts = {}, config.param_texts.get(entrant.name, {})
    for key, value in entrant.params.items():
        if greeting.params and key not in greeting.params:
            raise unknown(f"param of {entrant.name}", key, greeting.params)
        kind = greeting.param_types.get(key)
        try:
            params[key] = converted(value, kind, texts.get(key))
        except ValueError:
            raise TourneyError(
                f"The param {entrant.name}.{key} takes {WANTED[kind]},"
                f" not {shortened(repr(value), 60)}."
                + " To take fractions, the bot needs a default such as 3.0."
                * (kind == "int" and isinstance(value, float))
            ) from None
    return msgspec.structs.replace(entrant, params=params)


def typed_if_it_loads(host: Host, entrant: Entrant, config: Config) -> Entrant:
    answer = greet(host, entrant, config.limits) if entrant.params else None
    return typed_params(entrant, answer, config) if isinstance(answer, Greeting) else entrant


def check_param_names(config: Config, names: Sequence[str]) -> None:
    for name in config.params:
        if name not in names:
            raise unknown("bot in --param", name, names)


def house_bots(
    host: Host, config: Config, taken: Sequence[Entrant], least: int = 0
) -> list[Entrant]:
    """The quick house bots that play this game, strongest first.

    If those are fewer than `least`, `search` joins them, and then copies of `random`.
    """
    names = {entrant.name.casefold() for entrant in taken}
    house = {bot.name: bot for bot in find_all() if bot.is_house and not bot.shadowed}
    entrants: list[Entrant] = []
    for bot in sorted(house.values(), key=lambda bot: (bot.is_slow, bot.name != "greedy")):
        if bot.name not in names and (len(entrants) < least or not bot.is_slow):
            entrant = configured(bot.read(), config)
            greeting = _greeting_of(host, entrant, config.limits)
            if greeting.plays(config.contest.game, config.contest.players):
                entrants.append(typed_params(entrant, greeting, config))
    copies = [house["random"].read()] * (least - len(entrants)) if "random" in house else []
    return told_apart([*taken, *entrants, *copies])[len(taken) :]


@dataclass
class Field:
    entries: list[Entrant]
    against: list[Entrant]
    left_out: list[LeftOut] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def entrants(self) -> list[Entrant]:
        return sorted(self.entries + self.against, key=lambda entrant: entrant.name)

    def enter(self, entrant: Entrant, greeting: Greeting) -> None:
        self.entries.append(entrant)
        if notice := other_classes_notice(entrant, greeting):
            self.notices.append(notice)


def assemble(host: Host, config: Config, named: list[Entrant], against: list[Entrant]) -> Field:
    """Raises TourneyError for a named bot that cannot play. One that was only found is left out."""
    hosts = {entrant.name.casefold(): entrant for entrant in against}
    for entrant in named:
        if hosts.get(entrant.name.casefold(), entrant) != entrant:
            raise TourneyError(
                f"Two different bots are named {entrant.name}. Rename one: NAME=BOT."
            )
    result = Field([], [admit(host, entrant, config) for entrant in against])
    for entrant in named:
        if entrant.name.casefold() not in hosts:
            result.enter(*_admitted(host, entrant, config))
    if not named:
        finds = [
            find for find in find_all() if not find.is_house and find.name.casefold() not in hosts
        ]
        _enter_found(result, host, finds, config)
    missing = (1 if against else config.contest.players) - len(result.entries)
    if config.house or missing > 0:
        result.entries += house_bots(host, config, result.entrants, 0 if against else missing)
    names = [entrant.name for entrant in result.entrants]
    check_param_names(config, names + [entry.bot for entry in result.left_out])
    for name in config.filed_params.keys() - names:
        result.notices.append(f"tourney.toml has params for {name}, which is not playing.")
    result.notices += changed_since_filed(result.entrants)
    return result


def changed_since_filed(entrants: Sequence[Entrant]) -> list[str]:
    """A warning for each bot in `bots/` that is no longer what its sender handed in."""
    try:
        filed = {account.filed.path: account.filed for account in read_accounts() if account.filed}
    except TourneyError as error:
        return [f"Cannot tell whether any bot has changed since it was filed. {error}"]
    return [
        f"{entrant.origin} has changed since it was filed, and plays as it is now."
        f" To record the change: {command('submit', entrant.origin)}"
        for entrant in entrants
        if entrant.origin in filed and filed[entrant.origin].hash != entrant.hash
    ]


def _enter_found(result: Field, host: Host, found: list[FoundBot], config: Config) -> None:
    game, players = config.contest.game, config.contest.players
    for bot, (entrant, greeting) in zip(found, load_all(host, found, config), strict=True):
        if entrant is None or isinstance(greeting, str):
            result.left_out.append(LeftOut(bot.name, str(greeting)))
        elif greeting.plays(game, players):
            result.enter(typed_params(entrant, greeting, config), greeting)
        else:
            reason = f"It {plays_only(greeting)}. It is not made for {game} with {players} players."
            result.left_out.append(LeftOut(bot.name, reason))
