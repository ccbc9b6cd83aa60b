"""Finding when a bot makes a mistake, as a short condition on the game's named features.

A condition is built one feature at a time. Each is chosen on half of the games, and is kept only
if it also tells the mistakes from the other decisions in the other half.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from msgspec.structs import replace

from tourney.games import game_named
from tourney.games.encoding import encode
from tourney.reviews.judging import Opinion
from tourney.reviews.report import Mistake
from tourney.text import join_words

_MIN_COVERAGE = 0.7  # of the mistakes, at the least, must meet a term
_MIN_SEPARATION = 0.4  # how much more often than the other decisions they must meet it
_MIN_ERRORS = 3  # standard errors
_WORTH_EXCLUDING = 0.25  # other decisions for each mistake; with fewer, no term is needed
_FEATURE = re.compile(r"(.+?) (>=|is|has) (.+)")


class _Term(NamedTuple):
    """That a feature is on, or that it is off."""

    fact: str
    relation: str
    mark: str
    is_on: bool


class _DecisionSets:
    """Each set of these decisions is an integer, with a byte for each decision."""

    def __init__(self, opinions: Sequence[Opinion]) -> None:
        record = opinions[0].record
        games: dict[int, int] = {}
        self.held_out = _bitset([games.setdefault(id(o.record), len(games)) % 2 for o in opinions])
        self.matches: dict[_Term, int] = {}
        part = game_named(record.game).part("features")
        self.words: dict[str, str] = getattr(part, "WORDS", {})
        if part is None:
            return
        facts = part.layout(len(record.seats), record.options)
        names = [name for fact in facts for name in fact.names]
        rows = b"".join(encode(facts, part.measure(opinion.view)) for opinion in opinions)
        everything = _bitset([1] * len(opinions))
        for column, name in enumerate(names):
            parts = _FEATURE.fullmatch(name)
            fact, relation, mark = parts.groups() if parts else (name, "is", "True")
            if relation == "has":  # the same name may also be a number: how many there are
                fact += " has"
            if fact in self.words or not self.words:
                on = _bitset(rows[column :: len(names)])
                self.matches[_Term(fact, relation, mark, True)] = on
                self.matches[_Term(fact, relation, mark, False)] = everything ^ on

    def select(self, decisions: int, terms: Sequence[_Term]) -> int:
        """Return those of the decisions that meet every term."""
        for term in terms:
            decisions &= self.matches[term]
        return decisions

    def add_terms(self, terms: list[_Term], mistakes: int, others: int, more: int) -> list[_Term]:
        """Return `terms` and up to `more` new ones, which keep the mistakes and drop the others."""
        mistakes, others = self.select(mistakes, terms), self.select(others, terms)
        if not more or not self.matches:
            return terms
        if others.bit_count() < _WORTH_EXCLUDING * mistakes.bit_count():
            return terms
        seen = mistakes & ~self.held_out, others & ~self.held_out
        # Of two terms that do equally well, "is stash" reads better than "is not hand".
        best = max(self.matches, key=lambda t: (_separation(self.matches[t], *seen), t.is_on))
        if not _is_confirmed(self.matches[best], mistakes & self.held_out, others & self.held_out):
            return terms
        return self.add_terms([*terms, best], mistakes, others, more - 1)

    def add_upper_limits(self, terms: list[_Term], mistakes: int) -> list[_Term]:
        """Return `terms`, with "2 or more" cut to "exactly 2" where all the mistakes are at 2."""
        mistakes = self.select(mistakes, terms)
        caps = (
            _Term(term.fact, ">=", f"{float(term.mark) + 1:g}", False)
            for term in terms
            if term.relation == ">=" and term.is_on
        )
        return terms + [cap for cap in caps if self.matches.get(cap, 0) & mistakes == mistakes]

    def describe(self, terms: Sequence[_Term]) -> str | None:
        """Return the terms as a clause in the game's words, or None if there are none."""
        by_fact = defaultdict(list)
        for term in terms:
            by_fact[term.fact, term.relation].append(term)
        clauses = []
        for (fact, relation), alike in by_fact.items():
            sentence = self.words.get(fact, fact + (" {}" if relation == "has" else " is {}"))
            if relation == ">=":
                marks = [float(term.mark) for term in self.matches if term[:2] == (fact, relation)]
                values = [_describe_range(alike, is_count=fact in self.words and min(marks) > 0)]
            else:
                values = [_describe_value(term, fact in self.words) for term in alike]
            clauses += [" ".join(sentence.format(value).split()) for value in values]
        return re.sub(r"(exactly 1 \w+)s\b", r"\1", join_words(clauses)) or None


def add_condition(
    mistake: Mistake, mistakes: Sequence[Opinion], every: Sequence[Opinion]
) -> Mistake:
    """Return the mistake with the condition that tells its cases from the phase's right choices."""
    chosen, better = set(mistake.chose_actions), set(mistake.better_actions)
    agreed = [c for c in every if c.chose == c.better and c.view.phase == mistakes[0].view.phase]
    avoided = [case for case in agreed if _passed_over(case, better, chosen)]
    rightly = [case for case in agreed if _passed_over(case, chosen, better)]
    decisions = _DecisionSets([*mistakes, *avoided, *rightly])
    kinds = [0] * len(mistakes) + [1] * len(avoided) + [2] * len(rightly)
    wrong, chose_better, chose_same = (_bitset([k == kind for k in kinds]) for kind in range(3))
    # First, what tells the mistakes from the times that the bot did find the better action.
    confined = decisions.add_terms([], wrong, chose_better, 2)
    # Then, what tells them from the times that its choice was right, so that a fix stops there.
    terms = decisions.add_terms(confined, wrong, chose_same, 1 if confined else 2)
    words = decisions.describe(decisions.add_upper_limits(terms, wrong))
    return replace(
        mistake,
        when=words if confined else None,
        judge_when=None if confined else words,
        such_decisions=decisions.select(wrong | chose_same, terms).bit_count(),
        such_mistakes=decisions.select(wrong, terms).bit_count(),
    )


def _passed_over(case: Opinion, taken: set[str], left: set[str]) -> bool:
    """Return whether the bot chose one of `taken` while one of `left` was legal."""
    return case.chose in taken and not (left - {case.chose}).isdisjoint(case.view.legal)


def _bitset(members: Sequence[int]) -> int:
    return int.from_bytes(members)


def _share(matches: int, decisions: int) -> float:
    return (matches & decisions).bit_count() / max(1, decisions.bit_count())


def _separation(matches: int, mistakes: int, others: int) -> float:
    """Return how much more often mistakes match than others, or -1 if too few mistakes do."""
    covered = _share(matches, mistakes)
    return covered - _share(matches, others) if covered >= _MIN_COVERAGE else -1


def _is_confirmed(matches: int, mistakes: int, others: int) -> bool:
    """Return whether a term separates the two sets by more than luck would."""
    if not mistakes or not others:
        return False
    both = _share(matches, mistakes | others)
    error = sqrt(both * (1 - both) * (1 / mistakes.bit_count() + 1 / others.bit_count()))
    return _separation(matches, mistakes, others) >= max(_MIN_SEPARATION, _MIN_ERRORS * error)


def _describe_range(terms: Sequence[_Term], is_count: bool) -> str:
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


def _describe_value(term: _Term, has_words: bool) -> str:
    mark = "" if has_words and term.mark == "True" else term.mark
    return mark if term.is_on else f"{'no' if term.relation == 'has' else 'not'} {mark}"
