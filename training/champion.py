"""Trains the house bot `champion` by self-play, and writes its weights.

    nox -s champion

The seed fixes every deal and every choice. Another processor or NumPy may round a sum otherwise,
which gives other weights of about the same strength.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # more threads would add the sums in another order

import argparse
import copy
import gc
import time
import zlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from network import Array, Network
from selfplay import train

from tourney.learning import Encoder, ManyGames

WEIGHTS = Path(__file__).parent.parent / "tourney" / "games" / "pandas" / "champion.bin"
SEED = 1
HIDDEN = [144, 96]
# The players, the games and the first learning rate. Each table starts from the one before it.
TABLES = [(2, 204_800, 0.0013), (3, 15_360, 0.0007), (4, 15_360, 0.0007)]


def carried_over(network: Network, old: Encoder, new: Encoder) -> Network:
    """A copy for another size of table, which keeps what it knows of each feature and action."""
    network = copy.deepcopy(network)
    outputs = [*old.actions, "value"], [*new.actions, "value"]
    network.weights[0] = by_name(network.weights[0], old.features, new.features)
    network.weights[-1] = by_name(network.weights[-1].T, *outputs).T.copy()
    network.biases[-1] = by_name(network.biases[-1], *outputs)
    return network


def by_name(rows: Array, old: Sequence[str], new: Sequence[str]) -> Array:
    known = dict(zip(old, rows, strict=True))
    return np.array([known.get(name, np.zeros_like(rows[0])) for name in new])


def whole_numbers(network: Network) -> list[dict[str, object]]:
    """The policy as house/champion.py reads it, with each weight in one byte."""
    weights = [layer.astype(float) for layer in network.weights]
    biases = [layer.astype(float) for layer in network.biases]
    weights[-1], biases[-1] = weights[-1][:, :-1], biases[-1][:-1]  # playing needs no value
    layers, units = [], np.ones(len(weights[0]))  # what 1 stands for in each input
    for depth, (rows, bias) in enumerate(zip(weights, biases, strict=True)):
        rows = rows * units[:, None]
        # A hidden output has a scale of its own. The actions share one, as they are compared.
        is_last = depth == len(weights) - 1
        step = np.abs(rows).max(axis=None if is_last else 0) / 127
        shift = 0 if is_last or depth == 0 else 7
        whole = (np.rint(rows / step) + 128).astype(np.uint8)
        layers.append(
            {
                "weights": [row.tobytes() for row in whole],
                "biases": np.rint(bias / step).astype(int).tolist(),
                "shift": shift,
            }
        )
        units = step * 2**shift
    return layers


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the house bot champion.")
    parser.add_argument("--share", type=float, default=1, help="play only this share of the games")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="where to write the weights")
    arguments = parser.parse_args()
    gc.disable()  # nothing here makes a cycle, and looking for them takes a sixth of the time
    rng, encoder, trained = np.random.default_rng(SEED), Encoder(players=2, version=1), {}
    network = Network([len(encoder.features), *HIDDEN, len(encoder.actions) + 1], rng)
    for players, count, rate in TABLES:
        games = ManyGames("trash-pandas", players, seed=SEED)
        network, encoder = carried_over(network, encoder, games.encoder), games.encoder
        train(network, games, round(count * arguments.share), rate, rng)
        trained[players] = whole_numbers(network)
        print(f"Trained for {players} players, after {time.process_time():.0f} CPU seconds.")
    arguments.out.write_bytes(zlib.compress(msgspec.msgpack.encode(trained), 9))


if __name__ == "__main__":
    main()
