"""When a bot makes a mistake: a short condition on the game's named features, in its own words.

A condition is built one feature at a time. Each is chosen on half of the games, and is kept only
if it also tells the mistakes from the other decisions in the other half.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from tourney.games import game_named
from tourney.games.encoding import encode
from tourney.text import listed
from tourney.workflows.author.review.judging import Opinion

_COVERS = 0.7  # of the mistakes, at the least, must meet a term
_SEPARATES = 0.4  # how much more often than the other decisions they must meet it
_SURE = 3  # standard errors
_WORTH_EXCLUDING = 0.25  # other decisions for each mistake; with fewer, no term is needed
_FEATURE = re.compile(r"(.+?) (>=|is|has) (.+)")


class Condition(NamedTuple):
    when: str | None
    """Where the bot's mistakes are confined to, if they are."""
    judge_when: str | None
    """If they are not: where the judge prefers the better action."""
    such_decisions: int
    such_mistakes: int


class _Term(NamedTuple):
    """That a feature is on, or that it is off."""

    fact: str
    relation: str
    mark: str
    is_on: bool


class _Decisions:
    """Each set of these decisions is an integer, with a byte for each decision."""

    def __init__(self, opinions: Sequence[Opinion]) -> None:
        record = opinions[0].record
        games: dict[int, int] = {}
        self.unseen = _set_of([games.setdefault(id(o.record), len(games)) % 2 for o in opinions])
        self.meeting: dict[_Term, int] = {}
        part = game_named(record.game).part("features")
        self.words: dict[str, str] = getattr(part, "WORDS", {})
        if part is None:
            return
        facts = part.layout(len(record.seats), record.options)
        names = [name for fact in facts for name in fact.names]
        rows = b"".join(encode(facts, part.measure(opinion.view)) for opinion in opinions)
        everything = _set_of([1] * len(opinions))
        for column, name in enumerate(names):
            parts = _FEATURE.fullmatch(name)
            fact, relation, mark = parts.groups() if parts else (name, "is", "True")
            if relation == "has":  # the same name may also be a number: how many there are
                fact += " has"
            if fact in self.words or not self.words:
                on = _set_of(rows[column :: len(names)])
                self.meeting[_Term(fact, relation, mark, True)] = on
                self.meeting[_Term(fact, relation, mark, False)] = everything ^ on

    def meet(self, decisions: int, terms: Sequence[_Term]) -> int:
        for term in terms:
            decisions &= self.meeting[term]
        return decisions

    def narrowed(self, terms: list[_Term], mistakes: int, others: int, more: int) -> list[_Term]:
        """With up to that many `more` terms, which keep the mistakes and leave out the others."""
        mistakes, others = self.meet(mistakes, terms), self.meet(others, terms)
        if not more or not self.meeting:
            return terms
        if others.bit_count() < _WORTH_EXCLUDING * mistakes.bit_count():
            return terms
        seen = mistakes & ~self.unseen, others & ~self.unseen
        # Of two terms that do equally well, "is stash" reads better than "is not hand".
        best = max(self.meeting, key=lambda t: (_separation(self.meeting[t], *seen), t.is_on))
        if not _holds(self.meeting[best], mistakes & self.unseen, others & self.unseen):
            return terms
        return self.narrowed([*terms, best], mistakes, others, more - 1)

    def tightened(self, terms: list[_Term], mistakes: int) -> list[_Term]:
        """If all the mistakes are at exactly 2, "2 or more" would invite a mend that overshoots."""
        mistakes = self.meet(mistakes, terms)
        caps = (
            _Term(term.fact, ">=", f"{float(term.mark) + 1:g}", False)
            for term in terms
            if term.relation == ">=" and term.is_on
        )
        return terms + [cap for cap in caps if self.meeting.get(cap, 0) & mistakes == mistakes]

    def worded(self, terms: Sequence[_Term]) -> str | None:
        by_fact = defaultdict(list)
        for term in terms:
            by_fact[term.fact, term.relation].append(term)
        clauses = []
        for (fact, relation), alike in by_fact.items():
            sentence = self.words.get(fact, fact + (" {}" if relation == "has" else " is {}"))
            if relation == ">=":
                marks = [float(term.mark) for term in self.meeting if term[:2] == (fact, relation)]
                values = [_amount(alike, is_count=fact in self.words and min(marks) > 0)]
            else:
                values = [_value(term, fact in self.words) for term in alike]
            clauses += [" ".join(sentence.format(value).split()) for value in values]
        return re.sub(r"(exactly 1 \w+)s\b", r"\1", listed(clauses)) or None


def condition_of(mistakes: Sequence[Opinion], agreed: Sequence[Opinion]) -> Condition:
    """`agreed` has the decisions of the same phase in which the judge chose as the bot did."""
    chosen, better = {case.chose for case in mistakes}, {case.better for case in mistakes}
    avoided = [case for case in agreed if _passed_over(case, better, chosen)]
    rightly = [case for case in agreed if _passed_over(case, chosen, better)]
    decisions = _Decisions([*mistakes, *avoided, *rightly])
    kinds = [0] * len(mistakes) + [1] * len(avoided) + [2] * len(rightly)
    wrong, chose_better, chose_same = (_set_of([k == kind for k in kinds]) for kind in range(3))
    # First, what tells the mistakes from the times that the bot did find the better action.
    confined = decisions.narrowed([], wrong, chose_better, 2)
    # Then, what tells them from the times that its choice was right, so that a mend stops there.
    terms = decisions.narrowed(confined, wrong, chose_same, 1 if confined else 2)
    words = decisions.worded(decisions.tightened(terms, wrong))
    return Condition(
        when=words if confined else None,
        judge_when=None if confined else words,
        such_decisions=decisions.meet(wrong | chose_same, terms).bit_count(),
        such_mistakes=decisions.meet(wrong, terms).bit_count(),
    )


def _passed_over(case: Opinion, taken: set[str], left: set[str]) -> bool:
    """Whether the bot took one of the first actions, while one of the second was open."""
    return case.chose in taken and not (left - {case.chose}).isdisjoint(case.view.legal)


def _set_of(members: Sequence[int]) -> int:
    return int.from_bytes(members)


def _share(meeting: int, decisions: int) -> float:
    return (meeting & decisions).bit_count() / max(1, decisions.bit_count())


def _separation(meeting: int, mistakes: int, others: int) -> float:
    covered = _share(meeting, mistakes)
    return covered - _share(meeting, others) if covered >= _COVERS else -1


def _holds(meeting: int, mistakes: int, others: int) -> bool:
    if not mistakes or not others:
        return False
    both = _share(meeting, mistakes | others)
    error = sqrt(both * (1 - both) * (1 / mistakes.bit_count() + 1 / others.bit_count()))
    return _separation(meeting, mistakes, others) >= max(_SEPARATES, _SURE * error)


def _amount(terms: Sequence[_Term], is_count: bool) -> str:
    least = max((float(term.mark) for term in terms if term.is_on), default=None)
    under = min((float(term.mark) for term in terms if not term.is_on), default=None)
    if under is None:
        return f"{least:g} or more"
    below = f"fewer than {under:g}" if is_count else f"below {under:g}"
    if least is None:
        return "no" if is_count and under == 1 else below
    if not is_count:
        return f"at least {least:g} but {below}"
    return f"exactly {least:g}" if under == least + 1 else f"{least:g} to {under - 1:g}"


def _value(term: _Term, has_words: bool) -> str:
    mark = "" if has_words and term.mark == "True" else term.mark
    return mark if term.is_on else f"{'no' if term.relation == 'has' else 'not'} {mark}"
