"""Making a review: sample the games, ask the judge, and play out where it differs.

Every sample here has a size that follows from the log alone, so a review repeats exactly.
"""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil
from statistics import fmean, pstdev
from typing import Any

from msgspec.structs import replace

from tourney.arena.pool import Pool
from tourney.bot import Bot
from tourney.bots.discovery import AnyBot
from tourney.bots.entrant import make_name
from tourney.errors import TourneyError
from tourney.house.policies import policy
from tourney.log.opening import open_log
from tourney.log.reader import Log
from tourney.log.record import Record
from tourney.log.trust import configure_from_log
from tourney.progress import progress
from tourney.ratings.tally import Tally
from tourney.reviews.examples import find_positions, was_outplayed
from tourney.reviews.habits import count_habits
from tourney.reviews.judging import Judge, ask_judge, hosted_judge, house_judge
from tourney.reviews.mistakes import MAX_EFFORT, add_mistakes
from tourney.reviews.report import Review
from tourney.reviews.rollouts import Rollouts
from tourney.reviews.sampling import sample_games
from tourney.settings import TRIAL_KEYS, Contest, check_range

# The limits of a review at an effort of 1.
_GAMES = 400
_MOVES_IN_GAMES = 40_000
_STEPS_OF_ROLLOUTS = 350_000
_MIN_GAMES = 30
_SHORT_GAME = 20  # moves. In a shorter game a judge is quicker, and is asked more
_BOTS_AT_ONCE = 24  # whose samples are held in memory together


def review(
    log: Log | str | os.PathLike[str] | None,
    bot: str | type[Bot],
    *,
    judge: AnyBot | None = None,
    effort: float = 1,
    read_toml: bool = False,
    **settings: Any,
) -> Review:
    """Return a bot's habits and mistakes in a log, as `tourney review` finds them.

    With `log=None` it takes the newest run. `effort` multiplies the size of the samples. The
    `settings` are for a `judge`: `params`, `move_time`, `startup_time`, `memory` and `isolation`.
    With `read_toml`, those that are not given come from `tourney.toml`, as for the command.
    Raises TourneyError if the bot is not in the log, or the judge cannot play.
    """
    log = log if isinstance(log, Log) else open_log(log)
    check_range("--effort", effort, 0.01, MAX_EFFORT)
    bot = log.resolve_name(make_name(bot.__name__) if isinstance(bot, type) else str(bot))
    samples = sample_games(log, [bot], _sample_size(effort), effort)
    if bot not in samples:
        if log.names:
            raise TourneyError(f"{bot} has no finished games in {log.path} yet.")
        raise log.no_such_bot(bot, sorted({name for record in log for name in record.seats}))
    first = samples[bot][0]
    played = {"game": first.game, "players": len(first.seats), "options": dict(first.options)}
    config = configure_from_log(log, settings, played, TRIAL_KEYS if read_toml else ())
    if judge is None:
        if any(config.params.values()):
            raise TourneyError("--param sets a param of the judge, so it needs a --judge.")
        return _review(bot, samples[bot], None, effort)
    with hosted_judge(judge, log, config) as hosted:
        return _review(bot, samples[bot], hosted, effort)


def review_all(log: Log, bots: Sequence[str], jobs: int | None = None) -> Iterator[Review]:
    """Yield for each of the bots that played the very review that `review` gives by default."""

    def calls() -> Iterator[tuple[str, list[Record]]]:
        for start in range(0, len(bots), _BOTS_AT_ONCE):
            some = bots[start : start + _BOTS_AT_ONCE]
            yield from sample_games(log, some, _sample_size(1), 1).items()

    with Pool(None, jobs) as pool:
        yield from pool.map(_review, calls())


def _sample_size(effort: float) -> int:
    return max(_MIN_GAMES, round(_GAMES * effort))


def _review(
    bot: str, sample: list[Record], judge: Judge | None = None, effort: float = 1
) -> Review:
    """Count the bot's habits in the sample, ask the judge, and play out where the two differ."""
    length = fmean(len(record.moves) for record in sample) or 1
    records = sample[: max(_MIN_GAMES, int(_MOVES_IN_GAMES * effort / length))]
    tally, first = Tally(), records[0]
    for record in records:
        tally.add(record)  # which refuses games of different kinds
    contest = Contest(game=first.game, options=dict(first.options), players=len(first.seats))
    judge, scoring = judge or house_judge(contest), contest.scoring
    shares = [record.share(bot) for record in records]
    seats = ((one, seat) for one in records for seat, name in enumerate(one.seats) if name == bot)
    made = sum(len(record.own_moves(seat)) for record, seat in seats)
    wanted = ceil(judge.decisions * effort * max(1, _SHORT_GAME / length))
    asked, judged = min(made, wanted) if contest.can_sample else 0, []
    # What an action gains in random play is not its cost in real games.
    has_greedy = policy(contest.game, "greedy") is not None
    if not has_greedy:  # only lost games then yield anything, so the judge sees those first
        records.sort(key=lambda record: not was_outplayed(record, bot))
    with progress("Judging", asked, "decisions") as advance:
        for opinion in islice(ask_judge(judge, bot, records), asked):
            judged.append(opinion)
            advance(1)
    found = Review(
        bot=bot,
        game=contest.game,
        judge=judge.name,
        games=len(records),
        score=round(fmean(shares), 4),
        forfeits=sum(record.fault_by(bot) is not None for record in records),
        decisions=asked,
        disagreements=sum(opinion.chose != opinion.better for opinion in judged),
        habits=count_habits(bot, records),
        payoff=round(scoring.payoff(fmean(shares)), 4) if scoring.bounds else None,
        can_judge=contest.can_sample,
        can_cost=contest.can_sample and has_greedy,
    )
    unit = (scoring.bounds and 2 * pstdev(shares)) or 1
    steps = round(_STEPS_OF_ROLLOUTS * effort) // (1 if has_greedy else 4)
    with progress("Playing out the choices", steps, "steps") as advance:
        rollouts = Rollouts(contest.game, unit, steps, advance)
        if not has_greedy:
            return replace(found, positions=find_positions(judged, rollouts))
        return add_mistakes(found, judged, len(records) * asked / (made or 1), rollouts, effort)
