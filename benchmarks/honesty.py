"""How often the table and `compare` are wrong, by simulation, as docs/ratings.md reports it.

Usage: python benchmarks/honesty.py [table] [places] [cost] [order] [compare] [duplicates]

A simulated bot's result is its strength, plus its seat's luck in that round, plus noise.
Schedules, intervals, verdicts and ratings are tourney's own.
"""

import sys
import tempfile
import time
from array import array
from collections import Counter
from itertools import permutations, product
from pathlib import Path
from statistics import NormalDist, fmean, variance

import numpy as np
import trueskill

import tourney
from tourney.arena.schedule import Schedule
from tourney.ratings.sequential import ConfidenceSequence
from tourney.ratings.skill import fit
from tourney.ratings.table import standings_of, tally_of
from tourney.ratings.tally import Series, Tally
from tourney.ratings.verdicts import Verdicts, rank_ranges
from tourney.runs.record import Record, line_of
from tourney.settings import Contest

RNG = np.random.default_rng(1)
PHI = np.vectorize(NormalDist().cdf)
FIELDS = (  # bots, seats, and any more settings
    (2, 2, {}),
    (4, 2, {}),
    (4, 3, {}),
    (4, 4, {}),
    (10, 2, {}),
    (30, 2, {}),
    (30, 4, {"tables": 8}),
    (12, 2, {"against": ("00", "01")}),
)


class League:
    def __init__(self, bots: int, players: int, rounds: int, **more: object) -> None:
        self.names = [f"{number:02}" for number in range(bots)]
        self.contest = Contest(players=players, rounds=rounds, **more)
        games = Schedule(self.names, self.contest, "simulation").games()
        self.seats = np.array([list(map(int, seats)) for _, seats in games]).reshape(
            rounds, -1, players
        )
        pairs = list(permutations(range(players), 2))
        self.mine, self.theirs = [mine for mine, _ in pairs], [theirs for _, theirs in pairs]
        self.bot, self.rival = self.seats[..., self.mine], self.seats[..., self.theirs]
        self.round = np.broadcast_to(np.arange(rounds)[:, None, None], self.bot.shape)

    def halves(self, strengths: np.ndarray, luck: float) -> np.ndarray:
        rounds, _, players = self.seats.shape
        results = (
            strengths[self.seats]
            + luck * RNG.normal(size=(rounds, 1, players))
            + RNG.normal(size=self.seats.shape)
        )
        return 2 * (results[..., self.mine] > results[..., self.theirs])

    def truth(self, strengths: np.ndarray, luck: float) -> dict[str, float]:
        odds = PHI((strengths[:, None] - strengths) / np.sqrt(2 + 2 * luck**2))[
            self.bot, self.rival
        ]
        return {name: odds[self.bot == int(name)].mean() for name in self.names}

    def tally(self, halves: np.ndarray) -> Tally:
        tally, rounds = Tally(self.contest.against), len(self.seats)
        tally.rounds = {(number, ""): number for number in range(rounds)}

        def fill(series: Series, chosen: np.ndarray) -> None:
            series.halves = array(
                "I", np.bincount(self.round[chosen], halves[chosen], rounds).astype(int).tolist()
            )
            series.opponents = array(
                "I", np.bincount(self.round[chosen], minlength=rounds).tolist()
            )

        for name in self.names:
            fill(tally.series[name], self.bot == int(name))
            for host in self.contest.against if name not in self.contest.against else ():
                for one, other in ((name, host), (host, name)):
                    fill(
                        tally.duels[one, other], (self.bot == int(one)) & (self.rival == int(other))
                    )
        return tally


def table() -> None:
    print("bots seats schedule rounds  runs  false verdicts  cover: equal, unequal  width")
    for bots, players, more in FIELDS:
        for rounds in (1, 2, 5, 20, 100, 500):
            league, seen = League(bots, players, rounds, **more), Counter()
            runs = max(100, min(2000, 12_000_000 // league.bot.size, 6000 // bots))
            widths = []
            for trial in range(runs):
                luck = (0.0, 1.0)[trial % 2]
                for kind, strengths in (
                    ("equal", np.zeros(bots)),
                    ("unequal", np.linspace(-1, 1, bots)),
                ):
                    if trial < 2:
                        seen[kind, luck] = league.truth(strengths, luck)
                    verdicts = Verdicts(league.tally(league.halves(strengths, luck)))
                    intervals = {name: score.interval() for name, score in verdicts.scores.items()}
                    seen[kind] += fmean(
                        low <= seen[kind, luck][name] <= high
                        for name, (low, high) in intervals.items()
                    )
                    if kind == "equal":
                        seen["false"] += any(
                            verdicts.is_ahead(*pair) for pair in permutations(league.names, 2)
                        )
                        normal = 2 * 1.96 * np.linalg.norm(verdicts.scores["01"].errors)
                        widths.append((intervals["01"][1] - intervals["01"][0]) / (normal or 1))
            width = f"{max(widths):.2f}" if rounds == 500 else ""
            print(
                f"{bots:4} {players:5} {next(iter(more), 'full'):8} {rounds:6}"
                f" {runs:5} {seen['false'] / runs:15.1%}"
                f" {seen['equal'] / runs:13.1%} {seen['unequal'] / runs:8.1%} {width:>6}",
                flush=True,
            )


def places() -> None:
    """How often every bot's true place lies within its `rank_range`, all at once.

    The ranges here rest on the scores alone. A table also asks for a higher mu, which can only
    widen them.
    """
    print(
        "bots seats schedule rounds  runs  all covered: close, far apart  places a bot, far apart"
    )
    for bots, players, more in FIELDS:
        for rounds in (5, 20, 150):
            league, seen = League(bots, players, rounds, **more), Counter()
            runs = max(100, min(500, 2_000_000 // league.bot.size, 2000 // bots))
            for trial, spread in product(range(runs), (0.01, 1.0)):
                strengths = RNG.permutation(np.linspace(-spread, spread, bots))
                verdicts = Verdicts(league.tally(league.halves(strengths, trial % 2)))
                ranges = rank_ranges(
                    {
                        name: [other for other in league.names if verdicts.is_ahead(name, other)]
                        for name in league.names
                    }
                )
                seen[spread] += all(
                    best <= 1 + sum(strengths > strengths[int(name)]) <= worst
                    for name, (best, worst) in ranges.items()
                )
                seen["width", spread] += fmean(1 + worst - best for best, worst in ranges.values())
            print(
                f"{bots:4} {players:5} {next(iter(more), 'full'):8} {rounds:6} {runs:5}"
                f" {seen[0.01] / runs:19.1%} {seen[1.0] / runs:10.1%}"
                f" {seen['width', 1.0] / runs:14.1f}",
                flush=True,
            )


def cost() -> None:
    """The CPU time for a whole table of 230 bots, once their games are counted."""
    for rounds, spread in ((1, 0.5), (5, 0.5), (1, 1.5)):
        league = League(230, 2, rounds)
        strengths = np.append(RNG.normal(0, spread, 229), -99)  # one bot never wins
        pairs = zip(
            league.seats.reshape(-1, 2), league.halves(strengths, 0).reshape(-1, 2), strict=True
        )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "games.jsonl")
            with path.open("wb") as file:
                for id, (seats, halves) in enumerate(pairs, 1):
                    number = 1 + (id - 1) // league.seats.shape[1]
                    names = tuple(league.names[seat] for seat in seats)
                    ranks = (
                        (1, 1)
                        if RNG.random() < 0.01 and 229 not in seats
                        else (1, 2)
                        if halves[0]
                        else (2, 1)
                    )
                    file.write(
                        line_of(
                            Record(
                                1,
                                id,
                                number,
                                "trash-pandas",
                                1,
                                {},
                                "0" * 32,
                                names,
                                (),
                                (0, 0),
                                ranks,
                                (),
                            )
                        )
                    )
            log, began = tourney.open_log(path), time.process_time()
            tally, counted = tally_of(log), time.process_time()
            standings_of(log, tally)
        print(
            f"230 bots, spread {spread}, {tally.total:,} games: read in {counted - began:.1f} s,"
            f" rated in {time.process_time() - counted:.1f} s"
        )


def order() -> None:
    """Four bots whose scores are 3 points apart, with no luck for duplicate deals to cancel."""
    league, right = League(4, 2, 500), Counter()
    strengths = np.arange(4) * np.sqrt(2) * NormalDist().inv_cdf(0.5 + 0.03 * 3 / 4)
    for trial in range(400):
        halves = league.halves(strengths, 0)
        met = Counter(
            zip(
                league.bot.ravel().tolist(),
                league.rival.ravel().tolist(),
                halves.ravel().tolist(),
                strict=True,
            )
        )
        skills = fit(
            league.names, {(f"{a:02}", f"{b:02}", h): n for (a, b, h), n in met.items()}, 2
        )
        right["all at once"] += (
            sorted(skills, key=lambda name: skills[name].mu) == league.names
        ) / 400
        if trial < 20:
            ratings = [trueskill.Rating() for _ in range(4)]
            for seats, won in zip(league.seats.reshape(-1, 2), halves[..., 0].ravel(), strict=True):
                winner, loser = seats if won else seats[::-1]
                ratings[winner], ratings[loser] = trueskill.rate_1vs1(
                    ratings[winner], ratings[loser]
                )
            right["game by game (20 runs)"] += (sorted(ratings) == ratings) / 20
    print("right order:", {method: f"{share:.1%}" for method, share in right.items()})


def compare() -> None:
    for chance in (0.5, 0.55):
        verdicts, lengths = Counter(), []
        for _ in range(500):
            sequence, verdict = ConfidenceSequence(), "undecided"
            while verdict == "undecided" and sequence.scores.total() < 5000:
                sequence.scores.update((RNG.binomial(2, chance, 50) / 2).tolist())
                verdict = sequence.verdict(0.02)
            verdicts[verdict] += 1
            lengths.append(sequence.scores.total())
        print(
            f"compare at {chance:.0%}: {dict(verdicts)} of 500,"
            f" in {np.median(lengths):.0f} rounds (median)"
        )


def duplicates() -> None:
    """Real games: how many single deals it takes to match one game of a duplicate pair."""
    for game, rival, params in (
        ("trash-pandas", "daredevil", {}),
        ("trash-pandas", "greedy", {"nerve": 1.2}),
        ("trashed", "random", {}),
        ("trashed", "miser", {}),
        ("trash-can", "random", {}),
        ("trash", "random", {}),
    ):
        with tempfile.TemporaryDirectory() as folder:
            log = tourney.run(
                "a=greedy",
                f"b={rival}",
                game=game,
                rounds=1500,
                seed="duplicates",
                params={"b": params},
                out=folder,
            )
            scores = [
                0.5 if record.winner() is None else float(record.winner() == "a") for record in log
            ]
        rounds = [fmean(pair) for pair in zip(scores[::2], scores[1::2], strict=True)]
        print(
            f"{game}, greedy against {rival} {params or ''}:"
            f" {variance(scores) / 2 / variance(rounds):.2f} x"
        )


PARTS = {part.__name__: part for part in (table, places, cost, order, compare, duplicates)}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
