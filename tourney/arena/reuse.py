"""The games that a run takes over from its parent, instead of playing them again."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import msgspec

from tourney.arena.batch import as_lines
from tourney.arena.schedule import Batch, Schedule, Seating
from tourney.log.lineage import identity
from tourney.log.manifest import Manifest, stored_version
from tourney.log.reader import Run
from tourney.log.record import Evidence, Played, Record, encode_line

_decode_record = msgspec.json.Decoder(Record).decode
_decode_evidence = msgspec.json.Decoder(Evidence).decode


def unchanged_batches(parent: Run, child: Manifest, run: str = "") -> Iterator[list[Played]]:
    """Yield each batch of `child` that `parent` has played, as the folder `run` would store it.

    A bot may remember earlier games of its batch, so a batch is copied whole or not at all.
    One with a fault is played again if the forfeit rule has changed.
    """
    old = parent.manifest
    if child.awaits_beacon or _conditions(old) != _conditions(child):
        return
    before = {(entrant.name, identity(entrant)) for entrant in old.entrants}
    same = {bot.name for bot in child.entrants if (bot.name, identity(bot)) in before}
    same_forfeit_rule = stored_version(old, "forfeits") == stored_version(child, "forfeits")
    old_blocks = groupby(
        parent.with_evidence(), lambda game: old.schedule.block_index(game[0].round)
    )
    for batches, (_, games) in zip(Schedule.of(child).blocks(), old_blocks, strict=False):
        played = defaultdict[Seating, list[tuple[int, bytes, bytes]]](list)  # as lines, to be small
        for record, evidence in games:
            if same.issuperset(record.seats) and (same_forfeit_rule or not record.faults):
                kept = encode_line(evidence or Evidence(record.id, []))
                played[record.seats].append((record.round, encode_line(record), kept))
        for batch in batches:
            found = played.get(batch.seats, [])[: len(batch.fixtures)]
            if [game[0] for game in found] == [fixture.round for fixture in batch.fixtures]:
                yield _renumbered(batch, found, run)


def _conditions(manifest: Manifest) -> tuple[object, ...]:
    """Return all that decides how a batch goes, apart from its bots."""
    settings = manifest.settings
    game = settings.game, settings.options, settings.players
    return manifest.deal_seed, game, settings.limits, manifest.schedule.batch_rounds


def _renumbered(batch: Batch, found: list[tuple[int, bytes, bytes]], run: str) -> list[Played]:
    return [
        as_lines(
            msgspec.structs.replace(_decode_record(record), id=fixture.id),
            Evidence(fixture.id, _decode_evidence(evidence).seats),
            run,
        )
        for fixture, (_, record, evidence) in zip(batch.fixtures, found, strict=True)
    ]
