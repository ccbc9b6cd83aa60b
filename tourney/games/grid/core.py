"""What the grid games share: dealing, playing a card, going out and winning (rules G1 to G5)."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Final

from msgspec.structs import asdict

from tourney.games.chance import Stream, random_deal, shuffle
from tourney.games.contract import Option
from tourney.games.engine import MOST_SLOTS, Actions, Engine
from tourney.games.grid import events
from tourney.games.grid.view import PHASE_RULES, Options
from tourney.games.piles import remaining

Slots = list[str | None]

NUMBERS: Final = [str(number) for number in range(1, MOST_SLOTS + 1)]
SLOT_OF: Final = {"A": 1} | {number: int(number) for number in NUMBERS}
DRAW: Final[Actions] = ("draw",)
_STANDARD_PACK: Final = dict.fromkeys(["A", *NUMBERS[1:], "J", "Q", "K"], 4)
_PLACINGS: Final = [f"place {number}" for number in NUMBERS]
_SLOT_IN: Final = {action: slot for slot, action in enumerate(_PLACINGS, 1)}
_CARD_ORDER: Final = {
    card: place for place, card in enumerate(["1", *_STANDARD_PACK, "wild", "stop", "trashed"])
}


class GridGame(Engine):
    """A grid game, but for its turns, which each of the three games writes."""

    phase_rules: ClassVar[Mapping[str, str]] = PHASE_RULES
    scoring_rule: ClassVar[str] = "G4"
    ranking_rule: ClassVar[str] = "G4"
    scoresheet_key: ClassVar[str] = "a point for each hand won"
    tie_breaks: ClassVar[Sequence[str]] = ("going out first",)
    default_slots: ClassVar[int] = MOST_SLOTS
    default_wins: ClassVar[int] = MOST_SLOTS

    def __init__(self, players: int, deal: str, options: dict[str, int]) -> None:
        super().__init__(players, deal, options)
        self.setting = Options(**options)  # as a view shows them
        self.wild = "K"
        self.hand = 0
        self.shuffles = Stream(deal, "")  # each hand has a stream of its own
        self.turn = 0
        self.holder = 0
        self.held: Any = None
        self.grids: list[Slots] = []  # what each slot shows
        self.face_down: list[Slots] = [[] for _ in range(players)]  # what each slot hides
        self.winners: tuple[tuple[int, ...], ...] = ()  # of each finished hand that it has seen
        self.hands_won = [0] * players
        self.gone_out: tuple[int, ...] = ()
        self.deck: list[str] = []  # top card last
        self.reshuffled = False
        self.discard: list[str] = []  # top card last

    @classmethod
    def offered_options(cls, chosen: Mapping[str, int]) -> Sequence[Option]:
        slots = chosen.get("slots", cls.default_slots)
        return [
            Option("slots", cls.default_slots, 1, MOST_SLOTS),
            Option("wins", min(cls.default_wins, slots), 1, slots),
        ]

    @classmethod
    def pack(cls, options: Options) -> dict[str, int]:
        """Return how many there are of each card, in card order."""
        return _STANDARD_PACK

    @classmethod
    def all_actions(cls, players: int, options: Mapping[str, int]) -> Actions:
        return tuple(_PLACINGS[: options["slots"]])

    def begin(self) -> None:
        self.start_hand(leader=0)

    def step(self, action: str) -> None:
        if action == "draw":
            self.on_draw()
        else:
            self.place(_SLOT_IN[action])
        self.play_on()

    def start_hand(self, leader: int) -> None:
        """Deal a hand, and start the turn of `leader`."""
        self.deal_hand()
        self.turn = self.holder = leader
        self.announce(events.HAND, leader, self.hand)
        self.start_turn(leader)

    def deal_hand(self) -> None:
        """Fill the slots, in which the cards that are still face down stay (G1)."""
        self.hand += 1
        self.shuffles = Stream(self.deal, f"hand/{self.hand}")
        deck = self.shuffles.shuffled(remaining(self.pack(self.setting), self.face_down))
        deck.reverse()
        for seat, won in enumerate(self.hands_won):
            size = self.setting.slots - won
            staying = (self.face_down[seat] or _empty(size))[:size]
            self.face_down[seat] = [card or deck.pop() for card in staying]
        self.grids = [_empty(len(cards)) for cards in self.face_down]
        self.deck, self.reshuffled, self.discard = deck, False, []
        self.held, self.gone_out = None, ()

    @abstractmethod
    def start_turn(self, seat: int) -> None:
        """Ask `seat` for its first action."""

    @abstractmethod
    def on_draw(self) -> None:
        """Take the top card of the deck in hand."""

    @abstractmethod
    def play_on(self) -> None:
        """Play the held card, and each that it turns up, until a decision is due."""

    def can_play(self, seat: int, card: str) -> bool:
        """Return whether the seat's grid has a use for the card (G2)."""
        grid, slot = self.grids[seat], SLOT_OF.get(card)
        if slot is None:
            return card == self.wild
        return slot <= len(grid) and grid[slot - 1] != card

    def play_held(self) -> bool:
        """Put a number on its slot, or ask where a wild goes (G2). Return whether it asked."""
        slot = SLOT_OF.get(self.held)
        if slot is not None:
            self.place(slot)
            return False
        self.offer_wild()
        return True

    def offer_wild(self) -> None:
        """Ask the holder of a wild which unfilled slot it goes on."""
        grid = self.grids[self.holder]
        actions = [_PLACINGS[at] for at, card in enumerate(grid) if is_unfilled(card)]
        self.ask(self.holder, "place", tuple(actions))

    def place(self, slot: int) -> None:
        """Put the held card on a slot, and pick up the card that lay there (G2, G3)."""
        seat, card = self.holder, self.held
        grid, face_down = self.grids[seat], self.face_down[seat]
        shown = grid[slot - 1]
        under = shown or face_down[slot - 1]
        grid[slot - 1], face_down[slot - 1] = card, None
        self.held = None
        self.announce(
            events.PLACE_ON_TRASHED if shown == "trashed" else events.PLACE, seat, card, slot
        )
        self.held = under
        self.announce(events.PICK_UP, seat, under, slot)
        if is_filled(grid):
            self.gone_out += (seat,)
            self.hands_won[seat] += 1
            self.announce(events.OUT, seat, self.hand)

    def discard_held(self) -> str:
        """Put the held card on the discard pile, and return it."""
        card: str = self.held
        self.discard.append(card)
        self.held = None
        return card

    def end_hand(self) -> None:
        """Deal the next hand, or end the game if someone has won enough."""
        self.winners += (self.gone_out,)
        champion = self.champion()
        if champion is None:
            self.start_hand(self.next_leader())
        else:
            self.end()
            self.note(events.END, seat=champion)

    def next_leader(self) -> int:
        """Return the seat that starts the next hand."""
        return self.gone_out[0]

    def champion(self) -> int | None:
        """Return the earliest to go out of those who have won enough hands (G4)."""
        for seat in self.gone_out:
            if self.hands_won[seat] == self.setting.wins:
                return seat
        return None

    def merits(self) -> list[tuple[int, ...]]:
        champion = self.champion()
        return [(won, seat == champion) for seat, won in enumerate(self.hands_won)]

    def points_by_source(self) -> dict[str, list[int]]:
        return {"hands": self.hands_won.copy()}

    def scoresheet(self) -> dict[str, list[str]]:
        hands = list(enumerate(self.winners, 1))
        return {
            "hands": [
                " ".join(str(hand) for hand, winners in hands if seat in winners)
                for seat in range(self.players)
            ]
        }

    def view(self, seat: Any) -> Any:
        me = self.seat_number(seat)
        view_type: Any = self.view_type
        return view_type(
            self.name,
            me,
            self.choices if me == self.asked else (),
            self.events(me),
            self.result() if self.actor is None else None,
            self.phase,
            self.setting,
            self.hand,
            self.turn,
            self.holder,
            self.held,
            tuple([tuple(grid) for grid in self.grids]),
            tuple(self.hands_won),
            self.gone_out,
            len(self.deck),
            tuple(in_card_order(self.deck)) if self.reshuffled else (),
            tuple(self.discard),
        )

    @classmethod
    def sample(cls, view: Any, rng: Random) -> "GridGame":
        grids: list[Slots] = [list(grid) for grid in view.grids]
        seen = [*grids, view.discard, view.known_deck, (view.held,)]
        unseen = remaining(cls.pack(view.options), seen)
        shuffle(unseen, rng)
        game = cls(len(grids), random_deal(rng), asdict(view.options))
        game.grids, game.discard, game.held = grids, list(view.discard), view.held
        game.face_down = [[None if card else unseen.pop() for card in grid] for grid in grids]
        game.deck = unseen or rng.sample(view.known_deck, len(view.known_deck))
        game.reshuffled = bool(view.known_deck)
        game.hand, game.shuffles = view.hand, Stream(game.deal, f"hand/{view.hand}")
        game.turn, game.holder = view.turn, view.holder
        game.hands_won, game.gone_out = list(view.hands_won), view.gone_out
        if view.phase == "draw":
            game.start_turn(view.turn)
        elif view.phase != "over":
            game.play_held()
        return game

    def copy_state(self, original: Any) -> None:
        game: GridGame = original
        self.hand, self.shuffles = game.hand, game.shuffles.copy()
        self.turn, self.holder, self.held = game.turn, game.holder, game.held
        self.grids = [grid.copy() for grid in game.grids]
        self.face_down = [cards.copy() for cards in game.face_down]
        self.winners, self.gone_out = game.winners, game.gone_out
        self.hands_won = game.hands_won.copy()
        self.deck, self.discard = game.deck.copy(), game.discard.copy()
        self.reshuffled = game.reshuffled


def in_card_order(cards: list[str]) -> list[str]:
    return sorted(cards, key=_CARD_ORDER.__getitem__)


def _empty(size: int) -> Slots:
    return [None] * size


def is_unfilled(shown: str | None) -> bool:
    """Return whether a slot that shows this still needs its number or a wild (G3, T3)."""
    return shown is None or shown == "trashed"


def is_filled(grid: Slots) -> bool:
    """Return whether every slot of a grid shows its number or a wild (G3)."""
    for shown in grid:  # noqa: SIM110 - a generator would be slow where this is not compiled
        if is_unfilled(shown):
            return False
    return True
