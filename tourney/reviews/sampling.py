"""Choosing the games that a review looks at."""

from collections import Counter
from collections.abc import Collection
from random import Random

from tourney.log.reader import Log
from tourney.log.record import Record
from tourney.progress import progress

_RECORDS_READ = 50_000  # at an effort of 1; or more, until the bot has played


def sample_games(
    log: Log, bots: Collection[str], size: int, effort: float
) -> dict[str, list[Record]]:
    """Return an even, shuffled sample of each bot's games, whichever other bots are asked for."""
    open_samples = {bot: Random(0) for bot in bots}
    samples: dict[str, list[Record]] = {}
    seen = Counter[str]()
    with progress("Reading") as advance:
        for read, record in enumerate(log, 1):
            for bot in open_samples.keys() & record.seats:
                place = open_samples[bot].randrange(seen[bot] + 1)
                seen[bot] += 1
                if seen[bot] <= size:
                    samples.setdefault(bot, []).insert(place, record)
                elif place < size:
                    samples[bot][place] = record
            if read % 1000 == 0:
                advance(1000)
                if read >= _RECORDS_READ * max(1, effort):
                    open_samples = {bot: rng for bot, rng in open_samples.items() if not seen[bot]}
                    if not open_samples:
                        break
    return samples
