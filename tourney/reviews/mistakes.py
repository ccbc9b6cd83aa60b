"""Finding the mistakes among the decisions at which the judge differs.

Alike decisions are grouped, and each group's cost is measured. Where no cost can be, single
positions are chosen instead.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import ceil, exp, expm1, fsum, sqrt
from random import Random
from statistics import NormalDist, mode

from msgspec.structs import replace

from tourney.log.record import Record
from tourney.replay.frames import Story
from tourney.reviews.conditions import add_condition
from tourney.reviews.judging import Opinion
from tourney.reviews.report import Example, Mistake, Review
from tourney.reviews.rollouts import BATCH, Gains, Rollouts

MAX_EFFORT = 100
_FALSE_ALARMS = 0.005  # for a review. It is low because each group is looked at many times
_MIN_DEALS = 5  # in which a group must occur. Fewer say too little about other games
_MIN_COST = 0.001  # of a win, in an average game
_MIN_DOUBT_COST = 0.02
_MAX_DOUBTS = 3
_MIN_PAIRS = 24  # before a group's spread means anything
_MAX_PAIRS = 200  # for one decision
_PRECISE = 15  # standard errors in a cost that needs no more work
_CLEAR = 4  # and in one that is likely to be shown
_OWN_ROW = 0.25  # the share of a verb's cases at which one action is told apart from the rest
_FOR_EXAMPLES = 0.1  # of the work
_CANDIDATES = 8  # for a mistake's example
_MAX_POSITIONS = 3
_MIN_GAIN = 0.2  # of a win, for a position to be shown
_MIN_ERRORS = 3.5  # standard errors in its gain


def _deal_and_seat(case: Opinion) -> tuple[str, int]:
    """Return the deal and the seat. Games that share both may repeat each other, so count once."""
    return case.record.deal, case.view.seat


class _SimilarDecisions:
    """Decisions that are alike, and what the judge's choices gained in their rollouts.

    Costs are in `Rollouts.unit`, so that one set of thresholds suits every game.
    """

    def __init__(self, cases: list[Opinion], games: float, unit: float) -> None:
        self.cases = Random(0).sample(cases, len(cases))
        self.per_game = len(cases) / games
        self.gains = Gains()
        self._by_deal = defaultdict[tuple[str, int], Gains](Gains)
        # Fixing a mistake changes only the games in which it is made, and saves no forfeit.
        played, bot = {id(case.record): case.record for case in cases}, cases[0].bot
        lost = (1 - game.share(bot) for game in played.values() if not game.fault_by(bot))
        self.max_cost = fsum(lost) / games / unit

    def play_batch(self, rollouts: Rollouts) -> None:
        """Play out the next few decisions. They take turns, so that the mean is that of all."""
        for _ in range(BATCH):
            case = self.cases[self.gains.count % len(self.cases)]
            gain = rollouts.gain(case)
            self.gains.add(gain)
            self._by_deal[_deal_and_seat(case)].add(gain)

    @property
    def cost(self) -> float:
        return self.per_game * self.gains.mean

    @property
    def rollout_error(self) -> float:
        """Return the standard error of the cost, were every rollout independent."""
        return self.per_game * self.gains.error

    @property
    def deal_error(self) -> float:
        """Return the standard error of the cost between deals, which rollouts cannot remove."""
        deals, mean = self._by_deal.values(), self.gains.mean
        squares = fsum((deal.count * (deal.mean - mean)) ** 2 for deal in deals)
        variance = squares * len(deals) / max(1, len(deals) - 1)
        return self.per_game * sqrt(variance) / max(1, self.gains.count)

    def error(self, z: float) -> float:
        """Return the larger error, widened so that `z` of them are as rare with few deals."""
        freedom = len(self._by_deal) - 1
        student_t = sqrt(freedom * expm1(z * z / (freedom - 0.5)))  # Wallace's approximation
        return max(self.rollout_error, self.deal_error * student_t / z)

    @property
    def was_tried(self) -> bool:
        return self.gains.count >= _MIN_PAIRS and len(self._by_deal) >= _MIN_DEALS

    def is_settled(self) -> bool:
        """Return whether more rollouts would tell nothing of use."""
        return self.was_tried and (
            self.cost + 3 * self.rollout_error < _MIN_COST
            or self.cost > _PRECISE * self.rollout_error
            or self.gains.count >= _MAX_PAIRS * len(self.cases)
            or self.deal_error > 3 * self.rollout_error
        )

    def interval(self, cost: float, deals: int) -> tuple[float, float]:
        """Return the 95% interval, for the luck in a decision's cost and in how often it comes."""
        counts = Counter(map(_deal_and_seat, self.cases)).values()
        count_variance = fsum((count / len(self.cases)) ** 2 for count in counts) - 1 / deals
        spread = 1.96 * sqrt((self.error(1.96) / self.cost) ** 2 + max(0, count_variance))
        return cost / exp(spread), cost * exp(spread)

    def urgency(self) -> float:
        """Return how much one more rollout would add to what is known of the costs.

        Whether a cost is real matters more than its exact size, so a doubt comes first.
        """
        is_in_doubt = 0 < self.cost < _CLEAR * self.rollout_error
        return self.rollout_error / sqrt(1 + self.gains.count) * (3 if is_in_doubt else 1)


def add_mistakes(
    review: Review, opinions: Sequence[Opinion], games: float, rollouts: Rollouts, effort: float
) -> Review:
    """Return the review with its mistakes and doubts. The opinions cover so many `games`."""
    unit, steps, room = rollouts.unit, rollouts.budget, 1 - review.score
    groups = [
        group
        for cases in _group_alike(case for case in opinions if case.chose != case.better)
        if len(set(map(_deal_and_seat, cases))) >= _MIN_DEALS
        and (group := _SimilarDecisions(cases, games, unit)).max_cost > _MIN_COST
    ]
    unsettled = list(groups)
    while unsettled and rollouts.steps < steps * (1 - _FOR_EXAMPLES):
        group = max(unsettled, key=_SimilarDecisions.urgency)
        group.play_batch(rollouts)
        if group.is_settled():
            unsettled.remove(group)
    costs = {group: min(group.cost, group.max_cost) for group in groups if group.was_tried}
    tried = sorted(costs, key=lambda group: -costs[group])
    z = NormalDist().inv_cdf(1 - _FALSE_ALARMS / max(1, len(tried)))
    costly = [group for group in tried if group.cost > max(_MIN_COST, z * group.error(z))]
    doubtful = [
        group
        for group in tried
        if group not in costly
        and costs[group] > _MIN_DOUBT_COST
        and group.cost > 2 * group.error(2)
    ][:_MAX_DOUBTS]
    total = fsum(costs[group] for group in (*costly, *doubtful))
    factor = min(unit, room / (total or 1))
    example_steps = steps * _FOR_EXAMPLES / max(4, len(costly) + len(doubtful))
    deals = len(set(map(_deal_and_seat, opinions)))

    def describe(group: _SimilarDecisions) -> Mistake:
        """Return a group as a mistake, with its cost, an example and a condition."""
        cases, cost = group.cases, factor * costs[group]
        chose, better = Counter(c.chose for c in cases), Counter(c.better for c in cases)
        low, high = group.interval(cost, deals)
        high, bounds = min(high, room, unit * group.max_cost), cases[0].record.scoring().bounds
        mistake = Mistake(
            phase=str(cases[0].view.phase),
            chose=_common_name(chose),
            better=_common_name(better),
            count=len(cases),
            cost=round(cost, 4),
            interval=(round(low, 4) if group in costly else 0, round(high, 4)),
            cost_each=round(cost / group.per_game, 4),
            example=_clearest_example(cases, rollouts, example_steps),
            cost_payoff=round(cost * (bounds[1] - bounds[0]), 4) if bounds else None,
            chose_actions=dict(chose.most_common()),
            better_actions=dict(better.most_common()),
        )
        return add_condition(mistake, cases, opinions)

    mistakes, doubts = tuple(map(describe, costly)), tuple(map(describe, doubtful))
    needed = 0
    if doubtful:
        more_work = ((z + 1) * doubtful[0].error(z) / doubtful[0].cost) ** 2
        needed = min(MAX_EFFORT, ceil(effort * max(2, more_work)))
    return replace(
        review, mistakes=mistakes, doubts=doubts, next_effort=needed if needed > effort else None
    )


def _group_alike(disagreements: Iterable[Opinion]) -> list[list[Opinion]]:
    """Group by the phase and the two verbs, and by the better action where one stands out."""
    by_verbs = defaultdict(list)
    for case in disagreements:
        by_verbs[case.view.phase, _verb(case.chose), _verb(case.better)].append(case)
    groups = defaultdict(list)
    for verbs, cases in by_verbs.items():
        # A number is a slot or a seat, and advice about one of them is seldom a rule.
        named = Counter(case.better for case in cases if not any(map(str.isdigit, case.better)))
        for case in cases:
            stands_out = named[case.better] >= _OWN_ROW * len(cases)
            groups[verbs, case.better if stands_out else ""].append(case)
    return list(groups.values())


def _verb(action: str) -> str:
    return action.partition(" ")[0]


def _common_name(actions: Counter[str]) -> str:
    """Return the only action, or the first word of several."""
    return min(actions) if len(actions) == 1 else _verb(min(actions))


def _clearest_example(cases: Sequence[Opinion], rollouts: Rollouts, steps: float) -> Example:
    """Return a clear case of the commonest pair of actions, after about `steps` of work at most."""
    usual = mode((case.chose, case.better) for case in cases)
    candidates = [case for case in cases if (case.chose, case.better) == usual][:_CANDIDATES]
    best, *_ = rollouts.rank(candidates, steps, 0).values()
    return _as_example(best)


def was_outplayed(record: Record, bot: str) -> bool:
    """Return whether another bot finished ahead of `bot`, other than by its forfeit."""
    return record.ranks[record.seats.index(bot)] > 1 and not record.fault_by(bot)


def find_positions(opinions: Sequence[Opinion], rollouts: Rollouts) -> tuple[Example, ...]:
    """Return the decisions at which the judge's action did best, at most one for a lost game."""
    distinct = {
        (repr(case.view), case.chose): case
        for case in opinions
        if case.chose != case.better and was_outplayed(case.record, case.bot)
    }
    by_game: dict[int, Opinion] = {}
    for gains, case in rollouts.rank(distinct.values(), rollouts.budget, _MIN_GAIN).items():
        if gains.count >= _MIN_PAIRS and gains.mean > max(_MIN_GAIN, _MIN_ERRORS * gains.error):
            by_game.setdefault(id(case.record), case)
    return tuple(map(_as_example, list(by_game.values())[:_MAX_POSITIONS]))


def _as_example(case: Opinion) -> Example:
    frames = Story(case.record).frames
    shown = (frame.step for frame in frames if frame.choice and frame.choice.move >= case.move)
    step = next(shown, len(frames) + 1)
    where = case.record.id, case.move, min(step, len(frames)), case.view.seat
    return Example(*where, case.chose, case.better, before=step - 1)
