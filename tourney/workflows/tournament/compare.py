"""Is one bot better than another? Paired deals are played until the answer is sure."""

from collections.abc import Callable
from contextlib import ExitStack
from itertools import groupby
from statistics import fmean

import msgspec

from tourney import settings
from tourney.arena.batch import unwatched
from tourney.arena.runner import open_pool, play_stretches
from tourney.arena.schedule import Schedule
from tourney.entrants.entrant import Entrant
from tourney.errors import TourneyError
from tourney.hosting.host import Host
from tourney.ratings.sequential import ConfidenceSequence, Verdict
from tourney.ratings.tally import half_points
from tourney.runs.evidence import Evidence
from tourney.runs.folder import RunFolder
from tourney.runs.record import Record
from tourney.settings import Config, check_range
from tourney.workflows.admission import check_param_names
from tourney.workflows.tournament.field import Field, house_bots
from tourney.workflows.tournament.preparing import create, prepare, random_seed
from tourney.workflows.tournament.run import conclude

MARGIN = 0.02
MAX_ROUNDS = 5000


class Comparison(msgspec.Struct):
    """The verdict and the score are the first bot's, against the second."""

    bots: tuple[str, str]
    game: str
    players: int
    seed: str
    margin: float
    verdict: Verdict = "undecided"
    score: float = 0.5
    interval: tuple[float, float] = (0.0, 1.0)
    rounds: int = 0
    games: int = 0
    faults: dict[str, int] = {}
    first_faults: dict[str, str] = {}
    log: str | None = None
    """The folder that keeps its games, if one was asked for."""


def check_bounds(margin: float, max_rounds: int) -> None:
    if not isinstance(margin, int | float) or not isinstance(max_rounds, int):
        raise TourneyError("The margin must be a number, and max_rounds a whole number.")
    check_range("--margin", margin, 0, 0.49)
    check_range("--max-rounds", max_rounds, 1, settings.MAX_ROUNDS)


def compare(
    host: Host,
    config: Config,
    pair: list[Entrant],
    margin: float,
    watch: Callable[[Comparison], None],
) -> Comparison:
    """Plays an admitted `pair` for at most `config.contest.rounds`. House bots fill other seats."""
    table = list(pair)
    if spare := config.contest.players - 2:
        table += house_bots(host, config, table, spare)[:spare]
    names = [entrant.name for entrant in table]
    check_param_names(config, names)
    result = Comparison(
        (names[0], names[1]),
        config.contest.game,
        config.contest.players,
        config.seed or random_seed(),
        margin,
    )
    result.faults = dict.fromkeys(result.bots, 0)
    sequence = ConfidenceSequence()
    run = prepare(host, config, Field.of(table), result.seed)
    stretches = Schedule.of(run.manifest).stretches()
    with open_pool(host, config.machine) as pool, ExitStack() as stack:
        folder = stack.enter_context(create(run, config.out)) if config.out else None
        setup = run.setup(config.out or "")
        for games in play_stretches(pool, setup, stretches, {}, unwatched):
            if folder:
                folder.append(games)
            records = [msgspec.json.decode(game.record, type=Record) for game in games]
            for _, of_round in groupby(records, lambda record: record.round):
                sequence.add(fmean(_score(record, *result.bots) for record in of_round))
            for record, game in zip(records, games, strict=True):
                _note_faults(result, record, game.evidence)
            result.games += len(records)
            result.rounds, result.score = records[-1].round, sequence.estimate()
            result.interval, result.verdict = sequence.interval(), sequence.verdict(margin)
            watch(result)
            if result.verdict != "undecided":
                break
        if folder:
            _end_here(folder, result)
    return result


def _end_here(folder: RunFolder, result: Comparison) -> None:
    """Make it a whole run of the rounds that were played."""
    manifest, result.log = folder.manifest, str(folder.path)
    folder.update(
        settings=msgspec.structs.replace(manifest.settings, rounds=result.rounds),
        schedule=msgspec.structs.replace(manifest.schedule, games=result.games),
    )
    conclude(folder)


def _score(record: Record, first: str, second: str) -> float:
    mine, theirs = (record.ranks[record.seats.index(name)] for name in (first, second))
    return half_points(mine, theirs) / 2


def _note_faults(result: Comparison, record: Record, evidence: bytes) -> None:
    for fault in record.faults:
        name = record.seats[fault.seat]
        result.faults[name] = result.faults.get(name, 0) + 1
        if name not in result.first_faults:
            seat_evidence = msgspec.json.decode(evidence, type=Evidence).seats[fault.seat]
            result.first_faults[name] = seat_evidence.reason
