"""Whether `tourney review` finds flaws planted in `greedy`, as docs/reviewing-a-bot.md reports.

Usage: python benchmarks/flaws.py [--judge BOT] [GAME or FLAW ...]

Each flawed bot plays 200 games against `greedy`, and is then reviewed with the default effort.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

import tourney
from tourney.house.greedy import Greedy
from tourney.runs.record import Record, line_of
from tourney.workflows.author.review import review

ROUNDS = 100


def prefer(*starts):
    return lambda view, usual: next((a for a in view.legal if a.startswith(starts)), usual)


def first(view, usual):
    return view.legal[0]


def last(view, usual):
    return view.legal[-1]


def any_other(view, usual):
    return random.choice([action for action in view.legal if action != usual])


def no(*starts):
    def choose(view, usual):
        allowed = tuple(action for action in view.legal if not action.startswith(starts))
        return Greedy().act(replace(view, legal=allowed)) if usual.startswith(starts) else usual

    return choose


def sometimes(flaw):
    return lambda view, usual: flaw(view, usual) if random.random() < 0.15 else usual


FLAWS = {  # the game, the phase, and what is done there
    "never stops": ("trash-pandas", "safe", prefer("roll")),
    "stops at once": ("trash-pandas", "safe", prefer("stop")),
    "sometimes stops": ("trash-pandas", "safe", sometimes(prefer("stop"))),
    "accepts a bust": ("trash-pandas", "repeat", prefer("bust")),
    "never blocks": ("trash-pandas", "theft", prefer("pass")),
    "draws one": ("trash-pandas", "draw2", prefer("draw 1")),
    "stashes nothing": ("trash-pandas", "stash2", prefer("done")),
    "stashes its guards": ("trash-pandas", "stash2", prefer("stash doggo", "stash kitteh")),
    "stashes the first": ("trash-pandas", "stash2", first),
    "always draws": ("trash-pandas", "either", prefer("draw")),
    "never matches": ("trash-pandas", "mask", prefer("pass")),
    "always spoils": ("trash-pandas", "yumyum", prefer("yumyum")),
    "never spoils": ("trash-pandas", "yumyum", prefer("pass")),
    "swaps for mask": ("trash-pandas", "resolve", prefer("swap mask")),
    "never raids": ("trash-pandas", "resolve", no("shiny", "feesh shiny")),
    "wastes feesh": ("trash-pandas", "start", prefer("feesh")),
    "declines doggo's cards": ("trash-pandas", "doggo", first),
    "takes another card": ("trash-pandas", "take", any_other),
    "ignores the discard": ("trashed", "draw", prefer("draw")),
    "sometimes ignores it": ("trashed", "draw", sometimes(prefer("draw"))),
    "wild on the first slot": ("trashed", "place", first),
    "wild on another slot": ("trashed", "place", any_other),
    "trashes another card": ("trashed", "trash", any_other),
    "leaves the discard": ("trash-can", "draw", prefer("draw")),
    "king on the last slot": ("trash-can", "place", last),
    "king on another slot": ("trash", "place", any_other),
}


def play(game_name, phase, flaw, path):
    """Write a log, and return the score that the flaw cost in it."""
    random.seed(1)
    greedy, deals, score = Greedy(), random.Random(2), 0.0
    with path.open("wb") as file:
        for number in range(1, ROUNDS + 1):
            deal = f"{deals.getrandbits(128):032x}"
            for seat, seats in enumerate([("flawed", "greedy"), ("greedy", "flawed")]):
                game, moves = tourney.new_game(game_name, 2, deal), []
                while game.actor is not None:
                    view = game.view(game.actor)
                    action = greedy.act(view)
                    if (view.seat, view.phase) == (seat, phase):
                        action = flaw(view, action)
                    moves.append((view.seat, action))
                    game.apply(action)
                ranks, id = game.ranks(), 2 * number + seat - 1
                facts = (game_name, 1, game.options, deal, seats, tuple(moves), game.scores())
                file.write(line_of(Record(1, id, number, *facts, ranks, ())))
                score += (ranks[seat] < ranks[1 - seat]) + (ranks[0] == ranks[1]) / 2
    return 0.5 - score / (2 * ROUNDS)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--judge")
    parser.add_argument("only", nargs="*")
    arguments = parser.parse_args()
    print(f"{'game':13}{'flaw':23} lost in play  place  cost a game  CPU s")
    for name, (game, phase, flaw) in FLAWS.items():
        if arguments.only and not {name, game} & set(arguments.only):
            continue
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "games.jsonl")
            lost, began = play(game, phase, flaw, log), time.process_time()
            mistakes = review(log, "flawed", judge=arguments.judge).mistakes
        places = [place for place, found in enumerate(mistakes, 1) if found.phase == phase]
        cost = sum(found.cost for found in mistakes if found.phase == phase)
        print(
            f"{game:13}{name:23}{lost:13.1%}{min(places, default='-'):>7}{cost:13.1%}"
            f"{time.process_time() - began:7.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
