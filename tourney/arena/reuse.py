"""The games that a run takes over from its parent, instead of playing them again."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from tourney.arena.batch import encode_game
from tourney.arena.schedule import Schedule, Seating
from tourney.log.lineage import version_key
from tourney.log.manifest import Manifest, stored_version
from tourney.log.reader import Run
from tourney.log.record import Evidence, Played


def unchanged_batches(parent: Run, child: Manifest, run: str = "") -> Iterator[list[Played]]:
    """Yield each batch of `child` that `parent` has played, as the folder `run` would store it.

    A bot may remember earlier games of its batch, so a batch is copied whole or not at all.
    One with a fault is played again if the forfeit rule has changed.
    """
    old = parent.manifest
    if child.awaits_beacon or _conditions(old) != _conditions(child):
        return
    before = {(entrant.name, version_key(entrant)) for entrant in old.entrants}
    same = {bot.name for bot in child.entrants if (bot.name, version_key(bot)) in before}
    same_forfeit_rule = stored_version(old, "forfeits") == stored_version(child, "forfeits")
    old_blocks = groupby(
        parent.with_evidence(), lambda game: old.schedule.block_index(game[0].round)
    )
    for batches, (_, games) in zip(Schedule.of(child).blocks(), old_blocks, strict=False):
        played = defaultdict[Seating, dict[int, Played]](dict)  # by round; as lines, to be small
        for record, evidence in games:
            if same.issuperset(record.seats) and (same_forfeit_rule or not record.faults):
                lines = encode_game(record, evidence or Evidence(record.id, []), "")
                played[record.seats][record.round] = lines
        for batch in batches:
            found, rounds = played[batch.seats], [fixture.round for fixture in batch.fixtures]
            if list(found)[: len(rounds)] == rounds:
                yield [_renumber(found[each.round], each.id, run) for each in batch.fixtures]


def _conditions(manifest: Manifest) -> tuple[object, ...]:
    """Return all that decides how a batch goes, apart from its bots."""
    settings = manifest.settings
    game = settings.game, settings.options, settings.players
    return manifest.deal_seed, game, settings.limits, manifest.schedule.batch_rounds


def _renumber(game: Played, id: int, run: str) -> Played:
    """Return a game under another id, as the folder `run` stores it."""
    return encode_game(
        replace(game.read_record(), id=id), replace(game.read_evidence(), id=id), run
    )
