"""The judge: a bot that is shown the same views, and says what it would have done."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from msgspec.structs import replace

from tourney.arena.ask import ask
from tourney.arena.loading import check_param_names, load, open_host
from tourney.bots.discovery import AnyBot, resolve
from tourney.bots.installed import house_entrant
from tourney.errors import TourneyError
from tourney.house.policies import policy
from tourney.log.reader import Log, Run
from tourney.log.record import Record
from tourney.sandbox.players.base import Player
from tourney.sandbox.players.inprocess import InProcessPlayer
from tourney.settings import Config, Contest, Limits


class Judge(NamedTuple):
    """A loaded bot, and how many decisions it is asked about at an effort of 1."""

    name: str
    player: Player
    decisions: int
    limits: Limits = Limits()


class Opinion(NamedTuple):
    """One decision of the bot, and what the judge would have chosen."""

    record: Record
    move: int
    view: Any
    chose: str
    better: str

    @property
    def bot(self) -> str:
        return self.record.seats[int(self.view.seat)]


def default_judge(contest: Contest) -> str:
    """Return the name of the house bot that judges this game, unless another is chosen."""
    if policy(contest.game, "greedy"):
        return "greedy"
    return "search" if contest.can_sample else "random"


def _decision_limit(house_name: str, game: str) -> int:
    """Return how many decisions a judge is asked about. A time limit would not repeat."""
    if house_name == "search":  # which plays each game to its end, unless it can estimate a lead
        return 400 if policy(game, "lead") else 80
    return 20_000 if house_name == "greedy" else 4000


def house_judge(contest: Contest) -> Judge:
    """Return the default judge. It is tourney's own code, so it needs no process of its own."""
    name = default_judge(contest)
    return Judge(name, InProcessPlayer(house_entrant(name)), _decision_limit(name, contest.game))


@contextmanager
def hosted_judge(bot: AnyBot, log: Log, config: Config) -> Iterator[Judge]:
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
        house_name = entrant.entry.rpartition(":")[2].lower() if entrant.is_house else ""
        decisions = _decision_limit(house_name, config.contest.game)
        with closing(host.player(entrant, config.limits)) as player:
            yield Judge(entrant.name, player, decisions, config.limits)


def ask_judge(judge: Judge, bot: str, records: Iterable[Record]) -> Iterator[Opinion]:
    """Yield the judge's opinion of each of the bot's decisions.

    The judge sees all of the seat's views in order, and has the bot's own source of chance.
    So a bot that remembers, or that plays at random, still agrees with itself.
    """
    for record in records:
        for seat in (seat for seat, name in enumerate(record.seats) if name == bot):
            for answer in ask(judge.player, record, seat, judge.limits):
                if answer.fault and (answer.recorded or answer.move == 0):
                    raise TourneyError(
                        f"The judge, {judge.name}, failed in game {record.id}."
                        f" {answer.fault.reason}"
                    )
                if answer.move and answer.recorded and answer.action:
                    yield Opinion(record, answer.move, answer.view, answer.recorded, answer.action)
