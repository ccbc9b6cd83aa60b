"""One game: ask each seat in its turn, and write down what happens."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any

from msgspec.structs import replace

from tourney.arena.benching import Strikes
from tourney.arena.schedule import Fixture, Seating
from tourney.bots.entrant import Entrant
from tourney.games import set_table
from tourney.games.chance import bot_seed
from tourney.games.contract import Result
from tourney.games.forfeits import FORFEIT_RULE, Forfeits
from tourney.log.record import FORMAT, Evidence, Fault, Record
from tourney.sandbox.host import Host
from tourney.sandbox.players.base import Player
from tourney.sandbox.protocol import Forfeit, Start
from tourney.settings import Contest, Limits


def start_message(game: Any, seat: int, limits: Limits) -> Start:
    """Return the message that begins a game for one seat. Its player fills in the deadline."""
    about = game.name, seat, game.players, game.options, bot_seed(game.deal, seat)
    return Start(*about, limits.move_time, 0.0, limits.game_time)


class Referee:
    """Plays one game after another between the same players, who are known by name.

    In a game of teams, a name's players take its seats in turn. A name with only one, such as a
    person's, plays all its seats with that one.
    """

    def __init__(
        self,
        contest: Contest,
        limits: Limits,
        players: Mapping[str, Sequence[Player]],
        forfeit_rule: int = FORFEIT_RULE,
    ) -> None:
        self.contest, self.limits, self.players = contest, limits, players
        self._forfeit_rule = forfeit_rule
        self._strikes = defaultdict[Player, Strikes](lambda: Strikes(limits.startup_time))

    def seated(self, seats: Seating) -> list[Player]:
        """Return the player in each seat."""
        in_turn = {name: cycle(self.players[name]) for name in seats}
        return [next(in_turn[name]) for name in seats]

    def play(
        self, fixture: Fixture, stop: Callable[[], bool] | None = None
    ) -> tuple[Record, Evidence]:
        """Play one game. If `stop` returns true before a move, the game ends as it stands."""
        seats = fixture.seats
        game = set_table(self.contest.game, len(seats), fixture.deal, self.contest.options).start()
        players = self.seated(seats)
        forfeits = Forfeits(game, self._forfeit_rule)
        moves: list[tuple[int, str]] = []
        faults: list[Fault] = []

        def forfeit(seat: int, fault: Forfeit) -> None:
            forfeits.add(seat)
            faults.append(Fault(seat, fault.kind, len(moves)))
            players[seat].note(fault)

        loads: dict[int, float] = {}
        for place, player in enumerate(players):
            if place in forfeits.stand_ins:  # its partner could not start
                continue
            try:
                loads[place] = self._load(player)
                player.start(start_message(game, place, self.limits))
            except Forfeit as fault:
                forfeit(place, fault)

        while (seat := game.actor) is not None:
            if forfeits.is_game_over() if faults else stop and stop():
                break
            if seat in forfeits.stand_ins:
                action = forfeits.stand_in_move(seat)
            else:
                try:
                    action = players[seat].act(game)
                except Forfeit as fault:
                    forfeit(seat, fault)
                    continue
            moves.append((seat, action))
            game.apply(action)

        result = forfeits.result()
        _show_the_end(players, forfeits, result)

        record = Record(
            FORMAT,
            fixture.id,
            fixture.round,
            game.name,
            game.rules_version,
            game.options,
            fixture.deal,
            seats,
            tuple(moves),
            result.scores,
            result.ranks,
            tuple(faults),
        )
        if record.depends_on_forfeit_rule():
            record = replace(record, forfeit_rule=self._forfeit_rule)
        for place, player in enumerate(players):
            suffered = record.fault_of(place)
            if suffered or place not in forfeits.stand_ins:  # a partner's fault says nothing of it
                self._strikes[player].after_game(
                    suffered.kind if suffered else None, place not in loads, loads.get(place, 0.0)
                )
        return record, Evidence(fixture.id, [player.take_evidence() for player in players])

    def _load(self, player: Player) -> float:
        """Load a bot unless it is benched, and return the seconds that this took."""
        if reason := self._strikes[player].reason:
            raise Forfeit("benched", reason)
        player.greet()
        return player.used


def _show_the_end(players: Sequence[Player], forfeits: Forfeits, result: Result) -> None:
    for seat, player in enumerate(players):
        if seat not in forfeits.stand_ins:
            try:
                player.finish(forfeits.last_view(seat, result))
            except Forfeit as fault:  # the game is over, so it costs nothing
                player.note(fault, "In finish(): ")


@contextmanager
def open_table(
    host: Host,
    contest: Contest,
    limits: Limits,
    entrants: Sequence[Entrant],
    others: Mapping[str, Player] | None = None,
    forfeit_rule: int = FORFEIT_RULE,
) -> Iterator[Referee]:
    """Yield a referee for one batch. `others` are players that are no bots, such as a person."""
    bots = list({entrant.name: entrant for entrant in entrants}.values())
    seats_a_side = max(map(len, contest.scoring.sides))  # each seat has a process of its own
    with host.table(bots * seats_a_side, limits) as players:
        by_name = {bot.name: players[first :: len(bots)] for first, bot in enumerate(bots)}
        by_name |= {name: [player] for name, player in (others or {}).items()}
        yield Referee(contest, limits, by_name, forfeit_rule)
