"""Improving a network by playing it against itself: PPO, with the value as its baseline."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from network import Array, Network, Soap
from numpy.typing import NDArray

from tourney.learning import ManyGames

GAMES_AT_ONCE = 64
DECISIONS_A_STEP = 2048
EPOCHS = 2
ENTROPY = 0.015  # how much it is paid, at first, to keep trying other actions
CLIP = 0.2  # how far an action's chance may move on the evidence of one set of games
TRACE = 0.8  # lambda: lower trusts the value more, and so hears less of the dice
MARGIN = 0.02  # the reward for a point of lead, beside 1 for a win
VALUE_WEIGHT = 3.0


class Experience(NamedTuple):
    """A row for each decision."""

    features: NDArray[np.uint8]
    masks: NDArray[np.bool_]
    actions: NDArray[np.intp]
    chances: Array
    values: Array
    advantages: Array


def schedule(count: int) -> Iterator[float]:
    """For each set of games, its share of the learning rate: all for half the time, then less."""
    for played in range(0, count, GAMES_AT_ONCE):
        yield min(1.0, 2 * (1 - played / count))


def train(
    network: Network, games: ManyGames, count: int, rate: float, rng: np.random.Generator
) -> None:
    optimisers = list(map(Soap, network.weights, network.biases))
    for share in schedule(count):
        experience = play(network, games, rng)
        size = len(experience.actions)
        for _ in range(EPOCHS):
            for rows in np.array_split(rng.permutation(size), max(1, size // DECISIONS_A_STEP)):
                sample = Experience(*(column[rows] for column in experience))
                layers = network.forward(sample.features.astype(np.float32))
                gradients = network.backward(layers, slope(layers[-1], sample, ENTROPY * share))
                for optimiser, gradient in zip(optimisers, gradients, strict=True):
                    optimiser.step(gradient, rate * share)


def policy(outputs: Array, masks: NDArray[np.bool_]) -> tuple[Array, Array]:
    """Each action's chance, and its logarithm where the action is legal."""
    logits = outputs[:, :-1] - np.float32(60) * ~masks
    logits -= logits.max(1, keepdims=True)
    odds = np.exp(np.maximum(logits, -30)) * masks  # tiny floats are very slow to work with
    total = odds.sum(1, keepdims=True)
    return odds / total, logits - np.log(total)


def play(network: Network, games: ManyGames, rng: np.random.Generator) -> Experience:
    steps, deciders = [], []
    due = games.reset(GAMES_AT_ONCE)
    while len(due.games):
        outputs = network.forward(due.features)[-1]
        chances, _ = policy(outputs, due.masks)
        running = chances.cumsum(1)
        actions = (running > rng.random((len(running), 1)) * running[:, -1:]).argmax(1)
        taken = chances[np.arange(len(actions)), actions]
        steps.append((due.features.astype(np.uint8), due.masks, actions, taken, outputs[:, -1]))
        deciders.append((due.games, due.seats))
        due = games.step(actions)

    scores, players = games.scores(), games.encoder.players
    leads = (players * scores - scores.sum(1, keepdims=True)) / (players - 1)
    returns = (games.rewards() + MARGIN * leads).astype(np.float32)
    advantages = []
    for decider, (*_, values) in zip(reversed(deciders), reversed(steps), strict=True):
        advantages.append(returns[decider] - values)
        returns[decider] = values + TRACE * advantages[-1]
    return Experience(*map(np.concatenate, [*zip(*steps, strict=True), advantages[::-1]]))


def slope(outputs: Array, sample: Experience, entropy: float) -> Array:
    """The gradient of the loss with respect to the network's outputs."""
    rows = np.arange(len(outputs))
    chances, logs = policy(outputs, sample.masks)
    ratios = chances[rows, sample.actions] / sample.chances
    advantages = sample.advantages / sample.advantages.std()
    pull = advantages * ratios * (np.sign(advantages) * (ratios - 1) < CLIP)
    surprise = logs - (chances * logs).sum(1, keepdims=True)
    result = np.empty_like(outputs)
    result[:, :-1] = chances * (pull[:, None] + entropy * surprise)
    result[rows, sample.actions] -= pull
    result[:, -1] = VALUE_WEIGHT * (outputs[:, -1] - sample.values - sample.advantages)
    return result / len(outputs)
