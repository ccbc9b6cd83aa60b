"""The standings: what `standings.json` holds."""

import os
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import msgspec

from tourney.errors import TourneyError
from tourney.ratings.intervals import Score, more_rounds, z_for_verdicts
from tourney.ratings.skill import fit
from tourney.ratings.tally import Tally
from tourney.runs.log import Log, open_log
from tourney.runs.manifest import LeftOut
from tourney.text import listed


class Meetings(msgspec.Struct, frozen=True):
    """How often a bot finished ahead of an opponent, level with it and behind it."""

    ahead: int
    level: int
    behind: int

    @property
    def score(self) -> float:
        return (self.ahead + self.level / 2) / (self.ahead + self.level + self.behind)


class Standing(msgspec.Struct, frozen=True):
    bot: str
    rank: int
    mu: float
    sigma: float
    games: int
    wins: int
    faults: int
    score: float
    interval: tuple[float, float]
    ahead_of: tuple[str, ...]
    more_rounds: int | None
    """If it is not ahead of the next bot: about how many more rounds might show that it is."""
    wins_by_seat: tuple[int, ...]
    faults_by_kind: dict[str, int]
    head_to_head: dict[str, Meetings]


class Standings(msgspec.Struct, frozen=True):
    game: str
    players: int
    rounds: int
    games: int
    partial: bool
    digest: str | None
    without: tuple[str, ...]
    left_out: tuple[LeftOut, ...]
    wins_by_seat: tuple[int, ...]
    standings: tuple[Standing, ...]


class Lead(NamedTuple):
    size: float
    margin: float
    rounds: int


class Verdicts:
    """Which leads are larger than luck can explain."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.scores = {bot: Score(series) for bot, series in tally.series.items()}
        self.z = z_for_verdicts(len(self.scores))

    def lead(self, bot: str, other: str) -> Lead:
        if (bot, other) in self.tally.duels:
            # In a gauntlet these two scores were made against different opponents.
            duel = Score(self.tally.duels[bot, other])
            return Lead(duel.value - 0.5, duel.margin(self.z), duel.rounds)
        mine, theirs = self.scores[bot], self.scores[other]
        return Lead(
            mine.value - theirs.value, mine.margin_against(theirs, self.z), len(self.tally.rows)
        )

    def is_ahead(self, bot: str, other: str) -> bool:
        lead = self.lead(bot, other)
        return lead.size > lead.margin


def rank(tally: Tally) -> tuple[Standing, ...]:
    """Best first."""
    verdicts = Verdicts(tally)
    skills = fit(sorted(tally.games), tally.meetings, tally.players)
    mus = {bot: round(skill.mu, 3) for bot, skill in skills.items()}
    order = sorted(mus, key=lambda bot: (-mus[bot], bot))
    next_below = dict(pairwise(order))

    def standing(bot: str) -> Standing:
        ahead_of = tuple(
            other for other in order if mus[other] < mus[bot] and verdicts.is_ahead(bot, other)
        )
        needed = None
        if bot in next_below and next_below[bot] not in ahead_of:
            needed = more_rounds(*verdicts.lead(bot, next_below[bot]), verdicts.z)
        wins = tuple(tally.wins[bot, seat] for seat in range(tally.players))
        faults = {
            kind: count for (name, kind), count in sorted(tally.faults.items()) if name == bot
        }
        low, high = verdicts.scores[bot].interval()
        met = {
            other: [tally.meetings[bot, other, halves] for halves in (2, 1, 0)] for other in order
        }
        return Standing(
            bot=bot,
            rank=1 + sum(mu > mus[bot] for mu in mus.values()),
            mu=mus[bot],
            sigma=round(skills[bot].sigma, 4),
            games=tally.games[bot],
            wins=sum(wins),
            faults=sum(faults.values()),
            score=round(verdicts.scores[bot].value, 10),
            interval=(round(low, 10), round(high, 10)),
            ahead_of=ahead_of,
            more_rounds=needed,
            wins_by_seat=wins,
            faults_by_kind=faults,
            head_to_head={other: Meetings(*counts) for other, counts in met.items() if any(counts)},
        )

    return tuple(map(standing, order))


def new_tally(log: Log) -> Tally:
    return Tally(log.manifest.settings.against if log.manifest else ())


def tally_of(log: Log, without: Collection[str] = ()) -> Tally:
    tally, dropped = new_tally(log), set(without)
    names = set(log.names)
    for record, evidence in log.with_evidence():
        if dropped.isdisjoint(record.seats):
            tally.add(record, evidence)
        else:
            names.update(record.seats)
    for name in dropped - names:
        raise log.no_such_bot(name, sorted(names | set(tally.games)))
    if dropped and not tally.total:
        raise TourneyError(f"Without {listed(sorted(dropped))}, no games are left.")
    return tally


def standings_of(log: Log, tally: Tally, without: Collection[str] = ()) -> Standings:
    """For a log that has just been read into `tally`."""
    manifest, rows = log.manifest, rank(tally)
    players = manifest.settings.players if manifest else tally.players
    return Standings(
        game=manifest.settings.game if manifest else tally.game,
        players=players,
        rounds=len(tally.rows),
        games=tally.total,
        partial=log.unfinished or log.cut is not None,
        digest=None if log.unfinished else log.digest,
        without=tuple(sorted(set(without))),
        left_out=manifest.left_out if manifest else (),
        wins_by_seat=tuple(map(sum, zip(*(row.wins_by_seat for row in rows), strict=True))),
        standings=rows,
    )


def standings(
    log: Log | str | os.PathLike[str] | None = None, without: Collection[str] = ()
) -> Standings:
    """The table, worked out from a log; by default the newest run. It has `standings.json`'s keys.

    `without` names bots whose games are dropped. Raises TourneyError if the log cannot be read.
    """
    log = log if isinstance(log, Log) else open_log(log)
    without = [without] if isinstance(without, str) else without
    return standings_of(log, tally_of(log, without), without)
