"""Finding the bots that make the same moves, whatever their text.

Every bot is asked about the same positions, with the same seed for `self.rng`. Most bots part
within a few of them, and only those that still agree are asked about more.
"""

import time
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from tourney.arena.ask import ask
from tourney.arena.loading import Refusal, try_load
from tourney.arena.pool import Pool
from tourney.author.new import starting_bots
from tourney.author.trial import play_against_random
from tourney.bots.discovery import FoundBot, find_all
from tourney.bots.entrant import Entrant, write_files
from tourney.bots.installed import house_entrant
from tourney.bots.reading import load_bot
from tourney.contest.candidate import Candidate
from tourney.contest.entries import group_by
from tourney.contest.files import read_stored
from tourney.contest.store import Store
from tourney.files import TemporaryFolder
from tourney.progress import progress
from tourney.sandbox.host import Host
from tourney.sandbox.players.base import Player
from tourney.settings import Config

_FIRST_LOOK = 12  # choices, which tell most bots apart
_FEWEST, _MOST = 256, 4000  # choices in common that make two bots the same
_MOST_DOUBLINGS = 11  # of the games that are played at a time: 2,047 in all
_SECONDS, _SECONDS_FOR_FEWEST = 3, 60
_VERSIONS = 5  # of each participant's


def remark_on_copies(pool: Pool, config: Config, store: Store, candidates: list[Candidate]) -> None:
    """Note in each receipt the entries, bots, earlier versions and templates that it equals."""
    receipts = {one.receipt.account: one.receipt for one in candidates}
    bots = _list_bots(store, config.contest.game, candidates)
    groups, made = [list(bots)], dict[str, tuple[str, ...]]()
    with progress("Comparing", unit="trials") as advance:
        for count in (_FIRST_LOOK, _MOST):
            labels = [label for group in groups for label in group]
            answers = pool.map(choices, [(bots[label], config, count) for label in labels])
            for label, answer in zip(labels, answers, strict=True):
                made[label] = answer
                advance(1)
            groups = [
                group
                for group in group_by(filter(made.get, labels), lambda one: made[one][:_FEWEST])
                if receipts.keys() & group and len({bots[label].name for label in group}) > 1
            ]
    for group in groups:
        for name in receipts.keys() & group:
            same = {
                bots[label].name: label  # of one bot's versions, only one is named
                for label in reversed(group)
                if (common := min(len(made[name]), len(made[label]))) >= _FEWEST
                and made[name][:common] == made[label][:common]
            }
            receipts[name].same_as = sorted(label for bot, label in same.items() if bot != name)


def _list_bots(store: Store, game: str, candidates: list[Candidate]) -> dict[str, FoundBot]:
    """Return the entries and all that they may be copies of, by what a remark calls them."""
    new = {one.receipt.account: one for one in candidates}
    bots = {bot.name: bot for bot in find_all() if not bot.shadowed}
    bots |= {name: FoundBot(name, "", one.load) for name, one in new.items()}
    for name, entrant in starting_bots(game).items():
        bots[f"{name} template ({game})"] = FoundBot(name, "", partial(entrant.named, name))
    hashes = {one.hash for one in candidates}
    for one in store.participants("NOT is_withdrawn"):
        versions, entry = store.versions(one), new.get(one.bot)
        for number, version in enumerate(versions, 1):
            is_current = version.hash == entry.hash if entry else version.id == one.counting
            is_near = number >= len(versions) - _VERSIONS or version.hash in hashes
            if version.files and is_near and not is_current:
                read = partial(_read_version, version.files, one.bot)
                bots[f"{one.bot} (earlier version {number})"] = FoundBot(one.bot, "", read)
    return bots


def _read_version(hashes: dict[str, str], bot: str) -> Entrant:
    """Return a stored version, which is read from the store and so needs no lasting copy."""
    with TemporaryFolder() as folder:
        write_files(files := read_stored(hashes), folder)
        return replace(load_bot(folder, bot), files=files, from_stranger=True)


def choices(host: Host, bot: FoundBot, config: Config, count: int) -> tuple[str, ...]:
    """Return what `bot` does at up to `count` fixed positions that have several legal actions."""
    loaded = try_load(host, bot, config)
    if isinstance(loaded, Refusal):
        return ()
    made, began = [], time.monotonic()
    with host.table([loaded.entrant], config.limits) as (player,):
        for action in _actions(host, player, config):
            made.append(action)
            time_limit = _SECONDS if len(made) >= _FEWEST else _SECONDS_FOR_FEWEST
            if len(made) == count or time.monotonic() > began + time_limit:
                break
    return tuple(made)


def _actions(host: Host, player: Player, config: Config) -> Iterator[str]:
    """Yield the player's choices in games of random play, until it fails in three of them."""
    contest, limits, failures = config.contest, config.limits, 0
    for doublings in range(_MOST_DOUBLINGS):
        numbers = range(2**doublings, 2 ** (doublings + 1))
        random = house_entrant("random")
        for game in play_against_random(host, random, contest, limits, "copies", numbers):
            for answer in ask(player, game.read_record(), game.id % contest.players, limits):
                failures += answer.fault is not None
                if answer.action and len(answer.view.legal) > 1:
                    yield answer.action
            if failures >= 3:
                return
