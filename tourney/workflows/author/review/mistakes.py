"""From the decisions where the judge differs to the kinds of decision that cost games."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from math import exp, sqrt
from random import Random
from statistics import NormalDist

from tourney.replay.frames import story_of
from tourney.workflows.author.review.judging import Opinion
from tourney.workflows.author.review.report import Example, Mistake
from tourney.workflows.author.review.rollouts import Rollouts

_FALSE_ALARMS = 0.005  # for a review. It is low because each group is looked at many times
_NEGLIGIBLE = 0.001  # of a win, in an average game
_BATCH = 8  # pairs of rollouts
_FEWEST = 24  # pairs, before a group's spread means anything
_MOST = 200  # pairs for one decision
_DOUBT = 0.05  # added to the squares, so that a few equal gains are not taken for certainty
_PRECISE = 15  # standard errors in a cost that needs no more work
_FOR_EXAMPLES = 0.1  # of the work
_CANDIDATES = 8  # for a mistake's example


class _Group:
    """Decisions that are alike, and what the judge's choices gained in their rollouts."""

    def __init__(self, cases: list[Opinion], games: float) -> None:
        self.cases = Random(0).sample(cases, len(cases))
        self.per_game = len(cases) / games
        self.pairs, self._sum, self._squares = 0, 0.0, _DOUBT

    def play(self, rollouts: Rollouts) -> None:
        """The decisions take turns, so that the mean is that of them all."""
        for _ in range(_BATCH):
            case = self.cases[self.pairs % len(self.cases)]
            gain = rollouts.gain(case.view, case.chose, case.better)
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
        """How much one more rollout would add to what is known of the costs."""
        return self.error / sqrt(1 + self.pairs)


def mistakes_among(
    disagreements: Iterable[Opinion],
    games: float,
    rollouts: Rollouts,
    steps: int,
    progress: Callable[[int], None],
) -> tuple[Mistake, ...]:
    """Costliest first. The rollouts do about that many `steps` of work at most."""
    alike = defaultdict(list)
    for case in disagreements:
        alike[case.view.phase, _verb(case.chose), _verb(case.better)].append(case)
    groups = [_Group(cases, games) for cases in alike.values()]
    while rollouts.steps < steps * (1 - _FOR_EXAMPLES):
        unsettled = [group for group in groups if not group.is_settled]
        if not unsettled:
            break
        before = rollouts.steps
        max(unsettled, key=lambda group: group.urgency).play(rollouts)
        progress(int(rollouts.steps) - int(before))
    tried = [group for group in groups if group.pairs >= _FEWEST]
    z = NormalDist().inv_cdf(1 - _FALSE_ALARMS / max(1, len(tried)))
    costly = [group for group in tried if group.cost > max(_NEGLIGIBLE, z * group.error)]
    costly.sort(key=lambda group: -group.cost)
    share = steps * _FOR_EXAMPLES / max(4, len(costly))
    return tuple(_mistake(group, _example(group.cases, rollouts, share)) for group in costly)


def _verb(action: str) -> str:
    return action.partition(" ")[0]


def _shared(actions: set[str]) -> str:
    """The action, or the first word of several."""
    return min(actions) if len(actions) == 1 else _verb(min(actions))


def _mistake(group: _Group, example: Example) -> Mistake:
    cases, cost = group.cases, min(1.0, group.cost)  # in a small sample, the gains can add to more
    # The rollouts are uncertain, and so is how often such a decision comes up.
    factor = exp(1.96 * sqrt((group.error / cost) ** 2 + 1 / len(cases)))
    return Mistake(
        phase=str(cases[0].view.phase),
        chose=_shared({case.chose for case in cases}),
        better=_shared({case.better for case in cases}),
        count=len(cases),
        cost=round(cost, 4),
        interval=(round(cost / factor, 4), round(min(1.0, cost * factor), 4)),
        cost_each=round(group.cost / group.per_game, 4),
        example=example,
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
    return Example(best.record.id, best.move, next(shown, len(frames)), best.view.seat, *usual)
