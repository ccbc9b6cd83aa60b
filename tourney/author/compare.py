"""Comparing two bots: they play the same deals until it is clear which is better."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from itertools import cycle, islice
from statistics import fmean
from typing import Any

import msgspec
from msgspec.structs import replace

from tourney.arena.field import Field, house_bots
from tourney.arena.loading import check_param_names, load, open_host
from tourney.arena.planning import PlannedRun, create_folder, plan_run, random_seed
from tourney.arena.play import open_pool, play
from tourney.arena.schedule import Schedule
from tourney.arena.tournament import as_list, finish_run
from tourney.bots.discovery import AnyBot, resolve
from tourney.bots.entrant import Entrant, make_names_unique
from tourney.display.console import print_result
from tourney.display.notebook import NotebookDisplay
from tourney.display.numbers import Measure
from tourney.errors import TourneyError
from tourney.progress import note, progress
from tourney.ratings.sequential import MIN_BLOCKS, Verdict, choose_verdict, sequential_interval
from tourney.ratings.tally import Tally
from tourney.sandbox.host import Host
from tourney.sandbox.identity import what_plays
from tourney.settings import MAX_ROUNDS as ROUNDS_LIMIT
from tourney.settings import Config, check_range, configure
from tourney.text import escape_controls, join_words, pluralize

Interval = tuple[float, float]

MARGIN = 0.02
VERDICTS = {
    "better": "is better than",
    "worse": "is worse than",
    "equal": "is as good as",
    "undecided": "cannot be told apart from",
}
MAX_ROUNDS = 5000
# Judging reads every round, so it waits until the games have grown by this factor.
_JUDGE_GROWTH = 1.02
_NOTE_GROWTH = 1.25  # and so does showing the estimate


class Comparison(NotebookDisplay, msgspec.Struct, kw_only=True):
    """How the first bot did beside the second: head to head, or `against` the same opponents."""

    bots: tuple[str, str]
    against: tuple[str, ...]
    game: str
    players: int
    seed: str
    margin: float
    verdict: Verdict
    difference: float
    """The first bot's score less the second's. The verdict is about this."""
    difference_interval: Interval
    score: float
    """The first bot's: against the second, or against the opponents if there are any."""
    interval: Interval
    scores: dict[str, float]
    payoffs: dict[str, float] | None
    """In a game of payoffs, the mean of each bot's. Scores are then shares of `payoff_bounds`."""
    payoff_bounds: Interval | None
    rounds: int
    games: int
    faults: dict[str, int]
    first_faults: dict[str, str]
    repeats: bool
    """Whether every round was the same games, so that they count once."""
    repeating: tuple[str, ...]
    """Those of the two bots that played the same games in every round at some table."""
    log: str | None = None
    """The folder that keeps its games, if one was asked for."""

    def _print(self) -> None:
        show_comparison(self)


def judge(
    tally: Tally,
    bots: tuple[str, str],
    seed: str,
    margin: float,
    interval: Callable[[Sequence[float], int], Interval],
) -> Comparison:
    """Return the comparison that the games so far give, by a method for the `interval`.

    If the two bots meet each other, `tally.against` is the second of them.
    """
    against = tuple(bot for bot in tally.against if bot not in bots)
    means, bounds = {bot: tally.series[bot].mean() for bot in bots}, tally.scoring.bounds
    if against:
        own, others = map(tally.scores_by_round, bots)
        scores, duels = means, [(1 + a - b) / 2 for a, b in zip(own, others, strict=False)]
    else:  # at a larger table, only who is ahead of the other counts
        own = duels = tally.duels_by_round(*bots)
        scores = {bots[0]: fmean(duels), bots[1]: 1 - fmean(duels)}
    counted = 1 if (repeats := tally.repeats.everywhere()) else len(duels)
    duel_interval = interval(duels[:counted], tally.batch_rounds)
    low, high = (2 * end - 1 for end in duel_interval)
    # Head to head the margin is on the score, which moves half as far as the difference.
    equal_within = margin * (1 if against else 2) * tally.spread(bots)
    return Comparison(
        bots=bots,
        against=against,
        game=tally.game,
        players=tally.players,
        seed=seed,
        margin=margin,
        verdict=choose_verdict((low, high), equal_within),
        difference=scores[bots[0]] - scores[bots[1]],
        difference_interval=(low, high),
        score=scores[bots[0]],
        interval=interval(own[:counted], tally.batch_rounds) if against else duel_interval,
        scores=scores,
        payoffs={bot: tally.scoring.payoff(means[bot]) for bot in bots} if bounds else None,
        payoff_bounds=bounds,
        rounds=len(duels),
        games=tally.total,
        faults={bot: tally.forfeits(bot) for bot in (*bots, *tally.first_faults)},
        first_faults=tally.first_faults,
        repeats=repeats,
        repeating=tuple(bot for bot in bots if any(bot in each for each in tally.repeats.tables())),
    )


def show_comparison(result: Comparison) -> None:
    """Print the verdict, the figures behind it, and what to try next."""
    (first, second), measure = result.bots, Measure(result.payoff_bounds)
    against = f" against {join_words(result.against)}" if result.against else ""
    within = ", to within the --margin" if result.verdict == "equal" else ""
    print_result(f"{first} {VERDICTS[result.verdict]} {second}{against}{within}.", "bold")
    values = result.payoffs or {bot: measure.value(result.scores[bot]) for bot in result.bots}
    one, other = (measure.format_value(values[bot]) for bot in result.bots)
    size = f"{pluralize(result.rounds, 'round')}, {pluralize(result.games, 'game')}"
    verb = "had a mean payoff of" if result.payoffs else "scored"
    print_result(f"{first} {verb} {one} and {second} {other}, in {size}.")
    lead = format_gain(result.difference, result.difference_interval, result.payoff_bounds)
    show_difference(lead, result.repeats)
    for line in describe_forfeits(result.faults, result.first_faults):
        print_result(line, "red")
    if not result.repeats:
        if bots := join_words(result.repeating):
            print_result(f"At some tables, {bots} played the same games in every round.", "yellow")
        if result.verdict == "undecided":
            print_result("To get an answer, raise --max-rounds or give a wider --margin.", "dim")
        if result.verdict in ("undecided", "equal") and not result.against:
            print_result("They may still differ against other bots: try --against BOT.", "dim")
    if result.log:
        print_result(f"Log: {result.log}")


def show_difference(lead: str, repeats: bool) -> None:
    """Print the first bot's lead, unless the games only repeat."""
    print_result(
        "Every round was the same games, as neither the game nor the bots use chance, so they count"
        " once. More rounds would show nothing new: vary the openings."
        if repeats
        else f"On the same deals, the difference is {lead}."
    )


def describe_forfeits(faults: Mapping[str, int], first_faults: Mapping[str, str]) -> list[str]:
    """Return a line for each bot that forfeited: how often, and why it first did."""
    return [
        f"{bot} forfeited {pluralize(faults[bot], 'game')}. The first time: {reason}"
        for bot, reason in first_faults.items()
    ]


def format_gain(gain: float, interval: Interval, bounds: Interval | None) -> str:
    """Format a difference of scores: in percentage points, or in payoffs if there are `bounds`."""
    measure = Measure((0, bounds[1] - bounds[0]) if bounds else None)
    texts = (measure.text(each).removesuffix("%") for each in (gain, *interval))
    middle, low, high = (text if text.startswith("-") else f"+{text}" for text in texts)
    return f"{middle} {'a game' if bounds else 'points'} (95%: {low} to {high})"


def compare(
    first: AnyBot,
    second: AnyBot,
    *,
    against: AnyBot | Sequence[AnyBot] = (),
    margin: float = MARGIN,
    max_rounds: int = MAX_ROUNDS,
    **settings: Any,
) -> Comparison:
    """Play until it is clear which of two bots is better, as `tourney compare` does.

    The result has the keys of that command's `--json` as attributes. Its `verdict` is the first
    bot's: `better`, `worse`, `equal` (to within `margin`) or `undecided`. With bots to play
    `against`, both meet those on the same deals, and do not meet each other.
    The bots and the settings are those of `run`, but for the ones that choose a schedule.
    """
    if not isinstance(margin, int | float) or type(max_rounds) is not int:
        raise TourneyError("margin must be a number, and max_rounds a whole number.")
    config = configure_call("compare", settings)
    result = compare_bots(config, first, second, as_list(against), margin, max_rounds)
    log_warnings(describe_forfeits(result.faults, result.first_faults))
    return result


def log_warnings(lines: Sequence[str]) -> None:
    """Log these lines, so that a bot's crashes are seen even if the result is never displayed."""
    for line in lines:
        logging.getLogger("tourney").warning(escape_controls(line))


def configure_call(function: str, settings: Mapping[str, Any], *unused: str) -> Config:
    """Return the settings of an API function that makes its own schedule."""
    for name in settings.keys() & {"rounds", "tables", "house", "bots", *unused}:
        raise TourneyError(f"{function} takes no {name}. See help(tourney.{function}).")
    return configure(settings, from_file=())


def compare_bots(
    config: Config,
    first: AnyBot,
    second: AnyBot,
    against: Sequence[AnyBot],
    margin: float,
    max_rounds: int,
) -> Comparison:
    """Play blocks of rounds until the interval gives a verdict, or `max_rounds` are played."""
    check_range("--margin", margin, 0, 0.49)
    check_range("--max-rounds", max_rounds, 1, ROUNDS_LIMIT)
    config = replace(config, contest=replace(config.contest, rounds=max_rounds))
    config.contest.check_playable()
    pair, opponents = make_names_unique(map(resolve, (first, second))), list(map(resolve, against))
    names, seed = (pair[0].name, pair[1].name), config.seed or random_seed()
    note(f"Comparing {names[0]} with {names[1]}, on the seed {seed}.")
    with open_host(config, *pair, *opponents) as host:
        run = _prepare_run(host, config, pair, opponents, seed)
        schedule, judged_games, noted_rounds = Schedule.of(run.manifest), 0, 0
        tally = Tally(schedule.against or names[1:], schedule.size.batch_rounds)
        with (
            open_pool(host, config.machine) as pool,
            create_folder(run, config.out) if config.out else nullcontext() as folder,
            progress("Comparing") as advance,
        ):
            for games in play(pool, run.setup(config.out or ""), schedule.blocks(), advance):
                if folder:
                    folder.append(games)
                tally.add_played(games)
                if tally.total < min(_JUDGE_GROWTH * judged_games, schedule.size.games):
                    continue
                judged_games = tally.total
                result = judge(tally, names, seed, margin, sequential_interval)
                may_stop = result.rounds >= MIN_BLOCKS * tally.batch_rounds
                if result.repeats or (may_stop and result.verdict != "undecided"):
                    break
                if result.rounds >= _NOTE_GROWTH * noted_rounds:
                    noted_rounds, bounds = result.rounds, result.payoff_bounds
                    lead = format_gain(result.difference, result.difference_interval, bounds)
                    note(f"After {result.rounds:,} rounds, {names[0]}'s lead is {lead}.")
            if folder:  # it becomes a whole run of the rounds that were played
                folder.update(
                    settings=replace(run.manifest.settings, rounds=result.rounds),
                    schedule=replace(schedule.size, games=result.games),
                )
                result.log = str(finish_run(folder).log.path)
    return result


def load_opponents(
    host: Host, config: Config, bots: Sequence[Entrant], opponents: Sequence[Entrant]
) -> list[Entrant]:
    """Load the opponents of `bots`. If they are too few to fill a table, some sit twice."""
    check_param_names(config, [bot.name for bot in (*bots, *opponents)])
    loaded = [load(host, bot.with_private_copy(), config).entrant for bot in opponents]
    seated = islice(cycle(loaded), max(len(loaded), config.contest.sides - 1))
    return make_names_unique([*bots, *seated])[len(bots) :]


def _prepare_run(
    host: Host, config: Config, pair: list[Entrant], against: list[Entrant], seed: str
) -> PlannedRun:
    """Load the bots. With nobody to play `against`, the pair meet and house bots fill the table."""
    table = []
    for bot in pair:
        loaded = load(host, bot.with_private_copy(), config)
        note(f"{bot.name} is {what_plays(loaded.entrant, loaded.greeting)}.")
        table.append(loaded.entrant)
    if not against and (spare := config.contest.sides - 2):
        table += house_bots(host, config, table, spare)[:spare]
    opponents = load_opponents(host, config, table, against)
    return plan_run(host, config, Field.of(table, opponents), seed)
