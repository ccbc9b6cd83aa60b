"""One game: ask each seat in its turn, and write down what happens."""

from collections.abc import Sequence
from typing import Any

from tourney.arena.schedule import Fixture, Seating
from tourney.games import set_table
from tourney.games.chance import bot_seed
from tourney.games.forfeits import Forfeits
from tourney.hosting.players.base import Player
from tourney.hosting.protocol import Forfeit, Start
from tourney.runs.evidence import Evidence
from tourney.runs.record import FORMAT, Fault, Record
from tourney.settings import Settings


def start_for(game: Any, seat: int, move_time: float) -> Start:
    return Start(game.name, seat, game.players, game.options, bot_seed(game.deal, seat), move_time)


def play_game(
    settings: Settings, fixture: Fixture, seats: Seating, players: Sequence[Player]
) -> tuple[Record, Evidence]:
    game = set_table(settings.game, len(seats), fixture.deal, settings.options).start()
    forfeits = Forfeits(game)
    moves: list[tuple[int, str]] = []
    faults: list[Fault] = []

    def forfeit(seat: int, fault: Forfeit) -> None:
        forfeits.add(seat)
        faults.append(Fault(seat, fault.kind, len(moves)))
        players[seat].note(fault)

    for place, player in enumerate(players):
        try:
            player.start(start_for(game, place, settings.move_time))
        except Forfeit as fault:
            forfeit(place, fault)

    while (seat := game.actor) is not None:
        if faults and forfeits.end_the_game():
            break
        if seat in forfeits.stand_ins:
            action = forfeits.stand_in_move(seat)
        else:
            try:
                action = players[seat].act(game.view(seat))
            except Forfeit as fault:
                forfeit(seat, fault)
                continue
        moves.append((seat, action))
        game.apply(action)

    result = forfeits.result()
    for place, player in enumerate(players):
        if place not in forfeits.stand_ins:
            try:
                player.finish(forfeits.last_view(place, result))
            except Forfeit as fault:  # the game is over, so it costs nothing
                player.note(fault, "In finish(): ")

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
    return record, Evidence(fixture.id, [player.take_evidence() for player in players])
