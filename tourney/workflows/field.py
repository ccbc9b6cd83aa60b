"""Who takes part: loading each entry once, confined, to see that it can play."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tourney.arena.runner import usable_cores
from tourney.entrants.discovery import FoundBot, find_all, with_params
from tourney.entrants.entrant import Entrant
from tourney.errors import TourneyError, unknown
from tourney.games import GAMES
from tourney.hosting.host import Host, private_paths
from tourney.hosting.protocol import Forfeit, Greeting
from tourney.runs.manifest import LeftOut
from tourney.settings import Config, Limits
from tourney.text import listed


def open_host(config: Config, *entrants: Entrant) -> Host:
    places = [config.out, *(entrant.origin for entrant in entrants)]
    return Host(config.isolation, private_paths(*(Path(place) for place in places if place)))


def greet(host: Host, entrant: Entrant, limits: Limits) -> Greeting | Forfeit:
    with closing(host.player(entrant, limits)) as player:
        try:
            return player.greet()
        except Forfeit as fault:
            host.check_disk()
            return fault


@dataclass
class Candidate:
    """A bot that was found, and either what it says of itself or why it does not load."""

    find: FoundBot
    entrant: Entrant | None = None
    greeting: Greeting | None = None
    problem: str = ""


def examine(host: Host, finds: Sequence[FoundBot], config: Config) -> list[Candidate]:
    def examine_one(find: FoundBot) -> Candidate:
        try:
            entrant = configured(find.read(), config)
        except TourneyError as error:
            return Candidate(find, problem=str(error))
        answer = greet(host, entrant, config)
        if isinstance(answer, Forfeit):
            return Candidate(find, entrant, problem=answer.reason)
        return Candidate(find, entrant, answer)

    if host.confinement == "none":
        return list(map(examine_one, finds))
    threads = ThreadPoolExecutor(config.jobs or usable_cores())
    try:
        return list(threads.map(examine_one, finds))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)  # on Ctrl-C, closing the host ends them


def configured(entrant: Entrant, config: Config) -> Entrant:
    return with_params(entrant, config.filed_params, config.params)


def admit(host: Host, entrant: Entrant, config: Config) -> Entrant:
    """A bot that was named, with its params. Raises TourneyError if it cannot play."""
    entrant = configured(entrant, config)
    answer = greet(host, entrant, config)
    if isinstance(answer, Forfeit):
        raise TourneyError(f"{entrant.name} does not load. {answer.reason}")
    if not answer.plays(config.game, config.players):
        raise TourneyError(f"{entrant.name} {plays_only(answer)}. Choose its --game and --players.")
    check_params(entrant, answer)
    return entrant


def plays_only(greeting: Greeting) -> str:
    seats = f", at tables of {listed(greeting.players, 'or')}" if greeting.players else ""
    return f"plays only {listed(greeting.games or GAMES)}{seats}"


def check_params(entrant: Entrant, greeting: Greeting) -> None:
    for key in entrant.params:
        if greeting.params and key not in greeting.params:
            raise unknown(f"param of {entrant.name}", key, greeting.params)


def check_param_names(config: Config, names: Sequence[str]) -> None:
    for name in config.params:
        if name not in names:
            raise unknown("bot in --param", name, names)


def quick_house(host: Host, config: Config, taken: Sequence[Entrant]) -> list[Entrant]:
    """The house bots that join unasked, strongest first."""
    names = {entrant.name.casefold() for entrant in taken}
    entrants = []
    for find in sorted(find_all(), key=lambda find: find.name != "greedy"):
        if find.is_house and not find.is_slow and not find.shadowed and find.name not in names:
            entrants.append(admit(host, find.read(), config))
    return entrants


@dataclass
class Field:
    entries: list[Entrant]
    against: list[Entrant]
    left_out: list[LeftOut] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def entrants(self) -> list[Entrant]:
        return sorted(self.entries + self.against, key=lambda entrant: entrant.name)


def assemble(host: Host, config: Config, named: list[Entrant], against: list[Entrant]) -> Field:
    """Raises TourneyError for a named bot that cannot play. One that was only found is left out."""
    hosts = {entrant.name.casefold(): entrant for entrant in against}
    for entrant in named:
        if hosts.get(entrant.name.casefold(), entrant) != entrant:
            raise TourneyError(
                f"Two different bots are named {entrant.name}. Rename one: NAME=BOT."
            )
    result = Field(
        [admit(host, entrant, config) for entrant in named if entrant.name.casefold() not in hosts],
        [admit(host, entrant, config) for entrant in against],
    )
    if not named:
        finds = [
            find for find in find_all() if not find.is_house and find.name.casefold() not in hosts
        ]
        _enter_found(result, examine(host, finds, config), config)
    if config.house or len(result.entries) < (1 if against else config.players):
        result.entries += quick_house(host, config, result.entrants)
    names = [entrant.name for entrant in result.entrants]
    check_param_names(config, names + [entry.bot for entry in result.left_out])
    for name in config.filed_params.keys() - names:
        result.notices.append(f"tourney.toml has params for {name}, which is not playing.")
    return result


def _enter_found(result: Field, candidates: list[Candidate], config: Config) -> None:
    elsewhere = []
    for candidate in candidates:
        if candidate.entrant is None or candidate.greeting is None:
            result.left_out.append(LeftOut(candidate.find.name, candidate.problem))
        elif candidate.greeting.plays(config.game, config.players):
            check_params(candidate.entrant, candidate.greeting)
            result.entries.append(candidate.entrant)
        else:
            elsewhere.append(candidate.find.name)
    if elsewhere:
        result.notices.append(
            f"Not entered, as not made for {config.game} with {config.players} players:"
            f" {listed(elsewhere)}."
        )
