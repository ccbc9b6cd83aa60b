"""Comparing a log with the values that its organiser published. An export has a proof for that."""

import re
from typing import NamedTuple

from tourney.errors import TourneyError
from tourney.log import merkle
from tourney.log.manifest import PERSON
from tourney.log.reader import GameFile, Log, Run
from tourney.log.record import encode_line
from tourney.log.seal import (
    Export,
    Plan,
    Proof,
    Seal,
    entrant_leaf,
    hash_document,
    make_plan,
    make_seal,
)
from tourney.text import shorten
from tourney.verify.report import Failure, Report


class Published(NamedTuple):
    """The values that an organiser can publish. Each is None if it was not given."""

    commitment: str | None = None
    plan: str | None = None
    beacon: str | None = None
    digest: str | None = None
    seal: str | None = None


def parse_hash(text: str | None) -> str | None:
    """Return the hex digits of a hash as it was typed or pasted, if one was."""
    if text is None:
        return None
    digits = text.strip().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise TourneyError(f"A hash is the 64 hex digits that the run printed, not {text[:70]!r}.")
    return digits


def check_published(log: Log, published: Published, report: Report) -> None:
    """Compare a log with what was published. Raises TourneyError if it has no such value."""
    if isinstance(log, Run):
        manifest, parent = log.manifest, log.manifest.parent
        report.plan, report.seal = log.plan, log.seal
        old_deals = bool(parent and (parent.same_deals or manifest.private))
        plan, seal = make_plan(manifest), make_seal(manifest, *log.hashes())
        _compare_run(published, plan, seal, old_deals, report)
        if log.unfinished and report.games and (published.plan or published.digest):
            report.unsure("plan", "It is unfinished. Whoever stops a run can choose its result.")
    elif log.export:
        _check_export(log.export, published, report)
    elif any(published._replace(digest=None)):
        raise TourneyError(f"Only a run or an export has those values, and {log.path} is neither.")
    elif published.digest:
        _compare(published, Published(digest=log.digest), report)
    elif isinstance(log, GameFile):
        report.skip("digest", "Give --digest, as it was published after play.")


def _compare(published: Published, found: Published, report: Report) -> None:
    """Pass the check of each value that was given, and fail at the first that differs."""
    for name, given, value in zip(Published._fields, published, found, strict=True):
        if given not in (None, value):
            problem = f"Its {name} is {shorten(value or 'missing', 200)}, and not the published one"
            if given in found:
                problem += f". What you gave is its {Published._fields[found.index(given)]}"
            raise Failure(name, problem)
        if given and name != "beacon":  # a match is not enough for that
            report.passed(name)


def _compare_run(
    published: Published, plan: Plan, seal: Seal, old_deals: bool, report: Report
) -> None:
    """Compare a run's values. `old_deals` is whether an earlier run may have played its deals."""
    found = Published(plan.commitment, report.plan, seal.beacon, seal.digest, report.seal)
    _compare(published, found, report)
    for name, when in (("plan", "before"), ("seal", "after")):
        if not getattr(published, name):
            report.skip(name, f"Give --{name}, as it was published {when} play.")
    source = shorten(plan.beacon_source or "", 200)
    if old_deals:
        report.skip("beacon", "The run was made from another, so its deals may have been known.")
    elif plan.beacon_source is None:
        report.skip("beacon", "The run has none, so whoever had the seed knew the deals.")
    elif published.plan and published.beacon:
        report.passed("beacon", f"The deals come from the value that you gave for: {source}")
    else:
        report.skip("beacon", f"Give --plan, and as --beacon the value of: {source}")
    if seal.confinement != "sandbox":
        report.notes.append(
            f"It was played with the confinement {seal.confinement}, so a bot could have read the"
            " seed or the other bots."
        )


def _check_export(export: Export, published: Published, report: Report) -> None:
    """Check an export against itself, and through its proof against the seal of its run."""
    if any(published) and not published.seal:
        raise TourneyError("Only the seal ties one game to the whole run. Give the --seal too.")
    if set(export.hashes) | {PERSON} != {*export.record.seats, PERSON}:
        raise Failure("seal", "The export was edited: its seats are not its entrants")
    if proof := export.proof:
        _check_proof(export, proof)
        report.plan, report.seal = export.plan, export.seal
        if published.seal == export.seal:
            report.passed("seal", "This game, with its bots and limits, is in the published run.")
        _compare_run(published, proof.plan, proof.seal, bool(proof.plan.parent), report)
        if proof.plan.parent:
            report.notes.append(f"Its run was made from the run with the seal {proof.plan.parent}.")
    else:
        outcome = report.unsure if published.seal else report.skip
        outcome("seal", "This export has no proof. Ask for a new one from the finished run.")


def _check_proof(export: Export, proof: Proof) -> None:
    """Raise Failure unless the proof leads from all that the export says to its seal."""
    plan, seal, record, settings = proof.plan, proof.seal, export.record, proof.plan.settings
    leaf, forfeit_rule = merkle.leaf(encode_line(record)), plan.versions.get("forfeits", 1)
    root = merkle.root_from_path(leaf, record.id - 1, plan.schedule.games, proof.path)
    limits = export.limits.__struct_fields__
    claims = {
        "record": root == seal.root,
        "plan": export.plan == seal.plan == hash_document(plan),
        "seal": export.seal == hash_document(seal),
        "game": (record.game, record.options) == (settings.game, settings.options),
        "forfeit rule": record.forfeit_rule == forfeit_rule or not record.depends_on_forfeit_rule(),
        "plugin": export.plugin == plan.plugin,
        "limits": all(getattr(export.limits, name) == getattr(settings, name) for name in limits),
        "commitment": export.commitment == plan.commitment,
        "digest": export.digest == seal.digest,
        "confinement": export.confinement == seal.confinement,
        "beacon": (plan.beacon_source is None) == (seal.beacon is None),
    }
    for name in record.seats:
        if name != PERSON or name in export.hashes or plan.kind == "tournament":
            claims[f"hash of {name}"] = _is_entered(name, export.hashes.get(name, ""), proof)
    for what, holds in claims.items():
        if not holds:
            raise Failure("seal", f"The export was edited: its proof does not fit its {what}")


def _is_entered(name: str, hash: str, proof: Proof) -> bool:
    """Return whether the proof shows a bot of this name and hash among the plan's entrants."""
    if (place := proof.entrants.get(name)) is None:
        return False
    leaf = entrant_leaf(name, hash, place.private)
    root = merkle.root_from_path(leaf, place.index, proof.plan.entrant_count, place.path)
    return root == proof.plan.entrant_root
