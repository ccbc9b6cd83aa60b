"""Where a turn stands, and what a seat sees of it (rule P16)."""

from typing import Any, Final

from tourney.games.chance import Stream
from tourney.games.pandas.cards import Token, Tokens
from tourney.games.pandas.table import Table
from tourney.games.pandas.view import TrashPandasView

_NEW_VIEW: Final = TrashPandasView  # compiled code finds a constant sooner than an import


class Turn(Table):
    def __init__(self, players: int, deal: str, options: dict[str, int]) -> None:
        super().__init__(players, deal, options)
        self.turn = 0
        self.turns_taken = [0] * players
        self.limit = 6
        self.rolls = Stream(deal, "")  # each turn has a stream of its own
        self.die: Token | None = None
        self.tokens: Tokens = ()
        self.collected: Tokens = ()
        self.resolution: Any = None
        self.theft: Any = None

    def view(self, seat: Any) -> TrashPandasView:
        me = self.seat_number(seat)
        fresh = self.fresh[me]
        # By position: keywords would double the cost of the engine's busiest line.
        return _NEW_VIEW(
            "trash-pandas",
            me,
            self.choices if me == self.asked else (),
            self.events(me),
            self.result() if self.actor is None else None,
            self.phase,
            self.turn,
            self.limit == 3,
            self.die,
            self.tokens,
            self.collected,
            self.resolution,
            self.theft,
            self.ready[me] + fresh,
            fresh,
            self.face_down[me] + self.face_up[me],
            tuple(self.face_up),
            tuple(self.hand_sizes),
            tuple(self.fresh_counts),
            tuple(self.stash_sizes),
            tuple(self.known[me]),
            len(self.deck),
            self.discard,
        )

    def copy_state(self, original: Any) -> None:
        super().copy_state(original)
        turn: Turn = original
        self.turn, self.turns_taken, self.limit = turn.turn, turn.turns_taken.copy(), turn.limit
        self.rolls, self.die = turn.rolls.copy(), turn.die
        self.tokens, self.collected = turn.tokens, turn.collected
        self.resolution, self.theft = turn.resolution, turn.theft
