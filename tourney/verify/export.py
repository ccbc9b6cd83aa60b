"""Files to send to someone: one game with its proof, or the public copy of a whole run."""

import copy
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tourney.errors import TourneyError
from tourney.files import write_atomic
from tourney.log import merkle, seal
from tourney.log.manifest import (
    GAMES_FILE,
    MANIFEST,
    PRIVATE_ENTRY,
    STANDINGS_FILE,
    EntrantInfo,
    Manifest,
)
from tourney.log.opening import MAX_UNPACKED
from tourney.log.reader import Log, Run
from tourney.log.record import FORMAT, Evidence, Record, SeatEvidence, encode_line, format_json
from tourney.progress import counting
from tourney.ratings.table import compute_standings, new_tally
from tourney.text import command


def export_game(log: Log, record: Record, path: Path) -> None:
    """Write one game of a run. Raises TourneyError rather than overwrite a different file."""
    run = log.as_run("`export`")
    manifest, evidence = run.manifest, run.evidence(record)
    if evidence:  # a traceback quotes code, and prints may give away a strategy
        seats = [SeatEvidence(s.times, s.start_time, reason=s.reason) for s in evidence.seats]
        evidence = Evidence(record.id, seats)
    export = seal.Export(
        format=FORMAT,
        kind="export",
        commitment=manifest.commitment,
        digest=manifest.digest,
        hashes={bot.name: bot.hash for bot in manifest.entrants if bot.name in record.seats},
        limits=run.limits,
        confinement=manifest.confinement,
        evidence=evidence,
        record=record,
        plugin=manifest.plugin,
        plan=run.plan,
        proof=None if run.unfinished else _make_proof(run, record),
        seal=run.seal,
    )
    fields = msgspec.structs.asdict(export).items()
    lines = (b'  "%s": %s' % (name.encode(), msgspec.json.encode(value)) for name, value in fields)
    data = b"{\n" + b",\n".join(lines) + b"\n}\n"
    if not (path.is_file() and path.read_bytes() == data):
        _write_new(path, [data])


def _make_proof(run: Run, record: Record) -> seal.Proof:
    """Return what leads from a record, and from the bots at its table, to the run's seal."""
    manifest, games = run.manifest, _game_leaves(run)
    path = merkle.inclusion_path(games, games.index(merkle.leaf(encode_line(record))))
    leaves = seal.entrant_leaves(manifest)
    entrants = {
        bot.name: seal.EntrantProof(
            index, seal.private_hash(manifest, bot), merkle.inclusion_path(leaves, index)
        )
        for index, bot in enumerate(manifest.entrants)
        if bot.name in record.seats
    }
    plan, sealed = seal.make_plan(manifest), seal.make_seal(manifest, *run.hashes())
    return seal.Proof(plan, sealed, path, entrants)


@lru_cache(1)
def _game_leaves(run: Run) -> list[bytes]:
    """Return the hash of each game. A live site exports many games of one run."""
    return [merkle.leaf(line) for _, line in _read_with_progress(run)]


def export_run(log: Log, path: Path) -> str | None:
    """Write a finished tournament's public copy, a zip with the same plan, and return its seal."""
    run = copy.copy(log.as_tournament("a public copy"))
    if run.unfinished:
        raise TourneyError(
            "This run is not finished, and its seed would give away the deals to come."
            f" To finish it: {command('run', '--resume', run.path)}"
        )
    run.manifest, tally = _public_manifest(run.manifest), new_tally(run)
    with tempfile.TemporaryFile() as packed:
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            # `open` gives a file no date, so one run always gives the same zip.
            with archive.open(GAMES_FILE, "w", force_zip64=True) as games:
                for record, line in _read_with_progress(run):
                    games.write(line)
                    tally.add(record)
            documents = {MANIFEST: run.manifest, STANDINGS_FILE: compute_standings(run, tally)}
            for name, document in documents.items():
                with archive.open(name, "w") as file:
                    file.write(format_json(document))
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise TourneyError(f"This run is over {MAX_UNPACKED >> 30} GB, a public copy's limit.")
        packed.seek(0)
        _write_new(path, packed)
    return run.seal


def _public_manifest(manifest: Manifest) -> Manifest:
    """Return a manifest with the same plan, in which hashes stand for all that is private.

    That is each bot's path, class and params, and who does not play and why.
    """
    hidden = (
        EntrantInfo(bot.name, bot.hash, "", PRIVATE_ENTRY + seal.private_hash(manifest, bot), {})
        for bot in manifest.entrants
    )
    return replace(
        manifest,
        entrants=tuple(hidden),
        left_out=(),
        disqualified=(),
        parent=manifest.parent and replace(manifest.parent, run="", removed=(), settings={}),
        private=seal.make_plan(manifest).private,
    )


def _read_with_progress(run: Run) -> Iterator[tuple[Record, bytes]]:
    with run.progress("Reading") as advance:
        yield from ((record, encode_line(record)) for record in counting(run, advance))


def _write_new(path: Path, data: Iterable[bytes]) -> None:
    if path.exists():
        raise TourneyError(f"{path} exists, and tourney never overwrites. Choose another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(path, data)
