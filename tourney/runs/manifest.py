"""`run.json`, and the names of a run's other files."""

from hashlib import sha256
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict

from tourney.games.registry import GamePlugin
from tourney.runs.record import Count, Name, Number
from tourney.settings import Contest, Limits, Machine

MANIFEST = "run.json"
GAMES_FILE = "games.jsonl"
EVIDENCE_FILE = "evidence.jsonl"
STANDINGS_FILE = "standings.json"
LEDGER_FILE = "submissions.jsonl"
ARCHIVE = "entrants"
PERSON = "human"  # the seat of a practice game that is no entrant's

Confinement = Literal["none", "process", "partial", "sandbox"]  # weakest first


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """The contest, the limits and the isolation that was asked for, as a run stores them."""

    move_time: float
    startup_time: float
    memory: int
    game: str
    options: dict[str, Any]
    players: int
    rounds: int
    against: tuple[str, ...]
    tables: int | None
    isolation: str

    @classmethod
    def of(cls, contest: Contest, limits: Limits, machine: Machine) -> "Settings":
        return cls(**asdict(contest), **asdict(limits), isolation=machine.isolation)

    @property
    def contest(self) -> Contest:
        return Contest(**{name: getattr(self, name) for name in Contest.__struct_fields__})

    @property
    def limits(self) -> Limits:
        return Limits(**{name: getattr(self, name) for name in Limits.__struct_fields__})

    def check(self) -> None:
        """Raises TourneyError for a value that is out of its range."""
        Settings.of(self.contest, self.limits, Machine(isolation=self.isolation))


class EntrantInfo(msgspec.Struct, frozen=True):
    """An entrant as the log knows it. Its files are under `entrants/NAME/`."""

    name: Name
    hash: str
    origin: str
    entry: str
    params: dict[str, Any]


class LeftOut(msgspec.Struct, frozen=True):
    """An entry that did not load."""

    bot: str
    reason: str


class ScheduleSize(msgspec.Struct, frozen=True):
    games: Count
    games_per_round: Number
    batch_rounds: Number

    @property
    def games_per_stretch(self) -> int:
        return self.games_per_round * self.batch_rounds

    def stretch_of(self, round: int) -> int:
        """Counted from 0. Each seating has one batch in a stretch."""
        return (round - 1) // self.batch_rounds


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int
    kind: Literal["tournament", "practice"]
    started: str
    seed: str
    commitment: str
    settings: Settings
    schedule: ScheduleSize
    versions: dict[str, str | int]
    confinement: Confinement
    entrants: tuple[EntrantInfo, ...]
    left_out: tuple[LeftOut, ...]
    plugin: GamePlugin | None = None
    digest: str | None = None
    """Set once the run is finished."""


def commitment_to(seed: str) -> str:
    return sha256(seed.encode()).hexdigest()
