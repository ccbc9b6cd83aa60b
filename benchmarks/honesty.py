"""How often the table and `compare` are wrong, by simulation, as docs/figures.md reports it.

Usage: python benchmarks/honesty.py [--runs N] [table] [places] [traps] [groups] [processes]
                                   [payoffs] [forfeits] [teams] [cost] [order] [compare]
                                   [duplicates]

--runs caps the runs of each setting, for a quick look.

A simulated bot's result is its strength, plus its seat's luck in that round, plus noise.
Schedules, intervals, verdicts and ratings are tourney's own.
"""

import argparse
import logging
import re
import tempfile
import time
from array import array
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import permutations, product
from pathlib import Path
from statistics import NormalDist, fmean, variance
from typing import Any

import numpy as np
import trueskill

import tourney
from tourney.arena.schedule import Schedule
from tourney.games.scoring import Scoring
from tourney.log.record import Record, encode_line
from tourney.ratings.sequential import MIN_BLOCKS, choose_verdict, sequential_interval
from tourney.ratings.skill import fit
from tourney.ratings.table import compute_standings, tally_log
from tourney.ratings.tally import Series, Tally
from tourney.ratings.verdicts import Verdicts, rank_ranges
from tourney.settings import Contest

RNG = np.random.default_rng(1)
MAX_RUNS = 1000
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
        schedule = Schedule(self.names, self.contest, "simulation")
        games, self.batch_rounds = schedule.games(), schedule.size.batch_rounds
        self.seats = np.array([list(map(int, game.seats)) for game in games]).reshape(
            rounds, -1, players
        )
        pairs = list(permutations(range(players), 2))
        self.mine, self.theirs = [mine for mine, _ in pairs], [theirs for _, theirs in pairs]
        self.bot, self.rival = self.seats[..., self.mine], self.seats[..., self.theirs]
        self.cell = self.bot * rounds + np.arange(rounds)[:, None, None]

    def halves(
        self, strengths: np.ndarray, luck: float, styles: np.ndarray | float = 0
    ) -> np.ndarray:
        rounds, _, players = self.seats.shape
        results = (
            strengths[self.seats]
            + styles
            + luck * RNG.normal(size=(rounds, 1, players))
            + RNG.normal(size=self.seats.shape)
        )
        return 2 * (results[..., self.mine] > results[..., self.theirs])

    def processes(self, seeded: bool) -> np.ndarray:
        """Number the process in each seat of each game.

        A bot that draws from `self.rng` draws alike at every table, so if `seeded`, its processes
        in one seat and block share a number.
        """
        rounds, _, players = self.seats.shape
        seating = self.seats @ len(self.names) ** np.arange(players)
        owner = self.seats if seeded else seating[..., None]
        block = np.arange(rounds)[:, None, None] // self.batch_rounds
        keys = (owner * players + np.arange(players)) * rounds + block
        return np.unique(keys, return_inverse=True)[1].reshape(self.seats.shape)

    def truth(self, strengths: np.ndarray, luck: float) -> dict[str, float]:
        odds = PHI((strengths[:, None] - strengths) / np.sqrt(2 + 2 * luck**2))[
            self.bot, self.rival
        ]
        return {name: odds[self.bot == int(name)].mean() for name in self.names}

    def tally(self, halves: np.ndarray) -> Tally:
        tally = tally_of_rounds(*self._by_round(halves, ...), self.contest.against)
        tally.batch_rounds = self.batch_rounds
        tally.by_side.clear()
        for side in range(self.contest.players):
            points, games = self._by_round(halves, (..., np.equal(self.mine, side)))
            for name, won, played in zip(self.names, points, games, strict=True):
                if played.any():
                    tally.by_side[name][side] = series_of(won, played)
        for host in self.contest.against:
            points, games = self._by_round(halves, self.rival == int(host))
            for name in set(self.names) - set(self.contest.against):
                won, played = points[int(name)], games[int(name)]
                tally.duels[name, host] = series_of(won, played)
                tally.duels[host, name] = series_of(played - won, played)
        return tally

    def _by_round(self, halves: np.ndarray, chosen: object) -> tuple[np.ndarray, np.ndarray]:
        """Each bot's points and opponents in each round, in the `chosen` meetings."""
        bots, rounds = len(self.names), len(self.seats)
        cells = self.cell[chosen].ravel()
        points = np.bincount(cells, halves[chosen].ravel() / 2, bots * rounds)
        return points.reshape(bots, -1), np.bincount(cells, None, bots * rounds).reshape(bots, -1)


def series_of(points: np.ndarray, games: np.ndarray) -> Series:
    series = Series()
    series.points, series.opponents = array("d", points.tolist()), array("I", games.tolist())
    return series


@cache
def usual_batch_rounds(rounds: int) -> int:
    return Schedule("ab", Contest(rounds=rounds), "simulation").size.batch_rounds


def tally_of_rounds(points: np.ndarray, games: np.ndarray, against: tuple[str, ...] = ()) -> Tally:
    tally = Tally(against, usual_batch_rounds(games.shape[1]))
    tally.rounds = {(number + 1, ""): number for number in range(games.shape[1])}
    for bot, rows in enumerate(zip(points, games, strict=True)):
        tally.series[f"{bot:02}"] = tally.by_side[f"{bot:02}"][0] = series_of(*rows)
    return tally


def any_verdict(verdicts: Verdicts) -> bool:
    return any(verdicts.is_ahead(*pair) for pair in permutations(verdicts.scores, 2))


def ranges_by(verdicts: Verdicts) -> dict[str, tuple[int, int]]:
    """By the scores alone. A table also asks for a higher mu, which can only widen them."""
    bots = verdicts.scores
    return rank_ranges({bot: [low for low in bots if verdicts.is_ahead(bot, low)] for bot in bots})


def mean_width(ranges: dict[str, tuple[int, int]]) -> float:
    return fmean(1 + worst - best for best, worst in ranges.values())


def table() -> None:
    print("bots seats schedule rounds  runs  false verdicts  cover: equal, unequal  width")
    for bots, players, more in FIELDS:
        for rounds in (2, 5, 10, 20, 100, 500):
            league, seen = League(bots, players, rounds, **more), Counter()
            runs = min(MAX_RUNS, max(400, min(20_000_000 // league.bot.size, 6000 // bots)))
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
                        seen["false"] += any_verdict(verdicts)
                        normal = 2 * 1.96 * np.linalg.norm(verdicts.scores["01"].errors)
                        widths.append((intervals["01"][1] - intervals["01"][0]) / (normal or 1))
            width = f"{fmean(widths):.2f}" if rounds == 500 else ""
            print(
                f"{bots:4} {players:5} {next(iter(more), 'full'):8} {rounds:6}"
                f" {runs:5} {seen['false'] / runs:15.1%}"
                f" {seen['equal'] / runs:13.1%} {seen['unequal'] / runs:8.1%} {width:>6}",
                flush=True,
            )


def places() -> None:
    """How often every bot's true place lies within its `rank_range`, and how wide those are."""
    print("bots seats schedule rounds  runs  all covered: close, apart  places")
    for bots, players, more in (*FIELDS, (30, 2, {"tables": 150})):
        for rounds in (5, 10, 20, 150):
            league, seen = League(bots, players, rounds, **more), Counter()
            runs = min(MAX_RUNS, max(50, min(500, 1_000_000 // league.bot.size, 2000 // bots)))
            for trial, spread in product(range(runs), (0.01, 1.3)):
                luck = trial % 2
                top = spread * np.sqrt(2 + 2 * luck)  # 1.3 makes scores run from 13% to 87%
                strengths = RNG.permutation(np.linspace(-top, top, bots))
                tally = league.tally(league.halves(strengths, luck))
                ranges = ranges_by(Verdicts(tally))
                seen[spread] += all(
                    best <= 1 + sum(strengths > strengths[int(name)]) <= worst
                    for name, (best, worst) in ranges.items()
                )
                if spread > 1:
                    seen["places"] += mean_width(ranges)
            print(
                f"{bots:4} {players:5} {next(iter(more), 'full'):8} {rounds:6} {runs:5}"
                f" {seen[0.01] / runs:19.1%} {seen[1.3] / runs:6.1%}"
                f" {seen['places'] / runs:12.1f}",
                flush=True,
            )


# A trap gives the points that equal bots win in each round, from the games that they play in it.


def near_copies(games: np.ndarray) -> np.ndarray:
    """They tie, but on one deal in twenty a bot plays otherwise, for better or for worse."""
    differing = RNG.binomial(games, RNG.choice([0.2, 0.8], games.shape))
    return np.where(RNG.random(games.shape) < 0.05, differing, games / 2)


def swings(games: np.ndarray) -> np.ndarray:
    """Each deal suits a bot or does not, at every table alike."""
    return RNG.binomial(games, RNG.choice([0.25, 0.75], games.shape))


def rare_faults(chance: float, every: int) -> Callable[[np.ndarray], np.ndarray]:
    """Some bots lose all their games on some deals, and are that much better on the others."""

    def points(games: np.ndarray) -> np.ndarray:
        odds = np.full(games.shape, 0.5)
        odds[::every] = (RNG.random(odds[::every].shape) > chance) * 0.5 / (1 - chance)
        return RNG.binomial(games, odds)

    return points


def latecomers(games: np.ndarray) -> np.ndarray:
    """As `swings`, but half of the bots sit out the first half of the rounds."""
    games[::2, : games.shape[1] // 2] = 0
    return swings(games)


def fractions(games: np.ndarray) -> np.ndarray:
    """A round's score is any number from 0 to 1, and is mostly small."""
    return games * RNG.beta(1, 4, games.shape)


TRAPS = {
    "near-copies": near_copies,
    "swings": swings,
    "faults 5%, half": rare_faults(0.05, 2),
    "faults 10%, half": rare_faults(0.1, 2),
    "faults 20%, half": rare_faults(0.2, 2),
    "faults 10%, a sixth": rare_faults(0.1, 6),
    "faults 20%, one": rare_faults(0.2, 1000),
    "latecomers": latecomers,
    "fractions": fractions,
}


def traps() -> None:
    """False verdicts in round robins whose rounds are far from normal."""
    lengths = (5, 10, 20, 50, 100)
    print(f"{'trap':20} bots  runs  false verdicts after {lengths} rounds")
    for (name, trap), (bots, runs) in product(TRAPS.items(), ((2, 500), (6, 500), (30, 400))):
        false, runs = Counter(), min(runs, MAX_RUNS)
        for rounds, _ in product(lengths, range(runs)):
            games = np.full((bots, rounds), 2 * (bots - 1))
            false[rounds] += any_verdict(Verdicts(tally_of_rounds(trap(games), games)))
        shares = " ".join(f"{false[rounds] / runs:6.1%}" for rounds in lengths)
        print(f"{name:20} {bots:4} {runs:5} {shares}", flush=True)


def groups() -> None:
    """Equal bots within an unequal field, whose other verdicts lower the bar for theirs.

    Each group wins or loses a fixed share of its games outright, and the trap decides the rest.
    """
    lengths = (5, 20, 50, 150)
    print(f"{'trap':20} bots groups  runs  false verdicts after {lengths} rounds")
    fields = ((4, 2, 400), (6, 3, 300), (30, 3, 100), (30, 15, 100))
    for (name, trap), (bots, count, runs) in product(TRAPS.items(), fields):
        false, runs = Counter(), min(runs, MAX_RUNS)
        group = np.arange(bots) * count // bots
        for rounds, _ in product(lengths, range(runs)):
            games = np.full((bots, rounds), 2 * (bots - 1))
            tilt = np.linspace(-0.5, 0.5, count)[group, None]
            points = trap(games) * (1 - abs(tilt)) + games * tilt.clip(0)
            tally = tally_of_rounds(points, games)
            verdicts = Verdicts(tally)
            false[rounds] += any(
                verdicts.is_ahead(bot, other) and group[int(bot)] <= group[int(other)]
                for bot, other in permutations(verdicts.scores, 2)
            )
        shares = " ".join(f"{false[rounds] / runs:6.1%}" for rounds in lengths)
        print(f"{name:20} {bots:4} {count:6} {runs:5} {shares}", flush=True)


STYLES = {  # what each process adds to its bot's strength, for so many processes
    "none": np.zeros,
    "weak": lambda count: RNG.normal(0, 0.15, count),  # 4 points of score
    "medium": lambda count: RNG.normal(0, 0.5, count),  # 14 points
    "strong": lambda count: RNG.choice([-1.5, 1.5], count),  # one style nearly always wins
}


def processes() -> None:
    """Equal bots whose processes each keep a style of play, and what that costs unequal ones."""
    print(f"bots seats schedule rounds  false verdicts/cover: {', '.join(STYLES)}  places")
    fields = (*FIELDS[:3], FIELDS[4], (10, 2, {"tables": 10}), FIELDS[7])
    runs = min(200, MAX_RUNS)
    for (bots, players, more), rounds in product(fields, (20, 50, 100, 200, 500)):
        league, cells = League(bots, players, rounds, **more), []
        numbers = [league.processes(seeded) for seeded in (False, True)]
        for style in STYLES.values():
            false = cover = 0
            for trial in range(runs):
                process = numbers[trial % 2]
                halves = league.halves(np.zeros(bots), 0.5, style(process.max() + 1)[process])
                verdicts = Verdicts(league.tally(halves))
                false, cover = false + any_verdict(verdicts), cover + covered(verdicts, 0.5)
            cells.append(f"{false / runs:6.1%}/{cover / runs:4.0%}")
        tallies = (
            league.tally(league.halves(np.linspace(-0.2, 0.2, bots), 0.5)) for _ in range(runs)
        )
        width = fmean(mean_width(ranges_by(Verdicts(tally))) for tally in tallies)
        print(
            f"{bots:4} {players:5} {next(iter(more), 'full'):8} {rounds:6}"
            f" {' '.join(cells)} {width:6.2f}",
            flush=True,
        )


# Each gives the shares of equal bots, by bot, round and game, and their true mean.


def pots(shape: tuple[int, ...]) -> tuple[np.ndarray, float]:
    """As at poker: the deal sets the stake, which is mostly tiny and now and then everything."""
    stakes = np.minimum(1, RNG.pareto(1.2, (1, shape[1], 1)) / 100)
    luck = np.where(RNG.random(shape) < 0.5, RNG.choice([-1, 1], shape), 0)
    return 0.5 + stakes * (luck + RNG.choice([-1, 1], (*shape[:2], 1))) / 4, 0.5


def jackpots(chance: float, per_deal: bool) -> Callable[..., tuple[np.ndarray, float]]:
    """Half of the bots rarely win the most, and the others always get as much as that is worth."""

    def shares(shape: tuple[int, ...]) -> tuple[np.ndarray, float]:
        won = RNG.random((*shape[:2], 1) if per_deal else shape) < chance
        gains = np.broadcast_to(won, shape).astype(float)
        gains[1::2] = chance
        return gains, chance

    return shares


def all_in(chance: float) -> Callable[..., tuple[np.ndarray, float]]:
    """Half of the bots win a little in each round, until one deal costs them the most."""

    def shares(shape: tuple[int, ...]) -> tuple[np.ndarray, float]:
        gains = np.broadcast_to(RNG.random((*shape[:2], 1)) > chance, shape) * 0.5 / (1 - chance)
        gains[1::2] = 0.5
        return gains, 0.5

    return shares


TAILS = {
    "pots": pots,
    "jackpot 1%, a game": jackpots(0.01, per_deal=False),
    "jackpot 1%, a deal": jackpots(0.01, per_deal=True),
    "jackpot 5%, a deal": jackpots(0.05, per_deal=True),
    "all in 1%": all_in(0.01),
    "all in 5%": all_in(0.05),
    "all in 20%": all_in(0.2),
}


def covered(verdicts: Verdicts, truth: float) -> float:
    intervals = (score.interval() for score in verdicts.scores.values())
    return fmean(low <= truth <= high for low, high in intervals)


def payoffs() -> None:
    """Payoffs with heavy tails, where most rounds say little of the mean."""
    lengths = (5, 20, 100, 300)
    print(f"{'tail':20} bots  runs  false verdicts, and cover, after {lengths} rounds")
    for (name, tail), (bots, runs) in product(TAILS.items(), ((2, 500), (6, 300), (30, 100))):
        false, cover, runs = Counter(), Counter(), min(runs, MAX_RUNS)
        for rounds, _ in product(lengths, range(runs)):
            shares, truth = tail((bots, rounds, 2 * (bots - 1)))
            tally = tally_of_rounds(shares.sum(2), np.full((bots, rounds), shares.shape[2]))
            tally.scoring = Scoring(((0,), (1,)), (0, 1))
            verdicts = Verdicts(tally)
            false[rounds] += any_verdict(verdicts)
            cover[rounds] += covered(verdicts, truth)
        cells = [f"{seen[rounds] / runs:6.1%}" for seen in (false, cover) for rounds in lengths]
        print(f"{name:20} {bots:4} {runs:5} {' '.join(cells)}", flush=True)


class Careful(tourney.Bot):
    """Plays Leduc poker well: it bets on a king or a pair, and otherwise pays little."""

    def act(self, view: Any) -> str:
        own, *shared = (
            int(card) // 2 for card in re.findall(r"(?:Private|Public): (\d)", view.text)
        )
        wishes = ["raise"] if own == 2 or own in shared else ["fold"] if shared else []
        return next(action for action in (*wishes, "call") if action in view.legal)


class Bully(tourney.Bot):
    """Raises whenever it may."""

    def act(self, view: Any) -> str:
        return "raise" if "raise" in view.legal else "call"


class Brittle(tourney.Bot):
    """Crashes at a raise before the shared card, so mostly against `Bully`."""

    def act(self, view: Any) -> str:
        if "fold" in view.legal and "Public" not in view.text:
            raise KeyError
        return "call"


def forfeits() -> None:
    """Real games of payoffs, in which a third bot's crashes must not pick the winner."""
    logging.disable(logging.WARNING)
    runs = min(20, MAX_RUNS)
    for rounds in (30, 300):
        first, false, crashes = 0, 0, 0
        for seed in range(runs):
            with tempfile.TemporaryDirectory() as folder:
                settings = {"game": "openspiel:leduc_poker", "rounds": rounds, "seed": str(seed)}
                log = tourney.run(Careful, Bully, Brittle, **settings, out=folder)
                rows = {row.bot.lower(): row for row in tourney.standings(log).standings}
            first += rows["careful"].rank == 1
            false += rows["careful"].bot in rows["bully"].ahead_of
            crashes += rows["brittle"].faults / rows["brittle"].games / runs
        print(
            f"{rounds} rounds, {runs} runs, one bot forfeits {crashes:.0%} of its games:"
            f" the best bot is first in {first}, and is called worse than the bully in {false}",
            flush=True,
        )


def teams() -> None:
    """Equal pairs at euchre's table, from the real schedule and records. Partners score alike."""
    print("bots rounds  runs  false verdicts  cover")
    game, points = "openspiel:euchre", np.array([-4, -2, -1, 1, 2, 4])
    for (bots, runs), rounds in product(((2, 400), (6, 100)), (5, 20, 50)):
        contest = Contest(game=game, players=4, rounds=rounds)
        games = list(Schedule(map(str, range(bots)), contest, "simulation").games())
        false, cover, runs = 0, 0, min(runs, MAX_RUNS)
        for _ in range(runs):
            luck, tally = RNG.normal(size=rounds + 1), Tally()
            for id, number, deal, seats in games:
                won = int(
                    points[np.digitize(luck[number] + RNG.normal(), [-2.5, -1.5, 0, 1.5, 2.5])]
                )
                scores, ranks = (won, -won) * 2, ((1, 2) if won > 0 else (2, 1)) * 2
                tally.add(Record(1, id, number, game, 1, {}, deal, seats, (), scores, ranks, ()))
            verdicts = Verdicts(tally)
            false, cover = false + any_verdict(verdicts), cover + covered(verdicts, 0.5)
        print(f"{bots:4} {rounds:6} {runs:5} {false / runs:15.1%} {cover / runs:6.1%}", flush=True)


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
                    is_draw = RNG.random() < 0.01 and 229 not in seats
                    ranks = (1, 1) if is_draw else (1, 2) if halves[0] else (2, 1)
                    game = 1, id, number, "trash-pandas", 1, {}, "0" * 32, names
                    file.write(encode_line(Record(*game, (), (0, 0), ranks, ())))
            log, began = tourney.open_log(path), time.process_time()
            tally, counted = tally_log(log), time.process_time()
            compute_standings(log, tally)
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
    """Up to 5,000 rounds, with a look after each block. Both seatings share a block's styles."""
    trials = min(500, MAX_RUNS)
    for chance, style in (*((0.5, style) for style in STYLES), (0.55, "none")):
        verdicts, lengths = Counter(), []
        for _ in range(trials):
            scores, verdict = [], "undecided"
            while verdict == "undecided" and len(scores) < 5000:
                lead = NormalDist().inv_cdf(chance) + np.subtract(*STYLES[style](2)) / np.sqrt(2)
                scores += (RNG.binomial(2, NormalDist().cdf(lead), 50) / 2).tolist()
                if len(scores) >= MIN_BLOCKS * 50:
                    low, high = sequential_interval(scores, 50)
                    verdict = choose_verdict((low - 0.5, high - 0.5), 0.02)
            verdicts[verdict] += 1
            lengths.append(len(scores))
        print(
            f"compare at {chance:.0%}, styles {style}: {dict(verdicts)} of {trials},"
            f" in {np.median(lengths):.0f} rounds (median)",
            flush=True,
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


PARTS = {
    part.__name__: part
    for part in (
        table,
        places,
        traps,
        groups,
        processes,
        payoffs,
        forfeits,
        teams,
        cost,
        order,
        compare,
        duplicates,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--runs", type=int, default=MAX_RUNS)
    arguments = parser.parse_args()
    MAX_RUNS = arguments.runs
    for part in arguments.parts or PARTS:
        PARTS[part]()
