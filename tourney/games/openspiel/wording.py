"""The events of eleven games in the words that their players use. Only a story reads these."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from tourney import Event
from tourney.games.openspiel import SpielView
from tourney.games.openspiel.board import state_after
from tourney.games.openspiel.tables import playing_card

_PLAYS = "{seat} plays {token}."
_PREAMBLE = re.compile(r"chance outcome:? ?|player: \d action: ", re.IGNORECASE)  # in other games
_RANKS = {"t": "10", "j": "jack", "q": "queen", "k": "king", "a": "ace"}
_SUITS = {"c": " of clubs", "d": " of diamonds", "h": " of hearts", "s": " of spades", "": ""}
# What each action is called before anyone has bet in the round, and after.
_BETS = {
    "pass": ("checks", "folds"),
    "bet": ("bets", "calls"),
    "call": ("checks", "calls"),
    "raise": ("bets", "raises"),
    "fold": ("folds", "folds"),
}


def reword(story: str, event: Event, view: SpielView) -> tuple[str, Event]:
    """Return an event's sentence and the values to put in it. `view` is from then or later."""
    if event.card:
        return story, replace(event, card=_card_in_words(event.card))
    if event.cards:
        return story, replace(event, cards=tuple(str(playing_card(c).name) for c in event.cards))
    if not event.token or (event.kind == "chance" and view.game in _MOVES):
        return story, event
    if view.game in ("openspiel:kuhn_poker", "openspiel:leduc_poker"):
        return "{seat} {token}.", replace(event, token=_BETS[event.token][bool(event.count)])
    if view.game == "openspiel:hearts":
        return story, replace(event, token=_card_in_words(event.token))
    if word_move := _MOVES.get(view.game):
        story, token = word_move(event.token, view)
        return story, replace(event, token=token)
    return story, replace(event, token=_PREAMBLE.sub("", event.token))


def _card_in_words(name: str) -> str:
    return f"the {_RANKS.get(name[0], name[0])}{_SUITS[name[1:]]}"


def _chess_move(action: str, view: SpielView) -> tuple[str, str]:
    """Find the move in the game's past, as only capitals tell a bishop from a pawn on b."""
    for done in reversed(range(len(view.history))):
        text = state_after(view, done).action_to_string(view.history[done])
        if text.lower() == action.partition(" #")[0]:
            return _PLAYS, text
    return _PLAYS, action


def _step_or_capture(action: str, view: SpielView) -> tuple[str, str]:
    """Write `c3b4` as `c3-b4`, and a jump or a starred capture as `c3xe5`."""
    squares = re.fullmatch(r"([a-z]\d+)([a-z]\d+)(\*?)", action)
    if squares is None:
        return _PLAYS, action
    start, end, star = squares.groups()
    captures = star or abs(ord(start[0]) - ord(end[0])) > 1
    return _PLAYS, f"{start}{'x' if captures else '-'}{end}"


def _stone_or_pass(action: str, view: SpielView) -> tuple[str, str]:
    """Leave out the colour with which Go's actions start."""
    place = action.split()[-1]
    return ("{seat} {token}.", "passes") if place == "pass" else (_PLAYS, place)


_MOVES: dict[str, Callable[[str, SpielView], tuple[str, str]]] = {
    "openspiel:breakthrough": _step_or_capture,
    "openspiel:checkers": _step_or_capture,
    "openspiel:chess": _chess_move,
    "openspiel:connect_four": lambda action, _: ("{seat} plays in column {token}.", action[1:]),
    "openspiel:go": _stone_or_pass,
    "openspiel:othello": _stone_or_pass,
    "openspiel:tic_tac_toe": lambda action, _: (
        "{seat} marks {token}.",
        f"row {action[2]}, column {action[4]}",
    ),
}
