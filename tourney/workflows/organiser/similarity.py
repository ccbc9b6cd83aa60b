"""Which bots make the same moves, whatever their text.

Each plays the same deals against the same random partners, with the same seed for `self.rng`. So
in each game two bots meet the same positions, up to the first in which they decide differently.
Most pairs part early in every game, and only those that still mostly agree play on.
"""

import math
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from functools import partial
from itertools import takewhile
from operator import eq
from statistics import median
from typing import Any, NamedTuple

from tourney.arena.batch import Progress
from tourney.arena.pool import Pool
from tourney.arena.referee import Referee
from tourney.arena.trials import RandomPlayer, sparring_partners, trial_games
from tourney.entrants.discovery import FoundBot
from tourney.entrants.entrant import Entrant
from tourney.hosting.host import Host
from tourney.hosting.players.base import Player
from tourney.hosting.protocol import Forfeit, Greeting, Start
from tourney.settings import Config, Contest
from tourney.workflows.admission import Admitted, admit
from tourney.workflows.author.new import starting_bots
from tourney.workflows.organiser.vetting import games_of, table_of

ENOUGH = 256  # moves in common, for a bot too slow to make them all
CLOSE = 0.95  # the share of decisions in common that is worth a remark
_CLOSEST = 3
_FIRST_GAMES = 16  # a rival that is still close after these is played to the end
# The moves in all, and the most in one game. Several short games tell more than one long one.
_STAGES = ((24, 6), (ENOUGH, 32), (4000, 4000))
_SEARCHING = 300  # microseconds for a typical move; the bots that search take several times that
_SECONDS, _SECONDS_FOR_ENOUGH = 3, 60


Moves = dict[tuple[str, int], list[str]]  # by the game's name and the deal's number


class Play(NamedTuple):
    hash: str = ""  # of all that decides its moves
    moves: Moves = {}
    thinks: bool = False  # for long enough that it could be searching
    is_spent: bool = False  # too slow for a longer trial to show more


class Likeness(NamedTuple):
    same: list[str]
    unsure: list[str]
    """They agreed as far as they were compared, which was too few moves to tell."""
    close: dict[str, float]


class _Agreement(NamedTuple):
    same: int = 0
    different: int = 0

    @property
    def share(self) -> float:
        return self.same / (self.same + self.different)

    @property
    def may_be_close(self) -> bool:
        """It allows for two differences that came early by chance."""
        return self.different <= 2 + (1 - CLOSE) * (self.same + self.different)


def earlier_version(name: str, number: int) -> str:
    """What to call it among the `others`. No entry is compared with its own."""
    return f"{name} (earlier version {number})"


def find_copies(
    pool: Pool,
    entries: Mapping[str, FoundBot],
    others: Mapping[str, FoundBot],
    config: Config,
    progress: Progress,
) -> dict[str, Likeness]:
    """For each entry, the entries, other bots and starting templates that play as it does."""
    games = games_of(config)
    plays = defaultdict[str, Play](Play)

    def play(
        bots: Mapping[str, FoundBot], stage: tuple[int, int], rivals: Mapping[str, list[Moves]]
    ) -> None:
        names = [name for name in bots if not plays[name].is_spent]
        calls = [(bots[name], config, games, stage, rivals.get(name)) for name in names]
        for name, played in zip(names, pool.map(play_of, calls), strict=True):
            old = plays[name].moves
            longer = {
                deal: own for deal, own in played.moves.items() if own[len(old.get(deal, ())) :]
            }
            plays[name] = played._replace(moves=old | longer)
            progress(1)

    play(entries, _STAGES[0], {})
    played = {game for name in entries for game, _ in plays[name].moves}
    games = [game for game in games if game in played]
    others = {**others, **_templates(games)}
    # One move of theirs can take longer than all the rest, and a quick bot is no copy of them.
    searchers = {name for name in others if name == "search" or name.startswith("search template")}
    pairs = {
        (name, other): _Agreement()
        for name in entries
        for other in (*entries, *others)
        if name != _bot_in(other) and (plays[name].thinks or other not in searchers)
    }
    for stage in _STAGES:
        unsettled = [(one, other) for one, other in pairs if not _is_same(plays[one], plays[other])]
        involved = {name for pair in unsettled for name in pair}
        if stage != _STAGES[0]:
            play({name: entries[name] for name in entries if name in involved}, stage, {})
        rivals = defaultdict(list)
        for name, other in unsettled:
            if other in others:
                rivals[other].append(plays[name].moves)
        play({name: others[name] for name in rivals}, stage, rivals)
        for name, other in unsettled:
            agreement = pairs[name, other] = _agreement(plays[name].moves, plays[other].moves)
            if not (
                _is_same(plays[name], plays[other]) or (agreement.same and agreement.may_be_close)
            ):
                del pairs[name, other]
    suspects: dict[str, dict[str, _Agreement]] = {name: {} for name in entries}
    for (name, other), agreement in sorted(pairs.items()):
        suspects[name][other] = (
            _Agreement(ENOUGH) if _is_same(plays[name], plays[other]) else agreement
        )
    return {name: _likeness(own) for name, own in suspects.items()}


def _bot_in(label: str) -> str:
    return label.partition(" (earlier version")[0]


def _templates(games: list[str]) -> dict[str, FoundBot]:
    return {
        f"{template} template ({game})": FoundBot(
            template, "template", partial(_template, game, template)
        )
        for game in games
        for template in starting_bots(game)
    }


def _template(game: str, template: str) -> Entrant:
    return starting_bots(game)[template]


def _is_same(one: Play, other: Play) -> bool:
    return bool(one.hash) and one.hash == other.hash


def _agreement(one: Moves, other: Moves) -> _Agreement:
    """Over the decisions that both met."""
    same = different = 0
    for deal in one.keys() & other.keys():
        mine, theirs = one[deal], other[deal]
        shared = len(mine) if mine == theirs else sum(takewhile(bool, map(eq, mine, theirs)))
        same += shared
        different += shared < min(len(mine), len(theirs))
    return _Agreement(same, different)


def _likeness(suspects: Mapping[str, _Agreement]) -> Likeness:
    """Of the versions of one bot, only the most alike is named."""
    best: dict[str, str] = {}
    for label in sorted(suspects, key=lambda label: -suspects[label].share):
        best.setdefault(_bot_in(label), label)
    alike = {label: suspects[label] for label in best.values()}
    same = [label for label, one in alike.items() if not one.different and one.same >= ENOUGH]
    unsure = [label for label, one in alike.items() if not one.different and label not in same]
    close = [
        (label, math.floor(1000 * one.share) / 1000)  # so that it never shows as 100%
        for label, one in alike.items()
        if one.different and one.same >= ENOUGH and one.share >= CLOSE
    ]
    return Likeness(same, unsure, dict(close[:_CLOSEST]))


def play_of(
    host: Host,
    bot: FoundBot,
    config: Config,
    games: list[str],
    stage: tuple[int, int],
    rivals: list[Moves] | None,
) -> Play:
    """Its first moves at each of those games that it plays, or until it parts from all `rivals`."""
    admission = admit(host, bot, config, any_game=True)
    with host.visit(admission.entrant) if admission.entrant else nullcontext(), suppress(Forfeit):
        if isinstance(admission, Admitted):
            return _play_all(host, admission.entrant, config, games, stage, rivals)
    return Play()


def _play_all(
    host: Host,
    bot: Entrant,
    config: Config,
    games: list[str],
    stage: tuple[int, int],
    rivals: list[Moves] | None,
) -> Play:
    moves: Moves = {}
    thinks, began = False, time.monotonic()
    with host.table([bot], config.limits) as (player,):
        greeting = player.greet()
        tables = list(filter(None, (table_of(config, game, greeting) for game in games)))
        for table in tables:
            watched = _Watched(player, stage, rivals)
            watched.play(table, config)
            moves |= watched.moves
            thinks |= median(watched.times + player.take_evidence().times or [0]) > _SEARCHING
    is_spent = stage[0] >= ENOUGH and time.monotonic() > began + 2 * _SECONDS * len(tables)
    return Play(f"{bot.hash} {bot.entry.partition(':')[2]} {bot.params}", moves, thinks, is_spent)


class _EnoughMoves(Exception):
    pass


class _Watched(Player):
    """Writes down a player's moves, and stops it in the middle of a game once there are enough."""

    def __init__(self, player: Player, stage: tuple[int, int], rivals: list[Moves] | None) -> None:
        super().__init__()
        self.moves: Moves = {}
        self.times: list[int] = []
        self._player, (self._in_all, self._in_a_game) = player, stage
        self._made, self._began = 0, time.monotonic()
        self._rivals = rivals
        # In this game: its moves, and those of the rivals that it has not yet parted from.
        self._own: list[str] = []
        self._theirs: list[list[str]] | None = None

    def play(self, table: Contest, config: Config) -> None:
        players = {"bot": self, **sparring_partners(table.sides - 1)}
        partners = {"bot": [RandomPlayer() for _ in range(table.players)]}
        referee = Referee(table, config.limits.move_time, players, partners=partners)
        for number in range(1, self._in_all + 1):
            if self._is_done():
                break
            deal = table.game, number
            self._own = self.moves[deal] = []
            if self._rivals:
                self._theirs = [moves.get(deal, []) for moves in self._rivals]
            with suppress(_EnoughMoves):
                next(trial_games(referee, f"copies/{table.game}", [number]))
            if self._rivals and number <= _FIRST_GAMES:
                self._rivals = [r for r in self._rivals if _agreement(self.moves, r).may_be_close]

    def greet(self) -> Greeting:
        return self._player.greet()

    def start(self, start: Start) -> None:
        self.times += self._player.take_evidence().times
        self._player.start(start)

    def act(self, view: Any) -> str:
        if self._is_done() or len(self._own) >= self._in_a_game or self._theirs == []:
            raise _EnoughMoves
        index = len(self._own)
        self._own.append("")  # which stays, if it forfeits
        self._made += 1
        action = self._own[index] = self._player.act(view)
        if self._theirs:
            self._theirs = [moves for moves in self._theirs if moves[index : index + 1] == [action]]
        return action

    def finish(self, view: Any) -> None:
        self._player.finish(view)

    def _is_done(self) -> bool:
        seconds = _SECONDS if self._made >= ENOUGH else _SECONDS_FOR_ENOUGH
        is_late = time.monotonic() > self._began + seconds
        return is_late or self._made >= self._in_all or self._rivals == []
