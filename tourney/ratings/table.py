"""From a log to its standings."""

import os
from collections.abc import Collection, Mapping
from itertools import pairwise

import msgspec

from tourney.errors import TourneyError
from tourney.ratings.progress import Bars, no_bars
from tourney.ratings.remarks import remarks_on, unfit_benchmarks
from tourney.ratings.skill import MAX_PASSES, Skill, fit
from tourney.ratings.standings import Meetings, Standing, Standings
from tourney.ratings.tally import Tally
from tourney.ratings.verdicts import FirstVerdicts, Verdicts, rank_ranges
from tourney.runs.log import Log, open_log
from tourney.runs.versions import version_of
from tourney.text import listed

_ROUNDING = 0.0015  # how far an honest mu may be from ours, if another machine or release fitted it


def _rows(verdicts: Verdicts, skills: Mapping[str, Skill]) -> tuple[Standing, ...]:
    """Best first."""
    tally, mus = verdicts.tally, {bot: skill.mu for bot, skill in skills.items()}
    order = sorted(mus, key=lambda bot: (-mus[bot], bot))
    next_below = dict(pairwise(order))
    ahead_of = {
        bot: tuple(low for low in order if mus[low] < mus[bot] and verdicts.is_ahead(bot, low))
        for bot in order
    }
    ranges = rank_ranges(ahead_of)

    def standing(bot: str) -> Standing:
        needed = None
        if bot in next_below and next_below[bot] not in ahead_of[bot]:
            needed = verdicts.more_rounds(bot, next_below[bot])
        wins = tuple(tally.wins[bot, seat] for seat in range(tally.players))
        faults = sorted(
            (kind, count) for (name, kind), count in tally.faults.items() if name == bot
        )
        low, high = verdicts.scores[bot].interval()
        met = {
            other: [tally.meetings.get((bot, other, halves), 0) for halves in (2, 1, 0)]
            for other in order
        }
        return Standing(
            bot=bot,
            rank=1 + sum(mu > mus[bot] for mu in mus.values()),
            mu=mus[bot],
            sigma=round(skills[bot].sigma, 4),
            games=tally.games[bot],
            wins=sum(wins),
            faults=sum(count for _, count in faults),
            score=round(verdicts.scores[bot].value, 10),
            interval=(round(low, 10), round(high, 10)),
            ahead_of=ahead_of[bot],
            more_rounds=needed,
            wins_by_seat=wins,
            faults_by_kind=dict(faults),
            head_to_head={other: Meetings(*counts) for other, counts in met.items() if any(counts)},
            rank_range=ranges[bot],
        )

    return tuple(map(standing, order))


def _rounded(skill: Skill, published: object) -> Skill:
    if isinstance(published, float) and abs(published - skill.mu) <= _ROUNDING:
        return Skill(round(published, 3), skill.sigma)
    return Skill(round(skill.mu, 3), skill.sigma)


def new_tally(log: Log) -> Tally:
    return Tally(log.manifest.settings.against if log.manifest else ())


def tally_of(log: Log, without: Collection[str] = (), bars: Bars = no_bars) -> Tally:
    tally, dropped = new_tally(log), set(map(log.name_of, without))
    names = set(log.names)
    games = log.manifest.schedule.games if log.manifest else None
    with bars(games, "Counting", "games") as progress:
        for read, (record, evidence) in enumerate(log.with_evidence(), 1):
            if dropped.isdisjoint(record.seats):
                tally.add(record, evidence)
            else:
                names.update(record.seats)
            if read % 100 == 0:
                progress(100)
    for name in dropped - names:
        raise log.no_such_bot(name, sorted(names | set(tally.games)))
    if dropped and not tally.total:
        raise TourneyError(f"Without {listed(sorted(dropped))}, no games are left.")
    return tally


def standings_of(
    log: Log,
    tally: Tally,
    without: Collection[str] = (),
    bars: Bars = no_bars,
    published: Mapping[str, object] | None = None,
) -> Standings:
    """For a log that has just been read into `tally`.

    To check a stored table, give each bot's `published` mu. One that differs from ours only in its
    rounding is kept, so that near-equal bots come in the stored order and all else follows exactly.
    """
    manifest, stored = log.manifest, published or {}
    is_first_version = manifest and version_of(manifest, "ratings") == 1
    verdicts = FirstVerdicts(tally) if is_first_version else Verdicts(tally)
    without = set(map(log.name_of, without))
    with bars(MAX_PASSES, "Rating", "passes") as progress:
        skills = fit(sorted(tally.games), tally.meetings, tally.players, progress)
    rows = _rows(verdicts, {bot: _rounded(skill, stored.get(bot)) for bot, skill in skills.items()})
    table = Standings(
        game=manifest.settings.game if manifest else tally.game,
        players=manifest.settings.players if manifest else tally.players,
        rounds=len(tally.rounds),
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
    )
    remarks = remarks_on(table, verdicts, manifest.entrants if manifest else ())
    if not is_first_version:
        remarks += unfit_benchmarks(table)
    return msgspec.structs.replace(table, remarks=remarks)


def standings(
    log: Log | str | os.PathLike[str] | None = None, without: Collection[str] = ()
) -> Standings:
    """The table, worked out from a log; by default the newest run. It has `standings.json`'s keys.

    `without` names bots whose games are dropped. Raises TourneyError if the log cannot be read.
    """
    log = log if isinstance(log, Log) else open_log(log)
    without = [without] if isinstance(without, str) else without
    return standings_of(log, tally_of(log, without), without)
