"""`check`: giving a bot its trial at each table, and telling its author what is wrong."""

import json
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

from tourney.arena.loading import Refusal, check_param_names, open_host, try_load, wrong_game
from tourney.author.listing import playable_games
from tourney.author.trial import SEED, Checkup, Problem, run_trials
from tourney.bots.discovery import resolve
from tourney.bots.entrant import Entrant
from tourney.display.console import Column, console, make_table, print_result, quote, styled
from tourney.display.numbers import Measure
from tourney.files import make_private_folder
from tourney.games import game_named
from tourney.log.record import Record, encode_line
from tourney.progress import note, progress
from tourney.sandbox.identity import what_plays
from tourney.sandbox.players.process import sleep_allowance
from tourney.sandbox.protocol import Greeting
from tourney.settings import Config, Contest, Limits
from tourney.settings.workspace import CHECKS
from tourney.text import command, format_duration, pluralize

_LIMITS = (*Limits.__struct_fields__, "isolation")
_TITLES = {
    "build": "It cannot play",
    "load": "It does not load",
    "game": "It is made for another game",
    "finish": "It fails after the game, which forfeits nothing",
    "unrepeatable": "Its games do not repeat",
    "state": "Its games depend on each other",
}
_PRINTED_LINES = 10
_NOTABLE_SLEEP = 0.2  # seconds


def check(config: Config, bot: str) -> Checkup:
    """Load the bot that was typed as `bot`, and try it at every table that `config` leaves open."""
    entrant, seed, given = resolve(bot), config.seed or SEED, config.given

    def add_commands(problem: Problem, game: Record) -> None:
        """Say how to play the trial again as far as this game, and how to debug a fault in it."""
        table = {"game": game.game, "players": len(game.seats), "seed": seed, "rounds": game.id}
        problem.reproduce = command("check", bot, *_flags(entrant, given | table))
        if problem.kind not in ("state", "unrepeatable"):
            problem.debug = _debug_command(bot, entrant, given, game)

    check_param_names(config, [entrant.name])
    note(f"Checking {entrant.name}.")
    with open_host(config, entrant) as host:
        with progress(f"Loading {entrant.name}", unit=""):
            loaded = try_load(host, entrant, config, any_game=True)
        entrant, output = loaded.entrant or entrant, ""
        if isinstance(loaded, Refusal):
            if loaded.cause == "params":
                raise loaded.as_error()
            kind, output = "build" if loaded.cause == "build" else "load", loaded.output
            problem = Problem(kind, loaded.reason, traceback=loaded.details)
        elif tables := list(_open_tables(loaded.greeting, config)):
            games = given.get("rounds")
            return run_trials(host, loaded, tables, config.limits, seed, games, add_commands)
        else:
            problem = Problem("game", wrong_game(loaded.greeting, config))
    problem.reproduce = command("check", bot, *_flags(entrant, given))
    about = entrant.name, entrant.hash, config.limits, what_plays(entrant, Greeting())
    return Checkup(*about, ok=False, problems=[problem], output=output)


def _open_tables(greeting: Greeting, config: Config) -> Iterator[Contest]:
    """Yield each game and table size that the bot plays and that the settings do not rule out."""
    base, given = config.contest, config.given
    names = [base.game] if "game" in given or given.get("options") else playable_games(greeting)
    for game in map(game_named, names):
        options = base.options if game.name == base.game else game.settle_options({})
        for players in [base.players] if "players" in given else game.seats:
            if players in game.seats and greeting.plays(game.name, players, options):
                yield Contest(game=game.name, players=players, options=options)


def _debug_command(typed: str, bot: Entrant, given: Mapping[str, Any], game: Record) -> str:
    """Save a failing game, and return the `debug` command for it."""
    line = encode_line(game)
    path = CHECKS / f"{bot.name}-{sha256(line).hexdigest()[:8]}.jsonl"
    try:
        make_private_folder(CHECKS)
        path.write_bytes(line)
    except OSError:  # the check stands without it
        return ""
    limits = {name: given[name] for name in _LIMITS if name in given}
    pdb = ["--pdb"] * (any(fault.kind == "crash" for fault in game.faults) and not bot.command())
    return command("debug", path, game.id, typed, *_flags(bot, limits), *pdb)


def _flags(bot: Entrant, settings: Mapping[str, Any]) -> Iterator[object]:
    """Yield the flags that give these settings, and the bot's params."""
    for name in ("game", "players", "seed", "rounds", *_LIMITS):
        if name in settings:
            yield from (f"--{name.replace('_', '-')}", settings[name])
    for key, value in settings.get("options", {}).items():
        yield from ("--rule", f"{key}={value if isinstance(value, str) else json.dumps(value)}")
    for key, value in bot.params.items():
        yield from ("--param", f"{bot.name}.{key}={json.dumps(value, ensure_ascii=False)}")


def show_checkup(checkup: Checkup) -> None:
    """Print the verdict, the trials, the bot's own prints, and then each problem."""
    verdict, colour = ("passes", "green") if checkup.ok else ("fails", "red")
    verdict += " as far as it was tried" * (checkup.ok and checkup.is_cut_short())
    print_result(f"{checkup.bot} {verdict}. It is {checkup.plays}.", f"bold {colour}")
    if checkup.trials:
        _show_trials(checkup)
        _show_usage(checkup)
    if lines := checkup.output.splitlines():
        print_result(f"In one game it printed{', at the end' if lines[_PRINTED_LINES:] else ''}:")
        quote("\n".join(lines[-_PRINTED_LINES:]))
    for warning in checkup.warnings:
        print_result(f"Warning: {warning}", "yellow")
    for problem in checkup.problems:
        print_result()
        title = _TITLES.get(problem.kind, f"Fault: {problem.kind}")
        print_result(f"{title}. {problem.reason}", "bold red")
        quote(problem.traceback, "")
        print_result(f"To see it again: {problem.reproduce}")
        if problem.debug:
            print_result(f"To look into it: {problem.debug}")


def _show_trials(checkup: Checkup) -> None:
    """Print a row for each table, and what there was no time for."""
    titles = ("players", "games", "against random", "slowest move")
    columns = [Column("game"), *(Column(title, "right") for title in titles)]
    columns += [Column("wall time", "right", drop_order=1), Column("")]
    rows = []
    for trial in checkup.trials:
        failure = f"forfeited {trial.forfeits}" if trial.forfeits else "failed"
        verdict = styled("ok", "green") if trial.ok else styled(failure, "red")
        score = Measure(trial.payoff_bounds).text(trial.score) if trial.games else "-"
        pace = f"{format_duration(trial.wall_time)}/game" if trial.games else "-"
        cells = trial.game, trial.players, trial.games, score, format_duration(trial.slowest), pace
        rows.append([*map(styled, cells), verdict])
    console().print("", make_table(columns, rows), "")
    if checkup.is_cut_short():
        moves = pluralize(sum(trial.moves for trial in checkup.trials), "move")
        rest = f", and left {pluralize(len(checkup.untried), 'table')} untried"
        print_result(
            f"The check ran out of time after {moves}{rest if checkup.untried else ''}. For whole"
            " games, give a shorter --move-time, or add --rounds 2 with a --game and --players.",
            "yellow",
        )


def _show_usage(checkup: Checkup) -> None:
    """Print how near the bot came to each limit."""
    limits, sleeps = checkup.limits, checkup.asleep >= _NOTABLE_SLEEP
    times = {
        "Slowest move": (max(trial.slowest for trial in checkup.trials), limits.move_time),
        "Most time in one game": (checkup.spent, limits.game_time),
        "Asleep or blocked in one game": (checkup.asleep, sleep_allowance(limits) * sleeps),
    }
    for title, (used, limit) in times.items():
        if limit:
            near = " The organiser's machine may be slower." if limit / 2 < used <= limit else ""
            line = f"{title}: {format_duration(used)} of {format_duration(limit)}.{near}"
            print_result(line, "yellow" if near else "")
    if checkup.memory:
        print_result(f"Memory: {checkup.memory:,} MB of {limits.memory:,} MB.")
