"""Which bots make the same moves, whatever their text.

Each plays the same deals against the same random partners, with the same seed for `self.rng`. So
two bots meet the same positions for as long as they agree. Most pairs differ within a few moves,
and only those that still agree play on.
"""

import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from functools import partial
from statistics import median
from typing import Any, NamedTuple

from tourney.arena.batch import Progress
from tourney.arena.pool import Pool
from tourney.arena.referee import Referee
from tourney.arena.trials import sparring_partners, trial_games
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
_STAGES = (12, ENOUGH, 4000)  # moves
_SEARCHING = 300  # microseconds for a typical move; the bots that search take several times that
_SECONDS, _SECONDS_FOR_ENOUGH = 3, 60


class Play(NamedTuple):
    hash: str = ""  # of all that decides its moves
    moves: dict[str, list[str]] = {}  # by game
    thinks: bool = False  # for long enough that it could be searching
    is_spent: bool = False  # too slow for a longer trial to show more


class Likeness(NamedTuple):
    same: list[str]
    unsure: list[str]
    """They agreed as far as they were compared, which was too few moves to tell."""


def find_copies(
    pool: Pool,
    entries: Mapping[str, FoundBot],
    others: Mapping[str, FoundBot],
    config: Config,
    progress: Progress,
) -> dict[str, Likeness]:
    """For each entry, the entries, other bots and starting templates that play as it does."""
    games = games_of(config)
    plays: dict[str, Play] = {}

    def play(bots: Mapping[str, FoundBot], count: int, rivals: Mapping[str, list[Play]]) -> None:
        names = [name for name in bots if not plays.get(name, Play()).is_spent]
        calls = [(bots[name], config, games, count, rivals.get(name)) for name in names]
        for name, played in zip(names, pool.map(play_of, calls), strict=True):
            plays[name] = played
            progress(1)

    play(entries, _STAGES[0], {})
    games = [game for game in games if any(game in plays[name].moves for name in entries)]
    others = {**others, **_templates(games)}
    # One move of theirs can take longer than all the rest, and a quick bot is no copy of them.
    searchers = {name for name in others if name.partition(" ")[0] == "search"}
    pairs = {
        (name, other)
        for name in entries
        for other in (*entries, *others)
        if other != name and (plays[name].thinks or other not in searchers)
    }
    for count in _STAGES:
        unsettled = [pair for pair in pairs if not _are_identical(*map(plays.get, pair))]
        involved = {name for pair in unsettled for name in pair}
        if count != _STAGES[0]:
            play({name: entries[name] for name in entries if name in involved}, count, {})
        rivals = defaultdict(list)
        for name, other in unsettled:
            if other in others:
                rivals[other].append(plays[name])
        play({name: others[name] for name in rivals}, count, rivals)
        pairs -= {
            (name, other)
            for name, other in unsettled
            if not (_are_identical(plays[name], plays[other]) or _agreed(plays[name], plays[other]))
        }
    return {
        name: _likeness(name, sorted(other for one, other in pairs if one == name), plays)
        for name in entries
    }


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


def _are_identical(one: Play | None, other: Play | None) -> bool:
    return bool(one and other and one.hash and one.hash == other.hash)


def _agreed(one: Play, other: Play) -> int:
    """How many moves they have in common, or 0 if they differ in any."""
    pairs = [
        pair
        for game in one.moves.keys() & other.moves.keys()
        for pair in zip(one.moves[game], other.moves[game], strict=False)
    ]
    return len(pairs) if all(mine == theirs for mine, theirs in pairs) else 0


def _likeness(name: str, suspects: list[str], plays: Mapping[str, Play]) -> Likeness:
    same = [
        other
        for other in suspects
        if _are_identical(plays[name], plays[other]) or _agreed(plays[name], plays[other]) >= ENOUGH
    ]
    return Likeness(same, [other for other in suspects if other not in same])


def play_of(
    host: Host,
    bot: FoundBot,
    config: Config,
    games: list[str],
    count: int,
    rivals: list[Play] | None,
) -> Play:
    """Its first moves at each of those games that it plays, or until it parts from all `rivals`."""
    admission = admit(host, bot, config, any_game=True)
    with host.visit(admission.entrant) if admission.entrant else nullcontext(), suppress(Forfeit):
        if isinstance(admission, Admitted):
            return _play_all(host, admission.entrant, config, games, count, rivals)
    return Play()


def _play_all(
    host: Host,
    bot: Entrant,
    config: Config,
    games: list[str],
    count: int,
    rivals: list[Play] | None,
) -> Play:
    moves, thinks, began = {}, False, time.monotonic()
    with host.table([bot], config.limits) as (player,):
        greeting = player.greet()
        for table in filter(None, (table_of(config, game, greeting) for game in games)):
            theirs = [rival.moves.get(table.game, []) for rival in rivals] if rivals else None
            watched = _Watched(player, count, theirs)
            _play(watched, table, config, count)
            moves[table.game] = watched.moves
            thinks |= median(watched.times + player.take_evidence().times or [0]) > _SEARCHING
    is_spent = count >= ENOUGH and time.monotonic() > began + 2 * _SECONDS * len(moves)
    return Play(f"{bot.hash} {bot.entry.partition(':')[2]} {bot.params}", moves, thinks, is_spent)


def _play(player: Player, table: Contest, config: Config, games: int) -> None:
    players = {"bot": player, **sparring_partners(table.sides - 1)}
    referee = Referee(table, config.limits.move_time, players)
    with suppress(_EnoughMoves):
        for _ in trial_games(referee, "copies", range(1, games + 1)):
            pass


class _EnoughMoves(Exception):
    pass


class _Watched(Player):
    """Writes down a player's moves, and stops it in the middle of a game once there are enough."""

    def __init__(self, player: Player, count: int, rivals: list[list[str]] | None) -> None:
        super().__init__()
        self.moves: list[str] = []
        self.times: list[int] = []
        self._player, self._count, self._began = player, count, time.monotonic()
        self._rivals = rivals

    def greet(self) -> Greeting:
        return self._player.greet()

    def start(self, start: Start) -> None:
        self.times += self._player.take_evidence().times
        self._stop_if_done()
        self._player.start(start)

    def act(self, view: Any) -> str:
        self._stop_if_done()
        action, index = self._player.act(view), len(self.moves)
        self.moves.append(action)
        if self._rivals:
            self._rivals = [moves for moves in self._rivals if moves[index : index + 1] == [action]]
        return action

    def finish(self, view: Any) -> None:
        self._player.finish(view)

    def _stop_if_done(self) -> None:
        seconds = _SECONDS if len(self.moves) >= ENOUGH else _SECONDS_FOR_ENOUGH
        is_late = time.monotonic() > self._began + seconds
        if is_late or len(self.moves) >= self._count or self._rivals == []:
            raise _EnoughMoves
