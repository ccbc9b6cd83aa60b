"""Why a bot loses: its habits beside its opponents', and the decisions that cost it games.

Every sample here has a size that follows from the log alone, so a review repeats exactly.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import islice
from math import ceil
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from tourney.bot import Bot
from tourney.entrants.discovery import AnyBot
from tourney.entrants.entrant import name_for
from tourney.entrants.paths import to_disk
from tourney.errors import TourneyError
from tourney.hosting.host import Host, private_paths
from tourney.ratings.progress import Bars, no_bars
from tourney.ratings.sequential import swing_of
from tourney.ratings.tally import Tally
from tourney.runs.log import Log, open_log
from tourney.runs.record import Record
from tourney.settings import Contest, check_range
from tourney.workflows.author.review.habits import habits_of
from tourney.workflows.author.review.judging import (
    Judge,
    hosted_judge,
    house_judge,
    judge_named,
    opinions,
    seats_of,
)
from tourney.workflows.author.review.judging import default_judge as default_judge
from tourney.workflows.author.review.mistakes import Stakes, mistakes_among
from tourney.workflows.author.review.report import Review as Review
from tourney.workflows.author.review.rollouts import Rollouts
from tourney.workflows.trust import configure_for

# The limits of a review at an effort of 1.
_GAMES = 400
_MOVES_IN_GAMES = 40_000
_STEPS_OF_ROLLOUTS = 350_000
_RECORDS_READ = 50_000  # or more, until the bot has played
_FEWEST_GAMES = 30
_SHORT_GAME = 20  # moves. In a shorter game a judge is quicker, and is asked more
_MOST_EFFORT = 100
_SHORT, _ALL_SHORT = 0.06, 1.8  # the most effort for one short review, and for all together


def review(
    log: Log | str | os.PathLike[str] | None,
    bot: str | type[Bot],
    *,
    judge: AnyBot | None = None,
    effort: float = 1,
    **settings: Any,
) -> Review:
    """A bot's habits and mistakes in a log, as `tourney review` finds them. Nothing is printed.

    With `log=None` it takes the newest run. `effort` multiplies the size of the samples. The
    `settings` are for a `judge`: `params`, `move_time`, `startup_time`, `memory` and `isolation`.
    Raises TourneyError if the bot is not in the log, or the judge cannot play.
    """
    log = log if isinstance(log, Log) else open_log(log)
    name = name_for(bot.__name__) if isinstance(bot, type) else str(bot)
    return review_of(log, name, judge, effort, settings)


def review_of(
    log: Log,
    bot: str,
    judge: AnyBot | None,
    effort: float,
    flags: Mapping[str, Any],
    from_file: Collection[str] = (),
    bars: Bars = no_bars,
    warn: Callable[[Host], Host] = lambda host: host,
) -> Review:
    check_range("--effort", effort, 0.01, _MOST_EFFORT)
    bot = log.name_of(bot)
    samples = _samples(log, [bot], effort, bars)
    if bot not in samples:
        if log.names:
            raise TourneyError(f"{bot} has no finished games in {log.path} yet.")
        raise log.no_such_bot(bot, sorted({name for record in log for name in record.seats}))
    first = samples[bot][0]
    played = {"game": first.game, "players": len(first.seats), "options": dict(first.options)}
    config = configure_for(log, flags, played, from_file)
    if judge is None:
        if config.params_from("flag"):
            raise TourneyError("--param sets a param of the judge, so it needs a --judge.")
        return _review(bot, samples[bot], None, effort, bars)
    entrant = judge_named(judge, log)
    host = Host(config.machine.isolation, private_paths(log.path, Path(to_disk(entrant.origin))))
    with warn(host), hosted_judge(host, entrant, config) as hosted:
        return _review(bot, samples[bot], hosted, effort, bars)


def short_reviews(log: Log, bots: Collection[str]) -> Iterator[Review]:
    """Quick reviews by the default judge, which find only large mistakes. The log is read once."""
    effort = min(_SHORT, _ALL_SHORT / max(1, len(bots)))
    samples = _samples(log, bots, effort, no_bars)
    for bot in filter(samples.__contains__, bots):
        yield _review(bot, samples[bot], None, effort, no_bars)


def _samples(log: Log, bots: Collection[str], effort: float, bars: Bars) -> dict[str, list[Record]]:
    """Some of each bot's games, drawn evenly and in a random order."""
    size, wanted, rng = max(_FEWEST_GAMES, round(_GAMES * effort)), set(bots), Random(0)
    samples, seen = defaultdict[str, list[Record]](list), Counter[str]()
    with bars(None, "Reading", "games") as progress:
        for read, record in enumerate(log, 1):
            for bot in filter(wanted.__contains__, dict.fromkeys(record.seats)):
                place = rng.randrange(seen[bot] + 1)
                seen[bot] += 1
                if seen[bot] <= size:
                    samples[bot].insert(place, record)
                elif place < size:
                    samples[bot][place] = record
            if read % 1000 == 0:
                progress(1000)
                if read >= _RECORDS_READ * max(1, effort) and len(seen) == len(wanted):
                    break
    return samples


def _review(
    bot: str, sample: list[Record], judge: Judge | None, effort: float, bars: Bars
) -> Review:
    length = fmean(len(record.moves) for record in sample)
    records = sample[: max(_FEWEST_GAMES, int(_MOVES_IN_GAMES * effort / (length or 1)))]
    tally, first = Tally(), records[0]
    for record in records:
        tally.add(record)  # which refuses games of different kinds
    contest = Contest(game=first.game, options=dict(first.options), players=len(first.seats))
    judge, scoring = judge or house_judge(contest), contest.scoring
    shares = [record.share(bot) for record in records]
    score = fmean(shares)
    stakes = Stakes(1 - round(score, 4))
    if scoring.bounds:
        least, most = scoring.bounds
        stakes = Stakes(stakes.room, swing_of(Counter(shares)) or 1, most - least)
    made = sum(_decisions_in(record, bot) for record in records)
    wanted = ceil(judge.decisions * effort * max(1, _SHORT_GAME / (length or 1)))
    asked = min(made, wanted) if contest.can_sample else 0
    judged = []
    with bars(asked, "Judging", "decisions") as progress:
        for opinion in islice(opinions(judge, bot, records), asked):
            judged.append(opinion)
            progress(1)
    steps, games = round(_STEPS_OF_ROLLOUTS * effort), len(records) * asked / (made or 1)
    # A shorter rollout trusts the estimate more, but it has less noise, which suits a quick look.
    rollouts = Rollouts(contest.game, turns=1 if effort < 0.25 else 2)
    with bars(steps, "Playing out the choices", "steps") as progress:
        found = mistakes_among(judged, games, stakes, rollouts, steps, progress)
    next_effort = min(_MOST_EFFORT, ceil(effort * max(2, found.more_work)))
    return Review(
        bot=bot,
        game=contest.game,
        judge=judge.name,
        games=len(records),
        score=round(score, 4),
        forfeits=sum(record.fault_by(bot) is not None for record in records),
        decisions=asked,
        disagreements=sum(opinion.chose != opinion.better for opinion in judged),
        habits=habits_of(bot, records),
        mistakes=found.mistakes,
        doubts=found.doubts,
        next_effort=next_effort if found.doubts and next_effort > effort else None,
        payoff=round(scoring.payoff(score), 4) if scoring.bounds else None,
        can_judge=contest.can_sample,
    )


def _decisions_in(record: Record, bot: str) -> int:
    ends = {seat: len(record.moves) for seat in seats_of(bot, record)}
    ends |= {fault.seat: fault.move for fault in record.faults if fault.seat in ends}
    return sum(made < ends.get(seat, 0) for made, (seat, _) in enumerate(record.moves))
