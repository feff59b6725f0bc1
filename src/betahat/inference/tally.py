"""Sorted values with their cumulative weights, which answer questions of order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from betahat.arrays import Floats, Integers
from betahat.inference.bins import run_edges

_RUN, _GLIMPSE = 1 << 16, 4096
_FEW_REPEATS = 3  # for each row, on average


@dataclass(frozen=True)
class Tally:
    """Distinct values, ascending. For bins, their means, each between its bin's `lows` and `highs`."""

    values: Floats  # (k,)
    cumulative: Floats  # (k + 1,): the weight before each value, then the total
    lows: Floats
    highs: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats | None) -> "Tally":
        """The exact tally of unsorted values."""
        if weights is not None and weights.sum() <= _FEW_REPEATS * len(weights):
            counts = weights.astype(np.intp)
            if np.array_equal(counts, weights):  # sorting alone is several times quicker than ordering
                values, weights = values.repeat(counts), None
        if (
            weights is None
            and len(values) > 4 * _RUN
            and len(run_edges(np.sort(values[:_GLIMPSE]))) < _GLIMPSE // 4
        ):
            # Runs are sorted within the cache, and so many ties leave little of each to merge.
            runs = [cls.of(values[start : start + _RUN], None) for start in range(0, len(values), _RUN)]
            values, weights = np.hstack([(run.values, run.weights) for run in runs])
        if weights is None:
            values = np.sort(values)
            edges = run_edges(values)
            cumulative = edges.astype(float)
        else:
            order = values.argsort()
            values = values[order]
            edges = run_edges(values)
            cumulative = running_total(weights[order])[edges]
        if len(edges) <= len(values):
            values = values[edges[:-1]]
        return cls(values, cumulative, values, values)

    @property
    def total(self) -> float:
        return float(self.cumulative[-1])

    @property
    def weights(self) -> Floats:
        return self.cumulative[1:] - self.cumulative[:-1]

    @property
    def exact(self) -> bool:
        return self.lows is self.highs

    @property
    def lowered(self) -> "Tally":
        """Every row at the least value that it may have."""
        return Tally(self.lows, self.cumulative, self.lows, self.lows)

    @property
    def raised(self) -> "Tally":
        """Every row at the greatest value that it may have."""
        return Tally(self.highs, self.cumulative, self.highs, self.highs)

    def up_to(self, points: ArrayLike) -> Floats:
        """The weight at or below each point."""
        return self.cumulative[self.values.searchsorted(np.asarray(points), side="right")]

    def ranks(self, points: Floats) -> tuple[Floats, Floats]:
        """The weight below, and at or below, each of some ascending points."""
        # Searching only the stretch that the points span keeps it in the cache.
        start, stop = self.values.searchsorted((points[0], points[-1]))
        index = self.values[start:stop].searchsorted(points) + start
        return self.cumulative[index], self.cumulative[
            index + (self.values.take(index, mode="clip") == points)
        ]

    def in_doubt(self, lower: ArrayLike, upper: ArrayLike) -> Floats:
        """The weight that may lie on either side of a cut known to be between `lower` and `upper`."""
        return self.lowered.up_to(upper) - self.raised.up_to(lower)


def running_total(weights: Floats) -> Floats:
    """Cumulative sums that start at 0: (k,) to (k + 1,)."""
    total = np.zeros(len(weights) + 1)
    weights.cumsum(out=total[1:])
    return total


def quantiles(tallies: Sequence[Tally], shares: ArrayLike, size: int | None = None) -> Floats:
    """Type-7 quantiles (Hyndman and Fan, 1996) of the tallies pooled, each weight as repeated rows.

    Weights that are not whole numbers are first scaled to add up to `size`.
    """
    wanted = np.array(shares, dtype=float, ndmin=1)
    tallies = [tally for tally in tallies if len(tally.values)]
    if not tallies:
        return np.full(len(wanted), np.nan)
    total = sum(tally.total for tally in tallies)
    rows = size or total
    # A position that is whole on paper must not fall just short: a tie would change sides.
    position = (rows - 1) * wanted
    rank = np.floor(position * (1 + 1e-15))
    ranks = np.concatenate((rank, np.minimum(rank + 1, rows - 1)))
    found = _order_statistics(tallies, ranks if size is None else (ranks + 0.5) * (total / rows))
    below, above = found[: len(rank)], found[len(rank) :]
    step = position - rank
    result = np.minimum(np.maximum((1 - step) * below + step * above, below), above)
    result[wanted == 0] = min(tally.lows[0] for tally in tallies)
    result[wanted == 1] = max(tally.highs[-1] for tally in tallies)
    return result


def quantile_limits(
    tallies: Sequence[Tally], shares: ArrayLike, size: int | None = None
) -> tuple[Floats, Floats]:
    """Limits that hold both the exact quantiles and those from bins, since no value lowers one by rising."""
    return (
        quantiles([tally.lowered for tally in tallies], shares, size),
        quantiles([tally.raised for tally in tallies], shares, size),
    )


def _order_statistics(tallies: Sequence[Tally], ranks: Floats) -> Floats:
    """The least value with more than each rank's weight at or below it, without merging the tallies."""

    def locate(candidates: list[Floats]) -> tuple[Floats, Integers]:
        points = np.concatenate(candidates)
        points.sort()
        weight = np.add.reduce([tally.up_to(points) for tally in tallies])
        return points, weight.searchsorted(ranks, side="right")

    candidates = [tally.values for tally in tallies]
    stride = math.isqrt(sum(map(len, candidates)) // len(ranks))
    if stride > 4:
        # Every stride-th value brackets each answer, which is then within a stride of the bracket's start.
        points, index = locate([values[::stride] for values in candidates])
        starts, window = points[np.maximum(index - 1, 0)], np.arange(stride + 2)
        candidates = [
            v.take(v.searchsorted(starts)[:, None] + window, mode="clip").ravel() for v in candidates
        ]
    points, index = locate(candidates)
    return points.take(index, mode="clip")
