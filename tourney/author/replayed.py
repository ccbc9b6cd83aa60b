"""The result of `debug`, and how it is printed."""

from typing import Any, NamedTuple

from tourney.arena.ask import Answer
from tourney.display.console import print_result, quote
from tourney.log.record import Record
from tourney.text import escape_lines, pluralize

_DIFFERENCES_SHOWN, _LINES_SHOWN = 10, 10
_VERBS = {
    "crash": "crashes",
    "illegal": "gives an illegal action",
    "timeout": "runs out of time",
    "memory": "runs out of memory",
    "benched": "is benched",
}


class Replayed(NamedTuple):
    """One seat of a recorded game, as a bot played it again."""

    bot: str
    record: Record
    seat: int
    answers: list[Answer]
    steps: dict[int, int]
    """For each move, the step of the replay that shows it."""
    messages: bytes
    """The lines that the bot was sent, if they were asked for."""
    remarks: list[str]
    """Which code was asked, and on what terms."""


def replayed_document(replayed: Replayed) -> dict[str, Any]:
    """Return what `debug --json` prints."""
    answers = [
        {
            "move": answer.move,
            "step": replayed.steps.get(answer.move or 0),
            "legal": answer.view.legal if answer.view else (),
            "recorded": answer.recorded,
            "action": answer.action,
            "fault": answer.fault.kind if answer.fault else None,
            "reason": answer.fault.reason if answer.fault else "",
            "traceback": answer.fault.traceback if answer.fault else "",
            "seconds": answer.seconds,
            "output": answer.output,
        }
        for answer in replayed.answers
    ]
    bot, record, seat, *_ = replayed
    return {"id": record.id, "bot": bot, "seat": seat, "answers": answers}


def show_replayed(replayed: Replayed, all_prints: bool) -> None:
    """Print how the bot compares with the log, then its fault, its other moves and its prints."""
    answers, last = replayed.answers, replayed.answers[-1]
    moves = [answer for answer in answers if answer.recorded and answer.action]
    differing = [answer for answer in moves if answer.action != answer.recorded]
    if outcome := _describe_faults(replayed):
        print_result(outcome, "bold")
    if last.fault:
        print_result(last.fault.reason, "red")
        quote(last.fault.traceback, "")
    count, style = pluralize(len(moves), "move"), "" if outcome else "bold"
    if differing:
        print_result(f"It differs from the log in {len(differing):,} of {count}.", style)
    elif moves or not outcome:
        print_result(f"It makes {count} as in the log, and none differently.", style)
    for answer in differing[:_DIFFERENCES_SHOWN]:
        step = f" (step {replayed.steps[answer.move]})" if answer.move in replayed.steps else ""
        print_result(
            f"  It chooses {answer.action!r} {_place(answer)}{step}, where the log has"
            f" {answer.recorded!r}. The legal actions were: {', '.join(answer.view.legal)}.",
            "yellow",
        )
    if more := len(differing[_DIFFERENCES_SHOWN:]):
        print_result(f"  --json has {more:,} more.", "dim")
    # Without `all_prints`, those are shown that led up to the fault, or else to the first change.
    until = differing[0] if differing and not last.fault and not all_prints else last
    before = _printed_lines(answers[: answers.index(until) + 1])
    if shown := before if all_prints else before[-_LINES_SHOWN:]:
        print_result("It printed:")
        quote("\n".join(shown))
    if (total := len(_printed_lines(answers))) > len(shown):
        print_result(f"To see all {pluralize(total, 'line')} that it printed, add --prints.", "dim")


def _printed_lines(answers: list[Answer]) -> list[str]:
    """Return each line that the bot printed, after the place where it did."""
    printing = (answer for answer in answers if answer.output)
    return [f"{_place(one)}: {line}" for one in printing for line in escape_lines(one.output)]


def _describe_faults(replayed: Replayed) -> str:
    """Return whether the log's fault came again or a new one did, or "" if there is neither."""
    logged, last = replayed.record.fault_of(replayed.seat), replayed.answers[-1]
    when = "at its start or first move" if logged and not logged.move else ""
    if last.fault:
        now = f"{_VERBS[last.fault.kind]} {_place(last)}"
        if logged is None:
            return f"It {now}, where the log has no forfeit."
        if (last.fault.kind, last.recorded) == (logged.kind, None) and (last.move or when):
            return f"Reproduced: it {now}, as in the log."
    elif logged is None:
        return ""
    else:
        now = f"chooses {last.action!r}" if last.action else "starts without a fault"
    then = f"{_VERBS[logged.kind]} {when or f'at move {logged.move + 1}'}"
    return f"Not reproduced: in the log it {then}, but now it {now}."


def _place(answer: Answer) -> str:
    if answer.move:
        return f"at move {answer.move}"
    return "in finish()" if answer.move is None else "at its start"
