"""What `check` prints."""

from rich.text import Text

from tourney.ui.numbers import duration, percent
from tourney.ui.terminal.console import Column, console, print_result, quote, styled, table_of
from tourney.workflows.check import Checkup, Trial

_TITLES = {
    "load": "It does not load",
    "game": "It is made for another game",
    "finish": "It fails after the game, which forfeits nothing",
    "unrepeatable": "Its games do not repeat",
    "state": "Its games depend on each other",
}
_PRINTED_LINES = 30


def show_checkup(checkup: Checkup) -> None:
    limits = checkup.limits
    if checkup.trials:
        titles = ("players", "games", "against random", "slowest move")
        columns = [Column("game"), *(Column(title, "right") for title in titles), Column("")]
        console().print(table_of(columns, map(_trial_row, checkup.trials)))
        slowest = max(trial.slowest for trial in checkup.trials)
        memory = f" Memory: {checkup.memory} MB of {limits.memory:,} MB." if checkup.memory else ""
        print_result()
        print_result(f"Slowest move: {duration(slowest)} of {duration(limits.move_time)}.{memory}")
        if limits.move_time / 2 < slowest <= limits.move_time:
            print_result(
                "That is over half the limit, and the organiser's machine may be slower.", "yellow"
            )
    if checkup.output:
        lines = checkup.output.splitlines()
        if len(lines) > _PRINTED_LINES:
            lines[_PRINTED_LINES // 2 : -_PRINTED_LINES // 2] = ["..."]
        print_result("In one game it printed:")
        quote("\n".join(lines))
    for problem in checkup.problems:
        print_result()
        print_result(
            f"{_TITLES.get(problem.kind, f'Fault: {problem.kind}')}. {problem.reason}", "bold red"
        )
        if problem.traceback:
            quote(problem.traceback, "")
        print_result(f"To see it again: {problem.reproduce}")
        if problem.debug:
            print_result(f"To look into it: {problem.debug}")
    print_result(
        f"{checkup.bot} {'passes' if checkup.ok else 'fails'}.",
        "bold green" if checkup.ok else "bold red",
    )


def _trial_row(trial: Trial) -> list[Text | str]:
    verdict = styled("ok", "green") if trial.ok else styled("failed", "red")
    counts = str(trial.players), str(trial.games)
    return [trial.game, *counts, percent(trial.score), duration(trial.slowest), verdict]
