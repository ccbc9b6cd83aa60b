"""Trains a bot with Stable-Baselines3's MaskablePPO, and enters it against `miser`, confined.

    nox -s sb3

It fails unless the whole 95% interval of the bot's score lies above 60%.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import tourney
from tourney.learning import Encoder, gym_env

# The bot needs only the policy's layers and NumPy, which loads far sooner than PyTorch.
BOT = """\
import numpy as np

from tourney import Bot
from tourney.learning import Encoder

ENCODER = Encoder("trash-pandas", 2, version={version})


class Ppo(Bot):
    def __init__(self):
        self.w = dict(np.load(self.directory / "weights.npz"))

    def act(self, view):
        hidden = np.tanh(self.w["inner"] @ ENCODER.encode(view) + self.w["inner_bias"])
        liking = self.w["outer"] @ hidden + self.w["outer_bias"]
        return ENCODER.actions[np.where(ENCODER.mask(view), liking, -np.inf).argmax()]
"""


class WithMargin(gymnasium.Wrapper):
    """A beginner never beats miser, so it learns first from how much it loses by."""

    def step(self, action: int) -> tuple[Any, ...]:
        features, reward, over, cut_short, info = self.env.step(action)
        if over:
            scores, seat = info["scores"], info["seat"]
            reward += 0.05 * (scores[seat] - scores[1 - seat])
        return features, reward, over, cut_short, info


def train(steps: int) -> MaskablePPO:
    torch.set_num_threads(1)
    envs = make_vec_env(lambda: WithMargin(gym_env("trash-pandas", "miser")), n_envs=32, seed=1)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        learning_rate=0.002,
        n_steps=128,
        batch_size=512,
        n_epochs=4,
        gamma=1.0,
        gae_lambda=0.9,
        policy_kwargs={"net_arch": [64]},
        seed=1,
    )
    return model.learn(steps)


def write_bot(model: MaskablePPO, folder: Path) -> None:
    inner, outer = model.policy.mlp_extractor.policy_net[0], model.policy.action_net
    layers = {
        "inner": inner.weight,
        "inner_bias": inner.bias,
        "outer": outer.weight,
        "outer_bias": outer.bias,
    }
    folder.mkdir()
    np.savez(folder / "weights", **{name: part.detach().numpy() for name, part in layers.items()})
    (folder / "bot.py").write_text(BOT.format(version=Encoder().version))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a bot with MaskablePPO.")
    parser.add_argument("--steps", type=int, default=200_000, help="the decisions to learn from")
    model = train(parser.parse_args().steps)
    with TemporaryDirectory() as scratch:
        write_bot(model, Path(scratch, "ppo"))
        bots, out = (Path(scratch, "ppo"), "miser"), Path(scratch, "run")
        log = tourney.run(*bots, rounds=200, seed="sb3", isolation="sandbox", out=out)
        row = next(row for row in tourney.standings(log).standings if row.bot == "ppo")
    low, high = row.interval
    print(f"Against miser: {row.score:.1%} ({low:.1%} to {high:.1%}), with {row.faults} faults.")
    sys.exit(low <= 0.6)


if __name__ == "__main__":
    main()
