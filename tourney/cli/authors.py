"""`new`, `check`, `compare`, `debug`, `play` and `rules`."""

from typing import Annotated

import typer
from typer import Argument, Option

from tourney.cli import options as o
from tourney.errors import TourneyError


def new(
    context: typer.Context,
    name: Annotated[str, Argument(metavar="NAME", help="Letters, digits, - and _.")],
    game: o.Game = None,
    template: Annotated[
        str,
        Option(
            metavar="KIND",
            help="file (the default), package, javascript or search.",
            show_default=False,
        ),
    ] = "file",
) -> None:
    """Write a working bot to start from.

    \b
    Examples:
      tourney new ada
      tourney new ada --game trashed --template javascript
    """
    from tourney.display.console import say
    from tourney.settings import configure, stated
    from tourney.text import command
    from tourney.workflows.scaffold import new_bot, template_named

    config, kind = configure(stated(o.flags_of(context))), template_named(template)
    name = name.removesuffix(".py")
    path = new_bot(name, config.game, kind)
    say(f"Wrote {path}, a bot for {config.game}.")
    if kind == "package":
        say(f"To have it found from any folder, install it beside tourney: pip install -e ./{path}")
    say(f"Next: {command('check', name)}", "bold")


def check(
    context: typer.Context,
    bot: o.Bot,
    game: Annotated[
        str | None,
        Option(
            metavar="GAME", help="Default: each that the bot claims.", autocompletion=o.game_names
        ),
    ] = None,
    players: Annotated[
        int | None, Option(metavar="N", help="Default: each table size that the bot claims.")
    ] = None,
    rounds: Annotated[
        int | None,
        Option(
            metavar="N", help="Trial games at each table. Default: 24, or fewer for a slow bot."
        ),
    ] = None,
    seed: Annotated[
        str | None, Option(metavar="TEXT", help="Fixes the trial deals. Default: trial.")
    ] = None,
    rule: o.Rule = None,
    param: o.Param = None,
    move_time: o.MoveTime = None,
    startup_time: o.StartupTime = None,
    memory: o.Memory = None,
    isolation: o.Isolation = None,
    as_json: o.Json = False,
) -> None:
    """Try a bot out, and say what is wrong and how to mend it.

    Exits with 1 if anything is.

    \b
    Examples:
      tourney check ada
      tourney check drafts/ada.py --game trashed --move-time 0.1
    """
    from tourney.display.author import show_checkup
    from tourney.display.console import say_json
    from tourney.entrants.discovery import resolve
    from tourney.settings import configure, stated
    from tourney.workflows.check import Examiner
    from tourney.workflows.field import check_param_names, open_host

    settings = stated(o.flags_of(context))
    config, entrant = configure(settings), resolve(bot)
    check_param_names(config, [entrant.name])
    with o.warned(open_host(config, entrant)) as host:
        checkup = Examiner(host, entrant, bot, config, settings).examine(keep=True)
    if as_json:
        say_json(checkup)
    else:
        show_checkup(checkup)
    raise typer.Exit(not checkup.ok)


def compare(
    context: typer.Context,
    first: o.Bot,
    second: Annotated[
        str,
        Argument(metavar="BOT", help="The bot to measure it against.", autocompletion=o.bot_names),
    ],
    margin: Annotated[
        float,
        Option(
            metavar="SHARE",
            help="A score this near to 0.5 counts as equal. Default: 0.02.",
            show_default=False,
        ),
    ] = 0.02,
    max_rounds: Annotated[
        int, Option(metavar="N", help="Give up after this many. Default: 5000.", show_default=False)
    ] = 5000,
    game: o.Game = None,
    players: o.Players = None,
    seed: o.Seed = None,
    rule: o.Rule = None,
    param: o.Param = None,
    jobs: o.Jobs = None,
    move_time: o.MoveTime = None,
    startup_time: o.StartupTime = None,
    memory: o.Memory = None,
    isolation: o.Isolation = None,
    cluster: o.Cluster = None,
    as_json: o.Json = False,
) -> None:
    """Play until it is clear which of two bots is better, if either.

    \b
    Examples:
      tourney compare ada greedy
      tourney compare bold=ada ada --param bold.tokens=3 --margin 0.01
    """
    from tourney.display.author import Narrowing, show_comparison
    from tourney.display.console import say_json
    from tourney.entrants.discovery import resolve, told_apart
    from tourney.settings import MAX_ROUNDS, check_range, configure, stated
    from tourney.workflows import compare as comparing
    from tourney.workflows.field import open_host

    check_range("--margin", margin, 0, 0.49)
    check_range("--max-rounds", max_rounds, 1, MAX_ROUNDS)
    config = configure(stated(o.flags_of(context) | {"rounds": max_rounds}))
    pair = told_apart([resolve(first), resolve(second)])
    with o.warned(open_host(config, *pair)) as host:
        result = comparing.compare(host, config, pair, margin, Narrowing())
    if as_json:
        say_json(result)
    else:
        show_comparison(result)


def debug(
    context: typer.Context,
    words: Annotated[
        list[str],
        Argument(
            metavar="[LOG] ID BOT",
            help="A name from the log means that entrant as it played; a path means today's file.",
        ),
    ],
    seat: Annotated[
        int | None, Option(metavar="N", help="The seat to take. Default: the bot's own.")
    ] = None,
    pdb: Annotated[
        bool, Option("--pdb", help="Run it unconfined under pdb, and stop at an exception.")
    ] = False,
    step: Annotated[
        int | None,
        Option(metavar="N", help="With --pdb: stop at its decision at this step of the replay."),
    ] = None,
    param: o.Param = None,
    move_time: o.MoveTime = None,
    startup_time: o.StartupTime = None,
    memory: o.Memory = None,
    isolation: o.Isolation = None,
    as_json: o.Json = False,
) -> None:
    """Put a logged game to a bot, and show where it differs or fails.

    The limits are the run's, unless flags say otherwise.

    \b
    Examples:
      tourney debug logs/final 4312 ada
      tourney debug game-4312.json 4312 bots/ada.py --pdb --step 57
    """
    import msgspec

    from tourney.display.author import show_answers
    from tourney.display.console import say_json, tell
    from tourney.settings import configure, stated
    from tourney.workflows import debug as debugging
    from tourney.workflows.field import check_param_names, open_host

    if not 2 <= len(words) <= 3:
        raise TourneyError(
            "debug takes a log, a game's id and a bot: tourney debug logs/final 4312 ada"
        )
    if step is not None and not pdb:
        raise TourneyError("--step says where the debugger stops, so it needs --pdb.")
    log, record = o.game_at(words[0], words[1] if len(words) == 3 else None)
    limits = msgspec.structs.asdict(log.limits) if log.limits else {}
    config = configure(
        stated(limits | o.flags_of(context) | ({"isolation": "none"} if pdb else {}))
    )
    entrant, as_played = debugging.entrant_for(log, words[-1], config)
    check_param_names(config, [entrant.name])
    o.check_seat(seat, len(record.seats))
    place = debugging.seat_for(record, entrant.name, seat)
    tell(
        f"Asking {f'{entrant.name} as it played' if as_played else entrant.origin},"
        f" in seat {place} of game {record.id}."
    )
    with o.warned(open_host(config, entrant)) as host:
        answers = debugging.interview(
            host, config, entrant, log, record, place, debugging.Stop(step) if pdb else None
        )
    if as_json:
        say_json({"id": record.id, "bot": entrant.name, "seat": place, "answers": answers})
    else:
        fault = record.fault_of(place)
        show_answers(entrant.name, answers, fault.kind if fault else None)


def play(
    context: typer.Context,
    bots: o.Bots = None,
    game: o.Game = None,
    players: Annotated[
        int | None,
        Option(metavar="N", help="Seats at the table. House bots fill those that are left."),
    ] = None,
    seat: Annotated[
        int, Option(metavar="N", help="Your seat. Default: 0, which starts.", show_default=False)
    ] = 0,
    seed: o.Seed = None,
    rule: o.Rule = None,
    param: o.Param = None,
    out: o.Out = None,
    move_time: o.MoveTime = None,
    startup_time: o.StartupTime = None,
    memory: o.Memory = None,
    isolation: o.Isolation = None,
) -> None:
    """Play a game yourself, against bots.

    \b
    Examples:
      tourney play
      tourney play ada search --game trashed
    """
    from tourney.display.console import say
    from tourney.display.person import Person
    from tourney.display.story import Narrator
    from tourney.display.transcript import show_ending
    from tourney.entrants.discovery import resolve
    from tourney.records.frames import story_of
    from tourney.settings import configure, stated
    from tourney.text import command
    from tourney.workflows import practice
    from tourney.workflows.field import open_host

    named = list(map(resolve, bots or ()))
    config = configure(
        stated(({"players": min(4, len(named) + 1)} if named else {}) | o.flags_of(context))
    )
    o.check_seat(seat, config.players)
    with o.warned(open_host(config, *named)) as host:
        rivals = practice.opponents(host, config, named)
        log = practice.practise(host, config, rivals, Person(practice.seating(rivals, seat)), seat)
    show_ending(Narrator(story_of(log.find(1)), None, None))
    say(f"To see it again, with every card: {command('replay', log.path)}")


def rules(
    game: Annotated[
        str | None,
        Argument(metavar="[GAME]", help="Default: list the games.", autocompletion=o.game_names),
    ] = None,
    as_json: o.Json = False,
) -> None:
    """List the games, or show one's rules, options, actions and view.

    \b
    Example:
      tourney rules trash-pandas
    """
    from tourney.display.console import say_json
    from tourney.display.rules import describe, show_games, show_rules
    from tourney.games import GAMES, game_named

    if as_json:
        say_json(
            describe(game_named(game)) if game else {"games": list(map(describe, GAMES.values()))}
        )
    elif game:
        show_rules(game_named(game))
    else:
        show_games()
