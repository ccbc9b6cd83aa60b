"""A record as the steps of a story: each event, with the game as it stood just after."""

from collections import Counter
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from tourney.games import Event, Game, View
from tourney.games.board import Board, full_board, seat_board
from tourney.games.events import WHOLE, EventType, Note
from tourney.games.forfeits import FORFEIT
from tourney.games.plugin import CHOSE, CHOSE_IN_SECRET
from tourney.log.record import Fault, Record
from tourney.replay.moves import Discrepancy, Move, Replay


class Choice(NamedTuple):
    """What was asked of a seat just before a step."""

    seat: int
    legal: tuple[str, ...]
    action: str | None  # None if the seat forfeited instead
    move: int = 0  # its number in the record; 0 for the only legal action (A3)
    decision: int = 0  # how many the seat's bot had been asked by then; 0 if it was not asked
    view: View | None = None  # what it made a move from


class Frame(Struct):
    """One step: an event, and the game just after it."""

    step: int  # from 1
    type: EventType
    note: Note
    game: Game
    choice: Choice | None
    fault: Fault | None
    forfeited: tuple[int, ...]

    def event(self, seat: int | None = None) -> Event | None:
        """Return the event as `seat` saw it, or None if it did not. With no seat it is whole."""
        return self.note[WHOLE if seat is None else seat]

    def board(self, seat: int | None = None) -> Board:
        """Return the board as `seat` saw it. With no seat, nothing is hidden."""
        game = self.game
        return full_board(game) if seat is None else seat_board(game.view(seat), game.players)


class Story(Replay):
    """A record that has been replayed, forced steps too, with a frame for each event.

    `game` is as it finally stood, which may be after its last event. Raises Discrepancy only if the
    game cannot even be dealt.
    """

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.frames: list[Frame] = []
        self.discrepancy: Discrepancy | None = None
        """Why the frames stop short, or end otherwise than the record says."""
        self._asked = Counter[int]()
        self._choice: Choice | None = None
        self._latest: dict[int, Choice] = {}  # for a simultaneous move, which is told afterwards
        self.game.observer = self._add_frame
        try:
            self.check()
        except Discrepancy as discrepancy:
            self.discrepancy = discrepancy

    def start(self) -> None:
        self.game.take_first_step()
        self._take_forced_steps()

    def play(self, move: Move) -> None:
        self._asked[move.seat] += 1
        decision = 0 if move.by_stand_in else self._asked[move.seat]
        view = self.game.view(move.seat)
        self._take(Choice(move.seat, self.game.legal(), move.action, move.number, decision, view))
        self._take_forced_steps()

    def _take_forced_steps(self) -> None:
        while len(legal := self.game.legal()) == 1:
            self._take(Choice(self.game.actor or 0, legal, legal[0]))

    def _take(self, choice: Choice) -> None:
        assert choice.action is not None
        self._choice = self._latest[choice.seat] = choice
        self.game.take_one_step(choice.action)

    def forfeit(self, fault: Fault) -> None:
        seat = fault.seat
        if seat == self.game.actor and fault.kind != "benched":
            decision = self._asked[seat] + 1
            self._choice = Choice(seat, self.game.legal(), None, fault.move + 1, decision)
        super().forfeit(fault)
        self._add_frame(FORFEIT, FORFEIT.note(seat=seat), fault)

    def _add_frame(self, kind: EventType, note: Note, fault: Fault | None = None) -> None:
        """Keep an event, with a copy of the game and the choice that led to it."""
        if kind in (CHOSE, CHOSE_IN_SECRET) and (event := note[WHOLE]) and event.seat is not None:
            self._choice = self._latest.pop(event.seat, None)
        step, out = len(self.frames) + 1, tuple(self.forfeits.stand_ins)
        self.frames.append(Frame(step, kind, note, self.game.copy(), self._choice, fault, out))
        self._choice = None


class Events(list[Event]):
    """A game's events. The first is step 1 of its replay."""

    def rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each event, with its `step`. `pandas.DataFrame` takes the list."""
        return [
            {"step": step} | asdict(event) | {"cards": " ".join(event.cards or ()) or None}
            for step, event in enumerate(self, 1)
        ]


def events(record: Record) -> Events:
    """Return every event of a game in order, with nothing hidden, forced steps and forfeits too.

    Raises TourneyError if the record breaks the rules.
    """
    replay, notes = Replay(record), list[Note]()
    replay.game.observer = lambda _, note: notes.append(note)
    for item in replay:
        if isinstance(item, Fault):
            notes.append(FORFEIT.note(seat=item.seat))
    return Events(event for note in notes if (event := note[WHOLE]))
