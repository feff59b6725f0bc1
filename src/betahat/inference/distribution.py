"""The weighted distribution of one variable: built per block, merged, and bounded in memory.

A `Distribution` keeps every value while they fit in its limit, and bins after that. Its `tally()`
is the sorted form, which answers questions of order.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from betahat.arrays import Floats, Mask
from betahat.inference.bins import Bins
from betahat.inference.tally import Tally, quantile_limits, quantiles, running_total

# A bin takes 32 bytes, and merging needs room for several copies.
_LIMIT_PER_BIN = 256
_FEWEST_BINS, _MOST_BINS = 64, 1 << 17
_BINNED_AT_ONCE = 1 << 19  # binning needs several temporary numbers for each value
_RUN = 1 << 17


class Part(NamedTuple):
    """Values in row order, with their positive weights, or None where each weighs 1."""

    values: Floats
    weights: Floats | None


@dataclass(frozen=True, eq=False)
class Distribution:
    """Weighted real values. `a + b` joins two, in any grouping, without copying their values."""

    parts: tuple[Part, ...]
    size: int  # values of positive weight
    whole: bool  # whether the weights are whole numbers, and so stand for repeated rows
    part_bytes: int
    limit: int | None = None
    bins: Bins | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls, values: Floats, weights: NDArray[Any] | None = None, *, limit: int | None = None
    ) -> "Distribution":
        """A copy of finite `values` (rows,), less those of zero weight, to be held in `limit` bytes.

        Boolean `weights` select rows.
        """
        whole = True
        if weights is None:
            part = Part(values.astype(float), None)
        else:
            rows = weights if weights.dtype == bool else weights > 0
            part = Part(_select(values, rows).astype(float, copy=False), None)
            if rows is not weights and ((kept := _select(weights, rows)) != 1).any():
                kept, whole = _as_counts(kept)
                part = Part(part.values, kept)
        held = part.values.nbytes * (1 if part.weights is None else 2)
        return cls((part,), len(part.values), whole, held, limit)._within_limit()

    def __add__(self, other: "Distribution") -> "Distribution":
        bins = self.bins.join(other.bins) if self.bins and other.bins else self.bins or other.bins
        return Distribution(
            self.parts + other.parts,
            self.size + other.size,
            self.whole and other.whole,
            self.part_bytes + other.part_bytes,
            min((d.limit for d in (self, other) if d.limit is not None), default=None),
            bins,
        )._within_limit()

    @property
    def nbytes(self) -> int:
        return self.part_bytes + (self.bins.nbytes if self.bins else 0)

    def joined(self) -> Part:
        """The values that are not yet in bins, in row order."""
        if len(self.parts) == 1:
            return self.parts[0]
        values = np.concatenate([np.empty(0), *(part.values for part in self.parts)])
        if all(part.weights is None for part in self.parts):
            return Part(values, None)
        return Part(values, np.concatenate([np.ones(len(v)) if w is None else w for v, w in self.parts]))

    def binned(self) -> "Distribution":
        """The same distribution with all its values in bins."""
        most = _MOST_BINS if self.limit is None else self.limit // _LIMIT_PER_BIN
        capacity = min(max(most, _FEWEST_BINS), _MOST_BINS)
        values, weights = self.joined()
        bins = self.bins or Bins.of(np.empty(0), np.empty(0), capacity)
        for start in range(0, len(values), _BINNED_AT_ONCE):
            run = slice(start, start + _BINNED_AT_ONCE)
            tally = Tally.of(values[run], None if weights is None else weights[run])
            # A running total can swallow a minute weight, and a bin's mean divides by its weight.
            bins = bins.join(Bins.of(tally.values, np.maximum(tally.weights, 1e-300), capacity))
        return replace(self, parts=(), part_bytes=0, bins=bins)

    def tally(self) -> Tally:
        """The sorted form."""
        bins = self.bins and self.binned().bins
        if bins is None:
            return Tally.of(*self.joined())
        highs = bins.lows if np.array_equal(bins.lows, bins.highs) else bins.highs
        return Tally(bins.means, running_total(bins.weights), bins.lows, highs)

    def quantile(self, shares: ArrayLike) -> Floats:
        """Type-7 quantiles. Shares of 0 and 1 give the exact minimum and maximum, even from bins."""
        return quantiles([self._tally], shares, None if self.whole else self.size)

    def quantile_error(self, shares: ArrayLike) -> float:
        """The most that any of those quantiles can be from the exact one; 0 within the limit."""
        lower, upper = quantile_limits([self._tally], shares, None if self.whole else self.size)
        return float((upper - lower).max()) if self.size else 0.0

    @property
    def min(self) -> float:
        runs = [part.values for part in self.parts] + ([self.bins.lows] if self.bins else [])
        return min((float(run.min()) for run in runs if len(run)), default=math.nan)

    @property
    def max(self) -> float:
        runs = [part.values for part in self.parts] + ([self.bins.highs] if self.bins else [])
        return max((float(run.max()) for run in runs if len(run)), default=math.nan)

    def split(self, cut: float) -> tuple[float, float, float]:
        """The weight at or below `cut`, above it, and how much bins may have put on the wrong side."""
        if self.bins:
            below = float(self._tally.up_to(cut))
            return below, self._tally.total - below, float(self._tally.in_doubt(cut, cut))
        values, weights = self.joined()
        is_above = values > cut
        if weights is None:
            above = int(np.count_nonzero(is_above))
            return self.size - above, above, 0
        return float((weights * ~is_above).sum()), float((weights * is_above).sum()), 0

    @cached_property
    def _tally(self) -> Tally:
        return self.tally()

    def _within_limit(self) -> "Distribution":
        return self.binned() if self.limit is not None and self.nbytes > self.limit else self


def _select(values: Floats, rows: Mask) -> Floats:
    """`values[rows]`, several times faster: no branch per row, and indices that stay in the cache."""
    if len(rows) <= _RUN:
        return values.take(rows.nonzero()[0])
    selected, filled = np.empty(np.count_nonzero(rows), values.dtype), 0
    for start in range(0, len(rows), _RUN):
        index = rows[start : start + _RUN].nonzero()[0]
        values[start : start + _RUN].take(index, out=selected[filled : filled + len(index)], mode="clip")
        filled += len(index)
    return selected


def _as_counts(weights: Floats) -> tuple[Floats, bool]:
    """`weights` as doubles, rounded if they are whole numbers, and whether they are."""
    if weights.dtype.kind != "f":
        return weights.astype(float), True
    # Trials times a proportion is a whole number only up to rounding.
    rounded = np.rint(weights, dtype=float)
    whole = bool((np.abs(weights - rounded) <= np.minimum(2e-7 * rounded, 1e-3)).all())
    return (rounded if whole else weights.astype(float, copy=False)), whole
