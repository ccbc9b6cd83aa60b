"""One command's settings, from its flags, a stored run and `tourney.toml`. See `configure`."""

import os
from collections.abc import Collection, Mapping
from typing import Annotated, Any

import msgspec
from msgspec.structs import fields

from tourney.bot import MOVE_TIME
from tourney.errors import TourneyError, unknown
from tourney.games import DEFAULT_GAME, Game, all_games, game_named
from tourney.games.registry import check_playable
from tourney.games.scoring import Scoring, scoring_for
from tourney.settings.toml import check_value, parse_toml
from tourney.settings.workspace import SETTINGS
from tourney.text import join_words

ISOLATIONS = ("auto", "sandbox", "process", "none")
MAX_ROUNDS = 10_000_000


class Contest(msgspec.Struct, frozen=True, kw_only=True):
    """What is played, and on what schedule."""

    game: str = DEFAULT_GAME
    options: dict[str, Any] = {}
    players: int = 2
    rounds: int = 100
    against: tuple[str, ...] = ()
    tables: int | None = None

    def __post_init__(self) -> None:
        game = game_named(self.game)
        game.check_players(self.players)
        check_range("--rounds", self.rounds, 1, MAX_ROUNDS)
        if self.tables is not None:
            check_range("--tables", self.tables, 1, 100_000)
        game.settle_options(self.options)

    def check_playable(self) -> None:
        """Raise TourneyError if no new games may be played at this table."""
        check_playable(self.game, self.players, self.options)

    @property
    def scoring(self) -> Scoring:
        return scoring_for(game_named(self.game), self.players, self.options)

    @property
    def sides(self) -> int:
        """Return how many entrants a table takes. With teams, that is fewer than `players`."""
        return len(self.scoring.sides)

    @property
    def can_sample(self) -> bool:
        game = game_named(self.game)
        return game.can_sample(game.settle_options(self.options))


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    """What a bot may use: CPU seconds for a move, for starting up and for a game, and megabytes."""

    move_time: float = MOVE_TIME
    startup_time: float = 20.0
    memory: int = 1024
    game_time: float | None = None

    def __post_init__(self) -> None:
        if self.game_time is not None:
            check_range("--game-time", self.game_time, 0.001, 86_400)
        check_range("--move-time", self.move_time, 0.001, 86_400)
        check_range("--startup-time", self.startup_time, 0.001, 86_400)
        check_range("--memory", self.memory, 32, 1 << 24)


class Machine(msgspec.Struct, frozen=True, kw_only=True):
    """This machine's own choices. They change no game, and a log has no say in them."""

    isolation: str = "auto"
    jobs: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.isolation not in ISOLATIONS:
            raise unknown("isolation", self.isolation, ISOLATIONS)
        if self.jobs is not None:
            check_range("--jobs", self.jobs, 1, 1024)


class Terms(msgspec.Struct, frozen=True, kw_only=True):
    """Who may enter a contest, and until when. They change no game."""

    deadline: Any = None
    """As it was typed, or a date or time of TOML's own. So is `late_until`."""
    late_until: Any = None
    title: str | None = None
    roster: str | None = None
    real_names: bool = False
    instructions: str | None = None
    """A Markdown file, which a live contest shows to newcomers."""


class Config(msgspec.Struct, frozen=True, kw_only=True):
    """All the settings of one command."""

    contest: Contest
    limits: Limits
    machine: Machine
    terms: Terms
    given: dict[str, Any]
    """The settings that somebody chose, as against those that were left at their defaults."""
    trusting: bool = False
    """Whether --isolation was typed, which lets other people's code run outside the sandbox."""
    bots: tuple[str, ...] = ()
    house: bool = False
    seed: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    out: str | None = None
    params: dict[str, dict[str, Any]] = {}
    """By bot and key, those of this command's flags or this call's keywords."""
    file_params: dict[str, dict[str, Any]] = {}
    """Those of `tourney.toml`, which give way to those that a bot had in an earlier run."""


_PARTS: dict[str, Any] = {"contest": Contest, "limits": Limits, "machine": Machine, "terms": Terms}
_TYPES = {
    field.name: field.type
    for struct in (*_PARTS.values(), Config)
    for field in fields(struct)
    if field.name not in (*_PARTS, "given", "trusting", "file_params")
}
# The keys of the file are the names of the flags.
_FLAG_NAMES = {"options": "rule", "params": "param"}
_NAMES_IN_FILE = {_FLAG_NAMES.get(name, name.replace("_", "-")): name for name in _TYPES}

# How much of the file a command takes. No trial game may show a bot the contest's deals.
ALL_KEYS = tuple(_TYPES)
MACHINE_KEYS = ("isolation", "jobs")
TRIAL_KEYS = ("game", "options", "players", "params", *Limits.__struct_fields__, *MACHINE_KEYS)


def configure(
    flags: Mapping[str, Any],
    logged: Mapping[str, Any] | None = None,
    from_file: Collection[str] = TRIAL_KEYS,
) -> Config:
    """Return the settings that `flags`, a run's `logged` settings and `tourney.toml` give.

    Each of those wins over the ones after it. `flags` may also be the keywords of a Python call.
    `from_file` names the settings that the file has a say in, apart from the contest's terms. If it
    is empty, as for the Python API, the file is not read.
    """
    in_file = _read_file() if from_file and SETTINGS.exists() else {}
    wanted = {*from_file, *Terms.__struct_fields__}
    given = {name: value for name, value in in_file.items() if name in wanted}
    given["file_params"] = given.pop("params", {})
    stored = dict(logged or {})
    if "game_time" in flags and stored.get("move_time") == _default_move_time(stored):
        stored["move_time"] = _default_move_time(flags)  # the run stored it, though nobody chose it
    for layer in stored, flags:
        given = _overlay(given, {name: _convert(name, layer[name], name) for name in layer})
    return _build_config(given | {"trusting": "isolation" in flags})


def check_range(flag: str, value: float, least: float, most: float) -> None:
    """Raise TourneyError unless `value` lies from `least` to `most`."""
    if not least <= value <= most:
        raise TourneyError(f"{flag} takes a number from {least:,} to {most:,}, not {value}.")


def _read_file() -> dict[str, Any]:
    """Return the settings in `tourney.toml`, all of which are checked."""
    values = {}
    try:
        for key, value in parse_toml(SETTINGS.read_bytes()).items():
            if not (name := _NAMES_IN_FILE.get(key.replace("_", "-"))):
                raise unknown("key", key, sorted(_NAMES_IN_FILE))
            values[name] = _convert(name, value, key)
        _build_config(values)
    except TourneyError as error:
        raise TourneyError(f"{SETTINGS}: {str(error).removeprefix('--')}") from None
    return values


def _convert(name: str, value: Any, spelling: str) -> Any:
    """Return `value` in the type of the setting `name`, which the user knows by `spelling`."""
    if name not in _TYPES:
        raise unknown("setting", name, _TYPES)
    check_value(spelling, value)
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if name == "seed" and type(value) is int:
        value = str(value)
    if name in ("bots", "against") and isinstance(value, str):
        value = [value]
    try:
        if name in ("seed", "params"):
            msgspec.json.encode(value)  # as a run will, to store it
        return msgspec.convert(value, _TYPES[name])
    except (msgspec.ValidationError, TypeError, UnicodeError) as error:
        raise TourneyError(f"The value of {spelling} is wrong. {error}.") from None


def _overlay(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Merge two layers of settings. Their options add up, if both are for the same game."""
    merged = under | over
    if under.get("options"):
        same_game = _find_game(under) is _find_game(merged)
        merged["options"] = (under["options"] if same_game else {}) | over.get("options", {})
    return merged


def _default_move_time(values: Mapping[str, Any]) -> float:
    """Return the time for a move if none is given: with a time for the game, all of that."""
    return values.get("game_time") or MOVE_TIME


def _find_game(values: Mapping[str, Any]) -> type[Game]:
    return game_named(values.get("game", DEFAULT_GAME))


def _build_config(given: dict[str, Any]) -> Config:
    """Return the `Config` for these settings, with the game's name and every option spelt out."""
    game, options = _find_game(given), given.get("options", {})
    for name in options.keys() - game.settle_options({}):
        if homes := [other.name for other in all_games() if name in other.settle_options({})]:
            raise TourneyError(
                f"{name} is an option of {join_words(homes)}, not of {game.name}."
                " Choose the --game."
            )
    defaults = {"players": min(game.seats), "move_time": _default_move_time(given)}
    values = {
        **defaults,
        **given,
        "game": game.name,
        "options": game.settle_options(options),
        "given": given,
    }
    for part, struct in _PARTS.items():
        own = values.keys() & struct.__struct_fields__
        values[part] = struct(**{name: values.pop(name) for name in own})
    return Config(**values)
