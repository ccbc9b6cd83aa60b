"""Tuning a bot: a gauntlet for each generation of the search, and a last one on new deals."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import factorial
from typing import Any

from msgspec.structs import asdict, replace

from tourney.arena.batch import Setup
from tourney.arena.field import house_bots
from tourney.arena.loading import Loaded, load, open_host
from tourney.arena.planning import random_seed
from tourney.arena.play import open_pool, play
from tourney.arena.schedule import BATCH_ROUNDS, Schedule
from tourney.arena.tournament import as_list
from tourney.author.compare import MARGIN, configure_call, judge, load_opponents, log_warnings
from tourney.bots.discovery import AnyBot, resolve
from tourney.bots.entrant import Entrant, make_names_unique, name_key
from tourney.errors import TourneyError
from tourney.log.record import Played
from tourney.progress import note, progress, warn
from tourney.ratings.sequential import fixed_interval
from tourney.ratings.tally import Tally
from tourney.settings import Config, check_range
from tourney.settings.params import convert_param
from tourney.tuning.ranges import USAGE, Range, as_param, make_range
from tourney.tuning.report import Tuning, list_forfeits
from tourney.tuning.search import POPULATION, Params, run_search, start_search

GAMES = 20_000
SEARCH_SHARE = 0.75  # of the games. The rest check what the search found
_MAX_GAMES = 10_000_000
_MAX_RANGES = 50


def tune(
    bot: AnyBot,
    params: Mapping[str, Any],
    *,
    against: AnyBot | Sequence[AnyBot] = (),
    games: int = GAMES,
    **settings: Any,
) -> Tuning:
    """Search for a bot's best params, as `tourney tune` does. It needs the extra `tune`.

    In `params`, a tuple such as `(2, 5)` is a range, a list holds choices, and text is read as
    `--param` reads it. The result has the keys of that command's `--json` as attributes. If you
    interrupt it, it returns the best params so far. The bots and settings are those of `compare`,
    but it keeps no games.
    """
    if not isinstance(params, Mapping) or type(games) is not int:
        raise TourneyError('params is a dict, such as {"tokens": (2, 5)}, and games is an int.')
    result = tune_bot(configure_call("tune", settings, "out"), bot, params, as_list(against), games)
    log_warnings(list_forfeits(result))
    return result


def tune_bot(
    config: Config, bot: AnyBot, params: Mapping[str, Any], against: Sequence[AnyBot], games: int
) -> Tuning:
    """Search the ranges in `params`, and check the best against the bot's defaults."""
    config.contest.check_playable()
    entrant, opponents = resolve(bot).with_private_copy(), list(map(resolve, against))
    seed = config.seed or random_seed()
    note(f"Tuning {entrant.name}, on the seed {seed}.")
    own, config = _split_params(params, entrant, config)
    with open_host(config, entrant, *opponents) as host:
        entrant, ranges = _read_ranges(load(host, entrant, config), own)
        search = start_search(ranges, seed)
        opponents = opponents or house_bots(host, config, [], 1)[:1]
        opponents = load_opponents(host, config, [entrant], opponents)
        names = tuple(opponent.name for opponent in opponents)
        contest = replace(config.contest, against=names)
        per_round = Schedule([entrant.name], contest, seed).size.games_per_round
        check_range("--games", games, round(POPULATION * per_round / SEARCH_SHARE) + 1, _MAX_GAMES)
        setup = Setup(contest, config.limits, dict(zip(names, opponents, strict=True)))
        result = Tuning(entrant.name, contest.game, contest.players, seed, names)
        with open_pool(host, config.machine) as pool, progress("Tuning", games) as advance:
            tuner = _Tuner(partial(play, pool, advance=advance), setup, entrant, result)
            try:
                run_search(search, tuner.play_generation, int(SEARCH_SHARE * games), per_round)
                tuner.check(search.best(), (games - result.search_games) // (2 * per_round))
            except KeyboardInterrupt:
                tuner.result.interrupted = True
    return replace(tuner.result, params=entrant.params | search.best())


def _split_params(given: Mapping[str, Any], bot: Entrant, config: Config) -> tuple[Params, Config]:
    """Return what is given for the bot itself, and the settings with the opponents' params."""
    own, others = {}, dict(config.params)
    for target, value in given.items():
        name, _, key = target.partition(".") if "." in target else (bot.name, "", target)
        if name_key(name) == bot.key:
            own[key] = value
        else:
            others[name] = others.get(name, {}) | {key: as_param(value)}
    return own, replace(config, params=others)


def _read_ranges(bot: Loaded, given: Params) -> tuple[Entrant, dict[str, Range]]:
    """Return the bot with the params that have one value, and the ranges of the others."""
    entrant, greeting = bot.entrant, bot.greeting
    convert = partial(convert_param, entrant.name, greeting=greeting)
    ranges = {key: make_range(key, value, partial(convert, key)) for key, value in given.items()}
    fixed = {key: r.values[0] for key, r in ranges.items() if r.values and len(r.values) == 1}
    if not 1 <= len(ranges) - len(fixed) <= _MAX_RANGES:
        raise TourneyError(
            f"Give 1 to {_MAX_RANGES} params a range or choices, as in --param {USAGE}."
            f" The params of {entrant.name} are: {', '.join(greeting.params) or 'none'}."
        )
    if not greeting.params:
        warn(f"{entrant.name} declares no params, so make sure that it reads those that you tune.")
    searched = {key: each for key, each in ranges.items() if key not in fixed}
    return entrant.with_params(entrant.params | fixed), searched


@dataclass
class _Tuner:
    """Plays versions of one bot against the opponents, and notes what comes of it in `result`."""

    play: Callable[..., Iterator[list[Played]]]
    setup: Setup  # whose entrants are the opponents
    bot: Entrant
    result: Tuning
    generation: int = 0
    games_repeat: bool = False

    def play_generation(self, candidates: list[Params], rounds: int) -> list[float]:
        """Play every candidate on the same new deals, and return their scores."""
        self.generation += 1
        versions = self._make_versions([(self.bot.name, params) for params in candidates])
        rounds = min(rounds, 2) if self.games_repeat else rounds
        # At a large table the order of the seats changes with the round. A generation keeps to
        # one order, or each of its processes would play hardly any games.
        orders = factorial(self.setup.contest.sides - 1)
        contest = replace(self.setup.contest, rounds=rounds * orders)
        seed = f"{self.result.seed}/{self.generation}"
        schedule = Schedule(versions, contest, seed, BATCH_ROUNDS * orders)
        blocks = (
            [batch for batch in block if (batch.fixtures[0].round - self.generation) % orders == 0]
            for block in schedule.blocks()
        )
        tally, result = Tally(), self.result
        for games in self.play(self._seat(versions), blocks):
            tally.add_played(games)
        self.games_repeat = tally.repeats.everywhere()
        result.search_games += tally.total
        for name, params in zip(versions, candidates, strict=True):
            result.search_faults += tally.forfeits(name)
            if name in tally.first_faults and not result.first_search_fault:
                shown = ", ".join(f"{key}={value!r}" for key, value in params.items())
                result.first_search_fault = f"With {shown}: {tally.first_faults[name]}"
        return [tally.series[name].mean() for name in versions]

    def check(self, params: Params, rounds: int) -> None:
        """Compare these params with the defaults, on deals that the search never saw."""
        tuned, defaults = versions = self._make_versions([("tuned", params), ("defaults", {})])
        contest, seed = replace(self.setup.contest, rounds=rounds), self.result.seed
        schedule = Schedule(versions, contest, f"{seed}/check")
        tally = Tally(schedule.against, schedule.size.batch_rounds)
        try:
            for games in self.play(self._seat(versions), schedule.blocks()):
                tally.add_played(games)
                if tally.repeats.everywhere():
                    break
        finally:  # what was played before Ctrl-C still counts
            if tuned in tally.games and defaults in tally.games:
                check = judge(tally, (tuned, defaults), seed, MARGIN, fixed_interval)
                shared = {k: v for k, v in asdict(check).items() if k in Tuning.__struct_fields__}
                shared |= {"default_score": check.scores[defaults], "check_games": check.games}
                self.result = replace(self.result, **shared)

    def _make_versions(self, named: list[tuple[str, Params]]) -> dict[str, Entrant]:
        """Return the bot with each set of params, by a name that no other at the table has."""
        bot, opponents = self.bot, self.setup.entrants
        versions = (bot.named(name).with_params(bot.params | params) for name, params in named)
        everyone = make_names_unique([*opponents.values(), *versions])
        return {version.name: version for version in everyone[len(opponents) :]}

    def _seat(self, versions: dict[str, Entrant]) -> Setup:
        return replace(self.setup, entrants=self.setup.entrants | versions)
