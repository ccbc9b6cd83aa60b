"""Making a review: sample the games, ask the judge, and play out where it differs.

Every sample here has a size that follows from the log alone, so a review repeats exactly.
"""

import os
from itertools import islice
from math import ceil
from random import Random
from statistics import fmean, pstdev
from typing import Any

import msgspec

from tourney.bot import Bot
from tourney.bots.discovery import AnyBot
from tourney.bots.entrant import make_name
from tourney.errors import TourneyError
from tourney.house.policies import policy
from tourney.log.opening import open_log
from tourney.log.reader import BotsGames, Log, Run
from tourney.log.record import Record, encode_line
from tourney.log.trust import configure_from_log
from tourney.progress import counting, progress
from tourney.ratings.tally import Tally
from tourney.reviews.habits import count_habits
from tourney.reviews.judging import Judge, house_judge, open_judge
from tourney.reviews.mistakes import MAX_EFFORT, add_mistakes, find_positions, was_outplayed
from tourney.reviews.report import Review
from tourney.reviews.rollouts import Rollouts
from tourney.settings import TRIAL_KEYS, Contest, check_range

# The limits of a review at an effort of 1.
_GAMES_READ = 10_000
_GAMES = 400
_MOVES_IN_GAMES = 40_000
_STEPS_OF_ROLLOUTS = 350_000
_MIN_GAMES = 30
_SHORT_GAME = 20  # moves. In a shorter game a judge is quicker, and is asked more


class Sample:
    """An even, shuffled sample of a bot's first games."""

    def __init__(self, bot: str, effort: float = 1) -> None:
        self.bot, self.effort = bot, effort
        self.size = max(_MIN_GAMES, round(_GAMES * effort))
        self.room = round(_GAMES_READ * max(1, effort))
        """How many games it is drawn from, at most."""
        self.seen, self._rng = 0, Random(0)
        self._lines: list[bytes] = []  # encoded, so that a whole class's fit in memory

    def add(self, record: Record) -> None:
        """Give one of the bot's games its chance to be in the sample."""
        self.seen += 1
        place = self._rng.randrange(self.seen)
        if self.seen <= self.size:
            self._lines.insert(place, encode_line(record))
        elif place < self.size and self.seen <= self.room:
            self._lines[place] = encode_line(record)

    def records(self) -> list[Record]:
        return [msgspec.json.decode(line, type=Record) for line in self._lines]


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
    sample = Sample(bot, effort)
    games = BotsGames(log, bot) if isinstance(log, Run) and not log.unfinished else log
    own = islice((game for game in games if bot in game.seats), sample.room)
    with progress("Reading") as advance:
        for record in counting(own, advance):
            sample.add(record)
    if not sample.seen:
        if log.names:
            raise TourneyError(f"{bot} has no finished games in {log.path} yet.")
        raise log.no_such_bot(bot, sorted({name for record in log for name in record.seats}))
    config = configure_from_log(log, settings, _table(record), TRIAL_KEYS if read_toml else ())
    if judge is None:
        if any(config.params.values()):
            raise TourneyError("--param sets a param of the judge, so it needs a --judge.")
        return review_sample(sample)
    with open_judge(judge, log, config) as opened:
        return review_sample(sample, opened)


def _table(record: Record) -> dict[str, Any]:
    """Return the settings of the table at which a game was played."""
    return {"game": record.game, "players": len(record.seats), "options": dict(record.options)}


def review_sample(sample: Sample, judge: Judge | None = None) -> Review:
    """Count the bot's habits in the sample, ask the judge, and play out where the two differ."""
    bot, effort, records, tally = sample.bot, sample.effort, sample.records(), Tally()
    length = fmean(len(record.moves) for record in records) or 1
    del records[max(_MIN_GAMES, int(_MOVES_IN_GAMES * effort / length)) :]
    for record in records:
        tally.add(record)  # which refuses games of different kinds
    contest, shares = Contest(**_table(records[0])), [record.share(bot) for record in records]
    judge, scoring = judge or house_judge(contest), contest.scoring
    # What an action gains in random play is not its cost in real games.
    has_greedy = policy(contest.game, "greedy") is not None
    if not has_greedy:  # only lost games then yield anything, so the judge sees those first
        records.sort(key=lambda record: not was_outplayed(record, bot))
    seats = [(one, seat) for one in records for seat, name in enumerate(one.seats) if name == bot]
    made = sum(record.count_moves(seat) for record, seat in seats)
    wanted = ceil(judge.decisions(contest.game) * effort * max(1, _SHORT_GAME / length))
    asked, judged = min(made, wanted) if contest.can_sample else 0, []
    with progress("Judging", asked, "decisions") as advance:
        for opinion in islice(judge.opinions(bot, seats), asked):
            judged.append(opinion)
            advance(1)
    found = Review(
        bot=bot,
        game=contest.game,
        judge=judge.entrant.name,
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
            return msgspec.structs.replace(found, positions=find_positions(judged, rollouts))
        return add_mistakes(found, judged, len(records) * asked / (made or 1), rollouts, effort)
