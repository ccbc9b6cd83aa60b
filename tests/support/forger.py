"""An organiser who edits a run, and then repairs every hash and table that can be repaired."""

import hashlib
import json
from contextlib import suppress

import msgspec
from helpers import bot_source, lines

import tourney


def checks_with(status, report):
    return [name for name, check in report["checks"].items() if check["status"] == status]


def edit_json(path, edit):
    document = json.loads(path.read_text())
    edit(document)
    path.write_text(json.dumps(document))


def repair_hashes(run):
    digest = hashlib.sha256(run.log).hexdigest()
    edit_json(run / "run.json", lambda manifest: manifest.update(digest=digest))
    plan = tourney.open_log(run).plan
    edit_json(run / "run.json", lambda manifest: manifest.update(plan=plan))
    with suppress(tourney.TourneyError):  # some edits leave games that no table can rate
        (run / "standings.json").write_bytes(msgspec.json.encode(tourney.standings(run)))


def forge(run, edit):
    """Edit the list of records."""
    records = run.records
    edit(records)
    (run / "games.jsonl").write_text(lines(records))
    repair_hashes(run)


def forge_manifest(run, edit):
    edit_json(run / "run.json", edit)
    repair_hashes(run)


def swap_code(run, act="return view.legal[-1]", top="", body=""):
    """Put another bot in the place of the run's copy of cy."""
    source = bot_source(act, top, body)
    (run / "entrants/cy/cy.py").write_text(source)

    def rehash(manifest):
        entrant = next(bot for bot in manifest["entrants"] if bot["name"] == "cy")
        entrant["hash"] = hashlib.sha256(source.encode()).hexdigest()

    edit_json(run / "run.json", rehash)


def invent_fault(record, bot, kind, after=1):
    """In a game for two, it forfeits at its decision that follows its first `after`."""
    seat = record["seats"].index(bot)
    cut = [index for index, (mover, _) in enumerate(record["moves"]) if mover == seat][after]
    del record["moves"][cut:]
    game = tourney.new_game(record["game"], 2, record["deal"], **record["options"])
    for _, action in record["moves"]:
        game.apply(action)
    record.update(
        scores=list(game.scores()),
        ranks=[2, 1] if seat == 0 else [1, 2],
        faults=[{"seat": seat, "kind": kind, "move": cut}],
    )


def invent_evidence(run):
    """Times and reasons that fit the records as they now stand."""

    def seat_of(record, seat):
        fault = next((fault for fault in record["faults"] if fault["seat"] == seat), None)
        asked = sum(mover == seat for mover, _ in record["moves"]) + bool(fault)
        return {"times": [10] * asked, "reason": "It was too slow." if fault else ""}

    evidence = [
        {"id": record["id"], "seats": [seat_of(record, seat) for seat in (0, 1)]}
        for record in run.records
    ]
    (run / "evidence.jsonl").write_text(lines(evidence))
