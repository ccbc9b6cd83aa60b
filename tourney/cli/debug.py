"""`tourney debug`."""

from msgspec.structs import asdict

from tourney.author.debug import DebugOptions, debug_game, replayed_document, show_replayed
from tourney.cli import options as o
from tourney.cli.logs import check_seat, is_id, read_stored_game
from tourney.display.console import print_bytes, print_json, print_status
from tourney.errors import TourneyError
from tourney.log import trust
from tourney.settings import TRIAL_KEYS


@o.with_settings("param", "isolation", *o.LIMITS)
def debug(
    flags: o.Flags,
    words: list[str] = o.argument(
        "[LOG] ID BOT",
        "The log, the game's number and the bot. A name from the log means the run's own"
        " copy of that bot, and a path means the file as it is now.",
    ),
    seat: int | None = o.flag("--seat N", "The seat to take. Default: the one that it had."),
    pdb: bool = o.flag(
        "--pdb", "Run it with no sandbox in Python's debugger, and stop at an exception."
    ),
    step: int | None = o.flag(
        "--step N", "With --pdb: stop at its decision at this step of the replay.", needs="--pdb"
    ),
    prints: bool = o.flag("--prints", "Show all that the bot prints, and not only the last lines."),
    messages: bool = o.flag(
        "--messages",
        "Print the protocol's messages as the bot gets them, one a line.",
        excludes="--json --pdb",
    ),
    as_json: bool = o.JSON,
    trust_limits: bool = o.TRUST_LIMITS,
) -> None:
    """Give a bot a logged game again, and show where it differs or fails.

    The limits are the run's, unless flags say otherwise. A file finds its seat by its hash, so it
    need not have the name that it had in the run.

    \b
    Examples:
      tourney debug logs/final 4312 ada
      tourney debug game-4312.json 4312 bots/ada.py --pdb --step 57
      tourney debug logs/final 4312 ada --messages > game.jsonl
    """
    if not 2 <= len(words) <= 3 or (is_id(words[-1]) and not is_id(words[-2])):
        raise TourneyError(
            "debug takes a log, a game's id and a bot: tourney debug logs/final 4312 ada"
        )
    log, record = read_stored_game(words[0], words[1] if len(words) == 3 else None)
    limits = asdict(log.limits) if log.limits else {}
    trust.check_demands(log, flags, trust_limits, whole_run=False)
    config = trust.configure_from_log(log, flags, limits, TRIAL_KEYS)
    check_seat(seat, len(record.seats))
    replayed = debug_game(
        config, log, record, o.bot_named(words[-1]), DebugOptions(seat, pdb, step, messages)
    )
    if messages:
        print_bytes(replayed.messages)
    elif as_json:
        print_json(replayed_document(replayed))
    else:
        show_replayed(replayed, prints)
    for remark in replayed.remarks:
        print_status(remark, "dim")
