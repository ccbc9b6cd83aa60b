"""`tourney run`."""

from tourney.arena import tournament
from tourney.arena.next_run import Changes, configure_next_run
from tourney.arena.render import show_finished, show_forecast, show_frozen
from tourney.arena.resume import configure_from_run, parse_beacon
from tourney.bots.discovery import resolve_all
from tourney.bots.entrant import name_key
from tourney.cli import options as o
from tourney.display.console import keep_output_private
from tourney.errors import TourneyError
from tourney.log.manifest import LeftOut
from tourney.log.opening import open_log
from tourney.log.reader import Run
from tourney.log.trust import check_demands
from tourney.ratings.standings import Standings
from tourney.ratings.tally import Tally
from tourney.settings import ALL_KEYS, check_range, configure
from tourney.settings.workspace import DATABASE, OLD_LEDGER

_STAGES = "Stopping, going on and publishing"
_FROM = "A new run from an earlier one"


@o.with_settings(
    *o.GAME, "rounds", "out", "house", "against", "tables", "param", *o.LIMITS, *o.MACHINE
)
def run(
    flags: o.Flags,
    bots: list[str] | None = o.BOTS,
    dry_run: bool = o.flag("--dry-run", "Estimate the time and disk space, but play nothing."),
    as_json: bool = o.JSON,
    resume: str | None = o.flag(
        "--resume RUN",
        "Play a run that was interrupted or frozen. It keeps its own settings.",
        _STAGES,
        allows_only="--beacon --jobs --cluster --isolation --trust-limits --json",
    ),
    freeze: bool = o.flag(
        "--freeze",
        "Make the folder and print its plan, a hash to publish, but play nothing.",
        _STAGES,
        excludes="--dry-run",
    ),
    beacon_source: str | None = o.flag(
        "--beacon-source TEXT",
        "With --freeze: say where a public random value, the beacon, will come from. It is"
        " mixed into the deals, so that nobody can know them in advance.",
        _STAGES,
        needs="--freeze",
    ),
    beacon: str | None = o.flag(
        "--beacon VALUE", "With --resume: the value of the beacon.", _STAGES, needs="--resume"
    ),
    parent: str | None = o.flag(
        "--from RUN",
        "Take this run's settings and bots. Its games are copied, unless a bot is added or"
        " changed: the deals are then new.",
        _FROM,
    ),
    update: bool = o.flag(
        "--update", "Enter every new or changed bot in bots/.", _FROM, needs="--from"
    ),
    without: list[str] | None = o.flag(
        "--without BOT",
        "Disqualify this bot, in later runs too. You can repeat this flag.",
        _FROM,
        needs="--from",
    ),
    reason: list[str] | None = o.flag(
        "--reason TEXT",
        "Why it is disqualified. Give one reason for all, or one for each --without.",
        _FROM,
        needs="--without",
    ),
    withdraw: list[str] | None = o.flag(
        "--withdraw BOT",
        "Take this bot out without disqualifying it. You can repeat this flag.",
        _FROM,
        needs="--from",
    ),
    top: int | None = o.flag(
        "--top N", "Play a final among the best N bots, on new deals.", _FROM, needs="--from"
    ),
    fresh_seed: bool = o.flag(
        "--fresh-seed",
        "Use new deals, and so play every game again.",
        _FROM,
        needs="--from",
        excludes="--seed",
    ),
    trust_limits: bool = o.TRUST_LIMITS,
) -> None:
    """Play a tournament, log it and rate it.

    With no BOT, it enters what is in bots/ and in installed plugins. House bots join if those
    cannot fill a table. You can also put settings in tourney.toml, and a flag overrides them.

    \b
    Examples:
      tourney run --rounds 500
      tourney run ada greedy old=v1/ada.py --game trashed --rule wins=2
      tourney run --against greedy --rounds 1000
      tourney run --from logs/week-1 --update --out logs/week-2
    """
    flags |= {"bots": bots} if bots else {}
    if resume is not None:
        log = open_log(resume).as_run("--resume")
        check_demands(log, (), trust_limits)
        config = configure_from_run(log, {"out": str(log.path)} | flags)
        _show_finished(*tournament.resume_tournament(log.path, config, beacon), as_json)
        return

    changes, known = None, set()
    if parent is None:
        config = configure(flags, from_file=ALL_KEYS)
    else:
        if top is not None:
            check_range("--top", top, 1, 100_000)
        barred = _disqualifications(without or [], reason or [])
        log = open_log(parent).as_tournament("--from")
        check_demands(log, flags, trust_limits)
        changes = Changes(log, update, barred, withdraw or [], top, fresh_seed)
        config, known = configure_next_run(changes, flags), set(map(name_key, log.names))
    # A benchmark that the parent has is the parent's copy.
    benchmarks = resolve_all(bot for bot in config.contest.against if name_key(bot) not in known)
    source = None if beacon_source is None else parse_beacon("--beacon-source", beacon_source)
    if OLD_LEDGER.is_file() and not (DATABASE.exists() or dry_run):
        from tourney.contest.opening import open_store

        open_store()  # which imports it, so that the run gets its bots' public names
    request = tournament.RunRequest(config, resolve_all(config.bots), benchmarks, changes, source)

    if dry_run:
        show_forecast(*tournament.estimate_tournament(request), as_json)
    elif freeze:
        show_frozen(tournament.freeze_tournament(request), config.machine.isolation, as_json)
    else:
        _show_finished(*tournament.run_tournament(request), as_json)


def _show_finished(run: Run, tally: Tally, table: Standings, as_json: bool) -> None:
    """Print the result, in a contest's folder with the senders' names beside their bots'."""
    if DATABASE.exists() and not as_json:
        from tourney.contest.aliases import both_names

        keep_output_private()
        names = both_names(run)
        table, tally = names.table(table), names.tally(tally)
    show_finished(run, tally, table, as_json)


def _disqualifications(bots: list[str], reasons: list[str]) -> list[LeftOut]:
    """Pair each `--without` with its `--reason`."""
    if len(reasons) not in (0, 1, len(bots)):
        raise TourneyError("Give one --reason for each --without, or one for them all.")
    reasons = reasons if len(reasons) > 1 else (reasons or [""]) * len(bots)
    return [
        LeftOut(bot, reason.strip() or "No reason was given.")
        for bot, reason in zip(bots, reasons, strict=True)
    ]
