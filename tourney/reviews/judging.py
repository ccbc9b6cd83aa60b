"""The judge: a bot that is shown the same views, and says what it would have done."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from msgspec.structs import replace

from tourney.arena.ask import ask
from tourney.arena.loading import check_param_names, load, open_host
from tourney.bots.discovery import AnyBot, resolve
from tourney.bots.entrant import Entrant
from tourney.bots.installed import house_entrant, house_name
from tourney.errors import TourneyError
from tourney.house.policies import policy
from tourney.log.reader import Log, Run
from tourney.log.record import Record
from tourney.sandbox.players.base import Player
from tourney.sandbox.players.inprocess import InProcessPlayer
from tourney.settings import Config, Contest, Limits


class Opinion(NamedTuple):
    """One decision of a bot, and what the judge would have chosen."""

    bot: str
    record: Record
    move: int
    view: Any
    chose: str
    better: str


class Judge(NamedTuple):
    """A bot that is loaded, to be asked about the decisions of another."""

    entrant: Entrant
    player: Player
    limits: Limits = Limits()

    def decisions(self, game: str) -> int:
        """Return how many it is asked about at an effort of 1. A time limit would not repeat."""
        house = house_name(self.entrant.origin, self.entrant.entry)
        if house == "search":  # which plays each game to its end, unless it can estimate a lead
            return 400 if policy(game, "lead") else 80
        return 20_000 if house == "greedy" else 4000

    def opinions(self, bot: str, seats: Iterable[tuple[Record, int]]) -> Iterator[Opinion]:
        """Yield its opinion of each decision that the bot made in those seats.

        It sees all of a seat's views in order, and has the bot's own source of chance.
        So a bot that remembers, or that plays at random, still agrees with itself.
        """
        for record, seat in seats:
            for answer in ask(self.player, record, seat, self.limits):
                chose, better = answer.recorded, answer.action
                if answer.fault and (chose or answer.move == 0):
                    failure = f"The judge, {self.entrant.name}, failed in game {record.id}."
                    raise TourneyError(f"{failure} {answer.fault.reason}")
                if answer.move and chose and better:
                    yield Opinion(bot, record, answer.move, answer.view, chose, better)


def default_judge(contest: Contest) -> str:
    """Return the name of the house bot that judges this game, unless another is chosen."""
    if policy(contest.game, "greedy"):
        return "greedy"
    return "search" if contest.can_sample else "random"


def house_judge(contest: Contest) -> Judge:
    """Return the default judge. It is tourney's own code, so it needs no process of its own."""
    entrant = house_entrant(default_judge(contest))
    return Judge(entrant, InProcessPlayer(entrant))


@contextmanager
def open_judge(bot: AnyBot, log: Log, config: Config) -> Iterator[Judge]:
    """Yield a judge that the user named, confined like any bot. It may be an entrant of the run."""
    try:
        entrant = resolve(bot)
    except TourneyError:
        if not (isinstance(log, Run) and isinstance(bot, str) and (copy := log.archived_bot(bot))):
            raise
        entrant = copy
    check_param_names(config, [entrant.name])
    with open_host(replace(config, out=str(log.path)), entrant) as host:
        entrant = load(host, entrant, config).entrant
        with closing(host.player(entrant, config.limits)) as player:
            yield Judge(entrant, player, config.limits)
