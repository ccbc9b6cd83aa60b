"""Loading a bot once, to see whether it can play. Every command does so through `try_load`."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tourney.arena.pool import usable_cores
from tourney.bots.discovery import FoundBot
from tourney.bots.entrant import Entrant, name_key
from tourney.errors import RunnerFailure, TourneyError, unknown
from tourney.games import all_games
from tourney.games.registry import is_openspiel
from tourney.progress import counting, progress, warn
from tourney.sandbox.host import Host, private_paths
from tourney.sandbox.identity import other_classes_warning
from tourney.sandbox.protocol import Forfeit, Greeting
from tourney.settings import Config
from tourney.settings.params import convert_param, plain_value
from tourney.settings.workspace import SETTINGS
from tourney.text import join_words, shorten


class Loaded(NamedTuple):
    """A bot that can play."""

    entrant: Entrant
    """With its params, each in the type of its default."""
    greeting: Greeting
    warnings: list[str]


class Refusal(NamedTuple):
    """Why a bot cannot play."""

    name: str
    cause: Literal["files", "build", "load", "game", "params"]
    reason: str
    """For its sender, or for a list of bots. It may quote the bot."""
    entrant: Entrant | None = None
    """If its files could be read."""
    details: str = ""
    """Its traceback, or the compiler's messages."""
    output: str = ""

    def as_error(self) -> TourneyError:
        """Return the error for a bot that was named, without which a command cannot go on."""
        if self.cause == "game":
            reason = self.reason.removeprefix("It ")
            return TourneyError(f"{self.name} {reason} Give another bot, --game or --players.")
        verb = "cannot play" if self.cause == "build" else "does not load"
        start = "" if self.cause == "params" else f"{self.name} {verb}. "
        return TourneyError(start + self.reason)


def open_host(config: Config, *entrants: Entrant) -> Host:
    """Return a host that keeps bots out of the run's folder and these entrants' own files."""
    if config.machine.cluster and any(bot.cls for bot in entrants):
        raise TourneyError("A class cannot be sent to a cluster. Put it in a file, and name that.")
    places = [config.out, *(entrant.origin for entrant in entrants)]
    private = private_paths(*(Path(place) for place in places if place))
    host = Host(config.machine.isolation, private, config.trusting)
    if host.weakness:
        warn(f"Confinement is less than full: {host.weakness}.")
    return host


def try_load(
    host: Host, bot: Entrant | FoundBot, config: Config, any_game: bool = False
) -> Loaded | Refusal:
    """Read a bot, build and load it in confinement, and convert its params to their types.

    Unless `any_game` will do, it must play the contest's game at the contest's table.
    """
    try:
        entrant = bot if isinstance(bot, Entrant) else bot.read()
    except RunnerFailure:
        raise
    except TourneyError as error:
        return Refusal(bot.name, "files", str(error))
    typed = params_for(bot.name, config.params)
    inherited = entrant.params.keys() - typed.keys()  # from an earlier run
    params = params_for(bot.name, config.file_params) | entrant.params | typed
    entrant = entrant.with_params({key: plain_value(param) for key, param in params.items()})
    try:
        entrant = host.built(entrant)
    except Forfeit as fault:
        return Refusal(bot.name, "build", fault.reason, entrant, fault.traceback)
    with closing(host.player(entrant, config.limits)) as player:
        try:
            greeting = player.greet()
        except Forfeit as fault:
            output = player.take_evidence().printed()
            return Refusal(bot.name, "load", fault.reason, entrant, fault.traceback, output)
    contest = config.contest
    if not any_game and not greeting.plays(contest.game, contest.players, contest.options):
        return Refusal(bot.name, "game", wrong_game(greeting, config), entrant)
    values, warnings = {}, list(filter(None, [other_classes_warning(entrant, greeting)]))
    for key, param in params.items():
        try:
            values[key] = convert_param(bot.name, key, param, greeting)
        except TourneyError as error:
            if key not in inherited:
                where = "" if key in typed else f"{SETTINGS}: "
                return Refusal(bot.name, "params", f"{where}{error}", entrant)
            had = f"{key}={shorten(repr(param), 60)} that it had in the earlier run"
            warnings.append(f"{bot.name} plays without the param {had}. {error}")
    return Loaded(entrant.with_params(values), greeting, warnings)


def try_load_all(
    host: Host, bots: Sequence[Entrant | FoundBot], config: Config, any_game: bool = False
) -> list[Loaded | Refusal]:
    """Call `try_load` for each bot. Threads will do, as each only waits for a bot's process."""
    load_one = partial(try_load, host, config=config, any_game=any_game)
    if host.confinement == "none":
        return list(map(load_one, bots))
    threads = ThreadPoolExecutor(config.machine.jobs or usable_cores())
    try:
        with progress("Loading", len(bots), "bots") as advance:
            return list(counting(threads.map(load_one, bots), advance))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)  # on Ctrl-C, closing the host ends them


def load(host: Host, bot: Entrant, config: Config) -> Loaded:
    """Load a bot that was named. Raises TourneyError if it cannot play."""
    with progress(f"Loading {bot.name}", unit=""):
        result = try_load(host, bot, config)
    if isinstance(result, Refusal):
        raise result.as_error()
    return result


def wrong_game(greeting: Greeting, config: Config) -> str:
    """Return why a bot does not play the contest's game."""
    contest = config.contest
    if greeting.needs_openspiel and not is_openspiel(contest.game):
        return "It plays only OpenSpiel's games, as with --game openspiel:connect_four."
    if greeting.needs_sample and not contest.can_sample:
        if greeting.needs_openspiel:
            return f"It needs the whole state, some of which {contest.game} hides."
        return f"It needs view.sample, which {contest.game} does not have."
    games = join_words(greeting.games or (game.name for game in all_games()))
    seats = f", at tables of {join_words(greeting.players, 'or')}" if greeting.players else ""
    table = f"{contest.game} for {contest.players} players"
    return f"It plays only {games}{seats}, and this is {table}."


def params_for(bot: str, by_bot: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Return one bot's params, in whatever letter case its name was written."""
    own = (params for name, params in by_bot.items() if name_key(name) == name_key(bot))
    return {key: value for params in own for key, value in params.items()}


def check_param_names(config: Config, names: Iterable[str]) -> None:
    """Raise TourneyError if a `--param` is for a bot that is not among `names`."""
    known = {name_key(name): name for name in names}
    for name in config.params:
        if name_key(name) not in known:
            raise unknown("bot in --param", name, known.values())
