"""A full grid game that agrees with one seat's view."""

from random import Random
from typing import cast

import msgspec

from tourney.games import game_named
from tourney.games.chance import Stream, random_deal
from tourney.games.grid.core import GridGame
from tourney.games.grid.view import GridView
from tourney.games.piles import remaining


def sample(view: GridView, rng: Random) -> GridGame:
    kind = cast(type[GridGame], game_named(view.game))
    seen = (*view.grids, view.discard, view.known_deck, [view.held])
    unseen = remaining(kind.pack(view.options), *seen)
    rng.shuffle(unseen)
    face_down = [tuple([None if card else unseen.pop() for card in grid]) for grid in view.grids]
    deal = random_deal(rng)
    game = kind(
        players=len(view.grids),
        deal=deal,
        options=msgspec.structs.asdict(view.options),
        setting=view.options,
        hand=view.hand,
        shuffles=Stream(deal, f"hand/{view.hand}"),
        turn=view.turn,
        holder=view.holder,
        held=view.held,
        grids=list(view.grids),
        face_down=face_down,
        hands_won=list(view.hands_won),
        gone_out=view.gone_out,
        deck=unseen or rng.sample(view.known_deck, len(view.known_deck)),
        reshuffled=bool(view.known_deck),
        discard=view.discard,
    )
    if view.phase == "draw":
        game.start_turn(view.turn)
    elif view.phase != "over":
        game.play_held()
    return game.remember(view)
