"""A person against bots: one game, logged as practice."""

import msgspec

from tourney.arena.field import house_bots
from tourney.arena.loading import check_param_names, load
from tourney.arena.planning import PlannedRun, create_folder, new_manifest, random_seed
from tourney.arena.referee import open_table
from tourney.arena.schedule import Fixture
from tourney.arena.tournament import finish_run
from tourney.bots.entrant import Entrant, make_names_unique
from tourney.errors import TourneyError
from tourney.games.chance import round_deal
from tourney.log.manifest import PERSON, ScheduleSize
from tourney.log.reader import Log
from tourney.log.record import Played, encode_line
from tourney.sandbox.host import Host
from tourney.sandbox.players.base import Player
from tourney.settings import Config, Contest
from tourney.text import pluralize


def opponents(host: Host, config: Config, named: list[Entrant]) -> list[Entrant]:
    """Load the named bots, and add house bots for the seats that are left."""
    config.contest.check_playable()
    sides = config.contest.sides
    if len(named) >= sides:
        room = pluralize(sides, "seat" if sides == config.contest.players else "side")
        raise TourneyError(f"{pluralize(len(named), 'bot')} and you do not fit {room}.")
    person = Entrant(PERSON, "", "", "")
    bots = [
        load(host, entrant, config).entrant for entrant in make_names_unique([person, *named])[1:]
    ]
    spare = sides - 1 - len(bots)
    bots += house_bots(host, config, bots, spare)[:spare]
    check_param_names(config, [bot.name for bot in bots])
    return bots


def seating(contest: Contest, bots: list[Entrant], seat: int) -> tuple[str, ...]:
    """Return who is in each seat. In a game of teams, the person plays the partners' seats too."""
    scoring, names = contest.scoring, [bot.name for bot in bots]
    names.insert(scoring.sides.index(scoring.side_of(seat)), PERSON)
    return scoring.seating(names)


def practise(host: Host, config: Config, bots: list[Entrant], person: Player, seat: int) -> Log:
    """Play one game with the person in `seat`, and return its log."""
    contest = msgspec.structs.replace(config.contest, rounds=1)
    config = msgspec.structs.replace(config, contest=contest)
    seed = config.seed or random_seed()
    run = PlannedRun(new_manifest(host, config, seed, ScheduleSize(1, 1, 1), bots), bots)
    run.change(kind="practice")
    with open_table(host, contest, config.limits, bots, {PERSON: person}) as referee:
        fixture = Fixture(1, 1, round_deal(seed, 1))
        record, evidence = referee.play(fixture, seating(contest, bots, seat))
    with create_folder(run, config.out) as folder:
        folder.append([Played(1, encode_line(record), encode_line(evidence))])
        return finish_run(folder).log
