"""A network that learnt Trash Pandas by playing itself. training/champion.py makes its weights.

It works in whole numbers, so it plays alike on every machine.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import compress
from operator import mul
from pathlib import Path
from struct import Struct

import msgspec

from tourney import Bot, TrashPandasView
from tourney.games.encoder import Encoder

_MIDDLE = 1 << 31  # added to each 32-bit sum, so that a negative one does not borrow from the next


class Layer(msgspec.Struct):
    """A layer as it is stored. An output is its bias plus the weighted inputs, shifted right."""

    weights: list[bytes]  # for each input, a byte for each output: the weight plus 128
    biases: list[int]
    shift: int


class _PackedLayer:
    """A layer with each row of weights in one long integer, so one addition serves all outputs."""

    def __init__(self, layer: Layer) -> None:
        self.lanes, self.shift = Struct(f"<{len(layer.biases)}I"), layer.shift
        zero = self._pack([128] * len(layer.biases))
        self.rows = [self._pack(row) - zero for row in layer.weights]
        self.biases = self._pack([bias + _MIDDLE for bias in layer.biases])

    def _pack(self, values: Sequence[int]) -> int:
        return int.from_bytes(self.lanes.pack(*values), "little")

    def outputs(self, inputs: Sequence[int]) -> list[int]:
        """Return the layer's outputs for these inputs."""
        rows: Iterable[int] = compress(self.rows, inputs)
        if not isinstance(inputs, bytes):  # the features are 0 or 1, and need no multiplying
            rows = map(mul, rows, filter(None, inputs))
        sums = self.lanes.unpack(sum(rows, self.biases).to_bytes(self.lanes.size, "little"))
        return [(total - _MIDDLE) >> self.shift for total in sums]


@cache
def _networks() -> dict[int, tuple[Encoder, list[_PackedLayer]]]:
    """Load the encoder and the layers for each number of players."""
    path = Path(__file__).parent.parent / "games" / "pandas" / "champion.bin"
    networks = msgspec.msgpack.decode(
        zlib.decompress(path.read_bytes()), type=dict[int, list[Layer]]
    )
    return {
        players: (Encoder("trash-pandas", players, version=1), list(map(_PackedLayer, layers)))
        for players, layers in networks.items()
    }


class Champion(Bot):
    """Learnt the game by playing itself."""

    games = ("trash-pandas",)

    def __init__(self) -> None:
        self.networks = _networks()

    def act(self, view: TrashPandasView) -> str:
        """Return the legal action that the network rates highest."""
        encoder, layers = self.networks[len(view.hand_sizes)]
        inputs: Sequence[int] = encoder.encode_bytes(view)
        for layer in layers[:-1]:
            inputs = [value if value > 0 else 0 for value in layer.outputs(inputs)]
        logits = dict(zip(encoder.actions, layers[-1].outputs(inputs), strict=True))
        return max(view.legal, key=logits.__getitem__)
