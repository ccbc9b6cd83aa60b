"""Putting a recorded game to a bot again, to see where it differs or fails."""

import pdb
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, suppress
from io import StringIO
from itertools import count, product
from typing import Any, NamedTuple

from msgspec.structs import replace

from tourney.arena.ask import Answer, ask
from tourney.arena.loading import Refusal, check_param_names, open_host, params_for, try_load
from tourney.arena.render import limits_line
from tourney.bots.discovery import resolve
from tourney.bots.entrant import Entrant
from tourney.display.console import print_result, quote
from tourney.errors import TourneyError
from tourney.log.reader import Log, Run
from tourney.log.record import Fault, Record
from tourney.progress import note, progress
from tourney.replay.frames import Story
from tourney.sandbox.host import Host
from tourney.sandbox.identity import what_plays
from tourney.sandbox.players.base import Player
from tourney.sandbox.players.inprocess import InProcessPlayer
from tourney.sandbox.players.process import ProcessPlayer
from tourney.sandbox.protocol import Forfeit, Greeting
from tourney.settings import Config, Limits, Machine
from tourney.text import escape_lines, pluralize

_DIFFERENCES_SHOWN, _LINES_SHOWN = 10, 10
_VERBS = {
    "crash": "crashes",
    "illegal": "gives an illegal action",
    "timeout": "runs out of time",
    "memory": "runs out of memory",
    "benched": "is benched",
}
_NO_EARLIER_GAMES = (
    "This is not the run's folder, so the bot was not shown the games that came before."
    " A bot that remembers earlier games may choose otherwise than it did in the run."
)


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


class DebugOptions(NamedTuple):
    """How the bot is to be asked."""

    seat: int | None
    pdb: bool  # run it in the debugger, which stops at an exception,
    step: int | None  # and at the first decision from this step of the replay on
    messages: bool  # keep what a fresh process of the bot is sent


def debug_game(
    config: Config, log: Log, record: Record, bot: str, options: DebugOptions
) -> Replayed:
    """Ask a bot about one game. A name means the run's copy of the bot, and a path the file."""
    copy = log.archived_bot(bot) if isinstance(log, Run) else None
    entrant, story = _prefer_own_file(copy) if copy else resolve(bot), Story(record)
    if story.discrepancy:
        raise story.discrepancy
    seat, name = _find_seat(log, record, entrant, options.seat)
    check_param_names(config, [entrant.name, name])
    config = replace(config, machine=_choose_machine(config, entrant, options))
    limits, greeting, sent = config.limits, Greeting(), list[bytes]()
    with open_host(config, entrant) as host:
        entrant = _with_logged_params(entrant, name, log, config, host)
        with host.table([entrant], limits) as (player,):
            if options.messages:
                if not isinstance(player, ProcessPlayer):
                    raise TourneyError("With --isolation none, a bot is sent no messages.")
                player.sent = sent
                answers = _ask_each(player, [record], seat, limits)
            elif options.pdb and isinstance(player, InProcessPlayer):
                if earlier := _earlier_games(log, record, seat):
                    note(f"It is first shown {pluralize(len(earlier), 'earlier game')}.")
                with redirect_stderr(StringIO()):  # where a bot's prints go in this process
                    _ask_each(player, earlier, seat, limits)
                _attach_pdb(player, story, seat, options.step)
                answers = list(ask(player, record, seat, limits))
            else:
                answers = _ask_each(player, [record], seat, limits)
                # Only a bot that keeps state needs the earlier games, which may take long.
                is_as_logged = _is_as_logged(answers, record.fault_of(seat))
                if not is_as_logged and (earlier := _earlier_games(log, record, seat)):
                    player.close()
                    answers = _ask_each(player, [*earlier, record], seat, limits)
            messages = b"".join(sent)
            if answers[0].fault is None:  # it loads, so it can say which class played
                with suppress(Forfeit):
                    greeting = player.greet()
    who = f"{name} as it played" if copy and not copy.is_house else name
    remarks = [f"Asked {who}, in seat {seat} of game {record.id}: {what_plays(entrant, greeting)}."]
    remarks.append(limits_line(host.confinement, limits))
    if not log.manifest:
        remarks.append(_NO_EARLIER_GAMES)
    steps = {f.choice.move: f.step for f in story.frames if f.choice and f.choice.move}
    return Replayed(entrant.name, record, seat, answers, steps, messages, remarks)


def _prefer_own_file(copy: Entrant) -> Entrant:
    """Return the user's own bot if it is the same as a run's `copy`, since it needs no sandbox."""
    with suppress(TourneyError):
        own = resolve(copy.name)
        if not own.from_stranger and (own.entry, own.files) == (copy.entry, copy.files):
            return own
    return copy


def _choose_machine(config: Config, entrant: Entrant, options: DebugOptions) -> Machine:
    """Return where the bot is to run: in this process for pdb, and in its own for messages."""
    if options.pdb and entrant.from_stranger and not config.trusting:
        raise TourneyError(
            f"--pdb has no sandbox, and this {entrant.name} may be somebody else's code. Give the"
            " path of your own file, or if you trust this one, add --isolation none."
        )
    if options.messages and entrant.is_house and config.machine.isolation == "auto":
        return Machine(isolation="process")
    return Machine(isolation="none") if options.pdb else config.machine


def _find_seat(log: Log, record: Record, entrant: Entrant, seat: int | None) -> tuple[int, str]:
    """Return the bot's seat and its name in the log. It is known by its hash, or else its name."""
    hashes = {bot.name: bot.hash for bot in log.manifest.entrants} if log.manifest else {}
    hashes |= log.export.hashes if log.export else {}
    # The house bots share their hash.
    same = [] if entrant.is_house else [n for n in record.seats if hashes.get(n) == entrant.hash]
    if seat is not None:
        return seat, record.seats[seat] if record.seats[seat] in same else entrant.name
    name = same[0] if len(set(same)) == 1 else entrant.name
    if name not in record.seats:
        seats = ", ".join(f"{place} was {bot}" for place, bot in enumerate(record.seats))
        what = "sat in several seats of" if same else "did not play in"
        raise TourneyError(f"{name} {what} game {record.id}. Choose its seat with --seat: {seats}.")
    fault = record.fault_by(name)  # of a team's seats, that is the one to ask about
    return fault.seat if fault else record.seats.index(name), name


def _with_logged_params(bot: Entrant, name: str, log: Log, config: Config, host: Host) -> Entrant:
    """Return the bot with the params that `name` had in the run, under any that are given now."""
    bot, played = bot.with_params({}), {}
    if log.manifest:
        config = replace(config, file_params={})
        played = next((each.params for each in log.manifest.entrants if each.name == name), {})
    # Only new values are converted. The run's stay as they played, whatever today's defaults are.
    sources = product((config.file_params, config.params), (name, bot.name))
    if given := {k: v for params, who in sources for k, v in params_for(who, params).items()}:
        loaded = try_load(host, bot, replace(config, params={bot.name: given}), any_game=True)
        if isinstance(loaded, Refusal) and loaded.cause == "params":
            raise loaded.as_error()
        played = played | (loaded.entrant or bot).params
    return bot.with_params(played)


def _ask_each(player: Player, games: Sequence[Record], seat: int, limits: Limits) -> list[Answer]:
    """Ask the player about each game in turn, and return its answers to the last."""
    answers: list[Answer] = []
    total = sum(mover == seat for game in games for mover, _ in game.moves)
    with progress("Asking the bot", total, "moves") as advance:
        for game in games:
            answers.clear()
            for answer in ask(player, game, seat, limits):
                answers.append(answer)
                advance(bool(answer.recorded))
    return answers


def _is_as_logged(answers: list[Answer], logged: Fault | None) -> bool:
    """Return whether the bot made each move of the log, and had its kind of fault or none."""
    fault = answers[-1].fault
    same_fault = (fault and fault.kind) == (logged and logged.kind)
    return same_fault and all(answer.action == answer.recorded for answer in answers)


def _earlier_games(log: Log, record: Record, seat: int) -> list[Record]:
    """Return the games that the same process had played before this one."""
    if not isinstance(log, Run) or log.manifest.kind != "tournament":
        return []
    size = log.manifest.schedule
    games: list[Record] = []
    for other in log.between(size.block_index(record.round) * size.games_per_block + 1, record.id):
        if other.seats == record.seats:
            games.append(other)
            if (fault := other.fault_of(seat)) and fault.kind in ("timeout", "memory", "benched"):
                games.clear()  # its process ended there
    return games


def _attach_pdb(player: InProcessPlayer, story: Story, seat: int, step: int | None) -> None:
    """Make the debugger stop at an exception, and at the seat's first decision from `step` on."""
    player.on_error = _post_mortem
    if step is None:
        return
    choices = (frame.choice for frame in story.frames if frame.step >= step)
    choice = next((each for each in choices if each and each.seat == seat and each.decision), None)
    if choice is None:
        raise TourneyError(f"{story.record.seats[seat]} has no decision at step {step} or later.")
    decisions, debugger = count(1), pdb.Pdb(stdout=sys.stdout)  # a bot's own prints are diverted

    def stop_once(act: Callable[[Any], Any], view: Any) -> Any:
        """Call `act`, in the debugger if this is the decision to stop at."""
        if next(decisions) != choice.decision:
            return act(view)
        action = debugger.runcall(act, view)
        if action is None:  # the debugger was told to quit
            raise KeyboardInterrupt
        return action

    player.runner.call_act = stop_once


def _post_mortem(error: BaseException) -> None:
    if not isinstance(error, Forfeit):
        print(f"{type(error).__name__}: {error}")
        pdb.post_mortem(error.__traceback__)
