"""The course of a turn at Trash Pandas (rules P3 to P13).

An `_offer_...` method asks for a decision. An `_on_...` method carries out the action of that
name, and is given the word that follows it.
"""

from collections.abc import Callable
from typing import Any

from tourney.games.chance import Stream
from tourney.games.contract import PLAYERS
from tourney.games.pandas import steps
from tourney.games.pandas.actions import (
    DRAWS,
    PASS,
    Actions,
    on_cards,
    on_opponents,
    on_swaps,
    on_tokens,
)
from tourney.games.pandas.cards import CARDS, TOKENS, Card, Token
from tourney.games.pandas.turn import Turn
from tourney.games.pandas.view import PHASE_RULES, Phase, Resolution, Theft, TrashPandasView
from tourney.games.piles import without


class TrashPandas(Turn):
    __slots__ = ()
    name = "trash-pandas"
    title = "Trash Pandas"
    view_type = TrashPandasView
    sections = ("Trash Pandas",)
    phase_rules = PHASE_RULES
    scoring_rule = "P14"
    scoresheet_key = "points (cards stashed)"
    ranking_rule = "P15"
    tie_breaks = ("more kinds stashed", "more cards stashed")

    def begin(self) -> None:
        self.turns_taken = [0] * self.players
        self.set_up()
        self._start_turn(0)

    # Turns: P4, P12, P13

    def _start_turn(self, seat: int, bonus: bool = False) -> None:
        self.turn = seat
        self.limit = 3 if bonus else 6
        self.turns_taken[seat] += 1
        self.rolls = Stream(self.deal, f"die/{seat}/{self.turns_taken[seat]}")
        self.notes.append((steps.BONUS if bonus else steps.TURN, seat))
        self._offer("start", ("roll",))

    def _end_turn(self) -> None:
        bonus_due = len(self.collected) == 6
        self.ripen()
        self.die = None
        self.collected = ()
        if bonus_due:
            self._start_turn(self.turn, bonus=True)
        elif self.deck:
            self._start_turn((self.turn + 1) % self.players)
        else:
            self.show_stashes()
            self.ask(None, "over", ())
            self.notes.append((steps.END,))

    # Rolling: P3, P5, P6, P7

    def _on_roll(self, _: None = None) -> None:
        face = self.die = TOKENS[self.rolls.below(6)]
        if face in self.tokens:
            self.notes.append((steps.REPEAT, self.turn, face))
            self._offer_repeat()
        else:
            self.tokens += (face,)
            self.notes.append((steps.ROLL, self.turn, face))
            self._offer_safe()

    def _offer_safe(self) -> None:
        actions = ("stop", "roll") if len(self.tokens) < self.limit else ("stop",)
        self._offer("safe", actions + ("blammo",) if "blammo" in self.ready[self.turn] else actions)

    def _offer_repeat(self) -> None:
        ready = self.ready[self.turn]
        actions: Actions = ("bust", "blammo") if "blammo" in ready else ("bust",)
        self._offer("repeat", actions + ("nanners",) if "nanners" in ready else actions)

    def _on_blammo(self, _: None) -> None:
        self.play(self.turn, "blammo")
        if self.phase == "safe":
            self.tokens = self.tokens[:-1]
            self.notes.append((steps.GIVE_BACK, self.turn, "blammo", self.die))
        else:
            self.notes.append((steps.REROLL, self.turn, "blammo"))
        self._on_roll()

    def _on_nanners(self, _: None) -> None:
        self.play(self.turn, "nanners")
        self.notes.append((steps.CANCEL, self.turn, "nanners"))
        self._offer_yumyum(self.turn)

    def _on_bust(self, _: None) -> None:
        self.tokens = ()
        self.notes.append((steps.BUST, self.turn))
        if self.deck:
            self.notes.append((steps.CONSOLATION, self.turn, self.draw(self.turn, 1)))
        self._end_turn()

    def _on_stop(self, _: None) -> None:
        self.notes.append((steps.STOP, self.turn))
        self._offer_yumyum(self.turn)

    def _offer_yumyum(self, after: int) -> None:
        seat = (after + 1) % self.players
        if seat == self.turn or len(self.tokens) == self.limit:
            self._collect()
        else:
            self.ask(seat, "yumyum", ("pass", "yumyum") if "yumyum" in self.ready[seat] else PASS)

    def _on_yumyum(self, _: None) -> None:
        self.play(self.actor, "yumyum")
        self.notes.append((steps.YUMYUM, self.actor, "yumyum", self.turn))
        self._on_roll()

    def _on_pass(self, _: None) -> None:
        seat = self.actor
        if self.phase == "yumyum":
            self.notes.append((steps.LET_STOP, seat))
            self._offer_yumyum(seat)
        elif self.phase == "mask":
            self.notes.append((steps.NO_MATCH, seat))
            self._offer_match(seat)
        else:
            self.notes.append((steps.YIELD, seat))
            self._steal_a_card()

    # Resolving: P8, P9

    def _collect(self) -> None:
        self.collected = self.tokens
        if len(self.tokens) == 6:
            self.tokens = without(self.tokens, "swap")
        self._offer_resolve()

    def _offer_resolve(self) -> None:
        has_pie = "pie" in self.ready[self.turn]
        actions = on_tokens(self.tokens, has_pie)
        if "swap" in self.tokens:
            actions += on_swaps(self.collected)
        self._offer("resolve", actions)

    def _on_swap(self, token: Token) -> None:
        self.tokens = (*without(self.tokens, "swap"), token)
        self.notes.append((steps.SWAP, self.turn, token))
        self._offer_resolve()

    def _on_use(self, token: Token) -> None:
        self.tokens = without(self.tokens, token)
        self.resolution = Resolution(token, False)
        self.notes.append((steps.USE, self.turn, token))
        self._resolve(token)

    def _on_pie(self, token: Token) -> None:
        self.play(self.turn, "pie")
        self.tokens = without(self.tokens, token)
        self.resolution = Resolution(token, True)
        self.notes.append((steps.PIE, self.turn, "pie", token))
        self._resolve(token)

    def _resolve(self, token: Token) -> None:
        seat = self.turn
        actions: Actions = ()
        if token == "draw2":
            actions = DRAWS[: len(self.deck) + 1]
        elif token == "stash2":
            actions = self._stashable() + ("done",)
        elif token == "either":
            actions = ("draw 1",) + self._stashable() if self.deck else self._stashable()
        elif token == "steal":
            actions = on_opponents("steal", seat, self.hand_sizes)
        elif self.deck:
            self._show_top_card()
            return
        if actions:
            self.ask(seat, token, actions)
        else:
            self.notes.append((steps.NOTHING, seat, token))
            self._end_resolution()

    def _end_resolution(self) -> None:
        if self.resolution.again:
            token = self.resolution.token
            self.resolution = Resolution(token, False)
            self.notes.append((steps.AGAIN, self.turn, token))
            self._resolve(token)
            return
        self.resolution = None
        if self.tokens:
            self._offer_resolve()
        else:
            self._end_turn()

    def _stashable(self) -> Actions:
        return on_cards("stash", self.ready[self.turn] + self.fresh[self.turn])

    def _on_draw(self, count: int) -> None:
        cards = self.draw(self.actor, count)
        if self.phase == "doggo":
            self.notes.append((steps.DOGGO_DRAW, self.actor, cards))
            self._end_theft()
        else:
            self.notes.append((steps.DRAW, self.actor, cards))
            self._end_resolution()

    def _on_stash(self, card: Card) -> None:
        seat, now = self.actor, self.resolution
        self.resolution = Resolution(now.token, now.again, now.stashed + 1, now.shown)
        if self.phase == "mask":
            self.stash_face_up(seat, card)
            self.notes.append((steps.MATCH, seat, card))
            self._offer_match(seat)
            return
        self.stash_face_down(seat, card)
        self.notes.append((steps.STASH, seat, card))
        if self.phase == "stash2" and not now.stashed:
            self._resolve("stash2")
        else:
            self._end_resolution()

    def _on_done(self, _: None) -> None:
        self.notes.append((steps.DONE, self.turn))
        self._end_resolution()

    def _show_top_card(self) -> None:
        (card,) = self.draw(self.turn, 1)
        self.show(self.turn, card)
        self.resolution = Resolution("mask", self.resolution.again, 0, card)
        self.notes.append((steps.SHOW, self.turn, card))
        self._offer_match(self.turn)

    def _offer_match(self, after: int) -> None:
        seat, card = (after + 1) % self.players, self.resolution.shown
        if seat != self.turn:
            matches = card in self.ready[seat] or card in self.fresh[seat]
            self.ask(seat, "mask", ("pass", f"stash {card}") if matches else PASS)
            return
        if self.resolution.stashed and self.deck:
            self.notes.append((steps.DRAW, seat, self.draw(seat, self.resolution.stashed)))
        self._end_resolution()

    # Thefts from a hand or a stash: P10

    def _on_steal(self, victim: int) -> None:
        self.theft = Theft(self.turn, victim, "hand", self.phase)
        self.notes.append((steps.STEAL, self.turn, victim))
        self._offer_defence()

    def _offer_defence(self) -> None:
        ready = self.ready[self.theft.victim]
        actions = ("pass", "doggo") if "doggo" in ready else PASS
        self.ask(
            self.theft.victim, "theft", actions + ("kitteh",) if "kitteh" in ready else actions
        )

    def _on_doggo(self, _: None) -> None:
        self.play(self.actor, "doggo")
        self.notes.append((steps.DOGGO, self.actor, "doggo"))
        self._offer_doggo_draw()

    def _offer_doggo_draw(self) -> None:
        actions = ("draw 0", DRAWS[min(2, len(self.deck))]) if self.deck else ("draw 0",)
        self.ask(self.theft.victim, "doggo", actions)

    def _on_kitteh(self, _: None) -> None:
        was = self.theft
        self.play(was.victim, "kitteh")
        self.theft = Theft(was.victim, was.thief, was.source, was.resume)
        self.notes.append((steps.KITTEH, was.victim, "kitteh", was.thief))
        if (self.hand_sizes if was.source == "hand" else self.stash_sizes)[was.thief]:
            self._offer_defence()
        else:
            self.notes.append((steps.EMPTY, was.thief))
            self._end_theft()

    def _steal_a_card(self) -> None:
        thief, victim = self.theft.thief, self.theft.victim
        if self.theft.source == "hand":
            self.notes.append((steps.TAKE_HAND, thief, self.rob_hand(thief, victim), victim))
            self._end_theft()
        else:
            hidden = ("take hidden",) if self.face_down[victim] else ()
            self.ask(thief, "take", on_cards("take", self.face_up[victim]) + hidden)

    def _on_take(self, card: Card | None) -> None:
        thief, victim = self.theft.thief, self.theft.victim
        if card:
            self.rob_face_up(thief, victim, card)
            self.notes.append((steps.TAKE_FACE_UP, thief, card, victim))
        else:
            self.notes.append((steps.TAKE_HIDDEN, thief, self.rob_face_down(thief, victim), victim))
        self._end_theft()

    def _end_theft(self) -> None:
        phase, self.theft = self.theft.resume, None
        if phase == "steal":
            self._end_resolution()
        else:
            self.offer_again(phase)

    # Free plays: P11

    def _offer(self, phase: Phase, actions: Actions) -> None:
        """Ask the player at a point of the turn where free plays are open."""
        seat = self.turn
        ready = self.ready[seat]
        if "shiny" in ready:
            actions += on_opponents("shiny", seat, self.stash_sizes)
        if "feesh" in ready:
            actions += on_cards("feesh", self.discard)
        self.actor, self.phase, self.choices = seat, phase, actions

    def _on_shiny(self, victim: int) -> None:
        self.play(self.turn, "shiny")
        self.theft = Theft(self.turn, victim, "stash", self.phase)
        self.notes.append((steps.SHINY, self.turn, "shiny", victim))
        self._offer_defence()

    def _on_feesh(self, card: Card) -> None:
        self.play(self.turn, "feesh")
        self.notes.append((steps.FEESH, self.turn, "feesh"))
        self.fetch(self.turn, card)
        self.notes.append((steps.FETCH, self.turn, card))
        self.offer_again(self.phase)

    def offer_again(self, phase: Phase, responder: int = 0) -> None:
        """Come back to a decision. `responder` is the opponent who answers a stop or a mask."""
        match phase:
            case "yumyum":
                self._offer_yumyum(responder - 1)
            case "mask":
                self._offer_match(responder - 1)
            case "draw2" | "stash2" | "either" | "steal":
                self._resolve(phase)
            case _:
                _OFFERS[phase](self)


_OFFERS: dict[str, Callable[[TrashPandas], None]] = {
    "start": lambda game: game._offer("start", ("roll",)),
    "safe": TrashPandas._offer_safe,
    "repeat": TrashPandas._offer_repeat,
    "resolve": TrashPandas._offer_resolve,
    "theft": TrashPandas._offer_defence,
    "doggo": TrashPandas._offer_doggo_draw,
    "take": TrashPandas._steal_a_card,
}
_VALUES: dict[str, Any] = {
    "roll stop blammo nanners bust pass yumyum done doggo kitteh": [None],
    "use pie swap": TOKENS,
    "stash take feesh": CARDS,
    "draw steal shiny": range(max(PLAYERS)),
}
TrashPandas.actions = {
    verb if value is None else f"{verb} {value}": (getattr(TrashPandas, f"_on_{verb}"), value)
    for verbs, values in _VALUES.items()
    for verb in verbs.split()
    for value in values
} | {"take hidden": (TrashPandas._on_take, None)}
