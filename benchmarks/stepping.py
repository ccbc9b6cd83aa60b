"""Decisions per CPU second, with each view and mask as an array, for docs/figures.md.

Every player takes a random legal action. The peers' counts include forced decisions; ours do not.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import random
import time
from collections.abc import Callable
from statistics import median

import numpy as np
import peers

from tourney.learning import ManyGames

TURNS, SECONDS = 5, 0.5  # they take turns, so that a drifting machine treats all alike
WARM_UP = 2.0  # seconds, in which caches fill, as they do early in any training


def many_games(game: str) -> Callable[[], int]:
    games, rng = ManyGames(game, seed=1), np.random.default_rng(1)

    def play() -> int:
        due, decisions = games.reset(64), 0
        while len(due.games):
            decisions += len(due.games)
            due = games.step((due.masks * (1 + rng.random(due.masks.shape))).argmax(1))
        return decisions

    return play


def openspiel_environment(game: str) -> Callable[[], int]:
    from open_spiel.python.rl_environment import Environment

    env, rng = Environment(game), random.Random(1)

    def play() -> int:
        step, decisions = env.reset(), 0
        while not step.last():
            legal = step.observations["legal_actions"][step.observations["current_player"]]
            step, decisions = env.step([rng.choice(legal)]), decisions + 1
        return decisions

    return play


def rate(play: Callable[[], int], seconds: float) -> float:
    decisions, began = 0, time.process_time()
    while (spent := time.process_time() - began) < seconds:
        decisions += play()
    return decisions / spent


def main() -> None:
    theirs = {
        "OpenSpiel rl_environment, Crazy Eights": openspiel_environment("crazy_eights(players=2)"),
        "RLCard, Uno": peers.rlcard_uno(),
    }
    games = ("trash-pandas", "trashed", "trash-can", "trash")
    players = {**theirs, **{f"ManyGames, {game}": many_games(game) for game in games}}
    for play in players.values():
        rate(play, WARM_UP)
    turns = [{name: rate(play, SECONDS) for name, play in players.items()} for _ in range(TURNS)]
    rates = {name: median(turn[name] for turn in turns) for name in players}
    best = max(rates[name] for name in theirs)
    for name, value in rates.items():
        print(f"{name:40} {value:8,.0f} a second, {value / best:.1f} times the faster peer")


if __name__ == "__main__":
    main()
