"""Every kind of event in the grid games. All of them are public (rule G5)."""

from typing import Final

from tourney.games.engine import CommonEvent, collect_event_types
from tourney.games.events import EventType

HAND: Final = CommonEvent("G1", "hand", "Hand {count} is dealt.")
PLACE: Final = CommonEvent("G2", "place", "{seat} puts {card} on slot {slot}.")
PICK_UP: Final = CommonEvent("G2", "pick-up", "{seat} picks up {card} from slot {slot}.")
OUT: Final = CommonEvent("G3", "out", "{seat} has filled the grid and wins hand {count}.")
END: Final = EventType("G4", "end", "{seat} has won enough hands: the game ends.")
TURN: Final = CommonEvent("C1", "turn", "{seat} starts a turn.")
DRAW: Final = CommonEvent("C1", "draw", "{seat} draws {card}.")
TAKE: Final = CommonEvent("C1", "take", "{seat} takes {card} from the discard pile.")
DISCARD: Final = CommonEvent("C1", "discard", "{seat} cannot play {card} and discards it.")
RESHUFFLE: Final = EventType(
    "C2", "reshuffle", "The deck is empty: {count} discards are shuffled into it."
)
TRASH_TURN: Final = CommonEvent("H1", "turn", "{seat} starts a turn.")
TRASH_DRAW: Final = CommonEvent("H1", "draw", "{seat} draws {card}.")
PASS_ON: Final = CommonEvent("H2", "pass-on", "{seat} passes {card} to {other}.")
UNWANTED: Final = CommonEvent("H2", "discard", "Nobody can play {card}, so {seat} discards it.")
STOPPED: Final = CommonEvent("T1", "discard", "{seat} is stopped, and discards {card}.")
TRASH: Final = EventType(
    "T2", "trash", "{seat} trashes {other}'s slot {slot} and takes its {card}."
)
PLACE_ON_TRASHED: Final = CommonEvent(
    "T3", "place", "{seat} puts {card} on the trashed slot {slot}."
)

_OF_ALL: Final = collect_event_types([HAND, PLACE, PICK_UP, OUT, END])
OF_TRASH: Final = _OF_ALL + collect_event_types([TRASH_TURN, TRASH_DRAW, PASS_ON, UNWANTED])
OF_TRASH_CAN: Final = _OF_ALL + collect_event_types([TURN, DRAW, TAKE, DISCARD, RESHUFFLE])
OF_TRASHED: Final = OF_TRASH_CAN + collect_event_types([STOPPED, TRASH, PLACE_ON_TRASHED])
