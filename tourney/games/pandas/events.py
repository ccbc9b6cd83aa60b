"""Every kind of event in Trash Pandas."""

from typing import Final

from tourney.games.events import EventType

DEAL: Final = EventType("P1", "deal", "{seat} is dealt {cards}.", "secret")
TURN: Final = EventType("P4", "turn", "{seat} starts a turn.")
BONUS: Final = EventType("P12", "turn", "{seat} collected all six tokens, and starts a bonus turn.")
ROLL: Final = EventType("P3", "roll", "{seat} rolls {token} and takes that token.")
REPEAT: Final = EventType("P3", "repeat", "{seat} rolls {token} again: a repeat.")
STOP: Final = EventType("P5", "stop", "{seat} stops rolling.")
GIVE_BACK: Final = EventType("P5", "play", "{seat} plays {card} and gives back {token}.")
REROLL: Final = EventType("P6", "play", "{seat} plays {card} to roll again.", card="blammo")
CANCEL: Final = EventType(
    "P6", "play", "{seat} plays {card} to cancel the roll and stop.", card="nanners"
)
BUST: Final = EventType("P6", "bust", "{seat} busts and loses the tokens.")
CONSOLATION: Final = EventType("P6", "draw", "{seat} draws {cards} for the bust.", "secret")
LET_STOP: Final = EventType("P7", "pass", "{seat} lets the stop stand.", "private")
YUMYUM: Final = EventType("P7", "play", "{seat} plays {card}: {other} must roll again.")
USE: Final = EventType("P8", "use", "{seat} uses {token}.")
PIE: Final = EventType("P8", "play", "{seat} plays {card} to use {token} twice.")
AGAIN: Final = EventType("P8", "again", "{seat} uses {token} a second time.")
SWAP: Final = EventType("P8", "swap", "{seat} exchanges swap for {token}.")
DRAW: Final = EventType("P9", "draw", "{seat} draws {cards}.", "secret")
STASH: Final = EventType("P9", "stash", "{seat} stashes {card} face down.", "secret")
DONE: Final = EventType("P9", "done", "{seat} stashes no more.")
NOTHING: Final = EventType("P9", "nothing", "{seat} can do nothing with {token}.")
STEAL: Final = EventType("P9", "steal", "{seat} tries to steal from {other}'s hand.")
SHOW: Final = EventType("P9", "show", "{seat} draws {card} and shows it.")
MATCH: Final = EventType("P9", "match", "{seat} stashes {card} face up.")
NO_MATCH: Final = EventType("P9", "pass", "{seat} stashes nothing.", "private")
DOGGO: Final = EventType("P10", "play", "{seat} plays {card}: the theft ends.", card="doggo")
DOGGO_DRAW: Final = EventType("P10", "draw", "{seat} draws {cards}.", "secret")
KITTEH: Final = EventType(
    "P10", "play", "{seat} plays {card} and turns the theft on {other}.", card="kitteh"
)
EMPTY: Final = EventType("P10", "nothing", "{seat} has nothing there to steal.")
YIELD: Final = EventType("P10", "pass", "{seat} does not block the theft.", "private")
TAKE_HAND: Final = EventType(
    "P10", "take-hand", "{seat} takes {card} from {other}'s hand.", "secret"
)
TAKE_HIDDEN: Final = EventType(
    "P10", "take-hidden", "{seat} takes {card} from {other}'s stash.", "secret"
)
TAKE_FACE_UP: Final = EventType(
    "P10", "take-face-up", "{seat} takes the face-up {card} from {other}'s stash."
)
SHINY: Final = EventType(
    "P11", "play", "{seat} plays {card} to steal from {other}'s stash.", card="shiny"
)
FEESH: Final = EventType("P11", "play", "{seat} plays {card}.", card="feesh")
FETCH: Final = EventType("P11", "fetch", "{seat} fetches {card} from the discard pile.")
END: Final = EventType("P13", "end", "The deck is empty: the game ends, and the stashes are shown.")

ALL: Final = tuple([item for item in globals().copy().values() if isinstance(item, EventType)])
