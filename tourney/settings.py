"""A contest's settings: their defaults, their ranges, and `tourney.toml`."""

import json
import math
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import msgspec

from tourney.errors import TourneyError, unknown
from tourney.games import GAMES, Game, check_players, game_named
from tourney.text import decode, listed

FILE = Path("tourney.toml")
ISOLATIONS = ("auto", "sandbox", "process", "none")
MAX_ROUNDS = 10_000_000
MAX_JOBS = 1024
MAX_FILE_BYTES = 1 << 20


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    """What a bot may use: CPU seconds for a move and for starting up, and megabytes."""

    move_time: float = 1.0
    startup_time: float = 20.0
    memory: int = 1024

    def __post_init__(self) -> None:
        check_range("--move-time", self.move_time, 0.001, 86_400)
        check_range("--startup-time", self.startup_time, 0.001, 86_400)
        check_range("--memory", self.memory, 32, 1 << 24)

    @classmethod
    def of(cls, settings: "Limits") -> Self:
        """The part of fuller `settings` that this class holds."""
        return cls(**{name: getattr(settings, name) for name in cls.__struct_fields__})


class Settings(Limits, frozen=True, kw_only=True):
    """All that decides a run's games, beside its seed and its entrants."""

    game: str = "trash-pandas"
    options: dict[str, Any] = {}
    players: int = 2
    rounds: int = 100
    against: tuple[str, ...] = ()
    tables: int | None = None
    isolation: str = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_players(self.players)
        check_range("--rounds", self.rounds, 1, MAX_ROUNDS)
        if self.tables is not None:
            check_range("--tables", self.tables, 1, 100_000)
        if self.isolation not in ISOLATIONS:
            raise unknown("isolation", self.isolation, ISOLATIONS)
        _check_options(game_named(self.game), self.options)


class Config(Settings, frozen=True, kw_only=True):
    """Everything that flags and `tourney.toml` can say."""

    bots: tuple[str, ...] = ()
    params: dict[str, dict[str, Any]] = {}
    house: bool = False
    seed: str | None = None
    jobs: int | None = None
    out: str | None = None
    cluster: str | None = None
    # The file's params are for the whole contest, so they may name a bot that is not playing now.
    filed_params: dict[str, dict[str, Any]] = {}

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.jobs is not None:
            check_range("--jobs", self.jobs, 1, MAX_JOBS)
        if self.seed == "":
            raise TourneyError(
                "The seed is empty. Give some text, or leave it out for a random one."
            )
        try:
            msgspec.json.encode([self.seed, self.params, self.filed_params])
        except (TypeError, UnicodeError) as error:
            raise TourneyError(
                f"The seed and params must be plain text and numbers: {error}"
            ) from None


def check_range(flag: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise TourneyError(f"{flag} takes a number from {least:,} to {most:,}, not {value}.")


def _check_options(game: type[Game], options: Mapping[str, Any]) -> None:
    """An option of another game most likely means that --game was forgotten."""
    for name in options:
        homes = [other.name for other in GAMES.values() if name in other.option_names()]
        if homes and game.name not in homes:
            raise TourneyError(
                f"{name} is an option of {listed(homes)}, not of {game.name}. Choose the --game."
                f" The options of {game.name} are: {', '.join(game.option_names()) or 'none'}."
            )
    game.settle_options(options)


def configure(values: Mapping[str, Any]) -> Config:
    """Settings from plain values, with the game's name and every option spelt out."""
    for name in values:
        if name not in Config.__struct_fields__:
            raise unknown("setting", name, Config.__struct_fields__[:-1])
    try:
        config = msgspec.convert(values, Config)
    except msgspec.ValidationError as error:
        raise TourneyError(str(error)) from None
    game = game_named(config.game)
    return msgspec.structs.replace(
        config, game=game.name, options=game.settle_options(config.options)
    )


# Other commands leave these alone. Above all, no trial game may show a bot the contest's deals.
_OF_THE_RUN = ("seed", "rounds", "bots", "house", "against", "tables", "out", "cluster")


def stated(flags: Mapping[str, Any], for_the_run: bool = False) -> dict[str, Any]:
    """What the working folder's `tourney.toml` says, with the given flags laid over it."""
    filed = {
        name: value for name, value in read_file().items() if for_the_run or name not in _OF_THE_RUN
    }
    filed_game = game_named(filed.get("game", Settings().game))
    if "game" in flags and game_named(flags["game"]) is not filed_game:
        filed.pop("options", None)  # they are another game's
    return {**filed, **flags, "options": filed.get("options", {}) | flags.get("options", {})}


# The keys of the file are the flags' names.
_RENAMED = {"options": "rule", "filed_params": "param"}
_KEYS = {
    _RENAMED.get(field.name, field.name).replace("_", "-"): field
    for field in msgspec.structs.fields(Config)
    if field.name != "params"
}


def read_file() -> dict[str, Any]:
    if not FILE.exists():
        return {}
    values = {}
    try:
        for key, value in parse_toml(FILE.read_bytes()).items():
            field = _KEYS.get(key.replace("_", "-"))
            if field is None:
                raise unknown("key", key, sorted(_KEYS))
            values[field.name] = _filed_value(key, value, field.type)
        configure(values)
    except TourneyError as error:
        raise TourneyError(f"{FILE}: {str(error).removeprefix('--')}") from None
    return values


def _filed_value(key: str, value: Any, kind: Any) -> Any:
    if key == "seed" and type(value) is int:
        return str(value)
    if kind == tuple[str, ...] and isinstance(value, str):
        return (value,)
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise TourneyError(f"The value of {key} is wrong. {error}.") from None


def parse_toml(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_FILE_BYTES:
        raise TourneyError(f"It is larger than {MAX_FILE_BYTES >> 20} MB.")
    try:
        return tomllib.loads(decode(data).replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeDecodeError:
        raise TourneyError("It is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise TourneyError(f"It is not valid TOML: {error}.") from None


def parse_rules(texts: Iterable[str]) -> dict[str, Any]:
    return dict(_assignment(text, "--rule takes KEY=VALUE, such as slots=6") for text in texts)


def parse_params(texts: Iterable[str]) -> dict[str, dict[str, Any]]:
    usage = "--param takes NAME.KEY=VALUE, such as search.worlds=30"
    params: dict[str, dict[str, Any]] = {}
    for text in texts:
        target, value = _assignment(text, usage)
        bot, _, key = target.partition(".")
        if not bot or not key:
            raise TourneyError(f"{usage}, not {text!r}.")
        params.setdefault(bot, {})[key] = value
    return params


def _assignment(text: str, usage: str) -> tuple[str, Any]:
    """`KEY=VALUE`, the value read as JSON where it is JSON, and as text otherwise."""
    key, equals, raw = text.partition("=")
    if not equals or not key.strip():
        raise TourneyError(f"{usage}, not {text!r}.")
    try:
        value = json.loads(raw.lower() if raw in ("True", "False") else raw)
    except (ValueError, RecursionError):
        value = raw
    return key.strip(), raw if isinstance(value, float) and not math.isfinite(value) else value
