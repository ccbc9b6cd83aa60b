"""What a log may ask of this machine. A folder from someone else is only data."""

from collections.abc import Collection, Mapping
from typing import Any

from msgspec.structs import replace

from tourney.errors import TourneyError
from tourney.log.manifest import ScheduleSize
from tourney.log.reader import Log
from tourney.settings import MACHINE_KEYS, Config, Limits, configure

_ISOLATIONS = ("none", "process", "auto", "sandbox")  # weakest first
_MAX_LIMITS = {
    "move_time": (600, "s a move"),
    "startup_time": (3600, "s to start"),
    "memory": (256 << 10, "MB of memory"),
}
_MAX_GAMES = 10_000_000
_MAX_BATCH_ROUNDS = 1000


def configure_from_log(
    log: Log,
    flags: Mapping[str, Any],
    logged: Mapping[str, Any] | None = None,
    from_file: Collection[str] = MACHINE_KEYS,
    to_play_on: bool = False,
) -> Config:
    """Return the settings under which to run the bots of `log`.

    The log may strengthen this machine's isolation, but never weaken it. `--isolation` overrules
    both. The sandbox is required only `to_play_on`: a check takes the best that the machine has.
    """
    config = configure(flags, logged, from_file)
    if "isolation" in flags:
        return config
    wanted = log.export.confinement if log.export else "none"
    wanted = log.manifest.settings.isolation if log.manifest else wanted
    if wanted not in ("none", "process") and not (wanted == "sandbox" and to_play_on):
        wanted = "auto"
    isolation = max(config.machine.isolation, wanted, key=_ISOLATIONS.index)
    return replace(config, machine=replace(config.machine, isolation=isolation))


def excessive_demand(
    limits: Limits | None, size: ScheduleSize | None, flags: Collection[str] = ()
) -> str:
    """Describe the first absurd limit or size that no flag replaces, or return ""."""
    for name, (most, unit) in _MAX_LIMITS.items():
        if limits and name not in flags and getattr(limits, name) > most:
            return f"{getattr(limits, name):,.0f} {unit}"
    if size and "rounds" not in flags and size.games > _MAX_GAMES:
        return f"{size.games:,} games"
    if size and size.batch_rounds > _MAX_BATCH_ROUNDS:
        return f"batches of {size.batch_rounds:,} rounds"
    return ""


def check_demands(log: Log, flags: Collection[str], trusted: bool, whole_run: bool = True) -> None:
    """Raise TourneyError if running the bots of an untrusted log could tie up this machine."""
    size = log.manifest.schedule if log.manifest and whole_run else None
    if not trusted and (demand := excessive_demand(log.limits, size, flags)):
        raise TourneyError(
            f"{log.path} asks for {demand}, which could tie up this machine."
            " If you trust it, add --trust-limits."
        )
