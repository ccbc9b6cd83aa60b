"""From the decisions where the judge differs to the kinds of decision that cost games."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import exp, sqrt
from random import Random
from statistics import NormalDist
from typing import NamedTuple

from tourney.replay.frames import story_of
from tourney.workflows.author.review.conditions import condition_of
from tourney.workflows.author.review.judging import Opinion
from tourney.workflows.author.review.report import Example, Mistake
from tourney.workflows.author.review.rollouts import Rollouts

_FALSE_ALARMS = 0.005  # for a review. It is low because each group is looked at many times
_NEGLIGIBLE = 0.001  # of a win, in an average game
_LARGE = 0.02  # a cost that is worth a mention even while it is in doubt
_DOUBTS = 3  # the most that are mentioned
_BATCH = 8  # pairs of rollouts
_FEWEST = 24  # pairs, before a group's spread means anything
_MOST = 200  # pairs for one decision
_PRIOR = 0.05  # added to the squares, so that a few equal gains are not taken for certainty
_PRECISE = 15  # standard errors in a cost that needs no more work
_CLEAR = 4  # and in one that is sure to be shown
_OWN_ROW = 0.25  # the share of a verb's cases at which one action is told apart from the rest
_FOR_EXAMPLES = 0.1  # of the work
_CANDIDATES = 8  # for a mistake's example


class Findings(NamedTuple):
    mistakes: tuple[Mistake, ...]
    doubts: tuple[Mistake, ...]
    more_work: float
    """How many times the work would probably settle the first of the doubts."""


class Stakes(NamedTuple):
    """What there is to win, as shares from 0 to 1."""

    room: float
    """The score that the bot has to gain, which its mistakes together cannot exceed."""
    swing: float = 1
    """What a good game is worth over a bad one. Payoffs may use little of their range."""
    payoff_range: float | None = None


class _Group:
    """Decisions that are alike, and what the judge's choices gained in their rollouts.

    Its figures are in swings, so that one set of thresholds suits every game.
    """

    def __init__(self, cases: list[Opinion], games: float, swing: float) -> None:
        self.cases, self.swing = Random(0).sample(cases, len(cases)), swing
        self.per_game = len(cases) / games
        self.pairs, self._sum, self._squares = 0, 0.0, _PRIOR

    def play(self, rollouts: Rollouts) -> None:
        """The decisions take turns, so that the mean is that of them all."""
        for _ in range(_BATCH):
            case = self.cases[self.pairs % len(self.cases)]
            gain = rollouts.gain(case.view, case.chose, case.better) / self.swing
            self.pairs += 1
            self._sum += gain
            self._squares += gain * gain

    @property
    def cost(self) -> float:
        return self.per_game * self._sum / max(1, self.pairs)

    @property
    def error(self) -> float:
        pairs = max(1, self.pairs)
        return self.per_game * sqrt(self._squares - self._sum**2 / pairs) / pairs

    @property
    def is_settled(self) -> bool:
        harmless = self.cost + 3 * self.error < _NEGLIGIBLE
        known = self.cost > _PRECISE * self.error or self.pairs >= _MOST * len(self.cases)
        return self.pairs >= _FEWEST and (harmless or known)

    @property
    def urgency(self) -> float:
        """How much one more rollout would add to what is known of the costs.

        Whether a cost is real matters more than its exact size, so a doubt comes first.
        """
        is_in_doubt = 0 < self.cost < _CLEAR * self.error
        return self.error / sqrt(1 + self.pairs) * (3 if is_in_doubt else 1)


def mistakes_among(
    opinions: Sequence[Opinion],
    games: float,
    stakes: Stakes,
    rollouts: Rollouts,
    steps: int,
    progress: Callable[[int], None],
) -> Findings:
    """Costliest first. The rollouts do about that many `steps` of work at most."""
    disagreements = (case for case in opinions if case.chose != case.better)
    groups = [_Group(cases, games, stakes.swing) for cases in _alike(disagreements)]
    while rollouts.steps < steps * (1 - _FOR_EXAMPLES):
        unsettled = [group for group in groups if not group.is_settled]
        if not unsettled:
            break
        before = rollouts.steps
        max(unsettled, key=lambda group: group.urgency).play(rollouts)
        progress(int(rollouts.steps) - int(before))
    groups.sort(key=lambda group: -group.cost)
    tried = [group for group in groups if group.pairs >= _FEWEST]
    z = NormalDist().inv_cdf(1 - _FALSE_ALARMS / max(1, len(tried)))
    costly = [group for group in tried if group.cost > max(_NEGLIGIBLE, z * group.error)]
    doubtful = [
        group for group in groups if group not in costly and group.cost > max(_LARGE, group.error)
    ][:_DOUBTS]
    total = sum(group.cost for group in (*costly, *doubtful))
    scale = min(stakes.swing, stakes.room / (total or 1))
    share = steps * _FOR_EXAMPLES / max(4, len(costly) + len(doubtful))

    def mistake(group: _Group) -> Mistake:
        return _mistake(group, opinions, scale, stakes, _example(group.cases, rollouts, share))

    return Findings(
        tuple(map(mistake, costly)),
        tuple(map(mistake, doubtful)),
        ((z + 1) * doubtful[0].error / doubtful[0].cost) ** 2 if doubtful else 1,
    )


def _alike(disagreements: Iterable[Opinion]) -> list[list[Opinion]]:
    """By the phase and the two verbs, and by the better action where one stands out."""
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


def _shared(actions: Counter[str]) -> str:
    """The action, or the first word of several."""
    return min(actions) if len(actions) == 1 else _verb(min(actions))


def _mistake(
    group: _Group, opinions: Sequence[Opinion], scale: float, stakes: Stakes, example: Example
) -> Mistake:
    cases, cost, phase = group.cases, scale * group.cost, group.cases[0].view.phase
    # The rollouts are uncertain, and so is how often such a decision comes up.
    spread = 1.96 * sqrt((group.error / group.cost) ** 2 + 1 / len(cases))
    if group.cost > _CLEAR / 2 * group.error:
        low, high = cost / exp(spread), cost * exp(spread)
    else:
        low, high = 0.0, cost * (1 + spread)
    chose, better = Counter(case.chose for case in cases), Counter(case.better for case in cases)
    agreed = [case for case in opinions if case.view.phase == phase and case.chose == case.better]
    return Mistake(
        phase=str(phase),
        chose=_shared(chose),
        better=_shared(better),
        count=len(cases),
        cost=round(cost, 4),
        interval=(round(low, 4), round(min(stakes.room, high), 4)),
        cost_each=round(cost / group.per_game, 4),
        example=example,
        cost_payoff=stakes.payoff_range and round(cost * stakes.payoff_range, 4),
        chose_actions=dict(chose.most_common()),
        better_actions=dict(better.most_common()),
        **condition_of(cases, agreed)._asdict(),
    )


def _example(cases: list[Opinion], rollouts: Rollouts, steps: float) -> Example:
    """A clear case of the group's commonest pair of actions."""
    ((usual, _),) = Counter((case.chose, case.better) for case in cases).most_common(1)
    candidates = [case for case in cases if (case.chose, case.better) == usual][:_CANDIDATES]
    gains, until = [0.0] * len(candidates), rollouts.steps + steps
    for _ in range(_FEWEST):
        if rollouts.steps >= until:
            break
        for index, case in enumerate(candidates):
            gains[index] += rollouts.gain(case.view, case.chose, case.better)
    best = candidates[gains.index(max(gains))]
    frames = story_of(best.record).frames
    shown = (frame.step for frame in frames if frame.choice and frame.choice.move >= best.move)
    step = next(shown, len(frames) + 1)
    return Example(
        best.record.id, best.move, min(step, len(frames)), best.view.seat, *usual, before=step - 1
    )
