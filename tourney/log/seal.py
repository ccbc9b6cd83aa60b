"""The two hashes to publish: the plan before play, and the seal after it.

Each is the SHA-256 of a small document that gives no secret away, so an export can carry both.
A new field in either must have a default, or it would change every published hash.
"""

from hashlib import sha256
from typing import Annotated, Literal

import msgspec

from tourney.games.registry import GamePlugin
from tourney.log import merkle
from tourney.log.manifest import (
    PRIVATE_ENTRY,
    EntrantInfo,
    Manifest,
    ScheduleSize,
    Settings,
    stored_version,
)
from tourney.log.record import Count, Evidence, Record
from tourney.settings import Limits

Hash = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Plan(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """All that is fixed before play."""

    kind: str
    commitment: str
    beacon_source: str | None
    settings: Settings
    schedule: ScheduleSize
    versions: dict[str, int]
    plugin: GamePlugin | None
    entrant_count: Count
    entrant_root: str
    parent: str | None
    private: str
    """Covers who was left out or disqualified and why, and what changed since the parent."""


class Seal(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """All that was played."""

    plan: str
    beacon: str | None
    confinement: str
    digest: str
    root: str


class EntrantProof(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What leads from one entrant to the plan's `entrant_root`."""

    index: Count
    private: str
    path: list[Hash]


class Proof(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What leads from one record, and the bots at its table, to the seal of its run."""

    plan: Plan
    seal: Seal
    path: list[Hash]
    entrants: dict[str, EntrantProof]


class Export(msgspec.Struct, forbid_unknown_fields=True):
    """One game of a run, as a file to send. It holds nobody's code, output or seed."""

    format: Literal[1]
    kind: Literal["export"]
    commitment: str
    digest: str | None
    hashes: dict[str, str]
    limits: Limits
    confinement: str
    evidence: Evidence | None
    record: Record
    plugin: GamePlugin | None = None
    plan: str | None = None
    seal: str | None = None
    proof: Proof | None = None
    """None if the run was not finished, or if release 1.0.0 wrote the export."""


def canonical(document: object) -> bytes:
    """Return `document` as compact JSON with sorted keys, which is the form that is hashed."""
    return msgspec.json.encode(document, order="sorted")


def hash_document(document: Plan | Seal) -> str:
    """Return the hash to publish for a plan or a seal."""
    return sha256(canonical(document)).hexdigest()


def _salted_hash(manifest: Manifest, document: object) -> str:
    """Hash `document` with the seed, so that nobody can find it by trying guesses."""
    return sha256(f"{manifest.seed}/private/".encode() + canonical(document)).hexdigest()


def private_hash(manifest: Manifest, entrant: EntrantInfo) -> str:
    """Hash the facts about an entrant that an export must not give away."""
    if manifest.private:
        return entrant.entry.removeprefix(PRIVATE_ENTRY)
    built = [entrant.built] if entrant.built else []
    return _salted_hash(manifest, [entrant.origin, entrant.entry, entrant.params, *built])


def entrant_leaf(name: str, hash: str, private: str) -> bytes:
    """Return an entrant's leaf in the plan's tree of entrants."""
    return merkle.leaf(canonical([name, hash, private]))


def entrant_leaves(manifest: Manifest) -> list[bytes]:
    """Return the leaves of a plan's tree of entrants."""
    return [entrant_leaf(b.name, b.hash, private_hash(manifest, b)) for b in manifest.entrants]


def make_plan(manifest: Manifest) -> Plan:
    """Return the plan of a run."""
    parent = manifest.parent and msgspec.structs.replace(manifest.parent, run="")
    judged_by = ["rules", "schedule", "benching", "ratings"]
    if "forfeits" in manifest.versions:  # without it, a plan keeps the hash that it always had
        judged_by.append("forfeits")
    return Plan(
        kind=manifest.kind,
        commitment=manifest.commitment,
        beacon_source=manifest.beacon_source,
        settings=manifest.settings,
        schedule=manifest.schedule,
        versions={part: stored_version(manifest, part) for part in judged_by},
        plugin=manifest.plugin,
        entrant_count=len(manifest.entrants),
        entrant_root=merkle.Tree(entrant_leaves(manifest)).root(),
        parent=parent.seal if parent else None,
        private=manifest.private
        or _salted_hash(manifest, [manifest.left_out, manifest.disqualified, parent]),
    )


def make_seal(manifest: Manifest, digest: str, root: str) -> Seal:
    """Return the seal of a run whose games have that digest and Merkle root."""
    plan = hash_document(make_plan(manifest))
    return Seal(plan, manifest.beacon, manifest.confinement, digest, root)
