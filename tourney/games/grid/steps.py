"""Every kind of event in the grid games. All of them are public (rule G5)."""

from tourney.games.events import Step

HAND = Step("G1", "hand", "Hand {count} is dealt.")
PLACE = Step("G2", "place", "{seat} puts {card} on slot {slot}.")
PICK_UP = Step("G2", "pick-up", "{seat} picks up {card} from slot {slot}.")
OUT = Step("G3", "out", "{seat} has filled the grid and wins hand {count}.")
END = Step("G4", "end", "{seat} has won enough hands: the game ends.")
TURN = Step("C1", "turn", "{seat} starts a turn.")
DRAW = Step("C1", "draw", "{seat} draws {card}.")
TAKE = Step("C1", "take", "{seat} takes {card} from the discard pile.")
DISCARD = Step("C1", "discard", "{seat} cannot play {card} and discards it.")
RESHUFFLE = Step("C2", "reshuffle", "The deck is empty: {count} discards are shuffled into it.")
TRASH_TURN = Step("H1", "turn", "{seat} starts a turn.")
TRASH_DRAW = Step("H1", "draw", "{seat} draws {card}.")
PASS_ON = Step("H2", "pass-on", "{seat} passes {card} to {other}.")
UNWANTED = Step("H2", "discard", "Nobody can play {card}, so {seat} discards it.")
STOPPED = Step("T1", "discard", "{seat} is stopped, and discards {card}.")
TRASH = Step("T2", "trash", "{seat} trashes {other}'s slot {slot} and takes its {card}.")
MEND = Step("T3", "place", "{seat} puts {card} on the trashed slot {slot}.")
