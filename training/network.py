"""A small network and its optimiser, in NumPy."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]


class Network:
    """Layers with ReLU between them. The outputs are a logit for each action, then the value."""

    def __init__(self, sizes: list[int], rng: np.random.Generator) -> None:
        self.weights = [
            rng.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)
            for inputs, outputs in pairwise(sizes)
        ]
        self.weights[-1] *= 0.05  # so that it starts by trying every action
        self.biases = [np.zeros(size, np.float32) for size in sizes[1:]]

    def forward(self, features: Array) -> list[Array]:
        """The input of each layer, and then the outputs."""
        layers = [features]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            sums = layers[-1] @ weights
            sums += biases
            layers.append(sums if weights is self.weights[-1] else np.maximum(sums, 0, out=sums))
        return layers

    def backward(self, layers: list[Array], slope: Array) -> list[Array]:
        """From the gradient of the outputs, that of each layer. Its last row is for the biases."""
        gradients = []
        for depth in reversed(range(len(self.weights))):
            gradients.append(np.vstack([layers[depth].T @ slope, slope.sum(0)]))
            if depth:
                slope = slope @ self.weights[depth].T
                slope *= layers[depth] > 0
        return gradients[::-1]


class Soap:
    """Adam, run along the principal axes of one layer's gradients (the method called SOAP).

    The features overlap heavily, and this learns from far fewer games than plain Adam does.
    """

    MOMENTUM, MEMORY, STEPS_BETWEEN_AXES = 0.9, 0.99, 40

    def __init__(self, weights: Array, biases: Array) -> None:
        self.weights, self.biases, self.steps = weights, biases, 0
        shape = (len(weights) + 1, len(biases))
        self.mean, self.square = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        self.spreads = [np.zeros((size, size), np.float32) for size in shape]
        self.axes = [np.eye(size, dtype=np.float32) for size in shape]

    def step(self, gradient: Array, rate: float) -> None:
        if self.steps % 2 == 0:
            for spread, side in zip(self.spreads, (gradient, gradient.T), strict=True):
                spread *= self.MEMORY
                spread += side @ side.T
        if self.steps % self.STEPS_BETWEEN_AXES == 0 or self.steps in (2, 4, 10, 20):
            self._find_axes()
        self.steps += 1
        left, right = self.axes
        turned = left.T @ gradient @ right
        self.mean += (1 - self.MOMENTUM) * (turned - self.mean)
        self.square += (1 - self.MEMORY) * (turned**2 - self.square)
        rate *= (1 - self.MEMORY**self.steps) ** 0.5 / (1 - self.MOMENTUM**self.steps)
        change = left @ (rate * self.mean / (np.sqrt(self.square) + 1e-7)) @ right.T
        self.weights -= change[:-1]
        self.biases -= change[-1]

    def _find_axes(self) -> None:
        """And carry the running averages over to them."""
        old, self.axes = self.axes, [np.linalg.eigh(spread)[1] for spread in self.spreads]
        left, right = (before.T @ after for before, after in zip(old, self.axes, strict=True))
        self.mean = left.T @ self.mean @ right
        self.square = (left**2).T @ self.square @ right**2
