"""A person against bots: one game, logged as practice."""

from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from msgspec.structs import replace

from tourney.arena.field import house_bots
from tourney.arena.loading import check_param_names, load, open_host
from tourney.arena.planning import PlannedRun, create_folder, new_manifest, random_seed
from tourney.arena.referee import open_table
from tourney.arena.schedule import Fixture
from tourney.arena.tournament import finish_run
from tourney.bots.entrant import Entrant, make_names_unique
from tourney.display.console import is_interactive
from tourney.errors import TourneyError
from tourney.games.chance import round_deal
from tourney.log.manifest import PERSON, ScheduleSize
from tourney.log.reader import Log
from tourney.log.record import Played, encode_line
from tourney.progress import progress
from tourney.replay.person import Person
from tourney.sandbox.protocol import Forfeit
from tourney.settings import Config
from tourney.text import pluralize


def practise(config: Config, named: list[Entrant], seat: int, hint: Callable[[Any], str]) -> Log:
    """Play one game with the person in `seat`, and return its log. House bots fill the table.

    In a game of teams, the person plays the partners' seats too.
    """
    contest, seed = replace(config.contest, rounds=1), config.seed or random_seed()
    config, scoring, spare = replace(config, contest=contest), contest.scoring, contest.sides - 1
    contest.check_playable()
    if len(named) > spare:
        room = pluralize(contest.sides, "seat" if contest.sides == contest.players else "side")
        raise TourneyError(f"{pluralize(len(named), 'bot')} and you do not fit {room}.")
    with open_host(config, *named) as host:
        _, *named = make_names_unique([Entrant(PERSON, "", "", ""), *named])
        bots = [load(host, bot, config).entrant for bot in named]
        bots = [*bots, *house_bots(host, config, bots, spare - len(bots))][:spare]
        names = [bot.name for bot in bots]
        check_param_names(config, names)
        names.insert(scoring.sides.index(scoring.side_of(seat)), PERSON)
        seats = scoring.seating(names)
        run = PlannedRun(new_manifest(host, config, seed, ScheduleSize(1, 1, 1), bots), bots)
        run.change(kind="practice")
        with (
            closing(_person_class()(seats, hint)) as person,
            open_table(host, contest, config.limits, bots, {PERSON: person}) as referee,
        ):
            with progress("Loading", unit=""), suppress(Forfeit):  # which the game will record
                for player in referee.seated(seats):
                    player.greet()
            record, evidence = referee.play(Fixture(1, 1, round_deal(seed, 1), seats))
        with create_folder(run, config.out) as folder:
            folder.append([Played(1, encode_line(record), encode_line(evidence))])
            return finish_run(folder).log


def _person_class() -> type[Person]:
    """Return the player for the full screen, or for a prompt where there can be none."""
    if not is_interactive():
        return Person
    from tourney.replay.viewer.playing import PersonAtScreen

    return PersonAtScreen
