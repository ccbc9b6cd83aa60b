"""Trial games for one bot under tournament limits, and what they show to be wrong with it."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any, Literal

import msgspec

from tourney.arena.referee import play_game
from tourney.arena.schedule import Fixture
from tourney.entrants.entrant import Entrant
from tourney.games import GAMES, PLAYERS
from tourney.games.chance import round_deal
from tourney.hosting.host import Host
from tourney.hosting.players.base import Player
from tourney.hosting.protocol import Forfeit, Greeting, Start
from tourney.ratings.tally import half_points
from tourney.runs.evidence import SeatEvidence
from tourney.runs.log import LOGS
from tourney.runs.record import FaultKind, Record, line_of
from tourney.settings import Config, Limits, Settings
from tourney.text import command
from tourney.workflows.field import check_params, configured, plays_only

SEED = "trial"
KEPT = LOGS / "checks"
_HARMLESS = ("finish", "unrepeatable", "state")  # they forfeit no game
ROUNDS = 24  # games at each table,
_THINKING = 1.0  # or as few as two, once the bot has used this many seconds there


class Problem(msgspec.Struct):
    kind: Literal["load", "game", "finish", "unrepeatable", "state"] | FaultKind
    reason: str
    reproduce: str
    traceback: str = ""
    debug: str = ""
    """The command that puts the failing game to the bot under a debugger."""


class Trial(msgspec.Struct):
    game: str
    players: int
    games: int = 0
    score: float = 0.0  # against random players
    slowest: float = 0.0  # seconds for one move
    ok: bool = True


class Checkup(msgspec.Struct):
    bot: str
    hash: str
    limits: Limits
    ok: bool = True
    trials: list[Trial] = []
    problems: list[Problem] = []
    memory: int = 0  # the most that it held, in MB
    output: str = ""  # what it printed in its first failing game, or else in the first where it did

    def obstacle(self) -> Problem | None:
        """What keeps it from taking part."""
        return next((found for found in self.problems if found.kind not in _HARMLESS), None)


class _Sparring(Player):
    def start(self, start: Start) -> None:
        self.rng = random.Random(start.seed)

    def act(self, view: Any) -> str:
        return str(self.rng.choice(view.legal))


def _alike(problem: Problem, other: Problem) -> bool:
    """Two crashes are one mistake if they are on one line."""
    here, there = (re.findall(r"\([^(]*, line \d+\)", each.reason) for each in (problem, other))
    return (problem.kind, here) == (other.kind, there)


def _score(record: Record, seat: int) -> float:
    others = list(record.ranks)
    mine = others.pop(seat)
    return sum(half_points(mine, rank) for rank in others) / 2 / len(others)


class Examiner:
    """`stated` holds the settings that the user gave. What they leave open is tried in full."""

    def __init__(
        self, host: Host, entrant: Entrant, bot: str, config: Config, stated: Mapping[str, Any]
    ) -> None:
        self.host, self.config, self.stated = host, config, stated
        self.entrant, self.bot = configured(entrant, config), bot
        self.seed = config.seed or SEED
        self.rounds = stated.get("rounds")
        self._failed_game: Record | None = None
        self.checkup = Checkup(entrant.name, entrant.hash, Limits.of(config))

    def examine(self, keep: bool = False) -> Checkup:
        """With `keep`, a game that ends in a fault is saved, for `debug` and `replay`."""
        checkup, greeting = self.checkup, self._greeting()
        for settings in self._tables(greeting) if greeting else ():
            checkup.trials.append(trial := Trial(settings.game, settings.players))
            problem = self._try(settings, trial)
            trial.ok = problem is None
            if problem and not any(_alike(problem, other) for other in checkup.problems):
                checkup.problems.append(problem)
                if keep and self._failed_game:
                    problem.debug = self._keep(self._failed_game)
            if problem and problem.kind in ("timeout", "memory"):
                break  # finding the same at each table would be slow
        checkup.ok = not checkup.problems
        return checkup

    def _keep(self, record: Record) -> str:
        line = line_of(record)
        path = KEPT / f"{self.entrant.name}-{sha256(line).hexdigest()[:8]}.jsonl"
        try:
            KEPT.mkdir(parents=True, exist_ok=True)
            path.write_bytes(line)
        except OSError:  # the check stands without it
            return ""
        crashed = any(fault.kind == "crash" for fault in record.faults)
        pdb = ["--pdb"] if crashed and not self.entrant.command() else []
        return command("debug", path, record.id, self.bot, *self._flags(), *pdb)

    def _greeting(self) -> Greeting | None:
        with self.host.table([self.entrant], self.config) as (player,):
            try:
                greeting = player.greet()
            except Forfeit as fault:
                self.checkup.problems.append(
                    Problem("load", fault.reason, self._command(), fault.traceback)
                )
                self.checkup.output = player.take_evidence().printed()
                return None
        check_params(self.entrant, greeting)
        if not any(self._tables(greeting)):
            reason = (
                f"It {plays_only(greeting)},"
                f" not {self.config.game} with {self.config.players} players."
            )
            self.checkup.problems.append(Problem("game", reason, self._command(self.config)))
        return greeting

    def _tables(self, greeting: Greeting) -> Iterator[Settings]:
        base = Settings.of(self.config)
        for game in [base.game] if "game" in self.stated or self.stated["options"] else GAMES:
            for players in [base.players] if "players" in self.stated else PLAYERS:
                if greeting.plays(game, players):
                    options = base.options if game == base.game else GAMES[game].settle_options({})
                    yield msgspec.structs.replace(base, game=game, players=players, options=options)

    def _try(self, settings: Settings, trial: Trial) -> Problem | None:
        records, thinking, self._failed_game = [], 0.0, None
        for record, seat, seat_evidence in self._play(
            settings, range(1, (self.rounds or ROUNDS) + 1)
        ):
            records.append(record)
            thinking += sum(seat_evidence.times) / 1e6
            trial.games += 1
            trial.slowest = max(trial.slowest, max(seat_evidence.times, default=0) / 1e6)
            trial.score += (_score(record, seat) - trial.score) / trial.games
            if not self.checkup.output or (
                seat_evidence.reason and seat_evidence.output and not self.checkup.problems
            ):
                self.checkup.output = seat_evidence.printed()
            if seat_evidence.reason:
                fault = record.fault_of(seat)
                again = self._command(settings, "--rounds", trial.games)
                self._failed_game = record
                return Problem(
                    fault.kind if fault else "finish",
                    seat_evidence.reason,
                    again,
                    seat_evidence.traceback,
                )
            if not self.rounds and thinking > _THINKING and trial.games % 2 == 0:
                break
        return self._repeat(settings, records)

    def _repeat(self, settings: Settings, records: list[Record]) -> Problem | None:
        """The same games backwards. If one differs, playing them forwards again tells why."""
        numbers = range(1, len(records) + 1)
        backwards = self._first_change(settings, records, numbers[::-1])
        if backwards is None:
            return None
        again = self._command(settings, "--rounds", len(records))
        if forwards := self._first_change(settings, records, numbers):
            reason = (
                f"It played differently on the same seed: {forwards}. Take chance from self.rng,"
                " and nothing from the clock, os.urandom, an unseeded generator or the order of a"
                " set of objects."
            )
            return Problem("unrepeatable", reason, again)
        reason = (
            "It carries state from one game to the next. With the games in another order,"
            f" {backwards}. Keep state on self, set in __init__, not in the module or the class."
        )
        return Problem("state", reason, again)

    def _first_change(
        self, settings: Settings, records: list[Record], numbers: Sequence[int]
    ) -> str | None:
        for record, _, seat_evidence in self._play(settings, numbers):
            first = records[record.id - 1]
            for index, (then, now) in enumerate(zip(first.moves, record.moves, strict=False), 1):
                if then != now:
                    return (
                        f"move {index} of trial game {record.id} was"
                        f" {now[1]!r} instead of {then[1]!r}"
                    )
            if record.faults:
                return (
                    f"trial game {record.id} ended in a fault ({seat_evidence.reason.rstrip('.')})"
                )
        return None

    def _play(
        self, settings: Settings, numbers: Sequence[int]
    ) -> Iterator[tuple[Record, int, SeatEvidence]]:
        """In one fresh process, taking each seat in turn."""
        with self.host.table([self.entrant], settings) as (player,):
            for number in numbers:
                seat = (number - 1) % settings.players
                places = range(settings.players)
                players = [player if place == seat else _Sparring() for place in places]
                names = tuple(
                    self.entrant.name if place == seat else f"sparring-{place}" for place in places
                )
                record, evidence = play_game(
                    settings, Fixture(number, number, round_deal(self.seed, number)), names, players
                )
                self.checkup.memory = max(self.checkup.memory, player.peak_memory >> 20)
                yield record, seat, evidence.seats[seat]

    def _command(self, table: Settings | None = None, *more: object) -> str:
        words: list[object] = ["check", self.bot]
        if table:
            words += ["--game", table.game, "--players", table.players, "--seed", self.seed, *more]
            if table.game == self.config.game:
                for key, value in self.stated["options"].items():
                    words += ["--rule", f"{key}={value}"]
        return command(*words, *self._flags())

    def _flags(self) -> list[object]:
        """Those that make another command treat the bot as this check does."""
        words: list[object] = []
        for key, value in self.entrant.params.items():
            words += ["--param", f"{self.entrant.name}.{key}={msgspec.json.encode(value).decode()}"]
        for name in (*Limits.__struct_fields__, "isolation"):
            if name in self.stated:
                words += [f"--{name.replace('_', '-')}", self.stated[name]]
        return words
