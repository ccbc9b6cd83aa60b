"""A seat's page holds nothing that the seat did not know."""

import copy
import random
from itertools import takewhile

import pytest

import tourney
from tourney.games.forfeits import FORFEIT
from tourney.log.record import Record
from tourney.replay.frames import Story
from tourney.replay.narration import Narrator
from tourney.replay.page import replay_data
from tourney.replay.transcript import events_document


def played(players, deal, choose):
    game, moves = tourney.new_game("trash-pandas", players, deal), []
    while game.actor is not None:
        moves.append((game.actor, choose(game)))
        game.apply(moves[-1][1])
    names, result = tuple("abcd"[:players]), game.result()
    course = deal, names, tuple(moves), result.scores, result.ranks
    return Record(1, 1, 1, game.name, 1, game.options, *course, ())


def stashing(wanted):
    """Seat 1 stashes that card whenever it can. Nobody plays one, and all stop at 3 tokens."""

    def choose(game):
        view = game.view(game.actor)
        plain = [f"stash {wanted}"] if view.seat == 1 and view.phase != "mask" else []
        plain += ["pass", "bust", "roll" if len(view.tokens) < 3 else "stop"]
        others = [action for action in view.legal if action.split()[0] in ("use", "stash", "draw")]
        return next(action for action in (*plain, *others, *view.legal) if action in view.legal)

    return choose


def page_steps(narrator):
    """All that the page holds on each of its steps."""
    data = replay_data(narrator)
    pool, (view,) = data["pool"], data["views"]

    def unpack(at):
        return list(map(unpack, pool[at])) if isinstance(pool[at], list) else pool[at]

    assert view["steps"] == list(range(1, data["length"] + 1))
    scores = dict(view["scores"])
    return [
        (unpack(words), unpack(board), step in view["turns"], scores.get(step))
        for step, words, board in zip(view["steps"], view["words"], view["boards"], strict=True)
    ]


def known(narrator):
    """What the rules tell the seat at each step."""
    return [
        (frame.event(0), frame.choice.legal if frame.choice and frame.choice.seat == 0 else None)
        for frame in narrator.frames
    ]


@pytest.mark.parametrize("players", [2, 3])
def test_a3_two_games_that_a_seat_cannot_tell_apart_give_it_the_same_replay(players):
    rng, telling_pairs = random.Random(players), 0
    for _ in range(200):
        deal = f"{rng.getrandbits(128):032x}"
        if "yumyum" not in tourney.new_game("trash-pandas", players, deal).view(1).hand:
            continue
        records = [played(players, deal, stashing(card)) for card in ("yumyum", "nothing")]
        one, other = (Narrator(Story(record), None, None, 0) for record in records)
        pairs = zip(known(one), known(other), strict=False)
        alike = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))) - 1
        moves = [
            [frame.choice.move for frame in narrator.frames[:alike] if narrator.choice(frame)]
            for narrator in (one, other)
        ]
        if moves[0] != moves[1]:  # seat 1 was asked in only one of them, as it kept its Yum Yum
            assert page_steps(one)[:alike] == page_steps(other)[:alike]
            told = [events_document(each, None)["events"][:alike] for each in (one, other)]
            assert told[0] == told[1]
            if (telling_pairs := telling_pairs + 1) == 2:
                return
    pytest.fail("no two games were alike to seat 0 with different numbers of moves")


def test_a_seats_page_does_not_tell_how_many_steps_it_missed_or_by_which_rule():
    story = Story(played(2, "0" * 32, stashing("pie")))
    before = replay_data(Narrator(story, None, None, 0))
    unseen = next(frame for frame in story.frames if not frame.event(0))
    story.frames.insert(unseen.step, copy.copy(unseen))
    story.frames[unseen.step].type = FORFEIT
    for step, frame in enumerate(story.frames, 1):
        frame.step = step
    assert replay_data(Narrator(story, None, None, 0)) == before
