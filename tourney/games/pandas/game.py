"""The course of a turn at Trash Pandas (rules P3 to P13).

An `_offer_...` method asks for a decision. An `_on_...` method carries out the action of that
name, and is given the word that follows it.
"""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Final, Literal

from tourney.games.chance import Stream, random_deal
from tourney.games.contract import View
from tourney.games.engine import Actions
from tourney.games.events import EventType
from tourney.games.pandas import events
from tourney.games.pandas.actions import (
    DRAWS,
    FEESH,
    PASS,
    PIE,
    ROLL,
    STASH,
    STOP,
    STOP_OR_ROLL,
    TAKE,
    USE,
    meanings,
    on_opponents,
    swaps,
)
from tourney.games.pandas.cards import TOKENS, Card, Token
from tourney.games.pandas.turn import Turn, lay_out, unseen_cards
from tourney.games.pandas.view import PHASE_RULES, Phase, Resolution, Theft, TrashPandasView
from tourney.games.piles import without


class TrashPandas(Turn):
    name: ClassVar[str] = "trash-pandas"
    title: ClassVar[str] = "Trash Pandas"
    view_type: ClassVar[type[View]] = TrashPandasView
    event_types: ClassVar[Sequence[EventType]] = events.ALL
    sections: ClassVar[Sequence[str]] = ("Trash Pandas",)
    phase_rules: ClassVar[Mapping[str, str]] = PHASE_RULES
    scoring_rule: ClassVar[str] = "P14"
    scoresheet_key: ClassVar[str] = "points (cards stashed)"
    ranking_rule: ClassVar[str] = "P15"
    tie_breaks: ClassVar[Sequence[str]] = ("more kinds stashed", "more cards stashed")

    @classmethod
    def all_actions(cls, players: int, options: Mapping[str, int]) -> Actions:
        return tuple(meanings(players))

    @classmethod
    def sample(cls, view: Any, rng: Random) -> "TrashPandas":
        unseen = unseen_cards(view, rng)
        game = TrashPandas(len(view.hand_sizes), random_deal(rng), {})
        lay_out(game, view, unseen, rng)
        if view.phase != "over":
            waiting = [seat for seat in range(game.players) if seat not in (view.seat, view.turn)]
            game.offer_again(view.phase, view.seat if view.legal or not waiting else waiting[0])
        return game

    def begin(self) -> None:
        self.set_up()
        self._start_turn(0)

    def step(self, action: str) -> None:
        carry_out, word = _ACTIONS[action]
        carry_out(self, word)

    # Turns: P4, P12, P13

    def _start_turn(self, seat: int, bonus: bool = False) -> None:
        self.turn = seat
        self.limit = 3 if bonus else 6
        self.turns_taken[seat] += 1
        self.rolls = Stream(self.deal, f"die/{seat}/{self.turns_taken[seat]}")
        self.announce(events.BONUS if bonus else events.TURN, seat)
        self._offer_start()

    def _offer_start(self) -> None:
        self._offer("start", ROLL)

    def _end_turn(self) -> None:
        """Start a bonus turn or the next seat's, or end the game if the deck is empty."""
        bonus_due = len(self.collected) == 6
        self.clear_fresh()
        self.die = None
        self.collected = ()
        if bonus_due:
            self._start_turn(self.turn, bonus=True)
        elif self.deck:
            self._start_turn((self.turn + 1) % self.players)
        else:
            self.show_stashes()
            self.end()
            self.note(events.END)

    # Rolling: P3, P5, P6, P7

    def _on_roll(self, _: None = None) -> None:
        face = self.die = TOKENS[self.rolls.below(6)]
        if face in self.tokens:
            self.announce(events.REPEAT, self.turn, face)
            self._offer_repeat()
        else:
            self.tokens += (face,)
            self.announce(events.ROLL, self.turn, face)
            self._offer_safe()

    def _offer_safe(self) -> None:
        actions = STOP_OR_ROLL if len(self.tokens) < self.limit else STOP
        self._offer("safe", actions + ("blammo",) if "blammo" in self.ready[self.turn] else actions)

    def _offer_repeat(self) -> None:
        ready = self.ready[self.turn]
        actions: Actions = ("bust", "blammo") if "blammo" in ready else ("bust",)
        self._offer("repeat", actions + ("nanners",) if "nanners" in ready else actions)

    def _on_blammo(self, _: None) -> None:
        self.play(self.turn, "blammo")
        if self.phase == "safe":
            self.tokens = self.tokens[:-1]
            self.announce(events.GIVE_BACK, self.turn, self.die)
        else:
            self.announce(events.REROLL, self.turn)
        self._on_roll()

    def _on_nanners(self, _: None) -> None:
        self.play(self.turn, "nanners")
        self.announce(events.CANCEL, self.turn)
        self._offer_yumyum(self.turn)

    def _on_bust(self, _: None) -> None:
        self.tokens = ()
        self.announce(events.BUST, self.turn)
        if self.deck:
            self.announce(events.CONSOLATION, self.turn, self.draw(self.turn, 1))
        self._end_turn()

    def _on_stop(self, _: None) -> None:
        self.announce(events.STOP, self.turn)
        self._offer_yumyum(self.turn)

    def _offer_yumyum(self, after: int) -> None:
        seat = (after + 1) % self.players
        if seat == self.turn or len(self.tokens) == self.limit:
            self._collect()
        else:
            self.ask(seat, "yumyum", ("pass", "yumyum") if "yumyum" in self.ready[seat] else PASS)

    def _on_yumyum(self, _: None) -> None:
        self.play(self.asked, "yumyum")
        self.announce(events.YUMYUM, self.asked, self.turn)
        self._on_roll()

    def _on_pass(self, _: None) -> None:
        seat = self.asked
        if self.phase == "yumyum":
            self.announce(events.LET_STOP, seat)
            self._offer_yumyum(seat)
        elif self.phase == "mask":
            self.announce(events.NO_MATCH, seat)
            self._offer_match(seat)
        else:
            self.announce(events.YIELD, seat)
            self._steal_a_card()

    # Resolving: P8, P9

    def _collect(self) -> None:
        self.collected = self.tokens
        if len(self.tokens) == 6:
            self.tokens = without(self.tokens, "swap")
        self._offer_resolve()

    def _offer_resolve(self) -> None:
        actions = USE.on(self.tokens)
        if "pie" in self.ready[self.turn]:
            actions += PIE.on(self.tokens)
        if "swap" in self.tokens:
            actions += swaps(self.collected)
        self._offer("resolve", actions)

    def _on_swap(self, token: Token) -> None:
        self.tokens = (*without(self.tokens, "swap"), token)
        self.announce(events.SWAP, self.turn, token)
        self._offer_resolve()

    def _on_use(self, token: Token) -> None:
        self.tokens = without(self.tokens, token)
        self.resolution = Resolution(token, False)
        self.announce(events.USE, self.turn, token)
        self._resolve(token)

    def _on_pie(self, token: Token) -> None:
        self.play(self.turn, "pie")
        self.tokens = without(self.tokens, token)
        self.resolution = Resolution(token, True)
        self.announce(events.PIE, self.turn, token)
        self._resolve(token)

    def _resolve(self, token: Token) -> None:
        """Ask for the decision that a token needs, or say that it does nothing."""
        seat = self.turn
        actions: Actions = ()
        if token == "draw2":
            actions = DRAWS[: len(self.deck) + 1]
        elif token == "stash2":
            actions = self._stashable() + ("done",)
        elif token == "either":
            actions = ("draw 1",) + self._stashable() if self.deck else self._stashable()
        elif token == "steal":
            actions = on_opponents("steal", seat, tuple(self.hand_sizes))
        elif self.deck:
            self._show_top_card()
            return
        if actions:
            self.ask(seat, token, actions)
        else:
            self.announce(events.NOTHING, seat, token)
            self._end_resolution()

    def _end_resolution(self) -> None:
        """Go on after a token: to its repeat under a Pie, to the next, or to the turn's end."""
        if self.resolution.again:
            token = self.resolution.token
            self.resolution = Resolution(token, False)
            self.announce(events.AGAIN, self.turn, token)
            self._resolve(token)
            return
        self.resolution = None
        if self.tokens:
            self._offer_resolve()
        else:
            self._end_turn()

    def _stashable(self) -> Actions:
        return STASH.on(self.ready[self.turn] + self.fresh[self.turn])

    def _on_draw(self, count: int) -> None:
        cards = self.draw(self.asked, count)
        if self.phase == "doggo":
            self.announce(events.DOGGO_DRAW, self.asked, cards)
            self._end_theft()
        else:
            self.announce(events.DRAW, self.asked, cards)
            self._end_resolution()

    def _on_stash(self, card: Card) -> None:
        seat, now = self.asked, self.resolution
        self.resolution = Resolution(now.token, now.again, now.stashed + 1, now.shown)
        if self.phase == "mask":
            self.stash_face_up(seat, card)
            self.announce(events.MATCH, seat, card)
            self._offer_match(seat)
            return
        self.stash_face_down(seat, card)
        self.announce(events.STASH, seat, card)
        if self.phase == "stash2" and not now.stashed:
            self._resolve("stash2")
        else:
            self._end_resolution()

    def _on_done(self, _: None) -> None:
        self.announce(events.DONE, self.turn)
        self._end_resolution()

    def _show_top_card(self) -> None:
        (card,) = self.draw(self.turn, 1)
        self.show(self.turn, card)
        self.resolution = Resolution("mask", self.resolution.again, 0, card)
        self.announce(events.SHOW, self.turn, card)
        self._offer_match(self.turn)

    def _offer_match(self, after: int) -> None:
        """Ask the seat that follows `after` whether it matches the shown card, or end the mask."""
        seat, card = (after + 1) % self.players, self.resolution.shown
        if seat != self.turn:
            matches = card in self.ready[seat] or card in self.fresh[seat]
            self.ask(seat, "mask", ("pass", f"stash {card}") if matches else PASS)
            return
        if self.resolution.stashed and self.deck:
            self.announce(events.DRAW, seat, self.draw(seat, self.resolution.stashed))
        self._end_resolution()

    # Thefts from a hand or a stash: P10

    def _on_steal(self, victim: int) -> None:
        self.theft = Theft(self.turn, victim, "hand", self.phase)
        self.announce(events.STEAL, self.turn, victim)
        self._offer_defence()

    def _offer_defence(self) -> None:
        ready = self.ready[self.theft.victim]
        actions: Actions = ("pass", "doggo") if "doggo" in ready else PASS
        self.ask(
            self.theft.victim, "theft", actions + ("kitteh",) if "kitteh" in ready else actions
        )

    def _on_doggo(self, _: None) -> None:
        self.play(self.asked, "doggo")
        self.announce(events.DOGGO, self.asked)
        self._offer_doggo_draw()

    def _offer_doggo_draw(self) -> None:
        actions: Actions = ("draw 0", DRAWS[min(2, len(self.deck))]) if self.deck else ("draw 0",)
        self.ask(self.theft.victim, "doggo", actions)

    def _on_kitteh(self, _: None) -> None:
        was = self.theft
        self.play(was.victim, "kitteh")
        self.theft = Theft(was.victim, was.thief, was.source, was.resume)
        self.announce(events.KITTEH, was.victim, was.thief)
        if (self.hand_sizes if was.source == "hand" else self.stash_sizes)[was.thief]:
            self._offer_defence()
        else:
            self.announce(events.EMPTY, was.thief)
            self._end_theft()

    def _steal_a_card(self) -> None:
        thief, victim = self.theft.thief, self.theft.victim
        if self.theft.source == "hand":
            self.announce(events.TAKE_HAND, thief, self.rob_hand(thief, victim), victim)
            self._end_theft()
        else:
            hidden: Actions = ("take hidden",) if self.face_down[victim] else ()
            self.ask(thief, "take", TAKE.on(self.face_up[victim]) + hidden)

    def _on_take(self, card: Card | Literal["hidden"]) -> None:
        thief, victim = self.theft.thief, self.theft.victim
        if card != "hidden":
            self.rob_face_up(thief, victim, card)
            self.announce(events.TAKE_FACE_UP, thief, card, victim)
        else:
            self.announce(events.TAKE_HIDDEN, thief, self.rob_face_down(thief, victim), victim)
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
            actions += on_opponents("shiny", seat, tuple(self.stash_sizes))
        if "feesh" in ready:
            actions += FEESH.on(self.discard)
        self.ask(seat, phase, actions)

    def _on_shiny(self, victim: int) -> None:
        self.play(self.turn, "shiny")
        self.theft = Theft(self.turn, victim, "stash", self.phase)
        self.announce(events.SHINY, self.turn, victim)
        self._offer_defence()

    def _on_feesh(self, card: Card) -> None:
        self.play(self.turn, "feesh")
        self.announce(events.FEESH, self.turn)
        self.fetch(self.turn, card)
        self.announce(events.FETCH, self.turn, card)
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


_OFFERS: Final[dict[str, Callable[[TrashPandas], None]]] = {
    "start": TrashPandas._offer_start,
    "safe": TrashPandas._offer_safe,
    "repeat": TrashPandas._offer_repeat,
    "resolve": TrashPandas._offer_resolve,
    "theft": TrashPandas._offer_defence,
    "doggo": TrashPandas._offer_doggo_draw,
    "take": TrashPandas._steal_a_card,
}
_ACTIONS: Final[dict[str, tuple[Callable[[TrashPandas, Any], None], Any]]] = {
    action: (getattr(TrashPandas, f"_on_{verb}"), word)
    for action, (verb, word) in meanings(max(TrashPandas.seats)).items()
}
