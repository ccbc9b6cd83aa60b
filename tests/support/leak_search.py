"""Search OpenSpiel's games for leaks: change what is hidden, and compare what each seat gets.

`SECRETS` says what each game's rules hide. It is written by hand, apart from the texts under test.
"""

import random
import re
from collections.abc import Callable
from itertools import accumulate, zip_longest
from typing import NamedTuple
from unittest.mock import patch

import pyspiel

from tourney.games import game_named, set_table
from tourney.games.openspiel.library import load
from tourney.log.record import FORMAT, Record

CHANCE, TOGETHER = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.SIMULTANEOUS)
DEAL = "0" * 32


class Step(NamedTuple):
    player: int
    action: int | tuple[int, ...]
    draws: int  # how many chance outcomes came before it
    before: object
    after: object

    def named(self, pattern):
        return re.search(pattern, self.before.action_to_string(self.player, self.action))

    def when(self, pattern):
        return re.search(pattern, str(self.before))


def never(*_):
    return False


def always(*_):
    return True


class Secrets(NamedTuple):
    chance: Callable = never  # the outcomes that only one seat sees
    moves: Callable = never  # the moves that only their maker sees
    tries: bool = False  # whether a seat may fail, unheard, and try again
    opens: Callable = never  # the steps at which the rules show secrets
    shown: Callable = never  # what the rules show a seat of a state, though secrets decide it
    owners: int | Callable = 1  # how many seats see a private outcome


def first(count):
    return lambda step: step.draws < count


def one_each(step):
    return step.draws < step.before.num_players()


def is_move(step):
    return step.player != CHANCE


def is_last(step):
    return step.after.is_terminal()


def lines(pattern):
    """Return a `shown` for the parts of the true state that match; `SEAT` is the seat's number."""
    return lambda state, seat: re.findall(pattern.replace("SEAT", str(seat)), str(state))


def stones(marks):
    """Return a `shown` for where the seat's own stones are, and how many the other has."""

    def shown(state, seat):
        board = "".join(re.findall(r"(?m)^[ \d]*([.+xoXO ]+)$", str(state)))
        own = [at for at, mark in enumerate(board) if mark == marks[seat]]
        return own, board.count(marks[1 - seat])

    return shown


def seen(pattern):
    """Return a `shown` for the part of an observation that is the seat's field of vision."""
    return lambda state, seat: re.findall(pattern, state.observation_string(seat))


def own_pieces(state, seat):
    board = re.sub(r"\d", lambda run: "." * int(run[0]), str(state).split()[0])
    return re.sub("[A-Z]" if seat == 0 else "[a-z]", ".", board), len(board.replace(".", ""))


def known_roles(state, seat):
    imposters = re.findall(r"(\d)=Imposter", str(state))
    return str(seat) in imposters and imposters


def is_face_down_at_crazy_eights(step):
    """Tell a hand's card from the choice of dealer, and from the cards turned up to start."""
    players = step.before.num_players()
    dealt = players * (7 if players == 2 else 5)
    return 0 < step.draws <= dealt or len(step.before.history()) > step.draws


def line_of_sight(state, seat):
    """Return the squares that a seat sees at laser tag, and everything if it sees the other."""
    squares = state.observation_string(seat).partition("Orientations")[0]
    return squares, "BA"[seat] in squares and str(state)


def hanabi_clues(state, seat):
    return re.findall(r"\|\| \S+|Fireworks.*|Discards.*", str(state))


_DEALT = Secrets(always)
_ONE_CARD = Secrets(one_each)
_PHANTOM = Secrets(moves=always, tries=True, shown=stones("xo"))
SECRETS = {
    "bargaining": Secrets(first(1), shown=lines(r"Pool.*|PSEAT vals.*"), owners=0),
    "battleship": Secrets(
        moves=lambda step: step.named("place"), shown=lines(r"[A-Z](?=[^|\n]*\|\n)")
    ),
    "bridge": _DEALT._replace(opens=lambda step: is_move(step) and step.action < 52),
    "coin_game": _ONE_CARD,
    "colored_trails": Secrets(
        moves=lambda step: step.player < 2,
        opens=is_last,
        shown=lambda state, seat: seat == 2 and str(state),
    ),
    "coop_box_pushing": Secrets(moves=always, shown=seen(".+")),
    "coordinated_mp": Secrets(moves=always),
    "crazy_eights": Secrets(is_face_down_at_crazy_eights),
    "cribbage": Secrets(
        lambda step: step.when("Phase: Card") and step.draws < 12,
        lambda step: step.when("Phase: Card"),
        shown=lines("Scores.*"),
    ),
    "dark_chess": Secrets(moves=always, shown=seen(r"^\S+")),
    "dark_hex": _PHANTOM,
    "dark_hex_ir": _PHANTOM,
    "dou_dizhu": Secrets(
        lambda step: 0 < step.draws < 52 and step.draws - 1 != step.before.history()[0],
        shown=seen("My hand.*"),
        owners=0,
    ),
    "euchre": Secrets(
        lambda step: 0 < step.draws < 21,
        lambda step: step.when("Pick up|Order up") and step.action < 24 and not step.when("alone"),
    ),
    "first_sealed_auction": Secrets(one_each, always),
    "gin_rummy": Secrets(lambda step: step.draws != 20, opens=lambda step: step.named("Knock")),
    "go_fish": Secrets(always, shown=seen(r"Your cards.*|player \d cards.*"), owners=0),
    "goofspiel": Secrets(moves=always, shown=seen("Win sequence.*")),
    "hanabi": Secrets(always, shown=hanabi_clues, owners=lambda players: players - 1),
    "hearts": Secrets(
        lambda step: step.draws,
        lambda step: not step.when("Received|No Pass"),
        shown=lambda state, seat: re.findall("Received.*", state.information_state_string(seat)),
    ),
    "kriegspiel": Secrets(moves=always, shown=seen(".+")),
    "kuhn_poker": _ONE_CARD,
    "laser_tag": Secrets(moves=always, shown=line_of_sight),
    "latent_ttt": Secrets(moves=always, opens=always),
    "leduc_poker": _ONE_CARD,
    "lewis_signaling": Secrets(always),
    "liars_dice": _DEALT,
    "liars_dice_ir": _DEALT,
    "oh_hell": Secrets(lambda step: step.draws > 1 and step.after.is_chance_node()),
    "phantom_go": Secrets(
        moves=lambda step: not step.named("PASS"), tries=True, shown=stones("XO")
    ),
    "phantom_ttt": _PHANTOM,
    "phantom_ttt_ir": _PHANTOM,
    "rbc": Secrets(moves=always, shown=own_pieces, opens=lambda step: step.named("Sense")),
    "repeated_leduc_poker": Secrets(one_each, shown=lines("Money.*")),
    "sheriff": Secrets(moves=lambda step: step.named("InitialAction|Place")),
    "skat": Secrets(always, lambda step: step.when("discarding")),
    "social_deduction": Secrets(first(1), shown=known_roles, owners=0),
    "spades": _DEALT,
    "tiny_bridge_2p": _DEALT,
    "tiny_bridge_4p": _DEALT,
    "tiny_hanabi": _DEALT,
    "trade_comm": Secrets(
        always,
        lambda step: step.named("Trade"),
        opens=is_last,
        shown=lambda state, seat: divmod(state.history()[0], 10)[seat],
        owners=0,
    ),
    "universal_poker": _ONE_CARD,
}


class Table(NamedTuple):
    name: str
    players: int
    options: dict

    def rules(self):
        return game_named(f"openspiel:{self.name}")

    def start(self):
        options = self.rules().settle_options(self.options)
        return load(self.name, self.players, options).new_initial_state()


def _extend(line, state, action):
    """Add a step to `line` and return the state after it, or None if it is not legal."""
    player, after = state.current_player(), state.clone()
    if player == TOGETHER:
        if any(a not in (state.legal_actions(seat) or [0]) for seat, a in enumerate(action)):
            return None
        after.apply_actions(list(action))
    elif action in state.legal_actions():
        after.apply_action(action)
    else:
        return None
    draws = line[-1].draws + (line[-1].player == CHANCE) if line else 0
    line.append(Step(player, action, draws, state, after))
    return after


def random_line(table, rng, length):
    line, state = [], table.start()
    while not state.is_terminal() and sum(map(is_move, line)) < length:
        if state.is_simultaneous_node():
            seats = range(table.players)
            action = tuple(rng.choice(state.legal_actions(seat) or [0]) for seat in seats)
        else:
            action = rng.choice(state.legal_actions())
        state = _extend(line, state, action)
    return line


class Pair(NamedTuple):
    """Two lines of play that part at `at`. The second may have an `extra` try there."""

    one: list
    other: list
    at: int
    extra: int
    knower: int | None  # the seat whose move differs
    owners: int  # how many more seats may see the difference


def changed(line, secrets, rng):
    """Return `line` paired with one in which a secret differs, or None if this attempt fails."""
    private = [
        at
        for at, step in enumerate(line)
        if (secrets.moves if is_move(step) else secrets.chance)(step)
    ]
    if not private:
        return None
    at = rng.choice(private)
    step, actions = line[at], [step.action for step in line]
    players, knower, owners, extra = step.before.num_players(), step.player, 0, 0
    if step.player == TOGETHER:
        knower = rng.randrange(players)
        choice = rng.choice(step.before.legal_actions(knower) or [0])
        actions[at] = (*step.action[:knower], choice, *step.action[knower + 1 :])
    elif secrets.tries and rng.random() < 0.5:
        failing = [
            a
            for a in step.before.legal_actions()
            if step.before.child(a).current_player() == knower
        ]
        if not failing:
            return None
        actions.insert(at, rng.choice(failing))
        extra = 1
    else:
        actions[at] = rng.choice(step.before.legal_actions())
    if step.player == CHANCE:
        knower, owners = (
            None,
            secrets.owners(players) if callable(secrets.owners) else secrets.owners,
        )
        twins = [i for i in private if i > at and line[i][:2] == (CHANCE, actions[at])]
        if twins and actions[at] not in _legal_after(line, at, actions[at], twins[0]):
            actions[twins[0]], owners = step.action, 2 * owners  # two cards change places
    other, state = line[:at], step.before
    for index, action in enumerate(actions[at:], at):
        due = line[max(at, index - extra)].player
        if state.current_player() != due or (state := _extend(other, state, action)) is None:
            break
    if len(other) <= at + extra or other[at].action == step.action or owners >= players:
        return None
    if is_move(step) and not secrets.moves(other[at]):
        return None
    return Pair(line, other, at, extra, knower, owners)


def _legal_after(line, at, action, later):
    """Return the outcomes that are open at step `later`, had step `at` been `action`."""
    state = line[at].before.child(action)
    for step in line[at + 1 : later]:
        if state.is_simultaneous_node() or step.action not in state.legal_actions():
            return ()
        state.apply_action(step.action)
    return state.legal_actions()


def as_far_as_alike(pair, secrets, seat):
    """Cut both lines at the seat's last decision, or the end, before it may tell them apart."""
    ends = None
    for at in range(pair.at, len(pair.other) - pair.extra):
        steps = pair.one[at], pair.other[at + pair.extra]
        one, other = (step.after for step in steps)
        if (at > pair.at or one.is_terminal()) and any(map(secrets.opens, steps)):
            break
        if one.current_player() != other.current_player():
            break
        if one.is_chance_node():
            continue
        if secrets.shown(one, seat) != secrets.shown(other, seat):
            break
        if one.is_terminal():
            stops = one.returns() == other.returns()
        else:
            stops = one.current_player() in (seat, TOGETHER) and all(
                len(state.legal_actions(seat)) > 1 for state in (one, other)
            )
        if stops:
            ends = pair.one[: at + 1], pair.other[: at + 1 + pair.extra]
    return ends


class _Script:
    """A stream of chance that gives the outcomes of a line (O3)."""

    def __init__(self, line):
        self.shares = []
        for step in line:
            if step.player == CHANCE:
                numbers, odds = zip(*step.before.chance_outcomes(), strict=True)
                place = numbers.index(step.action)
                self.shares.append((list(accumulate(odds))[place] - odds[place] / 2) / sum(odds))

    def below(self, bound):
        return int(self.shares.pop(0) * bound)

    def copy(self):
        return self


def scripted(table, line):
    return patch.object(table.rules(), "stream", lambda *_: _Script(line))


def played(table, line, seat, extra=()):
    """Return the record of a line, which may stop short, and every view that the seat had.

    Its views at its own decisions have the `extra` fields.
    """
    game = set_table(table.rules().name, table.players, DEAL, table.options)
    views, moves = [], []
    game.observer = lambda _, note: note[seat] and views.append(game.view(seat))
    with scripted(table, line):
        game.take_first_step()
    for step in filter(is_move, line):
        for _ in step.action if step.player == TOGETHER else [step.action]:
            number = step.action[game.actor] if step.player == TOGETHER else step.action
            action = game.legal()[game.legal_numbers().index(number)]
            if len(game.legal()) > 1:
                moves.append((game.actor, action))
                views += [game.view(seat, extra)] if game.actor == seat else []
            game.take_one_step(action)
    over, names = game.actor is None, tuple(f"bot{place % 2}" for place in range(table.players))
    result = (game.scores(), game.ranks()) if over else ((1,) * table.players,) * 2
    about = game.name, game.rules_version, game.options, DEAL, names
    views.append(game.view(seat, extra) if game.actor == seat else game.view(seat))
    return Record(FORMAT, 1, 1, *about, tuple(moves), *result, ()), views


class Leak(NamedTuple):
    views: tuple  # the first two that differ
    lines: tuple  # the seat, and the two lines that it told apart


def search(table, wanted, length, extra=()):
    """Return the leaks in about `wanted` pairs, and each seat and two lines with equal views."""
    secrets, rng, leaks, alike = SECRETS[table.name], random.Random(0), [], []
    if table.options.get("obstype") == "reveal-numturns":
        secrets = secrets._replace(tries=False)
    for attempt in range(40 * wanted):
        if attempt % 10 == 0:
            line = random_line(table, rng, length)
        if not (pair := changed(line, secrets, rng)):
            continue
        noticed = []
        for seat in range(table.players):
            if seat != pair.knower and (both := as_far_as_alike(pair, secrets, seat)):
                one, other = (played(table, each, seat, extra)[1] for each in both)
                if one == other:
                    alike.append((seat, *both))
                else:
                    views = next(two for two in zip_longest(one, other) if two[0] != two[1])
                    noticed.append(Leak(views, (seat, *both)))
        if len(noticed) > pair.owners:
            leaks.append(noticed[0])
        if len(alike) + len(leaks) >= wanted:
            break
    return leaks, alike
