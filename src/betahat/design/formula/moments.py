"""The count, mean, spread and range of a column, as a summary that merges."""

import math
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats


class Moments(NamedTuple):
    """The mean is `anchor + excess`, kept apart so that a large common part costs no digits."""

    size: int = 0
    anchor: float = 0.0
    excess: float = 0.0
    squares: float = 0.0  # about the mean
    low: float = math.inf
    high: float = -math.inf

    @classmethod
    def of(cls, x: Floats) -> "Moments":
        """The moments of finite numbers."""
        if not len(x):
            return cls()
        anchor = float(x.mean())
        deviations = x - anchor
        excess = float(deviations.mean())
        deviations -= excess
        return cls(len(x), anchor, excess, float(np.square(deviations).sum()), float(x.min()), float(x.max()))

    def merge(self, other: "Moments") -> "Moments":
        """The moments of both runs together (Chan, Golub and LeVeque, 1983)."""
        if not (self.size and other.size):
            return self if self.size else other
        size = self.size + other.size
        gap = (other.anchor - self.anchor) + (other.excess - self.excess)
        squares = self.squares + other.squares + gap * gap * self.size * other.size / size
        excess = self.excess + gap * other.size / size
        return Moments(
            size, self.anchor, excess, squares, min(self.low, other.low), max(self.high, other.high)
        )

    @property
    def mean(self) -> float:
        return self.anchor + self.excess

    def spread(self, center: float | None = None) -> float:
        """The root mean square about `center`, over n - 1: about the mean, the standard deviation."""
        gap = 0.0 if center is None else (self.anchor - center) + self.excess
        return math.sqrt((self.squares + self.size * gap * gap) / max(self.size - 1, 1))
