"""Playing a record again, and holding it to the rules on the way."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from tourney.errors import TourneyError
from tourney.games import Game, set_table
from tourney.games.forfeits import Forfeits
from tourney.games.scoring import scoring_of
from tourney.log.record import Fault, Record
from tourney.text import join_words, shorten


class Discrepancy(TourneyError):
    """A place where a log contradicts the rules, or itself."""

    def __init__(self, problem: str, id: int = 0, move: int = 0, rule: str = "") -> None:
        self.problem, self.id, self.move, self.rule = problem, id, move, rule
        place = f"Game {id}, move {move}: " if move else f"Game {id}: " if id else ""
        super().__init__(f"{place}{problem}{f' (rule {rule})' if rule else ''}.")


class Move(msgspec.Struct, gc=False):
    """One of a record's moves."""

    number: int  # from 1
    seat: int
    action: str
    by_stand_in: bool


class Replay:
    """A record played again. It yields each move and fault, with `game` as it stood before that."""

    def __init__(self, record: Record) -> None:
        if not isinstance(record, Record):
            raise TypeError(f"Give one game's record, such as log.find(1), not {record!r:.80}.")
        self.record = record
        try:
            self.game = set_table(record.game, len(record.seats), record.deal, record.options)
        except TourneyError as error:
            raise Discrepancy(str(error).rstrip("."), record.id) from None
        if self.game.options != record.options:
            raise Discrepancy(f"its options should be all of {self.game.options}", record.id)
        for side in scoring_of(self.game).sides:
            if len({record.seats[seat] for seat in side}) > 1:
                problem = f"seats {join_words(side)} are one side, but hold different bots"
                raise Discrepancy(problem, record.id, rule="A10")
        if record.forfeit_rule > 1 and not record.depends_on_forfeit_rule():
            problem = "it names a forfeit rule, but is not a game of payoffs with a fault"
            raise Discrepancy(problem, record.id, rule="A9")
        self.forfeits = Forfeits(self.game, record.forfeit_rule)

    def __iter__(self) -> Iterator[Move | Fault]:
        game, moves, stand_ins = self.game, self.record.moves, self.forfeits.stand_ins
        self.start()
        faults = list(reversed(self.record.faults))
        for number, (seat, action) in enumerate(moves, 1):
            if faults:
                yield from self._forfeit_due(faults, number - 1)
            move = Move(number, seat, action, seat in stand_ins)
            if seat != game.actor or action not in game.legal() or stand_ins:
                self._check_move(move)
            yield move
            self.play(move)
        yield from self._forfeit_due(faults, len(moves))
        if faults:
            raise self._discrepancy("a fault is recorded past the last move", 0, "A7")
        self._check_end()

    def check(self) -> None:
        """Play to the end. Raises Discrepancy at the first thing that the rules do not allow."""
        for _ in self:
            pass

    def start(self) -> None:
        """Deal, and run on to the first decision."""
        self.game.start()

    def play(self, move: Move) -> None:
        """Make a move that has been checked."""
        self.game.apply(move.action)

    def forfeit(self, fault: Fault) -> None:
        """Hand the seat of a fault that has been checked to its stand-in."""
        self.forfeits.add(fault.seat)

    def _forfeit_due(self, faults: list[Fault], made: int) -> Iterator[Fault]:
        """Pop, yield and apply each fault that comes after `made` moves."""
        while faults and faults[-1].move <= made:
            self._check_fault(fault := faults.pop(), made)
            yield fault
            self.forfeit(fault)

    def _discrepancy(self, problem: str, move: int, rule: str = "") -> Discrepancy:
        rule = rule or self.game.phase_rules.get(self.game.phase, "")
        return Discrepancy(problem, self.record.id, move, rule)

    def _describe_seat(self, seat: int | None) -> str:
        known = seat is not None and 0 <= seat < len(self.record.seats)
        return f"{self.record.seats[seat or 0]} (seat {seat})" if known else f"seat {seat}"

    def _check_fault(self, fault: Fault, made: int) -> None:
        """Raise Discrepancy unless that seat can have had this fault after `made` moves."""
        who = self._describe_seat(fault.seat)
        if fault.move < made or fault.seat in self.forfeits.stand_ins:
            problem = f"the fault of {who} is repeated or out of order"
        elif fault.seat >= self.game.players:
            problem = f"a fault is given to {who}, which is not at the table"
        elif made and (fault.seat != self.game.actor or self.forfeits.is_game_over()):
            problem = f"a fault is given to {who}, who was not being asked"
        elif made and fault.kind == "benched":
            problem = f"{who} is benched in the middle of a game"
        else:
            return
        raise self._discrepancy(problem, made + 1, "A7")

    def _check_move(self, move: Move) -> None:
        """Raise Discrepancy unless the rules allow this move now."""
        game, forfeits, rule = self.game, self.forfeits, ""
        if forfeits.is_game_over():
            why, rule = " after a forfeit ended the game", "A7"
        elif game.actor is None:
            why = " after the game is over"
        elif move.seat != game.actor:
            why = f", but {self._describe_seat(game.actor)} was to decide"
        elif move.action not in game.legal():
            why = f", but the legal actions were: {', '.join(game.legal())}"
        elif move.by_stand_in and move.action != (due := forfeits.stand_in_move(move.seat)):
            why, rule = f", but the stream of its stand-in gives {due!r}", "A8"
        else:
            return
        problem = f"{self._describe_seat(move.seat)} plays {shorten(move.action, 40)!r}{why}"
        raise self._discrepancy(problem, move.number, rule)

    def _check_end(self) -> None:
        """Raise Discrepancy unless the game is over, with the record's scores and ranks."""
        game, record, result = self.game, self.record, self.forfeits.result()
        if game.actor is not None and not self.forfeits.is_game_over():
            problem = f"the record ends, but {self._describe_seat(game.actor)} was still to decide"
            raise self._discrepancy(problem, len(record.moves) + 1)
        if record.scores != result.scores:
            what, rule = "scores", "A9" if record.depends_on_forfeit_rule() else game.scoring_rule
        elif record.ranks != result.ranks:
            what, rule = "ranks", "A7" if record.faults else game.ranking_rule
        else:
            return
        given, due = list(getattr(record, what)), list(getattr(result, what))
        raise self._discrepancy(f"the {what} are given as {given}, but should be {due}", 0, rule)


class Decision(NamedTuple):
    """A position from a log, and what was done in it."""

    move: int
    """The number of the move, from 1."""
    bot: str
    view: Any
    action: str
    game: Game
    """A copy of the whole game at that point, hidden cards and all."""


def decisions(record: Record) -> Iterator[Decision]:
    """Yield each decision that a bot made in a record, with the view that it was given.

    Raises TourneyError on reaching a move that breaks the rules.
    """
    replay = Replay(record)
    for move in replay:
        if isinstance(move, Move) and not move.by_stand_in:
            bot, view = record.seats[move.seat], replay.game.view(move.seat)
            yield Decision(move.number, bot, view, move.action, replay.game.copy())
