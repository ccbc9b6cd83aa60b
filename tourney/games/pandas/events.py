"""Every kind of event in Trash Pandas."""

from typing import Final

from tourney.games.engine import CommonEvent, collect_event_types
from tourney.games.events import EventType

DEAL: Final = EventType("P1", "deal", "{seat} is dealt {cards}.", "secret")
TURN: Final = CommonEvent("P4", "turn", "{seat} starts a turn.")
BONUS: Final = CommonEvent(
    "P12", "turn", "{seat} collected all six tokens, and starts a bonus turn."
)
ROLL: Final = CommonEvent("P3", "roll", "{seat} rolls {token} and takes that token.")
REPEAT: Final = CommonEvent("P3", "repeat", "{seat} rolls {token} again: a repeat.")
STOP: Final = CommonEvent("P5", "stop", "{seat} stops rolling.")
GIVE_BACK: Final = CommonEvent(
    "P5", "play", "{seat} plays {card} and gives back {token}.", card="blammo"
)
REROLL: Final = CommonEvent("P6", "play", "{seat} plays {card} to roll again.", card="blammo")
CANCEL: Final = CommonEvent(
    "P6", "play", "{seat} plays {card} to cancel the roll and stop.", card="nanners"
)
BUST: Final = CommonEvent("P6", "bust", "{seat} busts and loses the tokens.")
CONSOLATION: Final = CommonEvent("P6", "draw", "{seat} draws {cards} for the bust.", "secret")
LET_STOP: Final = CommonEvent("P7", "pass", "{seat} lets the stop stand.", "private")
YUMYUM: Final = CommonEvent(
    "P7", "play", "{seat} plays {card}: {other} must roll again.", card="yumyum"
)
USE: Final = CommonEvent("P8", "use", "{seat} uses {token}.")
PIE: Final = CommonEvent("P8", "play", "{seat} plays {card} to use {token} twice.", card="pie")
AGAIN: Final = CommonEvent("P8", "again", "{seat} uses {token} a second time.")
SWAP: Final = CommonEvent("P8", "swap", "{seat} exchanges swap for {token}.")
DRAW: Final = CommonEvent("P9", "draw", "{seat} draws {cards}.", "secret")
STASH: Final = CommonEvent("P9", "stash", "{seat} stashes {card} face down.", "secret")
DONE: Final = CommonEvent("P9", "done", "{seat} stashes no more.")
NOTHING: Final = CommonEvent("P9", "nothing", "{seat} can do nothing with {token}.")
STEAL: Final = CommonEvent("P9", "steal", "{seat} tries to steal from {other}'s hand.")
SHOW: Final = CommonEvent("P9", "show", "{seat} draws {card} and shows it.")
MATCH: Final = CommonEvent("P9", "match", "{seat} stashes {card} face up.")
NO_MATCH: Final = CommonEvent("P9", "pass", "{seat} stashes nothing.", "private")
DOGGO: Final = CommonEvent("P10", "play", "{seat} plays {card}: the theft ends.", card="doggo")
DOGGO_DRAW: Final = CommonEvent("P10", "draw", "{seat} draws {cards}.", "secret")
KITTEH: Final = CommonEvent(
    "P10", "play", "{seat} plays {card} and turns the theft on {other}.", card="kitteh"
)
EMPTY: Final = CommonEvent("P10", "nothing", "{seat} has nothing there to steal.")
YIELD: Final = CommonEvent("P10", "pass", "{seat} does not block the theft.", "private")
TAKE_HAND: Final = CommonEvent(
    "P10", "take-hand", "{seat} takes {card} from {other}'s hand.", "secret"
)
TAKE_HIDDEN: Final = CommonEvent(
    "P10", "take-hidden", "{seat} takes {card} from {other}'s stash.", "secret"
)
TAKE_FACE_UP: Final = CommonEvent(
    "P10", "take-face-up", "{seat} takes the face-up {card} from {other}'s stash."
)
SHINY: Final = CommonEvent(
    "P11", "play", "{seat} plays {card} to steal from {other}'s stash.", card="shiny"
)
FEESH: Final = CommonEvent("P11", "play", "{seat} plays {card}.", card="feesh")
FETCH: Final = CommonEvent("P11", "fetch", "{seat} fetches {card} from the discard pile.")
END: Final = EventType("P13", "end", "The deck is empty: the game ends, and the stashes are shown.")

ALL: Final = collect_event_types(list(globals().values()))
