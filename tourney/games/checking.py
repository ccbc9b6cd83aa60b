"""The contract suite: what every game must do, whatever its rules."""

from contextlib import suppress
from random import Random
from typing import Any

import msgspec

from tourney.errors import IllegalAction, TourneyError
from tourney.games.board import full_board
from tourney.games.chance import random_deal
from tourney.games.contract import Game
from tourney.games.declarations import check_declarations, check_event, mistake, plugin_error
from tourney.games.engine import Engine
from tourney.games.events import WHOLE, EventType, Note
from tourney.games.plugin import Rules
from tourney.games.registry import game_named
from tourney.games.resources import find_rule, read_resource

MAX_STEPS = 50_000
_DEEP_CHECKS = 8  # about so many positions of a game are copied, sampled and played out
_UNREPEATABLE = "The same deal and moves gave two different games. Take all chance from `stream`."


def check_game(game: str | type[Game], games: int = 10, **options: Any) -> None:
    """Play `games` random games at each table size, and hold the game to its contract.

    `game` is a game's class, or the name of one that is installed. Raises TourneyError at the
    first mistake, and says what it is. The games are the same every time.
    """
    kind: Any = game_named(game) if isinstance(game, str) else game
    name = getattr(kind, "name", repr(kind))
    try:
        check_declarations(kind, name)
        for players in kind.seats:
            rng = Random(f"{name}/{players}")
            for _ in range(games):
                table = players, random_deal(rng), kind.settle_options(options)
                _check_one_game(kind(*table), kind(*table), rng)
    except TourneyError:
        raise
    except Exception as error:
        raise plugin_error(name, error) from error


def _require(holds: object, game: Game, problem: str) -> None:
    """Raise TourneyError, with the position that it happened in, unless `holds` is true."""
    if not holds:
        place = f"with {game.players} seats and the deal {game.deal}, in the phase {game.phase}"
        raise mistake(game.name, f"{problem} This happened {place}.")


def _play_out(game: Any, seed: int) -> tuple[list[str], list[Any]]:
    """Finish a game at random, and return its actions, forced ones too, and its last views."""
    rng, moves = Random(seed), list[str]()
    while game.actor is not None:
        _require(len(moves) < MAX_STEPS, game, f"It did not end in {MAX_STEPS:,} random steps.")
        moves.append(rng.choice(game.legal()))
        game.take_one_step(moves[-1])
    return moves, _views(game)


def _check_one_game(game: Engine, twin: Engine, rng: Random) -> None:
    """Play out `twin`, and then its moves in `game`, checking each position on the way."""
    twin.take_first_step()
    moves, ending = _play_out(twin, rng.getrandbits(32))  # the other checks need a game that ends
    _require(twin.notes, twin, "It noted no event, so a replay would have nothing to show.")
    game.observer = lambda kind, note: _check_note(game, kind, note)
    game.take_first_step()
    for action in [*moves, None]:
        if len(game.choices) != 1:
            _check_position(game)
            if action is None or rng.random() < _DEEP_CHECKS / len(moves):
                _check_copies(game)
                if game.can_sample(game.options):
                    _check_samples(game, rng)
        if action is not None:
            _require(action in game.legal(), game, _UNREPEATABLE)
            game.take_one_step(action)
    _require((_views(game), game.notes) == (ending, twin.notes), game, _UNREPEATABLE)


def _check_note(game: Engine, kind: EventType, note: Note) -> None:
    """Check every event of a plugin, and that a replay can draw the game right after it."""
    if isinstance(game, Rules) and kind in game.event_types:
        check_event(type(game), kind, {name: getattr(note[WHOLE], name) for name in kind.fields})
    full_board(game)


def _views(game: Game) -> list[Any]:
    return [game.view(seat) for seat in range(game.players)]


def _require_equal(view: Any, expected: Any, game: Game, problem: str) -> None:
    """Raise TourneyError for the first field in which `view` differs from the `expected` one."""
    for key in expected.__struct_fields__:
        if (found := getattr(view, key)) != (right := getattr(expected, key)):
            _require(False, game, f"{problem}: `{key}` is {found!r:.80} in place of {right!r:.80}.")


def _check_position(game: Engine) -> None:
    """Check the legal actions, every seat's view and the house's choices at a decision."""
    legal, house = game.legal(), game.part("house")
    _require(len(set(legal)) == len(legal), game, f"An action is offered twice in {legal}.")
    _require(all(a == a.lower() for a in legal), game, f"Actions are in lower case: {legal}.")
    if declared := game.all_actions(game.players, game.options):
        _require(set(legal) <= set(declared), game, f"`all_actions` lacks one of {legal}.")
    has_words = all(len(merit) == 1 + len(game.tie_breaks) for merit in game.merits())
    _require(has_words, game, "`tie_breaks` must have the words for each merit after the score.")
    for seat, view in enumerate(_views(game)):
        _check_view(game, seat, view)
    for style in ("greedy", "daredevil", "miser") if legal else ():
        if policy := getattr(house, style, None):
            action = policy(game.view(game.asked), getattr(house, "PARAMS", {}))
            _require(action in legal, game, f"{style} in house.py chose {action!r}.")


def _check_view(game: Engine, seat: int, view: Any) -> None:
    """Check that a view is the seat's own, cannot change, and survives JSON."""
    _require(type(view) is game.view_type, game, "`view` must return a `view_type`.")
    legal = game.legal() if seat == game.actor else ()
    _require((view.seat, view.legal) == (seat, legal), game, "Build each view with `make_view`.")
    sent = msgspec.json.decode(msgspec.json.encode(view), type=game.view_type)
    _require_equal(view, sent, game, "A view must survive JSON, with its fields' declared types")
    try:
        hash(view)
    except TypeError:
        _require(False, game, "A view must not change later, so use tuples for lists and dicts.")
    for event in view.events if read_resource(type(game), "RULES.md") else ():
        _require(find_rule(type(game), event.rule), game, f"RULES.md has no rule {event.rule}.")


def _check_copies(game: Engine) -> None:
    before, ending = _views(game), _play_out(game.copy(), 1)
    with suppress(IllegalAction):
        game.apply("no such action")
        _require(False, game, "An illegal action was accepted.")
    _require(_views(game) == before, game, "Playing on in a copy changed the original.")
    _require(_play_out(game.copy(), 1) == ending, game, _UNREPEATABLE)


def _check_samples(game: Engine, rng: Random) -> None:
    seat, seed = rng.randrange(game.players), rng.getrandbits(32)
    for view in (game.view(seat), game.view(game.asked)):
        one, other = view.sample(Random(seed)), view.sample(Random(seed))
        _require_equal(one.view(view.seat), view, game, "A sample must give back its view")
        _require(one.deal != game.deal, game, "A sample needs new chance. Start from `imagined`.")
        alike = _views(one) == _views(other) and _play_out(one, seed) == _play_out(other, seed)
        _require(alike, game, "`sample` must take all its chance from its `rng`.")
