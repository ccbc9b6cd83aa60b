"""The result of `check`, and how it is printed."""

import msgspec

from tourney.display.console import Column, console, make_table, print_result, quote, styled
from tourney.display.numbers import Measure
from tourney.sandbox.players.hosted import sleep_allowance
from tourney.settings import Limits
from tourney.text import format_duration, pluralize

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


class Problem(msgspec.Struct):
    """One thing that is wrong with a bot."""

    kind: str  # that of a fault, or a key of `_TITLES`
    reason: str
    reproduce: str = ""
    """The command that shows it again."""
    traceback: str = ""
    debug: str = ""
    """The command that puts the failing game to the bot under a debugger."""


class Trial(msgspec.Struct):
    """How a bot did at one game and table size."""

    game: str
    players: int
    games: int  # those that were finished
    forfeits: int
    moves: int  # the bot's own, also in a game that there was no time to finish
    score: float  # against random players
    payoff: float | None  # the mean, in a game of payoffs
    payoff_bounds: tuple[float, float] | None
    slowest: float  # seconds for one move
    wall_time: float  # the mean seconds that a game took in all, loading included
    ok: bool = True


class Checkup(msgspec.Struct):
    """The report on a bot, which `tourney check --json` prints."""

    bot: str
    hash: str
    limits: Limits
    plays: str  # which file and class
    ok: bool = True
    trials: list[Trial] = []
    untried: list[tuple[str, int]] = []  # the games and table sizes that there was no time for
    problems: list[Problem] = []
    warnings: list[str] = []
    memory: int = 0  # the most that it held, in MB
    asleep: float = 0.0  # the most seconds that it slept in one game
    spent: float = 0.0  # the most CPU seconds that it used in one game
    output: str = ""  # what it printed in its first failing game, or else in the first where it did


def show_checkup(checkup: Checkup) -> None:
    """Print the verdict, the trials, the bot's own prints, and then each problem."""
    verdict, colour = ("passes", "green") if checkup.ok else ("fails", "red")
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
    columns += [Column("wall time", "right", spare=1), Column("")]
    rows = []
    for trial in checkup.trials:
        failure = f"forfeited {trial.forfeits}" if trial.forfeits else "failed"
        verdict = styled("ok", "green") if trial.ok else styled(failure, "red")
        score = Measure(trial.payoff_bounds).text(trial.score) if trial.games else "-"
        pace = f"{format_duration(trial.wall_time)}/game" if trial.games else "-"
        cells = trial.game, trial.players, trial.games, score, format_duration(trial.slowest), pace
        rows.append([*map(styled, cells), verdict])
    console().print("", make_table(columns, rows), "")
    if checkup.untried or not all(trial.games for trial in checkup.trials):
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
