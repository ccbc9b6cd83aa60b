"""Where a turn stands, and what a seat sees of it (rule P16)."""

from dataclasses import dataclass, field
from typing import Any, Self

from tourney.games.pandas.cards import Token, Tokens
from tourney.games.pandas.table import Table
from tourney.games.pandas.view import TrashPandasView


@dataclass(slots=True, eq=False, repr=False)
class Turn(Table):
    turn: int = 0
    turns_taken: list[int] = field(default_factory=list)
    limit: int = 6
    rolls: Any = None
    die: Token | None = None
    tokens: Tokens = ()
    collected: Tokens = ()
    resolution: Any = None
    theft: Any = None
    actor: Any = None  # a seat in every method here

    def view(self, seat: int) -> TrashPandasView:
        fresh = self.fresh[seat]
        # By position: keywords would double the cost of the engine's busiest line.
        return TrashPandasView(
            "trash-pandas",
            seat,
            self.choices if seat == self.actor else (),
            self.events(seat),
            self.result() if self.actor is None else None,
            self.phase,
            self.turn,
            self.limit == 3,
            self.die,
            self.tokens,
            self.collected,
            self.resolution,
            self.theft,
            self.ready[seat] + fresh,
            fresh,
            self.face_down[seat] + self.face_up[seat],
            tuple(self.face_up),
            tuple(self.hand_sizes),
            tuple(self.fresh_counts),
            tuple(self.stash_sizes),
            tuple(self.known[seat]),
            len(self.deck),
            self.discard,
        )

    def copy(self) -> Self:
        game = Table.copy(self)
        game.turns_taken = self.turns_taken[:]
        game.rolls = self.rolls and self.rolls.copy()
        return game
