"""Asking a bot about a recorded game. `debug`, `review` and `verify --rerun` all do it here."""

from collections.abc import Iterator
from typing import Any

import msgspec

from tourney.arena.referee import start_message
from tourney.log.record import Fault, Record
from tourney.replay.moves import Move, Replay
from tourney.sandbox.players.base import Player
from tourney.sandbox.protocol import Forfeit
from tourney.settings import Limits


class Answer(msgspec.Struct):
    """What a bot did at one point of a game, and what that cost."""

    move: int | None
    """The number of the move. It is 0 for the start of the game, and None for its end."""
    view: Any = None
    recorded: str | None = None
    """The action in the record. At a move, None means that the seat forfeited there."""
    action: str | None = None
    fault: Forfeit | None = None
    seconds: float = 0.0
    spent: float = 0.0
    """The seconds that the bot has used of the game's time so far. It is 0 at the end."""
    load_seconds: float | None = None
    """At the start: how long the bot took to load, or None if it failed to."""
    slept: float = 0.0
    """The seconds that the bot has slept in this game so far."""
    megabytes: float = 0.0
    """The most memory that the bot has used so far."""
    output: str = ""


def ask(player: Player, record: Record, seat: int, limits: Limits) -> Iterator[Answer]:
    """Yield the player's answer to the start, each decision and the end of one seat's game.

    The game follows the record, whatever the player answers. A fault ends the asking, whether it
    is the player's or the record's. `limits` are what the bot is told that it has.
    """
    replay = Replay(record)
    game, answer = replay.game, Answer(0)
    try:
        player.greet()
        answer.load_seconds = player.used
        player.start(start_message(game, seat, limits))
        yield _measured(answer, player)
        for item in replay:
            if item.seat != seat or not _is_decision(item, replay):
                continue
            if isinstance(item, Move):
                answer = Answer(item.number, game.view(seat), item.action)
            else:
                answer = Answer(item.move + 1, game.view(seat))
            answer.action = player.act(game)
            yield _measured(answer, player)
        if seat in replay.forfeits.stand_ins:
            return
        answer = Answer(None)
        player.finish(replay.forfeits.last_view(seat, replay.forfeits.result()))
    except Forfeit as fault:
        answer.fault = fault
    yield _measured(answer, player)


def _is_decision(item: Move | Fault, replay: Replay) -> bool:
    """Return whether the seat's own bot may have been asked for a move at this point."""
    if isinstance(item, Move):
        return not item.by_stand_in
    # A record does not say whether a fault before the first move came at the start or at that move.
    same_time = [fault for fault in replay.record.faults if fault.move == item.move]
    is_last = item.move > 0 or item == same_time[-1]
    return is_last and item.seat == replay.game.actor and not replay.forfeits.is_game_over()


def _measured(answer: Answer, player: Player) -> Answer:
    answer.output = player.take_evidence().printed()
    answer.seconds = player.used
    answer.spent = 0 if answer.move is None else player.spent
    answer.slept, answer.megabytes = player.slept, player.peak_memory / (1 << 20)
    return answer
