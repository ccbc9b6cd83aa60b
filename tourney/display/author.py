"""What `check`, `compare` and `debug` say."""

from collections.abc import Sequence

from rich.text import Text

from tourney.display.console import Column, console, glyph, quote, say, styled, table_of, tell
from tourney.display.numbers import duration, percent, span
from tourney.text import counted
from tourney.workflows.check import Checkup, Trial
from tourney.workflows.compare import Comparison
from tourney.workflows.debug import Answer

_TITLES = {
    "load": "It does not load",
    "game": "It is made for another game",
    "finish": "It fails after the game, which forfeits nothing",
    "unrepeatable": "Its games do not repeat",
    "state": "Its games depend on each other",
}
_OUTSIDE_MOVES = {0: "At its start", None: "In finish()"}
_PRINTED_LINES = 30
_SCALE = 31  # columns, for scores from 25% to 75%


def show_checkup(checkup: Checkup) -> None:
    limits = checkup.limits
    if checkup.trials:
        titles = ("players", "games", "against random", "slowest move")
        columns = [Column("game"), *(Column(title, "right") for title in titles), Column("")]
        console().print(table_of(columns, map(_trial_row, checkup.trials)))
        slowest = max(trial.slowest for trial in checkup.trials)
        memory = f" Memory: {checkup.memory} MB of {limits.memory:,} MB." if checkup.memory else ""
        say()
        say(f"Slowest move: {duration(slowest)} of {duration(limits.move_time)}.{memory}")
        if limits.move_time / 2 < slowest <= limits.move_time:
            say("That is over half the limit, and the organiser's machine may be slower.", "yellow")
    if checkup.output:
        lines = checkup.output.splitlines()
        if len(lines) > _PRINTED_LINES:
            lines[_PRINTED_LINES // 2 : -_PRINTED_LINES // 2] = ["..."]
        say("In one game it printed:")
        quote("\n".join(lines))
    for problem in checkup.problems:
        say()
        say(f"{_TITLES.get(problem.kind, f'Fault: {problem.kind}')}. {problem.reason}", "bold red")
        if problem.traceback:
            quote(problem.traceback, "")
        say(f"To see it again: {problem.reproduce}")
        if problem.debug:
            say(f"To look into it: {problem.debug}")
    say(
        f"{checkup.bot} {'passes' if checkup.ok else 'fails'}.",
        "bold green" if checkup.ok else "bold red",
    )


def _trial_row(trial: Trial) -> list[Text | str]:
    verdict = styled("ok", "green") if trial.ok else styled("failed", "red")
    counts = str(trial.players), str(trial.games)
    return [trial.game, *counts, percent(trial.score), duration(trial.slowest), verdict]


class Narrowing:
    """Shows the interval each time that the rounds have grown by a quarter."""

    def __init__(self) -> None:
        self.rounds = 0

    def __call__(self, so_far: Comparison) -> None:
        if not self.rounds:
            tell(f"{so_far.bots[0]}'s score against {so_far.bots[1]}, on the seed {so_far.seed}")
        if so_far.rounds >= 1.25 * self.rounds or so_far.verdict != "undecided":
            self.rounds = so_far.rounds
            low, high = (
                max(0, min(_SCALE - 1, round((bound - 0.25) * 2 * (_SCALE - 1))))
                for bound in so_far.interval
            )
            bar = [glyph("━", "=") if low <= place <= high else " " for place in range(_SCALE)]
            bar[_SCALE // 2] = glyph("┿", "+") if low <= _SCALE // 2 <= high else glyph("│", "|")
            tell(
                f"{so_far.rounds:6,} rounds {percent(so_far.score):>6}"
                f" {span(so_far.interval):>12}  {''.join(bar).rstrip()}"
            )


def show_comparison(result: Comparison) -> None:
    first, second = result.bots
    verdicts = {
        "better": f"{first} is better than {second}",
        "worse": f"{first} is worse than {second}",
        "equal": f"{first} and {second} are equal within {100 * result.margin:g} points",
        "undecided": f"Undecided between {first} and {second}",
    }
    say(f"{verdicts[result.verdict]}.", "bold")
    say(
        f"{first} scored {percent(result.score)} (95%: {span(result.interval)}) in"
        f" {counted(result.rounds, 'round')}, {counted(result.games, 'game')}."
    )
    if result.verdict == "undecided":
        say("Raise --max-rounds, or accept a wider --margin.", "dim")
    for bot, reason in result.first_faults.items():
        say(
            f"{bot} forfeited {counted(result.faults[bot], 'game')}. The first time: {reason}",
            "red",
        )


def show_answers(bot: str, answers: Sequence[Answer], recorded_fault: str | None) -> None:
    for answer in answers:
        place = _OUTSIDE_MOVES.get(answer.move, f"Move {answer.move} (step {answer.step})")
        logged = repr(answer.recorded) if answer.recorded else f"the fault {recorded_fault}"
        if answer.output:
            say(f"{place}: it printed", "dim")
            quote(answer.output)
        if answer.fault:
            say(f"{place}: {answer.fault}. {answer.reason}", "bold red")
            if answer.traceback:
                quote(answer.traceback, "")
        elif answer.action != answer.recorded:
            say(
                f"{place}: it chooses {answer.action!r} where the log has {logged}. Open:"
                f" {', '.join(answer.legal)}.",
                "yellow",
            )
    asked = [answer for answer in answers if answer.move]
    same = sum(answer.action == answer.recorded and not answer.fault for answer in asked)
    ending = ", and then it failed" if answers[-1].fault else ""
    say(
        f"{bot} was asked {counted(len(asked), 'decision')},"
        f" and made {same} as in the log{ending}.",
        "bold",
    )
