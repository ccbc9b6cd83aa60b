"""`tourney export`."""

from pathlib import Path

from tourney.cli import options as o
from tourney.cli.logs import is_id, parse_id, read_log, read_stored_game
from tourney.contest.aliases import check_names_are_public
from tourney.display.console import print_result
from tourney.errors import TourneyError
from tourney.progress import warn
from tourney.text import command, join_words
from tourney.verify.export import export_game, export_run


def export(
    run: str | None = o.RUN,
    id: str | None = o.argument("[ID]", "A game's id. Default: the whole run."),
    out: Path | None = o.flag(
        "--out FILE", "The file to write. Default: game-ID.json, or RUN.zip."
    ),
    real_names: bool = o.flag("--real-names", "Export even bots that are named after people."),
) -> None:
    """Write one game, or a public copy of a whole run, as a file to send to someone.

    Neither holds anybody's code, params or prints. Both replay and verify on a machine that has
    none of the bots, and `tourney verify FILE --seal HASH` ties them to the published seal.

    \b
    Examples:
      tourney export logs/final 4312 --out for-ada.json
      tourney export logs/final --out final.zip
    """
    if number := id or (run if run and is_id(run) else None):
        log, record = read_stored_game(run, id)
        check_names_are_public(log, () if real_names else record.seats)
        export_game(log, record, path := out or Path(f"game-{parse_id(number)}.json"))
        if log.unfinished:
            warn("The run has no seal yet, so nothing proves that this game is part of it.")
        bots = join_words(dict.fromkeys(record.seats))
        print_result(f"Wrote {path}, a game of {bots}. To open it: {command('replay', path)}")
        return
    log = read_log(run)
    if out and out.suffix.lower() != ".zip":
        raise TourneyError("Give the ID of a game or, for the whole run, a name that ends in .zip.")
    check_names_are_public(log, () if real_names else log.names)
    seal = export_run(log, path := out or Path(f"{log.path.resolve().name}.zip"))
    print_result(f"Wrote {path}, with the games, the seed, the table and the bots' names.")
    print_result(f"To check it: {command('verify', path, '--seal', seal)}")
