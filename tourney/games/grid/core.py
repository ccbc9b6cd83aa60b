"""What the grid games share: dealing, playing a card, going out and winning (rules G1 to G5)."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from tourney.games.chance import Stream
from tourney.games.contract import Game, Option
from tourney.games.grid import steps
from tourney.games.grid.view import PHASE_RULES, Cards, Grid, GridView, Options
from tourney.games.piles import remaining

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SLOT_OF = {"A": 1} | {str(number): number for number in range(1, 11)}


@dataclass(slots=True, eq=False, repr=False)
class GridGame(Game):
    view_type: ClassVar[type[GridView]]
    phase_rules = PHASE_RULES
    scoring_rule = ranking_rule = "G4"
    scoresheet_key = "a point for each hand won"
    tie_breaks = ("going out first",)
    wild: ClassVar[str] = "K"
    default_slots: ClassVar[int] = 10
    default_wins: ClassVar[int] = 10
    unfilled: ClassVar[frozenset[str | None]] = frozenset([None])  # what a wild may cover

    setting: Any = None  # the options, as a view shows them
    hand: int = 0
    shuffles: Any = None
    turn: int = 0
    holder: int = 0
    held: Any = None
    grids: list[Grid] = field(default_factory=list)  # what each slot shows
    face_down: list[Grid] = field(default_factory=list)  # what each slot hides
    winners: tuple[tuple[int, ...], ...] = ()  # of each finished hand that this game has seen
    hands_won: list[int] = field(default_factory=list)
    gone_out: tuple[int, ...] = ()
    deck: list[str] = field(default_factory=list)  # top card last
    reshuffled: bool = False
    discard: Cards = ()

    @classmethod
    def offered_options(cls, chosen: Mapping[str, int]) -> Sequence[Option]:
        slots = chosen.get("slots", cls.default_slots)
        return [
            Option("slots", cls.default_slots, 1, 10),
            Option("wins", min(cls.default_wins, slots), 1, slots),
        ]

    @classmethod
    def pack(cls, options: Options) -> list[str]:
        """All the cards, in card order."""
        return [rank for rank in RANKS for _ in range(4)]

    def begin(self) -> None:
        self.setting = Options(**self.options)
        self.hands_won = [0] * self.players
        self.face_down = [()] * self.players
        self.start_hand(leader=0)

    def start_hand(self, leader: int) -> None:
        self.deal_hand()
        self.turn = self.holder = leader
        self.notes.append((steps.HAND, self.hand))
        self.start_turn(leader)

    def deal_hand(self) -> None:
        """G1: the cards that are still face down stay, and the other slots are filled."""
        self.hand += 1
        self.shuffles = Stream(self.deal, f"hand/{self.hand}")
        deck = self.shuffles.shuffled(remaining(self.pack(self.setting), *self.face_down))[::-1]
        for seat, won in enumerate(self.hands_won):
            size = self.setting.slots - won
            staying = (self.face_down[seat] or (None,) * size)[:size]
            self.face_down[seat] = tuple([card or deck.pop() for card in staying])
        self.grids = [(None,) * len(cards) for cards in self.face_down]
        self.deck, self.reshuffled, self.discard = deck, False, ()
        self.held, self.gone_out = None, ()

    @abstractmethod
    def start_turn(self, seat: int) -> None:
        """Ask `seat` for its first action."""

    @abstractmethod
    def play_on(self) -> None:
        """Play the held card, and each that it turns up, until a decision is due."""

    def can_play(self, seat: int, card: str) -> bool:
        """G2."""
        grid, slot = self.grids[seat], SLOT_OF.get(card)
        if slot is None:
            return card == self.wild
        return slot <= len(grid) and grid[slot - 1] != card

    def play_held(self) -> bool:
        """G2: put a playable number on its slot, or else ask where the wild goes and say so."""
        if self.held in SLOT_OF:
            self.place(SLOT_OF[self.held])
            return False
        self.offer_wild()
        return True

    def offer_wild(self) -> None:
        grid = enumerate(self.grids[self.holder], 1)
        actions = [f"place {slot}" for slot, card in grid if card in self.unfilled]
        self.ask(self.holder, "place", tuple(actions))

    def on_place(self, slot: int) -> None:
        self.place(slot)
        self.play_on()

    def place(self, slot: int) -> None:
        """G2, G3: put the held card on a slot, and pick up the card that lay there."""
        seat, card = self.holder, self.held
        shown = self.grids[seat][slot - 1]
        under = shown or self.face_down[seat][slot - 1]
        grid = self.grids[seat] = with_slot(self.grids[seat], slot, card)
        self.face_down[seat] = with_slot(self.face_down[seat], slot, None)
        self.held = None
        self.notes.append((steps.MEND if shown == "trashed" else steps.PLACE, seat, card, slot))
        self.held = under
        self.notes.append((steps.PICK_UP, seat, under, slot))
        if self.unfilled.isdisjoint(grid):
            self.gone_out += (seat,)
            self.hands_won[seat] += 1
            self.notes.append((steps.OUT, seat, self.hand))

    def discard_held(self) -> str:
        card: str = self.held
        self.discard += (card,)
        self.held = None
        return card

    def end_hand(self) -> None:
        self.winners += (self.gone_out,)
        champion = self.champion()
        if champion is None:
            self.start_hand(self.next_leader())
        else:
            self.ask(None, "over", ())
            self.notes.append((steps.END, champion))

    def next_leader(self) -> int:
        return self.gone_out[0]

    def champion(self) -> int | None:
        """G4: the earliest to go out of those who have won enough hands."""
        enough = (seat for seat in self.gone_out if self.hands_won[seat] == self.setting.wins)
        return next(enough, None)

    def merits(self) -> list[tuple[int, ...]]:
        champion = self.champion()
        return [(won, seat == champion) for seat, won in enumerate(self.hands_won)]

    def scoresheet(self) -> dict[str, list[str]]:
        hands = list(enumerate(self.winners, 1))
        return {
            "hands": [
                " ".join(str(hand) for hand, winners in hands if seat in winners)
                for seat in range(self.players)
            ]
        }

    def view(self, seat: int) -> GridView:
        pack = self.reshuffled and self.pack(self.setting)
        return self.view_type(
            self.name,
            seat,
            self.choices if seat == self.actor else (),
            self.events(seat),
            self.result() if self.actor is None else None,
            self.phase,
            self.setting,
            self.hand,
            self.turn,
            self.holder,
            self.held,
            tuple(self.grids),
            tuple(self.hands_won),
            self.gone_out,
            len(self.deck),
            tuple(sorted(self.deck, key=pack.index)) if pack else (),
            self.discard,
        )

    def copy(self) -> Self:
        game = Game.copy(self)
        game.grids, game.face_down = self.grids[:], self.face_down[:]
        game.hands_won, game.deck = self.hands_won[:], self.deck[:]
        game.shuffles = self.shuffles.copy()
        return game


PLACINGS = {f"place {slot}": (GridGame.on_place, slot) for slot in range(1, 11)}


def with_slot(grid: Grid, slot: int, card: str | None) -> Grid:
    return grid[: slot - 1] + (card,) + grid[slot:]
