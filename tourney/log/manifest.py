"""`run.json`, and the names of a run's other files.

Published hashes cover the structs that have `omit_defaults`. A field that is added to one of them
needs a default, which is then never written, so that no earlier hash changes.
"""

import platform
import sys
from hashlib import sha256
from importlib.metadata import version
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict

from tourney import __version__
from tourney.errors import TourneyError
from tourney.games import game_named
from tourney.games.forfeits import FORFEIT_RULE
from tourney.games.registry import GamePlugin, describe_plugin
from tourney.log.record import Count, Name, Number, check_version, installed_game
from tourney.settings import Contest, Limits, Machine
from tourney.text import shorten

MANIFEST = "run.json"
GAMES_FILE = "games.jsonl"
PUBLIC_NAMES_FILE = "public-names.json"  # only in the runs of a contest
EVIDENCE_FILE = "evidence.jsonl"
STANDINGS_FILE = "standings.json"
PUBLIC_FILES = (MANIFEST, GAMES_FILE, STANDINGS_FILE)
ARCHIVE = "entrants"
LINEUP_FILE = "ladder.json"  # beside the runs of a ladder
PRIVATE_ENTRY = "private:"  # in a public copy, a bot's entry is this and a hash
PERSON = "human"  # the seat of a practice game that is no entrant's

Confinement = Literal["none", "process", "partial", "sandbox"]  # weakest first


class Settings(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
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
    game_time: float | None = None

    @classmethod
    def of(cls, contest: Contest, limits: Limits, machine: Machine) -> "Settings":
        """Return the part of a configuration that a run stores."""
        return cls(**asdict(contest), **asdict(limits), isolation=machine.isolation)

    @property
    def contest(self) -> Contest:
        return Contest(**{name: getattr(self, name) for name in Contest.__struct_fields__})

    @property
    def limits(self) -> Limits:
        return Limits(**{name: getattr(self, name) for name in Limits.__struct_fields__})


class EntrantInfo(msgspec.Struct, frozen=True, omit_defaults=True):
    """An entrant as the log knows it. Its files are under `entrants/NAME/`."""

    name: Name
    hash: str
    origin: str
    entry: str
    params: dict[str, Any]
    built: str = ""
    """If it was built from source: the hash of its files, while `hash` is that of the source."""


class LeftOut(msgspec.Struct, frozen=True, omit_defaults=True):
    """An entry that does not play, and why."""

    bot: str
    reason: str
    withdrawn: str = ""
    """The hash of the version that was withdrawn, which `--update` does not bring back."""


class ScheduleSize(msgspec.Struct, frozen=True, omit_defaults=True):
    """How many games a run has, and how they are grouped."""

    games: Count
    games_per_round: Number
    batch_rounds: Number

    @property
    def games_per_block(self) -> int:
        return self.games_per_round * self.batch_rounds

    def block_index(self, round: int) -> int:
        """Return the block that `round` is in, from 0. Each seating has one batch in a block."""
        return (round - 1) // self.batch_rounds


class Parent(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The run that this one was made from with `--from`, and what changed since."""

    run: str
    """Where its folder was. This only helps to find it, and no hash covers it."""
    seal: str
    added: tuple[str, ...]
    changed: tuple[str, ...]
    removed: tuple[str, ...]
    settings: dict[str, tuple[Any, Any]]
    """For each setting that changed, its old and its new value."""
    top: Number | None
    same_deals: bool
    late: tuple[str, ...]
    """The bots that came or changed after these deals were first played, in any ancestor too."""
    extended: bool
    """Whether the number of rounds changed after results on these deals were seen."""


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """All that `run.json` holds."""

    format: Literal[1]
    kind: Literal["tournament", "practice"]
    started: str
    seed: str
    commitment: str
    beacon_source: str | None = None
    beacon: str | None = None
    settings: Settings
    schedule: ScheduleSize
    versions: dict[str, str | int]
    other_pythons: tuple[str, ...] = ()
    """Those that played some of its games, apart from the one in `versions`."""
    confinement: Confinement
    entrants: tuple[EntrantInfo, ...]
    left_out: tuple[LeftOut, ...]
    disqualified: tuple[LeftOut, ...] = ()
    plugin: GamePlugin | None = None
    parent: Parent | None = None
    plan: str | None = None
    """Release 1.0.0 did not store it. `Run` works it out for any run, as it does the seal."""
    digest: str | None = None
    """Set once the run is finished."""
    private: str = ""
    """Only in a public copy: the plan's hash of what the copy leaves out."""

    def check(self) -> None:
        """Raise TourneyError for what no part of tourney could use."""
        settings = self.settings
        installed_game(settings.game, self.plugin)
        # Each of the three refuses a value that is out of its range.
        Settings.of(settings.contest, settings.limits, Machine(isolation=settings.isolation))
        names = [entrant.name for entrant in self.entrants]
        if len(set(names)) < len(names):
            raise TourneyError("two of its entrants have the same name.")
        details = (bot.origin or bot.params or bot.built for bot in self.entrants)
        if self.private and (self.left_out or self.disqualified or any(details)):
            raise TourneyError("it is a public copy, but has details that its plan does not cover.")
        against = settings.against if self.kind == "tournament" else ()
        if len(set(against).intersection(names)) < len(against):
            raise TourneyError("the bots in its setting `against` are not all entrants.")

    @property
    def deal_seed(self) -> str:
        """What the deals are drawn from."""
        return self.seed if self.beacon is None else f"{self.seed}/beacon/{self.beacon}"

    @property
    def awaits_beacon(self) -> bool:
        return self.beacon_source is not None and self.beacon is None


def commitment_to(seed: str) -> str:
    """Return the hash that fixes `seed` without giving it away."""
    return sha256(seed.encode()).hexdigest()


# Raise one when its results change. An earlier schedule or benching must still be judged by its
# own version. Of an earlier version of the ratings, `verify` checks only the facts.
METHODS = {"schedule": 1, "benching": 2, "ratings": 3}


def todays_versions(contest: Contest, protocol: int) -> dict[str, str | int]:
    """Return the versions that a new run records."""
    return {
        "tourney": __version__,
        "rules": game_named(contest.game).rules_version,
        "protocol": protocol,
        **METHODS,
        **({"forfeits": FORFEIT_RULE} if contest.scoring.bounds else {}),
        "python": platform.python_version(),
        "trueskill": version("trueskill"),
    }


def stored_version(manifest: Manifest, part: str) -> int:
    """Return the version of `part` that a run used. It is 1 if the run does not name the part."""
    found = manifest.versions.get(part, 1)
    if not isinstance(found, int) or found < 1:
        raise TourneyError(f"There is no version {shorten(repr(found), 40)} of the {part}.")
    return found


def check_known(manifest: Manifest) -> None:
    """Raise TourneyError for a run that this tourney can neither judge nor go on with."""
    for part, known in (METHODS | {"forfeits": FORFEIT_RULE}).items():
        check_version(part, stored_version(manifest, part), known)


def rules_difference(game: str, rules: int, plugin: GamePlugin | None) -> str | None:
    """Say how the installed game differs from the one that was played, or return None."""
    installed, known = describe_plugin(game), game_named(game).rules_version
    if (plugin and plugin.hash, rules) == (installed and installed.hash, known):
        return None
    return (
        f"The game {game} was played with {_describe_rules(plugin, rules)},"
        f" but what is installed here is {_describe_rules(installed, known)}."
    )


def _describe_rules(plugin: GamePlugin | None, rules: int) -> str:
    source = plugin and f"the plugin {plugin.name} {plugin.version}, hash {plugin.hash[:12]}"
    return f"{shorten(source or 'no plugin', 120)} (version {rules} of the rules)"


def python_versions(manifest: Manifest) -> list[str]:
    """Return the version of each Python that played some of the run, such as `3.11`."""
    found = filter(None, (str(manifest.versions.get("python", "")), *manifest.other_pythons))
    return list(dict.fromkeys(".".join(python.split(".")[:2])[:20] for python in found))


def this_python() -> str:
    """Return the version of the running Python, such as `3.11`."""
    return f"{sys.version_info.major}.{sys.version_info.minor}"
