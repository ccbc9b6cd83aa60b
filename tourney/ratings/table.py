"""From a log to its standings."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import zip_longest
from math import comb, dist

from msgspec.structs import replace

from tourney.errors import TourneyError
from tourney.log.ladder import Ladder
from tourney.log.manifest import Manifest
from tourney.log.opening import open_log
from tourney.log.reader import Log
from tourney.progress import counting, progress
from tourney.ratings.intervals import Score, critical_z, student_z
from tourney.ratings.ladder import tally_ladder
from tourney.ratings.skill import MAX_PASSES, Skill, fit
from tourney.ratings.standings import Meetings, Remark, Standing, Standings
from tourney.ratings.tally import Tally
from tourney.ratings.verdicts import Verdicts, assign_places
from tourney.text import join_words

_ENOUGH_GAMES = 20  # in fewer, different bots may well make the same moves
_ENOUGH_ROUNDS = 5  # in fewer, a lead in points may be the same each time by chance
_NEAR = 0.15  # to a score of 0 or 1


def find_remarks(table: Standings, verdicts: Verdicts, run: Manifest | None) -> Iterator[Remark]:
    """Yield the remarks that belong under `table`. A public copy calls no bot a copy."""
    if not (run and run.private):
        yield from _copies(table, verdicts.tally, run)
    yield from _points_against_order(table, verdicts)
    if verdicts.repeating and not table.repeats:
        yield Remark("tables-repeat", tuple(sorted(set().union(*verdicts.repeating))))
    if not table.payoff_bounds:
        yield from unfit_benchmarks(table)


def _points_against_order(table: Standings, verdicts: Verdicts) -> Iterator[Remark]:
    """Yield a remark on the highest bot that lower ones clearly outscore in game points."""
    own = verdicts.tally.own_scores
    bots = [line.row.bot for line in table.placed if line.row.bot in own]
    means = {bot: Score(own[bot], table.rounds) for bot in bots}
    z = critical_z(comb(len(verdicts.scores), 2))

    def clearly_more(one: Score, other: Score) -> bool:
        rounds, variance = min(one.rounds, other.rounds), dist(one.errors, other.errors) ** 2
        return rounds >= _ENOUGH_ROUNDS and student_z(one.value - other.value, variance, rounds) > z

    for index, bot in enumerate(bots):
        if richer := [low for low in bots[index + 1 :] if clearly_more(means[low], means[bot])]:
            yield Remark("points-disagree", (bot, *richer))
            return


def unfit_benchmarks(table: Standings) -> tuple[Remark, ...]:
    """Return a remark on each group near 0 or 1, if most of a gauntlet's entries are there."""
    entries = [line.row for line in table.placed] if table.against else []
    groups = (
        Remark("benchmark-too-strong", tuple(row.bot for row in entries if row.score <= _NEAR)),
        Remark("benchmark-too-weak", tuple(row.bot for row in entries if row.score >= 1 - _NEAR)),
    )
    if 2 * sum(len(group.bots) for group in groups) <= len(entries):
        return ()
    return tuple(group for group in groups if len(group.bots) > 1)


def _copies(table: Standings, tally: Tally, run: Manifest | None) -> Iterator[Remark]:
    """Yield a remark on each group of copies that is some, but not all, of the opponents."""
    opponents = sorted(tally.games.keys() & table.against if table.against else tally.games)
    entrants = run.entrants if run else ()
    code = {bot.name: (bot.hash, bot.entry.partition(":")[2], repr(bot.params)) for bot in entrants}
    first_with_code: dict[object, str] = {}
    groups = defaultdict[object, list[str]](list)
    for bot in opponents:
        first = first_with_code.setdefault(code.get(bot, bot), bot)
        moves = tally.games[first] >= _ENOUGH_GAMES and tally.fingerprints[first]
        groups[moves or first].append(bot)
    return (Remark("copies", tuple(b)) for b in groups.values() if 1 < len(b) < len(opponents))


ROUNDING = 0.0015  # how far an honest mu may be from ours, if another machine or release fitted it


def standings(
    log: Log | str | os.PathLike[str] | None = None, without: Collection[str] = ()
) -> Standings:
    """Return the table of a log, by default the newest run, with the keys of `standings.json`.

    `without` names bots whose games are dropped. Raises TourneyError if the log cannot be read.
    """
    log = log if isinstance(log, Log) else open_log(log)
    without = [without] if isinstance(without, str) else without
    return compute_standings(log, tally_log(log, without), without)


def new_tally(log: Log) -> Tally:
    """Return an empty tally for the games of `log`."""
    run = log.manifest
    return Tally(run.settings.against, run.schedule.batch_rounds) if run else Tally()


def tally_log(log: Log, without: Collection[str] = ()) -> Tally:
    """Count the games of `log`, leaving out those of the bots in `without`."""
    tally, dropped, names = new_tally(log), set(map(log.resolve_name, without)), set(log.names)
    if isinstance(log, Ladder):
        return tally_ladder(log, dropped)
    with log.progress("Counting") as advance:
        for record, evidence in counting(log.with_evidence(), advance):
            if dropped.isdisjoint(record.seats):
                tally.add(record, evidence)
            else:
                names.update(record.seats)
    for name in dropped - names:
        raise log.no_such_bot(name, sorted(names | set(tally.games)))
    if dropped and not tally.total:
        raise TourneyError(f"Without {join_words(sorted(dropped))}, no games are left.")
    return tally


def compute_standings(
    log: Log, tally: Tally, without: Collection[str] = (), published: Mapping[str, object] = {}
) -> Standings:
    """Return the table of a log that has just been read into `tally`.

    To check a stored table, give each bot's `published` mu. One that differs from ours only in its
    rounding is kept, so that near-equal bots come in the stored order and all else follows exactly.
    """
    manifest, verdicts = log.manifest, Verdicts(tally)
    without = set(map(log.resolve_name, without))
    scoring = manifest.settings.contest.scoring if manifest else tally.scoring
    times = tally.repeats.times() if verdicts.all_repeat else 1
    meetings = {kind: count / times for kind, count in tally.rated_meetings().items()}
    with progress("Rating", MAX_PASSES, "passes") as advance:
        skills = fit(sorted(tally.games), meetings, len(scoring.sides), advance)
    for bot, (mu, sigma) in skills.items():
        stored = published.get(bot)
        mu = stored if isinstance(stored, float) and abs(stored - mu) <= ROUNDING else mu
        skills[bot] = Skill(round(mu, 3), round(sigma, 4))
    rows, played = tuple(_rows(verdicts, skills)), manifest.settings if manifest else tally
    table = Standings(
        game=played.game,
        players=played.players,
        rounds=tally.round_count(),
        games=tally.total,
        partial=log.unfinished or log.cut is not None,
        digest=None if log.unfinished else log.digest,
        without=tuple(sorted(without)),
        left_out=manifest.left_out if manifest else (),
        wins_by_seat=tuple(map(sum, zip(*(row.wins_by_seat for row in rows), strict=True))),
        standings=rows,
        plan=log.plan,
        seal=log.seal,
        disqualified=manifest.disqualified if manifest else (),
        against=tuple(bot for bot in tally.against if bot not in without),
        sides=len(scoring.sides),
        payoff_bounds=scoring.bounds,
        repeats=verdicts.all_repeat,
    )
    return replace(table, remarks=tuple(find_remarks(table, verdicts, manifest)))


def _rows(verdicts: Verdicts, skills: Mapping[str, Skill]) -> Iterator[Standing]:
    """Yield the rows of the table, best first."""
    tally, scoring = verdicts.tally, verdicts.tally.scoring
    scores = {bot: round(score.value, 10) for bot, score in verdicts.scores.items()}
    merit = scores if scoring.bounds else {bot: skill.mu for bot, skill in skills.items()}
    order = sorted(merit, key=lambda bot: (-merit[bot], bot))
    ahead_of = {
        bot: tuple(low for low in order if merit[low] < merit[bot] and verdicts.is_ahead(bot, low))
        for bot in order
    }
    places = assign_places(merit, ahead_of)
    for bot, below in zip_longest(order, order[1:]):
        wins = tuple(tally.wins[bot, side] for side in range(len(scoring.sides)))
        faults = {kind: n for (name, kind), n in sorted(tally.faults.items()) if name == bot}
        low, high = verdicts.scores[bot].interval()
        met = {other: _meetings(tally, bot, other) for other in order}
        is_close = below is not None and below not in ahead_of[bot]
        yield Standing(
            bot=bot,
            rank=places[bot][0],
            mu=skills[bot].mu,
            sigma=skills[bot].sigma,
            games=tally.games[bot],
            wins=sum(wins),
            faults=sum(faults.values()),
            score=scores[bot],
            interval=(round(low, 10), round(high, 10)),
            ahead_of=ahead_of[bot],
            more_rounds=verdicts.more_rounds(bot, below) if is_close else None,
            wins_by_seat=wins,
            faults_by_kind=faults,
            head_to_head={other: results for other, results in met.items() if results.games},
            rank_range=places[bot][1],
            payoff=scoring.bounds and _payoff(tally, verdicts.scores[bot].value),
            payoff_interval=scoring.bounds and (_payoff(tally, low), _payoff(tally, high)),
        )


def _meetings(tally: Tally, bot: str, other: str) -> Meetings:
    """Return how `bot` did in its games with `other`."""
    ahead, level, behind = (tally.meetings.get((bot, other, halves), 0) for halves in (2, 1, 0))
    shares = tally.shares.get((bot, other))
    payoff = None if shares is None else _payoff(tally, shares / (ahead + level + behind))
    return Meetings(ahead, level, behind, payoff)


def _payoff(tally: Tally, share: float) -> float:
    return round(tally.scoring.payoff(share), 6) + 0.0  # which is never -0.0
