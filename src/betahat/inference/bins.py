"""A mergeable summary of any number of values in a fixed number of bins.

The bins are runs of floating-point numbers that share their leading bits: as many bits as the
capacity allows, so the result depends on the values and not on how they were split into blocks.
"""

import bisect
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from betahat.arrays import Floats, Integers

_BITS_OF_HALF = np.float64(0.5).view(np.int64)


@dataclass(frozen=True)
class Bins:
    """The occupied bins, ascending. Each knows its least and greatest value, which bound every error."""

    lows: Floats
    highs: Floats
    weights: Floats
    means: Floats
    shift: int  # the trailing bits that a bin ignores
    capacity: int

    @classmethod
    def of(cls, values: Floats, weights: Floats, capacity: int) -> "Bins":
        """Bins of ascending `values` (k,) with positive `weights` (k,)."""
        return cls(values, values, weights, values, 0, capacity)._coarsened()

    @property
    def nbytes(self) -> int:
        return 4 * self.lows.nbytes

    def join(self, other: "Bins") -> "Bins":
        """The bins of both sets of values."""
        both = np.hstack([(b.lows, b.highs, b.weights, b.means) for b in (self, other)])
        lows, highs, weights, means = both[:, both[0].argsort(kind="stable")]
        shift, capacity = max(self.shift, other.shift), min(self.capacity, other.capacity)
        return Bins(lows, highs, weights, means, shift, capacity)._coarsened()

    def _coarsened(self) -> "Bins":
        if not len(self.lows):
            return self
        keys = _keys(self.lows)
        # Neighbours fall in different bins when their keys differ above the shift.
        changes = (keys[1:] ^ keys[:-1]).view(np.uint64)
        shift = bisect.bisect_left(
            range(63),
            True,
            self.shift,
            key=lambda s: bool(np.count_nonzero(changes >= 1 << s) < self.capacity),
        )
        starts = run_edges(keys >> shift)[:-1]
        lows, highs = self.lows[starts], np.maximum.reduceat(self.highs, starts)
        weights = np.add.reduceat(self.weights, starts)
        means = np.clip(np.add.reduceat(self.weights * self.means, starts) / weights, lows, highs)
        return replace(self, lows=lows, highs=highs, weights=weights, means=means, shift=shift)


def run_edges(ascending: NDArray[Any]) -> Integers:
    """Where each run of equal values starts, and then where the last one ends."""
    changes = np.empty(len(ascending) + 1, dtype=bool)
    changes[0] = changes[-1] = True
    np.not_equal(ascending[1:], ascending[:-1], out=changes[1:-1])
    return changes.nonzero()[0]


def _keys(values: Floats) -> Integers:
    """Integers in the order of `values`, spread as finely just below 1 as they are near 0."""
    # The cap leaves room in 64 bits for the second term, which grows as a probability nears 1.
    keys = np.minimum(np.abs(values), 1e280).view(np.int64)
    keys += _BITS_OF_HALF - np.clip(1 - values, 2.0**-54, 0.5).view(np.int64)
    return np.where(values < 0, -keys, keys)
